"""Splits text into tokens, in either language and with full-width or ASCII symbols."""

import re
from itertools import pairwise

from casuist.diagnostics import create_error
from casuist.i18n import _
from casuist.identifiers import fold
from casuist.rules.syntax import Source, SyntaxNode

MAX_TOKENS = 1_000_000

CHINESE = {
    "rule": "规则",
    "setting": "设定 设置",
    "source": "依据 来源",
    "unverified": "未核实",
    "critical": "关键",
    "urgent": "紧急",
    "overrides": "优先于 覆盖",
    "when": "当",
    "unless": "除非",
    "then": "则 那么",
    "let": "令 设",
    "recommend": "建议 推荐",
    "require": "要求 必须",
    "forbid": "禁止",
    "adjust": "调整",
    "warn": "警告 提醒",
    "add": "添加",
    "for": "对每个 对于",
    "where": "满足",
    "with": "其中",
    "from": "自",
    "until": "至",
    "if": "如果 若",
    "else": "否则",
    "and": "且 并且 而且 和 与 并",
    "or": "或 或者",
    "not": "非",
    "is": "是 为",
    "in": "属于 单位",
    "not in": "不属于",
    "between": "介于",
    "includes": "包含",
    "one of": "任一 之一",
    "all of": "全部",
    "known": "已知",
    "unknown": "未知",
    "=": "等于",
    "!=": "不是 不为 不等于",
    "<": "小于 低于",
    "<=": "小于等于 不大于 不高于 不超过",
    ">": "大于 高于 超过",
    ">=": "大于等于 不小于 不低于",
}
KEYWORDS = {word: word for word in CHINESE if word.isalpha()} | {
    word: keyword for keyword, words in CHINESE.items() for word in words.split()
}
CONTEXTUAL_KEYWORDS = {
    "default": "default",
    "默认": "default",
    "contains": "includes",
    "含有": "includes",
    "by": "by",
    "按": "by",
}
"""Names that the parser reads as keywords only where the grammar allows no name."""
QUANTIFIERS = {
    "at least": ">=",
    "至少": ">=",
    "at most": "<=",
    "至多": "<=",
    "最多": "<=",
    "exactly": "=",
    "恰好": "=",
}
ACTIONS = ("let", "recommend", "require", "forbid", "adjust", "warn", "add")
COMPARATORS = ("<", "<=", "=", "!=", ">=", ">")
OPERATORS = ("+", "-", "*", "/", "^")

_SYMBOL_ALIASES = {"≥": ">=", "⩾": ">=", "≧": ">=", "≤": "<=", "⩽": "<=", "≦": "<=", "≠": "!="}
_SYMBOL_ALIASES |= {"<>": "!=", "==": "=", "**": "^"}
# Each character maps to one character, so that column numbers are preserved.
_HALF_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    "、−–—×÷【】\ufeff\u200b", ",---*/[]  "
)
_LETTERS = r"[\w\u0300-\u036f\u0900-\u0eff]*+"  # With the marks that \w leaves out.
_WORD = rf"[^\W\d]{_LETTERS}"
_NUMBER_WORDS = {
    word: str(number)
    for number, words in enumerate(("one 一", "two 二 两", "three 三", "four 四", "five 五"), 1)
    for word in words.split()
}
# The whole phrase up to the bracket must match, so each of its words remains a valid name.
_QUANTIFIER = rf"""(?:(?P<quantifier>(?ai:at(?u:\s+)(?:least|most)|exactly)\b|至少|至多|最多|恰好)
    \s*(?:满足|符合|有)?\s*(?P<count>\d+|[一二两三四五]|(?<=\s){_WORD})
    \s*(?:(?i:of)|[项个条])\s*(?=\())"""
_TOKEN = re.compile(
    rf"""(?:\s|\#[^\n]*)*+(?:
      (?P<QUANTIFIER>{_QUANTIFIER})
    | (?P<PHRASE>(?i:one|all)[ \t]+(?i:of)\b)
    | (?P<NAME>{_WORD}(?:[-.]{_WORD}(?!\())*)
    | (?P<DATE>\d{{4}}(?:-\d\d?-\d\d?|/\d\d?/\d\d?|\.\d\d?\.\d\d?|年\d\d?月\d\d?日)(?!\d))
    | (?P<NUMBER>(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?)
    | (?P<TEXT>"[^"\n]*"|“(?:[^“”\n]|“[^“”\n]*”)*+”|["“”][^"“”\n]*["“”]
        |['‘’][^'‘’\n]*['‘’]|「[^」\n]*」)
    | (?P<SIGN>[<>!=]=|<>|\*\*|\.\.|\S)
    | \Z)""",
    re.VERBOSE,
)
_SYMBOL = rf"(?:[%‰℃℉\u3380-\u33df]|°[CF]?|{_WORD})"
_EXPONENT = r"(?:\^[23](?![\d.]))?"
_UNIT = re.compile(rf"[ \t]*({_SYMBOL})({_EXPONENT}(?:[/·]{_SYMBOL}{_EXPONENT})*)")
_DECLARED_UNIT = re.compile(
    rf"[ \t]*((?:{_SYMBOL}|1/)(?:[^\s=#\"<>!,()]|\([^\s=()]*\))*+)(?=\s*[=,)])"
)
"""The unit of a `let` or of a parameter, which is one token whatever symbols it has."""


def to_half_width(text: str) -> str:
    return text if text.isascii() else text.translate(_HALF_WIDTH)


def tokenize(source: Source, start: int = 0, end: int | None = None) -> list[SyntaxNode]:
    """Return the tokens of `source`. An invalid token is left for the parser to report."""
    text = to_half_width(source.text)[:end]
    result: list[SyntaxNode] = []
    while (match := _TOKEN.match(text, start)) and (kind := match.lastgroup):
        first, start = match.span(kind)
        word, unit = match[kind], ""
        if kind == "NAME":
            kind = KEYWORDS.get(word.lower(), kind)
        elif kind == "SIGN":
            kind = word = _SYMBOL_ALIASES.get(word, word)
        elif kind == "TEXT":
            word = source.text[first + 1 : start - 1]
        elif kind == "PHRASE":
            kind = " ".join(word.lower().split())
        elif kind == "QUANTIFIER":
            sign = QUANTIFIERS[" ".join(fold(match["quantifier"]).split())]
            result.append(SyntaxNode(kind, source, *match.span("quantifier"), (), sign))
            word = _NUMBER_WORDS.get(match["count"].lower(), match["count"])
            kind = "NUMBER" if word.isdecimal() else "NAME"
            result.append(SyntaxNode(kind, source, *match.span("count"), (), word))
            continue
        elif kind == "NUMBER" and (after := _UNIT.match(text, start)) and _is_unit(after[1]):
            unit, start = after[1] + after[2], after.end()
        result.append(SyntaxNode(kind, source, first, start, (), word, unit))
        if (
            kind == ")"
            and len(result) > 1
            and result[-2].kind == ","
            and get_indent(result[-1]) is not None
        ):
            del result[-2]  # A list with an item on each line may end with a comma.
        if kind == "in" and (after := _DECLARED_UNIT.match(text, start)):
            first, start = after.span(1)
            result.append(SyntaxNode("TEXT", source, first, start, (), after[1]))
        if len(result) > MAX_TOKENS:
            message = _("a rule file may have {count} words and signs", count=MAX_TOKENS)
            raise create_error(message, result[-1].place)
    for token, following in pairwise(result):
        if token.kind == "and" and following.kind in ACTIONS:
            token.kind = ";"
    return result


def _is_unit(word: str) -> bool:
    return word.lower() not in KEYWORDS and word.lower() not in CONTEXTUAL_KEYWORDS


def get_indent(token: SyntaxNode) -> int | None:
    """Return the indentation of `token`, or None if it is not the first on its line."""
    text = token.source.text
    start = token.start
    while start and text[start - 1] != "\n":
        start -= 1
        if not (text[start].isspace() or text[start] == "\ufeff"):
            return None
    return len(text[start : token.start].replace("\ufeff", "").expandtabs(4))
