"""The widget that shows a question of any type and reads its answer."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, cast

from rich.console import RenderableType
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.message import Message

import casuist
from casuist import frontend
from casuist_tui.language import _
from casuist_tui.views.text import MUTED, make_stack, render_input_error, to_text
from casuist_tui.widgets.basics import Finder, Note, Sheet
from casuist_tui.widgets.entries import Entry, Option, Record, create_entry
from casuist_tui.widgets.listing import Listing

if TYPE_CHECKING:
    from casuist_tui.app import CasuistApp


class AnswerBox(Vertical):
    """Reuses its child widgets for every question, so that the focus never moves."""

    @dataclass
    class Given(Message):
        question: casuist.Question
        value: Any

    def __init__(self, skip: Callable[[], object] | None = None) -> None:
        """`skip` is called when Enter is pressed with no text or selection."""
        super().__init__(classes="panel")
        self._skip = skip
        self._prompt, self._feedback = Sheet(id="wording"), Note(id="remark")
        self._prompt.can_focus = False
        self._search = Finder(on_input=self._handle_input, on_choice=self._handle_choice)
        self._entry: Entry | None = None
        self._options: list[Option] = []
        self._is_submitted, self._submitted_text = False, ""

    def compose(self) -> ComposeResult:
        yield self._prompt
        yield self._feedback
        yield self._search

    @property
    def question(self) -> casuist.Question | None:
        return self._entry.question if self._entry else None

    @property
    def pending(self) -> Any:
        """The answer that has been entered but not submitted, or None."""
        if self._entry is None or self._is_submitted:
            return None
        return self._entry.get_pending(self._search.field.value)

    def get_unit(self, question: casuist.Question) -> str:
        """Return the unit in which a bare number answers `question`."""
        if not isinstance(attribute := question.subject, casuist.Attribute):
            return ""
        get_display_unit = cast("CasuistApp", self.app).executor.get_display_unit
        is_measured = attribute.kind == "number" and attribute.unit
        return get_display_unit(attribute) if get_display_unit and is_measured else attribute.unit

    def focus_input(self) -> None:
        self.screen.set_focus(self._search.field)

    def show_message(self, content: RenderableType) -> None:
        self._prompt.set_content(content)

    def show_question(self, question: casuist.Question, current: Any = None) -> None:
        """Show `question`. If it is the current one, update its text and keep the input."""
        entry, field = self._entry, self._search.field
        if (
            entry
            and (entry.question.subject, entry.question.cell) == (question.subject, question.cell)
            and not self._is_submitted
        ):
            entry.update_question(question)
            cursor = self._search.listing.cursor
        else:
            entry = self._entry = create_entry(self, question, current)
            # Text typed while the previous answer was processed belongs to this question.
            typeahead = self._is_submitted and field.value
            if not typeahead:
                self._search.set_text(entry.initial_text)
            cursor = 0 if typeahead and entry.is_searchable else entry.get_cursor()
        self._is_submitted = False
        field.placeholder = entry.placeholder
        field.set_class(not entry.placeholder, "unused")
        field.border_subtitle = to_text(frontend.format_unit(self.get_unit(question)))
        hints = make_stack(to_text(question.help, MUTED), to_text(entry.hint, "cyan"))
        self._prompt.set_content(make_stack(to_text(question.text, "bold"), hints))
        self._feedback.set_content(None)
        self._show_options(cursor)

    def reject_answer(self, error: casuist.CasuistError) -> None:
        """Show `error`, and restore the rejected text for editing."""
        self._search.set_text(
            self._submitted_text if self._is_submitted else self._search.field.value
        )
        self._is_submitted = False
        self._feedback.set_content(render_input_error(error.problems))

    def submit_answer(self, value: Any) -> None:
        if self._entry and not self._is_submitted:
            self._is_submitted, self._submitted_text = True, self._search.field.value
            self._search.set_text("")
            self.post_message(self.Given(self._entry.question, value))

    def reset_options(self, cursor: int | None = None) -> None:
        self._search.set_text("")
        self._feedback.set_content(None)
        self._show_options(cursor)

    def edit_row(self, row: Record, on_done: Callable[[Record], None]) -> None:
        from casuist_tui.screens.form import FormPage  # Avoids a circular import.

        if question := self.question:
            form = FormPage(lambda: question.subject.title, question.columns, row, sequential=True)
            self.app.push_screen(form, lambda new: None if new is None else on_done(row | new))

    def on_listing_highlighted(self, event: Listing.Highlighted) -> None:
        event.stop()

    def _handle_input(self, query: str) -> None:
        if self._entry and not self._is_submitted:
            self._feedback.set_content(None)
            self._show_options(0 if self._entry.is_searchable and query.strip() else None)

    def _handle_choice(self, index: int | None) -> None:
        if (entry := self._entry) is None or self._is_submitted:
            return
        if index is not None:
            self._options[index].choose()
        elif self._search.field.value.strip() and entry.placeholder and not entry.is_searchable:
            self.submit_answer(self.pending or entry.current)
        elif self._skip and not self._search.field.value.strip():
            self._skip()
        else:
            self._feedback.set_content(to_text(entry.empty_hint, "yellow"))

    def _show_options(self, cursor: int | None) -> None:
        if self._entry:
            self._options = self._entry.list_options(self._search.field.value.strip())
            rows = [[option.label] for option in self._options]
            self._search.listing.set_rows(rows, cursor=cursor, empty=_("Nothing matches."))
