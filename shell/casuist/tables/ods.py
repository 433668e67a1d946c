"""Reading OpenDocument spreadsheets.

Calamine decodes the text cells. One streaming pass with expat collects the rest, as for xlsx. It
runs first, since calamine expands every repeated row and column as soon as it opens the file.
"""

import zipfile
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import fastexcel
import polars as pl

from casuist.tables.number_formats import format_iso_value
from casuist.tables.worksheets import (
    NUMBER_SCHEMA,
    Cell,
    CellRange,
    Worksheet,
    check_cell_count,
    load_texts,
)

_CELL_TAGS = ("table-cell", "covered-table-cell")
_DATA_STYLE_TAGS = ("number-style", "percentage-style", "time-style")
_ERROR_PREFIXES = ("#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", "Err:")
_EXTENSION_NAMESPACE = "urn:org:documentfoundation:names:experimental:calc"
_MAX_COLUMNS = 16_384


class OdsWorkbook:
    """An open ods package."""

    def __init__(self, path: Path, archive: zipfile.ZipFile) -> None:
        scanner = _Scanner(path)
        for part in ("styles.xml", "content.xml"):
            if part in archive.namelist():
                parser = expat.ParserCreate(namespace_separator=" ")
                parser.StartElementHandler = scanner.handle_start
                parser.EndElementHandler = scanner.handle_end
                parser.CharacterDataHandler = scanner.handle_text
                with archive.open(part) as file:
                    parser.ParseFile(file)
        self._sheets = scanner.sheets
        self.sheet_names = list(self._sheets)
        self._reader = fastexcel.read_excel(path.read_bytes())

    def read_sheet(self, name: str) -> Worksheet:
        load_texts(self._sheets[name], self._reader)
        return self._sheets[name]


class _Scanner:
    """Expat handlers that build a tree for one style or one cell at a time."""

    def __init__(self, path: Path) -> None:
        self.sheets: dict[str, Worksheet] = {}
        self._path = path
        self._builder = TreeBuilder()
        self._depth = 0
        self._cell_styles: dict[str, Element] = {}
        self._data_styles: dict[str, Element] = {}
        self._format_codes: list[str] = []
        self._style_indices: dict[tuple[str, bool], int] = {}
        self._cell_count = self._earlier_cell_count = 0
        self._rows: range
        self._reset_sheet("")

    def handle_start(self, name: str, qualified_attributes: dict[str, str]) -> None:
        tag = _strip_namespace(name)
        attributes = {_strip_namespace(key): value for key, value in qualified_attributes.items()}
        if self._depth or tag in (*_CELL_TAGS, *_DATA_STYLE_TAGS, "style"):
            if not self._depth:
                self._builder = TreeBuilder()
            self._builder.start(tag, attributes)
            self._depth += 1
        elif tag == "table":
            self._reset_sheet(attributes.get("name", ""))
        elif tag == "table-column":
            count = int(attributes.get("number-columns-repeated", 1))
            count = min(count, _MAX_COLUMNS - len(self._column_styles))
            self._column_styles += [attributes.get("default-cell-style-name", "")] * count
        elif tag == "table-row":
            count = int(attributes.get("number-rows-repeated", 1))
            self._rows, self._column = range(self._rows.stop, self._rows.stop + count), 0
            self._row_style = attributes.get("default-cell-style-name", "")
            if attributes.get("visibility", "visible") != "visible":
                self._sheet.hidden_rows.append(self._rows)

    def handle_text(self, text: str) -> None:
        if self._depth:
            self._builder.data(text)

    def handle_end(self, name: str) -> None:
        tag = _strip_namespace(name)
        if self._depth:
            element = self._builder.end(tag)
            self._depth -= 1
            if not self._depth and tag in _CELL_TAGS:
                self._add_cell(element)
            elif not self._depth:
                styles = self._cell_styles if tag == "style" else self._data_styles
                styles[element.get("name", "")] = element
        elif tag == "table" and self._sheet.name:
            self._sheet.numbers = pl.DataFrame(self._numbers, NUMBER_SCHEMA, orient="row")
            self.sheets[self._sheet.name] = self._sheet

    def _reset_sheet(self, name: str) -> None:
        self._earlier_cell_count, self._cell_count = self._earlier_cell_count + self._cell_count, 0
        self._sheet = Worksheet(name, format_codes=self._format_codes)
        self._numbers: list[tuple[int, int, int, str]] = []
        self._column_styles: list[str] = []
        self._rows, self._column, self._width, self._row_style = range(0), 0, 0, ""

    def _add_cell(self, element: Element) -> None:
        start = self._column
        self._column += int(element.get("number-columns-repeated", 1))
        sheet, top = self._sheet, self._rows.start
        height, width = (int(element.get(f"number-{n}-spanned", 1)) for n in ("rows", "columns"))
        if height * width > 1:
            sheet.merged_ranges.append(CellRange(top, start, top + height - 1, start + width - 1))
        text = "\n".join("".join(paragraph.itertext()) for paragraph in element.iterfind("p"))
        if not (text or _has_value(element) or {"value-type", "formula"} & element.attrib.keys()):
            return
        self._width = max(self._width, self._column)
        self._cell_count = self._rows.stop * self._width
        # Calamine loads all sheets at once, so they share the limit.
        check_cell_count(self._earlier_cell_count + self._cell_count, self._path, sheet.name)
        cells = [(row, column) for row in self._rows for column in range(start, self._column)]
        has_formula = "formula" in element.attrib
        if element.get("extended-value-type") == "error" or (
            has_formula and text.startswith(_ERROR_PREFIXES)
        ):
            sheet.errors |= dict.fromkeys(cells, text or "#VALUE!")
        elif value := element.get("value"):
            self._numbers += [
                (*cell, self._get_style_index(element, cell), value) for cell in cells
            ]
        elif value := element.get("date-value") or element.get("time-value"):
            for cell in cells:
                code = self._format_codes[self._get_style_index(element, cell)]
                sheet.literal_texts[cell] = format_iso_value(value, code)
        elif has_formula and element.find("p") is None and not _has_value(element):
            sheet.uncalculated += cells
        elif text and not _has_value(element) and element.get("value-type") != "string":
            sheet.literal_texts |= dict.fromkeys(cells, text)  # Calamine skips untyped text.

    def _get_style_index(self, element: Element, cell: Cell) -> int:
        column_style = self._column_styles[cell[1]] if cell[1] < len(self._column_styles) else ""
        name = element.get("style-name") or self._row_style or column_style
        key = (name, element.get("value-type") == "percentage")
        if key not in self._style_indices:
            self._style_indices[key] = len(self._format_codes)
            self._format_codes.append("0%" if key[1] else self._resolve_format_code(name))
        return self._style_indices[key]

    def _resolve_format_code(self, style_name: str) -> str:
        """Return the format code equivalent to the data style that a cell style has or inherits."""
        visited = set()
        while style_name in self._cell_styles and style_name not in visited:
            visited.add(style_name)
            style = self._cell_styles[style_name]
            if data_style_name := style.get("data-style-name"):
                return ";".join(self._list_sections(data_style_name))
            style_name = style.get("parent-style-name", "")
        return ""

    def _list_sections(self, data_style_name: str) -> Iterator[str]:
        if (style := self._data_styles.get(data_style_name)) is not None:
            for branch in style.iterfind("map"):
                with suppress(KeyError):
                    section = _convert_data_style(
                        self._data_styles[branch.attrib["apply-style-name"]]
                    )
                    condition = branch.attrib["condition"].removeprefix("value()")
                    yield f"[{condition.replace('!=', '<>')}]{section}"
            yield _convert_data_style(style)


def _has_value(element: Element) -> bool:
    return any(key.endswith("value") for key in element.attrib)


def _convert_data_style(style: Element) -> str:
    """Return one section of a format code."""
    code = "%" if style.tag == "percentage-style" else ""
    for part in style:
        if part.tag == "text":
            code += "".join(f"\\{character}" for character in part.text or "")
        elif part.tag == "number":
            digits = ["0"] * min(int(part.get("min-integer-digits", 1)), 100) or ["#"]
            for embedded in part.iterfind("embedded-text"):
                index = max(len(digits) - 1 - int(embedded.get("position", 0)), 0)
                digits[index] += f'"{embedded.text or ""}"'
            code += "".join(digits) + (".0" if int(part.get("decimal-places", 0)) else "")
            code += "," if "display-factor" in part.attrib else ""
        elif part.tag in ("hours", "seconds"):
            code += part.tag[0]
    return code


@cache
def _strip_namespace(name: str) -> str:
    namespace, _separator, local_name = name.rpartition(" ")
    return f"extended-{local_name}" if namespace.startswith(_EXTENSION_NAMESPACE) else local_name
