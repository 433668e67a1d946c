"""The output columns of a decision, defined once for tables of advice and for single advice.

A new column needs an entry in `OUTPUT_COLUMNS` and a field of the same name in `Advice`.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, Protocol, TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from casuist.decision_cycle.result import DecisionResult
from casuist.decision_cycle.status import STATUSES
from casuist.explanation.messages import format_caveat, format_with_separator, get_rule_title
from casuist.explanation.needs import find_too_broad, format_need
from casuist.i18n import _
from casuist.rules.annotations import RowAnnotations
from casuist.tables.facts import to_frame
from casuist.vocabulary.attributes import Attribute, Vocabulary
from casuist.vocabulary.columns import Column, Facts, Floats
from casuist.vocabulary.display import format_value, to_json_value

Key = TypeVar("Key", bound=Hashable)

DECIMAL_PLACES = 4
"""Of `confidence` and `similarity`."""


class OutputColumn(Protocol):
    """The values of one output column for a batch."""

    def to_series(self, labels: bool) -> pl.Series:
        """Return all rows. With `labels`, names are replaced by labels in the current language."""

    def get_value(self, row: int) -> Any:
        """Return one row's value, as `Advice` holds it."""


@dataclass(frozen=True, eq=False)
class AttributeColumn:
    """The values of an outcome or a parameter."""

    attribute: Attribute
    column: Column

    def to_series(self, labels: bool) -> pl.Series:
        attribute, column = self.attribute, self.column
        if column.levels is not None:
            texts = [
                format_value(attribute, level) if labels else _format_names(level)
                for level in column.levels
            ]
            return _gather_texts(texts, column.data)
        facts = Facts(len(column), {attribute.name: column})
        series = to_frame(facts, Vocabulary(attributes={attribute.name: attribute})).to_series()
        return series.round_sig_figs(12) if series.dtype.is_float() else series

    def get_value(self, row: int) -> Any:
        value = self.column.at(row)
        return value if isinstance(value, str) else to_json_value(self.attribute, value)


@dataclass(frozen=True, eq=False)
class _TextColumn:
    """For each row, the entry of `texts` at its index, or nothing for the index -1."""

    texts: Sequence[str] | pl.Series
    indices: NDArray[Any]

    def to_series(self, labels: bool) -> pl.Series:
        return _gather_texts(self.texts, self.indices)

    def get_value(self, row: int) -> Any:
        return None if (index := int(self.indices[row])) < 0 else self.texts[index]


@dataclass(frozen=True, eq=False)
class _ScoreColumn:
    scores: Floats

    def to_series(self, labels: bool) -> pl.Series:
        return pl.Series(self.scores.round(DECIMAL_PLACES), nan_to_null=True)

    def get_value(self, row: int) -> Any:
        return round_score(self.scores[row])


@dataclass(frozen=True, eq=False)
class _ListColumn(Generic[Key]):
    """For each row, a list of distinct texts, which a table separates by commas.

    Names, which are for programs, have ASCII commas in every language.
    """

    marks: RowAnnotations[Key]
    get_name: Callable[[Key], str]
    get_label: Callable[[Key], str] | None = None

    def to_series(self, labels: bool) -> pl.Series:
        get_text = (labels and self.get_label) or self.get_name
        separator = _(", ") if labels or self.get_label is None else ", "
        return _join_texts(self.marks, lambda key: separator + get_text(key), len(separator))

    def get_value(self, row: int) -> Any:
        return tuple(dict.fromkeys(map(self.get_name, self.marks.get_row_keys(row))))


@dataclass(frozen=True, eq=False)
class _NoteColumn:
    result: DecisionResult

    def to_series(self, labels: bool) -> pl.Series:
        format_key = partial(format_with_separator, by_title=labels)
        return _join_texts(self.result.justification.messages, format_key, len(_("; ")))

    def get_value(self, row: int) -> Any:
        texts = map(format_with_separator, self.result.justification.messages.get_row_keys(row))
        return "".join(dict.fromkeys(texts))[len(_("; ")) :] or None


def _create_needs_column(result: DecisionResult) -> OutputColumn:
    needs = result.needs.flag_keys(partial(find_too_broad, result))
    return _ListColumn(needs, lambda need: need[0], lambda need: format_need(result, *need))


OUTPUT_COLUMNS: Mapping[str, Callable[[DecisionResult], OutputColumn]] = {
    "decision": lambda result: AttributeColumn(result.rules.decision.outcome, result.outcome),
    "status": lambda result: _TextColumn(STATUSES, result.status),
    "basis": lambda result: _TextColumn(
        ("rule", "case"), np.where(result.decided, result.by_cases, -1)
    ),
    "confidence": lambda result: _ScoreColumn(result.confidence),
    "precedent": lambda result: _TextColumn(result.vote.retriever.cases.ids, result.precedent),
    "similarity": lambda result: _ScoreColumn(result.similarity),
    "rules": lambda result: _ListColumn(
        result.justification.rules, lambda rule: rule.name, get_rule_title
    ),
    "needs": _create_needs_column,
    "caveats": lambda result: _ListColumn(result.justification.caveats, format_caveat),
    "note": _NoteColumn,
}


def get_output_value(result: DecisionResult, column_name: str, row: int) -> Any:
    return OUTPUT_COLUMNS[column_name](result).get_value(row)


def round_score(score: np.float64) -> float | None:
    return None if np.isnan(score) else float(score.round(DECIMAL_PLACES))


def _format_names(level: str | frozenset[str]) -> str:
    """Return an outcome's name, or a set's names as a cell that reads back as the same set."""
    return level if isinstance(level, str) else ", ".join(sorted(level)) or "none"


def _join_texts(
    marks: RowAnnotations[Key], format_key: Callable[[Key], str], separator_length: int
) -> pl.Series:
    """Return each row's distinct texts joined. Each text starts with its separator."""
    patterns = marks.group_rows()
    joined = pl.repeat(None, patterns.count, dtype=pl.String, eager=True)
    if len(patterns.group_ids):
        text_indices: dict[str, int] = {}
        of_key = [text_indices.setdefault(format_key(k), len(text_indices)) for k in patterns.keys]
        indices = np.array(of_key).take(patterns.key_ids)
        pair_keys = patterns.group_ids * len(text_indices) + indices
        firsts = np.flatnonzero(pl.Series(pair_keys).is_first_distinct().to_numpy())
        order = np.sort(patterns.group_ids[firsts] * len(pair_keys) + firsts) % len(pair_keys)
        texts = _gather_texts(list(text_indices), indices[order])
        pairs = pl.DataFrame({"owner": patterns.group_ids[order], "text": texts}).set_sorted(
            "owner"
        )
        groups = pairs.group_by("owner", maintain_order=True).agg("text")
        joined = joined.scatter(
            groups["owner"], groups["text"].list.join("").str.slice(separator_length)
        )
    return joined.gather(patterns.row_groups)


def _gather_texts(texts: Sequence[str] | pl.Series, indices: NDArray[Any]) -> pl.Series:
    """Return the texts at `indices`, with null for the index -1."""
    if not len(texts):
        return pl.repeat(None, len(indices), dtype=pl.String, eager=True)
    index_series = pl.Series(indices, dtype=pl.Int64)
    if (indices < 0).any():
        index_series = index_series.set(index_series < 0, None)
    if not isinstance(texts, pl.Series):
        texts = pl.Series([str(text) for text in texts], dtype=pl.String)
    return texts.gather(index_series)
