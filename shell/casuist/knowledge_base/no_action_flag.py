"""Lets rules test whether a candidate is one of its decision's `no_action` outcomes."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from casuist.domain_schema.domain_file import DomainFile
from casuist.vocabulary.attributes import Attribute, Vocabulary
from casuist.vocabulary.columns import Column, Facts
from casuist.vocabulary.protocols import Computation, Computed


@dataclass(frozen=True, eq=False)
class NoActionFlag:
    """Sets the yes/no attribute `flag` to whether `outcome` is in `no_action`."""

    flag: Attribute
    outcome: Attribute
    no_action: Collection[str]

    @property
    def inputs(self) -> Collection[str]:
        return (self.outcome.name,)

    @property
    def outputs(self) -> Collection[str]:
        return (self.flag.name,)

    def __call__(self, facts: Facts) -> Computed:
        outcomes = facts.column(self.outcome)
        answers = ["yes" if level in self.no_action else "no" for level in outcomes.levels or ()]
        # The code of an unknown outcome is -1, which indexes the appended None.
        lookup = Column.of(self.flag, [*answers, None])
        return Computed({self.flag.name: lookup.take(outcomes.data.astype(np.intp))})


def create_no_action_flags(file: DomainFile, vocabulary: Vocabulary) -> tuple[Computation, ...]:
    return tuple(
        NoActionFlag(
            vocabulary.attributes[entry.no_action_flag],
            vocabulary.decisions[name].outcome,
            entry.no_action,
        )
        for name, entry in file.decisions.items()
        if entry.no_action_flag and entry.no_action
    )
