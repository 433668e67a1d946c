"""The rule editor's text area, which highlights keywords and errors, and completes words."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from rich.text import Text
from textual import events
from textual.message import Message
from textual.widgets import TextArea

import casuist
from casuist import frontend
from casuist_tui.views.text import MUTED

_TOKEN = re.compile(r'(?P<comment>#.*)|(?P<words>["“][^"”]*["”]?)|(?P<name>\w+)')


class RuleText(TextArea):
    @dataclass
    class OptionsChanged(Message):
        options: tuple[str, ...]
        index: int = -1
        """The option that Tab has put in the text."""

    def __init__(self, complete_line: Callable[[str], frontend.Completion]) -> None:
        super().__init__(show_line_numbers=True, highlight_cursor_line=False)
        self.cursor_blink = False
        self.keywords: Iterable[str] = ()
        self._error_locations: list[casuist.Place] = []
        self._complete_line = complete_line
        self._completion: frontend.Completion | None = None
        self._option_index = -1
        self._completion_cursor = (0, 0)
        """The cursor location for which `_completion` is valid."""

    async def _on_key(self, event: events.Key) -> None:
        """Offer completions after each typed character. Tab inserts them in turn."""
        event.prevent_default()
        completion = self._completion if self.cursor_location == self._completion_cursor else None
        if event.key == "tab" and completion and completion.options:
            event.stop()
            self._option_index = (self._option_index + 1) % len(completion.options)
            start = (self.cursor_location[0], completion.start)
            option = completion.options[self._option_index]
            self.replace(option, start, self.cursor_location, maintain_selection_offset=False)
            self._completion = completion if completion.options[1:] else None
        else:
            await super()._on_key(event)
            row, column = self.cursor_location
            is_typed = event.is_printable and not self.read_only
            head = self.document.get_line(row)[:column]
            self._completion = self._complete_line(head) if is_typed else None
            self._option_index = -1
        self._completion_cursor = self.cursor_location
        options = self._completion.options if self._completion else ()
        self.post_message(self.OptionsChanged(options, self._option_index))

    def on_blur(self) -> None:
        self._completion = None
        self.post_message(self.OptionsChanged(()))

    def on_paste(self) -> None:
        self.on_blur()

    def mark_errors(self, locations: Iterable[casuist.Place]) -> None:
        self._error_locations = list(locations)
        self.notify_style_update()  # Clears the cache of rendered lines.
        self.refresh()

    def get_line(self, line_index: int) -> Text:
        source = self.document.get_line(line_index)
        # Replace character for character, to preserve cursor positions.
        safe = "".join(char if frontend.printable(char) == char else "?" for char in source)
        line = Text(safe, end="", no_wrap=True)
        for token in _TOKEN.finditer(safe):
            if token["name"] is None:
                line.stylize(MUTED if token["comment"] else "green", *token.span())
            elif token["name"] in self.keywords:
                line.stylize("bold cyan", *token.span())
        for location in self._error_locations:
            if location.line == line_index + 1 and location.column:
                line.stylize(
                    "bold underline red", location.column - 1, location.column - 1 + location.width
                )
        return line
