"""Writes a field sheet as a printable page, or as a workbook that can be read back."""

import io
import os
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Any

from casuist.batch.rows_for_review import ReviewQueue
from casuist.case_base.ids import generate_id
from casuist.diagnostics import Place, create_error
from casuist.i18n import _, join_clauses
from casuist.knowledge_base.store import KnowledgeStore
from casuist.reports.field_sheets import manifest as stored
from casuist.reports.field_sheets.content import SheetQuestion, SheetRecord, list_sheet_records
from casuist.reports.field_sheets.reading import has_unrecorded_answers
from casuist.reports.page import render_page
from casuist.retention.serialization import FactSerializer
from casuist.storage.files import check_not_input, write_atomically
from casuist.tables.formatted_sheets import (
    A4_PAPER,
    ENTRY_COLOR,
    LINE_COLOR,
    LINE_POINTS,
    MAX_ROW_POINTS,
    PANEL_COLOR,
    count_lines,
    write_literal_text,
)

_FORMATS = (".xlsx", ".html", ".htm")
_CHOICES_SHEET, _NO_CHOICES = "choices", "choices_none"
_HEADER_ROW = 2
_COLUMN_WIDTHS = (7, 7, 16, 14, 20, 40, 16, 9, 34)
_ANSWER_COLUMN, _CHOICES_COLUMN = 6, len(_COLUMN_WIDTHS)


def check_field_sheet_path(path: Path, store: KnowledgeStore) -> None:
    """Reject another format, and a filled sheet whose answers are not in the logbook."""
    if path.suffix.lower() not in _FORMATS:
        raise create_error(_("a field sheet is written as .xlsx or .html"), Place(path))
    if has_unrecorded_answers(path, store.vocabulary, store.logbook):
        message = _("this field sheet has answers that are not recorded yet")
        raise create_error(message, Place(path), _("read it back first, or choose another name"))


def write_field_sheet(queue: ReviewQueue, path: str | os.PathLike[str]) -> int:
    """Write the questions that could change the advice of the selected rows of `queue`.

    Without a plan, all its rows are asked about. Returns the number of records with a question.
    """
    path, knowledge = Path(path), queue.knowledge
    check_field_sheet_path(path, queue.store)
    check_not_input(path, queue.source)
    serializer = FactSerializer(knowledge.vocabulary, Place(knowledge.directories.domain_file))
    records = list_sheet_records(queue, serializer)
    domain_title = str(knowledge.file.title.label) or knowledge.directories.name
    title = _("Field sheet: {domain}", domain=domain_title)
    if path.suffix.lower() == ".xlsx":
        content = _render_workbook(title, records, _create_manifest(queue, records, serializer))
    else:
        helps = {q.title: q.help for record in records for q in record.questions if q.help}
        content = render_page(
            "field_sheet.html",
            title=title,
            source=queue.source.name if queue.source else "",
            today=date.today().isoformat(),
            name_title=queue.name_title,
            records=records,
            helps=helps,
        ).encode()
    with write_atomically(path) as temporary_path:
        temporary_path.write_bytes(content)
    return len(records)


def _create_manifest(
    queue: ReviewQueue, records: Sequence[SheetRecord], serializer: FactSerializer
) -> stored.Manifest:
    vocabulary = queue.knowledge.vocabulary

    def create_entry(question: SheetQuestion) -> stored.QuestionEntry:
        owner = vocabulary.tables[question.table] if question.table else vocabulary
        return stored.QuestionEntry(
            name=question.attribute.name,
            table=question.table,
            child_row=question.child_row,
            unit=question.attribute.unit,
            stored_unit=owner.attributes[question.attribute.name].unit,
            choices=question.choices,
        )

    questions = {q.title: q for record in records for q in record.questions}
    line, title, answer = _("Table row"), _("Survey item"), _("Your answer")
    is_taken = queue.name_title in (line, title, answer)
    return stored.Manifest(
        id=generate_id(),
        domain=queue.knowledge.directories.name,
        form=serializer.form.decode(),
        headers=stored.Headers(
            line=line,
            name=_("Record") if is_taken else queue.name_title,
            title=title,
            answer=answer,
        ),
        questions={title: create_entry(question) for title, question in questions.items()},
        records={
            record.row.line: stored.RecordEntry(
                name=record.row.name,
                origin=record.origin,
                child_rows={
                    q.table: record.values.get(q.table, []) for q in record.questions if q.table
                },
            )
            for record in records
        },
    )


def _render_workbook(
    title: str, records: Sequence[SheetRecord], manifest: stored.Manifest
) -> bytes:
    import xlsxwriter

    buffer = io.BytesIO()
    defaults = {"font_size": 10, "valign": "vcenter"}
    options = {"in_memory": True, "default_format_properties": defaults}
    with xlsxwriter.Workbook(buffer, options) as book:
        sheet = book.add_worksheet(_("Field sheet"))
        range_names = _write_choices(book, manifest)
        _write_heading(book, sheet, title, manifest.headers)
        last_row = _write_questions(book, sheet, records, range_names)
        sheet.autofilter(_HEADER_ROW, 0, last_row, _CHOICES_COLUMN)
        sheet.print_area(0, 0, last_row, _CHOICES_COLUMN - 1)
        if records:
            # A sort moves values but not validations, so each row names its own list.
            source = f"=INDIRECT(${chr(ord('A') + _CHOICES_COLUMN)}{_HEADER_ROW + 2})"
            validation = {"validate": "list", "source": source, "show_error": False}
            first_row = _HEADER_ROW + 1
            sheet.data_validation(first_row, _ANSWER_COLUMN, last_row, _ANSWER_COLUMN, validation)
        hidden = book.add_worksheet(stored.MANIFEST_SHEET)
        for row, text in enumerate([stored.MANIFEST_HEADER, *stored.encode_manifest(manifest)]):
            hidden.write_string(row, 0, text)
        hidden.hide()
    return buffer.getvalue()


def _write_choices(book: Any, manifest: stored.Manifest) -> dict[str, str]:
    """Write the lists to a hidden sheet, and return each question title's named range."""
    sheet, row = book.add_worksheet(_CHOICES_SHEET), 1
    sheet.hide()
    book.define_name(_NO_CHOICES, f"={_CHOICES_SHEET}!$A$1:$A$1")
    range_names: dict[str, str] = {}
    for title, question in manifest.questions.items():
        if question.choices:
            range_names[title] = name = f"choices_{len(range_names)}"
            cells = f"$A${row + 1}:$A${row + len(question.choices)}"
            book.define_name(name, f"={_CHOICES_SHEET}!{cells}")
            for choice in question.choices:
                write_literal_text(sheet, row, 0, choice, None)
                row += 1
    return range_names


def _write_heading(book: Any, sheet: Any, title: str, headers: stored.Headers) -> None:
    for index, width in enumerate(_COLUMN_WIDTHS):
        sheet.set_column(index, index, width)
    sheet.set_column(_CHOICES_COLUMN, _CHOICES_COLUMN, None, None, {"hidden": True})
    sheet.set_row(0, 26)
    write_literal_text(sheet, 0, 0, title, book.add_format({"bold": True, "font_size": 15}))
    instructions = _(
        "Fill in the yellow cells, and leave blank what you do not know. You may sort and filter."
    )
    sheet.write_string(1, 0, instructions)
    style = book.add_format({"bold": True, "border": 1, "bg_color": PANEL_COLOR, "text_wrap": True})
    titles = (
        *(_("Rank"), headers.line, headers.name, _("Advice"), headers.title, _("Question")),
        *(headers.answer, _("Unit"), _("Allowed values"), _("Choice list")),
    )
    sheet.set_row(_HEADER_ROW, 2 * LINE_POINTS + 2)
    for index, text in enumerate(titles):
        write_literal_text(sheet, _HEADER_ROW, index, text, style)
    sheet.freeze_panes(_HEADER_ROW + 1, 0)
    sheet.repeat_rows(_HEADER_ROW)
    sheet.set_paper(A4_PAPER)
    sheet.set_landscape()
    sheet.set_margins(left=0.4, right=0.4, top=0.5, bottom=0.6)
    sheet.fit_to_pages(1, 0)
    sheet.set_footer("&C&P / &N")


def _write_questions(
    book: Any, sheet: Any, records: Sequence[SheetRecord], range_names: dict[str, str]
) -> int:
    """Write a row for each question, and return the index of the last row."""
    cell = {"border": 1, "border_color": LINE_COLOR, "text_wrap": True, "align": "left"}
    styles = [book.add_format(cell), book.add_format(cell | {"bg_color": "#F1F4F7"})]
    # In a text cell, a spreadsheet does not turn 3-5 into a date or 007 into 7.
    answer_style = book.add_format(cell | {"bg_color": ENTRY_COLOR, "num_format": "@"})
    row = _HEADER_ROW
    for index, record in enumerate(records):
        style = styles[index % 2]
        for question in record.questions:
            row += 1
            texts = (
                *(record.row.name, record.advice, question.title),
                question.text + (f"\n{question.help}" if question.help else ""),
                *("", question.unit, join_clauses([question.allowed_values, question.assumption])),
            )
            sheet.write(row, 0, record.row.rank, style)
            sheet.write_number(row, 1, record.row.line, style)
            for column, text in enumerate(texts, 2):
                write_literal_text(sheet, row, column, text, style)
            sheet.write_blank(row, _ANSWER_COLUMN, None, answer_style)
            sheet.write_string(row, _CHOICES_COLUMN, range_names.get(question.title, _NO_CHOICES))
            line_count = max(map(count_lines, texts, _COLUMN_WIDTHS[2:]))
            sheet.set_row(row, min(LINE_POINTS * line_count + 6, MAX_ROW_POINTS))
    return row
