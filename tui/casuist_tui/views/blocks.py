"""Renders the blocks of a task's summary."""

from __future__ import annotations

from collections.abc import Iterable

from rich.console import Group, RenderableType
from rich.text import Text

import casuist
from casuist import frontend
from casuist_tui.views.text import (
    HEADING,
    MUTED,
    draw_bar,
    join_text,
    make_stack,
    make_table,
    render_problems,
    to_text,
)

_STYLES = {
    "": "",
    "strong": "bold",
    "muted": MUTED,
    "success": "bold green",
    "warning": "bold yellow",
    "error": "bold red",
}
_BAR_WIDTH = 25


def render_blocks(blocks: Iterable[frontend.Block]) -> Group:
    """Render `blocks`, with no leading, trailing or repeated blank line."""
    paragraphs: list[list[RenderableType | None]] = [[]]
    for block in blocks:
        if isinstance(block, casuist.Problem):
            paragraphs[-1].append(render_problems([block]))
        elif not isinstance(block, frontend.Span):
            paragraphs.append([to_text(block.title, HEADING), _render_figure(block)])
        elif block.text:
            paragraphs[-1].append(_render_span(block))
        else:
            paragraphs.append([])
    return make_stack(*(make_stack(*parts) for parts in paragraphs if parts), gap=True)


def _render_span(span: frontend.Span) -> Text:
    return to_text(span.text, _STYLES[span.emphasis])


def _render_figure(
    block: frontend.DataTable | frontend.BarChart | frontend.TextPlot,
) -> RenderableType | None:
    match block:
        case frontend.DataTable():
            return make_table(block.rows, block.header)
        case frontend.BarChart():
            return make_table(
                [bar.label, draw_bar(bar.fraction, _BAR_WIDTH), bar.value_text]
                for bar in block.bars
            )
        case frontend.TextPlot():
            return Group(*(join_text(*map(_render_span, line)) for line in block.lines))
