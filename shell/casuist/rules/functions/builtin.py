"""The built-in functions. Like comparisons, they treat numbers as the decimals that were typed."""

from collections.abc import Callable
from functools import reduce

import numpy as np

from casuist.rules.functions.declaration import ALIKE, DATE, DEGREES, NUMBER, Function, Slot
from casuist.vocabulary.columns import Column, Floats
from casuist.vocabulary.units import scale_values


def _denoise(numbers: Floats) -> Floats:
    return scale_values(numbers, 1.0)


def _make_rounder(to_integer: Callable[[Floats], Floats]) -> Callable[..., Floats]:
    def round_digits(numbers: Floats, digits: Floats | float = 0.0) -> Floats:
        scale = 10.0 ** np.trunc(digits)
        return _denoise(to_integer(_denoise(numbers * scale)) / scale) + 0.0

    return round_digits


def _round_half_up(numbers: Floats) -> Floats:
    """Round half away from zero, as a spreadsheet does."""
    rounded: Floats = np.copysign(np.floor(np.abs(numbers) + 0.5), numbers)
    return rounded


def _mod(numbers: Floats, divisor: Floats) -> Floats:
    multiple = _denoise(np.floor(_denoise(numbers / divisor)) * divisor)
    size = np.abs(numbers) + np.abs(divisor)
    return _make_rounder(_round_half_up)(numbers - multiple, 12 - np.floor(np.log10(size)))


def _clamp(numbers: Floats, low: Floats, high: Floats) -> Floats:
    return np.where(low <= high, np.clip(numbers, low, high), np.nan)


def _sin(degrees: Floats) -> Floats:
    return np.asarray(np.round(np.sin(np.radians(degrees % 360)), 15) + 0.0, np.float64)


def _cos(degrees: Floats) -> Floats:
    return _sin(degrees + 90)


def _wrap_degrees(inverse: Callable[..., Floats]) -> Callable[..., Floats]:
    return lambda *numbers: _denoise(np.degrees(inverse(*map(_denoise, numbers))))


def _count_periods(days: Floats, step: str) -> Floats:
    whole_days = np.floor(np.nan_to_num(days)).clip(-1e9, 1e9).astype(np.int64)
    return whole_days.astype("M8[D]").astype(f"M8[{step}]").astype(np.float64)


def _get_day_number(days: Floats, step: str) -> Floats:
    first = _count_periods(days, step).astype(np.int64).astype(f"M8[{step}]").astype("M8[D]")
    day: Floats = np.floor(days) - first.astype(np.float64) + 1
    return day


def _count_months(start: Floats, end: Floats) -> Floats:
    early, late = np.minimum(start, end), np.maximum(start, end)
    months = _count_periods(late, "M") - _count_periods(early, "M")
    completed: Floats = np.sign(end - start) * (
        months - (_get_day_number(late, "M") < _get_day_number(early, "M"))
    )
    return completed + 0.0


def interpolate(at: Column, *points: Column) -> Column:
    """Interpolate linearly between `points` x, y, x, y… with rising x. Outside, it is unknown."""
    x, result = _denoise(at.data), np.full(len(at), np.nan)
    xs, ys = [p.data for p in points[::2]], [p.data for p in points[1::2]]
    with np.errstate(all="ignore"):
        for x0, y0, x1, y1 in zip(xs, ys, xs[1:], ys[1:], strict=False):
            result = np.where((x0 < x) & (x < x1), y0 + (y1 - y0) * (x - x0) / (x1 - x0), result)
    for x0, y0 in zip(xs, ys, strict=True):
        result = np.where(x == x0, y0, result)
    return Column(_denoise(result))


def _define(
    compute: Callable[..., Floats],
    *arguments: Slot,
    result: Slot = NUMBER,
    optional: int = 0,
    repeats: bool = False,
) -> Function:
    def compute_column(*columns: Column) -> Column:
        # A constant, such as the number of digits, is processed once and not per row.
        first, *others = columns
        return Column(
            compute(first.data, *(c.data[:1] if c.is_uniform else c.data for c in others))
        )

    return Function(compute_column, arguments, result, optional, repeats)


BUILT_IN = {
    "min": _define(lambda *xs: reduce(np.minimum, xs), ALIKE, ALIKE, result=ALIKE, repeats=True),
    "max": _define(lambda *xs: reduce(np.maximum, xs), ALIKE, ALIKE, result=ALIKE, repeats=True),
    "round": _define(_make_rounder(_round_half_up), ALIKE, NUMBER, result=ALIKE, optional=1),
    "floor": _define(_make_rounder(np.floor), ALIKE, NUMBER, result=ALIKE, optional=1),
    "ceil": _define(_make_rounder(np.ceil), ALIKE, NUMBER, result=ALIKE, optional=1),
    "abs": _define(np.abs, ALIKE, result=ALIKE),
    "mod": _define(_mod, ALIKE, ALIKE, result=ALIKE),
    "clamp": _define(_clamp, ALIKE, ALIKE, ALIKE, result=ALIKE),
    "sqrt": _define(np.sqrt, NUMBER),
    "exp": _define(np.exp, NUMBER),
    "ln": _define(np.log, NUMBER),
    "log10": _define(np.log10, NUMBER),
    "sin": _define(_sin, DEGREES),
    "cos": _define(_cos, DEGREES),
    "tan": _define(lambda degrees: _sin(degrees) / _cos(degrees), DEGREES),
    "asin": _define(_wrap_degrees(np.arcsin), NUMBER, result=DEGREES),
    "acos": _define(_wrap_degrees(np.arccos), NUMBER, result=DEGREES),
    "atan": _define(_wrap_degrees(np.arctan), NUMBER, result=DEGREES),
    "atan2": _define(_wrap_degrees(np.arctan2), ALIKE, ALIKE, result=DEGREES),
    "year": _define(lambda days: _count_periods(days, "Y") + 1970, DATE),
    "month": _define(lambda days: _count_periods(days, "M") % 12 + 1, DATE),
    "day": _define(lambda days: _get_day_number(days, "M"), DATE),
    "weekday": _define(lambda days: (np.floor(days) + 3) % 7 + 1, DATE),
    "day_of_year": _define(lambda days: _get_day_number(days, "Y"), DATE),
    "days_between": _define(lambda start, end: end - start, DATE, DATE, result=Slot(unit="d")),
    "months_between": _define(_count_months, DATE, DATE, result=Slot(unit="month")),
    "years_between": _define(
        lambda *days: np.trunc(_count_months(*days) / 12) + 0.0,
        DATE,
        DATE,
        result=Slot(unit="year"),
    ),
}

FUNCTION_ALIASES = {
    "ceiling": "ceil",
    "最小值": "min",
    "最大值": "max",
    "四舍五入": "round",
    "向下取整": "floor",
    "向上取整": "ceil",
    "绝对值": "abs",
    "余数": "mod",
    "限定": "clamp",
    "平方根": "sqrt",
    "年份": "year",
    "月份": "month",
    "相隔天数": "days_between",
    "相隔月数": "months_between",
    "相隔年数": "years_between",
    "今天": "today",
    "插值": "interpolate",
    "圆周率": "pi",
}
