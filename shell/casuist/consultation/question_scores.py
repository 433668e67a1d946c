"""Scores the questions that can still be asked, by what rules and retrieval gain from them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from casuist.consultation.answer_simulation import (
    COMPLETION_COUNT,
    SimulatedAnswers,
    Trials,
    is_simulated,
)
from casuist.consultation.cells import Cell
from casuist.consultation.context import ConsultationContext
from casuist.consultation.evidence import CasePosterior
from casuist.consultation.inventory_questions import score_inventory_questions
from casuist.consultation.missing_inputs import (
    MissingInputTrace,
    iter_assessed_results,
)
from casuist.consultation.outcome_distribution import OutcomeDistribution
from casuist.consultation.stopping import should_ask_for_cases
from casuist.decision_cycle.cycle import CycleResult
from casuist.explanation.advice import Fact
from casuist.explanation.explaining import create_fact
from casuist.storage.caching import cached_property

_MAX_SEPARATED = 3
_MIN_CHANGE_PROBABILITY = 0.2
"""An optional rule input is asked if it changes the advice with at least this probability."""
_DEFERRED_RULE_FACTOR = 0.25
"""The score factor of rule inputs while the cases may still select another outcome."""


class QuestionScorer:
    """The scores for one set of answers, each computed on first use."""

    def __init__(
        self, shared: ConsultationContext, cycle: CycleResult, answered: Mapping[str, Any]
    ) -> None:
        self._shared, self._cycle, self._answered = shared, cycle, answered
        self._vocabulary = shared.knowledge.vocabulary
        self._distributions: dict[str, OutcomeDistribution] = {}

    def get_distribution(self, decision: str) -> OutcomeDistribution:
        """Return the outcome distribution: from cases alone if no rule affects `decision`."""
        if decision not in self._distributions:
            rules, posterior = (
                self._shared.knowledge.decision_rules[decision],
                self._posteriors.get(decision),
            )
            result = self._cycle.scalar_results[decision]
            if result.by_confirmation[0] or not is_simulated(self._cycle, decision):
                samples = result.outcome, np.ones(1)
            elif posterior and not (rules.recommends or rules.requires or rules.forbids):
                samples = posterior.evidence.outcomes, posterior.weights
            else:
                samples = (
                    self._simulation.get_final_outcomes(decision),
                    np.full(COMPLETION_COUNT, 1 / COMPLETION_COUNT),
                )
            self._distributions[decision] = OutcomeDistribution(rules.decision.outcome, *samples)
        return self._distributions[decision]

    @cached_property
    def costs(self) -> dict[str, float]:
        """The cost of each question that can still be asked."""
        vocabulary, context = self._vocabulary, self._cycle.context.without_assumptions()
        costs = {
            name: a.cost
            for name, a in vocabulary.attributes.items()
            if a.asked and name not in self._answered and not context.get_column(name).is_complete
        }
        for name, table in vocabulary.tables.items():
            if name in context.rule_index.adds:
                continue
            if name not in self._answered:
                costs[name] = sum(attribute.cost for attribute in table.attributes.values()) or 1.0
            blank_cells = (
                Cell(table, row_index, column)
                for row_index, row in enumerate(self._answered.get(name) or ())
                for column in table.attributes.values()
                if column.asked and row.get(column.name) is None
            )
            costs |= {c.name: c.column.cost for c in blank_cells if c.name not in self._answered}
        return costs

    @cached_property
    def input_trace(self) -> MissingInputTrace:
        trace = MissingInputTrace(self.costs)
        trace.trace_cycle(
            self._cycle, lambda decision: self.get_distribution(decision).probabilities
        )
        return trace

    @cached_property
    def case_gains(self) -> dict[str, dict[str, float]]:
        """By decision and question, the fraction of outcome entropy that the answer removes."""
        scores: dict[str, dict[str, float]] = {}
        for decision, posterior in self._posteriors.items():
            shares = scores[decision] = {}
            for name in posterior.unknown_names:
                for source in (sources := self._sources[name]):
                    shares[source] = shares.get(source, 0) + posterior.get_relative_gain(
                        name
                    ) / len(sources)
        return scores

    @cached_property
    def case_scores(self) -> dict[str, float]:
        """Each question's score, summed over the decisions whose cases need more answers."""
        scores = score_inventory_questions(self._cycle.primary, self.costs)
        for decision, posterior in self._posteriors.items():
            askable = [name for name in posterior.unknown_names if self._sources[name]]
            result = self._cycle.scalar_results[decision]
            if (
                askable
                and not result.by_confirmation[0]
                and should_ask_for_cases(
                    result, posterior, self.get_distribution(decision), askable
                )
            ):
                for name, share in self.case_gains[decision].items():
                    scores[name] = scores.get(name, 0) + share
        return scores

    @cached_property
    def optional_scores(self) -> dict[str, float]:
        """The optional rule inputs that are likely to change the advice, with that probability."""
        # The question about a missing prerequisite stands for the inputs that it is derived from.
        deferred = self._cycle.context.rule_index.get_closure(
            frozenset(
                name
                for result in self._cycle.decisions.values()
                for name, is_missing in result.missing_prerequisites.items()
                if is_missing[0]
            )
        )
        optional = [
            n for n in self.costs if n in self._shared.optional_inputs and n not in deferred
        ]
        if not optional or not (trials := self._get_trials(optional)):
            return {}
        results = list(self._simulation.get_results())
        outcomes = (result.outcome for result in results)
        changes = [o.known & (o.data != o.data[0]) for o in outcomes]
        # Filling a blank parameter also changes the advice.
        parameters = (c for r in results if r.decided[0] for c in r.parameters.values())
        changes += [column.known for column in parameters if not column.known[0]]
        changed = np.logical_or.reduce(changes)
        change_rates = {name: float(changed[rows] @ w) for name, (rows, w) in trials.items()}
        return {
            name: rate for name, rate in change_rates.items() if rate >= _MIN_CHANGE_PROBABILITY
        }

    def score_questions(self, names: list[str]) -> dict[str, float]:
        defer_rules = self.case_scores and any(
            v.by_cases[0] for v in self._cycle.scalar_results.values()
        )
        scores = dict(self.case_scores)
        for name, share in self._score_rule_inputs(names).items():
            scores[name] = scores.get(name, 0) + share * (
                _DEFERRED_RULE_FACTOR if defer_rules else 1
            )
        return scores

    def find_separated(self, question: str) -> tuple[Fact, ...]:
        for posterior in self._posteriors.values():
            outcomes = posterior.evidence.outcomes
            outcome = posterior.evidence.retriever.decision.outcome
            names = [name for name in posterior.unknown_names if question in self._sources[name]]
            if names and outcomes.levels is not None:
                parts = sum(
                    map(posterior.get_class_gains, names), np.zeros(len(posterior.probabilities))
                )
                classes = np.argsort(-parts, kind="stable")[:_MAX_SEPARATED]
                examples = posterior.evidence.examples[classes[parts[classes] > parts.max() / 10]]
                return tuple(create_fact(outcome, outcomes.at(case)) for case in examples)
        return ()

    @cached_property
    def _posteriors(self) -> dict[str, CasePosterior]:
        """The posterior by decision, omitted if the query is too far from every case."""
        posteriors = {}
        for result in iter_assessed_results(self._cycle):
            name, query = result.rules.decision.name, result.vote.queries
            if (evidence := self._shared.evidence.get(name)) is None:
                continue
            if not any(far[0] for far in evidence.retriever.index.far_out(query).values()):
                posteriors[name] = CasePosterior(evidence, query, self._answered)
        return posteriors

    @cached_property
    def _simulation(self) -> SimulatedAnswers:
        informative = {name: p for name, p in self._posteriors.items() if self.case_gains[name]}
        return self._shared.simulator.simulate(self._cycle, self.costs, informative)

    @cached_property
    def _sources(self) -> dict[str, list[str]]:
        """For each unknown compared attribute, the questions that determine it."""
        names = {
            name for posterior in self._posteriors.values() for name in posterior.unknown_names
        }
        return {
            name: [name]
            if name in self.costs
            else MissingInputTrace(self.costs).trace_name(
                self._cycle.context.without_assumptions(), name
            )
            for name in names
        }

    def _score_rule_inputs(self, names: list[str]) -> dict[str, float]:
        """Return the fraction of the remaining rule input cost that each answer would save."""
        costs = {name: self.costs[name] for name in self.input_trace.rules_by_input}
        total = sum(costs.values())
        scores = {name: costs[name] / total for name in names}
        if len(names) < 2 or not (trials := self._get_trials(names)):
            return scores
        saved_cost, results = np.zeros(self._simulation.size), self._simulation.get_results()
        for name, cost in costs.items():
            needs = (v.justification.missing_inputs.get_mask(name.__eq__) for v in results)
            resolved = (needed := np.logical_or.reduce(list(needs)))[0] & ~needed
            if name in trials:
                resolved[trials[name][0]] = False  # Its own cost is counted already.
            saved_cost += cost * resolved
        for name, (rows, weights) in trials.items():
            scores[name] += float(weights @ saved_cost[rows]) / total
        return scores

    def _get_trials(self, names: list[str]) -> Trials:
        trials = self._simulation.trials
        return {name: trials[name] for name in names if name in trials}
