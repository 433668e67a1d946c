"""Cases, their versions, and recorded consultations."""

from __future__ import annotations

from collections.abc import Sequence

from rich.console import Group, RenderableType

import casuist
from casuist import frontend
from casuist_tui.language import _
from casuist_tui.views.advice import render_status
from casuist_tui.views.text import (
    MUTED,
    format_pair,
    join_text,
    make_list,
    make_section,
    make_stack,
    make_table,
    render_facts,
    to_text,
)


def render_case(case: casuist.Case, history: Sequence[casuist.Case]) -> Group:
    steps = []
    for previous, current in zip([*history[:1], *history], history, strict=False):
        action = to_text(current.action_word, "bold")
        heading = join_text(action, frontend.local_time(current.time), current.author, by="  ")
        differences = frontend.differences([previous.facts, current.facts])
        changes = (format_pair(title, f"{old} -> {new}") for title, old, new in differences)
        steps.append(make_stack(heading, *changes, to_text(current.reason, "italic")))
    notice = to_text(_("Withdrawn: it has no vote.") if case.withdrawn else "", "bold yellow")
    history_section = make_section(_("History"), make_list(steps))
    return make_stack(notice, render_facts(case.facts), history_section, gap=True)


def render_dispute(versions: Sequence[casuist.Case]) -> Group:
    differences = frontend.differences([v.facts for v in versions])
    rows: list[Sequence[object]] = [
        ["", *(version.action_word for version in versions)],
        [_("Author"), *(version.author for version in versions)],
        [_("Time"), *(frontend.local_time(version.time) for version in versions)],
        [_("Reason"), *(version.reason for version in versions)],
        *([to_text(cell, "bold") for cell in row] for row in differences),
    ]
    header = ["", *(_("Version {number}", number=n + 1) for n in range(len(versions)))]
    message = _("This case was changed in two places. Until you choose, version 1 votes.")
    return make_stack(message, make_table(rows, header), gap=True)


def render_record(
    record: casuist.ConsultationRecord, reviews: Sequence[frontend.Review] = ()
) -> Group:
    """Render the recorded advice, beside today's if `reviews` is given."""
    metadata = [
        (_("Time"), frontend.local_time(record.time)),
        (_("Author"), record.author),
        # The version is a hash, which a Chinese screen omits. The saved record has it.
        (
            _("Version of the knowledge"),
            record.version if frontend.current_language() == "en" else "",
        ),
        (_("Retained as a case"), record.retained),
        (_("Reason"), record.note),
    ]
    alerts = dict.fromkeys(alert for ruling in record.rulings for alert in ruling.alerts)
    recorded = ([entry.title, _render_ruling(entry)] for entry in record.rulings)
    header = ["", _("Advice then"), _("Advice today"), ""]
    return make_stack(
        make_list(alerts, to_text("!", "bold yellow")),
        make_table(map(_render_review, reviews), header)
        if reviews
        else make_table(recorded, header[:2]),
        make_table([to_text(title, MUTED), value] for title, value in metadata if value),
        make_section(_("Answers"), render_facts(record.answers)),
        to_text(record.notice, f"italic {MUTED}"),
        gap=True,
    )


def _render_review(review: frontend.Review) -> list[RenderableType]:
    ruling = review.now or review.then
    change = (
        to_text(_("changed"), "bold yellow") if review.changed else to_text(_("the same"), "green")
    )
    title = ruling.title if ruling else ""
    return [title, _render_ruling(review.then), _render_ruling(review.now), change]


def _render_ruling(ruling: frontend.Ruling | None) -> RenderableType:
    if ruling is None:
        return "-"
    details = (format_pair(title, value) for title, value in ruling.details)
    caveats = to_text(frontend.join_words(ruling.caveats), MUTED)
    return make_stack(to_text(ruling.text, "bold"), *details, render_status(ruling.status), caveats)
