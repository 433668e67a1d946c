"""casuist cases"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

import casuist
from casuist.cli.assignments import parse_assignments
from casuist.cli.options import (
    OUTPUT,
    DomainName,
    Encoding,
    Limit,
    MapPath,
    Sheet,
    TablePath,
    described,
)
from casuist.diagnostics import CasuistError, Problem, create_error
from casuist.i18n import _
from casuist.identifiers import EQUALS

CaseId = Annotated[str, typer.Argument(metavar="CASE", help=_("The id of a case."))]
Changes = Annotated[
    list[str] | None,
    typer.Argument(metavar="NAME=VALUE...", help=_("New values; NAME= removes one.")),
]
Reason = Annotated[str, typer.Option(metavar="TEXT", help=_("The reason to record."))]
Author = Annotated[
    str | None,
    typer.Option(metavar="NAME", help=_("The author to record. Default: your account name.")),
]
Anyway = Annotated[
    bool, typer.Option("--anyway", help=_("Record it even if it conflicts with a case or a guard."))
]

_MAX_COLUMNS = 4


@described(_("Add the rows of a table to the cases. Those that are there already are skipped."))
def import_cases(
    context: typer.Context,
    name: DomainName,
    table: TablePath,
    column_map: MapPath = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    revise: Annotated[
        bool, typer.Option("--revise", help=_("Let a row replace the case with its case_id."))
    ] = False,
    extend: Annotated[
        bool, typer.Option("--extend", help=_("Add unknown columns and values to domain.yaml."))
    ] = False,
    ignore: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help=_("A column that --extend leaves out. Repeatable.")),
    ] = None,
    inventory: Annotated[
        Path | None,
        typer.Option(
            metavar="TABLE", help=_("All records from which the treated ones were chosen.")
        ),
    ] = None,
    replace_inventory: Annotated[
        bool, typer.Option("--replace-inventory", help=_("Discard the earlier inventory records."))
    ] = False,
    no_learn: Annotated[
        bool, typer.Option("--no-learn", help=_("Do not learn, even if it is due."))
    ] = False,
    reason: Reason = "",
    author: Author = None,
) -> None:
    from casuist.cli.printing import print_problems, show_progress
    from casuist.cli.views.blocks import print_blocks
    from casuist.summaries.importing import describe_import

    domain = casuist.load(name, context.obj)
    with show_progress(_("Importing")) as progress:
        result = domain.cases.import_table(
            table,
            column_map=column_map,
            encoding=encoding,
            sheet=sheet,
            revise=revise,
            extend=extend,
            ignore=ignore or (),
            inventory=inventory,
            replace_inventory=replace_inventory,
            learn=not no_learn,
            progress=progress,
            reason=reason,
            author=author,
        )
    print_problems(result.notices)
    print_blocks(describe_import(domain, result, extend=extend))
    if result.added or result.revised or inventory:
        _print_logbook_path(domain)


@described(_("List the cases in force, and those that a person must settle."))
def list_cases(
    context: typer.Context,
    name: DomainName,
    limit: Limit = 30,
    disputed: Annotated[
        bool, typer.Option("--disputed", help=_("Only cases with conflicting changes."))
    ] = False,
) -> None:
    from casuist.case_base.cases import CASE_MARK
    from casuist.cli.printing import make_table, print_text
    from casuist.cli.views.case import print_dispute
    from casuist.vocabulary.display import format_value

    domain = casuist.load(name, context.obj)
    cases, disputes = domain.knowledge.cases, domain.cases.disputes()
    if disputed:
        for case, versions in disputes.items():
            print_dispute(domain, case, versions)
    elif len(cases):
        attributes = [item.outcome for item in domain.vocabulary.decisions.values()]
        populated = (
            a for a in domain.vocabulary.attributes.values() if a.name in cases.facts.columns
        )
        attributes += list(populated)[:_MAX_COLUMNS]
        columns = [(item, cases.facts.column(item)) for item in (*attributes, CASE_MARK)]
        rows = (
            [
                cases.ids[row],
                *(format_value(a, c.at(row)) if c.known[row] else "" for a, c in columns),
            ]
            for row in range(len(cases))[: limit or None]
        )
        header = [_("Case"), *(item.title for item in attributes), ""]
        print_text(make_table(header, rows, left=len(header)))
    print_text(
        _("Cases in force: {count}; in dispute: {open}.", count=len(cases), open=len(disputes))
    )
    if not disputed and (disputes or 0 < limit < len(cases)):
        print_text(_("--limit 0 shows all, and --disputed those in dispute."), "dim")


@described(_("Write the cases in force to a table, with their ids."))
def export_cases(context: typer.Context, name: DomainName, output: Annotated[Path, OUTPUT]) -> None:
    from casuist.cli.printing import print_text

    cases = casuist.load(name, context.obj).cases
    cases.export(output)
    print_text(_("Cases written to {file}: {count}", count=len(cases), file=output))


@described(_("Show one case, with its history."))
def show_case(context: typer.Context, name: DomainName, case: CaseId) -> None:
    from casuist.cli.views.case import print_case, print_dispute

    domain = casuist.load(name, context.obj)
    print_case(current := domain.cases.get(case), domain.cases.history(case))
    if versions := domain.cases.disputes().get(current.id):
        print_dispute(domain, current.id, versions)


@described(_("Change a case, restore a withdrawn one, or settle one that is in dispute."))
def revise_case(
    context: typer.Context,
    name: DomainName,
    case: CaseId,
    changes: Changes = None,
    keep: Annotated[
        int | None, typer.Option(metavar="N", min=1, help=_("Keep this version of a dispute."))
    ] = None,
    anyway: Anyway = False,
    reason: Reason = "",
    author: Author = None,
) -> None:
    domain = casuist.load(name, context.obj)
    values = parse_assignments(changes or [], domain.vocabulary)
    if values and keep:
        raise create_error(_("give either new values or --keep, not both"))
    if not (values or keep or domain.cases.get(case).withdrawn):
        raise create_error(_("give the new values as NAME=VALUE, or --keep N to settle a dispute"))
    with _suggest_anyway():
        if keep:
            domain.cases.settle(case, keep - 1, reason=reason, author=author)
        else:
            domain.cases.revise(case, values, reason=reason, author=author, anyway=anyway)
    _print_logbook_path(domain)


@described(_("Take a case out of use. Its history is kept."))
def withdraw_case(
    context: typer.Context,
    name: DomainName,
    case: CaseId,
    reason: Reason = "",
    author: Author = None,
) -> None:
    domain = casuist.load(name, context.obj)
    domain.cases.withdraw(case, reason=reason, author=author)
    _print_logbook_path(domain)


@described(_("Record a case's actual outcome, which then votes instead of the advice."))
def record_outcome(
    context: typer.Context,
    name: DomainName,
    case: CaseId,
    outcome: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="OUTCOME [NAME=VALUE...]",
            help=_("What proved right; parameters and further decisions go by name."),
        ),
    ] = None,
    ended: Annotated[
        str | None,
        typer.Option(metavar="good|bad", help=_("A case that ended badly warns, and has no vote.")),
    ] = None,
    anyway: Anyway = False,
    reason: Reason = "",
    author: Author = None,
) -> None:
    domain, arguments = casuist.load(name, context.obj), list(outcome or [])
    domain.knowledge.require_decision()
    primary = next(iter(domain.vocabulary.decisions.values())).outcome
    # An outcome such as <=50K has an equals sign of its own.
    if arguments and (primary.value_names.get(arguments[0]) or not EQUALS.search(arguments[0])):
        arguments[0] = f"{primary.name}={arguments[0]}"
    actual = parse_assignments(arguments, domain.vocabulary) or None
    with _suggest_anyway():
        domain.cases.record_outcome(
            case, actual, ending=ended, reason=reason, author=author, anyway=anyway
        )
    _print_logbook_path(domain)


@described(_("Stop using the made-up sample cases."))
def retire_samples(context: typer.Context, name: DomainName, author: Author = None) -> None:
    from casuist.cli.printing import print_text

    domain = casuist.load(name, context.obj)
    count = domain.cases.retire_samples(author=author)
    print_text(_("Sample cases retired: {count}", count=count))
    if count:
        _print_logbook_path(domain)


@contextmanager
def _suggest_anyway() -> Iterator[None]:
    try:
        yield
    except casuist.Objected as error:
        hint = _("if it is right all the same, add --anyway")
        raise CasuistError(*error.problems, Problem(_("nothing was changed"), hint=hint)) from None


def _print_logbook_path(domain: "casuist.Domain") -> None:
    from casuist.cli.printing import print_text

    print_text(_("Recorded in {file}", file=domain.logbook.path))
