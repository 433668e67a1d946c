"""Weighted voting of retrieved cases, with calibrated confidence and prediction intervals."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from casuist.retrieval.matches import Matches
from casuist.storage.documents import Schema
from casuist.vocabulary.columns import Floats, IndexArray, Mask

_FULL_VOTE = 2.0**30
"""Vote weights are integers up to this, so that their sums are exact in any order."""
_RANK_FACTOR = 2.0**-7
"""Where the nearest case decides, each match has this fraction of the previous one's vote."""
_ODDS_SMOOTHING = 0.01
"""Added to both terms of the odds, so that the odds of a unanimous vote are finite."""
_MAX_ERROR_RATIO = 3
"""The weakest firm advice may be wrong this many times as often as all firm advice is."""


class Calibration(Schema):
    """Logistic model of correctness for queries whose known fraction of weight is `known`."""

    known: float = Field(ge=0, le=1)
    base: float
    odds: float
    """The coefficient of the log-odds of the outcome's vote share."""
    share: float
    """The coefficient of the vote share."""
    similarity: float
    """The coefficient of the similarity of the outcome's best match."""

    @staticmethod
    def compute_terms(share: Floats, similarity: Floats) -> list[Floats]:
        odds = np.log((share + _ODDS_SMOOTHING) / (1 - share + _ODDS_SMOOTHING))
        return [np.ones_like(share), odds, share, similarity]


class Interval(Schema):
    """A prediction interval of half-width `stretch` x (standard deviation + `slack`)."""

    coverage: float = Field(default=0.9, gt=0, lt=1)
    """The target fraction of true values inside the interval."""
    stretch: float = Field(default=1.645, ge=0)
    slack: float = Field(default=0.0, ge=0)


class Reliability(Schema):
    """How the vote did on held-out cases."""

    beats_guess: bool
    """Whether it was significantly better than the commonest outcome, or the mean."""
    accuracies: tuple[tuple[float, float], ...] = ()
    """Pairs of a confidence and the accuracy of all advice with at least that confidence."""


class Voting(Schema):
    neighbours: int = Field(default=5, ge=1)
    threshold: float = Field(default=0.5, ge=0, le=1)
    sharpness: float = Field(default=5.0, ge=0)
    """A match that is less similar than the best by 1 / sharpness counts 1 / e as much."""
    calibration: tuple[Calibration, ...] = ()
    interval: Interval = Field(default_factory=Interval)
    wide: float = Field(default=0.5, gt=0)
    """An interval is wide above this fraction of the same-coverage range of all outcomes."""
    reliability: Reliability | None = None
    nearest_decides: bool = False
    """Whether the nearest case decides, and the other matches are only alternatives."""

    def find_firm_confidence(self, firm_accuracy: float) -> float:
        """Return the lowest confidence from which advice is right `firm_accuracy` of the time."""
        if self.reliability is None:
            return firm_accuracy
        floor = 1 - _MAX_ERROR_RATIO * (1 - firm_accuracy) - 1e-9
        pairs = self.reliability.accuracies
        return min((c for c, a in pairs if c >= floor and a >= firm_accuracy), default=np.inf)


@dataclass(frozen=True, eq=False)
class Tally:
    """One entry for each outcome that got a vote in a row, sorted by row and then by outcome."""

    rows: IndexArray
    outcomes: IndexArray
    share: Floats
    best: IndexArray
    """The index of the outcome's best match in `Matches.cases` and `Matches.similarity`."""


@dataclass(frozen=True, eq=False)
class Estimate:
    """A number for each row, with its interval; NaN where nothing matched."""

    value: Floats
    low: Floats
    high: Floats
    wide: Mask


def tally_votes(matches: Matches, outcomes: NDArray[np.integer[Any]], voting: Voting) -> Tally:
    """Return the vote shares. `outcomes` holds a non-negative code for each case."""
    votes, match_outcomes = _compute_vote_weights(matches, voting), outcomes.take(matches.cases)
    width = int(match_outcomes.max(initial=0)) + 1
    size = matches.size * width
    slots = np.arange(0, size, width).repeat(matches.counts)
    slots += match_outcomes
    if size <= 4 * len(slots):
        sums = np.bincount(slots, votes, size)
        keys = used = np.flatnonzero(sums > 0)
    else:
        keys, slots = np.unique(slots, return_inverse=True)
        sums, used = np.bincount(slots, votes), np.arange(len(keys))
    # Each row's matches come best first.
    first = np.full(len(sums), len(slots))
    np.minimum.at(first, slots, np.arange(len(slots)))
    rows, sums = keys // width, sums[used]
    share = sums / np.bincount(rows, sums)[rows]
    return Tally(rows, keys - rows * width, share, first[used])


def estimate_values(
    matches: Matches,
    outcomes: Floats,
    voting: Voting,
    adjusted: tuple[Floats, Interval, Floats] | None = None,
) -> Estimate:
    """Return the weighted means of the matches' `outcomes`, with their intervals.

    `adjusted` holds other values, their interval, and how far each one replaces the mean.
    """
    value, deviation = compute_moments(matches, outcomes, voting)
    interval = voting.interval
    margin = interval.stretch * (deviation + interval.slack)
    if adjusted:
        other_value, other, reliance = adjusted
        value = value + reliance * (other_value - value)
        margin += reliance * (other.stretch * (deviation + other.slack) - margin)
    tail = (1 - interval.coverage) / 2
    spread = np.ptp(np.quantile(outcomes, [tail, 1 - tail])) if len(outcomes) else 0.0
    return Estimate(value, value - margin, value + margin, 2 * margin > voting.wide * spread)


def compute_moments(matches: Matches, outcomes: Floats, voting: Voting) -> tuple[Floats, Floats]:
    rows, votes = matches.rows, _compute_vote_weights(matches, voting)
    size = matches.size
    numbers = outcomes[matches.cases]
    # Offsets from the row's minimum make the mean of equal values exact.
    origin = np.full(size, np.inf)
    np.minimum.at(origin, rows, numbers)
    offsets = numbers - origin[rows]
    total = np.bincount(rows, votes, size)
    total = np.where(total > 0, total, np.nan)
    mean = np.bincount(rows, votes * offsets, size) / total
    variance = np.bincount(rows, votes * (offsets - mean[rows]) ** 2, size) / total
    return origin + mean, np.sqrt(variance)


def compute_confidence(voting: Voting, share: Floats, similarity: Floats, known: Floats) -> Floats:
    """Return the probability that an outcome is correct; NaN if `voting` has no calibration.

    `share` is its vote share, `similarity` that of its best match, and `known` the query's known
    fraction of the attribute weight.
    """
    if not voting.calibration:
        return np.full(len(share), np.nan)
    bands = sorted(voting.calibration, key=lambda band: band.known)
    levels = [band.known for band in bands]
    coefficients = np.array([(band.base, band.odds, band.share, band.similarity) for band in bands])
    log_odds = np.zeros(len(share))
    for coefficient, term in zip(
        coefficients.T, Calibration.compute_terms(share, similarity), strict=True
    ):
        log_odds += np.interp(known, levels, coefficient) * term
    return 0.5 + 0.5 * np.tanh(log_odds / 2)


def _compute_vote_weights(matches: Matches, voting: Voting) -> Floats:
    """Return each match's vote weight: `_FULL_VOTE` for a row's best match, and at least 1."""
    counts = matches.counts
    matched = counts > 0
    if voting.nearest_decides:
        ranks = np.cumsum(np.diff(matches.similarity, prepend=0) != 0)
        ranks -= np.repeat(ranks[matches.starts[:-1][matched]], counts[matched])
        return np.asarray(np.maximum(_FULL_VOTE * _RANK_FACTOR**ranks, 1), np.float64)
    best = np.repeat(matches.similarity[matches.starts[:-1][matched]], counts[matched])
    votes: Floats = np.subtract(matches.similarity, best, out=best)
    votes *= voting.sharpness
    np.exp(votes, out=votes)
    votes *= _FULL_VOTE
    return np.maximum(np.rint(votes, out=votes), 1, out=votes)
