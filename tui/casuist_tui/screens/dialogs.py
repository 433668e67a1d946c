"""Modal dialogs."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar, cast

from rich.console import RenderableType
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.screen import ModalScreen
from textual.widgets import Button, Input

import casuist
from casuist_tui.language import _
from casuist_tui.views.text import MUTED, make_list, make_stack, render_input_error, to_text
from casuist_tui.widgets.answer_box import AnswerBox
from casuist_tui.widgets.basics import Field, Note, Sheet, make_button, set_title

if TYPE_CHECKING:
    from casuist_tui.app import CasuistApp

T = TypeVar("T")
CANCEL = "cancel"


class Dialog(ModalScreen[T]):
    """Esc and the last button close it without a result."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "cancel"),
        Binding("left", "app.focus_previous"),
        Binding("right", "app.focus_next"),
    ]

    def __init__(self, title: str, buttons: Mapping[str, str] | None = None) -> None:
        super().__init__()
        self._heading, self._buttons = title, dict(buttons or {})

    @property
    def main_app(self) -> CasuistApp:
        return cast("CasuistApp", self.app)

    def compose_body(self) -> ComposeResult:
        raise NotImplementedError

    def handle_button(self, name: str) -> None:
        raise NotImplementedError

    def get_close_label(self) -> str:
        return _("Cancel")

    def compose(self) -> ComposeResult:
        labels = self._buttons | {CANCEL: self.get_close_label()}
        buttons = Horizontal(
            *(make_button(label, name) for name, label in labels.items()), id="buttons"
        )
        window = Vertical(*self.compose_body(), buttons, id="window")
        set_title(window, self._heading, _("Esc closes"))
        yield window

    def on_button_pressed(self, event: Button.Pressed) -> None:
        if event.button.name == CANCEL:
            self.action_cancel()
        else:
            self.handle_button(str(event.button.name))

    def action_cancel(self) -> None:
        self.close_dialog(None)

    def close_dialog(self, result: T | None) -> None:
        if self.is_active:
            self.dismiss(result)


class MessageDialog(Dialog[str]):
    """Shows a message. Its result is the name of the button that was pressed."""

    AUTO_FOCUS = "Button"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "scroll(-1)"),
        Binding("down", "scroll(1)"),
        Binding("pageup", "scroll(-10)"),
        Binding("pagedown", "scroll(10)"),
    ]

    def __init__(
        self, title: str, content: RenderableType, buttons: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(title, buttons)
        self._panel = Sheet(content)
        self._panel.can_focus = False

    def compose_body(self) -> ComposeResult:
        yield self._panel

    def get_close_label(self) -> str:
        return _("Cancel") if self._buttons else _("Close")

    def handle_button(self, name: str) -> None:
        self.close_dialog(name)

    def action_scroll(self, lines: int) -> None:
        self._panel.scroll_relative(y=lines, animate=False)


class QuestionDialog(Dialog[tuple[T]]):
    """Asks one question.

    `submit` runs on the executor; if it raises, the dialog stays open. Its result is wrapped in a
    tuple, because None means that the dialog was cancelled.
    """

    AUTO_FOCUS = "Field"

    def __init__(
        self,
        title: str,
        question: casuist.Question,
        submit: Callable[[Any], T],
        current: Any = None,
    ) -> None:
        super().__init__(title)
        self._box, self._question = AnswerBox(), question
        self._submit, self._current = submit, current

    def compose_body(self) -> ComposeResult:
        yield self._box

    def on_mount(self) -> None:
        self._box.show_question(self._question, self._current)

    def on_answer_box_given(self, event: AnswerBox.Given) -> None:
        self.main_app.executor.submit_job(
            self,
            lambda: self._submit(event.value),
            lambda result: self.close_dialog((result,)),
            self._box.reject_answer,
        )


class TextDialog(Dialog[T]):
    """Reads a line of text. `submit` runs on the executor; if it raises, the dialog stays open."""

    AUTO_FOCUS = "Field"

    def __init__(
        self, title: str, question: str, submit: Callable[[str], T], info: str = "", value: str = ""
    ) -> None:
        super().__init__(title, {"take": _("OK")})
        self._prompt = make_stack(to_text(question, "bold"), to_text(info, MUTED))
        self._field, self._feedback = Field(value), Note()
        self._submit, self._is_busy = submit, False

    def compose_body(self) -> ComposeResult:
        yield Note(self._prompt)
        yield self._field
        yield self._feedback

    def on_input_submitted(self) -> None:
        self.handle_button("take")

    def handle_button(self, name: str) -> None:
        if not self._is_busy:
            value, self._is_busy = self._field.value.strip(), True
            self.main_app.executor.submit_job(
                self, lambda: self._submit(value), self.close_dialog, self._show_error
            )

    def _show_error(self, error: casuist.CasuistError) -> None:
        self._is_busy = False
        self._feedback.set_content(render_input_error(error.problems))
        self._field.focus().select_all()


class Signature(Dialog[T]):
    """Asks for the author and reason of a change, and shows conflicts before recording it.

    `change` runs on the executor, with `author`, `reason` and `anyway`.
    """

    AUTO_FOCUS = "#reason"

    def __init__(
        self,
        title: str,
        info: RenderableType,
        change: Callable[[str, str, bool], T],
        *,
        needs_reason: bool = True,
        label: str = "",
    ) -> None:
        super().__init__(title, {"record": _("Record")})
        self._change, self._needs_reason = change, needs_reason
        self._info, self._panel = info, Sheet(info)
        self._author, self._reason = Field(id="author"), Field(id="reason")
        self._has_conflicts = self._is_busy = False
        set_title(self._reason, label or (_("Reason") if needs_reason else _("Reason (optional)")))

    def compose_body(self) -> ComposeResult:
        self._author.value = self.main_app.author
        set_title(self._author, _("Author"))
        yield self._panel
        yield Horizontal(self._author, self._reason, id="signature")
        yield Note(
            to_text(_("Recorded in {file}", file=self.main_app.workspace.logbook.path), MUTED)
        )

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if event.input is self._author or self._has_conflicts:
            self.focus_next()
        else:
            self.handle_button("record")

    def action_cancel(self) -> None:
        if not self._is_busy:
            super().action_cancel()

    def handle_button(self, name: str) -> None:
        author, reason = self._author.value.strip(), self._reason.value.strip()
        if not author or (self._needs_reason and not reason):
            message = _("Give the reason first.") if author else _("Give your name first.")
            self._show_feedback(to_text(message, "yellow"))
            (self._reason if author else self._author).focus()
        elif not self._is_busy:
            self.main_app.author, self._is_busy, anyway = author, True, self._has_conflicts
            self.main_app.executor.submit_job(
                self,
                lambda: self._change(author, reason, anyway),
                self.close_dialog,
                self._show_error,
            )

    def _show_error(self, error: casuist.CasuistError) -> None:
        self._is_busy = False
        if not isinstance(error, casuist.Objected):
            self._show_feedback(render_input_error(error.problems))
            return
        self._has_conflicts = True
        heading = to_text(_("Not recorded yet, because:"), "bold yellow")
        self._show_feedback(
            make_stack(heading, make_list(objection.text for objection in error.objections))
        )
        record, cancel = self.query(Button)
        record.label = _("Record anyway")
        record.refresh(layout=True)
        cancel.focus()

    def _show_feedback(self, content: RenderableType) -> None:
        self._panel.set_content(make_stack(content, self._info, gap=True))
