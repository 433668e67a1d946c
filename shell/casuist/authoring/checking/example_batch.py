"""Runs example inputs through the interpreter, to confirm findings."""

from dataclasses import replace

from casuist.authoring.checking.outcome_sources import has_cases
from casuist.case_base.cases import CaseBase
from casuist.decision_cycle.cycle import CycleResult, run_decision_cycle
from casuist.decision_cycle.result import DecisionResult
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.rules.interpreter.context import EvaluationContext
from casuist.rules.model import Rule
from casuist.storage.caching import cached_property
from casuist.vocabulary.columns import Facts


class ExampleBatch:
    """Evaluates lazily, since most findings need no case retrieval."""

    def __init__(self, knowledge: KnowledgeBase, facts: Facts) -> None:
        self._knowledge, self._facts = knowledge, facts
        self._context = EvaluationContext(
            knowledge.vocabulary, knowledge.rule_set, facts, use_assumptions=True
        )
        self.rule_index = self._context.rule_index
        self._results: dict[str, DecisionResult] = {}

    def get_context(self, *rules: Rule, reads: frozenset[str] = frozenset()) -> EvaluationContext:
        names = reads.union(*map(self.rule_index.get_condition_names, rules))
        is_static = self.rule_index.get_closure(names).isdisjoint(
            [*self._knowledge.vocabulary.all_results, *self._knowledge.rule_set.precedent_values]
        )
        return self._context if is_static else self._cycle_result.context

    def get_result(self, decision: str, *, by_rules: bool) -> DecisionResult:
        """Return the result of `decision`; with `by_rules`, as if no case were similar."""
        knowledge = self._knowledge
        if not by_rules or not has_cases(knowledge, decision):
            return self._cycle_result.scalar_results[decision]
        if decision not in self._results:
            facts = knowledge.cases.facts
            decisions = list(knowledge.vocabulary.decisions)
            declared_name = knowledge.decision_rules[decision].decision.declared_name
            excluded = decisions[decisions.index(declared_name) :]
            columns = {name: c for name, c in facts.columns.items() if name not in excluded}
            cases = CaseBase(knowledge.cases.ids, replace(facts, columns=columns))
            reduced = replace(knowledge, cases=cases).interactive
            self._results[decision] = run_decision_cycle(reduced, self._facts).scalar_results[
                decision
            ]
        return self._results[decision]

    @cached_property
    def _cycle_result(self) -> CycleResult:
        return run_decision_cycle(self._knowledge.interactive, self._facts)
