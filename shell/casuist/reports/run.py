"""The report of a batch run: collects its content batch by batch, and writes it."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from casuist.batch.batches import Batch
from casuist.batch.constants import parse_constants
from casuist.batch.grouping import get_natural_key, read_labels
from casuist.batch.plan import Plan
from casuist.batch.record_names import name_records
from casuist.batch.summary import Extent, Summary
from casuist.batch.unit_costs import OTHER_OUTCOMES, UnitCosts
from casuist.decision_cycle.messages import Caveat
from casuist.decision_cycle.status import Status
from casuist.diagnostics import Problem
from casuist.domain.facade import Domain
from casuist.explanation.messages import format_caveat, get_rule_title
from casuist.i18n import _, append_remark, join_clauses, join_phrases, join_words
from casuist.reports import run_figures
from casuist.reports.distribution import count_outcomes, create_histogram
from casuist.reports.map import Map, MapBuilder
from casuist.reports.page import render_page
from casuist.reports.record_list import RecordList
from casuist.reports.review_list import ReviewList
from casuist.reports.run_content import ReportSection, RunContent
from casuist.reports.table import ReportTable, format_amount
from casuist.rules.annotations import Key, RowAnnotations
from casuist.rules.model import Rule
from casuist.vocabulary.attributes import Attribute, Kind
from casuist.vocabulary.display import format_source, format_unit, format_value, use_display_units

MAX_ROWS = 100
"""The limit for the diagnostics, and for a page's rows that need review."""
MAX_PAGE_RECORDS = 500
MAX_WORKBOOK_RECORDS = 10_000
_MAX_WORKBOOK_REVIEW_ROWS = 2_000


class RunReport:
    """Accumulates from each batch only the data that the report shows."""

    def __init__(
        self,
        domain: Domain,
        summary: Summary,
        constants: Mapping[str, Any],
        *,
        has_plan: bool,
        is_workbook: bool,
    ) -> None:
        """`summary` must already include each batch that is passed to `add_batch`."""
        self._domain, self._summary, self._constants = domain, summary, constants
        self._is_workbook, self._source = is_workbook, ""
        record_limit = MAX_WORKBOOK_RECORDS if is_workbook else MAX_PAGE_RECORDS
        self._records = RecordList(record_limit, has_plan=has_plan)
        self._review = ReviewList(_MAX_WORKBOOK_REVIEW_ROWS if is_workbook else MAX_ROWS)
        self._map = MapBuilder()
        self._shape_names: list[pl.Series] = []
        self._outcomes: defaultdict[str, list[pl.Series]] = defaultdict(list)
        self._clauses: Counter[tuple[str, str]] = Counter()
        self._caveats: Counter[Hashable] = Counter()

    def add_batch(self, batch: Batch) -> None:
        table, results = batch.table, batch.cycle_result.decisions
        self._source = table.path.name if table.path else ""
        if table.geometry is not None and not self._is_workbook:
            self._map.add_batch(table.geometry, *batch.get_outcome_titles())
            self._shape_names.append(_label_shapes(batch))
        self._records.add_batch(batch)
        with use_display_units(self._summary.units.get_unit):
            self._review.add_batch(batch)
        for name, result in results.items():
            if result.skipped.all():
                continue
            if (outcome := result.rules.decision.outcome).kind is Kind.NUMBER:
                self._outcomes[name].append(pl.Series(result.outcome.data))
            elif result is not batch.cycle_result.primary:
                self._outcomes[name].append(read_labels(batch, outcome))
        traces = [result.justification for result in results.values()]
        clauses: RowAnnotations[tuple[str, str]] = RowAnnotations(len(table))
        for trace in traces:
            clauses.extend(trace.rules, _cite_rule)
        self._clauses += _count_rows([clauses])
        self._caveats += _count_rows([trace.caveats for trace in traces])

    def write(self, path: Path, plan: Plan | None) -> None:
        with use_display_units(self._summary.units.get_unit):
            content = self._build_content(plan)
        if self._is_workbook:
            from casuist.reports.run_workbook import render_workbook

            path.write_bytes(render_workbook(content))
        else:
            page = render_page("run.html", content=content, map=self._build_map(plan))
            path.write_text(page, encoding="utf-8")

    def _build_content(self, plan: Plan | None) -> RunContent:
        domain, summary = self._domain, self._summary
        records, printed_column_count = self._records.tabulate(summary, plan)
        subtotals = None
        if summary.group_by is not None:
            subtotals = run_figures.tabulate_groups(summary, plan, by_outcome=True)
        assumptions = self._list_caveats(is_builtin=False)
        appendices = [
            self._review.tabulate(),
            self._tabulate_checklist(),
            ReportTable(_("Assumptions"), [_("Assumption"), _("Records")], assumptions),
            self._tabulate_clauses(),
        ]
        title = (
            _("{name}: work plan", name=domain.title)
            if plan
            else _("{name}: advice report", name=domain.title)
        )
        return RunContent(
            title=title,
            details=list(self._list_details()),
            headline=run_figures.summarize_plan(plan) if plan else "",
            key_figures=self._list_key_figures(plan),
            sections=[section for section in self._list_sections(plan) if section.table.rows],
            notes=list(self._list_notes()),
            records=records,
            printed_column_count=printed_column_count,
            subtotals=subtotals,
            appendices=[table for table in appendices if table.rows],
        )

    def _tabulate_clauses(self) -> ReportTable:
        clauses = sorted(self._clauses, key=lambda clause: list(map(get_natural_key, clause)))
        header = [_("Clause"), _("Provision"), _("Records assessed")]
        rows = [(*clause, self._clauses[clause]) for clause in clauses]
        return ReportTable(_("Clauses cited"), header, rows)

    def _list_details(self) -> Iterator[tuple[str, str]]:
        vocabulary = self._domain.vocabulary
        yield _("Input table"), self._source
        yield _("Report date"), date.today().isoformat()
        constants = [
            _("{label}: {text}", label=attribute.title, text=format_value(attribute, column.at(0)))
            for name, column in parse_constants(self._constants, vocabulary).items()
            for attribute in [vocabulary.attributes[name]]
        ]
        if constants:
            yield _("Used for blanks"), join_clauses(constants)
        if unit_costs := self._summary.unit_costs:
            outcome = next(iter(vocabulary.decisions.values())).outcome
            yield _("Unit costs"), _describe_unit_costs(unit_costs, outcome)

    def _list_key_figures(self, plan: Plan | None) -> list[tuple[str, float]]:
        summary, units = self._summary, self._summary.units
        figures: list[tuple[str, float]] = [(_("All records"), summary.total().rows)]
        if plan:
            selected = plan.rows.filter("selected")
            figures += [(_("Requiring work"), plan.competing.rows), (_("Selected"), len(selected))]
            for column, measure in plan.measures.items():
                amount = units.convert_amounts(measure, float(selected[column].sum()))
                figures.append((run_figures.format_work_heading(measure, units, plan), amount))
            return figures
        leads = run_figures.list_lead_decisions(self._domain, summary)
        if self._domain.knowledge.file.decisions[leads[0]].no_action:
            figures.append((_("Requiring work"), self._records.work_count))
        counts = summary.row_statuses
        return figures + [
            (status.word.capitalize(), counts[status]) for status in Status if counts[status]
        ]

    def _list_sections(self, plan: Plan | None) -> Iterator[ReportSection]:
        domain, summary = self._domain, self._summary
        decisions, leads = (
            domain.vocabulary.decisions,
            run_figures.list_lead_decisions(domain, summary),
        )
        is_categorical = any(decisions[name].outcome.kind is not Kind.NUMBER for name in leads)
        size_offset = int(summary.is_sized)
        if plan:
            chart_column = 1 + size_offset if is_categorical and plan.selected.rows else None
            yield ReportSection(run_figures.tabulate_plan(domain, plan), chart_column)
        table = run_figures.tabulate_outcomes(domain, summary)
        is_charted = is_categorical and not (plan and plan.selected.rows)
        statuses = run_figures.tabulate_decision_statuses(domain, summary)
        legend = _describe_statuses(summary)
        # For a number, `table` has one row, which `statuses` has too.
        if is_categorical or not statuses.rows or summary.get_measures():
            chart_column = 1 + len(summary.by_status) + size_offset if is_charted else None
            yield ReportSection(replace(table, notes=[*table.notes, legend]), chart_column)
            yield ReportSection(statuses)
        else:
            skipped_notes = run_figures.list_skipped_notes(domain, summary)
            yield ReportSection(replace(statuses, notes=[*skipped_notes, legend]))
        for name in filter(self._outcomes.__contains__, decisions):
            outcome, values = decisions[name].outcome, pl.concat(self._outcomes[name])
            if outcome.kind is Kind.NUMBER:
                yield create_histogram(outcome, values.to_numpy(), summary.units)
            elif leads != [name]:
                yield count_outcomes(outcome, values)

    def _list_notes(self) -> Iterator[str]:
        domain = self._domain
        if self._summary.decision_title:
            yield _("A row counts under the worst status among its decisions.")
        if caveats := self._list_caveats(is_builtin=True):
            texts = (
                append_remark(text, _("records affected: {count}", count=n)) for text, n in caveats
            )
            yield _("Some advice rests on: {names}.", names=join_words(texts))
        if self._list_caveats(is_builtin=False):
            yield _("Some advice rests on assumed facts, which are listed under Assumptions.")
        yield from map(_describe_notice, [*domain.notices, *self._summary.notices][:MAX_ROWS])
        if domain.notice:
            yield domain.notice

    def _list_caveats(self, *, is_builtin: bool) -> list[tuple[str, int]]:
        """Return the row counts of the `Caveat` members, or of the assumptions, largest first."""
        counts = [
            (format_caveat(key), count)
            for key, count in self._caveats.items()
            if isinstance(key, Caveat) == is_builtin
        ]
        return sorted(counts, key=lambda item: (-item[1], item[0]))

    def _tabulate_checklist(self) -> ReportTable:
        table = run_figures.tabulate_checklist(self._domain, self._summary)
        terms = (
            run_figures.get_term(self._domain, name) for name, _extent in self._summary.checklist
        )
        rows = [
            [*row, f"{term.question} {term.help}".strip() if isinstance(term, Attribute) else ""]
            for row, term in zip(table.rows, terms, strict=True)
        ]
        header = [_("Facts to check"), *table.header[1:], _("How to check")]
        return ReportTable(_("Field checklist"), header, rows)

    def _build_map(self, plan: Plan | None) -> Map | None:
        if not self._shape_names:
            return None
        name = run_figures.list_lead_decisions(self._domain, self._summary)[0]
        decision = self._domain.knowledge.file.decisions[name]
        outcome = self._domain.vocabulary.decisions[name].outcome
        no_action = [value.title for value in outcome.values if value.name in decision.no_action]
        selected = None if plan is None else plan.rows["selected"].to_numpy()
        names = pl.concat(self._shape_names)
        return self._map.build_map(self._summary.outcomes, no_action, names, selected)


def _label_shapes(batch: Batch) -> pl.Series:
    """Return each row's record name followed by its line number."""
    before, _mark, after = _("row {row}", row="\0").partition("\0")
    lines = before + pl.Series(batch.table.get_lines()).cast(pl.String) + after
    _name, opening, closing = append_remark("\0", "\0").split("\0")
    return (name_records(batch)[1] + opening + lines + closing).fill_null(lines)


def _cite_rule(rule: Rule) -> tuple[str, str]:
    """Return the clause and the title of `rule`. A rule's name is never shown."""
    title = get_rule_title(rule) if rule.title else _("(untitled rule)")
    return format_source(rule.source, rule.unverified), title


def _describe_statuses(summary: Summary) -> str:
    meanings = {
        Status.FIRM: _("the rules or the precedents settle it"),
        Status.CONTESTED: _("the evidence is divided"),
        Status.PROVISIONAL: _("a missing fact could change it"),
        Status.UNDECIDED: _("a person must decide"),
        Status.INVALID: _("the input has an error"),
    }
    statuses = summary.by_status + summary.row_statuses
    return join_clauses(
        _("{label}: {text}", label=s.word, text=meanings[s]) for s in Status if s in statuses
    )


def _describe_unit_costs(unit_costs: UnitCosts, outcome: Attribute) -> str:
    titles = {value.name: value.title for value in outcome.values}
    titles[OTHER_OUTCOMES] = _("others") if len(unit_costs.by_outcome) > 1 else _("all outcomes")
    texts = []
    for name, title in titles.items():
        if cost := unit_costs.by_outcome.get(name):
            per = _("record") if cost.quantity is None else format_unit(cost.per)
            if cost.quantity and cost.per in cost.quantity.spellings:
                per = cost.quantity.title
            texts.append(
                f"{title} {format_amount(cost.amount)} {cost.currency}".rstrip() + f"/{per}"
            )
    return join_clauses(texts)


def _describe_notice(notice: Problem) -> str:
    """Locate `notice` by file name alone, since a report is passed to other people."""
    text = append_remark(notice.message, notice.hint)
    if (location := notice.place) is None:
        return text
    line = _("row {row}", row=location.line) if location.line else ""
    return _("{label}: {text}", label=join_phrases([location.file.name, line]), text=text)


def _count_rows(by_decision: Sequence[RowAnnotations[Key]]) -> Counter[Key]:
    """Return, for each key, the number of rows that have it in any decision."""
    annotations = RowAnnotations.concatenate(by_decision)
    extents = Extent.from_annotations(annotations, np.zeros(annotations.size))
    return Counter({key: extent.rows for key, extent in extents.items()})
