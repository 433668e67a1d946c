"""A probabilistic model of past cases, used only to select questions for a partial query.

The query is modelled as a noisy copy of one case: each value is either that case's value, or drawn
from the distribution for its outcome.
"""

from collections.abc import Collection

import numpy as np

from casuist.case_base.retriever import CaseRetriever
from casuist.retrieval.measures import TfIdf
from casuist.storage.caching import cached_property
from casuist.vocabulary.attributes import Attribute
from casuist.vocabulary.columns import Column, Facts, Floats, IndexArray

MAX_CASES = 20_000
"""The sample size. More cases would hardly change the best question."""
NOISE = 0.4
"""The probability that a value is drawn from the outcome's distribution."""
_BIN_COUNT = 6
_MAX_VALUES = 30
_PRIOR_CASE_COUNT = 5.0
"""The effective case count at which case values and outcome distributions weigh equally."""
_MIN_GAIN, _MIN_ENTROPY = 1e-4, 0.05
_TEXT_SHARPNESS = 15.0
"""The log-likelihood ratio between a case with the same text and one with no shared term."""
_MISSING_LIKELIHOOD = 0.3
"""The relative likelihood of a case whose value is known when the query's is not, or vice versa."""


class Discretizer:
    """Bins a column by its most frequent values, or by equal-frequency ranges."""

    def __init__(self, column: Column) -> None:
        self._levels, known = column.levels, column.data[column.known]
        if column.levels is None:
            edges = np.unique(known)
            if len(edges) > _BIN_COUNT:
                quantiles = np.quantile(
                    known, np.arange(1, _BIN_COUNT + 1) / _BIN_COUNT, method="lower"
                )
                edges = np.unique(quantiles)
            self._edges = (
                (edges[1:] + edges[:-1]) / 2 if np.isin(known, edges).all() else edges[:-1]
            )
            self.count = len(self._edges) + 1
        else:
            counts = np.bincount(known, minlength=len(column.levels))
            common = np.argsort(-counts, kind="stable")[
                : min(np.count_nonzero(counts), _MAX_VALUES)
            ]
            self.count = len(common) + 1
            self._groups = np.full(len(counts) + 1, len(common))
            self._groups[common] = np.arange(len(common))

    def assign_bins(self, column: Column) -> IndexArray:
        """Return each row's bin, or `count` where the value is unknown."""
        if self._levels is None:
            groups = np.searchsorted(self._edges, column.data)
        else:
            groups = self._groups[np.minimum(column.recode(self._levels).data, len(self._levels))]
        return np.where(column.known, groups, self.count)


def cluster_numbers(numbers: Floats) -> IndexArray:
    """Cluster numeric outcomes by k-means, so that class boundaries avoid dense regions."""
    groups = Discretizer(Column(numbers)).assign_bins(Column(numbers))
    for _round in range(10):
        counts = np.bincount(groups)
        centres = np.bincount(groups, numbers)[counts > 0] / counts[counts > 0]
        is_separate = np.diff(centres) > numbers.std() / 10
        groups = np.searchsorted((centres[1:] + centres[:-1])[is_separate] / 2, numbers)
    return groups


class AttributeLikelihood:
    """The distribution of one binned attribute, given the outcome class."""

    def __init__(
        self, attribute: Attribute, column: Column, classes: IndexArray, width: int
    ) -> None:
        self.attribute, self.bins = attribute, Discretizer(column)
        groups, size = self.bins.assign_bins(column), self.bins.count
        self._shape = size + 1, width
        self.cells = groups * width + classes
        counts = self.count_cases(None)
        self.known = (counts[:-1].sum(0) + 0.5) / (counts.sum(0) + 0.5)
        """By class, the share of cases that have a value."""
        self._kernel = np.eye(size)
        if column.levels is None:
            self._kernel += (np.eye(size, k=1) + np.eye(size, k=-1)) / 3
            self._kernel /= self._kernel.sum(0)
        overall = (counts[:-1].sum(1, keepdims=True) + 0.5) / (counts[:-1].sum() + size / 2)
        self.conditional = (self._kernel @ counts[:-1] + overall) / (counts[:-1].sum(0) + 1)
        """P(bin | class), smoothed."""

    def count_cases(self, weights: Floats | None) -> Floats:
        """Return the weighted counts by bin and class. The last bin holds unknown values."""
        size = self._shape[0] * self._shape[1]
        return np.bincount(self.cells, weights, size).reshape(self._shape).astype(np.float64)

    def get_likelihood(self, bin_index: int) -> Floats:
        """Return the likelihood of an answer in `bin_index`, for each case."""
        if bin_index == self.bins.count:
            table = np.full(self._shape, _MISSING_LIKELIHOOD)
            table[-1] = 1
        else:
            mixture = (1 - NOISE) * self._kernel[bin_index, :, None] + NOISE * self.conditional[
                bin_index
            ]
            table = np.vstack([mixture, self.conditional[bin_index] * _MISSING_LIKELIHOOD])
        return table.ravel().take(self.cells)

    def compute_joint(self, weights: Floats, noise: float) -> Floats:
        """Return P(bin, class). The remainder to 1 is the probability of no answer."""
        tally = self.count_cases(weights)
        joint: Floats = (1 - noise) * self._kernel @ tally[:-1]
        joint += noise * self.conditional * tally.sum(0) * self.known
        return joint


class CaseEvidence:
    """The precomputed likelihood tables for the cases of one decision."""

    def __init__(self, retriever: CaseRetriever) -> None:
        self.retriever, size = retriever, len(retriever.cases)
        self.case_indices = np.sort(np.random.default_rng(0).permutation(size)[:MAX_CASES])
        self.outcomes = outcomes = retriever.outcomes.take(self.case_indices)
        groups = cluster_numbers(outcomes.data) if outcomes.levels is None else outcomes.data
        _groups, self.examples, self.classes = np.unique(groups, True, True)
        """A case of each class, and the class of each case."""
        self.by_class = np.argsort(self.classes, kind="stable")
        self.real_case_count = int(np.count_nonzero(~retriever.cases.is_sample))
        similarity = retriever.similarity
        max_weight = max(criterion.weight for criterion in similarity.criteria) or 1.0
        self.weights = {c.attribute.name: c.weight / max_weight for c in similarity.criteria}
        self.weights |= {attribute.name: 1.0 for attribute in similarity.sub_library}
        """Each attribute's retrieval weight, relative to the largest."""
        self.likelihoods = {
            each.name: AttributeLikelihood(
                each,
                retriever.facts.column(each).take(self.case_indices),
                self.classes,
                len(self.examples),
            )
            for each in (*similarity.sub_library, *retriever.attributes)
            if self.weights[each.name]
        }
        self.text_names = {
            c.attribute.name for c in similarity.criteria if isinstance(c.measure, TfIdf)
        }
        """The attributes of free text, whose values are compared, since they do not recur."""

    def compute_text_likelihood(self, name: str, query: Facts) -> Floats:
        """Return the likelihood of the query's text `name`, for each case."""
        rows = np.zeros(len(self.case_indices), np.intp)
        similarity = self.retriever.index.scores(query, rows, self.case_indices)[name]
        return np.exp(_TEXT_SHARPNESS * self.weights[name] * similarity)


class CasePosterior:
    """The posterior weight of each case, given the answered attributes."""

    def __init__(self, evidence: CaseEvidence, query: Facts, unanswered: Collection[str]) -> None:
        self.evidence = evidence
        self.unknown_names: list[str] = []
        """The compared attributes that are still unknown."""
        weights = np.ones(len(evidence.classes))
        for name, likelihood in evidence.likelihoods.items():
            column = query.column(likelihood.attribute)
            if column.is_complete and name in evidence.text_names:
                weights *= evidence.compute_text_likelihood(name, query)
                weights /= weights.max()
            elif column.is_complete or name in unanswered:
                weights *= likelihood.get_likelihood(int(likelihood.bins.assign_bins(column)[0]))
                weights /= weights.max()
            if not column.is_complete:
                self.unknown_names.append(name)
        self.weights: Floats = weights / weights.sum()
        self.probabilities = np.bincount(evidence.classes, self.weights)
        """The posterior probability of each class."""
        # Not a dot product: at this length BLAS would wake its threads, and take milliseconds.
        self._effective_count = 1 / float(np.square(self.weights).sum())

    @cached_property
    def gains(self) -> dict[str, float]:
        """The expected information gain about the outcome, in nats, by unknown attribute."""
        return {name: float(self.get_class_gains(name).sum()) for name in self.unknown_names}

    def get_relative_gain(self, name: str) -> float:
        """Return the fraction of entropy that `name` removes, scaled by its retrieval weight."""
        entropy = -float(self.probabilities @ np.log(self.probabilities + 1e-300))
        share = (self.gains[name] + _MIN_GAIN) / (entropy + _MIN_ENTROPY)
        return float(share * self.evidence.weights[name] ** 0.5)

    def sample_cases(self, count: int) -> IndexArray:
        """Return `count` case indices by systematic sampling, which is deterministic."""
        order = self.evidence.by_class
        indices = np.searchsorted(self.weights[order].cumsum(), (np.arange(count) + 0.5) / count)
        return self.evidence.case_indices[order[indices]]

    def get_class_gains(self, name: str) -> Floats:
        """Return each class's contribution to the information gain of `name`."""
        if name in self.evidence.text_names:
            # A text can identify the case, so it removes as much entropy as its weight allows.
            entropies: Floats = -self.probabilities * np.log(self.probabilities + 1e-300)
            return self.evidence.weights[name] * entropies
        noise = max(NOISE, _PRIOR_CASE_COUNT / (_PRIOR_CASE_COUNT + self._effective_count))
        joint = self.evidence.likelihoods[name].compute_joint(self.weights, noise) + 1e-300
        independent = joint.sum(1, keepdims=True) * (joint.sum(0) / joint.sum()) + 1e-300
        parts: Floats = (joint * np.log(joint / independent)).sum(0)
        return parts
