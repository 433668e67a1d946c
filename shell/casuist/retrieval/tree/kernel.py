"""The Numba search kernel.

Low-precision lower bounds, computed for a whole block at once, only select the candidate cases.
Each candidate's cost is then computed exactly as in the linear scan, so the results are identical.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from casuist.jit.object_code import compile_inline
from casuist.retrieval import space
from casuist.retrieval.space import GRID
from casuist.retrieval.tree.costs import compute_bounds, load_query, sum_costs
from casuist.retrieval.tree.lanes import (
    broadcast_scalar,
    find_first_lane,
    find_next_key,
    load_row,
    mask_at_most,
    merge_bitonic,
    reverse_lanes,
    select_lanes,
    select_max,
    select_min,
    sort_lanes,
    store_row,
    to_sort_keys,
)
from casuist.retrieval.tree.layout import WIDTH, Batch, Blocks
from casuist.retrieval.tree.scratch import QUERY_HASH_BITS, Output, Scratch

_CASE_BITS = 32
"""A match is packed as `distance << _CASE_BITS | case index`, so that matches sort as integers."""
_BOUND_ERROR = 1.001
"""An upper bound on the relative float32 error in a sum of thousands of costs."""
_NO_KEY = np.uint32(2**31 - 1)
_KEY_MARGIN = 2**16
"""Added to a key, this raises its bound by 0.4 to 0.8 %, which usually covers its underestimate."""
_INSERTION_SORT_MAX = 12

_quantize_distance = compile_inline(space.quantize_distance)


@compile_inline
def _compute_max_key(quantized: int, known: float, squared: bool) -> int:
    """Return the largest key that a case at the quantized distance `quantized` can have."""
    distance = (quantized + 1) * (1 / GRID)
    cost = (distance * distance if squared else distance) * known * _BOUND_ERROR + 1e-36
    return np.int64(np.float32(cost).view(np.int32)) | (WIDTH - 1)  # type: ignore[return-value]


@compile_inline
def _merge_min_keys(scratch: Scratch, keys: Any) -> int:
    """Merge a leaf's `keys` into `scratch.min_keys`; return the k-th smallest key."""
    keys = sort_lanes(keys)
    for row in range(len(scratch.min_keys)):
        current, keys = load_row(scratch.min_keys, row), reverse_lanes(keys)
        store_row(scratch.min_keys, row, merge_bitonic(select_min(current, keys)))
        if row + 1 < len(scratch.min_keys):
            keys = merge_bitonic(select_max(current, keys))
    return np.int64(scratch.min_keys[-1, (scratch.k - 1) % WIDTH])  # type: ignore[return-value]


@compile_inline
def _mask_other_groups(tree: Blocks, batch: Batch, query: int, leaf: int) -> Any:
    bits = np.uint64(0)
    for lane in range(WIDTH):
        case = tree.members[leaf * WIDTH + lane]
        bits |= np.uint64(batch.case_groups[case] != batch.groups[query]) << np.uint64(lane)
    return bits


@compile_inline
def _find_next_block(tree: Blocks, scratch: Scratch, level: int, limit: int) -> Any:
    """Return the deepest level with an unvisited key <= `limit` and its block, or -1."""
    while level >= 0:
        key = find_next_key(load_row(scratch.keys, level), scratch.path[level, 1])
        if key <= limit:
            scratch.path[level, 1] = key + 1
            return level, np.int64(tree.members[scratch.path[level, 0] * WIDTH + key % WIDTH])
        level -= 1
    return level, level


@compile_inline
def _collect_leaves(
    tree: Blocks, batch: Batch, scratch: Scratch, counts: Any, query: int, low: int, high: int
) -> Any:
    """Collect the leaves with keys up to a limit; return their count and the limit.

    The limit is slightly above the k-th smallest key, clamped between `low` and `high`.
    """
    for row in range(len(scratch.min_keys)):
        store_row(scratch.min_keys, row, broadcast_scalar(_NO_KEY))
    leaf_count, limit, kth = np.int64(0), high, np.int64(_NO_KEY)
    level, block = np.int64(-1), len(tree.filled) - 1
    while block >= 0:
        keys = to_sort_keys(compute_bounds(tree, batch, scratch, counts, block, limit))
        if block >= tree.leaves:
            level += 1
            store_row(scratch.keys, level, keys)
            scratch.path[level, 0], scratch.path[level, 1] = block, 0
        elif mask_at_most(keys, limit):
            if len(batch.case_groups):
                keys = select_lanes(_mask_other_groups(tree, batch, query, block), keys, _NO_KEY)
            store_row(scratch.leaf_keys, leaf_count, keys)
            scratch.leaves[leaf_count] = block
            leaf_count += 1
            if limit > low and mask_at_most(keys, kth & -WIDTH):
                kth = _merge_min_keys(scratch, keys)
                limit = min(max(kth + _KEY_MARGIN, low), high)
        level, block = _find_next_block(tree, scratch, level, limit)
    return leaf_count, limit


@compile_inline
def _sort_matches(scratch: Scratch, matches: NDArray[np.int64]) -> None:
    if _INSERTION_SORT_MAX < len(matches) <= WIDTH:
        store_row(scratch.matches, 0, broadcast_scalar(np.int64(2**63 - 1)))
        for index in range(len(matches)):
            scratch.matches[index] = matches[index]
        store_row(scratch.matches, 0, sort_lanes(load_row(scratch.matches, 0)))
        for index in range(len(matches)):
            matches[index] = scratch.matches[index]
        return
    gap = len(matches)
    while gap > 1:  # Shell's sort, since Numba's own needs its runtime.
        gap = (gap * 3 >> 3) | 1 if gap > _INSERTION_SORT_MAX else 1
        for index in range(gap, len(matches)):
            match, hole = matches[index], index
            while hole >= gap and matches[hole - gap] > match:
                matches[hole] = matches[hole - gap]
                hole -= gap
            matches[hole] = match


@compile_inline
def _list_slots(scratch: Scratch, leaf_count: int, limit: int, slots: NDArray[np.int64]) -> Any:
    """Write to `slots` the collected slots with keys up to `limit`; return their count."""
    count = np.int64(0)
    for index in range(leaf_count):
        lanes = mask_at_most(load_row(scratch.leaf_keys, index), limit)
        while lanes:
            slots[np.uintp(count)] = scratch.leaves[index] * WIDTH + find_first_lane(lanes)
            lanes &= lanes - np.uint64(1)
            count += 1
    return count


@compile_inline
def _search_query(tree: Blocks, batch: Batch, scratch: Scratch, query: int, output: Output) -> Any:
    """Write one query's matches to `output`; return their count."""
    counts, known = load_query(tree, batch, query, scratch), batch.known[query]
    matches, costs = output.cases[output.starts[query] :], output.similarity[output.starts[query] :]
    low, high = (
        _compute_max_key(0, known, tree.squared),
        _compute_max_key(batch.max_distance, known, tree.squared),
    )
    limit, count, max_distance = np.int64(-1), np.int64(0), batch.max_distance
    # The k smallest bounds nearly always belong to the k best cases. If they are too loose to prove
    # that, a second pass visits every case that could be as close as the k-th match.
    while limit < high:
        leaf_count, limit = _collect_leaves(tree, batch, scratch, counts, query, low, high)
        count = _list_slots(scratch, leaf_count, limit, matches)
        sum_costs(tree, batch, scratch, counts, matches[:count], costs)
        for index in range(count):
            quantized = np.int64(min(_quantize_distance(costs[index], known, tree.squared), GRID))
            matches[index] = quantized << _CASE_BITS | tree.members[np.uintp(matches[index])]
        _sort_matches(scratch, matches[:count])
        if count >= scratch.k:
            max_distance = min(max_distance, matches[scratch.k - 1] >> _CASE_BITS)
        low = high = _compute_max_key(max_distance, known, tree.squared)
    while count and matches[count - 1] >> _CASE_BITS > max_distance:
        count -= 1
    for index in range(count):
        costs[index] = (GRID - (matches[index] >> _CASE_BITS)) / GRID
        matches[index] &= 2**_CASE_BITS - 1
    return count


@compile_inline
def _find_duplicate_query(batch: Batch, scratch: Scratch, query: int) -> Any:
    """Return the index of an identical earlier query in the hash table, or -1."""
    digest = np.int64(batch.groups[query])
    for axis in range(len(batch.rows)):
        digest = digest * 31 + batch.rows[axis, query]
    for axis in range(len(batch.numbers)):
        digest = digest * 31 + np.float64(batch.numbers[axis, query]).view(np.int64)
    bucket = np.uint64((digest ^ digest >> 32) * 0x5851F42D4C957F2D) >> (64 - QUERY_HASH_BITS)
    duplicate, scratch.recent_queries[bucket] = scratch.recent_queries[bucket], query
    same = duplicate >= 0 and batch.groups[duplicate] == batch.groups[query]
    same &= batch.known[duplicate] == batch.known[query]
    for axis in range(len(batch.rows)):
        same &= batch.rows[axis, duplicate] == batch.rows[axis, query]
    for axis in range(len(batch.numbers)):
        first, second = batch.numbers[axis, duplicate], batch.numbers[axis, query]
        same &= (first == second) | (np.isnan(first) & np.isnan(second))
    return duplicate if same else -1


@compile_inline
def search_batch(
    tree: Blocks, batch: Batch, scratch: Scratch, output: Output, max_matches: int
) -> int:
    """Search until there are `max_matches` matches; return the number of queries done.

    `output` needs capacity for `max_matches` plus the number of cases.
    """
    starts, cases, similarity = output
    for query in range(len(batch.known)):
        stop = starts[query]
        if stop >= max_matches:
            return query
        if batch.known[query] > 0:
            duplicate = _find_duplicate_query(batch, scratch, query)
            if duplicate < 0:
                stop += _search_query(tree, batch, scratch, query, output)
            else:
                for index in range(starts[duplicate], starts[duplicate + 1]):
                    cases[stop], similarity[stop] = cases[index], similarity[index]
                    stop += 1
        starts[query + 1] = stop
    return len(batch.known)
