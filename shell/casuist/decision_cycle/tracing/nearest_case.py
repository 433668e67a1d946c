"""Traces advice that the nearest case decides, because each case has its own outcome."""

import numpy as np

from casuist.case_base.vote import CaseVote
from casuist.decision_cycle.messages import (
    AdviceMessage,
    AttributeValue,
    MessageCode,
    create_message,
)
from casuist.decision_cycle.selection import CandidateSelection
from casuist.rules.annotations import RowAnnotations
from casuist.vocabulary.columns import IndexArray, Mask

_MIN_ALTERNATIVE_RATIO = 0.6
"""An alternative is reported if it has this fraction of the selected case's similarity."""


def trace_nearest_case(
    selection: CandidateSelection,
    vote: CaseVote,
    mask: Mask,
    messages: RowAnnotations[AdviceMessage],
) -> None:
    """Add a message, and the alternatives, where the selected case is not identical."""
    vote_entries = selection.concatenate_rounds(lambda guarded: guarded.candidates.vote_entries)
    selected = np.zeros(len(mask), np.intp)
    selected[mask] = vote_entries[selection.selected[mask]]
    similarity = vote.similarity[selected]
    mask = mask & (similarity < 1)
    messages.add(create_message(MessageCode.NEAREST_CASE), mask)
    is_alternative = mask[vote.rows] & (selected[vote.rows] != np.arange(len(vote.rows)))
    is_alternative &= vote.similarity >= _MIN_ALTERNATIVE_RATIO * similarity[vote.rows]
    entries = np.flatnonzero(is_alternative & selection.rounds[0].permitted[: len(vote.rows)])
    _report_alternatives(vote, entries, messages)


def _report_alternatives(
    vote: CaseVote, entries: IndexArray, messages: RowAnnotations[AdviceMessage]
) -> None:
    entries = entries[np.lexsort((vote.cases[entries], -vote.similarity[entries]))]
    outcomes, similarities = vote.outcomes[entries], vote.similarity[entries].round(2)

    def create_alternative_message(index: int) -> AdviceMessage:
        outcome = AttributeValue(vote.retriever.decision.outcome, vote.levels[outcomes[index]])
        similarity = f"{similarities[index]:.2f}"
        return create_message(MessageCode.ALTERNATIVE, outcome=outcome, similarity=similarity)

    messages.add_each(vote.rows[entries], [outcomes, similarities], create_alternative_message)
