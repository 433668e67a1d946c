"""Measures on held-out cases how far a vote can be trusted, which decides what advice is firm."""

import numpy as np

from casuist.retrieval.tuning.held_out import HeldOutResult
from casuist.retrieval.tuning.sample import Sample
from casuist.retrieval.tuning.vote_tuning import fit_interval
from casuist.retrieval.voting import Reliability, Voting, compute_confidence, tally_votes
from casuist.vocabulary.columns import Floats

_CONFIDENCE_LEVELS = (*np.linspace(0.3, 0.9, 13).round(2).tolist(), 0.93, 0.95, 0.97, 0.99)
_SIGNIFICANT_Z = 1.645
"""The one-sided 5 % point of the normal distribution."""


def measure_accuracy(
    sample: Sample,
    result: HeldOutResult,
    weights: Floats,
    voting: Voting,
    shares: Floats | None = None,
) -> Voting:
    """Return `voting` with the reliability of its leaders. `shares` replaces those of the vote."""
    matches = result.to_matches(voting.neighbours, voting.threshold)
    tally = tally_votes(matches, sample.classes, voting)
    shares = tally.share if shares is None else shares
    order = np.lexsort((-shares, tally.rows))
    rows, firsts = np.unique(tally.rows[order], return_index=True)
    leaders, expected = order[firsts], sample.classes[result.queries]
    is_correct = np.zeros(matches.size)
    is_correct[rows] = tally.outcomes[leaders] == expected[rows]
    similarity = matches.similarity[tally.best[leaders]]
    confidence = compute_confidence(voting, shares[leaders], similarity, result.known[rows])
    accuracies = []
    for level in _CONFIDENCE_LEVELS:
        if count := weights[confident := rows[confidence >= level]].sum():
            accuracy = min(weights[confident] @ is_correct[confident] / count, 1.0)
            # The level is chosen on these same cases, so one standard error is taken off.
            accuracy -= np.sqrt(accuracy * (1 - accuracy) / count)
            accuracies.append((level, round(float(accuracy), 3)))
    gains = is_correct - (expected == np.bincount(sample.classes).argmax())
    reliability = Reliability(
        beats_guess=_is_significant(gains, weights), accuracies=(*accuracies,)
    )
    return voting.model_copy(update={"reliability": reliability})


def measure_estimates(
    sample: Sample, result: HeldOutResult, voting: Voting, estimates: Floats
) -> Voting:
    """Return `voting` with the interval of `estimates`, and whether they beat the mean."""
    numbers = sample.outcomes.data
    expected, mean = numbers[result.queries], numbers.mean()
    gains = (mean - expected) ** 2 - (np.nan_to_num(estimates, nan=mean) - expected) ** 2
    reliability = Reliability(beats_guess=_is_significant(gains, np.ones(len(gains))))
    interval = fit_interval(sample, result, voting, estimates)
    return voting.model_copy(update={"interval": interval, "reliability": reliability})


def _is_significant(gains: Floats, weights: Floats) -> bool:
    """Return whether the mean of the paired `gains` is above 0 by more than chance gives."""
    deviations = gains - np.average(gains, weights=weights)
    return bool(weights @ gains > _SIGNIFICANT_Z * np.sqrt(weights @ deviations**2))
