"""Partitioning of the cases into leaves of similar cases, and of the leaves into a tree.

Partition quality affects only search speed, so splits are chosen from samples.
"""

from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from casuist.retrieval.axes import DENSE_LIMIT, Axis, ValueAxis
from casuist.retrieval.curves import compute_distance
from casuist.retrieval.space import SearchSpace
from casuist.storage.caching import hash_content, load_arrays, save_arrays
from casuist.vocabulary.columns import Floats, IndexArray, Mask

MIN_CACHED_CASES = 100_000
"""Smaller case bases are partitioned in a few hundredths of a second, and not cached."""
_MIN_SAMPLE, _MAX_SAMPLE, _SAMPLE_PER_LEVEL = 24, 256, 4096
# Cases on opposite sides of a numeric split may be close; for a categorical split they are not.
_NUMBER_GAIN = 0.5


def partition_cases(space: SearchSpace, width: int) -> tuple[IndexArray, list[IndexArray]]:
    """Return a permutation of the cases and its grouping, by level from leaves to root.

    A level holds each group's start index in the level below, then the end index. No group has more
    than `width` members. For `MIN_CACHED_CASES` or more, the result is cached on disk.
    """
    if space.size < MIN_CACHED_CASES:
        return _build_partition(space, width)
    axes = [(sha256(axis.stored.tobytes()).hexdigest(), weight) for axis, weight in space.axes]
    key = hash_content([Path(__file__)], axes, space.squared, width)
    if (cached := load_arrays(key)) is not None:
        return cached["order"], [cached[str(number)] for number in range(len(cached) - 1)]
    order, levels = _build_partition(space, width)
    save_arrays(key, {"order": order, **{str(n): level for n, level in enumerate(levels)}})
    return order, levels


def _build_partition(space: SearchSpace, width: int) -> tuple[IndexArray, list[IndexArray]]:
    order, split_depths = _bisect_cases(space, width)
    levels = [_merge_segments(np.flatnonzero(split_depths >= 0), len(order), width)]
    while len(levels[-1]) > 2:
        split_depths = split_depths[levels[-1][:-1]]
        levels.append(
            _merge_segments(_find_subtrees(split_depths, width), len(split_depths), width)
        )
    return order, levels


def _bisect_cases(space: SearchSpace, width: int) -> tuple[IndexArray, IndexArray]:
    """Repeatedly split every segment of more than `width` cases in two.

    Return the permutation and, by position, the depth at which a segment starts there, or -1.
    """
    random = np.random.default_rng(0)
    splitter = _Splitter(space)
    order, split_depths = np.empty(space.size, np.intp), np.full(space.size, -1)
    cases, starts, sizes = np.arange(space.size), np.array([0]), np.array([space.size])
    split_depths[0] = depth = 0
    while True:
        if (small := sizes <= width).any():
            finished = small.repeat(sizes)
            order[starts[small].repeat(sizes[small]) + _get_offsets(sizes[small])] = cases[finished]
            cases, starts, sizes = cases[~finished], starts[~small], sizes[~small]
        if not len(cases):
            return order, split_depths
        firsts = sizes.cumsum() - sizes
        count = min(max(_SAMPLE_PER_LEVEL // len(sizes), _MIN_SAMPLE), _MAX_SAMPLE)
        picks = firsts[:, None] + (random.random((len(sizes), count)) * sizes[:, None]).astype(int)
        is_right = splitter.split_segments(cases, sizes, cases[picks])
        left = sizes - np.add.reduceat(is_right, firsts, dtype=np.intp)
        depth += 1
        split_depths[starts + left] = depth
        cases = np.concatenate([cases.compress(~is_right), cases.compress(is_right)])
        starts, sizes = (np.append(starts, starts + left), np.append(left, sizes - left))


class _Splitter:
    """Splits each segment of cases along the axis with the largest spread."""

    def __init__(self, space: SearchSpace) -> None:
        self._space = space
        self._categorical = np.array([isinstance(axis, ValueAxis) for axis, _weight in space.axes])
        self._gains = [_make_gain_function(space, axis, weight) for axis, weight in space.axes]

    def split_segments(self, cases: IndexArray, sizes: IndexArray, samples: IndexArray) -> Mask:
        """Return a mask of the cases in the second half of their segment; no half is empty."""
        spreads = []
        for (axis, _weight), gain in zip(self._space.axes, self._gains, strict=True):
            sampled = axis.stored[samples]
            spreads.append(gain(sampled[:, 1:], sampled[:, :-1]).sum(axis=1))
        chosen = np.argmax(spreads, axis=0)
        low, high, share = self._choose_ranges(
            self._get_coordinates(chosen, samples), self._categorical[chosen]
        )
        coordinates = self._get_coordinates(chosen.repeat(sizes), cases)
        is_right: Mask = (coordinates >= low.repeat(sizes)) & (coordinates <= high.repeat(sizes))
        if (is_uniform := share == 0).any():
            halves = (sizes[is_uniform] // 2).repeat(sizes[is_uniform])
            is_right[is_uniform.repeat(sizes)] = _get_offsets(sizes[is_uniform]) >= halves
        return is_right

    def _get_coordinates(self, chosen: IndexArray, cases: IndexArray) -> Floats:
        """Return each case's coordinate on its `chosen` axis, with unknown sorted last."""
        coordinates = np.empty(cases.shape)
        for index in np.flatnonzero(np.bincount(chosen)):
            rows = np.flatnonzero(chosen == index)
            coordinates[rows] = self._space.axes[index][0].stored[cases[rows]]
        return np.fmin(coordinates, np.finfo(np.float64).max / 2, out=coordinates)

    @staticmethod
    def _choose_ranges(sampled: Floats, is_categorical: Mask) -> tuple[Floats, Floats, IndexArray]:
        """Return the range (below, above or at the median) that splits most evenly."""
        count = sampled.shape[1]
        median = np.sort(sampled, axis=1)[:, count // 2]
        under, over = (sampled < median[:, None]).sum(1), (sampled > median[:, None]).sum(1)
        shares = np.array([(count - under - over) * is_categorical, under, over])
        balance = np.minimum(shares, count - shares)
        best = balance.argmax(axis=0)
        low = best.choose([median, -np.inf, np.nextafter(median, np.inf)])
        high = best.choose([median, np.nextafter(median, -np.inf), np.inf])
        return low, high, balance.max(axis=0)


def _make_gain_function(
    space: SearchSpace, axis: Axis, weight: float
) -> Callable[[Any, Any], NDArray[Any]]:
    """Return a function that estimates how much separating two values raises the search bounds."""
    if not isinstance(axis, ValueAxis):

        def compute_gain(first: Floats, second: Floats) -> Any:
            distances = np.nan_to_num(compute_distance(first, second, *axis.curve), copy=False)
            distances += (np.isnan(first) != np.isnan(second)) * 0.5 + (first < second) * 1e-6
            return space.compute_cost(distances, weight * _NUMBER_GAIN)

        return compute_gain
    if len(axis.values) > DENSE_LIMIT:
        return lambda first, second: (first != second) * (weight * _NUMBER_GAIN)
    costs = space.compute_cost(axis.build_table(axis.values), weight)
    np.fill_diagonal(costs, 0)
    return lambda first, second: costs.take(first * len(costs) + second)


def _get_offsets(sizes: IndexArray) -> IndexArray:
    """Return each element's offset within its segment, for consecutive segments of `sizes`."""
    firsts: IndexArray = (sizes.cumsum() - sizes).repeat(sizes)
    return np.arange(len(firsts)) - firsts


def _find_subtrees(split_depths: IndexArray, width: int) -> IndexArray:
    """Return the starts of the largest subtrees that have at most `width` members."""
    starts, stack = [], [(0, len(split_depths))]
    while stack:
        start, stop = stack.pop()
        if stop - start <= width:
            starts.append(start)
        else:
            middle = start + 1 + int(split_depths[start + 1 : stop].argmin())
            stack += [(middle, stop), (start, middle)]
    return np.array(starts)


def _merge_segments(starts: IndexArray, end: int, width: int) -> IndexArray:
    """Merge adjacent segments that fit in `width`; return the remaining starts, then `end`."""
    kept = [0]
    for start, stop in zip(starts[1:].tolist(), [*starts[2:].tolist(), end], strict=False):
        if stop - kept[-1] > width:
            kept.append(start)
    return np.array([*kept, end])
