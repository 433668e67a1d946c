"""casuist doctor"""

from dataclasses import asdict

import typer

from casuist.cli.options import AsJson, described
from casuist.i18n import _

_COLOURS = {"ok": "green", "note": "", "warning": "bold yellow", "error": "bold red"}


@described(_("Check this installation, and suggest how to fix each problem."))
def doctor(context: typer.Context, as_json: AsJson = False) -> None:
    from rich.cells import set_cell_size

    from casuist.cli.printing import print_json, print_text, to_text
    from casuist.deployment.doctor.health_check import run_health_checks

    labels = {"ok": _("ok"), "note": _("note"), "warning": _("warning"), "error": _("error")}
    results = []
    for result in run_health_checks(context.obj):
        results.append(result)
        if not as_json:
            state = to_text(set_cell_size(labels[result.state], 9), _COLOURS[result.state])
            print_text(state + to_text(result.text))
            if result.cure:
                print_text(" " * 9 + _("help: {hint}", hint=result.cure))
    passed = all(result.state != "error" for result in results)
    if as_json:
        print_json({"passed": passed, "findings": [asdict(result) for result in results]})
    raise typer.Exit(0 if passed else 1)
