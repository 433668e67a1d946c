"""The dialogs that choose what a batch run exports, and to which file."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from casuist import frontend
from casuist_tui.language import _
from casuist_tui.screens.choices import ChoiceDialog
from casuist_tui.screens.page import Page
from casuist_tui.screens.paths import PathDialog

_WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".et", ".ods")


@dataclass(frozen=True)
class Export:
    kind: Literal["report", "output", "field_sheet"]
    path: Path

    @property
    def run_outputs(self) -> dict[str, Path]:
        """The arguments with which a `BatchRun` writes the file itself."""
        return {} if self.kind == "field_sheet" else {self.kind: self.path}

    def finish(self, run: frontend.BatchRun) -> str:
        """Write a field sheet for the finished `run`, and return the status message."""
        if self.kind != "field_sheet":
            return _("Written to {file}", file=self.path)
        count = frontend.write_field_sheet(run.review, self.path)
        return _("Questions on {count} records written to {file}", count=count, file=self.path)


def prompt_export(page: Page[None], table: Path, on_export: Callable[[Export], object]) -> None:
    """Ask for the kind of export and its path, which is never that of `table`."""
    # In a case directory, the output would be loaded as cases.
    root = page.main_app.workspace.root.absolute()
    directory = root if table.absolute().is_relative_to(root / "cases") else table.parent
    plan = directory / _("{name}-plan", name=table.stem)
    advice = directory / _("{name}-advice", name=table.stem)
    sheet = directory / _("{name}-field-sheet", name=table.stem)
    suffix = ".xlsx" if table.suffix.lower() in _WORKBOOK_SUFFIXES else ".csv"
    choices = [
        (Export("report", Path(f"{plan}.xlsx")), _("The plan as an Excel workbook, to be signed")),
        (Export("report", Path(f"{plan}.html")), _("The plan as a web page")),
        (Export("output", Path(f"{advice}{suffix}")), _("Your table, with advice in every row")),
        (Export("field_sheet", Path(f"{sheet}.xlsx")), _("A field sheet to fill in and read back")),
        (Export("field_sheet", Path(f"{sheet}.html")), _("A field sheet to print")),
    ]

    def ask_path(export: Export) -> None:
        hint = _("Type another name or folder if you wish.")
        dialog = PathDialog(_("Where to write"), hint, export.path, writes=True, source=table)
        page.open_screen(dialog, lambda path: on_export(replace(export, path=path)))

    page.open_screen(ChoiceDialog(_("Export"), choices), lambda choice: ask_path(*choice))
