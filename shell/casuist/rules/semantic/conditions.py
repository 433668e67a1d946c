"""Comparisons, lists, ranges and logic."""

import operator
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, cast

from casuist.i18n import _
from casuist.identifiers import fold
from casuist.rules.dsl.syntax_errors import check_not_a_range
from casuist.rules.model import (
    MIRRORED,
    And,
    Compare,
    Constant,
    Contains,
    Expression,
    Known,
    Member,
    Not,
    OneOf,
    Or,
)
from casuist.rules.semantic.context import WORDS_FOR_UNKNOWN, ResolutionContext
from casuist.rules.semantic.conversion import create_kind_error
from casuist.rules.semantic.expressions import (
    resolve_condition,
    resolve_unsimplified,
    resolve_value,
)
from casuist.rules.semantic.inference import is_bare_word, match_value
from casuist.rules.semantic.quantities import align_units, check_range
from casuist.rules.semantic.typed import TypedExpression
from casuist.rules.syntax import SyntaxNode
from casuist.rules.taxonomies import widen_condition
from casuist.vocabulary.attributes import NO, YES, Kind

Comparator = Literal["<", "<=", "=", "!=", ">=", ">"]
_ORDER = {"<": operator.lt, "<=": operator.le, ">=": operator.ge, ">": operator.gt}
_KEYWORD_COMPARATORS = {"is": "=", "is_not": "!="}


def join_and(conditions: Sequence[Expression]) -> Expression:
    return conditions[0] if len(conditions) == 1 else And(tuple(conditions))


def join_or(conditions: Sequence[Expression]) -> Expression:
    return conditions[0] if len(conditions) == 1 else Or(tuple(conditions))


def resolve_and(context: ResolutionContext, node: SyntaxNode) -> Expression:
    return join_and([resolve_condition(context, part) for part in node.parts])


def resolve_or(context: ResolutionContext, node: SyntaxNode) -> Expression:
    return join_or([resolve_condition(context, part) for part in node.parts])


def resolve_not(context: ResolutionContext, node: SyntaxNode) -> Expression:
    return Not(resolve_condition(context, node.parts[0]))


def resolve_known(context: ResolutionContext, node: SyntaxNode) -> Expression:
    known = Known(resolve_value(context, node.parts[0]).expression)
    return known if node.kind == "known" else Not(known)


def resolve_comparisons(context: ResolutionContext, node: SyntaxNode) -> Expression:
    sides = node.parts[::2]
    signs = [_KEYWORD_COMPARATORS.get(sign.kind, sign.kind) for sign in node.parts[1::2]]
    if len(signs) > 1 and not (set(signs) <= {"<", "<="} or set(signs) <= {">", ">="}):
        hint = _("join conditions with `and` or `or`")
        raise node.parts[3].create_error(_("these comparisons do not form a range"), hint)
    tests = [resolve_comparison(context, sign, *sides[n : n + 2]) for n, sign in enumerate(signs)]
    if len(tests) == 2:
        _check_order(tests, node)
    return join_and(tests)


def resolve_comparison(
    context: ResolutionContext, sign: str, left: SyntaxNode, right: SyntaxNode
) -> Expression:
    if (
        (first := context.resolve_row(left))
        and (second := context.resolve_row(right))
        and sign in ("=", "!=")
    ):
        return Compare(cast(Comparator, sign), first, second)
    value_first = _is_literal(context, left) and not _is_literal(context, right)
    if value_first and (left.kind != "NAME" or _has_value(context, right, left)):
        sign, left, right = MIRRORED[sign], right, left
    subject = resolve_unsimplified(context, left)
    if not subject.kind.is_numeric:
        return _compare_categorical(context, sign, subject, left, right)
    if is_bare_word(context, right) and fold(right.word) in WORDS_FOR_UNKNOWN:
        raise context.create_value_error(right, subject.attribute)
    if right.kind == "TEXT" and not context.find_name(right.word):
        raise create_kind_error(right, Kind.TEXT, subject.kind, _("leave the quotes out"))
    subject, other = align_units(subject, resolve_unsimplified(context, right), (left, right))
    check_range(subject, other, right)
    check_range(other, subject, left)
    check_not_a_range(right, compared=True)
    return Compare(cast(Comparator, sign), subject.expression, other.expression)


def _is_literal(context: ResolutionContext, node: SyntaxNode) -> bool:
    if node.kind == "formula":
        return len(node.parts) == 2 and node.parts[1].kind == "NUMBER"
    if node.kind == "TEXT":
        return context.find_name(node.word) is None
    return node.kind in ("NUMBER", "DATE") or is_bare_word(context, node)


def _has_value(context: ResolutionContext, subject: SyntaxNode, word: SyntaxNode) -> bool:
    return resolve_value(context, subject).attribute.value_names.get(word.word) is not None


def get_range_width(tests: Sequence[Expression]) -> float:
    """Return the upper bound minus the lower, or 0 unless `tests` are two constant bounds."""
    comparisons = (test for test in tests if isinstance(test, Compare))
    bounds = {c.operator[0]: c.right.value for c in comparisons if isinstance(c.right, Constant)}
    match len(tests), bounds.get(">"), bounds.get("<"):
        case 2, float(low), float(high):
            return high - low
    return 0.0


def _check_order(ends: Sequence[Expression], node: SyntaxNode) -> None:
    ranks = [end.values for end in ends if isinstance(end, OneOf)]
    if get_range_width(ends) < 0 or (ranks and not frozenset.intersection(*ranks)):
        raise node.create_error(_("nothing lies in this range"), _("put the smaller end first"))


def _compare_categorical(
    context: ResolutionContext,
    sign: str,
    subject: TypedExpression,
    left: SyntaxNode,
    right: SyntaxNode,
) -> Expression:
    attribute = subject.attribute
    if attribute.kind is Kind.SET:
        hint = _("write: {text}", text=f"{left.text} includes {right.text}")
        raise left.create_error(_("{word} can hold several values at once", word=left.text), hint)
    if sign in _ORDER and attribute.kind is not Kind.ORDINAL:
        hint = _("list the values with `in (…)`, or make it an ordinal in domain.yaml")
        raise left.create_error(_("the values of {word} have no order", word=left.text), hint)
    name = match_value(context, right, attribute)
    if name is None:
        return _compare_names(sign, subject, resolve_value(context, right), left, right)
    if sign in _ORDER:
        rank = attribute.levels.index(name)
        ranked = (level for n, level in enumerate(attribute.levels) if _ORDER[sign](n, rank))
        return OneOf(subject.expression, frozenset(ranked))
    if sign == "!=" and attribute.kind is Kind.YES_NO:
        return _build_one_of(context, subject, [NO.name if name == YES.name else YES.name])
    membership = _build_one_of(context, subject, [name])
    return membership if sign == "=" else Not(membership)


def _compare_names(
    sign: str, subject: TypedExpression, other: TypedExpression, left: SyntaxNode, right: SyntaxNode
) -> Expression:
    if other.kind.is_numeric or other.kind is Kind.SET:
        raise create_kind_error(right, other.kind, subject.kind)
    left_levels, right_levels = subject.attribute.levels, other.attribute.levels
    is_disjoint = bool(left_levels and right_levels) and set(left_levels).isdisjoint(right_levels)
    if is_disjoint or (sign in _ORDER and left_levels != right_levels):
        message = _("{left} and {right} have different lists", left=left.text, right=right.text)
        raise right.create_error(message, _("compare each with a value of its own"))
    if sign in _ORDER:
        return Compare(cast(Comparator, sign), subject.expression, other.expression)
    equal = Compare("=", subject.expression, other.expression)
    test = widen_condition(equal, subject.attribute, other.attribute)
    if sign == "=":
        return test
    return replace(equal, operator="!=") if test is equal else Not(test)


def _build_one_of(
    context: ResolutionContext, subject: TypedExpression, names: Sequence[str]
) -> OneOf:
    attribute = subject.attribute
    if attribute.kind not in (Kind.TAXONOMY, Kind.SET):
        return OneOf(subject.expression, frozenset(names))
    narrower = context.get_descendants(attribute)
    covered = frozenset(names).union(*(narrower.get(name, ()) for name in names))
    broader = frozenset(broad for name in names for broad in attribute.get_lineage(name))
    return OneOf(subject.expression, covered, broader - covered)


def resolve_in(context: ResolutionContext, node: SyntaxNode) -> Expression:
    left, *options = node.parts
    subject = resolve_value(context, left)
    tests = [context.try_call(resolve_comparison, context, "=", left, option) for option in options]
    named: list[str] = []
    others = []
    for test in filter(None, tests):
        if isinstance(test, OneOf) and test.subject == subject.expression:
            named += test.values
        else:
            others.append(test)
    result = join_or([_build_one_of(context, subject, named), *others] if named else others)
    return result if node.kind == "in" else Not(result)


def resolve_between(context: ResolutionContext, node: SyntaxNode) -> Expression:
    result = resolve_interval(context, node, (">=", "<="))
    return result if node.kind == "between" else Not(result)


def resolve_interval(
    context: ResolutionContext, node: SyntaxNode, signs: tuple[str, str]
) -> Expression:
    """Return the test that the first child lies between the other two. Angles run clockwise."""
    subject, low, high = node.parts[:3]
    ends = [
        resolve_comparison(context, signs[0], subject, low),
        resolve_comparison(context, signs[1], subject, high),
    ]
    if resolve_value(context, subject).kind is not Kind.ANGLE:
        _check_order(ends, node)
        return And(tuple(ends))
    start, stop = (end.right for end in ends if isinstance(end, Compare))
    if isinstance(start, Constant) and isinstance(stop, Constant):
        return (Or if cast(float, start.value) > cast(float, stop.value) else And)(tuple(ends))
    return Or((And(tuple(ends)), And((Compare(">", start, stop), Or(tuple(ends))))))


def _resolve_substring(context: ResolutionContext, node: SyntaxNode) -> Expression:
    if node.kind == "TEXT" and is_bare_word(context, node):
        if not node.word.strip():
            raise node.create_error(_("every text contains an empty text"))
        return Constant(node.word)
    if is_bare_word(context, node):
        raise node.create_error(_("unknown name {name}", name=node.word), _("put it in quotes"))
    typed = resolve_value(context, node)
    if typed.kind.is_numeric or typed.kind in (Kind.SET, Kind.YES_NO):
        raise create_kind_error(node, typed.kind, Kind.TEXT, _("put it in quotes"))
    return typed.expression


def resolve_includes(context: ResolutionContext, node: SyntaxNode) -> Expression:
    left, *options = node.parts
    subject = resolve_value(context, left)
    if subject.kind is Kind.TEXT:
        tests = [Contains(subject.expression, _resolve_substring(context, o)) for o in options]
        return join_or(tests) if node.kind == "includes" else join_and(tests)
    combined = any(v.parts or v.combines for v in subject.attribute.values)
    if subject.kind is not Kind.SET and not combined:
        hint = _("write: {text}", text=f"{left.text} = {options[0].text}")
        raise create_kind_error(left, subject.kind, Kind.SET, hint)
    names, members = [], []
    for option in options:
        if (name := match_value(context, option, subject.attribute)) is not None:
            names.append(name)
        elif (
            (other := resolve_value(context, option)).kind.is_numeric
            or other.kind is Kind.SET
            or combined
        ):
            raise context.create_value_error(option, subject.attribute)
        else:
            test = Member(other.expression, subject.expression)
            members.append(widen_condition(test, other.attribute, subject.attribute))
    if node.kind == "includes":
        return join_or([*([_build_one_of(context, subject, names)] if names else []), *members])
    return join_and([*(_build_one_of(context, subject, [name]) for name in names), *members])
