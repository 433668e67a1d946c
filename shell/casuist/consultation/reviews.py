"""Classifying each recorded consultation by what became of its advice."""

import math
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

import numpy as np

from casuist.consultation.records import ConsultationRecord, Ruling, list_records, migrate_values
from casuist.diagnostics import CasuistError
from casuist.i18n import _
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.retention.casebook import Casebook
from casuist.retention.serialization import Record


class ReviewResult(StrEnum):
    CONFIRMED = "confirmed"
    CORRECTED = "corrected"
    WITHOUT_ADVICE = "without_advice"
    WITHDRAWN = "withdrawn"
    SUPERSEDED = "superseded"
    UNREVIEWED = "unreviewed"
    UNFINISHED = "unfinished"

    @property
    def word(self) -> str:
        return {
            ReviewResult.CONFIRMED: _("confirmed"),
            ReviewResult.CORRECTED: _("overruled"),
            ReviewResult.WITHOUT_ADVICE: _("decided without advice"),
            ReviewResult.WITHDRAWN: _("withdrawn"),
            ReviewResult.SUPERSEDED: _("counted under another consultation"),
            ReviewResult.UNREVIEWED: _("neither confirmed nor overruled"),
            ReviewResult.UNFINISHED: _("unfinished"),
        }[self]


@dataclass(frozen=True)
class DecisionReview:
    """Whether the advice on one decision is what its case holds today."""

    ruling: Ruling
    name: str
    advised: Any
    """With `name`, the advised outcome, in the domain's current names and units."""
    is_corrected: bool


@dataclass(frozen=True)
class ReviewedRecord:
    record: ConsultationRecord
    result: ReviewResult
    decisions: Sequence[DecisionReview] = ()
    """Empty unless `result` is confirmed or corrected."""
    case_values: Mapping[str, Any] = field(default_factory=dict)
    """The current values of its case; empty if it has none in force."""


def review_records(cases: Casebook, *, keep_texts: bool = True) -> list[ReviewedRecord]:
    """Compare each consultation, oldest first, with the current version of its case.

    Without `keep_texts`, the records lack their wording, which takes most of their memory.
    """
    cases.refresh()
    records = [r if keep_texts else _drop_texts(r) for r in reversed(list_records(cases.store))]
    by_case: dict[str, list[ConsultationRecord]] = defaultdict(list)
    for record in records:
        if record.finished and record.case:
            by_case[cases.projection.resolve_id(record.case)].append(record)
    case_values, comparer = _read_case_values(cases, by_case), _AdviceComparer(cases)
    reviewed = {}
    for case, group in by_case.items():
        counted, values = _select_counted_record(group), case_values.get(case, {})
        for record in group:
            reviewed[record.id] = ReviewedRecord(record, ReviewResult.SUPERSEDED, (), values)
        decisions = list(comparer.compare(counted, values)) if values else []
        result = ReviewResult.WITHOUT_ADVICE if values else ReviewResult.WITHDRAWN
        if decisions:
            is_corrected = any(decision.is_corrected for decision in decisions)
            result = ReviewResult.CORRECTED if is_corrected else ReviewResult.CONFIRMED
        reviewed[counted.id] = ReviewedRecord(counted, result, decisions, values)
    return [
        reviewed.get(r.id)
        or ReviewedRecord(r, ReviewResult.UNREVIEWED if r.finished else ReviewResult.UNFINISHED)
        for r in records
    ]


def list_cited_rules(ruling: Ruling, titles: Mapping[str, str]) -> dict[str, str]:
    """Return by name the title of each cited rule: that in `titles`, or else the recorded one."""
    return {r["name"]: titles.get(r["name"]) or r["title"] or r["name"] for r in ruling.rules}


def get_rule_titles(knowledge: KnowledgeBase) -> dict[str, str]:
    return {rule.name: str(rule.title) for rule in knowledge.rule_set.rules}


def _drop_texts(record: ConsultationRecord) -> ConsultationRecord:
    """Return `record` with only its state, case, values, advised outcomes and cited rules."""
    stored = record.event.body
    body = {key: stored[key] for key in ("state", "case") if key in stored}
    body["values"] = {sys.intern(name): value for name, value in stored["values"].items()}
    body["rulings"] = [
        dict.fromkeys(map(sys.intern, ruling))
        | {key: ruling[key] for key in ("name", "decision", "parameters")}
        | {"rules": [{"name": rule["name"], "title": rule["title"]} for rule in ruling["rules"]]}
        for ruling in stored.get("rulings", ())
    ]
    return replace(record, event=replace(record.event, body=body))


def _select_counted_record(records: Sequence[ConsultationRecord]) -> ConsultationRecord:
    """Return the first of one case's `records` that has the answers of the last.

    Later advice on the same answers only repeats the retained case.
    """
    answers = records[-1].event.body["values"]
    return next(record for record in records if record.event.body["values"] == answers)


def _read_case_values(cases: Casebook, case_ids: Iterable[str]) -> dict[str, Record]:
    """Return the values of those of `case_ids` that are in force."""
    active = cases.store.knowledge.cases
    indices = {case: index for case in case_ids if (index := active.find_index(case)) is not None}
    facts = active.facts.take(np.array(list(indices.values()), np.intp))
    return dict(zip(indices, cases.serializer.to_records(facts), strict=True))


class _AdviceComparer:
    def __init__(self, cases: Casebook) -> None:
        self._cases = cases
        self._migrated: dict[tuple[str, str], Record] = {}

    def compare(self, record: ConsultationRecord, final: Record) -> Iterator[DecisionReview]:
        """Yield a review of each decision on which `record` gave advice."""
        for ruling in record.rulings:
            name = self._cases.serializer.resolve_name(ruling.name)
            if name and ruling.decision is not None:
                advised = self._migrate_advice(record, ruling, name)
                is_same = all(_is_equal(value, final.get(key)) for key, value in advised.items())
                yield DecisionReview(ruling, name, advised[name], not is_same)

    def _migrate_advice(self, record: ConsultationRecord, ruling: Ruling, name: str) -> Record:
        values = {ruling.name: ruling.decision} | ruling.parameters
        if (key := (record.event.attachments["form"], repr(values))) not in self._migrated:
            try:
                self._migrated[key] = migrate_values(self._cases, record.event, values)
            except CasuistError:  # The domain no longer has the outcome, so no case holds it.
                self._migrated[key] = {name: ruling.decision}
        return self._migrated[key]


def _is_equal(advised: Any, final: Any) -> bool:
    if isinstance(advised, int | float) and isinstance(final, int | float):
        return math.isclose(advised, final)  # A change of unit rounds the two differently.
    return bool(advised == final)
