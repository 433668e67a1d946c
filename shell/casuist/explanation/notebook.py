"""Advice as an HTML fragment for notebooks. It has no script, and inherits their colours."""

from collections.abc import Iterable, Iterator
from html import escape

from casuist.explanation.advice import Advice
from casuist.explanation.layout import ExplanationSection, Line, Span
from casuist.explanation.sections import (
    build_sections,
    build_summary,
)

_STYLES = {
    "": "",
    "strong": "font-weight:bold",
    "muted": "opacity:.7",
    "success": "color:#2e8540",
    "warning": "color:#b36b00",
    "error": "color:#d32f2f",
}
_CELL_STYLE = "text-align:left;padding:.1em .6em"
_NO_MATH_CLASSES = "tex2jax_ignore mathjax_ignore"
"""Without these classes, notebooks typeset the text between two dollar signs as a formula."""


def render_advice_html(advice: Advice) -> str:
    """Return the summary and the explanation of each decision, with all text escaped."""
    parts: list[str] = []
    for decision in advice.assessed_decisions:
        parts.append(f"<p>{_render_lines(filter(None, build_summary(decision)))}</p>")
        for section in build_sections(decision.explanation, decision.explanation.alerts):
            parts += _render_section(section)
    return f'<div class="{_NO_MATH_CLASSES}">{"".join(parts)}</div>'


def _render_section(section: ExplanationSection) -> Iterator[str]:
    yield f"<p><b>{escape(section.title)}</b></p>"
    if section.items:
        items = "".join(f"<li>{_render_lines(item)}</li>" for item in section.items)
        yield f"<ul>{items}</ul>"
    if section.rows:
        header = _render_row("th", [[Span(title)] for title in section.header])
        rows = "".join(_render_row("td", row) for row in section.rows)
        yield f"<table>{header if section.header else ''}{rows}</table>"
    for footnote in section.footnotes:
        yield f"<p>{_render_span(Span(footnote, 'muted'))}</p>"


def _render_row(tag: str, cells: Iterable[Line]) -> str:
    html = (f'<{tag} style="{_CELL_STYLE}">{_render_lines([cell])}</{tag}>' for cell in cells)
    return f"<tr>{''.join(html)}</tr>"


def _render_lines(lines: Iterable[Line]) -> str:
    return "<br>".join("".join(map(_render_span, line)) for line in lines)


def _render_span(span: Span) -> str:
    text = escape(span.text)
    return f'<span style="{style}">{text}</span>' if (style := _STYLES[span.emphasis]) else text
