"""Resolves a value against a target type, and infers the common type of several branches."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from casuist.i18n import _
from casuist.identifiers import find_closest, fold, listing
from casuist.rules.model import Call, Constant, Expression, IfElse
from casuist.rules.semantic.context import ResolutionContext
from casuist.rules.semantic.conversion import convert_to, create_kind_error
from casuist.rules.semantic.expressions import (
    resolve_condition,
    resolve_unsimplified,
    resolve_value,
)
from casuist.rules.semantic.quantities import check_range
from casuist.rules.semantic.typed import TypedExpression, make_attribute
from casuist.rules.semantic.values import split_hyphens
from casuist.rules.syntax import SyntaxNode
from casuist.vocabulary.attributes import Attribute, Kind, Value

_YES_OR_NO = frozenset(("yes", "no", "true", "false", "是", "否"))
_PLAIN_WORD = re.compile(r"\w*")
_WORDS = ("NAME", "TEXT")
_ROUNDING = ("round", "floor", "ceil")


def match_value(context: ResolutionContext, node: SyntaxNode, attribute: Attribute) -> str | None:
    """Return the value of `attribute` that `node` spells, or None for a name or a formula."""
    if match := attribute.value_names.get(node.spelling):
        return match.name
    if node.kind == "TEXT" and not attribute.values and not _is_name(context, node):
        return node.word.strip()
    plain = node.kind in ("NUMBER", "DATE") or (node.kind == "formula" and " " not in node.text)
    if (plain and not context.find_name(node.text)) or is_bare_word(context, node):
        if attribute.values:
            raise context.create_value_error(node, attribute)
        hint = _("put it in quotes")
        raise node.create_error(_("unknown name {name}", name=node.spelling), hint)
    return None


def _is_name(context: ResolutionContext, node: SyntaxNode) -> bool:
    if node.kind == "TEXT":
        # A quoted word that needs no quotes is a text.
        return not _PLAIN_WORD.fullmatch(node.word) and context.find_name(node.word) is not None
    return context.find_name(node.word) is not None or len(split_hyphens(context, node)) > 1


def is_bare_word(context: ResolutionContext, node: SyntaxNode) -> bool:
    """Return whether `node` is a token that is no defined name, and so can only be a value."""
    return node.kind in _WORDS and not _is_name(context, node)


def resolve_as(context: ResolutionContext, node: SyntaxNode, target: TypedExpression) -> Expression:
    """Resolve `node` to the kind, allowed values and unit of `target`."""
    node = context.expander.expand_call(node)
    if node.kind == "group":
        return resolve_as(context, node.parts[0], target)
    if node.kind == "if":
        test, *branches = node.parts
        then, otherwise = (resolve_as(context, branch, target) for branch in branches)
        return IfElse(resolve_condition(context, test), then, otherwise)
    if target.kind.is_numeric:
        given = resolve_unsimplified(context, node)
        call = given.expression
        is_converted_call = node.kind == "call" and given.is_product and target.unit
        if is_converted_call and isinstance(call, Call) and call.name in _ROUNDING:
            # A product has no declared unit, so it is rounded in that of the target.
            operand = resolve_as(context, node.parts[1], replace(target, literal=True))
            return replace(call, arguments=(operand, *call.arguments[1:]))
        given = convert_to(target, given, node)
        check_range(target, given, node)
        return given.expression
    if (name := match_value(context, node, target.attribute)) is not None:
        return Constant(frozenset([name]) if target.kind is Kind.SET else name)
    given = resolve_value(context, node)
    if given.kind.is_numeric or (given.kind is Kind.SET) != (target.kind is Kind.SET):
        raise create_kind_error(node, given.kind, target.kind)
    allowed = set(target.attribute.levels)
    disallowed = [level for level in given.attribute.levels if level not in allowed]
    if disallowed and target.attribute.values and not target.attribute.open:
        message = _(
            "{word} can be {values}, which {name} cannot",
            word=node.text,
            values=listing(disallowed),
            name=target.attribute.name or "/".join(target.attribute.levels),
        )
        raise node.create_error(
            message, _("choose from: {names}", names=listing(target.attribute.levels))
        )
    return given.expression


def resolve_if(context: ResolutionContext, node: SyntaxNode) -> TypedExpression:
    common = infer_common_type(context, [node])
    return replace(common, expression=resolve_as(context, node, common))


def resolve_in_unit(context: ResolutionContext, node: SyntaxNode) -> TypedExpression:
    """Resolve an argument or the result of a named formula to its declared unit."""
    [value] = node.parts
    is_difference = resolve_unsimplified(context, value).difference
    attribute = make_attribute(Kind.NUMBER, node.unit)
    target = TypedExpression(Constant(""), attribute, difference=is_difference)
    return replace(target, expression=resolve_as(context, value, target))


def _iter_branches(context: ResolutionContext, node: SyntaxNode) -> Iterator[SyntaxNode]:
    node = context.expander.expand_call(node)
    if node.kind in ("if", "group"):
        for branch in node.parts[-2:]:
            yield from _iter_branches(context, branch)
    else:
        yield node


def infer_common_type(context: ResolutionContext, nodes: Sequence[SyntaxNode]) -> TypedExpression:
    """Return a type that all `nodes` can have. Its `expression` is a placeholder."""
    leaves = [leaf for node in nodes for leaf in _iter_branches(context, node)]
    words = [leaf for leaf in leaves if is_bare_word(context, leaf)]
    others = [leaf for leaf in leaves if not is_bare_word(context, leaf)]
    # A table cell is an unquoted text, which may be a mistyped number.
    quoted = [word.word for word in words if word.kind == "TEXT" and word.text.strip() != word.word]
    if quoted and all(other.kind == "NUMBER" for other in others):
        words, others = leaves, []  # Grades such as 1, 2 and "reject".
    if not others:
        return TypedExpression(Constant(""), _infer_category(context, words))
    types = [resolve_value(context, leaf) for leaf in others]
    if types[0].kind.is_numeric:
        return unify_numbers(types)
    attribute = types[0].attribute
    if attribute.values and attribute.kind is not Kind.YES_NO:
        copied = [v for typed in types for v in typed.attribute.values]
        added = [Value(name=word) for word in quoted if not attribute.value_names.get(word)]
        values = tuple({v.name: v for v in (*copied, *added)}.values())
        if len(values) > len(attribute.values):
            # What was added has no rank.
            kind = Kind.CATEGORY if attribute.kind is Kind.ORDINAL else attribute.kind
            attribute = replace(attribute, kind=kind, values=values)
    return TypedExpression(Constant(""), attribute)


def _infer_category(context: ResolutionContext, words: Sequence[SyntaxNode]) -> Attribute:
    spellings: dict[str, str] = {}
    for word in words:
        spellings.setdefault(fold(word.spelling), word.spelling)
        if word.kind == "NAME" and context.is_invalid(word.word):
            raise context.create_name_error(word)
    if spellings.keys() <= _YES_OR_NO:
        return make_attribute(Kind.YES_NO)
    for word in {word.word: word for word in reversed(words) if word.kind == "NAME"}.values():
        # A near match is a typo if it is the only word, or too long to be a coincidence.
        suspect = len(spellings) == 1 or len(word.word) > 7
        near = find_closest(word.word, context.spellings) if suspect else None
        if near and abs(len(near) - len(word.word)) < 2:
            hint = _("did you mean {name}? If it is a value, put it in quotes", name=near)
            raise word.create_error(_("unknown name {name}", name=word.word), hint)
    values = tuple(Value(name=spelling) for spelling in spellings.values())
    return Attribute(name="", kind=Kind.CATEGORY, values=values)


def unify_numbers(types: Sequence[TypedExpression]) -> TypedExpression:
    reference = min(types, key=lambda typed: (typed.literal, not typed.unit))
    if reference.is_product:
        reference = min(types, key=lambda typed: (not typed.unit, typed.is_product, typed.literal))
    if any(typed.unit and typed.coefficients != reference.coefficients for typed in types):
        constants = tuple(math.prod(t.coefficients) for t in types if t.unit and t.coefficients)
        reference = replace(
            reference, coefficients=(), term_constants=reference.term_constants + constants
        )
    spans = [typed.span for typed in types if typed.span and typed.unit in ("", reference.unit)]
    span = None
    if len(spans) == len(types) and (len(types) == 1 or not all(t.literal for t in types)):
        span = (min(low for low, _high in spans), max(high for _low, high in spans))
    kind = Kind.DATE if reference.kind is Kind.DATE else Kind.NUMBER
    all_literal = all(typed.literal for typed in types)
    return replace(
        reference, attribute=make_attribute(kind, reference.unit), span=span, literal=all_literal
    )
