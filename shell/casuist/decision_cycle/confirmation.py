"""Confirmed cases: one with the query's facts decides, and an outvoted one contests the advice."""

from dataclasses import replace

import numpy as np

from casuist.case_base.confirmed_cases import NO_CASE, ConfirmedMatches
from casuist.case_base.vote import CaseVote
from casuist.decision_cycle.candidates import Candidates, create_candidate_outcomes
from casuist.decision_cycle.guards import adapt_and_guard
from casuist.decision_cycle.precedents import get_precedent_values
from casuist.decision_cycle.selection import (
    NO_CANDIDATE,
    CandidateSelection,
    ConfirmationResult,
    SelectionReason,
)
from casuist.knowledge_base.decision_rules import REQUIRED
from casuist.rules.interpreter.operations import compare
from casuist.rules.model import Action, Rule, get_action_expressions
from casuist.rules.semantic.set_decisions import get_ordered_vocabulary
from casuist.vocabulary.columns import Column, IndexArray, Mask


def apply_confirmations(
    selection: CandidateSelection, vote: CaseVote, matches: ConfirmedMatches
) -> CandidateSelection:
    """Return `selection` with a further round, in which each permitted confirmed case wins."""
    cases = np.where(_has_other_premise(selection, vote, matches.cases), NO_CASE, matches.cases)
    if len(rows := np.flatnonzero(cases != NO_CASE)):
        selection = _select_confirmed(selection, vote, rows, cases[rows])
    outvoted = _find_outvoted(selection, vote, cases == NO_CASE)
    confirmation = ConfirmationResult(matches.index, cases, outvoted, matches.settlements)
    return replace(selection, confirmation=confirmation)


def _has_other_premise(selection: CandidateSelection, vote: CaseVote, cases: IndexArray) -> Mask:
    """Return where an earlier decision that this one reads has another outcome than in `cases`."""
    context, rules = selection.context, selection.rules
    differs = np.zeros(context.size, np.bool_)
    decisions = list(get_ordered_vocabulary(context.vocabulary).decisions)
    if not (earlier := decisions[: decisions.index(rules.decision.name)]) or cases.max() < 0:
        return differs
    read_names = set(vote.queries.columns)
    actions: list[tuple[Rule, Action]] = [
        *rules.recommends,
        *rules.requires,
        *rules.forbids,
        *rules.adjusts,
    ]
    for rule, action in actions:
        read_names |= context.rule_index.get_condition_names(rule)
        read_names.update(*(value.names for value in get_action_expressions(action)))
    for name in context.rule_index.get_closure(frozenset(read_names)).intersection(earlier):
        stored = vote.retriever.cases.facts.column(context.attributes[name]).take(cases)
        differs |= _find_differences(context.get_column(name), stored)
    return differs


def _find_differences(advised: Column, stored: Column) -> Mask:
    if advised.levels is None:
        return compare("!=", advised, stored).is_true
    # The level of an advised combination is the set of its name and its parts.
    levels = [{level} if isinstance(level, str) else level for level in advised.levels]
    is_equal = np.zeros((len(levels) + 1, len(stored.levels or ()) + 1), np.bool_)
    for code, level in enumerate(stored.levels or ()):
        is_equal[:-1, code] = [level == names or level in names for names in levels]
    differs: Mask = advised.known & stored.known & ~is_equal[advised.data, stored.data]
    return differs


def _select_confirmed(
    selection: CandidateSelection, vote: CaseVote, rows: IndexArray, cases: IndexArray
) -> CandidateSelection:
    duplicates = _find_duplicates(selection, vote, rows, cases)
    candidates = _create_candidates(selection, vote, rows, cases, duplicates)
    precedent_values = get_precedent_values(selection.rules, vote.retriever, cases)
    candidates = replace(candidates, precedent_values=precedent_values)
    guarded = adapt_and_guard(selection.rules, selection.context, candidates)
    winners = np.flatnonzero(guarded.permitted)
    selected, reasons = selection.selected.copy(), selection.reasons.copy()
    selected[rows[winners]] = len(selection.competing) + winners
    reasons[rows[winners]] = SelectionReason.CONFIRMED
    is_unproposed = reasons[rows] == SelectionReason.NOTHING_PROPOSED
    reasons[rows[is_unproposed]] = SelectionReason.ALL_VETOED

    # A duplicate stays only if it is permitted and the confirmed parameters are not.
    was_permitted = np.append(selection.concatenate_rounds(lambda r: r.permitted), False)
    is_replaced = (duplicates != NO_CANDIDATE) & (guarded.permitted | ~was_permitted[duplicates])
    competing = selection.competing.copy()
    competing[duplicates[is_replaced]] = False
    return replace(
        selection,
        rounds=(*selection.rounds, guarded),
        competing=competing,
        selected=selected,
        reasons=reasons,
    )


def _find_duplicates(
    selection: CandidateSelection, vote: CaseVote, rows: IndexArray, cases: IndexArray
) -> IndexArray:
    """Return the competing candidate with the outcome of each of `cases`, or `NO_CANDIDATE`."""
    duplicates = np.full(selection.context.size, NO_CANDIDATE)
    if vote.retriever.outcomes.levels is not None:
        codes = {level: code for code, level in enumerate(vote.levels)}
        confirmed_codes = np.full(selection.context.size, NO_CASE)
        confirmed_codes[rows] = vote.retriever.outcomes.data[cases]
        candidate_rows = selection.concatenate_rounds(lambda r: r.candidates.rows)
        candidate_codes = selection.concatenate_rounds(
            lambda r: np.array([codes[outcome.name] for outcome in r.candidates.outcomes], np.intp)[
                r.candidates.outcome_indices
            ]
        )
        is_duplicate = selection.competing & (candidate_codes == confirmed_codes[candidate_rows])
        np.maximum.at(duplicates, candidate_rows[is_duplicate], np.flatnonzero(is_duplicate))
    return duplicates[rows]


def _create_candidates(
    selection: CandidateSelection,
    vote: CaseVote,
    rows: IndexArray,
    cases: IndexArray,
    duplicates: IndexArray,
) -> Candidates:
    """Return the candidates of `cases`. They inherit votes, parts and blanks from `duplicates`."""
    rules, stored = selection.rules, vote.retriever.cases.facts
    outcomes = list(create_candidate_outcomes(rules.decision, vote.levels))
    if vote.retriever.outcomes.levels is None:
        # A `require` then vetoes the number only if it requires a different one.
        indices = np.full(len(rows), [outcome.name for outcome in outcomes].index(REQUIRED))
    else:
        indices = vote.retriever.outcomes.data[cases].astype(np.intp)
    parameters = {n: stored.column(a).take(cases) for n, a in rules.parameters.items()}
    candidates = Candidates.create_unsupported(outcomes, indices, rows, parameters)
    if vote.estimate is not None:
        is_matched = vote.matched[rows]
        candidates.vote_entries[is_matched] = np.searchsorted(vote.rows, rows[is_matched])
    recommended, first_index = np.zeros(len(rows), np.bool_), 0
    for guarded in selection.rounds:
        source = guarded.adapted.proposed
        mask = (duplicates >= first_index) & (duplicates < first_index + len(source))
        source_indices = duplicates[mask] - first_index
        first_index += len(source)
        if not len(source_indices):
            continue
        indices[mask] = len(outcomes) + source.outcome_indices[source_indices]
        outcomes += source.outcomes
        candidates.share[mask] = source.share[source_indices]
        candidates.vote_entries[mask] = source.vote_entries[source_indices]
        recommended[mask] = source.recommended[source_indices]
        all_indices = np.zeros(len(rows), np.intp)
        all_indices[mask] = source_indices
        for name, column in parameters.items():
            inherited = source.parameters[name].take(all_indices)
            parameters[name] = column.where(column.known | ~mask, inherited)
    distinct = {outcome: code for code, outcome in enumerate(dict.fromkeys(outcomes))}
    return replace(
        candidates,
        outcomes=tuple(distinct),
        outcome_indices=np.array([distinct[outcome] for outcome in outcomes], np.intp)[indices],
        parameters=parameters,
        recommended=recommended,
        precedent_values=selection.rounds[0].candidates.precedent_values,
        confirmed_parameters={
            name: stored.column(attribute).take(cases).known
            for name, attribute in rules.parameters.items()
        },
    )


def _find_outvoted(selection: CandidateSelection, vote: CaseVote, mask: Mask) -> IndexArray:
    """Return each query's nearest confirmed match that is nearer than the selected outcome's."""
    outvoted = np.full(len(mask), NO_CASE)
    if not len(rows := np.flatnonzero(mask & selection.by_vote)):
        return outvoted
    owners, cases, similarity = vote.get_matches(rows)
    rows, outcomes = rows[owners], vote.retriever.outcomes.data[cases]
    if (estimate := vote.estimate) is None:
        entries = selection.concatenate_rounds(lambda r: r.candidates.vote_entries)
        is_rival = outcomes != vote.outcomes[entries[selection.selected[rows]]]
        is_supporting = ~is_rival
        permitted = np.flatnonzero(selection.rounds[0].permitted[: len(vote.rows)])
        permitted_keys = vote.rows[permitted] * len(vote.levels) + vote.outcomes[permitted]
        is_rival &= np.isin(rows * len(vote.levels) + outcomes, permitted_keys)
    else:
        is_rival = (outcomes < estimate.low[rows]) | (outcomes > estimate.high[rows])
        is_rival &= ~np.isclose(outcomes, estimate.value[rows], rtol=1e-9, atol=0)
        is_supporting = ~is_rival
    top_similarity = np.zeros(len(mask))
    np.maximum.at(top_similarity, rows[is_supporting], similarity[is_supporting])
    is_rival &= vote.retriever.cases.is_confirmed[cases] & (similarity > top_similarity[rows])
    rival_rows, first_indices = np.unique(rows[is_rival], return_index=True)
    outvoted[rival_rows] = cases[is_rival][first_indices]
    return outvoted
