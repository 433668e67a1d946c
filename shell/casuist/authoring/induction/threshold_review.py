"""Finds the written thresholds at which the cases do not change outcome."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from casuist.authoring.induction.case_data import find_outcomes, get_named_outcomes
from casuist.authoring.induction.rounding import list_thresholds
from casuist.diagnostics import Problem
from casuist.i18n import _
from casuist.rules import model
from casuist.rules.formatting import format_expression
from casuist.rules.interpreter.context import EvaluationContext
from casuist.rules.model import Compare, Constant, Expression, Rule
from casuist.vocabulary.attributes import Attribute, Decision, Kind
from casuist.vocabulary.columns import Mask, union_masks

_MIN_Z_SCORE = 3.0
"""For the sign test of the cases between the thresholds. It allows for the search of the best."""


def review_thresholds(context: EvaluationContext, decision: Decision, mask: Mask) -> list[Problem]:
    """Return a note for each threshold that the cases in `mask` contradict significantly."""
    conclusions = [
        (rule, action)
        for rule in context.rule_set.rules
        for action in rule.actions
        if isinstance(action, model.Recommend | model.Require | model.Forbid)
        and action.decision == decision.name
        and get_named_outcomes(action)
        and not rule.each
    ]
    proposals: dict[str, list[Rule]] = {}
    for rule, action in conclusions:
        for outcome in () if isinstance(action, model.Forbid) else get_named_outcomes(action):
            proposals.setdefault(outcome, []).append(rule)
    explained_counts = {
        outcome: sum(context.get_applicability(rule).applies.astype(np.intp) for rule in rules)
        for outcome, rules in proposals.items()
    }
    notes: list[Problem] = []
    for rule, action in conclusions:
        outcomes, applicability = get_named_outcomes(action), context.get_applicability(rule)
        follows = find_outcomes(context, decision.outcome, outcomes)
        is_relevant = mask & ~context.evaluate_condition(rule.unless).is_true
        is_relevant &= ~applicability.defeated
        if is_veto := isinstance(action, model.Forbid):
            follows = ~follows
        else:
            # A case whose outcome another rule explains is no evidence about this rule.
            explained = (explained_counts[name] > applicability.applies for name in outcomes)
            is_relevant &= ~union_masks(context.size, explained)
        for comparison in dict.fromkeys(_iter_comparisons(rule.condition)):
            notes += _review_comparison(context, rule, comparison, follows, is_relevant, is_veto)
    return list(dict.fromkeys(notes))


def _iter_comparisons(condition: Expression) -> Iterator[Compare]:
    if isinstance(condition, Compare) and condition.operator not in ("=", "!="):
        yield condition
    elif isinstance(condition, model.And | model.Or | model.Not):
        for operand in condition.operands:
            yield from _iter_comparisons(operand)


def _substitute_test(condition: Expression, old: Expression, new: Expression) -> Expression:
    if condition == old:
        return new
    if isinstance(condition, model.Not):
        return model.Not(_substitute_test(condition.condition, old, new))
    if isinstance(condition, model.And | model.Or):
        parts = tuple(_substitute_test(part, old, new) for part in condition.conditions)
        return replace(condition, conditions=parts)
    return condition


def _review_comparison(
    context: EvaluationContext,
    rule: Rule,
    comparison: Compare,
    follows: Mask,
    is_relevant: Mask,
    is_veto: bool,
) -> Iterator[Problem]:
    """Search for the threshold that best separates the cases in which `comparison` is decisive."""
    numbers, limits = map(context.evaluate_expression, (comparison.left, comparison.right))
    if numbers.levels is not None or not (limits.data == limits.data[0]).all():
        return
    if_true, if_false = (
        context.evaluate_condition(_substitute_test(rule.condition, comparison, constant)).is_true
        for constant in (model.ALWAYS, model.NEVER)
    )
    rows = np.flatnonzero(is_relevant & numbers.known & (if_true != if_false))
    values = numbers.data[rows]
    # `expected` is the result of the comparison for which the rule matches the case's outcome.
    expected = follows[rows] == if_true[rows]
    written = context.evaluate_condition(comparison).is_true[rows]
    name = comparison.left.name if isinstance(comparison.left, model.Name) else ""
    attribute = context.attributes.get(name) or Attribute(name="", kind=Kind.NUMBER)
    is_upper = comparison.operator[0] == ">"
    thresholds = list_thresholds(attribute, values)
    results = [(values >= threshold.edge) == is_upper for threshold in thresholds]
    scores = [
        (np.count_nonzero(result == expected), threshold.step)
        for result, threshold in zip(results, thresholds, strict=True)
    ]
    if not scores:
        return
    index = scores.index(max(scores))
    threshold, result = thresholds[index], results[index]
    is_between = result != written
    total, agreeing = int(is_between.sum()), int((is_between & (result == expected)).sum())
    # Cases need not do what a veto permits, so only its violations are evidence against it.
    is_violation = (written == if_true[rows])[is_between].all()
    is_significant = total and 2 * agreeing - total >= _MIN_Z_SCORE * np.sqrt(total)
    # If one side contradicts the rule too, the cases differ in more than the threshold.
    separates = all(
        2 * np.sum(expected[side] == result[side]) > side.sum() for side in (result, ~result)
    )
    if not (is_significant and separates and (is_violation or not is_veto)):
        return
    operator = threshold.upper_operator if is_upper else threshold.lower_operator
    practice = replace(comparison, operator=operator, right=Constant(threshold.value))  # type: ignore[arg-type]
    stated = replace(comparison, right=Constant(float(limits.data[0])))
    message = _(
        "{rule} says “{written}”, but the cases follow “{practice}”, as do {agreeing} of the "
        "{total} cases between the two thresholds",
        rule=rule.name,
        written=format_expression(stated, context.terms),
        practice=format_expression(practice, context.terms),
        agreeing=agreeing,
        total=total,
    )
    yield Problem(message, rule.place, severity="note")
