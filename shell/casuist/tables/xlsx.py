"""Reading Office Open XML workbooks, transitional or strict.

Calamine decodes the text cells. It does not report number formats, formulas, errors, merged ranges
or hidden rows, and its texts round numbers, so one streaming pass with expat collects those,
unless `plain_sheets.py` shows that there are none.
"""

import posixpath
import zipfile
from pathlib import Path
from string import digits
from typing import IO, Any
from xml.parsers import expat

import fastexcel
import polars as pl

from casuist.diagnostics import Place, create_error
from casuist.i18n import _
from casuist.tables.archives import parse_xml_part
from casuist.tables.number_formats import (
    BUILT_IN_FORMATS,
    format_iso_value,
    is_date_format,
    is_plain_format,
)
from casuist.tables.plain_sheets import load_plain_sheet, scan_plain_values
from casuist.tables.worksheets import (
    NUMBER_SCHEMA,
    Cell,
    CellRange,
    Worksheet,
    check_cell_count,
    format_reference,
    load_texts,
    parse_column,
)

_CHUNK_BYTES = 1_000_000
_TRUE = ("1", "true")
_CELL_SCHEMA = dict(NUMBER_SCHEMA, style=pl.String(), type=pl.String())
_SUPPORTED_ERRORS = {"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"}
"""Calamine does not load a sheet that has any other error value."""


class XlsxWorkbook:
    """An open xlsx package."""

    def __init__(self, path: Path, archive: zipfile.ZipFile) -> None:
        self._path, self._archive = path, archive
        workbook_part = self._read_relationships("")["officeDocument"]
        self._parts = self._read_relationships(workbook_part)
        root = parse_xml_part(archive, workbook_part)
        self._sheet_parts = {
            sheet.attrib["name"]: self._parts[value]
            for sheet in root.iterfind("{*}sheets/{*}sheet")
            for key, value in sheet.items()
            if key.endswith("}id") and value
        }
        self.sheet_names = list(self._sheet_parts)
        flags = {key for element in root for key, value in element.items() if value in _TRUE}
        self._is_1904 = "date1904" in flags
        self._has_placeholders = "fullCalcOnLoad" in flags
        self._format_codes = self._read_format_codes()
        # From bytes, so that the content decides the format and not the extension.
        self._reader = fastexcel.read_excel(path.read_bytes())

    def read_sheet(self, name: str) -> Worksheet:
        sheet = Worksheet(name, is_1904=self._is_1904, format_codes=self._format_codes)
        if all(is_plain_format(code) or is_date_format(code) for code in self._format_codes):
            with self._archive.open(self._sheet_parts[name]) as file:
                values = scan_plain_values(file)
            if values and load_plain_sheet(sheet, self._reader, values):
                return sheet
        self._parse_sheet(sheet)
        return sheet

    def _parse_sheet(self, sheet: Worksheet) -> None:
        with self._archive.open(self._sheet_parts[sheet.name]) as file:
            cells, formulas = _scan_sheet(file, sheet, self._path)
        positions = pl.concat([cells.select("row", "column"), formulas])
        row_count, column_count = positions.select(pl.all().max().fill_null(0) + 1).row(0)
        check_cell_count(row_count * column_count, self._path, sheet.name)
        value, cell_type = pl.col("value"), pl.col("type")
        cells = cells.with_columns(pl.col("style").cast(pl.Int64, strict=False).fill_null(0))
        sheet.numbers = cells.filter(cell_type == "n").drop("type")
        for row, column, _style, text, _type in cells.filter(cell_type == "e").iter_rows():
            sheet.errors[row, column] = text
        for row, column, style, text, _type in cells.filter(cell_type == "d", value != "").rows():
            sheet.literal_texts[row, column] = format_iso_value(text, self._format_codes[style])
        if formulas.height:
            # An empty string is a valid result, unless the workbook asks to be recalculated.
            has_result = (value != "") | cell_type.is_in(["str", "inlineStr"])
            if self._has_placeholders:
                has_result = ~value.is_in(["", "0", "0.0"]) | (cell_type == "inlineStr")
            results = cells.filter(has_result).select("row", "column")
            sheet.uncalculated = formulas.join(results, ["row", "column"], "anti").rows()
        self._check_errors(sheet)
        if cells.height and not sheet.texts:
            load_texts(sheet, self._reader)

    def _check_errors(self, sheet: Worksheet) -> None:
        for cell, text in sheet.errors.items():
            if text not in _SUPPORTED_ERRORS:
                cells = f"{format_reference(cell)} ({text})"
                message = _(
                    "sheet {sheet} has error values in cells {cells}", sheet=sheet.name, cells=cells
                )
                location = Place(self._path, cell[0] + 1, cell[1] + 1)
                raise create_error(message, location, _("correct the formulas, or clear the cells"))

    def _read_relationships(self, part: str) -> dict[str, str]:
        """Return the parts that `part` refers to, by relationship id and by relationship type."""
        directory, name = posixpath.split(part)
        root = parse_xml_part(self._archive, posixpath.join(directory, "_rels", f"{name}.rels"))
        part_names = {entry.lower().replace("\\", "/"): entry for entry in self._archive.namelist()}
        parts = {}
        for link in root:
            target = posixpath.normpath(posixpath.join(directory, link.attrib["Target"]))
            if entry := part_names.get(target.lstrip("/").lower()):
                parts[link.attrib["Id"]] = parts[posixpath.basename(link.attrib["Type"])] = entry
        return parts

    def _read_format_codes(self) -> list[str]:
        if "styles" not in self._parts:
            return [""]
        root = parse_xml_part(self._archive, self._parts["styles"])
        codes = BUILT_IN_FORMATS | {
            int(entry.attrib["numFmtId"]): entry.get("formatCode", "")
            for entry in root.iterfind("{*}numFmts/{*}numFmt")
        }
        styles = root.iterfind("{*}cellXfs/{*}xf")
        return [codes.get(int(style.get("numFmtId", 0)), "") for style in styles] or [""]


def _scan_sheet(file: IO[bytes], sheet: Worksheet, path: Path) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the cells that have a value and those with a formula; add the layout to `sheet`.

    The handler runs for every element, so it keeps its state in local variables, and takes a
    value at the next start tag to do without an end handler. A row or column style applies only
    to cells that are absent from the file: a cell without `s` has style 0.
    """
    fields: list[Any] = []
    characters: list[str] = []
    formulas: list[Cell] = []
    cell: dict[str, str] = {}
    row, column, row_digits = -1, -1, ""
    is_in_value = is_in_extension = False

    def handle_start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, row_digits, cell, is_in_value, is_in_extension
        if is_in_value:
            fields.extend((row, column, cell.get("s"), "".join(characters), cell.get("t", "n")))
            is_in_value = False
        if ":" in tag:
            tag = tag.partition(":")[2]
        if tag == "c":
            cell = attributes
            if reference := attributes.get("r"):
                letters = reference.rstrip(digits)
                column = parse_column(letters)
                if reference != letters + row_digits:
                    row_digits = reference[len(letters) :]
                    row = int(row_digits) - 1
            else:
                column += 1
        elif tag == "v" or tag == "is":
            characters.clear()
            is_in_value = True
        elif tag == "row":
            row, column = int(attributes.get("r", row + 2)) - 1, -1
            row_digits, is_in_extension = str(row + 1), False
            if attributes.get("hidden") in _TRUE:
                sheet.hidden_rows.append(range(row, row + 1))
        elif tag == "f" and attributes.get("t") == "array" and "ref" in attributes:
            top, left, bottom, right = _parse_range(attributes["ref"])
            cell_count = (bottom - top + 1) * (right - left + 1)
            check_cell_count(len(formulas) + cell_count, path, sheet.name)
            formulas.extend((r, c) for r in range(top, bottom + 1) for c in range(left, right + 1))
        elif tag == "f" and not is_in_extension:
            formulas.append((row, column))
        elif tag == "mergeCell":
            sheet.merged_ranges.append(_parse_range(attributes["ref"]))
        elif tag == "extLst":  # Extensions have elements named f that are not in a cell.
            is_in_extension = True

    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = handle_start
    parser.CharacterDataHandler = characters.append
    frames = []
    while chunk := file.read(_CHUNK_BYTES):
        parser.Parse(chunk)
        frames.append(_drain_fields(fields))
    parser.Parse(b"", True)
    handle_start("", {})  # Takes the last value.
    frames.append(_drain_fields(fields))
    cells = pl.concat(frames).with_columns(pl.col("value").str.strip_chars())
    return cells, pl.DataFrame(formulas, cells.select("row", "column").schema, orient="row")


def _drain_fields(fields: list[Any]) -> pl.DataFrame:
    """Move the flat list `fields` into a frame, which takes a fraction of the memory."""
    step = len(_CELL_SCHEMA)
    frame = pl.DataFrame([fields[i::step] for i in range(step)], _CELL_SCHEMA, orient="col")
    fields.clear()
    return frame


def _parse_range(reference: str) -> CellRange:
    bounds = []
    for corner in (reference.partition(":")[0], reference.rpartition(":")[2]):
        letters = corner.rstrip(digits)
        bounds += [int(corner[len(letters) :]) - 1, parse_column(letters)]
    return CellRange(*bounds)
