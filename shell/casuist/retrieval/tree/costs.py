"""Compiled cost functions for one query: lower bounds for a block, and exact sums."""

from typing import Any

import numpy as np

from casuist.jit.object_code import compile_inline
from casuist.retrieval import curves
from casuist.retrieval.curves import CIRCLE, DECAY, MAX_EXPONENT, RELATIVE_ERROR, STEP
from casuist.retrieval.tree.lanes import (
    broadcast_scalar,
    load_row,
    mask_at_most,
    select_lanes,
    select_max,
    select_min,
    to_floats,
)
from casuist.retrieval.tree.layout import MAX_EDGE, WIDTH, Batch, Blocks
from casuist.retrieval.tree.scratch import Scratch

_FLOAT32_ERROR = 3e-7
_MAX_CODES = 128
"""Above this many codes in a slot, visiting it is cheaper than finding their minimum cost."""
_STEP_SLOPE = 1e30

# Its inputs are never NaN; "nnan" removes the checks and leaves the result bit-identical.
_compute_distance = compile_inline(curves.compute_distance, fastmath={"nnan"})


@compile_inline
def _prepare_probe(probe: Any, line: Any) -> None:
    """Map a probe's number to the scale of the edges, widened by the maximum rounding error."""
    edge = min(max((probe.number - line.centre) * line.scale, -MAX_EDGE), MAX_EDGE)
    width = min(line.width * line.scale, MAX_EDGE)
    margin = _FLOAT32_ERROR * (abs(edge) + 2 * width) + 1e-20
    probe.below, probe.above = line.below / line.scale, line.above / line.scale
    if line.shape == STEP:
        margin += width + min(2 * RELATIVE_ERROR * abs(probe.number) * line.scale, 2 * MAX_EDGE)
        probe.below = probe.above = _STEP_SLOPE
    probe.shape, probe.weight = line.shape, line.weight
    probe.low, probe.high = edge - margin, edge + margin
    probe.period = width * (1 - 8 * _FLOAT32_ERROR) if width < MAX_EDGE else 0.0
    probe.blank = probe.expected


@compile_inline
def load_query(tree: Blocks, batch: Batch, query: int, scratch: Scratch) -> Any:
    """Load the query into `scratch`; return the counts of values, floors, unfloored and probes."""
    values = floors = unfloored = probes = np.int64(0)
    for axis in range(len(batch.rows)):
        if batch.rows[axis, query] < 0:
            continue
        row = batch.first_rows[axis] + batch.rows[axis, query]
        scratch.values[values].axis, scratch.values[values].start = axis, batch.row_starts[row]
        if batch.row_floors[row] >= 0:
            scratch.floors[floors] = batch.row_floors[row]
            floors += 1
        else:
            scratch.unfloored[unfloored] = scratch.values[values]
            unfloored += 1
        values += 1
    for axis in range(len(batch.numbers)):
        if not np.isnan(batch.numbers[axis, query]):
            probe = scratch.probes[probes]
            probe.axis, probe.number = axis, batch.numbers[axis, query]
            probe.expected = batch.expected[axis, query]
            _prepare_probe(probe, tree.lines[axis])
            probes += 1
    return values, floors, unfloored, probes


@compile_inline
def _compute_min_distances(probe: Any, lowest: Any, highest: Any) -> Any:
    """Return, by slot, a lower bound on the distance to any number between its edges."""
    scaled = select_max((lowest - probe.high) * probe.above, (probe.low - highest) * probe.below)
    if probe.shape == CIRCLE:
        scaled = select_min(
            probe.period - select_max(highest - probe.low, probe.high - lowest), scaled
        )
    scaled = select_max(0.0, scaled)
    if probe.shape == DECAY:
        scaled = select_min(scaled, MAX_EXPONENT)
        series = scaled * (1.0 + scaled * (1 / 2 + scaled * (1 / 6 + scaled * (1 / 24))))
        return series / (1.0 + series)
    return select_min(scaled, 1.0)


@compile_inline
def _gather_costs(tree: Blocks, batch: Batch, value: Any, block: int, costs: Any) -> None:
    """Write to `costs`, by slot, a lower bound on the cost of its codes, by table lookup."""
    axis = np.uintp(value.axis)
    for lane in range(WIDTH):
        first = tree.codes[np.uintp(block * WIDTH + lane), axis]
        cost = batch.costs[np.uintp(value.start + first)]
        if block >= tree.leaves:
            last = tree.last_codes[(block - tree.leaves) * WIDTH + lane, axis]
            if last - first > _MAX_CODES:
                cost, last = 0.0, first
            for code in range(first, last):
                cost = min(cost, batch.costs[np.uintp(value.start + code + 1)])
        costs[lane] = cost


@compile_inline
def compute_bounds(
    tree: Blocks, batch: Batch, scratch: Scratch, counts: Any, block: int, max_key: int
) -> Any:
    """Return, for each slot of `block`, a lower bound on the cost of any case under it."""
    _values, floors, unfloored, probes = counts
    units = broadcast_scalar(np.uint16(0))
    for index in range(floors):
        units = units + load_row(tree.floors, block * tree.floors.shape[1] + scratch.floors[index])
    min_costs = to_floats(units) * tree.unit
    if not mask_at_most(min_costs, np.int32(max_key).view(np.float32)):
        return broadcast_scalar(np.float32(np.inf))
    for index in range(unfloored):
        _gather_costs(tree, batch, scratch.unfloored[index], block, scratch.gathered)
        min_costs = min_costs + load_row(scratch.gathered, 0)
    upper = block if block < tree.leaves else block + len(tree.filled) - tree.leaves
    for index in range(probes):
        probe = scratch.probes[index]
        lowest = load_row(tree.edges, block * len(tree.lines) + probe.axis)
        highest = load_row(tree.edges, upper * len(tree.lines) + probe.axis)
        distance = _compute_min_distances(probe, lowest, highest)
        blanks = tree.unknown_masks[block, probe.axis]
        if blanks:
            distance = select_lanes(blanks, select_min(distance, probe.blank), distance)
        min_costs = min_costs + (distance * distance if tree.squared else distance) * probe.weight
    return select_lanes(~np.uint64(0) >> np.uint64(WIDTH - tree.filled[block]), min_costs, np.inf)


@compile_inline
def sum_costs(
    tree: Blocks, batch: Batch, scratch: Scratch, counts: Any, slots: Any, costs: Any
) -> None:
    """Write each slot's weighted sum to `costs`, in the same term order as the linear scan."""
    values, _floors, _unfloored, probes = counts
    for case in range(len(slots)):
        cost = 0.0
        for index in range(values):
            value = scratch.values[index]
            code = tree.codes[np.uintp(slots[case]), np.uintp(value.axis)]
            cost += batch.costs[np.uintp(value.start + code)]
        costs[case] = cost
    for index in range(probes):
        probe = scratch.probes[index]
        axis, query_value, expected = np.uintp(probe.axis), probe.number, probe.expected
        line = tree.lines[axis]
        shape, weight = line.shape, line.weight
        below, above, width = line.below, line.above, line.width
        for case in range(len(slots)):
            case_value, distance = tree.numbers[np.uintp(slots[case]), axis], expected
            if not np.isnan(case_value):
                distance = _compute_distance(query_value, case_value, shape, below, above, width)
            costs[case] += weight * (distance * distance if tree.squared else distance)
