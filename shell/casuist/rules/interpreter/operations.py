"""Arithmetic and comparison on columns, with the results that decimal arithmetic would give."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np

from casuist.rules.interpreter.truth import TernaryMask, get_constant_truth
from casuist.vocabulary.columns import (
    UNKNOWN_CODE,
    Column,
    Floats,
    Mask,
    Scalar,
    broadcast_scalar,
    get_constant_column,
    get_false_mask,
    get_true_mask,
    has_any,
)
from casuist.vocabulary.grouping import group_rows

TOLERANCE = 1e-13
"""The relative difference below which two numbers are equal."""

# For each binary exponent, the power of ten that keeps a float's 15 reliable digits.
_MIN_EXPONENT, _MAX_EXPONENT = -24, 49
_DIGITS = np.floor(np.arange(_MIN_EXPONENT, _MAX_EXPONENT + 1) * np.log10(2))
_SCALES = 10.0 ** (14 - _DIGITS)

_OPERATORS = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "^": np.power}
_WHITE_SPACE = re.compile(r"\s+")
_MAX_COMPARED_CODES, _MIN_PRUNED_LEVELS = 6, 1000


def create_constant(value: Scalar, size: int) -> Column:
    if isinstance(value, int | float):
        return Column(broadcast_scalar(np.float64(value), size))
    return Column(broadcast_scalar(np.int32(0), size), (value,))


def prune_levels(column: Column) -> Column:
    """Return `column` without unused levels, if it has very many (as a graph's column does)."""
    if column.levels is None or len(column.levels) < max(_MIN_PRUNED_LEVELS, len(column)):
        return column
    used, codes = np.unique(np.append(column.data, UNKNOWN_CODE), return_inverse=True)
    levels = tuple(column.levels[code] for code in used[1:].tolist())
    return Column((codes[:-1] - 1).astype(np.int32), levels)


def calculate(operator: str, left: Column, right: Column) -> Column:
    """Apply `operator` to each row. A result that is not finite is unknown.

    >>> calculate("-", create_constant(100000.3, 1), create_constant(100000.1, 1)).at(0)
    0.2
    """
    if (left.is_scalar and not left.is_complete) or (right.is_scalar and not right.is_complete):
        return get_constant_column(np.nan, None, len(left))
    if left.is_uniform and right.is_uniform:
        return calculate(operator, left.take(slice(1)), right.take(slice(1))).repeat(len(left))
    with np.errstate(all="ignore"):
        result = _OPERATORS[operator](left.data, right.data)
        if operator in "+-":
            # Subtraction cancels the leading digits and leaves the operands' rounding errors.
            _, exponent = np.frexp(np.maximum(np.abs(left.data), np.abs(right.data)))
            scale = _SCALES.take(exponent - _MIN_EXPONENT, mode="clip")
            out_of_range = (exponent <= _MIN_EXPONENT) | (exponent > _MAX_EXPONENT)
            roundable = ~out_of_range if out_of_range.any() else True
            np.divide(np.rint(result * scale), scale, out=result, where=roundable)
    result[np.isinf(result)] = np.nan
    if operator == "^":
        result[~(left.known & right.known)] = np.nan  # In IEEE 754, NaN ^ 0 is 1.
    return Column(result)


def compare_numbers(operator: str, left: Floats, right: Floats | float) -> Mask:
    """Compare within `TOLERANCE`. Where an operand is NaN, only `!=` is true."""
    if not isinstance(right, float) and right.strides == (0,) and len(right):
        right = float(right[0])
    if isinstance(right, float) and left.strides == (0,) and len(left) > 1:
        holds = compare_numbers(operator, left[:1], right)[0]
        return get_true_mask(len(left)) if holds else get_false_mask(len(left))
    margin = TOLERANCE * (abs(right) if isinstance(right, float) else np.abs(right))
    match operator:
        case "<":
            return left < right - margin
        case "<=":
            return left <= right + margin
        case ">":
            return left > right + margin
        case ">=":
            return left >= right - margin
    equal = (left >= right - margin) & (left <= right + margin)
    return equal if operator == "=" else ~equal


def compare_with_limit(operator: str, number: Column, limit: float) -> TernaryMask:
    if number.is_scalar and not number.is_complete:
        return get_constant_truth(None, len(number.data))
    return TernaryMask.from_mask(compare_numbers(operator, number.data, limit), number)


def compare(operator: str, left: Column, right: Column) -> TernaryMask:
    """Compare two numbers, or two values of one list by their order in it."""
    if (left.is_scalar and not left.is_complete) or (right.is_scalar and not right.is_complete):
        return get_constant_truth(None, len(left))
    if left.levels is not None and right.levels is not None:
        if operator in ("=", "!="):
            left, right = prune_levels(left), prune_levels(right)
        # The longer list is the attribute's own, where the other side is a constant.
        left = left.recode(max(left.levels or (), right.levels or (), key=len))
        right = right.recode(left.levels or ())
    return TernaryMask.from_mask(compare_numbers(operator, left.data, right.data), left, right)


def select_branch(condition: TernaryMask, then: Column, otherwise: Column) -> Column:
    """Evaluate if-then-else. It is unknown where `condition` is, unless both branches are equal."""
    result = then.where(condition.is_true, otherwise)
    if not has_any(condition.unknown):
        return result
    ambiguous = condition.unknown & ~compare("=", then, otherwise).is_true
    return result.set_unknown(ambiguous)


def one_of(
    subject: Column, values: frozenset[str], maybe: frozenset[str] = frozenset()
) -> TernaryMask:
    if subject.is_scalar:
        truth = None
        if subject.is_complete:
            level = [subject.at(0)]
            truth = bool(_find_codes(level, values)) or (
                None if _find_codes(level, maybe) else False
            )
        return get_constant_truth(truth, len(subject.data))
    subject = prune_levels(subject)
    levels = subject.levels or ()
    holds = TernaryMask.from_mask(match_codes(subject, _find_codes(levels, values)), subject)
    if broad_codes := _find_codes(levels, maybe):
        return TernaryMask(holds.is_true, holds.is_not_false | match_codes(subject, broad_codes))
    return holds


def is_member(value: Column, among: Column) -> TernaryMask:
    values, sets = value.levels or (), among.levels or ()
    firsts, inverse = group_rows([value.data, among.data], len(value))
    pairs = zip(value.data[firsts].tolist(), among.data[firsts].tolist(), strict=True)
    holds = [min(v, s) >= 0 and values[v] in sets[s] for v, s in pairs]
    return TernaryMask.from_mask(np.array(holds, np.bool_)[inverse], value, among)


def fold_text(text: str) -> str:
    """Normalize the case, the character width and each run of white space.

    >>> fold_text("ＯＩＬ\u3000 Leak")
    'oil leak'
    """
    return _WHITE_SPACE.sub(" ", unicodedata.normalize("NFKC", text).casefold())


def contains_text(subject: Column, part: Column) -> TernaryMask:
    firsts, inverse = group_rows([subject.data, part.data], len(subject))
    texts, parts = subject.levels or (), part.levels or ()
    pairs = zip(subject.data[firsts].tolist(), part.data[firsts].tolist(), strict=True)
    holds = [
        min(t, p) >= 0 and fold_text(str(parts[p])) in fold_text(str(texts[t])) for t, p in pairs
    ]
    return TernaryMask.from_mask(np.array(holds, np.bool_)[inverse], subject, part)


def match_codes(column: Column, codes: Sequence[int]) -> Mask:
    if not codes:
        return get_false_mask(len(column))
    if column.is_uniform:
        return (get_true_mask if column.data[0] in codes else get_false_mask)(len(column))
    if len(codes) > _MAX_COMPARED_CODES:
        table = np.zeros(len(column.levels or ()) + 1, np.bool_)
        table[list(codes)] = True
        return table.take(column.data)
    # For a few codes, comparisons are many times faster than a table lookup.
    matches: Mask = column.data == codes[0]
    for code in codes[1:]:
        matches |= column.data == code
    return matches


def _find_codes(levels: Sequence[Any], values: frozenset[str]) -> list[int]:
    if not values:
        return []
    return [
        code
        for code, level in enumerate(levels)
        if (level in values if isinstance(level, str) else not values.isdisjoint(level))
    ]
