"""The plug-in protocols of the decision cycle."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from casuist.vocabulary.columns import Column, Facts, IndexArray, Mask


@dataclass(frozen=True, eq=False)
class Computed:
    """The output columns of a computation, with messages for the rows of each mask."""

    columns: Mapping[str, Column]
    doubts: Sequence[tuple[Mask, str]] = ()
    """Messages that make advice provisional if it depends on the result."""
    caveats: Sequence[tuple[Mask, str]] = ()


class Computation(Protocol):
    """Fills unknown attributes; once for each candidate if it reads a decision or a parameter.

    It may also have `optional_inputs`: those of `inputs` that advice never lists as missing.
    """

    @property
    def inputs(self) -> Collection[str]:
        """Names of attributes, derived values and child tables."""

    @property
    def outputs(self) -> Collection[str]: ...

    def __call__(self, facts: Facts) -> Computed: ...


@dataclass(frozen=True, eq=False)
class Proposals:
    """Candidates for some queries, in order of preference within each query."""

    rows: IndexArray
    outcomes: Column
    parameters: Mapping[str, Column] = field(default_factory=dict)
    last_resort: Mask | None = None
    """The candidates to present as a last resort. The guards still apply to them."""


class Proposer(Protocol):
    """Searches for candidates when neither cases nor rules yield a permitted one."""

    @property
    def inputs(self) -> Collection[str]: ...

    def __call__(self, facts: Facts) -> Proposals: ...
