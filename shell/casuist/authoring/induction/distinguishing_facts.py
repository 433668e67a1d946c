"""The facts of a corrected case as conditions, with the precedents that each rules out."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from casuist.authoring.induction.case_data import list_testable_attributes
from casuist.authoring.induction.features import format_member_conditions
from casuist.authoring.induction.rounding import find_roundest
from casuist.authoring.rule_source import SourceFormatter
from casuist.diagnostics import Place
from casuist.i18n import _
from casuist.identifiers import listing
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.rules.formatting import format_expression
from casuist.rules.interpreter.context import EvaluationContext
from casuist.rules.loading import compile_formula
from casuist.vocabulary.attributes import Attribute, Decision, Kind
from casuist.vocabulary.columns import Column, Floats
from casuist.vocabulary.display import format_value

_MAX_LISTED_VALUES = 3


@dataclass(frozen=True)
class DistinguishingFact:
    condition: str
    """Source text that holds for the corrected case."""
    text: str
    """The condition in prose."""
    case_value: str
    precedent_values: str
    excluded_count: int
    """The number of precedents for which the condition is false."""


def list_distinguishing_facts(
    knowledge: KnowledgeBase, context: EvaluationContext, decision: Decision, given: Collection[str]
) -> list[DistinguishingFact]:
    """Return the facts of row 0 of `context`, whose other rows are its precedents, best first.

    A derived or assumed fact, which is not among `given`, is listed only if it rules out a
    precedent, or if there is none. For a set, `decision` is one of its members.
    """
    formatter, record = SourceFormatter(knowledge), knowledge.file.record
    retriever = knowledge.retrievers[decision.name]
    weights = {c.attribute.name: c.weight for c in retriever.similarity.criteria}
    attributes = list_testable_attributes(context, decision.declared_name)
    # Among equals, given facts come before derived ones, and weighty ones first.
    attributes.sort(key=lambda a: (a.name in knowledge.rules.derived, -weights.get(a.name, 0)))
    facts = []
    for attribute in attributes:
        column = context.get_column(attribute.name)
        if not column.known[0] or (record and attribute.name in record.key):
            continue
        for condition in _iter_conditions(attribute, column, formatter):
            expression = compile_formula(
                condition, Place(Path(), 1, 1), knowledge.vocabulary, knowledge.rule_set
            )
            truth = context.evaluate_condition(expression)
            is_useful = attribute.name in given or context.size == 1 or not truth.is_not_false.all()
            if truth.is_true[0] and is_useful:
                fact = DistinguishingFact(
                    condition,
                    format_expression(expression, context.terms),
                    format_value(attribute, column.at(0)),
                    _format_values(attribute, column.take(slice(1, None))),
                    int(np.count_nonzero(~truth.is_not_false)),
                )
                facts.append(fact)
    return sorted(facts, key=lambda fact: -fact.excluded_count)


def _iter_conditions(
    attribute: Attribute, column: Column, formatter: SourceFormatter
) -> Iterator[str]:
    if (name := formatter.format_name(attribute)) is None:
        return
    value = column.at(0)
    if attribute.kind.is_numeric:
        for operator, number in _iter_bounds(attribute, value, column.data[column.known][1:]):
            yield f"{name} {operator} {formatter.format_constant(attribute, number)}"
    elif attribute.kind is Kind.SET:
        sets = (column.at(row) or () for row in range(len(column)))
        for member in sorted(frozenset().union(*sets)):
            if word := formatter.format_constant(attribute, member):
                yield format_member_conditions(Kind.SET, name, word)[member in value]
    elif word := formatter.format_constant(attribute, value):
        yield f"{name} = {word}"
        rank, others = column.data[0], column.data[column.known]
        if attribute.kind is Kind.ORDINAL and 0 < rank < len(attribute.levels) - 1:
            sides = {">=": others < rank, "<=": others > rank}
            yield from (f"{name} {sign} {word}" for sign, mask in sides.items() if mask.any())


def _iter_bounds(attribute: Attribute, value: float, others: Floats) -> Iterator[tuple[str, float]]:
    """Yield a round bound between `value` and the nearest of `others` on each side."""
    lower, higher = others[others < value], others[others > value]
    if len(lower):
        number = find_roundest(attribute, nearest := float(lower.max()), value).value
        yield ">" if number == nearest else ">=", number
    if len(higher):
        number = find_roundest(attribute, value, nearest := float(higher.min())).value
        yield "<" if number == nearest else "<=", number
    if not len(lower) and not len(higher):
        limits = {">=": attribute.minimum, "<=": attribute.maximum}
        yield from ((operator, value) for operator, limit in limits.items() if value != limit)


def _format_values(attribute: Attribute, column: Column) -> str:
    values = [column.at(row) for row in np.flatnonzero(column.known).tolist()]
    if not values:
        return _("unknown") if len(column) else ""
    if attribute.kind.is_numeric:
        return " ~ ".join(
            format_value(attribute, end) for end in sorted({min(values), max(values)})
        )
    texts = dict.fromkeys(format_value(attribute, value) for value in values)
    return listing(texts, _MAX_LISTED_VALUES)
