"""Candidates: outcomes with parameters that are proposed for the queries of a batch."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from casuist.knowledge_base.decision_rules import ESTIMATED, PROPOSED, RECOMMENDED, REQUIRED
from casuist.rules.interpreter.assignment import AssignmentConflict
from casuist.rules.interpreter.context import EvaluationContext
from casuist.rules.interpreter.derivation import Derivation
from casuist.rules.interpreter.operations import match_codes
from casuist.rules.model import Adjust
from casuist.storage.caching import cached_property
from casuist.vocabulary.attributes import Decision
from casuist.vocabulary.columns import Column, Floats, IndexArray, Mask, get_true_mask

NO_VOTE_ENTRY = -1


@dataclass(frozen=True)
class CandidateOutcome:
    """An outcome. A combination also has the parts that it is known to contain, or may."""

    name: str
    parts: frozenset[str] = frozenset()
    optional_parts: frozenset[str] = frozenset()
    is_omission: bool = False
    """Whether it leaves a member out of a set, and so has no parameters."""

    @cached_property
    def contains(self) -> frozenset[str]:
        return self.parts | {self.name}

    @cached_property
    def may_contain(self) -> frozenset[str]:
        return self.contains | self.optional_parts


def create_candidate_outcomes(
    decision: Decision, levels: Sequence[str]
) -> tuple[CandidateOutcome, ...]:
    """Return a `CandidateOutcome` for each of `levels`, with the parts that it declares."""
    if decision.outcome.kind.is_numeric:
        return tuple(map(CandidateOutcome, (ESTIMATED, RECOMMENDED, REQUIRED, PROPOSED)))
    declared = {
        value.name: CandidateOutcome(
            value.name,
            frozenset(value.parts),
            frozenset(value.combines),
            value.name == decision.omission,
        )
        for value in decision.outcome.values
    }
    return tuple(declared.get(level) or CandidateOutcome(level) for level in levels)


@dataclass(frozen=True, eq=False)
class Candidates:
    """Parallel arrays, with an entry for each candidate."""

    outcomes: Sequence[CandidateOutcome]
    outcome_indices: IndexArray
    """Indices into `outcomes`."""
    rows: IndexArray
    parameters: Mapping[str, Column]
    share: Floats
    """Its share of the case vote."""
    vote_entries: IndexArray
    """The entry of the case vote that supports it, or `NO_VOTE_ENTRY`."""
    recommended: Mask
    last_resort: Mask
    conflicts: Sequence[AssignmentConflict] = ()
    """Rules that propose one outcome with different parameters."""
    precedent_values: Mapping[str, Column] = field(default_factory=dict)
    """Each `precedent.NAME`, from the case that supports it. An absent name is unknown."""
    confirmed_parameters: Mapping[str, Mask] | None = None
    """For the candidates of confirmed cases, where the case itself gives each parameter."""

    @classmethod
    def create_unsupported(
        cls,
        outcomes: Sequence[CandidateOutcome],
        indices: IndexArray,
        rows: IndexArray,
        parameters: Mapping[str, Column],
    ) -> "Candidates":
        """Return candidates that no case voted for and no rule recommended."""
        size = len(rows)
        false_mask = np.zeros(size, np.bool_)
        entries = np.full(size, NO_VOTE_ENTRY)
        return cls(
            outcomes, indices, rows, parameters, np.zeros(size), entries, false_mask, false_mask
        )

    def __len__(self) -> int:
        return len(self.rows)

    def contains_any(self, names: Iterable[str]) -> Mask:
        """Return the mask of the candidates that are or contain one of `names`."""
        name_set = frozenset(names)
        return self._has_outcome_index(
            [n for n, outcome in enumerate(self.outcomes) if name_set & outcome.contains]
        )

    def may_contain_any(self, names: Iterable[str]) -> Mask:
        """Return the mask of the candidates that are or may contain one of `names`."""
        name_set = frozenset(names)
        return self._has_outcome_index(
            [n for n, outcome in enumerate(self.outcomes) if name_set & outcome.may_contain]
        )

    def _has_outcome_index(self, indices: Sequence[int]) -> Mask:
        return match_codes(Column(self.outcome_indices, self.outcomes), indices)

    def get_adjustable_mask(self, action: Adjust) -> Mask:
        """Return where `action` may apply. A confirmed value is bounded, but never reassigned."""
        mask = get_true_mask(len(self))
        if omissions := [n for n, outcome in enumerate(self.outcomes) if outcome.is_omission]:
            mask = ~self._has_outcome_index(omissions)
        if self.confirmed_parameters is None or action.operator != "=":
            return mask
        return mask & ~self.confirmed_parameters[action.parameter]

    def with_parameters(self, parameters: Mapping[str, Column]) -> "Candidates":
        return replace(self, parameters={**self.parameters, **parameters})

    def create_context(self, decision: Decision, context: EvaluationContext) -> EvaluationContext:
        """Return a context with a row for each candidate, in which rules read it as the outcome."""
        columns = {**self.precedent_values, **self.parameters}
        if not decision.outcome.kind.is_numeric:
            levels = tuple(map(to_level, self.outcomes))
            columns[decision.name] = Column(self.outcome_indices.astype(np.int32), levels)
        return context.with_overrides(
            {name: Derivation(c) for name, c in columns.items()}, self.rows
        )


def to_level(outcome: CandidateOutcome) -> str | frozenset[str]:
    return outcome.may_contain if outcome.parts or outcome.optional_parts else outcome.name
