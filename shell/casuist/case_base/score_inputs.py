"""Encodes attributes as the numeric input columns of learned scores."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from casuist.retrieval.score_schema import ScoreInput
from casuist.vocabulary.attributes import Attribute, Kind
from casuist.vocabulary.columns import UNKNOWN_CODE, Column, Facts, Floats, IndexArray

_MAX_COLUMNS = 500
_MAX_VALUES = 100
_MAX_Z_SCORE = 8.0


def describe_inputs(
    attributes: Sequence[Attribute], weights: Floats, cases: Facts, term_limit: int = 0
) -> tuple[ScoreInput, ...]:
    """Return the inputs for the heaviest attributes that vary among `cases`.

    The text attributes have at most `term_limit` terms together.
    """
    from casuist.case_base.score_terms import describe_text_input

    term_limit //= max(sum(attribute.kind is Kind.TEXT for attribute in attributes), 1)
    inputs, column_count = [], 0
    for index in np.argsort(-weights, kind="stable").tolist():
        attribute = attributes[index]
        column = cases.column(attribute)
        if not (importance := weights[index] * column.known.mean()):
            continue
        if attribute.kind is Kind.TEXT:
            if text_input := describe_text_input(attribute.name, column, importance, term_limit):
                inputs.append(text_input)
            continue
        score_input = _describe_input(attribute, column, importance)
        column_count += (width := count_columns(score_input))
        if width and column_count <= _MAX_COLUMNS:
            inputs.append(score_input)
    total = sum(score_input.importance for score_input in inputs)
    return tuple(
        i.model_copy(update={"importance": round(i.importance / total, 6)}) for i in inputs
    )


def count_columns(score_input: ScoreInput) -> int:
    number_count = score_input.is_numeric + score_input.is_angle + score_input.marks_unknown
    return len(score_input.values) + number_count


def index_column_inputs(inputs: Sequence[ScoreInput]) -> IndexArray:
    """Return, for each encoded column, the index of its input."""
    return np.repeat(np.arange(len(inputs)), [*map(count_columns, inputs)])


def encode_inputs(inputs: Sequence[ScoreInput], columns: Sequence[Column]) -> Floats:
    """Return z-scores and indicators, with a row for each row. An unknown value encodes as 0."""
    parts: list[Floats] = []
    for score_input, column in zip(inputs, columns, strict=True):
        if score_input.terms:
            parts.append(np.zeros((0, len(column))))
            continue
        if column.levels is not None:
            parts.append(_encode_levels(score_input.values, column))
            continue
        if score_input.is_angle:
            numbers = np.sin(np.radians(column.data + np.array([[0], [90]])))
        else:
            z_scores = (column.data[None] - score_input.mean) / score_input.deviation
            numbers = z_scores.clip(-_MAX_Z_SCORE, _MAX_Z_SCORE)
        parts.append(np.where(column.known, numbers, 0))
        if score_input.marks_unknown:
            parts.append(np.logical_not(column.known[None]).astype(np.float64))
    return np.concatenate(parts).T


def measure_unknown(inputs: Sequence[ScoreInput], columns: Sequence[Column]) -> Floats:
    """Return each row's share of the importance that lies on unknown inputs."""
    unknown = np.zeros(len(columns[0]))
    for score_input, column in zip(inputs, columns, strict=True):
        if not column.is_complete:
            unknown += score_input.importance * ~column.known
    return unknown


def _describe_input(attribute: Attribute, column: Column, importance: float) -> ScoreInput:
    known = column.data[column.known]
    if column.levels is None:
        return ScoreInput(
            name=attribute.name,
            importance=importance,
            mean=known.mean(),
            deviation=known.std() or 1.0,
            is_numeric=True,
            is_angle=attribute.kind is Kind.ANGLE,
            marks_unknown=not column.is_complete,
        )
    counts: Counter[str] = Counter()
    for level, count in zip(column.levels, np.bincount(known).tolist(), strict=False):
        counts.update(dict.fromkeys(_list_members(level), count))
    # A value that only one case has could only be memorized.
    values = sorted((v for v in counts if counts[v] > 1), key=lambda v: (-counts[v], v))
    return ScoreInput(name=attribute.name, importance=importance, values=(*values[:_MAX_VALUES],))


def _encode_levels(values: Sequence[str], column: Column) -> Floats:
    indices = {value: index for index, value in enumerate(values)}
    if len(levels := column.levels or ()) <= _MAX_VALUES:  # Cheaper than finding those in use.
        codes, inverse_indices = np.arange(UNKNOWN_CODE, len(levels)), column.data - UNKNOWN_CODE
    else:
        codes, inverse_indices = np.unique(column.data, return_inverse=True)
    indicators = np.zeros((len(values), len(codes)))
    for position, code in enumerate(codes.tolist()):
        members = _list_members(levels[code]) if code >= 0 else ()
        indicators[[indices[member] for member in members if member in indices], position] = 1
    return np.asarray(indicators.take(inverse_indices, axis=1), np.float64)


def _list_members(level: str | frozenset[str]) -> Sequence[str]:
    return sorted(level) if isinstance(level, frozenset) else (level,)
