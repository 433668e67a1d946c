"""Decides whether to act by the share of treated records among similar inventory records."""

from dataclasses import dataclass, replace

import numpy as np

from casuist.case_base.inventory import TreatedShareEstimator
from casuist.case_base.vote import CaseVote
from casuist.decision_cycle.candidates import Candidates, create_candidate_outcomes
from casuist.decision_cycle.dissent import find_ignored_cases
from casuist.decision_cycle.guards import adapt_and_guard
from casuist.decision_cycle.messages import (
    AdviceMessage,
    AttributeValue,
    MessageCode,
    create_message,
)
from casuist.decision_cycle.selection import CandidateSelection, SelectionReason
from casuist.decision_cycle.tracing.cases import MAX_UNKNOWN_WEIGHT, trace_unknown_criteria
from casuist.rules.annotations import RowAnnotations
from casuist.rules.interpreter.trace import JustificationTrace
from casuist.vocabulary.columns import Column, Floats, Mask, create_mask, has_any, union_masks

_REPLACEABLE_REASONS = (
    SelectionReason.NOTHING_PROPOSED,
    SelectionReason.ALL_VETOED,
    SelectionReason.TIE,
    SelectionReason.RULES_DISAGREE,
    SelectionReason.CASES_AGREE,
    SelectionReason.CASES_LEAD,
    SelectionReason.RECOMMENDED,
)


@dataclass(frozen=True, eq=False)
class InventoryVote:
    """The inventory's evidence for each query."""

    estimator: TreatedShareEstimator
    share: Floats
    known_share: Floats
    """The fraction of the inventory similarity's weight that is on known attributes."""
    advises_action: Mask
    advises_no_action: Mask
    """With `advises_action`, the queries for which the share decided whether to act."""

    def find_unproven(self, agreement: float) -> Mask:
        """Return the queries whose advice cannot be firm. Only a high share is proof."""
        return self.advises_no_action | (self.advises_action & (self.share < agreement))


def apply_inventory(
    selection: CandidateSelection, vote: CaseVote, valid: Mask
) -> tuple[CandidateSelection, InventoryVote | None]:
    """Return `selection` with no action below the threshold, and an action from it upwards.

    Guards and confirmed cases prevail, as does a `recommend` rule that applies to no match.
    """
    if (estimator := selection.rules.share_estimator) is None:
        return selection, None
    size, compared = selection.context.size, (*estimator.attributes, *estimator.fixed.sub_library)
    queries = selection.context.without_assumptions().get_facts([a.name for a in compared])
    share = estimator.compute_shares(queries)
    is_replaceable = valid & selection.has_reason(*_REPLACEABLE_REASONS)
    is_replaceable &= ~_find_distinguished_no_action(selection, vote, estimator)
    for rule, action in selection.rules.recommends:
        if rule.overrides_cases and action.outcome:
            is_selected = np.concatenate(
                [r.candidates.contains_any([action.outcome]) for r in selection.rounds]
            )
            applies = selection.context.get_applicability(rule).applies
            is_replaceable &= ~(applies & selection.to_query_mask(is_selected))
    is_high = is_replaceable & (share >= estimator.threshold)
    selection = _select_leading_action(selection, estimator, is_high)
    is_no_action = _get_no_action_mask(selection, estimator)
    has_action = selection.to_query_mask(~is_no_action)
    has_no_action = selection.to_query_mask(is_no_action)
    is_distinguished = union_masks(size, (dissent.distinguishes for dissent in selection.dissents))
    # Agreeing cases of no action are labelled evidence, and remain the basis.
    is_confirmed = has_no_action & selection.has_reason(SelectionReason.CASES_AGREE)
    is_low = is_replaceable & (share < estimator.threshold) & ~is_confirmed
    selection, is_replaced = _select_no_action(
        selection, estimator.no_action[0], is_low & ~(is_distinguished & has_action)
    )
    known_share = estimator.index.known_share(queries)
    return selection, InventoryVote(
        estimator, share, known_share, is_high & has_action, is_replaced
    )


def trace_inventory(
    selection: CandidateSelection, vote: InventoryVote | None, trace: JustificationTrace
) -> RowAnnotations[AdviceMessage]:
    """Record in `trace` the unknown inputs that the share depends on, and return its messages."""
    messages: RowAnnotations[AdviceMessage] = RowAnnotations(selection.context.size)
    if vote is None:
        return messages
    is_decisive, context = vote.advises_action | vote.advises_no_action, selection.context
    if has_any(is_unstable := is_decisive & (1 - vote.known_share >= MAX_UNKNOWN_WEIGHT)):
        similarity = vote.estimator.index.similarity
        trace_unknown_criteria(similarity, context.without_assumptions(), is_unstable, trace)
    rows = np.flatnonzero(is_decisive)
    percentages = np.rint(100 * vote.share[rows])
    threshold = round(100 * vote.estimator.threshold)

    def create_share_message(index: int) -> AdviceMessage:
        share = int(percentages[index])
        return create_message(MessageCode.TREATED_SHARE, share=share, threshold=threshold)

    messages.add_each(rows, [percentages], create_share_message)
    for rule, action in selection.rules.recommends:
        if action.outcome not in vote.estimator.no_action:
            outcome = AttributeValue(selection.rules.decision.outcome, action.outcome)
            message = create_message(MessageCode.RULE_INDICATES, rule=rule, outcome=outcome)
            messages.add(message, vote.advises_no_action & context.get_applicability(rule).applies)
    return messages


def _get_no_action_mask(selection: CandidateSelection, estimator: TreatedShareEstimator) -> Mask:
    return selection.concatenate_rounds(lambda r: r.candidates.contains_any(estimator.no_action))


def _find_distinguished_no_action(
    selection: CandidateSelection, vote: CaseVote, estimator: TreatedShareEstimator
) -> Mask:
    """Return the queries decided by a no-action rule that is false for every treated match."""
    rules, context = selection.rules, selection.context
    mask = selection.has_reason(SelectionReason.RECOMMENDED) & vote.matched
    mask &= selection.to_query_mask(_get_no_action_mask(selection, estimator))
    if not has_any(mask):
        return mask
    masks = (
        applies
        & ~vote.find_shared_condition(rule, applies, find_ignored_cases(rules, vote, outcome))
        for outcome in estimator.no_action
        for rule, _action in rules.recommends_by_outcome.get(outcome, ())
        if has_any(applies := mask & context.get_applicability(rule).applies)
    )
    return union_masks(context.size, masks)


def _select_leading_action(
    selection: CandidateSelection, estimator: TreatedShareEstimator, mask: Mask
) -> CandidateSelection:
    """Where in `mask` a rule recommends no action, select the permitted action with most votes."""
    is_no_action = _get_no_action_mask(selection, estimator)
    mask = mask & selection.has_reason(SelectionReason.RECOMMENDED)
    if not has_any(mask := mask & selection.to_query_mask(is_no_action)):
        return selection
    concatenate = selection.concatenate_rounds
    rows = concatenate(lambda guarded: guarded.candidates.rows)
    share = concatenate(lambda guarded: guarded.candidates.share * guarded.permitted)
    indices = np.flatnonzero(mask[rows] & (share > 0) & ~is_no_action)
    indices = indices[np.argsort(-share[indices], kind="stable")]
    changed_rows, first_indices = np.unique(rows[indices], return_index=True)
    leaders = indices[first_indices]
    selected, reasons = selection.selected.copy(), selection.reasons.copy()
    selected[changed_rows] = leaders
    reasons[changed_rows] = np.where(
        selection.rules.is_agreed(share[leaders]),
        SelectionReason.CASES_AGREE,
        SelectionReason.CASES_LEAD,
    )
    is_kept = ~create_mask(len(mask), changed_rows)
    dissents = tuple(
        replace(dissent, distinguishes=dissent.distinguishes & is_kept)
        for dissent in selection.dissents
    )
    return replace(selection, selected=selected, reasons=reasons, dissents=dissents)


def _select_no_action(
    selection: CandidateSelection, outcome: str, mask: Mask
) -> tuple[CandidateSelection, Mask]:
    """Add a round that proposes `outcome` in `mask`; also return where the guards permit it."""
    if not len(rows := np.flatnonzero(mask)):
        return selection, mask
    rules = selection.rules
    candidates = Candidates.create_unsupported(
        create_candidate_outcomes(rules.decision, [outcome]),
        np.zeros(len(rows), np.intp),
        rows,
        {name: Column.blank(attribute, len(rows)) for name, attribute in rules.parameters.items()},
    )
    guarded = adapt_and_guard(rules, selection.context, candidates)
    permitted = np.flatnonzero(guarded.permitted)
    selected, reasons = selection.selected.copy(), selection.reasons.copy()
    selected[rows[permitted]] = permitted + sum(len(r.candidates) for r in selection.rounds)
    reasons[rows[permitted]] = SelectionReason.CASES_LEAD
    rounds = (*selection.rounds, guarded)
    selection = replace(selection, rounds=rounds, selected=selected, reasons=reasons)
    return selection, create_mask(len(mask), rows[permitted])
