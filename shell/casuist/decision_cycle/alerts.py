"""Messages that hold under every status: input errors, warnings, requirements, unseen values."""

from dataclasses import replace

import numpy as np

from casuist.decision_cycle.messages import (
    AdviceMessage,
    AttributeValue,
    Caveat,
    MessageCode,
    create_message,
)
from casuist.decision_cycle.result import DecisionResult
from casuist.decision_cycle.tracing.decision import has_unverified_rule
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.rules.annotations import RowAnnotations
from casuist.rules.interpreter.context import EvaluationContext
from casuist.rules.model import Require, Rule, Warn
from casuist.vocabulary.attributes import Attribute, Kind
from casuist.vocabulary.columns import Column, Facts, IndexArray, Mask, get_false_mask, has_any


def add_row_alerts(
    result: DecisionResult,
    knowledge: KnowledgeBase,
    facts: Facts,
    final_context: EvaluationContext,
    input_errors: RowAnnotations[str],
) -> DecisionResult:
    """Return `result` with the messages that concern a whole row and not one decision."""
    alerts: RowAnnotations[AdviceMessage] = RowAnnotations(facts.size)
    rules: RowAnnotations[Rule] = RowAnnotations(facts.size)
    notes: RowAnnotations[AdviceMessage] = RowAnnotations(facts.size)
    alerts.extend(input_errors, lambda text: create_message(MessageCode.INPUT_ERROR, text=text))
    for rule, warning in knowledge.warnings:
        context = final_context.get_row_context(rule.each[0].table) if rule.each else final_context
        if has_any(applies := context.get_applicability(rule).applies):
            _add_warning(alerts, context, rule, warning, np.flatnonzero(applies))
            rules.add(rule, context.to_query_mask(applies))
    for name, column in facts.columns.items():
        attribute = knowledge.vocabulary.attributes.get(name)
        if attribute and has_any(
            unseen := _find_unseen_values(attribute, column, knowledge.cases.facts)
        ):
            message = create_message(MessageCode.UNSEEN_VALUE, name=attribute)
            notes.add(message, unseen & ~input_errors.get_mask())
    return _extend_justification(result, rules, alerts, notes)


def add_requirements(result: DecisionResult) -> DecisionResult:
    """Return `result` with the `require` rules that apply to its rows without an outcome."""
    size = result.context.size
    requires = [(part, *pair) for part in result.scalar_results for pair in part.rules.requires]
    if not requires or not has_any(undecided := ~result.decided):
        return result
    alerts: RowAnnotations[AdviceMessage] = RowAnnotations(size)
    rules: RowAnnotations[Rule] = RowAnnotations(size)
    for part, rule, require in requires:
        if rule not in part.rules.candidate_guards:
            applicability = part.context.get_applicability(rule)
            rows = np.flatnonzero(
                undecided & applicability.applies & ~applicability.exception_unknown
            )
            _add_requirement(alerts, part, rule, require, rows)
            rules.add(rule, rows)
    return _extend_justification(result, rules, alerts, RowAnnotations(size))


def _extend_justification(
    result: DecisionResult,
    rules: RowAnnotations[Rule],
    alerts: RowAnnotations[AdviceMessage],
    notes: RowAnnotations[AdviceMessage],
) -> DecisionResult:
    old = result.justification
    caveats = RowAnnotations.concatenate([old.caveats])
    caveats.add(Caveat.UNVERIFIED_RULE, has_unverified_rule(rules))
    justification = replace(
        old,
        rules=RowAnnotations.concatenate([old.rules, rules]),
        caveats=caveats,
        alerts=RowAnnotations.concatenate([old.alerts, alerts]),
        notes=RowAnnotations.concatenate([old.notes, notes]),
    )
    return replace(result, justification=justification)


def _add_warning(
    alerts: RowAnnotations[AdviceMessage],
    context: EvaluationContext,
    rule: Rule,
    warning: Warn,
    rows: IndexArray,
) -> None:
    columns = {name: context.get_column(name).take(rows) for name in warning.names}

    def create_warning(index: int) -> AdviceMessage:
        values = {n: AttributeValue(context.attributes[n], c.at(index)) for n, c in columns.items()}
        return create_message(MessageCode.RULE_WARNING, rule=rule, text=warning.text, values=values)

    alerts.add_each(context.to_query_rows(rows), [c.data for c in columns.values()], create_warning)


def _add_requirement(
    alerts: RowAnnotations[AdviceMessage],
    result: DecisionResult,
    rule: Rule,
    require: Require,
    rows: IndexArray,
) -> None:
    outcome = result.rules.decision.outcome
    formula = dict(require.parameters).get(outcome.name)
    numbers = [] if formula is None else [result.context.evaluate_expression(formula).take(rows)]

    def create_requirement(index: int) -> AdviceMessage:
        values = [*require.outcomes, *(column.at(index) for column in numbers)]
        outcomes = [AttributeValue(outcome, value) for value in values]
        return create_message(MessageCode.REQUIREMENT, rule=rule, outcomes=outcomes)

    alerts.add_each(rows, [column.data for column in numbers], create_requirement)


def _find_unseen_values(attribute: Attribute, column: Column, cases: Facts) -> Mask:
    """Return where a value is outside both the declared range or list and those of `cases`."""
    unseen = get_false_mask(len(column))
    if attribute.seen is not None:
        unseen = (column.data < attribute.seen[0]) | (column.data > attribute.seen[1])
    elif attribute.open and attribute.kind not in (Kind.SET, Kind.TEXT):
        unseen = column.data >= len(attribute.values)
    if not has_any(unseen) or not has_any((stored := cases.column(attribute)).known):
        return get_false_mask(len(column))
    if column.levels is None:
        is_new: Mask = (column.data < np.nanmin(stored.data)) | (
            column.data > np.nanmax(stored.data)
        )
    else:
        codes = np.flatnonzero(np.bincount(stored.data[stored.known])).tolist()
        stored_levels = {(stored.levels or ())[code] for code in codes}
        is_new_level = [level not in stored_levels for level in column.levels]
        is_new = np.array([*is_new_level, False])[column.data]
    return unseen & is_new
