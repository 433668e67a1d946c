"""Aggregates over a join. The result is unknown where a missing fact could change it."""

import numpy as np

from casuist.rules.interpreter.joins import Join
from casuist.rules.interpreter.operations import compare
from casuist.rules.interpreter.ordered_aggregates import evaluate_ordered, find_incomplete_rows
from casuist.rules.interpreter.table_rows import to_keys
from casuist.rules.interpreter.truth import TernaryMask
from casuist.rules.model import Aggregate
from casuist.vocabulary.attributes import Attribute, Kind
from casuist.vocabulary.columns import UNKNOWN_CODE, Column, Floats, Mask

_SET_ATTRIBUTE = Attribute(name="", kind=Kind.SET)


def evaluate_aggregate(aggregate: Aggregate, join: Join) -> Column:
    if aggregate.order is not None:
        return evaluate_ordered(aggregate, join)
    if aggregate.function == "exists":
        is_not_false = join.to_outer_mask(join.truth.is_not_false) | join.incomplete
        return TernaryMask(join.to_outer_mask(join.truth.is_true), is_not_false).as_column()
    result = _aggregate_certain(aggregate, join)
    uncertain = join.to_outer_mask(find_uncertain_rows(aggregate, join, result))
    return result.set_unknown(join.incomplete | uncertain)


def find_uncertain_rows(aggregate: Aggregate, join: Join, result: Column | None = None) -> Mask:
    """Return the mask of the combinations whose unknown values could change the result."""
    truth = join.truth
    if aggregate.order is not None:
        return find_incomplete_rows(aggregate, join)
    if aggregate.value is None:
        return truth.unknown
    values = join.context.evaluate_expression(aggregate.value)
    uncertain = truth.unknown
    if neutral := {"min": ">=", "max": "<=", "only": "="}.get(aggregate.function):
        partial = _aggregate_certain(aggregate, join) if result is None else result
        uncertain = uncertain & ~compare(neutral, values, partial.take(join.owners)).is_true
    return uncertain | (truth.is_not_false & ~values.known)


def get_aggregate_bounds(aggregate: Aggregate, join: Join) -> tuple[Floats, Floats]:
    """Return the lower and the upper bound of `count`, `min` or `max`; NaN where there is none."""
    certain, unbounded = _aggregate_certain(aggregate, join).data, np.full(join.outer.size, np.nan)
    if aggregate.function == "min":
        return unbounded, certain
    if aggregate.value is not None:
        return certain, unbounded
    possible = np.bincount(join.owners[join.truth.is_not_false], minlength=join.outer.size)
    return certain, np.where(join.incomplete, unbounded, possible)


def _aggregate_certain(aggregate: Aggregate, join: Join) -> Column:
    size, counted = join.outer.size, join.truth.is_true
    if aggregate.value is None:
        return Column(np.bincount(join.owners[counted], minlength=size).astype(np.float64))
    values = join.context.evaluate_expression(aggregate.value)
    counted = counted & values.known
    owners, values = join.owners[counted], values.take(counted)
    if aggregate.function in ("all", "count"):
        value_sets: list[set[object]] = [set() for _ in range(size)]
        for owner, value in zip(owners.tolist(), to_keys(values), strict=True):
            value_sets[owner].update(value if isinstance(value, frozenset) else [value])
        if aggregate.function == "count":
            return Column(np.array([len(members) for members in value_sets], np.float64))
        return Column.of(_SET_ATTRIBUTE, map(frozenset, value_sets))
    if aggregate.function in ("sum", "mean"):
        order = np.argsort(values.data)  # Makes rounding independent of the row order.
        total = np.bincount(owners[order], values.data[order], size).astype(np.float64)
        with np.errstate(invalid="ignore"):
            count = np.bincount(owners, minlength=size)
            return Column(total if aggregate.function == "sum" else total / count)
    minimum, maximum = np.full(size, np.nan), np.full(size, np.nan)
    np.fmin.at(minimum, owners, values.data)
    np.fmax.at(maximum, owners, values.data)
    result = maximum if aggregate.function == "max" else minimum
    if aggregate.function == "only":
        result = np.where(compare("=", Column(minimum), Column(maximum)).is_true, minimum, np.nan)
    if values.levels is None:
        return Column(result)
    return Column(np.nan_to_num(result, nan=UNKNOWN_CODE).astype(np.int32), values.levels)
