"""A plan: the rows that need an action, ranked and selected until a budget is spent."""

import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from casuist.batch.batches import Batch
from casuist.batch.budget import Budget, compile_priority, parse_budgets
from casuist.batch.ranking import compute_sort_keys, restore_sort_keys
from casuist.batch.summary import Extent, Summary, find_work
from casuist.batch.unit_costs import UnitCosts
from casuist.decision_cycle.status import STATUSES, Status
from casuist.diagnostics import Problem, create_error
from casuist.explanation.advice_table import append_columns
from casuist.i18n import _
from casuist.identifiers import listing
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.knowledge_base.record_keys import create_key_frame, has_key, list_key_parts
from casuist.tables.cells import flatten_frame
from casuist.tables.facts import to_frame
from casuist.tables.table import Table
from casuist.vocabulary.attributes import Attribute
from casuist.vocabulary.columns import Facts, IndexArray
from casuist.vocabulary.display import format_repr, format_value

_MAX_LISTED_RECORDS = 6
_SIGNIFICANT_DIGITS = 12
"""Sums and priorities are compared as the decimals that were typed: 0.1 + 0.2 fits in 0.3."""


@dataclass(frozen=True, eq=False)
class Plan:
    budgets: tuple[Budget, ...]
    """All hold at once. `selected`, `competing` and `by_outcome` are measured by the first."""
    summary: Summary
    rows: pl.DataFrame
    """For each input row, in order: the added columns, its `outcome`, amounts and `is_firm`."""
    _parts: list[tuple[pl.DataFrame, Table]]

    def __repr__(self) -> str:
        return format_repr(self, row_count=len(self.rows), selected_count=self.selected.rows)

    @property
    def used_amounts(self) -> list[float]:
        """How much of each budget the selected rows use."""
        selected_rows = self.rows.filter("selected")
        return [float(selected_rows[name].sum()) for name in _name_columns("amount", self.budgets)]

    @property
    def measures(self) -> dict[str, Attribute]:
        """The distinct numbers that are added up, keyed by their column in `rows`."""
        summary, measures = self.summary, {}
        if summary.size and summary.is_sized:
            measures["size"] = summary.size
        cost = summary.unit_costs.attribute if summary.unit_costs else None
        for budget, column in zip(self.budgets, _name_columns("amount", self.budgets), strict=True):
            if budget.is_cost:
                cost = budget.attribute
            elif budget.attribute and budget.attribute not in measures.values():
                measures[column] = budget.attribute
        return measures | ({"cost": cost} if cost else {})

    @property
    def subtotals(self) -> pl.DataFrame:
        """For each `group`, the selected `rows` and the sum of each measure, under its name."""
        if self.summary.group_by is None:
            raise create_error(_("subtotals need a column to group by"))
        sums = (pl.col(column).sum().alias(a.name) for column, a in self.measures.items())
        totals = self.rows.filter("selected").group_by("group").agg(pl.len().alias("rows"), *sums)
        groups = self.summary.group_totals.select(pl.col("group").unique(maintain_order=True))
        return groups.join(totals, "group", "left", maintain_order="left").fill_null(0)

    @property
    def frame(self) -> pl.DataFrame:
        """What `decide` gives, followed by the priority, rank, running totals and selection."""
        return pl.concat(frame for frame, _table in self.iter_parts())

    def iter_parts(self) -> Iterator[tuple[pl.DataFrame, Table]]:
        """Yield `frame` a batch at a time, each with its input table."""
        start = 0
        columns = ["priority", "rank", *_name_columns("running_total", self.budgets), "selected"]
        for frame, table in self._parts:
            yield append_columns(frame, self.rows.slice(start, frame.height).select(columns)), table
            start += frame.height

    @property
    def competing(self) -> Extent:
        return self._measure_rows(pl.col("rank").is_not_null())

    @property
    def selected(self) -> Extent:
        return self._measure_rows(pl.col("selected"))

    @property
    def by_outcome(self) -> dict[str, tuple[Extent, Extent]]:
        """For each outcome's title, what was selected and what competed."""
        ranked = self.rows.drop_nulls("rank").sort("rank")
        return {
            title: (
                self._measure_rows(pl.col("selected") & (pl.col("outcome") == title)),
                self._measure_rows(pl.col("outcome") == title),
            )
            for title in ranked["outcome"].unique(maintain_order=True)
        }

    @property
    def warnings(self) -> list[str]:
        """Warnings about rows that were left out, ranked last, or selected without firm advice."""
        warnings = []
        ranked = self.rows.drop_nulls("rank")
        for budget, column in zip(self.budgets, _name_columns("amount", self.budgets), strict=True):
            if budget.attribute and (count := ranked[column].null_count()):
                warnings.append(
                    _(
                        "Rows ranked but left out, because {name} is unknown: {count}.",
                        name=budget.attribute.title,
                        count=count,
                    )
                )
        if self.summary.unit_costs:
            unpriced = ranked.filter(pl.col("cost").is_null() & pl.col("size").is_not_null())
            if names := listing(unpriced["outcome"].unique().sort()):
                warnings.append(_("No unit cost is given for: {names}.", names=names))
        if count := len(ranked.filter("lacks_priority")):
            warnings.append(
                _("Rows ranked last, because their priority is unknown: {count}.", count=count)
            )
        if count := self._measure_rows(pl.col("selected") & ~pl.col("is_firm")).rows:
            warnings.append(_("Selected rows whose advice is not yet firm: {count}.", count=count))
        return warnings

    def _measure_rows(self, condition: pl.Expr) -> Extent:
        amounts = self.rows.filter(condition)["amount"]
        return Extent(len(amounts), float(amounts.sum()), amounts.null_count())


class Planner:
    """Collects the batches of a table. Ranking needs them all, so they are held in memory."""

    def __init__(
        self,
        knowledge: KnowledgeBase,
        budget: str | Sequence[str],
        priority: str | None = None,
        unit_costs: UnitCosts | None = None,
        group_by: str | None = None,
    ) -> None:
        self._knowledge = knowledge
        self._budgets = parse_budgets(budget, knowledge, unit_costs)
        self._amount_columns = dict(
            zip(_name_columns("amount", self._budgets), self._budgets, strict=True)
        )
        self._priority = compile_priority(knowledge, priority)
        measures = [b.attribute for b in self._budgets if b.attribute and not b.is_cost]
        self.summary = Summary.create(knowledge, unit_costs, group_by, measures)
        self._parts: list[tuple[pl.DataFrame, Table]] = []
        self._entries: list[pl.DataFrame] = []
        self._facts: list[Facts] = []
        self._count = 0
        self._ranked_batches: list[Batch] = []
        self._settling_cases: list[int] = []

    def add(self, batch: Batch, frame: pl.DataFrame) -> None:
        columns = self.summary.add(batch)
        self._parts.append((frame, batch.table))
        rows = np.flatnonzero(find_work(batch))
        size, (titles, codes) = len(batch.table), batch.get_outcome_titles()
        columns |= compute_sort_keys(batch, self._priority) | {
            "row": np.arange(self._count, self._count + size),
            "is_firm": batch.cycle_result.gather_lead(lambda r: r.status)
            == STATUSES.index(Status.FIRM),
            "settled": batch.settled,
        }
        if batch.answers and batch.answers.has_cases:
            self._ranked_batches.append(batch.take(rows))
            self._settling_cases += batch.answered_rows.matched_cases
        for name, budget in self._amount_columns.items():
            if budget.is_cost:
                columns[name] = columns["cost"]
            elif budget.attribute:
                columns[name] = batch.get_amounts(budget.attribute)
            else:
                columns[name] = np.ones(size)
        entries = pl.DataFrame({n: c[rows] for n, c in columns.items()}, nan_to_null=True)
        outcomes = pl.Series(titles).gather(codes[rows])
        hashes = _hash_rows(batch.table.take(rows))
        self._entries.append(entries.with_columns(outcome=outcomes, typed=hashes))
        self._facts.append(Facts(size, batch.reading.facts.columns).take(rows))
        self._count += size

    def finish(self) -> Plan:
        entries = pl.concat(self._entries)
        if self._settling_cases and len(entries):
            cases = np.array(self._settling_cases)
            entries = restore_sort_keys(entries, self._ranked_batches, cases, self._priority)
        entries = entries.with_columns(pl.col("priority").round_sig_figs(_SIGNIFICANT_DIGITS))
        for name, budget in self._amount_columns.items():
            if budget.attribute and len(entries) == entries[name].null_count() > 0:
                message = _("no row with something to do gives {name}", name=budget.attribute.title)
                hint = _("name its column with --map, or count rows: rows=50")
                if budget.is_cost:
                    outcomes = listing(entries["outcome"].unique().sort())
                    hint = _(
                        "a cost needs its quantity, and a unit cost for: {names}", names=outcomes
                    )
                raise create_error(message, hint=hint)
        # A row with an unknown amount is never selected, so it uses none of any budget.
        is_measured = pl.all_horizontal(pl.col(list(self._amount_columns)).is_not_null())
        totals = [
            pl.when(is_measured).then(pl.col(name)).cum_sum().round_sig_figs(_SIGNIFICANT_DIGITS)
            for name in self._amount_columns
        ]
        limits = [budget.limit for budget in self._budgets]
        ranked = self._sort_entries(entries).select(
            pl.exclude("status", "confidence", "typed"),
            rank=pl.int_range(1, pl.len() + 1),
            **dict(zip(_name_columns("running_total", self._budgets), totals, strict=True)),
            selected=pl.all_horizontal(map(operator.le, totals, limits)),
            lacks_priority=pl.col("priority").is_null() & (self._priority is not None),
        )
        if "group" in ranked.columns:
            ranked = ranked.with_columns(pl.col("group").replace(self.summary.group_labels))
        is_selected = entries["row"].is_in(ranked.filter("selected")["row"].implode())
        self._report_repeated_records(np.flatnonzero(is_selected.to_numpy()))
        all_rows = pl.DataFrame({"row": np.arange(self._count)})
        rows = all_rows.join(ranked, "row", "left", maintain_order="left")
        rows = rows.with_columns(pl.col("selected").fill_null(False))
        return Plan(self._budgets, self.summary, rows, self._parts)

    def _report_repeated_records(self, selected_indices: IndexArray) -> None:
        """Add a warning if several selected entries have one record key, and so are paid twice."""
        record, vocabulary = self._knowledge.file.record, self._knowledge.vocabulary
        if record is None:
            return
        facts = Facts.concatenate(self._facts).take(selected_indices)
        keys = create_key_frame(record, vocabulary, facts)
        is_repeated = keys.is_duplicated().to_numpy() & has_key(record, vocabulary, facts)
        parts = [vocabulary.attributes[name] for name in list_key_parts(record)]
        names = {
            "-".join(
                format_value(part, value, digits=12)
                for part in parts
                if (value := facts.column(part).at(row)) is not None
            )
            for row in np.flatnonzero(is_repeated).tolist()
        }
        if names:
            message = _(
                "these records are selected in several rows, and each row uses budget: {names}",
                names=listing(sorted(names), _MAX_LISTED_RECORDS),
            )
            self.summary.notices[Problem(message, severity="warning")] = None

    def _sort_entries(self, entries: pl.DataFrame) -> pl.DataFrame:
        """Sort by priority, status, confidence and content, so that row order cannot matter."""
        facts = flatten_frame(to_frame(Facts.concatenate(self._facts), self._knowledge.vocabulary))
        keys = [-entries["priority"], entries["status"], -entries["confidence"].round(6)]
        keys += [*facts.get_columns(), entries["typed"]]
        by = pl.DataFrame({str(index): key for index, key in enumerate(keys)})
        return entries[by.select(pl.arg_sort_by(by.columns, nulls_last=True)).to_series()]


def _name_columns(prefix: str, budgets: Sequence[Budget]) -> list[str]:
    """Return a column name for each budget: `prefix` for the first, then `prefix_NAME`."""
    return [f"{prefix}_{budget.name}" if index else prefix for index, budget in enumerate(budgets)]


def _hash_rows(table: Table) -> pl.Series:
    """Return row hashes, which break ties between rows that differ only in unread columns."""
    frame = flatten_frame(table.frame)
    if table.geometry is not None:
        shapes = pl.Series("shape", table.geometry.shapes.tolist(), pl.Binary)
        frame = append_columns(frame, shapes.to_frame())
    return frame.hash_rows() if frame.width else pl.Series([0] * len(table), dtype=pl.UInt64)
