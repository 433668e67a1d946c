"""The LALR tables that Lark builds from the grammar, kept on disk as JSON.

Lark's own cache is a pickle, which Casuist never loads. Its parser would also cost each start
about 20 ms of CPU with that cache and 80 ms without, and take 2.5 times as long over each rule.
"""

import json
from functools import cache
from pathlib import Path
from typing import Any, TypedDict

from casuist.disk_cache import load_or_build

GRAMMAR = Path(__file__).with_name("grammar.lark")
END = "$END"


class ParseTable(TypedDict):
    moves: list[dict[str, int]]
    """By state and symbol: the next state, or `~n` to apply production `n`."""
    productions: list[tuple[str, str, list[bool]]]
    """Symbol, node kind (empty: use the only child; `_…`: inline) and which children to keep."""
    starts: dict[str, tuple[int, int]]
    """The start state and the accepting state of each start symbol."""


@cache
def load_parse_table() -> ParseTable:
    sources = [GRAMMAR, Path(__file__)]
    table: ParseTable = json.loads(
        load_or_build("grammar", sources, lambda: json.dumps(build()).encode())
    )
    return table


def build() -> ParseTable:
    """Build the tables in strict mode, where any ambiguity in the grammar is an error."""
    from lark import Lark
    from lark.lexer import Lexer
    from lark.parsers.lalr_analysis import Shift

    no_lexer = type("NoLexer", (Lexer,), {"__init__": lambda *_: None, "lex": None})
    lark = Lark(
        GRAMMAR.read_text("utf-8"),
        parser="lalr",
        lexer=no_lexer,
        start=["statement", "expression"],
        strict=True,
        maybe_placeholders=False,
    )
    table = lark.parser.parser._parse_table
    spellings = {terminal.name: terminal.pattern.value for terminal in lark.terminals}
    rule_indices = {rule: index for index, rule in enumerate(lark.rules)}

    def get_key(symbol: str) -> str:
        # A nonterminal may have a keyword's name, so nonterminals are bracketed.
        return spellings.get(symbol, symbol) if symbol.isupper() else f"<{symbol}>"

    moves = [
        {
            get_key(symbol): target if move is Shift else ~rule_indices[target]
            for symbol, (move, target) in table.states[state].items()
        }
        for state in range(len(table.states))
    ]
    productions = [(get_key(rule.origin.name), *_get_node_shape(rule)) for rule in lark.rules]
    starts = {name: (first, table.end_states[name]) for name, first in table.start_states.items()}
    return ParseTable(moves=moves, productions=productions, starts=starts)


def _get_node_shape(rule: Any) -> tuple[str, list[bool]]:
    kept = [
        not (symbol.is_term and symbol.filter_out) or rule.options.keep_all_tokens
        for symbol in rule.expansion
    ]
    is_inlined = rule.options.expand1 and not rule.alias and len(kept) == 1
    return "" if is_inlined else str(rule.alias or rule.origin.name), kept
