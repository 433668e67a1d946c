"""Tuning of the vote on held-out cases: k, sharpness, threshold and calibration."""

from dataclasses import dataclass

import numpy as np

from casuist.retrieval.matches import Matches
from casuist.retrieval.tuning.held_out import HeldOutResult
from casuist.retrieval.tuning.sample import Sample
from casuist.retrieval.voting import Calibration, Interval, Voting, compute_moments, tally_votes
from casuist.vocabulary.columns import Floats

K_CANDIDATES = (5, 8, 12, 20, 30, 45)

_DECAY_EXPONENTS = (0.5, 1, 1.6, 2.5, 4, 6, 10, 16, 30)
"""Candidate log-ratios of vote weight between a typical row's first and last match."""
_TOLERANCE = 0.01
"""The relative loss increase accepted for a smaller k, which is faster and easier to read."""
_MIN_THRESHOLD, _MAX_THRESHOLD = 0.2, 0.7
_SLACK_FACTORS = (0.01, 0.1, 0.25, 0.5, 1, 2, 4, 10, 100)
"""Candidate values of an interval's `slack`, as multiples of the mean error."""
_KNOWN_BANDS = (0.0, 0.25, 0.6, 1.0)
_PRIOR_MEANS = np.array([0.0, 0.5, 0.0, 0.0])
_PRIOR_STDS = np.array([10.0, 0.5, 2.0, 4.0])
"""The means and standard deviations of the normal prior on calibration coefficients."""
_DRIFT_STDS = np.array([1.0, 0.25, 1.0, 1.5])
"""The prior standard deviation of a coefficient's change between adjacent bands."""


@dataclass(frozen=True, eq=False)
class VotingScore:
    voting: Voting
    losses: Floats
    """By held-out case: the Brier score or, for a numeric outcome, the absolute error."""
    score: float
    """The accuracy, with ties counted as wrong, or the mean error."""


def tune_sharpness(sample: Sample, result: HeldOutResult, voting: Voting) -> VotingScore:
    matches = result.to_matches(voting.neighbours, voting.threshold)
    matched = matches.counts > 0
    first, last = matches.starts[:-1][matched], matches.starts[1:][matched] - 1
    drops = matches.similarity[first] - matches.similarity[last]
    drop = float(np.median(drops[drops > 0])) if drops.any() else 1.0
    scores = [
        _score_voting(sample, result, matches, voting.model_copy(update={"sharpness": sharpness}))
        for sharpness in (_round_significant(exponent / drop, 2) for exponent in _DECAY_EXPONENTS)
    ]
    return min(scores, key=lambda score: score.losses.mean())


def tune_vote_size(sample: Sample, result: HeldOutResult, voting: Voting) -> Voting:
    """Return the vote with the smallest k whose loss is within `_TOLERANCE` of the best."""
    scores = [
        tune_sharpness(sample, result, voting.model_copy(update={"neighbours": size}))
        for size in K_CANDIDATES
    ]
    max_loss = min(score.losses.mean() for score in scores) * (1 + _TOLERANCE)
    return next(score.voting for score in scores if score.losses.mean() <= max_loss)


def tune_threshold(result: HeldOutResult, max_weight: float) -> float:
    """Return a similarity threshold that nearly every held-out query reaches, with a margin.

    The margin allows an unseen value of the attribute with the top weight share, `max_weight`.
    """
    best = result.similarity[:, 0]
    if not best.any():
        return _MIN_THRESHOLD
    extreme, median = 1 - np.quantile(best[best > 0], [0.002, 0.5])
    threshold = 1 - max(1.4 * extreme, median + max_weight)
    return float(np.floor(np.clip(threshold, _MIN_THRESHOLD, _MAX_THRESHOLD) * 100 + 1e-6) / 100)


def fit_calibration(
    sample: Sample,
    result: HeldOutResult,
    weights: Floats,
    voting: Voting,
    shares: Floats | None = None,
) -> tuple[Calibration, ...]:
    """Fit a logistic regression of correctness on the vote, varying with the known weight.

    `weights` holds the weight of each query in `result`. `shares` replaces those of the vote.
    """
    matches = result.to_matches(voting.neighbours, voting.threshold)
    votes = tally_votes(matches, sample.classes, voting)
    if not len(votes.rows):
        return ()
    shares = votes.share if shares is None else shares
    correct = votes.outcomes == sample.classes[result.queries[votes.rows]]
    terms = np.array(Calibration.compute_terms(shares, matches.similarity[votes.best]))
    known = result.known[votes.rows]
    band_weights = [np.interp(known, _KNOWN_BANDS, peak) for peak in np.eye(len(_KNOWN_BANDS))]
    # Outcomes are weighted by vote share, since the leading ones are recommended.
    coefficients = _fit_logistic(
        np.concatenate([terms * band_weight for band_weight in band_weights]),
        correct * 1.0,
        shares * weights[votes.rows],
    )
    return tuple(
        Calibration(known=band, base=base, odds=odds, share=share, similarity=similarity)
        for band, (base, odds, share, similarity) in zip(
            _KNOWN_BANDS, (coefficients.round(2) + 0.0).tolist(), strict=True
        )
    )


def fit_interval(sample: Sample, result: HeldOutResult, voting: Voting, values: Floats) -> Interval:
    """Return the default interval, rescaled so that around `values` it reaches its coverage."""
    matches = result.to_matches(voting.neighbours, voting.threshold)
    deviations = compute_moments(matches, sample.outcomes.data, voting)[1]
    matched = matches.counts > 0
    default, count = Interval(), int(matched.sum())
    if not count:
        return default
    errors = np.abs(values - sample.outcomes.data[result.queries])[matched]
    deviations = deviations[matched]
    rank = min(int(np.ceil((count + 1) * default.coverage)), count) - 1
    if not errors.any():
        return default
    candidates = []
    for slack in (_round_significant(factor * errors.mean(), 3) for factor in _SLACK_FACTORS):
        stretch = _round_significant(np.sort(errors / (deviations + slack))[rank], 3)
        margins = stretch * (deviations + slack)
        # Winkler's score also penalizes intervals that are too narrow where the matches agree.
        score = (margins + (errors - margins).clip(0) / (1 - default.coverage)).mean()
        candidates.append((score, Interval(stretch=stretch, slack=slack)))
    return min(candidates, key=lambda candidate: candidate[0])[1]


def _score_voting(
    sample: Sample, result: HeldOutResult, matches: Matches, voting: Voting
) -> VotingScore:
    if sample.numeric:
        numbers = sample.outcomes.data
        values = compute_moments(matches, numbers, voting)[0]
        errors = np.abs(np.nan_to_num(values, nan=numbers.mean()) - numbers[result.queries])
        return VotingScore(voting, errors, _round_significant(errors.mean(), 4))
    votes = tally_votes(matches, sample.classes, voting)
    correct = votes.outcomes == sample.classes[result.queries[votes.rows]]
    true_share = np.bincount(votes.rows, votes.share * correct, matches.size)
    other_share = np.zeros(matches.size)
    np.maximum.at(other_share, votes.rows, votes.share * ~correct)
    losses = 1 - 2 * true_share + np.bincount(votes.rows, votes.share**2, matches.size)
    return VotingScore(voting, losses.clip(0), round(float((true_share > other_share).mean()), 3))


def _fit_logistic(terms: Floats, correct: Floats, weights: Floats) -> Floats:
    """Return the maximum a posteriori coefficients of each band, by Newton's method."""
    identity = np.eye(len(_KNOWN_BANDS))
    changes = np.diff(identity, axis=0)
    prior = np.kron(identity, np.diag(_PRIOR_STDS**-2)) / len(identity)
    prior += np.kron(changes.T @ changes, np.diag(_DRIFT_STDS**-2))
    coefficients = prior_mean = np.tile(_PRIOR_MEANS, len(identity))
    for _step in range(40):
        probabilities = 0.5 + 0.5 * np.tanh(coefficients @ terms / 2)
        gradient = terms @ (weights * (correct - probabilities)) - prior @ (
            coefficients - prior_mean
        )
        step = np.linalg.solve(
            (terms * (weights * probabilities * (1 - probabilities))) @ terms.T + prior, gradient
        )
        # Limit the step, which could overshoot into a region of near-zero curvature.
        max_change = np.abs(step @ terms).max()
        coefficients = coefficients + step / max(max_change / 2, 1)
        if max_change < 1e-3:
            break
    return coefficients.reshape(len(identity), -1)


def _round_significant(number: float, count: int) -> float:
    return float(f"{number:.{count}g}")
