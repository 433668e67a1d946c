"""Integer encoding of rows by value, quantile bin and group."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from casuist.vocabulary.columns import Column, IndexArray, Mask


def encode_column(column: Column) -> IndexArray:
    """Return each row's rank among the sorted distinct values; -1 for unknown."""
    codes = np.full(len(column), -1, np.intp)
    if column.levels is None:
        codes[column.known] = np.unique(column.data[column.known], return_inverse=True)[1]
        return codes
    levels = column.levels
    used = np.flatnonzero(np.bincount(column.data + 1)[1:]).tolist()
    used.sort(key=lambda code: sorted(v) if isinstance(v := levels[code], frozenset) else v)
    ranks = np.full(len(levels) + 1, -1, np.intp)
    ranks[used] = np.arange(len(used))
    return ranks.take(column.data)


def bin_column(numbers: Column, count: int) -> IndexArray:
    """Return each row's quantile bin, of at most `count` in ascending order; -1 for unknown."""
    codes = encode_column(numbers)
    sizes = np.bincount(codes + 1, minlength=1)[1:]
    if len(sizes) <= count:
        return codes
    bins = ((sizes.cumsum() - sizes / 2) * count // sizes.sum()).astype(np.intp)
    return np.append(np.unique(bins, return_inverse=True)[1], -1)[codes]


def encode_keys(keys: NDArray[Any]) -> IndexArray:
    """Return codes for `keys` in order of first appearance; each NaN gets its own code.

    >>> encode_keys(np.array([7, np.nan, 3, 7, np.nan])).tolist()
    [0, 1, 2, 0, 3]
    """
    _keys, first, inverse = np.unique(keys, return_index=True, return_inverse=True, equal_nan=False)
    return first.argsort().argsort()[inverse]


def join_groups(*groupings: IndexArray) -> IndexArray:
    """Return the connected components of rows that share a number in any of `groupings`.

    >>> join_groups(np.array([5, 5, 1, 2]), np.array([0, 1, 1, 2])).tolist()
    [0, 0, 0, 1]
    """
    size = len(groupings[0])
    roots, previous = np.arange(size), np.full(size, -1)
    while (roots != previous).any():
        previous = roots
        for groups in groupings:
            lowest = np.full(groups.max() + 1, size)
            np.minimum.at(lowest, groups, roots)
            roots = roots[lowest[groups]]
    return encode_keys(roots)


def mask_mixed_groups(groups: IndexArray, values: NDArray[Any]) -> Mask:
    """Return a mask of the rows whose group has more than one distinct value.

    >>> mask_mixed_groups(np.array([0, 0, 1, 1]), np.array([4, 4, 4, 5])).tolist()
    [False, False, True, True]
    """
    representative = np.zeros(groups.max(initial=0) + 1, values.dtype)
    representative[groups] = values
    return np.isin(groups, groups[values != representative[groups]])
