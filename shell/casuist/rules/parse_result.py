"""The parser's output for a directory of rule files."""

from dataclasses import dataclass, field

from casuist.diagnostics import Place, Problem
from casuist.i18n import Label
from casuist.rules.model import Aggregation, HitPolicy
from casuist.rules.settings import Period
from casuist.rules.syntax import NamedFormula, ParsedRule, SyntaxNode


@dataclass(frozen=True)
class ParsedRow:
    name: str
    place: Place
    cells: list[SyntaxNode]
    condition: SyntaxNode


@dataclass(frozen=True, kw_only=True)
class ParsedTable:
    """A `DecisionTable` before name resolution. Its rules are listed separately."""

    name: str
    place: Place
    hit: HitPolicy
    aggregation: Aggregation | None
    when: SyntaxNode | None
    inputs: list[SyntaxNode]
    outputs: list[str]
    rows: list[ParsedRow]
    has_default: bool


@dataclass(frozen=True, kw_only=True)
class TableLayout:
    """The columns and cells of a table as text, from which its sheet in a workbook is written."""

    name: str
    title: Label
    inputs: list[str]
    outputs: list[list[str]]
    """The spellings of each output."""
    rows: list[list[str]]


@dataclass
class ParseResult:
    rules: list[ParsedRule] = field(default_factory=list)
    formulas: list[NamedFormula] = field(default_factory=list)
    periods: list[Period] = field(default_factory=list)
    tables: list[ParsedTable] = field(default_factory=list)
    layouts: list[TableLayout] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    notices: list[Problem] = field(default_factory=list)
    """Warnings that do not prevent loading."""
    invalid_names: set[str] = field(default_factory=set)
    """Names that an invalid statement or table defines. Using one is not reported again."""
