"""Cross-validation metrics of a model, compared with predicting the mean."""

import math
from dataclasses import dataclass

import numpy as np

from casuist.models.significance import ALPHA, compute_p_value
from casuist.vocabulary.columns import Floats, IndexArray

COVERAGE = 0.9
MIN_GAIN = 0.1
"""The minimum useful relative reduction in squared error, however significant."""


@dataclass(frozen=True)
class ValidationMetrics:
    rmse: float
    rmse_of_mean: float
    p_value: float
    """The p-value of the improvement over predicting the mean."""
    margin: float
    """The half-width of the prediction interval that has the coverage `COVERAGE`."""

    @classmethod
    def from_estimates(
        cls, truth: Floats, estimates: Floats, means: Floats, units: IndexArray
    ) -> "ValidationMetrics":
        return cls.from_errors(estimates - truth, means - truth, units)

    @classmethod
    def from_errors(
        cls, estimate_errors: Floats, mean_errors: Floats, units: IndexArray
    ) -> "ValidationMetrics":
        errors, baseline = estimate_errors**2, mean_errors**2
        rank = min(math.ceil((len(errors) + 1) * COVERAGE), len(errors))
        rmse, rmse_of_mean = math.sqrt(errors.mean()), math.sqrt(baseline.mean())
        p_value = compute_p_value(baseline - errors, units)
        return cls(rmse, rmse_of_mean, p_value, math.sqrt(np.sort(errors)[rank - 1]))

    @property
    def beats_mean(self) -> bool:
        return self.p_value < ALPHA and self.rmse**2 < (1 - MIN_GAIN) * self.rmse_of_mean**2
