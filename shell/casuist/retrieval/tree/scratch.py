"""Per-thread scratch buffers. The kernel allocates nothing, so needs no reference counting."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from casuist.retrieval.tree.layout import WIDTH, Blocks, allocate_aligned
from casuist.vocabulary.columns import Floats, IndexArray

QUERY_HASH_BITS = 12

_PROBE = np.dtype(
    [(name, np.int64) for name in ("axis", "shape")]
    + [(name, np.float64) for name in ("number", "expected")]
    + [
        (name, np.float32)
        for name in ("low", "high", "below", "above", "period", "weight", "blank")
    ],
    align=True,
)
"""A known number of the query, with its curve on the scale of the edges."""
_LOOKUP = np.dtype([("axis", np.int64), ("start", np.int64)])
"""A known value of the query, with the start of its row of costs."""


class Output(NamedTuple):
    """Output buffers for the fields of `Matches`. Entries past the last match are scratch space."""

    starts: IndexArray
    cases: NDArray[np.int64]
    similarity: Floats


class Scratch(NamedTuple):
    values: NDArray[Any]
    floors: IndexArray
    """The indices into `Blocks.floors` of the query's values."""
    unfloored: NDArray[Any]
    """The query's values that have no precomputed lower bounds."""
    probes: NDArray[Any]
    gathered: NDArray[np.float32]
    keys: NDArray[np.uint32]
    """By level of the path from the root: the bounds of that block's slots."""
    path: NDArray[np.int64]
    """By level: the block, and the smallest unvisited key."""
    k: int
    min_keys: NDArray[np.uint32]
    """The smallest keys seen so far, sorted: `k` rounded up to a multiple of `WIDTH`."""
    leaves: IndexArray
    leaf_keys: NDArray[np.uint32]
    """The leaves that may hold matches, and their keys."""
    matches: NDArray[np.int64]
    recent_queries: IndexArray
    """A hash table of the most recent query index for each hash value."""

    @classmethod
    def allocate_buffers(cls, blocks: Blocks, height: int, k: int) -> "Scratch":
        values, numbers = blocks.codes.shape[1], len(blocks.lines)
        return cls(
            np.empty(values, _LOOKUP),
            np.empty(values, np.intp),
            np.empty(values, _LOOKUP),
            np.empty(numbers, _PROBE),
            np.empty(WIDTH, np.float32),
            allocate_aligned((height, WIDTH), np.uint32),
            np.empty((height, 2), np.int64),
            k,
            allocate_aligned((-(-k // WIDTH), WIDTH), np.uint32),
            np.empty(blocks.leaves, np.intp),
            allocate_aligned((blocks.leaves, WIDTH), np.uint32),
            allocate_aligned((WIDTH,), np.int64),
            np.full(2**QUERY_HASH_BITS, -1, np.intp),
        )
