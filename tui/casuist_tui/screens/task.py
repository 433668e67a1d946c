"""The base class of task screens: a form of options, a job that can be stopped, and its summary."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

import casuist
from casuist import frontend
from casuist_tui.domain_handle import DomainHandle
from casuist_tui.executor import BackgroundExecutor
from casuist_tui.language import _
from casuist_tui.screens.choices import ChoiceDialog
from casuist_tui.screens.page import Page, bind_key
from casuist_tui.views.blocks import render_blocks
from casuist_tui.views.text import MUTED, draw_bar, join_text, make_stack, to_text
from casuist_tui.widgets.basics import Sheet, set_title
from casuist_tui.widgets.listing import Listing

Progress = Callable[[float], None]
Summary = Callable[[], Iterable[frontend.Block]]
"""Returns a summary in the current language. It is called on the page's worker thread."""


@dataclass(frozen=True)
class Option:
    """One row of the form. Enter calls `edit`."""

    label: str
    value: str
    help: str
    edit: Callable[[], object]


def format_flag(flag: bool) -> str:
    return _("Yes") if flag else _("No")


class TaskPage(Page[str]):
    """Its result is the name of the domain that the home screen should select."""

    AUTO_FOCUS = "Listing"
    DEFAULT_CSS = "TaskPage Sheet { height: 1fr; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "edit", id="edit"),
        bind_key("f9", "start"),
        bind_key("f4", "stop"),
    ]

    def __init__(self, handle: DomainHandle | None = None) -> None:
        super().__init__(handle)
        self.domain_name = handle.name if handle else None
        """The domain that the task changes, which is reloaded afterwards."""
        self.is_finished = False
        self._options, self._panel = Listing(), Sheet()
        # A separate thread and domain instance, so that a long job blocks no other screen.
        self._runner = BackgroundExecutor()
        self._summary: Summary | None = None
        self._blocks: Sequence[frontend.Block] = ()
        self._is_busy = self._is_stopping = self._is_loading = False
        self._fraction: float | None = None

    def list_options(self) -> list[Option]:
        return []

    def get_start_label(self) -> str:
        """Return the label of the action that runs the task; empty while it cannot run."""
        return ""

    def run_task(self, progress: Progress) -> Summary:
        """Run the task on the worker thread."""
        raise NotImplementedError

    def describe_preview(self) -> Iterable[frontend.Block]:
        """Return what the task would do with the current options. It runs on the worker thread."""
        return ()

    def load_domain(self) -> casuist.Domain:
        """Load the page's domain anew, for use on the worker thread."""
        return casuist.load(str(self.domain_name), self.main_app.workspace)

    def compose_body(self) -> ComposeResult:
        yield self._options.add_class("panel")
        yield self._panel.add_class("panel")

    def list_actions(self) -> dict[str, str]:
        if self._is_busy:
            return {"stop": _("Stop")} if self._fraction is not None else {}
        if self.is_finished:
            return super().list_actions()
        is_on_option = (self._options.cursor or 0) < len(self.list_options())
        actions = {"edit": _("Change") if is_on_option else "", "start": self.get_start_label()}
        return actions | super().list_actions()

    def get_footer(self) -> str:
        if self._is_busy:
            return ""
        if self._is_loading:
            return _("Working...")
        if self.is_finished or not self.list_options():
            return _("The arrow keys scroll.")
        return _("The arrow keys choose a line, and Tab goes to the text below.")

    def on_mount(self) -> None:
        self._ticker = self.set_interval(0.2, self._show_progress, pause=True)

    def on_unmount(self) -> None:
        self._is_stopping = True

    def load_data(self) -> None:
        def on_done(blocks: Sequence[frontend.Block]) -> None:
            self._blocks, self._is_loading = blocks, False
            self._show_content()

        self._is_loading = True
        self._show_content()
        if not self._is_busy:
            summary = self._summary or self.describe_preview
            self._runner.submit_job(
                self,
                lambda: list(summary()),
                on_done,
                lambda error: on_done(error.problems),
                latest="summary",
            )

    def on_listing_highlighted(self) -> None:
        self._show_content()

    def on_listing_chosen(self) -> None:
        self.action_edit()

    def action_edit(self) -> None:
        if self._is_busy or self.is_finished:
            return
        options, index = self.list_options(), self._options.cursor or 0
        if index < len(options):
            options[index].edit()
        else:
            self.action_start()

    def action_start(self) -> None:
        if self.get_start_label():
            self._start_job()

    def action_stop(self) -> None:
        self._is_stopping = True

    def action_leave(self) -> None:
        self.dismiss(self.domain_name if self.is_finished else None)

    def reset_summary(self) -> None:
        """Replace the last run's error with the preview, after an option has changed."""
        self._summary = None
        self.load_data()

    def create_setter(self, name: str) -> Callable[[Any], None]:
        """Return a callback that stores its argument in the attribute `name`, and redraws."""

        def set_value(value: Any) -> None:
            setattr(self, name, value)
            self.reset_summary()

        return set_value

    def create_toggle(self, name: str, label: str, help_text: str) -> Option:
        """Return the option for the boolean attribute `name`."""
        flag = getattr(self, name)
        return Option(
            label, format_flag(flag), help_text, lambda: self.create_setter(name)(not flag)
        )

    def create_choice(
        self, name: str, label: str, help_text: str, choices: Sequence[tuple[Any, str]]
    ) -> Option:
        """Return the option that sets the attribute `name` to one of `choices`."""
        current = getattr(self, name)

        def edit() -> None:
            dialog = ChoiceDialog(label, choices, current=current)
            self.open_screen(dialog, lambda choice: self.create_setter(name)(*choice))

        return Option(label, dict(choices).get(current, ""), help_text, edit)

    def _start_job(self) -> None:
        def on_end(summary: Summary, is_finished: bool = True) -> None:
            self._is_busy, self.is_finished, self._summary = False, is_finished, summary
            self._ticker.pause()
            if self.domain_name:
                self.main_app.start_watcher()  # The task may have created the directories.
                self.main_app.reload_domain(self.domain_name)
            self.load_data()
            self._panel.scroll_home(animate=False)
            self.set_focus(self._panel if is_finished else self._options)

        def on_error(error: casuist.CasuistError) -> None:
            on_end(lambda: error.problems, is_finished=False)

        self._is_busy, self._is_stopping, self._fraction, self._blocks = True, False, None, ()
        self._ticker.resume()
        self._show_content()
        self._runner.submit_job(
            self, lambda: self.run_task(self._report_progress), on_end, on_error
        )

    def _report_progress(self, fraction: float) -> None:
        if self._is_stopping:
            raise casuist.CasuistError(
                casuist.Problem(_("stopped before the end"), severity="note")
            )
        self._fraction = fraction

    def _show_content(self) -> None:
        options, start_label = self.list_options(), self.get_start_label()
        rows: list[list[object]] = [[o.label, to_text(o.value, "bold")] for o in options]
        rows += [[to_text(start_label, "bold cyan"), ""]] if start_label else []
        self._options.display = bool(rows) and not self.is_finished
        self._options.styles.height = len(rows) + 2  # With the border.
        self._options.set_rows(rows, cursor=(index := self._options.cursor or 0))
        set_title(self._options, self.get_heading())
        set_title(self._panel, self.get_heading() if self.is_finished else "")
        if self._is_busy:
            self._show_progress()
            return
        help_text = options[index].help if index < len(options) else self.get_help()
        summary = render_blocks(self._blocks) if self._blocks else None
        hint = None if self.is_finished else to_text(help_text, MUTED if summary else "")
        # An error comes first; a preview, which may be long, follows the help.
        parts = (summary, hint) if self._summary else (hint, summary)
        self._panel.set_content(make_stack(*parts, gap=True))
        self.update_bars()

    def _show_progress(self) -> None:
        status = _("Stopping...") if self._is_stopping else _("Working...")
        if (fraction := self._fraction) is None:
            self._panel.set_content(status)
        else:
            bar = draw_bar(fraction, 30)
            self._panel.set_content(join_text(status, bar, f"{fraction:.0%}", by="  "))
        self.update_bars()
