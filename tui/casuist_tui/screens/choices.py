"""A dialog that selects one item of a filterable list."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

from textual.app import ComposeResult

from casuist import frontend
from casuist_tui.language import _
from casuist_tui.screens.dialogs import Dialog
from casuist_tui.views.text import MUTED, to_text
from casuist_tui.widgets.basics import Finder, Note

T = TypeVar("T")


class ChoiceDialog(Dialog[tuple[T]]):
    """Selects among `choices`, which are (value, label) pairs. Typing filters them by label.

    With `parse`, a text that equals no label is offered as a choice too. The result is wrapped in
    a tuple, because None means that the dialog was cancelled.
    """

    AUTO_FOCUS = "Field"

    def __init__(
        self,
        title: str,
        choices: Sequence[tuple[T, str]],
        hint: str = "",
        *,
        current: T | None = None,
        parse: Callable[[str], T] | None = None,
    ) -> None:
        super().__init__(title)
        self._choices, self._visible = choices, list(choices)
        self._hint, self._current, self._parse = hint, current, parse
        self._finder = Finder(on_input=self._filter_choices, on_choice=self._handle_choice)

    def compose_body(self) -> ComposeResult:
        yield Note(to_text(self._hint or _("Type to search, and choose with Enter."), MUTED))
        yield self._finder

    def on_mount(self) -> None:
        values = [value for value, _label in self._choices]
        self._show_choices(values.index(self._current) if self._current in values else 0)

    def _filter_choices(self, text: str) -> None:
        query = frontend.fold(text)
        exact = [choice for choice in self._choices if frontend.fold(choice[1]) == query]
        typed = [(self._parse(text), text)] if self._parse and query and not exact else []
        partial = [c for c in self._choices if query in frontend.fold(c[1]) and c not in exact]
        # A typed number is complete, though it may be a substring of a label.
        is_number = query[:1].isdigit()
        self._visible = exact + (typed + partial if is_number else partial + typed)
        self._show_choices(0)

    def _show_choices(self, cursor: int) -> None:
        rows = [[label] for _value, label in self._visible]
        self._finder.listing.set_rows(rows, cursor=cursor, empty=_("None."))

    def _handle_choice(self, index: int | None) -> None:
        if index is not None:
            self.close_dialog((self._visible[index][0],))
