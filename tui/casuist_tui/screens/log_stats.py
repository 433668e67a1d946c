"""How often a domain's advice was confirmed or overruled, and the export of its log."""

from __future__ import annotations

from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType

from casuist import frontend
from casuist_tui.domain_handle import DomainHandle
from casuist_tui.language import _
from casuist_tui.screens.page import Page, bind_key
from casuist_tui.screens.paths import PathDialog
from casuist_tui.views.blocks import render_blocks
from casuist_tui.widgets.basics import Sheet, set_title


class LogStatsPage(Page[None]):
    AUTO_FOCUS = "Sheet"
    BINDINGS: ClassVar[list[BindingType]] = [bind_key("f2", "export")]
    handle: DomainHandle

    def __init__(self, handle: DomainHandle) -> None:
        super().__init__(handle)
        self._panel = Sheet(_("Loading..."))

    def compose_body(self) -> ComposeResult:
        yield self._panel.add_class("panel")

    def get_heading(self) -> str:
        return _("Advice statistics")

    def get_help(self) -> str:
        return _(
            "Advice counts as confirmed if its case holds the same outcome today, and as "
            "overruled if it holds another. Each case counts once. Withdrawn and imported cases "
            "do not count. A rule that is often overruled deserves an expert's look."
        )

    def get_footer(self) -> str:
        return _("The arrow keys scroll.")

    def list_actions(self) -> dict[str, str]:
        return {"export": _("Export the log")} | super().list_actions()

    def load_data(self) -> None:
        set_title(self._panel, self.get_heading())
        self.run_job(
            lambda: list(frontend.describe_log_stats(self.handle.domain.compute_log_stats())),
            lambda blocks: self._panel.set_content(render_blocks(blocks)),
            self._panel.show_error,
            latest="stats",
        )

    def action_export(self) -> None:
        def on_path(path: Path) -> None:
            def on_done(count: int) -> None:
                self.set_status(
                    _("Consultations written to {file}: {count}", file=path, count=count)
                )

            self.run_job(lambda: self.handle.domain.export_log(path), on_done)

        default_path = Path.cwd() / (_("{name}-log", name=self.handle.name) + ".xlsx")
        hint = _("One row for each consultation, with its advice and what became of it.")
        self.open_screen(PathDialog(_("Export the log"), hint, default_path, writes=True), on_path)
