"""Named formulas with parameters. A call is expanded in place, and then resolved like any value."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from casuist.diagnostics import CasuistError
from casuist.i18n import _
from casuist.identifiers import fold
from casuist.rules.syntax import NamedFormula, Source, SyntaxNode, split_at_hyphens

MAX_EXPANDED_NODES = 5_000
MAX_EXPANDED_DEPTH = 80
MAX_TOTAL_NODES = 500_000
"""The limit for all calls in one domain."""

_NAMED_NODES = ("call", "query", "bare_query")
"""The nodes whose first child is the name of a function."""


class _Expansion(NamedTuple):
    """A syntax tree, with the size and height that it has when shared subtrees are repeated."""

    node: SyntaxNode
    size: int = 1
    height: int = 1


class _Scope(NamedTuple):
    """The call that is being expanded."""

    arguments: Mapping[str, _Expansion]
    source: Source | None = None
    """The source for the copied nodes, which records the location of the call."""
    callers: tuple[NamedFormula, ...] = ()


class _ExpansionLimitError(Exception):
    pass


class FormulaExpander:
    def __init__(self, formulas: Mapping[str, NamedFormula]) -> None:
        """`formulas` is keyed by folded name."""
        self.formulas = formulas
        self.called: set[NamedFormula] = set()
        self._cache: dict[SyntaxNode, SyntaxNode] = {}
        self._total_nodes = 0
        self._node_limit = 0

    def expand_call(self, node: SyntaxNode) -> SyntaxNode:
        """Return the body of the formula that `node` calls, or `node` if it is no such call."""
        if not self.formulas or self._find_formula(node) is None:
            return node
        if node not in self._cache:
            if self._total_nodes > MAX_TOTAL_NODES:
                raise CasuistError  # The call that exceeded the limit was reported.
            self._node_limit = min(self._total_nodes + MAX_EXPANDED_NODES, MAX_TOTAL_NODES)
            try:
                self._cache[node] = self._expand_node(node, _Scope({}), 0).node
            except _ExpansionLimitError:
                message = _("this call expands to too large a formula")
                raise node.create_error(message, _("name parts of it with `let`")) from None
        return self._cache[node]

    def _find_formula(self, node: SyntaxNode) -> NamedFormula | None:
        return self.formulas.get(fold(node.parts[0].word)) if node.kind == "call" else None

    def _expand_node(self, node: SyntaxNode, scope: _Scope, depth: int) -> _Expansion:
        self._total_nodes += 1
        if depth > MAX_EXPANDED_DEPTH or self._total_nodes > self._node_limit:
            raise _ExpansionLimitError
        copy = replace(node, source=scope.source or node.source)
        if node.kind in ("NAME", "TEXT"):
            return _substitute_parameter(copy, scope)
        if node.kind == "binding":
            return _Expansion(copy)
        if formula := self._find_formula(node):
            return self._expand_formula(copy, formula, scope, depth)
        if node.kind == "formula":
            terms = [term for part in node.parts for term in _split_subtraction(part, scope)]
            return _join_terms(copy, terms, [self._expand_node(t, scope, depth + 1) for t in terms])
        start = int(node.kind in _NAMED_NODES)
        expanded = [self._expand_node(part, scope, depth + 1) for part in node.parts[start:]]
        return _join_parts(copy, [*map(_Expansion, node.parts[:start]), *expanded])

    def _expand_formula(
        self, call: SyntaxNode, formula: NamedFormula, scope: _Scope, depth: int
    ) -> _Expansion:
        word, *nodes = call.parts
        self.called.add(formula)
        if formula in scope.callers:
            raise _create_recursion_error(scope.callers[scope.callers.index(formula) :])
        if len(nodes) != len(formula.parameters):
            message = _(
                "{name} takes {count} value(s), not {given}",
                name=word.word,
                count=len(formula.parameters),
                given=len(nodes),
            )
            raise call.create_error(message, _("write: {text}", text=formula.signature))
        arguments = {}
        for (parameter, unit), node in zip(formula.parameters, nodes, strict=True):
            argument = self._expand_node(node, scope, depth + 1)
            _check_variables(argument.node, formula)
            arguments[fold(parameter.word)] = _convert_to_unit(argument, unit)
        origin = call.source.call or call
        inner = _Scope(
            arguments, replace(formula.body.source, call=origin), (*scope.callers, formula)
        )
        body = _convert_to_unit(self._expand_node(formula.body, inner, depth + 1), formula.unit)
        return _join_parts(call.create_node("group"), [body])


def _join_parts(node: SyntaxNode, parts: list[_Expansion]) -> _Expansion:
    size = 1 + sum(part.size for part in parts)
    height = 1 + max((part.height for part in parts), default=0)
    if size > MAX_EXPANDED_NODES or height > MAX_EXPANDED_DEPTH:
        raise _ExpansionLimitError
    node.parts = [part.node for part in parts]
    return _Expansion(node, size, height)


def _convert_to_unit(value: _Expansion, unit: str) -> _Expansion:
    return _join_parts(replace(value.node, kind="in_unit", unit=unit), [value]) if unit else value


def _substitute_parameter(word: SyntaxNode, scope: _Scope) -> _Expansion:
    """Return the argument for `word`, or `word` itself if it is not a parameter."""
    argument = scope.arguments.get(fold(word.word))
    if argument is None:
        terms = _split_subtraction(word, scope)
        if len(terms) == 1:
            return _Expansion(word)
        parts = [_substitute_parameter(term, scope) for term in terms]
        return _join_terms(word.create_node("formula"), terms, parts)
    is_text = word.kind == "TEXT" and word.word.isidentifier()
    if is_text and not any(p.text == word.text for p, _unit in scope.callers[-1].parameters):
        return _Expansion(word)
    return argument


def _join_terms(
    node: SyntaxNode, terms: list[SyntaxNode], expanded: list[_Expansion]
) -> _Expansion:
    """Return arithmetic in which each argument is bracketed at the location of its parameter."""
    parts = [
        part
        if part.node.source is node.source
        else _join_parts(replace(term, kind="group", source=node.source), [part])
        for term, part in zip(terms, expanded, strict=True)
    ]
    return _join_parts(node, parts)


def _split_subtraction(node: SyntaxNode, scope: _Scope) -> list[SyntaxNode]:
    """Split the token `a-b` into a subtraction, if `a` or `b` is a parameter."""
    if node.kind != "NAME" or "-" not in node.word or fold(node.word) in scope.arguments:
        return [node]
    terms = split_at_hyphens(node)
    return terms if any(fold(term.word) in scope.arguments for term in terms) else [node]


def _iter_variables(node: SyntaxNode) -> Iterator[str]:
    return (fold(part.parts[0].spelling) for part in node.walk() if part.kind == "binding")


def _check_variables(argument: SyntaxNode, formula: NamedFormula) -> None:
    """Reject an argument whose row variable the body would capture with one of the same name."""
    if not argument.variables:
        return
    captured = argument.variables.keys() & _iter_variables(formula.body)
    for node in argument.walk() if captured else ():
        if (variable := node.variable) and fold(variable.word.spelling) in captured:
            message = _(
                "the formula {name} has its own variable {word}",
                name=formula.name.word,
                word=variable.word.text,
            )
            raise node.create_error(message, _("rename one of the two variables"))


def _create_recursion_error(cycle: tuple[NamedFormula, ...]) -> CasuistError:
    """Return the same error for `cycle`, whichever of its formulas was called first."""
    names = [formula.name.word for formula in cycle]
    start = names.index(min(names))
    path = " → ".join([*names[start:], *names[: start + 1]])
    message = _("the formula {name} calls itself: {path}", name=names[start], path=path)
    return cycle[start].name.create_error(message, _("a formula cannot be recursive"))
