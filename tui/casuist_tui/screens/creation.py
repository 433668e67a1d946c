"""Creating a domain from a table of past decisions."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import casuist
from casuist import frontend
from casuist_tui.language import _
from casuist_tui.screens.choices import ChoiceDialog
from casuist_tui.screens.dialogs import TextDialog
from casuist_tui.screens.table_task import TableTaskPage
from casuist_tui.screens.task import Option, Progress, Summary

_MAX_NAME_LENGTH = 40


def _get_kind_words() -> dict[casuist.Kind | None, str]:
    return {
        None: _("as inferred"),
        casuist.Kind.CATEGORY: _("codes or names"),
        casuist.Kind.NUMBER: _("quantities"),
    }


class CreationPage(TableTaskPage):
    def __init__(self) -> None:
        super().__init__()
        self._new_name = ""
        self._outcome: str | None = None
        self._key_columns: list[str] = []
        self._kinds: dict[str, casuist.Kind] = {}

    def get_heading(self) -> str:
        return _("New domain from a table")

    def get_help(self) -> str:
        return _(
            "Each row becomes a case, and the type of each column is inferred. Choose the column "
            "that holds what was decided, and leave out those that are known only afterwards."
        )

    def get_start_label(self) -> str:
        return _("Create") if self.source and self._new_name and self._outcome else ""

    def handle_table(self) -> None:
        assert self.source
        stem = re.sub(r"\W+", "-", self.source.table.stem).strip("-")
        self._new_name = self._new_name or stem[:_MAX_NAME_LENGTH]
        self._outcome = self._outcome if self._outcome in self.samples else None
        self._key_columns = [header for header in self._key_columns if header in self.samples]
        self._kinds = {h: kind for h, kind in self._kinds.items() if h in self.samples}

    def list_options(self) -> list[Option]:
        if not self.source:
            return [self.create_table_option()]
        name_help = _("What the domain is called on the home screen.")
        outcome = self.create_choice(
            "_outcome",
            _("Outcome column"),
            _("The column that holds what was decided. The domain will give advice on it."),
            self._list_columns(),
        )
        key_help = _(
            "The columns that together identify a record, such as the compartment and stand "
            "numbers. They name its rows in a plan and keep what you confirm for it this year. "
            "They are not compared."
        )
        ignore_help = _("Remarks, and anything that is known only after the decision.")
        kinds_help = _(
            "Correct a column that was taken for quantities but holds codes, or the reverse."
        )
        kind_words = _get_kind_words()
        kinds = frontend.listing(
            frontend.append_remark(header, kind_words[kind]) for header, kind in self._kinds.items()
        )
        return [
            self.create_table_option(),
            Option(_("Name"), self._new_name, name_help, self._edit_name),
            replace(outcome, value=self._outcome or _("not chosen; it is required")),
            self.create_columns_option("_key_columns", _("Record key"), key_help),
            self.create_columns_option("ignored_columns", _("Columns to leave out"), ignore_help),
            Option(_("Column types"), kinds or _("as inferred"), kinds_help, self._choose_kind),
        ]

    def describe_preview(self) -> Iterable[frontend.Block]:
        if self.source is None or self._outcome is None:
            return ()
        return frontend.describe_draft(frontend.draft_domain(**self._get_table_arguments()))

    def run_task(self, progress: Progress) -> Summary:
        creation = casuist.create(
            self._validate_name(self._new_name),
            workspace=self.main_app.workspace,
            progress=progress,
            **self._get_table_arguments(),
        )
        self.domain_name = creation.domain.name
        return lambda: [
            frontend.describe_new_domain(creation.domain),
            *frontend.describe_creation(creation),
        ]

    def _get_table_arguments(self) -> dict[str, Any]:
        assert self.source
        return {
            "source": self.source.table,
            "outcome": self._outcome,
            "ignore": self.ignored_columns,
            "encoding": self.source.encoding,
            "sheet": self.source.sheet,
            "key": self._key_columns,
            "kinds": self._kinds,
        }

    def _list_columns(self) -> list[tuple[str, str]]:
        return [(h, frontend.append_remark(h, samples)) for h, samples in self.samples.items()]

    def _choose_kind(self) -> None:
        def on_column(header: str) -> None:
            def on_kind(kind: casuist.Kind | None) -> None:
                others = {h: other for h, other in self._kinds.items() if h != header}
                self.create_setter("_kinds")(others | ({header: kind} if kind else {}))

            choices = list(_get_kind_words().items())
            dialog = ChoiceDialog(header, choices, current=self._kinds.get(header))
            self.open_screen(dialog, lambda choice: on_kind(*choice))

        dialog = ChoiceDialog(_("Column types"), self._list_columns())
        self.open_screen(dialog, lambda choice: on_column(*choice))

    def _edit_name(self) -> None:
        question = _("What is the new domain called?")
        dialog = TextDialog(_("Name"), question, self._validate_name, value=self._new_name)
        self.open_screen(dialog, self.create_setter("_new_name"))

    def _validate_name(self, name: str) -> str:
        """Return `name`. Raise if it is invalid or in use, also by a bundled domain."""
        workspace = self.main_app.workspace
        frontend.DomainFolders(workspace.root, name)
        if frontend.fold(name) in map(frontend.fold, workspace.domains()):
            message = _("there is already a domain {name}", name=name)
            raise frontend.create_error(message, hint=_("choose another name"))
        return name
