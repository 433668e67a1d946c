"""The select step: the best permitted candidate of each query, and the reason for it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from casuist.case_base.confirmed_cases import NO_CASE, ConfirmedCaseIndex, Settlements
from casuist.case_base.vote import CaseVote
from casuist.decision_cycle.dissent import Dissent, iter_dissents
from casuist.decision_cycle.guards import GuardedCandidates, adapt_and_guard
from casuist.decision_cycle.proposal import propose_combinations
from casuist.knowledge_base.decision_rules import DecisionRules
from casuist.rules.interpreter.context import EvaluationContext
from casuist.rules.interpreter.operations import match_codes
from casuist.vocabulary.columns import (
    Column,
    IndexArray,
    Mask,
    create_mask,
    get_true_mask,
    has_any,
    union_masks,
)

NO_CANDIDATE = -1


class SelectionReason(IntEnum):
    """Why a query has its candidate, or has none."""

    NOTHING_PROPOSED = 0
    ALL_VETOED = 1
    TIE = 2
    RULES_DISAGREE = 3
    CASES_AGREE = 4
    CASES_LEAD = 5
    RECOMMENDED = 6
    REQUIRED = 7
    SEARCH = 8
    LAST_RESORT = 9
    CONFIRMED = 10
    OMITTED = 11
    """A member of a set that no case and no rule proposes."""


@dataclass(frozen=True, eq=False)
class ConfirmationResult:
    """Each array has, for every query, an index into the retriever's cases, or `NO_CASE`."""

    index: ConfirmedCaseIndex
    cases: IndexArray
    """The confirmed case with the same facts. It decides unless a guard vetoes it."""
    outvoted: IndexArray
    """A confirmed case that is more similar than every case with the selected outcome."""
    settlements: Settlements | None = None
    """Those of `cases` that settle the query's record, whatever their facts."""


@dataclass(frozen=True, eq=False)
class CandidateSelection:
    """The candidate selected for each query. Candidates are indexed through all rounds in order.

    The rounds are the candidates from cases and rules, their combinations, the confirmed cases,
    and the fallbacks.
    """

    context: EvaluationContext
    rounds: tuple[GuardedCandidates, ...]
    competing: Mask
    """For each candidate of cases, rules or combinations, whether no later one replaced it."""
    recommended: Mask
    """For the same candidates, whether a rule recommends it by itself."""
    selected: IndexArray
    """For each query, the index of its candidate, or `NO_CANDIDATE`."""
    reasons: NDArray[np.int8]
    """For each query, its `SelectionReason`."""
    dissents: tuple[Dissent, ...] = ()
    """The `recommend` rules that disagree with agreeing cases."""
    confirmation: ConfirmationResult | None = None
    """None if no case of this decision was confirmed."""

    @property
    def rules(self) -> DecisionRules:
        return self.rounds[0].rules

    @property
    def is_disputed(self) -> Mask:
        """The queries whose vote prevailed over a verified rule or a nearer confirmed case.

        A record whose facts changed since it was settled is disputed too.
        """
        masks = (dissent.contests for dissent in self.dissents if not dissent.rule.unverified)
        mask = union_masks(self.context.size, masks) & self.has_reason(SelectionReason.CASES_AGREE)
        if self.confirmation is None:
            return mask
        if settlements := self.confirmation.settlements:
            mask |= settlements.is_contested & self.has_reason(SelectionReason.CONFIRMED)
        return mask | np.not_equal(self.confirmation.outvoted, NO_CASE)

    @property
    def by_vote(self) -> Mask:
        """The queries whose candidate the vote of the cases selected."""
        return self.has_reason(SelectionReason.CASES_AGREE, SelectionReason.CASES_LEAD)

    def has_reason(self, *reasons: SelectionReason) -> Mask:
        return match_codes(Column(self.reasons, tuple(SelectionReason)), reasons)

    def to_query_mask(self, candidate_mask: Mask) -> Mask:
        """Return the mask of the queries whose selected candidate is in `candidate_mask`."""
        query_mask: Mask = np.append(candidate_mask, False)[self.selected]
        return query_mask

    def find_adjusted_outcomes(self) -> Mask:
        """Return the mask of the queries whose numeric outcome an `adjust` rule changed."""
        name = self.rules.decision.name
        changed = self.concatenate_rounds(lambda guarded: guarded.adapted.get_changed_mask(name))
        return self.to_query_mask(changed)

    def concatenate_rounds(
        self, get_array: Callable[[GuardedCandidates], NDArray[Any]]
    ) -> NDArray[Any]:
        """Return an array with an entry for every candidate of every round."""
        arrays = [get_array(guarded) for guarded in self.rounds]
        return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)

    def split_by_round(self, mask: Mask) -> Sequence[tuple[GuardedCandidates, Mask]]:
        """Return each round with its part of a `mask` over all candidates."""
        ends = np.cumsum([len(guarded.candidates) for guarded in self.rounds])
        return list(zip(self.rounds, np.split(mask, ends[:-1]), strict=True))


def select_candidates(
    context: EvaluationContext, guarded: GuardedCandidates, vote: CaseVote
) -> CandidateSelection:
    """Select among the candidates from cases and rules, and the combinations of them."""
    rounds, competing, recommended = _add_combinations(context, guarded)
    selected = np.full(context.size, NO_CANDIDATE)
    reasons = np.full(context.size, SelectionReason.NOTHING_PROPOSED, np.int8)
    selection = CandidateSelection(context, rounds, competing, recommended, selected, reasons)
    size, concatenate = context.size, selection.concatenate_rounds

    rows = concatenate(lambda guarded: guarded.candidates.rows)
    permitted = competing & concatenate(lambda guarded: guarded.permitted)
    required = permitted & concatenate(lambda guarded: guarded.required)
    listed = permitted & concatenate(lambda guarded: guarded.listed)
    share = concatenate(lambda guarded: guarded.candidates.share)
    if has_any(unlisted := concatenate(lambda guarded: guarded.unlisted)):
        # With `require one of`, only the matches whose outcome is in the list vote.
        total = np.bincount(rows, share * (competing & ~unlisted), size)[rows]
        share = np.divide(share, total, out=np.zeros(len(share)), where=total > 0)
    top_share = np.zeros(size)
    np.maximum.at(top_share, rows, share * permitted)
    is_leader = permitted & (share == top_share[rows]) & (share > 0)
    leader_count, leader = _count_candidates(rows, is_leader, size)
    recommendation_count, recommendation = _count_candidates(rows, permitted & recommended, size)
    requirement_count, requirement = _count_candidates(rows, required | listed, size)
    cases_agree = (leader_count == 1) & guarded.rules.is_agreed(top_share) & ~vote.is_wide
    dissents = _find_dissents(selection, vote, cases_agree, leader)
    cases_agree &= ~union_masks(size, (dissent.distinguishes for dissent in dissents))

    reasons[rows] = SelectionReason.ALL_VETOED
    reasons[rows[permitted]] = SelectionReason.TIE
    # From the weakest reason to the strongest, so that the strongest is written last.
    for mask, reason, candidate in (
        (leader_count == 1, SelectionReason.CASES_LEAD, leader),
        (requirement_count == 1, SelectionReason.REQUIRED, requirement),
        (recommendation_count > 1, SelectionReason.RULES_DISAGREE, NO_CANDIDATE),
        (recommendation_count == 1, SelectionReason.RECOMMENDED, recommendation),
        (cases_agree, SelectionReason.CASES_AGREE, leader),
    ):
        np.copyto(reasons, reason, where=mask, casting="unsafe")
        np.copyto(selected, candidate, where=mask)
    reasons[create_mask(size, rows[required]) & (requirement_count == 1)] = SelectionReason.REQUIRED
    return replace(selection, dissents=dissents)


def _find_dissents(
    selection: CandidateSelection, vote: CaseVote, cases_agree: Mask, leader: IndexArray
) -> tuple[Dissent, ...]:
    def find_other_leaders(outcome: str, is_exact: bool) -> Mask:
        def match_outcome(guarded: GuardedCandidates) -> Mask:
            candidates = guarded.candidates
            if not is_exact:
                return candidates.may_contain_any([outcome])
            is_equal = np.array([item.name == outcome for item in candidates.outcomes], np.bool_)
            return is_equal[candidates.outcome_indices]

        contains = selection.concatenate_rounds(match_outcome)
        differs: Mask = cases_agree & ~np.append(contains, False)[leader]
        return differs

    if not has_any(cases_agree):
        return ()
    return tuple(iter_dissents(selection.context, selection.rounds[0], vote, find_other_leaders))


def _add_combinations(
    context: EvaluationContext, simple: GuardedCandidates
) -> tuple[tuple[GuardedCandidates, ...], Mask, Mask]:
    """Return the rounds, `competing` and `recommended`. A combination replaces its parts."""
    candidates = simple.candidates
    competing, recommended = np.ones(len(candidates), np.bool_), candidates.recommended
    requested = (recommended | simple.required) & ~simple.forbidden
    proposal = propose_combinations(simple.rules, simple.adapted.proposed, requested)
    if proposal is None:
        return (simple,), competing, recommended
    combinations, is_part = proposal
    combined = adapt_and_guard(simple.rules, context, combinations)
    has_combination = create_mask(context.size, combinations.rows[combined.permitted])
    # A combination with known parts replaces the same outcome from a case, whose parts are unknown.
    competing[combinations.vote_entries[combinations.share > 0]] = False
    recommended = recommended & ~(is_part & has_combination[candidates.rows])
    added = get_true_mask(len(combinations))
    return (simple, combined), np.append(competing, added), np.append(recommended, added)


def _count_candidates(
    rows: IndexArray, mask: Mask, row_count: int
) -> tuple[IndexArray, IndexArray]:
    """Return each query's number of candidates in `mask`, and the index of one of them."""
    indices = np.flatnonzero(mask)
    owners = rows[indices]
    last_index = np.full(row_count, NO_CANDIDATE)
    last_index[owners] = indices
    return np.bincount(owners, minlength=row_count), last_index
