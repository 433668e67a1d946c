"""Finds where cases agree, but held-out cases do not show that such advice can be relied on."""

import numpy as np

from casuist.case_base.vote import CaseVote
from casuist.decision_cycle.messages import AdviceMessage, MessageCode, create_message
from casuist.decision_cycle.selection import CandidateSelection, SelectionReason
from casuist.decision_cycle.tracing.nearest_case import trace_nearest_case
from casuist.rules.annotations import RowAnnotations
from casuist.vocabulary.columns import Floats, IndexArray, Mask, has_any


def trace_reliability(
    selection: CandidateSelection, vote: CaseVote, valid: Mask
) -> RowAnnotations[AdviceMessage]:
    """Return a message for each reason why advice from the vote of real cases is not firm."""
    messages: RowAnnotations[AdviceMessage] = RowAnnotations(len(valid))
    retriever = vote.retriever
    by_vote = valid & selection.by_vote
    for attribute, is_unrelated in retriever.find_unrelated_texts(vote.queries, by_vote):
        messages.add(create_message(MessageCode.UNRELATED_TEXT, name=attribute), is_unrelated)
    if retriever.voting.nearest_decides and has_any(by_vote):
        trace_nearest_case(selection, vote, by_vote, messages)
    if not has_any(by_vote := by_vote & ~vote.from_samples):
        return messages
    for attribute, is_unseen in retriever.find_unseen_values(vote.queries):
        messages.add(create_message(MessageCode.UNSEEN_VALUE, name=attribute), by_vote & is_unseen)
    votings = [(retriever.voting, by_vote & (vote.reliance < 0.5))]
    if retriever.scorer:
        votings.append((retriever.scorer.stored.voting, by_vote & (vote.reliance >= 0.5)))
    for voting, mask in votings:
        if voting.reliability and not voting.reliability.beats_guess:
            messages.add(create_message(MessageCode.NO_BETTER_THAN_GUESS), mask)
        elif voting.calibration and vote.estimate is None:
            rows = np.flatnonzero(mask & (selection.reasons == SelectionReason.CASES_AGREE))
            entries = selection.concatenate_rounds(lambda guarded: guarded.candidates.vote_entries)
            confidence = vote.get_confidence(entries[selection.selected[rows]])
            is_weak = confidence < voting.find_firm_confidence(selection.rules.firm_accuracy)
            percentages = np.floor(100 * confidence[is_weak])
            _report_accuracy(messages, rows[is_weak], percentages)
    return messages


def _report_accuracy(
    messages: RowAnnotations[AdviceMessage], rows: IndexArray, percentages: Floats
) -> None:
    def create_accuracy_message(index: int) -> AdviceMessage:
        return create_message(MessageCode.LOW_ACCURACY, percentage=int(percentages[index]))

    messages.add_each(rows, [percentages], create_accuracy_message)
