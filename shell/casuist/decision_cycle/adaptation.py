"""The adapt step: `adjust` rules assign and bound the parameters of each candidate."""

from collections.abc import Sequence
from dataclasses import dataclass

from casuist.decision_cycle.candidates import Candidates
from casuist.knowledge_base.decision_rules import DecisionRules
from casuist.rules.interpreter.assignment import Assignment, AssignmentConflict, merge_assignments
from casuist.rules.interpreter.context import EvaluationContext
from casuist.rules.interpreter.operations import compare
from casuist.rules.model import Adjust, Rule
from casuist.vocabulary.columns import Column, Mask, has_any, union_masks


@dataclass(frozen=True, eq=False)
class Adjustment:
    """An `adjust` rule, and the mask of the candidates whose parameter it changed."""

    rule: Rule
    action: Adjust
    changed: Mask


@dataclass(frozen=True, eq=False)
class AdaptedCandidates:
    """Candidates before and after their parameters were adjusted."""

    proposed: Candidates
    proposal_context: EvaluationContext
    """Has one row for each of the `proposed` candidates."""
    candidates: Candidates
    adjustments: Sequence[Adjustment] = ()
    conflicts: Sequence[AssignmentConflict] = ()

    def get_changed_mask(self, parameter: str) -> Mask:
        """Return the mask of the candidates whose `parameter` an `adjust` rule changed."""
        masks = [each.changed for each in self.adjustments if each.action.parameter == parameter]
        return union_masks(len(self.candidates), masks)


def adapt_candidates(
    rules: DecisionRules, context: EvaluationContext, proposed: Candidates
) -> AdaptedCandidates:
    """Return the `proposed` candidates with the `adjust` rules applied to their parameters."""
    proposal_context = proposed.create_context(rules.decision, context)
    candidates, adjustments, conflicts = proposed, [], list(proposed.conflicts)
    for name in dict.fromkeys(action.parameter for _rule, action in rules.adjusts):
        original = proposed.parameters[name]
        offers = [
            (action, Assignment(rule, applies, proposal_context.evaluate_expression(action.value)))
            for rule, action in rules.adjusts
            if action.parameter == name
            and has_any(
                applies := proposal_context.get_applicability(rule).applies
                & proposed.get_adjustable_mask(action)
            )
        ]
        blank = Column.blank(rules.parameters[name], len(proposed))
        value, new_conflicts = _adjust_parameter(name, original, blank, offers)
        candidates = candidates.with_parameters({name: value})
        conflicts += new_conflicts
        changed = value.known & ~compare("=", value, original).is_true
        for action, offer in offers:
            is_decisive = offer.mask & changed & compare("=", value, offer.value).is_true
            adjustments.append(Adjustment(offer.rule, action, is_decisive))
    return AdaptedCandidates(proposed, proposal_context, candidates, adjustments, conflicts)


def _adjust_parameter(
    name: str, original: Column, blank: Column, offers: Sequence[tuple[Adjust, Assignment]]
) -> tuple[Column, list[AssignmentConflict]]:
    """Return the adjusted value. Assignments replace `original`; bounds then intersect."""
    assignments, upper_bounds, lower_bounds = (
        [offer for action, offer in offers if action.operator == operator]
        for operator in ("=", "<=", ">=")
    )
    assigned, conflicts = merge_assignments(name, blank, assignments)
    # An assignment whose value is unknown must not let the original value through.
    is_assigned = union_masks(len(original), (offer.mask for offer in assignments))
    value = original.where(~is_assigned, assigned)
    for lower in lower_bounds:
        for upper in upper_bounds:
            crossed = compare(">", lower.value, upper.value).is_true & value.known
            if has_any(crossed := crossed & lower.mask & upper.mask):
                conflicts = [
                    *conflicts,
                    AssignmentConflict(name, (lower.rule, upper.rule), crossed),
                ]
    for operator, bounds in ((">", upper_bounds), ("<", lower_bounds)):
        for bound in bounds:
            exceeds = bound.mask & compare(operator, value, bound.value).is_true
            value = value.where(~exceeds, bound.value)
    return value, list(conflicts)
