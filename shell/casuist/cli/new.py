"""casuist new"""

from pathlib import Path
from typing import Annotated

import typer

import casuist
from casuist.cli.options import Encoding, Sheet, described
from casuist.diagnostics import create_error
from casuist.i18n import _


@described(_("Make a domain from past decisions or a DMN model, or copy one."))
def new(
    context: typer.Context,
    name: Annotated[str, typer.Argument(metavar="NAME", help=_("The name of the new domain."))],
    source: Annotated[
        Path | None,
        typer.Option(
            "--from", metavar="TABLE", help=_("Past decisions, one to a row, or a .dmn file.")
        ),
    ] = None,
    outcome: Annotated[
        str | None,
        typer.Option(
            metavar="COLUMN",
            help=_("The column with what was decided. Without it, cases are only retrieved."),
        ),
    ] = None,
    ignore: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help=_("A column to leave out. May be repeated.")),
    ] = None,
    key: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN", help=_("A column that identifies a record. May be repeated.")
        ),
    ] = None,
    model: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COMPONENT",
            help=_("A component to train as the learned score, such as ga-bp. May be repeated."),
        ),
    ] = None,
    like: Annotated[str | None, typer.Option(metavar="DOMAIN", help=_("A domain to copy."))] = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
) -> None:
    from casuist.authoring.dmn.importing import import_dmn
    from casuist.cli.printing import print_problems, print_text, show_progress
    from casuist.cli.views.blocks import print_blocks
    from casuist.summaries.learning import describe_creation, describe_new_domain

    if key and (source is None or outcome is None):
        raise create_error(_("a record key needs an outcome column"))
    if model and (source is None or outcome is None):
        raise create_error(_("--model needs --from TABLE and --outcome"))
    if like is not None and source is None:
        if outcome is not None or ignore:
            raise create_error(_("--outcome and --ignore are for tables, not for a copy"))
        domain = casuist.copy(name, like, context.obj)
    elif like is not None or source is None:
        raise create_error(_("give either --from TABLE or --like DOMAIN"))
    elif source.suffix.lower() in (".dmn", ".xml"):
        if outcome is not None or ignore:
            raise create_error(_("--outcome and --ignore are for tables, not for DMN models"))
        result = import_dmn(name, source, context.obj)
        domain = result.domain
        print_problems(result.findings, errors=False)
    else:
        with show_progress(_("Learning")) as progress:
            result = casuist.create(
                name,
                source,
                outcome,
                ignore or (),
                context.obj,
                encoding=encoding,
                sheet=sheet,
                model=model or (),
                key=key or (),
                progress=progress,
            )
        domain = result.domain
        print_blocks(describe_creation(result))

    knowledge = domain.knowledge
    print_blocks([describe_new_domain(domain)])
    print_text(_("Its vocabulary is in {file}", file=knowledge.directories.domain_file))
    if not domain.vocabulary.decisions:
        attributes = domain.vocabulary.attributes.values()
        if names := ", ".join(attribute.name for attribute in attributes if not attribute.asked):
            print_text(_("Shown, but not compared: {names}", names=names))
        print_text(_("It is for retrieval only. For advice, name a column with --outcome."))
        print_text(_("Try: casuist retrieve {name} NAME=VALUE", name=name))
        return
    print_text(_("Its rules go in {folder}", folder=knowledge.directories.rules))
    print_text(_("Try: casuist consult {name}", name=name))
