"""Decides a whole table from an input file into an output file and a report."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from casuist.batch.absent_inputs import list_relevant_absent
from casuist.batch.added_columns import AddedColumns
from casuist.batch.batches import Batch, decide_batches, estimate_row_count
from casuist.batch.constants import parse_constants
from casuist.batch.plan import Plan, Planner
from casuist.batch.rows_for_review import ReviewQueue
from casuist.batch.summary import Summary
from casuist.decision_cycle.status import Status
from casuist.diagnostics import Place, create_error
from casuist.domain.facade import Domain
from casuist.i18n import _, current_language
from casuist.identifiers import listing
from casuist.reports import run_figures
from casuist.reports.table import ReportTable
from casuist.storage.files import check_not_input, write_atomically
from casuist.tables.writing import TableWriter

if TYPE_CHECKING:
    from casuist.reports.run import RunReport

REPORT_FORMATS = (".html", ".htm", ".xlsx")
_MAX_LISTED_NAMES = 6


@dataclass
class BatchRun:
    """One run of `casuist decide`: its options, its progress, and then its results.

    A front end calls `run` in a worker thread. Another thread may read `done` and `total`, and
    set `stop`. `dataclasses.replace` returns a new run with the same options.
    """

    table: Path
    output: Path | None
    """Without it, the table is decided and summarized, but not written."""
    column_map: Path | None = None
    _keywords: KW_ONLY
    encoding: str | None = None
    sheet: str | None = None
    constants: Mapping[str, Any] = field(default_factory=dict)
    values: Sequence[str] = ()
    budgets: Sequence[str] = ()
    unit_costs: Mapping[str, Any] = field(default_factory=dict)
    priority: str | None = None
    group_by: str | None = None
    report: Path | None = None
    field_sheet: Path | None = None
    collects_reviews: bool = True
    """Whether the rows that need review are kept in memory, in `review`."""

    stop: bool = field(default=False, init=False)
    done: int = field(default=0, init=False)
    total: int = field(default=0, init=False)
    is_finishing: bool = field(default=False, init=False)
    """Whether every row is decided, so that only ranking and writing remain."""
    summary: Summary = field(default_factory=Summary, init=False, repr=False)
    plan: Plan | None = field(default=None, init=False)
    headline: str = field(default="", init=False)
    """What the plan selected, in one sentence. Empty without budgets."""
    tables: list[ReportTable] = field(default_factory=list, init=False, repr=False)
    """Totals by outcome, by decision, of the plan and by group, as far as they apply."""
    notes: list[str] = field(default_factory=list, init=False)
    skipped_notes: list[str] = field(default_factory=list, init=False)
    """Which decisions were not assessed, and why. The first of `tables` has them as notes."""
    field_sheet_record_count: int = field(default=0, init=False)
    review: ReviewQueue = field(init=False, repr=False, compare=False)
    """Set by `run`; empty without `collects_reviews`."""

    def validate(self, domain: Domain) -> None:
        """Raise `CasuistError` for an invalid option, without reading the table."""
        self._prepare(domain)

    def run(self, domain: Domain, on_batch: Callable[[Batch], None] | None = None) -> None:
        """Write `output` and `report`. `on_batch` is called after `done` has been advanced."""
        added_columns, planner, writer = self._prepare(domain)
        self.summary = (
            planner.summary
            if planner
            else Summary.create(domain.knowledge, added_columns.unit_costs, self.group_by or None)
        )
        self.summary.units.add_constants(self.constants, domain.vocabulary)
        self.done = self.total = 0
        self.is_finishing = False
        self.review = ReviewQueue(domain.store, has_plan=bool(self.budgets))
        report = self._create_report(domain)
        batches = domain.batches(
            self.table,
            column_map=self.column_map,
            encoding=self.encoding,
            sheet=self.sheet,
            constants=self.constants,
        )
        labels = current_language() != "en"
        with ExitStack() as files:
            # Entered first, so replaced last: if writing the table fails, the old report is kept.
            report_path = self.report and files.enter_context(write_atomically(self.report))
            if writer:
                files.enter_context(writer)
            for batch, frame in decide_batches(batches, labels=labels, added=added_columns):
                if planner:
                    planner.add(batch, frame)
                else:
                    self.summary.add(batch)
                    if writer:
                        writer.write(frame, like=batch.table)
                if report:
                    report.add_batch(batch)
                self._record_batch(batch, on_batch)
            self.is_finishing = True
            self.plan = planner.finish() if planner else None
            if self.collects_reviews or self.field_sheet:
                self.review.finish(self.plan)
            if self.field_sheet:
                from casuist.reports.field_sheets.writing import write_field_sheet

                self.field_sheet_record_count = write_field_sheet(self.review, self.field_sheet)
            if writer and self.plan:
                for frame, source_table in self.plan.iter_parts():
                    writer.write(frame, like=source_table)
            if report and report_path:
                report.write(report_path, self.plan)
        self.notes[:0] = map(str, (*domain.notices, *self.summary.notices))
        self.headline = run_figures.summarize_plan(self.plan) if self.plan else ""
        self.skipped_notes = run_figures.list_skipped_notes(domain, self.summary)
        self.tables = run_figures.tabulate_run(domain, self.summary, self.plan)

    @property
    def statuses(self) -> Counter[Status]:
        """Row counts by the worst status among each row's decisions."""
        return Counter({s: count for s in Status if (count := self.summary.row_statuses[s])})

    @property
    def outcomes(self) -> dict[str, int]:
        """Row counts by the title of the first decision's outcome."""
        return {title: self.summary.total(title).rows for title in self.summary.outcomes if title}

    @property
    def waiting(self) -> int:
        """The number of rows that need review."""
        return len(self.review) if self.done else 0

    def row(self, position: int) -> dict[str, Any]:
        """Return the fields of `review.get_row`, with its name also as `first`."""
        row = self.review.get_row(position)
        return row._asdict() | {"first": row.name}

    def answers(self, position: int) -> dict[str, Any]:
        """Return a review row's valid cells, in the format that `consult` accepts."""
        return self.review.get_values(position)

    def _prepare(self, domain: Domain) -> tuple[AddedColumns, Planner | None, TableWriter | None]:
        knowledge = domain.knowledge
        self.budgets = self.budgets or knowledge.file.plan.budget
        if self.priority is not None and not self.budgets:
            raise create_error(_("--priority needs --budget"))
        knowledge.require_decision()
        parse_constants(self.constants, domain.vocabulary)
        added = AddedColumns.parse(knowledge, self.values, self.unit_costs)
        planner = None
        if self.budgets:
            group_by = self.group_by or None
            planner = Planner(knowledge, self.budgets, self.priority, added.unit_costs, group_by)
        if self.report:
            self._check_report_path(self.report)
        writer = TableWriter(self.output, source=self.table) if self.output else None
        if self.field_sheet:
            self._check_field_sheet_path(self.field_sheet, domain)
        return added, planner, writer

    def _check_report_path(self, path: Path) -> None:
        if path.suffix.lower() not in REPORT_FORMATS:
            raise create_error(_("this report is written as .html or .xlsx"), Place(path))
        if self.output and str(path.resolve()).casefold() == str(self.output.resolve()).casefold():
            raise create_error(_("the report and the output need different names"), Place(path))
        if path.exists() and self.table.exists():
            check_not_input(path, self.table)

    def _check_field_sheet_path(self, path: Path, domain: Domain) -> None:
        from casuist.reports.field_sheets.writing import check_field_sheet_path

        check_field_sheet_path(path, domain.store)
        others = (str(other.resolve()).casefold() for other in (self.output, self.report) if other)
        if str(path.resolve()).casefold() in others:
            raise create_error(_("the field sheet needs a name of its own"), Place(path))

    def _create_report(self, domain: Domain) -> "RunReport | None":
        if self.report is None:
            return None
        from casuist.reports.run import RunReport

        return RunReport(
            domain,
            self.summary,
            self.constants,
            has_plan=bool(self.budgets),
            is_workbook=self.report.suffix.lower() == ".xlsx",
        )

    def _record_batch(self, batch: Batch, on_batch: Callable[[Batch], None] | None) -> None:
        if not self.done:
            self.notes = describe_columns(batch, _MAX_LISTED_NAMES)
        if self.collects_reviews or self.field_sheet:
            self.review.add_batch(batch)
        self.done += len(batch.table)
        self.total = max(self.total or estimate_row_count(batch.table), self.done)
        if on_batch:
            on_batch(batch)
        if self.stop:
            raise create_error(_("stopped; nothing was written"))


def describe_columns(batch: Batch, limit: int) -> list[str]:
    """Return the unmatched columns, absent attributes and assumed units, `limit` of each."""
    messages = []
    if unmatched := listing(batch.reading.unmatched, limit):
        messages.append(_("Columns not matched, and only copied: {names}", names=unmatched))
    relevant = list_relevant_absent(batch.knowledge, batch.reading.absent)
    if absent := listing((a.title for a in relevant), limit):
        messages.append(_("Attributes absent, and taken as unknown: {names}", names=absent))
    if units := listing(
        (f"{h} ({unit})" for h, unit in batch.reading.assumed_units.items()), limit
    ):
        messages.append(_("Numbers with no unit were read as: {names}", names=units))
    return messages
