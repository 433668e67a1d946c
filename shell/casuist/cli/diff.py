"""casuist diff"""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

import casuist
from casuist.cli.options import AsJson, DomainName, Encoding, MapPath, Sheet, described
from casuist.i18n import _


@described(_("Show how the advice differs between two versions of a domain."))
def diff(
    context: typer.Context,
    name: DomainName,
    old: Annotated[
        str | None,
        typer.Argument(
            metavar="[OLD]", help=_("A domain, a folder or a git revision; else the last commit.")
        ),
    ] = None,
    new: Annotated[
        str | None, typer.Argument(metavar="[NEW]", help=_("Like OLD. Default: the current files."))
    ] = None,
    table: Annotated[
        Path | None,
        typer.Option("--table", metavar="TABLE", help=_("Compare on these rows, not the cases.")),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="OUT", help=_("Write the rows that change.")),
    ] = None,
    column_map: MapPath = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    as_json: AsJson = False,
) -> None:
    from casuist.authoring.difference import compare_versions
    from casuist.authoring.versions import LAST_COMMIT, open_version
    from casuist.cli.printing import print_json
    from casuist.cli.views.diff import print_difference
    from casuist.tables.writing import TableWriter

    workspace = casuist.Workspace.find(context.obj)
    name = workspace.find_domain(name).name
    with ExitStack() as files:
        before = open_version(LAST_COMMIT if old is None else old, name, workspace, files)
        after = open_version(name if new is None else new, name, workspace, files)
        writer = output and files.enter_context(TableWriter(output, source=table))
        difference = compare_versions(
            before,
            after,
            table,
            keep_rows=bool(writer),
            column_map=column_map,
            encoding=encoding,
            sheet=sheet,
        )
        if writer:
            for frame in difference.frames:
                writer.write(frame)
    if as_json:
        print_json(difference.as_json())
    else:
        print_difference(difference, after.vocabulary)
