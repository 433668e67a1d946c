"""Combines the traces of guards, recommendations and cases into a status and a justification."""

from collections.abc import Hashable

import numpy as np

from casuist.case_base.vote import CaseVote
from casuist.decision_cycle.indication import find_outvoted_recommendations, trace_indications
from casuist.decision_cycle.inventory import InventoryVote, trace_inventory
from casuist.decision_cycle.messages import (
    AdviceMessage,
    AttributeValue,
    Caveat,
    MessageCode,
    create_message,
)
from casuist.decision_cycle.result import DecisionResult, Justification
from casuist.decision_cycle.selection import NO_CANDIDATE, CandidateSelection, SelectionReason
from casuist.decision_cycle.status import STATUSES, Status
from casuist.decision_cycle.tracing.cases import trace_case_vote
from casuist.decision_cycle.tracing.confirmations import trace_confirmations
from casuist.decision_cycle.tracing.guards import trace_guards
from casuist.decision_cycle.tracing.recommendations import trace_recommendations
from casuist.decision_cycle.tracing.reliability import trace_reliability
from casuist.graph.ontology import UNVERIFIED
from casuist.rules.annotations import RowAnnotations
from casuist.rules.interpreter.trace import ConflictFact, JustificationTrace
from casuist.rules.model import Rule
from casuist.vocabulary.columns import IndexArray, Mask, has_any

_REASON_CODES = {
    SelectionReason.ALL_VETOED: MessageCode.ALL_VETOED,
    SelectionReason.TIE: MessageCode.TIE,
    SelectionReason.SEARCH: MessageCode.FOUND_BY_SEARCH,
    SelectionReason.LAST_RESORT: MessageCode.LAST_RESORT,
}


def trace_decision(
    selection: CandidateSelection, vote: CaseVote, valid: Mask, inventory_vote: InventoryVote | None
) -> DecisionResult:
    """Return the result of a `selection`. A candidate is withheld where a guard blocks it."""
    trace = selection.rules.trace_type(len(valid))
    confirmation_messages = trace_confirmations(selection, vote, valid, trace)
    guard_messages, blocked = trace_guards(selection, valid, trace)
    # Neither the vote nor a recommendation bears on no action that the inventory decided.
    voted = valid & ~inventory_vote.advises_no_action if inventory_vote else valid
    inventory_messages = trace_inventory(selection, inventory_vote, trace)
    rule_messages = trace_recommendations(selection, voted, trace)
    is_outvoted = voted & has_unverified_rule(trace.rules)
    if has_any(is_outvoted):
        is_outvoted &= find_outvoted_recommendations(selection, vote)
    case_messages = trace_case_vote(selection, vote, voted, trace, is_outvoted)
    reliability_messages = trace_reliability(selection, vote, voted)

    decided = valid & (selection.selected != NO_CANDIDATE) & ~(blocked | trace.conflicts.get_mask())
    if (outcome := selection.rules.decision.outcome).kind.is_numeric:
        # The selected rule's formula may lack an input, and so give no number.
        known = selection.concatenate_rounds(lambda r: r.candidates.parameters[outcome.name].known)
        decided &= selection.to_query_mask(known)
    selected = np.where(decided, selection.selected, NO_CANDIDATE)
    is_unreliable = reliability_messages.get_mask() | is_outvoted
    if inventory_vote:
        is_unreliable = is_unreliable | inventory_vote.find_unproven(selection.rules.agreement)
    status = _compute_status(selection, valid, decided, trace, is_unreliable)

    notes = RowAnnotations.concatenate(
        [
            confirmation_messages,
            guard_messages,
            inventory_messages,
            rule_messages,
            trace_indications(selection, vote, valid),
            case_messages,
            reliability_messages,
            _summarize_trace(selection, valid, trace),
        ]
    )
    justification = Justification(
        rules=trace.rules,
        settings=trace.settings,
        missing_inputs=trace.missing_inputs,
        conflicts=trace.conflicts,
        table_rows=trace.rows,
        caveats=trace.caveats,
        alerts=RowAnnotations(len(valid)),
        notes=notes,
    )
    treated_share = inventory_vote.share if inventory_vote else None
    result = DecisionResult(selection, vote, selected, status, justification, treated_share)
    _describe_combinations(result, notes)
    _add_caveats(result, trace.caveats)
    return result


def has_unverified_rule(rules: RowAnnotations[Rule]) -> Mask:
    return rules.get_mask(lambda rule: rule.unverified)


def _compute_status(
    selection: CandidateSelection,
    valid: Mask,
    decided: Mask,
    trace: JustificationTrace,
    is_unreliable: Mask,
) -> IndexArray:
    is_contested = selection.has_reason(SelectionReason.CASES_LEAD, SelectionReason.LAST_RESORT)
    is_contested = is_contested | trace.doubts.get_mask(_is_contested_decision)
    is_provisional = trace.doubts.get_mask(lambda doubt: not _is_contested_decision(doubt))
    is_provisional |= trace.missing_inputs.get_mask() | trace.undefined.get_mask()
    status_indices = np.zeros(len(valid), np.intp)
    for mask, status in (
        (is_contested | selection.is_disputed | is_unreliable, Status.CONTESTED),
        (is_provisional, Status.PROVISIONAL),
        (~decided, Status.UNDECIDED),
        (~valid, Status.INVALID),
    ):
        np.putmask(status_indices, mask, STATUSES.index(status))
    return status_indices


def _is_contested_decision(doubt: Hashable) -> bool:
    """Return whether `doubt` is a contested earlier decision, which no missing input resolves."""
    return isinstance(doubt, AdviceMessage) and doubt.code is MessageCode.DEPENDS_ON_CONTESTED


def _summarize_trace(
    selection: CandidateSelection, valid: Mask, trace: JustificationTrace
) -> RowAnnotations[AdviceMessage]:
    """Return the messages on the selection reasons, conflicts and uncertain values."""
    messages: RowAnnotations[AdviceMessage] = RowAnnotations(len(valid))
    terms = selection.context.terms
    if has_any(empty := valid & selection.has_reason(SelectionReason.NOTHING_PROPOSED)):
        lacks_inputs = trace.missing_inputs.get_mask()
        messages.add(create_message(MessageCode.TOO_LITTLE_KNOWN), empty & lacks_inputs)
        messages.add(create_message(MessageCode.NOTHING_RECOMMENDED), empty & ~lacks_inputs)
    for reason, code in _REASON_CODES.items():
        messages.add(create_message(code), valid & selection.has_reason(reason))
    messages.extend(
        trace.conflicts,
        lambda conflict: create_message(
            MessageCode.RULE_CONFLICT,
            first=conflict.rules[0],
            second=conflict.rules[1],
            name=terms[conflict.name],
        ),
    )
    messages.extend(trace.conflict_facts, _create_fact_message)
    messages.extend(trace.doubts, _to_message)
    messages.extend(
        trace.undefined,
        lambda formula: create_message(MessageCode.UNDEFINED_FORMULA, formula=formula, terms=terms),
    )
    return messages


def _create_fact_message(fact: ConflictFact) -> AdviceMessage:
    code = MessageCode.CONFLICT_FACT if fact.is_first else MessageCode.FURTHER_CONFLICT_FACT
    return create_message(
        code, name=fact.attribute, value=AttributeValue(fact.attribute, fact.value)
    )


def _to_message(doubt: Hashable) -> AdviceMessage:
    if isinstance(doubt, AdviceMessage):
        return doubt
    return create_message(MessageCode.PLUGIN_TEXT, text=doubt)


def _describe_combinations(result: DecisionResult, messages: RowAnnotations[AdviceMessage]) -> None:
    attribute, column = result.rules.decision.outcome, result.candidate_outcome
    for code, outcome in enumerate(column.levels or ()):
        if outcome.parts:
            parts = [AttributeValue(attribute, v) for v in attribute.levels if v in outcome.parts]
            whole = AttributeValue(attribute, outcome.name)
            message = create_message(MessageCode.COMBINATION, outcome=whole, parts=parts)
            messages.add(message, column.data == code)


def _add_caveats(result: DecisionResult, caveats: RowAnnotations[Hashable]) -> None:
    justification, vote = result.justification, result.vote
    is_unverified = has_unverified_rule(justification.rules)
    # A rule's outcome may still take its parameters from a case.
    uses_cases = result.precedent >= 0
    from_samples, from_simulations = vote.from_samples, vote.from_simulations
    if has_any(confirmed := result.by_confirmation):
        cases = vote.retriever.cases
        from_samples = np.where(confirmed, cases.is_sample[result.precedent], from_samples)
        from_simulations = np.where(
            confirmed, cases.is_simulated[result.precedent], from_simulations
        )
    caveats.add(Caveat.LAST_RESORT, result.has_reason(SelectionReason.LAST_RESORT))
    caveats.add(Caveat.UNVERIFIED_RULE, is_unverified | has_unverified_rule(justification.settings))
    caveats.add(Caveat.UNVERIFIED_FACT, justification.table_rows.find_flagged_queries(UNVERIFIED))
    caveats.add(Caveat.SAMPLE_CASES, uses_cases & from_samples)
    caveats.add(Caveat.SIMULATED_CASES, uses_cases & from_simulations)
    caveats.add(Caveat.OUTDATED_LEARNING, result.by_vote & vote.is_outdated)
