"""Tables from Python records, pandas frames and JSON."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from casuist.diagnostics import Place, create_error
from casuist.i18n import _
from casuist.storage.files import check_size, decode_text
from casuist.tables.blocks import read_text_blocks
from casuist.tables.headers import check_width, create_header
from casuist.tables.table import Request, Table
from casuist.vocabulary.reading import to_text

MAX_JSON_BYTES = 100_000_000

_Types = dict[Any, set[type]]
_NATIVE: dict[frozenset[type], pl.DataType] = {
    frozenset({int}): pl.Int64(),
    frozenset({float}): pl.Float64(),
    frozenset({int, float}): pl.Float64(),
    frozenset({bool}): pl.Boolean(),
    frozenset({date}): pl.Date(),
}


def build_frame(records: Sequence[Mapping[Any, Any]], types: _Types | None = None) -> pl.DataFrame:
    """Build a frame. Columns of mixed or nested types become text, with lists as JSON."""
    keys = types or dict.fromkeys(key for record in records for key in record)
    columns = [
        _build_series(str(key), [record.get(key) for record in records], (types or {}).get(key))
        for key in keys
    ]
    return pl.DataFrame(columns) if columns else pl.DataFrame(height=len(records))


def to_record(row: Any) -> dict[str, Any]:
    """Return a mapping, a pandas Series or a frame of one row as a dict with text keys."""
    if hasattr(row, "columns") and len(row) == 1:
        row = row.row(0, named=True) if isinstance(row, pl.DataFrame) else row.iloc[0]
    if hasattr(row, "iloc") and not hasattr(row, "columns"):
        row = row.astype(object).where(row.notna(), None).to_dict()
    if not isinstance(row, Mapping):
        hint = _("use decide for a table of several rows")
        raise create_error(_("answers must be a dict of names and values, or one row"), hint=hint)
    return {str(name): value for name, value in row.items()}


def from_pandas(frame: Any) -> Table:
    """Convert a pandas frame through NumPy, so pyarrow is not needed. A named index is kept."""
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    header = create_header([str(name) for name in frame.columns])
    columns = []
    for name, (_typed, column) in zip(header.names, frame.items(), strict=True):
        if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
            columns.append(pl.Series(name, column.to_numpy(), nan_to_null=True))
        elif isinstance(column.dtype, np.dtype) and column.dtype.kind == "M":
            columns.append(pl.Series(name, column.to_numpy("datetime64[us]")))
        else:
            columns.append(
                _build_series(name, column.astype(object).where(column.notna(), None).tolist())
            )
    return Table(pl.DataFrame(columns), repeated=header.repeated)


def read_json(path: Path, request: Request) -> Iterator[Table]:
    """Read a JSON list of records, or a single record."""
    check_size(path, MAX_JSON_BYTES)
    content = _parse_json(decode_text(path.read_bytes(), path, request.encoding), Place(path))
    records = content if isinstance(content, list) else [content]
    yield Table(build_frame([_check_record(record, Place(path)) for record in records]), path)


def read_json_lines(path: Path, request: Request) -> Iterator[Table]:
    """Read one record per line. For batches, a first pass determines their common schema."""
    types = _collect_types(_read_json_blocks(path, request), path) if request.rows else None
    for records, lines in _read_json_blocks(path, request):
        yield Table(build_frame(records, types), path, np.array(lines, np.intp))


def _build_series(name: str, values: list[Any], types: set[type] | None = None) -> pl.Series:
    value_types = frozenset(types or map(type, values)) - {type(None)}
    if value_types <= {str}:
        return pl.Series(name, values, pl.String)
    if any(issubclass(kind, np.generic) for kind in value_types):
        return _build_series(name, [v.item() if isinstance(v, np.generic) else v for v in values])
    if value_types in _NATIVE:
        try:
            return pl.Series(name, values, _NATIVE[value_types])
        except (TypeError, OverflowError):  # A whole number too long for 64 bits.
            pass
    return pl.Series(name, [to_text(value) for value in values], pl.String)


def _read_json_blocks(path: Path, request: Request) -> Iterator[tuple[list[Any], list[int]]]:
    from pydantic_core import from_json

    start = 1
    for block, _last in read_text_blocks(path, request):
        texts = block.splitlines()
        lines = [number for number, text in enumerate(texts, start) if text.strip()]
        try:
            records = [from_json(texts[line - start]) for line in lines]
        except ValueError:
            records = [_parse_json(texts[line - start], Place(path, line)) for line in lines]
        for record, line in zip(records, lines, strict=True):
            if not isinstance(record, dict):
                _check_record(record, Place(path, line))
        start += len(texts)
        yield records, lines


def _collect_types(blocks: Iterable[tuple[list[Any], list[int]]], path: Path) -> _Types:
    types: _Types = {}
    for records, _lines in blocks:
        shapes = dict.fromkeys((tuple(r), tuple(map(type, r.values()))) for r in records)
        for keys, kinds in shapes:
            for key, kind in zip(keys, kinds, strict=True):
                types.setdefault(key, set()).add(kind)
        check_width(len(types), path)
    return types


def _parse_json(text: str | bytes, location: Place) -> Any:
    from pydantic_core import from_json  # It limits nesting to 200 levels.

    try:
        return from_json(text)
    except ValueError as error:
        raise create_error(_("this is not valid JSON"), location, str(error)) from None


def _check_record(content: Any, location: Place) -> Mapping[str, Any]:
    if not isinstance(content, dict):
        raise create_error(_("each record must be an object of names and values"), location)
    return content
