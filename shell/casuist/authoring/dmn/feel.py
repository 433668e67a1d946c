"""Tokenizes FEEL, the expression language of DMN."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from casuist.authoring.dmn.markup import Element
from casuist.diagnostics import CasuistError, create_error
from casuist.i18n import _
from casuist.storage.caching import cached_property
from casuist.vocabulary.attributes import Kind

_STRING = r'"(?:[^"\\\n]|\\.)*"'
_COMMENT = r"//[^\n]*|/\*(?s:.*?)\*/"
_TOKEN = re.compile(
    rf"""(?P<comment>{_COMMENT})
    | (?P<date>date\s*\(\s*"[\d-]+"\s*\)|@"[\d-]+")
    | (?P<string>{_STRING})
    | (?P<number>(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?)
    | (?P<word>[^\W\d]\w*)
    | (?P<sign>\.\.|\*\*|[<>!]=|\S)""",
    re.VERBOSE,
)
_STRING_OR_COMMENT = re.compile(rf"({_STRING})|{_COMMENT}")
_KEY = re.compile(rf"""\s*([^\W\d][\w .'/+*-]{{0,200}}?|{_STRING})\s*:""")
_CALLED_NAME = re.compile(r"\w+(?: (?!(?:then|else|or|in)\b)\w+){0,4}(?=\s*\()")
_OPERATORS = frozenset(("..", "**", "<=", ">=", "!=", *"<>=+-*/()[],"))
_UNSUPPORTED_KEYWORDS = ("for", "some", "every", "instance", "function")
KEYWORDS = ("if", "then", "else", "and", "or", "not", "between", "in", "null")
FUNCTIONS = {name: name for name in ("min", "max", "abs", "floor", "sqrt", "exp")}
FUNCTIONS |= {"ceiling": "ceil", "modulo": "mod", "log": "ln"}
"""The rule language's name for each supported built-in function."""
LITERAL_KINDS = {
    "string": Kind.CATEGORY,
    "number": Kind.NUMBER,
    "date": Kind.DATE,
    "truth": Kind.YES_NO,
}


@dataclass(frozen=True)
class Token:
    kind: str
    """A key of `LITERAL_KINDS`, `name`, `function`, `key` (`NAME:`), an operator or a keyword."""
    text: str


@dataclass(frozen=True, eq=False)
class FeelEntry:
    element: Element
    tokens: Sequence[Token]

    @property
    def is_blank(self) -> bool:
        return [token.kind for token in self.tokens] in ([], ["-"])

    @property
    def is_null(self) -> bool:
        return self.is_blank or [token.kind for token in self.tokens] == ["null"]

    @property
    def kind(self) -> Kind | None:
        """The kind of the first literal."""
        return next((LITERAL_KINDS[t.kind] for t in self.tokens if t.kind in LITERAL_KINDS), None)

    @property
    def compact_text(self) -> str:
        return "".join(token.text for token in self.tokens)

    def get_texts(self, kind: str) -> list[str]:
        return [token.text for token in self.tokens if token.kind == kind]

    def get_single(self, kind: str) -> str | None:
        return self.tokens[0].text if [t.kind for t in self.tokens] == [kind] else None


class FeelTokenizer:
    """Tokenizes FEEL. `names`, which may contain spaces and symbols, map to their targets."""

    def __init__(self, names: Mapping[str, str], functions: Collection[str] = ()) -> None:
        self.names, self.functions = names, functions

    def with_locals(self, local_names: Mapping[str, str]) -> "FeelTokenizer":
        """Return a tokenizer in which `local_names` shadow equal names and their components."""
        names = {n: t for n, t in self.names.items() if n.partition(".")[0] not in local_names}
        return FeelTokenizer({**names, **local_names}, self.functions)

    @cached_property
    def _name_pattern(self) -> re.Pattern[str]:
        return re.compile(rf"{_join_names(self.names)}(?!\w|\s*\()")

    @cached_property
    def _function_pattern(self) -> re.Pattern[str]:
        return re.compile(rf"{_join_names({*self.functions, *FUNCTIONS})}(?=\s*\()")

    def read(self, element: Element | None, parent: Element) -> FeelEntry:
        return self.read_text(get_feel_text(element) if element else "", element or parent)

    def read_text(self, text: str, element: Element) -> FeelEntry:
        return FeelEntry(element, list(self._iter_tokens(text, element)))

    def _iter_tokens(self, text: str, element: Element) -> Iterator[Token]:
        position = 0
        while match := _TOKEN.search(text, position):
            kind, word, position = match.lastgroup or "", match[0], match.end()
            if kind in ("word", "number") and (named := self._match_name(text, match)):
                token, position = named
                yield token
            elif kind == "word":
                yield _read_word(match, element)
            elif kind == "sign" and word not in _OPERATORS:
                raise element.reject(_("{word} in {text}", word=word, text=text[:80]))
            elif kind == "string":
                yield Token(kind, _unescape_string(word[1:-1], element))
            elif kind == "date":
                yield Token(kind, _parse_date(word.split('"')[1], element))
            elif kind != "comment":
                yield Token(word if kind == "sign" else kind, word)

    def _match_name(self, text: str, token: re.Match[str]) -> tuple[Token, int] | None:
        """Return the key, function or name that starts at `token`, and its end offset."""
        if key := _KEY.match(text, token.start()):
            return Token("key", " ".join(key[1].split())), key.end()
        if function := self._function_pattern.match(text, token.start()):
            return Token("function", " ".join(function[0].split())), function.end()
        name = self._name_pattern.match(text, token.start())
        if name and name.end() >= token.end():
            return Token("name", self.names[" ".join(name[0].split())]), name.end()
        return None


def get_feel_text(element: Element) -> str:
    """Return the expression in `element`, with its comments removed."""
    if "feel" not in (language := element.get("expressionLanguage") or "feel").lower():
        raise element.reject(f"expressionLanguage {language}")
    return _STRING_OR_COMMENT.sub(lambda match: match[1] or " ", element.findtext("text")).strip()


def split_items(text: str) -> list[tuple[str, str]] | None:
    """Split `text` at its top-level commas into pairs of a key, or "", and an expression.

    Return None if a bracket in `text` closes one that was opened before it.
    """
    starts, depth = [0], 0
    for match in _TOKEN.finditer(text):
        depth += (match[0] in ("(", "[", "{")) - (match[0] in (")", "]", "}"))
        if depth < 0:
            return None
        if match[0] == "," and not depth:
            starts.append(match.end())
    items = [text[a : b - 1] for a, b in zip(starts, [*starts[1:], len(text) + 1], strict=True)]
    return [
        (" ".join(key[1].strip('"').split()), item[key.end() :].strip())
        if (key := _KEY.match(item))
        else ("", item.strip())
        for item in items
        if text.strip()
    ]


def _join_names(names: Collection[str]) -> str:
    longest_first = sorted(names, key=len, reverse=True)
    options = (r"\s+".join(map(re.escape, name.split(" "))) for name in longest_first)
    return f"(?:{'|'.join(options) or '(?!)'})"


def _read_word(match: re.Match[str], element: Element) -> Token:
    word = match[0]
    if word in ("true", "false"):
        return Token("truth", "yes" if word == "true" else "no")
    if word in KEYWORDS:
        return Token(word, word)
    if word in _UNSUPPORTED_KEYWORDS:
        raise element.reject(_("{word} in {text}", word=word, text=match.string[:80]))
    if called := _CALLED_NAME.match(match.string, match.start()):
        raise element.reject(_("the function {name}", name=called[0]))
    raise create_name_error(word, element)


def create_name_error(name: str, element: Element) -> CasuistError:
    hint = _("a text needs quotes, and a name must be an input or a decision of the model")
    return create_error(_("unknown name {name}", name=name), element.place, hint)


def _unescape_string(text: str, element: Element) -> str:
    def unescape(escape: re.Match[str]) -> str:
        code = escape[1]
        if len(code) > 1:
            return chr(min(int(code[1:], 16), 0x10FFFF))
        return "\n" if code in "nrt" else code if code in "\"'\\" else escape[0]

    text = re.sub(r"\\(u[0-9a-fA-F]{4}|U[0-9a-fA-F]{6}|.)", unescape, text)
    # A pair of \u escapes may be the surrogates of one character.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
    if not text.replace("\u3000", " ").replace("\xa0", " ").isprintable():
        raise element.reject(_("a text with a line break or a control character"))
    return text


def _parse_date(text: str, element: Element) -> str:
    try:
        return date.fromisoformat(text).isoformat()
    except ValueError:
        raise element.reject(_("the date {date}", date=text)) from None
