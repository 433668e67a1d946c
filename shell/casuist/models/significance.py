"""A paired significance test of two predictors on the same cases."""

import math

import numpy as np

from casuist.vocabulary.columns import Floats, IndexArray

ALPHA = 0.05

_MAX_EXACT_UNITS = 400
_STEPS = 200


def compute_p_value(gains: Floats, units: IndexArray) -> float:
    """Return the one-sided p-value of the total of `gains`, by a paired sign-flip test.

    For single right-or-wrong cases this is McNemar's exact test. Signs are flipped for whole
    `units`, so that duplicates do not count as independent evidence.

    >>> compute_p_value(np.ones(5), np.arange(5)), compute_p_value(np.ones(5), np.zeros(5, int))
    (0.03125, 0.5)
    """
    sums = np.bincount(units, gains)
    sums = sums[sums != 0]
    if len(sums) > _MAX_EXACT_UNITS:
        return 0.5 * math.erfc(sums.sum() / math.sqrt(2 * (sums**2).sum()))
    magnitudes = np.abs(sums)
    if len(magnitudes) and (magnitudes.max() > _STEPS or (magnitudes % 1).any()):
        magnitudes = np.ceil(magnitudes / magnitudes.max() * _STEPS)
    steps = magnitudes.astype(np.intp)
    # The null distribution of the sum of the magnitudes that have a positive sign.
    probabilities = np.ones(1)
    for step in steps.tolist():
        probabilities = (np.pad(probabilities, (0, step)) + np.pad(probabilities, (step, 0))) / 2
    return min(float(probabilities[steps[sums > 0].sum() :].sum()), 1.0)
