"""An expression with its static type: kind, allowed values, unit and range."""

from dataclasses import dataclass
from functools import cache

from casuist.i18n import _
from casuist.rules.model import Constant, Expression, Name
from casuist.vocabulary.attributes import Attribute, Kind

Span = tuple[float, float]
FRACTION = "fraction"
"""The unit of a ratio. It converts to per cent, and is never shown."""


@dataclass(slots=True)
class TypedExpression:
    expression: Expression
    attribute: Attribute
    span: Span | None = None
    """The values that the declared limits of its inputs allow."""
    literal: bool = False
    """It is a number or a setting, which is converted to the unit of the other operand."""
    vague: bool = False
    """It contains a power with no unit of its own, such as `diameter ^ 1.9`."""
    is_product: bool = False
    """Its unit was computed from the units of its operands, and may not be simplified yet."""
    has_power: bool = False
    """One of its factors is a power of a value with a unit."""
    has_absolute_temperature: bool = False
    """One of its factors is a temperature that is not known to be a difference."""
    coefficients: tuple[float, ...] = ()
    """The magnitude of each unitless constant that multiplies it; the reciprocal if it divides."""
    named_coefficients: tuple[float, ...] = ()
    """The coefficients that are settings or named constants, whose values may change."""
    term_constants: tuple[float, ...] = ()
    """The coefficients of only some of its terms, and unitless offsets of a temperature."""
    applied_factors: tuple[float, ...] = ()
    """The conversion factors that simplification has already applied."""
    difference: bool = False
    """It is a temperature difference, which converts without the offset."""
    scale: float = 1.0
    """The product of the unitless literals that multiply it."""
    hundreds: int = 0
    """The net power of 100 among those literals."""
    per_cents: int = 0
    """The net number of percentages that multiply it as bare numbers."""

    @classmethod
    def from_attribute(cls, attribute: Attribute) -> "TypedExpression":
        low, high = attribute.minimum, attribute.maximum
        span = None if low is None or high is None else (low, high)
        return cls(Name(attribute.name), attribute, span)

    @property
    def kind(self) -> Kind:
        return self.attribute.kind

    @property
    def unit(self) -> str:
        return self.attribute.unit or ("°" if self.kind is Kind.ANGLE else "")

    @property
    def number(self) -> float | None:
        value = self.expression.value if isinstance(self.expression, Constant) else None
        return value if isinstance(value, float) else None


@cache
def make_attribute(kind: Kind, unit: str = "") -> Attribute:
    return Attribute(name="", kind=kind, unit=unit)


def make_literal(number: float, unit: str = "") -> TypedExpression:
    attribute = make_attribute(Kind.NUMBER, unit)
    return TypedExpression(Constant(number, unit), attribute, (number, number), literal=True)


def describe_kind(kind: Kind) -> str:
    words = {
        Kind.NUMBER: _("a number"),
        Kind.ANGLE: _("a number"),
        Kind.DATE: _("a date"),
        Kind.YES_NO: _("yes or no"),
        Kind.SET: _("a set of values"),
        Kind.TEXT: _("a piece of text"),
    }
    return words.get(kind) or _("a value from a list")
