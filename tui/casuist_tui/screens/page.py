"""The base class of full screens: breadcrumb, key bar, status line and background jobs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar, cast

from rich.console import RenderableType
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.screen import Screen

import casuist
from casuist import frontend
from casuist_tui.domain_handle import DomainHandle
from casuist_tui.executor import ErrorCallback
from casuist_tui.language import _
from casuist_tui.views.text import (
    MUTED,
    join_text,
    make_section,
    make_stack,
    make_table,
    render_problems,
    to_text,
)
from casuist_tui.widgets.bars import Bar, Key, format_key
from casuist_tui.widgets.basics import Note

if TYPE_CHECKING:
    from casuist_tui.app import CasuistApp

T = TypeVar("T")
Result = TypeVar("Result")


def bind_key(keys: str, action: str) -> Binding:
    """Return a page binding that ignores focus and is active while `list_actions` has it."""
    return Binding(keys, action, id=action, priority=True)


class Page(Screen[Result]):
    BINDINGS: ClassVar[list[BindingType]] = [bind_key("f1", "help"), bind_key("escape", "leave")]
    HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (116, "wide")]  # noqa: RUF012

    def __init__(self, handle: DomainHandle | None = None) -> None:
        super().__init__()
        self.handle = handle
        self._breadcrumb, self._banner = Note(id="place"), Note(id="trouble")
        self._status_line = Note(id="news")
        self._keys, self._global_keys = Bar("keys"), Bar("common")
        self._status: str = ""

    @property
    def main_app(self) -> CasuistApp:
        return cast("CasuistApp", self.app)

    def compose_body(self) -> ComposeResult:
        raise NotImplementedError

    def get_heading(self) -> str:
        raise NotImplementedError

    def get_help(self) -> str:
        """Return the page's help text, shown by F1."""
        raise NotImplementedError

    def list_actions(self) -> dict[str, str]:
        """Return the label of each action. An unavailable action has no label."""
        return {"leave": _("Back")}

    def get_footer(self) -> str:
        """Return the default text of the status line."""
        return _("Recorded in {file}", file=self.main_app.workspace.logbook.path)

    def load_data(self) -> None:
        """Load the page's data, and show it in the current language."""

    def compose(self) -> ComposeResult:
        yield Horizontal(self._breadcrumb, self._global_keys, id="top")
        yield self._banner
        yield Vertical(*self.compose_body(), id="body")
        yield self._status_line
        yield self._keys

    def on_screen_resume(self) -> None:
        self.call_later(self.reload_page)

    def reload_page(self) -> None:
        self.update_bars()
        self.load_data()

    def update_bars(self) -> None:
        """Update the header, status line and key bar."""
        breadcrumbs = [str(self.handle or ""), to_text(self.get_heading(), "bold")]
        self._breadcrumb.set_content(
            join_text(to_text("Casuist", "bold cyan"), *breadcrumbs, by=" / ")
        )
        other = "English" if frontend.current_language() == "zh" else "中文"
        self._global_keys.show_keys(
            [("F1", _("Help"), "screen.help"), ("Ctrl+L", other, "app.language")]
        )
        self._keys.show_keys(self._list_active_keys())
        self._status_line.set_content(
            to_text(self._status, "bold green") or to_text(self.get_footer(), MUTED)
        )
        problems = self.handle.diagnostics if self.handle else ()
        self._banner.set_content(_render_banner(problems) if problems else None)

    def set_status(self, message: str = "") -> None:
        self._status = message
        self.update_bars()

    def run_job(
        self,
        job: Callable[[], T],
        on_done: Callable[[T], object],
        on_error: ErrorCallback | None = None,
        *,
        latest: str = "",
    ) -> None:
        self.main_app.executor.submit_job(
            self, job, on_done, on_error or self.show_error, latest=latest
        )

    def show_error(self, error: casuist.CasuistError) -> None:
        self.show_dialog(_("That did not work"), render_problems(error.problems))

    def show_dialog(self, title: str, content: RenderableType) -> None:
        from casuist_tui.screens.dialogs import MessageDialog

        self.app.push_screen(MessageDialog(title, content))

    def open_screen(
        self, screen: Screen[Any], on_result: Callable[[Any], object] | None = None
    ) -> None:
        """Push `screen`. `on_result` receives its result, unless it was cancelled."""

        def on_close(result: Any) -> None:
            if on_result and result is not None:
                on_result(result)

        self._status = ""
        self.app.push_screen(screen, on_close)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        is_bound = action in self._map_action_keys()
        return not is_bound or action == "help" or bool(self.list_actions().get(action))

    def action_leave(self) -> None:
        self.dismiss()

    def action_help(self) -> None:
        common = [
            ("Tab", _("Go to the next part of the screen")),
            ("Ctrl+L", "中文 / English"),
            ("Ctrl+T", _("Light or dark")),
            ("Ctrl+Q", _("Quit")),
        ]
        keys = [(name, label) for name, label, _action in self._list_active_keys()] + common
        table = make_table([to_text(name, "bold"), label] for name, label in dict(keys).items())
        problems = self.handle.diagnostics if self.handle else ()
        diagnostics = render_problems(problems) if problems else None
        self.show_dialog(
            _("Help"),
            make_stack(diagnostics, self.get_help(), make_section(_("Keys"), table), gap=True),
        )

    def _map_action_keys(self) -> dict[str, str]:
        bindings = (
            binding for binding in (*Page.BINDINGS, *self.BINDINGS) if isinstance(binding, Binding)
        )
        return {binding.action: format_key(binding.key) for binding in bindings if binding.id}

    def _list_active_keys(self) -> list[Key]:
        names, actions = self._map_action_keys(), self.list_actions().items()
        return [(names[act], label, f"screen.{act}") for act, label in actions if label]


def _render_banner(problems: Sequence[casuist.Problem]) -> RenderableType:
    problem = problems[0]
    if problem.severity != "error":
        summary = _(
            "! Warnings about the domain's files: {count}. F1 shows them.", count=len(problems)
        )
        return to_text(summary, "bold yellow")
    prefix = f"{problem.place.file.name}:{problem.place.line}: " if problem.place else ""
    message = _("! The files have an error, so the last good rules are in use. F1 shows it.")
    return make_stack(to_text(message, "bold yellow"), prefix + problem.message)
