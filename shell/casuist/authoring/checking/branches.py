"""The encoded forms of a condition (a pair of terms) and of a value (a list of branches)."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

from casuist.authoring.checking.axes import (
    FALSE,
    TRUE,
    Axis,
    Term,
    join_and,
    join_or,
)
from casuist.rules.model import OPPOSITE

MAX_BRANCHES = 200


class TermPair(NamedTuple):
    """The terms under which a condition is true and false. Elsewhere it is unknown."""

    true: Term
    false: Term


@dataclass(frozen=True)
class AxisValue:
    """The value on `axis`; for a number, that value times `scale` plus `shift`."""

    axis: Axis
    scale: float = 1.0
    shift: float = 0.0


Branches = list[tuple[Term, Any]]
"""Pairs of a term and the value under it, a constant or `AxisValue`; otherwise unknown."""


def encode_known(branches: Branches) -> Term:
    return join_or(
        join_and([term, value.axis.known if isinstance(value, AxisValue) else TRUE])
        for term, value in branches
    )


def to_branches(axis: Axis) -> Branches:
    return [(TRUE, AxisValue(axis))]


def from_booleans(true: bool, false: bool) -> TermPair:
    return TermPair(TRUE if true else FALSE, TRUE if false else FALSE)


def compare_axis(axis: Axis, operator: str, threshold: float) -> TermPair:
    return TermPair(
        axis.test_number(operator, threshold), axis.test_number(OPPOSITE[operator], threshold)
    )


def combine_or(parts: list[TermPair]) -> TermPair:
    return TermPair(join_or(part.true for part in parts), join_and(part.false for part in parts))


def combine_branches(results: list[tuple[Term, TermPair]]) -> TermPair:
    if len(results) == 1 and results[0][0] is TRUE:
        return results[0][1]
    return TermPair(
        *(join_or(join_and([term, truth[n]]) for term, truth in results) for n in (0, 1))
    )


def merge_branches(branches: Branches) -> Branches:
    by_value: dict[Any, list[Term]] = defaultdict(list)
    for term, value in branches:
        by_value[value].append(term)
    return [(join_or(terms), value) for value, terms in by_value.items()]


def are_constant(branches: Branches) -> bool:
    return not any(isinstance(value, AxisValue) for _where, value in branches)
