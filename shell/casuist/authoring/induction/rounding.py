"""Round thresholds between observed values."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta

import numpy as np

from casuist.vocabulary.attributes import Attribute, Kind
from casuist.vocabulary.columns import Floats
from casuist.vocabulary.display import EPOCH

_MAX_INTERVALS = 256
_RELATIVE_TOLERANCE = 1e-12


@dataclass(frozen=True)
class Threshold:
    """Splits numbers into those below `value` and those above it."""

    value: float
    step: float
    """The coarsest round step of which `value` is a multiple. Larger is rounder."""
    is_strict: bool = False
    """Whether `value` itself belongs to the lower side."""

    @property
    def edge(self) -> float:
        """The lowest number of the upper side, allowing for floating-point error."""
        margin = abs(self.value) * _RELATIVE_TOLERANCE
        if self.is_strict:
            return math.nextafter(self.value + margin, math.inf)
        return self.value - margin

    @property
    def upper_operator(self) -> str:
        return ">" if self.is_strict else ">="

    @property
    def lower_operator(self) -> str:
        return "<=" if self.is_strict else "<"


def find_roundest(attribute: Attribute, low: float, high: float) -> Threshold:
    """Return the roundest threshold from `low` to `high`, both included; of several, the middle.

    >>> number = Attribute(name="x", kind=Kind.NUMBER)
    >>> [find_roundest(number, *ends).value for ends in ((14.2, 15.3), (0.61, 0.69), (-3, 8))]
    [15.0, 0.65, 0.0]
    """
    middle = (low + high) / 2
    candidates = _round_date(middle) if attribute.kind is Kind.DATE else _round_number(middle)
    if low <= 0 <= high and attribute.kind is not Kind.DATE:
        return Threshold(0.0, math.inf)
    return next((t for t in candidates if low <= t.value <= high), Threshold(high, 0.0))


def _round_number(number: float) -> Iterator[Threshold]:
    magnitude = min(math.ceil(math.log10(abs(number) or 1)), 300)
    for exponent in range(magnitude, max(magnitude - 12, -300), -1):
        for step in (10.0**exponent, 10.0**exponent / 2):
            yield Threshold(float(f"{math.floor(number / step + 0.5) * step:.12g}"), step)


def _round_date(days: float) -> Iterator[Threshold]:
    """Yield the nearest first day of a year, then of a month, then the nearest day."""
    for step, fields in ((365, {"month": 1, "day": 1}), (30, {"day": 1})):
        start = (EPOCH + timedelta(days=days + step / 2)).replace(**fields)
        yield Threshold(float((start - EPOCH).days), step)
    yield Threshold(float(round(days)), 1)


def list_thresholds(attribute: Attribute, numbers: Floats) -> list[Threshold]:
    """Return ascending round thresholds between the known `numbers`, or their quantiles."""
    ends = np.unique(known := numbers[np.isfinite(numbers)])
    if len(ends) > _MAX_INTERVALS:
        levels = np.linspace(0, 1, _MAX_INTERVALS + 1)
        ends = np.unique(np.quantile(known, levels, method="nearest"))
    pairs = zip(ends[:-1].tolist(), ends[1:].tolist(), strict=True)
    rounded = {t.value: t for t in (find_roundest(attribute, *pair) for pair in pairs)}
    return [
        Threshold(value, rounded[value].step, is_strict)
        for value in sorted(rounded)
        for is_strict in (False, True)
    ]
