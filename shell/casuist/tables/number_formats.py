"""Spreadsheet number formats (ECMA-376 part 1, 18.8.31), as far as they change a cell's meaning.

A format decides whether a number is a percentage, a quantity with a unit, a zero-padded code, a
date or a time. Rounding and thousands separators are not applied, so no digit is lost.
"""

import operator
import re
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import Literal

from casuist.vocabulary.units import is_unit

BUILT_IN_FORMATS = {
    **dict.fromkeys((9, 10, 67, 68), "0%"),
    **dict.fromkeys((14, 15, 16, 17, 22, *range(27, 32), 36, *range(50, 55), 57, 58), "yyyy-mm-dd"),
    **dict.fromkeys((18, 20, 32, 34, 55), "h:mm"),
    **dict.fromkeys((19, 21, 33, 35, 45, 47, 56), "h:mm:ss"),
    46: "[h]:mm:ss",
}
"""Equivalent codes for the format ids that a workbook may use without defining them."""

_TOKEN = re.compile(
    r'"[^"]*"?|\[[^]]*]?|[\\!_*].|general|g/通用格式|am/pm|e[-+]|.', re.IGNORECASE | re.DOTALL
)
_CONDITION = re.compile(r"\[(<>|[<>]=?|=) *(-?\d+(?:\.\d+)?)]")
_ELAPSED_TIME = re.compile(r"\[(h+|m+|s+)]")
_ISO_DURATION = re.compile(r"(-?)P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:(\d+(?:\.\d+)?)S)?")
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_PLACEHOLDERS = ("0", "#", "?", "general", "g/通用格式")
_EPOCH_1900 = datetime(1899, 12, 30)
_EPOCH_1904 = datetime(1904, 1, 1)
_FICTITIOUS_LEAP_DAY = 60
"""The serial number of 29 February 1900, which Excel counts."""
_MAX_SERIAL = 2_957_003
_MAX_DURATION_DAYS = 366
"""Above this, a number with a time-of-day format is a timestamp whose date is not displayed."""


@dataclass(frozen=True, slots=True)
class _Section:
    """One of the semicolon-separated parts of a format code."""

    kind: Literal["number", "percent", "padded", "date", "time", "duration"]
    condition: tuple[str, float] | None
    unit: str = ""
    shows_seconds: bool = False
    template: tuple[str | None, ...] = ()
    """For a padded number: literal texts, with None for each digit."""


def is_plain_format(code: str) -> bool:
    """Return whether the format `code` displays every number as a bare number."""
    if set("dhmsy") & set(_TOKEN.findall(code.lower())):  # Calamine would take it for a date.
        return False
    return all(section.kind == "number" and not section.unit for section in _parse_format(code))


def is_date_format(code: str) -> bool:
    """Return whether the format `code` displays every number as a date."""
    return all(section.kind == "date" for section in _parse_format(code))


def format_number(value: float, code: str, *, is_1904: bool = False) -> str:
    """Return the text of `value` under the format `code`, with dates in ISO 8601.

    >>> [format_number(0.57, code) for code in ("0%", "0.00_%", '0.00"%"', "h:mm")]
    ['57%', '0.57', '0.57%', '13:40:48']
    """
    section = _select_section(_parse_format(code), value)
    if section.kind == "percent":
        return f"{Decimal(f'{value:.15g}').scaleb(2):f}%"
    if section.kind == "padded" and value.is_integer():
        return _fill_template(section.template, int(value))
    if section.kind in ("date", "time", "duration") and abs(value) <= _MAX_SERIAL:
        elapsed = timedelta(milliseconds=round(value * 86_400_000))
        day_limit = _MAX_DURATION_DAYS if section.kind == "time" else 1
        if section.kind == "duration" or value < day_limit:
            return _format_duration(elapsed, section.shows_seconds)
        if is_1904:
            return _format_timestamp(_EPOCH_1904 + elapsed)
        return _format_timestamp(_EPOCH_1900 + elapsed + timedelta(value < _FICTITIOUS_LEAP_DAY))
    return repr(value).removesuffix(".0") + section.unit


def format_iso_value(text: str, code: str) -> str:
    """Return the text of a cell with the format `code` that stores an ISO 8601 value."""
    if duration := _ISO_DURATION.fullmatch(text):
        days, hours, minutes, seconds = (float(part or 0) for part in duration.groups()[1:])
        elapsed = timedelta(days, seconds, minutes=minutes, hours=hours)
        elapsed = -elapsed if duration[1] else elapsed
    else:
        timestamp = datetime.fromisoformat(text if text[4:5] == "-" else f"1899-12-30T{text}")
        if timestamp.date() not in (_EPOCH_1900.date(), _EPOCH_1900.date() + timedelta(1)):
            return _format_timestamp(timestamp.replace(tzinfo=None))
        elapsed = timestamp - timestamp.replace(hour=0, minute=0, second=0, microsecond=0)
    return _format_duration(elapsed, _parse_format(code)[0].shows_seconds)


@lru_cache(maxsize=1024)
def _parse_format(code: str) -> tuple[_Section, ...]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    # The fourth section, or one with @, formats text.
    numeric_sections = [tokens for tokens in sections[:3] if "@" not in tokens]
    return tuple(_parse_section(tokens) for tokens in numeric_sections or [[]])


def _parse_section(tokens: list[str]) -> _Section:
    match = next(filter(None, map(_CONDITION.fullmatch, tokens)), None)
    condition = (match[1], float(match[2])) if match else None
    symbols = [token.lower() for token in tokens]
    digit_indices = [index for index, symbol in enumerate(symbols) if symbol in _PLACEHOLDERS]
    if any(map(_ELAPSED_TIME.fullmatch, symbols)):
        return _Section("duration", condition, shows_seconds="s" in symbols)
    # In a date or time, digits are fractions of a second. Otherwise letters are an unquoted unit.
    is_temporal = not digit_indices or symbols[: digit_indices[0]][-2:] in (["s", "."], ["s", ","])
    if is_temporal and ("y" in symbols or "d" in symbols):
        return _Section("date", condition, shows_seconds="s" in symbols)
    if is_temporal and ("h" in symbols or "s" in symbols):
        return _Section("time", condition, shows_seconds="s" in symbols)
    if not digit_indices:
        return _Section("date" if {"m", "e", "a"} & set(symbols) else "number", condition)
    if "%" in symbols:
        return _Section("percent", condition)
    if symbols.count("0") > 1 and not {".", ",", "/", "e+", "e-"} & set(symbols):
        template = (None if t == "0" else _get_literal(t) for t in tokens if t not in "#?")
        return _Section("padded", condition, template=tuple(template))
    # After a scaling comma, the suffix starts with that comma and so is not a unit.
    suffix = "".join(map(_get_literal, tokens[digit_indices[-1] + 1 :])).rstrip(") ")
    return _Section("number", condition, suffix if suffix and is_unit(suffix.strip()) else "")


def _get_literal(token: str) -> str:
    if token[0] in "[_*":  # A color or locale, or padding as wide as the next character.
        return ""
    return token.strip('"') if token[0] == '"' else token[-1]


def _select_section(sections: tuple[_Section, ...], value: float) -> _Section:
    defaults = ((">" if len(sections) == 3 else ">=", 0.0), ("<", 0.0))
    for section, default in zip(sections[:-1], defaults, strict=False):
        comparison, threshold = section.condition or default
        if _COMPARISONS[comparison](value, threshold):
            return section
    return sections[-1]


def _fill_template(template: tuple[str | None, ...], value: int) -> str:
    width = template.count(None)
    digits = str(abs(value)).zfill(width)
    first_length = len(digits) - width + 1
    groups = iter([digits[:first_length], *digits[first_length:]])
    text = "".join(next(groups) if part is None else part for part in template).strip()
    return "-" + text.strip("-()") if value < 0 else text


def _format_timestamp(timestamp: datetime) -> str:
    if timestamp.time() == time():
        return timestamp.date().isoformat()
    return timestamp.isoformat(" ", "milliseconds" if timestamp.microsecond else "seconds")


def _format_duration(elapsed: timedelta, shows_seconds: bool) -> str:
    minutes, milliseconds = divmod(round(abs(elapsed).total_seconds() * 1000), 60_000)
    text = f"{'-' if elapsed.days < 0 else ''}{minutes // 60:02}:{minutes % 60:02}"
    if milliseconds or shows_seconds:
        text += f":{milliseconds / 1000:06.3f}".removesuffix(".000")
    return text
