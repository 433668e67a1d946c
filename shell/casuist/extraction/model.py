"""A trained model, and the tagger that combines it with a dictionary."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from casuist.extraction.chain import Tags
from casuist.extraction.characters import normalize_text
from casuist.extraction.crf import Crf
from casuist.extraction.dictionary import Dictionary
from casuist.extraction.entities import Entity, Scores, Sentence, remove_overlaps, score_entities
from casuist.extraction.flat import Flat
from casuist.extraction.lexicon import Lexicon, Passage, batch_by_length
from casuist.extraction.ngrams import Floats

MAX_PASSAGE = 400
_OVERLAP = 50
_CHUNK_CHARACTERS = 200_000
_SENTENCE = re.compile("[^。 ](?:[^。]*[^。 ])?")


@dataclass(frozen=True, eq=False)
class Model:
    tags: Tags
    lexicon: Lexicon
    scorer: Crf | Flat
    weights: Mapping[str, Floats]
    """The weights of `scorer`, and the `transitions` between tags."""

    def predict_entities(self, passages: Sequence[Passage]) -> list[list[Entity]]:
        predictions: dict[int, list[Entity]] = {}
        for indices in batch_by_length(passages, self.scorer.BATCH_SIZE):
            batch = [passages[index] for index in indices]
            emissions = self.scorer.score_tags(self.weights, batch)
            lengths = np.array([len(passage.text) for passage in batch])
            paths = self.tags.run_viterbi(emissions, lengths, self.weights["transitions"])
            predictions.update(zip(indices, self.tags.decode_entities(paths), strict=True))
        return [predictions[index] for index in range(len(passages))]


@dataclass(frozen=True, eq=False)
class Tagger:
    """Finds entities. A dictionary match overrides any prediction that it overlaps."""

    model: Model | None = None
    dictionary: Dictionary[str] = field(default_factory=Dictionary)

    def tag(self, line: str) -> list[Entity]:
        """Return the entities of `line`, of any length, in order. Offsets index `line`."""
        return next(self.tag_lines([line]))

    def tag_lines(self, lines: Iterable[str]) -> Iterator[list[Entity]]:
        """Yield the entities of each line. This is much faster than calling `tag` for each."""
        for chunk in _chunk_lines(lines):
            predictions = _predict_lines(self.model, chunk) if self.model else [[] for _ in chunk]
            for line, predicted in zip(chunk, predictions, strict=True):
                matches = [Entity(*span) for span in self.dictionary.find(line)]
                yield remove_overlaps([*matches, *predicted], len(line))

    def score(self, corpus: Sequence[Sentence]) -> Scores:
        return score_entities(corpus, self.tag_lines(sentence.text for sentence in corpus))

    def with_dictionary(self, names: Dictionary[str]) -> "Tagger":
        """Return a tagger with `names` added, which override existing entries."""
        return Tagger(self.model, Dictionary(self.dictionary.entries | names.entries))


def _chunk_lines(lines: Iterable[str]) -> Iterator[list[str]]:
    chunk, size = [], 0
    for line in lines:
        chunk.append(line)
        size += len(line) + 1
        if size >= _CHUNK_CHARACTERS:
            yield chunk
            chunk, size = [], 0
    yield chunk


class _Window(NamedTuple):
    """The model reads from `start` to `end`. Only entities that start in `core` are kept."""

    start: int
    end: int
    core: range


def _split_windows(text: str) -> Iterator[_Window]:
    """Yield a window for each sentence. Long ones get overlapping windows, so no entity is cut."""
    for sentence in _SENTENCE.finditer(text):
        first, last = sentence.span()
        for start in range(first, last, MAX_PASSAGE):
            end = start + MAX_PASSAGE
            yield _Window(
                max(start - _OVERLAP, first), min(end + _OVERLAP, last), range(start, end)
            )


def _predict_lines(model: Model, lines: Sequence[str]) -> list[list[Entity]]:
    texts = [normalize_text(line) for line in lines]
    windows = [
        (row, window) for row, line in enumerate(texts) for window in _split_windows(line.text)
    ]
    passages = [
        model.lexicon.match_words(texts[row].text[start:end]) for row, (start, end, _) in windows
    ]
    predictions: list[list[Entity]] = [[] for _ in lines]
    for (row, window), entities in zip(windows, model.predict_entities(passages), strict=True):
        normalized = texts[row]
        for entity in entities:
            start, end = window.start + entity.start, window.start + entity.end
            start += normalized.text[start] == " "
            end -= normalized.text[end - 1] == " "
            if start < end and start in window.core:
                predictions[row].append(Entity(*normalized.map_span(start, end), entity.type))
    return predictions
