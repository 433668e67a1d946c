"""Reads a sheet or a delimited file cell by cell, for layouts that are not one record to a row."""

import csv
import io
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import polars as pl

from casuist.diagnostics import Place, create_error
from casuist.i18n import _
from casuist.identifiers import NameIndex, listing, suggest_name
from casuist.storage.files import check_size, read_text
from casuist.tables.delimited import SEPARATORS
from casuist.tables.worksheets import CellRange, Worksheet, render_columns

MAX_GRID_BYTES = 5_000_000
_MAX_CELLS = 200_000


class CellGrid(NamedTuple):
    rows: list[list[str]]
    """The displayed texts, from the first row and column of the file."""
    merged_ranges: list[CellRange]


def read_cell_grid(path: Path, sheet_name: str | None = None) -> CellGrid:
    """Return the cells of the delimited file `path`, or of its only sheet or `sheet_name`."""
    from casuist.tables.sources import list_sheet_names

    check_size(path, MAX_GRID_BYTES)
    if names := list_sheet_names(path):
        return _read_sheet(path, names, sheet_name)
    text = read_text(path)

    def split_rows(separator: str) -> list[list[str]]:
        return list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))

    try:
        # A cell may hold a comma, but only the separator occurs in every row.
        candidates = map(split_rows, SEPARATORS)
        rows = max(candidates, key=lambda rows: sum(len(row) > 1 for row in rows))
    except csv.Error:
        raise create_error(_("a cell must be plain text"), Place(path)) from None
    _check_cell_count(len(rows) * max(map(len, rows), default=0), path)
    return CellGrid(rows, [])


def _read_sheet(path: Path, names: list[str], sheet_name: str | None) -> CellGrid:
    from casuist.tables.workbooks import open_workbook

    if sheet_name is not None:
        if (name := NameIndex((name, [name]) for name in names).get(sheet_name)) is None:
            message = _("there is no sheet {sheet}", sheet=sheet_name)
            raise create_error(message, Place(path), suggest_name(sheet_name, names, names))
        names = [name]
    with open_workbook(path) as book:
        sheets = [(s, render_columns(s)) for s in map(book.read_sheet, names)]
    sheets = [(s, columns) for s, columns in sheets if columns and (s.is_visible or sheet_name)]
    if len(sheets) > 1:
        message = _(
            "several sheets hold such a table: {names}", names=listing(s.name for s, _c in sheets)
        )
        raise create_error(message, Place(path), _("name one with `sheet`"))
    if not sheets:
        return CellGrid([], [])
    return _create_grid(*sheets[0], path)


def read_all_grids(path: Path) -> dict[str, CellGrid]:
    """Return the cells of each sheet of the workbook `path` that has any, by sheet name."""
    from casuist.tables.sources import list_sheet_names
    from casuist.tables.workbooks import open_workbook

    check_size(path, MAX_GRID_BYTES)
    names = list_sheet_names(path)
    with open_workbook(path) as book:
        sheets = [(s, render_columns(s)) for s in map(book.read_sheet, names)]
    return {s.name: _create_grid(s, columns, path) for s, columns in sheets if columns}


def _create_grid(sheet: Worksheet, columns: Mapping[int, pl.Series], path: Path) -> CellGrid:
    _check_cell_count((max(columns) + 1) * len(columns[min(columns)]), path)
    margin = [""] * min(columns)
    rows = [margin + [cell or "" for cell in row] for row in zip(*columns.values(), strict=True)]
    return CellGrid(rows, sheet.merged_ranges)


def _check_cell_count(cell_count: int, path: Path) -> None:
    if cell_count > _MAX_CELLS:
        message = _("the table has more than {count} cells", count=f"{_MAX_CELLS:,}")
        raise create_error(message, Place(path))
