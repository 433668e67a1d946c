"""Parses user input into the scalar value of an attribute."""

import json
import math
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from numbers import Real
from typing import Any

import numpy as np

from casuist.i18n import _
from casuist.identifiers import fold, suggest_name
from casuist.vocabulary.attributes import NO, YES, Attribute, Kind, Value
from casuist.vocabulary.columns import Scalar
from casuist.vocabulary.display import EPOCH, format_number, format_unit
from casuist.vocabulary.notation import (
    EMPTY_TOKENS,
    NULL_TOKENS,
    ParseOptions,
    ValueParseError,
    clean_text,
    parse_date,
    parse_hours,
    split_number,
)
from casuist.vocabulary.units import comparable, convert, is_unit

__all__ = ["ParseOptions", "ValueParseError"]  # Re-exported.

_DEFAULTS = ParseOptions()
_SPREADSHEET_ERROR = re.compile(r"#(?:DIV/0|VALUE|REF|NUM|NULL|SPILL|CALC)!|#NAME\?|Err:5\d\d")
_MEMBER_SEPARATOR = re.compile(r"[,;|、，；\n]")
_WEAK_SEPARATOR = re.compile(r"[\s/+&]+")
_DEGREES_AND_MINUTES = re.compile(r"(-?)(\d+)[°度] ?([\d.]+)['′分](?: ?([\d.]+)(?:\"|′′|秒))?")
_NOT_DETECTED = re.compile(r"n\.?d\.?|bdl|not detected|未检出|< ?(?:lod|检出限)", re.IGNORECASE)
_BELOW_LIMIT = re.compile(r"< ?(\d.*)|([\d.]+)L")
_COMPASS = {
    point: 45.0 * index
    for points in ("n ne e se s sw w nw", "北 东北 东 东南 南 西南 西 西北")
    for index, point in enumerate(points.split())
}


def read_value(
    attribute: Attribute, raw: Any, options: ParseOptions = _DEFAULTS, *, check_limits: bool = True
) -> Scalar | None:
    """Parse `raw`, a string or Python value, for `attribute`. Return None if it is unknown.

    Without `check_limits`, as for a bound in a rule, a number may lie outside the declared limits,
    and an angle of 360 stays 360.

    >>> area = Attribute(name="area", kind=Kind.NUMBER, unit="ha")
    >>> read_value(area, "４５亩"), read_value(area, "n/a")
    (3.0, None)
    """
    if isinstance(raw, np.generic | np.ndarray):
        raw = raw.tolist()
    if attribute.kind is Kind.SET and isinstance(raw, list | tuple | set | frozenset):
        return _parse_members(attribute, raw, options)
    text = to_text(raw)
    if text is None or (options.null_tokens and fold(text) in options.null_tokens):
        return None
    if attribute.kind is Kind.SET:
        return _parse_set(attribute, text, options)
    if not attribute.kind.is_numeric:
        return _parse_category(attribute, text)
    if fold(clean_text(text)) in NULL_TOKENS or fold(text) in EMPTY_TOKENS:
        return None
    if attribute.kind is Kind.DATE:
        return float((parse_date(text, options.date_order, options.first_year) - EPOCH).days)
    if (limit := attribute.max_detection_limit) and (
        non_detect := _parse_non_detect(attribute, clean_text(text), limit, options)
    ) is not None:
        return non_detect
    number = _parse_number(attribute, text, options if isinstance(raw, str) else _DEFAULTS)
    if check_limits:
        return validate_range(attribute, number)
    return number if number == 360 else _wrap_angle(attribute, number)


def to_text(raw: Any) -> str | None:
    """Return `raw` as a user would type it, or None if it is null."""
    if raw is None or isinstance(raw, str):
        return raw
    if isinstance(raw, np.generic | np.ndarray):
        return to_text(raw.tolist())
    if isinstance(raw, bool):
        return str(raw).lower()
    if isinstance(raw, Real | datetime | timedelta) and raw != raw:
        return None
    if isinstance(raw, float):
        return repr(raw).removesuffix(".0")
    if isinstance(raw, datetime) and raw.time() == time():
        return raw.date().isoformat()
    if isinstance(raw, date):
        return str(raw)
    if isinstance(raw, timedelta):
        sign = "-" if raw < timedelta() else ""
        hours, remainder = divmod(abs(raw), timedelta(hours=1))
        return f"{sign}{hours}{str(remainder).removeprefix('0')}"
    if isinstance(raw, set | frozenset):
        raw = sorted(raw, key=str)
    if isinstance(raw, list | tuple | dict):
        return json.dumps(raw, ensure_ascii=False, default=to_text)
    return str(raw)


def validate_range(attribute: Attribute, number: float) -> float:
    """Return `number`, wrapped if it is an angle. Raise if it is outside the declared limits."""
    low, high = attribute.minimum, attribute.maximum
    text = format_number(number)
    if low is not None and number < low:
        message = _("{value} is below the minimum, {limit}", value=text, limit=format_number(low))
        raise ValueParseError(message)
    if high is not None and number > high:
        message = _("{value} is above the maximum, {limit}", value=text, limit=format_number(high))
        per_cent = high <= 1 < number <= 100
        hint = _("it looks like per cent: write {value}%", value=text) if per_cent else ""
        raise ValueParseError(message, hint)
    return _wrap_angle(attribute, number)


def find_conversion(attribute: Attribute, unit: str) -> tuple[str, str] | None:
    """Return the source and target units for an amount of `attribute` given in `unit`."""
    target = attribute.unit or ("°" if attribute.kind is Kind.ANGLE else "")
    if comparable(unit, target):
        return unit, target
    # A bare 万 or 亿 multiplies the base unit: 万 is 万元 for an attribute in 元, 万元 or 亿元.
    base = target.lstrip("万亿")
    has_other_multiplier = base.startswith(("十", "百", "千")) and not is_unit(base)
    if unit in ("万", "亿") and not has_other_multiplier and comparable(unit + base, target):
        return unit + base, target
    if unit in ("°", "度") and comparable(target, "°C"):
        return target, target
    if not target and comparable(unit, "%"):
        maximum = attribute.maximum or (attribute.seen[1] if attribute.seen else 1)
        if maximum <= 2:
            return unit, "fraction"
        if 10 <= maximum <= 100:
            return unit, "%"
    return None


def _parse_non_detect(
    attribute: Attribute, text: str, max_limit: float, options: ParseOptions
) -> float | None:
    """Return 0 for `ND`, the detection limit for `<0.01` or `0.01L`, and None for other text."""
    if _NOT_DETECTED.fullmatch(text):
        return 0.0
    if not (match := _BELOW_LIMIT.fullmatch(text)):
        return None
    if (limit := _parse_number(attribute, match[1] or match[2], options)) > max_limit:
        message = _(
            "{value} is too imprecise: the detection limit may be at most {limit}",
            value=text,
            limit=f"{format_number(max_limit)} {attribute.unit}".strip(),
        )
        raise ValueParseError(message)
    return limit


def _wrap_angle(attribute: Attribute, number: float) -> float:
    signed = attribute.minimum is not None and attribute.minimum < 0
    if attribute.kind is not Kind.ANGLE or signed or 0 <= number < 360:
        return number
    return round(number % 360, 10) % 360


def _parse_number(attribute: Attribute, text: str, options: ParseOptions) -> float:
    if attribute.kind is Kind.ANGLE and (angle := _parse_angle(clean_text(text))) is not None:
        return angle
    if (hours := parse_hours(text)) is not None and comparable(attribute.unit, "h"):
        # For an attribute in minutes or seconds, 12:30 is m:ss and not h:mm.
        is_minutes = clean_text(text).count(":") == 1 and convert(1.0, attribute.unit, "h") < 1
        return convert(hours, "min" if is_minutes else "h", attribute.unit)
    number, unit = split_number(text, options.decimal) or (math.nan, "")
    if not math.isfinite(number) or re.match(r"[-~–—:+.,]|/? ?\d", unit):
        raise ValueParseError(_("{value} is not a number", value=text))
    if not unit:
        return number
    if units := find_conversion(attribute, unit):
        return convert(number, *units)
    if attribute.unit:
        message = _(
            "{value} cannot be converted to {unit}", value=text, unit=format_unit(attribute.unit)
        )
        raise ValueParseError(message)
    raise ValueParseError(
        _("{value} is not a number", value=text), _("give the number without a unit")
    )


def _parse_angle(text: str) -> float | None:
    if parts := _DEGREES_AND_MINUTES.fullmatch(text):
        with suppress(ValueError):
            degrees = int(parts[2]) + float(parts[3]) / 60 + float(parts[4] or 0) / 3600
            return -degrees if parts[1] else degrees
    return _COMPASS.get(text.lower())


def _find_value(attribute: Attribute, text: str) -> Value | None:
    names = attribute.value_names
    if attribute.exact:
        return names.get(text.strip())
    if value := names.get(text) or names.get(clean_text(text).removeprefix("'")):
        # Case matters for this one null token: NA is not the declared value Na (sodium).
        is_null = (
            clean_text(text) == "NA" and "Na" in value.spellings and "NA" not in value.spellings
        )
        return None if is_null else value
    if text in ("true", "false"):
        return names.get((YES if text == "true" else NO).name)
    # Drop-down lists often show a code beside its label: "21 planted".
    pair = re.fullmatch(r"(\d+)[ :.、_-]*(\D.*)", clean_text(text))
    return value if pair and (value := names.get(pair[1])) is names.get(pair[2]) else None


def _parse_category(attribute: Attribute, text: str) -> str | None:
    if value := _find_value(attribute, text):
        return value.name
    if attribute.exact and (attribute.open or not attribute.values):
        return text.strip() or None
    folded = fold(clean_text(text))
    if folded in NULL_TOKENS:
        return None
    if _SPREADSHEET_ERROR.fullmatch(text):
        raise ValueParseError(
            _("{value} is a spreadsheet error", value=text), _("correct the formula")
        )
    if attribute.open or not attribute.values:
        return text.strip() if attribute.kind is Kind.TEXT else " ".join(text.split())
    if folded in EMPTY_TOKENS:
        return None
    hint = suggest_name(text, attribute.value_names.spellings, (v.title for v in attribute.values))
    message = _("{value} is not a value of {name}", value=text, name=attribute.title)
    raise ValueParseError(message, hint)


def _parse_set(attribute: Attribute, text: str, options: ParseOptions) -> frozenset[str] | None:
    if value := _find_value(attribute, text):
        return frozenset({value.name})
    if fold(text) in NULL_TOKENS:
        return None
    if text.startswith("["):
        with suppress(ValueError, RecursionError):
            return _parse_members(attribute, json.loads(text), options)
    members = []
    for part in _MEMBER_SEPARATOR.split(text.strip("[]{} ")):
        tokens = _WEAK_SEPARATOR.split(part.strip(" '\""))
        is_list = not _find_value(attribute, part) and all(
            _find_value(attribute, word) for word in tokens
        )
        members += tokens if is_list else [part.strip(" '\"")]
    return _parse_members(attribute, members, options)


def _parse_members(
    attribute: Attribute, members: Iterable[Any], options: ParseOptions
) -> frozenset[str]:
    texts = (
        text for text in map(to_text, members) if text and fold(text) not in options.null_tokens
    )
    non_empty = (t for t in texts if fold(t) not in EMPTY_TOKENS or _find_value(attribute, t))
    return frozenset(name for text in non_empty if (name := _parse_category(attribute, text)))
