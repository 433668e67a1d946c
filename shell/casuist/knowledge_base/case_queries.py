"""Turning past cases into the queries that they once were."""

from dataclasses import replace

from casuist.case_base.cases import CASE_ENDING, CASE_MARK, CASE_NOTE
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.vocabulary.columns import Facts, IndexArray


def to_queries(knowledge: KnowledgeBase, rows: IndexArray) -> Facts:
    """Return the cases `rows` as queries, without outcomes and other post-decision columns."""
    hidden = {*knowledge.vocabulary.results, CASE_ENDING.name, CASE_MARK.name, CASE_NOTE.name}
    # A real query would have only the model's estimate of these.
    hidden.update(a.name for model in knowledge.declared_models for a in model.outputs.values())
    facts = knowledge.cases.facts
    columns = {name: column for name, column in facts.columns.items() if name not in hidden}
    return replace(facts, columns=columns).take(rows)
