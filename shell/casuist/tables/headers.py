"""Locate the header among a sheet's first rows, and parse its names and units."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from statistics import mode

from casuist.diagnostics import Place, create_error
from casuist.i18n import _
from casuist.identifiers import fold
from casuist.vocabulary.notation import clean_text, is_null_token
from casuist.vocabulary.units import is_unit, parse_factors

MAX_COLUMNS = 5_000
HEAD_ROWS = 200
"""The number of rows that are searched for the header."""

_Row = Sequence[str]
_BRACKETED = re.compile(r"(.+?) ?[(\[【](?:单位:? ?)?(.+)[)\]】]")
_NUMERIC = re.compile(r"[-+]?[.,]?\d[\d.,/: -]*%?")
_CURRENCY = re.compile(
    r"[十百千万亿]*(?:[美欧日港]?元|人民币|英镑)|US\$|(?i:yuan|dollars?|euros?)"
    r"|[kM]?(?:[$€£¥₹]|CNY|RMB|USD|EUR|GBP|JPY|HKD|AUD|CAD|CHF|INR)"
)


@dataclass(frozen=True)
class Header:
    """The column names of a sheet, and the row where its records start."""

    names: list[str]
    """A unique name for each column."""
    repeated: dict[str, str]
    unnamed: list[str]
    end: int
    """The number of rows before the first record."""
    matches: int
    expected: frozenset[str] = frozenset()
    """`Request.expected`."""
    title_lines: tuple[int, ...] = ()
    """The numbers of the non-blank rows above the header."""
    caption_units: tuple[str, ...] = ()
    has_dash_row: bool = False


def is_column_unit(text: str) -> bool:
    """Return whether `text` consists of listed units and currencies, as 元/亩 does."""
    unlisted = [symbol for symbol, _power in parse_factors(text) if not is_unit(symbol)]
    return is_unit(text) or (bool(unlisted) and all(map(_CURRENCY.fullmatch, unlisted)))


def split_unit(header: str) -> tuple[str, str]:
    """Split `header` into its name and its trailing unit or bracketed text.

    >>> split_unit("面积（亩）"), split_unit("volume/m3/ha"), split_unit("radio/tv")
    (('面积', '亩'), ('volume', 'm3/ha'), ('radio/tv', ''))
    """
    text = clean_text(header)
    if parts := _BRACKETED.fullmatch(text):
        return parts[1].rstrip("/ "), parts[2].strip()
    if (parts := re.fullmatch(r"(.+?) ?(?:[/,] ?|(?=%$))(.+)", text)) and is_column_unit(parts[2]):
        return parts[1], parts[2]
    return text, ""


def is_numeric(cell: str) -> bool:
    """Return whether `cell` looks like a number or a date, which a header does not."""
    return bool(_NUMERIC.fullmatch(clean_text(cell)))


def find_header(
    head: Sequence[Sequence[str | None]], expected: frozenset[str], path: Path
) -> Header:
    """Return the header in the rows `head`. It may follow titles, and span two rows."""
    width = max(map(len, head), default=0)
    check_width(width, path)
    rows = [[c if c and c.strip() else "" for c in r] + [""] * (width - len(r)) for r in head]
    if not any(map(any, rows)):
        raise create_error(_("the table is empty"), Place(path))
    # One overlong record must not make the header look too narrow to be one.
    modal_width = mode([len(row) for row in head if len(row) > 1] or [1])
    row_index = _find_header_row(rows, expected, modal_width)
    caption_units = tuple(unit for row in rows[:row_index] for unit in _parse_caption_units(row))
    names, end = rows[row_index][: len(head[row_index])], row_index + 1
    for top in (row_index, row_index - 1):
        if top >= 0 and _is_two_row_header(rows[top:], expected):
            names, end = _join_header_rows(rows[top], rows[top + 1], expected), top + 2
            row_index = top
            break
    has_dash_row = width > 1 and end < len(rows) and set("".join(rows[end])) == {"-"}
    if has_dash_row or _is_unit_row(rows[end:]):
        units = (cell.strip(" ()（）[]") for cell in rows[end])
        names = [f"{n} ({u})" if _is_unit(u) else n for n, u in zip(names, units, strict=False)]
        end += 1
    header = create_header(names, end, _count_matches(names, expected))
    title_lines = tuple(number for number, row in enumerate(rows[:row_index], 1) if any(row))
    header = replace(header, caption_units=caption_units, has_dash_row=has_dash_row)
    return replace(header, expected=expected, title_lines=title_lines)


def create_header(cells: Sequence[str], end: int = 0, matches: int = 0) -> Header:
    """Return a header in which blank and repeated `cells` get unique names."""
    names: dict[str, None] = {}
    taken, repeated, unnamed = set(cells), {}, []
    for number, cell in enumerate(cells, 1):
        name = stem = cell or f"column_{number}"
        suffix = 1
        # Polars would take a name such as * or ^a$ for a pattern.
        while name in names or (name != cell and name in taken) or re.fullmatch(r"\*|\^.*\$", name):
            suffix += 1
            name = f"{stem}_{suffix}"
        names[name] = None
        if not cell:
            unnamed.append(name)
        elif name != cell:
            repeated[name] = cell
    return Header(list(names), repeated, unnamed, end, matches)


def check_width(columns: int, path: Path | None) -> None:
    """Raise `CasuistError` if the column count exceeds `MAX_COLUMNS`."""
    if columns > MAX_COLUMNS:
        message = _("a table may have {count} columns", count=MAX_COLUMNS)
        raise create_error(message, Place(path) if path else None)


def _parse_caption_units(row: _Row) -> Iterator[str]:
    """Yield the units that a title row lists after "Unit:" or "单位:"."""
    text = re.sub(r" ?/ ?| per ", "/", clean_text(" ".join(row)))
    for caption in re.split(r"(?i)(?:单位|\bunits?) ?:", text)[1:]:
        units = takewhile(is_column_unit, re.findall(r"[^ 、,;。()\[\]]+", caption))
        # "Unit: A" names an organizational unit, not years.
        yield from (unit for unit in units if not re.fullmatch("[A-Z]", unit))


def _count_matches(row: _Row, expected: frozenset[str]) -> int:
    if not expected:
        return 0
    return sum(fold(c) in expected or fold(split_unit(c)[0]) in expected for c in set(row) if c)


def _find_header_row(rows: Sequence[_Row], expected: frozenset[str], width: int) -> int:
    """Return the index of the first wide row, unless another matches more known columns."""
    filled = [sum(map(bool, row[:width])) for row in rows]
    max_count = max(filled)

    def is_wide(i: int) -> bool:
        captions = sum(bool(re.search(r"：|:( |$)", cell)) for cell in rows[i])
        unnamed_index = not rows[i][0] and filled[i] == max_count - 1 > 0
        return filled[i] == max_count or unnamed_index or filled[i] - captions > max_count / 2

    first = next(filter(is_wide, range(len(rows))))
    if _count_matches(rows[first], expected) > filled[first] / 2:
        return first
    # A lone cell above a wide table is a title, even one that names a column.
    scores = [
        _count_matches(r, expected) * (n > 1 or max_count <= 2)
        for r, n in zip(rows, filled, strict=True)
    ]
    best = scores.index(max(scores))
    return best if scores[best] > scores[first] + (best > first and scores[first] > 0) else first


def _has_numbers(rows: Sequence[_Row], column: int) -> bool:
    below = [row[column] for row in rows[1:] if not is_null_token(row[column])]
    return bool(below) and all(map(is_numeric, below[:10]))


def _is_two_row_header(rows: Sequence[_Row], expected: frozenset[str]) -> bool:
    """Return whether the first row has merged cells, with column names in the second."""
    if len(rows) < 2 or sum(map(bool, rows[0])) < 2:
        return False
    top, bottom = rows[0], rows[1]
    under_gap = [i for i in range(1, len(top)) if bottom[i] and not top[i] and any(top[:i])]
    if not under_gap or any(map(is_numeric, bottom)):
        return False
    names = [i for i, cell in enumerate(bottom) if not is_null_token(cell)]
    if any(row[i] == bottom[i] for row in rows[2:] for i in names):
        return False
    return _count_matches(bottom, expected) > 0 or any(_has_numbers(rows[1:], i) for i in names)


def _join_header_rows(top: _Row, bottom: _Row, expected: frozenset[str]) -> list[str]:
    counts = Counter(bottom)
    names, group = [], ""
    for above, name in zip(top, bottom, strict=True):
        group = above or group
        combined = f"{group} {name}" if (group + name).isascii() else group + name
        needs_group = counts[name] > 1 or _count_matches([combined], expected)
        names.append((combined.strip() if needs_group else name) if name else above)
    return names


def _is_unit(cell: str) -> bool:
    return (
        not is_null_token(cell) and not is_numeric(cell) and is_column_unit(cell.strip(" ()（）[]"))
    )


def _is_unit_row(rows: Sequence[_Row]) -> bool:
    filled = [i for i, cell in enumerate(rows[0]) if not is_null_token(cell)] if rows else []
    return bool(filled) and all(_is_unit(rows[0][i]) and _has_numbers(rows, i) for i in filled)
