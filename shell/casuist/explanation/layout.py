"""The parts of an explanation as plain data, and their layout in a terminal of a given width."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal
from unicodedata import east_asian_width

Emphasis = Literal["", "strong", "muted", "success", "warning", "error"]

_NARROW = "\x00-\u2e7f"
# Opening punctuation stays with the next character, closing punctuation with the previous.
# The letters of a standard stay with its number.
_UNBREAKABLE = (
    r"\s*[（“《(]*(?:[A-Z/]{2,5} (?=\d))?"
    rf"(?:(?:(?![\s“])[{_NARROW}])+|.)[，。；：、？！）”》,.;:)]* *"
)
_LABEL_GAP = 2


@dataclass(frozen=True)
class Span:
    text: str
    emphasis: Emphasis = ""
    fraction: float | None = None
    """The value of `text` in [0, 1], for a renderer that draws bars."""


Line = Sequence[Span]


@dataclass(frozen=True)
class ExplanationSection:
    """A list of `items`, each of one or more lines, or a table of `rows`; then `footnotes`."""

    title: str
    items: Sequence[Sequence[Line]] = ()
    rows: Sequence[Sequence[Line]] = ()
    header: Sequence[str] = ()
    footnotes: Sequence[str] = ()
    topic: Literal["general", "rules", "cases"] = "general"


def create_line(text: str, emphasis: Emphasis = "") -> Line:
    return [Span(text, emphasis)] if text else []


def join_spans(line: Line) -> str:
    return "".join(span.text for span in line)


def measure_width(text: str) -> int:
    """Return the number of terminal cells that `text` takes."""
    return len(text) + sum(east_asian_width(character) in "WF" for character in text)


def find_line_breaks(paragraph: str, width: int) -> list[int]:
    """Return the offsets at which to wrap `paragraph`. Chinese breaks between any characters."""
    breaks, used = [], 0
    for unit in re.finditer(_UNBREAKABLE, paragraph):
        if used and used + measure_width(unit[0].rstrip()) > width:
            breaks.append(unit.start())
            used = 0
        used += measure_width(unit[0])
    return breaks


def wrap_line(line: Line, width: int, prefix: Line = ()) -> Iterator[Line]:
    """Yield `line` wrapped to `width`, with `prefix` before it and an indent as wide below."""
    indent = measure_width(join_spans(prefix))
    text = join_spans(line).replace("\n", " ")
    offsets = [0, *find_line_breaks(text, width - indent), len(text)]
    for start, next_start in pairwise(offsets):
        end, position = start + len(text[start:next_start].rstrip()), 0
        spans = [Span(" " * indent)] if start else [*prefix]
        for span in line:
            stop = position + len(span.text)
            spans.append(replace(span, text=text[max(start, position) : min(end, stop)]))
            position = stop
        yield spans


def lay_out_sections(sections: Iterable[ExplanationSection], width: int) -> Iterator[Line]:
    """Yield the items of `sections` in one column, with each title in a margin on the left."""
    sections = list(sections)
    margin = max((measure_width(section.title) for section in sections), default=0) + _LABEL_GAP
    for section in sections:
        padding = " " * (margin - measure_width(section.title))
        for index, line in enumerate(line for item in section.items for line in item):
            label = Span(" " * margin) if index else Span(section.title + padding, "strong")
            yield from wrap_line(line, width, [label])
