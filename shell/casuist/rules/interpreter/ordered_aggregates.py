"""`first`, `last` and `slope`: aggregates whose rows are ordered by a value, never by position."""

import numpy as np

from casuist.rules.interpreter.joins import Join
from casuist.rules.interpreter.operations import calculate, compare_numbers
from casuist.rules.model import Aggregate
from casuist.vocabulary.columns import UNKNOWN_CODE, Column, Floats, IndexArray, Mask
from casuist.vocabulary.units import scale_values


def evaluate_ordered(aggregate: Aggregate, join: Join) -> Column:
    values, keys = _evaluate_operands(aggregate, join)
    relevant = find_relevant_rows(aggregate, join)
    is_unknown = join.incomplete | join.to_outer_mask(relevant & ~values.known)
    if aggregate.function == "slope":
        is_certain = join.truth.is_true & keys.known & values.known
        owners, size = join.owners[is_certain], join.outer.size
        slopes = _fit_slopes(owners, keys.data[is_certain], values.data[is_certain], size)
        return Column(slopes).set_unknown(is_unknown | join.to_outer_mask(relevant & ~is_certain))
    # The result is known if some row exists, and all that may be the first (or last) agree.
    low = _reduce_by_owner(np.fmin, join, values.data, relevant)
    high = _reduce_by_owner(np.fmax, join, values.data, relevant)
    is_unknown |= ~compare_numbers("=", low, high) | ~join.to_outer_mask(join.truth.is_true)
    if values.levels is None:
        return Column(np.where(is_unknown, np.nan, low))
    return Column(np.where(is_unknown, UNKNOWN_CODE, low).astype(np.int32), values.levels)


def find_relevant_rows(aggregate: Aggregate, join: Join) -> Mask:
    """Return the mask of the combinations that contribute to the result, or may do so."""
    if aggregate.function == "slope":
        return join.truth.is_not_false
    keys = _evaluate_operands(aggregate, join)[1]
    ranks = np.where(keys.known, keys.data, np.nan) * (1 if aggregate.function == "first" else -1)
    best = _reduce_by_owner(np.fmin, join, ranks, join.truth.is_true)
    return join.truth.is_not_false & ~compare_numbers(">", ranks, best[join.owners])


def find_incomplete_rows(aggregate: Aggregate, join: Join) -> Mask:
    """Return the mask of the relevant combinations whose filter, key or value is unknown."""
    values, keys = _evaluate_operands(aggregate, join)
    return find_relevant_rows(aggregate, join) & ~(join.truth.is_true & keys.known & values.known)


def _evaluate_operands(aggregate: Aggregate, join: Join) -> tuple[Column, Column]:
    assert aggregate.value is not None
    assert aggregate.order is not None
    evaluate = join.context.evaluate_expression
    return evaluate(aggregate.value), evaluate(aggregate.order)


def _reduce_by_owner(operator: np.ufunc, join: Join, numbers: Floats, mask: Mask) -> Floats:
    result = np.full(join.outer.size, np.nan)
    operator.at(result, join.owners[mask], numbers[mask])
    return result


def _fit_slopes(owners: IndexArray, xs: Floats, ys: Floats, size: int) -> Floats:
    """Return the least-squares slope for each owner; NaN without two distinct `xs`."""
    order = np.lexsort((ys, xs))  # Makes rounding independent of the row order.
    owners = owners[order]

    def shift_to_zero(numbers: Floats) -> Floats:
        origins = np.full(size, np.nan)
        np.fmin.at(origins, owners, numbers)
        return calculate("-", Column(numbers), Column(origins[owners])).data

    def sum_by_owner(numbers: Floats) -> Floats:
        return np.bincount(owners, numbers, size).astype(np.float64)

    def compute_covariation(first: Floats, second: Floats) -> Column:
        products = np.bincount(owners, minlength=size) * sum_by_owner(first * second)
        return calculate("-", Column(products), Column(sum_by_owner(first) * sum_by_owner(second)))

    with np.errstate(all="ignore"):
        xs, ys = shift_to_zero(xs[order]), shift_to_zero(ys[order])
        slopes = calculate("/", compute_covariation(xs, ys), compute_covariation(xs, xs))
    return scale_values(slopes.data, 1.0)
