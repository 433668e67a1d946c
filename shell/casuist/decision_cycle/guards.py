"""The guard step: `forbid` and `require` rules veto adapted candidates."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from casuist.decision_cycle.adaptation import AdaptedCandidates, adapt_candidates
from casuist.decision_cycle.candidates import Candidates
from casuist.knowledge_base.decision_rules import ESTIMATED, DecisionRules, get_action_outcomes
from casuist.rules.interpreter.context import EvaluationContext
from casuist.rules.interpreter.operations import compare
from casuist.rules.interpreter.truth import RuleApplicability
from casuist.rules.model import Forbid, Require, Rule
from casuist.storage.caching import cached_property
from casuist.vocabulary.columns import Mask, get_false_mask, get_true_mask, has_any, union_masks


@dataclass(frozen=True, eq=False)
class Guard:
    """A `forbid` or `require` rule, evaluated for each candidate."""

    rule: Rule
    action: Forbid | Require
    applicability: RuleApplicability
    targets: Mask
    """The candidates that it vetoes if it applies."""

    @cached_property
    def vetoes(self) -> Mask:
        applies = self.applicability.applies
        return self.targets & applies if has_any(applies) else get_false_mask(len(applies))


@dataclass(frozen=True, eq=False)
class GuardedCandidates:
    """Adapted candidates and the guards on them. Each mask has an entry for every candidate."""

    rules: DecisionRules
    adapted: AdaptedCandidates
    context: EvaluationContext
    """Has one row for each adapted candidate."""
    guards: Sequence[Guard]

    @property
    def candidates(self) -> Candidates:
        return self.adapted.candidates

    @cached_property
    def permitted(self) -> Mask:
        return ~self._union_masks(guard.vetoes for guard in self.guards)

    @cached_property
    def forbidden(self) -> Mask:
        return self._union_masks(g.vetoes for g in self.guards if isinstance(g.action, Forbid))

    @cached_property
    def firmly_vetoed(self) -> Mask:
        """Vetoed by a guard whose exceptions are all known not to hold."""
        active_guards = (guard for guard in self.guards if has_any(guard.vetoes))
        return self._union_masks(
            g.vetoes & ~g.applicability.exception_unknown for g in active_guards
        )

    @cached_property
    def superseded(self) -> Mask:
        """An average of cases where a rule requires a number. It is not reported as vetoed."""
        if not self.rules.decision.outcome.kind.is_numeric:
            return get_false_mask(len(self.candidates))
        return ~self.permitted & ~self.forbidden & self.candidates.contains_any([ESTIMATED])

    @cached_property
    def required(self) -> Mask:
        """Meets a `require` of a single outcome."""
        return self._get_meeting_mask(self._select_requirements(one_of=False))

    @cached_property
    def listed(self) -> Mask:
        """Meets a `require one of`."""
        return self._get_meeting_mask(self._select_requirements(one_of=True))

    @cached_property
    def unlisted(self) -> Mask:
        """Vetoed by a `require one of`."""
        return self._union_masks(g.vetoes for g in self._select_requirements(one_of=True))

    def _select_requirements(self, *, one_of: bool) -> list[Guard]:
        return [
            guard
            for guard in self.guards
            if isinstance(guard.action, Require) and (len(guard.action.outcomes) > 1) == one_of
        ]

    def _get_meeting_mask(self, requirements: Sequence[Guard]) -> Mask:
        return self._union_masks(g.applicability.applies & ~g.targets for g in requirements)

    def _union_masks(self, masks: Iterable[Mask]) -> Mask:
        return union_masks(len(self.candidates), masks)


def apply_guards(
    rules: DecisionRules, context: EvaluationContext, adapted: AdaptedCandidates
) -> GuardedCandidates:
    """Evaluate every guard on the `adapted` candidates. Critical guards come first."""
    candidates, candidate_context = adapted.candidates, adapted.proposal_context
    if candidates is not adapted.proposed:
        candidate_context = candidates.create_context(rules.decision, context)
    guards = []
    for rule, forbid in rules.forbids:
        targets = get_true_mask(len(candidates))
        if forbid.outcomes:
            targets = candidates.may_contain_any(forbid.outcomes)
        if has_any(targets):
            guards.append(Guard(rule, forbid, candidate_context.get_applicability(rule), targets))
    for rule, require in rules.requires:
        targets = ~candidates.contains_any(get_action_outcomes(require))
        for name, expression in require.parameters:
            required_value = adapted.proposal_context.evaluate_expression(expression)
            targets |= compare("!=", candidates.parameters[name], required_value).is_true
        guards.append(Guard(rule, require, candidate_context.get_applicability(rule), targets))
    guards.sort(key=lambda guard: not guard.rule.critical)
    return GuardedCandidates(rules, adapted, candidate_context, guards)


def adapt_and_guard(
    rules: DecisionRules, context: EvaluationContext, proposed: Candidates
) -> GuardedCandidates:
    """Run the adapt and guard steps on further candidates."""
    return apply_guards(rules, context, adapt_candidates(rules, context, proposed))
