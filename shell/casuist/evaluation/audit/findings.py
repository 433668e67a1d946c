"""The findings of an audit. Cases are given by id, and values in their JSON form."""

from dataclasses import asdict, dataclass
from typing import Any

FORMAT = 1


@dataclass(frozen=True)
class Duplicate:
    cases: tuple[str, ...]


@dataclass(frozen=True)
class Side:
    outcome: Any
    cases: tuple[str, ...]


@dataclass(frozen=True)
class Contradiction:
    """Cases with equal inputs and different outcomes; `sides` has the rarest outcome first."""

    decision: str
    sides: tuple[Side, ...]


@dataclass(frozen=True)
class SuspectedMislabel:
    decision: str
    case: str
    recorded: Any
    likely: Any
    agreement: float | None
    """The neighbours' share of the vote for `likely`; None for a number."""
    neighbours: tuple[str, ...]


@dataclass(frozen=True)
class UncheckedOutcome:
    """An outcome whose cases are too dissimilar for a wrong label to be detected."""

    decision: str
    outcome: str


@dataclass(frozen=True)
class RareOutcome:
    decision: str
    outcome: str
    cases: tuple[str, ...]
    by_rule: bool
    """Whether rules can advise it, with or without cases."""


@dataclass(frozen=True)
class RuleViolation:
    decision: str
    rule: str
    source: str
    unverified: bool
    cases: tuple[str, ...]


@dataclass(frozen=True)
class Audit:
    domain: str
    cases: int
    samples: int
    duplicates: tuple[Duplicate, ...]
    contradictions: tuple[Contradiction, ...]
    mislabelled: tuple[SuspectedMislabel, ...]
    unchecked: tuple[UncheckedOutcome, ...]
    thin: tuple[RareOutcome, ...]
    breaches: tuple[RuleViolation, ...]

    def as_json(self) -> dict[str, Any]:
        return {"format": FORMAT, **asdict(self)}
