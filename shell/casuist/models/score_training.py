"""Trains a decision's learned scores, and keeps them as far as held-out cases show a gain."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np

from casuist.case_base.score_inputs import (
    describe_inputs,
    encode_inputs,
    index_column_inputs,
    measure_unknown,
)
from casuist.case_base.score_terms import TermEncoder
from casuist.case_base.scores import blend_shares
from casuist.learners.protocol import Component, SparseRows
from casuist.learners.scoring import fit_predictor, predict_targets
from casuist.plugins import load_plugin
from casuist.retrieval.blocks import get_thread_count
from casuist.retrieval.score_schema import LearnedScores, ScoreFit, ScoreMember, StoredArray
from casuist.retrieval.tuning.method_selection import Validation
from casuist.retrieval.tuning.reliability import measure_accuracy, measure_estimates
from casuist.retrieval.tuning.vote_tuning import fit_calibration
from casuist.retrieval.voting import Voting, compute_moments, tally_votes
from casuist.vocabulary.columns import Floats, IndexArray

MIN_CASES = 30
_MAX_CELLS, _MIN_ROW_LIMIT = 500_000, 2_000
"""A fit takes at most this many input values, but may always take this many cases."""
_MAX_SLOW_ROWS = 600
"""For a component that is fitted to each class in turn."""
_MAX_TERMS, _MAX_TERM_WEIGHTS = 20_000, 1_000_000
_BLEND_STEPS = 20
"""The weights of the vote and of the components are multiples of 1 / this."""
_USUAL_QUANTILE = 0.95


@dataclass(frozen=True, eq=False)
class _Candidate:
    """A trained component. `predictions` has, for each fold, a row for each case."""

    name: str
    fits: tuple[ScoreFit, ...]
    predictions: Floats


def train_scores(component_names: Sequence[str], validation: Validation) -> LearnedScores | None:
    """Return the scores of the named components, or None if the vote alone does as well."""
    sample, voting = validation.sample, validation.voting
    components: dict[str, Component] = {n: load_plugin("components", n)() for n in component_names}
    output_count = 1 if sample.numeric else len(np.unique(sample.classes))
    reads_terms = any(component.reads_terms for component in components.values())
    term_limit = min(_MAX_TERMS, _MAX_TERM_WEIGHTS // output_count) if reads_terms else 0
    inputs = describe_inputs(
        validation.attributes, validation.weights[-1], sample.facts, term_limit
    )
    # Held-out cases cannot show the worth of the vote where most queries recur exactly.
    if not inputs or sample.size < MIN_CASES or sample.recurring.mean() > 0.5:
        return None
    columns = [sample.facts.columns[score_input.name] for score_input in inputs]
    scores = LearnedScores(
        voting=voting,
        usual_unknown=min(np.quantile(measure_unknown(inputs, columns), _USUAL_QUANTILE), 1),
        inputs=inputs,
        members=(),
    )
    if sample.numeric:
        numbers = sample.outcomes.data
        statistics = {
            "target_mean": float(numbers.mean()),
            "target_deviation": float(numbers.std()) or 1.0,
            "target_range": (float(numbers.min()), float(numbers.max())),
        }
        scores = scores.model_copy(update=statistics)
        targets = ((numbers - scores.target_mean) / scores.target_deviation)[:, None]
    else:
        firsts = np.unique(sample.classes, return_index=True)[1]
        scores = scores.model_copy(update={"classes": (*map(sample.outcomes.at, firsts),)})
        targets = np.equal.outer(sample.classes, sample.classes[firsts]).astype(np.float32)
    if not np.ptp(targets, axis=0).any() or targets.shape[1] > sample.size / 3:
        return None
    indices = {attribute.name: index for index, attribute in enumerate(validation.attributes)}
    weights = np.array(validation.weights)[:, [indices[i.name] for i in inputs]]
    # Scaled by the similarity's weights, weight decay holds back the irrelevant inputs most.
    scales = np.sqrt(weights / weights.mean(axis=1, keepdims=True).clip(1e-9)).round(3)
    table, owners = encode_inputs(inputs, columns), index_column_inputs(inputs)
    has_text = any(score_input.terms for score_input in inputs)
    terms = TermEncoder(inputs).encode_columns(columns) if has_text else None
    candidates = [
        _train_candidate(name, component, validation, table, terms, targets, scales, owners)
        for name, component in components.items()
        if (has_text if component.reads_terms else table.shape[1])
    ]
    if not candidates:
        return None
    blend = _blend_numbers if sample.numeric else _blend_classes
    return blend(scores, validation, candidates)


def _train_candidate(
    name: str,
    component: Component,
    validation: Validation,
    table: Floats,
    terms: SparseRows | None,
    targets: Floats,
    scales: Floats,
    owners: IndexArray,
) -> _Candidate:
    """Fit once for each fold, and to all cases if a fold has fewer than a fit can take."""
    if component.reads_terms:
        limit = len(table)
    elif component.predicts and not component.classifies:
        limit = _MAX_SLOW_ROWS
    else:
        limit = max(_MAX_CELLS // table.shape[1], _MIN_ROW_LIMIT)
    training_rows = [train[:limit] for train, _held_out in validation.folds]
    if len(training_rows[0]) < limit:
        training_rows.append(np.arange(len(table))[:limit])

    def fit_fold(index: int) -> tuple[ScoreFit, Floats]:
        inputs, rows = table * scales[index][owners], training_rows[index]
        learned = fit_predictor(
            component,
            inputs[rows],
            targets[rows],
            np.random.default_rng(index),
            terms and terms.take_rows(rows),
        )
        stored = ({k: StoredArray.from_array(np.asarray(a)) for k, a in p.items()} for p in learned)
        fit = ScoreFit(input_scales=tuple(scales[index].tolist()), learned=tuple(stored))
        return fit, predict_targets(component, learned, inputs, terms)

    with ThreadPoolExecutor(get_thread_count()) as pool:
        fits, predictions = zip(*pool.map(fit_fold, range(len(training_rows))), strict=True)
    # A fit has a weight for each term and class, so only the one to all cases is stored.
    return _Candidate(name, fits[-1:] if component.reads_terms else fits, np.array(predictions))


def _blend_classes(
    scores: LearnedScores, validation: Validation, candidates: Sequence[_Candidate]
) -> LearnedScores | None:
    sample, result, voting = validation.sample, validation.result, validation.voting
    tally = tally_votes(
        result.to_matches(voting.neighbours, voting.threshold), sample.classes, voting
    )
    codes, classes = np.unique(sample.classes, return_inverse=True)
    entries = tally.rows, np.searchsorted(codes, tally.outcomes)
    predictions = np.zeros((len(candidates) + 1, len(result.queries), len(codes)))
    predictions[0][entries] = tally.share
    predictions[1:] = [c.predictions[validation.fold_indices, result.queries] for c in candidates]
    expected = np.eye(len(codes))[classes[result.queries]]
    weights = _fit_weights(predictions, lambda blend: np.square(blend - expected).sum(axis=1))
    if weights is None:
        return None
    probabilities = np.tensordot(weights[1:] / weights[1:].sum(), predictions[1:], 1)[entries]
    shares = blend_shares(tally.rows, tally.share, probabilities, 1 - weights[0])
    row_weights = np.ones(len(result.queries))
    calibration = fit_calibration(sample, result, row_weights, voting, shares)
    voting = voting.model_copy(update={"calibration": calibration})
    voting = measure_accuracy(sample, result, row_weights, voting, shares)
    return _add_members(scores, voting, candidates, weights[1:], np.zeros(len(candidates)))


def _blend_numbers(
    scores: LearnedScores, validation: Validation, candidates: Sequence[_Candidate]
) -> LearnedScores | None:
    sample, result, voting = validation.sample, validation.result, validation.voting
    matches = result.to_matches(voting.neighbours, voting.threshold)
    numbers, folds = sample.outcomes.data, validation.fold_indices
    average = partial(compute_moments, matches, voting=voting)
    estimates = np.nan_to_num(average(numbers)[0], nan=scores.target_mean)
    direct, adapted = [], []
    for candidate in candidates:
        by_fold = candidate.predictions[..., 0] * scores.target_deviation + scores.target_mean
        residuals = np.array([average(numbers - predicted)[0] for predicted in by_fold])
        direct.append(by_fold[folds, result.queries])
        adapted.append(direct[-1] + np.nan_to_num(residuals[folds, np.arange(matches.size)]))
    predictions = np.array([estimates, *direct, *adapted])
    weights = _fit_weights(predictions, lambda blend: np.abs(blend - numbers[result.queries]))
    if weights is None:
        return None
    estimates = (weights @ predictions).clip(*scores.target_range)
    voting = measure_estimates(sample, result, voting, estimates)
    return _add_members(scores, voting, candidates, *weights[1:].reshape(2, -1))


def _fit_weights(predictions: Floats, compute_losses: Callable[[Floats], Floats]) -> Floats | None:
    """Return the weights of a greedy ensemble (Caruana and others 2004), which sum to 1.

    Returns None unless it beats the first of `predictions` by a standard error.
    """
    counts, total = np.zeros(len(predictions)), np.zeros_like(predictions[0])
    for step in range(1, _BLEND_STEPS + 1):
        best = int(np.argmin([compute_losses((total + p) / step).sum() for p in predictions]))
        counts[best] += 1
        total += predictions[best]
    gains = compute_losses(predictions[0]) - compute_losses(total / _BLEND_STEPS)
    has_gain = counts[1:].any() and gains.mean() > gains.std() / np.sqrt(len(gains))
    return counts / _BLEND_STEPS if has_gain else None


def _add_members(
    scores: LearnedScores,
    voting: Voting,
    candidates: Sequence[_Candidate],
    weights: Floats,
    difference_weights: Floats,
) -> LearnedScores:
    members = tuple(
        ScoreMember(component=c.name, weight=weight, difference_weight=difference, fits=c.fits)
        for c, weight, difference in zip(candidates, weights, difference_weights, strict=True)
        if weight or difference
    )
    return scores.model_copy(update={"voting": voting, "members": members})
