"""Annotates each syntax node with the variables that are in scope there."""

from collections.abc import Mapping, Sequence

from casuist.identifiers import fold
from casuist.rules.syntax import SyntaxNode, Variable

MAX_VARIABLES = 6


def bind_variables(tree: SyntaxNode) -> None:
    """Bind the variables of a rule's `for` in the whole rule, and those of a query in the query."""
    clauses = [part for part in tree.parts if part.kind == "each"]
    bindings = [binding for clause in clauses for binding in clause.parts]
    has_add = any(node.kind == "add" for node in tree.walk())
    _bind_subtree(tree, _create_variables(bindings, own_row=not has_add))


def _bind_subtree(node: SyntaxNode, variables: Mapping[str, Variable]) -> None:
    if node.kind in ("query", "bare_query"):
        variables = {**variables, **_create_variables(node.parts[-2].parts, own_row=False)}
    node.variables = variables
    for part in node.parts:
        _bind_subtree(part, variables)


def _create_variables(bindings: Sequence[SyntaxNode], *, own_row: bool) -> dict[str, Variable]:
    pairs = (binding.parts for binding in bindings)
    return {fold(word.spelling): Variable(word, table, own_row) for word, table in pairs}
