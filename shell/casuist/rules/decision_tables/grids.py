"""Reads the cells of a table from YAML lists, pipe-delimited lines or a spreadsheet."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from casuist.diagnostics import CasuistError, Place, Problem, create_error
from casuist.i18n import _
from casuist.identifiers import NameIndex, fold, listing, suggest_name
from casuist.rules.decision_tables.schema import TableDocument, TableSchema
from casuist.rules.syntax import Source
from casuist.storage.documents import Key
from casuist.storage.files import resolve_within
from casuist.vocabulary.reading import to_text

ANNOTATION_COLUMNS = {
    **dict.fromkeys(("source", "依据", "来源"), "source"),
    **dict.fromkeys(("note", "notes", "remarks", "comment", "备注", "说明"), "note"),
}
_BAR = re.compile("[|｜]")
_RULED_LINE = re.compile(r"(?=.*[-=]{3})[\s|｜:+=-]+")


@dataclass(frozen=True)
class Row:
    place: Place
    cells: Sequence[Source | None]
    """Inputs, then outputs. None where a row of `column: cell` pairs leaves a column out."""
    name: str = ""
    """What follows the table's name in a citation, if it is not the row's number."""
    source: str = ""
    note: str = ""


class Grid:
    """Reads the rows of one table. `columns` has the spellings of each input and output."""

    def __init__(
        self, part: TableDocument, columns: Sequence[Sequence[str]], problems: list[Problem]
    ):
        self._part, self._problems = part, problems
        self.notices: list[Problem] = []
        """Warnings from reading the table's file, such as a skipped row."""
        self._titles = [spellings[0] for spellings in columns]
        primary = [(index, spellings[:1]) for index, spellings in enumerate(columns)]
        self._columns = NameIndex([*primary, *enumerate(columns)])

    def read_rows(self, table: TableSchema) -> list[Row]:
        place = self._part.document.locate
        check_row_source(self._part, table)
        if table.file:
            rows = list(self._read_sheet(table))
        elif isinstance(table.rows, str) and _BAR.search(table.rows):
            rows = list(self._read_delimited_rows(table.rows))
        elif isinstance(table.rows, list):
            rows = list(self._read_yaml_rows(table.rows))
        else:
            rows = []
        if not rows and not self._problems:
            hint = _("list them under `rows`, or name a CSV or xlsx file under `file`")
            raise create_error(
                _("this table has no rows"), place("file" if table.file else "rows"), hint
            )
        return rows

    def _read_yaml_rows(self, rows: list[Any]) -> Iterator[Row]:
        for index, row in enumerate(rows):
            place = self._part.document.locate("rows", index)
            try:
                if isinstance(row, dict):
                    locations = (
                        self._part.document.locate("rows", index, k, of_key=True) for k in row
                    )
                    header = self._parse_header(list(map(Source, row, locations)), complete=False)
                    cells = [
                        read_yaml_cell(self._part, cell, "rows", index, key)
                        for key, cell in row.items()
                    ]
                else:
                    raw = row if isinstance(row, list) else [row]
                    header = list(range(len(self._titles)))
                    cells = [
                        read_yaml_cell(self._part, c, "rows", index, n) for n, c in enumerate(raw)
                    ]
                yield self._build_row(place, header, cells)
            except CasuistError as error:
                self._problems += error.problems

    def _read_delimited_rows(self, text: str) -> Iterator[Row]:
        header: list[int | str] | None = None
        framed = False
        for place, cells in iter_barred_lines(self._part, text):
            framed = framed if header else not cells[0].text
            if framed:  # With a bar at each end, as in Markdown.
                cells[:] = cells[not cells[0].text : len(cells) - (not cells[-1].text)]
            if header is None:
                header = self._parse_header(cells)
                continue
            try:
                yield self._build_row(place, header, cells)
            except CasuistError as error:
                self._problems += error.problems

    def _read_sheet(self, table: TableSchema) -> Iterator[Row]:
        from casuist.tables.sources import as_table

        path = find_sheet_file(self._part, table)
        sheet = as_table(path, sheet=table.sheet, expected=self._columns.spellings)
        self.notices += sheet.notices
        top = sheet.get_line(0) - 1 if len(sheet) else 1
        names = [sheet.repeated.get(name, name) for name in sheet.frame.columns]
        header = self._parse_header(
            [Source(t, Place(path, top, n)) for n, t in enumerate(names, 1)]
        )
        for index, values in enumerate(sheet.frame.iter_rows()):
            place = Place(path, sheet.get_line(index))
            if sheet.overlong is not None and sheet.overlong[index]:
                hint = _("put a cell that holds a comma in quotes")
                self._problems.append(Problem(_("this row has too many cells"), place, hint))
                continue
            cells = [
                Source((to_text(cell) or "").strip(), replace(place, column=n), exact=False)
                for n, cell in enumerate(values, 1)
            ]
            yield self._build_row(place, header, cells)

    def read_cells(self, lines: Sequence[Sequence[Source]]) -> list[Row]:
        """Return the rows of `lines`, the first of which names the columns."""
        header = self._parse_header(lines[0])
        return [self._build_row(cells[0].origin, header, cells) for cells in lines[1:]]

    def _parse_header(self, titles: Sequence[Source], *, complete: bool = True) -> list[int | str]:
        """Return, for each title, the index of its column or its kind of annotation."""
        header: list[int | str] = []
        problems = []
        for title in titles:
            column: int | str | None = self._columns.get(title.text)
            column = ANNOTATION_COLUMNS.get(fold(title.text)) if column is None else column
            if column is None:
                hint = suggest_name(title.text, self._columns.spellings, [*self._titles, "note"])
                message = _("this table has no column {name}", name=title.text)
                problems.append(Problem(message, title.origin, hint))
            elif column in header:
                problems.append(Problem(_("{key} is given twice", key=title.text), title.origin))
            else:
                header.append(column)
        missing = [title for index, title in enumerate(self._titles) if index not in header]
        if complete and (not header or (missing and not problems)):
            message = _("the first line must name every column: {names}", names=listing(missing))
            problems = [
                Problem(message, titles[0].origin if titles else self._part.document.locate())
            ]
        if problems:
            raise CasuistError(*problems)
        return header

    def _build_row(self, place: Place, header: Sequence[int | str], cells: Sequence[Source]) -> Row:
        if len(cells) != len(header):
            message = _("this row has {found} cells, not {due}", found=len(cells), due=len(header))
            hint = _("give one for each of: {names}", names=listing(self._titles))
            raise create_error(message, place, hint)
        by_column = dict(zip(header, cells, strict=True))
        metadata = {key: cell.text for key, cell in by_column.items() if isinstance(key, str)}
        return Row(place, [by_column.get(n) for n in range(len(self._titles))], **metadata)


def check_row_source(part: TableDocument, table: TableSchema) -> None:
    place = part.document.locate
    if table.file and table.rows is not None:
        raise create_error(_("give either `rows` or `file`, not both"), place("file", of_key=True))
    if table.sheet is not None and not table.file:
        raise create_error(_("`sheet` requires `file`"), place("sheet", of_key=True))


def find_sheet_file(part: TableDocument, table: TableSchema) -> Path:
    document = part.document
    path = resolve_within(document.path.parent, table.file, document.locate("file"))
    if not path.is_file():
        hint = _("give its path from the folder of this YAML file")
        message = _("there is no file {name}", name=table.file)
        raise create_error(message, document.locate("file"), hint)
    return path


def read_yaml_cell(part: TableDocument, raw: Any, *keys: Key) -> Source:
    if raw is None or isinstance(raw, str):
        return part.locate_text(raw or "", *keys)
    if not (isinstance(raw, list) and all(isinstance(item, str) for item in raw)):
        place = part.document.locate(*keys)
        raise create_error(_("a cell must be plain text"), place, _("put it in quotes"))
    # YAML parsed [1..5] or [a, b] as a sequence.
    items = [part.locate_text(item, *keys, n).text for n, item in enumerate(raw)]
    return Source(f"[{', '.join(items)}]", part.document.locate(*keys), exact=False)


def iter_barred_lines(part: TableDocument, text: str) -> Iterator[tuple[Place, list[Source]]]:
    """Yield the location and the cells of each line of `rows` that has content."""
    start = part.document.locate("rows")
    for index, line in enumerate(text.splitlines(), start.line + 1):
        if not line.strip() or line.lstrip().startswith("#") or _RULED_LINE.fullmatch(line):
            continue
        margin = max("".join(part.lines[index - 1 : index]).find(line), 0)
        place = Place(start.file, index, margin + 1, len(line))
        yield place, list(_split_line(line, place))


def _split_line(line: str, place: Place) -> Iterator[Source]:
    column = place.column
    for cell in _BAR.split(line):
        text = cell.strip()
        yield Source(text, replace(place, column=column + cell.find(text), width=len(text) or 1))
        column += len(cell) + 1
