"""Reads the workbook whose entries replace the rows of tables and the values of settings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from casuist.diagnostics import CasuistError, Place, Problem, create_error
from casuist.i18n import Label, _
from casuist.identifiers import fold, suggest_name
from casuist.rules.decision_tables.bands import Boundary, resolve_bands
from casuist.rules.decision_tables.grids import Row
from casuist.rules.dsl.parser import parse_formula
from casuist.rules.parse_result import ParseResult
from casuist.rules.settings import Period
from casuist.rules.syntax import Source, SyntaxNode
from casuist.vocabulary.attributes import NO, YES

# The keys in a sheet's first column. They are part of the format, and are read in both languages.
INSTRUCTIONS_KEY = Label("Instructions", "填写说明")
TABLE_KEY = Label("Table", "表名")
SOURCE_KEY = Label("Source", "依据")
BOUNDARY_KEY = Label("A value on an edge is in the", "界限值归入")
SETTING_KEY = Label("Setting", "设定项")
BOUNDARIES: dict[Boundary, Label] = {
    "upper": Label("higher band", "数值较大的一档"),
    "lower": Label("lower band", "数值较小的一档"),
}
_SETTING_COLUMN_COUNT = 5
"""The title, the entered value, its source, the value in the rule files, and the name."""

_Line = list[Source]


@dataclass(frozen=True)
class TableSheet:
    """The entries of one table. The first of `lines` is the header."""

    name: Source
    source: str
    boundary: Boundary | None
    boundary_location: Place
    lines: list[_Line]

    def resolve_rows(self, rows: Sequence[Row], input_count: int) -> list[Row]:
        """Return `rows` with printed bands, such as `15～20`, rewritten as explicit ranges."""
        columns = [[cell for row in rows if (cell := row.cells[n])] for n in range(input_count)]
        try:
            resolved = [resolve_bands(cells, self.boundary) for cells in columns]
        except CasuistError as error:
            hint = _(
                "fill in “{key}”, in row {row}", key=BOUNDARY_KEY, row=self.boundary_location.line
            )
            raise CasuistError(*(replace(p, hint=hint) for p in error.problems)) from None
        return [
            replace(row, cells=[*inputs, *row.cells[input_count:]])
            for row, *inputs in zip(rows, *resolved, strict=True)
        ]


class LocalWorkbook:
    """The entries of the workbook at `path`. Its errors and notices are added to `parsed`."""

    def __init__(self, path: Path, parsed: ParseResult) -> None:
        from casuist.tables.cell_grids import read_all_grids

        self._parsed = parsed
        self.sheets: dict[str, TableSheet] = {}
        """The filled-in sheets by table name, until a table takes its own."""
        self._settings: list[tuple[_Line, Source]] = []
        for sheet_name, grid in read_all_grids(path).items():
            # `Place` has no field for a sheet, so the file is written as in a cell reference.
            file = Path(f"{path}[{sheet_name}]")
            lines = [
                [
                    Source(" ".join(text.split()), Place(file, line, column), exact=False)
                    for column, text in enumerate([*row, *[""] * _SETTING_COLUMN_COUNT], 1)
                ]
                for line, row in enumerate(grid.rows, 1)
            ]
            try:
                self._read_sheet(lines, Place(file))
            except CasuistError as error:
                parsed.problems += error.problems

    def apply_settings(self) -> None:
        """Replace the values of the settings that were entered, in all their periods."""
        for line, default_source in self._settings:
            try:
                self._apply_setting(line, default_source)
            except CasuistError as error:
                self._parsed.problems += error.problems

    def report_unused_sheets(self) -> None:
        """Add an error for each filled-in sheet that no table took."""
        names = [layout.name for layout in self._parsed.layouts]
        for name, sheet in self.sheets.items():
            if name not in self._parsed.invalid_names:
                message = _("the rules have no table {name}", name=name)
                hint = suggest_name(name, names, names)
                self._parsed.problems.append(Problem(message, sheet.name.origin, hint))

    def _read_sheet(self, lines: list[_Line], location: Place) -> None:
        source = _find_value(lines, SOURCE_KEY) or Source("", location, exact=False)
        if (start := _find_line(lines, SETTING_KEY)) is not None:
            self._settings += [(line, source) for line in lines[start + 1 :] if line[1].text]
        elif (name := _find_value(lines, TABLE_KEY)) and (
            start := _find_line(lines, BOUNDARY_KEY)
        ) is not None:
            body = _select_entries(lines[start + 1 :])
            if not body:
                return
            if name.text in self.sheets:
                raise create_error(_("{key} is given twice", key=name.text), name.origin)
            boundary = lines[start][1]
            self.sheets[name.text] = TableSheet(
                name, _require_source(source), _parse_boundary(boundary), boundary.origin, body
            )
        elif _find_line(lines, INSTRUCTIONS_KEY) is None:
            message = _("this sheet is ignored, since it lacks the first rows of a table's sheet")
            self._parsed.notices.append(Problem(message, location, severity="warning"))

    def _apply_setting(self, line: _Line, default_source: Source) -> None:
        _title, value, source, _old_value, name = line[:_SETTING_COLUMN_COUNT]
        periods = self._parsed.periods
        indices = [n for n, period in enumerate(periods) if period.rule.name == name.text]
        if not indices:
            names = [period.rule.name for period in periods]
            message = _("the rules have no setting {name}", name=name.text)
            raise create_error(message, name.origin, suggest_name(name.text, names, names))
        if any(periods[index].rule.place.file == value.origin.file for index in indices):
            raise create_error(_("{key} is given twice", key=name.text), name.origin)
        node, text = (
            parse_formula(value),
            _require_source(source if source.text else default_source),
        )
        for index in indices:
            periods[index] = _replace_value(periods[index], node, text)


def is_yes_no(text: str) -> bool:
    return fold(text) in {
        fold(s) for value in (YES, NO) for s in (value.name, *value.label.spellings)
    }


def _is_number(node: SyntaxNode) -> bool:
    return ([part.kind for part in node.parts] or [node.kind]) in (["NUMBER"], ["minus", "NUMBER"])


def _replace_value(period: Period, value: SyntaxNode, source: str) -> Period:
    [action] = period.rule.actions
    *head, old_value = action.parts
    if _is_number(old_value) and not _is_number(value):
        raise value.create_error(_("this setting takes a number, not {text}", text=value.text))
    if is_yes_no(old_value.text) and not is_yes_no(value.text):
        raise value.create_error(_("this setting takes yes or no, not {text}", text=value.text))
    actions = [action.create_node("let", *head, value)]
    return replace(
        period, rule=replace(period.rule, actions=actions, source=source, place=value.place)
    )


def _select_entries(lines: list[_Line]) -> list[_Line]:
    """Return the header and the rows with entries, or nothing if no row has a result.

    The columns end at the first blank header cell. The examples are to the right of it.
    """
    header, *body = [line for line in lines if any(cell.text for cell in line)] or [[]]
    width = next((index for index, cell in enumerate(header) if not cell.text), 0)
    rows = [line[:width] for line in body if any(cell.text for cell in line[:width])]
    if not any(cell.text for row in rows for cell in row[1:]):
        return []
    if blanks := [cell for row in rows for cell in row if not cell.text]:
        hint = _("fill it in, or clear the whole row")
        raise CasuistError(*(Problem(_("this cell is blank"), c.origin, hint) for c in blanks))
    return [header[:width], *rows]


def _find_line(lines: Sequence[_Line], key: Label) -> int | None:
    spellings = set(map(fold, key.spellings))
    return next((n for n, line in enumerate(lines) if fold(line[0].text) in spellings), None)


def _find_value(lines: Sequence[_Line], key: Label) -> Source | None:
    index = _find_line(lines, key)
    return None if index is None else lines[index][1]


def _require_source(cell: Source) -> str:
    if not cell.text:
        hint = _("name the document that the entries come from; advice cites it")
        raise create_error(_("the source is blank"), cell.origin, hint)
    return cell.text


def _parse_boundary(cell: Source) -> Boundary | None:
    for boundary, label in BOUNDARIES.items():
        if fold(cell.text) in map(fold, label.spellings):
            return boundary
    if cell.text:
        choices = _(" or ").join(map(str, BOUNDARIES.values()))
        raise create_error(_("this cell takes {choices}", choices=choices), cell.origin)
    return None
