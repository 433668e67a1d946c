"""Finds the unknown items of a point score that can still change a comparison."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, islice
from typing import NamedTuple

import numpy as np

from casuist.rules import model
from casuist.rules.interpreter.bounds import (
    Bounds,
    holds_throughout,
    is_bounded,
    normalize_expression,
)
from casuist.rules.interpreter.context import EvaluationContext
from casuist.rules.model import Expression
from casuist.vocabulary.columns import IndexArray, Mask, create_mask

_MAX_ITEMS = 200
_MAX_SUBTOTALS = 200
"""Past this many distinct subtotals, all remaining items count as relevant."""
_SUBTOTAL_DIGITS = 12
_ZERO = model.Constant(0.0)


class RelevantItems(NamedTuple):
    total: Expression
    limit: Expression
    items: list[tuple[Expression, Mask]]
    """Each item of `total` in the order written, with the rows in which it is relevant."""
    pruned_mask: Mask
    """The rows in which some item is not relevant."""


def find_relevant_items(
    context: EvaluationContext, test: model.Compare, mask: Mask
) -> RelevantItems | None:
    """Return the rows of `mask` in which each item of the score in `test` can change `test`.

    Only the rows in which `test` is unknown are searched. The result is None if `test`
    compares no score whose items differ in size.
    """
    sides = (
        (test.operator, test.left, test.right),
        (model.MIRRORED[test.operator], test.right, test.left),
    )
    for operator, score, limit in sides:
        if isinstance(score, model.Count) or not is_bounded(context, score):
            continue
        if not len(rows := np.flatnonzero(mask & context.evaluate_condition(test).unknown)):
            return None
        terms = list(islice(_iter_items(context, score), _MAX_ITEMS + 1))
        if not 1 < len(terms) <= _MAX_ITEMS:
            continue
        cache: dict[str, list[float]] = {}
        items = [(term, _list_points(context, term, cache)) for term in terms]
        if len({tuple(points) for _item, points in items}) < 2:
            continue
        # An item without a fixed list of points sorts last, and so stays an interval.
        items.sort(key=lambda pair: pair[1][0] - pair[1][-1] if pair[1] else np.inf)
        masks = _search_subtotals(
            operator,
            [(points, _take_bounds(context, item, rows)) for item, points in items],
            _take_bounds(context, limit, rows),
        )
        # Of equal items, the first is relevant in the most rows.
        pairs = list(zip((item for item, _points in items), masks, strict=True))
        relevant_masks = {item: create_mask(context.size, rows[m]) for item, m in reversed(pairs)}
        pruned_mask = create_mask(context.size, rows[~pairs[-1][1]])
        return RelevantItems(score, limit, [(t, relevant_masks[t]) for t in terms], pruned_mask)
    return None


def _take_bounds(context: EvaluationContext, number: Expression, rows: IndexArray) -> Bounds:
    return Bounds(*(side[rows] for side in context.get_bounds(number)))


def _iter_items(context: EvaluationContext, number: Expression) -> Iterator[Expression]:
    """Yield the terms whose sum is `number`, expanding formulas and tables that sum their rows."""
    parts: Sequence[Expression] = ()
    match normalized := normalize_expression(number):
        case model.Total() | model.Arithmetic("+"):
            parts = normalized.operands
        case model.IfElse(model.Or(tests), model.Total(terms), default) if default == _ZERO:
            is_table_sum = [term.operands[::2] for term in terms] == [(t, _ZERO) for t in tests]
            parts = terms if is_table_sum else ()
        case model.Name(name) if is_bounded(context, normalized):
            (_rule, formula), *others = context.rule_index.lets[name]
            parts = () if others else (formula,)
    if not parts:
        yield number
    for part in parts:
        yield from _iter_items(context, part)


def _list_points(
    context: EvaluationContext, item: Expression, cache: dict[str, list[float]]
) -> list[float]:
    """Return the values that `item` can have, ascending; empty unless all are constants."""
    match normalized := normalize_expression(item):
        case model.Constant(float(value)) if not np.isnan(value):
            return [value]
        case model.IfElse(_condition, then, otherwise):
            return _merge_points([_list_points(context, x, cache) for x in (then, otherwise)])
        case model.Name(name) if is_bounded(context, normalized):
            if name not in cache:
                lets = context.rule_index.lets[name]
                cache[name] = _merge_points([_list_points(context, x, cache) for _rule, x in lets])
            return cache[name]
    return []


def _merge_points(lists: Sequence[list[float]]) -> list[float]:
    return sorted({value for points in lists for value in points}) if all(lists) else []


def _search_subtotals(
    operator: str, items: Sequence[tuple[list[float], Bounds]], limit: Bounds
) -> Iterator[Mask]:
    """Yield the rows in which each item is relevant. `items` are in descending order of range.

    An item is relevant if some values of the larger items leave the comparison undecided.
    """
    remainders = accumulate(
        (bounds for _points, bounds in reversed(items)),
        lambda a, b: Bounds(a.low + b.low, a.high + b.high),
    )
    is_open = np.ones(len(limit.low), np.bool_)
    subtotals = {0.0: is_open}
    is_searching = True
    for (points, bounds), remainder in zip(items, reversed([*remainders]), strict=True):
        if is_searching:
            subtotals = dict(_iter_undecided(operator, subtotals, remainder, limit))
            is_open = np.logical_or.reduce([np.zeros_like(is_open), *subtotals.values()])
            is_searching = 0 < len(points) * len(subtotals) <= _MAX_SUBTOTALS
        yield is_open
        if is_searching:
            subtotals = _add_item(subtotals, points, bounds)


def _iter_undecided(
    operator: str, subtotals: dict[float, Mask], remainder: Bounds, limit: Bounds
) -> Iterator[tuple[float, Mask]]:
    for subtotal, is_reachable in subtotals.items():
        total = Bounds(subtotal + remainder.low, subtotal + remainder.high)
        is_decided = holds_throughout(operator, total, limit)
        is_decided = is_decided | holds_throughout(model.OPPOSITE[operator], total, limit)
        if (is_undecided := is_reachable & ~is_decided).any():
            yield subtotal, is_undecided


def _add_item(
    subtotals: dict[float, Mask], points: Sequence[float], bounds: Bounds
) -> dict[float, Mask]:
    """Return the subtotals that are reachable with one more item, each with its rows."""
    result: dict[float, Mask] = {}
    for value in points:
        is_possible = ~(bounds.low > value) & ~(bounds.high < value)
        for subtotal, is_reachable in subtotals.items():
            key = round(subtotal + value, _SUBTOTAL_DIGITS)
            result[key] = result.get(key, False) | (is_reachable & is_possible)
    return result
