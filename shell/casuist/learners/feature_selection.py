"""Feature selection. It must see only training rows, or validation scores are inflated."""

import numpy as np

from casuist.vocabulary.columns import Floats, IndexArray


def select_by_pca(z_scores: Floats, share: float) -> IndexArray:
    """Return, for each leading principal component, the unused column with the top loading."""
    sizes, directions = np.linalg.svd(z_scores, full_matrices=False)[1:]
    count = int((np.cumsum(sizes**2) < (share - 1e-12) * (sizes**2).sum()).sum()) + 1
    unused = np.ones(z_scores.shape[1], np.bool_)
    for direction in directions[:count]:
        # Rounded, so that ties resolve to the first column on every machine.
        unused[np.where(unused, np.abs(direction).round(9), -1).argmax()] = False
    return np.flatnonzero(~unused)


def compute_correlations(inputs: Floats, targets: Floats) -> Floats:
    """Return Pearson's r of each column with `targets`; 0 for a constant column."""
    inputs, targets = inputs - inputs.mean(axis=0), targets - targets.mean()
    lengths = np.linalg.norm(inputs, axis=0) * np.linalg.norm(targets)
    result: Floats = targets @ inputs / np.where(lengths > 0, lengths, 1)
    return result


def select_features(
    z_scores: Floats, targets: Floats, pca: float | None, keep: int | None
) -> IndexArray:
    columns = np.arange(z_scores.shape[1]) if pca is None else select_by_pca(z_scores, pca)
    strengths = np.abs(compute_correlations(z_scores[:, columns], targets)).round(9)
    return np.sort(columns[np.argsort(-strengths, kind="stable")[:keep]])
