"""Encodes character n-grams as integers, so that a whole batch is looked up at once."""

import sys
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from casuist.extraction.characters import LETTER
from casuist.storage.caching import cached_property

Integers = NDArray[np.int64]
Floats = NDArray[np.float32]

_HASH_MULTIPLIER = 0x5851F42D4C957F2D
_COLLISION = -1


def to_code_points(text: str) -> Integers:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4").astype(np.int64)


def _classify_character(character: str) -> str:
    if LETTER.match(character):
        return "A" if character.isupper() else "a"
    if character in "〇一二三四五六七八九十":
        return "N"
    if character in "\0 %-.,、":
        return character
    category = unicodedata.category(character)
    return {"Lo": "H", "Nd": "0", "Ps": "(", "Pe": ")"}.get(category, "?")


class CodePointMap:
    """Applies `transform` to an array of code points, caching the result for each."""

    def __init__(self, transform: Callable[[str], str]) -> None:
        self._transform = transform
        self._table = np.zeros(sys.maxunicode + 1, np.int64)

    def __call__(self, codes: Integers) -> Integers:
        for code in set(codes[self._table[codes] == 0].tolist()):
            self._table[code] = ord(self._transform(chr(code)))
        return self._table[codes]


to_classes = CodePointMap(_classify_character)
to_symbols = CodePointMap(lambda character: "0" if character.isdecimal() else character)


def pad_texts(texts: Sequence[str]) -> Integers:
    width = max(map(len, texts))
    return to_code_points("".join(text.ljust(width, "\0") for text in texts)).reshape(-1, width)


def shift_rows(rows: Integers, offset: int) -> Integers:
    """Return the value `offset` positions to the right of each position, or zero past the ends."""
    width, padding = rows.shape[1], abs(offset)
    extended = np.zeros((len(rows), width + 2 * padding), rows.dtype)
    extended[:, padding : padding + width] = rows
    return extended[:, padding + offset : padding + offset + width]


def to_ngrams(rows: Integers, offsets: Sequence[int], bits: int = 21) -> Integers:
    """Return one key for each position, packing the characters at `offsets` from it."""
    keys = np.zeros_like(rows)
    for offset in offsets:
        keys = keys << bits | shift_rows(rows, offset)
    return keys


def find_frequent(keys: Integers, min_count: int) -> Integers:
    """Return -1 (out of vocabulary), then the sorted keys that occur at least `min_count` times."""
    distinct, counts = np.unique(keys, return_counts=True)
    return np.concatenate([[-1], distinct[counts >= min_count]])


class KeyIndex:
    """A hash index of the keys from `find_frequent`. Binary search is several times slower."""

    def __init__(self, known: Integers) -> None:
        self._known = known
        self._bits = len(known).bit_length() + 3
        slots = self._hash_keys(known)
        self._table = np.zeros(1 << self._bits, np.int32)
        self._table[slots] = np.arange(len(known))
        self._table[np.bincount(slots, minlength=len(self._table)) > 1] = _COLLISION

    def find_indices(self, keys: Integers) -> Integers:
        """Return the index of each key, or 0 for an unknown key."""
        indices = self._table[self._hash_keys(keys)].astype(np.int64)
        collided = indices == _COLLISION
        indices[collided] = np.searchsorted(self._known, keys[collided], side="right") - 1
        return np.where(self._known[indices] == keys, indices, 0)

    def _hash_keys(self, keys: Integers) -> Integers:
        return keys * _HASH_MULTIPLIER >> (64 - self._bits) & ((1 << self._bits) - 1)


@dataclass(frozen=True, eq=False)
class FeatureVocabulary:
    """The features that a model has weights for. Unknown keys share row 0 of each table."""

    keys: Mapping[str, Integers]
    names: Mapping[str, Sequence[str]]

    def find_rows(self, table: str, keys: Integers) -> Integers:
        return self._indexes[table].find_indices(keys)

    @cached_property
    def _indexes(self) -> dict[str, KeyIndex]:
        return {table: KeyIndex(known) for table, known in self.keys.items()}
