"""Basic widgets. All show users' text literally."""

from __future__ import annotations

from collections.abc import Callable

from rich.console import RenderableType
from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Button, Input, Static

import casuist
from casuist_tui.views.text import make_stack, render_problems, to_one_line
from casuist_tui.widgets.listing import Listing


def to_content(label: str) -> Content:
    """Return `label` as content, since Textual parses a plain string as markup."""
    return Content(to_one_line(label))


def set_title(widget: Widget, title: str, subtitle: str = "") -> None:
    widget.border_title, widget.border_subtitle = to_content(title), to_content(subtitle)


def make_button(label: str, name: str) -> Button:
    return Button(to_content(label), name=name, compact=True)


class Note(Static):
    """A text widget that is hidden while it is empty."""

    def __init__(self, content: RenderableType | None = None, id: str | None = None) -> None:
        super().__init__(make_stack(content), id=id, markup=False)
        self.display = bool(content)

    def set_content(self, content: RenderableType | None) -> None:
        self.display = bool(content)
        self.update(make_stack(content))

    def show_error(self, error: casuist.CasuistError) -> None:
        self.set_content(render_problems(error.problems))


class Sheet(VerticalScroll):
    """A scrollable text widget."""

    def __init__(self, content: RenderableType | None = None, id: str | None = None) -> None:
        self._note = Note(content)
        super().__init__(self._note, id=id)

    def set_content(self, content: RenderableType | None) -> None:
        self._note.set_content(content)

    def show_error(self, error: casuist.CasuistError) -> None:
        self._note.show_error(error)


class Field(Input):
    def __init__(self, value: str = "", id: str | None = None) -> None:
        super().__init__(value, id=id, select_on_focus=True)
        self.cursor_blink = False

    def validate_value(self, value: str) -> str:
        return to_one_line(value)


class Finder(Vertical):
    """An input field above a list; the arrow keys move the list's cursor.

    It calls its callbacks directly: with messages, keys that arrive together on a slow machine
    would be handled out of order.
    """

    def __init__(
        self,
        id: str | None = None,
        *,
        on_input: Callable[[str], object],
        on_choice: Callable[[int | None], object],
        previews: bool = False,
    ) -> None:
        """`on_choice` receives None if Enter is pressed with no row under the cursor."""
        super().__init__(id=id)
        self.input_callback, self.choice_callback = on_input, on_choice
        self.field, self.listing = _FinderField(self), Listing(previews=previews)
        self.listing.can_focus = False

    def compose(self) -> ComposeResult:
        yield self.field
        yield self.listing

    def set_text(self, value: str) -> None:
        """Set and select the text, so that typing replaces it."""
        self.field.reported_value = to_one_line(value)
        self.field.value = value
        self.field.select_all()

    def on_mouse_down(self) -> None:
        self.screen.set_focus(self.field)

    def on_listing_chosen(self, event: Listing.Chosen) -> None:
        event.stop()
        self.choice_callback(event.index)


class _FinderField(Field):
    def __init__(self, finder: Finder) -> None:
        self._finder, self.reported_value = finder, ""
        super().__init__()

    def watch_value(self, value: str) -> None:
        if value != self.reported_value:
            self.reported_value = value
            self._finder.input_callback(value)

    def on_key(self, event: events.Key) -> None:
        listing = self._finder.listing
        if event.key in ("up", "down"):
            listing.action_move(1 if event.key == "down" else -1)
        elif event.key in ("pageup", "pagedown"):
            listing.action_turn(1 if event.key == "pagedown" else -1)
        elif event.key == "enter":
            self._finder.choice_callback(listing.cursor)
        else:
            return
        event.stop()
