"""One attribute of the cases, encoded for search.

A number axis holds numbers and a function of their difference. A value axis holds codes, and builds
a distance table for the query values.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from casuist.retrieval.curves import STEP, Curve, ValueDistribution, compute_distance
from casuist.retrieval.measures import Equality, NumberMeasure, ValueMeasure, compute_span
from casuist.retrieval.similarity import Criterion
from casuist.vocabulary.attributes import Attribute, Kind
from casuist.vocabulary.columns import UNKNOWN_CODE, Column, Floats, IndexArray

Codes: TypeAlias = NDArray[np.int32]

DENSE_LIMIT = 64
"""Up to this many values, processing all is cheaper than finding those in use."""
MAX_TABLE_ENTRIES = 2_000_000
"""The maximum number of distances that an axis computes at once, and that it caches."""

_NO_SUB_LIBRARY = -1.0
_UNSEEN = -2.0


class NumericQueries(NamedTuple):
    numbers: Floats
    expected: Floats | None
    """The expected distance to a case with an unknown value; None if there is no such case."""


class CategoricalQueries(NamedTuple):
    rows: Codes
    """Each query's row of the table, or -1 for unknown."""
    table: Floats
    """Distances by row and by the case's code. The last column is for unknown."""
    codes: list[int]
    """For each row, the code that its value has among the cases, or -1."""


class NumberAxis:
    def __init__(self, attribute: Attribute, stored: Floats, curve: Curve) -> None:
        self.attribute = attribute
        self.stored = stored
        self.curve = curve
        unknown = np.isnan(stored)
        self._population = ValueDistribution(curve, stored[~unknown]) if unknown.any() else None

    def transform_column(self, column: Column) -> Floats:
        """Return the query values on the scale of `stored`, with NaN for unknown."""
        raise NotImplementedError

    def encode_queries(self, column: Column) -> NumericQueries:
        numbers = self.transform_column(column)
        if self._population is None:
            return NumericQueries(numbers, None)
        return NumericQueries(numbers, self._population.average_distance(np.nan_to_num(numbers)))

    def compute_distances(
        self, queries: NumericQueries, rows: IndexArray, cases: IndexArray | slice
    ) -> Floats:
        """Return distances of `rows` to `cases` (broadcast); undefined for an unknown query."""
        stored = self.stored[cases]
        result: Floats = compute_distance(queries.numbers[rows], stored, *self.curve)
        if queries.expected is None:
            return result
        return np.where(np.isnan(stored), queries.expected[rows], result)


class MeasuredAxis(NumberAxis):
    def __init__(self, attribute: Attribute, measure: NumberMeasure, cases: Column) -> None:
        self._measure = measure
        super().__init__(
            attribute,
            self.transform_column(cases),
            measure.create_curve(compute_span(attribute, cases)),
        )

    def transform_column(self, column: Column) -> Floats:
        return self._measure.transform_values(column.data)


class IdentityAxis(NumberAxis):
    """Equality as a STEP curve on value codes, for too many values for a distance table."""

    def __init__(self, attribute: Attribute, cases: Column, unknown: float = np.nan) -> None:
        values, codes = _encode_cases(attribute, cases)
        self._codes = {value: float(code) for code, value in enumerate(values)}
        super().__init__(attribute, np.where(cases.known, codes, unknown), Curve(STEP))

    def transform_column(self, column: Column) -> Floats:
        values, rows = _find_distinct(column)
        return np.array([*(self._codes.get(value, _UNSEEN) for value in values), np.nan])[rows]


class ValueAxis:
    """Categories, sets and texts."""

    def __init__(self, attribute: Attribute, measure: ValueMeasure, cases: Column) -> None:
        self.attribute = attribute
        self.values, self.stored = _encode_cases(attribute, cases)
        self._codes = {value: code for code, value in enumerate(self.values)}
        self.comparer = measure.create_comparer(attribute, self.values)
        counts = np.bincount(self.stored, minlength=len(self.values) + 1)[:-1]
        self._frequencies = counts / max(counts.sum(), 1)
        self._row_cache: dict[Any, Floats] = {}

    def get_max_rows(self, column: Column) -> int:
        max_rows = max(MAX_TABLE_ENTRIES // (len(self.values) + 1), 1)
        return max(len(column), 1) if len(column.levels or ()) <= max_rows else max_rows

    def encode_queries(self, column: Column) -> CategoricalQueries:
        values, rows = _find_distinct(
            column, max_dense=DENSE_LIMIT if len(self.values) <= DENSE_LIMIT else 0
        )
        codes = [self._codes.get(value, UNKNOWN_CODE) for value in values]
        return CategoricalQueries(rows, self.build_table(values), [*codes, UNKNOWN_CODE])

    def build_table(self, values: Sequence[Any]) -> Floats:
        """Return a row of distances for each of `values`, and a final zero row for unknown."""
        return np.array([*map(self._get_row, values), np.zeros(len(self.values) + 1)])

    def compute_distances(
        self, queries: CategoricalQueries, rows: IndexArray, cases: IndexArray | slice
    ) -> Floats:
        """Return distances of `rows` to `cases` (broadcast); 0 for an unknown query."""
        if isinstance(cases, slice):
            return queries.table[queries.rows[rows[:, 0]]].take(self.stored[cases], axis=1)
        return queries.table[queries.rows[rows], self.stored[cases]]

    def _get_row(self, value: Any) -> Floats:
        if (row := self._row_cache.get(value)) is None:
            similarity = self.comparer(value)
            row = 1 - np.append(similarity, min((similarity * self._frequencies).sum(), 1))
            if len(self._row_cache) * max(len(row), DENSE_LIMIT) < MAX_TABLE_ENTRIES:
                self._row_cache[value] = row
        return row


Axis: TypeAlias = NumberAxis | ValueAxis


def create_axis(criterion: Criterion, cases: Column) -> Axis:
    attribute, measure = criterion.attribute, criterion.measure
    if attribute.kind.is_numeric:
        assert isinstance(measure, NumberMeasure)
        return MeasuredAxis(attribute, measure, cases)
    if isinstance(measure, Equality) and len(cases.levels or ()) > DENSE_LIMIT:
        return IdentityAxis(attribute, cases)
    assert isinstance(measure, ValueMeasure)
    return ValueAxis(attribute, measure, cases)


def create_sub_library_axis(attribute: Attribute, cases: Column) -> NumberAxis:
    """Return an axis whose distance is 0 within the query's sub-library, and 1 outside it."""
    return IdentityAxis(attribute, cases, unknown=_NO_SUB_LIBRARY)


def _find_distinct(column: Column, max_dense: int = DENSE_LIMIT) -> tuple[Sequence[Any], Codes]:
    """Return a superset of the column's values, and each row's index into it or -1."""
    if column.levels is not None and len(column.levels) <= max_dense:
        return column.levels, column.data
    used, inverse = np.unique(column.data[column.known], return_inverse=True)
    rows = np.full(len(column), UNKNOWN_CODE, np.int32)
    rows[column.known] = inverse
    return [column.levels[code] for code in used] if column.levels else used.tolist(), rows


def _encode_cases(attribute: Attribute, cases: Column) -> tuple[list[Any], Codes]:
    """Return the distinct values and each case's code; the code `len(values)` is unknown.

    Similar values get adjacent codes, independently of the order of the cases.
    """
    values, rows = _find_distinct(cases)
    ranks = {level: step for step, level in enumerate(attribute.levels)}

    def get_sort_key(index: int) -> Any:
        value = values[index]
        if attribute.kind is Kind.TAXONOMY:
            return attribute.get_lineage(value)[::-1]
        return sorted(value) if attribute.kind is Kind.SET else (ranks.get(value, -1), value)

    used = sorted(np.flatnonzero(np.bincount(rows + 1)[1:]).tolist(), key=get_sort_key)
    codes = np.full(len(values) + 1, len(used), np.int32)
    codes[used] = np.arange(len(used))
    return [values[index] for index in used], codes[rows]
