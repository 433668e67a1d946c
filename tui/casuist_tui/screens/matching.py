"""The screen that matches a table's columns, units and codes to a domain's."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

import casuist
from casuist import frontend
from casuist_tui.domain_handle import DomainHandle
from casuist_tui.language import _
from casuist_tui.screens.choices import ChoiceDialog
from casuist_tui.screens.codes import CodesPage
from casuist_tui.screens.dialogs import MessageDialog
from casuist_tui.screens.page import Page, bind_key
from casuist_tui.screens.paths import PathDialog
from casuist_tui.views.matching import format_column_row, format_samples, render_column_details
from casuist_tui.views.text import join_sentences, make_list, make_stack, render_problems, to_text
from casuist_tui.widgets.basics import Note, Sheet, set_title
from casuist_tui.widgets.listing import Listing


class MatchingPage(Page[frontend.TableSource]):
    """With `results`, outcomes and parameters can be matched. With no `handle`, nothing can."""

    AUTO_FOCUS = "Listing"
    DEFAULT_CSS = "MatchingPage Sheet { height: 5; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "assign", id="assign"),
        bind_key("f2", "accept"),
        bind_key("f3", "accept_all"),
        bind_key("f4", "unit"),
        bind_key("f5", "codes"),
        bind_key("f6", "sheet"),
        bind_key("f7", "encoding"),
        bind_key("f8", "load_map"),
        bind_key("f9", "finish"),
    ]

    def __init__(
        self,
        handle: DomainHandle | None,
        table: Path | frontend.TableSource,
        *,
        results: bool = False,
    ) -> None:
        super().__init__(handle)
        self._source = frontend.TableSource(table) if isinstance(table, Path) else table
        self._results = results
        self._editor: frontend.MapEditor | None = None
        self._sheet_names: list[str] = []
        self._is_loading = True
        self._error = Note()
        self._listing, self._details = Listing(previews=True), Sheet()
        self._details.can_focus = False

    def compose_body(self) -> ComposeResult:
        yield self._error
        yield self._listing.add_class("panel")
        yield self._details.add_class("panel")

    def get_heading(self) -> str:
        return _("Match columns") if self.handle else _("Check the table")

    def get_help(self) -> str:
        if not self.handle:
            return _("If the columns look wrong, choose another sheet or encoding.")
        description = _(
            "Each line is a column of your table. Say what it holds, in which unit, and what its "
            "codes mean. A guess is not used until you accept it. Your choices are remembered for "
            "the next table with the same headers. The table itself is never changed."
        )
        notices = self._editor.notices if self._editor else []
        return "\n\n".join([description, *(notice.message for notice in notices)])

    def get_footer(self) -> str:
        editor = self._editor
        if editor is None or not self.handle:
            return self.get_help() if editor else ""
        if warnings := [n.message for n in editor.notices if n.severity != "note"]:
            return warnings[0]
        if editor.is_remembered:
            return _("Matched as for the last table with these headers. Check it, then go on.")
        read_count = sum(
            column.is_read or column.status is frontend.ColumnStatus.METADATA
            for column in editor.columns
        )
        guess_count = sum(column.has_guess for column in editor.columns)
        return join_sentences(
            _("Columns matched: {count} of {total}.", count=read_count, total=len(editor.columns)),
            _("Guesses to check: {count}.", count=guess_count) if guess_count else "",
        )

    def list_actions(self) -> dict[str, str]:
        if self._is_loading:
            return super().list_actions()
        actions, column = {}, self._get_current_column()
        if self.handle and self._editor and column:
            has_guesses = any(other.has_guess for other in self._editor.columns)
            actions = {
                "assign": _("What it holds"),
                "accept": _("Accept the guess") if column.has_guess else "",
                "accept_all": _("Accept all") if has_guesses else "",
                "unit": _("Unit") if column.has_unit else "",
                "codes": _("Codes") if column.attribute else "",
            }
        actions["sheet"] = _("Sheet") if len(self._sheet_names) > 1 else ""
        actions["encoding"] = "" if self._sheet_names else _("Encoding")
        actions["load_map"] = _("Load a map file") if self.handle else ""
        actions["finish"] = _("Continue") if self._editor else ""
        return actions | super().list_actions()

    def on_mount(self) -> None:
        def on_sheet_names(names: list[str]) -> None:
            self._sheet_names = names
            self._open_table(self._source)

        path = self._source.table
        self.run_job(lambda: frontend.list_sheet_names(path), on_sheet_names, self._show_read_error)

    def load_data(self) -> None:
        columns = self._editor.columns if self._editor else []
        set_title(self._listing, self._source.table.name, self._get_sheet_name())
        if self.handle:
            header = [_("Your column"), _("Read as"), _("Status"), _("Sample values")]
            rows = [format_column_row(column) for column in columns]
        else:
            header = [_("Your column"), _("Sample values")]
            rows = [[column.header, format_samples(column, 8)] for column in columns]
        empty = _("Loading...") if self._is_loading else ""
        self._listing.set_rows(rows, header, cursor=self._listing.cursor or 0, empty=empty)
        self.on_listing_highlighted()

    def on_listing_highlighted(self) -> None:
        column = self._get_current_column()
        set_title(self._details, column.header if column else "")
        self._details.set_content(render_column_details(column) if column else None)
        self.update_bars()

    def on_listing_chosen(self) -> None:
        self.action_assign()

    def action_assign(self) -> None:
        editor, column = self._editor, self._get_current_column()
        if not (self.handle and editor and column):
            return
        choices: list[tuple[str | None, str]] = [(None, _("Do not use this column"))]
        choices += [(attribute.name, attribute.title) for attribute in editor.attributes]
        title = _("What does the column {column} hold?", column=column.header)
        dialog = ChoiceDialog(title, choices, current=column.term.name if column.term else None)
        self.open_screen(
            dialog, lambda name: self._edit_map(lambda: editor.set_attribute(column.header, *name))
        )

    def action_accept(self) -> None:
        editor, column = self._editor, self._get_current_column()
        if editor and column:
            self._edit_map(lambda: editor.accept_guess(column.header))
            indices = range((self._listing.cursor or 0) + 1, len(editor.columns))
            if following := [index for index in indices if editor.columns[index].has_guess]:
                self._listing.action_jump(following[0])

    def action_accept_all(self) -> None:
        if self._editor:
            self._edit_map(self._editor.accept_all_guesses)

    def action_unit(self) -> None:
        editor, column = self._editor, self._get_current_column()
        if not (editor and column and column.attribute):
            return
        units = frontend.list_comparable_units(column.attribute.unit)
        choices = [(unit, frontend.format_unit(unit)) for unit in units]
        if frontend.current_language() == "zh":  # A unit with no Chinese name can still be typed.
            choices[1:] = [c for c in choices[1:] if not re.search("[a-z]", c[1])]
        choices += [(n, _("multiply by {factor}", factor=n)) for n in ("1", "0.1", "0.01", "10")]
        hint = _("Choose or type the unit of this column, or type a number to multiply it by.")
        title = _("The unit of the column {column}", column=column.header)
        self.open_screen(
            ChoiceDialog(title, choices, hint, parse=str),
            lambda unit: self._edit_map(lambda: editor.set_unit(column.header, *unit)),
        )

    def action_codes(self) -> None:
        if self._editor and self._listing.cursor is not None:
            self.open_screen(CodesPage(self.handle, self._editor, self._listing.cursor))

    def action_sheet(self) -> None:
        choices = [(name, name) for name in self._sheet_names]
        self.open_screen(
            ChoiceDialog(_("Sheet"), choices, current=self._get_sheet_name()),
            lambda sheet: self._open_table(replace(self._source, sheet=sheet[0], column_map=None)),
        )

    def action_encoding(self) -> None:
        choices: list[tuple[str | None, str]] = [
            (None, _("Detect automatically")),
            ("gb18030", _("Simplified Chinese (GBK)")),
            ("utf-8", _("Unicode (UTF-8)")),
            ("big5", _("Traditional Chinese (Big5)")),
            ("cp1252", _("Western European")),
        ]
        hint = _("If the text is garbled, try another encoding.")
        self.open_screen(
            ChoiceDialog(_("Encoding"), choices, hint, current=self._source.encoding, parse=str),
            lambda encoding: self._open_table(
                replace(self._source, encoding=encoding[0], column_map=None)
            ),
        )

    def action_load_map(self) -> None:
        hint = _("A file that matches the columns, codes and units, from a colleague or an expert.")
        self.open_screen(
            PathDialog(_("Load a map file"), hint),
            lambda path: self._open_table(replace(self._source, column_map=path)),
        )

    def action_finish(self) -> None:
        if editor := self._editor:
            self.run_job(editor.save_map, lambda source: self._confirm_source(editor, source))

    def _confirm_source(self, editor: frontend.MapEditor, source: frontend.TableSource) -> None:
        guessed = [column.header for column in editor.columns if column.has_guess]
        invalid = [c.header for c in editor.columns if c.is_read and c.invalid_count]
        # A header that the domain does not know says nothing about the column's unit.
        assumed = [
            frontend.append_remark(column.header, frontend.format_unit(column.assumed_unit))
            for column in editor.columns
            if column.status is frontend.ColumnStatus.MAPPED and column.assumed_unit
        ]
        source, warnings = replace(source, sheet=self._get_sheet_name() or None), []
        if assumed and not editor.is_remembered:
            names = frontend.listing(assumed)
            warnings.append(_("No unit is stated, so these are assumed: {names}", names=names))
        if guessed:
            names = frontend.listing(guessed)
            warnings.append(_("Guesses not accepted, and so not used: {names}", names=names))
        if invalid:
            names = frontend.listing(invalid)
            warnings.append(_("Columns with unreadable values: {names}", names=names))
        if not warnings:
            self.dismiss(source)
            return
        content = make_stack(make_list(warnings))
        dialog = MessageDialog(_("Go on like this?"), content, {"continue": _("Continue")})
        self.open_screen(dialog, lambda _button: self.call_later(self._close_page, source))

    def _close_page(self, source: frontend.TableSource) -> None:
        self.dismiss(source)

    def _get_current_column(self) -> frontend.ColumnPreview | None:
        cursor = self._listing.cursor
        return self._editor.columns[cursor] if self._editor and cursor is not None else None

    def _get_sheet_name(self) -> str:
        """Return the name of the sheet that was read, or "" unless there are several."""
        if self._editor is None or len(self._sheet_names) < 2:
            return ""
        return next((n for n in self._sheet_names if n not in self._editor.table.sheets), "")

    def _edit_map(self, edit: Callable[[], None]) -> None:
        self.run_job(edit, lambda _result: self.load_data())

    def _open_table(self, source: frontend.TableSource) -> None:
        def open_editor() -> frontend.MapEditor:
            domain = self.handle.domain if self.handle else None
            return frontend.open_map_editor(domain, source, results=self._results)

        def on_editor(editor: frontend.MapEditor) -> None:
            self._editor, self._is_loading = editor, False
            self.load_data()

        self._source, self._editor, self._is_loading = source, None, True
        self._error.set_content(None)
        self.load_data()
        self.run_job(open_editor, on_editor, self._show_read_error)

    def _show_read_error(self, error: casuist.CasuistError) -> None:
        self._is_loading = False
        has_options = len(self._sheet_names) != 1
        hint = _("If the columns look wrong, choose another sheet or encoding.")
        self._error.set_content(
            make_stack(
                render_problems(error.problems), to_text(hint if has_options else "", "yellow")
            )
        )
        self.load_data()
