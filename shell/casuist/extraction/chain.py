"""The BIOES tag set that both models score, and Viterbi decoding."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from casuist.extraction.entities import Entity, Sentence
from casuist.extraction.ngrams import Floats, Integers
from casuist.storage.caching import cached_property


class Tags:
    """Numbers the tags of some entity types in the order: all B, O, all S, all E, all I.

    The tags that may follow an entity boundary (B, O, S) are then contiguous, as are those that may
    precede one (O, S, E). An implicit O precedes and follows each sentence.
    """

    def __init__(self, types: Sequence[str]) -> None:
        self.types = list(types)
        n = len(types)
        self.count, self.outside = 4 * n + 1, n
        self.begin, self.single = slice(0, n), slice(n + 1, 2 * n + 1)
        self.end, self.inside = slice(2 * n + 1, 3 * n + 1), slice(3 * n + 1, 4 * n + 1)
        self.opening, self.closing = slice(0, 2 * n + 1), slice(n, 3 * n + 1)

    @cached_property
    def allowed(self) -> NDArray[np.bool_]:
        """Whether the tag of a column may follow the tag of a row."""
        allowed = np.zeros((self.count, self.count), bool)
        allowed[self.closing, self.opening] = True
        for before in (self.begin, self.inside):
            for after in (self.inside, self.end):
                allowed[before, after] = np.eye(len(self.types), dtype=bool)
        return allowed

    def compute_factors(self, transitions: Floats) -> Floats:
        """Return exp(`transitions`), with 0 for forbidden transitions."""
        factors: Floats = np.exp(transitions) * self.allowed
        return factors

    def encode_sentences(self, sentences: Sequence[Sentence]) -> Integers:
        """Return a row of tags for each sentence, padded with O."""
        rows = np.full((len(sentences), max(len(s.text) for s in sentences)), self.outside)
        for row, sentence in zip(rows, sentences, strict=True):
            for start, end, name in sentence.entities:
                index = self.types.index(name)
                row[start:end] = self.inside.start + index
                row[start] = self.begin.start + index
                row[end - 1] = (self.end if end - start > 1 else self.single).start + index
        return rows

    def decode_entities(self, paths: Integers) -> list[list[Entity]]:
        tagged = paths != self.outside
        rows, starts = np.nonzero(tagged & (paths < self.opening.stop))
        _, ends = np.nonzero(tagged & (paths >= self.closing.start) & (paths < self.closing.stop))
        indices = paths[rows, starts] % self.single.start
        entities: list[list[Entity]] = [[] for _ in paths]
        for row, start, end, index in np.stack([rows, starts, ends + 1, indices], 1).tolist():
            entities[row].append(Entity(start, end, self.types[index]))
        return entities

    def run_viterbi(self, emissions: Floats, lengths: Integers, transitions: Floats) -> Integers:
        """Run Viterbi on `emissions` of shape (sentence, position, tag). Padding gets O."""
        steps = np.where(self.allowed, _quantize_scores(transitions), -np.inf).astype(np.float32)
        best = self._score_paths(_quantize_scores(emissions), steps)
        paths = np.empty(emissions.shape[:2], np.int64)
        following = np.full(len(lengths), self.outside)
        for position in reversed(range(len(best))):
            chosen = (best[position] + steps[:, following]).argmax(axis=0)
            following = paths[:, position] = np.where(position < lengths, chosen, self.outside)
        return paths

    def _score_paths(self, emissions: Floats, steps: Floats) -> Floats:
        """Return the score of the best path that ends at each (position, tag, sentence)."""
        best = emissions.transpose(1, 2, 0).copy()
        best[0] += steps[self.outside, :, None]
        # Three quarters of the transitions are forbidden, and are skipped.
        across_gap = steps[self.closing, self.opening, None]
        within = [
            (after, *(steps[tags, after].diagonal()[:, None] for tags in (self.begin, self.inside)))
            for after in (self.inside, self.end)
        ]
        for before, current in pairwise(best):
            current[self.opening] += (before[self.closing, None] + across_gap).max(axis=0)
            for after, from_begin, from_inside in within:
                current[after] += np.maximum(
                    before[self.begin] + from_begin, before[self.inside] + from_inside
                )
        return best


def _quantize_scores(scores: Floats) -> Floats:
    """Round to fixed point, so that ties are exact and floating-point error cannot break them."""
    return np.rint(scores * 256)
