"""A loaded domain and a consultation on it. Load and query them only on the executor thread."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import casuist
from casuist import frontend
from casuist_tui.language import _


class DomainHandle:
    """Holds the last version of a domain that loaded without errors."""

    def __init__(self, workspace: casuist.Workspace, name: str) -> None:
        self.workspace, self.name = workspace, name
        self.title = frontend.Label()
        self.description = frontend.Label()
        self.shares_title = False
        """Whether another domain has the same title."""
        self._origin: frontend.DomainOrigin | None = None
        self.problems: tuple[casuist.Problem, ...] = ()
        """The errors that prevent the current files from loading."""
        self._domain: casuist.Domain | None = None

    def __str__(self) -> str:
        return frontend.append_remark(self.plain_title, self.qualifier)

    @property
    def plain_title(self) -> str:
        return str(self.title) or self.name

    @property
    def qualifier(self) -> str:
        """What distinguishes this domain from its copies; empty if it has none."""
        return self._origin.describe(has_namesake=self.shares_title) if self._origin else ""

    @property
    def domain(self) -> casuist.Domain:
        if self._domain is None:
            self._domain = casuist.load(self.name, self.workspace)
            self.read_heading()
        return self._domain

    @property
    def diagnostics(self) -> tuple[casuist.Problem, ...]:
        """The errors of the last reload, or else the notices of the loaded domain."""
        return self.problems or (self._domain.notices if self._domain else ())

    def refresh_domain(self) -> casuist.Domain:
        """Return the domain, updated with the events that other processes have recorded."""
        self.domain.cases.refresh()
        return self.domain

    def get_graph_book(self) -> frontend.GraphBook:
        if (book := self.domain.graph_book) is None:
            raise casuist.CasuistError(casuist.Problem(_("this domain has no graph")))
        book.refresh()
        return book

    def read_heading(self) -> None:
        directories = self.workspace.find_domain(self.name)
        self._origin = frontend.DomainOrigin.from_directories(directories)
        self.title, self.description = directories.read_heading()

    def reload_domain(self) -> None:
        if self._domain is None:
            return
        try:
            self._domain, self.problems = casuist.load(self.name, self.workspace), ()
            self.read_heading()
        except casuist.CasuistError as error:
            self.problems = error.problems


@dataclass
class ConsultationViewModel:
    """The consultation state that the question and advice screens share."""

    handle: DomainHandle
    start: Callable[[casuist.Domain], casuist.Consultation]
    on_finish: Callable[[str], object] = lambda _outcome: None
    """Called with the outcome's text after the consultation is recorded."""
    notice: str = ""
    """Shown above the questions, such as the error in the batch row that was opened."""
    further: bool = False
    """Whether to continue asking after the stopping criterion is met."""
    retained_answers: dict[str, Any] | None = None
    """The answers that were retained as a case. That case now influences the advice on them."""
    _session: casuist.Consultation | None = None

    @property
    def session(self) -> casuist.Consultation:
        if self._session is None:
            self._session = self.start(self.handle.refresh_domain())
        self._session.domain = self.handle.domain
        return self._session
