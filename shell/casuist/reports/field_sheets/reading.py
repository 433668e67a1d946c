"""Reads a filled field sheet, and records its answers in the logbook."""

import os
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from casuist.diagnostics import CasuistError, Place, Problem, create_error
from casuist.domain.facade import Domain
from casuist.i18n import _
from casuist.identifiers import NameIndex, fold
from casuist.logbook.events import PendingEvent, find_heads, group_by_subject
from casuist.logbook.store import Logbook
from casuist.reports.field_sheets import manifest as stored
from casuist.reports.field_sheets.content import convert_attribute
from casuist.retention.record_answers import ANSWERS
from casuist.retention.serialization import Record
from casuist.tables.cells import as_texts
from casuist.tables.sources import as_table
from casuist.tables.table import Table
from casuist.tables.workbooks import read_sheet_names
from casuist.vocabulary.attributes import Vocabulary
from casuist.vocabulary.display import to_json_value
from casuist.vocabulary.notation import ValueParseError
from casuist.vocabulary.reading import read_value
from casuist.vocabulary.units import comparable, convert

_WORKBOOK_FORMATS = (".xlsx", ".xlsm", ".xls", ".et", ".ods")
_MAX_PROBLEMS = 50

SheetAnswers = dict[int, dict[str, Any]]
"""By row number in the table and question title. None is an explicit "unknown"."""


@dataclass(frozen=True)
class FieldSheetResult:
    answer_count: int
    """The answers on the sheet, including those that were recorded before."""
    record_count: int
    """The records whose answers are new or changed."""
    notices: tuple[Problem, ...] = ()

    def __str__(self) -> str:
        if not self.record_count:
            return self.summary
        return _("{summary} The next run uses them.", summary=self.summary)

    @property
    def summary(self) -> str:
        """The counts alone, for a caller that runs the table again at once."""
        if not self.answer_count and not self.record_count:
            return _("The sheet has no answers.")
        if not self.record_count:
            return _("All answers on this sheet were recorded before.")
        return _(
            "Answers read: {answers}. Records updated: {records}.",
            answers=self.answer_count,
            records=self.record_count,
        )


def read_field_sheet(
    domain: Domain, path: str | os.PathLike[str], *, author: str | None = None
) -> FieldSheetResult:
    """Record the answers in the workbook at `path`: all of them, or on any error none."""
    manifest = read_manifest(path := Path(path))
    if manifest is None:
        message = _("this is not a field sheet that Casuist wrote as a workbook")
        raise create_error(message, Place(path), _("save the whole workbook as .xlsx"))
    if manifest.domain != domain.name:
        message = _("this field sheet is of the domain {name}", name=manifest.domain)
        raise create_error(message, Place(path))
    table = _read_answer_table(path, manifest)
    answers = _parse_answers(table, manifest, domain.vocabulary)
    events = _create_events(answers, manifest, domain.logbook, path, author)
    domain.logbook.record(events)
    answer_count = sum(value is not None for given in answers.values() for value in given.values())
    notices = tuple(notice for notice in table.notices if notice.severity != "note")
    return FieldSheetResult(answer_count, len(events), notices)


def has_unrecorded_answers(path: Path, vocabulary: Vocabulary, logbook: Logbook) -> bool:
    """Return whether `path` is a field sheet whose answers would be lost if it were replaced."""
    try:
        manifest = read_manifest(path) if path.is_file() else None
    except CasuistError:
        return False
    if manifest is None:
        return False
    try:
        answers = _parse_answers(_read_answer_table(path, manifest), manifest, vocabulary)
    except CasuistError:
        return True
    return bool(_create_events(answers, manifest, logbook, path, None))


def _create_events(
    answers: SheetAnswers,
    manifest: stored.Manifest,
    logbook: Logbook,
    path: Path,
    author: str | None,
) -> list[PendingEvent]:
    """Return an event for each record with new answers. A blank keeps a recorded answer."""
    recorded = group_by_subject(logbook.read_events(manifest.domain, [ANSWERS]))
    events, form = [], {"form": manifest.form.encode()}
    for line, given in sorted(answers.items()):
        record, subject = manifest.records[line], f"{manifest.id}-{line}"
        heads = find_heads(recorded.get(subject, []))
        before = {title: value for head in heads for title, value in head.body["items"].items()}
        if (items := before | given) != before:
            values = _apply_items(items, record, manifest)
            body = {"values": values, "items": items, "file": path.name, **record.origin.to_body()}
            parents = [head.id for head in heads]
            events.append(
                PendingEvent(manifest.domain, ANSWERS, subject, body, parents, author, "", form)
            )
    return events


def read_manifest(path: Path) -> stored.Manifest | None:
    """Return None if `path` is not a workbook with the hidden sheet."""
    is_workbook = path.suffix.lower() in _WORKBOOK_FORMATS
    if not is_workbook or stored.MANIFEST_SHEET not in read_sheet_names(path):
        return None
    table = as_table(path, sheet=stored.MANIFEST_SHEET, expected=[stored.MANIFEST_HEADER])
    return stored.decode_manifest(as_texts(table.frame.to_series()).drop_nulls(), path)


def _read_answer_table(path: Path, manifest: stored.Manifest) -> Table:
    """Return the columns in `manifest.headers`, as texts, under the names of its fields."""
    headers = manifest.headers.model_dump()
    table = as_table(path, expected=headers.values())
    columns = NameIndex((column.name, [column.name]) for column in table.frame)
    series = {}
    for field, header in headers.items():
        if (name := columns.get(header)) is None:
            message = _("the field sheet has no column {name}", name=header)
            raise create_error(message, Place(path), _("restore the header as it was"))
        series[field] = as_texts(table.frame[name]).fill_null("").str.strip_chars()
    return replace(table, frame=table.frame.select(**series))


def _parse_answers(table: Table, manifest: stored.Manifest, vocabulary: Vocabulary) -> SheetAnswers:
    answers: SheetAnswers = defaultdict(dict)
    lines = {str(line): line for line in manifest.records}
    titles = NameIndex((title, [title]) for title in manifest.questions)
    problems = []
    for row, (line_text, name, title_text, text) in enumerate(table.frame.iter_rows()):
        if not text:
            continue
        line, title = lines.get(fold(line_text)), titles.get(title_text)
        if line is None or title is None or fold(name) != fold(manifest.records[line].name):
            message = _("the answer {value} belongs to no question of this sheet", value=text)
            hint = _("change only the answers, and sort only whole rows")
            problems.append(Problem(message, table.get_place(row), hint))
            continue
        try:
            value = _parse_answer(text, manifest.questions[title], vocabulary)
            if answers[line].setdefault(title, value) != value:
                raise ValueParseError(_("another row gives a different answer"))
        except ValueParseError as error:
            message = _("{record}, {item}: {cause}", record=name, item=title, cause=error.message)
            problems.append(Problem(message, table.get_place(row), error.hint))
    if problems:
        summary = _("no answer was recorded; rows to correct: {count}", count=len(problems))
        raise CasuistError(*problems[:_MAX_PROBLEMS], Problem(summary, table.get_place()))
    return answers


def _parse_answer(text: str, question: stored.QuestionEntry, vocabulary: Vocabulary) -> Any:
    """Return `text` in the stored form of the time when the sheet was written."""
    owner = vocabulary.table_names.get(question.table) if question.table else vocabulary
    attribute = owner.names.get(question.name) if owner else None
    if attribute is None or (question.unit and not comparable(question.unit, attribute.unit)):
        raise ValueParseError(_("the domain no longer has this attribute"))
    attribute = convert_attribute(attribute, question.unit)
    value = read_value(attribute, question.choices.get(text, text))
    if isinstance(value, float) and question.unit:
        value = convert(value, question.unit, question.stored_unit)
    return to_json_value(attribute, value)


def _apply_items(
    items: Mapping[str, Any], record: stored.RecordEntry, manifest: stored.Manifest
) -> Record:
    """Return the row's values with `items`, which are answers by question title."""
    values = dict(record.origin.copied)
    tables = {name: dict(enumerate(map(dict, rows))) for name, rows in record.child_rows.items()}
    for title, value in items.items():
        question = manifest.questions[title]
        if value is not None and question.table is None:
            values[question.name] = value
        elif value is not None and question.table:
            rows = tables.setdefault(question.table, {})
            rows.setdefault(question.child_row, {})[question.name] = value
            values[question.table] = [rows[index] for index in sorted(rows)]
    return values
