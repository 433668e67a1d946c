"""Formats names, values and rules as source text in the current language."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, pairwise
from pathlib import Path

from casuist.diagnostics import CasuistError, Place
from casuist.i18n import current_language
from casuist.identifiers import NameIndex, fold, printable
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.rules.dsl.lexer import CONTEXTUAL_KEYWORDS, KEYWORDS, tokenize
from casuist.rules.loading import compile_formula
from casuist.rules.model import Constant, RuleSet
from casuist.rules.syntax import Source, SyntaxNode
from casuist.vocabulary.attributes import Attribute, Kind, Term, Value
from casuist.vocabulary.display import format_number, to_json_value

_QUOTES = (('"', '"'), ("“", "”"), ("'", "'"), ("「", "」"))
_BARE_WORD = re.compile(r"\w+")
_LOCATION = Place(Path(), 1, 1)
_MAX_LINE_LENGTH = 70


def format_keyword(keyword: str) -> str:
    if current_language() != "zh":
        return keyword
    spellings = KEYWORDS | CONTEXTUAL_KEYWORDS
    return next(
        word for word, token in spellings.items() if token == keyword and not word.isascii()
    )


def quote_word(word: str) -> str | None:
    """Return `word` as one token, in quotes if necessary, or None if no quotes can enclose it.

    >>> [quote_word(word) for word in ("height", "12", "when", "a b", '12" pipe')]
    ['height', '12', '"when"', '"a b"', '“12" pipe”']
    """
    if printable(word) != word:
        return None
    is_bare = _BARE_WORD.fullmatch(word) and word.lower() not in CONTEXTUAL_KEYWORDS
    for text in [*([word] if is_bare else []), *(start + word + end for start, end in _QUOTES)]:
        match tokenize(Source(text, _LOCATION)):
            case [SyntaxNode(kind="NAME" | "NUMBER" | "TEXT", unit="") as token] if (
                token.spelling == word
            ):
                return text
    return None


def quote_text(text: str) -> str:
    """Return free text as a one-line string literal. Its own double quotes become single ones."""
    return '"' + re.sub('["＂“”]', "'", " ".join(printable(text).split())) + '"'


def format_rule(name: str, clauses: Iterable[tuple[str, str]]) -> str:
    """Return a rule whose `clauses` are pairs of an English keyword and source text."""
    lines = [f"  {format_keyword(keyword)} {text}" for keyword, text in clauses if text]
    return "\n".join([f"{format_keyword('rule')} {name}", *lines]) + "\n"


def format_unverified_source(text: str) -> str:
    return f"{quote_text(text)} {format_keyword('unverified')}"


def join_conditions(conditions: Sequence[str]) -> str:
    """Return the conjunction of `conditions`, with a line for each if they are long."""
    separator = " " if sum(map(len, conditions)) <= _MAX_LINE_LENGTH else "\n    "
    return f"{separator}{format_keyword('and')} ".join(conditions)


def enclose_condition(condition: str) -> str:
    """Return `condition` on one line and without comments, as an operand of `and`.

    >>> enclose_condition("a or b  # either"), enclose_condition("a > 1")
    ('(a or b)', 'a > 1')
    """
    tokens = tokenize(Source(condition, _LOCATION))
    text = tokens[0].text + "".join(
        " " * (before.end < token.start) + token.text for before, token in pairwise(tokens)
    )
    return f"({text})" if any(token.kind in ("or", "if") for token in tokens) else text


def iter_rule_names(rule_set: RuleSet, stem: str) -> Iterator[str]:
    """Yield the names `stem`_1, `stem`_2 and so on that `rule_set` does not use."""
    names = [*(rule.name for rule in rule_set.rules), *(table.name for table in rule_set.tables)]
    used = set(map(fold, names))
    return (name for number in count(1) if fold(name := f"{stem}_{number}") not in used)


class SourceFormatter:
    """Formats terms so that they compile to themselves. None means that no spelling does."""

    def __init__(self, knowledge: KnowledgeBase) -> None:
        self._vocabulary = knowledge.vocabulary
        derived = knowledge.rules.derived
        self._derived = NameIndex((term, term.spellings) for term in derived.values())
        self._is_unit_valid: dict[str, bool] = {}

    def format_name(self, attribute: Attribute) -> str | None:
        for spelling in list_spellings(attribute):
            term = self._vocabulary.names.get(spelling) or self._derived.get(spelling)
            word = quote_word(spelling) if term and term.name == attribute.name else None
            if word:
                return f'"{word}"' if word[0].isdigit() else word
        return None

    def format_constant(self, attribute: Attribute, value: object) -> str | None:
        if attribute.kind is Kind.DATE:
            return str(to_json_value(attribute, value))
        if isinstance(value, float):
            return format_number(value) + self._format_unit(attribute.unit)
        listed: Value | None = attribute.by_name.get(str(value))
        spellings = list_spellings(listed) if listed else []
        words = (quote_word(s) for s in spellings if attribute.value_names.get(s) is listed)
        return next(filter(None, words), None)

    def format_assignment(self, attribute: Attribute, value: object) -> str | None:
        name, constant = self.format_name(attribute), self.format_constant(attribute, value)
        return f"{name} = {constant}" if name and constant else None

    def _format_unit(self, unit: str) -> str:
        """Return the suffix for a number in `unit`; empty if the language cannot read the unit."""
        suffix = unit if unit == "%" else f" {unit}"
        if unit not in self._is_unit_valid:
            self._is_unit_valid[unit] = unit not in ("", "fraction") and self._is_literal(suffix)
        return suffix if self._is_unit_valid[unit] else ""

    def _is_literal(self, suffix: str) -> bool:
        if [token.unit for token in tokenize(Source(f"1{suffix}", _LOCATION))] != [suffix.strip()]:
            return False
        try:
            expression = compile_formula(f"1{suffix}", _LOCATION, self._vocabulary, RuleSet())
        except CasuistError:
            return False
        return isinstance(expression, Constant)


def list_spellings(term: Term) -> list[str]:
    """Return the spellings of `term`, preferred first. English rules use names, not labels."""
    preferred = [term.label.zh] if current_language() == "zh" and term.label.zh else []
    spellings = [*preferred, *term.spellings]
    return [*spellings, *(" ".join(spelling.split()) for spelling in spellings)]
