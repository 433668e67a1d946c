"""The evaluation entry point: splits the cases, runs each variant of the domain, and scores it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from enum import Enum, auto
from typing import Any

import numpy as np

from casuist.case_base.cases import CASE_MARK, read_cases
from casuist.decision_cycle.cycle import CycleResult
from casuist.diagnostics import emit_warnings
from casuist.domain_schema.domain_file import PluginEntry
from casuist.evaluation import variants
from casuist.evaluation.folds import (
    EvaluationFold,
    Predictions,
    SearchStatistics,
    decide_fold,
    iter_folds,
    measure_search,
)
from casuist.evaluation.keys import SplitKeyReader
from casuist.evaluation.leakage import find_leaking_attributes, score_without
from casuist.evaluation.model_scoring import EstimateCollector
from casuist.evaluation.results import EXACT, DecisionMetrics, Evaluation, HeldOut, SearchMetrics
from casuist.evaluation.scoring import Scorer, compute_ratio, create_baseline
from casuist.evaluation.splitting import DEFAULT_FOLDS, Split, split_cases
from casuist.explanation.held_back import HeldBackCounter
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.knowledge_base.learning import Progress, scale_progress
from casuist.plugins import load_plugin
from casuist.rules.semantic.set_decisions import get_ordered_vocabulary
from casuist.tables.body import get_expected_spellings
from casuist.tables.sources import as_table
from casuist.vocabulary.attributes import Attribute, Kind
from casuist.vocabulary.columns import Column, IndexArray
from casuist.vocabulary.display import format_value


class _Source(Enum):
    BOTH = auto()
    CASES = auto()
    RULES = auto()


_Variant = _Source | str
"""The source of the advice, or the name of a search strategy."""


def evaluate_domain(
    knowledge: KnowledgeBase,
    *,
    folds: int = DEFAULT_FOLDS,
    leave_one_out: bool = False,
    group: str | None = None,
    by_time: str | None = None,
    blocks: str | None = None,
    cases: Any = None,
    strategies: Sequence[str] = (),
    seed: int = 0,
    progress: Progress | None = None,
) -> Evaluation:
    """Cross-validate a domain on its own cases or, if given, on the table `cases`.

    `group`, `by_time` and `blocks` name an attribute, or any column of the case tables. By default,
    cases are grouped as the domain's models declare.
    """
    searches = _load_strategies(knowledge, strategies)
    table = None
    if cases is not None:
        table = as_table(cases, expected=get_expected_spellings(knowledge.vocabulary))
        knowledge = replace(knowledge, cases=read_cases([table], knowledge.vocabulary))
        emit_warnings(dict.fromkeys([*table.notices, *knowledge.cases.notices]))
    keys, entries = SplitKeyReader(knowledge, table), knowledge.file.models.values()
    group = group or _find_populated(knowledge, (item.group for item in entries))
    if by_time is None:
        blocks = blocks or _find_populated(knowledge, (item.blocks for item in entries))
    case_split = split_cases(
        knowledge,
        folds=folds,
        leave_one_out=leave_one_out,
        groups=None if group is None else keys.read_groups(group),
        times=None if by_time is None else keys.read_times(by_time),
        blocks=None if blocks is None else keys.read_times(blocks),
        seed=seed,
    )
    models = EstimateCollector(knowledge, case_split.units)
    collector = _PredictionCollector(knowledge, case_split, searches)
    leaks = find_leaking_attributes(knowledge)
    step_count = 1 + len(leaks)
    for fold in iter_folds(knowledge, case_split, scale_progress(progress, 0, step_count)):
        collector.add_fold(fold)
        models.add_fold(fold)
    scored = models.compute_results()
    collected = {
        name: collector.collect_held_out(name)
        for name in get_ordered_vocabulary(knowledge.vocabulary).decisions
    }
    held_out = {name: item for name, item in collected.items() if len(item.rows)}
    results = {name: collector.compute_metrics(name, item) for name, item in held_out.items()}
    for step, (name, attributes) in enumerate(leaks.items(), 1):
        if name in results:
            report = scale_progress(progress, step, step_count)
            leakage = score_without(attributes, knowledge, case_split, name, held_out[name], report)
            results[name] = replace(results[name], leakage=leakage)
    marks = knowledge.cases.facts.column(CASE_MARK).data
    return Evaluation(
        domain=knowledge.directories.name,
        method=case_split.method,
        folds=len(case_split.folds),
        group=group,
        by_time=by_time,
        blocks=blocks,
        seed=seed,
        cases=len(knowledge.cases),
        tested=len(case_split.tested),
        units=len(np.unique(case_split.units[case_split.tested])),
        samples=int(knowledge.cases.is_sample.sum()),
        simulated=int((marks == CASE_MARK.levels.index("simulated")).sum()),
        decisions=tuple(results.values()),
        untested=tuple(name for name in collected if name not in held_out),
        models=tuple(item[0] for item in scored.values() if item),
        untested_models=tuple(name for name, item in scored.items() if not item),
        held_back=collector.held_back.compute_results(),
        held_out=held_out,
        estimates={name: item[1] for name, item in scored.items() if item},
    )


def _to_categories(attribute: Attribute, column: Column) -> tuple[Attribute, Column]:
    """Return a set's `attribute` and `column` with each combination as one category."""
    if attribute.kind is not Kind.SET:
        return attribute, column
    levels = tuple(format_value(attribute, level) for level in column.levels or ())
    return replace(attribute, kind=Kind.CATEGORY, values=()), Column(column.data, levels)


def _find_populated(knowledge: KnowledgeBase, names: Iterable[str | None]) -> str | None:
    context = knowledge.model_pipeline.create_context(())
    return next((name for name in names if name and context.get_column(name).known.any()), None)


def _load_strategies(
    knowledge: KnowledgeBase, names: Sequence[str]
) -> dict[str, PluginEntry | None]:
    """Return the strategies to compare, exact search first; empty if there is no other."""
    strategies = {name: PluginEntry(plugin=name) for name in names if name != EXACT}
    if configured := knowledge.file.retrieval.strategy:
        strategies[configured.plugin] = configured
    for name in strategies:
        load_plugin("strategies", name)  # Report a misspelled name before training starts.
    return {EXACT: None, **strategies} if strategies else {}


class _PredictionCollector:
    def __init__(
        self,
        knowledge: KnowledgeBase,
        case_split: Split,
        searches: Mapping[str, PluginEntry | None],
    ) -> None:
        self._knowledge, self._split, self._searches = knowledge, case_split, searches
        self._rows: list[IndexArray] = []
        self._advice: dict[tuple[_Variant, str], list[Predictions]] = defaultdict(list)
        self._search_stats: dict[tuple[str, str], list[SearchStatistics]] = defaultdict(list)
        self._intended: dict[str, float] = {}
        self.held_back = HeldBackCounter(knowledge)

    def add_fold(self, fold: EvaluationFold) -> None:
        knowledge = fold.knowledge
        self._rows.append(fold.rows)
        by_cases = both = decide_fold(knowledge, fold)
        if any(variants.has_rules(knowledge, name) for name in both.scalar_results):
            by_cases = decide_fold(variants.with_cases_only(knowledge), fold)
        self.held_back.add_batch(both, fold.rows)
        self._add_advice(_Source.BOTH, both)
        self._add_advice(_Source.CASES, by_cases)
        self._add_advice(_Source.RULES, decide_fold(variants.with_rules_only(knowledge), fold))
        exact = variants.with_strategy(knowledge, None)
        for search, entry in self._searches.items():
            variant = variants.with_strategy(knowledge, entry) if entry else exact
            cycle_result = both if variant is knowledge else decide_fold(variant, fold)
            self._add_advice(search, cycle_result)
            for name, result in cycle_result.scalar_results.items():
                statistics = measure_search(result, exact.retrievers[name], fold.groups)
                self._search_stats[search, name].append(statistics)
        for name, retriever in knowledge.retrievers.items():
            self._intended[name] = retriever.voting.interval.coverage

    def collect_held_out(self, name: str) -> HeldOut:
        """Return the tested cases that have an outcome for the decision `name`, in case order."""
        retriever, folds = (
            self._knowledge.retrievers[self._get_first_member(name)],
            self._split.folds,
        )
        outcome, cases = self._knowledge.vocabulary.all_results[name], self._knowledge.cases
        outcome, outcomes = _to_categories(outcome, cases.facts.column(outcome))
        outcomes = outcomes.set_unknown(cases.ended_badly)
        guesses = [create_baseline(outcome, outcomes.take(f.train), len(f.test)) for f in folds]
        rows, indices, _case_indices = np.intersect1d(
            self._split.tested, retriever.case_indices, return_indices=True
        )
        guess, units = Column.concatenate(guesses).take(indices), self._split.units[rows]
        return HeldOut(
            rows, outcomes.take(rows), guess, units, self._get_advice(_Source.BOTH, name, rows)
        )

    def _get_first_member(self, name: str) -> str:
        """Return the name of the first member of the set `name`, or else `name`."""
        decision = self._knowledge.vocabulary.decisions.get(name)
        return decision.members[0].name if decision and decision.members else name

    def compute_metrics(self, name: str, held_out: HeldOut) -> DecisionMetrics:
        outcome, advice = self._knowledge.vocabulary.all_results[name], held_out.advice
        outcome = _to_categories(outcome, Column.blank(outcome, 0))[0]
        member_name = self._get_first_member(name)
        scorer = Scorer(outcome, held_out.truth, held_out.guess, held_out.units)
        return DecisionMetrics(
            name=name,
            numeric=scorer.numeric,
            has_rules=variants.has_rules(self._knowledge, name),
            both=scorer.compute_score(advice.outcome),
            cases_only=scorer.compute_score(
                self._get_advice(_Source.CASES, name, held_out.rows).outcome
            ),
            rules_only=scorer.compute_score(
                self._get_advice(_Source.RULES, name, held_out.rows).outcome
            ),
            guess=scorer.compute_score(held_out.guess),
            against_guess=scorer.compare_with_guess(advice.outcome),
            by_status=scorer.score_by_status(advice),
            by_basis=scorer.score_by_basis(advice),
            outcomes=scorer.score_outcomes(advice.outcome),
            confusion=scorer.compute_confusion(advice.outcome),
            calibration=scorer.compute_calibration(advice),
            coverage=scorer.compute_coverage(advice, self._intended[member_name]),
            searches=tuple(
                self._score_search(s, name, scorer, held_out.rows)
                for s in self._searches
                if member_name == name
            ),
        )

    def _score_search(
        self, search: str, name: str, scorer: Scorer, rows: IndexArray
    ) -> SearchMetrics:
        parts = self._search_stats[search, name]
        return SearchMetrics(
            search,
            scorer.compute_score(self._get_advice(search, name, rows).outcome),
            compute_ratio(
                sum(part.hit_count for part in parts), sum(part.matchable_count for part in parts)
            ),
            compute_ratio(
                sum(part.query_count for part in parts), sum(part.seconds for part in parts)
            )
            or 0.0,
        )

    def _add_advice(self, variant: _Variant, cycle_result: CycleResult) -> None:
        for name, result in {**cycle_result.scalar_results, **cycle_result.decisions}.items():
            outcome = _to_categories(result.rules.decision.outcome, result.outcome)[1]
            predictions = replace(Predictions.from_result(result), outcome=outcome)
            self._advice[variant, name].append(predictions)

    def _get_advice(self, variant: _Variant, name: str, rows: IndexArray) -> Predictions:
        indices = np.intersect1d(np.concatenate(self._rows), rows, return_indices=True)[1]
        return Predictions.concatenate(self._advice[variant, name]).take_rows(indices)
