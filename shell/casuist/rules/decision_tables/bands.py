"""Rewrites the bands of a two-way table's header, such as `15～20`, as explicit ranges."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from casuist.diagnostics import create_error
from casuist.i18n import _
from casuist.rules.dsl.lexer import to_half_width
from casuist.rules.syntax import Source

Boundary = Literal["upper", "lower"]
"""Which of two adjacent bands includes the end that they share."""

_SIGN_WORDS = {
    "<=": ("≤", "⩽", "≦", "小于等于", "不大于", "不高于", "不超过", "up to", "at most"),
    ">=": ("≥", "⩾", "≧", "大于等于", "不小于", "不低于", "at least"),
    "<": ("小于", "低于", "不足", "未满", "less than", "under", "below"),
    ">": ("大于", "高于", "超过", "more than", "over", "above"),
}
_SUFFIXES: dict[str, tuple[int, bool | None]] = {
    **dict.fromkeys(("及以上", "+", "or more", "and over", "and above"), (0, True)),
    **dict.fromkeys(("及以下", "or less", "and under", "and below"), (1, True)),
    "以上": (0, None),
    "以下": (1, None),
}
"""The side that the number before each suffix bounds (0 is low), and whether it is included."""
_SIGNS = {word: sign for sign, words in _SIGN_WORDS.items() for word in (sign, *words)}
_SIGN = "|".join(sorted(_SIGNS, key=len, reverse=True))
_SUFFIX = "|".join(map(re.escape, _SUFFIXES))
_AMOUNT = (
    rf"(-?\d+(?:\.\d+)?)\s*((?!(?:up )?to\b|至|到|{_SUFFIX})(?:[^\W\d]|[%‰°℃])(?:[\w/%°^]*?))?\s*"
)
_RANGE = re.compile(
    rf"({_SIGN})?\s*{_AMOUNT}(?:~|〜|-+?|\.\.|(?:up )?to|至|到)\s*({_SIGN})?\s*{_AMOUNT}"
)
_INTERVAL = re.compile(rf"([\[(\]])\s*{_AMOUNT}(?:\.\.|,|~)\s*{_AMOUNT}([\])\[])")
_INEQUALITY = re.compile(rf"{_AMOUNT}(<=|≤|<)\s*[^\W\d]\w*\s*(<=|≤|<)\s*{_AMOUNT}")
_PREFIXED = re.compile(rf"({_SIGN})\s*{_AMOUNT}")
_SUFFIXED = re.compile(rf"{_AMOUNT}({_SUFFIX})")
_SINGLE = re.compile(_AMOUNT)
_MAX_BAND_LENGTH = 100


@dataclass(frozen=True)
class _End:
    number: str
    unit: str | None
    is_included: bool | None
    """None if the cell does not say."""

    @property
    def text(self) -> str:
        return f"{self.number} {self.unit or ''}".strip()


_Band = tuple[_End | None, _End | None]
"""The low and the high end."""


def is_band(text: str) -> bool:
    return _parse_band(text) is not None


def resolve_bands(cells: Sequence[Source], boundary: Boundary | None) -> list[Source]:
    """Return the `cells` of one header, with each band's ends stated. Other cells are unchanged.

    An end that a cell leaves open is included, unless a neighbour includes it.
    """
    bands = [_parse_band(cell.text) for cell in cells]
    # For each side and number: the cell with that end, and whether it includes it.
    claims = {
        (side, float(end.number)): (cell, end.is_included)
        for cell, band in zip(cells, bands, strict=True)
        for side, end in enumerate(band or ())
        if end
    }
    boundary = boundary or _infer_boundary(bands)

    def resolve_end(cell: Source, side: int, end: _End | None) -> _End | None:
        if end is None or end.is_included is not None:
            return end
        neighbour, is_taken = claims.get((1 - side, float(end.number)), (cell, False))
        if is_taken is not None:
            return replace(end, is_included=not is_taken)
        if boundary is None:
            fields = {"value": end.number, "first": cell.text, "second": neighbour.text}
            hint = _(
                "add `boundary: upper` if such an end belongs to the higher band, "
                "or else `boundary: lower`"
            )
            message = _("{value} is an end of both {first} and {second}", **fields)
            raise create_error(message, cell.origin, hint)
        return replace(end, is_included=(boundary == "upper") == (side == 0))

    return [
        cell
        if band is None or band[0] is band[1]
        else Source(
            _format_band(*(resolve_end(cell, side, end) for side, end in enumerate(band))),
            cell.origin,
            exact=False,
        )
        for cell, band in zip(cells, bands, strict=True)
    ]


def _infer_boundary(bands: Sequence[_Band | None]) -> Boundary | None:
    """Return the convention of the outer bands, if both state it: `<15` with `≥25` is `upper`."""
    lowest = {high.is_included for low, high in filter(None, bands) if high and not low}
    highest = {low.is_included for low, high in filter(None, bands) if low and not high}
    if (lowest, highest) == ({False}, {True}):
        return "upper"
    return "lower" if (lowest, highest) == ({True}, {False}) else None


def _parse_band(text: str) -> _Band | None:
    text = to_half_width(text).strip() if len(text) <= _MAX_BAND_LENGTH else ""
    text = re.sub(r"^[A-Z][a-z]+ ", lambda word: word[0].lower(), text)
    if match := _RANGE.fullmatch(text):
        signs = _SIGNS.get(match[1]), _SIGNS.get(match[4])
        if signs[0] not in (None, ">", ">=") or signs[1] not in (None, "<", "<="):
            return None
        low, high = (None if sign is None else sign.endswith("=") for sign in signs)
        # In the notation `>15～20`, a sign marks the excluded end.
        low, high = (True if a is None and b is False else a for a, b in ((low, high), (high, low)))
        return _End(match[2], match[3] or match[6], low), _End(match[5], match[6], high)
    if match := _INTERVAL.fullmatch(text):
        return _End(match[2], match[3], match[1] == "["), _End(match[4], match[5], match[6] == "]")
    if match := _INEQUALITY.fullmatch(text):
        return _End(match[1], match[2], match[3] != "<"), _End(match[5], match[6], match[4] != "<")
    if match := _SUFFIXED.fullmatch(text):
        side, is_included = _SUFFIXES[match[3]]
        end = _End(match[1], match[2], is_included)
        return (None, end) if side else (end, None)
    if match := _PREFIXED.fullmatch(text):
        end = _End(match[2], match[3], (sign := _SIGNS[match[1]]).endswith("="))
        return (None, end) if sign.startswith("<") else (end, None)
    if match := _SINGLE.fullmatch(text):
        return (end := _End(match[1], match[2], is_included=True)), end
    return None


def _format_band(low: _End | None, high: _End | None) -> str:
    if low and high:
        opening, closing = "[" if low.is_included else "(", "]" if high.is_included else ")"
        return f"{opening}{low.text}..{high.text}{closing}"
    end = low or high
    assert end is not None
    return f"{'>' if low else '<'}{'=' if end.is_included else ''} {end.text}"
