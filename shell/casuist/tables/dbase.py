"""Reading dBASE and FoxPro tables.

Of the dependencies only GDAL reads them, and that is an optional extra.
"""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from casuist.diagnostics import Place, Problem, create_error
from casuist.i18n import _
from casuist.storage.files import check_size
from casuist.tables.dbase_encodings import decode_cell, select_encoding
from casuist.tables.dbase_memos import find_memo_file, read_memos
from casuist.tables.dbase_records import EncryptedTableError, Field, Records, parse_records
from casuist.tables.headers import create_header
from casuist.tables.table import Request, Table
from casuist.vocabulary.columns import IndexArray

MAX_DBF_BYTES = 1_000_000_000
NAME_BYTES = 10
_TEXT_TYPES = b"CVM"
_JULIAN_1970 = 2_440_588
_MAX_JULIAN_DAY = 5_373_484
_LOGICAL_VALUES = {**dict.fromkeys("TtYy1", True), **dict.fromkeys("FfNn0", False)}


class _Dictionary(NamedTuple):
    """A field's distinct values, and the index of each record's value among them."""

    values: list[bytes]
    indices: IndexArray


def read_dbase(path: Path, request: Request) -> Iterator[Table]:
    """Yield the records that are not marked as deleted."""
    records = _read_records(path)
    notices = list(_report_skipped_records(records, path))
    encodable = (f for f in records.fields if f.type_code in _TEXT_TYPES + b"NFDL")
    dictionaries = {field: _encode_dictionary(field) for field in encodable}
    for field in dictionaries:
        if field.type_code == b"M":
            dictionaries[field] = _resolve_memos(field, dictionaries[field], records, path, notices)
    texts = [field.name + b" " * (len(field.name) < NAME_BYTES) for field in records.fields]
    for field, dictionary in dictionaries.items():
        texts += dictionary.values if field.type_code in _TEXT_TYPES else ()
    non_ascii_texts = [text for text in texts if not text.isascii()]
    encoding, warnings = select_encoding(path, non_ascii_texts, records.code_page, request.encoding)
    notices += warnings
    header = create_header([decode_cell(field.name, encoding).strip() for field in records.fields])
    lines, columns = records.indices + 1, {}
    for name, field in zip(header.names, records.fields, strict=True):
        column: pl.Series | None
        if field in dictionaries:
            column = _decode_text_field(field, dictionaries[field], encoding)
        elif (column := _decode_binary_field(field, is_level_7=records.is_level_7)) is None:
            column = pl.Series([None] * len(lines), dtype=pl.String)
            type_code = field.type_code.decode("ascii", "replace")
            message = _("field {name} of type {type} was not read", name=name, type=type_code)
            notices.append(Problem(message, Place(path), severity="warning"))
        if field.null_mask is not None:
            column = column.scatter(np.flatnonzero(field.null_mask), None)
        if column.dtype == pl.String and len(rows := column.str.contains("\ufffd").arg_true()):
            message = _(
                "field {name} has characters that are invalid in the encoding {encoding}",
                name=name,
                encoding=encoding,
            )
            notices.append(Problem(message, Place(path, int(lines[rows[0]])), severity="warning"))
        columns[name] = column
    yield Table(pl.DataFrame(columns), path, lines, tuple(notices), repeated=header.repeated)


def _read_records(path: Path) -> Records:
    check_size(path, MAX_DBF_BYTES)
    try:
        return parse_records(path.read_bytes())
    except EncryptedTableError:
        raise create_error(_("this DBF table is encrypted"), Place(path)) from None
    except (struct.error, ValueError):
        raise create_error(_("this DBF table is incomplete or corrupt"), Place(path)) from None


def _report_skipped_records(records: Records, path: Path) -> Iterator[Problem]:
    if deleted_count := len(records.deleted_indices):
        message = _("records marked as deleted were left out: {count}", count=deleted_count)
        yield Problem(message, Place(path, int(records.deleted_indices[0]) + 1), severity="note")
    if records.uncounted_count:
        message = _(
            "records beyond the count in the header were left out: {count}",
            count=records.uncounted_count,
        )
        location = Place(path, len(records.indices) + deleted_count + 1)
        yield Problem(message, location, severity="warning")


def _encode_dictionary(field: Field) -> _Dictionary:
    width = field.cells.shape[1]
    distinct, indices = np.unique(field.cells.view(f"S{width}").ravel(), return_inverse=True)
    values = distinct.tolist()
    if field.type_code in b"CV":  # A NUL ends the text, and what follows it is undefined.
        values = [value.partition(b"\0")[0].rstrip(b" ") for value in values]
        values = [value if len(value) == width else value + b" " for value in values]
    return _Dictionary(values, indices)


def _resolve_memos(
    field: Field, pointers: _Dictionary, records: Records, path: Path, notices: list[Problem]
) -> _Dictionary:
    """Replace each block index with its text, or with no text if the memo file is unreadable."""
    memo_path = find_memo_file(path, is_foxpro=records.is_foxpro)
    try:
        if field.cells.shape[1] == 4:
            blocks = [int.from_bytes(v, "little") * (v != b"    ") for v in pointers.values]
        else:
            blocks = [int(value.strip(b" \0") or 0) for value in pointers.values]
        memos = read_memos(memo_path, set(blocks) - {0}) if any(blocks) else {}
    except (OSError, ValueError):
        message = _("memo fields were not read: {file} is missing or corrupt", file=memo_path.name)
        if (notice := Problem(message, Place(path), severity="warning")) not in notices:
            notices.append(notice)
        return _Dictionary([b""] * len(pointers.values), pointers.indices)
    return _Dictionary([memos.get(block, b"") + b" " for block in blocks], pointers.indices)


def _decode_binary_field(field: Field, *, is_level_7: bool) -> pl.Series | None:
    """Return the numbers or timestamps of `field`, or None if it has another type."""
    cells = field.cells
    match field.type_code, cells.shape[1]:
        case (b"I" | b"+", 4) if is_level_7:  # Big-endian, with the sign bit inverted.
            column = pl.Series(cells.view(">u4").ravel().astype(np.int64) - (1 << 31))
            return column.scatter(np.flatnonzero(~cells.any(axis=1)), None)
        case (b"O", 8) if is_level_7:  # The same, and a negative number has every bit inverted.
            bits = cells.view(">u8").ravel().astype(np.uint64)
            numbers = np.where(bits >> 63, bits ^ np.uint64(1 << 63), ~bits).view(np.float64)
            return pl.Series(numbers, nan_to_null=True)
        case (b"I", 4):
            return pl.Series(cells.view("<i4").ravel())
        case (b"B", 8):
            return pl.Series(cells.view("<f8").ravel())
        case (b"Y", 8):
            return pl.Series(cells.view("<i8").ravel() / 10_000)
        case (b"T", 8):
            days, milliseconds = cells.view("<i4").astype(np.int64).T
            column = pl.Series((days - _JULIAN_1970) * 86_400_000 + milliseconds)
            blank_indices = np.flatnonzero((days <= 0) | (days > _MAX_JULIAN_DAY))
            return column.scatter(blank_indices, None).cast(pl.Datetime("ms"))
    return None


def _decode_text_field(field: Field, dictionary: _Dictionary, encoding: str) -> pl.Series:
    texts = [decode_cell(value.rstrip(b" \0"), encoding) or None for value in dictionary.values]
    column = pl.Series(texts, dtype=pl.String)
    if field.type_code not in _TEXT_TYPES:
        column = _parse_values(column.str.strip_chars(" \0"), field)
    return column.gather(dictionary.indices)


def _parse_values(texts: pl.Series, field: Field) -> pl.Series:
    """Return `texts` with the type of `field`, or as text if that would lose any value."""
    # Asterisks are a Shapefile's null, and dBASE's mark of an overflow.
    texts = texts.str.strip_chars("*").replace(["", "?"], None)
    if field.type_code == b"L":
        options = [pl.Series([_LOGICAL_VALUES.get(text) for text in texts], dtype=pl.Boolean)]
    elif field.type_code == b"D":
        texts = texts.replace(["0", "00000000"], None)
        options = [texts.str.to_date("%Y%m%d", strict=False)]
    elif texts.str.contains(r"^-?\d+(\.0*)?$").all() and texts.str.contains(r"^-?\d{16}").any():
        texts = texts.str.replace(r"\.0*$", "")  # A float would round these integers.
        options = [texts.cast(pl.Int64, strict=False)]
    else:
        dtypes = [pl.Float64] if field.decimal_places else [pl.Int64, pl.Float64]
        options = [texts.cast(dtype, strict=False) for dtype in dtypes]
    return next((typed for typed in options if typed.null_count() == texts.null_count()), texts)
