"""The propose step: candidates from the case vote, rules, plug-ins and the last resort."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from casuist.case_base.vote import CaseVote
from casuist.decision_cycle.candidates import (
    NO_VOTE_ENTRY,
    CandidateOutcome,
    Candidates,
    create_candidate_outcomes,
)
from casuist.decision_cycle.precedents import get_precedent_values
from casuist.knowledge_base.decision_rules import PROPOSED, DecisionRules, get_action_outcomes
from casuist.rules.interpreter.assignment import Assignment, AssignmentConflict, merge_assignments
from casuist.rules.interpreter.context import EvaluationContext
from casuist.rules.model import Recommend, Require, Rule
from casuist.vocabulary.columns import (
    Column,
    Facts,
    IndexArray,
    Mask,
    create_mask,
    get_false_mask,
    get_true_mask,
    has_any,
)
from casuist.vocabulary.grouping import group_rows
from casuist.vocabulary.protocols import Proposer

_ABSENT = -1


def propose_from_cases_and_rules(
    rules: DecisionRules, context: EvaluationContext, vote: CaseVote
) -> Candidates:
    """Return a candidate for each outcome that a query's matches or rules propose."""
    outcomes = create_candidate_outcomes(rules.decision, vote.levels)
    outcome_index = {indices.name: index for index, indices in enumerate(outcomes)}
    recommended: dict[str, Mask] = defaultdict(lambda: get_false_mask(context.size))
    required: dict[str, Mask] = defaultdict(lambda: get_false_mask(context.size))
    for _rule, action, mask in _iter_proposing_rules(rules, context):
        for outcome in get_action_outcomes(action):
            masks = recommended if isinstance(action, Recommend) else required
            masks[outcome] = masks[outcome] | mask

    rows, indices, slots = [vote.rows], [vote.outcomes], {}
    count = len(vote.rows)
    for outcome in sorted({*recommended, *required}, key=outcome_index.__getitem__):
        slot = slots[outcome] = np.full(context.size, _ABSENT)
        voted = np.flatnonzero(vote.outcomes == outcome_index[outcome])
        slot[vote.rows[voted]] = voted
        new_rows = np.flatnonzero((recommended[outcome] | required[outcome]) & (slot == _ABSENT))
        slot[new_rows] = count + np.arange(len(new_rows))
        rows.append(new_rows)
        indices.append(np.full(len(new_rows), outcome_index[outcome]))
        count += len(new_rows)

    added_count = count - len(vote.rows)
    is_recommended = np.zeros(count, np.bool_)
    for outcome, slot in slots.items():
        is_recommended[slot[np.flatnonzero(recommended[outcome])]] = True
    candidates = Candidates(
        outcomes=outcomes,
        outcome_indices=np.concatenate(indices),
        rows=np.concatenate(rows),
        parameters={
            name: Column.concatenate([vote.parameters[name], Column.blank(attribute, added_count)])
            for name, attribute in rules.parameters.items()
        },
        share=np.concatenate([vote.share, np.zeros(added_count)]),
        vote_entries=np.concatenate(
            [np.arange(len(vote.rows)), np.full(added_count, NO_VOTE_ENTRY)]
        ),
        recommended=is_recommended,
        last_resort=get_false_mask(count),
        precedent_values=get_precedent_values(
            rules, vote.retriever, np.pad(vote.cases, (0, added_count), constant_values=_ABSENT)
        ),
    )
    return _add_rule_parameters(rules, context, candidates, slots)


def _iter_proposing_rules(
    rules: DecisionRules, context: EvaluationContext
) -> Iterator[tuple[Rule, Recommend | Require, Mask]]:
    for rule, recommend in rules.recommends:
        if has_any(mask := context.get_applicability(rule).applies):
            yield rule, recommend, mask
    for rule, require in rules.requires:
        # Whether a rule about the candidate applies shows only once there is a candidate.
        about_candidate = rule in rules.candidate_guards
        mask = (
            get_true_mask(context.size)
            if about_candidate
            else context.get_applicability(rule).applies
        )
        if has_any(mask):
            yield rule, require, mask


def _add_rule_parameters(
    rules: DecisionRules,
    context: EvaluationContext,
    candidates: Candidates,
    slots: dict[str, IndexArray],
) -> Candidates:
    """Return `candidates` with the rules' parameters. Cases that agree keep their own."""
    assignments: dict[tuple[str, str], list[Assignment]] = defaultdict(list)
    if rules.parameters:
        for rule, action, mask in _iter_proposing_rules(rules, context):
            for outcome in get_action_outcomes(action):
                for name, value in action.parameters:
                    assignments[name, outcome].append(
                        Assignment(rule, mask, context.evaluate_expression(value))
                    )
    parameters, conflicts = dict(candidates.parameters), []
    cases_agree = rules.is_agreed(candidates.share)
    for (name, outcome), group in assignments.items():
        assigned, new_conflicts = merge_assignments(
            name, Column.blank(rules.parameters[name], context.size), group
        )
        assigned, original = assigned.take(candidates.rows), parameters[name]
        is_assignable = slots[outcome][candidates.rows] == np.arange(len(candidates))
        is_assignable &= ~(cases_agree & original.known)
        parameters[name] = original.where(~(is_assignable & assigned.known), assigned)
        conflicts += [
            AssignmentConflict(name, conflict.rules, conflict.mask[candidates.rows] & is_assignable)
            for conflict in new_conflicts
        ]
    return replace(candidates, parameters=parameters, conflicts=conflicts)


def propose_combinations(
    rules: DecisionRules, simple: Candidates, requested: Mask
) -> tuple[Candidates, Mask] | None:
    """Return the declared combination for each query whose rules request several outcomes.

    Also returns the mask of the `simple` candidates that became parts. A combination inherits the
    votes of the cases that had it.
    """
    declared = [choice for choice in simple.outcomes if choice.parts or choice.optional_parts]
    if not declared:
        return None
    size = int(simple.rows.max(initial=0)) + 1
    has_several = np.bincount(simple.rows, requested, size) >= 2
    members = np.flatnonzero(requested & has_several[simple.rows])
    if not len(members):
        return None
    rows, owner = np.unique(simple.rows[members], return_inverse=True)
    table = np.zeros((len(rows), len(simple.outcomes)), np.bool_)
    table[owner, simple.outcome_indices[members]] = True
    firsts, pattern = group_rows(list(np.packbits(table, axis=1).T), len(rows))
    combinations = [
        find_combination(
            declared, [simple.outcomes[c] for c in np.flatnonzero(table[first]).tolist()]
        )
        for first in firsts
    ]
    outcomes = [choice for choice in combinations if choice]
    fits = np.array([choice is not None for choice in combinations])
    kept = fits[pattern]
    choice = (np.cumsum(fits) - 1)[pattern[kept]]
    members = members[kept[owner]]
    absorbed = create_mask(len(simple), members)
    return _create_combinations(rules, simple, outcomes, choice, rows[kept], members), absorbed


def find_combination(
    declared: Sequence[CandidateOutcome], requested: Sequence[CandidateOutcome]
) -> CandidateOutcome | None:
    """Return the one of the `declared` combinations that the `requested` outcomes form, if any."""
    parts = frozenset().union(*(choice.parts or {choice.name} for choice in requested))
    # A combination with exactly these parts is preferred to one that only allows them.
    for whole in sorted(declared, key=lambda choice: (len(choice.optional_parts), choice.name)):
        if whole.parts <= parts <= whole.may_contain:
            return CandidateOutcome(whole.name, parts - {whole.name})
    return None


def _create_combinations(
    rules: DecisionRules,
    simple: Candidates,
    outcomes: Sequence[CandidateOutcome],
    indices: IndexArray,
    rows: IndexArray,
    members: IndexArray,
) -> Candidates:
    position = np.full(int(simple.rows.max()) + 1, _ABSENT)
    position[rows] = np.arange(len(rows))
    simple_indices = {level.name: index for index, level in enumerate(simple.outcomes)}
    outcome = np.array([simple_indices[level.name] for level in outcomes], np.intp)[indices]
    voted = np.flatnonzero((position[simple.rows] != _ABSENT) & (simple.share > 0))
    voted = voted[simple.outcome_indices[voted] == outcome[position[simple.rows[voted]]]]

    parameters = {}
    # Later sources win: the parts in falling order of the vocabulary, then agreeing cases.
    parts = members[np.argsort(-simple.outcome_indices[members], kind="stable")]
    is_agreed = rules.is_agreed(simple.share[voted])
    sources = np.concatenate([voted[~is_agreed], parts, voted[is_agreed]])
    for name, column in simple.parameters.items():
        known = sources[column.known[sources]]
        latest = np.full(len(rows), _ABSENT)
        np.maximum.at(latest, position[simple.rows[known]], np.arange(len(known)))
        parameters[name] = column.take(np.append(known, 0)[latest]).set_unknown(latest == _ABSENT)

    combined = Candidates.create_unsupported(outcomes, indices, rows, parameters)
    combined.share[position[simple.rows[voted]]] = simple.share[voted]
    combined.vote_entries[position[simple.rows[voted]]] = simple.vote_entries[voted]
    precedent_values = {
        name: column.take(combined.vote_entries).set_unknown(combined.vote_entries == NO_VOTE_ENTRY)
        for name, column in simple.precedent_values.items()
    }
    return replace(
        combined, recommended=get_true_mask(len(rows)), precedent_values=precedent_values
    )


def propose_from_plugin(
    rules: DecisionRules, context: EvaluationContext, proposer: Proposer, rows: IndexArray
) -> Candidates:
    """Return the candidates that `proposer` finds for `rows`."""
    proposals = proposer(context.with_overrides({}, rows).get_plugin_inputs(proposer.inputs))
    size, outcome = len(proposals.rows), rules.decision.outcome
    outcomes = create_candidate_outcomes(rules.decision, proposals.outcomes.levels or ())
    given = dict(proposals.parameters)
    indices = proposals.outcomes.data
    if outcome.kind.is_numeric:
        given[outcome.name] = proposals.outcomes
        indices = np.full(size, outcomes.index(CandidateOutcome(PROPOSED)))
    parameters = {name: Facts(size, given).column(a) for name, a in rules.parameters.items()}
    proposed = Candidates.create_unsupported(
        outcomes, indices.astype(np.intp), rows[proposals.rows], parameters
    )
    if proposals.last_resort is None:
        return proposed
    return replace(proposed, last_resort=proposals.last_resort)


def propose_last_resort(rules: DecisionRules, outcome: str, rows: IndexArray) -> Candidates:
    size = len(rows)
    parameters = {name: Column.blank(a, size) for name, a in rules.parameters.items()}
    outcomes = create_candidate_outcomes(rules.decision, [outcome])
    candidates = Candidates.create_unsupported(outcomes, np.zeros(size, np.intp), rows, parameters)
    return replace(candidates, last_resort=get_true_mask(size))
