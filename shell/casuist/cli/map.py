"""casuist map"""

from pathlib import Path
from typing import Annotated

import typer

import casuist
from casuist.cli.options import DomainName, Encoding, Sheet, TablePath, described
from casuist.diagnostics import Place, create_error
from casuist.i18n import _


@described(_("Draft the --map file for a table with its own columns, codes or units."))
def draft(
    context: typer.Context,
    name: DomainName,
    table: TablePath,
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="FILE", help=_("The file to write."))
    ],
    encoding: Encoding = None,
    sheet: Sheet = None,
) -> None:
    from casuist.cli.printing import print_text
    from casuist.storage.files import write_atomically

    if output.exists():  # Never overwrite a map that may have been edited.
        raise create_error(_("this file exists already"), Place(output), _("choose another name"))
    content = casuist.load(name, context.obj).draft_map(table, encoding=encoding, sheet=sheet)
    with write_atomically(output) as file:
        file.write_text(content, encoding="utf-8")
    print_text(_("Check and complete {file}, then add: --map {file}", file=output))
