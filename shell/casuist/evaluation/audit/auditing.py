"""The audit entry point, and the checks for duplicates, contradictions and rare outcomes."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from casuist.case_base.retriever import CaseRetriever
from casuist.evaluation.audit.findings import Audit, Contradiction, Duplicate, RareOutcome, Side
from casuist.evaluation.audit.labels import check_labels
from casuist.evaluation.audit.violations import find_violations
from casuist.evaluation.duplicates import group_by_inputs, group_equal_rows
from casuist.knowledge_base.decision_rules import DecisionRules, get_action_outcomes
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.knowledge_base.learning import Progress, learn_knowledge, scale_progress
from casuist.retrieval.tuning.encoding import mask_mixed_groups
from casuist.vocabulary.columns import IndexArray
from casuist.vocabulary.display import to_json_value

MIN_OUTCOME_CASES = 5
_TOLERANCE = 0.05
"""Numeric outcomes within this many standard deviations are not a contradiction."""


def audit_cases(knowledge: KnowledgeBase, progress: Progress | None = None) -> Audit:
    """Check a domain's cases against each other and against its rules. Nothing is changed."""
    if any(
        p.has_cases and name not in knowledge.tunings for name, p in knowledge.retrievers.items()
    ):
        knowledge = learn_knowledge(knowledge)
    retrievers, groups = knowledge.retrievers, group_by_inputs(knowledge)
    labels = [
        check_labels(retriever, scale_progress(progress, index, len(retrievers)))
        for index, retriever in enumerate(retrievers.values())
    ]
    return Audit(
        domain=knowledge.directories.name,
        cases=len(knowledge.cases),
        samples=int(knowledge.cases.is_sample.sum()),
        duplicates=tuple(_find_duplicates(knowledge)),
        contradictions=tuple(c for p in retrievers.values() for c in _find_conflicts(p, groups)),
        mislabelled=tuple(suspect for suspects, _unchecked in labels for suspect in suspects),
        unchecked=tuple(outcome for _suspects, unchecked in labels for outcome in unchecked),
        thin=tuple(
            t
            for name, p in retrievers.items()
            for t in _find_rare_outcomes(p, knowledge.decision_rules[name])
        ),
        breaches=tuple(find_violations(knowledge)),
    )


def _group_rows(group_ids: IndexArray, rows: IndexArray) -> list[list[int]]:
    """Return `rows` grouped by their `group_ids`, the largest group first."""
    groups = defaultdict(list)
    for row, group_id in zip(rows.tolist(), group_ids[rows].tolist(), strict=True):
        groups[group_id].append(row)
    return sorted(groups.values(), key=len, reverse=True)


def _find_duplicates(knowledge: KnowledgeBase) -> Iterator[Duplicate]:
    vocabulary, cases = knowledge.vocabulary, knowledge.cases
    names = {*vocabulary.attributes, *vocabulary.tables, *vocabulary.results}
    groups = 2 * group_equal_rows(cases.facts, names) + cases.ended_badly
    ids = cases.ids.to_list()
    for rows in _group_rows(groups, np.flatnonzero(np.bincount(groups)[groups] > 1)):
        yield Duplicate(tuple(ids[row] for row in rows))


def _find_conflicts(retriever: CaseRetriever, input_groups: IndexArray) -> Iterator[Contradiction]:
    outcome, outcomes = retriever.decision.outcome, retriever.outcomes
    groups = input_groups[retriever.case_indices]
    conflicting = mask_mixed_groups(groups, outcomes.data)
    ids = retriever.cases.ids.to_list()
    is_number = outcomes.levels is None and conflicting.any()
    tolerance = _TOLERANCE * outcomes.data.std() if is_number else 0.0
    for rows in _group_rows(groups, np.flatnonzero(conflicting)):
        if np.ptp(outcomes.data[rows]) <= tolerance:
            continue
        sides: dict[Any, list[str]] = defaultdict(list)
        for row in rows:
            sides[outcomes.at(row)].append(ids[row])
        ranked = sorted(sides.items(), key=lambda side: len(side[1]))
        yield Contradiction(
            outcome.name,
            tuple(Side(to_json_value(outcome, value), tuple(cases)) for value, cases in ranked),
        )


def _find_rare_outcomes(retriever: CaseRetriever, rules: DecisionRules) -> Iterator[RareOutcome]:
    outcome, outcomes = retriever.decision.outcome, retriever.outcomes
    if outcomes.levels is None or not len(outcomes):
        return
    ruled = {name for _rule, action in rules.recommends for name in get_action_outcomes(action)}
    ruled.update(name for _rule, action in rules.requires for name in get_action_outcomes(action))
    ruled.update(value.name for value in outcome.values if len(ruled & {*value.combines}) > 1)
    counts = np.bincount(outcomes.data, minlength=len(outcomes.levels))
    for code in counts.argsort(kind="stable")[: (counts < MIN_OUTCOME_CASES).sum()].tolist():
        name, ids = outcomes.levels[code], retriever.cases.ids.filter(outcomes.data == code)
        by_rule = name in ruled or name == rules.decision.last_resort
        yield RareOutcome(outcome.name, to_json_value(outcome, name), tuple(ids), by_rule)
