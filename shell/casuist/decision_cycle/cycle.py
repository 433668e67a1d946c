"""The decision cycle, which every interface runs on a batch of one or more queries."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from casuist.case_base.confirmed_cases import ConfirmedMatches, Settlements
from casuist.case_base.retriever import Groups
from casuist.case_base.vote import CaseVote, retrieve_and_vote
from casuist.decision_cycle.adaptation import adapt_candidates
from casuist.decision_cycle.alerts import add_requirements, add_row_alerts
from casuist.decision_cycle.confirmation import apply_confirmations
from casuist.decision_cycle.fallbacks import select_fallbacks
from casuist.decision_cycle.guards import apply_guards
from casuist.decision_cycle.indication import apply_indications
from casuist.decision_cycle.inventory import apply_inventory
from casuist.decision_cycle.needs import resolve_needs
from casuist.decision_cycle.precedents import get_precedent_values
from casuist.decision_cycle.prerequisites import apply_prerequisites
from casuist.decision_cycle.proposal import propose_from_cases_and_rules
from casuist.decision_cycle.result import DecisionResult
from casuist.decision_cycle.selection import select_candidates
from casuist.decision_cycle.set_decisions import join_members
from casuist.decision_cycle.tracing.decision import trace_decision
from casuist.knowledge_base.decision_rules import DecisionRules
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.rules.annotations import RowAnnotations
from casuist.rules.interpreter.context import EvaluationContext
from casuist.rules.interpreter.derivation import Derivation
from casuist.vocabulary.columns import Facts, IndexArray, Mask

Retrieve = Callable[[str, EvaluationContext], CaseVote]
"""Returns the vote of the nearest cases, given a decision's name and the queries' context."""
FindConfirmed = Callable[[str], ConfirmedMatches | None]
"""Returns the confirmed cases with the same facts as the queries, given a decision's name."""


def make_decision(
    rules: DecisionRules,
    context: EvaluationContext,
    valid: Mask,
    retrieve: Retrieve,
    find_confirmed: FindConfirmed | None = None,
) -> DecisionResult:
    """Run the steps of the cycle for one decision. Rows that are not `valid` get no outcome."""
    vote = retrieve(rules.decision.name, context)
    proposed = propose_from_cases_and_rules(rules, context, vote)
    adapted = adapt_candidates(rules, context, proposed)
    guarded = apply_guards(rules, context, adapted)
    selection = select_candidates(context, guarded, vote)
    selection = apply_indications(selection, vote)
    if find_confirmed and (confirmed := find_confirmed(rules.decision.name)):
        selection = apply_confirmations(selection, vote, confirmed)
    selection, inventory_vote = apply_inventory(selection, vote, valid)
    selection = select_fallbacks(selection, vote, valid)
    return trace_decision(selection, vote, valid, inventory_vote)


def iter_decisions(
    decisions: Iterable[DecisionRules],
    context: EvaluationContext,
    valid: Mask,
    retrieve: Retrieve,
    find_confirmed: FindConfirmed | None = None,
) -> Iterator[DecisionResult]:
    """Yield the result of each decision in order. Each can read the outcomes before it.

    The members of a set are consecutive in `decisions`, and yield one joined result.
    """
    for name, group in groupby(decisions, lambda rules: rules.decision.declared_name):
        results = []
        for rules in group:
            results.append(make_decision(rules, context, valid, retrieve, find_confirmed))
            context = results[-1].next_context
        declared = context.vocabulary.decisions[name]
        yield (result := join_members(declared, results) if declared.members else results[0])
        context = result.next_context


@dataclass(frozen=True, eq=False)
class CycleResult:
    """The results of all of a domain's decisions for a batch of queries."""

    knowledge: KnowledgeBase
    facts: Facts
    valid: Mask
    decisions: Mapping[str, DecisionResult]
    context: EvaluationContext
    """The queries together with their outcomes."""

    @property
    def primary(self) -> DecisionResult:
        """The result of the domain's first decision, which also carries the rows' warnings."""
        return next(iter(self.decisions.values()))

    @property
    def scalar_results(self) -> dict[str, DecisionResult]:
        """`decisions` with each set replaced by its members, like `knowledge.decision_rules`."""
        results = (part for result in self.decisions.values() for part in result.scalar_results)
        return {result.rules.decision.name: result for result in results}

    @property
    def assessed_statuses(self) -> IndexArray:
        """The status indices by decision and query, with -1 where the decision is skipped."""
        return np.stack([np.where(r.skipped, -1, r.status) for r in self.decisions.values()])

    @property
    def lead_indices(self) -> IndexArray:
        """For each query, the index of its lead decision, which is the first that is assessed."""
        skipped = np.stack([result.skipped for result in self.decisions.values()])
        indices: IndexArray = skipped.argmin(axis=0)
        return indices

    def gather_lead(self, get_array: Callable[[DecisionResult], NDArray[Any]]) -> NDArray[Any]:
        """Return for each query the entry of `get_array` for its lead decision."""
        if not self.primary.missing_prerequisites:
            return get_array(self.primary)
        arrays = np.stack([get_array(result) for result in self.decisions.values()])
        return np.take_along_axis(arrays, self.lead_indices[np.newaxis], axis=0).ravel()

    def release_caches(self) -> None:
        """Free the memoized intermediate values, which are most of a batch's memory."""
        self.primary.context.clear_caches()


def run_decision_cycle(
    knowledge: KnowledgeBase,
    facts: Facts,
    input_errors: RowAnnotations[str] | None = None,
    groups: Groups | None = None,
    settlements: Settlements | None = None,
) -> CycleResult:
    """Decide each row of `facts`. A row that has one of the `input_errors` is invalid.

    With `groups`, no case is retrieved for a query of its own group. `settlements` decide in
    place of the confirmed cases with the same facts.
    """
    knowledge.require_decision()
    input_errors = input_errors or RowAnnotations(facts.size)
    result = _decide_batch(knowledge, facts, input_errors, groups, settlements)
    if not (suspected := result.primary.context.limit_faults).keys:
        return result
    # A batch also evaluates joins that only its other rows need, and those must invalidate no row.
    limit_errors: RowAnnotations[str] = RowAnnotations(facts.size)
    for row in np.flatnonzero(suspected.get_mask())[:, np.newaxis]:
        row_groups = groups and (groups[0][row], groups[1])
        settlement = settlements and settlements.take(row)
        alone = _decide_batch(knowledge, facts.take(row), RowAnnotations(1), row_groups, settlement)
        for text in alone.primary.context.limit_faults.get_row_keys(0):
            limit_errors.add(text, row)
    all_errors = RowAnnotations.concatenate([limit_errors, input_errors])
    return _decide_batch(knowledge, facts, all_errors, groups, settlements)


def _create_final_context(results: Sequence[DecisionResult]) -> EvaluationContext:
    """Return the context with all outcomes, in which warnings and reported values are evaluated.

    Its precedent is that of the first decision whose rules read one, or else of the first decision.
    """
    context = results[-1].next_context
    if not context.rule_set.precedent_values:
        return context
    readers = (r for r in results if any(part.rules.reads_precedent for part in r.scalar_results))
    result = next(readers, results[0])
    columns = get_precedent_values(result.rules, result.vote.retriever, result.precedent)
    return context.with_overrides({name: Derivation(column) for name, column in columns.items()})


def _decide_batch(
    knowledge: KnowledgeBase,
    facts: Facts,
    input_errors: RowAnnotations[str],
    groups: Groups | None,
    settlements: Settlements | None,
) -> CycleResult:
    def retrieve_cases(decision_name: str, context: EvaluationContext) -> CaseVote:
        retriever = knowledge.retrievers[decision_name]
        keep_matches = bool(
            knowledge.decision_rules[decision_name].recommends or knowledge.confirmed_cases
        )
        queries = retriever.get_queries(context)
        vote = retrieve_and_vote(retriever, queries, groups, keep_matches=keep_matches)
        return (
            replace(vote, is_outdated=True)
            if retriever.has_cases and knowledge.is_learning_stale
            else vote
        )

    def find_confirmed(decision_name: str) -> ConfirmedMatches | None:
        index = knowledge.confirmed_cases.get(decision_name)
        if index is None or not len(index.cases):
            return None
        return index.find_matches(facts, context, groups, settlements)

    valid = np.logical_not(input_errors.get_mask())
    context = EvaluationContext(
        knowledge.vocabulary, knowledge.rule_set, facts, use_assumptions=True
    )
    decision_rules = knowledge.decision_rules.values()
    results = [*iter_decisions(decision_rules, context, valid, retrieve_cases, find_confirmed)]
    final_context, entries = _create_final_context(results), knowledge.file.decisions
    results = [
        apply_prerequisites(result, entries[result.rules.decision.name].prerequisites)
        for result in results
    ]
    results[0] = add_row_alerts(results[0], knowledge, facts, final_context, input_errors)
    decisions = {r.rules.decision.name: add_requirements(r) for r in resolve_needs(results)}
    cycle_result = CycleResult(knowledge, facts, valid, decisions, final_context)
    context.clear_caches_with(cycle_result)
    return cycle_result
