"""Univariate association between an attribute and the outcome, and weights derived from it."""

import numpy as np

from casuist.retrieval.measures import MAX_MAGNITUDE
from casuist.vocabulary.columns import Column, Floats, IndexArray


def allocate_weights(importances: Floats) -> Floats:
    """Return weights that sum to 1, by water-filling over channels with gains `importances`.

    >>> allocate_weights(np.array([1, 0.5, 0.25, 0.125])).tolist()
    [0.625, 0.375, 0.0, 0.0]
    """
    count = len(importances)
    filled = importances > 1e-9
    if not filled.any():
        return np.ones(count) / max(count, 1)
    floors = 1 / (count * np.where(filled, importances, 1))
    while True:
        level = (1 + floors[filled].sum()) / filled.sum()
        if (floors[filled] < level).all():
            return np.where(filled, level - floors, 0.0)
        filled &= floors < level


def compute_importance(column: Column, outcomes: Column) -> float:
    """Return Pearson's |r|, the correlation ratio or Cramér's V, depending on the column types."""
    known = column.known & outcomes.known
    first, second = column.data[known], outcomes.data[known]
    if not len(first) or first.min() == first.max() or second.min() == second.max():
        return 0.0
    if column.levels is None and outcomes.levels is None:
        return abs(float((to_z_scores(first) * to_z_scores(second)).mean()))
    if column.levels is None or outcomes.levels is None:
        numbers, codes = (first, second) if column.levels is None else (second, first)
        between = np.bincount(codes, to_z_scores(numbers)) ** 2 / np.bincount(codes).clip(1)
        return float(np.sqrt(between.sum() / len(codes)))
    dependence, rows, columns = _compute_phi_squared(first, second)
    return float(np.sqrt(dependence / (min(rows, columns) - 1)))


def compute_relevance(codes: IndexArray, classes: IndexArray) -> float:
    """Return the square root of the bias-corrected mutual information of `codes` and `classes`.

    It is never 0, since an attribute that is uninformative alone may matter in combination.
    """
    known = codes >= 0
    size = max(int(known.sum()), 1)
    information = 0.0
    if known.any():
        cells, expected, rows, columns = _cross_tabulate(codes[known], classes[known])
        degrees = (rows - 1) * (columns - 1)
        # Both estimate the information. The first overstates it where most cells are empty, and
        # the second where a rare value goes with a rare outcome.
        by_likelihood = ((cells * np.log(cells / expected)).sum() - degrees / 2) / size
        by_squares = ((cells * cells / expected).sum() - size - degrees) / (2 * size)
        information = max(min(by_likelihood, by_squares), 0.0)
    return float(np.sqrt(information + 0.5 / max(len(codes), 1)))


def to_z_scores(numbers: Floats) -> Floats:
    centred = np.clip(numbers, -MAX_MAGNITUDE, MAX_MAGNITUDE)
    centred = centred - centred.mean()
    scaled: Floats = centred / (centred.std() or 1.0)
    return scaled


def _compute_phi_squared(first: IndexArray, second: IndexArray) -> tuple[float, int, int]:
    cells, expected, rows, columns = _cross_tabulate(first, second)
    return max((cells * cells / expected).sum() / len(first) - 1, 0.0), rows, columns


def _cross_tabulate(first: IndexArray, second: IndexArray) -> tuple[Floats, Floats, int, int]:
    """Return a contingency table's nonzero counts, their expected counts, and its shape."""
    rows, columns = np.bincount(first), np.bincount(second)
    keys, cells = np.unique(first.astype(np.intp) * len(columns) + second, return_counts=True)
    expected = rows[keys // len(columns)] * columns[keys % len(columns)] / len(first)
    shape = int(np.count_nonzero(rows)), int(np.count_nonzero(columns))
    return cells.astype(np.float64), expected, *shape
