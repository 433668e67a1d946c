"""casuist answers"""

from pathlib import Path
from typing import Annotated

import typer

import casuist
from casuist.cli.cases import Author
from casuist.cli.options import DomainName, described
from casuist.i18n import _


@described(_("Record the answers of a filled field sheet, for the next run."))
def record_answers(
    context: typer.Context,
    name: DomainName,
    sheet: Annotated[
        Path, typer.Argument(metavar="FILE", help=_("A workbook from decide --field-sheet."))
    ],
    author: Author = None,
) -> None:
    from casuist.cli.printing import print_problems, print_text

    result = casuist.read_field_sheet(casuist.load(name, context.obj), sheet, author=author)
    print_problems(list(result.notices))
    print_text(str(result))
