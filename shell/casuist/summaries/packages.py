"""The summaries of packing, installing and restoring a domain."""

from collections.abc import Iterator
from dataclasses import replace

from casuist.deployment.packages.installed_versions import InstalledVersion
from casuist.deployment.packages.installing import InstallResult
from casuist.deployment.packages.packing import PackResult
from casuist.deployment.packages.preview import VersionPreview
from casuist.explanation.layout import Span
from casuist.i18n import _
from casuist.identifiers import listing
from casuist.summaries.blocks import Block

_MAX_TITLES = 30


def describe_package(packed: PackResult) -> Iterator[Block]:
    path, manifest = packed.path, packed.manifest
    if packed.warning:
        yield Span(packed.warning, "warning")
    fields = {"name": manifest.name, "version": manifest.version, "count": manifest.cases}
    yield Span(_("Wrote {file}: {name} {version}; cases: {count}.", file=path, **fields))
    yield Span(
        _("On the other laptop, run: casuist domain install {file}", file=path.name), "muted"
    )


def describe_install(result: InstallResult) -> Iterator[Block]:
    manifest = result.manifest
    fields = {"name": manifest.name, "version": manifest.version, "folder": result.root}
    if not result.changed:
        yield Span(_("{name} {version} is already installed in {folder}.", **fields))
        return
    yield Span(
        _("Installed {name} {version} in {folder}. Tests passed: {n}.", n=result.tests, **fields)
    )
    if manifest.note:
        yield Span(manifest.note)
    if result.disputes:
        message = _(
            "Cases that were also changed here: {count}. See: casuist cases list {name} --disputed",
            count=result.disputes,
            name=manifest.name,
        )
        yield Span(message, "warning")
    if result.can_restore:
        yield Span(_("To go back, run: casuist domain restore {name}", name=manifest.name), "muted")


def describe_restore(version: InstalledVersion) -> Iterator[Block]:
    name = version.paths.name
    yield Span(_("Restored {name}: {version}.", name=name, version=version))
    yield Span(_("To undo this, run: casuist domain restore {name}", name=name), "muted")


def describe_preview(preview: VersionPreview) -> Iterator[Block]:
    """Yield what would change, the most consequential first."""
    old, new = preview.old_version, preview.new_version
    if old is None:
        heading = _("{name} is new here. Version: {new}.", name=preview.title, new=new)
    else:
        heading = _("{name}: from {old} to {new}.", name=preview.title, old=old, new=new)
    yield Span(heading, "strong")
    if preview.note:
        yield Span(preview.note)
    yield from (replace(problem, severity="warning") for problem in preview.overwrite_problems)
    old_count, new_count = preview.case_counts
    if old_count is None:
        yield Span(_("Cases: {count}", count=new_count))
        return
    yield Span(_("Cases: {old} now, {new} afterwards.", old=old_count, new=new_count))
    if preview.changed_advice:
        changed, total = preview.changed_advice
        message = _(
            "The advice changes for {changed} of {total} cases.", changed=changed, total=total
        )
        yield Span(message, "warning" if changed else "")
    changes = {
        _("Rules added"): preview.rules.added,
        _("Rules changed"): preview.rules.edited,
        _("Rules removed"): preview.rules.removed,
        _("Attributes added"): preview.attributes.added,
        _("Attributes removed"): preview.attributes.removed,
    }
    for label, titles in changes.items():
        if titles:
            yield Span(_("{subject}: {value}", subject=label, value=listing(titles, _MAX_TITLES)))
    if not any(changes.values()):
        yield Span(_("No rule changes, and no attribute is added or removed."))
    yield Span(_("The logbook is not changed, and the present version is kept."), "muted")
