"""Reads a two-way table, whose inputs head its rows and columns, as one row for each result."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from casuist.diagnostics import Place, Problem, create_error
from casuist.i18n import _
from casuist.identifiers import fold
from casuist.rules.decision_tables.bands import is_band, resolve_bands
from casuist.rules.decision_tables.cells import WILDCARDS
from casuist.rules.decision_tables.grids import (
    ANNOTATION_COLUMNS,
    Row,
    check_row_source,
    find_sheet_file,
    iter_barred_lines,
    read_yaml_cell,
)
from casuist.rules.decision_tables.schema import TableDocument, TableSchema
from casuist.rules.syntax import Source
from casuist.vocabulary.attributes import Attribute
from casuist.vocabulary.units import is_unit, same_unit

MAX_RESULTS = 20_000
_FOOTNOTE = re.compile(r"(?:注|备注|说明|资料来源|notes?\b|source\b|[*#†])", re.IGNORECASE)
_TITLE = re.compile(r"附?表\s*[\dA-Z一二三四五六七八九十]|table\b", re.IGNORECASE)
_NO_RESULT = ("—", "–", "－", "——", "/", "／")

_Line = list[Source]
"""The cells of a merged range are one object."""


@dataclass(frozen=True)
class Heading:
    """An input or the output, as a caption may name it."""

    spellings: Sequence[str]
    attribute: Attribute | None
    unit: str

    def find_unit(self, caption: str) -> str | None:
        """Return the unit that follows this name in `caption`, "" for none, or None if absent."""
        for spelling in self.spellings:
            name = rf"(?<![a-z\d_]){re.escape(spelling)}(?![a-z\d_])"
            if match := re.search(
                rf"{name}(?:\s*[(（/]\s*([^\s()（）\\]+))?", caption, re.IGNORECASE
            ):
                return match[1] if match[1] and is_unit(match[1]) else ""
        return None

    def is_test(self, text: str) -> bool:
        """Return whether `text` is certainly a header cell of this input, and so no caption."""
        if is_band(text) or fold(text) in WILDCARDS:
            return True
        words = re.split(r"\s*[,，、]\s*", text)
        return self.attribute is not None and all(map(self.attribute.value_names.get, words))


class TwoWayGrid:
    """`headings` describes the inputs `down`, then those `across`, and then the output."""

    def __init__(
        self, part: TableDocument, table: TableSchema, headings: Sequence[Heading]
    ) -> None:
        self._part, self._table, self._headings = part, table, headings
        self._stub_width, self._header_height = len(table.down), len(table.across)
        self.notices: list[Problem] = []

    def read_rows(self, problems: list[Problem]) -> list[Row]:
        lines = self._read_lines()
        annotations = self._extract_annotations(lines)
        header, body = self._split_lines(lines)
        width = self._stub_width
        if len(body) * (len(header[0]) - width) > MAX_RESULTS:
            message = _("this table has more than {count} results", count=MAX_RESULTS)
            raise create_error(message, body[0][0].origin)
        across = [[line[index] for line in header] for index in range(width, len(header[0]))]
        column_tests = self._resolve_header(across, self._headings[width:-1])
        row_tests = self._resolve_header([line[:width] for line in body], self._headings[:width])
        rows = []
        for row_number, (line, row_cells) in enumerate(zip(body, row_tests, strict=True), 1):
            for number, cell in enumerate(line[width:], 1):
                if not cell.text:
                    hint = _("repeat the result of a merged cell, or write - for no result")
                    problems.append(Problem(_("this cell is empty"), cell.origin, hint))
                result = replace(cell, text="-") if cell.text in _NO_RESULT else cell
                cells = [*row_cells, *column_tests[number - 1], result]
                rows.append(
                    Row(
                        cell.origin,
                        cells,
                        f"{row_number}.{number}",
                        **annotations.get(id(line), {}),
                    )
                )
        return rows

    def _read_lines(self) -> list[_Line]:
        """Return the lines that are not blank, padded to one width, without blank columns."""
        part, table = self._part, self._table
        check_row_source(part, table)
        if table.file:
            lines = self._read_file()
        elif isinstance(table.rows, str):
            lines = [cells for _place, cells in iter_barred_lines(part, table.rows)]
            if all(len(line) > 2 and not line[0].text and not line[-1].text for line in lines):
                lines = [line[1:-1] for line in lines]
        else:
            rows = table.rows if isinstance(table.rows, list) else []
            lines = [
                [read_yaml_cell(part, cell, "rows", index, n) for n, cell in enumerate(row)]
                if isinstance(row, list)
                else [read_yaml_cell(part, row, "rows", index)]
                for index, row in enumerate(rows)
            ]
        lines = [line for line in lines if any(cell.text for cell in line)]
        used = sorted({index for line in lines for index, cell in enumerate(line) if cell.text})
        return [
            [line[i] if i < len(line) else Source("", line[-1].origin, exact=False) for i in used]
            for line in lines
        ]

    def _read_file(self) -> list[_Line]:
        from casuist.tables.cell_grids import read_cell_grid

        path = find_sheet_file(self._part, self._table)
        grid = read_cell_grid(path, self._table.sheet)
        lines = [
            [
                Source(" ".join(text.split()), Place(path, line, column), exact=False)
                for column, text in enumerate(row, 1)
            ]
            for line, row in enumerate(grid.rows, 1)
        ]
        for top, left, bottom, right in grid.merged_ranges:
            for line in lines[top : bottom + 1]:
                for index in range(left, min(right + 1, len(line))):
                    line[index] = lines[top][left]
        return lines

    def _extract_annotations(self, lines: Sequence[_Line]) -> dict[int, dict[str, str]]:
        """Remove the last columns if they are `source` or `note`. Return their cells by line id."""
        annotations: dict[int, dict[str, str]] = {}
        while lines and len(lines[0]) > self._stub_width + 1:
            texts = [line[-1].text for line in lines if line[-1].text and line[-1] is not line[0]]
            if not texts or (key := ANNOTATION_COLUMNS.get(fold(texts[0]))) is None:
                break
            for line in lines:
                annotations.setdefault(id(line), {})[key] = line.pop().text
        return annotations

    def _split_lines(self, lines: Sequence[_Line]) -> tuple[list[_Line], list[_Line]]:
        """Return the header lines and the body, without titles, captions and footnotes."""
        header: list[_Line] = []
        body: list[_Line] = []
        for line in lines:
            texts = _list_distinct(line)
            is_title = len(texts) == 1 and texts[0] is line[0]
            if is_title and (_FOOTNOTE if body else _TITLE).match(line[0].text):
                continue
            if len(header) < self._header_height:
                if not self._read_captions(line, len(header), is_title=is_title):
                    header.append(line)
            elif body or not self._is_stub_caption(line):
                body.append(line)
        if not body or len(header[0]) <= self._stub_width:
            message = _(
                "two-way table {name} has no grid: it needs {count} header row(s), "
                "then rows of results",
                name=self._table.table,
                count=self._header_height,
            )
            raise create_error(message, self._part.document.locate("table"))
        return header, body

    def _read_captions(self, line: _Line, level: int, *, is_title: bool) -> bool:
        """Check the captions in `line`, and return whether it has no header cells of `level`."""
        heading = self._headings[self._stub_width + level]
        stubs, cells = _list_distinct(line[: self._stub_width]), line[self._stub_width :]
        texts = [cell for cell in _list_distinct(cells) if cell not in stubs]
        is_named = [self._check_units(cell) for cell in stubs]
        for cell in stubs:
            # The corner may be split by a diagonal, as in `height \ age`.
            self._check_orientation(cell, "".join(re.split(r"[\\＼]", cell.text)[1:]))
        if not texts:
            if is_title and not any(is_named):
                self._skip_line(line[0])
            return True
        if len(texts) > 1 or heading.is_test(texts[0].text):
            return False
        caption = texts[0]
        self._check_orientation(caption, caption.text)
        if not self._check_units(caption):
            if len(cells) == 1:
                return False
            self._skip_line(caption)
        return True

    def _check_orientation(self, cell: Source, caption: str) -> None:
        """Raise an error if `caption`, which is that of the columns, names an input `down`."""
        names = [heading for heading in self._headings if heading.find_unit(caption) is not None]
        if len(names) == 1 and names[0] in self._headings[: self._stub_width]:
            name = names[0].spellings[0]
            message = _("{name} heads the columns here, but is listed under `down`", name=name)
            raise create_error(message, cell.origin, _("swap `down` and `across`"))

    def _is_stub_caption(self, line: _Line) -> bool:
        """Return whether `line`, below the header, only names the inputs `down`."""
        is_bare = not any(cell.text for cell in line[self._stub_width :])
        return is_bare and any(list(map(self._check_units, _list_distinct(line))))

    def _check_units(self, caption: Source) -> bool:
        """Return whether `caption` names a heading. Raise an error if it states another unit."""
        units = [(heading, heading.find_unit(caption.text)) for heading in self._headings]
        for heading, unit in units:
            if unit and heading.unit and not same_unit(unit, heading.unit):
                message = _(
                    "the table gives {name} in {unit}, but its declared unit is {declared}",
                    name=heading.spellings[0],
                    unit=unit,
                    declared=heading.unit,
                )
                hint = _("write the unit in each cell, and remove it here")
                raise create_error(message, caption.origin, hint)
        return any(unit is not None for _heading, unit in units)

    def _skip_line(self, cell: Source) -> None:
        message = _("this line was skipped as a title: {text}", text=cell.text[:40])
        self.notices.append(Problem(message, cell.origin, severity="note"))

    def _resolve_header(self, paths: Sequence[_Line], headings: Sequence[Heading]) -> list[_Line]:
        """Return the input cells of each row or column, given its header cells, outermost first."""
        paths = list(_fill_blanks(paths))
        resolved: list[_Line] = [[] for _path in paths]
        for level, heading in enumerate(headings):
            groups: dict[tuple[str, ...], list[int]] = {}
            for index, path in enumerate(paths):
                groups.setdefault(tuple(cell.text for cell in path[:level]), []).append(index)
            for indices in groups.values():
                cells = [paths[index][level] for index in indices]
                if heading.attribute is None or heading.attribute.kind.is_numeric:
                    cells = resolve_bands(cells, self._table.boundary)
                for index, cell in zip(indices, cells, strict=True):
                    resolved[index].append(cell)
        return resolved


def _list_distinct(cells: Sequence[Source]) -> list[Source]:
    """Return the cells that are not blank, with a merged range counted once."""
    return [cell for cell, _run in groupby(cells) if cell.text]


def _fill_blanks(paths: Sequence[_Line]) -> Iterator[_Line]:
    """Yield `paths` with each blank or merged header cell replaced by what it stands for.

    A leading blank continues the previous row or column. A cell that is blank after a filled one,
    or merged with it, is not subdivided, and so matches any value.
    """
    previous: _Line = []
    for path in paths:
        first = next((level for level, cell in enumerate(path) if cell.text), None)
        if first is None or (first and not previous):
            raise create_error(_("this header cell is empty"), path[0].origin)
        previous = previous[:first] + [
            cell
            if cell.text and cell not in path[:level]
            else Source("-", cell.origin, exact=False)
            for level, cell in enumerate(path[first:], first)
        ]
        yield previous
