"""The list of rows that need a person, in a run's report."""

from typing import NamedTuple

import numpy as np

from casuist.batch.batches import Batch
from casuist.batch.record_names import name_records
from casuist.decision_cycle.result import DecisionResult
from casuist.decision_cycle.status import STATUSES, Status
from casuist.explanation.columns import OUTPUT_COLUMNS
from casuist.i18n import _, join_clauses, join_phrases
from casuist.reports.record_list import describe_truncation
from casuist.reports.table import ReportTable
from casuist.vocabulary.display import format_value

_REVIEW_CODES = [STATUSES.index(s) for s in (Status.INVALID, Status.UNDECIDED, Status.CONTESTED)]


class _ReviewRow(NamedTuple):
    is_urgent: bool
    status_code: int
    line: int
    name: str | None
    outcome: str
    note: str


class ReviewList:
    """Keeps the first `limit` rows that need review: urgent ones, then by severity of status."""

    def __init__(self, limit: int) -> None:
        self._limit, self._count, self._name_heading = limit, 0, ""
        self._rows: list[_ReviewRow] = []

    def add_batch(self, batch: Batch) -> None:
        results, primary = list(batch.cycle_result.decisions.values()), batch.cycle_result.primary
        assessed = batch.cycle_result.assessed_statuses
        statuses = np.where(np.isin(assessed, _REVIEW_CODES), assessed, np.minimum(assessed, 0))
        status = statuses.max(axis=0)
        is_urgent = primary.justification.alerts.get_mask(
            lambda message: bool(message.alert_rule and message.alert_rule.urgent)
        )
        rows = np.flatnonzero(is_urgent | (status > 0))
        self._count += len(rows)
        rows = rows[np.lexsort((-status[rows], ~is_urgent[rows]))][: self._limit]
        if not len(rows):
            return
        (self._name_heading, names), lines = name_records(batch), batch.table.get_lines()
        notes = [OUTPUT_COLUMNS["note"](result).to_series(True) for result in results]
        self._rows += [
            _ReviewRow(
                bool(is_urgent[row]),
                int(status[row] or assessed[statuses[:, row].argmax(), row]),
                int(lines[row]),
                names[row],
                _describe_outcome(results[statuses[:, row].argmax()], row, len(results) > 1),
                join_clauses(dict.fromkeys(series[row] for series in notes)),
            )
            for row in rows.tolist()
        ]
        self._rows.sort(key=lambda row: (not row.is_urgent, -row.status_code))
        del self._rows[self._limit :]

    def tabulate(self) -> ReportTable:
        header = [_("Input row"), self._name_heading, _("Status"), _("Advice"), _("Notes")]
        rows = [
            (
                row.line,
                row.name,
                join_phrases(
                    [_("urgent") if row.is_urgent else "", STATUSES[row.status_code].word]
                ),
                row.outcome,
                row.note,
            )
            for row in self._rows
        ]
        notes = [describe_truncation(len(rows), self._count)] if self._count > len(rows) else []
        return ReportTable(
            _("Rows that need a person"), header, rows, notes=notes, unrounded_columns=[0]
        )


def _describe_outcome(result: DecisionResult, row: int, with_title: bool) -> str:
    attribute, value = result.rules.decision.outcome, result.outcome.at(row)
    text = _("no decision") if value is None else format_value(attribute, value, digits=4)
    return _("{label}: {text}", label=attribute.title, text=text) if with_title else text
