"""The findings of `check`, confirmed and unconfirmed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from casuist.authoring.checking.example_batch import ExampleBatch
from casuist.diagnostics import Problem
from casuist.vocabulary.columns import Mask

FindingKind = Literal[
    "loading", "notice", "dead", "overridden", "overlap", "gap", "stale", "too complex", "more"
]


@dataclass(frozen=True)
class Finding:
    kind: FindingKind
    problem: Problem
    rules: tuple[str, ...] = ()
    """The names of the rules, table or decision concerned."""
    example: Mapping[str, str] | None = None
    """An input that reproduces the finding, in the form that `ask` accepts."""

    def as_json(self) -> dict[str, Any]:
        example = None if self.example is None else dict(self.example)
        fields = {"kind": self.kind, "rules": list(self.rules), "example": example}
        return serialize_problem(self.problem) | fields


@dataclass(frozen=True, eq=False)
class UnconfirmedFinding:
    """A finding that is reported only if an example from `boxes` reproduces it."""

    finding: Finding
    boxes: Sequence[int]
    confirm: Callable[[ExampleBatch], Mask]
    fallback: str
    """The message to report if no example reproduces it."""
    required: frozenset[str] = frozenset()


def serialize_problem(problem: Problem) -> dict[str, Any]:
    location = problem.place
    return {
        "severity": problem.severity,
        "message": problem.message,
        "hint": problem.hint,
        "file": location and str(location.file),
        "line": (location and location.line) or None,
        "column": (location and location.column) or None,
    }
