"""Candidate similarities, and the weighting methods that need no optimization."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from casuist.retrieval.measures import Measure
from casuist.retrieval.tuning.features import Feature, Mixture
from casuist.retrieval.tuning.relevance import allocate_weights
from casuist.vocabulary.columns import Floats, IndexArray

_MIN_MEAN_DISTANCE = 0.02
"""The floor on an attribute's mean distance, which caps the weight of a near-constant one."""
_MIN_WEIGHT = 0.01


class FeatureStatistics:
    """Univariate statistics of each attribute on the `train` rows, with the fixed weights."""

    def __init__(self, features: Sequence[Feature], fixed: Mapping[str, float], train: IndexArray):
        self.features, self.train = features, train
        self.mixtures: list[Mixture] = [feature.build_mixture(train) for feature in features]
        self.fixed = np.array([fixed.get(feature.attribute.name, np.nan) for feature in features])
        self.free = np.isnan(self.fixed)

    def weight_equally(self) -> "SimilarityCandidate":
        return self._with_default_measures(np.ones(len(self.features)))

    def weight_by_water_filling(self) -> "SimilarityCandidate":
        weights = np.zeros(len(self.features))
        importances = np.array([mixture.importance for mixture in self.mixtures])
        weights[self.free] = allocate_weights(importances[self.free])
        return self._with_default_measures(weights)

    def weight_by_relevance(self) -> "SimilarityCandidate":
        return self.create_candidate(self.compute_weights(), [m.shares for m in self.mixtures])

    def compute_weights(self) -> Floats:
        """Return weights that make each attribute's mean distance proportional to its relevance."""
        relevance, mean_distance = np.array(
            [(m.relevance, m.mean_distance) for m in self.mixtures]
        ).T
        weights = relevance / np.maximum(mean_distance, _MIN_MEAN_DISTANCE)
        # A constant attribute has no relevance, but a query that differs in it is less similar.
        varied = mean_distance > 0
        weights = np.where(varied, weights, weights[varied].min() if varied.any() else 1.0)
        return np.where([f.column.known.any() for f in self.features], weights, weights * 1e-6)

    def create_candidate(self, weights: Floats, shares: Sequence[Floats]) -> "SimilarityCandidate":
        # Weights stay positive, since an attribute may be the only one that a query knows.
        return SimilarityCandidate(
            self, self._scale_weights(weights, _MIN_WEIGHT), shares, learns_measures=True
        )

    def _with_default_measures(self, weights: Floats) -> "SimilarityCandidate":
        shares = [feature.default_shares for feature in self.features]
        return SimilarityCandidate(
            self, self._scale_weights(weights, 0.0), shares, learns_measures=False
        )

    def _scale_weights(self, weights: Floats, minimum: float) -> Floats:
        unit = weights[self.free].mean() if self.free.any() else 1.0
        return np.where(self.free, np.maximum(weights / unit, minimum).round(2), self.fixed)


@dataclass(frozen=True, eq=False)
class SimilarityCandidate:
    """For each feature, a weight (rounded as stored) and the shares of its mixture parts."""

    statistics: FeatureStatistics
    weights: Floats
    shares: Sequence[Floats]
    learns_measures: bool

    def get_learned_weights(self) -> dict[str, float]:
        entries = zip(
            self.statistics.features, self.weights.tolist(), self.statistics.free, strict=True
        )
        return {feature.attribute.name: weight for feature, weight, free in entries if free}

    def get_learned_measures(self) -> dict[str, Measure]:
        entries = zip(self.statistics.features, self.statistics.mixtures, self.shares, strict=True)
        return {
            feature.attribute.name: measure
            for feature, mixture, shares in entries
            if self.learns_measures and (measure := feature.build_measure(mixture, shares))
        }
