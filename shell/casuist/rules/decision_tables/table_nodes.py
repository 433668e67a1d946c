"""Resolves the syntax nodes that only tables have: row blocks, text cells, lists and aggregates."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from casuist.i18n import _
from casuist.rules import model
from casuist.rules.model import Call, Constant, Expression
from casuist.rules.semantic.context import ResolutionContext
from casuist.rules.semantic.conversion import create_kind_error
from casuist.rules.semantic.definitions import infer_listed_type
from casuist.rules.semantic.expressions import resolve_condition
from casuist.rules.semantic.inference import infer_common_type, resolve_as
from casuist.rules.semantic.typed import TypedExpression, make_attribute
from casuist.rules.syntax import SyntaxNode
from casuist.storage.caching import cached_property
from casuist.vocabulary.attributes import NO, YES, Attribute, Kind, Value
from casuist.vocabulary.columns import Column, Mask
from casuist.vocabulary.display import to_json_value
from casuist.vocabulary.units import scale_values


class _AnyRow(model.Or):
    """A block of rows, which many conditions share. Hashing it anew would be quadratic."""

    @cached_property
    def _hash(self) -> int:
        return hash(self.conditions)

    def __hash__(self) -> int:
        return self._hash


class ValueList(tuple[Any, ...]):
    """The result of a table that gives a list."""

    def __str__(self) -> str:
        return ", ".join(map(str, self)) or _("none")


def resolve_any_row(context: ResolutionContext, node: SyntaxNode) -> Expression:
    return _AnyRow(tuple(resolve_condition(context, part) for part in node.parts))


def resolve_text_cell(context: ResolutionContext, node: SyntaxNode) -> TypedExpression:
    """Resolve a text cell, whose children are its text and then the output's allowed values."""
    text, *listed = (part.word for part in node.parts)
    values = tuple(Value(name=word) for word in listed or [text])
    attribute = Attribute(name="", kind=Kind.CATEGORY, values=values)
    if (match := attribute.value_names.get(text)) is None:
        raise context.create_value_error(node.parts[0], attribute)
    return TypedExpression(Constant(match.name), attribute)


def resolve_collection(context: ResolutionContext, node: SyntaxNode) -> TypedExpression:
    rows, default, listed = node.parts
    cells = [row.parts[1] for row in rows.parts]
    item = infer_listed_type(listed) or infer_common_type(context, cells)
    result = replace(item, span=None, literal=False)
    if node.word == "count":
        result = TypedExpression(item.expression, make_attribute(Kind.NUMBER))
    elif node.word == "list":
        result = TypedExpression(item.expression, replace(item.attribute, kind=Kind.SET, unit=""))
    elif item.kind is not Kind.NUMBER and (item.kind is not Kind.DATE or node.word == "sum"):
        raise create_kind_error(cells[0], item.kind, Kind.NUMBER)
    tests = [resolve_condition(context, row.parts[0]) for row in rows.parts]
    values = [resolve_as(context, cell, item) for cell in cells]
    if node.word == "list":
        function = partial(_collect_rows, item.attribute)
    else:
        function = partial(_aggregate_rows, node.word)
    expression: Expression = Call(f"{node.word}_of_rows", (*tests, *values), function)
    for otherwise in default.parts:
        fallback = resolve_as(context, otherwise, item if node.word == "list" else result)
        if node.word == "list":
            fallback = Call("list_of_rows", (model.ALWAYS, fallback), function)
        expression = model.IfElse(model.Or(tuple(tests)), expression, fallback)
    return replace(result, expression=expression)


def get_true_rows(test: Column) -> Mask:
    """Return the mask of rows where the yes/no column `test` is known to be true."""
    matches: Mask = test.recode((NO.name, YES.name)).data == 1
    return matches


def _pair_columns(columns: Sequence[Column]) -> Iterator[tuple[Column, Column]]:
    return zip(columns[: len(columns) // 2], columns[len(columns) // 2 :], strict=True)


def _aggregate_rows(aggregation: str, *columns: Column) -> Column:
    """Aggregate the matching rows. It is unknown if an unknown row could change it."""
    size = len(columns[0])
    total, hit, unknown = np.full(size, np.nan), np.zeros(size, bool), np.zeros(size, bool)
    combine = {"min": np.minimum, "max": np.maximum}.get(aggregation, np.add)
    rows = [
        (t, np.ones(size) if aggregation == "count" else v.data) for t, v in _pair_columns(columns)
    ]
    for test, amount in rows:
        matches = get_true_rows(test)
        total = np.where(matches, np.where(hit, combine(total, amount), amount), total)
        hit |= matches
    if aggregation == "count":
        total[~hit] = 0
    for test, amount in rows:
        if not test.is_complete:
            unknown |= ~test.known & ~(combine(total, amount) == total)
    return Column(scale_values(total, 1.0)).set_unknown(unknown)


def _collect_rows(item: Attribute, *columns: Column) -> Column:
    """Return the values of the matching rows, in order. Each distinct list is built once."""
    codes = np.zeros(len(columns[0]), np.int64)
    lists = [ValueList()]
    unknown = np.zeros(len(codes), bool)
    for test, amount in _pair_columns(columns):
        matches = get_true_rows(test)
        unknown |= ~test.known | (matches & ~amount.known)
        rows = np.flatnonzero(matches & ~unknown)
        pairs = codes[rows] + 1j * amount.data[rows]
        _distinct, first_indices, inverse = np.unique(pairs, return_index=True, return_inverse=True)
        longer = [
            ValueList((*lists[codes[r]], to_json_value(item, amount.at(r))))
            for r in rows[first_indices]
        ]
        codes[rows] = len(lists) + inverse
        lists += longer
    indices: dict[ValueList, int] = {}
    distinct = np.array([indices.setdefault(items, len(indices)) for items in lists], np.int32)
    return Column(distinct[codes], tuple(indices)).set_unknown(unknown)
