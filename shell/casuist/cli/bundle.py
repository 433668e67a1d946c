"""casuist bundle"""

from pathlib import Path
from typing import Annotated

import typer

from casuist.cli.options import described
from casuist.deployment.bundles.targets import PLATFORMS
from casuist.i18n import _


@described(_("Build an offline installer for Casuist. Only this command goes online."))
def bundle(
    context: typer.Context,
    output: Annotated[
        Path,
        typer.Option(
            "-o", "--output", metavar="FOLDER|FILE.zip", help=_("The output folder or ZIP file.")
        ),
    ],
    platform: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help=_(
                "The laptop's platform: {names}. Default: this computer's.",
                names=", ".join(PLATFORMS),
            ),
        ),
    ] = None,
    python: Annotated[
        str | None,
        typer.Option(
            metavar="X.Y",
            help=_(
                "The laptop's Python, or the one to include for Windows. Default: this computer's."
            ),
        ),
    ] = None,
    extra: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help=_("An extra to add, such as gis; may be repeated.")),
    ] = None,
    domain: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help=_("Take only this domain; may be repeated.")),
    ] = None,
    with_logbook: Annotated[
        bool,
        typer.Option("--with-logbook", help=_("Add the logbook, with all its cases and names.")),
    ] = False,
) -> None:
    from casuist.cli.printing import print_text
    from casuist.deployment.bundles.bundling import create_bundle as make_bundle
    from casuist.deployment.bundles.targets import Target

    target = Target.from_names(platform, python)
    result = make_bundle(
        output,
        target,
        context.obj,
        extras=extra or (),
        domains=domain or (),
        with_logbook=with_logbook,
        report=lambda step: print_text(step, "dim", errors=True),
    )
    size = round(result.size / 1e6)
    print_text(_("Wrote {file} for {target}: {size} MB.", file=output, target=target, size=size))
    print_text(_("The workspace's domains in it: {names}", names=", ".join(result.domains) or "-"))
    if result.logbook_omitted:
        print_text(_("The logbook and its cases were left out; --with-logbook adds them."))
    if target.is_portable:
        print_text(_("The laptop needs only Windows 10 or later. Double-click casuist.bat there."))
    else:
        fields = {"python": target.python, "script": "python3 install.py"}
        print_text(_("The laptop needs 64-bit Python {python}. Run {script} there.", **fields))
