"""The blocks that a summary consists of. A `Span` is a paragraph; an empty one is a blank line."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from casuist.diagnostics import Problem
from casuist.explanation.layout import Line, Span


@dataclass(frozen=True)
class DataTable:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    label_column_count: int = 1
    """The number of left-aligned columns. The others hold numbers, and are right-aligned."""


class ChartBar(NamedTuple):
    label: str
    fraction: float
    """The length of the bar, in [0, 1]."""
    value_text: str


@dataclass(frozen=True)
class BarChart:
    title: str
    bars: Sequence[ChartBar]


@dataclass(frozen=True)
class TextPlot:
    """Lines that are aligned by terminal cells, and must not be wrapped."""

    title: str
    lines: Sequence[Line]


Block = Span | Problem | DataTable | BarChart | TextPlot
BLANK_LINE = Span("")
