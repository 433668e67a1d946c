"""A finished consultation, compared with the current advice for the same answers."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType

import casuist
from casuist import frontend
from casuist_tui.domain_handle import ConsultationViewModel, DomainHandle
from casuist_tui.language import _
from casuist_tui.screens.page import Page, bind_key
from casuist_tui.screens.paths import PathDialog
from casuist_tui.screens.questions import QuestionsPage
from casuist_tui.views.cases import render_record
from casuist_tui.views.text import make_stack, render_problems
from casuist_tui.widgets.basics import Sheet, set_title


def prompt_save_record(
    page: Page[Any], handle: DomainHandle, get_record: Callable[[], casuist.ConsultationRecord]
) -> None:
    """Ask for a path and save the decision record. `get_record` runs on the executor."""

    def on_path(path: Path) -> None:
        page.run_job(
            lambda: casuist.save_decision_record(handle.domain, get_record(), path),
            lambda _none: page.set_status(_("The decision record is in {file}", file=path)),
        )

    hint = _("End the name in .html for a page to print, or in .md for Markdown.")
    default_path = Path.cwd() / f"{handle.name}-{datetime.now():%Y%m%d-%H%M}.html"
    page.open_screen(PathDialog(_("Save the record"), hint, default_path, writes=True), on_path)


class RecordPage(Page[None]):
    BINDINGS: ClassVar[list[BindingType]] = [bind_key("f2", "reopen"), bind_key("f7", "save")]
    handle: DomainHandle

    def __init__(self, handle: DomainHandle, record: casuist.ConsultationRecord) -> None:
        super().__init__(handle)
        self._record, self._panel = record, Sheet()

    def compose_body(self) -> ComposeResult:
        yield self._panel.add_class("panel")

    def get_heading(self) -> str:
        return _("Decision record")

    def get_help(self) -> str:
        return _(
            "The advice as it was given, beside today's for the same answers. Reopening starts a "
            "new consultation from those answers, and leaves this record as it is."
        )

    def list_actions(self) -> dict[str, str]:
        return {"reopen": _("Reopen"), "save": _("Save the record"), "leave": _("Back")}

    def load_data(self) -> None:
        set_title(self._panel, frontend.local_time(self._record.time))
        record = self._record

        def on_error(error: casuist.CasuistError) -> None:
            self._panel.set_content(
                make_stack(render_problems(error.problems), render_record(record), gap=True)
            )

        self.run_job(
            lambda: render_record(record, self.handle.refresh_domain().compare(record)),
            self._panel.set_content,
            on_error,
            latest="record",
        )

    def action_reopen(self) -> None:
        record, author = self._record, self.main_app.author
        model = ConsultationViewModel(
            self.handle, lambda domain: domain.resume(record, author=author)
        )
        self.app.switch_screen(QuestionsPage(model))

    def action_save(self) -> None:
        prompt_save_record(self, self.handle, lambda: self._record)
