"""Fitting of weights, tables and scales by leave-one-out prediction.

Every other case votes with weight exp(-distance), as in neighborhood components analysis. The
distance is linear in the lengths of the features' parts. The fitted parameters are the offsets of
the log lengths from their relevance-based initial values, under a normal prior.
"""

from dataclasses import dataclass

import numpy as np

from casuist.optimization import minimize_lbfgs
from casuist.retrieval.tuning.candidates import FeatureStatistics, SimilarityCandidate
from casuist.retrieval.tuning.features import CodedFeature, Float32Array
from casuist.retrieval.tuning.lookup import TableLookup
from casuist.retrieval.tuning.relevance import to_z_scores
from casuist.vocabulary.columns import Floats

_MIN_CASES = 500
_COST_PER_PAIR = 60
"""The fixed cost of one pair of cases, in columns of a `TableLookup`."""
_INITIAL_STD = 3.0
_SCALE_STEP = 0.3
_LENGTH_PENALTY = 0.5
"""The penalty on lengths. Without it the fit narrows the vote to single cases."""
_LABEL_NOISE = 0.02
"""The probability of an outcome that no neighbor has; it bounds the loss of a wrong label."""
_EXCLUDED_DISTANCE = np.float32(1e9)
_MIN_EXPONENT = np.float32(-40)
_CHUNK_PAIRS = 100_000


@dataclass(frozen=True)
class PriorScale:
    """The prior standard deviations of a log weight and of the log length of one part."""

    weights: float
    parts: float


class SimilarityFitter:
    """The optimization problem for one training set. `budget` bounds the work of one step."""

    def __init__(self, statistics: FeatureStatistics, budget: float) -> None:
        self._statistics = statistics
        features, mixtures = statistics.features, statistics.mixtures
        sample = features[0].sample
        coded = [feature for feature in features if isinstance(feature, CodedFeature)]
        width = sum(f.count + 1 for f in coded) + _COST_PER_PAIR * (1 + len(features) - len(coded))
        rows = statistics.train[: max(int(np.sqrt(budget / width)), _MIN_CASES)]

        sizes = np.array([len(mixture.shares) for mixture in mixtures])
        self._part_features = np.repeat(np.arange(len(features)), sizes)
        self._firsts = sizes.cumsum() - sizes
        self._lookup = TableLookup(coded, rows)
        self._cells = self._lookup.get_cell_indices(rows)
        self._flatten_parts()
        self._pairwise = {
            int(first): feature.bind_cases(feature.default_shares, rows)(rows)
            for first, feature in zip(self._firsts, features, strict=True)
            if not isinstance(feature, CodedFeature)
        }
        excluded = sample.get_excluded_pairs(rows, rows)
        self._penalties = excluded * _EXCLUDED_DISTANCE
        self._has_voters = ~excluded.all(axis=1)
        self._numbers = None
        if sample.numeric:
            self._numbers = to_z_scores(sample.outcomes.data[rows]).astype(np.float32)
            self._targets = np.broadcast_to(self._numbers, excluded.shape)
        else:
            self._targets = (sample.classes[rows, None] == sample.classes[rows]).astype(np.float32)

        self._start_shares = np.concatenate([mixture.shares for mixture in mixtures])
        self._start = statistics.compute_weights()[self._part_features] * self._start_shares
        spread = float(self._compute_distances(self._apply_fixed(self._start)).std(axis=1).mean())
        self._start *= _INITIAL_STD / spread if spread > 1e-6 else 1.0
        self.zero_offsets = np.zeros(1 + len(features) + len(self._part_features))

    def optimize_offsets(self, offsets: Floats, prior: PriorScale, evaluations: int) -> Floats:
        """Return optimized `offsets`: one global, then one per weight, then one per part."""
        counts = [1, len(self._firsts), len(self._part_features)]
        units: Floats = np.repeat([_SCALE_STEP, prior.weights, prior.parts], counts)
        precision = np.repeat([0.04, 1.0, 1.0], counts)

        def compute_objective(point: Floats) -> tuple[float, Floats]:
            loss, slopes = self.compute_loss(self.compute_lengths(point * units))
            gradient = np.concatenate([[slopes.sum()], self._sum_by_feature(slopes), slopes])
            return loss + float(precision @ point**2) / 2, gradient * units + precision * point

        return minimize_lbfgs(compute_objective, offsets / units, evaluations) * units

    def create_candidate(self, offsets: Floats) -> SimilarityCandidate:
        lengths = self.compute_lengths(offsets)
        weights = self._sum_by_feature(lengths)
        shares = np.split(lengths / weights[self._part_features], self._firsts[1:])
        return self._statistics.create_candidate(weights, shares)

    def _flatten_parts(self) -> None:
        """List each distance of each part, with its part and its cell in the flattened tables."""
        parts, cells, values, self._size = [np.zeros(0, np.intp)], [np.zeros(0, np.intp)], [], 0
        for first, mixture in zip(self._firsts, self._statistics.mixtures, strict=True):
            if mixture.parts is not None:
                flat = mixture.parts.reshape(len(mixture.parts), -1)
                part, cell = np.nonzero(flat)
                parts.append(part + first)
                cells.append(cell + self._size)
                values.append(flat[part, cell])
                self._size += flat.shape[1]
        self._entries = np.concatenate(parts), np.concatenate(cells), np.concatenate([[], *values])

    def compute_lengths(self, offsets: Floats) -> Floats:
        weights, parts = np.split(offsets[1:], [len(self._firsts)])
        lengths: Floats = self._start * np.exp(offsets[0] + weights[self._part_features] + parts)
        return lengths

    def _sum_by_feature(self, by_part: Floats) -> Floats:
        return np.add.reduceat(by_part, self._firsts)

    @property
    def _mean_shares(self) -> Floats:
        """Each feature's contribution to the mean weight, to which fixed weights are relative."""
        counted = self._statistics.free | (not self._statistics.free.any())
        return np.asarray(counted / counted.sum())

    def _apply_fixed(self, lengths: Floats) -> Floats:
        weights = self._sum_by_feature(lengths)
        required = self._statistics.fixed * (self._mean_shares @ weights)
        return lengths * np.where(self._statistics.free, 1, required / weights)[self._part_features]

    def compute_loss(self, lengths: Floats) -> tuple[float, Floats]:
        """Return the loss and its gradient with respect to the log of each length."""
        constrained = self._apply_fixed(lengths)
        loss, grads = self._compute_vote_loss(self._compute_distances(constrained))
        parts, cells, values = self._entries
        by_cell = np.bincount(
            self._cells.ravel(), (grads @ self._lookup.one_hot).ravel(), self._size
        )
        slopes = np.bincount(parts, by_cell[cells] * values, len(lengths)).astype(np.float64)
        for part, distances in self._pairwise.items():
            slopes[part] = np.vdot(grads, distances)
        slopes *= constrained
        # The gradient of a fixed weight propagates to the weights that make up the mean.
        weights = self._sum_by_feature(lengths)
        fixed = self._sum_by_feature(slopes) * ~self._statistics.free
        propagated = (
            fixed.sum() * self._mean_shares / (self._mean_shares @ weights) - fixed / weights
        )
        penalty = _LENGTH_PENALTY * self._start_shares * lengths / self._start
        return loss + penalty.sum(), slopes + propagated[self._part_features] * lengths + penalty

    def _compute_distances(self, lengths: Floats) -> Float32Array:
        parts, cells, values = self._entries
        tables = np.bincount(cells, lengths[parts] * values, self._size).astype(np.float32)
        distances: Float32Array = tables.take(self._cells) @ self._lookup.one_hot.T
        for part, pairwise in self._pairwise.items():
            distances += np.float32(lengths[part]) * pairwise
        return distances

    def _compute_vote_loss(self, distances: Float32Array) -> tuple[float, Float32Array]:
        """Return the vote's loss and its gradient, which overwrites `distances`."""
        predicted, totals = np.empty((2, len(distances)), np.float32)
        step = max(_CHUNK_PAIRS // len(distances), 1)
        for start in range(0, len(distances), step):
            rows = slice(start, start + step)
            votes, targets = distances[rows], self._targets[rows]
            votes += self._penalties[rows]
            np.subtract(votes.min(axis=1, keepdims=True), votes, out=votes)
            # Smaller exponents give subnormal numbers, which are very slow on most CPUs.
            np.exp(np.maximum(votes, _MIN_EXPONENT, out=votes), out=votes)
            totals[rows] = votes.sum(axis=1)
            predicted[rows] = np.vecdot(votes, targets) / totals[rows]
            votes *= predicted[rows, None] - targets
        loss, slopes = self._compute_nll(predicted.astype(np.float64))
        distances *= (slopes * self._has_voters / totals).astype(np.float32)[:, None]
        return loss, distances

    def _compute_nll(self, predicted: Floats) -> tuple[float, Floats]:
        """Return the negative log-likelihood and its gradient with respect to `predicted`."""
        if self._numbers is None:
            probabilities = predicted + _LABEL_NOISE
            return -float(np.log(probabilities) @ self._has_voters), -1 / probabilities
        # A smoothed Laplace distribution, with the maximum-likelihood scale.
        errors = predicted - self._numbers
        sizes = np.sqrt(errors**2 + 0.01)
        count = int(self._has_voters.sum())
        mean = float(sizes[self._has_voters].mean()) if count else 1.0
        return count * float(np.log(mean)), errors / sizes / mean
