"""The advice screen: the explanation, and the actions on the advice."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, cast

from rich.console import RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical

import casuist
from casuist import frontend
from casuist_tui.domain_handle import ConsultationViewModel
from casuist_tui.language import _
from casuist_tui.screens.dialogs import MessageDialog, QuestionDialog, Signature
from casuist_tui.screens.exception import ExceptionPage
from casuist_tui.screens.form import FormPage, WhatIfForm
from casuist_tui.screens.page import bind_key
from casuist_tui.screens.questions import ConsultationPage, QuestionsPage, QuestionState
from casuist_tui.screens.record import prompt_save_record
from casuist_tui.views import advice as views
from casuist_tui.views.text import (
    MUTED,
    join_text,
    make_stack,
    make_table,
    render_problems,
    to_text,
)
from casuist_tui.widgets.bars import Bar
from casuist_tui.widgets.basics import Sheet, set_title


@dataclass(frozen=True)
class AdviceState:
    progress: QuestionState
    advice: tuple[casuist.Advice, ...]
    """One entry per decision."""
    figures: list[frontend.Figure]
    can_continue: bool
    domain: casuist.Domain
    answers: dict[str, Any]

    @classmethod
    def from_model(cls, model: ConsultationViewModel) -> AdviceState:
        session = model.session
        figures = frontend.figures(session.domain, session.answers, session.advice)
        can_continue = session.next_question(further=True) is not None
        advice = session.advice.assessed_decisions
        state = QuestionState.from_model(model)
        return cls(state, advice, figures, can_continue, session.domain, session.answers)


class ResultPage(ConsultationPage):
    AUTO_FOCUS = "#details"
    BINDINGS: ClassVar[list[BindingType]] = [
        bind_key("f2", "confirm"),
        bind_key("f3", "correct"),
        bind_key("f4", "why_not"),
        bind_key("f5", "what_if"),
        bind_key("f6", "go_on"),
        bind_key("f7", "save"),
        bind_key("f8", "decision"),
        bind_key("f9", "make_rule"),
        Binding("left", "shift(-1)", priority=True),
        Binding("right", "shift(1)", priority=True),
    ]

    def __init__(self, model: ConsultationViewModel) -> None:
        super().__init__(model)
        self._summary, self._overview = Sheet(id="summary"), Sheet(id="overview")
        self._tabs, self._details = Bar("tabs"), Sheet(id="details")
        self._snapshot: AdviceState | None = None
        self._corrected_case: str | None = None
        self._decision, self._tab, self._tab_count = 0, 0, 1

    def compose_body(self) -> ComposeResult:
        details = Vertical(self._tabs, self._details, self.answers, id="grounds")
        for panel in (self._summary, self._overview, details):
            panel.add_class("panel")
        yield self.alerts
        yield self._summary
        yield Horizontal(self._overview, details)

    def get_heading(self) -> str:
        return _("Advice")

    def get_help(self) -> str:
        return _(
            "The left and right arrows show the cases, the rules and your answers, any of which "
            "you can change. Confirm or correct the advice to keep it as a case, which then counts "
            "in later advice. Finishing records the consultation, and keeps no case."
        )

    def list_actions(self) -> dict[str, str]:
        if (snapshot := self._snapshot) is None:
            return {"leave": _("Leave")}
        is_decided = any(item.decision is not None for item in snapshot.advice)
        is_retained = self.model.retained_answers == snapshot.answers
        return {
            "confirm": _("Confirm") if is_decided and not is_retained else "",
            "correct": _("Correct") if is_decided else _("Decide yourself"),
            "why_not": _("Why not?"),
            "what_if": _("What if?"),
            "go_on": _("More questions") if snapshot.can_continue else "",
            "save": _("Save the record"),
            "decision": _("Next decision") if snapshot.advice[1:] else "",
            "make_rule": _("Make a rule") if is_retained and self._corrected_case else "",
            "leave": _("Finish"),
        }

    def load_data(self) -> None:
        take_snapshot = partial(AdviceState.from_model, self.model)
        self.run_job(
            take_snapshot, self._show_snapshot, self._summary.show_error, latest="findings"
        )

    def on_resize(self) -> None:
        self.call_after_refresh(self._draw_panels)

    def action_tab(self, number: int) -> None:
        self._tab = number % self._tab_count
        self._draw_panels()
        self.call_after_refresh(
            self._draw_panels
        )  # A figure needs the size that the panels then have.
        self._details.scroll_home(animate=False)
        self.set_focus(self.answers if self.answers.display else self._details)

    def action_shift(self, steps: int) -> None:
        self.action_tab(self._tab + steps)

    def action_decision(self) -> None:
        self._decision += 1
        self._summary.scroll_home(animate=False)
        self._draw_panels()

    def action_go_on(self) -> None:
        if self._snapshot:
            self.model.further |= self._snapshot.progress.question is None
            self.app.switch_screen(QuestionsPage(self.model))

    def action_confirm(self) -> None:
        if self._snapshot:
            description = make_stack(*map(views.render_brief, self._snapshot.advice))
            self._retain_case(_("Confirm the advice"), description, None)

    def action_correct(self) -> None:
        if (snapshot := self._snapshot) is None:
            return
        questions = {n: casuist.Question(a) for n, a in snapshot.domain.vocabulary.results.items()}

        def on_changes(changes: dict[str, Any]) -> None:
            def on_done(summary: str) -> None:
                self._retain_case(_("Correct the advice"), to_text(summary, "bold"), changes)

            if changes:
                self.run_job(
                    lambda: frontend.facts_line(questions[n].read(v) for n, v in changes.items()),
                    on_done,
                )

        advised = {item.outcome.name: item.decision for item in snapshot.advice}
        fields = [*questions.values()]
        form = FormPage(
            lambda: _("Correct the advice"), fields, advised, handle=self.handle, sequential=True
        )
        self.open_screen(form, on_changes)

    def action_make_rule(self) -> None:
        if self._corrected_case:
            page = ExceptionPage(self.model.handle, self._corrected_case)
            self.open_screen(page, self.set_status)

    def action_why_not(self) -> None:
        if (snapshot := self._snapshot) is None:
            return
        name = self._get_selected(snapshot).outcome.name
        question = casuist.Question(snapshot.domain.vocabulary.decisions[name].single_outcome)

        def explain_outcome(value: Any) -> casuist.WhyNot | None:
            session, outcome = self.model.session, f"{name}={value}"
            if value is None:
                return None
            return casuist.ask_why_not(session.domain, session.answers, outcome)

        def on_done(result: tuple[casuist.WhyNot | None]) -> None:
            if answer := result[0]:
                title = _("Why not {outcome}?", outcome=answer.outcome.text)
                self.show_dialog(title, views.render_why_not(answer))

        self.open_screen(
            QuestionDialog(_("Which outcome did you expect?"), question, explain_outcome), on_done
        )

    def action_what_if(self) -> None:
        model = self.model

        def preview_changes(changes: dict[str, Any]) -> RenderableType:
            session = model.session
            return views.render_what_if(
                session.advice, session.what_if(changes) if changes else None
            )

        def list_fields() -> tuple[list[casuist.Question], dict[str, Any]]:
            answers = model.session.answers
            others = (item for item in model.session.form() if item.name not in answers)
            return [*map(model.session.question, answers), *others], answers

        def apply_changes(changes: dict[str, Any]) -> None:
            self.run_job(lambda: model.session.fill(changes), lambda _: self.load_data())

        def on_done(result: tuple[list[casuist.Question], dict[str, Any]]) -> None:
            form = WhatIfForm(
                lambda: _("What if?"), *result, handle=self.handle, preview=preview_changes
            )
            self.open_screen(form, apply_changes)

        self.run_job(list_fields, on_done, latest="what if")

    def action_save(self) -> None:
        prompt_save_record(self, self.model.handle, self._finish_session)

    def action_leave(self) -> None:
        if self._snapshot is None or not self._snapshot.progress.answered:
            self.dismiss()
            return

        def on_done(record: casuist.ConsultationRecord) -> None:
            self.model.on_finish(record.retained or record.rulings[0].summary)
            self.dismiss()

        def on_error(error: casuist.CasuistError) -> None:
            content, buttons = render_problems(error.problems), {"leave": _("Leave anyway")}
            self.open_screen(
                MessageDialog(_("That did not work"), content, buttons), lambda _: self.dismiss()
            )

        self.run_job(self._finish_session, on_done, on_error, latest="leave")

    def _finish_session(self) -> casuist.ConsultationRecord:
        self.model.session.author = self.main_app.author
        return self.model.session.finish()

    def _retain_case(
        self, title: str, info: RenderableType, outcome: dict[str, Any] | None
    ) -> None:
        def retain_case(author: str, reason: str, anyway: bool) -> casuist.Case:
            self.model.session.author = author
            return self.model.session.correct(outcome, reason, anyway=anyway)

        def on_done(case: casuist.Case) -> None:
            self.model.retained_answers = self._snapshot.answers if self._snapshot else None
            self._corrected_case = case.id if outcome else None
            outcome_text = frontend.facts_line(case.facts[:1])
            message = _(
                "Kept as case {case}: {outcome}. Esc finishes.", case=case.id, outcome=outcome_text
            )
            if frontend.current_language() == "zh":  # The generated id is no Chinese word.
                message = _("Kept as a case: {outcome}. Esc finishes.", outcome=outcome_text)
            self.set_status(message)

        effect = to_text(_("It becomes a case, and counts in later advice."), MUTED)
        dialog = Signature(
            title, make_stack(info, effect), retain_case, needs_reason=outcome is not None
        )
        self.open_screen(dialog, on_done)

    def _show_snapshot(self, snapshot: AdviceState) -> None:
        self._snapshot = snapshot
        self.show_progress(snapshot.progress)
        self._draw_panels()
        self.call_after_refresh(self._draw_panels)
        self.update_bars()

    def _get_selected(self, snapshot: AdviceState) -> casuist.Advice:
        return snapshot.advice[self._decision % len(snapshot.advice)]

    def _draw_summary(self, snapshot: AdviceState) -> None:
        """Show the selected decision first, so that it is always visible."""
        start = self._decision % len(snapshot.advice)
        advice, *others = snapshot.advice[start:] + snapshot.advice[:start]
        if self._tab and not self.has_class("wide"):  # The other tabs need the lines.
            self._summary.set_content(views.render_brief(advice))
        elif others:
            first = [to_text(">", "bold cyan"), views.render_summary(advice)]
            self._summary.set_content(
                make_table([first, *(["", views.render_headline(item)] for item in others)])
            )
        else:
            self._summary.set_content(views.render_summary(advice))
        self._summary.can_focus = bool(others)
        set_title(self._summary, _("Advice"))

    def _draw_panels(self) -> None:
        if (snapshot := self._snapshot) is None:
            return
        advice, is_wide = self._get_selected(snapshot), self.has_class("wide")
        self._draw_summary(snapshot)
        alerts = [item for item in snapshot.progress.alerts if not item.urgent]
        overview = views.render_overview(advice, snapshot.domain.notice, alerts)
        self._overview.display = is_wide
        self._overview.set_content(overview)
        set_title(self._overview, _("Why"))
        details = self.query_one("#grounds")
        set_title(details, "", _("Left and right arrows: more"))
        width, height = details.content_size.width - 2, details.content_size.height - 1 - is_wide
        tabs: list[tuple[str, RenderableType | frontend.Figure | None]] = [
            *([] if is_wide else [(_("Why"), overview)]),
            *((item.title, item) for item in snapshot.figures),
            (_("Cases"), views.NearestCases(advice)),
            (_("Rules"), views.render_rules(advice)),
            (_("Your answers"), None),
        ]
        self._tab, self._tab_count = self._tab % len(tabs), len(tabs)
        self._tabs.show_tabs([label for label, _view in tabs], self._tab)
        view = tabs[self._tab][1]
        self._details.display, self.answers.display = view is not None, view is None
        self.workers.cancel_group(self, "figure")
        if figure := next((item for item in snapshot.figures if item is view), None):
            draw = partial(_render_figure, figure, width, height)
            self.run_job(draw, self._details.set_content, self._details.show_error, latest="figure")
        else:
            self._details.set_content(cast("RenderableType | None", view))


def _render_figure(figure: frontend.Figure, width: int, height: int) -> Text:
    picture = join_text(figure.text(max(width, 40), max(height, 10)))
    picture.no_wrap = True
    return picture
