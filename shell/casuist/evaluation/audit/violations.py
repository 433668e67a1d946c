"""The audit's findings of cases that violate the current rules."""

from collections.abc import Iterator

from casuist.decision_cycle.violations import iter_violations
from casuist.evaluation.audit.findings import RuleViolation
from casuist.knowledge_base.knowledge import KnowledgeBase


def find_violations(knowledge: KnowledgeBase) -> Iterator[RuleViolation]:
    for name, rule, mask in iter_violations(knowledge):
        ids = tuple(knowledge.retrievers[name].cases.ids.filter(mask))
        yield RuleViolation(name, rule.name, rule.source, rule.unverified, ids)
