"""Lossless conversion of columns between text and native types."""

import polars as pl

from casuist.vocabulary.reading import to_text

_MAX_DIGITS = 15


def as_texts(column: pl.Series) -> pl.Series:
    """Return `column` as strings, formatted as a user would type them."""
    dtype = column.dtype
    if dtype == pl.String:
        return column
    if dtype.is_float():
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if dtype.is_integer() or dtype in (pl.Boolean, pl.Date, pl.Categorical, pl.Enum, pl.Null):
        return column.cast(pl.String)
    if dtype.is_temporal():  # A log repeats each time many times.
        distinct = column.unique()
        texts = pl.Series([to_text(cell) for cell in distinct], dtype=pl.String)
        return column.to_physical().replace_strict(distinct.to_physical(), texts).cast(pl.String)
    return pl.Series(column.name, [to_text(cell) for cell in column.to_list()], pl.String)


def as_trimmed_texts(column: pl.Series) -> pl.Series:
    """Return `as_texts(column)` without surrounding white space, and with null for a blank."""
    return as_texts(column).str.strip_chars().replace("", None)


def infer_native_type(texts: pl.Series) -> pl.Series:
    """Return `texts` as numbers or dates if every cell round-trips, else unchanged."""
    non_null = texts.drop_nulls()
    if non_null.is_empty():
        return texts
    if non_null.str.contains(r"^\d{4}-\d\d-\d\d$").all():
        typed = texts.str.to_date("%Y-%m-%d", strict=False)
    elif non_null.str.contains(r"^-?\d+$").all():
        typed = texts.cast(pl.Int64, strict=False)
        if (non_null.str.len_bytes() > _MAX_DIGITS).any():
            return texts
    elif non_null.str.contains(r"^-?\d[\d.e-]*$").all():
        typed = texts.cast(pl.Float64, strict=False)
    else:
        return texts
    return typed if as_texts(typed).equals(texts) else texts


def flatten_frame(frame: pl.DataFrame) -> pl.DataFrame:
    """Return `frame` with each type that a flat file cannot store converted to text."""

    def is_flat(dtype: pl.DataType) -> bool:
        return dtype.is_numeric() or dtype in (pl.String, pl.Boolean, pl.Date)

    return frame.with_columns(as_texts(column) for column in frame if not is_flat(column.dtype))
