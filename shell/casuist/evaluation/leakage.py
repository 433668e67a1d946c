"""Target leakage: attributes that give the outcome away, and the score without them."""

from dataclasses import replace

import numpy as np

from casuist.evaluation.folds import decide_fold, iter_folds
from casuist.evaluation.results import HeldOut, Leakage
from casuist.evaluation.scoring import Scorer
from casuist.evaluation.splitting import Split
from casuist.knowledge_base.case_queries import to_queries
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.knowledge_base.learning import Progress
from casuist.tables.data_quality import is_leaking
from casuist.vocabulary.columns import Column


def find_leaking_attributes(knowledge: KnowledgeBase) -> dict[str, tuple[str, ...]]:
    """Return, for each decision that has any, the compared inputs that give its outcome away."""
    inputs = to_queries(knowledge, np.arange(0)).columns
    leaks = {
        name: tuple(
            attribute.name
            for attribute in retriever.attributes
            if attribute.name in inputs
            and is_leaking(retriever.cases.facts.column(attribute), retriever.outcomes)
        )
        for name, retriever in knowledge.retrievers.items()
    }
    return {name: attributes for name, attributes in leaks.items() if attributes}


def score_without(
    attributes: tuple[str, ...],
    knowledge: KnowledgeBase,
    split: Split,
    decision: str,
    held_out: HeldOut,
    progress: Progress | None = None,
) -> Leakage:
    """Learn and test `decision` again on the folds of `split`, with `attributes` unknown."""
    facts = knowledge.cases.facts
    columns = {name: column for name, column in facts.columns.items() if name not in attributes}
    cases = replace(knowledge.cases, facts=replace(facts, columns=columns))
    rows, predictions = [], []
    for fold in iter_folds(replace(knowledge, cases=cases), split, progress):
        rows.append(fold.rows)
        predictions.append(decide_fold(fold.knowledge, fold).scalar_results[decision].outcome)
    indices = np.intersect1d(np.concatenate(rows), held_out.rows, return_indices=True)[1]
    answers = Column.concatenate(predictions).take(indices)
    outcome = knowledge.vocabulary.all_results[decision]
    scorer = Scorer(outcome, held_out.truth, held_out.guess, held_out.units)
    return Leakage(attributes, scorer.compute_score(answers), scorer.compare_with_guess(answers))
