"""Traces guards and adjustments: what they vetoed or changed, and what they could not check."""

import numpy as np

from casuist.decision_cycle.adaptation import Adjustment
from casuist.decision_cycle.guards import Guard, GuardedCandidates
from casuist.decision_cycle.messages import (
    AdviceMessage,
    AttributeValue,
    MessageCode,
    create_message,
)
from casuist.decision_cycle.selection import NO_CANDIDATE, CandidateSelection, SelectionReason
from casuist.rules.annotations import RowAnnotations
from casuist.rules.interpreter.assignment import AssignmentConflict
from casuist.rules.interpreter.operations import compare
from casuist.rules.interpreter.trace import JustificationTrace
from casuist.rules.model import Forbid, Require
from casuist.vocabulary.columns import Mask, create_mask, has_any


def trace_guards(
    selection: CandidateSelection, valid: Mask, trace: JustificationTrace
) -> tuple[RowAnnotations[AdviceMessage], Mask]:
    """Record in `trace` the guards and adjustments that mattered.

    Returns their messages, and the mask of the queries for which a critical guard is unknown.
    """
    messages: RowAnnotations[AdviceMessage] = RowAnnotations(len(valid))
    rows = selection.concatenate_rounds(lambda guarded: guarded.candidates.rows)
    has_candidate = selection.selected != NO_CANDIDATE
    is_selected = create_mask(len(rows), selection.selected[valid & has_candidate])
    for guarded, selected in selection.split_by_round(is_selected):
        if has_any(selected):
            _trace_selected_guards(guarded, selected, trace, messages)
            _trace_adjustments(guarded, selected, trace, messages)
    blocked = messages.get_mask(lambda message: message.code is MessageCode.UNCHECKED_GUARD)
    for rule, _action in selection.rules.requires:
        if rule not in selection.rules.candidate_guards:
            trace.record_unfired_rule(selection.context, rule, valid & ~has_candidate)
    if not all(guarded.permitted.all() for guarded in selection.rounds):
        all_vetoed = selection.reasons == SelectionReason.ALL_VETOED
        for guarded, relevant in selection.split_by_round(
            _find_contenders(selection) & valid[rows]
        ):
            if has_any(vetoed := relevant & ~guarded.permitted & ~guarded.superseded):
                _trace_vetoes(guarded, vetoed, trace, messages)
            if has_any(deadlocked := relevant & all_vetoed[guarded.candidates.rows]):
                _trace_unmet_requirements(guarded, deadlocked, trace)
    return messages, blocked


def _trace_selected_guards(
    guarded: GuardedCandidates,
    selected: Mask,
    trace: JustificationTrace,
    messages: RowAnnotations[AdviceMessage],
) -> None:
    context = guarded.context
    for guard in guarded.guards:
        targeted = selected & guard.targets
        trace.record_unfired_rule(context, guard.rule, targeted)
        if guard.rule.critical and has_any(
            unchecked := targeted & guard.applicability.condition_unknown
        ):
            message = create_message(MessageCode.UNCHECKED_GUARD, rule=guard.rule)
            messages.add(message, guarded.candidates.rows[unchecked])
        if isinstance(guard.action, Require):
            trace.record_fired_rule(context, guard.rule, selected)
            for _name, expression in guard.action.parameters:
                trace.trace_expression(context, expression, selected & guard.applicability.applies)


def _trace_adjustments(
    guarded: GuardedCandidates,
    selected: Mask,
    trace: JustificationTrace,
    messages: RowAnnotations[AdviceMessage],
) -> None:
    context = guarded.adapted.proposal_context
    for conflict in guarded.adapted.conflicts:
        trace.record_conflict(context, conflict, selected)
    for rule, action in guarded.rules.adjusts:
        applicability, value = (
            context.get_applicability(rule),
            guarded.candidates.parameters[action.parameter],
        )
        if not (has_any(applicability.applies) or has_any(applicability.condition_unknown)):
            continue
        # A rule that the value already satisfies cannot matter, nor can a bound on no value.
        unmet = (
            selected
            & guarded.candidates.get_adjustable_mask(action)
            & ~compare(action.operator, value, context.evaluate_expression(action.value)).is_true
        )
        if action.operator != "=":
            unmet &= value.known
        trace.record_unfired_rule(context, rule, unmet)
        trace.trace_expression(context, action.value, unmet & applicability.applies)
    for adjustment in guarded.adapted.adjustments:
        if has_any(changed := selected & adjustment.changed):
            trace.record_fired_rule(context, adjustment.rule, changed)
            trace.trace_expression(context, adjustment.action.value, changed)
            _report_adjustment(guarded, adjustment, changed, messages)


def _report_adjustment(
    guarded: GuardedCandidates,
    adjustment: Adjustment,
    changed: Mask,
    messages: RowAnnotations[AdviceMessage],
) -> None:
    attribute = guarded.rules.parameters[name := adjustment.action.parameter]
    changed = changed & guarded.adapted.proposed.parameters[name].known
    before = guarded.adapted.proposed.parameters[name].take(changed)
    after = guarded.candidates.parameters[name].take(changed)

    def create_change_message(index: int) -> AdviceMessage:
        return create_message(
            MessageCode.PARAMETER_ADJUSTED,
            rule=adjustment.rule,
            name=attribute,
            before=AttributeValue(attribute, before.at(index)),
            after=AttributeValue(attribute, after.at(index)),
        )

    rows = guarded.candidates.rows[changed]
    messages.add_each(rows, [before.data, after.data], create_change_message)


def _find_contenders(selection: CandidateSelection) -> Mask:
    """Return the mask of the candidates that could have been selected if there were no guards."""
    rows = selection.concatenate_rounds(lambda guarded: guarded.candidates.rows)
    share = selection.concatenate_rounds(lambda guarded: guarded.candidates.share)
    selected, reasons = selection.selected[rows], selection.reasons[rows]
    top_share = np.zeros(selection.context.size)
    np.maximum.at(top_share, rows, share)
    cases_agree = reasons == SelectionReason.CASES_AGREE
    by_cases = cases_agree | (reasons == SelectionReason.CASES_LEAD)
    contends: Mask = (share > 0) & (share >= np.where(by_cases, share[selected], top_share[rows]))
    fallback_start = len(selection.competing)
    contends[:fallback_start] |= selection.recommended & ~cases_agree[:fallback_start]
    contends[fallback_start:] = np.arange(fallback_start, len(rows)) < selected[fallback_start:]
    contends |= selected == NO_CANDIDATE
    if selection.confirmation:
        contends &= reasons != SelectionReason.CONFIRMED
        contends |= selection.concatenate_rounds(
            lambda r: np.full(len(r.candidates), r.candidates.confirmed_parameters is not None)
        )
    contends[:fallback_start] &= selection.competing
    return contends


def _trace_vetoes(
    guarded: GuardedCandidates,
    vetoed: Mask,
    trace: JustificationTrace,
    messages: RowAnnotations[AdviceMessage],
) -> None:
    """A `require` explains a veto by itself. An uncertain veto counts only if all are uncertain."""
    active_guards = [guard for guard in guarded.guards if has_any(guard.vetoes)]
    explained = np.zeros(len(vetoed), np.bool_)
    for action_type in (Require, Forbid):
        unexplained = vetoed & ~explained
        for guard in (guard for guard in active_guards if isinstance(guard.action, action_type)):
            mask = unexplained & guard.vetoes
            if has_any(guard.applicability.exception_unknown):
                mask &= ~(guard.applicability.exception_unknown & guarded.firmly_vetoed)
            if has_any(mask):
                trace.record_fired_rule(guarded.context, guard.rule, mask)
                _report_veto(guarded, guard, mask, messages)
                explained |= mask


def _report_veto(
    guarded: GuardedCandidates, guard: Guard, mask: Mask, messages: RowAnnotations[AdviceMessage]
) -> None:
    candidates, attribute = guarded.candidates, guarded.rules.decision.outcome
    indices = np.flatnonzero(mask)
    keys = 2 * candidates.outcome_indices[indices] + (candidates.share[indices] > 0)
    rows = candidates.rows[indices]
    for key in np.flatnonzero(np.bincount(keys)).tolist():
        outcome_index, from_cases = divmod(key, 2)
        outcome = AttributeValue(attribute, candidates.outcomes[outcome_index].name)
        message = create_message(
            MessageCode.VETO,
            rule=guard.rule,
            outcome=None if attribute.kind.is_numeric else outcome,
            from_cases=bool(from_cases),
        )
        messages.add(message, rows[keys == key])


def _trace_unmet_requirements(
    guarded: GuardedCandidates, mask: Mask, trace: JustificationTrace
) -> None:
    """Record a conflict between each `require` and every guard that vetoes its outcome."""
    for requirement in (guard for guard in guarded.guards if isinstance(guard.action, Require)):
        required = mask & requirement.applicability.applies & ~requirement.targets
        for guard in guarded.guards:
            if has_any(vetoed := required & guard.vetoes):
                first, second = sorted((requirement.rule, guard.rule), key=lambda rule: rule.name)
                conflict = AssignmentConflict(guarded.rules.decision.name, (first, second), vetoed)
                trace.record_conflict(guarded.context, conflict, vetoed)
