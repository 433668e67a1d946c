"""Approximate retrieval by distance from the origin, as published by Li Danyi and others.

It is included as a baseline. Close cases have similar distances from the origin, but the converse
does not hold, so it often misses the nearest case; its gate rejects almost nothing. The distance
formula, the encoding of categories and the handling of unknown values are Casuist's.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pydantic
from numpy.lib.stride_tricks import sliding_window_view

from casuist.diagnostics import create_error
from casuist.i18n import _
from casuist.retrieval.matches import Matches
from casuist.retrieval.measures import MAX_MAGNITUDE
from casuist.retrieval.similarity import Similarity
from casuist.retrieval.tuning.encoding import encode_column
from casuist.retrieval.tuning.relevance import allocate_weights, compute_importance
from casuist.storage.documents import Schema
from casuist.vocabulary.attributes import Attribute, Kind
from casuist.vocabulary.columns import Column, Facts, Floats, IndexArray, Mask

_DIGITS = 9
_CHUNK_PAIRS = 60_000
_GROWTH_FACTOR = 6
"""Each pass examines this many times more cases than the previous one."""


class Settings(Schema):
    """The strategy's settings. The defaults are the published values."""

    window: int = pydantic.Field(default=4, ge=2, multiple_of=2)
    distance: float = pydantic.Field(default=0.3, ge=0, le=1)
    gate: bool = True


class _MinMaxScaler:
    def __init__(self, attribute: Attribute, cases: Column) -> None:
        self.attribute = attribute
        self.by_equality = not (attribute.kind.is_numeric or attribute.kind is Kind.ORDINAL)
        self._levels = cases.levels
        numbers = self._to_numbers(cases)
        numbers = numbers[~np.isnan(numbers)]
        self._low = float(numbers.min()) if len(numbers) else 0.0
        self._span = float(numbers.max(initial=self._low)) - self._low
        self._mean_square = (
            float((self._scale_values(numbers) ** 2).mean()) if len(numbers) else 0.0
        )

    def compute_squares(self, column: Column) -> Floats:
        """Return each row's term of the squared origin distance; the mean if unknown."""
        return np.nan_to_num(
            self._scale_values(self._to_numbers(column)) ** 2, nan=self._mean_square
        )

    def encode_column(self, column: Column) -> Floats:
        """Return scaled numbers, or codes for equality comparison; NaN for unknown."""
        if not self.by_equality:
            return self._scale_values(self._to_numbers(column))
        return np.where(column.known, column.recode(self._levels or ()).data, np.nan)

    def _to_numbers(self, column: Column) -> Floats:
        if column.levels is None:
            return column.data.clip(-MAX_MAGNITUDE, MAX_MAGNITUDE)
        indices = {level: index for index, level in enumerate(self.attribute.levels)}
        numbers = np.array([*(indices.get(level, np.nan) for level in column.levels), np.nan])
        return numbers.take(column.data)

    def _scale_values(self, numbers: Floats) -> Floats:
        return ((numbers - self._low) / (self._span or np.inf)).clip(0, 1)


@dataclass(frozen=True)
class _Queries:
    values: list[Floats]
    libraries: list[Floats]
    groups: tuple[IndexArray, IndexArray] | None
    positions: IndexArray
    """Each query's insertion index among the sorted cases."""
    limit: float


class OriginWindow:
    """Finds the nearest case in the first window around the query that contains a match.

    Of `similarity` it uses only the attributes with nonzero weight and the sub-library: the method
    has its own measures, and computes its own weights by water-filling.
    """

    def __init__(
        self, similarity: Similarity, cases: Facts, outcomes: Column, settings: Mapping[str, object]
    ) -> None:
        try:
            self._settings = Settings.model_validate(dict(settings))
        except pydantic.ValidationError as error:
            raise create_error(
                _("origin-window cannot use the setting {key}", key=error.errors()[0]["loc"][0]),
                hint=_("it takes window (an even number), distance (0 to 1) and gate (yes or no)"),
            ) from None
        attributes = [criterion.attribute for criterion in similarity.criteria if criterion.weight]
        importances = np.array(
            [compute_importance(cases.column(item), outcomes) for item in attributes]
        )
        weights = allocate_weights(importances.round(_DIGITS)).tolist()
        self.weights = {item.name: w for item, w in zip(attributes, weights, strict=True)}
        self._scalings = [_MinMaxScaler(item, cases.column(item)) for item in attributes]
        self._weighted = [item for item in self._scalings if self.weights[item.attribute.name]]
        self._libraries = [(item, cases.column(item)) for item in similarity.sub_library]

        distances = self.compute_norms(cases)
        # Ties in distance are broken by content, so that the result is independent of row order.
        content = [encode_column(cases.column(a)) for a in (*attributes, *similarity.sub_library)]
        self._order = np.lexsort([encode_column(outcomes), *content, distances])
        self._distances = distances[self._order]
        self._values = [
            s.encode_column(cases.column(s.attribute))[self._order] for s in self._weighted
        ]

    def compute_norms(self, facts: Facts) -> Floats:
        squares = (
            scaling.compute_squares(facts.column(scaling.attribute)) for scaling in self._scalings
        )
        return np.sqrt(sum(squares, np.zeros(facts.size))).round(_DIGITS)

    def nearest(
        self,
        queries: Facts,
        k: int,
        *,
        threshold: float = 0.0,
        groups: tuple[IndexArray, IndexArray] | None = None,
    ) -> Matches:
        """Return one case for each query, plus ties in the same window; `k` is ignored."""
        size = len(self._order)
        if not (size and self._weighted):
            return Matches.create_empty(queries.size)
        distances = self.compute_norms(queries)
        search = _Queries(
            [
                scaling.encode_column(queries.column(scaling.attribute))
                for scaling in self._weighted
            ],
            [queries.column(a).recode(column.levels or ()).data for a, column in self._libraries],
            groups,
            self._distances.searchsorted(distances),
            round(min(self._settings.distance, 1 - threshold), _DIGITS),
        )
        inside = (self._distances[0] <= distances) & (distances <= self._distances[-1])
        pending = inside | (not self._settings.gate)
        chunks = [(np.zeros(0, np.intp), np.zeros(0, np.intp), np.zeros(0))]
        width, covered = self._settings.window, 0
        while covered < size:
            rows, covered = np.flatnonzero(pending), min(width, size)
            step = max(_CHUNK_PAIRS // covered, 1)
            for start in range(0, len(rows), step):
                chunks.append(self._find_first_matches(search, rows[start : start + step], covered))
                pending[chunks[-1][0]] = False
            width *= _GROWTH_FACTOR
        rows, cases, match_distances = map(np.concatenate, zip(*chunks, strict=True))
        order = np.lexsort((cases, rows))
        starts = rows[order].searchsorted(np.arange(queries.size + 1))
        return Matches(starts, cases[order], (1 - match_distances[order]).round(_DIGITS))

    def _find_first_matches(
        self, search: _Queries, rows: IndexArray, width: int
    ) -> tuple[IndexArray, IndexArray, Floats]:
        """Return the rows that match within `width` cases, with their cases and distances."""
        size, window = len(self._order), self._settings.window
        positions = search.positions[rows, None]
        first = np.clip(positions - width // 2, 0, size - width) if width < size else 0 * positions
        distances = self._compute_distances(search, rows, first[:, 0], width)
        hit_rows, offsets = np.nonzero(distances <= search.limit)
        ranks, distances = first[hit_rows, 0] + offsets, distances[hit_rows, offsets]
        allowed = self._mask_allowed(search, rows[hit_rows], self._order[ranks])
        hit_rows, ranks, distances = hit_rows[allowed], ranks[allowed], distances[allowed]
        # A window takes half from each side, or all from one side once the other is exhausted.
        pivot = positions[hit_rows, 0]
        from_query = np.where(ranks < pivot, pivot - 1 - ranks, ranks - pivot) // (window // 2)
        from_far_end = np.where(ranks < pivot, size - 1 - ranks, ranks) // window
        priority = 2 * np.minimum(from_query, from_far_end) + distances
        best = np.full(len(rows), np.inf)
        np.minimum.at(best, hit_rows, priority)
        kept = priority == best[hit_rows]
        return rows[hit_rows[kept]], self._order[ranks[kept]], distances[kept]

    def _compute_distances(
        self, search: _Queries, rows: IndexArray, first: IndexArray, width: int
    ) -> Floats:
        """Return distances to `width` cases from `first`; NaN if no attribute is known in both."""
        squares = np.zeros((len(rows), width))
        known: Floats = np.ones((len(rows), 1))
        for scaling, query, column in zip(self._weighted, search.values, self._values, strict=True):
            weight = self.weights[scaling.attribute.name]
            local = sliding_window_view(column, width)[first]
            local -= query[rows, None]
            local *= local
            if scaling.by_equality:
                np.minimum(local, 1, out=local)
            if (unknown := np.isnan(local)).any():
                known = known - weight * unknown
                local[unknown] = 0
            local *= weight
            squares += local
        return np.sqrt(squares / np.where(known > 1e-12, known, np.nan)).round(_DIGITS)

    def _mask_allowed(self, search: _Queries, rows: IndexArray, cases: IndexArray) -> Mask:
        allowed = np.ones(len(rows), bool)
        if search.groups:
            allowed &= search.groups[0][rows] != search.groups[1][cases]
        for query, (_attribute, column) in zip(search.libraries, self._libraries, strict=True):
            unknown = ~Column(query[rows], column.levels).known
            allowed &= unknown | (query[rows] == column.data[cases])
        return allowed
