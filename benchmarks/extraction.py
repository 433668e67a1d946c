"""Entity F1 on AgCNER, and the time to train and to tag, beside a plain python-crfsuite tagger.

    python -m benchmarks.extraction [crfsuite] [crf] [flat] [flat-bare] [dictionary]

Every tagger, and every lexicon, learns from train.bio alone and is scored on dev.bio.
Times are CPU seconds on one thread, from sentences in memory, with compiled code loaded.
"""

import random
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.harness import DATA, print_table
from casuist.extraction.corpus import read_corpus
from casuist.extraction.dictionary import Dictionary
from casuist.extraction.entities import Entity, Sentence, score_entities
from casuist.extraction.lexicon import batch_by_length
from casuist.extraction.model import Model, Tagger
from casuist.extraction.training import Method, train

Tagging = Callable[[Sequence[str]], list[list[Entity]]]
Corpus = Sequence[Sentence]


def train_crfsuite(corpus: Corpus) -> Tagging:
    """The usual recipe: BIO tags, a window of characters, bigrams and classes, and L-BFGS."""
    import pycrfsuite

    settings = {"c1": 0.05, "c2": 0.05, "max_iterations": 60, "feature.possible_transitions": True}
    trainer, tagger = pycrfsuite.Trainer(params=settings, verbose=False), pycrfsuite.Tagger()
    for text, entities in corpus:
        tags = ["O"] * len(text)
        for start, end, name in entities:
            tags[start:end] = [f"B-{name}"] + [f"I-{name}"] * (end - start - 1)
        trainer.append(extract_features(text), tags)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory:
        trainer.train(path := str(Path(directory) / "model"))
        tagger.open(path)
    return lambda lines: [decode_bio_tags(tagger.tag(extract_features(line))) for line in lines]


def extract_features(line: str) -> list[list[str]]:
    text = f"^^{line}$$"
    classes = "".join(
        "H" if "一" <= c <= "鿿" else "D" if c.isdigit() else "L" if c.isalpha() else "O"
        for c in text
    )
    return [
        [
            "bias",
            *(f"{offset}:{text[index + offset]}" for offset in range(-2, 3)),
            *(f"{offset}={text[index + offset : index + offset + 2]}" for offset in range(-2, 2)),
            classes[index - 1 : index + 2],
        ]
        for index in range(2, len(text) - 2)
    ]


def decode_bio_tags(tags: list[str]) -> list[Entity]:
    entities: list[Entity] = []
    for index, tag in enumerate(tags):
        if tag != "O":
            continues = tag[0] == "I" and entities and entities[-1][1:] == (index, tag[2:])
            entities.append(
                Entity(entities.pop().start if continues else index, index + 1, tag[2:])
            )
    return entities


MODELS: dict[tuple[Method, bool], Model] = {}


def train_casuist(method: Method, use_lexicon: bool, corpus: Corpus) -> Tagging:
    model = MODELS[method, use_lexicon] = train(corpus, method, use_lexicon=use_lexicon)
    return lambda lines: list(Tagger(model).tag_lines(lines))


TAGGERS: dict[str, tuple[str, Callable[[Corpus], Tagging]]] = {
    "crfsuite": ("plain python-crfsuite", train_crfsuite),
    "crf": ("CRF (the default)", partial(train_casuist, "crf", True)),
    "flat": ("FLAT", partial(train_casuist, "flat", True)),
    "flat-bare": ("FLAT without its lexicon", partial(train_casuist, "flat", False)),
}


def measure_cpu_time(job: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return min(times)


def evaluate_tagger(name: str, training: Corpus, dev: Corpus) -> list[str]:
    title, learn = TAGGERS[name]
    start = time.process_time()
    tag = learn(training)
    seconds = time.process_time() - start
    lines = [sentence.text for sentence in dev]
    score = score_entities(dev, tag(lines)).overall
    speed = sum(map(len, lines)) / measure_cpu_time(lambda: tag(lines))
    figures = (f"{100 * figure:.2f}" for figure in (score.precision, score.recall, score.f1))
    return [title, *figures, f"{seconds:.1f}", f"{speed:,.0f}"]


def print_agreement(model: Model, dev: Corpus) -> None:
    import torch

    from casuist.extraction.characters import normalize_text
    from casuist.extraction.flat import Flat, Network
    from casuist.extraction.flat_training import TorchOperations

    assert isinstance(model.scorer, Flat)
    network = Network(
        {name: torch.from_numpy(w) for name, w in model.weights.items()}, TorchOperations()
    )
    passages = [model.lexicon.match_words(normalize_text(sentence.text).text) for sentence in dev]
    equal_count = 0
    for numbers in batch_by_length(passages, Flat.BATCH_SIZE):
        batch = [passages[number] for number in numbers]
        emissions = network.score_tags(model.scorer.build_lattice(batch)).numpy()
        lengths = np.array([len(passage.text) for passage in batch])
        paths = model.tags.run_viterbi(emissions, lengths, model.weights["transitions"])
        pairs = zip(model.tags.decode_entities(paths), model.predict_entities(batch), strict=True)
        equal_count += sum(actual == expected for actual, expected in pairs)
    print(f"\nNumPy and PyTorch give the same tags on {equal_count} of {len(dev)} sentences.")


def measure_dictionary(training: Corpus) -> Iterator[list[str]]:
    """Yield build and search speeds.

    Half of the names are substrings of the text, so matches are frequent.
    """
    text, rng = "".join(sentence.text for sentence in training), random.Random(0)
    for size in (1000, 100_000):
        names: dict[str, int] = {}
        while len(names) < size:
            start, length = rng.randrange(len(text)), rng.randint(2, 8)
            substring = text[start : start + length]
            names[substring if len(names) % 2 else substring[::-1]] = start
        dictionary = Dictionary(names)
        building = measure_cpu_time(partial(Dictionary, names))
        for part in (text[: len(text) // 10], text):
            speed = len(part) / measure_cpu_time(partial(dictionary.find, part))
            yield [f"{size:,}", f"{building:.2f}", f"{len(part):,}", f"{speed:,.0f}"]


def main(names: Sequence[str]) -> None:
    training, dev = (read_corpus(DATA / "grain/agcner" / name) for name in ("train.bio", "dev.bio"))
    train(training[:10], epochs=1)
    header = ["Tagger", "Precision", "Recall", "F1", "Training, s", "Characters tagged a second"]
    print_table(header, (evaluate_tagger(name, training, dev) for name in TAGGERS if name in names))
    if "flat" in names:
        print_agreement(MODELS["flat", True], dev)
    if "dictionary" in names:
        print_table(
            ["Names", "Building, s", "Characters", "Characters a second"],
            measure_dictionary(training),
        )


if __name__ == "__main__":
    with threadpool_limits(1):
        main(sys.argv[1:] or [*TAGGERS, "dictionary"])
