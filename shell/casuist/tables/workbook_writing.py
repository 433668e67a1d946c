"""Writing a table as an xlsx workbook that is ready to sort and filter."""

import io
import os
import re
from pathlib import Path
from tempfile import gettempdir

import polars as pl

from casuist.diagnostics import CasuistError, Place, create_error
from casuist.i18n import _
from casuist.tables.cells import as_texts, flatten_frame, infer_native_type

MAX_ROWS = 1_048_575
_MAX_COLUMNS = 16_384
_MAX_CHARACTERS = 32_767
_MAX_WIDTH = 60
_PERCENTAGE = r"^(?:0|-?[1-9][0-9]{0,5})(\.[0-9]{0,7}[1-9])?%$"
_PANIC_ERROR_CODE = re.compile(r"Os \{ code: (\d+)")
_COMPRESSION_LEVEL = 2  # Higher levels take much longer, for a slightly smaller file.
_EXPONENT_THRESHOLD = 10**11
"""The smallest integer that Excel's General format shows with an exponent."""


def check_sheet_size(rows: int, columns: int, path: Path) -> None:
    """Raise `CasuistError` if the table exceeds the size of an Excel sheet."""
    if rows > MAX_ROWS or columns > _MAX_COLUMNS:
        message = _(
            "an Excel sheet holds {rows} rows and {columns} columns",
            rows=MAX_ROWS,
            columns=_MAX_COLUMNS,
        )
        raise _create_size_error(message, path)


def write_workbook(frame: pl.DataFrame, temp_path: Path, path: Path) -> None:
    """Write the workbook to `temp_path`. `path` is the location of errors."""
    import xlsxturbo

    columns = [_convert_column(column, path) for column in flatten_frame(frame)]
    widths = {index: _measure_width(column) for index, column in enumerate(columns)}
    formatted = [_apply_number_format(column) for column in columns]
    buffer = io.BytesIO()
    try:
        xlsxturbo.df_to_xlsx(
            pl.DataFrame([column for column, _code in formatted]),
            buffer,
            header_format={"bold": True, "border_bottom": "thin"},
            column_formats={
                column.name: {"num_format": code} for column, code in formatted if code
            },
            column_widths=widths,
            freeze_panes=True,
            autofilter=True,
            # Only this mode escapes every string: the other copies `<r>...</r>` as markup.
            constant_memory=True,
            compression_level=_COMPRESSION_LEVEL,
        )
    except BaseException as error:
        # The library panics if it cannot extend its file in the system's temporary directory.
        if match := _PANIC_ERROR_CODE.search(str(error)):
            code = int(match[1])
            raise OSError(code, os.strerror(code), gettempdir(), code) from None
        raise
    temp_path.write_bytes(buffer.getbuffer())


def _create_size_error(message: str, path: Path) -> CasuistError:
    return create_error(message, Place(path), _("write a .csv or .parquet file instead"))


def _convert_column(column: pl.Series, path: Path) -> pl.Series:
    """Return `column` as numbers or dates if Excel stores them exactly, else as text."""
    if column.dtype == pl.Boolean:
        return column
    texts = as_texts(column)
    if (texts.str.len_chars() > _MAX_CHARACTERS).any():
        message = _(
            "column {column} has a text longer than the {count} characters of an Excel cell",
            column=column.name,
            count=_MAX_CHARACTERS,
        )
        raise _create_size_error(message, path)
    if column.dtype == pl.Float64 and not column.is_infinite().any():
        return column.fill_nan(None)
    typed = infer_native_type(texts)
    return texts if typed.dtype == pl.Date and (typed.dt.year() <= 1900).any() else typed


def _apply_number_format(column: pl.Series) -> tuple[pl.Series, str]:
    """Return `column`, with percentages as numbers, and its number format or ""."""
    if "*" in column.name:  # The library would match this name against the other columns.
        return column, ""
    if column.dtype.is_integer():
        return column, "0" if (column.abs() >= _EXPONENT_THRESHOLD).any() else ""
    if column.dtype != pl.String or not (is_percentage := column.str.contains(_PERCENTAGE)).any():
        return column, ""
    decimals = column.filter(is_percentage).str.extract(r"\.(\d+)").str.len_bytes().fill_null(0)
    cells = [
        float(f"{text[:-1]}e-2") if is_number else text
        for text, is_number in zip(column, is_percentage, strict=True)
    ]
    code = f"0.{'0' * max(decimals)}".rstrip(".") + "%"
    return pl.Series(column.name, cells, pl.Object), code


def _measure_width(column: pl.Series) -> int:
    texts = [column.name, *as_texts(column.head(200)).drop_nulls()]
    # A Chinese character is two columns wide, as it is two bytes long in GBK.
    return min(_MAX_WIDTH, 3 + max(len(text.encode("gbk", "replace")) for text in texts))
