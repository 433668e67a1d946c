"""A form of several answers, edited in any order. Its result is the changed answers."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

from rich.console import RenderableType
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal

import casuist
from casuist import frontend
from casuist_tui.domain_handle import DomainHandle
from casuist_tui.language import _
from casuist_tui.screens.dialogs import MessageDialog
from casuist_tui.screens.page import Page, bind_key
from casuist_tui.views.text import MUTED, join_text, render_input_error, to_text
from casuist_tui.widgets.answer_box import AnswerBox
from casuist_tui.widgets.basics import Finder, Sheet, set_title
from casuist_tui.widgets.listing import Listing

Changes = dict[str, Any]


class FormPage(Page[Changes]):
    """With `sequential`, each answer advances to the next field, and the last closes it.

    `preview` runs on the executor after every change; its result is shown above the form.
    """

    BINDINGS: ClassVar[list[BindingType]] = [
        bind_key("f2", "unknown"),
        bind_key("f9,ctrl+s", "keep"),
    ]

    def __init__(
        self,
        title: Callable[[], str],
        questions: Sequence[casuist.Question],
        values: Mapping[str, Any],
        *,
        handle: DomainHandle | None = None,
        sequential: bool = False,
        preview: Callable[[Changes], RenderableType] | None = None,
    ) -> None:
        super().__init__(handle)
        self._title, self._questions, self._values = title, list(questions), dict(values)
        self._sequential, self._preview = sequential, preview
        self._filtered = self._questions
        self._texts: dict[str, str] = {}
        self.changes: Changes = {}
        self._box = AnswerBox(skip=self._advance_field)
        self._fields = Finder("fields", on_input=self._filter_fields, on_choice=self._open_field)
        self._preview_panel = Sheet(id="effect")
        self._preview_panel.display = preview is not None

    def compose_body(self) -> ComposeResult:
        self._fields.add_class("panel")
        self._preview_panel.add_class("panel")
        yield self._preview_panel
        yield Horizontal(self._fields, self._box)

    def get_heading(self) -> str:
        return self._title()

    def get_footer(self) -> str:
        return _("Enter alone skips a field. Changed fields are marked *.")

    def get_help(self) -> str:
        return _("Choose a field on the left, and answer it on the right. Any may stay empty.")

    def list_actions(self) -> dict[str, str]:
        return {"unknown": _("Don't know"), "keep": _("Done"), "leave": _("Back")}

    def on_mount(self) -> None:
        if self._sequential:
            self._box.focus_input()
        else:
            self.set_focus(self._fields.field)

    def load_data(self) -> None:
        set_title(self._fields, _("Fields"))
        set_title(self._preview_panel, _("Advice"))
        self._fields.field.placeholder = _("Type to search")
        values = self._values | self.changes
        answered = [field for field in self._questions if field.name in values]
        self._show_fields(self._fields.listing.cursor or 0)
        self.run_job(
            lambda: {q.name: _format_answer(q, values[q.name]) for q in answered},
            self._update_texts,
        )
        self._update_preview()

    def _filter_fields(self, query: str) -> None:
        folded = frontend.fold(query)
        self._filtered = [
            field
            for field in self._questions
            if any(folded in frontend.fold(spelling) for spelling in field.subject.spellings)
        ]
        self._show_fields(0)

    def on_listing_highlighted(self, event: Listing.Highlighted) -> None:
        self._show_fields(event.index)

    def _open_field(self, index: int | None) -> None:
        if index is not None:
            self._show_fields(index)
            self._box.focus_input()

    def on_answer_box_given(self, event: AnswerBox.Given) -> None:
        self.run_job(
            lambda: event.question.read(event.value), self._store_answer, self._box.reject_answer
        )

    def action_unknown(self) -> None:
        self._box.submit_answer(None)

    def action_keep(self) -> None:
        """Close with the changes, including text that is typed but not yet submitted."""
        if (pending := self._box.pending) is None or (question := self._box.question) is None:
            self.run_job(lambda: None, lambda _: self.dismiss(self.changes), latest="keep")
            return

        def on_done(fact: casuist.Fact) -> None:
            self.dismiss(self.changes | {fact.name: fact.value})

        self.run_job(
            lambda: question.read(pending), on_done, self._box.reject_answer, latest="keep"
        )

    def action_leave(self) -> None:
        if self._box.has_focus_within and not self._sequential:
            self.set_focus(self._fields.field)
        else:
            self.cancel_form()

    def cancel_form(self) -> None:
        if not self.changes:
            self.dismiss()
            return
        buttons = {"keep": _("Keep them"), "drop": _("Discard them")}
        notice = MessageDialog(self.get_heading(), _("You have changed some fields."), buttons)
        self.open_screen(
            notice, lambda name: self.dismiss(self.changes if name == "keep" else None)
        )

    def _update_texts(self, texts: dict[str, str]) -> None:
        self._texts |= texts
        self._show_fields(self._fields.listing.cursor or 0)

    def _store_answer(self, fact: casuist.Fact) -> None:
        self.changes[fact.name], self._texts[fact.name] = fact.value, fact.text
        self._update_preview()
        self._advance_field()

    def _advance_field(self) -> None:
        index = self._fields.listing.cursor or 0
        if self._sequential and index + 1 < len(self._filtered):
            self._show_fields(index + 1)
        elif self._sequential and self._preview is None and self._filtered == self._questions:
            self.dismiss(self.changes)
        else:
            self._show_fields(index)
            self.set_focus(self._fields.field)

    def _update_preview(self) -> None:
        def on_error(error: casuist.CasuistError) -> None:
            self._preview_panel.set_content(render_input_error(error.problems))

        if preview := self._preview:
            changes = dict(self.changes)
            self.run_job(lambda: preview(changes), self._preview_panel.set_content, on_error)

    def _show_fields(self, cursor: int) -> None:
        rows = []
        for field in self._filtered:
            marker = to_text("*" if field.name in self.changes else "", "bold yellow")
            value_text = self._texts.get(field.name) or to_text("-", MUTED)
            rows.append([field.subject.title, join_text(marker, value_text)])
        self._fields.listing.set_rows(rows, cursor=cursor, empty=_("Nothing matches."))
        if (index := self._fields.listing.cursor) is not None:
            question = self._filtered[index]
            self._box.show_question(question, (self._values | self.changes).get(question.name))


class AnswersForm(FormPage):
    """A consultation's form. Its preview applies each answer, so leaving loses nothing."""

    def get_footer(self) -> str:
        return Page.get_footer(self)

    def list_actions(self) -> dict[str, str]:
        return super().list_actions() | {
            "keep": _("Show the advice"),
            "leave": _("Back to questions"),
        }

    def cancel_form(self) -> None:
        self.dismiss()


class WhatIfForm(FormPage):
    def get_footer(self) -> str:
        return _("Change any field. Nothing is recorded unless you keep these answers.")

    def list_actions(self) -> dict[str, str]:
        return super().list_actions() | {"keep": _("Keep these answers")}

    def cancel_form(self) -> None:
        self.dismiss()


def _format_answer(question: casuist.Question, value: Any) -> str:
    """Format `value`, even if it is outside limits that were narrowed after it was stored."""
    try:
        return question.read(value).text
    except casuist.CasuistError:
        return str(value)
