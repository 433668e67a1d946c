"""Diagnoses a syntax error from the surrounding tokens, in terms that a domain expert knows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from casuist.diagnostics import CasuistError
from casuist.i18n import _, current_language
from casuist.identifiers import find_closest
from casuist.rules.dsl.automaton import END
from casuist.rules.dsl.lexer import ACTIONS, CHINESE, COMPARATORS, KEYWORDS, OPERATORS, get_indent
from casuist.rules.syntax import SyntaxNode
from casuist.vocabulary.units import is_unit

_CLAUSES = ("when", "unless", "then", "source", "overrides")
# Words that are often typed instead of each keyword.
_KEYWORD_SYNONYMS = {
    "when": ("if", "where", "given", "whenever", "如果", "若", "条件"),
    "unless": ("except", "but"),
    "recommend": ("suggest", "advise", "prefer", "choose", "use", "do"),
    "forbid": ("prohibit", "ban", "deny", "never", "veto", "avoid", "不得", "不准"),
    "require": ("must", "need", "demand", "应当"),
    "warn": ("print", "alert", "say", "show", "message", "note", "提示"),
    "let": ("set", "define", "var", "定义"),
    "includes": ("has",),
    "overrides": ("beats", "replaces", "priority"),
    "source": ("reference", "ref", "clause", "citation"),
    "else": ("otherwise",),
    "and": ("&",),
    "or": ("|",),
    "not": ("!",),
    "=": ("equals", "to", ":"),
}
# Natural-language conditions, each with its correct syntax.
_PROSE_CONDITIONS = {
    r"(at least|at most|exactly) \w+ of|any \w+ of|\d+ of": "at least 2 of (a, b, c)",
    r"any of": "at least 1 of (a, b, c)",
    r"none of": "exactly 0 of (a, b, c)",
    r"(greater|more|higher) than or equal to|at least|no less than": ">= …",
    r"(less|lower) than or equal to|at most|no more than": "<= …",
    r"(greater|more|higher|larger|older) than|above|over|after|exceeds": "> …",
    r"(less|fewer|lower|smaller|younger) than|below|under|before": "< …",
    r"(from |在 ?)?[\d.]+ ?(to|到) ?[\d.]+( ?之间)?": "x between 1 and 5",
    r"(does )?not (includes?|contains?)|不包含": "not x includes a",
    r"is one of": "x in (a, b)",
    r"不": "非 …",
}
_UNSPACED_KEYWORD = re.compile(
    "^(?:规则|当|则|令|禁止|建议|要求|调整|除非|如果)(?=.)"
    "|且|或|不?属于|介于|包含|[大小]于等于|不?[大小高低等]于|不?超过"
)


def get_spacing_hint(word: str) -> str:
    """Return a hint if `word` contains a Chinese keyword that lacks its surrounding spaces."""
    unspaced = _UNSPACED_KEYWORD.search(word)
    if not unspaced or word in KEYWORDS:
        return ""
    return _("put a space on each side of {word}", word=unspaced[0])


def get_unit_token(number: SyntaxNode) -> SyntaxNode:
    start = number.end - len(number.unit)
    return SyntaxNode("NAME", number.source, start, number.end, word=number.unit)


def check_not_a_range(node: SyntaxNode, *, compared: bool = False) -> None:
    """Reject a formula such as `15-20`, which is meant as a range and not as -5."""
    if node.kind == "formula" and [part.kind for part in node.parts] == ["NUMBER", "-", "NUMBER"]:
        low, _minus, high = node.parts
        if float(low.word) < float(high.word):
            hint = _("give one number; limits are set with `adjust … >=` and `adjust … <=`")
            if compared:
                hint = _("write: {text}", text=f"between {low.text} and {high.text}")
            raise node.create_error(_("{word} would be a subtraction", word=node.text), hint)


@dataclass(frozen=True)
class SyntaxErrorAnalyzer:
    """The parser stopped at `words[position]`, where it accepts only `expected`."""

    words: Sequence[SyntaxNode]
    position: int
    expected: frozenset[str]

    @property
    def token(self) -> SyntaxNode:
        return self.words[self.position]

    def peek_token(self, offset: int) -> SyntaxNode:
        return self.words[min(max(self.position + offset, 0), len(self.words) - 1)]

    def has_seen(self, keyword: str) -> bool:
        return any(word.kind == keyword for word in self.words[: self.position])

    def localize_keyword(self, keyword: str) -> str:
        opening = self.words[0]
        chinese = not opening.word.isascii() if opening.word else current_language() == "zh"
        named = keyword in CHINESE and keyword[0].isalpha()
        return CHINESE[keyword].split()[0] if chinese and named else keyword

    def create_error(self) -> CasuistError:
        checks = (
            self._check_symbols,
            self._check_numbers,
            self._check_prose,
            self._check_unit,
            self._check_structure,
            self._check_keyword,
            self._check_incomplete,
        )
        return next(filter(None, (check() for check in checks)), None) or self._report_unexpected()

    def _reject_token(self, hint: str, node: SyntaxNode | None = None) -> CasuistError:
        node = node or self.token
        return node.create_error(_("{word} does not belong here", word=node.text), hint)

    def _join_tokens(self, first: int, last: int) -> SyntaxNode:
        return replace(self.peek_token(first), end=self.peek_token(last).end)

    def _check_symbols(self) -> CasuistError | None:
        token, before = self.token, self.peek_token(-1)
        if token.kind in ('"', "“", "”", "'", "‘", "’", "「"):
            hint = _("close it on the same line")
            return token.create_error(_("a quotation mark is not closed"), hint)
        if before.kind in ("=", "<", ">") and token.kind in ("=", "<", ">") and self.position:
            intended = {"=>": ">=", "=<": "<=", ">=": ">=", "<=": "<="}.get(
                before.kind + token.kind
            )
            if intended:
                return self._reject_token(
                    _("did you mean {name}?", name=intended), self._join_tokens(-1, 0)
                )
        if token.kind == "/" == self.peek_token(1).kind:
            return self._reject_token(_("start a comment with #"), self._join_tokens(0, 1))
        if token.kind == "/" == before.kind:
            return self._reject_token(_("start a comment with #"), self._join_tokens(-1, 0))
        assigns = "=" in self.expected and get_indent(self.peek_token(1)) is None
        if token.kind in (".", "。") or (token.kind == ":" and not assigns):
            return self._reject_token(_("leave it out"))
        if (token.kind, self.peek_token(1).kind) == (
            ",",
            "then",
        ) or before.kind == "=" == token.kind:
            return self._reject_token(_("leave it out"))
        if token.kind in ("<=", ">=") and self.peek_token(-2).kind == "with":
            limit = f"{self.localize_keyword('adjust')} {before.text} {token.text} …"
            return self._reject_token(_("write: {text}", text=limit))
        if token.kind in ("<", ">") and "<=" in self.expected:
            return self._reject_token(_("a limit is written <= or >="))
        return None

    def _check_numbers(self) -> CasuistError | None:
        before, after = self.peek_token(-1), self.peek_token(1)
        between_digits = before.kind == "NUMBER" == after.kind and self.position
        if between_digits and self.token.kind == ",":
            hint = _("write decimals with a point, and thousands with no separator")
            return self._reject_token(hint, self._join_tokens(-1, 1))
        if between_digits and self.token.kind in ("..", "~", "until"):
            return self._reject_token(
                _("write a range as: x between 1 and 5"), self._join_tokens(-1, 1)
            )
        if "DATE" in self.expected and "NAME" not in self.expected:
            return self._report_gap(_("a date is missing here"), _("write it as 2026-03-01"))
        return None

    def _check_prose(self) -> CasuistError | None:
        """Detect a natural-language condition at the current or the previous token."""
        if self.has_seen("rule") and not any(map(self.has_seen, ("when", "unless", "="))):
            return None
        for first in (self.peek_token(-1), self.token):
            for prose, syntax in _PROSE_CONDITIONS.items():
                pattern = re.compile(rf"(?:{prose})(?!\w)", re.IGNORECASE)
                if phrase := pattern.match(first.source.text, first.start):
                    hint = _("write: {text}", text=syntax)
                    return self._reject_token(hint, replace(first, end=phrase.end()))
        return None

    def _check_structure(self) -> CasuistError | None:
        token, before = self.token, self.peek_token(-1)
        action = self.peek_token(1) if token.kind == ";" else token
        if action.kind in ACTIONS and self.words[0].kind == "rule" and not self.has_seen("then"):
            return self._report_missing_then(action)
        if token.kind == "(" and self.peek_token(-2).kind == "let" and self.position > 2:
            return self._reject_token(
                _("define a formula with parameters at the margin, outside any rule")
            )
        if (token.kind == "else" or token.word.lower() == "otherwise") and not self.has_seen("if"):
            hint = _("for the other cases, write a second rule and mark it `default`")
            return self._reject_token(hint)
        if token.kind in COMPARATORS and before.kind in ("and", "or"):
            hint = _("repeat the name, as in: x > 1 and x < 5")
            return token.create_error(_("a name is missing before {word}", word=token.text), hint)
        if (
            token.kind == ","
            and self.has_seen("if")
            and not self.has_seen("else")
            and self._find_open_bracket()
        ):
            return self._reject_token(_("write: if CONDITION then VALUE else VALUE"))
        if token.kind == "if" and before.kind in (*OPERATORS, *COMPARATORS):
            return self._reject_token(_("put the whole if … then … else … in brackets"))
        if token.kind == "not" and before.kind in ("then", *ACTIONS):
            return self._reject_token(
                _("did you mean {name}?", name=self.localize_keyword("forbid"))
            )
        if self.position == 0 and "rule" in self.expected and token.kind in ("if", *_CLAUSES):
            return self._reject_token(_("start the rule with a line such as: rule its_name"))
        return self._check_separator()

    def _report_missing_then(self, action: SyntaxNode) -> CasuistError:
        then = self.localize_keyword("then")
        message = _("{keyword} is missing before {word}", keyword=then, word=action.text)
        return action.create_error(message, _("write: {text}", text=f"{then} {action.text} …"))

    def _check_separator(self) -> CasuistError | None:
        if self.token.kind not in (",", "or", "and", ";"):
            return None
        earlier = (word.kind for word in reversed(self.words[: self.position]))
        last = next((kind for kind in earlier if kind in (*ACTIONS, *_CLAUSES)), "")
        if (
            self._find_open_bracket()
            and self.token.kind in ("or", "and")
            and "NAME" not in self.expected
        ):
            return self._reject_token(_("separate the values of a list with commas"))
        if "NAME" in self.expected or self._find_open_bracket():
            return None
        if last in ("when", "unless"):
            return self._reject_token(_("join conditions with `and` or `or`"))
        if last in ("forbid", "overrides"):
            return self._reject_token(_("separate the values of a list with commas"))
        if last == "recommend" and self.token.kind == "and":
            return self._reject_token(
                _("list the outcomes of a set with commas; give any other its own action")
            )
        if last in ("recommend", "require"):
            return self._reject_token(
                _("give each outcome its own action, or write: require one of (a, b)")
            )
        return None

    def _find_open_bracket(self) -> SyntaxNode | None:
        opened: list[SyntaxNode] = []
        for word in self.words[: self.position]:
            if word.kind in ("(", "["):
                opened.append(word)
            elif word.kind in (")", "]") and opened:
                opened.pop()
        return opened[-1] if opened else None

    def _check_unit(self) -> CasuistError | None:
        """Detect a misspelt keyword that was lexed as the unit of the previous number."""
        number = self.peek_token(-1)
        if not self.position or not number.unit or is_unit(number.unit):
            return None
        return self._check_spelling(get_unit_token(number))

    def _check_keyword(self) -> CasuistError | None:
        if self.token.kind == END:
            return None
        before = self.peek_token(-1)
        unspaced = get_spacing_hint(before.word) if before.kind == "NAME" else ""
        return self._check_spelling(self.token) or (
            self._reject_token(unspaced, before) if unspaced else None
        )

    def _check_spelling(self, node: SyntaxNode) -> CasuistError | None:
        if node.kind in ("TEXT", "NUMBER", "DATE"):
            return None
        if keyword := self._guess_keyword(node.word.lower()):
            return self._reject_token(
                _("did you mean {name}?", name=self.localize_keyword(keyword)), node
            )
        hint = get_spacing_hint(node.word)
        return self._reject_token(hint, node) if hint else None

    def _guess_keyword(self, word: str) -> str | None:
        for keyword, others in _KEYWORD_SYNONYMS.items():
            if word in others and keyword in self.expected:
                return keyword
        if word in KEYWORDS:
            return None
        candidates = [typed for typed, keyword in KEYWORDS.items() if keyword in self.expected]
        # Typos in short words are mostly transpositions, which `closest` misses.
        swapped = next((typed for typed in candidates if sorted(typed) == sorted(word)), None)
        near = swapped or (
            find_closest(word, candidates) if word.isascii() and len(word) > 2 else None
        )
        return KEYWORDS[near] if near else None

    def _report_gap(self, message: str, hint: str = "") -> CasuistError:
        """Return an error at the current token or, if the line has ended, at its last token."""
        stopped = self.token.kind == END or get_indent(self.token) is not None
        return (self.peek_token(-1) if stopped else self.token).create_error(message, hint)

    def _check_incomplete(self) -> CasuistError | None:
        token, before, expected = self.token, self.peek_token(-1), self.expected
        ended = token.kind in (END, *_CLAUSES, *ACTIONS)
        if not self.position:
            return None
        if "TEXT" in expected and before.kind in ("source", "warn"):
            hint = _("write: {text}", text=f'{before.text} "…"')
            return self._report_gap(_("the text after {word} needs quotes", word=before.text), hint)
        if before.kind == "rule" and self.position == 1:
            hint = _("start the rule with a line such as: rule its_name")
            return before.create_error(_("this rule has no name"), hint)
        if "(" in expected and "[" in expected:
            return self._report_gap(_("a list needs brackets"), _("write: {text}", text="(a, b)"))
        if "recommend" in expected and before.kind in ("then", ";"):
            return self._report_gap(_("an action is missing here"), self._get_action_hint())
        if "NAME" in expected and (ended or token.kind in ("and", "or", ")", "]", ",")):
            message = _("something is missing after {word}", word=before.text)
            return before.create_error(message, _("add a name or a value, or leave it out"))
        if ended and (opened := self._find_open_bracket()):
            closing = ")" if opened.kind == "(" else "]"
            hint = _("add {sign} where it ends", sign=closing)
            return opened.create_error(_("this bracket is not closed"), hint)
        if ended and self.has_seen("if") and expected & {"then", "else"}:
            hint = _("write: if CONDITION then VALUE else VALUE")
            return self._report_gap(_("this `if` is not finished"), hint)
        if ended and self.has_seen("between") and "and" in expected:
            hint = _("write a range as: x between 1 and 5")
            return self._report_gap(_("this range has only one end"), hint)
        if ended and "=" in expected:
            hint = _("write: {text}", text=f"{before.text} = …")
            return self._report_gap(_("something is missing after {word}", word=before.text), hint)
        return None

    def _report_unexpected(self) -> CasuistError:
        token, before = self.token, self.peek_token(-1)
        if token.kind == END:
            return before.create_error(_("something is missing after {word}", word=before.text))
        if not self.position and "rule" in self.expected:
            starts = ", ".join(map(self.localize_keyword, ("rule", "let", "setting")))
            return self._reject_token(_("start it with: {words}", words=starts))
        if token.kind in (")", "]"):
            return self._reject_token(_("no bracket of this kind is open"))
        if token.kind not in ("NAME", "NUMBER", "TEXT", "DATE", "("):
            return self._reject_token(_("if it is part of a name or a value, put that in quotes"))
        if get_indent(token) is not None and self.position:
            if self.has_seen("then"):
                return self._reject_token(self._get_action_hint())
            if self.has_seen("when") or self.has_seen("unless"):
                return self._reject_token(_("join conditions with `and` or `or`"))
            return self._reject_token(
                _("start it with: {words}", words=self.localize_keyword("when"))
            )
        if self.peek_token(1).kind == "=" and self.peek_token(-2).kind in ("recommend", "require"):
            return self._reject_token(
                _("write: {text}", text=f"{self.localize_keyword('with')} {token.text} = …")
            )
        if before.kind == "NAME" == token.kind:
            return self._reject_token(_("put words with spaces in quotes, or join them with _"))
        return self._reject_token(
            _("a sign or a keyword is missing before it, such as =, * or `and`")
        )

    def _get_action_hint(self) -> str:
        return _("start it with: {words}", words=", ".join(map(self.localize_keyword, ACTIONS)))
