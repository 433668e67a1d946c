"""The editor's list of problems, with the full text of the highlighted one."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

import casuist
from casuist_tui.language import _
from casuist_tui.views.text import (
    join_text,
    render_severity,
    to_text,
)
from casuist_tui.widgets.basics import Note, set_title
from casuist_tui.widgets.listing import Listing


def group_problems(problems: Iterable[casuist.Problem]) -> list[casuist.Problem]:
    """Merge equal messages, such as those of every use of a renamed attribute, into the first."""
    groups: dict[tuple[str, str], list[casuist.Problem]] = {}
    for problem in problems:
        groups.setdefault((problem.severity, problem.message), []).append(problem)
    return [
        replace(
            first,
            message=_("{message} ({count} times)", message=first.message, count=len(others) + 1),
        )
        if others
        else first
        for first, *others in groups.values()
    ]


class ProblemList(Listing):
    """Its page composes `details` below it."""

    def __init__(self) -> None:
        super().__init__("problems")
        self.details = Note(id="problem")
        self.problems: list[casuist.Problem] = []
        """One problem for each row."""
        self.error_locations: list[casuist.Place] = []
        """The locations of all errors, including those merged into another's row."""

    def show_problems(self, problems: Sequence[casuist.Problem]) -> None:
        self.error_locations = [p.place for p in problems if p.place and p.severity == "error"]
        self.problems = group_problems(problems)
        rows = []
        for problem in self.problems:
            location = f"{problem.place.file.name}:{problem.place.line}" if problem.place else ""
            rows.append([render_severity(problem), location, problem.message])
        set_title(self, _("Problems"), str(len(rows) or ""))
        self.set_rows(rows, empty=_("No problems were found."))
        self.update_details()

    def update_details(self) -> None:
        if self.cursor is None:
            # Never hidden, so that the layout does not shift during typing.
            self.details.set_content(" ")
            return
        problem = self.problems[self.cursor]
        self.details.set_content(join_text(problem.message, to_text(problem.hint, "cyan"), by="  "))
