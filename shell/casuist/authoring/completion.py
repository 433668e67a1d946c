"""Completes names, values and keywords in rule files and domain.yaml."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from casuist.authoring.rule_source import list_spellings, quote_word
from casuist.diagnostics import Place
from casuist.domain.facade import Domain
from casuist.domain_schema.domain_file import AttributeEntry, DecisionEntry, DomainFile, ValueEntry
from casuist.identifiers import NameIndex, fold
from casuist.rules.dsl.lexer import COMPARATORS, KEYWORDS, tokenize
from casuist.rules.syntax import Source, SyntaxNode
from casuist.vocabulary.attributes import Attribute, Kind, Term

_OPEN_WORD = re.compile(r'((?:[^"“”#]|["“][^"“”]*["”])*?)(["“][^"“”]*|\w*)')
"""Splits the text before the cursor into complete tokens and the word being typed."""
_VALUE_OPERATORS = (*COMPARATORS, "is", "not", "in", "not in", "includes", "one of", "all of")
_OUTCOME_ACTIONS = ("recommend", "require", "forbid")
_LIST_TOKENS = ("NAME", "TEXT", "NUMBER", ",")
_MAX_OPTIONS = 30
_MAX_HEAD_LENGTH = 500


@dataclass(frozen=True)
class Completion:
    """Each of `options` replaces the text from column `start`, counted from 0, to the cursor."""

    start: int
    options: tuple[str, ...] = ()


class Completer:
    """Holds no reference to the domain's cases, and is quick enough for the UI thread."""

    def __init__(self, domain: Domain | None = None) -> None:
        """Without `domain`, only keywords and the keys of domain.yaml are completed."""
        self._attributes: list[Attribute] = []
        self._outcomes: list[Attribute] = []
        self._rules: list[Term] = []
        if domain:
            vocabulary, rule_set = domain.vocabulary, domain.knowledge.rules
            terms = {**vocabulary.attributes, **vocabulary.results, **rule_set.derived}
            self._attributes = list(terms.values())
            self._outcomes = [decision.outcome for decision in vocabulary.decisions.values()]
            self._rules = [Term(name=rule.name) for rule in rule_set.rules if not rule.shorthand]
        self._names = NameIndex((attribute, attribute.spellings) for attribute in self._attributes)

    def complete_line(self, path: Path, head: str) -> Completion:
        """Return the completions of `head`, the part of a line of `path` before the cursor."""
        if not (match := _OPEN_WORD.fullmatch(head[-_MAX_HEAD_LENGTH:])):
            return Completion(len(head))
        before, word = match.groups()
        prefix = word.lstrip('"“')
        if path.name == "domain.yaml":
            options = _complete_domain_file(before, prefix)
        else:
            tokens = tokenize(Source(before, Place(path, 1, 1)))
            terms = self._list_expected_terms(tokens)
            options = _match_terms(terms or self._attributes, prefix) if prefix or terms else []
            if not terms and prefix == word:
                options += _match_words(KEYWORDS, prefix)
        return Completion(
            len(head) - len(word), tuple(o for o in dict.fromkeys(options) if o != word)
        )

    def _list_expected_terms(self, tokens: list[SyntaxNode]) -> list[Term]:
        """Return the values or rule names that may follow `tokens`; none if any name may."""
        kinds = [token.kind for token in tokens]
        end = len(kinds)
        if kinds[-1:] == [","]:
            while end and kinds[end - 1] in _LIST_TOKENS:
                end -= 1
        end -= kinds[end - 1 : end] in (["("], ["["])
        operator_end = end
        while end and kinds[end - 1] in _VALUE_OPERATORS:
            end -= 1
        if not end:
            return []
        if kinds[end - 1] in _OUTCOME_ACTIONS:
            values = (value for outcome in self._outcomes for value in outcome.values)
            return [*values, *self._outcomes]
        if kinds[end - 1] == "overrides":
            return self._rules
        attribute = self._names.get(tokens[end - 1].spelling) if end < operator_end else None
        return list(attribute.values) if attribute else []


def _match_terms(terms: Iterable[Term], prefix: str) -> list[str]:
    """Return one spelling of each term that starts with `prefix`, then of each that contains it."""
    key = fold(prefix)
    starts, contains = [], []
    for term in terms:
        spellings = list_spellings(term)
        if spelling := next((s for s in spellings if fold(s).startswith(key)), None):
            starts.append(spelling)
        elif spelling := next((s for s in spellings if key in fold(s)), None):
            contains.append(spelling)
        if len(starts) == _MAX_OPTIONS:
            break
    is_short = len(key) < 3 and key.isascii()
    return list(
        filter(None, map(quote_word, starts + ([] if is_short else contains[:_MAX_OPTIONS])))
    )


def _match_words(words: Iterable[str], prefix: str) -> list[str]:
    return [word for word in words if prefix and word.startswith(prefix.lower())]


def _complete_domain_file(before: str, prefix: str) -> list[str]:
    if re.search(r"\btype:\s+$", before):
        return [kind.value for kind in Kind if kind.value.startswith(prefix.lower())]
    if before.strip() and not before.rstrip().endswith(("{", ",")):
        return []
    schemas = (AttributeEntry, DecisionEntry, ValueEntry) if before else (DomainFile,)
    return _match_words((f"{key}: " for schema in schemas for key in schema.model_fields), prefix)
