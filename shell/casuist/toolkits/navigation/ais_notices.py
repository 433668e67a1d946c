"""Diagnostics for the stations that a plot omits, and for the values that it replaces."""

from collections.abc import Callable
from enum import Enum, auto
from pathlib import Path

from casuist import Place, Problem
from casuist.frontend import _, listing


class PlotIssue(Enum):
    DISTRESS_BEACON = auto()
    MOVING_BEACON = auto()
    NO_MOTION = auto()
    STALE = auto()
    TOO_MANY_SHIPS = auto()
    INVALID_HEADING = auto()
    INVALID_COURSE = auto()
    NO_COURSE = auto()
    LONG_RANGE = auto()
    INVALID_STATUS = auto()
    NOT_A_VESSEL = auto()


PlotIssues = dict[PlotIssue, dict[int, int]]
"""For each issue, the affected MMSIs with the line of the report."""

_NOTES = (PlotIssue.NO_COURSE, PlotIssue.INVALID_STATUS, PlotIssue.NOT_A_VESSEL)


def create_notices(issues: PlotIssues, path: Path, get_name: Callable[[int], str]) -> list[Problem]:
    """Return one diagnostic for each issue, located at the report of the first station it names."""
    return [
        Problem(
            describe_issue(issue, listing(map(get_name, lines), 20)),
            Place(path, next(iter(lines.values()))),
            severity="note" if issue in _NOTES else "warning",
        )
        for issue in PlotIssue
        if (lines := issues.get(issue))
    ]


def describe_issue(issue: PlotIssue, names: str) -> str:
    message = {
        PlotIssue.DISTRESS_BEACON: _("distress beacon nearby, which the advice does not consider"),
        PlotIssue.MOVING_BEACON: _("status of a distress beacon, but under way; plotted as a ship"),
        PlotIssue.NO_MOTION: _("left out, with no course or speed"),
        PlotIssue.STALE: _("left out while the last report is more than 6 minutes old"),
        PlotIssue.TOO_MANY_SHIPS: _("left out, beyond the limit on the number of ships"),
        PlotIssue.INVALID_HEADING: _(
            "the heading is a placeholder or contradicts the motion, and was not used"
        ),
        PlotIssue.INVALID_COURSE: _("the course contradicts the motion, so the heading was used"),
        PlotIssue.NO_COURSE: _("no course is reported, so the heading was used"),
        PlotIssue.LONG_RANGE: _("plotted from a coarse long-range report (message type 27)"),
        PlotIssue.INVALID_STATUS: _("reported as anchored, moored or aground, but under way"),
        PlotIssue.NOT_A_VESSEL: _("base stations, buoys and aircraft are not plotted"),
    }[issue]
    return _("{message}: {names}", message=message, names=names)
