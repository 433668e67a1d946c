"""casuist test"""

import typer

import casuist
from casuist.cli.options import AsJson, DomainName, described
from casuist.i18n import _


@described(_("Run a domain's tests, and show which rules they leave out."))
def test(context: typer.Context, name: DomainName, as_json: AsJson = False) -> None:
    from casuist.cli.views.workbench import print_results

    results = casuist.run_tests(name, context.obj)
    print_results(results, as_json=as_json)
    raise typer.Exit(0 if results.passed else 1)
