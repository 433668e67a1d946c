"""The fast path for an xlsx sheet that calamine alone reads correctly.

The streaming pass of `xlsx.py` takes longer than calamine does, so it is skipped where it can find
nothing. Each test here is conservative: anything unusual sends the sheet to the XML parser.
"""

from string import ascii_lowercase, ascii_uppercase, digits
from typing import IO, NamedTuple

import fastexcel
import polars as pl

from casuist.tables.cells import as_texts
from casuist.tables.worksheets import MAX_CELLS, Worksheet, load_texts, parse_column

_CHUNK_BYTES = 4_000_000
_UNUSUAL_BYTES = (b"<f>", b"<f ", b"<f\n", b"<f/", b'"e"', b'"d"', b"mergeCell", b":c", b"\0")
"""Formulas, errors, ISO dates, merged ranges, namespace prefixes and UTF-16."""
_NUMBER_TEXT = r"^-?(?:0|[1-9]\d*)(?:\.\d*[1-9])?$"
"""A number as calamine prints it. With other leading or trailing zeros, the cell is text."""
_UNRELIABLE_TEXT = r"^(?:(?:[-+]\d+|1[0-8]\d\d|190[0-4])-\d\d-\d\d |-?\d{16,}$)"
"""A time of day printed as a date, or a long integer that may have been a number or a text."""
_LONG_NUMBER = r"<v>-?(?:\d+\.\d{10}|\d{7,}\.|0\.00000|[\d.]+[eE])[^<]*"
"""A stored number that may have more than the nine decimal places or 15 digits of its text."""


class PlainValues(NamedTuple):
    value_count: int
    has_long_numbers: bool
    """Whether calamine's text of some number would differ from the number."""


def scan_plain_values(file: IO[bytes]) -> PlainValues | None:
    """Describe the values in the sheet part `file`, or return None if it must be parsed."""
    value_count = row_count = column_count = 0
    remainder, has_long_numbers = b"", False
    while chunk := file.read(_CHUNK_BYTES):
        chunk, separator, tail = (remainder + chunk).rpartition(b"<")
        remainder = separator + tail
        is_hidden = chunk.count(b"hidden") > chunk.count(b'hidden="false"')
        if is_hidden or len(tail) > _CHUNK_BYTES or any(part in chunk for part in _UNUSUAL_BYTES):
            return None
        xml = pl.Series([chunk.decode("latin-1")])
        if (extent := _measure_extent(xml)) is None:
            return None
        has_long_numbers = has_long_numbers or b"<v " in chunk or _has_long_numbers(xml)
        row_count, column_count = max(row_count, extent[0]), max(column_count, extent[1])
        value_count += chunk.count(b"<v") + chunk.count(b"<is")
    is_complete = remainder.rstrip() == b"</worksheet>"
    is_plain = is_complete and value_count and row_count * column_count <= MAX_CELLS
    return PlainValues(value_count, has_long_numbers) if is_plain else None


def load_plain_sheet(sheet: Worksheet, reader: fastexcel.ExcelReader, values: PlainValues) -> bool:
    """Set `sheet.texts`, and return whether they reliably hold all `values`."""
    load_texts(sheet, reader)
    columns = sheet.texts.values()
    if sum(column.count() for column in columns) != values.value_count or any(
        column.str.contains(_UNRELIABLE_TEXT).any() for column in columns
    ):
        return False
    sheet.texts = {
        i: t.str.replace(r"^([\d-]{10}) 00:00:00$", "$1") for i, t in sheet.texts.items()
    }
    if values.has_long_numbers:  # Their texts are rounded, so the sheet is loaded again as numbers.
        loaded = reader.load_sheet(sheet.name, header_row=None, skip_rows=0, dtypes="float")
        for (index, texts), numbers in zip(sheet.texts.items(), loaded.to_polars(), strict=True):
            is_number = texts.str.contains(_NUMBER_TEXT) & numbers.is_not_null()
            sheet.texts[index] = as_texts(numbers).zip_with(is_number, texts)
    return True


def _has_long_numbers(xml: pl.Series) -> bool:
    """Excel stores 0.57 as 0.56999999999999995, which is the same float and so is not long."""
    stored = xml.str.extract_all(_LONG_NUMBER)[0].str.strip_prefix("<v>")
    numbers = stored.cast(pl.Float64, strict=False)
    is_short = numbers.abs().is_between(1e-5, 1e6) & (numbers.round(9) == numbers)
    return not is_short.fill_null(False).all()


def _measure_extent(xml: pl.Series) -> tuple[int, int] | None:
    """Return the row and column counts, or None unless every cell starts like `<c r="B2"`."""
    tags = xml.str.split("<c").explode()[1:].str.head(15)
    cells = tags.filter(~tags.str.head(1).is_in(list(ascii_lowercase)))
    references = cells.str.strip_prefix(' r="').str.split_exact('"', 1).struct[0]
    rows = references.str.strip_chars_start(ascii_uppercase).cast(pl.UInt32, strict=False)
    if rows.has_nulls():
        return None
    letters = references.str.strip_chars_end(digits).unique()
    return rows.to_numpy().max(initial=0).item(), max(map(parse_column, letters), default=0) + 1
