"""Calls of built-in and plug-in functions."""

import math
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

from casuist.diagnostics import CasuistError, Problem
from casuist.i18n import _
from casuist.identifiers import fold, suggest_name
from casuist.plugins import list_plugins, load_plugin
from casuist.rules.functions.builtin import BUILT_IN, FUNCTION_ALIASES, interpolate
from casuist.rules.functions.declaration import ALIKE, Function, Slot
from casuist.rules.model import Call, Constant, Name
from casuist.rules.root_causes import attach_cause
from casuist.rules.semantic.context import ResolutionContext
from casuist.rules.semantic.conversion import create_kind_error
from casuist.rules.semantic.expressions import resolve_term, resolve_value
from casuist.rules.semantic.inference import resolve_as, unify_numbers
from casuist.rules.semantic.quantities import apply_operator
from casuist.rules.semantic.scores import resolve_points
from casuist.rules.semantic.texts import resolve_text_call
from casuist.rules.semantic.typed import TypedExpression, make_attribute, make_literal
from casuist.rules.syntax import NamedFormula, SyntaxNode
from casuist.vocabulary.attributes import Attribute, Kind, Value
from casuist.vocabulary.display import EPOCH

_WITHOUT_ARGUMENTS = ("today", "pi")
_SPECIAL_FORMS = (*_WITHOUT_ARGUMENTS, "interpolate", "points", "text")
_ALIASES = {**FUNCTION_ALIASES, "计分": "points"}
_SPREADSHEET_EQUIVALENTS = {
    "sum": "a + b",
    "count": "points(a, b, c)",
    "countif": "points(a, b, c)",
    "first": "first(r.x by r.day for r in TABLE)",
    "last": "last(r.x by r.day for r in TABLE)",
    "slope": "slope(r.x by r.day for r in TABLE)",
    "average": "(a + b) / 2",
    "power": "a ^ b",
    "int": "floor(a)",
}


def index_formulas(
    formulas: Iterable[NamedFormula], problems: list[Problem]
) -> dict[str, NamedFormula]:
    """Return `formulas` by folded name, and add a problem for each name that is not free."""
    by_name: dict[str, NamedFormula] = {}
    for formula, word in ((f, word) for f in formulas for word in (f.name, *f.labels)):
        if word.word.lower() in (*BUILT_IN, *_SPECIAL_FORMS, *_ALIASES):
            message = _("{name} is a built-in function", name=word.word)
            problems += word.create_error(message, _("give the formula another name")).problems
        elif (first := by_name.setdefault(fold(word.word), formula)) is not formula:
            place = first.name.place
            message = _("the name {name} is already used, at {place}", name=word.word, place=place)
            problems += word.create_error(
                message, _("rename one of the two, or remove it")
            ).problems
    return by_name


def check_uncalled_formulas(context: ResolutionContext) -> list[Problem]:
    """Check the formulas that nothing calls, and return a notice for each that needs a call."""
    notices = []
    for formula in dict.fromkeys(context.expander.formulas.values()):
        if formula in context.expander.called:
            continue
        word = formula.name
        call = word.create_node(
            "call", word, *[replace(word, kind="sample")] * len(formula.parameters)
        )
        if all(unit for _parameter, unit in formula.parameters):
            context.try_call(resolve_value, context, call)
        elif context.try_call(context.expander.expand_call, call):
            message = _("the formula {name} is never called, so it was not checked", name=word.word)
            notices.append(Problem(message, word.place, severity="note"))
    return notices


def resolve_sample(context: ResolutionContext, node: SyntaxNode) -> TypedExpression:
    """Return the placeholder argument with which an uncalled formula is checked."""
    return TypedExpression(Name(node.word), make_attribute(Kind.NUMBER))


def resolve_call(context: ResolutionContext, node: SyntaxNode) -> TypedExpression:
    if (body := context.expander.expand_call(node)) is not node:
        return resolve_term(context, body)
    word, *arguments = node.parts
    name = _ALIASES.get(word.word.lower(), word.word.lower())
    if name in _WITHOUT_ARGUMENTS:
        _check_arity(node, 0, 0)
        today = TypedExpression(
            Constant(float((context.today - EPOCH).days), is_date=True), make_attribute(Kind.DATE)
        )
        return today if name == "today" else make_literal(math.pi)
    if name == "points" and name not in map(str.lower, list_plugins("functions")):
        return resolve_points(context, node)
    if name in ("text", "文本") and name not in map(str.lower, list_plugins("functions")):
        _check_arity(node, 1, None)
        return resolve_text_call(context, node)
    if name == "interpolate":
        return _resolve_interpolation(context, node)
    name, function = (name, BUILT_IN[name]) if name in BUILT_IN else _load_function(context, word)
    max_count = len(function.arguments)
    _check_arity(node, max_count - function.optional, None if function.repeats else max_count)
    if name == "sqrt":
        return _resolve_square_root(context, arguments[0])
    slots = [function.arguments[min(n, max_count - 1)] for n in range(len(arguments))]
    alike = [argument for argument, slot in zip(arguments, slots, strict=True) if slot == ALIKE]
    common = (
        _unify_arguments(context, alike, dates=name in ("min", "max", "clamp")) if alike else None
    )
    expressions = tuple(
        resolve_as(
            context,
            argument,
            common if common and slot == ALIKE else _get_expected_type(context, slot, argument),
        )
        for argument, slot in zip(arguments, slots, strict=True)
    )
    call = Call(name, expressions, function)
    if common and function.result == ALIKE:
        return replace(common, expression=call)
    return TypedExpression(call, _slot_to_attribute(function.result))


def _resolve_square_root(context: ResolutionContext, node: SyntaxNode) -> TypedExpression:
    root = apply_operator("^", resolve_value(context, node), make_literal(0.5), (node, node))
    return replace(root, expression=Call("sqrt", root.expression.operands[:1], BUILT_IN["sqrt"]))


def _unify_arguments(
    context: ResolutionContext, nodes: list[SyntaxNode], *, dates: bool = False
) -> TypedExpression:
    for node in nodes:
        kind = resolve_value(context, node).kind
        if not kind.is_numeric or (kind is Kind.DATE and not dates):
            raise create_kind_error(node, kind, Kind.NUMBER)
    return replace(unify_numbers([resolve_value(context, node) for node in nodes]), span=None)


def _slot_to_attribute(slot: Slot) -> Attribute:
    values = tuple(Value(name=name) for name in slot.values)
    return Attribute(name="", kind=slot.kind, unit=slot.unit, values=values)


def _get_expected_type(
    context: ResolutionContext, slot: Slot, argument: SyntaxNode
) -> TypedExpression:
    attribute = _slot_to_attribute(slot)
    if slot.kind is Kind.NUMBER and not slot.unit:
        given = resolve_value(context, argument)
        attribute = attribute if given.literal else make_attribute(Kind.NUMBER, given.unit)
    return TypedExpression(Constant(""), attribute)


def _load_function(context: ResolutionContext, word: SyntaxNode) -> tuple[str, Function]:
    plugins = list_plugins("functions")
    name = next((name for name in plugins if name.lower() == word.word.lower()), None)
    if name is None:
        if context.is_invalid(word.word):
            raise CasuistError  # The error in its definition was already reported.
        formulas = (formula.name.word for formula in context.expander.formulas.values())
        names = [*formulas, *BUILT_IN, *_SPECIAL_FORMS, *plugins]
        hint = suggest_name(word.word, [*names, *_ALIASES], names)
        if example := _SPREADSHEET_EQUIVALENTS.get(word.word.lower()):
            hint = _("write: {text}", text=example)
        if context.find_name(word.word):
            hint = _("a sign or a keyword is missing after it, such as * or `in`")
        error = word.create_error(_("unknown function {name}", name=word.word), hint)
        raise attach_cause(error, "function", fold(word.word))
    function = load_plugin("functions", name, word.place)
    if not isinstance(function, Function):
        raise word.create_error(_("plug-in {name} does not declare a function", name=name))
    return name, function


def _check_arity(call: SyntaxNode, min_count: int, max_count: int | None) -> None:
    word, given = call.parts[0], len(call.parts) - 1
    if given < min_count or (max_count is not None and given > max_count):
        count = f"≥ {min_count}"
        if max_count is not None:
            count = f"{min_count}–{max_count}" if max_count > min_count else str(min_count)
        message = _(
            "{name} takes {count} value(s), not {given}", name=word.word, count=count, given=given
        )
        raise call.create_error(
            message, _("separate values with commas; write decimals with a point")
        )


def _resolve_interpolation(context: ResolutionContext, node: SyntaxNode) -> TypedExpression:
    if len(node.parts) < 4 or any(point.kind != "point" for point in node.parts[2:]):
        hint = _("write: {text}", text=f"{node.parts[0].word}(x, 0: 10, 5: 25)")
        raise node.create_error(_("interpolation needs a value and at least two points"), hint)
    at, *points = node.parts[1:]
    x = _unify_arguments(context, [at], dates=True)
    y = _unify_arguments(context, [point.parts[1] for point in points])
    xs = [resolve_as(context, point.parts[0], x) for point in points]
    fixed = [x.value if isinstance(x, Constant) else None for x in xs]
    for (earlier, later), point in zip(pairwise(fixed), points[1:], strict=True):
        if not (isinstance(earlier, float) and isinstance(later, float) and earlier < later):
            raise point.parts[0].create_error(
                _("the points must be plain numbers, in rising order")
            )
    ys = [resolve_as(context, point.parts[1], y) for point in points]
    pairs = (part for pair in zip(xs, ys, strict=True) for part in pair)
    call = Call("interpolate", (resolve_value(context, at).expression, *pairs), interpolate)
    return replace(y, expression=call, literal=False)
