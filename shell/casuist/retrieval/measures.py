"""Local similarity measures: each maps two values of one attribute to a score in [0, 1].

Each class is also the schema of that measure in domain.yaml.
"""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Annotated, Any, ClassVar, TypeAlias

import numpy as np
import pydantic
from pydantic import Field, PositiveFloat

from casuist.i18n import _
from casuist.identifiers import listing, suggest_name
from casuist.retrieval.curves import CIRCLE, DECAY, RAMP, STEP, Curve
from casuist.retrieval.overlap import OverlapIndex, extract_ngrams
from casuist.storage.documents import Schema
from casuist.vocabulary.attributes import Attribute, Kind
from casuist.vocabulary.columns import Column, Floats

UnitInterval: TypeAlias = Annotated[float, Field(ge=0, le=1)]
Comparer: TypeAlias = Callable[[Any], Floats]
"""Maps one query value to its similarity to each distinct value of the cases."""

MAX_MAGNITUDE = 1e100
"""Numbers and slopes are clipped to this magnitude, so that no product of two overflows."""

_ENUMERATED_KINDS = (Kind.CATEGORY, Kind.ORDINAL, Kind.YES_NO, Kind.TAXONOMY)


class Measure(Schema):
    kind: ClassVar[str]
    valid_kinds: ClassVar[tuple[Kind, ...]]

    def to_config(self) -> str | dict[str, Any]:
        """Return the YAML representation, which validates back as a `MeasureSpec`.

        >>> Linear(reach=0.3).to_config(), Equality().to_config()
        ({'kind': 'linear', 'reach': 0.3}, 'equality')
        """
        settings = self.model_dump(mode="json", exclude_defaults=True)
        return {"kind": self.kind, **settings} if settings else self.kind


class NumberMeasure(Measure):
    valid_kinds: ClassVar[tuple[Kind, ...]] = (Kind.NUMBER, Kind.DATE, Kind.ANGLE)

    def transform_values(self, numbers: Floats) -> Floats:
        return np.clip(numbers, -MAX_MAGNITUDE, MAX_MAGNITUDE)

    def create_curve(self, span: float) -> Curve:
        """Return the distance function for cases whose values have the range `span`."""
        raise NotImplementedError


class ValueMeasure(Measure):
    def create_comparer(self, attribute: Attribute, values: Sequence[Any]) -> Comparer:
        """Return a function that compares a query value with the distinct case `values`."""
        raise NotImplementedError


class Linear(NumberMeasure):
    """Decreases linearly to 0 at a difference of `reach` (default: the range of the cases)."""

    kind = "linear"
    reach: PositiveFloat | None = None

    def create_curve(self, span: float) -> Curve:
        return _make_curve(RAMP, self.reach or span)


class Date(Linear):
    kind = "date"
    valid_kinds = (Kind.DATE,)


class Threshold(NumberMeasure):
    """1 up to a difference of `within`, and 0 past it."""

    kind = "threshold"
    within: Annotated[float, Field(ge=0)]

    def create_curve(self, span: float) -> Curve:
        return Curve(STEP, width=min(self.within, MAX_MAGNITUDE))


class Exponential(NumberMeasure):
    """Halves with each further difference of `half`."""

    kind = "exponential"
    half: PositiveFloat

    def create_curve(self, span: float) -> Curve:
        return _make_curve(DECAY, self.half / math.log(2))


class Asymmetric(NumberMeasure):
    """Decreases linearly to 0 for a case `below` less or `above` more than the query."""

    kind = "asymmetric"
    below: PositiveFloat
    above: PositiveFloat

    def create_curve(self, span: float) -> Curve:
        return Curve(RAMP, _compute_slope(self.below), _compute_slope(self.above))


class Scale(NumberMeasure):
    """Linear, after a piecewise linear transform through `knots` of (number, position).

    >>> scale = Scale(knots=[(0, 0), (10, 0.5), (1000, 1)])
    >>> scale.transform_values(np.array([5, 505, 2000])).tolist()
    [0.25, 0.75, 1.0]
    """

    kind = "scale"
    knots: tuple[tuple[float, float], ...]
    reach: PositiveFloat = 1.0

    @pydantic.field_validator("knots")
    @classmethod
    def _validate_knots(cls, knots: Sequence[tuple[float, float]]) -> Sequence[tuple[float, float]]:
        if not knots or any(b[0] <= a[0] or b[1] < a[1] for a, b in pairwise(knots)):
            raise ValueError(_("knots must be pairs [number, position] in rising order"))
        return knots

    def transform_values(self, numbers: Floats) -> Floats:
        positions = np.interp(numbers, *np.array(self.knots).T)
        # With a single knot, np.interp maps NaN to a position as well.
        return super().transform_values(np.where(np.isnan(numbers), np.nan, positions))

    def create_curve(self, span: float) -> Curve:
        return _make_curve(RAMP, self.reach)


class Circular(NumberMeasure):
    """Linear in the shorter arc of a circle; `reach` defaults to half the `period`."""

    kind = "circular"
    period: PositiveFloat = 360.0
    reach: PositiveFloat | None = None

    @pydantic.model_validator(mode="after")
    def _validate_reach(self) -> "Circular":
        if self.reach and self.reach > self.period / 2:
            raise ValueError(_("reach cannot be more than half the period"))
        return self

    def transform_values(self, numbers: Floats) -> Floats:
        return super().transform_values(numbers) % self.period

    def create_curve(self, span: float) -> Curve:
        return _make_curve(CIRCLE, self.reach or self.period / 2)._replace(width=self.period)


class Equality(NumberMeasure, ValueMeasure):
    kind = "equality"
    valid_kinds = tuple(Kind)

    def create_curve(self, span: float) -> Curve:
        return Curve(STEP)

    def create_comparer(self, attribute: Attribute, values: Sequence[Any]) -> Comparer:
        return lambda query: np.array([query == value for value in values], np.float64)


class Ordinal(ValueMeasure):
    """Decreases linearly to 0 for values `reach` levels apart (default: first to last)."""

    kind = "ordinal"
    valid_kinds = (Kind.ORDINAL,)
    reach: PositiveFloat | None = None

    def create_comparer(self, attribute: Attribute, values: Sequence[Any]) -> Comparer:
        steps = {level: step for step, level in enumerate(attribute.levels)}
        case_value = np.array([steps.get(value, math.inf) for value in values])
        slope = _compute_slope(self.reach or max(len(steps) - 1, 1))
        compare_equal = Equality().create_comparer(attribute, values)

        def compare(query: str) -> Floats:
            if query not in steps:
                return compare_equal(query)
            distances: Floats = np.abs(case_value - steps[query]) * slope
            return (1 - distances).clip(min=0)

        return compare


class Table(ValueMeasure):
    """`similarities[query value][case value]`; `otherwise` for declared pairs with no entry.

    A value has similarity 1 to itself. If `symmetric`, an entry also applies to the reverse pair,
    unless that pair has its own entry.
    """

    kind = "table"
    valid_kinds = _ENUMERATED_KINDS
    similarities: dict[str, dict[str, UnitInterval]]
    symmetric: bool = True
    otherwise: UnitInterval = 0.0

    def create_comparer(self, attribute: Attribute, values: Sequence[Any]) -> Comparer:
        entries = self._resolve_entries(attribute)
        indices = {value: index for index, value in enumerate(values)}
        declared = {*attribute.levels, *entries}
        defaults = np.array([self.otherwise * (value in declared) for value in values], np.float64)

        def compare(query: str) -> Floats:
            row = defaults * (query in declared)
            for value, similarity in {query: 1.0, **entries.get(query, {})}.items():
                if value in indices:
                    row[indices[value]] = similarity
            return row

        return compare

    @property
    def spellings(self) -> list[str]:
        rows = self.similarities.items()
        return list(dict.fromkeys(name for query, row in rows for name in (query, *row)))

    def _resolve_entries(self, attribute: Attribute) -> dict[str, dict[str, float]]:
        names = {
            spelling: value.name if (value := attribute.value_names.get(spelling)) else spelling
            for spelling in self.spellings
        }
        entries: dict[str, dict[str, float]] = {name: {} for name in names.values()}
        for query, row in self.similarities.items():
            for case_value, similarity in row.items():
                entries[names[query]][names[case_value]] = similarity
                if self.symmetric:
                    entries[names[case_value]].setdefault(names[query], similarity)
        return entries


class Taxonomy(ValueMeasure):
    """Wu-Palmer similarity: the fraction of ancestors that two values share."""

    kind = "taxonomy"
    valid_kinds = (Kind.TAXONOMY,)

    def create_comparer(self, attribute: Attribute, values: Sequence[Any]) -> Comparer:
        return OverlapIndex(attribute.get_lineage, values).compute_dice


class Set(ValueMeasure):
    """Jaccard similarity: the size of the intersection over the size of the union."""

    kind = "set"
    valid_kinds = (Kind.SET,)

    def create_comparer(self, attribute: Attribute, values: Sequence[Any]) -> Comparer:
        return OverlapIndex(frozenset, values).compute_jaccard


class Text(ValueMeasure):
    """Dice similarity of the character n-grams of two texts."""

    kind = "text"
    valid_kinds = (Kind.TEXT, Kind.CATEGORY)

    def create_comparer(self, attribute: Attribute, values: Sequence[Any]) -> Comparer:
        return OverlapIndex(extract_ngrams, values).compute_dice


class TfIdf(ValueMeasure):
    """Cosine similarity of two texts' terms, each weighted by its rarity among the cases."""

    kind = "tfidf"
    valid_kinds = (Kind.TEXT, Kind.CATEGORY)

    def create_comparer(self, attribute: Attribute, values: Sequence[Any]) -> Comparer:
        from casuist.retrieval.text_index import TextIndex

        return TextIndex(values)


_NUMERIC = (Linear, Threshold, Exponential, Asymmetric, Scale, Circular, Date)
_CATEGORICAL = (Equality, Ordinal, Table, Taxonomy, Set, Text, TfIdf)
MEASURES: dict[str, type[Measure]] = {cls.kind: cls for cls in _NUMERIC + _CATEGORICAL}


def _compute_slope(reach: float) -> float:
    return min(max(1 / reach, 1 / MAX_MAGNITUDE), MAX_MAGNITUDE)


def _make_curve(shape: int, reach: float) -> Curve:
    return Curve(shape, _compute_slope(reach), _compute_slope(reach))


def _parse_measure(spelling: Any) -> Measure:
    # Not a tagged union, whose errors suggest neither the closest kind nor its valid keys.
    if isinstance(spelling, Measure):
        return spelling
    settings = dict(spelling) if isinstance(spelling, dict) else {"kind": spelling}
    kind = settings.pop("kind", None)
    if not isinstance(kind, str):
        raise ValueError(_("name the kind of measure: {kinds}", kinds=", ".join(MEASURES)))
    if not (measure := MEASURES.get(kind.lower())):
        hint = suggest_name(kind, MEASURES, [", ".join(MEASURES)])
        raise _make_error("kind", _("there is no measure {kind}; {hint}", kind=kind, hint=hint))
    if extra := next((key for key in settings if key not in measure.model_fields), None):
        hint = suggest_name(extra, measure.model_fields, measure.model_fields) or _("it takes none")
        message = _("{kind} has no setting {key}; {hint}", kind=kind, key=extra, hint=hint)
        raise _make_error(extra, message)
    return measure.model_validate(settings)


def _make_error(key: str, message: str) -> pydantic.ValidationError:
    context = {"error": ValueError(message)}
    return pydantic.ValidationError.from_exception_data(
        "measure", [{"type": "value_error", "loc": (key,), "input": key, "ctx": context}]
    )


MeasureSpec: TypeAlias = Annotated[
    Measure, pydantic.PlainValidator(_parse_measure), pydantic.PlainSerializer(Measure.to_config)
]
"""A pydantic field type that parses `equality` or `{kind: linear, reach: 0.3}` to a measure."""


def compute_span(attribute: Attribute, cases: Column) -> float:
    """Return the range of the cases' values, else the attribute's declared range, else 1."""
    numbers = np.clip(cases.data[cases.known], -MAX_MAGNITUDE, MAX_MAGNITUDE)
    ranges = [
        (numbers.min(), numbers.max()) if len(numbers) else (None, None),
        (attribute.minimum, attribute.maximum),
        attribute.seen or (None, None),
    ]
    spans = (high - low for low, high in ranges if low is not None and high is not None)
    return next((float(f"{span:.12g}") for span in spans if span > 0), 1.0)


def get_default_measure(attribute: Attribute, case_column: Column) -> Measure:
    if attribute.kind in (Kind.NUMBER, Kind.DATE):
        linear = Date if attribute.kind is Kind.DATE else Linear
        return linear(reach=compute_span(attribute, case_column))
    defaults: dict[Kind, type[Measure]] = {
        Kind.ANGLE: Circular,
        Kind.ORDINAL: Ordinal,
        Kind.TAXONOMY: Taxonomy,
        Kind.SET: Set,
        Kind.TEXT: TfIdf,
    }
    return defaults.get(attribute.kind, Equality)()


def check_measure(attribute: Attribute, measure: Measure) -> list[str]:
    """Return an error message for each reason why `measure` cannot compare `attribute`."""
    if attribute.kind not in measure.valid_kinds:
        message = _(
            "the measure {kind} does not suit {attribute}; choose from: {kinds}",
            kind=measure.kind,
            attribute=attribute.name,
            kinds=listing(
                kind for kind, cls in MEASURES.items() if attribute.kind in cls.valid_kinds
            ),
        )
        return [message]
    if not isinstance(measure, Table) or not attribute.values:
        return []
    return [
        _(
            "the table names {value}, which is not a value of {attribute}; {hint}",
            value=spelling,
            attribute=attribute.name,
            hint=suggest_name(spelling, attribute.value_names.spellings, attribute.levels),
        )
        for spelling in measure.spellings
        if attribute.value_names.get(spelling) is None
    ]
