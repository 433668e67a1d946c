"""casuist retrieve"""

from typing import Annotated

import typer

import casuist
from casuist.cli.assignments import parse_assignments
from casuist.cli.options import Answers, AsJson, DomainName, described
from casuist.i18n import _


@described(_("List the cases that are most similar to the given values."))
def retrieve(
    context: typer.Context,
    name: DomainName,
    answers: Answers = None,
    where: Annotated[
        list[str] | None,
        typer.Option(
            metavar="CONDITION",
            help=_('Search only the cases that satisfy this, as in "price <= 900".'),
        ),
    ] = None,
    k: Annotated[int, typer.Option("-k", metavar="N", help=_("The number of cases."))] = 5,
    as_json: AsJson = False,
) -> None:
    from casuist.cli.printing import print_json, print_problems
    from casuist.cli.views.nearest_cases import print_nearest_cases
    from casuist.domain.single_retrieval import retrieve_cases

    domain = casuist.load(name, context.obj)
    result = retrieve_cases(domain, parse_assignments(answers or [], domain.vocabulary), k, where)
    print_problems(result.notices)
    if as_json:
        print_json([case.as_json() for case in result.cases])
    else:
        print_nearest_cases(result, is_filtered=bool(where))
