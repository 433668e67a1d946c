"""Renders advice and the sections of its explanation."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.table import Table
from rich.text import Text

import casuist
from casuist import frontend
from casuist_tui.language import _
from casuist_tui.views.text import (
    HEADING,
    MUTED,
    draw_bar,
    join_text,
    make_list,
    make_section,
    make_stack,
    make_table,
    to_text,
)

_COLOURS = {"firm": "green", "contested": "yellow", "provisional": "yellow"}
_STYLES = {
    "strong": "bold",
    "muted": MUTED,
    "success": "green",
    "warning": "yellow",
    "error": "bold red",
}
_TITLES_WIDTH, _CASE_WIDTH = 38, 20


def render_status(status: str) -> Text:
    return to_text(casuist.Status(status).word, f"bold {_COLOURS.get(status, 'red')}")


def render_headline(advice: casuist.Advice) -> Text:
    return _render_line(frontend.build_summary(advice)[0])


def render_brief(advice: casuist.Advice) -> Text:
    return join_text(*map(_render_line, frontend.build_summary(advice)[:2]), by="  ")


def render_summary(advice: casuist.Advice) -> Group:
    return make_stack(*map(_render_line, frontend.build_summary(advice)))


def render_alerts(alerts: Iterable[frontend.Alert]) -> RenderableType | None:
    lines = frontend.build_alerts(alerts)
    return _make_labelled_table((_render_line(line[:1]), _render_line(line[1:])) for line in lines)


def render_overview(
    advice: casuist.Advice, notice: str = "", alerts: Iterable[frontend.Alert] = ()
) -> Group:
    """Render `alerts`, the brief explanation, and then `notice`."""
    table = _make_labelled_table(
        (to_text(section.title, HEADING), make_stack(*map(_render_item, section.items)))
        for section in frontend.build_brief(advice)
    )
    return make_stack(render_alerts(alerts), table, to_text(notice, f"italic {MUTED}"))


def render_rules(advice: casuist.Advice) -> Group:
    sections = [s for s in frontend.build_sections(advice.explanation) if s.topic != "cases"]
    views = [make_section(part.title, _render_body(part)) for part in sections]
    return make_stack(*views, "" if views else _("No rule bears on this advice."), gap=True)


@dataclass(frozen=True)
class NearestCases:
    """A comparison of the answers with as many cases as fit the width."""

    advice: casuist.Advice

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        case_limit = max((options.max_width - _TITLES_WIDTH) // _CASE_WIDTH, 2)
        sections = frontend.build_sections(self.advice.explanation, case_limit=case_limit)
        views = [
            make_section(s.title, _render_body(s)) for s in reversed(sections) if s.topic == "cases"
        ]
        yield make_stack(*views, "" if views else _("No past case is similar."), gap=True)


def render_what_if(current: casuist.Advice, changed_to: casuist.Advice | None) -> Group:
    """Render only the decisions that differ between `current` and `changed_to`."""
    if changed_to is None:
        briefs = make_stack(*map(render_brief, current.assessed_decisions))
        return make_stack(make_table([[to_text(_("Now"), MUTED), briefs]]))
    old_briefs = map(render_brief, current.all_decisions)
    new_briefs = map(render_brief, changed_to.all_decisions)
    pairs = list(zip(old_briefs, new_briefs, strict=True))
    changed = [(before, after) for before, after in pairs if before != after]
    alerts = render_alerts(
        a for decision in changed_to.all_decisions for a in decision.explanation.alerts
    )
    rows = []
    for before, after in changed:
        rows += [[to_text(_("Now"), MUTED), before], [to_text(_("Then"), "cyan"), after]]
    return make_stack(
        make_table(rows)
        or make_stack(_("The advice stays the same."), render_brief(current.assessed_decisions[0])),
        alerts,
    )


def render_why_not(answer: casuist.WhyNot) -> Group:
    summary, *reasons = map(_render_item, frontend.build_why_not(answer).items)
    return make_stack(summary, make_list(reasons), gap=True)


def render_source(source: str, unverified: bool) -> Text:
    flag = to_text(_("unverified") if unverified else "", "yellow")
    return join_text(to_text(frontend.format_source(source, False), MUTED), flag, by=" ")


def _make_labelled_table(rows: Iterable[tuple[Text, RenderableType]]) -> Table | None:
    """Return a table whose first column, the labels, never wraps."""
    rows = list(rows)
    for label, _content in rows:
        label.rstrip()
    if table := make_table(rows):
        table.columns[0].no_wrap = True
    return table


def _render_item(lines: Iterable[Sequence[frontend.Span]]) -> Group:
    return make_stack(*map(_render_line, lines))


def _render_body(content: frontend.ExplanationSection) -> Group:
    items = make_list(map(_render_item, content.items))
    table = make_table(([*map(_render_line, row)] for row in content.rows), content.header)
    return make_stack(items, table, to_text("\n".join(content.footnotes), MUTED), gap=True)


def _render_line(line: Sequence[frontend.Span]) -> Text:
    bars = (
        join_text(draw_bar(span.fraction, 8), " ") for span in line if span.fraction is not None
    )
    return join_text(*bars, *(to_text(span.text, _STYLES.get(span.emphasis, "")) for span in line))
