"""The case browser."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

from rich.console import RenderableType
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal

import casuist
from casuist import frontend
from casuist_tui.domain_handle import DomainHandle
from casuist_tui.language import _
from casuist_tui.screens.dialogs import MessageDialog, Signature
from casuist_tui.screens.form import FormPage
from casuist_tui.screens.page import Page, bind_key
from casuist_tui.views.cases import render_case, render_dispute
from casuist_tui.views.text import format_pair, make_stack, to_text
from casuist_tui.widgets.basics import Finder, Sheet, set_title
from casuist_tui.widgets.listing import Listing

if TYPE_CHECKING:
    from casuist_tui.case_index import CaseIndex


@dataclass(frozen=True)
class CaseDetails:
    case: casuist.Case
    history: list[casuist.Case]
    versions: list[casuist.Case]
    """The conflicting versions, if the case is disputed."""
    vocabulary: frontend.Vocabulary


class CasesPage(Page[None]):
    AUTO_FOCUS = "Field"
    BINDINGS: ClassVar[list[BindingType]] = [
        bind_key("f2", "revise"),
        bind_key("f3", "outcome"),
        bind_key("f4", "withdraw"),
        bind_key("f5", "settle"),
        bind_key("f6", "restore"),
    ]
    handle: DomainHandle

    def __init__(self, handle: DomainHandle) -> None:
        super().__init__(handle)
        self._case_label = ""
        self._panel = Sheet(id="detail")
        self._picker = Finder(
            "found",
            on_input=self._handle_input,
            on_choice=lambda _row: self._panel.focus(),
            previews=True,
        )
        self._index_cache: tuple[object, CaseIndex] | None = None
        """The cache key and the unfiltered index. Only the executor thread uses it."""
        self._index: CaseIndex | None = None
        self._case: str | None = None
        self._details: CaseDetails | None = None

    def compose_body(self) -> ComposeResult:
        yield Horizontal(self._picker.add_class("panel"), self._panel.add_class("panel"))

    def get_heading(self) -> str:
        return _("Cases")

    def get_help(self) -> str:
        return _(
            "Type any words to find the cases that have them all. A change needs your name and a "
            "reason, and every earlier version stays in the history."
        )

    def list_actions(self) -> dict[str, str]:
        actions = {}
        if (details := self._details) and details.versions:
            actions = {"settle": _("Settle the dispute")}
        elif details and details.case.withdrawn:
            actions = {"restore": _("Restore")}
        elif details:
            actions = {"revise": _("Revise")}
            if details.vocabulary.decisions:
                actions["outcome"] = _("Later outcome")
            actions["withdraw"] = _("Withdraw")
        return actions | {"leave": _("Back")}

    def load_data(self) -> None:
        self._picker.field.placeholder = _("Type to search")
        if self._index is None:
            self._picker.listing.set_rows([], empty=_("Loading..."))
        query = self._picker.field.value
        self.run_job(
            lambda: self._search_cases(query),
            self._show_cases,
            self._panel.show_error,
            latest="search",
        )

    def _handle_input(self, _query: str) -> None:
        self._case = None
        self.load_data()

    def on_listing_highlighted(self, _event: Listing.Highlighted) -> None:
        self.set_status()
        self._load_details()

    def action_revise(self) -> None:
        if (details := self._details) is None:
            return
        vocabulary, case = details.vocabulary, details.case
        subjects = [
            *vocabulary.results.values(),
            *vocabulary.attributes.values(),
            *vocabulary.tables.values(),
        ]
        self._open_form(
            lambda: _("Revise"),
            sorted(subjects, key=lambda subject: subject.name not in case.values),
            lambda cases, changes, **audit: cases.revise(case.id, changes, **audit),
        )

    def action_restore(self) -> None:
        case = str(self._case)
        self._sign_change(_("Restore"), "", lambda cases, **audit: cases.revise(case, {}, **audit))

    def action_withdraw(self) -> None:
        case, description = str(self._case), _("It will have no vote. Its history stays.")
        self._sign_change(
            _("Withdraw"), description, lambda cases, anyway, **audit: cases.withdraw(case, **audit)
        )

    def action_outcome(self) -> None:
        if (details := self._details) is None:
            return
        endings = {"other": _("Another outcome"), "good": _("Ended well"), "bad": _("Ended badly")}

        def record_outcome(cases: frontend.Casebook, *outcome: Any, **rest: Any) -> Any:
            return cases.record_outcome(details.case.id, *outcome, **rest)

        def on_choice(ending: str) -> None:
            if ending == "other":
                results = list(details.vocabulary.results.values())
                self._open_form(
                    lambda: _("Later outcome"), results, record_outcome, sequential=True
                )
            else:
                self._sign_change(
                    _("Later outcome"), endings[ending], partial(record_outcome, ending=ending)
                )

        description = _(
            "If another outcome proved right, that one votes from now on. A case that ended "
            "badly is shown as a warning, and has no vote."
        )
        self.open_screen(MessageDialog(_("Later outcome"), description, endings), on_choice)

    def action_settle(self) -> None:
        if (details := self._details) is None:
            return
        labels = {
            str(number): _("Keep version {number}", number=number + 1)
            for number in range(len(details.versions))
        }

        def on_choice(number: str) -> None:
            def settle_dispute(
                cases: frontend.Casebook, anyway: bool, **audit: Any
            ) -> casuist.Case:
                return cases.settle(details.case.id, int(number), **audit)

            self._sign_change(_("Settle the dispute"), labels[number], settle_dispute)

        self.open_screen(
            MessageDialog(_("Settle the dispute"), render_dispute(details.versions), labels),
            on_choice,
        )

    def _open_form(
        self,
        title: Callable[[], str],
        subjects: list[Any],
        change: Callable[..., casuist.Case],
        *,
        sequential: bool = False,
    ) -> None:
        questions = {subject.name: casuist.Question(subject) for subject in subjects}

        def on_changes(changes: dict[str, Any]) -> None:
            def format_changes() -> str:
                facts = (questions[name].read(value) for name, value in changes.items())
                return frontend.facts_line(list(facts))

            def on_done(summary: str) -> None:
                self._sign_change(
                    title(), summary, lambda cases, **audit: change(cases, changes, **audit)
                )

            if changes:
                self.run_job(format_changes, on_done)

        values = self._details.case.values if self._details else {}
        form = FormPage(
            title, [*questions.values()], values, handle=self.handle, sequential=sequential
        )
        self.open_screen(form, on_changes)

    def _sign_change(
        self, title: str, info: RenderableType, change: Callable[..., casuist.Case]
    ) -> None:
        def apply_change(author: str, reason: str, anyway: bool) -> casuist.Case:
            return change(self.handle.domain.cases, author=author, reason=reason, anyway=anyway)

        def on_done(case: casuist.Case) -> None:
            self.set_status(
                _("Case {case}: {action}.", case=self._case_label, action=case.action_word)
            )

        first = frontend.facts_line(self._details.case.facts[:1]) if self._details else ""
        self.open_screen(
            Signature(
                title,
                make_stack(to_text(format_pair(self._case_label, first), "bold"), info),
                apply_change,
            ),
            on_done,
        )

    def _search_cases(self, query: str) -> tuple[CaseIndex, int]:
        from casuist_tui.case_index import CaseIndex

        domain = self.handle.refresh_domain()
        source = (domain.knowledge, frontend.current_language())
        if self._index_cache is None or self._index_cache[0] != source:
            self._index_cache = source, CaseIndex.from_domain(domain)
        return self._index_cache[1].filter_cases(query), len(self._index_cache[1])

    def _show_cases(self, result: tuple[CaseIndex, int]) -> None:
        self._index, total = result
        index, columns = self._index, None if self.has_class("wide") else 3
        set_title(self._picker, _("{shown} of {count}", shown=len(index), count=total))
        self._picker.listing.set_lazy_rows(
            len(index),
            lambda position: index.get_row(position)[:columns],
            index.header[:columns],
            cursor=index.find_index(self._case) or 0,
            empty=_("Nothing matches.") if total else _("None yet."),
        )
        self._load_details()

    def _load_details(self) -> None:
        cursor, self._details = self._picker.listing.cursor, None
        self.workers.cancel_group(self, "case")
        if self._index is None or cursor is None:
            set_title(self._panel, "")
            self._panel.set_content(None)
            self.update_bars()
            return
        case = self._case = self._index.get_id(cursor)
        self._case_label = self._index.get_row(cursor)[0]

        def read_details() -> CaseDetails:
            cases = self.handle.domain.cases
            versions = cases.disputes().get(case, [])
            return CaseDetails(
                cases.get(case), cases.history(case), versions, self.handle.domain.vocabulary
            )

        self.run_job(read_details, self._show_details, self._panel.show_error, latest="case")

    def _show_details(self, details: CaseDetails) -> None:
        self._details = details
        set_title(self._panel, frontend.format_case_id(details.case.id), _("Tab to scroll"))
        dispute = render_dispute(details.versions) if details.versions else None
        self._panel.set_content(
            make_stack(dispute, render_case(details.case, details.history), gap=True)
        )
        self.update_bars()
