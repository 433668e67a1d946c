"""Reading binary Excel (.xls) and WPS (.et) workbooks with xlrd."""

import io
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl
import xlrd

from casuist.tables.number_formats import BUILT_IN_FORMATS
from casuist.tables.worksheets import NUMBER_SCHEMA, Cell, CellRange, Worksheet

_FORMULA, _EOF = 0x0006, 0x000A
_RECALCID = 0x01C1
"""The record that identifies the engine which last calculated the workbook ([MS-XLS] 2.4.215)."""
_PLACEHOLDER_RESULTS = (0, 0xFFFF_0000_0000_0003)
"""Zero and the empty string, which libraries store in place of a formula's result."""


class XlsWorkbook:
    """An open BIFF workbook. The format itself limits a sheet to 65,536 rows and 256 columns."""

    def __init__(self, path: Path) -> None:
        with _translate_errors():
            self._book = xlrd.open_workbook(
                file_contents=path.read_bytes(),
                logfile=io.StringIO(),
                formatting_info=True,
                on_demand=True,
                ragged_rows=True,
                # Otherwise xlrd rejects the overlapping sectors that several exporters write.
                ignore_workbook_corruption=True,
            )
        self.sheet_names: list[str] = self._book.sheet_names()
        custom = self._book.format_map.items()
        codes = BUILT_IN_FORMATS | {key: f.format_str for key, f in custom if f.format_str}
        self._format_codes = [codes.get(style.format_key, "") for style in self._book.xf_list]

    def read_sheet(self, name: str) -> Worksheet:
        with _translate_errors():
            source = self._book.sheet_by_name(name)
        sheet = Worksheet(
            name,
            is_visible=not source.visibility,
            is_1904=bool(self._book.datemode),
            format_codes=self._format_codes,
            merged_ranges=[CellRange(t, x, b - 1, r - 1) for t, b, x, r in source.merged_cells],
            hidden_rows=[range(r, r + 1) for r, info in source.rowinfo_map.items() if info.hidden],
        )
        numbers = []
        texts: dict[int, dict[int, str]] = {}
        for row in range(source.nrows):
            cells = zip(source.row_types(row), source.row_values(row), strict=True)
            for column, (cell_type, value) in enumerate(cells):
                if cell_type in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
                    numbers.append((row, column, source.cell_xf_index(row, column), repr(value)))
                elif cell_type == xlrd.XL_CELL_TEXT:
                    texts.setdefault(column, {})[row] = value
                elif cell_type == xlrd.XL_CELL_BOOLEAN:
                    texts.setdefault(column, {})[row] = "true" if value else "false"
                elif cell_type == xlrd.XL_CELL_ERROR:
                    sheet.errors[row, column] = xlrd.error_text_from_code.get(value, "#VALUE!")
        sheet.numbers = pl.DataFrame(numbers, NUMBER_SCHEMA, orient="row")
        for column, values in texts.items():
            rows = range(max(values) + 1)
            sheet.texts[column] = pl.Series([values.get(row) for row in rows], dtype=pl.String)
        sheet.uncalculated = self._find_uncalculated(source.number)
        return sheet

    def _find_uncalculated(self, sheet_index: int) -> list[Cell]:
        """Return the formula cells if all hold a placeholder, which xlrd takes for a result."""
        stream = self._book.mem
        if any(kind == _RECALCID for kind, _start in _iterate_records(stream, self._book.base)):
            return []
        records = _iterate_records(stream, self._book._sh_abs_posn[sheet_index])
        starts = (start for kind, start in records if kind == _FORMULA)
        formulas = [struct.unpack_from("<HH2xQ", stream, start) for start in starts]
        if all(result in _PLACEHOLDER_RESULTS for _row, _column, result in formulas):
            return [(row, column) for row, column, _result in formulas]
        return []


def _iterate_records(stream: bytes, offset: int) -> Iterator[tuple[int, int]]:
    """Yield the type and data offset of each record of the substream at `offset`."""
    while offset + 4 <= len(stream):
        kind, length = struct.unpack_from("<HH", stream, offset)
        if kind == _EOF:
            return
        yield kind, offset + 4
        offset += 4 + length


@contextmanager
def _translate_errors() -> Iterator[None]:
    try:
        yield
    except (OSError, MemoryError):
        raise
    except Exception as error:  # xlrd reports damage with any type, even AssertionError.
        raise ValueError("invalid BIFF workbook") from error
