"""The first screen: the domains, the tasks, and the consultations recorded for each domain.

The other screens are imported when they are opened, so that this one appears quickly.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal

import casuist
from casuist import frontend
from casuist_tui.domain_handle import ConsultationViewModel, DomainHandle
from casuist_tui.language import _
from casuist_tui.screens.page import Page, bind_key
from casuist_tui.views.text import MUTED, make_stack, to_text
from casuist_tui.widgets.basics import Sheet, set_title
from casuist_tui.widgets.listing import Listing, Row
from casuist_tui.widgets.task_menu import TaskMenu

_TASKS = ("batch", "import", "learn", "stats", "create", "merge", "pack", "install", "restore")
"""The action of each digit key, from 1."""


@dataclass(frozen=True)
class DomainSummary:
    cases: int
    rules: int
    disputes: int
    records: Sequence[casuist.ConsultationRecord]
    proposals: int | None
    """The number of proposed facts to review; None if the domain has no graph."""
    notices: tuple[casuist.Problem, ...]
    has_decision: bool
    key_names: Sequence[str]
    """The attributes that identify a record."""

    @classmethod
    def from_handle(cls, handle: DomainHandle) -> DomainSummary:
        domain = handle.refresh_domain()
        rules, disputes = frontend.rule_count(domain), len(domain.cases.disputes())
        proposals = len(handle.get_graph_book().queue()) if domain.graph_book else None
        records = domain.consultations()
        has_decision = bool(domain.vocabulary.decisions)
        record = domain.knowledge.file.record
        key_names = list(dict.fromkeys((*record.within, *record.key))) if record else []
        counts = len(domain.cases), rules, disputes
        return cls(*counts, records, proposals, domain.notices, has_decision, key_names)


class HomePage(Page[None]):
    AUTO_FOCUS = "#domains"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "enter", id="enter"),
        bind_key("delete", "abandon"),
        bind_key("f2", "cases"),
        Binding("f3", "task(1)"),
        bind_key("f4", "rules"),
        bind_key("f5", "graph"),
        bind_key("f6", "review"),
        Binding("f7", "task(6)"),
        *(Binding(str(number), f"task({number})") for number in range(1, len(_TASKS) + 1)),
        bind_key("ctrl+q", "quit"),
    ]

    def __init__(self, initial_domain: str | None = None) -> None:
        super().__init__()
        self._initial_domain, self._is_painted = initial_domain, False
        self._domains, self._panel = Listing("domains", previews=True), Sheet(id="about")
        self._records, self._tasks = Listing("records"), TaskMenu("tasks")
        self._directories: list[frontend.DomainFolders] = []
        self._summary: DomainSummary | None = None
        self._selected_name = initial_domain

    def compose_body(self) -> ComposeResult:
        self._panel.can_focus = False
        yield Horizontal(self._domains.add_class("panel"), self._panel.add_class("panel"))
        yield self._tasks.add_class("panel")
        yield self._records.add_class("panel")

    def get_heading(self) -> str:
        return _("Home")

    def get_help(self) -> str:
        return _(
            "Choose a domain with the arrow keys. Press 1 to turn a whole inventory into a plan, "
            "or Enter for advice on one record. Press 2 to teach it your office's past decisions, "
            "or 5 to make a domain of your own from them. Below the tasks are the consultations: "
            "choose one to resume it, or to see its record."
        )

    def list_actions(self) -> dict[str, str]:
        actions = {}
        if record := self._record:
            actions = {"enter": _("Open") if record.finished else _("Resume")}
            actions |= {} if record.finished else {"abandon": _("Discard")}
        elif self._directories and not self._is_retrieval_only:
            actions = {"enter": _("Consult")}
        if self._directories:
            actions |= {"cases": _("Cases"), "rules": _("Rules")}
        if self._summary and self._summary.proposals is not None:
            actions |= {"graph": _("Graph"), "review": _("Review queue")}
        return actions | {"quit": _("Quit")}

    def _list_tasks(self) -> list[tuple[str, bool]]:
        """Return the label of each of `_TASKS`, and whether it applies to the selected domain."""
        has_domain = bool(self._directories)
        has_decision = has_domain and not self._is_retrieval_only
        return [
            (_("Inventory to plan"), has_decision),
            (_("Import past decisions"), has_domain),
            (_("Learn and evaluate"), has_decision),
            (_("Advice statistics"), has_decision),
            (_("New domain"), True),
            (_("Merge a logbook"), True),
            (_("Pack this domain"), has_domain),
            (_("Install a package"), True),
            (_("Restore a version"), has_domain),
        ]

    @property
    def selected_handle(self) -> DomainHandle:
        return self.main_app.get_handle(self._directories[self._domains.cursor or 0].name)

    @property
    def _is_retrieval_only(self) -> bool:
        return bool(self._directories and self._summary and not self._summary.has_decision)

    @property
    def _record(self) -> casuist.ConsultationRecord | None:
        if self._records.has_focus and self._summary and self._records.cursor is not None:
            return self._summary.records[self._records.cursor]
        return None

    def on_mount(self) -> None:
        self._directories = list(self.main_app.workspace.domains().values())
        self.reload_page()

    def handle_first_paint(self) -> None:
        """Start loading only after the first paint, because loading is CPU-bound."""
        self._is_painted = True
        if self._initial_domain:
            self.action_enter()
        else:
            self.load_data()

    def load_data(self) -> None:
        set_title(self._domains, _("Domains"))
        set_title(self._records, _("Consultations"), _("Tab to choose"))
        set_title(self._tasks, _("Tasks"), _("Press a number, or click"))
        self._show_domains(self._directories)
        if self._is_painted and self.is_active:
            self.run_job(self._scan_domains, self._handle_scan, latest="survey")

    def on_descendant_focus(self) -> None:
        self.update_bars()

    def on_listing_highlighted(self, event: Listing.Highlighted) -> None:
        if event.listing is self._domains:
            self._selected_name, self._summary = self._directories[event.index].name, None
            self._show_summary()
            self._load_summary()
        self.set_status()

    def on_listing_chosen(self) -> None:
        self.action_enter()

    def action_enter(self) -> None:
        from casuist_tui.screens.record import RecordPage

        record, author = self._record, self.main_app.author
        if self._is_retrieval_only:
            self.action_cases()
        elif record is None:
            self._open_consultation(lambda domain: domain.consult(keep=True, author=author))
        elif record.finished:
            self.open_screen(RecordPage(self.selected_handle, record))
        else:
            self._open_consultation(lambda domain: domain.resume(record, author=author))

    def action_abandon(self) -> None:
        from casuist_tui.screens.dialogs import MessageDialog

        if (record := self._record) is None:
            return
        handle, author = self.selected_handle, self.main_app.author

        def on_confirm(_button: str) -> None:
            self.run_job(
                lambda: handle.domain.abandon(record, author=author), lambda _none: self.load_data()
            )

        hint = _("This unfinished consultation will no longer be offered.")
        self.open_screen(MessageDialog(_("Discard"), hint, {"discard": _("Discard")}), on_confirm)

    def action_cases(self) -> None:
        from casuist_tui.screens.cases import CasesPage

        self.open_screen(CasesPage(self.selected_handle))

    def action_batch(self) -> None:
        from casuist_tui.screens.batch import BatchPage

        self.open_screen(BatchPage(self.selected_handle))

    def action_rules(self) -> None:
        from casuist_tui.screens.rules import RulesPage

        self.open_screen(RulesPage(self.selected_handle))

    def action_graph(self) -> None:
        from casuist_tui.screens.graph import GraphPage

        self.open_screen(GraphPage(self.selected_handle))

    def action_review(self) -> None:
        from casuist_tui.screens.review import ReviewPage

        self.open_screen(ReviewPage(self.selected_handle))

    async def action_task(self, number: int) -> None:
        _label, is_available = self._list_tasks()[number - 1]
        if is_available and self.is_active:
            await self.run_action(_TASKS[number - 1])

    def action_import(self) -> None:
        from casuist_tui.screens.importing import ImportPage

        self._open_task(ImportPage(self.selected_handle))

    def action_learn(self) -> None:
        from casuist_tui.screens.learning import LearningPage

        is_bundled = self._directories[self._domains.cursor or 0].bundled
        self._open_task(LearningPage(self.selected_handle, is_bundled=is_bundled))

    def action_stats(self) -> None:
        from casuist_tui.screens.log_stats import LogStatsPage

        self.open_screen(LogStatsPage(self.selected_handle))

    def action_create(self) -> None:
        from casuist_tui.screens.creation import CreationPage

        self._open_task(CreationPage())

    def action_merge(self) -> None:
        from casuist_tui.screens.merging import MergePage

        self._open_task(MergePage())

    def action_pack(self) -> None:
        from casuist_tui.screens.packages import PackPage

        self._open_task(PackPage(self.selected_handle))

    def action_install(self) -> None:
        from casuist_tui.screens.packages import InstallPage

        self._open_task(InstallPage())

    def action_restore(self) -> None:
        from casuist_tui.screens.packages import RestorePage

        self._open_task(RestorePage(self.selected_handle))

    def action_quit(self) -> None:
        self.app.exit()

    def _open_task(self, page: Page[Any]) -> None:
        def select_domain(name: str) -> None:
            self._selected_name, self._summary = name, None

        self.open_screen(page, select_domain)

    def _open_consultation(self, start: Callable[[casuist.Domain], casuist.Consultation]) -> None:
        from casuist_tui.screens.questions import QuestionsPage

        def on_finish(outcome: str) -> None:
            self.set_status(_("Recorded: {outcome}", outcome=outcome))

        self.open_screen(
            QuestionsPage(ConsultationViewModel(self.selected_handle, start, on_finish))
        )

    def _scan_domains(self) -> list[frontend.DomainFolders]:
        domains = self.main_app.workspace.domains()
        handles = [self.main_app.get_handle(name) for name in domains]
        for handle in handles:
            with suppress(casuist.CasuistError):  # It is reported when the domain is chosen.
                handle.read_heading()
        title_counts = Counter(text for handle in handles for text in set(handle.title.spellings))
        for handle in handles:
            handle.shares_title = title_counts[str(handle.title)] > 1
        return list(domains.values())

    def _handle_scan(self, directories: list[frontend.DomainFolders]) -> None:
        self._show_domains(directories)
        self._load_summary()

    def _show_domains(self, directories: list[frontend.DomainFolders]) -> None:
        self._directories, names = directories, [entry.name for entry in directories]
        cursor = names.index(self._selected_name) if self._selected_name in names else 0
        rows = [
            [handle.plain_title, to_text(handle.qualifier, MUTED)]
            for handle in map(self.main_app.get_handle, names)
        ]
        self._domains.set_rows(rows, cursor=cursor, empty=_("None yet."))
        self._show_summary()

    def _load_summary(self) -> None:
        def on_done(summary: DomainSummary) -> None:
            self._summary = summary
            self._show_summary()
            self.update_bars()

        def on_error(error: casuist.CasuistError) -> None:
            self._panel.show_error(error)
            self._records.set_rows([])

        if self._directories:
            handle = self.selected_handle
            self.run_job(
                lambda: DomainSummary.from_handle(handle), on_done, on_error, latest="stock"
            )

    def _show_summary(self) -> None:
        self._tasks.show_tasks(self._list_tasks())
        if not self._directories:
            self._panel.set_content(
                _("Press 5 to make a domain from a table, or 8 to install one.")
            )
            return
        handle, summary = self.selected_handle, self._summary
        is_bundled = self._directories[self._domains.cursor or 0].bundled
        set_title(self._panel, handle.plain_title, _("bundled") if is_bundled else "")
        counts, warnings = "", []
        if summary:
            counts = _("Cases: {cases}   Rules: {rules}", cases=summary.cases, rules=summary.rules)
        if summary and summary.disputes:
            warnings.append(
                _("! Cases in dispute: {count}. F2 shows them.", count=summary.disputes)
            )
        if summary and summary.proposals:
            warnings.append(_("Facts to review: {count}. F6 shows them.", count=summary.proposals))
        if summary and summary.notices:
            warnings += (f"! {notice}" for notice in summary.notices)
        if handle.problems:
            warnings.append(_("! The files have an error, so the last good rules are in use."))
        hint = _("Press 1 to plan a whole inventory, or Enter for advice on one record.")
        if self._is_retrieval_only:
            hint = _("This domain has no decision. Press Enter to browse and search its cases.")
        self._panel.set_content(
            make_stack(
                to_text(hint, "cyan"),
                *(to_text(warning, "yellow") for warning in warnings),
                to_text(counts, MUTED),
                str(handle.description),
            )
        )
        records, key_names = (summary.records, summary.key_names) if summary else ([], [])
        self._records.set_lazy_rows(
            len(records),
            lambda index: _format_record(records[index], key_names),
            [_("Time"), _("Author"), _("Record"), _("Advice")],
            cursor=self._records.cursor or 0,
            empty=_("None yet.") if summary else _("Loading..."),
        )


def _format_record(record: casuist.ConsultationRecord, key_names: Sequence[str]) -> Row:
    if record.finished:
        retained = record.retained and _("kept as a case: {outcome}", outcome=record.retained)
        state = to_text(retained or record.rulings[0].summary)
    else:
        state = to_text(
            _("unfinished; answers so far: {count}", count=len(record.answers)), "yellow"
        )
    return [frontend.local_time(record.time), record.author, record.format_name(key_names), state]
