"""Runs the decision cycle on held-out cases, with all learning done inside each fold."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from casuist.case_base.cases import CaseBase
from casuist.case_base.retriever import CaseRetriever, Groups
from casuist.decision_cycle.cycle import CycleResult, run_decision_cycle
from casuist.decision_cycle.result import DecisionResult
from casuist.evaluation.splitting import Fold, Split
from casuist.knowledge_base.case_queries import to_queries
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.knowledge_base.learning import Progress, learn_knowledge, scale_progress
from casuist.retrieval.matches import Matches
from casuist.vocabulary.columns import Column, Facts, Floats, IndexArray, Mask

_LEARNING_SHARE = 0.8
_MAX_REBUILDS = 40
"""The maximum number of case base rebuilds per fold in leave-one-out evaluation."""


@dataclass(frozen=True, eq=False)
class EvaluationFold:
    """Test cases as queries, and a knowledge base that cannot see their outcomes."""

    knowledge: KnowledgeBase
    rows: IndexArray
    queries: Facts
    training_knowledge: KnowledgeBase
    """Holds only the training cases; for leave-one-out, fewer than `knowledge` holds."""
    groups: Groups | None = None


@dataclass(frozen=True, eq=False)
class Predictions:
    """The advice on one decision, with an entry for each tested case."""

    outcome: Column
    status: IndexArray
    """Indices into `STATUSES`."""
    by_cases: Mask
    confidence: Floats
    low: Floats
    high: Floats
    """With `low`, a number's interval; NaN where the cases did not give the number."""

    @classmethod
    def from_result(cls, result: DecisionResult) -> "Predictions":
        estimate, by_cases = result.vote.estimate, result.by_cases
        ends = (np.nan, np.nan) if estimate is None else (estimate.low, estimate.high)
        low, high = (np.where(by_cases, end, np.nan) for end in ends)
        return cls(result.outcome, result.status, by_cases, result.confidence, low, high)

    @classmethod
    def concatenate(cls, parts: Sequence["Predictions"]) -> "Predictions":
        arrays = (np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)[1:])
        return cls(Column.concatenate([part.outcome for part in parts]), *arrays)

    def take_rows(self, rows: IndexArray) -> "Predictions":
        arrays = (getattr(self, field.name)[rows] for field in fields(self)[1:])
        return Predictions(self.outcome.take(rows), *arrays)


@dataclass(frozen=True)
class SearchStatistics:
    query_count: int
    seconds: float
    matchable_count: int
    """The number of queries with a case that reaches the match threshold."""
    hit_count: int
    """The number of those for which it found the most similar case, or a tie."""


def iter_folds(
    knowledge: KnowledgeBase, split: Split, progress: Progress | None = None
) -> Iterator[EvaluationFold]:
    """Yield trained folds that together test each case of `split.tested` once."""
    for index, fold in enumerate(split.folds):
        report = scale_progress(progress, index, len(split.folds))
        unlearned = replace(
            knowledge, cases=knowledge.cases.take(fold.train), tunings={}, trained={}
        )
        trained = learn_knowledge(
            unlearned,
            groups=split.units[fold.train],
            progress=_map_progress(report, _LEARNING_SHARE),
        )
        if split.method == "leave-one-out":
            yield from _iter_leave_one_out(trained, knowledge.cases, fold, split.units)
        else:
            yield EvaluationFold(trained, fold.test, to_queries(knowledge, fold.test), trained)
        if report:
            report(1.0)


def decide_fold(knowledge: KnowledgeBase, fold: EvaluationFold) -> CycleResult:
    return run_decision_cycle(knowledge, fold.queries, groups=fold.groups)


def measure_search(
    result: DecisionResult, exact: CaseRetriever, groups: Groups | None
) -> SearchStatistics:
    """Time the search that produced `result`, and measure its recall against `exact`."""
    retriever, queries = result.vote.retriever, result.vote.queries
    k, threshold = retriever.voting.neighbours, retriever.voting.threshold

    def time_search() -> float:
        start = time.perf_counter()
        for _block in retriever.search(queries, k, threshold, groups):
            pass
        return time.perf_counter() - start

    size = max(len(exact.cases), 1)
    nearest = _encode_pairs(exact.search(queries, 1, threshold, groups), size)
    hits = np.intersect1d(
        nearest, _encode_pairs(retriever.search(queries, k, threshold, groups), size)
    )
    matchable, hit_count = (len(np.unique(pairs // size)) for pairs in (nearest, hits))
    # Either run may have had to build an index or load a kernel, but not both.
    return SearchStatistics(queries.size, min(time_search(), time_search()), matchable, hit_count)


def _encode_pairs(blocks: Iterator[tuple[slice, Matches]], size: int) -> IndexArray:
    return np.concatenate([(rows.start + m.rows) * size + m.cases for rows, m in blocks])


def _map_progress(progress: Progress | None, share: float) -> Progress | None:
    return progress and (lambda done: progress(share * done))


def _iter_leave_one_out(
    trained: KnowledgeBase, cases: CaseBase, fold: Fold, units: IndexArray
) -> Iterator[EvaluationFold]:
    """Yield folds that retrieve from all cases, with parameters learned without `fold`."""
    never_stale = {name: replace(model, lessons=None) for name, model in trained.trained.items()}
    knowledge = replace(trained, cases=cases, trained=never_stale)
    test_units = units[fold.test]
    if knowledge.file.record is None and knowledge.inventory is None:
        yield EvaluationFold(
            knowledge, fold.test, to_queries(knowledge, fold.test), trained, (test_units, units)
        )
        return
    # Record history and inventory labels are read from the cases, so test cases must be removed.
    distinct = np.unique(test_units)
    for removed in np.array_split(distinct, min(len(distinct), _MAX_REBUILDS)):
        rows = fold.test[np.isin(test_units, removed)]
        others = replace(knowledge, cases=knowledge.cases.take(~np.isin(units, removed)))
        yield EvaluationFold(others, rows, to_queries(knowledge, rows), trained)
