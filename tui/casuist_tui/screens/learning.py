"""Learning from a domain's cases, and evaluating its advice on held-out ones."""

from __future__ import annotations

from collections.abc import Iterator

import casuist
from casuist import frontend
from casuist_tui.domain_handle import DomainHandle
from casuist_tui.language import _
from casuist_tui.screens.task import Option, Progress, Summary, TaskPage

_FRAME_WIDTH = 5
"""The terminal cells of a panel's border, padding and scroll bar."""
_LEARNING_SHARE = 0.2
"""The share of the work that learning takes, since an evaluation learns once for each fold."""


class LearningPage(TaskPage):
    handle: DomainHandle

    def __init__(self, handle: DomainHandle, *, is_bundled: bool) -> None:
        super().__init__(handle)
        self._is_bundled = is_bundled
        self._learn, self._evaluate = not is_bundled, True
        self._group: str | None = None
        self._by_time: str | None = None
        self._attributes: list[casuist.Attribute] = []

    def get_heading(self) -> str:
        return _("Learn and evaluate")

    def get_help(self) -> str:
        return _(
            "Learning finds which facts matter most in comparing cases. Evaluating hides some "
            "cases, and measures how often the advice on them is right. Neither changes a case."
        )

    def get_start_label(self) -> str:
        return _("Start") if self._learn or self._evaluate else ""

    def on_mount(self) -> None:
        self.run_job(
            lambda: list(self.handle.domain.vocabulary.attributes.values()),
            self.create_setter("_attributes"),
        )

    def list_options(self) -> list[Option]:
        help_text = _("Learn again from all cases, and use the result for all advice from now on.")
        if self._is_bundled:
            help_text = _(
                "A bundled domain has learned already, and is read-only. To learn again, it is "
                "copied to this computer's workspace, and the copy is used from now on."
            )
        options = [
            self.create_toggle("_learn", _("Learn"), help_text),
            self.create_toggle("_evaluate", _("Evaluate"), self.get_help()),
        ]
        if not self._evaluate:
            return options
        group_help = _(
            "Cases that share this value are hidden together. Choose it if one stand or site "
            "has several cases, or the figures will look better than they are."
        )
        time_help = _("Decide later cases from earlier ones only, in the order of this value.")
        none: list[tuple[str | None, str]] = [(None, _("none"))]
        groups = [*none, *((a.name, a.title) for a in self._attributes)]
        times = [*none, *((a.name, a.title) for a in self._attributes if a.kind.is_numeric)]
        return [
            *options,
            self.create_choice("_group", _("Hold out together by"), group_help, groups),
            self.create_choice("_by_time", _("Test in time order by"), time_help, times),
        ]

    def run_task(self, progress: Progress) -> Summary:
        is_learning, evaluation, problems = self._learn, None, []
        share = (_LEARNING_SHARE if self._evaluate else 1) if is_learning else 0
        progress(0)
        if is_learning and self._is_bundled:
            casuist.copy(self.handle.name, self.handle.name, self.main_app.workspace)
            self._is_bundled = False
        domain = self.load_domain()
        if is_learning:
            domain.learn(lambda fraction: progress(share * fraction))
        try:
            if self._evaluate:
                evaluation = domain.evaluate(
                    group=self._group,
                    by_time=self._by_time,
                    progress=lambda fraction: progress(share + (1 - share) * fraction),
                )
        except casuist.CasuistError as error:
            if not is_learning:
                raise
            problems = list(error.problems)  # What was learned is saved, so it is shown too.

        def describe() -> Iterator[frontend.Block]:
            yield from problems
            if evaluation:
                yield from frontend.describe_conclusions(evaluation, domain)
                yield frontend.Span("")
                width = self.app.size.width - _FRAME_WIDTH
                yield from frontend.describe_evaluation(evaluation, domain, width)
            if is_learning:
                yield frontend.Span("")
                yield from frontend.describe_learned(domain, suggest_evaluation=not evaluation)

        return describe
