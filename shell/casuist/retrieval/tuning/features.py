"""Each attribute's distance as a mixture of basis distances (parts) with learnable shares.

The parts of a numeric attribute are the segments between its knots. Those of a categorical one are
its default measure and the difference between the outcome distributions of its values.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from casuist.retrieval.axes import Axis, create_axis
from casuist.retrieval.measures import (
    MAX_MAGNITUDE,
    Measure,
    Scale,
    Table,
    ValueMeasure,
    get_default_measure,
)
from casuist.retrieval.similarity import Criterion
from casuist.retrieval.tuning.change_points import find_change_points
from casuist.retrieval.tuning.encoding import bin_column, encode_column
from casuist.retrieval.tuning.relevance import compute_importance, compute_relevance
from casuist.retrieval.tuning.sample import Sample
from casuist.vocabulary.attributes import Attribute, Kind
from casuist.vocabulary.columns import Column, Floats, IndexArray

Float32Array: TypeAlias = NDArray[np.float32]
Distances: TypeAlias = Callable[[IndexArray], Float32Array]
"""Maps sample rows, as queries, to their distances to fixed cases; 0 for an unknown query."""

MAX_VALUES = 48
"""A similarity table with more values would be unreadable, and would slow the search."""

_SEGMENTS = 8
_STEPS = 3
"""During fitting, each segment is quantized to this many levels."""
_BIN_COUNT = 6
_DEFAULT_SHARE = 0.3
"""The initial share of the default measure in a learned table."""
_CHANGE_SHARE = 0.3
"""The initial share of a scale that is allocated to segments by their change in outcome."""
_CHANGE_POINT_LENGTH = 0.1
_CHUNK_ROWS = 128
_PROBES = 600


@dataclass(frozen=True, eq=False)
class Mixture:
    """An attribute's parts, initial shares and univariate statistics on the training rows."""

    parts: Floats | None
    """For each part, the distances between codes; the last code is unknown."""
    shares: Floats
    relevance: float
    importance: float
    mean_distance: float
    """The mean distance between two cases."""


class Feature(ABC):
    """One attribute of the sample, with distances from a table or else from a function."""

    default_shares: Floats = np.ones(1)
    """The shares that reproduce the attribute's default measure."""

    def __init__(self, sample: Sample, attribute: Attribute) -> None:
        self.sample, self.attribute = sample, attribute
        self.column = sample.facts.column(attribute)

    @abstractmethod
    def build_mixture(self, train: IndexArray) -> Mixture: ...

    def build_table(self, mixture: Mixture, shares: Floats) -> Floats | None:
        """Return the distances between codes, or None if codes do not identify values."""
        return None

    def bind_cases(self, shares: Floats, cases: IndexArray) -> Distances:
        """Return a function for the distances to `cases`, for a feature with no table."""
        raise NotImplementedError

    def build_measure(self, mixture: Mixture, shares: Floats) -> Measure | None:
        return None


class PairwiseFeature(Feature):
    """An attribute with a fixed measure, evaluated for each pair of cases."""

    def __init__(self, sample: Sample, attribute: Attribute, measure: Measure) -> None:
        super().__init__(sample, attribute)
        self._criterion = Criterion(attribute, measure)
        self._axes: dict[bytes, Axis] = {}

    def build_mixture(self, train: IndexArray) -> Mixture:
        probes = train[self.column.known[train]][:_PROBES]
        if len(probes) < 2:
            return Mixture(
                None, self.default_shares, compute_relevance(probes[:0], probes), 0.0, 1.0
            )
        distances = self.bind_cases(self.default_shares, probes)(probes)
        mean_distance = float(distances.mean())
        # There are too many distinct values to count, so use each one's nearest case's outcome.
        distances[self.sample.get_excluded_pairs(probes, probes)] = np.inf
        classes = self.sample.classes[probes]
        predictions = np.where(distances.min(axis=1) < 1, classes[distances.argmin(axis=1)] + 1, 0)
        strength = compute_importance(Column(predictions, ()), self.sample.outcomes.take(probes))
        return Mixture(
            None,
            self.default_shares,
            compute_relevance(predictions, classes),
            strength,
            mean_distance,
        )

    def bind_cases(self, shares: Floats, cases: IndexArray) -> Distances:
        # A text is compared with every text on its axis, so the axis holds only `cases`.
        stored = np.arange(self.sample.size) if self.column.levels is None else cases
        if (axis := self._axes.get(stored.tobytes())) is None:
            axis = create_axis(self._criterion, self.column.take(stored))
            self._axes[stored.tobytes()] = axis
        indices = cases if self.column.levels is None else slice(None)

        def compute_distances(queries: IndexArray) -> Float32Array:
            result = np.empty((len(queries), len(cases)), np.float32)
            for start in range(0, len(queries), _CHUNK_ROWS):
                rows = slice(start, start + _CHUNK_ROWS)
                column = self.column.take(queries[rows])
                encoded: Any = axis.encode_queries(column)
                result[rows] = axis.compute_distances(
                    encoded, np.arange(len(column))[:, None], indices
                )
            result[~self.column.known[queries]] = 0
            return result

        return compute_distances


class CodedFeature(Feature):
    """An attribute with a few codes, so that its distances are tables."""

    def __init__(self, sample: Sample, attribute: Attribute, codes: IndexArray, count: int) -> None:
        super().__init__(sample, attribute)
        self.codes = np.where(codes < 0, count, codes)
        self.count = count
        sizes = np.bincount(self.codes, minlength=count + 1)[:-1]
        self.frequencies = sizes / max(sizes.sum(), 1)

    def _with_unknown(self, tables: Floats) -> Floats:
        """Add the unknown code: distance 0 as a query, and the mean distance as a case."""
        padded = np.zeros((*tables.shape[:-2], self.count + 1, self.count + 1))
        padded[..., :-1, :-1] = tables
        padded[..., :-1, -1] = tables @ self.frequencies
        return padded

    def _compute_profiles(self, codes: IndexArray, count: int, train: IndexArray) -> Floats:
        """Return each code's outcome distribution, smoothed towards the overall one."""
        classes, codes = self.sample.classes[train], codes[train]
        overall = np.bincount(classes) / len(train)
        slots = codes.clip(0) * len(overall) + classes
        counts = np.bincount(slots, (codes >= 0) & (codes < count), (count + 1) * len(overall))
        shares = counts.reshape(count + 1, -1)[:-1] + overall
        shares /= shares.sum(axis=1, keepdims=True)
        # The square root emphasizes differences between small probabilities.
        return shares.cumsum(axis=1) if self.sample.numeric else np.sqrt(shares)

    def _make_mixture(
        self, parts: Floats, shares: Floats, codes: IndexArray, train: IndexArray
    ) -> Mixture:
        return Mixture(
            self._with_unknown(parts),
            shares,
            compute_relevance(codes[train], self.sample.classes[train]),
            compute_importance(self.column.take(train), self.sample.outcomes.take(train)),
            float(shares @ (parts @ self.frequencies @ self.frequencies)),
        )


class CategoryFeature(CodedFeature):
    """A categorical attribute. If `learnable`, values with similar outcomes become similar."""

    def __init__(
        self,
        sample: Sample,
        attribute: Attribute,
        measure: ValueMeasure,
        values: Sequence[Any],
        learnable: bool,
    ) -> None:
        self._values = values
        self._known_codes = sample.facts.column(attribute).recode(tuple(values)).data
        super().__init__(sample, attribute, self._known_codes, len(values))
        self._default = 1 - np.array([*map(measure.create_comparer(attribute, values), values)])
        self._learnable = learnable and np.count_nonzero(self.frequencies) > 2
        if self._learnable:
            self.default_shares = np.array([1.0, 0.0])

    def build_mixture(self, train: IndexArray) -> Mixture:
        if not self._learnable:
            return self._make_mixture(self._default[None], np.ones(1), self._known_codes, train)
        profiles = self._compute_profiles(self.codes, self.count, train)
        differences = np.array([np.abs(profiles - profile).sum(axis=1) for profile in profiles])
        seen = np.bincount(self.codes[train], minlength=self.count + 1)[:-1] > 0
        both = seen[:, None] & seen
        maximum = differences[both].max(initial=0)
        learned = np.where(both, differences / maximum, self._default) if maximum else self._default
        shares = np.array([_DEFAULT_SHARE, 1 - _DEFAULT_SHARE])
        return self._make_mixture(
            np.array([self._default, learned]), shares, self._known_codes, train
        )

    def build_table(self, mixture: Mixture, shares: Floats) -> Floats:
        assert mixture.parts is not None
        if not self._learnable:
            return np.asarray(mixture.parts[0])
        mixed = shares[0] * mixture.parts[0] + shares[1] * mixture.parts[1]
        return self._with_unknown(mixed[:-1, :-1].round(2))

    def build_measure(self, mixture: Mixture, shares: Floats) -> Measure | None:
        if not self._learnable:
            return None
        similarities = np.triu(1 - self.build_table(mixture, shares)[:-1, :-1], 1).round(2)
        rows = {
            value: {other: entry for other, entry in zip(self._values, row, strict=True) if entry}
            for value, row in zip(self._values, similarities.tolist(), strict=True)
        }
        return Table(similarities={value: row for value, row in rows.items() if row})


class NumericFeature(CodedFeature):
    """A numeric attribute on a piecewise linear scale, steeper where the outcome changes."""

    def __init__(self, sample: Sample, attribute: Attribute) -> None:
        column = sample.facts.column(attribute)
        self._numbers = np.clip(column.data, -MAX_MAGNITUDE, MAX_MAGNITUDE)
        distinct, inverse, sizes = np.unique(
            self._numbers[column.known], return_inverse=True, return_counts=True
        )
        knots, lengths = _choose_knots(inverse, sizes, sample.classes[column.known])
        self._knots = distinct[knots]
        self.default_shares = np.diff(self._knots) / np.ptp(self._knots)
        self._even_shares = (lengths + self.default_shares) / (lengths.sum() + 1)

        coords = np.interp(distinct, self._knots, np.arange(len(knots)))
        self._exact = len(distinct) <= _SEGMENTS * _STEPS
        steps = np.unique(coords if self._exact else np.rint(coords * _STEPS), return_inverse=True)[
            1
        ]
        self._coordinates = np.bincount(steps, coords * sizes) / np.bincount(steps, sizes)
        codes = np.full(sample.size, -1)
        codes[column.known] = steps[inverse]
        super().__init__(sample, attribute, codes, len(self._coordinates))
        self._nearest_knot = np.append(np.rint(self._coordinates).astype(np.intp), -1)[codes]
        self._bins = bin_column(column, _BIN_COUNT)
        fractions = np.clip(self._coordinates - np.arange(len(knots) - 1)[:, None], 0, 1)
        self._parts = np.abs(fractions[:, :, None] - fractions[:, None, :])

    def build_mixture(self, train: IndexArray) -> Mixture:
        profiles = self._compute_profiles(self._nearest_knot, len(self._knots), train)
        change = np.abs(np.diff(profiles, axis=0)).sum(axis=1) + 1e-9
        shares = (1 - _CHANGE_SHARE) * self._even_shares + _CHANGE_SHARE * change / change.sum()
        return self._make_mixture(self._parts, shares, self._bins, train)

    def build_table(self, mixture: Mixture, shares: Floats) -> Floats | None:
        if not self._exact:
            return None
        positions = np.interp(self._coordinates, np.arange(len(self._knots)), _to_positions(shares))
        return self._with_unknown(np.abs(positions[:, None] - positions))

    def bind_cases(self, shares: Floats, cases: IndexArray) -> Distances:
        positions = np.interp(self._numbers, self._knots, _to_positions(shares)).astype(np.float32)
        steps = np.interp(self._coordinates, np.arange(len(self._knots)), _to_positions(shares))
        stored, unknown = positions[cases], np.flatnonzero(~self.column.known[cases])

        def compute_distances(queries: IndexArray) -> Float32Array:
            query_values = positions[queries, None]
            result: Float32Array = stored - query_values
            np.abs(result, out=result)
            if len(unknown):
                result[:, unknown] = (np.abs(query_values - steps) @ self.frequencies)[:, None]
            result[~self.column.known[queries]] = 0
            return result

        return compute_distances

    def build_measure(self, mixture: Mixture, shares: Floats) -> Measure | None:
        if len(self._knots) == 2:
            return None
        low, high = self._knots[[0, -1]].tolist()
        # Extrapolate the scale, so that a value beyond the cases differs from the extreme one.
        before, after = (float(f"{end:.6g}") for end in (2 * low - high, 2 * high - low))
        knots = list(zip(self._knots.tolist(), _to_positions(shares).tolist(), strict=True))
        outer = before < low and high < after
        return Scale(knots=((before, -1), *knots, (after, 2)) if outer else tuple(knots))


def create_feature(sample: Sample, attribute: Attribute, fixed: Measure | None) -> Feature:
    """Return the feature for `attribute`. Its measure is learnable only if `fixed` is None."""
    column = sample.facts.column(attribute)
    measure = fixed or get_default_measure(attribute, column)
    if column.levels is None:
        numbers = np.clip(column.data[column.known], -MAX_MAGNITUDE, MAX_MAGNITUDE)
        if not fixed and attribute.kind is not Kind.ANGLE and len(numbers) and np.ptp(numbers):
            return NumericFeature(sample, attribute)
        return PairwiseFeature(sample, attribute, measure)
    values = _list_values(attribute, column)
    if not column.known.any() or len(values) > MAX_VALUES:
        return PairwiseFeature(sample, attribute, measure)
    assert isinstance(measure, ValueMeasure)
    return CategoryFeature(
        sample, attribute, measure, values, not fixed and attribute.kind in Table.valid_kinds
    )


def _list_values(attribute: Attribute, column: Column) -> list[Any]:
    first = np.unique(encode_column(column), return_index=True)[1]
    values = [column.at(row) for row in first[column.known[first]][: MAX_VALUES + 1]]
    if attribute.kind in (Kind.ORDINAL, Kind.TAXONOMY):
        # The order or taxonomy also defines distances for values that no case has.
        return list(dict.fromkeys([*attribute.levels, *values]))
    return values


def _choose_knots(
    inverse: IndexArray, sizes: IndexArray, classes: IndexArray
) -> tuple[IndexArray, Floats]:
    """Return the indices of the distinct values that are knots, and the segments' rank lengths."""
    # Average the ranks by case and by value, so that a very common value cannot take all knots.
    middles = sizes.cumsum() - sizes / 2
    ranks = ((middles - middles[0]) / np.ptp(middles) + np.linspace(0, 1, len(sizes))) / 2
    if len(sizes) <= _SEGMENTS + 1:
        return np.arange(len(sizes)), np.diff(ranks)
    change_points = find_change_points(ranks, inverse, classes)
    even = ranks.searchsorted(np.linspace(0, 1, _SEGMENTS + 1 - len(change_points)))
    knots = np.unique(np.concatenate([even, change_points - 1, change_points]))
    return knots, np.diff(ranks[knots]) + _CHANGE_POINT_LENGTH * np.isin(knots[1:], change_points)


def _to_positions(shares: Floats) -> Floats:
    return np.append(0, shares.cumsum()).round(3)
