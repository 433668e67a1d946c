"""The tree and the queries as flat arrays, which is how the kernel reads them.

The tree is made of blocks of `WIDTH` slots. A slot holds a case in a leaf, and another block
elsewhere; either way the block has what is needed to bound the cost of all its slots at once.
Leaves come first, and the root is last.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from casuist.retrieval.axes import DENSE_LIMIT, Codes, NumberAxis
from casuist.retrieval.curves import STEP
from casuist.retrieval.space import SearchRequest, SearchSpace
from casuist.retrieval.tree.partition import partition_cases
from casuist.vocabulary.columns import Floats, IndexArray

WIDTH = 64
"""The bits of a uint64, so that one integer is a bit mask over the slots of a block."""
MAX_EDGE = 1e18
"""Edges are clipped to this magnitude, so that float32 does not overflow."""

_CACHE_LINE = 64
_FLOOR_BYTES = 400_000_000

LINE = np.dtype(
    [("shape", np.int64)]
    + [(name, np.float64) for name in ("below", "above", "width", "weight", "centre", "scale")]
)
"""A number axis: its curve and weight, and the map from its numbers to edges."""


class Blocks(NamedTuple):
    leaves: int
    filled: IndexArray
    """By block, how many slots are in use."""
    members: Codes
    """By slot, the position of its case or the number of its block."""
    codes: Codes
    """By slot and value axis, the lowest code among its cases."""
    last_codes: Codes
    """The highest, for the slots of inner blocks only."""
    numbers: Floats
    """By slot of a leaf and number axis."""
    floors: NDArray[np.uint16]
    """By block, query value and slot: the minimum cost in `unit`s. Only for small axes."""
    unit: float
    edges: NDArray[np.float32]
    """By block, number axis and slot: the lowest number. The highest follow, for inner blocks."""
    unknown_masks: NDArray[np.uint64]
    """By block and number axis, a bit for each slot that has a case with no number."""
    lines: NDArray[Any]
    squared: bool


class Batch(NamedTuple):
    rows: Codes
    """By value axis and query: its row within that axis's table, or -1 for unknown."""
    first_rows: IndexArray
    """By value axis, where its rows begin among those of all tables."""
    row_starts: IndexArray
    """By row, where it begins in `costs`."""
    row_floors: IndexArray
    """By row, its index in `Blocks.floors`, or -1."""
    costs: Floats
    numbers: Floats
    """By number axis and query."""
    expected: Floats
    known: Floats
    groups: IndexArray
    case_groups: IndexArray
    """Empty if the search has no groups."""
    max_distance: int


class TreeLayout:
    def __init__(self, space: SearchSpace) -> None:
        self._space = space
        order, groupings = partition_cases(space, WIDTH)
        self.height = len(groupings)
        # Spare slots repeat the last member, which changes neither a minimum nor a maximum.
        self._levels = [
            np.minimum(starts[:-1, None] + np.arange(WIDTH), starts[1:, None] - 1)
            for starts in groupings
        ]
        self._cases = order[self._levels[0]]
        self._firsts = np.cumsum([0, *map(len, self._levels)])
        self._first_floors: dict[int, int] = {}
        lines = np.array([_make_line(axis, weight) for axis, weight in space.numbers], LINE)
        children = map(np.add, self._levels[1:], self._firsts)
        self.blocks = Blocks(
            len(self._cases),
            np.concatenate([np.diff(starts) for starts in groupings]),
            np.concatenate([self._cases, *children]).astype(np.int32).ravel(),
            *self._build_codes(),
            self._build_numbers(),
            *self._build_floors(),
            *self._build_edges(lines),
            lines,
            space.squared,
        )

    def encode_batch(self, request: SearchRequest) -> Batch:
        space, queries = self._space, request.queries
        rows = np.empty((len(space.values), queries.size), np.int32)
        row_starts: list[int] = []
        first_rows, row_floors, costs, entries = [], [], [np.zeros(0)], 0
        for index, (axis, weight) in enumerate(space.values):
            rows[index], table, codes = axis.encode_queries(queries.column(axis.attribute))
            first = self._first_floors.get(index)
            first_rows.append(len(row_starts))
            row_starts += range(entries, entries + table.size, table.shape[1])
            row_floors += [-1 if first is None or code < 0 else first + code for code in codes]
            costs.append(space.compute_cost(table, weight).ravel())
            entries += table.size
        numbers, expected = np.zeros((2, len(space.numbers), queries.size))
        for index, (line, _weight) in enumerate(space.numbers):
            numbers[index], mean_distance = line.encode_queries(queries.column(line.attribute))
            if mean_distance is not None:
                expected[index] = mean_distance
        return Batch(
            rows,
            np.array(first_rows, np.intp),
            np.array(row_starts, np.intp),
            np.array(row_floors, np.intp),
            np.concatenate(costs),
            numbers,
            expected,
            request.known,
            *(request.groups or (np.zeros(queries.size, np.intp), np.zeros(0, np.intp))),
            request.max_distance,
        )

    def _reduce_levels(
        self, by_block: NDArray[Any], leaves: NDArray[Any], summary: np.ufunc
    ) -> None:
        """Fill `by_block` bottom-up: each inner slot is the `summary` of its child block."""
        by_block[: len(leaves)] = leaves
        for level, members in enumerate(self._levels[1:]):
            below, start, stop = self._firsts[level : level + 3]
            summaries = summary.reduce(by_block[below:start], axis=-1)
            by_block[start:stop] = np.moveaxis(summaries[members], 1, -1)

    def _build_codes(self) -> tuple[Codes, Codes]:
        axes, leaves = self._space.values, len(self._cases)
        buffer = np.empty((self._firsts[-1], WIDTH), np.int32)
        lowest = np.empty((len(axes), buffer.size), np.int32)
        highest = np.empty((len(axes), buffer[leaves:].size), np.int32)
        for index, (axis, _weight) in enumerate(axes):
            stored = axis.stored[self._cases]
            self._reduce_levels(buffer, stored, np.minimum)
            lowest[index] = buffer.ravel()
            self._reduce_levels(buffer, stored, np.maximum)
            highest[index] = buffer[leaves:].ravel()
        return lowest.T.copy(), highest.T.copy()

    def _build_numbers(self) -> Floats:
        numbers = np.empty((self._cases.size, len(self._space.numbers)))
        for index, (axis, _weight) in enumerate(self._space.numbers):
            numbers[:, index] = axis.stored[self._cases.ravel()]
        return numbers

    def _build_floors(self) -> tuple[NDArray[np.uint16], float]:
        axes, blocks, count = self._space.values, self._firsts[-1], 0
        # Within the memory limit, axes with the highest weight per value come first.
        for index in np.argsort([len(axis.values) / weight for axis, weight in axes]).tolist():
            size = len(axes[index][0].values)
            if 0 < size <= DENSE_LIMIT and (count + size) * blocks * WIDTH * 2 <= _FLOOR_BYTES:
                self._first_floors[index] = count
                count += size
        # Chosen so that the sum of one row from each axis fits in uint16.
        unit = max(sum(axes[index][1] for index in self._first_floors), 1e-20) / (2**16 - 1)
        floors = allocate_aligned((blocks, count, WIDTH), np.uint16)
        for index, first in self._first_floors.items():
            axis, weight = axes[index]
            table = (
                self._space.compute_cost(axis.build_table(axis.values)[:-1], weight) / unit
            ).astype(np.uint16)
            leaves = table.take(axis.stored[self._cases], axis=1).swapaxes(0, 1)
            self._reduce_levels(floors[:, first : first + len(table)], leaves, np.minimum)
        return floors, unit

    def _build_edges(self, lines: NDArray[Any]) -> tuple[NDArray[np.float32], NDArray[np.uint64]]:
        blocks, leaves = self._firsts[-1], len(self._cases)
        edges = allocate_aligned((2 * blocks - leaves, len(lines), WIDTH), np.float32)
        unknown_masks = np.empty((blocks, len(lines)), np.uint64)
        highest, is_unknown = np.empty((blocks, WIDTH), np.float32), np.empty((blocks, WIDTH), bool)
        for index, (axis, _weight) in enumerate(self._space.numbers):
            scaled = (axis.stored[self._cases] - lines[index]["centre"]) * lines[index]["scale"]
            scaled = scaled.clip(-MAX_EDGE, MAX_EDGE)
            self._reduce_levels(edges[:blocks, index], scaled, np.fmin)
            self._reduce_levels(highest, scaled, np.fmax)
            self._reduce_levels(is_unknown, np.isnan(scaled), np.logical_or)
            edges[blocks:, index] = highest[leaves:]
            unknown_masks[:, index] = np.packbits(is_unknown, bitorder="little").view("<u8")
        return edges, unknown_masks


def allocate_aligned(shape: tuple[int, ...], dtype: Any) -> NDArray[Any]:
    """Return an uninitialized array aligned to a cache line, so that rows span the fewest lines."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.empty(size + _CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    return np.ndarray(shape, dtype, memory, start)


def _make_line(axis: NumberAxis, weight: float) -> tuple[float, ...]:
    """Return an axis's `LINE` record; centering and scaling preserve float32 precision."""
    curve = axis.curve
    sample = axis.stored[:: len(axis.stored) // 1000 + 1]
    sample = sample[~np.isnan(sample)]
    centre = np.median(sample) if len(sample) else 0.0
    scale = 1 / max(curve.width or 1, 1e-100) if curve.shape == STEP else max(curve[1:3])
    return *curve, weight, centre, scale
