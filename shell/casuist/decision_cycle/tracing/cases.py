"""Traces the vote of the cases: missing matches, other outcomes, and unknown attributes."""

import numpy as np

from casuist.case_base.vote import CaseVote
from casuist.decision_cycle.messages import (
    AdviceMessage,
    AttributeValue,
    MessageCode,
    create_message,
)
from casuist.decision_cycle.selection import CandidateSelection, SelectionReason
from casuist.retrieval.similarity import Similarity
from casuist.rules.annotations import RowAnnotations
from casuist.rules.interpreter.context import EvaluationContext
from casuist.rules.interpreter.trace import JustificationTrace
from casuist.rules.model import Name
from casuist.vocabulary.attributes import Attribute, Kind
from casuist.vocabulary.columns import Floats, Mask, has_any
from casuist.vocabulary.display import format_number

MAX_UNKNOWN_WEIGHT = 0.25
"""With this share of the weight on unknown attributes, even a unanimous vote could change."""
_MAX_MISSING_INPUTS = 5
_MIN_REPORTED_SHARE = 0.1
_INTERVAL_DIGITS = 3


def find_unstable_votes(vote: CaseVote, context: EvaluationContext) -> Mask:
    """Return the mask of the queries whose vote could change with their unknown attributes.

    The tolerated unknown weight falls from `MAX_UNKNOWN_WEIGHT` for a unanimous vote to 0 for an
    even one.
    """
    top_share = np.zeros(context.size)
    np.maximum.at(top_share, vote.rows, vote.share)
    unknown = 1 - vote.known_share
    is_unstable: Mask = (unknown > 1e-9) & (unknown >= MAX_UNKNOWN_WEIGHT * (2 * top_share - 1))
    # With the facts that past cases usually have, held-out accuracy already covers the gaps.
    is_unstable &= vote.reliance < 1
    for attribute in vote.retriever.similarity.sub_library:
        is_unstable |= ~vote.queries.column(attribute).known
    return is_unstable & vote.retriever.has_cases


def trace_case_vote(
    selection: CandidateSelection,
    vote: CaseVote,
    valid: Mask,
    trace: JustificationTrace,
    is_outvoted: Mask,
) -> RowAnnotations[AdviceMessage]:
    """Record in `trace` the inputs that the vote depends on, and return the messages about it.

    Vote shares are also reported for `is_outvoted`, where a rule decided against the leader.
    """
    context = selection.context.without_assumptions()
    messages: RowAnnotations[AdviceMessage] = RowAnnotations(context.size)
    if not vote.retriever.has_cases:
        return messages
    by_cases = valid & selection.by_vote
    undecided = valid & selection.has_reason(
        SelectionReason.NOTHING_PROPOSED,
        SelectionReason.ALL_VETOED,
        SelectionReason.TIE,
        SelectionReason.OMITTED,
    )
    if has_any(unstable := (by_cases | undecided) & find_unstable_votes(vote, context)):
        trace_unknown_criteria(vote.retriever.similarity, context, unstable, trace)
    for attribute in vote.retriever.attributes:
        trace.trace_uncertain_inputs(context, Name(attribute.name), by_cases)
    is_unmatched = valid & ~vote.matched & ~selection.has_reason(SelectionReason.CONFIRMED)
    _report_missing_matches(vote, context, is_unmatched, messages)
    if vote.estimate is None:
        is_split = valid & selection.has_reason(SelectionReason.CASES_LEAD, SelectionReason.TIE)
        _report_other_outcomes(selection, vote, is_split | is_outvoted, messages)
    else:
        rows = np.flatnonzero(by_cases & ~selection.find_adjusted_outcomes())
        outcome = selection.rules.decision.outcome
        low, high = vote.estimate.low[rows], vote.estimate.high[rows]

        def create_interval_message(index: int) -> AdviceMessage:
            ends = [
                AttributeValue(outcome, float(end[index]), _INTERVAL_DIGITS) for end in (low, high)
            ]
            return create_message(MessageCode.INTERVAL, low=ends[0], high=ends[1])

        keys = [_encode_interval_ends(outcome, ends) for ends in (low, high)]
        messages.add_each(rows, keys, create_interval_message)
    _report_failed_cases(vote, valid, messages)
    return messages


def _encode_interval_ends(outcome: Attribute, ends: Floats) -> Floats:
    """Return a key for each of `ends`. Ends with equal keys are displayed as the same text."""
    if outcome.kind is Kind.DATE or outcome.unit:  # It may be rounded in another display unit.
        return ends
    codes: dict[str, int] = {}
    texts = (format_number(end, _INTERVAL_DIGITS) for end in ends.tolist())
    return np.array([codes.setdefault(text, len(codes)) for text in texts], np.float64)


def trace_unknown_criteria(
    similarity: Similarity, context: EvaluationContext, mask: Mask, trace: JustificationTrace
) -> None:
    """Record the unknown attributes with the largest weights as missing inputs."""
    criteria = sorted(similarity.criteria, key=lambda criterion: -criterion.weight)
    listed_count = np.zeros(len(mask), np.int16)
    for attribute in (*similarity.sub_library, *(c.attribute for c in criteria if c.weight)):
        if not (column := context.get_column(attribute.name)).is_complete:
            is_missing = mask & ~column.known & (listed_count < _MAX_MISSING_INPUTS)
            trace.trace_expression(context, Name(attribute.name), is_missing)
            listed_count += is_missing


def _report_missing_matches(
    vote: CaseVote, context: EvaluationContext, mask: Mask, messages: RowAnnotations[AdviceMessage]
) -> None:
    if len(rows := np.flatnonzero(mask)):
        messages.add(create_message(MessageCode.NO_SIMILAR_CASE), rows)
        for name, is_outlier in vote.retriever.index.far_out(vote.queries.take(rows)).items():
            message = create_message(MessageCode.OUT_OF_RANGE, name=context.attributes[name])
            messages.add(message, rows[is_outlier])


def _report_other_outcomes(
    selection: CandidateSelection,
    vote: CaseVote,
    mask: Mask,
    messages: RowAnnotations[AdviceMessage],
) -> None:
    entries = np.flatnonzero(mask[vote.rows])
    is_other = selection.selected[vote.rows[entries]] != entries
    entries = entries[is_other & selection.rounds[0].permitted[entries]]
    entries = entries[vote.share[entries] >= _MIN_REPORTED_SHARE]
    entries = entries[np.argsort(-vote.share[entries], kind="stable")]
    outcomes, percentages = vote.outcomes[entries], np.rint(100 * vote.share[entries])

    def create_share_message(index: int) -> AdviceMessage:
        outcome = AttributeValue(selection.rules.decision.outcome, vote.levels[outcomes[index]])
        return create_message(
            MessageCode.VOTE_SHARE, outcome=outcome, share=int(percentages[index])
        )

    messages.add_each(vote.rows[entries], [outcomes, percentages], create_share_message)


def _report_failed_cases(
    vote: CaseVote, valid: Mask, messages: RowAnnotations[AdviceMessage]
) -> None:
    """Warn of a case that ended badly, where it is at least as similar as every voting case."""
    retriever = vote.retriever
    if not len(failures := retriever.failures):
        return
    outcome = retriever.decision.outcome
    matches = retriever.failure_index.nearest(vote.queries, 1, threshold=retriever.voting.threshold)
    rows = np.flatnonzero(valid & (matches.counts > 0))
    top_similarity = np.zeros(len(valid))
    np.maximum.at(top_similarity, vote.rows, vote.similarity)
    rows = rows[matches.similarity[matches.starts[rows]] >= top_similarity[rows]]
    cases = matches.cases[matches.starts[rows]]

    def create_failure_message(index: int) -> AdviceMessage:
        case = int(cases[index])
        return create_message(
            MessageCode.FAILED_CASE,
            case=failures.ids[case],
            outcome=AttributeValue(outcome, failures.facts.column(outcome).at(case)),
            note=failures.get_note(case),
        )

    messages.add_each(rows, [cases], create_failure_message)
