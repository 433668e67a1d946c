"""Interval evaluation: the bounds that known facts put on a number that is still unknown.

A bound is NaN on a side where the number is unbounded. Declared ranges are not used.
"""

from collections.abc import Sequence
from functools import reduce
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from casuist.rules import model
from casuist.rules.interpreter.aggregates import get_aggregate_bounds
from casuist.rules.interpreter.operations import calculate, compare_numbers
from casuist.rules.interpreter.truth import TernaryMask
from casuist.rules.model import Expression, Rule
from casuist.vocabulary.attributes import Attribute, Kind
from casuist.vocabulary.columns import Column, Floats, Mask

if TYPE_CHECKING:
    from casuist.rules.interpreter.context import EvaluationContext

NO_VALUE = model.Constant(np.nan)


class Bounds(NamedTuple):
    low: Floats
    high: Floats


def normalize_expression(expression: Expression) -> Expression:
    """Return a decision table's result as the formula that has the same bounds."""
    match expression:
        case model.Call("only_row", (result, _row)):
            return normalize_expression(result)
        case model.Call("count_of_rows", arguments):
            return model.Count.from_conditions(arguments[: len(arguments) // 2])
        case model.Call("sum_of_rows", arguments):
            has_match = model.Or(arguments[: len(arguments) // 2])
            return model.IfElse(has_match, _sum_rows(arguments), NO_VALUE)
        case model.IfElse(model.Or(tests), model.Call("sum_of_rows", arguments), default):
            if tests == arguments[: len(arguments) // 2]:
                return model.IfElse(model.Or(tests), _sum_rows(arguments), default)
    return expression


def _sum_rows(arguments: Sequence[Expression]) -> model.Total:
    row_count = len(arguments) // 2
    rows = zip(arguments[:row_count], arguments[row_count:], strict=True)
    return model.Total(tuple(model.award_points(test, value) for test, value in rows))


def get_scaling(expression: model.Arithmetic) -> tuple[Expression, float] | None:
    """Return the operand and the factor, if `expression` scales one operand by a constant."""
    match expression.operator, expression.left, expression.right:
        case "*", operand, model.Constant(float(factor)) if factor:
            return operand, factor
        case "*", model.Constant(float(factor)), operand if factor:
            return operand, factor
        case "/", operand, model.Constant(float(divisor)) if divisor:
            return operand, 1 / divisor
    return None


def is_bounded(context: "EvaluationContext", expression: Expression) -> bool:
    """Return whether `expression` is a number that can have a bound while it is unknown."""
    match expression:
        case model.Name(name):
            cache = context.rule_index.bounded_names
            if name not in cache:
                cache[name] = _is_bounded_name(context, name)
            return cache[name]
        case model.Arithmetic("+" | "-", left, right):
            return is_bounded(context, left) or is_bounded(context, right)
        case model.Arithmetic():
            scaling = get_scaling(expression)
            return scaling is not None and is_bounded(context, scaling[0])
        case model.Call("only_row", (result, _row)):
            return is_bounded(context, result)
        case model.Call("min" | "max" | "sum_of_rows" | "count_of_rows") | model.Total():
            return True
        case model.IfElse() | model.Aggregate("count" | "min" | "max"):
            return _is_numeric(context, expression)
    return False


def _is_numeric(context: "EvaluationContext", expression: Expression) -> bool:
    match expression:
        case model.Constant(value):
            return isinstance(value, float)
        case model.Name() | model.Field():
            return (
                expression.name in context.terms and context.terms[expression.name].kind.is_numeric
            )
        case model.IfElse(_condition, then, otherwise):
            return _is_numeric(context, then) or _is_numeric(context, otherwise)
        case model.Aggregate(function, value=value):
            return function == "count" or (value is not None and _is_numeric(context, value))
    return isinstance(expression, model.Arithmetic) or is_bounded(context, expression)


def _is_bounded_name(context: "EvaluationContext", name: str) -> bool:
    """A derived number is bounded by the values of its rules, if one of them must apply."""
    attribute, index = context.rule_set.derived.get(name), context.rule_index
    if not attribute or not attribute.kind.is_numeric or name in index.computations:
        return False
    rules = [rule for rule, _value in index.lets.get(name, ())]
    if not rules or any(map(index.has_exceptions, rules)):
        return False
    if len(rules) == 1 and rules[0].condition == model.ALWAYS:
        return is_bounded(context, index.lets[name][0][1])
    return _has_default(context.rule_set, rules) or _covers_one_input(context, rules)


def _has_default(rule_set: model.RuleSet, rules: Sequence[Rule]) -> bool:
    names = {rule.name for rule in rules}
    return any(
        isinstance(rule.condition, model.NoOtherRule) and names.issuperset(rule.condition.rules)
        for rule in rules
    ) or any(
        table.condition == model.ALWAYS
        and names.issuperset([f"{table.name}.default", *(row.name for row in table.rows)])
        for table in rule_set.tables
    )


def _covers_one_input(context: "EvaluationContext", rules: Sequence[Rule]) -> bool:
    """Return whether `rules` are bands of a single value that leave no gap."""
    condition = model.Or(tuple(rule.condition for rule in rules))
    if len(condition.names) != 1 or not (attribute := context.attributes.get(*condition.names)):
        return False
    thresholds: set[float] = set()
    pending: list[Expression] = [condition]
    visited = set()
    for node in pending:
        match node:
            case model.Compare(_operator, model.Name(), model.Constant(float(threshold))):
                thresholds.add(threshold)
            case model.And() | model.Or() | model.Not() if id(node) not in visited:
                visited.add(id(node))
                pending += node.operands
            case model.And() | model.Or() | model.Not() | model.OneOf(model.Name()):
                pass
            case _:
                return False
    if not (samples := _get_samples(attribute, thresholds)):
        return False
    probe = context.create_probe(attribute.name, Column.of(attribute, samples))
    return bool(probe.evaluate_condition(condition).is_true.all())


def _get_samples(attribute: Attribute, thresholds: set[float]) -> Sequence[float | str]:
    """Return a value of `attribute` for each class of values that `thresholds` distinguish."""
    if not attribute.kind.is_numeric:
        return () if attribute.open or attribute.kind is Kind.SET else attribute.levels
    low, high = attribute.minimum, attribute.maximum
    low = -np.finfo(float).max / 4 if low is None else low
    high = np.finfo(float).max / 4 if high is None else high
    ends = sorted({low, high, *(value for value in thresholds if low < value < high)})
    return [*ends, *((start + end) / 2 for start, end in pairwise(ends))]


def compute_bounds(context: "EvaluationContext", expression: Expression) -> Bounds:
    value = context.evaluate_expression(expression)
    if value.is_complete or not is_bounded(context, expression):
        return Bounds(value.data, value.data)
    low, high = _derive_bounds(context, normalize_expression(expression))
    return Bounds(np.where(value.known, value.data, low), np.where(value.known, value.data, high))


def evaluate_extremum(context: "EvaluationContext", call: model.Call, strict: Column) -> Column:
    """Return `strict`, the result of `min` or `max`, filled in where the bounds coincide."""
    if strict.is_complete or not any(is_bounded(context, part) for part in call.arguments):
        return strict
    low, high = _derive_bounds(context, call)
    return Column(np.where(low == high, low, strict.data))


def refine_comparison(
    context: "EvaluationContext", test: model.Compare, strict: TernaryMask
) -> TernaryMask:
    """Return `strict`, the truth of `test`, decided also where the operands' bounds decide it."""
    if strict.is_binary or not (is_bounded(context, test.left) or is_bounded(context, test.right)):
        return strict
    left, right = context.get_bounds(test.left), context.get_bounds(test.right)
    holds = holds_throughout(test.operator, left, right)
    return TernaryMask(holds, ~holds_throughout(model.OPPOSITE[test.operator], left, right))


def holds_throughout(operator: str, left: Bounds, right: Bounds) -> Mask:
    if operator == "=":
        return holds_throughout("<=", left, right) & holds_throughout(">=", left, right)
    if operator == "!=":
        return holds_throughout("<", left, right) | holds_throughout(">", left, right)
    if operator in ("<", "<="):
        return compare_numbers(operator, left.high, right.low)
    return compare_numbers(operator, left.low, right.high)


def get_possible_lets(
    context: "EvaluationContext", name: str
) -> list[tuple[Rule, Expression, Mask]]:
    """Return each rule for `name` and its value, with the rows where it may give the value."""
    lets = [(r, value, context.get_applicability(r)) for r, value in context.rule_index.lets[name]]
    is_open = ~reduce(np.logical_or, (state.applies for _rule, _value, state in lets))
    return [
        (rule, normalize_expression(value), state.applies | (state.condition_unknown & is_open))
        for rule, value, state in lets
    ]


def _derive_bounds(context: "EvaluationContext", expression: Expression) -> Bounds:
    get_bounds = context.get_bounds
    match expression:
        case model.Name(name):
            lets = get_possible_lets(context, name)
            low, high = _join_bounds([(mask, get_bounds(value)) for _rule, value, mask in lets])
            # Where several rules apply and the name is unknown, they conflict.
            applying = (context.get_applicability(rule).applies for rule, _value, _mask in lets)
            is_conflict = np.count_nonzero([*applying], axis=0) > 1
            low[is_conflict] = high[is_conflict] = np.nan
            return Bounds(low, high)
        case model.IfElse(condition, then, otherwise):
            truth = context.evaluate_condition(condition)
            return _join_bounds(
                [(truth.is_not_false, get_bounds(then)), (~truth.is_true, get_bounds(otherwise))]
            )
        case model.Total(terms):
            return reduce(lambda a, b: _calculate_bounds("+", a, b), map(get_bounds, terms))
        case model.Arithmetic("+", left, right):
            return _calculate_bounds("+", get_bounds(left), get_bounds(right))
        case model.Arithmetic("-", left, right):
            return _calculate_bounds("-", get_bounds(left), Bounds(*get_bounds(right)[::-1]))
        case model.Arithmetic(operator, left, right) if scaling := get_scaling(expression):
            result = _calculate_bounds(operator, get_bounds(left), get_bounds(right))
            return result if scaling[1] > 0 else Bounds(*result[::-1])
        case model.Call("max", arguments):
            lows, highs = zip(*map(get_bounds, arguments), strict=True)
            return Bounds(reduce(np.fmax, lows), reduce(np.maximum, highs))
        case model.Call("min", arguments):
            lows, highs = zip(*map(get_bounds, arguments), strict=True)
            return Bounds(reduce(np.minimum, lows), reduce(np.fmin, highs))
        case model.Aggregate():
            return Bounds(*get_aggregate_bounds(expression, context.get_join(expression)))
    raise TypeError(f"{type(expression).__name__} has no bounds")


def _calculate_bounds(operator: str, left: Bounds, right: Bounds) -> Bounds:
    sides = zip(left, right, strict=True)
    return Bounds(*(calculate(operator, Column(a), Column(b)).data for a, b in sides))


def _join_bounds(alternatives: Sequence[tuple[Mask, Bounds]]) -> Bounds:
    """Return, for each row, the smallest interval that holds the alternatives whose mask is set."""
    low = reduce(np.minimum, (np.where(mask, item.low, np.inf) for mask, item in alternatives))
    high = reduce(np.maximum, (np.where(mask, item.high, -np.inf) for mask, item in alternatives))
    return Bounds(*(np.where(np.isinf(side), np.nan, side) for side in (low, high)))
