"""The end of the select step: plug-in proposers, then the last resort, where nothing survived."""

from dataclasses import replace

import numpy as np

from casuist.case_base.vote import CaseVote
from casuist.decision_cycle.candidates import Candidates
from casuist.decision_cycle.guards import adapt_and_guard
from casuist.decision_cycle.proposal import propose_from_plugin, propose_last_resort
from casuist.decision_cycle.selection import CandidateSelection, SelectionReason
from casuist.decision_cycle.tracing.cases import find_unstable_votes
from casuist.decision_cycle.tracing.recommendations import find_pending_recommendations
from casuist.vocabulary.columns import IndexArray, Mask, create_mask


def select_fallbacks(
    selection: CandidateSelection, vote: CaseVote, valid: Mask
) -> CandidateSelection:
    """Return `selection` with a fallback for the valid queries that have no permitted candidate."""
    rules, context = selection.rules, selection.context
    for proposer in rules.proposers:
        if len(rows := _find_rows_without_candidate(selection, valid)):
            selection = _select_first(
                selection, propose_from_plugin(rules, context, proposer, rows)
            )
    if (outcome := rules.decision.last_resort) is not None:
        # A query that only lacks inputs must not fall through to the last resort.
        lacks_inputs = find_pending_recommendations(selection) | find_unstable_votes(vote, context)
        if len(rows := _find_rows_without_candidate(selection, valid & ~lacks_inputs)):
            selection = _select_first(selection, propose_last_resort(rules, outcome, rows))
    if (omission := rules.decision.omission) is not None:
        selection = _select_omission(selection, omission, valid)
    return selection


def _select_omission(
    selection: CandidateSelection, omission: str, valid: Mask
) -> CandidateSelection:
    """Return `selection` with a set's member left out where it is vetoed or is not proposed."""
    rules, guarded = selection.rules, selection.rounds[0]
    is_vetoed = create_mask(len(valid), guarded.candidates.rows[guarded.forbidden])
    if len(rows := _find_rows_without_candidate(selection, valid)):
        selection = _select_first(selection, propose_last_resort(rules, omission, rows))
    reasons = selection.reasons.copy()
    reasons[reasons == SelectionReason.LAST_RESORT] = SelectionReason.OMITTED
    # With the outcome vetoed, its omission follows from the guard, however few cases had it.
    is_weak = np.isin(reasons, (SelectionReason.OMITTED, SelectionReason.CASES_LEAD))
    reasons[is_vetoed & is_weak] = SelectionReason.REQUIRED
    return replace(selection, reasons=reasons)


def _find_rows_without_candidate(selection: CandidateSelection, mask: Mask) -> IndexArray:
    return np.flatnonzero(mask & (selection.reasons <= SelectionReason.ALL_VETOED))


def _select_first(selection: CandidateSelection, candidates: Candidates) -> CandidateSelection:
    """Return `selection` with a further round, in which each query's first permitted one wins."""
    guarded = adapt_and_guard(selection.rules, selection.context, candidates)
    permitted = np.flatnonzero(guarded.permitted)
    rows, first_indices = np.unique(candidates.rows[permitted], return_index=True)
    winners = permitted[first_indices]
    selected, reasons = selection.selected.copy(), selection.reasons.copy()
    selected[rows] = winners + sum(len(earlier.candidates) for earlier in selection.rounds)
    reasons[candidates.rows] = SelectionReason.ALL_VETOED
    is_last_resort = candidates.last_resort[winners]
    reasons[rows] = np.where(is_last_resort, SelectionReason.LAST_RESORT, SelectionReason.SEARCH)
    return replace(
        selection, rounds=(*selection.rounds, guarded), selected=selected, reasons=reasons
    )
