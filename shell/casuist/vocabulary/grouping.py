"""Groups identical rows, so that work is done once for each group."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from casuist.vocabulary.columns import IndexArray

Signatures: TypeAlias = NDArray[np.uint64]
"""Well-mixed row hashes. Two different rows collide with probability 2^-64."""

_HEAD_ROWS, _MAX_HEAD_GROUPS, _HEAD_BUCKET_BITS = 512, 64, 13


def group_rows(columns: Sequence[NDArray[Any]], size: int) -> tuple[IndexArray, IndexArray]:
    """Return the first row of each distinct combination of values, and each row's group index.

    >>> [a.tolist() for a in group_rows([np.array([7, 7, 5, 7]), np.array([1, 2, 1, 1])], 4)]
    [[0, 1, 2], [0, 1, 2, 0]]
    """
    if size < 2 or not columns:
        return np.zeros(min(size, 1), np.intp), np.zeros(size, np.intp)
    signatures = np.zeros(size, np.uint64)
    for column in columns:
        signatures = mix_hashes(signatures + column.astype(np.float64).view(np.uint64))
    return group_hashes(signatures)


def group_hashes(signatures: Signatures) -> tuple[IndexArray, IndexArray]:
    """Return the first row of each signature, in order, and each row's group index."""
    if len(signatures) < 8 * _HEAD_ROWS:
        return _group_by_buckets(signatures)
    # Most columns have few values, nearly all of which occur in the first rows.
    firsts = _group_by_buckets(signatures[:_HEAD_ROWS])[0]
    common, shift = signatures[firsts], np.uint64(64 - _HEAD_BUCKET_BITS)
    if len(firsts) > _MAX_HEAD_GROUPS or len(set((common >> shift).tolist())) < len(firsts):
        return _group_by_buckets(signatures)
    table = np.zeros(2**_HEAD_BUCKET_BITS, np.intp)
    table[common >> shift] = np.arange(len(firsts))
    groups = table.take((signatures >> shift).view(np.int64), mode="wrap")
    if len(misses := np.flatnonzero(common.take(groups, mode="wrap") != signatures)):
        later_firsts, later_groups = _group_by_buckets(signatures[misses])
        groups[misses] = later_groups + len(firsts)
        firsts = np.append(firsts, misses[later_firsts])
    return firsts, groups


def _group_by_buckets(signatures: Signatures) -> tuple[IndexArray, IndexArray]:
    """`np.unique` sorts, and takes three times as long, so it resolves only bucket collisions."""
    rows, bits = np.arange(len(signatures)), max(len(signatures).bit_length(), 1)
    buckets = (signatures >> np.uint64(64 - bits)).view(np.int64)
    table = np.empty(2**bits, np.intp)
    table[buckets[::-1]] = rows[::-1]  # The last assignment to an index wins.
    first_rows = table.take(buckets)
    if len(misses := np.flatnonzero(signatures.take(first_rows) != signatures)):
        _, firsts, groups = np.unique(signatures[misses], return_index=True, return_inverse=True)
        first_rows[misses] = misses[firsts][groups]
    firsts = np.flatnonzero(first_rows == rows)
    table[firsts] = rows[: len(firsts)]
    return firsts, table.take(first_rows)


def mix_hashes(numbers: Signatures) -> Signatures:
    """Apply the bijective SplitMix64 mixing function."""
    numbers = numbers + np.uint64(0x9E3779B97F4A7C15)
    numbers = (numbers ^ (numbers >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    numbers = (numbers ^ (numbers >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return numbers ^ (numbers >> np.uint64(31))
