"""Timestamps that receivers write beside or between NMEA sentences."""

import re
from datetime import UTC, date, datetime, time
from functools import lru_cache
from typing import NamedTuple

from casuist.plugin_api import parse_date

_GATEHOUSE = re.compile(r"\$PGHP,1,(\d{4}),(\d+),(\d+),(\d+),(\d+),(\d+),")
_GPS_CLOCK = r",(?P<hour>\d\d)(?P<minute>\d\d)(?P<second>\d\d)[.\d]*,"
_GPS_SENTENCES = re.compile(
    rf"\$[A-Z]{{2}}(?:ZDA|(?P<is_fix>RMC)){_GPS_CLOCK}(?(is_fix)A,(?:[^,]*,){{6}})"
    r"(?P<day>\d\d),?(?P<month>\d\d),?(?:20)?(?P<year>\d\d),"
)
_ZONE = r"(?: ?(?P<zone>(?:UTC|GMT)?[+-]\d\d?(?::?\d\d)?(?![\d.])|(?:Z|UTC|[A-Z]{2,3}T)\b))?"
_FORMATTED = re.compile(
    r"(?<!\d)(?P<date>\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|\d{8})[T_ ,;\t]+"
    r"(?P<hour>\d\d?):(?P<minute>\d\d):(?P<second>\d\d)(?:[.,]\d+)?(?: ?(?P<period>[AaPp])[Mm]\b)?"
    + _ZONE
)
_COMPACT = re.compile(
    r"(?<![\d.])(?P<date>20\d\d[01]\d[0-3]\d)[T_ -]?"
    r"(?P<hour>[0-2]\d)(?P<minute>[0-5]\d)(?P<second>[0-5]\d)(?:\.\d+|\d{3})?(?!\d)" + _ZONE
)
_UNIX_TIME = re.compile(r"(?<![\w.])(1\d{9})(?:(?:\d{3}){1,3}|\.\d+)?(?!\d)")
_TIME_LIKE = re.compile(r"\d:\d\d|\d{6}|\d[-/.]\d\d?[-/.]\d")
_TAG_FIELDS = re.compile(r"\b[a-bd-z]i?:[^,*\\]*(?=[^\\]*\\)|,[rsb]\w+")
"""Station ids and counters, in tag blocks and in the US Coast Guard's trailing fields."""


class Timestamp(NamedTuple):
    seconds: float
    has_zone: bool
    is_bare: bool
    """Whether the text is only a timestamp, unlike a comment such as "started at ..."."""


def parse_timestamp(text: str) -> Timestamp | None:
    """Return the timestamp in `text`, if any. Raise ValueError if it is invalid or ambiguous."""
    if match := _GATEHOUSE.search(text):
        year, month, day, hour, minute, second = map(int, match.groups())
    elif match := _GPS_SENTENCES.search(text):
        parts = match.group("year", "month", "day", "hour", "minute", "second")
        year, month, day, hour, minute, second = map(int, parts)
        year += 2000
    elif match := _FORMATTED.search(text) or _COMPACT.search(text):
        return Timestamp(_to_seconds(match), bool(match["zone"]), _is_bare(match))
    elif match := _UNIX_TIME.search(text):
        return Timestamp(float(match[1]), True, text.startswith("\\") or _is_bare(match))
    else:
        return None
    return Timestamp(
        datetime(year, month, day, hour, minute, second, tzinfo=UTC).timestamp(), True, True
    )


def is_timestamp_like(text: str) -> bool:
    """Return whether `text` may hold a time in a format that `parse_timestamp` does not know."""
    return bool(_TIME_LIKE.search(_TAG_FIELDS.sub("", text)))


def _is_bare(match: re.Match[str]) -> bool:
    return not re.search("[A-Za-z#]", match.string.replace(match[0], ""))


@lru_cache(maxsize=64)
def _parse_day(text: str) -> date:
    return parse_date(text)


def _to_seconds(match: re.Match[str]) -> float:
    hour, minute, second = map(int, match.group("hour", "minute", "second"))
    if period := match.groupdict().get("period"):
        hour = hour % 12 + 12 * (period in "Pp")
    zone = re.sub("UTC|GMT|Z$", "", match["zone"] or "") or "+0"
    # Abbreviations such as CST name several zones.
    if not (parts := re.fullmatch(r"([+-])(\d\d??):?(\d\d)?", zone)):
        raise ValueError(zone)
    zone_seconds = int(f"{parts[1]}1") * (3600 * int(parts[2]) + 60 * int(parts[3] or 0))
    local = datetime.combine(_parse_day(match["date"]), time(hour, minute, second), UTC)
    return local.timestamp() - zone_seconds
