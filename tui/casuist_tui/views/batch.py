"""The summary and the queue rows of a batch run."""

from __future__ import annotations

from rich.console import RenderableType

from casuist import frontend
from casuist_tui.language import _
from casuist_tui.views.advice import render_status
from casuist_tui.views.text import (
    MUTED,
    join_text,
    make_list,
    make_section,
    make_stack,
    make_table,
    to_text,
)
from casuist_tui.widgets.listing import Row


def render_brief_summary(run: frontend.BatchRun) -> RenderableType:
    statuses = (join_text(render_status(s), f" {count}") for s, count in run.statuses.items())
    skipped = (to_text(note, MUTED) for note in run.skipped_notes)
    warning_count = sum(notice.severity == "warning" for notice in run.summary.notices)
    warnings = _("! Warnings: {count} (F5)", count=warning_count) if warning_count else ""
    counts = join_text(*statuses, to_text(warnings, "bold yellow"), by="   ")
    return make_stack(run.headline, counts, *skipped)


def render_full_summary(run: frontend.BatchRun) -> RenderableType:
    """Render the tables of the run's report, and its notes."""
    tables = (
        make_section(
            table.title,
            make_table(table.format_rows(), table.header),
            *(to_text(note, MUTED) for note in table.notes),
        )
        for table in run.tables
    )
    return make_stack(*tables, make_section(_("Notes"), make_list(run.notes)), gap=True)


def format_queue_row(queue: frontend.ReviewQueue, index: int, *, has_plan: bool) -> Row:
    row = queue.get_row(index)
    settlement = _("corrected") if row.corrected else _("settled")
    status = to_text(settlement, "bold green") if row.settled else render_status(row.status)
    cells: Row = [row.name, status, row.decision or "-", format_reason(queue, index)]
    if not has_plan:
        return cells
    return [str(row.rank or ""), _("selected") if row.selected else "", *cells]


def format_reason(queue: frontend.ReviewQueue, index: int) -> str:
    """Return what the row lacks, or else why it got its outcome, and then its notes."""
    row = queue.get_row(index)
    needs = row.needs and _("needs {facts}", facts=row.needs)
    # The note of a settled row has the author and the reason given.
    reason = queue.get_reason(index) if row.status == "firm" and not row.settled else ""
    return frontend.join_clauses(filter(None, [needs or reason, row.note]))
