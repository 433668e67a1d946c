"""Whether anything but rules can propose the outcome of a decision."""

from casuist.knowledge_base.knowledge import KnowledgeBase


def has_cases(knowledge: KnowledgeBase, decision: str) -> bool:
    outcome = knowledge.vocabulary.all_results[decision]
    return bool(knowledge.cases.facts.column(outcome).known.any())


def is_rule_only(knowledge: KnowledgeBase, decision: str) -> bool:
    rules = knowledge.decision_rules[decision]
    return not (
        has_cases(knowledge, decision)
        or rules.proposers
        or rules.decision.last_resort
        or rules.decision.omission
    )
