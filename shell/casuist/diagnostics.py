"""Diagnostics about user input: message, location and hint."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from casuist.i18n import _


@dataclass(frozen=True, slots=True)
class Place:
    """A file location, whose line and column start at 1 and are 0 if unknown.

    >>> str(Place(Path("pumps.rules"), 14, 8))
    'pumps.rules:14:8'
    """

    file: Path
    line: int = 0
    column: int = 0
    width: int = 1

    def __str__(self) -> str:
        return ":".join(str(part) for part in (self.file, self.line, self.column) if part)


@dataclass(frozen=True, slots=True)
class Problem:
    """One diagnostic, worded so that the user can act on it."""

    message: str
    place: Place | None = None
    hint: str = ""
    severity: Literal["error", "warning", "note"] = "error"

    @property
    def severity_label(self) -> str:
        return {"error": _("error"), "warning": _("warning"), "note": _("note")}[self.severity]

    def __str__(self) -> str:
        prefix = f"{self.place}: " if self.place else ""
        return f"{prefix}{self.message}" + (f" ({self.hint})" if self.hint else "")


class CasuistError(Exception):
    """Invalid input. `problems` holds every diagnostic that was found."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


def create_error(message: str, location: Place | None = None, hint: str = "") -> CasuistError:
    return CasuistError(Problem(message, location, hint))


class CasuistWarning(UserWarning):
    """Something in the input was dropped, guessed or skipped. `problem` says what, and where."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.problem = problem


def emit_warnings(problems: Iterable[Problem]) -> None:
    """Issue a `CasuistWarning` for each problem, attributed to the caller's caller."""
    for problem in problems:
        warnings.warn(CasuistWarning(problem), stacklevel=3)
