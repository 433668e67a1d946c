"""Runs a domain on `Facts` and returns columns, for plug-ins that decide many times."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

from casuist.decision_cycle.cycle import CycleResult, run_decision_cycle
from casuist.decision_cycle.selection import SelectionReason
from casuist.domain.facade import Domain
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.rules.interpreter.context import EvaluationContext
from casuist.rules.model import Warn
from casuist.vocabulary.attributes import Vocabulary
from casuist.vocabulary.columns import Column, Facts

_FALLBACK_BASES = {SelectionReason.SEARCH: "search", SelectionReason.LAST_RESORT: "last resort"}


class BatchValues:
    """The given and derived values of a batch. Each column is computed on first use."""

    def __init__(self, context: EvaluationContext) -> None:
        self._context = context
        self.vocabulary = context.vocabulary

    def get_column(self, name: str) -> Column:
        return self._context.get_column(name)

    def get_child_column(self, table: str, name: str) -> Column:
        """Return the column `name`, with an entry for each row of the child `table`."""
        return self._context.get_row_context(table).get_column(f"{table}.{name}")

    def get_facts(self, names: Collection[str]) -> Facts:
        return self._context.get_facts(names)


class BatchResult(BatchValues):
    """The first decision's outcomes. `get_column` also reads its parameters."""

    def __init__(self, cycle_result: CycleResult) -> None:
        super().__init__(cycle_result.context)
        self._cycle_result = cycle_result
        self.decided = cycle_result.primary.decided
        self.outcome = cycle_result.primary.outcome

    def get_basis(self, row: int) -> str:
        """Return what decided `row`: `case`, `rule`, `search` or `last resort`."""
        result = self._cycle_result.primary
        default = "case" if result.by_cases[row] else "rule"
        return _FALLBACK_BASES.get(result.selection.reasons[row], default)

    def get_precedent(self, row: int) -> str | None:
        """Return the id of the nearest supporting case, if the basis of `row` is `case`."""
        result = self._cycle_result.primary
        cases = result.vote.retriever.cases
        return cases.ids[int(result.precedent[row])] if self.get_basis(row) == "case" else None


@dataclass(frozen=True, eq=False)
class BatchEngine:
    """A snapshot of a domain's rules and cases. It parses no table and formats no text."""

    _knowledge: KnowledgeBase

    @classmethod
    def from_domain(cls, domain: Domain) -> Self:
        return cls(domain.knowledge)

    @property
    def vocabulary(self) -> Vocabulary:
        return self._knowledge.vocabulary

    def with_single_decision(self, name: str) -> Self:
        """Return a faster engine that makes only the decision `name` and runs no `warn` action."""
        knowledge, vocabulary = self._knowledge, self.vocabulary
        rules = tuple(
            replace(rule, actions=tuple(a for a in rule.actions if not isinstance(a, Warn)))
            for rule in knowledge.rules.rules
        )
        vocabulary = replace(vocabulary, decisions={name: vocabulary.decisions[name]})
        rule_set = replace(knowledge.rules, rules=rules)
        return type(self)(replace(knowledge, vocabulary=vocabulary, rules=rule_set))

    def derive_values(self, facts: Facts) -> BatchValues:
        """Return the values that follow from `facts`, without making any decision."""
        return BatchValues(EvaluationContext(self.vocabulary, self._knowledge.rule_set, facts))

    def decide_facts(self, facts: Facts) -> BatchResult:
        return BatchResult(run_decision_cycle(self._knowledge, facts))
