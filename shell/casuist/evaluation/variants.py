"""Variants of a knowledge base for ablation: cases only, rules only, or another search."""

from dataclasses import replace

from casuist.domain_schema.domain_file import PluginEntry
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.rules.model import Let


def has_rules(knowledge: KnowledgeBase, decision: str) -> bool:
    if (declared := knowledge.vocabulary.decisions.get(decision)) and declared.members:
        return any(has_rules(knowledge, member.name) for member in declared.members)
    rules = knowledge.decision_rules[decision]
    actions = rules.recommends or rules.requires or rules.forbids or rules.adjusts
    return bool(actions or rules.proposers or rules.decision.last_resort)


def with_cases_only(knowledge: KnowledgeBase) -> KnowledgeBase:
    """Return `knowledge` with only the `let` actions, which derive the compared values."""
    rules = tuple(
        replace(rule, actions=tuple(action for action in rule.actions if isinstance(action, Let)))
        for rule in knowledge.rules.rules
    )
    vocabulary = knowledge.vocabulary
    decisions = {name: replace(d, last_resort=None) for name, d in vocabulary.decisions.items()}
    return replace(
        knowledge,
        vocabulary=replace(vocabulary, decisions=decisions),
        rules=replace(knowledge.rules, rules=rules),
        proposers={},
    )


def with_rules_only(knowledge: KnowledgeBase) -> KnowledgeBase:
    """Return `knowledge` with retrieval disabled; cases still supply each record's history."""
    file = knowledge.file
    decisions = {name: e.model_copy(update={"compare": ()}) for name, e in file.decisions.items()}
    return replace(knowledge, file=file.model_copy(update={"decisions": decisions}))


def with_strategy(knowledge: KnowledgeBase, strategy: PluginEntry | None) -> KnowledgeBase:
    """Return `knowledge` with the retrieval `strategy`; None selects exact search."""
    file = knowledge.file
    if strategy == file.retrieval.strategy:
        return knowledge
    retrieval = file.retrieval.model_copy(update={"strategy": strategy})
    return replace(knowledge, file=file.model_copy(update={"retrieval": retrieval}))
