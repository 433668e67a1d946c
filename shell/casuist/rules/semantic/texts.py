"""The function `text(...)`, which joins texts and keeps each quoted argument verbatim."""

import numpy as np

from casuist.rules.model import Call, Constant, Expression
from casuist.rules.semantic.context import ResolutionContext
from casuist.rules.semantic.conversion import create_kind_error
from casuist.rules.semantic.expressions import resolve_value
from casuist.rules.semantic.typed import TypedExpression
from casuist.rules.syntax import SyntaxNode
from casuist.vocabulary.attributes import Attribute, Kind
from casuist.vocabulary.columns import Column
from casuist.vocabulary.grouping import group_rows

MAX_TEXT_LENGTH = 100_000
"""A longer result is unknown. Each `let` could otherwise double the length."""
_EXACT_TEXT = Attribute(name="", kind=Kind.TEXT, exact=True)


def resolve_text_call(context: ResolutionContext, node: SyntaxNode) -> TypedExpression:
    pieces = tuple(_resolve_piece(context, argument) for argument in node.parts[1:])
    expression = pieces[0] if len(pieces) == 1 else Call("text", pieces, _concatenate_columns)
    return TypedExpression(expression, _EXACT_TEXT)


def _resolve_piece(context: ResolutionContext, node: SyntaxNode) -> Expression:
    if node.kind == "TEXT":
        return Constant(node.word)
    value = resolve_value(context, node)
    if value.kind.is_numeric or value.kind in (Kind.SET, Kind.YES_NO):
        raise create_kind_error(node, value.kind, Kind.TEXT)
    return value.expression


def _concatenate_columns(*columns: Column) -> Column:
    """Return the joined texts of each row. Each distinct combination is joined once."""
    arrays = [np.ascontiguousarray(column.data) for column in columns]
    first_rows, groups = group_rows(arrays, len(columns[0]))
    combinations = ([column.at(row) for column in columns] for row in first_rows.tolist())
    texts = (
        None if None in parts or sum(map(len, parts)) > MAX_TEXT_LENGTH else "".join(parts)
        for parts in combinations
    )
    return Column.of(_EXACT_TEXT, texts).take(groups)
