"""Traces `recommend` rules: those that decided, that dissent, and that may yet apply."""

from collections.abc import Sequence

import numpy as np

from casuist.decision_cycle.messages import (
    AdviceMessage,
    AttributeValue,
    MessageCode,
    create_message,
)
from casuist.decision_cycle.selection import CandidateSelection, SelectionReason
from casuist.knowledge_base.decision_rules import get_action_outcomes
from casuist.rules.annotations import RowAnnotations
from casuist.rules.interpreter.context import EvaluationContext
from casuist.rules.interpreter.trace import JustificationTrace
from casuist.rules.model import Recommend, Rule
from casuist.vocabulary.columns import Mask, create_mask, get_false_mask, has_any, union_masks

_NO_RULE = -1


def find_pending_recommendations(selection: CandidateSelection) -> Mask:
    """Return the mask of the queries for which a rule with an unknown condition may recommend."""
    context, excluded = selection.context, _find_excluded_outcomes(selection)
    masks = (
        is_unknown & ~excluded[outcome]
        for outcome, recommends in selection.rules.recommends_by_outcome.items()
        for rule, _action in recommends
        if has_any(is_unknown := context.get_applicability(rule).condition_unknown)
    )
    return union_masks(context.size, masks)


def trace_recommendations(
    selection: CandidateSelection, valid: Mask, trace: JustificationTrace
) -> RowAnnotations[AdviceMessage]:
    """Record in `trace` the `recommend` rules that mattered, and return the messages of dissent."""
    context, attribute = selection.context, selection.rules.decision.outcome
    messages: RowAnnotations[AdviceMessage] = RowAnnotations(context.size)
    excluded = _find_excluded_outcomes(selection)
    cases_agree = valid & (selection.reasons == SelectionReason.CASES_AGREE)
    by_recommendation = valid & (selection.reasons == SelectionReason.RECOMMENDED)
    is_confirmed = valid & (selection.reasons == SelectionReason.CONFIRMED)
    rules_matter = valid & ~cases_agree & ~is_confirmed
    for outcome, recommends in selection.rules.recommends_by_outcome.items():
        is_selected = valid & _is_outcome_selected(selection, outcome)
        if has_any(is_selected):
            _trace_support(context, recommends, is_selected, by_recommendation & is_selected, trace)
        dissents = (cases_agree | is_confirmed) & ~is_selected & ~excluded[outcome]
        may_change = rules_matter & ~excluded[outcome] & (attribute.kind.is_numeric | ~is_selected)
        has_dissent = has_any(dissents)
        value = None if attribute.kind.is_numeric else AttributeValue(attribute, outcome)
        for rule, _action in recommends:
            trace.record_unfired_rule(context, rule, may_change)
            if has_dissent and has_any(mask := dissents & context.get_applicability(rule).applies):
                for code, rows in (
                    (MessageCode.RULE_DISSENTS, cases_agree),
                    (MessageCode.RULE_YIELDS, is_confirmed),
                ):
                    messages.add(create_message(code, rule=rule, outcome=value), mask & rows)
    for dissent in selection.dissents:
        may_decide = cases_agree & dissent.may_distinguish & ~excluded[dissent.outcome]
        trace.record_unfired_rule(context, dissent.rule, may_decide)
        is_exception = dissent.rule.overrides_cases
        code = MessageCode.OVERRIDES_CASES if is_exception else MessageCode.NO_PRECEDENT
        message = create_message(code, rule=dissent.rule)
        messages.add(message, rules_matter & dissent.distinguishes)
    if has_any(disagree := valid & (selection.reasons == SelectionReason.RULES_DISAGREE)):
        _trace_disagreement(selection, disagree, trace)
    return messages


def _find_excluded_outcomes(selection: CandidateSelection) -> dict[str, Mask]:
    """Return, for each recommended outcome, where a guard vetoes it whatever its parameters."""
    rules, context = selection.rules, selection.context
    excluded = dict.fromkeys(rules.recommends_by_outcome, get_false_mask(context.size))
    combinations = [outcome.may_contain for outcome in selection.rounds[0].candidates.outcomes]
    guards = [(rule, action.outcomes or tuple(excluded)) for rule, action in rules.forbids]
    for rule, require in rules.requires:
        required = frozenset(get_action_outcomes(require))
        compatible = required.union(*(parts for parts in combinations if parts & required))
        guards.append((rule, tuple(excluded.keys() - compatible)))
    for rule, outcomes in guards:
        if rule not in rules.candidate_guards and (vetoed := excluded.keys() & outcomes):
            applicability = context.get_applicability(rule)
            is_certain = applicability.applies & ~applicability.exception_unknown
            excluded.update({outcome: excluded[outcome] | is_certain for outcome in vetoed})
    return excluded


def _is_outcome_selected(selection: CandidateSelection, outcome: str) -> Mask:
    contains = selection.concatenate_rounds(lambda r: r.candidates.contains_any([outcome]))
    return selection.to_query_mask(contains)


def _trace_support(
    context: EvaluationContext,
    recommends: Sequence[tuple[Rule, Recommend]],
    is_selected: Mask,
    is_decisive: Mask,
    trace: JustificationTrace,
) -> None:
    """Trace the rules that decided an outcome. Those that only agree with it are just listed."""
    applicabilities = [context.get_applicability(rule) for rule, _action in recommends]
    is_certain = get_false_mask(context.size)
    if any(has_any(applicability.exception_unknown) for applicability in applicabilities):
        is_certain = union_masks(
            context.size, (a.applies & ~a.exception_unknown for a in applicabilities)
        )
    for (rule, action), applicability in zip(recommends, applicabilities, strict=True):
        if not has_any(agrees := is_selected & applicability.applies):
            continue
        decides = agrees & is_decisive
        if has_any(applicability.exception_unknown):
            decides &= ~(applicability.exception_unknown & is_certain)
        trace.record_fired_rule(context, rule, decides)
        for _name, expression in action.parameters:
            trace.trace_expression(context, expression, decides)
        trace.rules.add(rule, agrees ^ decides)


def _trace_disagreement(
    selection: CandidateSelection, mask: Mask, trace: JustificationTrace
) -> None:
    """Trace all disagreeing rules. The conflict names one rule for each of two outcomes."""
    context, guarded = selection.context, selection.rounds[0]
    named_rules: list[Rule] = []
    first, second = np.full((2, context.size), _NO_RULE)
    for outcome, recommends in selection.rules.recommends_by_outcome.items():
        is_candidate = guarded.permitted & guarded.candidates.contains_any([outcome])
        has_outcome = mask & create_mask(context.size, guarded.candidates.rows[is_candidate])
        is_unnamed = has_outcome.copy()
        for rule, _action in recommends:
            trace.record_fired_rule(context, rule, has_outcome)
            if len(rows := np.flatnonzero(is_unnamed & context.get_applicability(rule).applies)):
                is_unnamed[rows] = False
                is_first = first[rows] == _NO_RULE
                first[rows[is_first]] = len(named_rules)
                second[rows[~is_first & (second[rows] == _NO_RULE)]] = len(named_rules)
                named_rules.append(rule)
    rows = np.flatnonzero(second != _NO_RULE)
    name = selection.rules.decision.name
    trace.record_disagreement(context, name, named_rules, (first[rows], second[rows]), rows)
