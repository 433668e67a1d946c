"""Counts of conditions, as in `at least 2 of (…)`, and sums of points."""

from dataclasses import replace
from typing import cast

from casuist.i18n import _
from casuist.rules.model import Compare, Count, Expression, Total, award_points
from casuist.rules.semantic.conditions import Comparator
from casuist.rules.semantic.context import ResolutionContext
from casuist.rules.semantic.conversion import create_kind_error
from casuist.rules.semantic.expressions import resolve_condition, resolve_value
from casuist.rules.semantic.inference import resolve_as, unify_numbers
from casuist.rules.semantic.typed import TypedExpression
from casuist.rules.semantic.values import MAX_TERMS
from casuist.rules.syntax import SyntaxNode
from casuist.vocabulary.attributes import Kind


def resolve_quantified(context: ResolutionContext, node: SyntaxNode) -> Expression:
    quantifier, count_node, *parts = node.parts
    _check_term_count(node, len(parts))
    problem_count = len(context.problems)
    conditions = [resolve_condition(context, part) for part in parts]
    count = _resolve_number(context, count_node)
    if count.number is not None and count.number > len(parts):
        message = _("there are only {count} conditions in this list", count=len(parts))
        raise count_node.create_error(message, _("separate the values of a list with commas"))
    for index, part in enumerate(parts if len(context.problems) == problem_count else ()):
        if conditions[index].names and conditions[index] in conditions[:index]:
            raise part.create_error(_("{key} is given twice", key=part.text))
    operator = cast(Comparator, quantifier.word)
    return Compare(operator, Count.from_conditions(conditions), count.expression)


def resolve_points(context: ResolutionContext, node: SyntaxNode) -> TypedExpression:
    """Resolve `points(…)`. An item is `CONDITION: NUMBER`, a condition worth 1, or a number."""
    word, *nodes = node.parts
    if not nodes:
        hint = _("write: {text}", text=f"{word.text}(a: 2, b > 5: 1)")
        raise node.create_error(_("a value is missing here"), hint)
    _check_term_count(node, len(nodes))
    items = [context.try_call(_resolve_item, context, part) for part in nodes]
    amounts = [amount for _condition, amount in filter(None, items)]
    common = unify_numbers(
        [_resolve_number(context, part) for part in amounts or [_make_one(word)]]
    )
    common = replace(common, span=None, literal=False)
    terms = []
    for condition, amount in filter(None, items):
        value = resolve_as(context, amount, common)
        terms.append(value if condition is None else award_points(condition, value))
    return replace(common, expression=Total(tuple(terms)))


def _resolve_item(
    context: ResolutionContext, node: SyntaxNode
) -> tuple[Expression | None, SyntaxNode]:
    if node.kind == "point":
        return resolve_condition(context, node.parts[0]), node.parts[1]
    if resolve_value(context, node).kind.is_numeric:
        return None, node
    return resolve_condition(context, node), _make_one(node)


def _make_one(location: SyntaxNode) -> SyntaxNode:
    return SyntaxNode("NUMBER", location.source, location.start, location.end, word="1")


def _resolve_number(context: ResolutionContext, node: SyntaxNode) -> TypedExpression:
    typed = resolve_value(context, node)
    if typed.kind is not Kind.NUMBER:
        raise create_kind_error(node, typed.kind, Kind.NUMBER)
    return typed


def _check_term_count(node: SyntaxNode, term_count: int) -> None:
    if term_count > MAX_TERMS:
        message = _("a formula may have {count} terms", count=MAX_TERMS)
        raise node.create_error(message, _("name parts of it with `let`"))
