"""The home screen's grid of tasks, each with a digit key."""

from __future__ import annotations

from collections.abc import Sequence

from textual.content import Content

from casuist_tui.widgets.bars import Bar
from casuist_tui.widgets.basics import to_content

_ITEM_WIDTH = 24
"""Three items fit in a panel of 80 terminal cells."""


class TaskMenu(Bar):
    DEFAULT_CSS = "TaskMenu { height: auto; }"

    def show_tasks(self, tasks: Sequence[tuple[str, bool]]) -> None:
        """Show each (label, is_available) pair. A click runs the screen's action `task`."""
        items = []
        for number, (label, is_available) in enumerate(tasks, 1):
            key_style, style = ("bold $primary", "") if is_available else ("$muted", "$muted")
            item = Content.assemble((f"{number} ", key_style), to_content(label).stylize(style))
            items.append((item.pad_right(_ITEM_WIDTH - item.cell_length), f"screen.task({number})"))
        self._set_items(items)
