"""A dialog that selects any number of a table's columns."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from textual.app import ComposeResult

from casuist_tui.language import _
from casuist_tui.screens.dialogs import Dialog
from casuist_tui.views.text import MUTED, to_text
from casuist_tui.widgets.basics import Note
from casuist_tui.widgets.listing import Listing


class ColumnSelectionDialog(Dialog[list[str]]):
    """`samples` has the sample values by header. The result is in the order of `samples`."""

    AUTO_FOCUS = "Listing"
    DEFAULT_CSS = "ColumnSelectionDialog #window > Listing { height: 55vh; }"

    def __init__(self, title: str, samples: Mapping[str, str], selected: Collection[str]) -> None:
        super().__init__(title, {"take": _("OK")})
        self._samples, self._selected = samples, set(selected)
        self._listing = Listing()

    def compose_body(self) -> ComposeResult:
        yield Note(to_text(_("Enter ticks a column. Then press Tab and Enter."), MUTED))
        yield self._listing

    def on_mount(self) -> None:
        self._show_columns()

    def on_listing_chosen(self, event: Listing.Chosen) -> None:
        self._selected ^= {list(self._samples)[event.index]}
        self._show_columns()

    def handle_button(self, name: str) -> None:
        self.close_dialog([header for header in self._samples if header in self._selected])

    def _show_columns(self) -> None:
        rows = [
            ["[■]" if header in self._selected else "[ ]", header, to_text(samples, MUTED)]
            for header, samples in self._samples.items()
        ]
        header_row = ["", _("Your column"), _("Sample values")]
        self._listing.set_rows(rows, header_row, cursor=self._listing.cursor or 0)
