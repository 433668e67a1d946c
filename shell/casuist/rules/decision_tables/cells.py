"""Compiles an input cell to a condition on its column's value."""

import re
from collections.abc import Iterator
from dataclasses import replace
from weakref import WeakKeyDictionary

from casuist.i18n import _
from casuist.rules.dsl.lexer import COMPARATORS, to_half_width, tokenize
from casuist.rules.dsl.parser import parse_formula
from casuist.rules.model import ALWAYS, Expression, Not, OneOf
from casuist.rules.semantic.conditions import get_range_width, join_and, join_or, resolve_interval
from casuist.rules.semantic.context import ResolutionContext
from casuist.rules.semantic.expressions import resolve_condition, resolve_value
from casuist.rules.syntax import SyntaxNode
from casuist.vocabulary.attributes import Attribute, Kind

WILDCARDS = frozenset(("-", "any", "*", "任意", "不限"))

_END = r"(-?\d[\d.]*\s*[^\d\s~.,()+*/-]*)"
_LOOSE_RANGE = re.compile(rf"{_END}\s*(?:-|~|\.\.|to|至|到)\s*{_END}")
_OPEN_RANGE = re.compile(r"(.+?)\s*(及?以上|及?以下|\+|or more|or less)")
_INEQUALITY = re.compile(r"(-?\d[^<≤]*)(<=|≤|<)\s*[^\W\d]\w*\s*(<=|≤|<)\s*(-?\d[^<≤]*)")
_OTHERWISE_WORDS = frozenset(
    ("else", "other", "others", "otherwise", "其他", "其它", "其余", "否则")
)
_DECIMAL_COMMA = re.compile(r"\d+,\d+")
_OPENING, _CLOSING = {"[": ">=", "(": ">", "]": ">"}, {"]": "<=", ")": "<", "[": "<"}

_cell_cache: WeakKeyDictionary[ResolutionContext, dict[tuple[SyntaxNode, str], Expression]] = (
    WeakKeyDictionary()
)


def normalize_cell(cell: SyntaxNode) -> str:
    return to_half_width(cell.text).strip().lower()


def split_cell(cell: SyntaxNode, *separators: str) -> Iterator[SyntaxNode]:
    """Yield the parts of `cell` between `separators` that are outside brackets."""
    start, depth, in_between = cell.start, 0, False
    for word in tokenize(cell.source, cell.start, cell.end):
        if word.kind in separators and not depth and not (in_between and word.kind == "and"):
            yield _slice_cell(cell, start, word.start)
            start = word.end
        elif word.kind in _OPENING or word.kind in _CLOSING:
            # In ]1..5[ the brackets face outwards.
            opens = word.kind == "(" or (not depth and word.kind != ")")
            depth = max(depth + (1 if opens else -1), 0)
        in_between = word.kind == "between" or (in_between and word.kind != "and")
    yield _slice_cell(cell, start, cell.end)


def _slice_cell(cell: SyntaxNode, start: int, end: int) -> SyntaxNode:
    text = cell.source.text[start:end]
    start += len(text) - len(text.lstrip())
    return SyntaxNode("TEXT", cell.source, start, start + len(text.strip()), word=text.strip())


def resolve_cell(context: ResolutionContext, node: SyntaxNode) -> Expression:
    subject, cell = node.parts
    if not cell.word:
        hint = _("write - or any if the value does not matter")
        raise cell.create_error(_("this cell is empty"), hint)
    if normalize_cell(cell) in WILDCARDS:
        return ALWAYS
    # Columns repeat a few cells. An invalid one is not cached, so each use is reported.
    cache = _cell_cache.setdefault(context, {})
    key, error_count = (subject, cell.word), len(context.problems)
    if key in cache:
        return cache[key]
    test = _CellParser(context, subject, resolve_value(context, subject).attribute).parse_tests(
        cell
    )
    if len(context.problems) == error_count:
        cache[key] = test
    return test


class _CellParser:
    def __init__(
        self, context: ResolutionContext, subject: SyntaxNode, attribute: Attribute
    ) -> None:
        self._context, self._subject, self._attribute = context, subject, attribute
        self._depth = 0

    def parse_tests(self, cell: SyntaxNode) -> Expression:
        if self._attribute.value_names.get(cell.word):
            return self._build_equality(cell)
        self._check_not_otherwise(cell)
        self._depth += 1
        words = tokenize(cell.source, cell.start, cell.end)
        if self._depth > 5:
            raise cell.create_error(_("this is nested too deeply"))
        if len(words) > 1 and words[0].kind == "not":
            return self._parse_negation(cell, words)
        if self._attribute.kind.is_numeric:
            self._check_numbers(cell, words)
        elif len(words) > 2 and words[0].kind + words[-1].kind in ("[]", "()"):
            return self.parse_tests(_slice_cell(cell, words[0].end, words[-1].start))
        tests = [
            join_and([self._parse_test(part) for part in self._split_conjuncts(piece)])
            for piece in split_cell(cell, ",", "or")
        ]
        if get_range_width(tests) > 0 and any(word.kind == "," for word in words):
            message = _("a comma means `or`, so {word} holds for every value", word=cell.text)
            both = " and ".join(piece.word for piece in split_cell(cell, ","))
            raise cell.create_error(message, _("write: {text}", text=both))
        plain = [test for test in tests if isinstance(test, OneOf) and not test.maybe]
        if len(plain) == len(tests):
            return OneOf(plain[0].subject, frozenset().union(*(test.values for test in plain)))
        return join_or(tests)

    def _check_not_otherwise(self, cell: SyntaxNode) -> None:
        is_meant = self._attribute.kind is Kind.TEXT or self._context.find_name(cell.word)
        if normalize_cell(cell) in _OTHERWISE_WORDS and not is_meant:
            hint = _("for what no other row covers, give the output a `default`")
            raise cell.create_error(_("{word} does not belong here", word=cell.text), hint)

    def _split_conjuncts(self, piece: SyntaxNode) -> list[SyntaxNode]:
        return (
            [piece] if self._attribute.value_names.get(piece.word) else [*split_cell(piece, "and")]
        )

    def _parse_negation(self, cell: SyntaxNode, words: list[SyntaxNode]) -> Expression:
        if len(list(split_cell(cell, ",", "or", "and"))) > 1:
            hint = _("write: {text}", text="not(a, b)")
            raise cell.create_error(_("the scope of this `not` is ambiguous"), hint)
        kinds = [word.kind for word in words[1:]]
        is_range = ".." in kinds and kinds[1] not in _OPENING and "," not in kinds
        if len(kinds) > 2 and kinds[0] + kinds[-1] == "()" and not is_range:
            return Not(self.parse_tests(_slice_cell(cell, words[1].end, words[-1].start)))
        return Not(self.parse_tests(_slice_cell(cell, words[0].end, cell.end)))

    def _check_numbers(self, cell: SyntaxNode, words: list[SyntaxNode]) -> None:
        comma = _DECIMAL_COMMA.search(cell.text)
        if comma and not any(word.kind in _OPENING for word in words):
            span = replace(cell, start=cell.start + comma.start(), end=cell.start + comma.end())
            hint = _(
                "write {number} for one number, or put a space after the comma for two",
                number=comma[0].replace(",", "" if len(comma[0].split(",")[1]) == 3 else "."),
            )
            raise span.create_error(_("{word} can be read in two ways", word=comma[0]), hint)
        if ends := _INEQUALITY.fullmatch(normalize_cell(cell)):
            opening, closing = "(" if ends[2] == "<" else "[", ")" if ends[3] == "<" else "]"
            hint = _("write: {text}", text=f"{opening}{ends[1].strip()}..{ends[4]}{closing}")
            raise cell.create_error(_("{word} does not belong here", word=cell.text), hint)
        if open_range := _OPEN_RANGE.fullmatch(normalize_cell(cell)):
            sign = "<" if open_range[2].endswith(("下", "less")) else ">"
            options = {"a": f"{sign}= {open_range[1]}", "b": f"{sign} {open_range[1]}"}
            raise self._create_bounds_error(cell, _("write {a} or {b}", **options))

    def _create_bounds_error(self, cell: SyntaxNode, hint: str) -> Exception:
        return cell.create_error(
            _("{word} does not say which ends belong to it", word=cell.text), hint
        )

    def _parse_test(self, piece: SyntaxNode) -> Expression:
        if self._attribute.value_names.get(piece.word):
            return self._build_equality(piece)
        words = tokenize(piece.source, piece.start, piece.end)
        if not words:
            raise piece.create_error(_("a value is missing here"))
        first, kinds = words[0], [word.kind for word in words]
        if first.kind == "not" and len(words) > 1:
            return self.parse_tests(piece)
        if kinds in (["known"], ["unknown"]):
            return self._resolve_test(piece.create_node(first.kind, self._subject))
        if first.kind == "between" and "and" in kinds:
            middle = words[kinds.index("and")]
            ends = (
                self._parse_operand(piece, first.end, middle.start),
                self._parse_operand(piece, middle.end),
            )
            return self._resolve_test(piece.create_node("between", self._subject, *ends))
        if first.kind in _OPENING and kinds[-1] in _CLOSING and {"..", ","} & set(kinds):
            return self._parse_interval(piece, words)
        if kinds[:2] in (["=", ">"], ["=", "<"]):
            span = replace(first, end=words[1].end)
            hint = _("did you mean {name}?", name=f"{kinds[1]}=")
            raise span.create_error(_("{word} does not belong here", word=span.text), hint)
        if first.kind == "includes":
            return self._build_equality(self._parse_operand(piece, first.end))
        if first.kind in COMPARATORS:
            operand = self._parse_operand(piece, first.end)
            return self._resolve_test(piece.create_node("compare", self._subject, first, operand))
        numeric = self._attribute.kind in (Kind.NUMBER, Kind.ANGLE)
        if numeric and (loose := _LOOSE_RANGE.fullmatch(normalize_cell(piece))):
            low, high = loose[1].strip(), loose[2].strip()
            options = {"a": f"[{low}..{high})", "b": f"({low}..{high}]"}
            hint = _("write {a} or {b}: a square bracket includes its end", **options)
            raise self._create_bounds_error(piece, hint)
        return self._build_equality(self._parse_operand(piece, piece.start))

    def _parse_interval(self, piece: SyntaxNode, words: list[SyntaxNode]) -> Expression:
        first, last = words[0], words[-1]
        middle = next((w for w in words if w.kind == ".."), None)
        if middle is None and first.kind + last.kind in ("[]", "()"):
            hint = _("write a range as [1..5], and a list without brackets")
            raise piece.create_error(_("{word} can be read in two ways", word=piece.text), hint)
        middle = middle or next(word for word in words if word.kind == ",")
        low = self._parse_operand(piece, first.end, middle.start)
        high = self._parse_operand(piece, middle.end, last.start)
        signs = (_OPENING[first.kind], _CLOSING[last.kind])
        return resolve_interval(
            self._context, piece.create_node("between", self._subject, low, high), signs
        )

    def _parse_operand(self, piece: SyntaxNode, start: int, end: int | None = None) -> SyntaxNode:
        part = _slice_cell(piece, start, piece.end if end is None else end)
        words = tokenize(part.source, part.start, part.end)
        if self._attribute.kind.is_numeric or len(words) == 1:
            return parse_formula(part.source, part.start, part.end)
        if not words:
            raise piece.create_error(_("a value is missing here"))
        return part  # A value with spaces or signs needs no quotes in a cell.

    def _build_equality(self, option: SyntaxNode) -> Expression:
        if self._attribute.kind is Kind.SET:
            return self._resolve_test(option.create_node("includes", self._subject, option))
        if self._attribute.kind is Kind.TEXT and not self._context.find_name(option.spelling):
            option = replace(option, kind="TEXT", word=option.spelling)
        return self._resolve_test(
            option.create_node("compare", self._subject, option.create_node("="), option)
        )

    def _resolve_test(self, test: SyntaxNode) -> Expression:
        return resolve_condition(self._context, test)
