"""Spreadsheet writers for tests. They share no code with the readers."""

import zipfile
from datetime import date
from typing import NamedTuple


class Formatted(NamedTuple):
    value: object
    code: str


def iterate_cells(rows):
    """Yield row index, column index, value and format code of each cell that is not blank."""
    for row_index, row in enumerate(rows):
        for column_index, cell in enumerate(row):
            if isinstance(cell, Formatted):
                yield row_index, column_index, *cell
            elif cell is not None:
                code = "yyyy-mm-dd" if isinstance(cell, date) else "General"
                yield row_index, column_index, cell, code


def write_with_xlsxwriter(path, rows, **options):
    import xlsxwriter

    with xlsxwriter.Workbook(path, options) as book:
        sheet = book.add_worksheet("data")
        for row, column, value, code in iterate_cells(rows):
            sheet.write(row, column, value, book.add_format({"num_format": code}))
    return path


def write_with_openpyxl(path, rows, iso_dates=False):
    import openpyxl

    book = openpyxl.Workbook(iso_dates=iso_dates)
    book.active.title = "data"
    for row, column, value, code in iterate_cells(rows):
        book.active.cell(row + 1, column + 1, value).number_format = code
    book.save(path)
    return path


def write_with_xlwt(path, rows, edit=None):
    import xlwt

    book = xlwt.Workbook(style_compression=2)
    sheet = book.add_sheet("data", cell_overwrite_ok=True)
    for row, column, value, code in iterate_cells(rows):
        sheet.write(row, column, value, xlwt.easyxf(num_format_str=code))
    if edit:
        edit(sheet)
    book.save(path)
    return path


def write_with_odfpy(path, rows):
    """Write an ods file in which each `Formatted` cell is a percentage."""
    from odf import opendocument, table, text

    document, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="data")
    for row in rows:
        sheet.addElement(element := table.TableRow())
        for value in row:
            if isinstance(value, Formatted):
                cell = table.TableCell(valuetype="percentage", value=value.value)
            elif isinstance(value, date):
                cell = table.TableCell(valuetype="date", datevalue=value.isoformat())
            elif isinstance(value, str):
                cell = table.TableCell(valuetype="string")
                cell.addElement(text.P(text=value))
            elif value is None:
                cell = table.TableCell()
            else:
                cell = table.TableCell(valuetype="float", value=value)
            element.addElement(cell)
    document.spreadsheet.addElement(sheet)
    document.save(str(path))
    return path


def rewrite_parts(path, transform, prefix=""):
    """Apply `transform` to the text of each part of the archive whose name starts with `prefix`."""
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, transform(content) if name.startswith(prefix) else content)
    return path
