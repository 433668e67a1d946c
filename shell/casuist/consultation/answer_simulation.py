"""Running hypothetical answers through the rules as one table.

Retrieval is not repeated: each row is given its matches, so hundreds of rows cost about as much as
one, whatever the number of cases.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from casuist.case_base.vote import CaseVote, count_votes
from casuist.consultation.evidence import CasePosterior
from casuist.decision_cycle.cycle import CycleResult, iter_decisions
from casuist.decision_cycle.result import DecisionResult
from casuist.knowledge_base.decision_rules import DecisionRules
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.retrieval.matches import Matches
from casuist.rules import model
from casuist.rules.interpreter.context import EvaluationContext
from casuist.rules.interpreter.rule_set_index import RuleSetIndex
from casuist.rules.interpreter.unknowns_trace import UnknownsTrace
from casuist.storage.caching import cached_property
from casuist.vocabulary.attributes import Attribute, Kind
from casuist.vocabulary.columns import Column, Facts, Floats, IndexArray

COMPLETION_COUNT = 100
"""The number of simulated completions of a consultation."""
_MAX_TRIAL_VALUES = 6
_VOTER_COUNT = 12
_MIN_KNOWN_VALUES = 5


Trials = dict[str, tuple[IndexArray, Floats]]
"""By attribute, the rows in which only it is answered, and those answers' probabilities."""


def is_simulated(cycle_result: CycleResult, decision: str) -> bool:
    """Return whether the scalar `decision` is assessed or has cases, and so can need a question."""
    retriever = cycle_result.knowledge.retrievers[decision]
    declared = cycle_result.decisions[retriever.decision.declared_name]
    return retriever.has_cases or not declared.skipped[0]


class SimulatedAnswers:
    """Lazily computed decisions for a table of simulated answers.

    Row 0 is the current query. The rows in `trials` follow, and then the completions.
    """

    def __init__(
        self,
        knowledge: KnowledgeBase,
        decision_rules: Mapping[str, DecisionRules],
        facts: Facts,
        matches: Mapping[str, Matches],
        trials: Trials,
    ) -> None:
        self.size, self.trials = facts.size, trials
        self._decision_names = list(decision_rules)

        def count_given_votes(decision_name: str, context: EvaluationContext) -> CaseVote:
            retriever = knowledge.retrievers[decision_name]
            return count_votes(retriever, retriever.get_queries(context), matches[decision_name])

        context = EvaluationContext(
            knowledge.vocabulary, knowledge.rule_set, facts, use_assumptions=True
        )
        context.clear_caches_with(self)
        valid = np.ones(facts.size, np.bool_)
        self._pending = iter_decisions(decision_rules.values(), context, valid, count_given_votes)
        self._results: dict[str, DecisionResult] = {}

    def get_final_outcomes(self, decision: str) -> Column:
        """Return the outcome of `decision` in each simulated completion."""
        return self.get_result(decision).outcome.take(slice(-COMPLETION_COUNT, None))

    def get_result(self, decision: str) -> DecisionResult:
        """Return the result of `decision`, after the earlier decisions that it may depend on."""
        while decision not in self._results:
            self._results |= {r.rules.decision.name: r for r in next(self._pending).scalar_results}
        return self._results[decision]

    def get_results(self) -> list[DecisionResult]:
        return [self.get_result(name) for name in self._decision_names]


class AnswerSimulator:
    """Created once for each knowledge base."""

    def __init__(self, knowledge: KnowledgeBase) -> None:
        self._knowledge = knowledge
        self._decision_rules = {
            name: replace(d, proposers=(), trace_type=UnknownsTrace)
            for name, d in knowledge.decision_rules.items()
        }
        self._samples: dict[str, Column] = {}

    def simulate(
        self,
        cycle_result: CycleResult,
        unanswered: Collection[str],
        posteriors: Mapping[str, CasePosterior],
    ) -> SimulatedAnswers:
        """Simulate all answers in one table, since a cycle's fixed cost exceeds its row cost."""
        names = [name for name in unanswered if name in self._rule_constants]
        sampled = {
            name: belief.sample_cases(COMPLETION_COUNT) for name, belief in posteriors.items()
        }
        single, trials = self._build_trials(cycle_result.facts, names)
        matches = {}
        for name, result in cycle_result.scalar_results.items():
            completions = _replicate_vote(result.vote, COMPLETION_COUNT)
            if name in sampled:
                completions = Matches(
                    np.arange(COMPLETION_COUNT + 1), sampled[name], np.ones(COMPLETION_COUNT)
                )
            matches[name] = Matches.concatenate(
                [_replicate_vote(result.vote, single.size), completions]
            )
        facts = Facts.concatenate(
            [single, self._build_completions(cycle_result.facts, names, sampled)]
        )
        decision_rules = {
            name: rules
            for name, rules in self._decision_rules.items()
            if is_simulated(cycle_result, name)
        }
        # An answered fact stays one broadcast value, which the rules evaluate once.
        given = cycle_result.facts.columns
        answered = {n: column.repeat(facts.size) for n, column in given.items() if n not in names}
        facts = replace(facts, columns={**facts.columns, **answered})
        return SimulatedAnswers(self._knowledge, decision_rules, facts, matches, trials)

    def _build_completions(
        self, facts: Facts, names: Sequence[str], sampled: Mapping[str, IndexArray]
    ) -> Facts:
        """Return the completions, filled from the cases sampled for the first decision."""
        table = facts.take(np.zeros(COMPLETION_COUNT, np.intp))
        filled = {
            name: self._sample_answers(name) for name in self._imputed_names.intersection(names)
        }
        for decision, cases in list(sampled.items())[:1]:
            stored = self._knowledge.retrievers[decision].cases.facts.columns
            for name in stored.keys() & names:
                case_values = stored[name].take(cases)
                filled[name] = case_values.where(case_values.known, filled.get(name, case_values))
        return replace(table, columns={**table.columns, **filled})

    def _build_trials(self, facts: Facts, names: Sequence[str]) -> tuple[Facts, Trials]:
        """Return the query, then one row for each of the most probable answers to each name."""
        trials, size, picked = {}, 1, {}
        for name in names:
            _values, first_rows, counts = np.unique(
                self._sample_answers(name).data, True, return_counts=True
            )
            kept = np.lexsort((first_rows, -counts))[:_MAX_TRIAL_VALUES]
            trials[name] = size + np.arange(len(kept)), counts[kept] / counts[kept].sum()
            picked[name], size = first_rows[kept], size + len(kept)
        table = facts.take(np.zeros(size, np.intp))
        columns = dict(table.columns)
        for name, (rows, _weights) in trials.items():
            source = np.full(size, -1)
            source[rows] = picked[name]
            columns[name] = self._sample_answers(name).take(source).set_unknown(source < 0)
        return replace(table, columns=columns), trials

    def _sample_answers(self, name: str) -> Column:
        """Return equiprobable answers, from the cases or else around each rule threshold."""
        if name not in self._samples:
            attribute = self._knowledge.vocabulary.attributes[name]
            stored = self._knowledge.cases.facts.columns.get(name)
            values = _generate_values(attribute, self._rule_constants.get(name, set()))
            if stored and len(rows := np.flatnonzero(stored.known)) >= _MIN_KNOWN_VALUES:
                evenly = rows[np.linspace(0, len(rows) - 1, COMPLETION_COUNT).astype(np.intp)]
                values = [*values[: COMPLETION_COUNT // 10], *map(stored.at, evenly)][
                    :COMPLETION_COUNT
                ]
            order = np.random.default_rng(list(name.encode())).permutation(COMPLETION_COUNT)
            self._samples[name] = Column.of(attribute, values).take(order % len(values))
        return self._samples[name]

    @cached_property
    def _imputed_names(self) -> frozenset[str]:
        """The attributes imputed where a case lacks them: only those required for any advice."""
        knowledge = self._knowledge
        if not all(retriever.has_cases for retriever in knowledge.retrievers.values()):
            return frozenset(self._rule_constants)
        rule_index = RuleSetIndex.from_rule_set(knowledge.rule_set)
        critical = (
            rule_index.get_condition_names(r) for r in knowledge.rule_set.rules if r.critical
        )
        return rule_index.get_closure(frozenset().union(*critical)).intersection(
            self._rule_constants
        )

    @cached_property
    def _rule_constants(self) -> dict[str, set[object]]:
        """For each attribute that rules read, the constants that they compare it with."""
        rule_set = self._knowledge.rule_set
        by_name: dict[str, set[object]] = {
            n: set() for c in rule_set.computations for n in c.inputs
        }
        for rule in rule_set.rules:
            values = (
                value for action in rule.actions for value in model.get_action_expressions(action)
            )
            for expression in (rule.condition, rule.unless, *values):
                for node in expression.walk():
                    for name in node.names if not node.operands or _get_constants(node) else ():
                        by_name.setdefault(name, set()).update(_get_constants(node))
        attributes = self._knowledge.vocabulary.attributes
        return {name: values for name, values in by_name.items() if name in attributes}


def _get_constants(node: model.Expression) -> Sequence[object]:
    if isinstance(node, model.Contains) and isinstance(node.part, model.Constant):
        return [node.part.value]
    if isinstance(node, model.OneOf):
        return sorted(node.values)[:1]
    operands = node.operands if isinstance(node, model.Compare) else ()
    return [operand.value for operand in operands if isinstance(operand, model.Constant)]


def _generate_values(attribute: Attribute, constants: set[object]) -> Sequence[object]:
    if not attribute.kind.is_numeric:
        listed = attribute.levels or (*(v for v in constants if isinstance(v, str)), "?")
        names: list[str] = sorted(listed, key=lambda name: (name not in constants, name))
        if attribute.kind is Kind.SET:
            return [frozenset(), *(frozenset([name]) for name in names)]
        return [*names]
    thresholds = sorted(value for value in constants if isinstance(value, float)) or [1.0]
    low, high = attribute.seen or (attribute.minimum, attribute.maximum)
    margin = (thresholds[-1] - thresholds[0] or abs(thresholds[0])) or 1.0
    low = thresholds[0] - margin if low is None else low
    high = max(low, thresholds[-1]) + margin if high is None else high
    inner = [threshold for threshold in thresholds if low < threshold < high] or [(low + high) / 2]
    edges = np.array([low, *inner, high])
    return list((edges[1:] + edges[:-1]) / 2)


def _replicate_vote(vote: CaseVote, size: int) -> Matches:
    """Return `size` rows of a few matches that approximate the single-query `vote`."""
    cases = np.repeat(vote.cases, np.rint(vote.share * _VOTER_COUNT).astype(np.intp))
    starts = np.arange(size + 1) * len(cases)
    return Matches(starts, np.tile(cases, size), np.ones(size * len(cases)))
