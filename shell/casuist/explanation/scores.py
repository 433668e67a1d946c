"""Explains what learned scores did to one query's vote or number."""

from dataclasses import replace

import numpy as np

from casuist.case_base.vote import CaseVote
from casuist.explanation.advice import Fact, NumberAdjustment, ScoredOutcome
from casuist.explanation.columns import DECIMAL_PLACES, round_score
from casuist.i18n import _
from casuist.retrieval.matches import Matches
from casuist.retrieval.voting import compute_moments
from casuist.vocabulary.attributes import Attribute, Kind
from casuist.vocabulary.display import format_number, format_value, to_json_value

_MAX_MATCHES = 100
_MAX_ATTRIBUTES = 6
_MIN_PART_RATIO = 0.02
"""A part below this ratio to the largest part is counted in the remainder."""


def list_scored_outcomes(vote: CaseVote, row: int) -> tuple[ScoredOutcome, ...]:
    """Return each outcome's vote, score and resulting share, if scores reweighted the vote."""
    if vote.estimate is not None or not vote.reliance[row]:
        return ()
    attribute, entries = vote.retriever.decision.outcome, np.flatnonzero(vote.rows == row)
    return tuple(
        ScoredOutcome(
            outcome=_create_fact(attribute, vote.levels[vote.outcomes[entry]]),
            vote=round(float(vote.unscored_share[entry]), DECIMAL_PLACES),
            score=round_score(vote.score[entry]),
            share=round(float(vote.share[entry]), DECIMAL_PLACES),
        )
        for entry in entries[np.argsort(-vote.share[entries], kind="stable")]
    )


def explain_adjustment(vote: CaseVote, row: int, matches: Matches) -> NumberAdjustment | None:
    """Return how scores moved the matches' mean to the estimate, attribute by attribute.

    An attribute's part is what the scores lose when the query takes each match's value of it.
    """
    retriever, scorer = vote.retriever, vote.retriever.scorer
    if vote.estimate is None or scorer is None or not (vote.reliance[row] and len(matches.cases)):
        return None
    outcome, decimals = retriever.decision.outcome, retriever.decimals
    mean = compute_moments(matches, retriever.outcomes.data, retriever.voting)[0][0].round(decimals)
    count = min(len(matches.cases), _MAX_MATCHES)
    closest = Matches(np.array([0, count]), np.arange(count), matches.similarity[:count])
    queries, cases = (
        vote.queries.take(np.full(count, row)),
        retriever.facts.take(matches.cases[:count]),
    )
    predicted, parts = scorer.predict_numbers(queries), []
    for attribute in retriever.attributes:
        swapped = replace(
            queries, columns={**queries.columns, attribute.name: cases.column(attribute)}
        )
        changes = vote.reliance[row] * (predicted - scorer.predict_numbers(swapped))
        if change := compute_moments(closest, changes, retriever.voting)[0][0].round(decimals):
            parts.append(_create_change(attribute.name, attribute.title, outcome, change))
    parts = sorted(parts, key=lambda part: -abs(part.value))[:_MAX_ATTRIBUTES]
    parts = [part for part in parts if abs(part.value) >= _MIN_PART_RATIO * abs(parts[0].value)]
    estimate = vote.estimate.value[row].round(decimals)
    remainder = round(estimate - mean - sum(part.value for part in parts), decimals)
    return NumberAdjustment(
        precedents=_create_fact(outcome, float(mean)),
        attributes=tuple(parts),
        remainder=_create_change(
            "", _("Other differences, and chance in those cases"), outcome, remainder
        ),
        estimate=_create_fact(outcome, float(estimate)),
    )


def _create_fact(attribute: Attribute, value: object) -> Fact:
    json_value, text = to_json_value(attribute, value), format_value(attribute, value)
    return Fact(attribute.name, attribute.title, json_value, text)


def _create_change(name: str, title: str, outcome: Attribute, change: float) -> Fact:
    unit = "d" if outcome.kind is Kind.DATE else outcome.unit
    text = f"{'+' if change >= 0 else ''}{format_number(change, 6)} {unit}".rstrip()
    return Fact(name, title, float(change), text)
