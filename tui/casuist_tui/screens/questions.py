"""The consultation: one question at a time, beside the leading outcomes and the answers."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

from rich.console import RenderableType
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, Vertical

import casuist
from casuist import frontend
from casuist_tui.domain_handle import ConsultationViewModel
from casuist_tui.language import _
from casuist_tui.screens.dialogs import MessageDialog, QuestionDialog, TextDialog
from casuist_tui.screens.form import AnswersForm
from casuist_tui.screens.page import Page, bind_key
from casuist_tui.views.advice import render_alerts, render_brief
from casuist_tui.views.questions import format_progress, render_parsed, render_prospects
from casuist_tui.views.text import (
    MUTED,
    make_list,
    make_section,
    make_stack,
    render_problems,
    to_text,
)
from casuist_tui.widgets.answer_box import AnswerBox
from casuist_tui.widgets.basics import Sheet, set_title
from casuist_tui.widgets.listing import Listing


@dataclass(frozen=True)
class QuestionState:
    """A snapshot of a consultation, taken on the executor for use on the UI thread."""

    question: casuist.Question | None
    answered: tuple[casuist.Fact, ...]
    alerts: tuple[frontend.Alert, ...]
    leading: dict[str, tuple[frontend.Prospect, ...]]
    """The most probable outcomes, by decision title."""
    has_graph: bool
    counts: frontend.QuestionProgress
    has_cases: bool
    """Without cases, the probabilities of `leading` rest on simulated answers alone."""

    @classmethod
    def from_model(cls, model: ConsultationViewModel) -> QuestionState:
        session = model.session
        decisions = {n: session.domain.vocabulary.decisions[n] for n in session.assessed_names}
        limit = max(5 // len(decisions), 1)
        counts = session.progress
        leading = {
            decision.outcome.title: session.leading(name, limit)
            for name, decision in decisions.items()
            if counts.has_evidence
        }
        question = session.next_question(further=model.further)
        has_graph = bool(session.domain.graph_book)
        has_cases = bool(len(session.domain.cases))
        return cls(
            question, session.answered, session.alerts, leading, has_graph, counts, has_cases
        )


class ConsultationPage(Page[None]):
    """A page of a consultation, from which any answer can be changed."""

    def __init__(self, model: ConsultationViewModel) -> None:
        super().__init__(model.handle)
        self.model = model
        self.alerts = Sheet(id="alerts")
        self.alerts.display = False
        self.answers = Listing("answers")
        self._answered: tuple[casuist.Fact, ...] = ()

    def show_progress(self, progress: QuestionState) -> None:
        notice = to_text(self.model.notice, "yellow")
        urgent = render_alerts(alert for alert in progress.alerts if alert.urgent)
        self.alerts.set_content(make_stack(urgent, notice))
        self.alerts.display = bool(urgent or notice)
        self.alerts.call_after_refresh(self._update_alert_focus)
        self._answered = progress.answered
        rows = [
            [to_text(fact.title, MUTED), _("don't know") if fact.value is None else fact.text]
            for fact in progress.answered
        ]
        cursor = self.answers.cursor if self.answers.has_focus else len(rows)
        self.answers.set_rows(rows, cursor=cursor, empty=_("None yet."))

    def on_listing_chosen(self, event: Listing.Chosen) -> None:
        fact = self._answered[event.index]

        def change_answer(value: Any) -> None:
            self.model.session.answer(fact.name, value)

        def on_question(question: casuist.Question) -> None:
            dialog = QuestionDialog(_("Change an answer"), question, change_answer, fact.value)
            self.open_screen(dialog, lambda _result: self.handle_answer_change())

        self.run_job(lambda: self.model.session.question(fact.name), on_question, latest="change")

    def handle_answer_change(self) -> None:
        """A hook for subclasses. The page reloads in any case."""

    def _update_alert_focus(self) -> None:
        self.alerts.can_focus = self.alerts.max_scroll_y > 0


class QuestionsPage(ConsultationPage):
    AUTO_FOCUS = "Field"
    BINDINGS: ClassVar[list[BindingType]] = [
        bind_key("f2", "unknown"),
        bind_key("f3", "why"),
        bind_key("f4,ctrl+z", "undo"),
        bind_key("f5", "form"),
        bind_key("f6", "advise"),
        bind_key("f7", "describe"),
    ]

    def __init__(self, model: ConsultationViewModel) -> None:
        super().__init__(model)
        self._box, self._leading = AnswerBox(), Sheet(id="leading")
        self._progress: QuestionState | None = None

    def compose_body(self) -> ComposeResult:
        self._leading.add_class("panel").can_focus = False
        self.answers.add_class("panel")
        yield self.alerts
        yield Horizontal(self._box, Vertical(self._leading, self.answers, id="side"))

    def get_heading(self) -> str:
        return _("Consultation")

    def get_help(self) -> str:
        return _(
            "Answer each question, or say that you don't know. The questions stop when more "
            "answers are unlikely to change the advice. To change an earlier answer, press Tab "
            "and choose it. Every answer is saved, so you can leave and resume later."
        )

    def list_actions(self) -> dict[str, str]:
        if self._progress is None:
            return {"leave": _("Leave")}
        actions = {"unknown": _("Don't know"), "why": _("Why ask?")}
        actions |= {"undo": _("Undo")} if self._progress.answered else {}
        actions |= {"form": _("Form"), "advise": _("Advice now")}
        actions |= {"describe": _("Describe in a sentence")} if self._progress.has_graph else {}
        return actions | {"leave": _("Leave")}

    def load_data(self) -> None:
        set_title(self.answers, _("Your answers"), _("Tab to change"))
        if self._progress is None:
            self._box.show_message(to_text(_("Loading..."), MUTED))
        self.run_job(
            lambda: QuestionState.from_model(self.model),
            self._show_question,
            self._show_load_error,
            latest="progress",
        )

    def handle_answer_change(self) -> None:
        self._box.focus_input()

    def on_answer_box_given(self, event: AnswerBox.Given) -> None:
        self._apply_change(lambda session: session.answer(event.question.name, event.value))

    def action_unknown(self) -> None:
        self._box.submit_answer(None)

    def action_undo(self) -> None:
        self._apply_change(lambda session: session.undo())

    def action_why(self) -> None:
        if question := self._box.question:
            content = make_stack(to_text(question.text, "bold"), make_list(question.why), gap=True)
            self.show_dialog(_("Why do you ask?"), content)

    def action_form(self) -> None:
        model = self.model

        def apply_answers(changes: dict[str, Any]) -> RenderableType:
            (session := model.session).fill(changes)
            return make_stack(
                render_alerts(session.alerts), *map(render_brief, session.advice.assessed_decisions)
            )

        def on_done(result: tuple[list[casuist.Question], dict[str, Any]]) -> None:
            form = AnswersForm(
                lambda: _("Form"),
                *result,
                handle=self.handle,
                sequential=True,
                preview=apply_answers,
            )
            self.open_screen(
                form,
                lambda changes: self.run_job(lambda: apply_answers(changes), self._open_advice),
            )

        self.run_job(lambda: (model.session.form(), model.session.answers), on_done, latest="form")

    def action_describe(self, sentence: str = "") -> None:
        title, handle = _("Describe in a sentence"), self.model.handle

        def parse_sentence(reply: str) -> tuple[str, frontend.Understanding]:
            return reply, handle.domain.understand(reply)

        def on_done(result: tuple[str, frontend.Understanding]) -> None:
            reply, parsed = result

            def on_choice(name: str) -> None:
                if name == "use":
                    self._apply_change(lambda session: session.fill(parsed.answers))
                else:
                    self.action_describe(reply)

            buttons = {"use": _("Use these answers")} if parsed.facts else {}
            buttons["again"] = _("Reword")
            self.open_screen(MessageDialog(title, render_parsed(parsed), buttons), on_choice)

        hint = _("You will see what was understood, and be asked only for the rest.")
        self.open_screen(
            TextDialog(title, _("What did you find?"), parse_sentence, hint, sentence), on_done
        )

    def action_advise(self) -> None:
        """Show the advice, first submitting any text that is typed but not submitted."""
        if (value := self._box.pending) is None or (question := self._box.question) is None:
            self._open_advice()
            return
        self.run_job(
            lambda: self.model.session.answer(question.name, value),
            self._open_advice,
            self._box.reject_answer,
        )

    def _open_advice(self, _after: object = None) -> None:
        from casuist_tui.screens.result import ResultPage

        if self.is_active:
            self.app.switch_screen(ResultPage(self.model))

    def _apply_change(self, change: Callable[[casuist.Consultation], object]) -> None:
        def run_change() -> QuestionState:
            change(self.model.session)
            return QuestionState.from_model(self.model)

        self.workers.cancel_group(self, "progress")
        self.run_job(run_change, self._show_question, self._box.reject_answer)

    def _show_question(self, progress: QuestionState) -> None:
        self._progress = progress
        if progress.question is None:
            self._open_advice()
            return
        if self.has_class("broken"):
            self.remove_class("broken")
            self._box.focus_input()
        self.show_progress(progress)
        views = {
            title: render_prospects(prospects, show_shares=progress.has_cases)
            for title, prospects in progress.leading.items()
        }
        titles = [title for title, prospects in progress.leading.items() if prospects]
        titled = [make_section(title, views[title]) for title in titles]
        self._leading.set_content(
            make_stack(*(titled if titled and len(views) > 1 else [*views.values()][:1]))
            if views
            else to_text(_("They appear once a fact is known."), MUTED)
        )
        warnings = len({alert.text for alert in progress.alerts if not alert.urgent})
        subtitle = _("! Warnings: {count} (F6)", count=warnings) if warnings else ""
        set_title(self._leading, _("Leading outcomes"), subtitle)
        set_title(self._box, format_progress(progress.counts))
        self._box.show_question(progress.question)
        self.update_bars()

    def _show_load_error(self, error: casuist.CasuistError) -> None:
        self.add_class("broken")
        self._box.show_message(render_problems(error.problems))
