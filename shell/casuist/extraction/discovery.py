"""New-word discovery: Han n-grams with high mutual information and branching entropy."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from casuist.extraction.characters import HAN, normalize_text
from casuist.extraction.ngrams import Integers, to_code_points

MAX_WORD_LENGTH = 8
_RUN = re.compile(f"[{HAN}]+")


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    count: int
    cohesion: float
    """The lowest pointwise mutual information over its two-way splits, in bits."""
    freedom: float
    """The lower of its left and right branching entropies, in bits."""


def discover(
    lines: Iterable[str], *, count: int = 5, cohesion: float = 4.0, freedom: float = 1.0
) -> list[Word]:
    """Return the words that reach all three minimums, best first."""
    runs = [run for line in lines for run in _RUN.findall(normalize_text(line).text)]
    text = "\0" + "\0".join(runs) + "\0"
    codes = to_code_points(text)
    total = np.count_nonzero(codes)
    starts = np.flatnonzero(codes)
    groups = np.zeros_like(starts)
    counts: dict[int, NDArray[np.int32]] = {}  # By length: the n-gram count at each offset.
    words = []
    for length in range(1, MAX_WORD_LENGTH + 1):
        # Only a frequent n-gram can extend to a frequent one, so the candidates shrink.
        last = codes[starts + length - 1]
        groups, sizes = _refine_groups(groups, last)
        is_frequent = (sizes[groups] >= count) & (last > 0)
        starts, groups = starts[is_frequent], groups[is_frequent]
        counts[length] = np.zeros(len(codes), np.int32)
        counts[length][starts] = sizes[groups]
        if length == 1:
            continue
        distinct, first = np.unique(groups, return_index=True)
        at, size = starts[first], sizes[distinct]
        parts = [1.0 * counts[n][at] * counts[length - n][at + n] for n in range(1, length)]
        pmi = np.log2(size * total / np.max(parts, axis=0))
        sides = (_get_entropy(groups, sizes, codes[starts + side]) for side in (-1, length))
        entropy = np.minimum(*sides)[distinct]
        words += [
            Word(text[at[i] : at[i] + length], int(size[i]), float(pmi[i]), float(entropy[i]))
            for i in np.flatnonzero((pmi >= cohesion) & (entropy >= freedom - 1e-9))
        ]
    return sorted(words, key=lambda word: (-round(word.cohesion * word.freedom, 6), word.text))


def _refine_groups(groups: Integers, codes: Integers) -> tuple[Integers, Integers]:
    """Split `groups` by one more character. Return each member's new group, and the sizes."""
    _, subgroups, sizes = np.unique(groups << 21 | codes, return_inverse=True, return_counts=True)
    return subgroups, sizes


def _get_entropy(groups: Integers, sizes: Integers, neighbours: Integers) -> NDArray[np.float64]:
    pairs, pair_sizes = _refine_groups(groups, neighbours)
    # Each run boundary counts as a distinct neighbour, or clause-initial words would be lost.
    counts = np.where(neighbours == 0, 1, pair_sizes[pairs])
    surprisal = np.log2(sizes[groups] / counts)
    return np.bincount(groups, surprisal, len(sizes)) / sizes
