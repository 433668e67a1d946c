"""Validates `X` and `y`. The messages are those that scikit-learn's conventions require."""

import sys
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from casuist.tables.sources import as_table


@dataclass(frozen=True, eq=False)
class Features:
    """The columns of `X`, with null for a missing value."""

    frame: pl.DataFrame
    has_names: bool
    """False if the columns were named x0, x1 and so on."""
    categorical_columns: Sequence[str] = ()
    """The unordered pandas categories, whose numbers are codes and not quantities."""


def get_sklearn_exception(name: str, base: type[Any]) -> Any:
    """Return scikit-learn's subclass `name` of `base`, which only its importers can catch."""
    return getattr(sys.modules.get("sklearn.exceptions"), name, base)


def read_features(data: Any) -> Features:
    """Read a pandas or Polars frame, a list of dicts, or a two-dimensional array or list."""
    if hasattr(data, "toarray"):
        raise TypeError("X is sparse, but dense data is required. Use X.toarray().")
    categorical_columns = []
    if hasattr(data, "iloc") and data.ndim == 2:
        if not (has_names := all(isinstance(name, str) for name in data.columns)):
            data = data.set_axis(_create_column_names(data.shape[1]), axis="columns")
        if not data.columns.is_unique:
            raise ValueError("The column names of X must be unique.")
        seconds = {n: c.dt.total_seconds() for n, c in data.items() if c.dtype.kind == "m"}
        frame = as_table(data.assign(**seconds).reset_index(drop=True)).frame
        dtypes = zip(frame.columns, data.dtypes, strict=True)
        categorical_columns = [n for n, d in dtypes if d.name == "category" and not d.ordered]
    elif isinstance(data, pl.DataFrame | pl.LazyFrame) or _is_record_list(data):
        frame, has_names = as_table(data).frame, True
    else:
        frame, has_names = _convert_array(data), False
    for count, noun in ((frame.width, "feature"), (frame.height, "sample")):
        if not count:
            raise ValueError(
                f"X has 0 {noun}(s) (shape={frame.shape}) while a minimum of 1 is required."
            )
    for column in frame:
        if column.dtype.is_float() and column.is_infinite().any():
            raise ValueError(f"Input X contains infinity in column {column.name!r}.")
    frame = frame.with_columns(pl.selectors.duration().dt.total_seconds(fractional=True))
    return Features(frame.fill_nan(None), has_names, categorical_columns)


def read_target(target: Any, row_count: int) -> NDArray[Any]:
    """Return `target` as a one-dimensional array of `row_count` values, none of them missing."""
    if target is None:
        raise ValueError("The estimator requires y to be passed, but the target y is None.")
    values = np.asarray(target)
    if values.dtype.kind == "U" and isinstance(target, list | tuple):
        # NumPy converts NaN and numbers to strings if a list has any string.
        objects = np.asarray(target, dtype=object)
        values = values if all(isinstance(value, str) for value in objects.flat) else objects
    if values.ndim == 2 and values.shape[1] == 1:
        warnings.warn(
            "A column-vector y was passed when a 1d array was expected. Use y.ravel().",
            get_sklearn_exception("DataConversionWarning", UserWarning),
            stacklevel=3,
        )
        values = values.ravel()
    if values.ndim != 1:
        raise ValueError(f"y should be a 1d array, but its shape is {values.shape}.")
    if len(values) != row_count:
        raise ValueError(
            f"X and y have inconsistent numbers of samples: [{row_count}, {len(values)}]."
        )
    if values.dtype.kind == "c":
        raise ValueError("Complex data not supported in y.")
    if values.dtype.kind == "f" and not np.isfinite(values).all():
        raise ValueError("Input y contains NaN or infinity.")
    if values.dtype.kind == "O" and any(map(_is_missing, values)):
        raise ValueError("Input y contains NaN or None.")
    return values


def _is_record_list(data: Any) -> bool:
    return isinstance(data, list | tuple) and bool(data) and isinstance(data[0], Mapping)


def _is_missing(value: Any) -> bool:
    # Comparing pandas.NA gives pandas.NA, which has no truth value.
    is_equal = value == value
    return value is None or not (isinstance(is_equal, bool | np.bool_) and is_equal)


def _create_column_names(count: int) -> list[str]:
    return [f"x{index}" for index in range(count)]


def _convert_array(data: Any) -> pl.DataFrame:
    # Without dtype=object, one string in a list would convert its numbers and NaN to strings.
    array = np.asarray(data, dtype=object if isinstance(data, list | tuple) else None)
    if array.ndim != 2:
        raise ValueError(
            f"Expected a 2D array for X, but its shape is {array.shape}. Reshape your data with "
            "X.reshape(-1, 1) for one feature, or with X.reshape(1, -1) for one sample."
        )
    if array.dtype.kind == "c":
        raise ValueError("Complex data not supported in X.")
    names = _create_column_names(array.shape[1])
    if not array.size:
        return pl.DataFrame(schema=names) if names else pl.DataFrame(height=len(array))
    if array.dtype.kind in "biuf":
        return pl.DataFrame(array, names, orient="row")
    rows = [[None if _is_missing(value) else value for value in row] for row in array.tolist()]
    return as_table([dict(zip(names, row, strict=True)) for row in rows]).frame
