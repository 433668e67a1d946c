"""casuist check"""

from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

import casuist
from casuist.cli.options import AsJson, DomainName, described
from casuist.diagnostics import CasuistError
from casuist.i18n import _


@described(_("Find mistakes, dead rules, conflicts and gaps in a domain."))
def check(
    context: typer.Context,
    name: DomainName,
    as_json: AsJson = False,
    watch: Annotated[
        bool, typer.Option("--watch", help=_("Check and test again whenever a file is saved."))
    ] = False,
    in_full: Annotated[
        bool, typer.Option("--all", help=_("List each place that was too complex to analyse."))
    ] = False,
) -> None:
    from casuist.cli.views.workbench import print_report

    if watch:
        with suppress(KeyboardInterrupt):
            _watch_domain(name, context.obj, as_json, in_full)
        return
    report = casuist.check(name, context.obj)
    print_report(report, as_json=as_json, in_full=in_full)
    raise typer.Exit(0 if report.passed else 1)


def _watch_domain(name: str, workspace: Path | None, as_json: bool, in_full: bool) -> None:
    import watchfiles

    directories = casuist.Workspace.find(workspace).find_domain(name)
    resolved = casuist.Workspace(directories.root)
    # The first timeout triggers the first check, so no save before the watch is missed.
    change_sets = watchfiles.watch(
        *resolved.get_watched_paths(),
        watch_filter=lambda _change, path: resolved.find_owning_domain(path) == directories.name,
        rust_timeout=200,
        yield_on_timeout=True,
    )
    for index, changes in enumerate(change_sets):
        if changes or not index:
            _run_checks(name, workspace, as_json, in_full)


def _run_checks(name: str, workspace: Path | None, as_json: bool, verbose: bool) -> None:
    from casuist.cli.printing import print_problems, print_text
    from casuist.cli.views.workbench import print_report, print_results

    print_text(f"\n--- {datetime.now():%H:%M:%S}", "dim", errors=as_json)
    try:
        report = casuist.check(name, workspace)
        print_report(report, as_json=as_json, in_full=verbose)
        if not any(finding.kind == "loading" for finding in report.findings):
            print_results(casuist.run_tests(name, workspace), as_json=as_json)
    except CasuistError as error:  # An editor may remove a file for a moment while it saves.
        print_problems(error.problems)
    print_text(_("Waiting for a file to be saved. Ctrl+C stops."), "dim", errors=as_json)
    print(end="", flush=True)
