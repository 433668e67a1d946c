"""The Flat-Lattice Transformer (Li, Yan, Qiu and Huang, ACL 2020), for NumPy and PyTorch.

Characters and lexicon words form one sequence of spans, each with a head and a tail position. There
is one layer, and only characters are tagged, so only characters are attention queries. A
character's head equals its tail, which leaves two of the paper's four distances.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from casuist.extraction.lexicon import Passage
from casuist.extraction.ngrams import (
    FeatureVocabulary,
    Floats,
    Integers,
    find_frequent,
    pad_texts,
    to_classes,
    to_ngrams,
    to_symbols,
)
from casuist.storage.caching import cached_property

Array = Any
"""An array of NumPy or a tensor of PyTorch."""

WIDTH = 96
HEADS = 6
_EMBEDDING_SIZE = 48
_MAX_DISTANCE = 8
"""Larger distances are clipped, which keeps the table of relative positions small."""
_MASKED_SCORE = -1e9


class Operations:
    """The operations that differ between the two libraries, in NumPy for inference."""

    def to_array(self, values: Array) -> Array:
        return values

    def embed(self, table: Array, indices: Array) -> Array:
        return table[indices]

    def concatenate(self, parts: list[Array], axis: int) -> Array:
        return np.concatenate(parts, axis)

    def gather_last(self, values: Array, indices: Array) -> Array:
        return np.take_along_axis(values, indices, -1)

    def relu(self, values: Array) -> Array:
        return np.maximum(values, 0)

    def softmax(self, scores: Array) -> Array:
        powers = np.exp(scores - scores.max(-1, keepdims=True))
        return powers / powers.sum(-1, keepdims=True)

    def normalize_layer(self, values: Array) -> Array:
        centred = values - values.mean(-1, keepdims=True)
        return centred / np.sqrt((centred * centred).mean(-1, keepdims=True) + 1e-5)

    def dropout(self, values: Array, rate: float) -> Array:
        return values


class Lattice(NamedTuple):
    """An encoded batch. Arrays are indexed by sentence, then by character or word."""

    characters: Integers
    bigrams: Integers
    classes: Integers
    words: Integers
    kinds: Integers
    heads: Integers
    """With `tails` and `present`: for the characters and then the words."""
    tails: Integers
    present: Integers


class Flat(FeatureVocabulary):
    """A scorer with an embedding for each frequent character, bigram and word."""

    METHOD: ClassVar = "flat"
    TABLES: ClassVar = ("characters", "bigrams", "classes")
    BATCH_SIZE: ClassVar = 1500

    @classmethod
    def from_passages(cls, passages: Sequence[Passage]) -> "Flat":
        keys = _encode_texts(["\0".join(passage.text for passage in passages)])
        entries = [entry for passage in passages for *_, entry in passage.words]
        counts = Counter(entry.word for entry in entries)
        tables = {name: find_frequent(values, min_count=2) for name, values in keys.items()}
        frequent_words = ["", *sorted(word for word, count in counts.items() if count >= 5)]
        kinds = ["", *sorted({entry.kind for entry in entries})]
        return cls(tables, {"words": frequent_words, "kinds": kinds})

    def get_shapes(self, tags: int) -> dict[str, tuple[int, ...]]:
        tables = {**self.keys, **self.names}
        maps = {
            "character": (2 * _EMBEDDING_SIZE, WIDTH),
            "word": (_EMBEDDING_SIZE, WIDTH),
            "fusion": (2 * WIDTH, WIDTH),
            **dict.fromkeys(["query", "key", "value", "position", "merge"], (WIDTH, WIDTH)),
            "widen": (WIDTH, 2 * WIDTH),
            "narrow": (2 * WIDTH, WIDTH),
            "output": (WIDTH, tags),
        }
        return {
            **{name: (len(known), _EMBEDDING_SIZE) for name, known in tables.items()},
            **{f"{name}_map": shape for name, shape in maps.items()},
            **{f"{name}_bias": shape[1:] for name, shape in maps.items()},
            **dict.fromkeys(["u", "v"], (HEADS, 1, WIDTH // HEADS)),
        }

    def build_lattice(self, passages: Sequence[Passage]) -> Lattice:
        texts = [passage.text for passage in passages]
        known = [self.find_rows(name, keys) for name, keys in _encode_texts(texts).items()]
        spans = np.zeros((5, len(texts), max(len(p.words) for p in passages)), np.int64)
        word_indices, kind_indices = self._name_indices
        for row, passage in enumerate(passages):
            word_spans = [
                (word_indices.get(word, 0), kind_indices.get(kind, 0), start, end - 1, 1)
                for start, end, (word, kind) in passage.words
            ]
            spans.T[: len(passage.words), row] = np.reshape(word_spans, (-1, 5))
        positions = np.broadcast_to(np.arange(known[0].shape[1]), known[0].shape)
        present = positions < np.array([[len(text)] for text in texts])
        span_arrays = map(np.hstack, zip((positions, positions, present), spans[2:], strict=True))
        return Lattice(*known, *spans[:2], *span_arrays)

    @cached_property
    def _name_indices(self) -> list[dict[str, int]]:
        return [
            {name: n for n, name in enumerate(self.names[table])} for table in ("words", "kinds")
        ]

    def score_tags(self, weights: Mapping[str, Floats], passages: Sequence[Passage]) -> Floats:
        scores: Floats = Network(weights, Operations()).score_tags(self.build_lattice(passages))
        return scores


def _encode_texts(texts: Sequence[str]) -> dict[str, Integers]:
    codes = pad_texts(texts)
    symbols = to_symbols(codes)
    return {
        "characters": symbols,
        "bigrams": to_ngrams(symbols, (0, 1)),
        "classes": to_classes(codes),
    }


class Network:
    def __init__(self, weights: Mapping[str, Array], operations: Operations) -> None:
        self._weights = weights
        self._ops = operations

    def score_tags(self, lattice: Lattice) -> Array:
        ops = self._ops
        character = self._embed_table("characters", lattice) + self._embed_table("classes", lattice)
        character = ops.concatenate([character, self._embed_table("bigrams", lattice)], -1)
        characters = self._apply_linear("character", ops.dropout(character, 0.3))
        word = self._embed_table("words", lattice) + self._embed_table("kinds", lattice)
        spans = ops.concatenate([characters, self._apply_linear("word", ops.dropout(word, 0.3))], 1)
        state = ops.normalize_layer(characters + self._apply_attention(characters, spans, lattice))
        hidden = ops.relu(self._apply_linear("widen", state))
        state = ops.normalize_layer(state + self._apply_linear("narrow", hidden))
        return self._apply_linear("output", ops.dropout(state, 0.2))

    def _apply_attention(self, characters: Array, spans: Array, lattice: Lattice) -> Array:
        ops = self._ops
        query = _split_heads(self._apply_linear("query", characters))
        key, value = (_split_heads(self._apply_linear(name, spans)) for name in ("key", "value"))
        encodings, pairs = _encode_positions(lattice)
        fused = ops.relu(self._apply_linear("fusion", ops.to_array(encodings)))
        position = _split_heads(self._apply_linear("position", fused)[None])
        by_content = (query + self._weights["u"]) @ key.swapaxes(-1, -2)
        by_position = (query + self._weights["v"]) @ position.swapaxes(-1, -2)
        padding = np.where(lattice.present, 0, _MASKED_SCORE).astype(np.float32)[:, None, None]
        by_pair = ops.gather_last(by_position, ops.to_array(pairs[:, None]))
        scores = by_content + by_pair + ops.to_array(padding)
        attended = (ops.softmax(scores) @ value).swapaxes(1, 2).reshape(characters.shape)
        return self._apply_linear("merge", attended)

    def _embed_table(self, table: str, lattice: Lattice) -> Array:
        return self._ops.embed(self._weights[table], self._ops.to_array(getattr(lattice, table)))

    def _apply_linear(self, name: str, values: Array) -> Array:
        return values @ self._weights[f"{name}_map"] + self._weights[f"{name}_bias"]


def _split_heads(values: Array) -> Array:
    return values.reshape(*values.shape[:2], HEADS, WIDTH // HEADS).swapaxes(1, 2)


def _encode_positions(lattice: Lattice) -> tuple[Floats, Integers]:
    """Return the encoding of each distance pair, and its index for each character and span."""
    positions = np.arange(lattice.characters.shape[1])[:, None]
    to_head, to_tail = (
        np.clip(ends[:, None] - positions, -_MAX_DISTANCE, _MAX_DISTANCE) + _MAX_DISTANCE
        for ends in (lattice.heads, lattice.tails)
    )
    # No span ends before it begins, so the pairs fill a triangle.
    tails, heads = np.tril_indices(2 * _MAX_DISTANCE + 1)
    angles = np.arange(-_MAX_DISTANCE, _MAX_DISTANCE + 1)[:, None] / 10000 ** (
        np.arange(0, WIDTH, 2) / WIDTH
    )
    sinusoids = np.hstack([np.sin(angles), np.cos(angles)]).astype(np.float32)
    return np.hstack([sinusoids[heads], sinusoids[tails]]), to_tail * (to_tail + 1) // 2 + to_head
