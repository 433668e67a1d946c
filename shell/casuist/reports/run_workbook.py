"""Renders the content of a run's report as an xlsx workbook that is ready to print and sign."""

import io
import math
from collections.abc import Sequence
from datetime import date
from typing import Any

import xlsxwriter
from rich.cells import cell_len

from casuist.i18n import _, current_language
from casuist.reports.run_content import ReportSection, RunContent
from casuist.reports.table import Cell, NumberFormat, ReportTable
from casuist.tables.formatted_sheets import (
    A4_PAPER,
    LINE_COLOR,
    LINE_POINTS,
    MAX_ROW_POINTS,
    PANEL_COLOR,
    count_lines,
    write_literal_text,
)

_ACCENT_COLOR = "#2F6690"
_ROW_POINTS = 18
_PORTRAIT_WIDTH, _LANDSCAPE_WIDTH = 92, 136
"""The printable width of an A4 page, in characters of the default font."""
_PORTRAIT_POINTS = 748
_MIN_COLUMN_WIDTH, _MAX_COLUMN_WIDTH = 8, 56
_SAMPLED_ROWS = 500
_MIN_PAGE_SCALE = 0.7
"""The summary is shrunk by up to this factor to keep the figures and signatures on one page."""
_SIGNIFICANT_DIGITS = 13
"""Computed amounts are rounded to this, which removes the error of unit conversions."""
_TABLE_CELL = {"border": 1, "border_color": LINE_COLOR}
_HEADER_CELL = {**_TABLE_CELL, "bold": True, "align": "center", "bg_color": PANEL_COLOR}


def render_workbook(content: RunContent) -> bytes:
    buffer = io.BytesIO()
    font = "Microsoft YaHei" if current_language() == "zh" else "Arial"
    defaults = {"font_name": font, "font_size": 10, "valign": "vcenter"}
    options = {"in_memory": True, "nan_inf_to_errors": True, "default_format_properties": defaults}
    with xlsxwriter.Workbook(buffer, options) as book:
        book.set_properties({"title": content.title})
        _write_summary(book, content)
        if content.records.rows:
            _write_list(book, content, content.records, content.printed_column_count)
        if content.subtotals:
            _write_list(book, content, content.subtotals, name=_("Subtotals"))
        for table in content.appendices:
            _write_list(book, content, table)
    return buffer.getvalue()


class _Sheet:
    """Appends blocks to a worksheet, from top to bottom."""

    def __init__(self, book: Any, name: str, widths: Sequence[float], printed_count: int) -> None:
        self.book, self.worksheet, self.row = book, book.add_worksheet(name), 0
        self._widths, self._printed_count = widths, printed_count
        self._formats: dict[tuple[tuple[str, Any], ...], Any] = {}
        self._heights: list[float] = []
        worksheet = self.worksheet
        for index, width in enumerate(widths):
            worksheet.set_column(index, index, width)
        worksheet.hide_gridlines(2)
        worksheet.set_paper(A4_PAPER)
        worksheet.set_margins(left=0.5, right=0.5, top=0.6, bottom=0.7)
        worksheet.center_horizontally()
        worksheet.fit_to_pages(1, 0)
        worksheet.set_footer("&C" + _("Page {page} of {count}", page="&P", count="&N"))
        if sum(widths[:printed_count]) > _PORTRAIT_WIDTH + 1:
            worksheet.set_landscape()

    def write_line(self, text: str, first_column: int = 0, **style: Any) -> None:
        """Write `text` across the printed columns, in a row as high as it needs."""
        self._write_merged(first_column, self._printed_count - 1, text, **style)
        scale = style.get("font_size", 10) / 10
        width = sum(self._widths[first_column : self._printed_count]) / scale
        self.end_row((count_lines(text, width) * LINE_POINTS + 4) * scale)

    def write_pair(self, label: str, value: str | float) -> None:
        self._write_cell(0, label, self._get_format(text_wrap=True, font_color="#59636E"))
        if isinstance(value, str):
            self.write_line(value, 1)
            return
        number_format = NumberFormat.fit([value]).spreadsheet_code
        self._write_merged(1, 2, value, bold=True, align="left", num_format=number_format)
        self.end_row(count_lines(label, self._widths[0]) * LINE_POINTS + 4)

    def write_table(self, table: ReportTable, *, separates_total: bool = False) -> None:
        """`separates_total` puts a thin row above the total, which keeps it out of a filter."""
        self._write_row(
            table.header, [self._get_format(text_wrap=True, **_HEADER_CELL)] * len(table.header)
        )
        styles = [_get_column_style(table, index) for index in range(len(table.header))]
        for index in range(self._printed_count, len(styles)):
            styles[index]["text_wrap"] = False
        formats = [self._get_format(**style) for style in styles]
        for row in table.rows:
            self._write_row(_round_amounts(table, row), formats)
        if table.total:
            if separates_total:
                self.end_row(3)
            total_formats = [self._get_format(**style, bold=True) for style in styles]
            self._write_row(_round_amounts(table, table.total), total_formats)
        for note in table.notes:
            self.write_line(note, font_color="#59636E")

    def write_chart(self, section: ReportSection, header_row: int) -> None:
        """Insert a chart of the table whose header is in `header_row`."""
        name, column = self.worksheet.name, section.chart_column
        first, last = header_row + 1, header_row + len(section.table.rows)
        font = {"size": 9, "name": self.book.formats[0].font_name}
        chart = self.book.add_chart({"type": "column" if section.is_histogram else "bar"})
        # Names are cell references, since XlsxWriter takes a text such as "=A1" for a formula.
        chart.add_series(
            {
                "name": [name, header_row, column],
                "categories": [name, first, 0, last, 0],
                "values": [name, first, column, last, column],
                "fill": {"color": _ACCENT_COLOR},
                "gap": 8 if section.is_histogram else 50,
                "data_labels": {"value": True, "font": font},
            }
        )
        chart.set_title({"name": [name, header_row, column], "name_font": {**font, "size": 10}})
        chart.set_legend({"none": True})
        categories = {"num_font": font, "reverse": not section.is_histogram}
        if section.is_histogram:
            categories |= {"name": [name, header_row, 0], "name_font": font}
        values = {"visible": False, "min": 0, "major_gridlines": {"visible": False}}
        chart.set_x_axis(categories if section.is_histogram else values)
        chart.set_y_axis(values if section.is_histogram else categories)
        chart.set_chartarea({"border": {"none": True}})
        points = _get_chart_points(section)
        chart.set_size({"width": sum(self._widths) * 7, "height": points * 4 / 3})
        self.worksheet.insert_chart(self.row, 0, chart, {"description": section.table.title})
        for _row in range(math.ceil(points / _ROW_POINTS)):
            self.end_row()

    def write_signatures(self, labels: Sequence[str]) -> None:
        self.end_row()
        for label in labels:
            blank = "_" * 24
            text = _("{label}: {text}", label=label, text=blank)
            self._write_merged(
                0,
                self._printed_count - 1,
                f"{text}      " + _("{label}: {text}", label=_("Date"), text=blank),
                valign="bottom",
                align="right",
            )
            self.end_row(28)

    def end_row(self, points: float = _ROW_POINTS) -> None:
        self._heights.append(min(points, MAX_ROW_POINTS))
        self.worksheet.set_row(self.row, self._heights[-1])
        self.row += 1

    def set_print_area(self) -> None:
        self.worksheet.print_area(0, 0, self.row - 1, self._printed_count - 1)

    def break_pages(self, block_starts: Sequence[int]) -> None:
        """Fit the sheet on one page, or else break before each block that would be split."""
        breaks, used_points = [], 0.0
        page_points = _PORTRAIT_POINTS * max(sum(self._widths) / _PORTRAIT_WIDTH, 1)
        if sum(self._heights) * _MIN_PAGE_SCALE <= _PORTRAIT_POINTS:
            self.worksheet.fit_to_pages(1, 1)
            return
        for start, stop in zip(block_starts, [*block_starts[1:], self.row], strict=True):
            points = sum(self._heights[start:stop])
            if used_points and used_points + points > page_points:
                breaks.append(start)
                used_points = 0
            used_points += points
        self.worksheet.set_h_pagebreaks(breaks)

    def _get_format(self, **style: Any) -> Any:
        if (key := tuple(sorted(style.items()))) not in self._formats:
            self._formats[key] = self.book.add_format(style)
        return self._formats[key]

    def _write_merged(self, first: int, last: int, cell: Cell, **style: Any) -> None:
        cell_format = self._get_format(text_wrap=True, **style)
        if last > first:
            self.worksheet.merge_range(self.row, first, self.row, last, "", cell_format)
        self._write_cell(first, cell, cell_format)

    def _write_row(self, cells: Sequence[Cell], formats: Sequence[Any]) -> None:
        line_count = 1
        for index, (cell, cell_format) in enumerate(zip(cells, formats, strict=True)):
            self._write_cell(index, cell, cell_format)
            if cell_format.text_wrap and isinstance(cell, str):
                line_count = max(line_count, count_lines(cell, self._widths[index]))
        self.end_row(line_count * LINE_POINTS + 4)

    def _write_cell(self, column: int, cell: Cell, cell_format: Any) -> None:
        if cell is None or cell == "":
            self.worksheet.write_blank(self.row, column, None, cell_format)
        elif isinstance(cell, str):
            write_literal_text(self.worksheet, self.row, column, cell, cell_format)
        elif isinstance(cell, date):
            self.worksheet.write_datetime(self.row, column, cell, cell_format)
        else:
            self.worksheet.write_number(self.row, column, cell, cell_format)


def _write_summary(book: Any, content: RunContent) -> None:
    count = max(4, *(len(section.table.header) for section in content.sections), 0)
    label_width = 26
    widths = [label_width, *[max((_PORTRAIT_WIDTH - label_width) / (count - 1), 12)] * (count - 1)]
    sheet = _Sheet(book, _("Summary"), widths, count)
    sheet.worksheet.set_portrait()
    sheet.write_line(content.title, bold=True, font_size=16, align="center")
    for label, text in content.details:
        sheet.write_pair(label, text)
    for label, number in content.key_figures:
        sheet.write_pair(label, number)
    if content.headline:
        sheet.write_line(content.headline, bold=True, bg_color=PANEL_COLOR)
    block_starts = [0]
    for section in content.sections:
        block_starts.append(sheet.row)
        sheet.end_row(8)
        sheet.write_line(section.table.title, bold=True, font_size=12)
        header_row = sheet.row
        sheet.write_table(section.table)
        if section.chart_column:
            block_starts.append(sheet.row)
            sheet.write_chart(section, header_row)
    block_starts.append(sheet.row)
    sheet.end_row(8)
    for note in content.notes:
        sheet.write_line(note)
    sheet.write_signatures(content.signature_labels)
    sheet.set_print_area()
    sheet.break_pages(block_starts)


def _write_list(
    book: Any,
    content: RunContent,
    table: ReportTable,
    printed_count: int | None = None,
    name: str | None = None,
) -> None:
    """Write `table` on a sheet of its own, with its header frozen and repeated on each page."""
    count = printed_count or len(table.header)
    widths = _measure_columns(table, count)
    sheet = _Sheet(book, name or table.title, widths, count)
    title = _("{name} · {title}", name=content.title, title=table.title)
    sheet.write_line(title, bold=True, font_size=13, align="left")
    sheet.write_table(table, separates_total=True)
    sheet.worksheet.freeze_panes(2, 2 if count < len(widths) else 0)
    sheet.worksheet.repeat_rows(0, 1)
    sheet.worksheet.autofilter(1, 0, 1 + len(table.rows), len(widths) - 1)
    sheet.set_print_area()


def _measure_columns(table: ReportTable, printed_count: int) -> list[float]:
    """Return column widths that fit the cells. Long texts wrap to keep the page readable."""
    widths: list[float] = []
    for heading, *texts in zip(table.header, *table.format_rows(_SAMPLED_ROWS), strict=True):
        # A heading may take two lines, but breaks only at a space or a parenthesis.
        words = heading.replace("（", " （").split()
        width = max(*map(cell_len, [*words, *texts]), cell_len(heading) / 2)
        widths.append(min(max(width + 4, _MIN_COLUMN_WIDTH), _MAX_COLUMN_WIDTH))
    printed = widths[:printed_count]
    widest, total = printed.index(max(printed)), sum(printed)
    if max(printed) == _MAX_COLUMN_WIDTH and total > _PORTRAIT_WIDTH:
        widths[widest] = max(_MAX_COLUMN_WIDTH + _LANDSCAPE_WIDTH - total, 40)
    elif total < _PORTRAIT_WIDTH:
        widths[:printed_count] = [width * _PORTRAIT_WIDTH / total for width in printed]
    return widths


def _round_amounts(table: ReportTable, row: Sequence[Cell]) -> list[Cell]:
    return [
        float(f"{cell:.{_SIGNIFICANT_DIGITS}g}")
        if isinstance(cell, float) and index not in table.unrounded_columns
        else cell
        for index, cell in enumerate(row)
    ]


def _get_column_style(table: ReportTable, index: int) -> dict[str, Any]:
    if number_format := table.number_formats[index]:
        return {**_TABLE_CELL, "num_format": f"{number_format.spreadsheet_code}_)"}
    if any(isinstance(row[index], date) for row in table.rows):
        return {**_TABLE_CELL, "num_format": "yyyy-mm-dd"}
    return {**_TABLE_CELL, "text_wrap": True, "align": "left", "indent": 1}


def _get_chart_points(section: ReportSection) -> int:
    return (
        198
        if section.is_histogram
        else min(54 + _ROW_POINTS * max(len(section.table.rows), 3), 600)
    )
