"""The screen that gives a meaning to each distinct cell of one column."""

from __future__ import annotations

from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from casuist import frontend
from casuist_tui.domain_handle import DomainHandle
from casuist_tui.language import _
from casuist_tui.screens.choices import ChoiceDialog
from casuist_tui.screens.page import Page, bind_key
from casuist_tui.views.matching import format_code_row
from casuist_tui.widgets.basics import set_title
from casuist_tui.widgets.listing import Listing


class CodesPage(Page[None]):
    """Edits the codes of `editor.columns[column_index]`. Those not understood are listed first."""

    AUTO_FOCUS = "Listing"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "assign", id="assign"),
        bind_key("f2", "accept"),
        bind_key("f3", "accept_all"),
    ]

    def __init__(
        self, handle: DomainHandle | None, editor: frontend.MapEditor, column_index: int
    ) -> None:
        super().__init__(handle)
        self._editor, self._column_index = editor, column_index
        self._listing = Listing(previews=True)
        codes = self._column.codes
        # The order is fixed here, so that rows do not move while they are edited.
        self._order = sorted(
            range(len(codes)),
            key=lambda index: not (codes[index].error or codes[index].is_unlisted),
        )

    @property
    def _column(self) -> frontend.ColumnPreview:
        return self._editor.columns[self._column_index]

    def compose_body(self) -> ComposeResult:
        yield self._listing.add_class("panel")

    def get_heading(self) -> str:
        return _("Codes")

    def get_help(self) -> str:
        return _("Check every code: the same number means different things in different lists.")

    def get_footer(self) -> str:
        return self.get_help()

    def list_actions(self) -> dict[str, str]:
        code = self._get_current_code()
        return {
            "assign": _("What it means") if code else "",
            "accept": _("Accept the guess") if code and code.guess else "",
            "accept_all": _("Accept all") if self._column.has_guess else "",
        } | super().list_actions()

    def load_data(self) -> None:
        column = self._column
        set_title(self._listing, f"{column.header} → {column.term.title if column.term else ''}")
        self._listing.set_lazy_rows(
            len(self._order),
            lambda index: format_code_row(column.codes[self._order[index]]),
            [_("In the table"), _("Row count"), _("Read as")],
            cursor=self._listing.cursor or 0,
            empty=_("None."),
        )
        self.update_bars()

    def on_listing_highlighted(self) -> None:
        self.update_bars()

    def on_listing_chosen(self) -> None:
        self.action_assign()

    def action_assign(self) -> None:
        code, header = self._get_current_code(), self._column.header
        if code is None or code.attribute is None:
            return
        choices: list[tuple[str | None, str]] = [(None, _("No value: read it as blank"))]
        choices += [(value.name, value.title) for value in code.attribute.values]
        dialog = ChoiceDialog(
            _("What does {code} mean?", code=code.text),
            choices,
            _("Choose a value, or type one."),
            current=code.guess or str(code.value),
            parse=str,
        )
        self.open_screen(
            dialog,
            lambda value: self._edit_code(lambda: self._editor.set_code(header, code.text, *value)),
        )

    def action_accept(self) -> None:
        if code := self._get_current_code():
            self._edit_code(lambda: self._editor.accept_guess(self._column.header, code.text))

    def action_accept_all(self) -> None:
        header = self._column.header
        self.run_job(lambda: self._editor.accept_guess(header), lambda _result: self.load_data())

    def _get_current_code(self) -> frontend.CodePreview | None:
        cursor = self._listing.cursor
        return None if cursor is None else self._column.codes[self._order[cursor]]

    def _edit_code(self, edit: Callable[[], None]) -> None:
        def on_done(_result: None) -> None:
            self._listing.action_move(1)
            self.load_data()

        self.run_job(edit, on_done)
