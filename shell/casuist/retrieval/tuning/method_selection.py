"""Selection of the learning method by cross-validation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from casuist.diagnostics import create_error
from casuist.i18n import _
from casuist.identifiers import suggest_name
from casuist.retrieval.score_schema import LearnedScores
from casuist.retrieval.tuning import vote_tuning
from casuist.retrieval.tuning.candidates import FeatureStatistics, SimilarityCandidate
from casuist.retrieval.tuning.features import Feature, create_feature
from casuist.retrieval.tuning.fitting import PriorScale, SimilarityFitter
from casuist.retrieval.tuning.held_out import HeldOutResult, Scanner
from casuist.retrieval.tuning.parameters import (
    FixedParameters,
    LearnedParameters,
    Method,
    adapt_threshold,
    resolve_parameters,
)
from casuist.retrieval.tuning.reliability import measure_accuracy, measure_estimates
from casuist.retrieval.tuning.sample import HELD_OUT, Sample, draw_sample
from casuist.retrieval.tuning.unique_outcomes import has_unique_outcomes, weight_text_first
from casuist.retrieval.voting import Voting, compute_moments
from casuist.vocabulary.attributes import Attribute, Kind
from casuist.vocabulary.columns import Facts, Floats, IndexArray, Mask

METHODS: tuple[Method, ...] = get_args(Method)
MIN_CASES = 10
"""With fewer cases, cross-validation is not possible."""

_UNFITTED: dict[Method, Callable[[FeatureStatistics], SimilarityCandidate]] = {
    "equal": FeatureStatistics.weight_equally,
    "water-filling": FeatureStatistics.weight_by_water_filling,
    "relevance": FeatureStatistics.weight_by_relevance,
}
_PRIOR_SCALES: dict[Method, PriorScale] = {
    "fitted": PriorScale(0.35, 0.35),
    "fitted-freely": PriorScale(0.8, 0.9),
}
_PREFERRED_METHOD: Method = "fitted"
_MARGIN = 1.0
"""The number of standard errors by which another method must beat the preferred one."""
_MAX_FITTED_ATTRIBUTES = 200
"""With more attributes than this and than cases, a fit is slow and has too little to learn from."""
_COMPUTE_BUDGET = 6e8
_EVALUATIONS = 10
_COMPARISON_CASES = 2_500
"""Methods are compared on this many cases; only the selected one is run on all."""
_MASKED_CASES = 4_000
_MIN_MASKED_QUERIES = 1_200
_MAX_CASE_WEIGHT = 3
"""The maximum total calibration weight of one case, over its complete and masked queries."""


@dataclass(frozen=True, eq=False)
class Validation:
    """The selected similarity and vote, with their held-out matches, for training scores."""

    sample: Sample
    attributes: Sequence[Attribute]
    folds: Sequence[tuple[IndexArray, IndexArray]]
    """The training cases and the held-out cases of each fold."""
    weights: Sequence[Floats]
    """The attribute weights that each fold learned, followed by the final ones."""
    result: HeldOutResult
    voting: Voting

    @property
    def fold_indices(self) -> IndexArray:
        """For each query of `result`, the fold that held it out."""
        return np.repeat(np.arange(len(self.folds)), [len(fold[1]) for fold in self.folds])


def tune_parameters(
    cases: Facts,
    attributes: Sequence[Attribute],
    outcome: Attribute,
    fixed: FixedParameters,
    *,
    groups: NDArray[Any] | None = None,
    seed: int = 0,
    method: str = "auto",
    progress: Callable[[float], None] | None = None,
    train_scores: Callable[[Validation], LearnedScores | None] | None = None,
) -> LearnedParameters:
    """Learn the parameters not set in `fixed`, by `method` or by the best method if "auto".

    Cases in one of `groups` never vote on each other. `progress` receives the fraction done.
    """
    methods = _resolve_methods(method)
    report = progress or (lambda _share: None)
    # Row hashes, random masks and sums depend on the order of the attributes, so it is canonical.
    attributes = sorted(
        (item for item in attributes if fixed.weights.get(item.name, 1) > 0),
        key=lambda attribute: attribute.name,
    )
    is_text = outcome.kind is Kind.TEXT
    if not attributes or cases.size < (MIN_CASES if method == "auto" else 2):
        report(1.0)
        return _create_defaults(cases, attributes, fixed, nearest_decides=is_text)
    sample = draw_sample(cases, attributes, outcome, fixed.sub_library, groups, seed)
    if (is_text or sample.size >= MIN_CASES) and has_unique_outcomes(sample):
        report(1.0)
        return _create_defaults(cases, attributes, fixed, nearest_decides=True)
    if method == "auto" and [attribute.kind for attribute in attributes] == [Kind.TEXT]:
        methods = ["equal"]  # With one text and nothing else, all methods give one similarity.
    elif method == "auto" and len(attributes) > max(sample.size, _MAX_FITTED_ATTRIBUTES):
        methods = list(_UNFITTED)
    features = [create_feature(sample, item, fixed.measures.get(item.name)) for item in attributes]
    selector = _MethodSelector(sample, features, fixed)
    best_method, scores, voting = methods[0], dict[str, float](), Voting()
    if sample.size >= MIN_CASES:
        selector.train_folds(methods, lambda share: report(0.35 * share))
        best_method, scores = selector.select_method(methods)
        report(0.45)
        voting = selector.tune_voting(best_method, seed)
        report(0.6)
    candidate, learned_scores = selector.fit_final(best_method), None
    if train_scores and sample.size >= MIN_CASES:
        learned_scores = train_scores(selector.create_validation(best_method, candidate, voting))
    report(1.0)
    return LearnedParameters(
        method=best_method,
        scores=scores,
        weights=candidate.get_learned_weights(),
        measures=candidate.get_learned_measures(),
        voting=voting,
        learned_scores=learned_scores,
    )


def _create_defaults(
    cases: Facts, attributes: Sequence[Attribute], fixed: FixedParameters, *, nearest_decides: bool
) -> LearnedParameters:
    """Return the parameters for cases from which nothing can be learned."""
    weights = weight_text_first(attributes) if nearest_decides else {}
    weights = {name: weight for name, weight in weights.items() if name not in fixed.weights}
    defaults = LearnedParameters(method="equal", weights=weights)
    criteria = resolve_parameters(attributes, cases, fixed, defaults)[0].criteria
    threshold = adapt_threshold(defaults.voting.threshold, criteria)
    voting = Voting(threshold=threshold, nearest_decides=nearest_decides)
    return defaults.model_copy(update={"voting": voting})


class _MethodSelector:
    """Trains each method on every fold, and scores it on that fold's held-out cases."""

    def __init__(self, sample: Sample, features: Sequence[Feature], fixed: FixedParameters) -> None:
        self._sample, self._features, self._fixed = sample, features, fixed
        self._folds = sample.create_folds()
        self._budget = _COMPUTE_BUDGET / (len(self._folds) + 1)
        self._candidates: dict[Method, list[SimilarityCandidate]] = {m: [] for m in METHODS}
        self._offsets: dict[Method, list[Floats]] = {method: [] for method in _PRIOR_SCALES}
        self._results: dict[Method, HeldOutResult] = {}
        self._max_k = fixed.neighbours or vote_tuning.K_CANDIDATES[-1]

    def train_folds(self, methods: Sequence[Method], report: Callable[[float], None]) -> None:
        for done, (train, _held) in enumerate(self._folds, 1):
            statistics = FeatureStatistics(self._features, self._fixed.weights, train)
            for method in _UNFITTED.keys() & methods:
                self._candidates[method].append(_UNFITTED[method](statistics))
            if _PRIOR_SCALES.keys() & methods:
                fit = SimilarityFitter(statistics, self._budget)
                offsets = fit.zero_offsets
                for method, prior in _PRIOR_SCALES.items():
                    offsets = fit.optimize_offsets(offsets, prior, _EVALUATIONS)
                    self._offsets[method].append(offsets)
                    self._candidates[method].append(fit.create_candidate(offsets))
            report(done / len(self._folds))

    def select_method(self, methods: Sequence[Method]) -> tuple[Method, dict[str, float]]:
        voting = Voting(neighbours=self._fixed.neighbours or 20, threshold=0)
        self._results = {
            method: self._run_held_out(self._sample, method, _COMPARISON_CASES)
            for method in methods
        }
        scores = {
            method: vote_tuning.tune_sharpness(self._sample, result, voting)
            for method, result in self._results.items()
        }
        baseline = scores.get(_PREFERRED_METHOD, scores[methods[0]]).losses

        def get_sort_key(method: Method) -> tuple[float, bool]:
            excess = scores[method].losses - baseline
            margin = _MARGIN * excess.std() / np.sqrt(len(excess))
            return float(excess.mean() + margin), method != _PREFERRED_METHOD

        return min(methods, key=get_sort_key), {name: score.score for name, score in scores.items()}

    def tune_voting(self, method: Method, seed: int) -> Voting:
        sample, fixed = self._sample, self._fixed
        result = self._results[method]
        if sample.size > _COMPARISON_CASES:
            result = self._results[method] = self._run_held_out(sample, method, sample.size)
        max_weight = max(c.weights.max() / c.weights.sum() for c in self._candidates[method])
        threshold = fixed.threshold
        if threshold is None:
            squared = fixed.aggregation == "euclidean"
            threshold = vote_tuning.tune_threshold(
                result, np.sqrt(max_weight) if squared else max_weight
            )
            if any(feature.attribute.kind is Kind.TEXT for feature in self._features):
                weights = self._candidates[method][0].get_learned_weights()
                learned = LearnedParameters(method=method, weights=weights)
                attributes = [feature.attribute for feature in self._features]
                similarity = resolve_parameters(attributes, sample.facts, fixed, learned)[0]
                threshold = adapt_threshold(threshold, similarity.criteria)
        voting = Voting(neighbours=self._max_k, threshold=threshold)
        if fixed.neighbours:
            voting = vote_tuning.tune_sharpness(sample, result, voting).voting
        else:
            voting = vote_tuning.tune_vote_size(sample, result, voting)
        if not sample.numeric:
            return self._calibrate_vote(method, result, voting, seed)
        matches = result.to_matches(voting.neighbours, voting.threshold)
        estimates = compute_moments(matches, sample.outcomes.data, voting)[0]
        return measure_estimates(sample, result, voting, estimates)

    def create_validation(
        self, method: Method, final: SimilarityCandidate, voting: Voting
    ) -> Validation:
        weights = [candidate.weights for candidate in (*self._candidates[method], final)]
        attributes = [feature.attribute for feature in self._features]
        return Validation(
            self._sample, attributes, self._folds, weights, self._results[method], voting
        )

    def fit_final(self, method: Method) -> SimilarityCandidate:
        statistics = FeatureStatistics(
            self._features, self._fixed.weights, np.arange(self._sample.size)
        )
        if method in _UNFITTED:
            return _UNFITTED[method](statistics)
        if len(self._folds) == 1 and self._candidates[method]:
            return self._candidates[method][0]  # Already fitted on the maximum number of cases.
        fit = SimilarityFitter(statistics, self._budget)
        start = np.mean(self._offsets[method] or [fit.zero_offsets], axis=0)
        return fit.create_candidate(
            fit.optimize_offsets(start, _PRIOR_SCALES[method], _EVALUATIONS)
        )

    def _calibrate_vote(
        self, method: Method, unmasked: HeldOutResult, voting: Voting, seed: int
    ) -> Voting:
        """Fit the calibration on complete and masked held-out cases, and measure the former."""
        sample = self._sample
        result = HeldOutResult.concatenate([unmasked, self._retrieve_masked(sample, method, seed)])
        weights = np.minimum(_MAX_CASE_WEIGHT / np.bincount(result.queries)[result.queries], 1)
        complete, complete_weights = unmasked, np.ones(len(unmasked.queries))
        if sample.recurring.any():
            # A recurring query is new only once; every other time, its duplicates vote.
            ungrouped, recurring = sample.remove_grouping(), sample.recurring[result.queries]
            new = np.where(
                recurring, 1 / np.bincount(sample.units)[sample.units[result.queries]], 1
            )
            repeated = (
                self._run_held_out(ungrouped, method, sample.size),
                self._retrieve_masked(ungrouped, method, seed),
            )
            result = HeldOutResult.concatenate([result, *repeated])
            weights = np.concatenate([weights * new, weights * (1 - new)])
            complete = HeldOutResult.concatenate([unmasked, repeated[0]])
            complete_weights = np.append(
                new[: len(unmasked.queries)], 1 - new[: len(unmasked.queries)]
            )
        calibration = vote_tuning.fit_calibration(sample, result, weights, voting)
        calibrated = voting.model_copy(update={"calibration": calibration})
        return measure_accuracy(sample, complete, complete_weights, calibrated)

    def _create_scans(
        self, sample: Sample, method: Method, size: int
    ) -> list[tuple[Scanner, IndexArray]]:
        squared = self._fixed.aggregation == "euclidean"
        return [
            (Scanner(sample, candidate, max(size, self._depth), squared), test)
            for candidate, (_train, test) in zip(self._candidates[method], self._folds, strict=True)
        ]

    @property
    def _depth(self) -> int:
        """The number of neighbors retrieved: the largest k, plus a margin for ties."""
        return self._max_k + 50

    def _run_held_out(self, sample: Sample, method: Method, size: int) -> HeldOutResult:
        scans = self._create_scans(sample, method, size)
        return HeldOutResult.concatenate(
            [scan.retrieve_nearest(held_out, self._depth) for scan, held_out in scans]
        )

    def _retrieve_masked(self, sample: Sample, method: Method, seed: int) -> HeldOutResult:
        """Retrieve for held-out cases with a random, often small, subset of attributes known."""
        random = np.random.default_rng(seed)
        repeats = -(-_MIN_MASKED_QUERIES // min(sample.size, HELD_OUT))
        results = []
        for scan, held_out in self._create_scans(sample, method, _MASKED_CASES):
            queries = np.tile(held_out, repeats)
            visible = _draw_masks(random, len(queries), len(self._features))
            results.append(scan.retrieve_nearest(queries, self._depth, visible))
        return HeldOutResult.concatenate(results)


def _draw_masks(random: np.random.Generator, rows: int, width: int) -> Mask:
    counts = np.ceil(random.random((rows, 1)) ** 1.5 * max(width - 1, 1))
    return random.random((rows, width)).argsort(axis=1) < counts


def _resolve_methods(name: str) -> Sequence[Method]:
    methods = [method for method in METHODS if name in (method, "auto")]
    if not methods:
        names = ("auto", *METHODS)
        message = _("there is no method of learning {name}", name=name)
        raise create_error(message, hint=suggest_name(name, names, names))
    return methods
