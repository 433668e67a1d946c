"""Makes an exception rule from a corrected case."""

from __future__ import annotations

from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

import casuist
from casuist import frontend
from casuist_tui.domain_handle import DomainHandle
from casuist_tui.language import _
from casuist_tui.screens.dialogs import TextDialog
from casuist_tui.screens.page import Page, bind_key
from casuist_tui.views.text import MUTED, make_stack, make_table, render_problems, to_text
from casuist_tui.widgets.basics import Note, Sheet, set_title
from casuist_tui.widgets.listing import Listing

_MAX_LISTED_CHANGES = 500


class ExceptionPage(Page[str]):
    """Its result is the message that says where the exception was saved."""

    AUTO_FOCUS = "#exception-facts"
    DEFAULT_CSS = """
    ExceptionPage #exception-summary { height: auto; max-height: 6; padding: 0 1; }
    ExceptionPage #exception-preview { height: 1fr; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        bind_key("f2", "save"),
        bind_key("f3", "add_condition"),
        Binding("space", "toggle_fact"),
    ]
    handle: DomainHandle

    def __init__(self, handle: DomainHandle, case: str) -> None:
        super().__init__(handle)
        self._case = case
        self._summary, self._fact_list = Note(id="exception-summary"), Listing("exception-facts")
        self._effect = Sheet(id="exception-preview")
        self._draft: casuist.ExceptionDraft | None = None
        self._facts: list[frontend.DistinguishingFact] = []
        self._selected: set[int] = set()
        self._preview: frontend.ExceptionPreview | None = None
        self._language = ""

    def compose_body(self) -> ComposeResult:
        yield self._summary
        yield self._fact_list.add_class("panel")
        yield self._effect.add_class("panel")

    def get_heading(self) -> str:
        return _("Make a rule")

    def get_help(self) -> str:
        return _(
            "Press Enter on each fact that made you correct the advice. Wherever all of them hold, "
            "the new rule gives your outcome, unless a guard vetoes it. Below are the past cases "
            "whose advice would change, each decided without itself. Nothing is saved until F2."
        )

    def get_footer(self) -> str:
        return _("Nothing is saved until you press F2.")

    def list_actions(self) -> dict[str, str]:
        return {
            "save": _("Save the rule and its test") if self._preview else "",
            "add_condition": _("Own condition") if self._draft else "",
            "leave": _("Back"),
        }

    def load_data(self) -> None:
        if self._language == (language := frontend.current_language()):
            return
        self._language, self._preview = language, None
        # Typed conditions follow the offered facts, whose order is the same in every language.
        typed = self._facts[len(self._draft.facts) :] if self._draft else []

        def on_done(draft: casuist.ExceptionDraft) -> None:
            self._draft, self._facts = draft, [*draft.facts, *typed]
            self._selected &= set(range(len(self._facts)))
            self._summary.set_content(to_text(draft.summary, "bold"))
            self._update_selection()

        self._summary.set_content(_("Loading..."))
        self.run_job(
            lambda: casuist.ExceptionDraft(self.handle.domain, self._case),
            on_done,
            self._summary.show_error,
            latest="draft",
        )

    def on_listing_chosen(self) -> None:
        self.action_toggle_fact()

    def action_toggle_fact(self) -> None:
        if self._fact_list.cursor is not None:
            self._selected ^= {self._fact_list.cursor}
            self._update_selection()

    def action_add_condition(self) -> None:
        def on_done(fact: frontend.DistinguishingFact) -> None:
            self._selected.add(len(self._facts))
            self._fact_list.cursor = len(self._facts)
            self._facts.append(fact)
            self._update_selection()

        if draft := self._draft:
            question = _("Which condition holds for this case?")
            example = self._facts[self._fact_list.cursor or 0].condition if self._facts else ""
            dialog = TextDialog(_("Own condition"), question, draft.create_fact, value=example)
            self.open_screen(dialog, on_done)

    def action_save(self) -> None:
        if (preview := self._preview) is None:
            return

        def on_done(path: Path) -> None:
            self.main_app.start_watcher()
            self.main_app.reload_domain(self.handle.name)
            self.dismiss(_("Saved {rule} in {file}", rule=preview.rule_name, file=path.name))

        def on_error(error: casuist.CasuistError) -> None:
            self._language = ""  # Closing the dialog then loads the domain again.
            self.show_error(error)

        self._preview = None
        self.run_job(preview.save, on_done, on_error)

    def _update_selection(self) -> None:
        if (draft := self._draft) is None:
            return
        total = len(draft.precedents)
        rows = [
            [
                to_text("[x]", "bold green") if index in self._selected else "[ ]",
                fact.text,
                f"{fact.excluded_count}/{total}",
                fact.case_value,
                fact.precedent_values,
            ]
            for index, fact in enumerate(self._facts)
        ]
        header = ["", _("Fact"), _("Rules out"), _("This case"), _("Precedents")]
        self._fact_list.set_rows(rows, header, cursor=self._fact_list.cursor or 0)
        set_title(self._fact_list, _("What makes this case different?"), _("Enter selects"))
        set_title(self._effect, _("Effect"))
        self._preview = None
        self.update_bars()
        self.workers.cancel_group(self, "preview")
        facts = [self._facts[index] for index in sorted(self._selected)]
        self._effect.set_content(to_text(_("Checking...") if facts else _("Select a fact."), MUTED))
        if facts:
            self.run_job(
                lambda: draft.preview(facts),
                self._show_preview,
                self._effect.show_error,
                latest="preview",
            )

    def _show_preview(self, preview: frontend.ExceptionPreview) -> None:
        self._preview = preview
        has_several = len({change.decision for change in preview.changes}) > 1
        rows = (
            [c.case, *[c.decision] * has_several, c.recorded, c.old, c.new]
            for c in preview.changes[:_MAX_LISTED_CHANGES]
        )
        header = [
            _("Case"),
            *[_("Decision")] * has_several,
            _("Recorded"),
            _("Current advice"),
            _("With the rule"),
        ]
        omitted_count = len(preview.changes) - _MAX_LISTED_CHANGES
        self._effect.set_content(
            make_stack(
                to_text(preview.summary, "bold"),
                render_problems(preview.notices) if preview.notices else None,
                to_text(preview.rule_text.rstrip(), "cyan"),
                make_table(rows, header),
                _("and {count} more", count=omitted_count) if omitted_count > 0 else None,
            )
        )
        set_title(self._effect, _("Effect"), _("Tab, then the arrows scroll"))
        self.update_bars()
