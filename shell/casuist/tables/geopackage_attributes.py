"""The attribute columns of a GeoPackage layer, read with SQLite.

GDAL rounds large integers in a column with nulls, and reads a value of another type than its
column's, which SQLite allows, as 0 or 1970-01-01.
"""

import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from casuist.diagnostics import Place, Problem, create_error
from casuist.i18n import _
from casuist.identifiers import fold
from casuist.tables.table import Request, Table
from casuist.vocabulary.reading import to_text

_GENERATED_KEYS = ("", "fid", "ogc_fid", "objectid")
_STORAGE_TYPES = {int: pl.Int64, float: pl.Float64, str: pl.String, bytes: pl.Binary}
_DECLARED_TYPES = {"OFTInteger": int, "OFTInteger64": int, "OFTReal": float}
_TEMPORAL_FORMATS = {
    "OFTDate": (pl.Date(), "%Y-%m-%d"),
    "OFTDateTime": (pl.Datetime("us"), "%Y-%m-%dT%H:%M:%S%.f"),
}


def read_attributes(path: Path, metadata: Mapping[str, Any], request: Request) -> Table:
    """Return the rows of the layer that pyogrio's `metadata` describes, sorted by feature id."""
    key = metadata["fid_column"]
    field_types = zip(metadata["ogr_types"], metadata["ogr_subtypes"], strict=True)
    fields = dict(zip(metadata["fields"], field_types, strict=True))
    if key.lower() not in _GENERATED_KEYS or (key and fold(key) in request.expected):
        fields = {key: ("OFTInteger64", "OFSTNone"), **fields}
    selection = ", ".join([_quote(key) if key else "NULL", *map(_quote, fields)])
    query = f"SELECT {selection} FROM {_quote(metadata['layer_name'])}"
    try:
        with closing(sqlite3.connect(path)) as connection:
            connection.execute("PRAGMA query_only = ON")
            rows = connection.execute(f"{query} ORDER BY 1" if key else query).fetchall()
    except sqlite3.Error as error:
        raise create_error(_("the map layer cannot be used"), Place(path), str(error)) from None
    feature_ids, *columns = ([row[index] for row in rows] for index in range(len(fields) + 1))
    pairs = zip(fields, columns, strict=True)
    frame = pl.DataFrame([_create_column(v, *fields[name]).alias(name) for name, v in pairs])
    binary_names = [name for name, dtype in frame.schema.items() if dtype == pl.Binary]
    messages = (
        _("binary field {name} is written as text in every output but Parquet", name=name)
        for name in binary_names
    )
    notices = tuple(Problem(message, Place(path), severity="warning") for message in messages)
    return Table(frame, path, np.array(feature_ids, np.intp) if key else None, notices)


def _quote(identifier: str) -> str:
    return '"' + identifier.replace('"', '""') + '"'


def _create_column(values: Sequence[Any], field_type: str, subtype: str) -> pl.Series:
    """Return `values` with their declared type if all conform to it, else as they are stored."""
    storage_types = set(map(type, values)) - {type(None)} or {_DECLARED_TYPES.get(field_type, str)}
    if len(storage_types) > 1:
        return pl.Series([to_text(value) for value in values], dtype=pl.String)
    column = pl.Series(values, dtype=_STORAGE_TYPES[storage_types.pop()])
    if subtype == "OFSTBoolean" and set(values) <= {0, 1, None}:
        return column.cast(pl.Boolean)
    if subtype == "OFSTFloat32" and column.dtype == pl.Float64:
        narrow = column.cast(pl.Float32)
        return narrow if narrow.cast(pl.Float64).equals(column) else column
    if field_type in _TEMPORAL_FORMATS and column.dtype == pl.String:
        # Timestamps with a UTC offset stay text, which keeps the offset and local date of each.
        with suppress(pl.exceptions.InvalidOperationError):
            return column.str.strptime(*_TEMPORAL_FORMATS[field_type])
    return column
