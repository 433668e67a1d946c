"""Terminal output. Users' text is printed literally, with no markup or control characters."""

import json
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

import typer
from rich import box
from rich.cells import cell_len
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from casuist.diagnostics import CasuistError, Place, Problem
from casuist.i18n import _
from casuist.identifiers import fold, printable
from casuist.storage.files import read_text

if TYPE_CHECKING:
    from casuist.reports.consultation import Section

_MAX_PROBLEMS = 50
_MAX_EXCERPT_WIDTH = 200
_COLOURS = {"error": "bold red", "warning": "bold yellow", "note": "bold"}


def console(*, errors: bool = False) -> Console:
    stream = sys.stderr if errors else sys.stdout
    # Do not wrap lines in a file or pipe: it makes them harder to search.
    width = None if stream.isatty() else 1000
    return Console(file=stream, markup=False, emoji=False, highlight=False, width=width)


def to_text(content: object, style: str = "") -> Text:
    return Text(printable(str(content)), style)


def print_text(
    content: str | RenderableType = "", style: str = "", *, errors: bool = False
) -> None:
    renderable = to_text(content, style) if isinstance(content, str) else content
    console(errors=errors).print(renderable, soft_wrap=isinstance(renderable, Text))


def make_table(header: Sequence[str], rows: Iterable[Sequence[object]], *, left: int = 1) -> Table:
    """Return a table with the first `left` columns left-aligned and the rest right-aligned."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, title in enumerate(header):
        table.add_column(
            to_text(title), justify="left" if index < left else "right", overflow="fold"
        )
    for row in rows:
        table.add_row(*(cell if isinstance(cell, Text) else to_text(cell) for cell in row))
    return table


def print_section(section: "Section") -> None:
    if section.title:
        print_text(f"\n{section.title}", "bold")
    if section.rows:
        table = make_table(section.header or [""] * len(section.rows[0]), section.rows, left=3)
        table.show_header = bool(section.header)
        print_text(table)


def is_interactive() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def prompt_choice(question: str, options: Collection[str]) -> str:
    """Prompt until the answer is in `options` or is empty."""
    while (answer := fold(typer.prompt(question, "", show_default=False))) not in ("", *options):
        pass
    return answer


def print_json(content: Any) -> None:
    is_unicode = (sys.stdout.encoding or "").lower().replace("-", "") == "utf8"
    print(json.dumps(content, ensure_ascii=not is_unicode, indent=2))


def print_problems(problems: Sequence[Problem], *, errors: bool = True) -> None:
    """Print each as `file:line:column: error: ...`, as editors expect, then its source line."""
    output = console(errors=errors)
    for problem in problems[:_MAX_PROBLEMS]:
        prefix = f"{problem.place}: " if problem.place else ""
        label = to_text(f"{problem.severity_label}: ", _COLOURS[problem.severity])
        lines = [
            to_text(prefix) + label + to_text(problem.message),
            *map(to_text, _format_excerpt(problem.place)),
        ]
        if problem.hint:
            lines.append(to_text("  " + _("help: {hint}", hint=problem.hint)))
        output.print(*lines, sep="\n", soft_wrap=True)
    if len(problems) > _MAX_PROBLEMS:
        output.print(_("and {count} more", count=len(problems) - _MAX_PROBLEMS))


@contextmanager
def show_progress(task: str) -> Iterator[Callable[[float | None], None]]:
    """Show a bar if standard error is a terminal. Yield a callback for the fraction done."""
    if not sys.stderr.isatty():
        yield lambda _fraction: None
        return
    from rich import progress

    columns = (progress.TextColumn(task, markup=False), progress.BarColumn())
    timing = (progress.TaskProgressColumn(), progress.TimeElapsedColumn())
    with progress.Progress(*columns, *timing, console=console(errors=True), transient=True) as bar:
        task_id = bar.add_task(task, total=None)
        yield lambda fraction: bar.update(task_id, total=fraction and 1.0, completed=fraction)


def _format_excerpt(location: Place | None) -> list[str]:
    if location and location.column and location.file.suffix.lower() in (".rules", ".yaml", ".yml"):
        with suppress(CasuistError, IndexError):
            line = (
                read_text(location.file).split("\n")[location.line - 1].rstrip().replace("\t", " ")
            )
            start = location.column - 1
            before, marked = (
                printable(line[:start]),
                printable(line[start : start + location.width]),
            )
            pointer = " " * cell_len(before) + "^" * max(cell_len(marked), 1)
            if len(line) <= _MAX_EXCERPT_WIDTH:
                return [f"{location.line:>6} | {line}", f"{'':>6} | {pointer}"]
    return []
