"""The totals of a batch run, in the input's units, for the terminal, the TUI and the reports."""

from collections.abc import Iterable, Mapping

import polars as pl

from casuist.batch.input_units import InputUnits
from casuist.batch.plan import Plan
from casuist.batch.summary import Extent, Summary
from casuist.decision_cycle.status import Status
from casuist.domain.facade import Domain
from casuist.explanation.skipped_decisions import describe_skipped
from casuist.i18n import _, append_remark, join_clauses, join_words
from casuist.reports.table import Cell, ReportTable, format_amount
from casuist.vocabulary.attributes import Attribute, Term
from casuist.vocabulary.display import format_unit


def tabulate_run(domain: Domain, summary: Summary, plan: Plan | None) -> list[ReportTable]:
    """Return the non-empty tables of totals."""
    tables = [tabulate_outcomes(domain, summary), tabulate_decision_statuses(domain, summary)]
    if plan:
        tables.append(tabulate_plan(domain, plan))
    if summary.group_by is not None:
        tables.append(tabulate_groups(summary, plan))
    return [table for table in tables if table.rows]


def tabulate_outcomes(domain: Domain, summary: Summary) -> ReportTable:
    """Return the row counts by outcome and status, and each outcome's total size and cost."""
    statuses = list(summary.by_status)

    def create_row(label: str, title: str | None) -> list[Cell]:
        counts = (summary.total(title, status).rows or None for status in statuses)
        row = [label, *counts, *_list_extent_cells(summary, summary.total(title))]
        if summary.unit_costs:
            costs = (cost for key, cost in summary.costs.items() if title in (None, key))
            row.append(_get_known_size(sum(costs, Extent())))
        return row

    header = [
        _get_decision_title(domain, summary),
        *(s.word.capitalize() for s in statuses),
        _("Records"),
    ]
    notes = list_skipped_notes(domain, summary)
    if summary.size and summary.is_sized:
        header.append(format_heading(summary.size, summary.units))
        if count := summary.total().unsized:
            name = summary.size.title
            notes.append(_("Rows that do not give {name}: {count}.", name=name, count=count))
    if summary.unit_costs:
        header.append(format_heading(summary.unit_costs.attribute, summary.units))
    rows = [create_row(title or _("no decision"), title) for title in summary.outcomes]
    total = create_row(_("Total"), None) if len(rows) > 1 else None
    return ReportTable(_("Advice by outcome and status"), header, rows, total, notes)


def tabulate_decision_statuses(domain: Domain, summary: Summary) -> ReportTable:
    """Return the row counts by decision and status; no rows if only one decision is assessed."""
    counts = {name: counter for name, counter in summary.decision_statuses.items() if counter}
    counts = counts if len(counts) > 1 else {}
    statuses = [status for status in Status if any(counter[status] for counter in counts.values())]
    rows: list[list[Cell]] = [
        [get_term(domain, name).title, *(by_status[status] or None for status in statuses)]
        for name, by_status in counts.items()
    ]
    header = ["", *(status.word.capitalize() for status in statuses)]
    return ReportTable(_("Status of each decision"), header, rows)


def tabulate_checklist(domain: Domain, summary: Summary) -> ReportTable:
    rows = [
        [get_term(domain, name).title, *_list_extent_cells(summary, extent)]
        for name, extent in summary.checklist
    ]
    header = ["", _("Records")]
    if summary.size and summary.is_sized:
        header.append(format_heading(summary.size, summary.units))
    return ReportTable(_("Facts to find out, by how much advice waits for them"), header, rows)


def tabulate_plan(domain: Domain, plan: Plan) -> ReportTable:
    """Return the selected rows' count and measures by outcome, and the count of those left."""
    units, measures = plan.summary.units, plan.measures
    ranked = plan.rows.drop_nulls("rank").sort("rank")

    def create_row(label: str, rows: pl.DataFrame) -> list[Cell]:
        selected = rows.filter("selected")
        sums = _sum_measures(selected, measures, units)
        return [label, len(selected), *sums, len(rows) - len(selected)]

    by_outcome = ranked.group_by("outcome", maintain_order=True)
    rows = [create_row(str(title), part) for (title,), part in by_outcome]
    headings = (format_heading(measure, units) for measure in measures.values())
    header = [
        _get_decision_title(domain, plan.summary),
        _("Selected"),
        *headings,
        _("Not selected"),
    ]
    total = create_row(_("Total"), ranked) if len(rows) > 1 else None
    return ReportTable(_("The plan"), header, rows, total, plan.warnings)


def tabulate_groups(
    summary: Summary, plan: Plan | None, *, by_outcome: bool = False
) -> ReportTable:
    """Return for each group its row count, and the count and measures of its selected rows.

    Without `plan`, the rows that require work take their place. `by_outcome` adds a column for
    each outcome, with its size, or with its row count where rows have no size.
    """
    totals, units = summary.group_totals, summary.units
    measures = plan.measures if plan else summary.get_measures()
    if plan:
        work = plan.rows.filter("selected").with_columns(rows=pl.lit(1, pl.Int64))
    else:
        work = totals.filter("has_work")
    outcomes = [title for title in summary.outcomes if by_outcome and title in work["outcome"]]
    outcomes = outcomes if len(outcomes) > 1 else []
    size = measures.get("size")
    amounts = pl.col("size") * units.convert_amounts(size, 1.0) if size else pl.col("rows")
    sums = [
        pl.col("rows").sum(),
        *(pl.col(name).sum() * units.convert_amounts(m, 1.0) for name, m in measures.items()),
        *(
            amounts.filter(pl.col("outcome") == title).sum().replace(0, None).alias(str(index))
            for index, title in enumerate(outcomes)
        ),
    ]
    counts = totals.group_by("group", maintain_order=True).agg(all_rows=pl.col("rows").sum())
    frame = counts.join(work.group_by("group").agg(sums), "group", "left", maintain_order="left")
    frame = frame.with_columns(
        pl.col("group").replace("", _("(blank)")), pl.col("rows", *measures).fill_null(0)
    )
    header = [
        summary.group_title,
        _("Records"),
        _("Selected") if plan else _("Requiring work"),
        *(format_work_heading(measure, units, plan) for measure in measures.values()),
        *(add_unit(title, units.get_unit(size) if size else "") for title in outcomes),
    ]
    total = [_("Total"), *frame.drop("group").sum().row(0)]
    title = _("Subtotals by {name}", name=summary.group_title)
    return ReportTable(title, header, frame.rows(), total)


def summarize_plan(plan: Plan) -> str:
    units, usage = plan.summary.units, []
    for budget, used in zip(plan.budgets, plan.used_amounts, strict=True):
        amounts, unit, title = [used, budget.limit], "", _("Records")
        if attribute := budget.attribute:
            amounts = [units.convert_amounts(attribute, amount) for amount in amounts]
            unit, title = format_unit(units.get_unit(attribute)), attribute.title
        fields = dict(zip(("used", "limit"), map(format_amount, amounts), strict=True))
        fields["unit"] = f" {unit}".rstrip()
        if len(plan.budgets) > 1 or not budget.attribute:
            usage.append(_("{used} of {limit}{unit} ({name})", name=title, **fields))
        else:
            usage.append(_("{used} of {limit}{unit}", **fields))
    return _(
        "Selected {rows} of the {competing} rows that require work, using {usage}.",
        rows=plan.selected.rows,
        competing=plan.competing.rows,
        usage=join_clauses(usage),
    )


def get_term(domain: Domain, name: str) -> Term:
    vocabulary = domain.vocabulary
    terms = {**vocabulary.tables, **vocabulary.results, **vocabulary.attributes}
    return terms.get(name) or domain.knowledge.rule_set.derived[name]


def format_heading(attribute: Attribute, units: InputUnits) -> str:
    return add_unit(attribute.title, units.get_unit(attribute))


def format_work_heading(measure: Attribute, units: InputUnits, plan: Plan | None) -> str:
    """Return the heading of a sum over the selected rows, or else over those that require work."""
    name = measure.title
    title = _("{name} in the plan", name=name) if plan else _("{name} with work", name=name)
    return add_unit(title, units.get_unit(measure))


def add_unit(title: str, unit: str) -> str:
    return append_remark(title, format_unit(unit))


def list_lead_decisions(domain: Domain, summary: Summary) -> list[str]:
    """Return the names of the decisions that lead some row, or else the first decision's."""
    names = list(domain.vocabulary.decisions)
    return [name for name in names if name in summary.lead_decisions] or names[:1]


def list_skipped_notes(domain: Domain, summary: Summary) -> list[str]:
    """Return a sentence for the decisions skipped in all rows, and one for each other row count."""
    valid_count = summary.row_statuses.total() - summary.row_statuses[Status.INVALID]
    groups: dict[int, list[tuple[str, str]]] = {}
    for name, entry in domain.knowledge.file.decisions.items():
        for prerequisite in entry.prerequisites:
            if count := summary.skipped[name, prerequisite]:
                titles = get_term(domain, name).title, get_term(domain, prerequisite).title
                groups.setdefault(count, []).append(titles)
    return [
        _("Not assessed: {decisions}.", decisions=describe_skipped(groups[count]))
        if count == valid_count
        else _(
            "Not assessed in {count} of the rows: {decisions}.",
            count=count,
            decisions=describe_skipped(groups[count]),
        )
        for count in sorted(groups, reverse=True)
    ]


def _get_decision_title(domain: Domain, summary: Summary) -> str:
    return join_words(get_term(domain, name).title for name in list_lead_decisions(domain, summary))


def _sum_measures(
    rows: pl.DataFrame, measures: Mapping[str, Attribute], units: InputUnits
) -> Iterable[Cell]:
    return (units.convert_amounts(m, float(rows[name].sum())) for name, m in measures.items())


def _get_known_size(extent: Extent) -> float | None:
    return None if extent.rows == extent.unsized else extent.size


def _list_extent_cells(summary: Summary, extent: Extent) -> list[Cell]:
    """Return the row count of `extent`, followed by its size if the input gives sizes."""
    if not (summary.size and summary.is_sized):
        return [extent.rows]
    size = _get_known_size(extent)
    return [extent.rows, size and summary.units.convert_amounts(summary.size, size)]
