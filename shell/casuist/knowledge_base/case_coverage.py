"""Detects case bases that record only actions, and so cannot show whether to act."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from casuist.case_base.cases import CaseBase
from casuist.domain_schema.domain_file import DomainFile
from casuist.vocabulary.attributes import Attribute, Kind, Vocabulary
from casuist.vocabulary.columns import Column, Facts, Mask
from casuist.vocabulary.protocols import Computation, Computed

MIN_NO_ACTION_SHARE = 0.05
"""Below this share, `no_action` cases are isolated entries in an archive of actions."""


def find_actions(outcomes: Column, no_action: Collection[str]) -> Mask:
    """Return the rows whose outcome is known and, even in part for a set, not in `no_action`."""
    members = (x if isinstance(x, frozenset) else {x} for x in outcomes.levels or ())
    no_action_codes = [code for code, names in enumerate(members) if names.issubset(no_action)]
    return outcomes.known & ~np.isin(outcomes.data, no_action_codes)


def has_only_actions(
    file: DomainFile, vocabulary: Vocabulary, cases: CaseBase, decision_name: str
) -> bool:
    """Return whether the decision declares `no_action` outcomes that its cases (almost) lack.

    Simulated cases are exempt, since no selection of records preceded them. So is a set,
    whose cases vote against every outcome that they lack.
    """
    entry = file.decisions[decision_name]
    if not entry.no_action or entry.type is Kind.SET:
        return False
    attribute = vocabulary.decisions[decision_name].outcome
    outcomes = cases.facts.column(attribute)
    is_voter = outcomes.known & ~cases.ended_badly
    if (is_voter & cases.is_simulated).any():
        return False
    is_no_action = ~find_actions(outcomes, entry.no_action)[is_voter]
    return not is_voter.any() or bool(is_no_action.mean() < MIN_NO_ACTION_SHARE)


@dataclass(frozen=True, eq=False)
class ActionOnlyFlag:
    """Sets a yes/no attribute to whether a decision's cases record only actions."""

    attribute: Attribute
    is_action_only: bool
    inputs: Collection[str] = ()

    @property
    def outputs(self) -> Collection[str]:
        return (self.attribute.name,)

    def __call__(self, facts: Facts) -> Computed:
        value = Column.of(self.attribute, ["yes" if self.is_action_only else "no"])
        return Computed({self.attribute.name: value.repeat(facts.size)})


def create_action_only_flags(
    file: DomainFile, attributes: Mapping[str, Attribute], action_only_decisions: Collection[str]
) -> tuple[Computation, ...]:
    return tuple(
        ActionOnlyFlag(attributes[entry.action_only_flag], name in action_only_decisions)
        for name, entry in file.decisions.items()
        if entry.action_only_flag
    )
