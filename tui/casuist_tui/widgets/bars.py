"""Clickable bars of key bindings and tabs."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from textual import events
from textual.content import Content
from textual.geometry import Size
from textual.style import Style
from textual.widget import Widget

from casuist_tui.widgets.basics import to_content

Key = tuple[str, str, str]
"""The key name, label and action."""


def format_key(key: str) -> str:
    first = key.split(",")[0]
    return {"escape": "Esc", "delete": "Del"}.get(first, first.title())


class Bar(Widget):
    """A row of items that wraps between items."""

    ALLOW_SELECT = False

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self._items: list[Content] = []
        self._shown_keys: Sequence[Key] = ()

    def show_keys(self, keys: Sequence[Key]) -> None:
        if keys == self._shown_keys:
            return
        self._shown_keys = keys
        self._set_items(
            (Content.assemble((name, "bold $primary"), " ", to_content(label)), action)
            for name, label, action in keys
        )

    def show_tabs(self, labels: Sequence[str], current: int) -> None:
        items = []
        for index, label in enumerate(labels):
            text, style = (
                (f"[{label}]", "bold $primary") if index == current else (f" {label} ", "$muted")
            )
            items.append((to_content(text).stylize(style), f"screen.tab({index})"))
        self._set_items(items)

    def _set_items(self, items: Iterable[tuple[Content, str]]) -> None:
        self._items = [item.stylize(Style.from_meta({"does": action})) for item, action in items]
        self.refresh(layout=True)

    async def on_click(self, event: events.Click) -> None:
        if action := event.style.meta.get("does"):
            await self.app.run_action(action)

    def get_content_width(self, container: Size, viewport: Size) -> int:
        return Content("  ").join(self._items).cell_length

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._wrap_items(width))

    def render(self) -> Content:
        return Content("\n").join(self._wrap_items(self.size.width))

    def _wrap_items(self, width: int) -> list[Content]:
        lines: list[Content] = []
        for item in self._items:
            if lines and lines[-1].cell_length + 2 + item.cell_length <= width:
                lines[-1] = Content("  ").join([lines[-1], item])
            else:
                lines.append(item)
        return lines
