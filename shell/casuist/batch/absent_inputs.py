"""Selects the absent attributes that matter to the decisions that a table can support."""

from collections.abc import Sequence

from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.rules.interpreter.rule_set_index import RuleSetIndex
from casuist.rules.model import get_rule_reads
from casuist.vocabulary.attributes import Attribute


def list_relevant_absent(knowledge: KnowledgeBase, absent: Sequence[Attribute]) -> list[Attribute]:
    """Return the asked attributes of `absent`, except those that only unsupported decisions read.

    A decision is unsupported if a prerequisite is absent, with all that it could be derived from.
    """
    asked, entries = [a for a in absent if a.asked], knowledge.file.decisions
    if not any(entry.prerequisites for entry in entries.values()):
        return asked
    index = RuleSetIndex.from_rule_set(knowledge.rule_set)
    present = knowledge.vocabulary.attributes.keys() - {attribute.name for attribute in absent}
    supported_reads, unsupported_reads = set[str](), set[str]()
    for rules in knowledge.decision_rules.values():
        entry = entries[rules.decision.declared_name]
        compared = knowledge.vocabulary.attributes if entry.compare is None else entry.compare
        pairs = (*rules.recommends, *rules.requires, *rules.forbids, *rules.adjusts)
        reads = frozenset(compared).union(*(get_rule_reads(rule) for rule, _action in pairs))
        sources = (index.get_closure(frozenset([name])) for name in entry.prerequisites)
        is_unsupported = any(present.isdisjoint(names) for names in sources)
        (unsupported_reads if is_unsupported else supported_reads).update(index.get_closure(reads))
    return [a for a in asked if a.name in supported_reads or a.name not in unsupported_reads]
