"""Training and cross-validation of a component that predicts a number."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from casuist.learners.preparation import Preprocessor
from casuist.learners.protocol import Arrays, Component, Examples
from casuist.vocabulary.columns import Floats, IndexArray


@dataclass(frozen=True, eq=False)
class Regression:
    component: Component
    preprocessor: Preprocessor
    learned: Arrays
    mean: float
    spread: float
    """The output scale: the target's standard deviation, times any shrinkage factor."""

    @classmethod
    def fit(
        cls, component: Component, table: Floats, targets: Floats, random: np.random.Generator
    ) -> "Regression":
        """Fit the scaling, the feature selection and the component on these rows only."""
        preprocessor = Preprocessor.fit(table, targets, component)
        mean, spread = float(targets.mean()), float(targets.std())
        if not (len(preprocessor.columns) and np.ptp(targets)):
            return cls(component, preprocessor, {}, mean, 0.0)
        learned = component.fit(Examples(preprocessor(table), (targets - mean) / spread), random)
        return cls(component, preprocessor, learned, mean, spread)

    def __call__(self, table: Floats) -> Floats:
        return self.predict_scaled(self.preprocessor(table))

    def predict_scaled(self, inputs: Floats) -> Floats:
        if not self.spread:
            return np.full(len(inputs), self.mean)
        return self.mean + self.spread * self.component.predict(self.learned, inputs).reshape(-1)


@dataclass(frozen=True, eq=False)
class CrossValidationResult:
    regression: Regression
    estimates: Floats
    means: Floats
    """For each example, the mean target of its training folds."""
    shifts: Floats
    """For each example and input, the change in the estimate if that input is set to its mean."""


def run_cross_validation(
    component: Component,
    table: Floats,
    input_ids: IndexArray,
    targets: Floats,
    folds: IndexArray,
    seed: int,
    progress: Callable[[float], None] | None = None,
) -> CrossValidationResult:
    """Cross-validate. `input_ids` holds each column's input, `folds` each row's fold from 0."""
    count = int(folds.max()) + 1
    *streams, last = np.random.default_rng(seed).spawn(count + 1)
    estimates, means = np.empty((2, len(targets)))
    shifts = np.zeros((len(targets), int(input_ids.max()) + 1))
    for fold, random in enumerate(streams):
        test = folds == fold
        regression = Regression.fit(component, table[~test], targets[~test], random)
        inputs, used = (
            regression.preprocessor(table[test]),
            input_ids[regression.preprocessor.columns],
        )
        estimates[test], means[test] = regression.predict_scaled(inputs), regression.mean
        for input_index in np.unique(used):
            ablated = regression.predict_scaled(np.where(used == input_index, 0, inputs))
            shifts[test, input_index] = ablated - estimates[test]
        if progress:
            progress((fold + 1) / (count + 1))
    regression = Regression.fit(component, table, targets, last)
    if component.shrinks:
        predicted, actual = estimates - means, targets - means
        regression = replace(
            regression, spread=regression.spread * _fit_shrinkage(predicted, actual)
        )
        # Each fold's shrinkage is estimated on the other folds, so its errors stay held out.
        shrinkage = np.array(
            [_fit_shrinkage(predicted[folds != f], actual[folds != f]) for f in range(count)]
        )[folds]
        estimates, shifts = means + shrinkage * predicted, shifts * shrinkage[:, None]
    return CrossValidationResult(regression, estimates, means, shifts)


def _fit_shrinkage(predicted: Floats, actual: Floats) -> float:
    """Return the slope of `actual` on `predicted`, reduced by its uncertainty, in [0, 1]."""
    agreement, size = float(predicted @ actual), float(predicted @ predicted)
    if agreement <= 0:
        return 0.0
    slope = agreement / size
    variance = float(np.mean((actual - slope * predicted) ** 2)) / size
    return min(slope**3 / (slope**2 + variance), 1.0)
