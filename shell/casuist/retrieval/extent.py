"""The range of a numeric attribute outside which a query matches no case."""

import math

import numpy as np

from casuist.retrieval.measures import Circular, NumberMeasure, Scale, compute_span
from casuist.retrieval.similarity import Criterion, Similarity
from casuist.vocabulary.attributes import Attribute, Kind
from casuist.vocabulary.columns import Column, Facts

MIN_RELATIVE_WEIGHT = 0.5
"""The minimum weight of a checked attribute, as a fraction of the mean weight."""
_MIN_SPANS, _MAX_SPANS = 3, 100
_SPANS_FOR_ONE_VALUE = 30


def compute_extents(similarity: Similarity, cases: Facts) -> list[tuple[Attribute, float, float]]:
    """Return each high-weight numeric attribute with its lowest and highest accepted value."""
    weights = [criterion.weight for criterion in similarity.criteria if criterion.weight]
    return [
        (criterion.attribute, *_compute_extent(criterion, cases.column(criterion.attribute)))
        for criterion in similarity.criteria
        if criterion.attribute.kind is Kind.NUMBER
        and not isinstance(criterion.measure, Circular)
        and criterion.weight * len(weights) >= MIN_RELATIVE_WEIGHT * sum(weights) > 0
    ]


def _compute_extent(criterion: Criterion, cases: Column) -> tuple[float, float]:
    numbers = np.sort(cases.data[cases.known])
    if not len(numbers):
        return -math.inf, math.inf
    tail = len(numbers) // 10
    low, inner_low, inner_high, high = numbers[[0, tail, -1 - tail, -1]].tolist()
    span = high - low or max(abs(low), 1.0)
    # Heavier tails get a wider margin.
    tail_ratio = span / (inner_high - inner_low) if inner_high > inner_low else math.inf
    spans = min(max(2 * tail_ratio, _MIN_SPANS), _MAX_SPANS)
    # Few distinct values underestimate the range.
    spans += _SPANS_FOR_ONE_VALUE / (1 + int(np.count_nonzero(numbers[1:] > numbers[:-1])))
    margin, measure = spans * span, criterion.measure
    if isinstance(measure, NumberMeasure) and not isinstance(measure, Scale):
        margin = max(margin, measure.create_curve(compute_span(criterion.attribute, cases)).reach)
    return low - margin, high + margin
