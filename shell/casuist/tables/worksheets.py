"""The contents of a worksheet in any workbook format, and the text that each cell displays."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import NamedTuple, Protocol

import fastexcel
import polars as pl

from casuist.diagnostics import Place, create_error
from casuist.i18n import _
from casuist.tables.cells import as_texts
from casuist.tables.number_formats import format_number, is_plain_format

MAX_CELLS = 10_000_000
"""Counted from A1 to the last row and column in use, since all of them are allocated."""
NUMBER_SCHEMA = pl.Schema(
    {"row": pl.Int64, "column": pl.Int64, "style": pl.Int64, "value": pl.String}
)
_IS_LONG_INTEGER = pl.col("number").abs().is_between(1e15, 1e21)
"""A spreadsheet keeps 15 significant digits. Identifiers have up to 21."""

Cell = tuple[int, int]
"""Zero-based row and column indices."""


class CellRange(NamedTuple):
    """Zero-based, inclusive bounds."""

    top: int
    left: int
    bottom: int
    right: int


@dataclass
class Worksheet:
    """What a workbook reader extracts from one sheet. Rows and columns are zero-based."""

    name: str
    is_visible: bool = True
    is_1904: bool = False
    texts: dict[int, pl.Series] = field(default_factory=dict)
    """The text cells of each column, from row 0. The fields below take precedence."""
    numbers: pl.DataFrame = field(default_factory=NUMBER_SCHEMA.to_frame)
    """The numeric cells, with their values as stored."""
    format_codes: Sequence[str] = ()
    """The number format of each style index."""
    literal_texts: dict[Cell, str] = field(default_factory=dict)
    """Cells that the reader has already rendered, such as dates stored in ISO 8601."""
    errors: dict[Cell, str] = field(default_factory=dict)
    uncalculated: list[Cell] = field(default_factory=list)
    """The formulas that have no stored result."""
    merged_ranges: list[CellRange] = field(default_factory=list)
    hidden_rows: list[range] = field(default_factory=list)


class Workbook(Protocol):
    """The interface of the xlsx, xls and ods readers."""

    @property
    def sheet_names(self) -> list[str]: ...

    def read_sheet(self, name: str) -> Worksheet: ...


def check_cell_count(cell_count: int, path: Path, sheet_name: str) -> None:
    """Refuse a sheet whose used range has more than `MAX_CELLS` cells."""
    if cell_count > MAX_CELLS:
        message = _(
            "sheet {sheet} spans more than {count} cells", sheet=sheet_name, count=MAX_CELLS
        )
        raise create_error(message, Place(path), _("delete stray cells, or save the sheet as CSV"))


def load_texts(sheet: Worksheet, reader: fastexcel.ExcelReader) -> None:
    """Set `sheet.texts` and `sheet.is_visible`. Call `check_cell_count` first."""
    loaded = reader.load_sheet(sheet.name, header_row=None, skip_rows=0, dtypes="string")
    sheet.is_visible = loaded.visible == "visible"
    if loaded.width:
        sheet.texts = dict(enumerate(loaded.to_polars(), loaded.selected_columns[0].absolute_index))


@cache
def parse_column(letters: str) -> int:
    """Return the zero-based index of the column named `letters`."""
    if not (letters.isascii() and letters.isalpha() and len(letters) <= 3):
        raise ValueError(f"invalid column reference: {letters!r}")
    return sum((ord(c) - ord("A") + 1) * 26**i for i, c in enumerate(letters.upper()[::-1])) - 1


def format_reference(cell: Cell) -> str:
    """Return the A1-style reference of `cell`.

    >>> format_reference((1, 3)), format_reference((0, 26))
    ('D2', 'AA1')
    """
    letters, column = "", cell[1]
    while column >= 0:
        letters, column = chr(ord("A") + column % 26) + letters, column // 26 - 1
    return f"{letters}{cell[0] + 1}"


def find_long_integers(sheet: Worksheet) -> list[Cell]:
    """Return the numeric cells that have more digits than a spreadsheet keeps."""
    return _parse_numbers(sheet).filter(_IS_LONG_INTEGER).select("row", "column").rows()


def render_columns(sheet: Worksheet) -> dict[int, pl.Series]:
    """Return the displayed texts of each column from the first to the last one in use."""
    texts = {**sheet.literal_texts, **sheet.errors, **dict.fromkeys(sheet.uncalculated)}
    schema = {"row": pl.Int64, "column": pl.Int64, "text": pl.String}
    records = [(*cell, text) for cell, text in texts.items()]
    overrides = pl.DataFrame(records, schema, orient="row")
    layers = [*_render_numbers(sheet), overrides]
    groups = [group for layer in layers for group in layer.partition_by("column")]
    indices = {*sheet.texts, *(group["column"][0] for group in groups)}
    if not indices:
        return {}
    heights = [group.select(pl.col("row").max()).item() + 1 for group in groups]
    height = max([*heights, *map(len, sheet.texts.values())])
    columns = {}
    for index in range(min(indices), max(indices) + 1):
        column = sheet.texts.get(index, pl.Series(dtype=pl.String))
        columns[index] = column.extend_constant(None, height - len(column))
    for group in groups:
        columns[group["column"][0]].scatter(group["row"], group["text"])
    return columns


def _parse_numbers(sheet: Worksheet) -> pl.DataFrame:
    return sheet.numbers.with_columns(number=pl.col("value").cast(pl.Float64, strict=False))


def _render_numbers(sheet: Worksheet) -> list[pl.DataFrame]:
    """Return frames of row, column and text, of which later ones take precedence."""
    numbers = _parse_numbers(sheet).filter(pl.col("number").is_finite())
    codes = {i: code for i, code in enumerate(sheet.format_codes) if not is_plain_format(code)}
    is_formatted = pl.col("style").is_in(list(codes))
    plain = numbers.filter(~is_formatted)
    formatted = numbers.filter(is_formatted)
    distinct = formatted.select("style", "number").unique()
    texts = [format_number(n, codes[style], is_1904=sheet.is_1904) for style, n in distinct.rows()]
    distinct = distinct.with_columns(text=pl.Series(texts, dtype=pl.String))
    long_integers = numbers.filter(_IS_LONG_INTEGER)
    digits = [_format_long_integer(value) for value in long_integers["value"]]
    return [
        plain.with_columns(text=as_texts(plain["number"])),
        formatted.join(distinct, on=["style", "number"], maintain_order="left"),
        long_integers.with_columns(text=pl.Series(digits, dtype=pl.String)),
    ]


def _format_long_integer(stored: str) -> str:
    """Return all digits if the writer stored them, else the 15 that a spreadsheet displays."""
    return stored if stored.lstrip("-").isdigit() else f"{Decimal(f'{float(stored):.15g}'):f}"
