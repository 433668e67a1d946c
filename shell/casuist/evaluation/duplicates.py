"""Grouping of duplicate cases."""

from collections.abc import Collection

import numpy as np

from casuist.case_base.ids import hash_rows
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.rules.interpreter.rule_set_index import RuleSetIndex
from casuist.vocabulary.columns import Facts, IndexArray


def group_by_inputs(knowledge: KnowledgeBase) -> IndexArray:
    """Return group numbers shared by cases that are equal in every input that is read."""
    rule_index = RuleSetIndex.from_rule_set(knowledge.rule_set)
    read = {
        name for rule in knowledge.rule_set.rules for name in rule_index.get_condition_names(rule)
    }
    read.update(name for r in knowledge.retrievers.values() for name in r.facts.columns)
    read.update(item.name for model in knowledge.declared_models for item in model.inputs)
    vocabulary = knowledge.vocabulary
    names = {
        *rule_index.get_closure(frozenset(read)),
        *vocabulary.tables,
    } - vocabulary.results.keys()
    return group_equal_rows(knowledge.cases.facts, names)


def group_equal_rows(facts: Facts, names: Collection[str]) -> IndexArray:
    """Return group numbers shared by rows that are equal in the attributes and tables `names`."""
    columns = {name: column for name, column in facts.columns.items() if name in names}
    children = {name: rows for name, rows in facts.children.items() if name in names}
    return np.unique(hash_rows(Facts(facts.size, columns, children)), return_inverse=True)[1]
