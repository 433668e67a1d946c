"""Advice and its explanation, for the terminal."""

from collections.abc import Iterable

from rich.padding import Padding
from rich.text import Text

from casuist.cli.printing import console, make_table, print_text, to_text
from casuist.explanation.advice import Advice, Alert
from casuist.explanation.brief_sections import (
    MAX_LINES,
    STANDARD_WIDTH,
    build_brief,
    lay_out_alerts,
    lay_out_heading,
)
from casuist.explanation.layout import (
    ExplanationSection,
    Line,
    create_line,
    lay_out_sections,
    wrap_line,
)
from casuist.explanation.sections import build_sections, build_why_not
from casuist.explanation.why_not import WhyNot

_TITLES_WIDTH, _CASE_WIDTH = 38, 20
_STYLES = {
    "strong": "bold",
    "muted": "dim",
    "success": "green",
    "warning": "yellow",
    "error": "bold red",
}


def print_advice(
    advice: Advice, notice: str = "", *, explain: bool = False, hint: str = ""
) -> None:
    """Print each decision in brief, or in full if `explain`, and then `notice` and `hint`."""
    width = console().width
    case_limit = max((width - _TITLES_WIDTH) // _CASE_WIDTH, 3)
    footer = [create_line(text, "muted") for text in (notice, hint) if text]
    footer_height = sum(len(list(wrap_line(line, STANDARD_WIDTH))) for line in footer)
    decisions = advice.assessed_decisions
    for decision in decisions:
        if decision is not decisions[0]:
            print_text()
        _print_lines(lay_out_heading(decision, width))
        if explain:
            for section in build_sections(decision.explanation, case_limit=case_limit):
                _print_section(section)
        else:
            is_last = decision is decisions[-1]
            sections = build_brief(decision, MAX_LINES - (footer_height if is_last else 0))
            _print_lines(lay_out_sections(sections, width))
    if explain and footer:
        print_text()
    _print_lines(wrapped for line in footer for wrapped in wrap_line(line, width))


def print_alerts(alerts: Iterable[Alert]) -> None:
    _print_lines(lay_out_alerts(alerts, console().width))


def print_why_not(answer: WhyNot) -> None:
    _print_section(build_why_not(answer))


def _print_lines(lines: Iterable[Line]) -> None:
    for line in lines:
        print_text(_render_line(line))


def _print_section(section: ExplanationSection) -> None:
    print_text(f"\n{section.title}", "bold")
    for item in section.items:
        _print_item(item)
    if section.rows:
        header = section.header or [""] * len(section.rows[0])
        table = make_table(
            header, ([*map(_render_line, row)] for row in section.rows), left=len(header)
        )
        table.show_header = bool(section.header)
        print_text(Padding(table, (0, 0, 0, 2), expand=False))
    for footnote in section.footnotes:
        print_text(f"  {footnote}", "dim")


def _print_item(lines: Iterable[Line]) -> None:
    for index, line in enumerate(lines):
        _print_lines(wrap_line(line, console().width, create_line("    " if index else "  ")))


def _render_line(line: Line) -> Text:
    return Text().join(to_text(span.text, _STYLES.get(span.emphasis, "")) for span in line)
