"""casuist merge"""

from pathlib import Path
from typing import Annotated

import typer

import casuist
from casuist.cli.options import described
from casuist.i18n import _


@described(_("Merge another laptop's logbook. No record of either is lost."))
def merge(
    context: typer.Context,
    other: Annotated[
        Path,
        typer.Argument(metavar="OTHER_LOGBOOK", help=_("A logbook, or the folder that has it.")),
    ],
    both: Annotated[
        bool, typer.Option("--both", help=_("Bring the other logbook up to date as well."))
    ] = False,
) -> None:
    from casuist.cli.printing import print_text
    from casuist.cli.views.blocks import print_blocks
    from casuist.summaries.merging import describe_merge

    workspace = casuist.Workspace.find(context.obj)
    added = workspace.merge(other, both=both)
    print_blocks(describe_merge(workspace, added, _review_disputes))
    if both:  # Merge again, to copy the disputes that were just settled.
        workspace.merge(other, both=True)
        print_text(_("{file} is up to date as well.", file=other))


def _review_disputes(domain: "casuist.Domain") -> None:
    """Print the disputes of `domain` and, at a terminal, prompt for each."""
    from casuist.cli.printing import is_interactive, prompt_choice
    from casuist.cli.views.case import print_dispute

    question = _("Which is right? Its number, or Enter to decide later")
    for case, versions in domain.cases.disputes().items():
        print_dispute(domain, case, versions, hint=not is_interactive())
        numbers = [str(number + 1) for number in range(len(versions))]
        if is_interactive() and (choice := prompt_choice(question, numbers)):
            domain.cases.settle(case, numbers.index(choice))
