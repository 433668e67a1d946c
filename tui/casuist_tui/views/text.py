"""Text and layout helpers.

`to_text` shows users' text literally, with no markup. Styles use ANSI colour names, which each
theme redefines.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

import casuist
from casuist import frontend
from casuist_tui.language import _
from casuist_tui.views.prose import WrappedText

MUTED, HEADING = "bright_black", "bold cyan"
Cell = str | Text
_MAX_PROBLEMS = 30


def to_text(content: object, style: str = "") -> Text:
    if isinstance(content, Text):
        return content
    return Text(frontend.printable(str(content)).expandtabs(4), style, overflow="fold")


def to_one_line(content: str) -> str:
    return frontend.printable(content).replace("\n", " ").replace("\t", " ")


def join_text(*parts: object, by: str = "") -> Text:
    return to_text(by).join(to_text(part) for part in parts if part)


def join_sentences(*parts: str) -> str:
    return ("" if frontend.current_language() == "zh" else " ").join(filter(None, parts))


def format_pair(label: object, value: object) -> str:
    return f"{label}{_(': ')}{value}"


def make_stack(*parts: RenderableType | None, gap: bool = False) -> Group:
    """Stack the non-empty `parts` vertically, with blank lines between them if `gap`."""
    visible = [
        WrappedText(to_text(part)) if isinstance(part, Cell) else part for part in parts if part
    ]
    spaced = [item for part in visible for item in (Text(), part)][1:]
    return Group(*(spaced if gap else visible))


def make_section(title: str, *parts: RenderableType | None) -> Group | None:
    return make_stack(to_text(title, HEADING), *parts) if any(parts) else None


def make_list(items: Iterable[RenderableType], mark: Cell = "-") -> Table | None:
    return make_table([mark, item] for item in items)


def make_table(rows: Iterable[Sequence[object]], header: Sequence[object] = ()) -> Table | None:
    if not (rows := list(rows)):
        return None
    table = Table.grid(padding=(0, 1))
    if header:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, border_style=MUTED)
    for title in header or [""] * len(rows[0]):
        table.add_column(to_text(title), overflow="fold")
    for row in rows:
        cells = (c if isinstance(c, Group | Table) else WrappedText(to_text(c)) for c in row)
        table.add_row(*cells)
    return table


def draw_bar(fraction: float, width: int = 10) -> Text:
    """Draw `fraction` as a bar, with glyphs that the legacy Windows console has."""
    filled = round(min(max(fraction, 0), 1) * width)
    return join_text(to_text("■" * filled, "cyan"), to_text("·" * (width - filled), MUTED))


def render_facts(facts: Iterable[casuist.Fact]) -> Table | None:
    return make_table([to_text(fact.title, MUTED), fact.text] for fact in facts)


def render_severity(problem: casuist.Problem) -> Text:
    colours = {"error": "bold red", "warning": "bold yellow", "note": MUTED}
    return to_text(problem.severity_label, colours[problem.severity])


def render_problems(problems: Sequence[casuist.Problem]) -> Group:
    parts = []
    for problem in problems[:_MAX_PROBLEMS]:
        heading = join_text(render_severity(problem), problem.message, by=_(": "))
        parts.append(make_stack(heading, to_text(problem.place or "", MUTED), problem.hint))
    more = len(problems) - _MAX_PROBLEMS
    return make_stack(*parts, _("and {count} more", count=more) if more > 0 else "", gap=True)


def render_input_error(problems: Sequence[casuist.Problem]) -> Text:
    """Render `problems` briefly, for display beside the input that caused them."""
    return to_text("\n".join(f"! {problem}" for problem in problems), "bold red")
