"""Spells a DMN model's names and strings in the rule language."""

import re

from casuist.rules.dsl.lexer import KEYWORDS

_IDENTIFIER = re.compile(r"[^\W\d]\w*")
_RESERVED = ("if", "then", "else", "and", "or", "not", "between")
_CELL_WORDS = frozenset(("any", "任意", "不限", "yes", "no", "true", "false"))


def quote_text(text: str) -> str:
    return f"「{text}」" if re.search('["“”＂]', text) else f'"{text}"'


def is_plain(text: str) -> bool:
    """Return whether the rule language reads `text` as one identifier that is not a keyword."""
    return bool(_IDENTIFIER.fullmatch(text)) and text.lower() not in (*KEYWORDS, *_CELL_WORDS)


def format_name(name: str) -> str:
    is_bare = _IDENTIFIER.fullmatch(name) and name.lower() not in _RESERVED
    return name if is_bare else quote_text(name)
