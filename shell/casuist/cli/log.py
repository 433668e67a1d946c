"""casuist log"""

from pathlib import Path
from typing import Annotated

import typer

import casuist
from casuist.cli.options import OUTPUT, AsJson, DomainName, Limit, described
from casuist.i18n import _


@described(_("List the recorded consultations, the latest first."))
def list_consultations(context: typer.Context, name: DomainName, limit: Limit = 30) -> None:
    from casuist.cli.printing import make_table, print_text
    from casuist.vocabulary.display import local_time

    records = casuist.load(name, context.obj).consultations()
    rows = []
    for record in records[: limit or None]:
        summary = record.rulings[0].summary if record.finished else _("unfinished")
        rows.append([record.id, local_time(record.time), record.author, summary, record.retained])
    if rows:
        header = [_("Consultation"), _("Time"), _("Author"), _("Advice"), _("Retained as a case")]
        print_text(make_table(header, rows, left=len(header)))
    print_text(_("Consultations shown: {shown} of {count}", shown=len(rows), count=len(records)))


@described(_("Show a consultation beside today's advice, or write its decision record."))
def show_consultation(
    context: typer.Context,
    name: DomainName,
    consultation: Annotated[
        str, typer.Argument(metavar="ID", help=_("An id from casuist log list."))
    ],
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="OUT", help=_("Write it as .html or .md.")),
    ] = None,
) -> None:
    from casuist.cli.printing import print_section, print_text
    from casuist.reports.consultation import tabulate_record

    domain = casuist.load(name, context.obj)
    record = domain.consultation(consultation)
    if output:
        casuist.save_decision_record(domain, record, output)
        print_text(_("The decision record is in {file}", file=output))
        return
    for section in tabulate_record(record):
        print_section(section)
    print_text("\n" + _("Today, with version {version}", version=domain.knowledge.version), "bold")
    for review in domain.compare(record):
        if review.now and review.then:
            change = _("changed") if review.changed else _("as recorded")
            print_text(f"{review.now.title}: {review.now.summary} ({change})")
        elif review.now:
            print_text(f"{review.now.title}: {review.now.summary}")
        elif review.then:
            print_text(_("{name} is no longer decided", name=review.then.title))


@described(_("Count how often advice was confirmed or overruled."))
def show_stats(context: typer.Context, name: DomainName, as_json: AsJson = False) -> None:
    from casuist.cli.printing import print_json
    from casuist.cli.views.blocks import print_blocks
    from casuist.summaries.log_stats import describe_log_stats

    stats = casuist.load(name, context.obj).compute_log_stats()
    if as_json:
        print_json(stats.as_json())
    else:
        print_blocks(describe_log_stats(stats))


@described(_("Write the recorded consultations to an .xlsx or .csv file."))
def export_log(context: typer.Context, name: DomainName, output: Annotated[Path, OUTPUT]) -> None:
    from casuist.cli.printing import print_text

    count = casuist.load(name, context.obj).export_log(output)
    print_text(_("Consultations written to {file}: {count}", file=output, count=count))
