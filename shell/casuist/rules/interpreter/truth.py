"""Kleene three-valued logic on row masks."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from casuist.vocabulary.attributes import NO, YES
from casuist.vocabulary.columns import (
    UNKNOWN_CODE,
    Column,
    IndexArray,
    Mask,
    get_constant_column,
    get_false_mask,
    get_true_mask,
    has_all,
    has_any,
)

_YES_NO_LEVELS = (NO.name, YES.name)


def take_mask(mask: Mask, rows: IndexArray | None) -> Mask:
    """Return `mask` at `rows`, or all of it if `rows` is None."""
    if rows is None:
        return mask
    if not has_any(mask):
        return get_false_mask(len(rows))
    return get_true_mask(len(rows)) if has_all(mask) else mask.take(rows)


@dataclass(slots=True, eq=False)  # Not frozen, which would triple the cost of creating one.
class TernaryMask:
    """A truth value for each row: true, false or unknown. It is never modified.

    If no row is unknown, both masks are the same array, which halves the work.
    """

    is_true: Mask
    is_not_false: Mask
    is_constant: bool = False
    """Whether it comes from `get_constant_truth`, so that operations need not read the masks."""
    constant: bool | None = None
    """The value of every row if `is_constant`, with None for unknown."""
    _unknown: Mask | None = None

    @classmethod
    def from_mask(cls, holds: Mask, *operands: Column) -> "TernaryMask":
        """Return `holds`, made unknown wherever one of `operands` is unknown."""
        size = len(holds)
        is_true = is_not_false = holds
        for operand in operands:
            if not operand.is_complete:
                if operand.is_scalar:
                    return get_constant_truth(None, size)
                is_true, is_not_false = is_true & operand.known, is_not_false | ~operand.known
        if size == 1 or is_true is get_false_mask(size) or is_true is get_true_mask(size):
            return get_constant_truth(bool(size) and holds.item(0), size)
        return cls(is_true, is_not_false)

    @classmethod
    def combine(
        cls, operator: np.ufunc, parts: Sequence["TernaryMask"], size: int
    ) -> "TernaryMask":
        """Combine `parts` with `operator`: `np.logical_and` or `np.logical_or`."""
        neutral = operator is np.logical_and
        varying, unknown, is_binary = [], None, True
        for part in parts:
            if not part.is_constant:
                varying.append(part)
                is_binary = is_binary and part.is_true is part.is_not_false
            elif part.constant is None:
                unknown, is_binary = part, False
            elif part.constant is not neutral:
                return part
        if unknown:
            varying.append(unknown)
        if len(varying) < 2:
            return varying[0] if varying else get_constant_truth(neutral, size)
        first, second, *others = varying
        is_true = is_not_false = operator(first.is_true, second.is_true)
        for part in others:
            operator(is_true, part.is_true, is_true)
        if not is_binary:
            is_not_false = operator(first.is_not_false, second.is_not_false)
            for part in others:
                operator(is_not_false, part.is_not_false, is_not_false)
        return cls(is_true, is_not_false)

    @property
    def is_binary(self) -> bool:
        return self.is_true is self.is_not_false

    @property
    def unknown(self) -> Mask:
        if self._unknown is None:
            if self.is_true is self.is_not_false:
                self._unknown = get_false_mask(len(self.is_true))
            else:
                self._unknown = self.is_true ^ self.is_not_false
        return self._unknown

    def __invert__(self) -> "TernaryMask":
        if self.is_constant:
            value = None if self.constant is None else not self.constant
            return get_constant_truth(value, len(self.is_true))
        is_true = ~self.is_not_false
        return TernaryMask(is_true, is_true if self.is_binary else ~self.is_true)

    def take(self, rows: IndexArray | None) -> "TernaryMask":
        if rows is None:
            return self
        if self.is_constant:
            return get_constant_truth(self.constant, len(rows))
        is_true = take_mask(self.is_true, rows)
        is_not_false = is_true if self.is_binary else take_mask(self.is_not_false, rows)
        return TernaryMask(is_true, is_not_false)

    def as_column(self) -> Column:
        if self.is_constant:
            code = UNKNOWN_CODE if self.constant is None else int(self.constant)
            return get_constant_column(code, _YES_NO_LEVELS, len(self.is_true))
        codes = self.is_true.view(np.int8)
        if not self.is_binary:
            codes = codes + np.int8(UNKNOWN_CODE) * self.unknown.view(np.int8)
        return Column(codes.astype(np.int32), _YES_NO_LEVELS)


@lru_cache(maxsize=96)
def get_constant_truth(value: bool | None, size: int) -> TernaryMask:
    """Return the shared truth that is `value` in all `size` rows, with None for unknown."""
    no_rows, all_rows = get_false_mask(size), get_true_mask(size)
    if value is None:
        return TernaryMask(no_rows, all_rows, True, None, all_rows)
    mask = all_rows if value else no_rows
    return TernaryMask(mask, mask, True, value, no_rows)


@dataclass(slots=True, eq=False)
class RuleApplicability:
    """Whether a rule applies in each row, taking its exceptions into account."""

    applies: Mask
    condition_unknown: Mask
    """The condition is unknown, and no exception is true."""
    exception_unknown: Mask
    """The rule applies, but an exception is unknown."""
    defeated: Mask
    """The condition is true or unknown, but an exception is true."""

    @classmethod
    def from_truth(
        cls, condition: TernaryMask, exception: TernaryMask | None
    ) -> "RuleApplicability":
        if exception is None or exception.constant is False:
            no_rows = get_false_mask(len(condition.is_true))
            return cls(condition.is_true, condition.unknown, no_rows, no_rows)
        undefeated = ~exception.is_true
        return cls(
            applies=condition.is_true & undefeated,
            condition_unknown=condition.unknown & undefeated,
            exception_unknown=condition.is_true & exception.unknown,
            defeated=condition.is_not_false & exception.is_true,
        )

    def take(self, rows: IndexArray | None) -> "RuleApplicability":
        if rows is None:
            return self
        masks = (self.applies, self.condition_unknown, self.exception_unknown, self.defeated)
        return RuleApplicability(*(take_mask(mask, rows) for mask in masks))
