"""casuist decide"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import casuist
from casuist.cli.options import DomainName, Encoding, MapPath, Sheet, TablePath, described
from casuist.i18n import _

if TYPE_CHECKING:
    from casuist.batch.batches import Batch


@described(_("Decide every row of a table."))
def decide(
    context: typer.Context,
    name: DomainName,
    table: TablePath,
    output: Annotated[
        Path,
        typer.Option(
            "-o",
            "--output",
            metavar="OUT",
            help=_("The output file; its extension sets the format."),
        ),
    ],
    column_map: MapPath = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    budget: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=AMOUNT",
            help=_("Rank the work and select within this, as in area=3000. May be repeated."),
        ),
    ] = None,
    priority: Annotated[
        str | None,
        typer.Option(metavar="FORMULA", help=_("With --budget: rank by this, highest first.")),
    ] = None,
    unit_cost: Annotated[
        list[str] | None,
        typer.Option(
            metavar="OUTCOME=PRICE",
            help=_("What an outcome costs, as in thinning=300元/亩. May be repeated."),
        ),
    ] = None,
    constants: Annotated[
        list[str] | None,
        typer.Option(
            "--set",
            metavar="NAME=VALUE",
            help=_("Fill this attribute's blanks in every row. May be repeated."),
        ),
    ] = None,
    values: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME,...|all", help=_("Add derived values and model scores as columns.")
        ),
    ] = None,
    group_by: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help=_("Add subtotals to the summary and the report.")),
    ] = None,
    report: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help=_("Also write a report, as .xlsx or .html.")),
    ] = None,
    field_sheet: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help=_("Also write the questions to take to the field, as .xlsx or .html."),
        ),
    ] = None,
) -> None:
    from casuist.cli.assignments import parse_assignments
    from casuist.cli.printing import show_progress
    from casuist.cli.views.run import print_columns, print_run
    from casuist.reports.batch_run import BatchRun

    domain = casuist.load(name, context.obj)
    run = BatchRun(
        table,
        output,
        column_map,
        encoding=encoding,
        sheet=sheet,
        constants=parse_assignments(constants or [], domain.vocabulary),
        values=values or (),
        budgets=budget or (),
        unit_costs=parse_assignments(unit_cost or []),
        priority=priority,
        group_by=group_by,
        report=report,
        field_sheet=field_sheet,
        collects_reviews=False,
    )

    def on_batch(batch: "Batch") -> None:
        if run.done == len(batch.table):
            print_columns(batch)
        progress(run.done / max(run.total, 1))

    with show_progress(_("Deciding")) as progress:
        run.run(domain, on_batch)
    print_run(domain, run)
