"""Fixed and learned retrieval parameters, and their resolution to a similarity and a vote."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias, TypeVar

from pydantic import Field, NonNegativeFloat

from casuist.retrieval.measures import Measure, MeasureSpec, Table, Text, TfIdf, get_default_measure
from casuist.retrieval.score_schema import LearnedScores
from casuist.retrieval.similarity import Criterion, Similarity
from casuist.retrieval.voting import Voting
from casuist.storage.documents import Schema
from casuist.vocabulary.attributes import Attribute, Kind
from casuist.vocabulary.columns import Facts

Method: TypeAlias = Literal["equal", "water-filling", "relevance", "fitted", "fitted-freely"]
Entry = TypeVar("Entry")

_TEXT_THRESHOLD = 0.1
"""A paraphrase may share only one word with its case, which gives about this similarity."""


@dataclass(frozen=True, kw_only=True)
class FixedParameters:
    """The parameters set in domain.yaml. Those absent or None are learned."""

    weights: Mapping[str, float] = field(default_factory=dict)
    """Relative to the default weight of 1."""
    measures: Mapping[str, Measure] = field(default_factory=dict)
    aggregation: Literal["mean", "euclidean"] | None = None
    sub_library: tuple[Attribute, ...] = ()
    neighbours: int | None = None
    threshold: float | None = None


class LearnedParameters(Schema):
    """The learned parameters of one decision, excluding fixed weights and measures."""

    method: Method
    scores: dict[str, float] = Field(default_factory=dict)
    """By method tried, on held-out cases: the accuracy or, for a number, the mean error."""
    weights: dict[str, NonNegativeFloat] = Field(default_factory=dict)
    measures: dict[str, MeasureSpec] = Field(default_factory=dict)
    voting: Voting = Field(default_factory=Voting)
    learned_scores: LearnedScores | None = None
    uses_bigram_text: bool = Field(default=False, exclude=True)
    """Whether it was learned with `text` as the default measure of free text, as format 1 was."""


def resolve_parameters(
    attributes: Sequence[Attribute],
    cases: Facts,
    fixed: FixedParameters,
    learned: LearnedParameters | None,
) -> tuple[Similarity, Voting]:
    """Take each parameter from `fixed`, else from `learned`, else from the defaults.

    `learned` may predate the vocabulary. A renamed attribute or value keeps its parameters if the
    old name is an alias; any other parameter that no longer applies is ignored.
    """
    learned = learned or LearnedParameters(method="equal")
    names = {attribute.name for attribute in attributes}
    criteria = []
    for attribute in attributes:
        spellings = [attribute.name, *(old for old in attribute.spellings if old not in names)]
        weight = fixed.weights.get(attribute.name, _get_by_spelling(learned.weights, spellings))
        measure = (
            fixed.measures.get(attribute.name)
            or _adapt_measure(attribute, _get_by_spelling(learned.measures, spellings))
            or (Text() if learned.uses_bigram_text and attribute.kind is Kind.TEXT else None)
            or get_default_measure(attribute, cases.column(attribute))
        )
        criteria.append(Criterion(attribute, measure, 1.0 if weight is None else weight))
    overrides = {"neighbours": fixed.neighbours, "threshold": fixed.threshold}
    if fixed.threshold is None and "threshold" not in learned.voting.model_fields_set:
        overrides["threshold"] = adapt_threshold(learned.voting.threshold, criteria)
    return (
        Similarity(tuple(criteria), fixed.aggregation or "mean", fixed.sub_library),
        learned.voting.model_copy(update={k: v for k, v in overrides.items() if v is not None}),
    )


def adapt_threshold(threshold: float, criteria: Sequence[Criterion]) -> float:
    """Return `threshold`, lowered towards `_TEXT_THRESHOLD` by the weight share of `tfidf`."""
    text_weight = sum(c.weight for c in criteria if isinstance(c.measure, TfIdf))
    text_share = text_weight / (sum(criterion.weight for criterion in criteria) or 1.0)
    return round(threshold + text_share * (_TEXT_THRESHOLD - threshold), 2)


def _get_by_spelling(learned: Mapping[str, Entry], spellings: Sequence[str]) -> Entry | None:
    return next((learned[name] for name in spellings if name in learned), None)


def _adapt_measure(attribute: Attribute, measure: Measure | None) -> Measure | None:
    if measure is None or attribute.kind not in measure.valid_kinds:
        return None
    if not isinstance(measure, Table) or not attribute.values or attribute.open:
        return measure
    valid = {name for name in measure.spellings if attribute.value_names.get(name)}
    rows = {
        query: {case: similarity for case, similarity in row.items() if case in valid}
        for query, row in measure.similarities.items()
        if query in valid
    }
    return measure.model_copy(update={"similarities": rows}) if valid else None
