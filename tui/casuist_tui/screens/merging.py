"""Merging another laptop's logbook."""

from __future__ import annotations

from pathlib import Path

from casuist import frontend
from casuist_tui.language import _
from casuist_tui.screens.paths import PathDialog
from casuist_tui.screens.task import Option, Progress, Summary, TaskPage


class MergePage(TaskPage):
    def __init__(self) -> None:
        super().__init__()
        self._path: Path | None = None
        self._both = False

    def get_heading(self) -> str:
        return _("Merge a logbook")

    def get_help(self) -> str:
        return _(
            "Takes in a colleague's consultations and cases. No record of either is lost, and "
            "merging twice adds nothing. A case that both of you changed waits under Cases."
        )

    def get_start_label(self) -> str:
        return _("Merge") if self._path else ""

    def on_mount(self) -> None:
        self.call_after_refresh(self._choose_logbook)

    def list_options(self) -> list[Option]:
        name = str(self._path or _("not chosen"))
        both_help = _("Yes: your records are also written to the other logbook.")
        return [
            Option(_("Other logbook"), name, self.get_help(), self._choose_logbook),
            self.create_toggle("_both", _("Update it as well"), both_help),
        ]

    def run_task(self, progress: Progress) -> Summary:
        assert self._path
        workspace = self.main_app.workspace
        added = workspace.merge(self._path, both=self._both)
        return lambda: frontend.describe_merge(workspace, added)

    def _choose_logbook(self) -> None:
        name = self.main_app.workspace.logbook.path.name
        hint = _("Choose the file {file} from another laptop.", file=name)
        self.open_screen(PathDialog(_("Other logbook"), hint), self.create_setter("_path"))
