"""A linear-chain CRF over characters: its features and emission scores."""

from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar

import numpy as np

from casuist.extraction.entities import remove_overlaps
from casuist.extraction.lexicon import Passage
from casuist.extraction.ngrams import (
    FeatureVocabulary,
    Floats,
    Integers,
    find_frequent,
    pad_texts,
    shift_rows,
    to_classes,
    to_ngrams,
    to_symbols,
)
from casuist.storage.caching import cached_property

OFFSETS: dict[str, tuple[int, ...]] = {
    "character": (-3, -2, -1, 0, 1, 2, 3),
    "bigram": (-2, -1, 0, 1),
    "around": (0,),
    "shape": (0,),
    "wide_shape": (0,),
    "begins": (0, 1),
    "ends": (-1, 0),
    "covers": (0,),
    "longest": (0,),
    "after_match": (0,),
    "before_match": (0,),
    "match_after": (0,),
    "match_before": (0,),
    "last_match": (0,),
    "next_match": (0,),
}
"""Each feature, and the offsets from a character at which it is read."""
LEXICON_FEATURES = frozenset(list(OFFSETS)[5:])

_GAP = 3
"""The number of zeros between concatenated passages, so that no feature spans two."""
_FIRST, _LAST = 1, 2
_DISTANCE_BANDS = (2, 3, 6, 11)


class Crf(FeatureVocabulary):
    """A scorer with a weight table for each feature, indexed by offset, value and tag."""

    METHOD: ClassVar = "crf"
    TABLES: ClassVar = tuple(OFFSETS)
    BATCH_SIZE: ClassVar = 10_000

    @classmethod
    def from_passages(cls, passages: Sequence[Passage]) -> "Crf":
        names = {"kinds": sorted({entry.kind for p in passages for *_, entry in p.words})}
        values = cls({}, names)._compute_features(passages)
        # A large corpus can do without its rarest features, which would take most of the memory.
        min_count = 1 + sum(len(passage.text) for passage in passages) // 1_000_000
        return cls({name: find_frequent(values[name], min_count) for name in OFFSETS}, names)

    def get_shapes(self, tags: int) -> dict[str, tuple[int, ...]]:
        return {name: (len(OFFSETS[name]), len(self.keys[name]), tags) for name in OFFSETS}

    def score_tags(self, weights: Mapping[str, Floats], passages: Sequence[Passage]) -> Floats:
        terms = (
            weights[name][i].take(rows, axis=0) for name, i, rows in self.extract_features(passages)
        )
        scores: Floats = next(terms)
        for term in terms:
            scores += term
        positions = get_starts(passages)[:, None] + np.arange(max(len(p.text) for p in passages))
        return scores.take(positions, axis=0, mode="clip")

    def extract_features(self, passages: Sequence[Passage]) -> Iterator[tuple[str, int, Integers]]:
        """Yield, for each feature and offset, the weight row at each position of the text."""
        for name, values in self._compute_features(passages).items():
            rows = self.find_rows(name, values)
            for index, offset in enumerate(OFFSETS[name]):
                yield name, index, shift_rows(rows, offset)[0]

    def _compute_features(self, passages: Sequence[Passage]) -> dict[str, Integers]:
        gap = "\0" * _GAP
        codes = pad_texts([gap + gap.join(passage.text for passage in passages) + gap])
        symbols, classes = to_symbols(codes), to_classes(codes)
        begins, ends, covers, longest = self._encode_matches(passages, codes.size)[:, None]
        return {
            "character": symbols,
            "bigram": to_ngrams(symbols, (0, 1)),
            "around": to_ngrams(symbols, (-1, 1)),
            "shape": to_ngrams(classes, (-1, 0, 1), bits=7),
            "wide_shape": to_ngrams(classes, (-2, -1, 0, 1, 2), bits=7),
            "begins": begins,
            "ends": ends,
            "covers": covers,
            "longest": longest,
            "after_match": shift_rows(longest, -1) << 21 | symbols,
            "before_match": shift_rows(longest, 1) << 21 | symbols,
            "match_after": longest << 21 | shift_rows(symbols, -1),
            "match_before": longest << 21 | shift_rows(symbols, 1),
            "last_match": _encode_nearest(longest[0], symbols[0], _LAST)[None],
            "next_match": _encode_nearest(longest[0, ::-1], symbols[0, ::-1], _FIRST)[None, ::-1],
        }

    def _encode_matches(self, passages: Sequence[Passage], length: int) -> Integers:
        """Return the kind and length of the longest word that begins at, ends at and covers each
        position, and the position's kind and edge flags under longest-match segmentation.
        """
        features = begins, ends, covers, longest = np.zeros((4, length), np.int64)
        kinds = self._kind_codes
        spans = [
            (offset + start, offset + end, kinds[kind])
            for offset, passage in zip(get_starts(passages).tolist(), passages, strict=True)
            for start, end, (_, kind) in passage.words
            if kind in kinds
        ]
        spans.sort(key=lambda span: span[0] - span[1])
        for start, end, kind in reversed(spans):
            begins[start] = ends[end - 1] = covers[start + 1 : end - 1] = kind + min(end - start, 5)
        for start, end, kind in remove_overlaps(spans, length):
            longest[start:end] = kind
            longest[start] += _FIRST
            longest[end - 1] += _LAST
        return features

    @cached_property
    def _kind_codes(self) -> dict[str, int]:
        """Multiples of eight, which leave three bits for a length or position flags."""
        return {kind: 8 * number for number, kind in enumerate(self.names["kinds"], start=1)}


def get_starts(passages: Sequence[Passage]) -> Integers:
    return np.cumsum([_GAP, *(len(passage.text) + _GAP for passage in passages[:-1])])


def _encode_nearest(longest: Integers, symbols: Integers, edge: int) -> Integers:
    """Return the kind and binned distance of the nearest preceding match in the same passage."""
    positions = np.arange(len(longest))
    marks = np.where((longest & edge > 0) | (symbols == 0), positions, 0)
    nearest = np.concatenate([[0], np.maximum.accumulate(marks)[:-1]])
    bands = np.digitize(positions - nearest, _DISTANCE_BANDS)
    kinds = longest[nearest] & ~7
    return np.where((kinds > 0) & (bands < len(_DISTANCE_BANDS)), kinds + bands, 0)
