"""What the workbooks that are laid out with XlsxWriter share: colours, row heights and text."""

import math
from typing import Any

from rich.cells import cell_len

A4_PAPER = 9
PANEL_COLOR, LINE_COLOR, ENTRY_COLOR = "#E8EEF4", "#A9B4BF", "#FFF9DB"
LINE_POINTS, MAX_ROW_POINTS = 14, 409
"""The height of a line of 10-point text, and Excel's limit on the height of a row."""


def write_literal_text(sheet: Any, row: int, column: int, text: str, style: Any) -> None:
    """Write `text` to an XlsxWriter `sheet` as a string, never as a formula, link or markup."""
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter takes such a string for its own markup, and would copy it unescaped.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], *filter(None, [style]))
    else:
        sheet.write_string(row, column, text, style)


def count_lines(text: str, width: float) -> int:
    """Estimate the wrapped lines of `text`; a spreadsheet does not fit merged rows by itself."""
    return sum(math.ceil(cell_len(line) / max(width - 2, 1)) or 1 for line in text.split("\n"))
