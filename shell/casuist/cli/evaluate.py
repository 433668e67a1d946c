"""casuist evaluate"""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

import casuist
from casuist.cli.options import AsJson, DomainName, Encoding, Sheet, described
from casuist.i18n import _

_PAGE_WIDTH = 80


@described(_("Measure how often a domain is right about cases that it was not shown."))
def evaluate(
    context: typer.Context,
    name: DomainName,
    folds: Annotated[
        int, typer.Option(metavar="K", help=_("The number of cross-validation folds."))
    ] = 5,
    leave_one_out: Annotated[
        bool, typer.Option("--leave-one-out", help=_("Decide each case from all the others."))
    ] = False,
    group: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help=_("Hold out together the cases that share this.")),
    ] = None,
    by_time: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help=_("Decide later cases from earlier ones only.")),
    ] = None,
    blocks: Annotated[
        str | None,
        typer.Option(
            metavar="COLUMN", help=_("Hold out contiguous blocks of this, such as years.")
        ),
    ] = None,
    cases: Annotated[
        Path | None,
        typer.Option(metavar="TABLE", help=_("Past decisions to use in place of the domain's.")),
    ] = None,
    strategy: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help=_("A search to compare as well. May be repeated.")),
    ] = None,
    seed: Annotated[
        int, typer.Option(metavar="N", min=0, help=_("The random seed for splitting into folds."))
    ] = 0,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help=_("Also write a one-page report."))
    ] = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    as_json: AsJson = False,
) -> None:
    from casuist.cli.printing import console, print_json, print_text, show_progress
    from casuist.cli.views.blocks import print_blocks
    from casuist.reports.evaluation import render_evaluation
    from casuist.reports.page import check_report_path
    from casuist.storage.files import write_atomically
    from casuist.summaries.evaluation import describe_conclusions, describe_evaluation
    from casuist.tables.body import get_expected_spellings
    from casuist.tables.sources import as_table

    if report is not None:
        check_report_path(report)
    domain = casuist.load(name, context.obj)
    table = None
    if cases is not None:
        expected = get_expected_spellings(domain.vocabulary)
        table = as_table(cases, encoding=encoding, sheet=sheet, expected=expected)
    with ExitStack() as files, show_progress(_("Evaluating")) as progress:
        temporary_path = report and files.enter_context(write_atomically(report))
        evaluation = domain.evaluate(
            folds=folds,
            leave_one_out=leave_one_out,
            group=group,
            by_time=by_time,
            blocks=blocks,
            cases=table,
            strategies=strategy or (),
            seed=seed,
            progress=progress,
        )
        if temporary_path:
            temporary_path.write_text(render_evaluation(domain, evaluation), encoding="utf-8")
    if as_json:
        print_json(evaluation.as_json())
    else:
        width = console().width if console().is_terminal else _PAGE_WIDTH
        print_blocks(describe_evaluation(evaluation, domain, width))
        print_blocks(describe_conclusions(evaluation, domain))  # Last, to stay on the screen.
    if report is not None:
        print_text(_("Written to {file}", file=report), errors=True)
