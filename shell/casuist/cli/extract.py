"""casuist extract words|train|tag|score"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from casuist.cli.options import AsJson, described
from casuist.diagnostics import Place, create_error
from casuist.i18n import _

if TYPE_CHECKING:
    from casuist.extraction.model import Tagger

TextPath = Annotated[Path, typer.Argument(metavar="TEXT_FILE", help=_("A file of plain text."))]
CorpusPath = Annotated[
    Path, typer.Argument(metavar="CORPUS", help=_("Sentences with BIO or BIOES tags."))
]
ModelPath = Annotated[
    Path | None, typer.Option(metavar="DIR", help=_("A model from casuist extract train."))
]
DictionaryPath = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help=_("Names with their types, which override the model.")),
]
LexiconPath = Annotated[
    Path | None, typer.Option(metavar="FILE", help=_("Known words, one on each line."))
]
TextEncoding = Annotated[
    str | None, typer.Option(metavar="NAME", help=_("The text's encoding, such as gbk."))
]


@described(_("Discover the words of a Chinese text, for a lexicon."))
def words(
    text_file: TextPath,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="FILE", help=_("Write the words to a new file.")),
    ] = None,
    lexicon: LexiconPath = None,
    min_count: Annotated[int, typer.Option(min=2, help=_("How often a word must occur."))] = 5,
    min_cohesion: Annotated[
        float, typer.Option(help=_("How firmly its parts must hold together, in bits."))
    ] = 4.0,
    min_freedom: Annotated[
        float, typer.Option(help=_("How much its neighbours must vary, in bits."))
    ] = 1.0,
    encoding: TextEncoding = None,
    as_json: AsJson = False,
) -> None:
    from casuist.cli.printing import print_text
    from casuist.cli.views.extract import print_words
    from casuist.extraction.characters import normalize_name
    from casuist.extraction.discovery import discover
    from casuist.extraction.texts import read_lexicon, read_lines, write_words

    if output and output.exists():  # Never overwrite a lexicon that an expert may have edited.
        raise create_error(_("this file exists already"), Place(output), _("name a new file"))
    known = set(map(normalize_name, read_lexicon(lexicon))) if lexicon else set()
    lines = read_lines(text_file, encoding)
    discovered = discover(lines, count=min_count, cohesion=min_cohesion, freedom=min_freedom)
    new_words = [word for word in discovered if word.text not in known]
    if output and new_words:
        write_words(new_words, output)
        print_text(_("Written to {file}", file=output))
    else:
        print_words(new_words, as_json)


@described(_("Train a tagger on a corpus."))
def train(
    corpus: CorpusPath,
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="DIR", help=_("The folder for the model."))
    ],
    method: Annotated[
        Literal["crf", "flat"],
        typer.Option(case_sensitive=False, help=_("Training flat needs PyTorch.")),
    ] = "crf",
    lexicon: LexiconPath = None,
    dictionary: DictionaryPath = None,
    no_lexicon: Annotated[
        bool, typer.Option("--no-lexicon", help=_("Learn from the characters alone."))
    ] = False,
    epochs: Annotated[
        int | None, typer.Option(min=1, max=1000, help=_("How often to go through the corpus."))
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help=_("The same seed gives the same model."))] = 0,
    encoding: TextEncoding = None,
) -> None:
    from casuist.cli.printing import show_progress
    from casuist.cli.views.extract import print_trained
    from casuist.extraction import training
    from casuist.extraction.corpus import read_corpus
    from casuist.extraction.storage import create_model_directory, save_tagger
    from casuist.extraction.texts import read_dictionary, read_lexicon

    if lexicon and no_lexicon:
        raise create_error(_("--lexicon and --no-lexicon contradict each other"))
    sentences = read_corpus(corpus, encoding)
    lexicon_words = read_lexicon(lexicon) if lexicon else {}
    names = read_dictionary(dictionary) if dictionary else None
    create_model_directory(output)
    with show_progress(_("Training")) as progress:
        model = training.train(
            sentences,
            method,
            words=lexicon_words,
            use_lexicon=not no_lexicon,
            epochs=epochs,
            seed=seed,
            progress=progress,
        )
    save_tagger(model, output, names)
    print_trained(sentences, model, output)


@described(_("Find the entities in each line of a text."))
def tag(
    text_file: TextPath,
    model: ModelPath = None,
    dictionary: DictionaryPath = None,
    encoding: TextEncoding = None,
    as_json: AsJson = False,
) -> None:
    from casuist.cli.views.extract import print_spans, print_tagged
    from casuist.extraction.texts import read_lines

    tagger = _load_tagger(model, dictionary)
    lines = read_lines(text_file, encoding)
    if as_json:
        print_spans(tagger.tag_lines(lines))
    else:
        print_tagged(lines, tagger.tag_lines(lines))


@described(_("Measure a tagger on a corpus that it was not trained on."))
def score(
    corpus: CorpusPath,
    model: ModelPath = None,
    dictionary: DictionaryPath = None,
    encoding: TextEncoding = None,
    as_json: AsJson = False,
) -> None:
    from casuist.cli.views.extract import print_scores
    from casuist.extraction.corpus import read_corpus

    print_scores(_load_tagger(model, dictionary).score(read_corpus(corpus, encoding)), as_json)


def _load_tagger(model: Path | None, dictionary: Path | None) -> "Tagger":
    from casuist.extraction.model import Tagger
    from casuist.extraction.storage import load_tagger
    from casuist.extraction.texts import read_dictionary

    if not model and not dictionary:
        hint = _("give --model DIR, --dictionary FILE, or both")
        raise create_error(_("there is nothing to tag with"), hint=hint)
    tagger = load_tagger(model) if model else Tagger()
    return tagger.with_dictionary(read_dictionary(dictionary)) if dictionary else tagger
