"""Runs the LALR parse table over the tokens of one statement or formula."""

from collections.abc import Sequence
from itertools import pairwise

from casuist.i18n import _
from casuist.identifiers import RESERVED_WORDS
from casuist.rules.dsl.automaton import END, load_parse_table
from casuist.rules.dsl.lexer import (
    ACTIONS,
    COMPARATORS,
    CONTEXTUAL_KEYWORDS,
    KEYWORDS,
    OPERATORS,
    get_indent,
    tokenize,
)
from casuist.rules.dsl.syntax_errors import SyntaxErrorAnalyzer
from casuist.rules.dsl.variables import bind_variables
from casuist.rules.syntax import Source, SyntaxNode

MAX_STACK_DEPTH = 120
"""Bounds the depth of a syntax tree, for all the code that recurses over it."""

_AFTER_A_NAME = frozenset((*COMPARATORS, *OPERATORS, "is", "in", "between", "includes", ",", ")"))


def parse_formula(source: Source, start: int = 0, end: int | None = None) -> SyntaxNode:
    words = tokenize(source, start, end)
    if not words:
        raise SyntaxNode.from_source("TEXT", source).create_error(_("a value is missing here"))
    return parse_tokens(words, "expression")


def parse_tokens(words: Sequence[SyntaxNode], goal: str) -> SyntaxNode:
    """Return the syntax tree for the start symbol `goal`, or raise a located syntax error."""
    tables = load_parse_table()
    moves, productions = tables["moves"], tables["productions"]
    first, last = tables["starts"][goal]
    states = [first]
    stack: list[SyntaxNode] = []
    end = SyntaxNode(END, words[-1].source, words[-1].end, words[-1].end)
    for index, token in enumerate([*words, end]):
        expected = moves[states[-1]]
        if token.kind not in expected and "NAME" in expected and _may_be_name(words, index):
            token.kind = "NAME"
        elif token.kind == "NAME" and "NAME" not in expected:
            keyword = CONTEXTUAL_KEYWORDS.get(token.word.lower(), "")
            token.kind = keyword if keyword in expected else "NAME"
        while (move := moves[states[-1]].get(token.kind)) is not None and move < 0:
            symbol, kind, kept = productions[~move]
            if kind:
                cut = len(stack) - len(kept)
                stack[cut:] = [_reduce_nodes(kind, stack[cut:], kept, stack[-1])]
            del states[len(states) - len(kept) :]
            states.append(moves[states[-1]][symbol])
            if token is end and states[-1] == last:
                return _bind_if_needed(stack[0], words)
        if move is None:
            raise SyntaxErrorAnalyzer(
                [*words, end], index, frozenset(moves[states[-1]])
            ).create_error()
        states.append(move)
        stack.append(token)
        if len(stack) > MAX_STACK_DEPTH:
            raise token.create_error(
                _("this is nested too deeply"), _("name parts of it with `let`")
            )
    raise AssertionError("the end token is never shifted")


def _bind_if_needed(tree: SyntaxNode, words: Sequence[SyntaxNode]) -> SyntaxNode:
    if any(token.kind == "in" and after.kind not in ("(", "[") for token, after in pairwise(words)):
        bind_variables(tree)
    return tree


def _may_be_name(words: Sequence[SyntaxNode], index: int) -> bool:
    if index == len(words):
        return False
    token = words[index]
    # Any keyword that is not reserved is a name where the grammar has no use for it.
    if token.word.lower() not in KEYWORDS or token.kind in RESERVED_WORDS:
        return False
    following = words[index + 1].kind if index + 1 < len(words) else END
    # At the start of a line it more likely opens a clause that follows an incomplete one.
    opens = token.kind in (*ACTIONS, "source", "overrides") and get_indent(token) is not None
    return not (opens and index) or following in _AFTER_A_NAME


def _reduce_nodes(
    kind: str, children: list[SyntaxNode], kept: list[bool], previous: SyntaxNode
) -> SyntaxNode:
    if not children:
        return SyntaxNode(kind, previous.source, previous.end, previous.end)
    parts: list[SyntaxNode] = []
    for part, keep in zip(children, kept, strict=True):
        if part.kind[0] != "_":
            if keep:
                parts.append(part)
        elif parts or not isinstance(part.parts, list):
            parts += part.parts
        else:
            parts = part.parts  # Not copied, or a long list would take quadratic time.
    return SyntaxNode(kind, previous.source, children[0].start, children[-1].end, parts)
