"""Formats values for display and for JSON."""

import reprlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import date, datetime, timedelta
from typing import Any

from casuist.i18n import _, current_language, join_phrases, join_words, select_language
from casuist.vocabulary.attributes import Attribute, Kind
from casuist.vocabulary.units import convert

EPOCH = date(1970, 1, 1)
_SHORT_REPR = reprlib.Repr()
_SHORT_REPR.maxstring = 80
_display_units: ContextVar[Callable[[Attribute], str] | None] = ContextVar("units", default=None)
_CHINESE_UNITS = {
    symbol: word
    for word, symbols in {
        "毫米": "mm", "厘米": "cm", "米": "m", "千米": "km", "海里": "NM nmi", "英里": "mi",
        "平方厘米": "cm2 cm²", "平方米": "m2 m²", "平方千米": "km2 km²", "公顷": "ha hm2 hm²",
        "亩": "mu", "立方厘米": "cm3 cm³", "立方米": "m3 m³", "升": "l L", "毫升": "ml mL",
        "毫克": "mg", "克": "g", "千克": "kg", "吨": "t", "帕": "Pa", "百帕": "hPa", "千帕": "kPa",
        "秒": "s", "分钟": "min", "小时": "h hour hours", "天": "d day days", "周": "week weeks",
        "个月": "month months", "年": "yr year years", "度": "deg", "°C": "degC", "节": "kn",
        "株": "stem stems plant plants", "千瓦": "kW", "千瓦时": "kWh",
    }.items()
    for symbol in symbols.split()
}  # fmt: skip


def format_repr(instance: object, **fields: Any) -> str:
    """Return a one-line `repr` of `instance` with `fields`, abbreviated and without any None.

    >>> format_repr(EPOCH, name="a", note=None, rows=list(range(100)))
    "<date name='a', rows=[0, 1, 2, 3, 4, 5, ...]>"
    """
    texts = (f"{n}={_SHORT_REPR.repr(value)}" for n, value in fields.items() if value is not None)
    return f"<{type(instance).__name__} {', '.join(texts)}>"


def format_number(number: float, digits: int = 12) -> str:
    """Format `number` to `digits` significant digits, which hides floating-point error.

    >>> format_number(0.8 - 0.6), format_number(1500000.0), format_number(12345.678, digits=4)
    ('0.2', '1500000', '12346')
    >>> format_number(999.7, digits=3)
    '1000'
    """
    is_long = abs(number) >= 10**digits - 0.5  # It would round to a number with an exponent.
    return f"{number:.0f}" if is_long else f"{number + 0.0:.{digits}g}"


def to_json_value(attribute: Attribute, value: Any) -> Any:
    """Return `value` as a JSON value that `read_value` parses back to the same scalar."""
    if value is None:
        return None
    if attribute.kind is Kind.DATE:
        return (EPOCH + timedelta(days=value)).isoformat()
    if attribute.kind is Kind.YES_NO and value in attribute.levels:
        return value == "yes"
    if isinstance(value, float):
        rounded = float(f"{value:.15g}")
        return int(rounded) if rounded.is_integer() else rounded
    if isinstance(value, tuple):
        return [to_json_value(attribute, item) for item in value]
    return sorted(value) if isinstance(value, frozenset) else value


@contextmanager
def use_display_units(get_unit: Callable[[Attribute], str]) -> Iterator[None]:
    """Make `format_value` convert each number to the unit `get_unit` returns, in this thread."""
    token = _display_units.set(get_unit)
    try:
        yield
    finally:
        _display_units.reset(token)


def format_unit(unit: str) -> str:
    """Return `unit` as the current language writes it. An unlisted unit keeps its spelling."""
    if current_language() != "zh":
        return unit
    return "/".join(_CHINESE_UNITS.get(part, part) for part in unit.split("/"))


def format_value(attribute: Attribute, value: Any, digits: int = 6) -> str:
    """Format `value` in the current language, with its unit."""
    if value is None:
        return _("unknown")
    if attribute.kind is Kind.DATE:
        return str(to_json_value(attribute, value))
    if isinstance(value, float):
        if attribute.kind is Kind.ANGLE:
            # A compass direction has three digits before the point; a signed angle is not padded.
            whole, point, fraction = format_number(value, digits).partition(".")
            is_direction = (attribute.minimum or 0) >= 0 and whole.isdigit()
            return f"{whole.zfill(3) if is_direction else whole}{point}{fraction}°"
        unit = attribute.unit
        if unit and (get_unit := _display_units.get()):
            unit = get_unit(attribute)
            value = convert(value, attribute.unit, unit)
        space = "" if unit in ("%", "°") and current_language() == "zh" else " "
        return f"{format_number(value, digits)}{space}{format_unit(unit)}".rstrip()
    if isinstance(value, frozenset):
        return join_words(format_value(attribute, member) for member in sorted(value)) or _("none")
    if not isinstance(value, str):
        return str(value)
    listed = attribute.by_name.get(value) or attribute.value_names.get(value)
    return listed.title if listed else str(value)


def format_source(source: str, unverified: bool) -> str:
    """Format the `source` of a rule or fact, marking it if it is `unverified`.

    >>> format_source("Manual, 4.2", unverified=True), format_source("", unverified=False)
    ('Manual, 4.2, unverified', '')
    """
    # The graph joins the sources of a repeated fact with a vertical bar.
    text = " | ".join(map(select_language, source.split(" | ")))
    return join_phrases([*text.split(", "), _("unverified") if unverified else ""])


def local_time(time: datetime | None) -> str:
    return f"{time.astimezone():%Y-%m-%d %H:%M}" if time else ""
