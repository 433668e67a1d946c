"""A finished consultation as a decision record, to print or to file."""

import html
import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Literal, cast

from casuist.consultation.records import ConsultationRecord, Ruling
from casuist.decision_cycle.status import Status
from casuist.diagnostics import Place, create_error
from casuist.domain.facade import Domain
from casuist.explanation import advice
from casuist.explanation.brief_sections import build_brief
from casuist.explanation.layout import join_spans
from casuist.explanation.sections import build_alerts, build_sections, build_summary
from casuist.i18n import _, append_remark
from casuist.identifiers import printable
from casuist.storage.files import write_atomically

Format = Literal["html", "md"]

_FORMATS: dict[str, Format] = {".html": "html", ".htm": "html", ".md": "md"}
_MARKDOWN_SYNTAX = re.compile(r"[\\`*\[\]|~#$@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|^[-+]")


@dataclass(frozen=True)
class Section:
    """A titled table. The first cell of each row is its row header."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


def _render_record(domain: Domain, record: ConsultationRecord, file_format: Format) -> str:
    """Render the advice as recorded, regardless of the domain's current rules."""
    title, parts = _("Decision record: {domain}", domain=domain.title), tabulate_record(record)
    if file_format == "md":
        return "\n".join(_render_markdown(title, parts, record.notice))
    from casuist.reports.page import render_page

    return render_page("consultation.html", title=title, notice=record.notice, sections=parts)


def save_decision_record(
    domain: Domain, record: ConsultationRecord, path: str | os.PathLike[str]
) -> None:
    """Write `record` to `path`, whose extension (.html or .md) selects the format."""
    if (file_format := _FORMATS.get((file := Path(path)).suffix.lower())) is None:
        raise create_error(_("a decision record is written as .html or .md"), Place(file))
    with write_atomically(file) as temporary_path:
        temporary_path.write_text(_render_record(domain, record, file_format), encoding="utf-8")


def tabulate_record(record: ConsultationRecord) -> list[Section]:
    metadata = [
        (_("Consultation"), record.id if record.finished else _("{id}, unfinished", id=record.id)),
        (_("Time"), f"{record.time.astimezone():%Y-%m-%d %H:%M %z}"),
        (_("Author"), record.author),
        (_("Version of the knowledge"), record.version),
        (
            _("Retained as a case"),
            record.retained and _("{subject}: {value}", subject=record.case, value=record.retained),
        ),
        (_("Reason"), record.note),
    ]
    parts, details = [Section("", (), [row for row in metadata if row[1]])], list[Section]()
    for ruling in record.rulings:
        restored = _restore_advice(ruling, record.event.body.get("briefs", {}).get(ruling.name))
        remark = ruling.title if record.rulings[1:] else ""
        parts.append(Section(append_remark(_("Advice"), remark), (), _tabulate_brief(restored)))
        details += _tabulate_details(restored.explanation, remark)
    parts.append(Section(_("Answers"), (), [(fact.title, fact.text) for fact in record.answers]))
    return [part for part in (*parts, *details) if part.rows]


def _tabulate_brief(restored: advice.Advice) -> list[Sequence[str]]:
    headline, parameters, *trust = build_summary(restored)
    contents = [
        (_("Advice"), [headline, parameters]),
        (_("How far to trust it"), trust),
        (
            _("Warnings and requirements"),
            [a[1:] for a in build_alerts(restored.explanation.alerts)],
        ),
        *((part.title, [*chain(*part.items)]) for part in build_brief(restored, sys.maxsize)),
    ]
    return [
        ("" if index else title, join_spans(line))
        for title, lines in contents
        for index, line in enumerate(filter(None, lines))
    ]


def _tabulate_details(explanation: advice.Explanation, remark: str) -> Iterator[Section]:
    """Yield the sections about rules and cases. The brief has had every warning and note."""
    for section in build_sections(explanation, case_limit=None):
        if section.topic != "general":
            rows = [[*map(join_spans, row)] for row in section.rows]
            rows += [["\n".join(map(join_spans, item))] for item in section.items]
            yield Section(append_remark(section.title, remark), section.header, rows)


def _restore_advice(ruling: Ruling, brief: Mapping[str, Sequence[str]] | None) -> advice.Advice:
    """Return the stored advice. Fields that a record does not store are empty."""

    def create_fact(text: str, title: str = ruling.title) -> advice.Fact:
        return advice.Fact("", title, text, text)

    def create_veto(outcome: str, names: str) -> advice.Candidate:
        guard = advice.Citation(names, "", "", False, "", "", ())
        return advice.Candidate(create_fact(outcome), (), 0, False, False, (guard,))

    if brief is None:  # Earlier releases stored none.
        names = [rule["name"] for rule in ruling.rules]
        brief = {"rules": names, "notes": ruling.notes, "caveats": ruling.caveats}
    matches = tuple(
        advice.Match(
            c["case"],
            c["similarity"],
            create_fact(c["outcome"]),
            (),
            c["mark"],
            "",
            (),
            c.get("title", ""),
        )
        for c in ruling.cases
    )
    explanation = advice.Explanation(
        matches=matches,
        voters=len(matches),
        compared=0,
        candidates=(),
        vetoed=tuple(create_veto(*entry) for entry in ruling.ruled_out),
        rules=tuple(
            advice.Citation(**rule, place="", facts=(), decisive_facts=(rule["condition"],))
            for rule in ruling.rules
        ),
        settings=(),
        rows=(),
        needs=tuple(advice.MissingInput(title, title, "") for title in ruling.needs),
        alerts=tuple(advice.Alert(text, False, None) for text in ruling.alerts),
        notes=tuple(ruling.notes),
        interval=None,
        brief=advice.Brief(**{key: tuple(texts) for key, texts in brief.items()}),
    )
    return advice.Advice(
        decision=ruling.text,
        status=Status(ruling.status),
        basis=cast("Literal['case', 'rule'] | None", ruling.basis),
        confidence=ruling.confidence,
        precedent=None,
        similarity=None,
        rules=(),
        needs=(),
        caveats=tuple(ruling.caveats),
        note=None,
        outcome=create_fact(ruling.text),
        parameters=tuple(create_fact(text, title) for title, text in ruling.details),
        explanation=explanation,
    )


def _render_markdown(title: str, parts: Sequence[Section], notice: str) -> Iterator[str]:
    yield f"# {_escape_markdown(title)}\n"
    for part in parts:
        if part.title:
            yield f"## {_escape_markdown(part.title)}\n"
        header = part.header or [""] * len(part.rows[0])
        yield f"| {' | '.join(map(_escape_markdown, header))} |\n|{'---|' * len(header)}"
        yield from (f"| {' | '.join(map(_escape_markdown, row))} |" for row in part.rows)
        yield ""
    if notice:
        yield f"> {_escape_markdown(notice)}\n"


def _escape_markdown(text: str) -> str:
    line = " ".join(printable(text).split())
    return html.escape(_MARKDOWN_SYNTAX.sub(r"\\\g<0>", line), quote=False)
