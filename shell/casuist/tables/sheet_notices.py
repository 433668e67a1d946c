"""Diagnostics for worksheet cells that are not read as the user may expect."""

import numpy as np

from casuist.diagnostics import Place, Problem
from casuist.i18n import _
from casuist.identifiers import listing
from casuist.tables.table import Table
from casuist.tables.worksheets import Cell, Worksheet, find_long_integers, format_reference


def create_notices(sheet: Worksheet, table: Table) -> list[Problem]:
    """Return the diagnostics for `sheet`, whose records are `table`."""
    notices = []

    def add_warning(message: str, cells: list[Cell], hint: str) -> None:
        row, column = min(cells)
        location = Place(table.path, row + 1, column + 1) if table.path else None
        notices.append(Problem(message, location, hint, "warning"))

    if cells := sheet.uncalculated:
        message = _(
            "sheet {sheet} has uncalculated formulas, which are read as unknown, in cells {cells}",
            sheet=sheet.name,
            cells=_list_references(cells),
        )
        add_warning(message, cells, _("open the workbook in Excel or WPS, and save it again"))
    if cells := sorted(sheet.errors):
        message = _(
            "sheet {sheet} has error values in cells {cells}",
            sheet=sheet.name,
            cells=listing(f"{format_reference(cell)} ({sheet.errors[cell]})" for cell in cells),
        )
        add_warning(message, cells, _("correct the formulas, or clear the cells"))
    if cells := find_long_integers(sheet):
        message = _(
            "sheet {sheet} has numbers of more than 15 digits, whose last digits may be lost, "
            "in cells {cells}",
            sheet=sheet.name,
            cells=_list_references(cells),
        )
        add_warning(message, cells, _("format identifiers as text, and enter them again"))
    if sheet.hidden_rows and table.lines is not None:
        is_hidden = np.zeros(len(table), bool)
        bounds = np.searchsorted(table.lines - 1, [(r.start, r.stop) for r in sheet.hidden_rows])
        for start, stop in bounds:
            is_hidden[start:stop] = True
        if len(indices := np.flatnonzero(is_hidden)):
            message = _(
                "sheet {sheet} has hidden rows, which are read like the others: {rows}",
                sheet=sheet.name,
                rows=listing(map(str, table.lines[indices])),
            )
            hint = _("to exclude them, delete them from the sheet")
            notices.append(Problem(message, table.get_place(indices[0]), hint, "warning"))
    return notices


def _list_references(cells: list[Cell]) -> str:
    return listing(map(format_reference, sorted(cells)))
