"""Parses a `.rules` file one statement at a time, so that one syntax error hides no other."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from casuist.diagnostics import CasuistError, Place, Problem
from casuist.i18n import _
from casuist.identifiers import fold
from casuist.rules.dsl.lexer import COMPARATORS, get_indent, tokenize
from casuist.rules.dsl.parser import parse_tokens
from casuist.rules.dsl.syntax_errors import check_not_a_range
from casuist.rules.parse_result import ParseResult
from casuist.rules.settings import Period, parse_date_node
from casuist.rules.syntax import (
    NamedFormula,
    ParsedRule,
    Source,
    SyntaxNode,
    create_label,
    get_unit_text,
)

_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")


def read_rules(path: Path, text: str, parsed: ParseResult) -> None:
    source = Source(text.replace("\r\n", "\n").replace("\r", "\n"), Place(path, 1, 1))
    for words in _split_statements(tokenize(source), parsed.problems):
        try:
            _add_statement(parse_tokens(words, "statement"), parsed)
        except CasuistError as error:
            parsed.problems += error.problems
            # The statement has no structure now, so any of its words may be a name that it defines.
            parsed.invalid_names.update(token.word for token in words)


def _split_statements(
    words: Sequence[SyntaxNode], problems: list[Problem]
) -> Iterator[Sequence[SyntaxNode]]:
    start = 0
    for index in range(1, len(words)):
        if words[index].kind in ("rule", "setting", "let") and _starts_statement(
            words, start, index, problems
        ):
            yield words[start:index]
            start = index
    if words:
        yield words[start:]


def _starts_statement(
    words: Sequence[SyntaxNode], start: int, index: int, problems: list[Problem]
) -> bool:
    """Return whether a keyword starts a statement. An indented `let` belongs to its rule."""
    token, previous, depth = words[index], words[index - 1], get_indent(words[index])
    following = words[index + 1].kind if index + 1 < len(words) else ""
    if depth is None or following in (*COMPARATORS, "is"):
        return False
    if token.kind != "let" or words[start].kind in ("let", "setting"):
        return True
    margin = get_indent(words[start]) or 0
    if depth > margin or previous.kind in ("then", ";"):
        return False
    flush = any(w.kind == "then" and get_indent(w) == margin for w in words[start:index])
    if flush and not _BLANK_LINE.search(token.source.text, previous.end, token.start):
        hint = _("indent it if it does; otherwise put an empty line before it")
        message = _("it is not clear whether this belongs to the rule above")
        problems += token.create_error(message, hint).problems
    return True


def _create_formula(statement: SyntaxNode) -> NamedFormula:
    name, formals, texts, unit, body = statement.parts
    parameters: dict[str, tuple[SyntaxNode, str]] = {}
    for word, declared in (formal.parts for formal in formals.parts):
        if fold(word.word) in parameters:
            raise word.create_error(_("{key} is given twice", key=word.text))
        parameters[fold(word.word)] = word, get_unit_text(declared)
    return NamedFormula(name, texts.parts, list(parameters.values()), get_unit_text(unit), body)


def _add_statement(statement: SyntaxNode, parsed: ParseResult) -> None:
    if statement.kind == "named_formula":
        parsed.formulas.append(_create_formula(statement))
        return
    statement, *each = statement.parts if statement.kind == "let_each" else [statement]
    name = statement.parts[0]
    rule = ParsedRule(name=name.spelling, place=name.place)
    if statement.kind == "let":
        _add_clauses(rule, each)
        rule.actions, rule.shorthand = [statement], True
        parsed.rules.append(rule)
        return
    texts = statement.parts[1]
    rule.title = create_label([text.word for text in texts.parts])
    if statement.kind == "rule":
        _add_clauses(rule, statement.parts[2:])
        if rule.default:
            _check_default(rule, name)
        if not (rule.actions or rule.overrides):
            hint = _("add a line that starts with `then`")
            raise name.create_error(_("rule {name} does nothing", name=rule.name), hint)
        parsed.rules.append(rule)
        return
    value, clauses = statement.parts[2], statement.parts[3:]
    check_not_a_range(value)
    _add_clauses(rule, clauses)
    if rule.default:
        raise name.create_error(_("only a rule can be a default"), _("leave it out"))
    rule.actions = [statement.create_node("let", name, texts, name.create_node("unit"), value)]
    days = {c.kind: parse_date_node(c.parts[0]) for c in clauses if c.kind in ("from", "until")}
    parsed.periods.append(Period(rule, days.get("from"), days.get("until")))


def _check_default(rule: ParsedRule, name: SyntaxNode) -> None:
    if rule.overrides:
        message = _("a default rule yields to the other rules, so it cannot override one")
        raise rule.overrides[0].create_error(message, _("leave it out"))
    if not any(action.kind in ("recommend", "require", "let") for action in rule.actions):
        raise name.create_error(_("a default rule needs `recommend`, `require` or `let`"))


def _add_clauses(rule: ParsedRule, clauses: Sequence[SyntaxNode]) -> None:
    seen = set()
    for clause in clauses:
        kind, first = clause.kind, clause.parts[0]
        if kind in seen and kind not in ("mark", "overrides"):
            keyword = clause.text.split()[0]
            place = clause.source.get_location(clause.start, clause.start + len(keyword))
            hint = _("join the two into one, or start another rule with a line: rule its_name")
            raise CasuistError(Problem(_("{key} is given twice", key=keyword), place, hint))
        seen.add(kind)
        if kind == "mark":
            setattr(rule, first.kind, True)
        elif kind in ("when", "unless"):
            setattr(rule, kind, first)
        elif kind == "each":
            rule.each = clause.parts
        elif kind == "then":
            rule.actions += clause.parts
        elif kind == "overrides":
            rule.overrides += clause.parts
        elif kind == "source":
            rule.source = first.word
