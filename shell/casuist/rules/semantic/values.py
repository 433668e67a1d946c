"""Names, literals and arithmetic."""

import math
from dataclasses import replace

from casuist.i18n import _
from casuist.rules.dsl.syntax_errors import get_spacing_hint, get_unit_token
from casuist.rules.model import Constant
from casuist.rules.semantic.context import ResolutionContext
from casuist.rules.semantic.expressions import resolve_term
from casuist.rules.semantic.quantities import apply_operator, negate_value
from casuist.rules.semantic.typed import TypedExpression, make_attribute, make_literal
from casuist.rules.settings import parse_date_node
from casuist.rules.syntax import SyntaxNode, split_at_hyphens
from casuist.vocabulary.attributes import Kind
from casuist.vocabulary.display import EPOCH
from casuist.vocabulary.units import is_unit

MAX_TERMS = 100
_PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2, "^": 4}
_UNARY_PRECEDENCE = 3


def resolve_number(context: ResolutionContext, node: SyntaxNode) -> TypedExpression:
    number = float(node.word)
    if not math.isfinite(number):
        raise node.create_error(_("{value} is not a number", value=node.text))
    if node.unit == "时":  # Both "hours" and the end of 当…时, "when …".
        message = _("{word} can be read in two ways", word=node.unit)
        raise get_unit_token(node).create_error(
            message, _("for hours write 小时; otherwise leave it out")
        )
    if node.unit.endswith(("以上", "以下")):
        message = _("{word} does not belong here", word=node.unit)
        raise get_unit_token(node).create_error(message, _("a limit is written <= or >="))
    if node.unit and not is_unit(node.unit):
        if context.find_name(node.unit):
            hint = _("write: {text}", text=f"{node.word} * {node.unit}")
            raise node.create_error(_("{word} is a name, not a unit", word=node.unit), hint)
        for symbol in node.unit.split("/")[1:]:
            if not is_unit(symbol) and context.find_name(symbol):
                hint = _("write: {text}", text=node.text.replace(f"/{symbol}", f" / {symbol}"))
                raise node.create_error(_("{word} is a name, not a unit", word=symbol), hint)
        if hint := get_spacing_hint(node.unit):
            raise get_unit_token(node).create_error(
                _("{word} does not belong here", word=node.unit), hint
            )
    return make_literal(number, node.unit)


def resolve_date(context: ResolutionContext, node: SyntaxNode) -> TypedExpression:
    days = float((parse_date_node(node) - EPOCH).days)
    return TypedExpression(Constant(days, is_date=True), make_attribute(Kind.DATE), literal=True)


def resolve_group(context: ResolutionContext, node: SyntaxNode) -> TypedExpression:
    return resolve_term(context, node.parts[0])


def resolve_name(context: ResolutionContext, node: SyntaxNode) -> TypedExpression:
    if len(terms := split_hyphens(context, node)) > 1:
        return resolve_formula(context, node.create_node("formula", *terms))
    return context.resolve_name(node)


def split_hyphens(context: ResolutionContext, node: SyntaxNode) -> list[SyntaxNode]:
    """Split `a-b` into a subtraction if `a` and `b` are names; return any other node as it is."""
    if node.kind != "NAME" or "-" not in node.word:
        return [node]
    words = node.word.split("-")
    full_name = context.find_name(node.word)
    if not all(map(context.find_name, words)) or full_name == node.word:
        return [node]
    if full_name:
        hint = _("write {name}, or put spaces round the minus sign", name=full_name)
        raise node.create_error(_("{word} could be a name or a subtraction", word=node.word), hint)
    return split_at_hyphens(node)


def resolve_formula(context: ResolutionContext, node: SyntaxNode) -> TypedExpression:
    first = node.parts[0]
    if first.kind == "NAME" and " " not in node.text and context.find_name(node.text):
        return context.resolve_name(node)  # Such as pm-10.
    if len(node.parts) > 2 * MAX_TERMS:
        message = _("a formula may have {count} terms", count=MAX_TERMS)
        raise node.create_error(message, _("name parts of it with `let`"))
    terms = [item for part in node.parts for item in split_hyphens(context, part)]
    return _climb_precedence(context, terms[::-1], 0)[0]


def _climb_precedence(
    context: ResolutionContext, rest: list[SyntaxNode], lowest: int
) -> tuple[TypedExpression, SyntaxNode]:
    """Parse by precedence climbing: pop the terms of `rest` that bind tighter than `lowest`."""
    node = rest.pop()
    if node.kind in ("minus", "plus"):
        operand, inner = _climb_precedence(context, rest, max(_UNARY_PRECEDENCE, lowest))
        left = negate_value(operand, inner) if node.kind == "minus" else operand
        node = replace(node, end=inner.end)
    else:
        left = resolve_term(context, node)
    while rest and (precedence := _PRECEDENCE[rest[-1].kind]) > lowest:
        operator = rest.pop()
        right, other = _climb_precedence(context, rest, precedence)
        if operator.kind == "^" and rest and rest[-1].kind == "^":
            hint = _("add brackets to say which comes first")
            raise rest[-1].create_error(_("a power of a power can be read in two ways"), hint)
        left = apply_operator(operator.kind, left, right, (node, other))
        node = replace(node, end=other.end)
    return left, node
