"""Axes: the values that rules test, partitioned into cells that no rule distinguishes."""

import math
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, TypeAlias

from casuist.rules.interpreter.operations import fold_text
from casuist.storage.caching import cached_property
from casuist.vocabulary.attributes import Attribute, Kind

UNKNOWN = 1
"""The bit of the first cell of an axis, which represents an unknown value."""
OTHER = "something_else"
"""Represents every value of an open list that no rule mentions."""


@dataclass(frozen=True, eq=False, slots=True)
class AxisTest:
    """An atomic test of a known value: `in` a set, a comparison, `contains` or `known`."""

    axis: "Axis"
    operator: str
    operand: Any = None


@dataclass(frozen=True, eq=False, slots=True)
class All:
    parts: tuple["Term", ...]


@dataclass(frozen=True, eq=False, slots=True)
class Not:
    part: "Term"


Term: TypeAlias = AxisTest | All | Not
"""A two-valued formula over cells, such as "this condition is known to be false"."""

TRUE = All(())
FALSE = Not(TRUE)


def negate(term: Term) -> Term:
    return term.part if isinstance(term, Not) else Not(term)


def join_and(terms: Iterable[Term]) -> Term:
    parts = tuple(term for term in terms if term is not TRUE)
    if any(isinstance(part, Not) and part.part is TRUE for part in parts):
        return FALSE
    return parts[0] if len(parts) == 1 else All(parts) if parts else TRUE


def join_or(terms: Iterable[Term]) -> Term:
    return negate(join_and(map(negate, terms)))


@dataclass(eq=False)
class Axis:
    """Tests add thresholds and values to an axis. The first access to `cells` fixes them."""

    attribute: Attribute | None = None
    """The input that the axis represents, if any."""
    member: str | None = None
    """For a set or a text, the member or substring whose presence the axis represents."""
    is_numeric: bool = False
    values: dict[Hashable, None] = field(default_factory=dict)
    reads: frozenset[str] | None = None
    """For an opaque expression, the names that it depends on."""
    reasons: Mapping[Hashable, Term] | None = None
    """For a derived value, the term that each of its values requires."""

    def test_number(self, operator: str, number: float) -> AxisTest:
        self.values[number] = None
        return AxisTest(self, operator, number)

    def test_values(self, values: Iterable[Hashable]) -> AxisTest:
        return AxisTest(self, "in", tuple(values))

    def test_substring(self, part: str) -> AxisTest:
        """Return the test that the value is a listed text that contains the folded `part`."""
        return AxisTest(self, "contains", part)

    @cached_property
    def known(self) -> AxisTest:
        return AxisTest(self, "known")

    @cached_property
    def cells(self) -> list[Any]:
        """None, then the values; for a number, alternating open intervals and thresholds."""
        if not self.is_numeric:
            return [None, *self.values]
        low, high = self._limits
        ends = sorted({-math.inf, math.inf, low, high, *self.values})  # type: ignore[type-var]
        return [None, *(cell for a, b in pairwise(ends) for cell in ((a, b), (b, b)))][:-1]

    @cached_property
    def valid_mask(self) -> int:
        if not self.is_numeric:
            return (1 << len(self.cells)) - 1
        spans = enumerate(self.cells[1:], 1)
        return UNKNOWN | sum(1 << index for index, span in spans if self._is_valid_cell(*span))

    def get_mask(self, test: AxisTest) -> int:
        known = (1 << len(self.cells)) - 2
        if test.operator == "known":
            return known
        if test.operator == "contains":
            texts = (text for text in self.cells[1:] if text != OTHER)
            return sum(self._bits[text] for text in texts if test.operand in fold_text(text))
        if test.operator == "in":
            return sum({self._bits.get(value, 0) for value in test.operand})
        equal = self._bits[test.operand, test.operand]
        below = equal - 2
        masks = {"<": below, "<=": below | equal, "=": equal}
        if test.operator in masks:
            return masks[test.operator]
        return known ^ masks[{">=": "<", ">": "<=", "!=": "="}[test.operator]]

    def get_cells(self, mask: int) -> list[Any]:
        return [self.cells[n] for n, bit in enumerate(f"{mask:b}"[::-1]) if bit == "1"]

    def split_runs(self, mask: int) -> Iterator[int]:
        while mask:
            run = mask & ~(mask + (mask & -mask))
            yield run
            mask ^= run

    @cached_property
    def _bits(self) -> dict[Any, int]:
        return {cell: 1 << index for index, cell in enumerate(self.cells)}

    @cached_property
    def _limits(self) -> tuple[float, float]:
        if self.attribute is None:
            return -math.inf, math.inf
        low = -math.inf if self.attribute.minimum is None else self.attribute.minimum
        high = math.inf if self.attribute.maximum is None else self.attribute.maximum
        return (max(low, 0.0), min(high, 360.0)) if self._is_circular else (low, high)

    @property
    def _is_circular(self) -> bool:
        attribute = self.attribute
        return bool(attribute and attribute.kind is Kind.ANGLE and (attribute.minimum or 0) >= 0)

    def _is_valid_cell(self, start: float, end: float) -> bool:
        low, high = self._limits
        if start < low or end > high or (self._is_circular and start >= 360):
            return False
        if self.attribute and self.attribute.kind is Kind.DATE and math.isfinite(end - start):
            return start.is_integer() if start == end else math.floor(start) + 1 < end
        return True
