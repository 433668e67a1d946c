"""casuist domain pack | install | restore | list"""

from pathlib import Path
from typing import Annotated

import typer

from casuist.cli.options import AsJson, DomainName, described
from casuist.i18n import _

DryRun = Annotated[bool, typer.Option("--dry-run", help=_("Only show what would change."))]


@described(_("Put a domain, with its cases in force, into one file for other laptops."))
def pack(
    context: typer.Context,
    name: DomainName,
    output: Annotated[
        Path | None,
        typer.Option(
            "-o", "--output", metavar="FILE", help=_("By default, DOMAIN-VERSION.casuist")
        ),
    ] = None,
    version: Annotated[
        str | None,
        typer.Option("--version", metavar="TEXT", help=_("Its version; by default, the date.")),
    ] = None,
    note: Annotated[
        str, typer.Option(metavar="TEXT", help=_("What is new; shown on installing."))
    ] = "",
) -> None:
    from casuist.cli.views.blocks import print_blocks
    from casuist.deployment.packages.packing import pack_domain
    from casuist.summaries.packages import describe_package

    packed = pack_domain(name, output, context.obj, version=version, note=note)
    print_blocks(describe_package(packed))


@described(_("Check and test a domain's file, then put it in place of the old version."))
def install(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help=_("Made by casuist domain pack."))],
    force: Annotated[
        bool,
        typer.Option("--force", help=_("Replace a newer version, or files that were edited here.")),
    ] = False,
    dry_run: DryRun = False,
) -> None:
    from casuist.cli.views.blocks import print_blocks
    from casuist.deployment.packages.installing import install_package
    from casuist.deployment.packages.preview import preview_install
    from casuist.summaries.packages import describe_install, describe_preview

    if dry_run:
        print_blocks(describe_preview(preview_install(file, context.obj)))
    else:
        print_blocks(describe_install(install_package(file, context.obj, force=force)))


@described(_("Go back to an earlier version of a domain. The present one is kept too."))
def restore(
    context: typer.Context,
    name: DomainName,
    number: Annotated[
        int | None, typer.Option("--to", metavar="N", help=_("Its number in casuist domain list."))
    ] = None,
    dry_run: DryRun = False,
) -> None:
    from casuist.cli.views.blocks import print_blocks
    from casuist.deployment.packages.installing import restore_version
    from casuist.deployment.packages.preview import preview_restore
    from casuist.summaries.packages import describe_preview, describe_restore

    if dry_run:
        print_blocks(describe_preview(preview_restore(name, context.obj, number=number)))
    else:
        print_blocks(describe_restore(restore_version(name, context.obj, number=number)))


@described(_("List the domains, with their versions and the earlier ones that are kept."))
def list_domains(context: typer.Context, as_json: AsJson = False) -> None:
    from casuist.cli.printing import make_table, print_json, print_text
    from casuist.deployment.packages.installed_versions import InstalledVersion, list_backups
    from casuist.workspace.directories import WorkspaceRoot

    workspace = WorkspaceRoot.find(context.obj)
    versions = {
        name: (InstalledVersion(directories), list_backups(workspace, name))
        for name, directories in workspace.domains().items()
    }
    if as_json:
        listed = []
        for current, kept in versions.values():
            earlier = [{"number": n} | version.to_json() for n, version in kept.items()]
            listed.append(current.to_json() | {"earlier": earlier})
        print_json(listed)
        return
    print_text(_("Domains of {folder}", folder=workspace.root), "bold")
    rows = (
        (name, current, "\n".join(f"{number}: {edition}" for number, edition in kept.items()))
        for name, (current, kept) in versions.items()
    )
    print_text(make_table([_("Domain"), _("Version"), _("Kept for restoring")], rows, left=3))
