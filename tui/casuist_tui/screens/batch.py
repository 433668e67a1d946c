"""A batch run: its summary, the queue of rows to review, and its exports."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

import casuist
from casuist import frontend
from casuist_tui.domain_handle import ConsultationViewModel, DomainHandle
from casuist_tui.executor import BackgroundExecutor
from casuist_tui.language import _
from casuist_tui.screens.exports import Export, prompt_export
from casuist_tui.screens.matching import MatchingPage
from casuist_tui.screens.page import Page, bind_key
from casuist_tui.screens.paths import PathDialog
from casuist_tui.screens.questions import QuestionsPage
from casuist_tui.screens.result import ResultPage
from casuist_tui.screens.run_settings import RunSettingsPage
from casuist_tui.views import batch as views
from casuist_tui.views.text import draw_bar, join_text, make_stack, render_problems
from casuist_tui.widgets.basics import Note, Sheet, set_title
from casuist_tui.widgets.listing import Listing

_MAX_EXPLAINED_ROWS = 500


class BatchPage(Page[None]):
    AUTO_FOCUS = "Listing"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "consult", id="consult"),
        bind_key("f2", "choose"),
        bind_key("f3", "match"),
        bind_key("f4", "settings"),
        bind_key("f5", "summary"),
        bind_key("f6", "export"),
        bind_key("f7", "read_sheet"),
        bind_key("f8", "stop"),
        bind_key("f9", "run"),
    ]
    handle: DomainHandle

    def __init__(self, handle: DomainHandle) -> None:
        super().__init__(handle)
        self._summary, self._queue = Sheet(id="run"), Listing(previews=True)
        self._reason = Note(id="reason-for-queue")
        # A separate thread and domain instance, so that a long run does not block other screens.
        self._runner = BackgroundExecutor()
        self._source: frontend.TableSource | None = None
        self._settings: frontend.RunSettings | None = None
        self._active_run: frontend.BatchRun | None = None
        self._finished_run: frontend.BatchRun | None = None
        self._problems: tuple[casuist.Problem, ...] = ()
        self._is_stale = False
        self._opened: tuple[int, Callable[[], bool]] | None = None
        self._export: Export | None = None
        self._run_language = frontend.current_language()

    def compose_body(self) -> ComposeResult:
        yield self._summary.add_class("panel")
        yield self._queue.add_class("panel")
        yield self._reason

    def get_heading(self) -> str:
        return _("Inventory to plan")

    def get_help(self) -> str:
        return _(
            "Every row of a table is decided. The list has the rows selected for the plan, and "
            "those that need a person. Enter opens one, to answer, confirm or correct it. What you "
            "settle counts in the next run. Exporting always runs the table again first."
        )

    def get_footer(self) -> str:
        if self._is_stale:
            return _("Your changes are saved. Run again or export to bring the totals up to date.")
        return ""

    def list_actions(self) -> dict[str, str]:
        if self._active_run:
            return {"stop": _("Stop")}
        run, source = self._finished_run, self._source
        return {
            "consult": _("Open this row") if self._queue.count else "",
            "choose": _("Choose a table"),
            "match": _("Match columns") if source else "",
            "settings": _("Plan settings") if source else "",
            "summary": _("Full summary") if run else "",
            "export": _("Export") if run else "",
            "read_sheet": _("Read a field sheet"),
            "run": _("Run again") if self._settings else "",
        } | super().list_actions()

    def on_mount(self) -> None:
        self._ticker = self.set_interval(0.2, self._show_summary, pause=True)
        self.call_after_refresh(self.action_choose)

    def on_unmount(self) -> None:
        self.action_stop()

    def load_data(self) -> None:
        self._refresh_opened_row()
        is_translated = self._run_language == frontend.current_language()
        if self._finished_run and not self._active_run and not is_translated:
            self._start_run()  # The texts of a run are in the language that it ran in.
            return
        self._show_summary()
        run, rows = self._finished_run, self._queue
        has_plan = bool(run and run.plan)
        set_title(
            rows,
            _("Selected rows, then others to check") if has_plan else _("Rows that need a person"),
        )
        if run is None:
            rows.set_rows([])
        else:
            header = [run.review.name_title, _("Status"), _("Advice"), _("Why")]
            rows.set_lazy_rows(
                len(run.review),
                lambda index: views.format_queue_row(run.review, index, has_plan=has_plan),
                [_("Rank"), _("Plan"), *header] if has_plan else header,
                cursor=rows.cursor or 0,
                empty=_("None."),
            )
        self.on_listing_highlighted()
        self.update_bars()

    def on_listing_highlighted(self) -> None:
        run, cursor = self._finished_run, self._queue.cursor
        reason = views.format_reason(run.review, cursor) if run and cursor is not None else None
        self._reason.set_content(reason)

    def on_listing_chosen(self) -> None:
        self.action_consult()

    def action_choose(self) -> None:
        hint = _("A CSV, Excel or other table with one record in each row.")
        self.open_screen(PathDialog(_("Choose a table"), hint), self._match_columns)

    def action_match(self) -> None:
        if self._source:
            self._match_columns(self._source)

    def action_settings(self) -> None:
        if self._source:
            self._edit_settings(self._source)

    def action_summary(self) -> None:
        if run := self._finished_run:
            self.show_dialog(_("Full summary"), views.render_full_summary(run))

    def action_run(self) -> None:
        self._start_run()

    def action_stop(self) -> None:
        if self._active_run:
            self._active_run.stop = True

    def action_export(self) -> None:
        if self._source:
            prompt_export(self, self._source.table, self._start_run)

    def action_read_sheet(self) -> None:
        author = self.main_app.author

        def read_sheet(path: Path) -> None:
            def record_answers() -> tuple[str, tuple[casuist.Problem, ...]]:
                result = frontend.read_field_sheet(
                    self.handle.refresh_domain(), path, author=author
                )
                return result.summary if self._settings else str(result), result.notices

            self.run_job(record_answers, lambda result: on_result(*result))

        def on_result(summary: str, notices: tuple[casuist.Problem, ...]) -> None:
            self.show_dialog(_("Read a field sheet"), make_stack(summary, render_problems(notices)))
            self._start_run()

        hint = _("The field sheet that you exported as a workbook, with the answers filled in.")
        self.open_screen(PathDialog(_("Read a field sheet"), hint), read_sheet)

    def action_consult(self) -> None:
        run, index, author = self._finished_run, self._queue.cursor, self.main_app.author
        if run is None or index is None or self._active_run:
            return
        row = run.review.get_row(index)
        notice = _("Left unknown: {fault}", fault=row.note) if row.status == "invalid" else ""
        initial_answers: dict[str, object] = {}

        def start_session(domain: casuist.Domain) -> casuist.Consultation:
            session = domain.consult_row(run.review, index, keep=True, author=author)
            initial_answers.update(session.answers)
            return session

        def has_changes() -> bool:
            return model.retained_answers is not None or model.session.answers != initial_answers

        model = ConsultationViewModel(
            self.handle,
            start_session,
            lambda _outcome: self._queue.action_move(1),
            frontend.join_clauses(filter(None, [f"{run.review.name_title} {row.name}", notice])),
        )
        self._opened = index, has_changes
        self.main_app.executor.get_display_unit = run.summary.units.get_unit
        is_ready = row.settled or row.status in ("firm", "contested")
        self.open_screen(ResultPage(model) if is_ready else QuestionsPage(model))

    def _refresh_opened_row(self) -> None:
        """Decide the row again after its consultation, whether or not that was finished."""
        if not (self._finished_run and self._opened and self.is_active):
            return
        queue, (index, has_changes), self._opened = self._finished_run.review, self._opened, None

        def refresh_row() -> bool:
            self.handle.refresh_domain().refresh_row(queue, index)
            return has_changes()

        def on_done(is_changed: bool) -> None:
            self._is_stale |= is_changed
            self.load_data()

        self.run_job(refresh_row, on_done)
        self.main_app.executor.get_display_unit = None

    def _match_columns(self, table: Path | frontend.TableSource) -> None:
        def on_source(source: frontend.TableSource) -> None:
            self._source, self._settings, self._finished_run = source, None, None
            self._problems, self._is_stale = (), False
            self._edit_settings(source)

        self.open_screen(MatchingPage(self.handle, table), on_source)

    def _edit_settings(self, source: frontend.TableSource) -> None:
        def on_settings(settings: frontend.RunSettings) -> None:
            self._settings = settings
            self._start_run()

        self.open_screen(RunSettingsPage(self.handle, source), on_settings)

    def _start_run(self, export: Export | None = None) -> None:
        """Decide the table with the current files and logbook, and then write `export`."""
        if self._source is None or self._settings is None:
            return
        run = self._settings.create_run(self._source, **(export.run_outputs if export else {}))
        handle = self.handle

        def run_batch() -> str:
            run.run(casuist.load(handle.name, handle.workspace))
            with frontend.use_display_units(run.summary.units.get_unit):
                run.review.explain_selected(_MAX_EXPLAINED_ROWS)
            return export.finish(run) if export else ""

        def on_done(message: str) -> None:
            self._finished_run, self._is_stale = run, False
            self._end_run()
            self.set_status(message)

        def on_error(error: casuist.CasuistError) -> None:
            if export:  # The results on the screen remain usable, as when the file is locked.
                self.show_error(error)
            else:
                self._finished_run, self._problems = None, error.problems
            self._end_run()

        self._active_run, self._problems, self._export = run, (), export
        self._run_language = frontend.current_language()
        self._ticker.resume()
        self.set_status()
        self.load_data()
        self._runner.submit_job(self, run_batch, on_done, on_error)

    def _end_run(self) -> None:
        self._active_run = None
        self._ticker.pause()
        self.load_data()

    def _show_summary(self) -> None:
        set_title(self._summary, self._source.table.name if self._source else self.get_heading())
        if run := self._active_run:
            bar = draw_bar(run.done / max(run.total, 1), 30)
            text = _("Rows decided: {n}", n=run.done)
            if self._export and run.is_finishing:
                text = _("Writing {file}...", file=self._export.path.name)
            self._summary.set_content(join_text(bar, text, by="  "))
        elif self._problems:
            self._summary.set_content(render_problems(self._problems))
        elif self._finished_run:
            self._summary.set_content(views.render_brief_summary(self._finished_run))
        else:
            self._summary.set_content(self.get_help())
