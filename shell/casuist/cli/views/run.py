"""Messages before and after deciding a table, all on standard error."""

from casuist.batch.batches import Batch
from casuist.cli.printing import make_table, print_problems, print_text
from casuist.decision_cycle.status import Status
from casuist.domain.facade import Domain
from casuist.i18n import _
from casuist.reports.batch_run import BatchRun, describe_columns
from casuist.reports.run_figures import tabulate_checklist
from casuist.reports.table import ReportTable

_MAX_NAMES = 40
_MAX_ROWS = 100
_MAX_FACTS = 8


def print_columns(batch: Batch) -> None:
    for message in describe_columns(batch, _MAX_NAMES):
        print_text(message, errors=True)


def print_run(domain: Domain, run: BatchRun) -> None:
    summary = run.summary
    print_problems(list(summary.notices))
    for table in run.tables:
        _print_table(table, _MAX_ROWS)
    _print_table(tabulate_checklist(domain, summary), _MAX_FACTS)
    if run.headline:
        print_text(run.headline, "bold", errors=True)
    totals = summary.row_statuses
    written = _(
        "{rows} rows written to {file}: {undecided} undecided, {invalid} invalid.",
        rows=totals.total(),
        file=run.output,
        undecided=totals[Status.UNDECIDED],
        invalid=totals[Status.INVALID],
    )
    print_text(written, "bold", errors=True)
    if summary.decision_title:
        print_text(_("A row counts under the worst status among its decisions."), errors=True)
    if run.report is not None:
        print_text(_("The report is in {file}.", file=run.report), errors=True)
    if run.field_sheet is not None:
        count = run.field_sheet_record_count
        message = _(
            "The field sheet is in {file}; records: {count}.", file=run.field_sheet, count=count
        )
        print_text(message, errors=True)
    if domain.notice:
        print_text(domain.notice, "dim", errors=True)


def _print_table(table: ReportTable, limit: int) -> None:
    if not table.rows:
        return
    print_text(table.title, "bold", errors=True)
    print_text(make_table(table.header, table.format_rows(limit)), errors=True)
    if (omitted_count := len(table.rows) - limit) > 0:
        print_text(_("and {count} more", count=omitted_count), errors=True)
    for line in (*table.notes, ""):
        print_text(line, errors=True)
