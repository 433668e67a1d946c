"""Syntax trees and parsed rules, before name resolution."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate

from casuist.diagnostics import CasuistError, Place, create_error
from casuist.i18n import NO_LABEL, Label, _
from casuist.identifiers import fold
from casuist.storage.caching import cached_property


@dataclass(frozen=True, eq=False)
class Source:
    """The text of a file or a cell, and the location where it starts."""

    text: str
    origin: Place
    exact: bool = True
    """Whether a location can point inside the text. In a spreadsheet, a column is a whole cell."""
    call: "SyntaxNode | None" = None
    """For the expanded body of a named formula, the call that it replaces."""

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.text.split("\n"))]

    def get_location(self, start: int, end: int) -> Place:
        if not self.exact:
            return self.origin
        line = bisect_right(self._line_starts, start) - 1
        column = start - self._line_starts[line] + (1 if line else self.origin.column)
        width = min(end, self._line_starts[line + 1] - 1) - start
        return Place(self.origin.file, self.origin.line + line, column, max(width, 1))


@dataclass(slots=True, eq=False)
class SyntaxNode:
    """A token or a subtree. `kind` is the grammar's name for it."""

    kind: str
    source: Source
    start: int
    end: int
    parts: Sequence["SyntaxNode"] = ()
    word: str = ""
    """A name, a text without its quotes, or a number without its unit."""
    unit: str = ""
    variables: Mapping[str, "Variable"] | None = None
    """The variables in scope, by folded name."""

    @classmethod
    def from_source(cls, kind: str, source: Source) -> "SyntaxNode":
        """Return one token that spans all of `source`."""
        return cls(kind, source, 0, len(source.text), word=source.text.strip())

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def spelling(self) -> str:
        """The node read as one name, as `10-19` is where a listed value is expected."""
        return self.word if self.kind in ("NAME", "TEXT") else self.text

    @property
    def place(self) -> Place:
        return self.source.get_location(self.start, self.end)

    def create_node(self, kind: str, *parts: "SyntaxNode") -> "SyntaxNode":
        """Return a node with this node's location, and the given `kind` and `parts`."""
        return replace(self, kind=kind, parts=parts)

    @property
    def variable(self) -> "Variable | None":
        """The variable that this token names, alone or with a column."""
        if self.variables and self.kind in ("NAME", "TEXT"):
            return self.variables.get(fold(self.word.partition(".")[0]))
        return None

    def walk(self) -> Iterator["SyntaxNode"]:
        yield self
        for part in self.parts:
            yield from part.walk()

    def create_error(self, message: str, hint: str = "") -> CasuistError:
        if call := self.source.call:
            origin = _("called as {text} at {place}", text=call.text, place=call.place)
            hint = f"{hint} — {origin}" if hint else origin
        return create_error(message, self.place, hint)


def split_at_hyphens(word: SyntaxNode) -> list[SyntaxNode]:
    """Return the token `a-b` as the tokens `a`, `-` and `b`."""
    terms, start = [], word.start
    for part in word.word.split("-"):
        end = start + len(part)
        terms += [
            replace(word, start=start, end=end, word=part),
            SyntaxNode("-", word.source, end, end),
        ]
        start = end + 1
    return terms[:-1]


def get_unit_text(unit: SyntaxNode) -> str:
    return "/".join(part.word or "%" for part in unit.parts)


@dataclass(frozen=True, eq=False)
class NamedFormula:
    """`let NAME(PARAMETER in UNIT, …) in UNIT = BODY`. A unit that is not declared is empty."""

    name: SyntaxNode
    labels: Sequence[SyntaxNode]
    """Further names by which it can be called."""
    parameters: Sequence[tuple[SyntaxNode, str]]
    unit: str
    body: SyntaxNode

    @property
    def signature(self) -> str:
        return f"{self.name.text}({', '.join(word.text for word, _unit in self.parameters)})"


@dataclass(frozen=True)
class Variable:
    word: SyntaxNode
    table: SyntaxNode
    own_row: bool
    """Whether it is the row that the whole rule applies to, as opposed to a row of a join."""


@dataclass(eq=False, kw_only=True)
class ParsedRule:
    """A `Rule` whose condition and actions are still syntax nodes."""

    name: str
    place: Place
    actions: list[SyntaxNode] = field(default_factory=list)
    each: Sequence[SyntaxNode] = ()
    when: SyntaxNode | None = None
    unless: SyntaxNode | None = None
    overrides: list[SyntaxNode] = field(default_factory=list)
    title: Label = NO_LABEL
    source: str = ""
    unverified: bool = False
    critical: bool = False
    urgent: bool = False
    default: bool = False
    shorthand: bool = False
    setting: bool = False
    table: str = ""
    """The name of the decision table that the rule is a row of."""


def create_label(texts: Sequence[str]) -> Label:
    """Return the label for one text, or for an English and a Chinese text in either order.

    >>> create_label(["停机", "Stop"])
    Label(en='Stop', zh='停机')
    """

    def count_chinese(text: str) -> int:
        return sum("\u3400" <= character <= "\u9fff" for character in text)

    if len(texts) == 1:
        return Label(zh=texts[0]) if count_chinese(texts[0]) else Label(texts[0])
    return Label(*sorted(texts, key=count_chinese))
