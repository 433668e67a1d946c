"""Merges the diagnostics that one mistake causes in several places."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass

from casuist.diagnostics import CasuistError, Problem
from casuist.i18n import _
from casuist.identifiers import listing

_MAX_LISTED_LOCATIONS = 5


@dataclass(frozen=True)
class _Symptom(Problem):
    cause: Hashable = None


def attach_cause(error: CasuistError, *cause: str) -> CasuistError:
    """Return `error`, marked so that it is merged with the other errors of the same `cause`."""
    return CasuistError(
        *(_Symptom(p.message, p.place, p.hint, cause=cause) for p in error.problems)
    )


def merge_problems(problems: Iterable[Problem]) -> list[Problem]:
    """Return one problem for each cause, in reading order. Its hint lists the other locations."""
    groups: dict[Hashable, list[Problem]] = {}
    for problem in sorted(problems, key=_get_sort_key):
        # An error in a named formula recurs at the same location for each call.
        key = problem.cause if isinstance(problem, _Symptom) else (problem.place, problem.message)
        groups.setdefault(key, []).append(problem)
    return [_merge_group(*group) for group in groups.values()]


def _merge_group(first: Problem, *others: Problem) -> Problem:
    places = (other.place for other in others if other.place != first.place)
    lines = dict.fromkeys(f"{place.file.name}:{place.line}" for place in places if place)
    hints = [first.hint] if first.hint else []
    if lines:
        hints.append(_("also at {places}", places=listing(lines, _MAX_LISTED_LOCATIONS)))
    return Problem(first.message, first.place, " — ".join(hints), first.severity)


def _get_sort_key(problem: Problem) -> tuple[str, int, int]:
    place = problem.place
    return (str(place.file), place.line, place.column) if place else ("", 0, 0)
