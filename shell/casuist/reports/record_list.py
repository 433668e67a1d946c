"""The list of records in a run's report: those selected, or else those that require work."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from casuist.batch.batches import Batch
from casuist.batch.grouping import read_groups, read_labels
from casuist.batch.plan import Plan
from casuist.batch.record_names import name_records
from casuist.batch.summary import Summary, find_work
from casuist.decision_cycle.result import DecisionResult
from casuist.decision_cycle.status import STATUSES
from casuist.explanation.brief import describe_reason, find_proposals
from casuist.explanation.columns import OUTPUT_COLUMNS, AttributeColumn
from casuist.i18n import _, append_remark, join_clauses, join_words
from casuist.reports.run_figures import format_heading
from casuist.reports.table import Cell, ReportTable
from casuist.tables.cells import as_texts, infer_native_type
from casuist.vocabulary.attributes import Attribute, Kind
from casuist.vocabulary.columns import IndexArray
from casuist.vocabulary.display import format_source, format_value

_MAX_INPUT_COLUMNS = 250


class _ListColumn(NamedTuple):
    heading: str
    cells: pl.Series
    is_printed: bool = True
    is_summed: bool = False
    is_rounded: bool = True
    is_raw: bool = False
    """Whether the cells are undecoded texts, which may all be numbers or dates."""


class RecordList:
    """Keeps the facts of the rows that may be listed, and explains only those that are.

    Which rows a plan selects is known only after the last batch, when the earlier batches'
    results are gone. So the listed rows are decided again, which gives the same advice.
    """

    def __init__(self, limit: int, *, has_plan: bool) -> None:
        self._limit, self._has_plan = limit, has_plan
        self._parts: list[tuple[Batch, IndexArray]] = []
        """Rows that require work, with their indices in the whole table."""
        self._row_count = self.work_count = 0

    def add_batch(self, batch: Batch) -> None:
        rows = np.flatnonzero(find_work(batch))
        kept_rows = rows if self._has_plan else rows[: max(self._limit - self.work_count, 0)]
        if len(kept_rows):
            part = batch.take(kept_rows)
            part.table = replace(part.table, source_table=None)
            self._parts.append((part, kept_rows + self._row_count))
        self._row_count += len(batch.table)
        self.work_count += len(rows)

    def tabulate(self, summary: Summary, plan: Plan | None) -> tuple[ReportTable, int]:
        """Return the list, and the number of its leading columns that are printed."""
        count = plan.selected.rows if plan else self.work_count
        title = _("Selected records") if plan else _("Record list")
        parts = [
            list(_list_columns(batch, summary, plan, rows)) for batch, rows in self._select(plan)
        ]
        if not parts:
            return ReportTable(title, [], []), 0
        columns = [
            pieces[0]._replace(cells=pl.concat([piece.cells for piece in pieces]))
            for pieces in zip(*parts, strict=True)
        ]
        order = columns[0].cells.arg_sort()
        columns = [column for column in columns if column.cells.null_count() < len(order)]
        columns.sort(key=lambda column: not column.is_printed)
        cells = [infer_native_type(c.cells) if c.is_raw else c.cells for c in columns]
        rows = list(zip(*(series.gather(order).to_list() for series in cells), strict=True))
        total: list[Cell] = [c.cells.sum() if c.is_summed else None for c in columns]
        total[0] = _("Total")
        is_complete = len(rows) == count
        table = ReportTable(
            title,
            [column.heading for column in columns],
            rows,
            total if is_complete and any(column.is_summed for column in columns) else None,
            [] if is_complete else [describe_truncation(len(rows), count)],
            [index for index, column in enumerate(columns) if not column.is_rounded],
        )
        return table, sum(column.is_printed for column in columns)

    def _select(self, plan: Plan | None) -> Iterator[tuple[Batch, IndexArray]]:
        if plan is None:
            yield from self._parts
            return
        listed = plan.rows.with_row_index("index").filter("selected").sort("rank").head(self._limit)
        for batch, indices in self._parts:
            if len(rows := np.flatnonzero(np.isin(indices, listed["index"].to_numpy()))):
                yield batch.take(rows), indices[rows]


def describe_truncation(shown: int, count: int) -> str:
    return _(
        "The first {shown} of {count}. The output table has them all.", shown=shown, count=count
    )


def _list_columns(
    batch: Batch, summary: Summary, plan: Plan | None, indices: IndexArray
) -> Iterator[_ListColumn]:
    """Yield the columns of the rows at `indices` of the table. The first one orders the list."""
    cycle_result, units = batch.cycle_result, summary.units
    if plan:
        yield _ListColumn(_("Rank"), plan.rows["rank"].gather(indices))
    lines = pl.Series(batch.table.get_lines())
    yield _ListColumn(_("Input row"), lines, is_printed=not plan, is_rounded=False)
    yield _ListColumn(*name_records(batch))
    shown = {summary.group_title}
    if summary.group_by is not None:
        groups = read_groups(batch, summary.group_by).replace(summary.group_labels)
        yield _ListColumn(summary.group_title, groups)
    for name, result in cycle_result.decisions.items():
        decision, is_lead = result.rules.decision, name in summary.lead_decisions
        outcome = _create_value_column(batch, summary, decision.outcome)
        yield outcome._replace(cells=_add_parts(result, outcome.cells))
        for parameter in decision.parameters.values():
            yield _create_value_column(batch, summary, parameter)._replace(is_printed=is_lead)
    for name, measure in (plan.measures if plan else summary.get_measures()).items():
        if name == "cost" and summary.unit_costs:
            amounts = summary.unit_costs.compute_costs(cycle_result)
        else:
            amounts = units.convert_amounts(measure, batch.get_amounts(measure))
        cells = pl.Series(amounts, nan_to_null=True)
        yield _ListColumn(format_heading(measure, units), cells, is_summed=True)
        shown.add(measure.title)
    yield from _list_justification(batch)
    if plan:
        yield _ListColumn(_("Priority"), plan.rows["priority"].gather(indices), is_printed=False)
    yield from _list_input_columns(batch, summary, shown)


def _list_justification(batch: Batch) -> Iterator[_ListColumn]:
    cycle_result = batch.cycle_result
    results, lead_indices = list(cycle_result.decisions.values()), cycle_result.lead_indices
    leads = [(results[index], row) for row, index in enumerate(lead_indices.tolist())]
    lead_status = cycle_result.gather_lead(lambda result: result.status)
    statuses = pl.Series([*(status.word for status in STATUSES), _("confirmed by a person")])
    codes = np.where(batch.settled & (lead_status == 0), len(STATUSES), lead_status)
    yield _ListColumn(_("Status"), statuses.gather(codes))
    reasons = [describe_reason(result, row) or None for result, row in leads]
    yield _ListColumn(_("Reason"), pl.Series(reasons, dtype=pl.String))
    clauses = (
        join_clauses(
            dict.fromkeys(
                format_source(rule.source, rule.unverified) for rule, _action in proposals
            )
        )
        for proposals in (find_proposals(result, row) for result, row in leads)
    )
    yield _ListColumn(_("Clause"), pl.Series([text or None for text in clauses], dtype=pl.String))
    for name, heading in (("needs", _("Facts to check")), ("note", _("Notes"))):
        # A skipped decision has no text, except for the row's warnings under the first one.
        texts = (
            pl.when(pl.Series(lead_indices >= index)).then(
                OUTPUT_COLUMNS[name](result).to_series(True)
            )
            for index, result in enumerate(results[: lead_indices.max() + 1])
        )
        joined = pl.select(pl.concat_str(texts, separator=_("; "), ignore_nulls=True)).to_series()
        yield _ListColumn(heading, joined.replace("", None), is_printed=False)


def _list_input_columns(batch: Batch, summary: Summary, shown: set[str]) -> Iterator[_ListColumn]:
    """Yield the input's own columns, decoded where they match an attribute, except `shown`."""
    attributes = batch.knowledge.vocabulary.attributes
    names = {header: name for name, header in batch.reading.matched.items()}
    for cells in batch.table.frame.get_columns()[:_MAX_INPUT_COLUMNS]:
        if attribute := attributes.get(names.get(cells.name, "")):
            if attribute.title not in shown:
                column = _create_value_column(batch, summary, attribute)
                yield column._replace(is_printed=False, is_rounded=False)
        elif cells.name not in shown and cells.name not in names:
            yield _ListColumn(
                cells.name, as_texts(cells), is_printed=False, is_rounded=False, is_raw=True
            )


def _create_value_column(batch: Batch, summary: Summary, attribute: Attribute) -> _ListColumn:
    heading = format_heading(attribute, summary.units)
    if not attribute.kind.is_numeric:
        return _ListColumn(heading, read_labels(batch, attribute))
    column = batch.cycle_result.context.get_column(attribute.name)
    if attribute.kind is Kind.DATE:
        return _ListColumn(heading, AttributeColumn(attribute, column).to_series(True))
    numbers = summary.units.convert_amounts(attribute, column.data)
    return _ListColumn(heading, pl.Series(np.ascontiguousarray(numbers), nan_to_null=True))


def _add_parts(result: DecisionResult, labels: pl.Series) -> pl.Series:
    """Return `labels` with the parts of each combined outcome, which say what is to be done."""
    attribute = result.rules.decision.outcome
    if not any(value.combines for value in attribute.values) or attribute.kind is Kind.SET:
        return labels
    outcomes = result.candidate_outcome
    texts = [
        append_remark(
            format_value(attribute, outcome.name),
            join_words(value.title for value in attribute.values if value.name in outcome.parts),
        )
        for outcome in outcomes.levels or ()
    ]
    return pl.Series([None, *texts], dtype=pl.String).gather(outcomes.data + 1)
