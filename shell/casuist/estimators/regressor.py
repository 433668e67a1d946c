"""Regression by the adjusted mean of the nearest cases."""

from typing import Any, Self

import numpy as np

from casuist.estimators.base import CasuistEstimator
from casuist.estimators.inputs import read_target
from casuist.vocabulary.attributes import Kind
from casuist.vocabulary.columns import Floats


class CasuistRegressor(CasuistEstimator):
    """A regressor that infers, learns and decides as `casuist new` and `casuist decide` do."""

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import RegressorTags

        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        """Store the rows of `X` as cases with the numbers `y`, and learn from them."""
        self._fit_outcomes(X, y, Kind.NUMBER, self._encode_numbers)
        return self

    def predict(self, X: Any) -> Floats:
        """Return a number for each row: the mean of `y` if the row has nothing to compare."""
        numbers = self._predict_rows(X, lambda result: result.outcome.data.copy())
        return np.where(np.isnan(numbers), self.target_mean_, numbers)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the coefficient of determination (R²) of `predict`."""
        predicted = self.predict(X)
        expected = read_target(y, len(predicted)).astype(np.float64)
        mean = np.average(expected, weights=sample_weight)
        residual = np.average((expected - predicted) ** 2, weights=sample_weight)
        variance = np.average((expected - mean) ** 2, weights=sample_weight)
        return float(1 - residual / variance if variance else residual == 0)

    def _encode_numbers(self, y: Any, row_count: int) -> Floats:
        numbers = read_target(read_target(y, row_count).astype(np.float64), row_count)
        self.target_mean_ = float(numbers.mean())
        return numbers
