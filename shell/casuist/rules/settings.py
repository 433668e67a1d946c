"""Named settings, each of which may have had several values over time."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import pairwise

from casuist.diagnostics import Problem
from casuist.i18n import _
from casuist.identifiers import fold
from casuist.rules.syntax import ParsedRule, SyntaxNode
from casuist.vocabulary.notation import ValueParseError, parse_date


@dataclass(frozen=True)
class Period:
    """One value of a setting. Both dates are inclusive; without `end` it lasts until the next."""

    rule: ParsedRule
    start: date | None
    end: date | None

    @property
    def first_day(self) -> date:
        return self.start or date.min


def parse_date_node(node: SyntaxNode) -> date:
    try:
        return parse_date(node.word)
    except ValueParseError as error:
        raise node.create_error(str(error), error.hint) from None


def select_active_settings(
    periods: Sequence[Period], day: date, problems: list[Problem]
) -> list[ParsedRule]:
    """Return the value of each setting on `day`, and append any errors to `problems`."""
    histories: dict[str, list[Period]] = defaultdict(list)
    for period in sorted(periods, key=lambda period: period.first_day):
        histories[fold(period.rule.name)].append(period)
    settings = []
    for history in histories.values():
        problems += _check_periods(history)
        started = [period for period in history if period.first_day <= day]
        current = started[-1] if started else history[0]
        if not started or day > (current.end or date.max):
            name = current.rule.name
            message = _("setting {name} has no value in force on {day}", name=name, day=day)
            hint = _("add a value for that day, or change `from` or `until`")
            problems.append(Problem(message, current.rule.place, hint))
        title = current.rule.title or history[0].rule.title
        settings.append(replace(current.rule, title=title, setting=True))
    return settings


def _check_periods(history: Sequence[Period]) -> list[Problem]:
    inverted = [period for period in history if period.end and period.end < period.first_day]
    problems = [Problem(_("this value ends before it begins"), p.rule.place) for p in inverted]
    for earlier, later in pairwise(history):
        if later.first_day <= (earlier.end or earlier.first_day):
            message = _(
                "setting {name} has two values at once; the other is at {place}",
                name=later.rule.name,
                place=earlier.rule.place,
            )
            hint = _("give each its own days with `from` and `until`")
            problems.append(Problem(message, later.rule.place, hint))
    return problems
