"""Traces confirmed cases: those that decided, were overruled by a guard, or were outvoted."""

import numpy as np

from casuist.case_base.confirmed_cases import NO_CASE
from casuist.case_base.vote import CaseVote
from casuist.decision_cycle.messages import (
    AdviceMessage,
    AttributeValue,
    MessageCode,
    create_message,
)
from casuist.decision_cycle.selection import CandidateSelection, SelectionReason
from casuist.rules.annotations import RowAnnotations
from casuist.rules.interpreter.trace import JustificationTrace
from casuist.rules.model import Name
from casuist.vocabulary.columns import IndexArray, Mask


def trace_confirmations(
    selection: CandidateSelection, vote: CaseVote, valid: Mask, trace: JustificationTrace
) -> RowAnnotations[AdviceMessage]:
    """Return the messages that name a confirmed case with its author, date and reason."""
    messages: RowAnnotations[AdviceMessage] = RowAnnotations(len(valid))
    if (result := selection.confirmation) is None:
        return messages
    attribute, stored = selection.rules.decision.outcome, vote.retriever.cases.facts

    def add_messages(code: MessageCode, case_indices: IndexArray, mask: Mask) -> None:
        rows = np.flatnonzero(mask & (case_indices != NO_CASE))
        cases = case_indices[rows]
        confirmations = result.index.get_confirmations(cases)

        def create_case_message(index: int) -> AdviceMessage:
            outcome = AttributeValue(attribute, vote.retriever.outcomes.at(cases[index]))
            return create_message(code, outcome=outcome, confirmation=confirmations[index])

        messages.add_each(rows, [cases], create_case_message)

    is_confirmed = valid & selection.has_reason(SelectionReason.CONFIRMED)
    is_settled = is_confirmed & (result.settlements.is_settled if result.settlements else False)
    add_messages(MessageCode.SETTLED_RECORD, result.cases, is_settled)
    add_messages(MessageCode.CONFIRMED_CASE, result.cases, is_confirmed & ~is_settled)
    add_messages(MessageCode.CONFIRMATION_OVERRULED, result.cases, valid & ~is_confirmed)
    add_messages(MessageCode.CONFIRMATION_OUTVOTED, result.outvoted, valid)
    if is_confirmed.any():
        for name, item in selection.context.vocabulary.attributes.items():
            if item.assumed_value is not None:
                # The facts are the same only by assumption where the case states this one.
                mask = is_confirmed & stored.column(item).known[result.cases]
                trace.trace_expression(selection.context, Name(name), mask)
    return messages
