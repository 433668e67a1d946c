"""Parameters that several commands share. The workspace path is in `context.obj`."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from casuist.i18n import _

Command = TypeVar("Command", bound=Callable[..., None])

DomainName = Annotated[str, typer.Argument(metavar="DOMAIN", help=_("The name of a domain."))]
TablePath = Annotated[
    Path,
    typer.Argument(metavar="TABLE", help=_("A CSV, Excel, DBF, Parquet, JSON Lines or GIS file.")),
]
Answers = Annotated[
    list[str] | None, typer.Argument(metavar="NAME=VALUE...", help=_("What is known."))
]
OUTPUT = typer.Option(
    "-o", "--output", metavar="OUT", help=_("The output file; its extension sets the format.")
)
Limit = Annotated[int, typer.Option(min=0, help=_("How many to show; 0 shows all."))]
AsJson = Annotated[bool, typer.Option("--json", help=_("Print JSON, for programs."))]
MapPath = Annotated[
    Path | None,
    typer.Option(
        "--map", metavar="FILE", help=_("The table's columns, codes and units: see casuist map.")
    ),
]
Encoding = Annotated[
    str | None, typer.Option(metavar="NAME", help=_("The table's encoding, such as gbk."))
]
Sheet = Annotated[str | None, typer.Option(metavar="NAME", help=_("The sheet of a workbook."))]


def described(text: str) -> Callable[[Command], Command]:
    """Set a command's help to `text`; unlike a docstring, it can be translated."""

    def set_help(command: Command) -> Command:
        command.__doc__ = text
        return command

    return set_help
