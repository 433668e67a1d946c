"""Training a tagger on a corpus, by either method."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from casuist.diagnostics import create_error
from casuist.extraction.chain import Tags
from casuist.extraction.characters import normalize_text
from casuist.extraction.entities import Entity, Sentence
from casuist.extraction.lexicon import Lexicon, build_lexicon
from casuist.extraction.model import MAX_PASSAGE, Model
from casuist.extraction.training_input import Progress, TrainingInput
from casuist.i18n import _

Method = Literal["crf", "flat"]
MAX_TYPES = 100


def train(
    corpus: Sequence[Sentence],
    method: Method = "crf",
    *,
    words: Mapping[str, str] | None = None,
    use_lexicon: bool = True,
    epochs: int | None = None,
    seed: int = 0,
    progress: Progress = lambda _share: None,
) -> Model:
    """Train a model. `words`, each with a type or an empty string, extend the corpus's lexicon."""
    trainer = _load_trainer(method)
    sentences = [piece for sentence in corpus for piece in _split_sentence(sentence)]
    tags = _build_tags(sentences)
    if use_lexicon:
        # Discovered words add nothing to the CRF's bigram features.
        lexicon, passages = build_lexicon(sentences, words or {}, discover_words=method == "flat")
    else:
        lexicon = Lexicon({})
        passages = [lexicon.match_words(sentence.text) for sentence in sentences]
    model = trainer(TrainingInput(sentences, passages, tags, lexicon, epochs, seed, progress))
    # Weights are stored in half precision, and a model must tag the same before and after.
    rounded = {
        name: array.astype(np.float16).astype(np.float32) for name, array in model.weights.items()
    }
    return replace(model, weights=rounded)


def _load_trainer(method: Method) -> Callable[[TrainingInput], Model]:
    if method == "crf":
        from casuist.extraction.crf_training import train_crf

        return train_crf
    try:
        import torch  # noqa: F401
    except (ImportError, OSError):  # On Windows a missing runtime library is an OSError.
        hint = _('install it with: pip install "casuist[flat]"; or use --method crf')
        raise create_error(_("training FLAT needs PyTorch"), hint=hint) from None
    from casuist.extraction.flat_training import train_flat

    return train_flat


def _build_tags(sentences: Sequence[Sentence]) -> Tags:
    types = sorted({entity.type for sentence in sentences for entity in sentence.entities})
    if not types:
        raise create_error(_("the corpus has no entities to learn from"))
    if len(types) > MAX_TYPES:
        message = _("the corpus has {count} entity types", count=len(types))
        raise create_error(message, hint=_("merge them into at most {most}", most=MAX_TYPES))
    return Tags(types)


def _split_sentence(sentence: Sentence) -> Iterator[Sentence]:
    """Normalize and split `sentence` as for tagging, but never inside an entity."""
    text, origins = normalize_text(sentence.text)
    spans = (
        (bisect_left(origins, start), bisect_left(origins, end), name)
        for start, end, name in sentence.entities
    )
    entities = {start: Entity(start, end, name) for start, end, name in spans if start < end}
    marked = list(text)
    for start, end, _name in entities.values():
        marked[start:end] = "x" + "\n" * (end - start - 1)
    for piece in re.finditer(f"(?:[^。]\n*){{1,{MAX_PASSAGE}}}", "".join(marked)):
        first, last = piece.span()
        inside = (entities[offset] for offset in range(first, last) if offset in entities)
        moved = tuple(Entity(start - first, end - first, name) for start, end, name in inside)
        yield Sentence(text[first:last], moved)
