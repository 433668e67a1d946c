"""The base class of tasks that start from a table."""

from __future__ import annotations

from pathlib import Path

from casuist import frontend
from casuist_tui.domain_handle import DomainHandle
from casuist_tui.language import _
from casuist_tui.screens.column_selection import ColumnSelectionDialog
from casuist_tui.screens.matching import MatchingPage
from casuist_tui.screens.paths import PathDialog
from casuist_tui.screens.task import Option, TaskPage
from casuist_tui.views.matching import format_samples

_SAMPLE_COUNT = 6


class TableTaskPage(TaskPage):
    """Asks for a table of past decisions, with its sheet, encoding and column map."""

    def __init__(self, handle: DomainHandle | None = None) -> None:
        super().__init__(handle)
        self.source: frontend.TableSource | None = None
        self.samples: dict[str, str] = {}
        """The sample values by header."""
        self.ignored_columns: list[str] = []

    def handle_table(self) -> None:
        """Called after `source` and `samples` have changed."""

    def on_mount(self) -> None:
        self.call_after_refresh(self._choose_table)

    def create_table_option(self) -> Option:
        help_text = _("An Excel, CSV or other table with one past decision in each row.")
        name = self.source.table.name if self.source else _("not chosen")
        return Option(_("Past decisions"), name, help_text, self._choose_table)

    def create_columns_option(self, name: str, label: str, help_text: str) -> Option:
        """Return the option that sets the attribute `name` to a list of headers."""
        selected = getattr(self, name)

        def edit() -> None:
            dialog = ColumnSelectionDialog(label, self.samples, selected)
            self.open_screen(dialog, self.create_setter(name))

        return Option(label, frontend.listing(selected) or _("none"), help_text, edit)

    def _choose_table(self) -> None:
        def on_path(path: Path) -> None:
            self.open_screen(MatchingPage(self.handle, path, results=True), self._read_samples)

        option = self.create_table_option()
        dialog = PathDialog(option.label, option.help, self.source.table if self.source else None)
        self.open_screen(dialog, on_path)

    def _read_samples(self, source: frontend.TableSource) -> None:
        def on_done(editor: frontend.MapEditor) -> None:
            self.source = source
            self.samples = {c.header: format_samples(c, _SAMPLE_COUNT) for c in editor.columns}
            self.ignored_columns = [h for h in self.ignored_columns if h in self.samples]
            self.handle_table()
            self.reset_summary()

        self.run_job(lambda: frontend.MapEditor(source, None), on_done)
