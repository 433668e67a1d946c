"""The precedence of `recommend` rules over action-only cases, sample cases and split votes."""

from dataclasses import replace

import numpy as np

from casuist.case_base.vote import CaseVote
from casuist.decision_cycle.candidates import NO_VOTE_ENTRY
from casuist.decision_cycle.messages import (
    AdviceMessage,
    AttributeValue,
    MessageCode,
    create_message,
)
from casuist.decision_cycle.selection import NO_CANDIDATE, CandidateSelection, SelectionReason
from casuist.rules.annotations import RowAnnotations
from casuist.vocabulary.columns import Mask, create_mask, get_false_mask, has_any


def apply_indications(selection: CandidateSelection, vote: CaseVote) -> CandidateSelection:
    """Return `selection` with agreeing cases replaced by the recommendation, where that prevails.

    It prevails over action-only cases if no rule recommends any action, and over a sample
    precedent if the decision declares `rules_override_samples`.
    """
    no_action, overrides_samples = (
        selection.rules.unrecorded_outcomes,
        selection.rules.overrides_samples,
    )
    if not (no_action or overrides_samples) or not len(vote.rows):
        return selection
    size, concatenate = selection.context.size, selection.concatenate_rounds
    rows = concatenate(lambda guarded: guarded.candidates.rows)
    is_action = ~concatenate(lambda guarded: guarded.candidates.contains_any(no_action))
    is_recommended = selection.recommended & selection.competing
    is_recommended &= concatenate(lambda guarded: guarded.permitted)
    entries = concatenate(lambda guarded: guarded.candidates.vote_entries)
    is_sample = (entries != NO_VOTE_ENTRY) & vote.retriever.cases.is_sample[vote.cases[entries]]

    recommendation_count = np.bincount(rows[is_recommended], minlength=size)
    is_indicated = create_mask(size, rows[is_recommended & is_action])
    leader = selection.selected
    prevails = selection.has_reason(SelectionReason.CASES_AGREE) & (recommendation_count > 0)
    is_unindicated = bool(no_action) & is_action[leader] & ~is_indicated
    prevails &= is_unindicated | (overrides_samples & is_sample[leader])

    recommendation = np.full(size, NO_CANDIDATE)
    recommendation[rows[is_recommended]] = np.flatnonzero(is_recommended)
    selected, reasons = leader.copy(), selection.reasons.copy()
    is_single = recommendation_count[prevails] == 1
    selected[prevails] = np.where(is_single, recommendation[prevails], NO_CANDIDATE)
    reasons[prevails] = np.where(
        is_single, SelectionReason.RECOMMENDED, SelectionReason.RULES_DISAGREE
    )
    # Where the cases could not have decided, it is irrelevant that a rule distinguishes them.
    is_relevant = ~(overrides_samples & vote.from_samples) & (is_indicated | (not no_action))
    dissents = tuple(
        replace(dissent, distinguishes=dissent.distinguishes & is_relevant)
        for dissent in selection.dissents
    )
    return replace(selection, selected=selected, reasons=reasons, dissents=dissents)


def trace_indications(
    selection: CandidateSelection, vote: CaseVote, valid: Mask
) -> RowAnnotations[AdviceMessage]:
    """Return messages that name the action of agreeing cases, where rules decided on no action."""
    rules = selection.rules
    messages: RowAnnotations[AdviceMessage] = RowAnnotations(len(valid))
    if not (no_action := rules.unrecorded_outcomes) or not len(vote.rows):
        return messages
    is_no_action = selection.concatenate_rounds(lambda r: r.candidates.contains_any(no_action))
    mask = valid & selection.has_reason(SelectionReason.RECOMMENDED)
    mask &= is_no_action[selection.selected]
    entries = np.flatnonzero(mask[vote.rows] & rules.is_agreed(vote.share))
    # Vetoed outcomes have their own message.
    entries = entries[selection.rounds[0].permitted[entries]]
    for index, level in enumerate(vote.levels):
        if level not in no_action:
            outcome = AttributeValue(rules.decision.outcome, level)
            message = create_message(MessageCode.ACTION_ONLY_CASES, outcome=outcome)
            messages.add(message, vote.rows[entries[vote.outcomes[entries] == index]])
    return messages


def find_outvoted_recommendations(selection: CandidateSelection, vote: CaseVote) -> Mask:
    """Return the queries where a rule settled a split vote of real cases against its leader."""
    mask = selection.has_reason(SelectionReason.RECOMMENDED) & vote.matched & ~vote.from_samples
    if vote.estimate is not None or not has_any(mask):
        return get_false_mask(len(mask))
    concatenate = selection.concatenate_rounds
    share = concatenate(lambda guarded: guarded.candidates.share * guarded.permitted)
    top_share = np.zeros(len(mask))
    np.maximum.at(top_share, concatenate(lambda guarded: guarded.candidates.rows), share)
    no_action = selection.rules.unrecorded_outcomes
    is_unrecorded = concatenate(lambda guarded: guarded.candidates.contains_any(no_action))
    mask &= ~is_unrecorded[selection.selected] & ~selection.rules.is_agreed(top_share)
    # A vetoed leader is no split vote, and a guard's message explains it.
    is_vetoed = ~selection.rounds[0].permitted[: len(vote.rows)] & selection.rules.is_agreed(
        vote.share
    )
    mask &= ~create_mask(len(mask), vote.rows[is_vetoed])
    is_outvoted: Mask = mask & (share[selection.selected] < top_share)
    return is_outvoted
