"""An index of the constants that rules compare one number with.

Ranking each row among them once gives the results of all the tests, as bits.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from casuist.rules import model
from casuist.rules.interpreter.operations import TOLERANCE
from casuist.rules.interpreter.packed_truth import Bits, PackedTruth
from casuist.vocabulary.columns import Column, Floats, IndexArray

_CELL_COUNT = 8192
_TESTS_PER_PASS = 8
"""A pass over the rows in `evaluate_cuts` costs about as much as this many separate tests."""
_SETUP_PASSES = 6
_MAX_LIMIT = 1e300


class Cut(NamedTuple):
    """A test, which holds either below the cut point with the index `rank`, or from it upward."""

    rank: int
    holds_below: bool


class CutResults:
    """The rows of one batch that lie below each cut point."""

    def __init__(self, below: list[Bits], known: Bits, unknown: Bits | None) -> None:
        self._below, self._known, self._unknown = below, known, unknown

    def get_truth(self, cut: Cut) -> PackedTruth:
        bits = self._below[cut.rank] if cut.holds_below else self._below[cut.rank] ^ self._known
        return PackedTruth(bits, bits if self._unknown is None else bits | self._unknown)


class ThresholdIndex:
    """Finds ranks through a uniform grid, in a fraction of the time of a binary search."""

    def __init__(self, tests: Sequence[model.Compare]) -> None:
        points, indices = np.unique([*map(_get_cut_point, tests)], return_inverse=True)
        self._low, self._high = points[0], points[-1]
        self._scale = _CELL_COUNT / max(self._high - self._low, 1 / _MAX_LIMIT)
        counts = np.bincount(self._find_cells(points))
        self._first_ranks = np.cumsum(counts) - counts
        self._points = np.append(points, np.nan)
        self.pass_count = int(counts.max())
        ranks = zip(indices.tolist(), tests, strict=True)
        self.cuts = [Cut(rank, "<" in test.operator) for rank, test in ranks]
        """The cut of each of `tests`."""

    def evaluate_cuts(self, number: Column) -> CutResults:
        # A rank is the number of cut points that do not exceed the value. NaN has a rank apart.
        ranks: IndexArray = self._first_ranks.take(self._find_cells(number.data))
        for _ in range(self.pass_count):
            ranks += number.data >= self._points.take(ranks)
        if not number.is_complete:
            ranks[~number.known] = len(self._points)
        byte_indices, row_bits = _get_bit_positions(len(ranks))
        table = np.zeros((len(self._points) + 1, byte_indices[-1] + 1), np.uint8)
        ranks *= table.shape[1]
        ranks += byte_indices
        np.add.at(table.ravel(), ranks, row_bits)
        *below, unknown = table
        for previous, current in pairwise(below):
            current |= previous
        return CutResults(below, below[-1], None if number.is_complete else unknown)

    def _find_cells(self, values: Floats) -> IndexArray:
        """Return the grid cell of each value. The mapping is monotonic, so ranks are exact."""
        offsets: Floats = np.fmin(np.fmax(values, self._low), self._high)
        offsets -= self._low
        offsets *= self._scale
        return offsets.astype(np.intp)


class IndexedTest(NamedTuple):
    number: model.Expression
    thresholds: ThresholdIndex
    cut: Cut


@lru_cache(maxsize=4)
def _get_bit_positions(size: int) -> tuple[IndexArray, Bits]:
    """Return the byte in which `np.packbits` stores each of `size` rows, and its bit there."""
    rows = np.arange(size)
    return rows >> 3, (128 >> (rows & 7)).astype(np.uint8)


def index_tests(conditions: Iterable[model.Expression]) -> dict[Hashable, IndexedTest]:
    """Return, by `cache_key`, the tests in `conditions` that an index makes faster."""
    tests_by_number: dict[Hashable, list[model.Compare]] = defaultdict(list)
    pending, visited = list(conditions), set()
    for node in pending:
        if isinstance(node, model.And | model.Or | model.Not) and id(node) not in visited:
            visited.add(id(node))
            pending += node.operands
        elif (
            isinstance(node, model.Compare)
            and node.operator not in ("=", "!=")
            and node.limit is not None
            and abs(node.limit) < _MAX_LIMIT
        ):
            tests_by_number[node.left.cache_key].append(node)
    indexed = {}
    for tests in tests_by_number.values():
        max_passes = len(tests) // _TESTS_PER_PASS - _SETUP_PASSES
        if max_passes > 0 and (index := ThresholdIndex(tests)).pass_count <= max_passes:
            for test, cut in zip(tests, index.cuts, strict=True):
                indexed[test.cache_key] = IndexedTest(test.left, index, cut)
    return indexed


def _get_cut_point(test: model.Compare) -> float:
    """Return the least number for which `test` differs from its result for minus infinity."""
    assert test.limit is not None
    margin = TOLERANCE * abs(test.limit)
    if test.operator in ("<", ">="):
        return test.limit - margin
    return float(np.nextafter(test.limit + margin, np.inf))
