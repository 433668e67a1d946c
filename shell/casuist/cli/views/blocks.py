"""Prints the blocks of a summary."""

from collections.abc import Iterable

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from casuist.cli.printing import make_table, print_problems, print_text, to_text
from casuist.diagnostics import Problem
from casuist.explanation.layout import Span
from casuist.summaries.blocks import BarChart, Block, DataTable, TextPlot

_STYLES = {
    "": "",
    "strong": "bold",
    "muted": "dim",
    "success": "bold green",
    "warning": "bold yellow",
    "error": "bold red",
}
_BAR_WIDTH = 30


def print_blocks(blocks: Iterable[Block]) -> None:
    """Print `blocks`. Errors go to standard error, and all else to standard output."""
    for block in blocks:
        if isinstance(block, DataTable | BarChart | TextPlot):
            print_text(f"\n{block.title}", "bold")
        match block:
            case Span():
                print_text(block.text, _STYLES[block.emphasis])
            case Problem():
                print_problems([block], errors=block.severity == "error")
            case DataTable():
                print_text(make_table(block.header, block.rows, left=block.label_column_count))
            case BarChart():
                width = max(cell_len(bar.label) for bar in block.bars)
                for label, fraction, value_text in block.bars:
                    bar = "#" * round(_BAR_WIDTH * fraction)
                    print_text(f"{set_cell_size(label, width)} |{bar} {value_text}")
            case TextPlot():
                for line in block.lines:
                    print_text(Text().join(to_text(s.text, _STYLES[s.emphasis]) for s in line))
