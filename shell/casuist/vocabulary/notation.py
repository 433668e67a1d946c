"""Parses numbers, dates and null tokens in the formats that users write."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

from casuist.i18n import _
from casuist.identifiers import fold

DateOrder = Literal["dmy", "mdy", "ymd"]
DecimalMark = Literal[".", ","]

NULL_TOKENS = frozenset(
    {"", "-", "--", "---", "–", "—", "——", "−", "/", "\\", ".", "..", "...", "?", "??", "\\n"}
    | {"na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", "<null>", "(null)", "(blank)"}
    | {"unknown", "missing", "no data", "未知", "不详", "缺失", "缺测", "未测", "无数据", "暂无"}
)
"""Folded. A value that an attribute declares takes precedence over these."""
EMPTY_TOKENS = frozenset({"none", "nil", "无"})
"""The empty set, or an ordinary value of an open list; null for other attributes."""

CENTURY_PIVOT_YEAR = 1969
"""The earliest year that two digits denote by default, as in POSIX."""

_NUMBER = re.compile(
    r"(?P<sign>[-+]?) ?[$€£¥]? ?(?P<digits>[.,]?\d(?:[\d.,]|[ '’](?=\d{3}(?!\d)))*)"
    r"(?P<power>[eE][-+]?\d+)? ?(?P<unit>.*)",
    re.ASCII,
)
_AMBIGUOUS_NUMBER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_DIGIT_PATTERNS = {
    ".": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:[, '’]\d{3})+)(?:\.\d*)?"),
    ",": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:[. '’]\d{3})+)(?:,\d+)?"),
}
_TIME = re.compile(
    r"(?:t|,? )(?:[上下]午 ?)?\d{1,2}:\d\d[\d:.]* ?(?:[ap]m)? ?(?:z|utc|[-+][\d:]+)?$"
)
_TIME_ON_EPOCH = re.compile(r"1899-12-3[01][ T]\d")
"""How spreadsheet libraries export a time of day that has no date."""
_CLOCK_TIME = re.compile(r"(-?)([上下]午)? ?(\d{1,9}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))? ?([ap]m)?")
_THREE_NUMBERS = re.compile(r"(\d{1,4}) ?([-/.年]) ?(\d{1,2}) ?[-/.月] ?(\d{1,4}) ?[日号.]?")
_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july", "august"),
    *("september", "october", "november", "december"),
)
_ORDERS: tuple[DateOrder, ...] = ("dmy", "mdy", "ymd")
_SPREADSHEET_EPOCH = date(1899, 12, 30)


class ValueParseError(ValueError):
    """A value that cannot be parsed, with a hint on how to correct it."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint


@dataclass(frozen=True, slots=True)
class ParseOptions:
    """The conventions of one file, which resolve ambiguous values."""

    decimal: DecimalMark | None = "."
    """How to parse 1,234 and 1.234; None rejects both. 12,5 and 12.5 are unambiguous."""
    date_order: DateOrder | None = None
    null_tokens: frozenset[str] = frozenset()
    """Additional null tokens, folded. They take precedence over declared values."""
    first_year: int | None = None
    """The first of the 100 years that a two-digit year can denote."""


def clean_text(text: str) -> str:
    """Return `text` without full-width forms, redundant spaces or invisible characters."""
    if not text.isascii():
        text = re.sub("[\u200b-\u200f\ufeff]", "", unicodedata.normalize("NFKC", text))
    return " ".join(text.split())


def is_null_token(text: str) -> bool:
    return fold(text) in NULL_TOKENS


def split_number(text: str, decimal: DecimalMark | None = ".") -> tuple[float, str] | None:
    """Return the leading number of `text` and the unit after it, or None if it has no number.

    >>> split_number("１,２３４.５ m³"), split_number("12,5"), split_number("1.234", ",")
    ((1234.5, 'm3'), (12.5, ''), (1234.0, ''))
    """
    parts = _match_number(text)
    if not parts or not (marks := _find_decimal_marks(parts["digits"])):
        return None
    digits = parts["digits"]
    if decimal is None and _AMBIGUOUS_NUMBER.fullmatch(digits):
        message = _("in {value}, the mark may separate decimals or thousands", value=text)
        raise ValueParseError(message, _("state the decimal mark in a --map file"))
    mark = decimal if decimal in marks else marks[0]
    digits = re.sub(rf"[^\d{mark}]", "", digits).replace(",", ".")
    return float(parts["sign"] + digits + (parts["power"] or "")), parts["unit"]


def parse_hours(text: str) -> float | None:
    """Return a time of day or a duration, written as h:mm or h:mm:ss, in hours.

    >>> parse_hours("8:30 PM"), parse_hours("26:15:00"), parse_hours("8")
    (20.5, 26.25, None)
    """
    if not (match := _CLOCK_TIME.fullmatch(clean_text(text).lower())):
        return None
    hours = int(match[3])
    if period := match[2] or match[6]:
        hours = hours % 12 + 12 * (period in ("下午", "pm"))
    seconds = hours * 3600 + int(match[4]) * 60 + float(match[5] or 0)
    return (-seconds if match[1] else seconds) / 3600


def parse_date(text: str, order: DateOrder | None = None, first_year: int | None = None) -> date:
    """Parse a date in any supported format, ignoring a time of day.

    >>> {str(parse_date(t)) for t in ["2024年2月13日", "13/2/2024", "Feb 13, 2024", "45335"]}
    {'2024-02-13'}
    """
    candidates = _parse_date_orders(text)
    if order in candidates:
        candidates = {order: candidates[order]}
    if len(set(candidates.values())) > 1:
        days = " / ".join(sorted({day.isoformat() for day in candidates.values()}))
        message = _("the order of day and month in {value} is unclear", value=text)
        hint = _("write {dates}, or give date_order in a --map file", dates=days)
        raise ValueParseError(message, hint)
    if not candidates:
        raise ValueParseError(_("{value} is not a date", value=text), _("write it like 2026-03-01"))
    day = next(iter(candidates.values()))
    return _resolve_century(day, text, first_year) if has_two_digit_year(text) else day


def has_two_digit_year(text: str) -> bool:
    """Return whether the date `text` omits the century."""
    return not re.search(
        r"\d{4}", text if ":" not in text else _TIME.sub("", clean_text(text).lower())
    )


def _resolve_century(day: date, text: str, first_year: int | None) -> date:
    """Move `day` into the 100 years from `first_year`; without it, reject a future year."""
    if first_year is not None:
        try:
            return day.replace(year=first_year + (day.year - first_year) % 100)
        except ValueError:  # 29 February of a year such as 1900.
            raise ValueParseError(_("{value} is not a date", value=text)) from None
    if day.year > date.today().year + 1:
        message = _(
            "the century of {value} is ambiguous: {earlier} or {later}",
            value=text,
            earlier=day.year - 100,
            later=day.year,
        )
        hint = _("write the year with four digits, or set first_year in a --map file")
        raise ValueParseError(message, hint)
    return day


def is_date(text: str) -> bool:
    """Return whether `text` is a valid date in any order of day, month and year."""
    return bool(_parse_date_orders(text))


def infer_date_order(texts: Iterable[str]) -> DateOrder | None:
    """Return the only date order that fits all dates in `texts`, or None."""
    orders = get_date_orders(texts)
    return orders.pop() if len(orders) == 1 else None


def get_date_orders(texts: Iterable[str]) -> set[DateOrder]:
    """Return each order of day, month and year that fits all the dates among `texts`."""
    return set(_ORDERS).intersection(*filter(None, map(_parse_date_orders, texts)))


def _match_number(text: str) -> re.Match[str] | None:
    return _NUMBER.fullmatch(re.sub("^[−–]", "-", clean_text(text).removeprefix("'")))


def _find_decimal_marks(digits: str) -> list[DecimalMark]:
    marks: tuple[DecimalMark, ...] = (".", ",")
    return [mark for mark in marks if _DIGIT_PATTERNS[mark].fullmatch(digits)]


def _parse_date_orders(text: str) -> dict[DateOrder, date]:
    """Return the date that `text` denotes in each date order for which it is valid."""
    if _TIME_ON_EPOCH.match(text):
        return {}
    text = _TIME.sub("", clean_text(text).lower())
    parts = _THREE_NUMBERS.fullmatch(text)
    if parts and len(parts[1]) <= 2:
        a, mark, b, c = parts.groups()
        options: dict[DateOrder, date | None] = {
            "dmy": _create_date(c, b, a) if mark != "年" else None,
            "mdy": _create_date(c, a, b) if mark in "/-" else None,
            "ymd": _create_date(a, b, c),
        }
        return {order: day for order, day in options.items() if day}
    day = _create_date(parts[1], parts[3], parts[4]) if parts else _parse_unambiguous_date(text)
    return dict.fromkeys(_ORDERS, day) if day else {}


def _parse_unambiguous_date(text: str) -> date | None:
    if compact := re.fullmatch(r"(\d{4})(\d\d)(\d\d)", text):
        return _create_date(*compact.groups())
    if re.fullmatch(r"[1-6]\d{4}(\.\d+)?", text):  # A spreadsheet's serial date.
        return _SPREADSHEET_EPOCH + timedelta(days=int(text[:5]))
    tokens = re.findall(r"[^\W\d]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text))
    numbers = re.findall(r"\d+", text)
    if len(tokens) != 1 or len(tokens[0]) < 3 or len(numbers) != 2:
        return None
    month = next((n for n, name in enumerate(_MONTHS, 1) if name.startswith(tokens[0])), 0)
    day, year = numbers[::-1] if len(numbers[0]) == 4 else numbers
    return _create_date(year, str(month), day)


def _create_date(year: str, month: str, day: str) -> date | None:
    if len(year) in (2, 4) and len(day) <= 2:
        century = 0 if len(year) == 4 else 2000 if int(year) < CENTURY_PIVOT_YEAR % 100 else 1900
        with suppress(ValueError):
            return date(century + int(year), int(month), int(day))
    return None
