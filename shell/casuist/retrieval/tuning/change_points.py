"""Detection of values at which the outcome changes abruptly, such as a limit in a standard."""

import numpy as np

from casuist.vocabulary.columns import Floats, IndexArray

_MAX_CHANGE_POINTS = 3
_SLOTS = 300
_WINDOW = 0.15
"""The fraction of the ranks that is compared on each side of a change point."""
_MIN_EXCESS = 30.0
"""The margin by which a G statistic must exceed its null mean plus four standard deviations.

It is high because change points are detected on all cases, including the held-out ones.
"""


def find_change_points(ranks: Floats, value_indices: IndexArray, classes: IndexArray) -> IndexArray:
    """Return the indices of the distinct values just after a change point, strongest first.

    `ranks` maps the distinct values to [0, 1]. `value_indices` and `classes` are by case.
    """
    slots = (ranks * _SLOTS).astype(np.intp)
    _slots, firsts, slot_of = np.unique(slots, return_index=True, return_inverse=True)
    width = int(classes.max()) + 1
    counts = np.bincount(slot_of[value_indices] * width + classes, minlength=len(firsts) * width)
    cumulative = np.vstack([np.zeros(width), counts.reshape(-1, width).cumsum(axis=0)])
    slot_ranks, edges = ranks[firsts], np.arange(1, len(firsts))
    below = cumulative[edges] - cumulative[slot_ranks.searchsorted(slot_ranks[edges - 1] - _WINDOW)]
    above = cumulative[slot_ranks.searchsorted(slot_ranks[edges] + _WINDOW)] - cumulative[edges]
    g_statistic = 2 * (
        _compute_entropy(below + above) - _compute_entropy(below) - _compute_entropy(above)
    )
    degrees = np.count_nonzero(below + above, axis=1) - 1
    excess = g_statistic - degrees - 4 * np.sqrt(2 * degrees)
    points: list[int] = []
    while len(points) < _MAX_CHANGE_POINTS and excess.max(initial=0) > _MIN_EXCESS:
        edge = edges[excess.argmax()]
        points.append(firsts[edge])
        excess[np.abs(slot_ranks[edges] - slot_ranks[edge]) < _WINDOW] = 0
    return np.array(points, np.intp)


def _compute_entropy(counts: Floats) -> Floats:
    """Return the entropy of each row of `counts`, times the row's total."""
    sizes = counts.sum(axis=1)
    total: Floats = sizes * np.log(sizes.clip(1)) - (counts * np.log(counts.clip(1))).sum(axis=1)
    return total
