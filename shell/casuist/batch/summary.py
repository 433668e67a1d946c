"""The totals of a decided table: rows and size by outcome, by status and by missing fact."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from casuist.batch.batches import Batch
from casuist.batch.grouping import read_groups, unify_labels
from casuist.batch.input_units import InputUnits
from casuist.batch.unit_costs import UnitCosts
from casuist.decision_cycle.result import DecisionResult
from casuist.decision_cycle.status import STATUSES, Status
from casuist.diagnostics import Problem
from casuist.knowledge_base.case_coverage import find_actions
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.rules.annotations import Key, RowAnnotations
from casuist.vocabulary.attributes import Attribute
from casuist.vocabulary.columns import Floats, IndexArray, Mask


@dataclass
class Extent:
    """A number of rows, and the sum of their size, such as an area."""

    rows: int = 0
    size: float = 0.0
    unsized: int = 0
    """The rows whose size is unknown, which add nothing to `size`."""

    def __add__(self, other: "Extent") -> "Extent":
        return Extent(self.rows + other.rows, self.size + other.size, self.unsized + other.unsized)

    @classmethod
    def from_groups(cls, groups: IndexArray, sizes: Floats) -> dict[int, "Extent"]:
        rows, unsized = np.bincount(groups), np.bincount(groups, np.isnan(sizes))
        totals = np.bincount(groups, np.nan_to_num(sizes))
        return {
            group: cls(int(rows[group]), float(totals[group]), int(unsized[group]))
            for group in np.flatnonzero(rows).tolist()
        }

    @classmethod
    def from_annotations(
        cls, annotations: RowAnnotations[Key], sizes: Floats
    ) -> dict[Key, "Extent"]:
        """Return, for each key, the extent of the rows that have it."""
        groups = annotations.group_rows()
        # A row may have been given one key several times.
        pairs = np.unique(groups.key_ids * groups.count + groups.group_ids)
        numbers, owners = np.divmod(pairs, groups.count)
        rows, totals, unsized = (
            np.bincount(numbers, np.bincount(groups.row_groups, weights)[owners])
            for weights in (None, np.nan_to_num(sizes), np.isnan(sizes))
        )
        return {
            groups.keys[number]: cls(int(rows[number]), float(totals[number]), int(unsized[number]))
            for number in np.flatnonzero(rows).tolist()
        }


@dataclass
class Summary:
    """Row counts and sizes by outcome of the lead decision, by status and by missing input."""

    extents: defaultdict[tuple[str, Status], Extent] = field(
        default_factory=lambda: defaultdict(Extent)
    )
    """By the outcome's title, which is empty where there is no decision."""
    waiting: defaultdict[str, Extent] = field(default_factory=lambda: defaultdict(Extent))
    """For each missing fact, the rows that need it."""
    size: Attribute | None = None
    """The number that rows are measured by."""
    decision_statuses: defaultdict[str, Counter[Status]] = field(
        default_factory=lambda: defaultdict(Counter)
    )
    """For each decision's name, the row count of each status."""
    decision_title: str = ""
    """The title of the first decision, if the domain has several."""
    lead_decisions: set[str] = field(default_factory=set)
    """The names of the decisions that are the first to be assessed in some row."""
    skipped: Counter[tuple[str, str]] = field(default_factory=Counter)
    """Row counts by a skipped decision's name and its first missing prerequisite."""
    row_statuses: Counter[Status] = field(default_factory=Counter)
    """Row counts by the worst status among each row's decisions."""
    notices: dict[Problem, None] = field(default_factory=dict)
    """The distinct diagnostics of all batches, in order."""
    unit_costs: UnitCosts | None = None
    costs: defaultdict[str, Extent] = field(default_factory=lambda: defaultdict(Extent))
    """By the outcome's title, the rows that require work, with their cost as the size."""
    group_by: str | None = None
    group_title: str = ""
    budget_attributes: Sequence[Attribute] = ()
    """The numbers that budgets limit, other than the cost."""
    units: InputUnits = field(default_factory=InputUnits)
    _group_parts: list[pl.DataFrame] = field(default_factory=list)

    @classmethod
    def create(
        cls,
        knowledge: KnowledgeBase,
        unit_costs: UnitCosts | None,
        group_by: str | None,
        budget_attributes: Sequence[Attribute] = (),
    ) -> "Summary":
        """Measure rows by `plan.size`, or else by the first budget's or unit cost's number."""
        sizes = [*budget_attributes, *(unit_costs.quantities if unit_costs else ())]
        name = knowledge.file.plan.size
        return cls(
            size=knowledge.vocabulary.attributes[name] if name else next(iter(sizes), None),
            unit_costs=unit_costs,
            group_by=group_by,
            budget_attributes=budget_attributes,
        )

    def add(self, batch: Batch) -> dict[str, Any]:
        """Add `batch`, and return its rows' `size`, and `cost` and `group` where they apply."""
        cycle_result = batch.cycle_result
        if len(cycle_result.decisions) > 1:
            self.decision_title = cycle_result.primary.rules.decision.outcome.title
        sizes = batch.get_amounts(self.size)
        titles, codes = batch.get_outcome_titles()
        pairs = codes * len(STATUSES) + cycle_result.gather_lead(lambda result: result.status)
        for pair, extent in Extent.from_groups(pairs, sizes).items():
            code, status = divmod(pair, len(STATUSES))
            self.extents[titles[code], STATUSES[status]] += extent
        self.notices |= dict.fromkeys(batch.table.notices)
        self.row_statuses += _count_statuses(cycle_result.assessed_statuses.max(axis=0))
        names = list(cycle_result.decisions)
        lead_indices = np.flatnonzero(np.bincount(cycle_result.lead_indices))
        self.lead_decisions.update(names[index] for index in lead_indices)
        missing_inputs: RowAnnotations[str] = RowAnnotations(len(sizes))
        results = batch.knowledge.vocabulary.all_results
        for name, result in cycle_result.decisions.items():
            missing_inputs.extend(result.needs.filter_keys(lambda key: key not in results), str)
            self.decision_statuses[name] += _count_statuses(result.status[~result.skipped])
            uncounted = cycle_result.valid
            for prerequisite, is_missing in result.missing_prerequisites.items():
                self.skipped[name, prerequisite] += int((is_missing & uncounted).sum())
                uncounted = uncounted & ~is_missing
        for name, extent in Extent.from_annotations(missing_inputs, sizes).items():
            self.waiting[name] += extent
        self.units.size = self.size
        self.units.add_batch(batch, self.budget_attributes)
        columns: dict[str, Any] = {"size": sizes}
        if self.unit_costs:
            costs = columns["cost"] = self.unit_costs.compute_costs(cycle_result)
            rows = np.flatnonzero(find_work(batch))
            for code, extent in Extent.from_groups(codes[rows], costs[rows]).items():
                self.costs[titles[code]] += extent
        if self.group_by is not None:
            groups = columns["group"] = read_groups(batch, self.group_by)
            self.group_title = groups.name
            frame = pl.DataFrame({**columns, "has_work": find_work(batch)}, nan_to_null=True)
            frame = frame.with_columns(
                outcome=pl.Series(titles).gather(codes), rows=pl.lit(1, pl.Int64)
            )
            self._group_parts.append(frame.group_by("group", "outcome", "has_work").sum())
        return columns

    def get_measures(self) -> dict[str, Attribute]:
        """Return the size and the cost, where they apply, keyed as in the result of `add`."""
        measures = {"size": self.size} if self.size and self.is_sized else {}
        return measures | ({"cost": self.unit_costs.attribute} if self.unit_costs else {})

    @property
    def group_labels(self) -> dict[str, str]:
        """For each spelling of a group, the one that is shown, in display order."""
        return unify_labels(label for part in self._group_parts for label in part["group"])

    @property
    def group_totals(self) -> pl.DataFrame:
        """The `rows`, `size` and any `cost` by `group`, `outcome` and `has_work`, sorted."""
        totals, labels = pl.concat(self._group_parts), self.group_labels
        order = pl.Enum(list(dict.fromkeys(labels.values())))
        totals = totals.with_columns(pl.col("group").replace(labels).cast(order))
        totals = totals.group_by("group", "outcome", "has_work").sum().sort("group", "outcome")
        return totals.cast({"group": pl.String})

    @property
    def by_status(self) -> Counter[Status]:
        return Counter(
            {status: rows for status in Status if (rows := self.total(status=status).rows)}
        )

    @property
    def outcomes(self) -> list[str]:
        """Their titles, the commonest first and "no decision" last."""
        titles = {title for title, _status in self.extents}
        return sorted(titles, key=lambda title: (not title, -self.total(title).rows, title))

    @property
    def is_sized(self) -> bool:
        return any(extent.unsized < extent.rows for extent in self.extents.values())

    @property
    def checklist(self) -> list[tuple[str, Extent]]:
        """The names of the missing inputs with their rows, the largest extent first."""
        return sorted(self.waiting.items(), key=lambda w: (-round(w[1].size, 6), -w[1].rows, w[0]))

    def total(self, outcome: str | None = None, status: Status | None = None) -> Extent:
        parts = (
            extent
            for (title, row_status), extent in self.extents.items()
            if outcome in (None, title) and status in (None, row_status)
        )
        return sum(parts, Extent())


def find_work(batch: Batch) -> Mask:
    """Return the mask of the rows whose lead decision has an outcome that requires work."""
    return batch.cycle_result.gather_lead(lambda result: _find_work_of_decision(batch, result))


def _find_work_of_decision(batch: Batch, result: DecisionResult) -> Mask:
    no_action = batch.knowledge.file.decisions[result.rules.decision.name].no_action
    return result.decided & find_actions(result.outcome, no_action)


def _count_statuses(status_indices: IndexArray) -> Counter[Status]:
    counts = np.bincount(status_indices, minlength=len(STATUSES)).tolist()
    return Counter(dict(zip(STATUSES, counts, strict=True)))
