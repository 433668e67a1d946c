"""A virtualized table with a cursor: only the visible rows are rendered."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from casuist_tui.views.text import MUTED, join_text, to_text

Row = Sequence[object]
_MEASURED_ROWS = 100
_GAP = "  "


class Listing(ScrollView, can_focus=True):
    COMPONENT_CLASSES: ClassVar[set[str]] = {"listing--cursor"}
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move(-1)"),
        Binding("down", "move(1)"),
        Binding("pageup", "turn(-1)"),
        Binding("pagedown", "turn(1)"),
        Binding("home", "jump(0)"),
        Binding("end", "jump(-1)"),
        Binding("enter", "choose"),
    ]
    ALLOW_SELECT = False

    @dataclass
    class Event(Message):
        listing: Listing
        index: int

        @property
        def control(self) -> Listing:
            return self.listing

    class Highlighted(Event):
        """The user moved the cursor."""

    class Chosen(Event):
        """The user pressed Enter or clicked a row."""

    def __init__(self, id: str | None = None, *, previews: bool = False) -> None:
        """With `previews`, the first click on a row only moves the cursor."""
        super().__init__(id=id)
        self.cursor: int | None = None
        self.count = 0
        self._previews = previews
        self._get_row: Callable[[int], Row] = lambda _index: ()
        self._header: Row = ()
        self._empty = ""
        self._column_widths: list[int] = []

    def set_rows(
        self, rows: Sequence[Row], header: Row = (), *, cursor: int | None = 0, empty: str = ""
    ) -> None:
        self.set_lazy_rows(len(rows), rows.__getitem__, header, cursor=cursor, empty=empty)

    def set_lazy_rows(
        self,
        count: int,
        row: Callable[[int], Row],
        header: Row = (),
        *,
        cursor: int | None = 0,
        empty: str = "",
    ) -> None:
        self.count, self._get_row, self._empty = count, row, empty
        self._header = header if count else ()
        sample = [self._header, *map(row, range(0, count, count // _MEASURED_ROWS + 1))]
        self._column_widths = [
            max(to_text(cells[column]).cell_len for cells in sample if column < len(cells))
            for column in range(max(map(len, sample)))
        ]
        self.virtual_size = Size(0, max(count + bool(self._header), 1))
        self.cursor = None if cursor is None or not count else min(cursor, count - 1)
        self._scroll_to_cursor()
        self.call_after_refresh(self._scroll_to_cursor)

    def action_move(self, steps: int) -> None:
        if self.cursor is None:
            self.action_jump(0 if steps > 0 else -1)
        else:
            self.action_jump(min(max(self.cursor + steps, 0), self.count - 1))

    def action_turn(self, pages: int) -> None:
        self.action_move(pages * max(self.size.height - 2, 1))

    def action_jump(self, index: int) -> None:
        if self.count and index % self.count != self.cursor:
            self.cursor = index % self.count
            self._scroll_to_cursor()
            self.post_message(self.Highlighted(self, self.cursor))

    def action_choose(self) -> None:
        if self.cursor is not None:
            self.post_message(self.Chosen(self, self.cursor))

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is None or offset.y < bool(self._header):
            return
        if (index := offset.y + self.scroll_offset.y - bool(self._header)) < self.count:
            was_current = index == self.cursor
            self.action_jump(index)
            # The second half of a double click must not answer the next question.
            if was_current if self._previews else event.chain == 1:
                self.action_choose()

    def render_line(self, y: int) -> Strip:
        width, style = self.scrollable_content_region.width, self.rich_style
        index = y + self.scroll_offset.y - bool(self._header)
        if self._header and not y:
            line = self._format_row(
                "  ", [to_text(title, f"bold {MUTED}") for title in self._header]
            )
        elif index < self.count:
            is_cursor = index == self.cursor
            line = self._format_row("> " if is_cursor else "  ", self._get_row(index))
            if is_cursor:
                style += self.get_component_rich_style("listing--cursor")
        else:
            line = _fit_cell(to_text("" if index else f"  {self._empty}", MUTED), width)
        strip = Strip(join_text(line).render(self.app.console)).apply_style(style)
        return strip.adjust_cell_length(width, style)

    def _format_row(self, marker: str, row: Row) -> Text:
        available = self.scrollable_content_region.width - len(marker)
        widths = list(self._column_widths)
        content_width = available - len(_GAP) * (len(widths) - 1)
        max_width = max(widths)
        while max_width > 4 and sum(min(size, max_width) for size in widths) > content_width:
            max_width = min(max_width - 1, content_width)
        widths = [min(size, max_width) for size in widths[: len(row) - 1]]
        widths.append(available - sum(widths) - len(_GAP) * len(widths))
        cells = (_fit_cell(to_text(cell), width) for cell, width in zip(row, widths, strict=False))
        return join_text(marker, Text(_GAP).join(cells))

    def _scroll_to_cursor(self) -> None:
        top = Region(0, self.cursor or 0, 1, 1 + bool(self._header))
        self.scroll_to_region(top, animate=False, immediate=True, force=True)
        self.refresh()


def _fit_cell(cell: Text, width: int) -> Text:
    cell, width = Text(" ").join(cell.split("\n")), max(width, 0)
    if cell.cell_len > width:
        cell.truncate(max(width - 2, 0), overflow="crop")
        cell.append("..")
    cell.truncate(width, overflow="crop", pad=True)
    return cell
