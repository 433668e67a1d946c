"""Reading Excel, WPS and OpenDocument workbooks."""

import struct
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError

import fastexcel
import numpy as np
import polars as pl

from casuist.diagnostics import Place, Problem, create_error
from casuist.i18n import _
from casuist.identifiers import NameIndex, listing, suggest_name
from casuist.storage.files import check_size
from casuist.tables.archives import check_expansion, open_archive
from casuist.tables.body import drop_empty_columns, extract_records
from casuist.tables.cells import infer_native_type
from casuist.tables.headers import HEAD_ROWS, Header, check_width, find_header
from casuist.tables.ods import OdsWorkbook
from casuist.tables.sheet_notices import create_notices
from casuist.tables.table import Request, Table
from casuist.tables.worksheets import Workbook, Worksheet, render_columns
from casuist.tables.xlsx import XlsxWorkbook
from casuist.vocabulary.columns import IndexArray

MAX_WORKBOOK_BYTES = 200_000_000
_FORMAT_ERRORS = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ParseError, ExpatError),
    *(fastexcel.FastExcelError, struct.error, LookupError, ValueError, OverflowError),
)


class _Sheet(NamedTuple):
    name: str
    texts: pl.DataFrame
    header: Header
    content: Worksheet
    first_column: int


def read_workbook(path: Path, request: Request) -> Iterator[Table]:
    """Read the sheet `request.sheet`, or else the one that best matches the known columns."""
    check_size(path, MAX_WORKBOOK_BYTES)
    with open_workbook(path) as book:
        sheet, skipped = _select_sheet(book, path, request)
        table = _build_table(path, sheet)
        names = [name for name in book.sheet_names if name != sheet.name]
    others = {name: cache(partial(_read_other_sheet, path, name)) for name in names}
    notices = table.notices
    if skipped:
        message = _("read sheet {sheet}; the others are {names}", sheet=sheet.name, names=skipped)
        notices += (Problem(message, Place(path), severity="note"),)
    yield replace(table, sheets=others, notices=notices)


def read_sheet_names(path: Path) -> list[str]:
    check_size(path, MAX_WORKBOOK_BYTES)
    with open_workbook(path) as book:
        return book.sheet_names


@contextmanager
def open_workbook(path: Path) -> Iterator[Workbook]:
    with path.open("rb") as file:
        is_archive = file.read(2) == b"PK"
    try:
        if is_archive:
            with open_archive(path) as archive:
                check_expansion(archive, path)
                is_ods = "content.xml" in archive.namelist()
                yield OdsWorkbook(path, archive) if is_ods else XlsxWorkbook(path, archive)
        else:
            from casuist.tables.xls import XlsWorkbook

            yield XlsWorkbook(path)
    except _FORMAT_ERRORS:
        hint = _("remove any password, and save it again as xlsx")
        raise create_error(_("this is not a readable workbook"), Place(path), hint) from None


def _read_other_sheet(path: Path, name: str, request: Request) -> Table:
    with open_workbook(path) as book:
        sheet = _load_sheet(book, path, name, request)
        return Table(pl.DataFrame(), path) if sheet is None else _build_table(path, sheet)


def _select_sheet(book: Workbook, path: Path, request: Request) -> tuple[_Sheet, str]:
    """Return the sheet to read, and a listing of the other non-empty sheets."""
    names = book.sheet_names
    if request.sheet is not None:
        name = NameIndex((name, [name]) for name in names).get(request.sheet)
        if name is None:
            message = _("there is no sheet {sheet}", sheet=request.sheet)
            raise create_error(message, Place(path), suggest_name(request.sheet, names, names))
        names = [name]
    visible_only = len(names) > 1
    sheets = [s for name in names if (s := _load_sheet(book, path, name, request, visible_only))]
    if not sheets:
        raise create_error(_("the table is empty"), Place(path))

    def get_rank(sheet: _Sheet) -> tuple[bool, int, bool]:
        has_records = sheet.texts.height > sheet.header.end
        match_count = sheet.header.matches
        return has_records and match_count > 0, match_count, has_records and sheet.texts.width > 1

    best = max(sheets, key=get_rank)
    key = get_rank(best), best.header.names
    tied = [s.name for s in sheets if (get_rank(s), s.header.names) == key]
    if len(tied) > 1:
        message = _("several sheets hold such a table: {names}", names=listing(tied))
        raise create_error(message, Place(path), _("choose one with --sheet"))
    return best, listing(sheet.name for sheet in sheets if sheet is not best)


def _load_sheet(
    book: Workbook, path: Path, name: str, request: Request, visible_only: bool = False
) -> _Sheet | None:
    content = book.read_sheet(name)
    if (visible_only and not content.is_visible) or not (columns := render_columns(content)):
        return None
    check_width(len(columns), path)
    texts = pl.DataFrame({str(index): column for index, column in columns.items()})
    head = texts.head(HEAD_ROWS).rows()
    if not any(cell and cell.strip() for row in head for cell in row):
        return None
    header = find_header(head, request.expected, path)
    return _Sheet(name, texts, header, content, min(columns))


def _build_table(path: Path, sheet: _Sheet) -> Table:
    header = sheet.header
    columns = zip(header.names, _resolve_merged_cells(sheet), strict=True)
    frame = pl.DataFrame({name: cells[header.end :].replace("", None) for name, cells in columns})
    lines = np.arange(header.end, sheet.texts.height) + 1
    table = extract_records(Table(frame, path, lines, repeated=header.repeated), header)
    table = drop_empty_columns(table, header)
    typed = pl.DataFrame([infer_native_type(column) for column in table.frame])
    notices = (*table.notices, *create_notices(sheet.content, table))
    return replace(table, frame=typed, notices=notices)


def _resolve_merged_cells(sheet: _Sheet) -> list[pl.Series]:
    """Return the columns with the value of each merged range in every row of its first column.

    The other columns of the range are blank, even where the file keeps a covered value.
    """
    columns, height = sheet.texts.get_columns(), sheet.texts.height
    source_rows: dict[int, IndexArray] = defaultdict(lambda: np.arange(height))
    for top, left, bottom, right in sheet.content.merged_ranges:
        if top >= sheet.header.end:
            left_index, right_index = left - sheet.first_column, right - sheet.first_column
            for index in range(max(left_index, 0), min(right_index + 1, len(columns))):
                source_rows[index][top : bottom + 1] = top if index == left_index else height
    for index, rows in source_rows.items():
        columns[index] = columns[index].extend_constant(None, 1).gather(rows)
    return columns
