"""The rules of one decision, grouped by action type."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from casuist.case_base.inventory import TreatedShareEstimator
from casuist.rules.interpreter.operations import compare_numbers
from casuist.rules.interpreter.rule_set_index import RuleSetIndex
from casuist.rules.interpreter.trace import JustificationTrace
from casuist.rules.model import Adjust, Forbid, Recommend, Require, Rule, RuleSet, get_rule_reads
from casuist.storage.caching import cached_property
from casuist.vocabulary.attributes import Attribute, Decision
from casuist.vocabulary.columns import Floats, Mask
from casuist.vocabulary.protocols import Proposer

# A numeric decision is treated as a choice between these, with its number as a parameter.
ESTIMATED, RECOMMENDED, REQUIRED, PROPOSED = "estimated", "recommended", "required", "proposed"

ActionT = TypeVar("ActionT", Recommend, Require, Forbid, Adjust)


@dataclass(frozen=True, eq=False)
class DecisionRules:
    decision: Decision
    rule_set: RuleSet
    agreement: float
    """The minimum vote share at which the cases count as agreeing."""
    firm_accuracy: float
    """How often firm advice from cases must be right on held-out cases."""
    proposers: Sequence[Proposer] = ()
    unrecorded_outcomes: Sequence[str] = ()
    """The `no_action` outcomes if the cases record only actions, and otherwise empty."""
    overrides_samples: bool = False
    """Whether a recommendation prevails over agreeing sample cases."""
    share_estimator: TreatedShareEstimator | None = None
    """Decides whether to act, if the cases record only actions and there is an inventory."""
    key_attributes: Sequence[Attribute] = ()
    """The attributes that identify a record, by which an explanation names a case."""
    trace_type: type[JustificationTrace] = JustificationTrace

    @cached_property
    def recommends(self) -> list[tuple[Rule, Recommend]]:
        return self._select_actions(Recommend)

    @cached_property
    def recommends_by_outcome(self) -> dict[str, list[tuple[Rule, Recommend]]]:
        groups: dict[str, list[tuple[Rule, Recommend]]] = {}
        for rule, action in self.recommends:
            groups.setdefault(get_action_outcomes(action)[0], []).append((rule, action))
        return groups

    @cached_property
    def requires(self) -> list[tuple[Rule, Require]]:
        return self._select_actions(Require)

    @cached_property
    def forbids(self) -> list[tuple[Rule, Forbid]]:
        return self._select_actions(Forbid)

    @cached_property
    def adjusts(self) -> list[tuple[Rule, Adjust]]:
        return self._select_actions(Adjust)

    @cached_property
    def parameters(self) -> Mapping[str, Attribute]:
        """A candidate's fields: the parameters and, for a numeric decision, the outcome."""
        outcome = self.decision.outcome
        numeric_outcome = {outcome.name: outcome} if outcome.kind.is_numeric else {}
        return {**numeric_outcome, **self.decision.parameters}

    @cached_property
    def candidate_guards(self) -> frozenset[Rule]:
        """The guards whose condition reads the candidate, directly or not."""
        index, names = (
            RuleSetIndex.from_rule_set(self.rule_set),
            {self.decision.name, *self.parameters, *self.rule_set.precedent_values},
        )
        guards = [rule for rule, _ in self.requires] + [rule for rule, _ in self.forbids]
        return frozenset(
            g for g in guards if names & index.get_closure(index.get_condition_names(g))
        )

    @cached_property
    def reads_precedent(self) -> bool:
        """Whether a guard or an adjustment depends on `precedent.NAME`."""
        index = RuleSetIndex.from_rule_set(self.rule_set)
        pairs = (*self.requires, *self.forbids, *self.adjusts)
        return any(index.find_precedent_reads(get_rule_reads(rule)) for rule, _action in pairs)

    def is_agreed(self, share: Floats) -> Mask:
        return compare_numbers(">=", share, self.agreement)

    def _select_actions(self, action_type: type[ActionT]) -> list[tuple[Rule, ActionT]]:
        pairs = [
            (rule, action)
            for rule in self.rule_set.rules
            for action in rule.actions
            if isinstance(action, action_type) and action.decision == self.decision.name
        ]
        # Critical rules come first, so that their missing inputs are listed and asked first.
        return sorted(pairs, key=lambda pair: not pair[0].critical)


def get_action_outcomes(action: Recommend | Require) -> tuple[str, ...]:
    if isinstance(action, Recommend):
        return (RECOMMENDED if action.outcome is None else action.outcome,)
    return action.outcomes or (REQUIRED,)
