"""Conditions and values over the rows of tables, and the action that adds a row."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from casuist.i18n import _
from casuist.identifiers import fold, suggest_name
from casuist.rules import model
from casuist.rules.dsl.variables import MAX_VARIABLES
from casuist.rules.model import Aggregate, Binding, Reduction
from casuist.rules.semantic.context import ResolutionContext
from casuist.rules.semantic.conversion import create_kind_error
from casuist.rules.semantic.expressions import resolve_condition, resolve_value
from casuist.rules.semantic.inference import resolve_as
from casuist.rules.semantic.typed import FRACTION, TypedExpression, make_attribute
from casuist.rules.syntax import ParsedRule, SyntaxNode
from casuist.vocabulary.attributes import Attribute, Kind
from casuist.vocabulary.unit_algebra import get_temperature_scales, multiply_units

QUERIES = {
    "exists": "存在",
    "none": "不存在",
    "count": "个数",
    "sum": "总和",
    "mean": "平均值",
    "min": "最小值",
    "max": "最大值",
    "all": "所有",
    "only": "唯一",
    "first": "最早",
    "last": "最晚",
    "slope": "斜率",
}
_ORDERED_QUERIES = ("first", "last", "slope")
_BY_SPELLING = {word: name for name, chinese in QUERIES.items() for word in (name, chinese)}


def resolve_bindings(
    context: ResolutionContext, nodes: Sequence[SyntaxNode]
) -> tuple[Binding, ...]:
    if len(nodes) > MAX_VARIABLES:
        message = _("a rule may join {count} variables", count=MAX_VARIABLES)
        raise nodes[MAX_VARIABLES].create_error(message, _("derive a table in between, with `add`"))
    by_name: dict[str, Binding] = {}
    for word, table in (node.parts for node in nodes):
        name = fold(word.spelling)
        if word.kind != "NAME" or "." in name or context.is_defined(word.word):
            hint = _("choose a new word for one row, as in: row in {table}", table=table.text)
            raise word.create_error(_("{word} cannot be a variable", word=word.text), hint)
        if name in by_name:
            raise word.create_error(_("{key} is given twice", key=word.text))
        by_name[name] = Binding(name, context.resolve_table(table).name)
    return tuple(by_name.values())


def resolve_for_clause(context: ResolutionContext, rule: ParsedRule) -> tuple[Binding, ...]:
    """Return the bindings of a rule's `for`, after checking that its actions apply to rows."""
    adds = [action for action in rule.actions if action.kind == "add"]
    if not rule.each:
        if adds:
            raise adds[0].create_error(
                _("`add` requires a `for` clause"), _("start with: for row in TABLE")
            )
        return ()
    bound = resolve_bindings(context, rule.each)
    for action in rule.actions:
        if action.kind not in (("add",) if adds else ("let", "warn")):
            hint = _("give it a rule of its own, with: when exists(row in TABLE where …)")
            raise action.create_error(_("this cannot be done for each row"), hint)
        if (
            action.kind == "let"
            and fold(action.parts[0].word.partition(".")[0]) != bound[0].variable
        ):
            hint = _(
                "write: {text}", text=f"let {rule.each[0].parts[0].text}.{action.parts[0].text}"
            )
            raise action.parts[0].create_error(
                _("after `for`, a `let` gives a column of the row"), hint
            )
    if not adds and (len(bound) > 1 or bound[0].table in context.vocabulary.references):
        hint = _("use exists(…), or collect the combinations in a table with `add`")
        message = _("without `add`, a rule is about the rows of one child table")
        raise rule.each[-1].create_error(message, hint)
    return bound


def resolve_add(context: ResolutionContext, node: SyntaxNode) -> list[model.Action]:
    word, parameters = node.parts
    table = context.resolve_table(word)
    if table.name not in context.vocabulary.tables:
        hint = _("declare a table for the results under `tables` in domain.yaml")
        raise word.create_error(_("rules cannot add to {name}", name=word.spelling), hint)
    if not parameters.parts:
        hint = _("write: {text}", text=f"add {word.text} with {next(iter(table.attributes))} = …")
        raise node.create_error(_("a value is missing here"), hint)
    given: dict[str, model.Expression] = {}
    for column, amount in (parameter.parts for parameter in parameters.parts):
        attribute = context.resolve_column(table, column)
        if attribute.name in given:
            raise column.create_error(_("{key} is given twice", key=column.spelling))
        given[attribute.name] = resolve_as(
            context, amount, TypedExpression.from_attribute(attribute)
        )
    return [model.Add(table.name, tuple(given.items()))]


def resolve_query(context: ResolutionContext, node: SyntaxNode) -> TypedExpression:
    word, ranges, test = node.parts[0], *node.parts[-2:]
    subject = node.parts[1].parts[0] if node.kind == "query" else None
    name = _BY_SPELLING.get(word.word.lower())
    if name is None:
        hint = suggest_name(word.word, _BY_SPELLING, QUERIES)
        raise word.create_error(_("{word} does not work on rows", word=word.word), hint)
    bound = resolve_bindings(context, ranges.parts)
    order = node.parts[1].parts[1] if subject and len(node.parts[1].parts) > 1 else None
    if order and name not in _ORDERED_QUERIES:
        message = _("only first, last and slope take `by`")
        raise order.create_error(message, _("leave it out"))
    if not order and name in _ORDERED_QUERIES:
        variable = ranges.parts[0].parts[0].text
        value = subject.text if subject else f"{variable}.…"
        hint = _("write: {text}", text=f"{word.text}({value} by {variable}.… for {ranges.text})")
        raise word.create_error(
            _("{word} needs `by`, since rows have no order", word=word.text), hint
        )
    predicate = resolve_condition(context, test.parts[0]) if test.parts else model.ALWAYS
    if name in ("exists", "none"):
        if subject:
            hint = _("write: {text}", text=f"{word.text}({ranges.text} where …)")
            raise subject.create_error(_("{word} does not belong here", word=subject.text), hint)
        exists = model.OneOf(Aggregate("exists", bound, predicate), frozenset(["yes"]))
        return TypedExpression(
            exists if name == "exists" else model.Not(exists), make_attribute(Kind.YES_NO)
        )
    if not subject and name != "count":
        example = f"{word.text}({ranges.parts[0].parts[0].text}.… for {ranges.text})"
        raise node.create_error(_("a value is missing here"), _("write: {text}", text=example))
    typed = resolve_value(context, subject) if subject else None
    aggregate = Aggregate(
        cast(Reduction, name), bound, predicate, typed.expression if typed else None
    )
    if subject and order:
        return _resolve_ordered(context, aggregate, subject, order)
    if typed is None or subject is None or name == "count":
        return TypedExpression(aggregate, make_attribute(Kind.NUMBER))
    return _infer_aggregate_type(aggregate, typed, subject)


def _resolve_ordered(
    context: ResolutionContext, aggregate: Aggregate, value_node: SyntaxNode, key_node: SyntaxNode
) -> TypedExpression:
    value, key = resolve_value(context, value_node), resolve_value(context, key_node)
    is_slope = aggregate.function == "slope"
    if not (key.kind.is_numeric or (key.kind is Kind.ORDINAL and not is_slope)):
        raise create_kind_error(key_node, key.kind, Kind.NUMBER)
    if key.expression.names.isdisjoint(
        model.get_variable_key(b.variable) for b in aggregate.bindings
    ):
        raise key_node.create_error(_("{word} is the same for every row", word=key_node.text))
    aggregate = replace(aggregate, order=key.expression)
    if not is_slope:
        return replace(value, expression=aggregate, literal=False)
    if value.kind not in (Kind.NUMBER, Kind.ANGLE):
        raise create_kind_error(value_node, value.kind, Kind.NUMBER)
    units = (value.unit, "d" if key.kind is Kind.DATE else key.unit)
    numerator, denominator = ("" if unit == FRACTION else unit for unit in units)
    unit = multiply_units(numerator, denominator, -1) if denominator else numerator
    return TypedExpression(
        aggregate,
        make_attribute(Kind.NUMBER, unit),
        is_product=bool(unit and denominator),
        difference=bool(get_temperature_scales(unit)),
    )


def _infer_aggregate_type(
    aggregate: Aggregate, typed: TypedExpression, node: SyntaxNode
) -> TypedExpression:
    function, kind, attribute = aggregate.function, typed.kind, typed.attribute
    if function == "all":
        if kind.is_numeric:
            raise create_kind_error(node, kind, Kind.CATEGORY)
        return TypedExpression(
            aggregate,
            Attribute(name="", kind=Kind.SET, values=attribute.values, open=attribute.open),
        )
    ranked = function in ("min", "max") and kind in (Kind.DATE, Kind.ORDINAL)
    if not (
        kind in (Kind.NUMBER, Kind.ANGLE) or ranked or (function == "only" and kind is not Kind.SET)
    ):
        raise create_kind_error(node, kind, Kind.NUMBER)
    if function == "sum":
        typed = replace(typed, attribute=make_attribute(Kind.NUMBER, typed.unit), span=None)
    return replace(typed, expression=aggregate, literal=False)
