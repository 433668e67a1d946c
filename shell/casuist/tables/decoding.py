"""Decode a column of cells into a column of facts.

Polars parses plain numbers. `read_value`, which defines a cell's meaning, parses all other texts.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from casuist.i18n import _
from casuist.identifiers import fold
from casuist.tables.cells import as_texts
from casuist.tables.mapping import MappedColumn
from casuist.vocabulary.attributes import Attribute, Kind
from casuist.vocabulary.columns import Column, Floats, IndexArray, Mask, Scalar
from casuist.vocabulary.grouping import group_hashes
from casuist.vocabulary.notation import ParseOptions, infer_date_order, split_number
from casuist.vocabulary.reading import ValueParseError, find_conversion, read_value, to_text
from casuist.vocabulary.units import convert, scale_values

SMALL_ROW_COUNT = 12
"""Up to this row count, decoding cell by cell is faster than a Polars query."""


@dataclass(frozen=True, eq=False)
class CellError:
    """A cell text that cannot be parsed, and the rows that contain it."""

    rows: IndexArray
    column: str
    attribute: Attribute
    text: str
    message: str
    hint: str = ""

    def __str__(self) -> str:
        text = _("column {column}: {message}", column=self.column, message=self.message)
        return f"{text} ({self.hint})" if self.hint else text


@dataclass(slots=True)
class Decoder:
    """Reads the column `header` as `attribute`."""

    attribute: Attribute
    header: str
    notation: ParseOptions
    unit: str = ""
    mapped: MappedColumn | None = None
    infers_date_order: bool = True
    """Whether the cells are the whole column, and so can supply a missing date order."""

    def __post_init__(self) -> None:
        if self.mapped and self.mapped.no_value:
            tokens = self.notation.null_tokens | self.mapped.no_value
            self.notation = replace(self.notation, null_tokens=tokens)

    def decode(
        self, cells: pl.Series, prepared: pl.Series | None = None
    ) -> tuple[Column, list[CellError]]:
        """Decode `cells`. `prepared` is the result of `build_query`, if already computed."""
        if prepared is None and (query := self.build_query(cells.dtype)) is not None:
            prepared = cells.to_frame().select(query).to_series()
        if prepared is None or prepared.dtype == pl.UInt64:
            return self._decode_distinct(cells, prepared)
        column, is_suspect = self._validate_numbers(prepared)
        if not is_suspect.any():
            return column, []
        if cells.null_count():
            is_suspect &= cells.is_not_null().to_numpy()
        rows = np.flatnonzero(is_suspect)
        if not len(rows):
            return column, []
        reparsed, faults = self._decode_distinct(cells[rows])
        data = column.data.copy()
        data[rows] = reparsed.data
        return Column(data, reparsed.levels), [replace(f, rows=rows[f.rows]) for f in faults]

    def decode_list(self, cells: Sequence[object], is_text: bool) -> tuple[Column, list[CellError]]:
        """Decode a short list of Python values."""
        texts = [to_text(cell) for cell in cells]
        column, errors = self._read_texts(texts, is_text)
        if not errors:
            return column, []
        return column, self._group_errors(errors, texts, np.array([texts.index(t) for t in texts]))

    def build_query(self, dtype: pl.DataType) -> pl.Expr | None:
        """Return the step that Polars runs for all columns at once: a number cast, or a hash."""
        query = self._build_number_cast(dtype)
        if query is None and dtype == pl.String:
            return pl.selectors.by_name(self.header).as_expr().hash()
        return query

    def _build_number_cast(self, dtype: pl.DataType) -> pl.Expr | None:
        """Return an expression that parses unambiguous numbers, and gives null for other cells."""
        cells, kind = pl.selectors.by_name(self.header).as_expr(), self.attribute.kind
        if (self.mapped and self.mapped.codes) or not kind.is_numeric:
            return None
        if kind is Kind.DATE:
            is_plain = dtype == pl.Date and not self.notation.null_tokens
            return cells.to_physical().cast(pl.Float64) if is_plain else None
        if dtype == pl.String and self.notation.decimal != ".":
            cells = pl.when(~cells.str.contains(r"(?:^|\D)[1-9]\d{0,2}\.\d{3}(?:\D|$)")).then(cells)
            if self.notation.decimal == ",":
                cells = cells.str.replace(",", ".", literal=True)
        elif dtype == pl.Float32 or dtype.is_decimal():
            cells = cells.cast(pl.String)  # So that 0.1 stays 0.1.
        elif dtype != pl.String and not dtype.is_numeric():
            return None
        return cells.cast(pl.Float64, strict=False)

    def _validate_numbers(self, parsed: pl.Series) -> tuple[Column, Mask]:
        raw_values, attribute = parsed.to_numpy(), self.attribute
        values = self._convert_unit(raw_values)
        is_suspect = ~np.isfinite(values)
        if attribute.minimum is not None:
            is_suspect |= values < attribute.minimum
        if attribute.maximum is not None:
            is_suspect |= values > attribute.maximum
        if attribute.kind is Kind.ANGLE:
            is_suspect |= (values < 0) | (values >= 360)
        if self.notation.null_tokens:
            is_suspect |= np.isin(raw_values, self._parse_sentinels())
        # Polars returns read-only arrays, for which Numba would compile a second specialization.
        return Column(np.require(values, requirements="W")), is_suspect

    def _parse_sentinels(self) -> list[float]:
        tokens = (
            split_number(mark, self.notation.decimal or ".") for mark in self.notation.null_tokens
        )
        return [mark[0] for mark in tokens if mark]

    def _convert_unit(self, numbers: Floats) -> Floats:
        if self.mapped and self.mapped.scale != 1:
            numbers = scale_values(numbers, self.mapped.scale)
        units = find_conversion(self.attribute, self.unit) if self.unit else None
        return convert(numbers, *units) if units else numbers

    def _decode_distinct(
        self, cells: pl.Series, hashes: pl.Series | None = None
    ) -> tuple[Column, list[CellError]]:
        texts = as_texts(cells)
        first_rows, inverse = group_hashes((texts.hash() if hashes is None else hashes).to_numpy())
        if len(first_rows) <= SMALL_ROW_COUNT:
            distinct = [texts[row] for row in first_rows.tolist()]
        else:
            distinct = texts.gather(first_rows).to_list()
        column, errors = self._read_texts(distinct, cells.dtype == pl.String)
        return column.take(inverse), self._group_errors(errors, distinct, inverse)

    def _read_texts(
        self, texts: Sequence[str | None], is_text: bool
    ) -> tuple[Column, dict[int, ValueParseError]]:
        notation = self.notation
        if not is_text and notation.decimal != ".":
            notation = replace(notation, decimal=".")
        if self.attribute.kind is Kind.DATE and self.infers_date_order and not notation.date_order:
            notation = replace(notation, date_order=infer_date_order(filter(None, texts)))
        values: list[Scalar | None] = []
        errors = {}
        for index, text in enumerate(texts):
            try:
                values.append(None if text is None else self._parse_cell(text, notation))
            except ValueParseError as error:
                values.append(None)
                errors[index] = error
        return Column.of(self.attribute, values), errors

    def _parse_cell(self, text: str, notation: ParseOptions) -> Scalar | None:
        attribute = self.attribute
        if self.mapped and (meaning := self.mapped.meanings.get(text)):
            return read_value(attribute, meaning)
        adjusted = self.unit or self.mapped or notation.null_tokens
        if adjusted and attribute.kind in (Kind.NUMBER, Kind.ANGLE):
            if fold(text) in notation.null_tokens:
                return None
            number = split_number(text, notation.decimal)
            if number and not number[1]:  # A unit in the cell overrides the column's.
                if number[0] in self._parse_sentinels():
                    return None
                return read_value(attribute, self._convert_unit(np.array([number[0]]))[0])
        return read_value(attribute, text, notation)

    def _group_errors(
        self, errors: dict[int, ValueParseError], texts: Sequence[str | None], inverse: IndexArray
    ) -> list[CellError]:
        if not errors:
            return []
        order = np.argsort(inverse, kind="stable")
        starts = np.searchsorted(inverse[order], np.arange(len(texts) + 1))
        return [
            CellError(rows, self.header, self.attribute, texts[i] or "", error.message, error.hint)
            for i, error in errors.items()
            if len(rows := order[starts[i] : starts[i + 1]])
        ]


def is_percent_scale(attribute: Attribute, faults: Sequence[CellError]) -> bool:
    """Return whether most rejected numbers would be in range if divided by 100."""
    numbers = [split_number(fault.text) for fault in faults]
    fitting = sum(1 for number in numbers if number and not number[1] and 1 < number[0] <= 100)
    return attribute.maximum == 1 and fitting > len(numbers) / 2
