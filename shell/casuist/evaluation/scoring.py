"""Metrics of the advice on held-out cases."""

from dataclasses import dataclass

import numpy as np

from casuist.decision_cycle.status import STATUSES
from casuist.evaluation import results
from casuist.evaluation.folds import Predictions
from casuist.evaluation.results import Score, SubsetScore
from casuist.models.significance import ALPHA, compute_p_value
from casuist.models.validation import ValidationMetrics
from casuist.rules.interpreter.operations import compare_numbers
from casuist.vocabulary.attributes import Attribute, Kind
from casuist.vocabulary.columns import Column, Floats, IndexArray, Mask

_BIN_COUNT = 10


def create_baseline(outcome: Attribute, past: Column, size: int) -> Column:
    """Return a column of `size` copies of the mode or mean of the `past` outcomes."""
    known = past.data[past.known]
    if not len(known):
        return Column.blank(outcome, size)
    if past.levels is None:
        return Column(np.full(size, np.sort(known).mean()))
    return Column(np.full(size, np.bincount(known).argmax(), np.int32), past.levels)


@dataclass(frozen=True, eq=False)
class Scorer:
    """Scores predictions against `truth`. An unknown prediction means undecided."""

    outcome: Attribute
    truth: Column
    guess: Column
    units: IndexArray

    @property
    def numeric(self) -> bool:
        return self.truth.levels is None

    def compute_losses(self, predicted: Column) -> Floats:
        """Return each case's 0-1 loss or, for a numeric outcome, its absolute error."""
        if not self.numeric:
            return np.where(self._align_levels(predicted).data == self.truth.data, 0.0, 1.0)
        # With no case to make a guess from, zero is the only guess left.
        numbers = np.nan_to_num(predicted.where(predicted.known, self.guess).data)
        errors: Floats = np.abs(numbers - self.truth.data)
        if self.outcome.kind is Kind.ANGLE:
            return np.minimum(errors % 360, -errors % 360)
        return errors

    def compute_score(self, predicted: Column, subset: Mask | slice = slice(None)) -> Score:
        losses = self.compute_losses(predicted)[subset]
        size, decided, mean = (
            len(losses),
            float(predicted.known[subset].mean()),
            float(losses.mean()),
        )
        if self.numeric:
            return Score(size, decided, mae=mean, rmse=float(np.sqrt((losses**2).mean())))
        classes = np.unique(self.truth.data[subset], return_inverse=True)[1]
        recalls = np.bincount(classes, 1 - losses) / np.bincount(classes)
        return Score(size, decided, float((1 - losses).mean()), float(recalls.mean()))

    def compare_with_guess(self, predicted: Column) -> results.Comparison:
        """Compare with the constant guess. Numbers use the same significance test as models."""
        losses, guess_losses = self.compute_losses(predicted), self.compute_losses(self.guess)
        gains = guess_losses - losses
        gain = float(gains.mean())
        if self.numeric:
            metrics = ValidationMetrics.from_errors(losses, guess_losses, self.units)
            p_value, is_better = metrics.p_value, metrics.beats_mean
            gains = guess_losses**2 - losses**2
        else:
            p_value = compute_p_value(gains, self.units)
            is_better = p_value < ALPHA
        if is_better:
            return results.Comparison("better", gain, p_value)
        is_worse = compute_p_value(-gains, self.units) < ALPHA
        return results.Comparison("worse" if is_worse else "no better", gain, p_value)

    def score_by_status(self, advice: Predictions) -> tuple[SubsetScore, ...]:
        masks = {status.value: advice.status == code for code, status in enumerate(STATUSES)}
        return self._score_subsets(advice.outcome, masks)

    def score_by_basis(self, advice: Predictions) -> tuple[SubsetScore, ...]:
        masks = {"case": advice.by_cases, "rule": advice.outcome.known & ~advice.by_cases}
        return self._score_subsets(advice.outcome, masks)

    def score_outcomes(self, predicted: Column) -> tuple[results.OutcomeScore, ...]:
        """Return precision and recall of each actual or advised outcome, most frequent first."""
        if self.numeric:
            return ()
        predicted, truth = self._align_levels(predicted), self.truth.data
        levels = predicted.levels or ()
        counts = [
            np.bincount(codes, minlength=len(levels)).tolist()
            for codes in (truth, predicted.data[predicted.known], truth[predicted.data == truth])
        ]
        scores = [
            results.OutcomeScore(
                name, cases, advised, compute_ratio(hits, advised), compute_ratio(hits, cases)
            )
            for name, cases, advised, hits in zip(levels, *counts, strict=True)
            if cases or advised
        ]
        return tuple(sorted(scores, key=lambda score: (-score.cases, score.outcome)))

    def compute_confusion(self, predicted: Column) -> tuple[results.Confusion, ...]:
        if self.numeric:
            return ()
        predicted = self._align_levels(predicted)
        pairs = self.truth.data.astype(np.intp) * (len(predicted.levels or ()) + 1) + predicted.data
        _pairs, firsts, counts = np.unique(pairs, return_index=True, return_counts=True)
        cells = [
            results.Confusion(self.truth.at(row), predicted.at(row), count)
            for row, count in zip(firsts.tolist(), counts.tolist(), strict=True)
        ]
        return tuple(sorted(cells, key=lambda cell: -cell.cases))

    def compute_calibration(self, advice: Predictions) -> results.Calibration | None:
        if not (given := ~np.isnan(advice.confidence)).any():
            return None
        confidence, correct = (
            advice.confidence[given],
            1 - self.compute_losses(advice.outcome)[given],
        )
        numbers = np.minimum((confidence * _BIN_COUNT).astype(np.intp), _BIN_COUNT - 1)
        bands = tuple(
            results.CalibrationBin(
                low=number / _BIN_COUNT,
                high=(number + 1) / _BIN_COUNT,
                cases=int(inside.sum()),
                confidence=float(confidence[inside].mean()),
                accuracy=float(correct[inside].mean()),
            )
            for number in range(_BIN_COUNT)
            if (inside := numbers == number).any()
        )
        gaps = sum(band.cases * abs(band.confidence - band.accuracy) for band in bands)
        return results.Calibration(bands, gaps / len(correct))

    def compute_coverage(self, advice: Predictions, intended: float) -> results.Coverage | None:
        if not (given := ~np.isnan(advice.low)).any():
            return None
        truth, low, high = self.truth.data[given], advice.low[given], advice.high[given]
        inside = compare_numbers(">=", truth, low) & compare_numbers("<=", truth, high)
        width = float((high - low).mean())
        return results.Coverage(len(truth), intended, float(inside.mean()), width)

    def _score_subsets(self, predicted: Column, masks: dict[str, Mask]) -> tuple[SubsetScore, ...]:
        return tuple(
            SubsetScore(name, float(mask.mean()), self.compute_score(predicted, mask))
            for name, mask in masks.items()
            if mask.any()
        )

    def _align_levels(self, predicted: Column) -> Column:
        return predicted.recode(self.truth.levels or ())


def compute_ratio(numerator: float, denominator: float) -> float | None:
    return numerator / denominator if denominator else None
