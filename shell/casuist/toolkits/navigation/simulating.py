"""Runs the simulation as plain Python for as long as that is faster than loading Numba.

Both modes use the same source and give the same numbers.
"""

import sys
import time
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from casuist.toolkits.navigation import kernel
from casuist.vocabulary.columns import Floats, IndexArray

Records = NDArray[np.void]

MAX_PASSES = 200
"""The largest workload (queries, plus turns times ships) of one call in plain Python."""
JIT_THRESHOLD_SECONDS = 0.25
"""The total time allowed in plain Python: about half of what loading Numba takes."""

_elapsed = 0.0


def find_best_turns(
    owns: Records,
    ships: Records,
    starts: IndexArray,
    rows: IndexArray,
    turns: Floats,
    speeds: Floats,
) -> tuple[Floats, Records]:
    """Return the best of `turns` for each of `rows`, and its result; NaN for other rows."""
    global _elapsed
    best, results = np.zeros(len(owns)), np.full((len(owns), kernel.RESULT.itemsize // 8), np.nan)
    passes = len(owns) + turns.shape[1] * int(np.diff(starts)[rows].sum())
    if len(rows) and (
        passes > MAX_PASSES or _elapsed > JIT_THRESHOLD_SECONDS or "numba" in sys.modules
    ):
        from casuist.toolkits.navigation.compiled_kernel import try_turns

        # Copies are contiguous and writable, so that one compiled form serves every caller.
        try_turns(owns, ships, starts, rows, turns.copy(), speeds.copy(), best, results)
    elif len(rows):
        start = time.perf_counter()
        objects = as_objects(owns), as_objects(ships)
        kernel.try_turns(*objects, starts, rows, turns.tolist(), speeds.tolist(), best, results)
        _elapsed += time.perf_counter() - start
    return best, results.view(kernel.RESULT)[:, 0]


def as_objects(records: Records) -> list[Any]:
    """Convert `records` for plain Python, where NumPy scalars are slow and round differently."""
    names = records.dtype.names or ()
    return [SimpleNamespace(**dict(zip(names, row, strict=True))) for row in records.tolist()]
