"""Writes the blank workbook in which an expert enters a domain's local tables and settings."""

import io
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from rich.cells import cell_len

from casuist.authoring.creation import copy
from casuist.diagnostics import Place, create_error
from casuist.domain.facade import Domain, load
from casuist.i18n import _
from casuist.identifiers import suggest_name
from casuist.rules.decision_tables import local_workbook as keys
from casuist.rules.loading import WORKBOOK_NAME, parse_directory
from casuist.rules.parse_result import TableLayout
from casuist.rules.syntax import ParsedRule
from casuist.storage.files import write_atomically
from casuist.tables.formatted_sheets import ENTRY_COLOR, write_literal_text
from casuist.vocabulary.attributes import NO, YES, Attribute
from casuist.vocabulary.display import format_unit, format_value
from casuist.workspace.directories import WorkspaceRoot

_MIN_ENTRY_ROWS = 16
_MAX_SHEET_NAME_LENGTH = 31
_INSTRUCTIONS_WIDTH, _LINE_POINTS = 110, 16

Entry = TypeVar("Entry")


@dataclass(frozen=True)
class PreparedWorkbook:
    """The workbook of a domain. Its text says where it is, and what to do next."""

    path: Path
    is_new: bool
    is_domain_copied: bool

    def __str__(self) -> str:
        lines = [
            _("The bundled domain was copied into the workspace.") if self.is_domain_copied else "",
            _("The workbook is written: {file}", file=self.path)
            if self.is_new
            else _("The workbook exists already, and is unchanged: {file}", file=self.path),
            _("Open it in Excel or WPS, follow its first sheet, and save it in the same place."),
        ]
        return "\n".join(filter(None, lines))


def prepare_workbook(
    name: str, workspace: str | os.PathLike[str] | WorkspaceRoot | None = None
) -> PreparedWorkbook:
    """Write the workbook of the domain `name` unless it exists, copying a bundled domain."""
    root = WorkspaceRoot.find(workspace)
    directories = root.find_domain(name)
    if (path := directories.rules / WORKBOOK_NAME).exists():
        return PreparedWorkbook(path, is_new=False, is_domain_copied=False)
    content = _render_workbook(load(name, root))
    if directories.bundled:
        path = copy(directories.name, name, root).knowledge.directories.rules / WORKBOOK_NAME
    with write_atomically(path) as temporary_path:
        temporary_path.write_bytes(content)
    return PreparedWorkbook(path, is_new=True, is_domain_copied=directories.bundled)


def _render_workbook(domain: Domain) -> bytes:
    import xlsxwriter

    directories, entry = domain.knowledge.directories, domain.knowledge.file.workbook
    parsed = parse_directory(directories.rules, domain.vocabulary, {})
    location = Place(directories.domain_file)
    settings = _select({p.rule.name: p.rule for p in parsed.periods}, entry.settings, location)
    layouts = _select({layout.name: layout for layout in parsed.layouts}, entry.tables, location)
    if not (settings or layouts):
        raise create_error(_("{name} has no decision table or setting to enter", name=domain.name))
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        writer = _SheetWriter(book, domain)
        writer.write_instructions(str(entry.help.label))
        if settings:
            writer.write_settings(settings)
        for layout in layouts:
            writer.write_table(layout)
    return buffer.getvalue()


def _select(
    entries: Mapping[str, Entry], names: Sequence[str] | None, location: Place
) -> list[Entry]:
    for name in (name for name in names or () if name not in entries):
        message = _("`workbook` lists {name}, which the rules do not have", name=name)
        raise create_error(message, location, suggest_name(name, entries, entries))
    return [entries[name] for name in (entries if names is None else names)]


class _SheetWriter:
    def __init__(self, book: Any, domain: Domain) -> None:
        self._book, self._domain = book, domain
        self._title = book.add_format({"bold": True, "font_size": 13})
        self._header = book.add_format({"bold": True, "bottom": 1})
        self._muted = book.add_format({"font_color": "#666666"})
        self._wrapped = book.add_format({"text_wrap": True, "valign": "top"})
        # In the text format, Excel does not convert a band such as 6-10 to a date.
        self._entry = book.add_format({"num_format": "@", "bg_color": ENTRY_COLOR, "border": 4})

    def write_instructions(self, domain_help: str) -> None:
        sheet = self._add_sheet(str(keys.INSTRUCTIONS_KEY), [_INSTRUCTIONS_WIDTH])
        paragraphs = [
            _(
                "Fill in the yellow cells, and save this file under the same name in the same "
                "place. It takes effect at once. Whatever you leave blank keeps its present value."
            ),
            _(
                "A sheet that you fill in replaces the whole table, so enter all its rows. The "
                "grey cells show the present table, and are not read. Name the source on each "
                "sheet that you fill in."
            ),
            _(
                "Type a band as it is printed, such as <10, 10～20 or ≥20. If two bands share an "
                "edge, choose above the table which of them includes it."
            ),
            _(
                "An error is reported with its sheet, row and column, and the rules screen lists "
                "gaps and overlaps between bands. Rule tests that expect the old values will fail."
            ),
            *domain_help.splitlines(),
        ]
        for row, text in enumerate(paragraphs, 2):
            sheet.set_row(row, _LINE_POINTS * (cell_len(text) // _INSTRUCTIONS_WIDTH + 2))
            write_literal_text(sheet, row, 0, text, self._wrapped)

    def write_settings(self, settings: Sequence[ParsedRule]) -> None:
        sheet = self._add_sheet(_("Settings"), [46, 16, 30, 16, 30])
        self._write_field(sheet, 1, keys.SOURCE_KEY)
        header = [keys.SETTING_KEY, _("Your value"), _("Another source"), _("Present value"), ""]
        _write_cells(sheet, 3, 0, header, self._header)
        for row, rule in enumerate(settings, 4):
            value = rule.actions[0].parts[-1].text
            if keys.is_yes_no(value):
                value = (YES if value in YES.spellings else NO).title
                _add_choices(sheet, row, [YES.title, NO.title])
            _write_cells(sheet, row, 0, [str(rule.title) or rule.name], None)
            _write_cells(sheet, row, 1, ["", ""], self._entry)
            _write_cells(sheet, row, 3, [value, rule.name], self._muted)
        sheet.freeze_panes(4, 0)

    def write_table(self, layout: TableLayout) -> None:
        inputs = [self._domain.vocabulary.names.get(text) for text in layout.inputs]
        header = [a.title if a else text for a, text in zip(inputs, layout.inputs, strict=True)]
        header += map(self._get_output_title, layout.outputs)
        width = len(header)
        sheet = self._add_sheet(str(layout.title) or layout.name, [28] * width + [4] + [24] * width)
        _write_cells(sheet, 1, 0, [keys.TABLE_KEY, layout.name], self._muted)
        self._write_field(sheet, 2, keys.SOURCE_KEY)
        self._write_field(sheet, 3, keys.BOUNDARY_KEY)
        _add_choices(sheet, 3, [str(label) for label in keys.BOUNDARIES.values()])
        units = [
            _("{label}: {text}", label=a.title, text=format_unit(a.unit))
            for a in inputs
            if a and a.unit
        ]
        _write_cells(sheet, 2, width + 1, [_("Units"), *units] if units else [], None)
        _write_cells(sheet, 5, 0, header, self._header)
        listed = [value.title for value in inputs[0].values] if width == 2 and inputs[0] else []
        for index in range(len(listed) or max(_MIN_ENTRY_ROWS, len(layout.rows))):
            cells = [*listed[index : index + 1], *[""] * width][:width]
            _write_cells(sheet, 6 + index, 0, cells, self._entry)
        if layout.rows:
            _write_cells(sheet, 5, width + 1, [_("The present table, not read")], self._muted)
        for row, cells in enumerate(layout.rows, 6):
            texts = [*map(_format_cell, inputs, cells), *cells[len(inputs) :]]
            _write_cells(sheet, row, width + 1, texts, self._muted)

    def _get_output_title(self, spellings: Sequence[str]) -> str:
        """Return the output's title in the current language, if the table accepts it."""
        derived, names = self._domain.knowledge.rule_set.derived, self._domain.vocabulary.names
        terms = (derived.get(spelling) or names.get(spelling) for spelling in spellings)
        return next((t.title for t in terms if t and t.title in spellings), spellings[0])

    def _add_sheet(self, title: str, widths: Sequence[int]) -> Any:
        name = re.sub(r"[\[\]:*?/\\']", " ", title)[:_MAX_SHEET_NAME_LENGTH].strip()
        used = {sheet.name.casefold() for sheet in self._book.worksheets()}
        sheet = self._book.add_worksheet(None if name.casefold() in used else name or None)
        for index, width in enumerate(widths):
            sheet.set_column(index, index, width)
        sheet.fit_to_pages(1, 0)
        write_literal_text(sheet, 0, 0, title, self._title)
        return sheet

    def _write_field(self, sheet: Any, row: int, key: object) -> None:
        _write_cells(sheet, row, 0, [key], None)
        _write_cells(sheet, row, 1, [""], self._entry)


def _write_cells(sheet: Any, row: int, start: int, cells: Iterable[object], style: Any) -> None:
    for column, text in enumerate(map(str, cells), start):
        if text:
            write_literal_text(sheet, row, column, text, style)
        else:
            sheet.write_blank(row, column, None, style)


def _add_choices(sheet: Any, row: int, choices: list[str]) -> None:
    sheet.data_validation(row, 1, row, 1, {"validate": "list", "source": choices})


def _format_cell(attribute: Attribute | None, text: str) -> str:
    """Return the title of the value that `text` names, or else `text`."""
    return format_value(attribute, text) if attribute and text in attribute.levels else text
