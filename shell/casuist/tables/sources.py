"""Read a file or an in-memory object as a `Table`, at once or in batches."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from casuist.diagnostics import Place, create_error
from casuist.i18n import _
from casuist.identifiers import fold, listing
from casuist.plugins import list_plugins, load_plugin
from casuist.storage.files import check_size, file_error
from casuist.tables.records import build_frame, from_pandas
from casuist.tables.table import Request, Table

Reader = Callable[[Path, Request], Iterable[Table]]
"""Yields a file's rows in order: as exactly one table, unless the request names a batch size."""

MAX_WHOLE_BYTES = 1_000_000_000
"""For a file held in memory at once. Batches of CSV, Parquet or JSON Lines have no limit."""
MAX_WHOLE_CELLS = 200_000_000

_READERS = {
    **dict.fromkeys(("csv", "tsv", "tab", "txt"), "delimited:read_delimited"),
    **dict.fromkeys(("xlsx", "xlsm", "xls", "et", "ods"), "workbooks:read_workbook"),
    **dict.fromkeys(("jsonl", "ndjson"), "records:read_json_lines"),
    "json": "records:read_json",
    "parquet": "sources:read_parquet",
    "dbf": "dbase:read_dbase",
    "shp": "layers:read_shapefile",
    "gpkg": "layers:read_geopackage",
}
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def as_table(
    source: Any,
    *,
    encoding: str | None = None,
    sheet: str | None = None,
    expected: Iterable[str] = (),
) -> Table:
    """Read a path, a Polars or pandas frame, a list of dicts or a dict of columns.

    `expected` holds spellings of known columns, which help to find the sheet and the header.
    """
    if not isinstance(source, str | os.PathLike):
        return _convert_object(source)
    (table,) = _read_file(Path(source), Request(encoding, sheet, frozenset(map(fold, expected))))
    return table


def stream_table(
    source: Any,
    rows: int,
    *,
    encoding: str | None = None,
    sheet: str | None = None,
    expected: Iterable[str] = (),
) -> Iterator[Table]:
    """Yield the rows of `as_table` in at least one table of at most `rows` rows."""
    if isinstance(source, str | os.PathLike):
        blocks = _read_file(
            Path(source), Request(encoding, sheet, frozenset(map(fold, expected)), rows)
        )
    else:
        blocks = iter([_convert_object(source)])
    for block in blocks:
        yield from block.split_batches(rows)


def list_sheet_names(path: Path) -> list[str]:
    """Return the names of a workbook's sheets, or an empty list for any other table file."""
    from casuist.tables.workbooks import read_sheet_names, read_workbook

    return read_sheet_names(path) if _load_reader(path) is read_workbook else []


def filter_table_files(paths: Iterable[Path]) -> list[Path]:
    """Return the sorted paths with a table extension, except .shp, whose rows are in its .dbf."""
    suffixes = {f".{name}" for name in _READERS} - {".shp"}
    return sorted(path for path in paths if path.suffix.lower() in suffixes)


def read_parquet(path: Path, request: Request) -> Iterator[Table]:
    try:
        # Polars takes every path for UTF-8, which it is not under a GBK locale.
        with path.open("rb") as file:
            scan = pl.scan_parquet(file)
            height = max(scan.select(pl.len()).collect().item(), 1)
            # A few kilobytes of Parquet can stand for billions of cells.
            if request.rows is None and height * len(scan.collect_schema()) > MAX_WHOLE_CELLS:
                message = _("the table has more than {count} cells", count=f"{MAX_WHOLE_CELLS:,}")
                raise create_error(message, Place(path))
            step = max(request.rows, 100_000) if request.rows else height
            for start in range(0, height, step):
                frame = scan.slice(start, step).collect()
                yield Table(frame, path, np.arange(start, start + frame.height) + 1)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
        raise create_error(_("this Parquet file is incomplete or corrupt"), Place(path)) from None


def _convert_object(source: Any) -> Table:
    if isinstance(source, Table):
        return source
    if isinstance(source, pl.DataFrame):
        return Table(source)
    if isinstance(source, pl.LazyFrame):
        return Table(source.collect())
    if hasattr(source, "iloc") and hasattr(source, "columns"):
        return from_pandas(source)
    if hasattr(source, "iloc"):  # A pandas Series is one row, indexed by column name.
        return from_pandas(source.to_frame().T.reset_index(drop=True).infer_objects())
    if isinstance(source, Mapping):
        return Table(build_frame(_transpose_columns(source)))
    records = list(source) if isinstance(source, Iterable) else [source]
    if not all(isinstance(record, Mapping) for record in records):
        raise create_error(
            _("a table must be a path, a Polars or pandas frame, or a list of dicts")
        )
    return Table(build_frame(records))


def _transpose_columns(source: Mapping[Any, Any]) -> list[Mapping[Any, Any]]:
    """Return the rows of a dict of columns. A dict with any scalar value is one row."""
    column_types = (list, tuple, range, np.ndarray, pl.Series)
    if not source or not all(
        isinstance(value, column_types) or hasattr(value, "iloc") for value in source.values()
    ):
        return [source]
    columns = [_list_values(column) for column in source.values()]
    if len(set(map(len, columns))) > 1:
        lengths = listing(f"{name}: {len(column)}" for name, column in source.items())
        message = _("the columns have different lengths: {lengths}", lengths=lengths)
        raise create_error(message, hint=_("to pass a single row, put the dict in a list"))
    return [dict(zip(source, row, strict=True)) for row in zip(*columns, strict=True)]


def _list_values(column: Any) -> list[Any]:
    if hasattr(column, "iloc"):
        return from_pandas(column.reset_index(drop=True).to_frame()).frame.to_series().to_list()
    return column.to_list() if isinstance(column, pl.Series) else list(column)


def _read_file(path: Path, request: Request) -> Iterator[Table]:
    try:
        reader = _load_reader(path)
        if request.rows is None:
            check_size(path, MAX_WHOLE_BYTES)
        yield from reader(path, request)
    except OSError as error:
        raise file_error(Path(error.filename or path), error) from None


def _load_reader(path: Path) -> Reader:
    extension = path.suffix.lower().removeprefix(".")
    with path.open("rb") as file:
        is_workbook = file.read(4) in _WORKBOOK_SIGNATURES
    # Programs export text as .xls, and people rename workbooks to .csv.
    if extension in ("csv", "xls"):
        extension = "xls" if is_workbook else "csv"
    if extension in _READERS:
        module, name = _READERS[extension].split(":")
        reader: Reader = getattr(import_module(f"casuist.tables.{module}"), name)
    elif extension in list_plugins("readers"):
        reader = load_plugin("readers", extension)
    else:
        known = listing((f".{name}" for name in (*_READERS, *list_plugins("readers"))), 30)
        message = _("{name} is not a kind of table that can be read", name=path.name)
        raise create_error(message, Place(path), _("choose from: {names}", names=known))
    return reader
