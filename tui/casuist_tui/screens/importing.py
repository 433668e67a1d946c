"""Importing a table of past decisions into a domain."""

from __future__ import annotations

from pathlib import Path

from casuist import frontend
from casuist_tui.domain_handle import DomainHandle
from casuist_tui.language import _
from casuist_tui.screens.paths import PathDialog
from casuist_tui.screens.table_task import TableTaskPage
from casuist_tui.screens.task import Option, Progress, Summary


class ImportPage(TableTaskPage):
    def __init__(self, handle: DomainHandle) -> None:
        super().__init__(handle)
        self._extend = self._revise = self._replace_inventory = False
        self._inventory: Path | None = None

    def get_heading(self) -> str:
        return _("Import past decisions")

    def get_help(self) -> str:
        return _(
            "The rows become cases, and the sample cases retire. A table is imported whole or not "
            "at all, and rows that are cases already are skipped. Your file is not changed."
        )

    def get_start_label(self) -> str:
        return _("Import") if self.source else ""

    def list_options(self) -> list[Option]:
        options = [self.create_table_option()]
        if not self.source:
            return options
        help_text = _(
            "Yes: columns and values that the domain lacks are added to it, and compared from now "
            "on. No: such columns are left out, and such a value stops the import."
        )
        options.append(self.create_toggle("_extend", _("Add new columns and values"), help_text))
        if self._extend:
            help_text = _("New columns that should not be added, such as remarks or later results.")
            label = _("Columns to leave out")
            options.append(self.create_columns_option("ignored_columns", label, help_text))
        help_text = _(
            "If the table has only treated records, add the inventory that they were chosen from, "
            "with the same columns. Then it also learns which records to treat. Enter adds or "
            "removes it."
        )
        name = self._inventory.name if self._inventory else _("none")
        options.append(Option(_("Inventory"), name, help_text, self._choose_inventory))
        if self._inventory:
            label = _("Replace the earlier inventory")
            help_text = _("Yes: inventory records that were imported before are no longer used.")
            options.append(self.create_toggle("_replace_inventory", label, help_text))
        help_text = _("Yes: a row with the id of a stored case changes it. Its history is kept.")
        return [*options, self.create_toggle("_revise", _("Revise stored cases"), help_text)]

    def run_task(self, progress: Progress) -> Summary:
        assert self.source
        domain, extend = self.load_domain(), self._extend
        result = domain.cases.import_table(
            self.source.table,
            **self.source.read_options,
            revise=self._revise,
            extend=extend,
            ignore=self.ignored_columns if extend else (),
            inventory=self._inventory,
            replace_inventory=self._replace_inventory and self._inventory is not None,
            author=self.main_app.author,
            progress=progress,
        )
        return lambda: [*result.notices, *frontend.describe_import(domain, result, extend=extend)]

    def _choose_inventory(self) -> None:
        set_inventory = self.create_setter("_inventory")
        if self._inventory:
            set_inventory(None)
        else:
            hint = _("All records from which the treated ones were chosen.")
            self.open_screen(PathDialog(_("Inventory"), hint), set_inventory)
