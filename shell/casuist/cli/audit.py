"""casuist cases audit"""

from typing import Annotated

import typer

import casuist
from casuist.cli.options import AsJson, DomainName, described
from casuist.i18n import _


@described(_("List the cases that an expert should review."))
def audit(
    context: typer.Context,
    name: DomainName,
    everything: Annotated[
        bool, typer.Option("--all", help=_("List every finding, and not only the first few."))
    ] = False,
    as_json: AsJson = False,
) -> None:
    from casuist.cli.printing import print_json, show_progress
    from casuist.cli.views.audit import AuditView

    domain = casuist.load(name, context.obj)
    with show_progress(_("Auditing")) as progress:
        result = domain.audit(progress)
    if as_json:
        print_json(result.as_json())
    else:
        AuditView(result, domain.vocabulary, show_all=everything).print_findings()
