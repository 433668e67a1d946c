"""Installs a domain package, and restores previous versions."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from casuist.case_base.case_history import read_case_history
from casuist.deployment.packages.archive import extract_package
from casuist.deployment.packages.installed_versions import InstalledVersion, list_backups
from casuist.deployment.packages.manifest import Manifest
from casuist.deployment.packages.verification import relocate_problems, verify_domain
from casuist.diagnostics import CasuistError, Place, Problem, create_error
from casuist.domain.facade import PathLike, load_directories
from casuist.i18n import _
from casuist.identifiers import listing
from casuist.retention.case_changes import CASE
from casuist.storage.directories import rename_path
from casuist.storage.files import sync_file
from casuist.workspace.atomic_replace import VERSIONS, lock_versions, swap_directories
from casuist.workspace.directories import PARTS, DomainFolders, WorkspaceRoot


@dataclass(frozen=True)
class InstallResult:
    manifest: Manifest
    root: Path
    changed: bool
    """False if this version was already installed."""
    tests: int = 0
    disputes: int = 0
    can_restore: bool = False


def install_package(
    file: PathLike, workspace: PathLike | WorkspaceRoot | None = None, *, force: bool = False
) -> InstallResult:
    """Verify and install a package. Only `force` replaces a newer version or edited files."""
    target, path = WorkspaceRoot.find(workspace), Path(file).expanduser()
    with _create_stage(target) as stage:
        manifest = extract_package(path, stage)
        name, current = manifest.name, InstalledVersion(DomainFolders(target.root, manifest.name))
        if current.manifest == manifest and not current.edited_files:
            return InstallResult(manifest, target.root, changed=False)
        _check_case_collision(target, name)
        if not force and (
            problems := find_overwrite_problems(target, manifest, DomainFolders(stage, name))
        ):
            raise CasuistError(*problems)
        new = InstalledVersion(DomainFolders(stage, name))
        try:
            tests = verify_domain(new.paths)
            disputes = len(load_directories(target, new.paths).cases.disputes())
        except CasuistError as error:
            summary = Problem(_("{name} was not installed, and nothing has changed", name=name))
            raise CasuistError(*relocate_problems(error.problems, stage, path), summary) from None
        new.manifest_file.write_bytes(manifest.to_bytes())
        is_first = name not in target.domains() and not current.edited_files
        swap_directories(
            target.root, name, stage, stage if is_first else _get_backup_path(target, name)
        )
    return InstallResult(manifest, target.root, True, tests, disputes, can_restore=not is_first)


def restore_version(
    name: str, workspace: PathLike | WorkspaceRoot | None = None, *, number: int | None = None
) -> InstalledVersion:
    """Swap the installed version with the previous version `number`, by default the latest."""
    target = WorkspaceRoot.find(workspace)
    name = find_backup(target, name, number).paths.name
    with _create_stage(target) as stage:
        old = find_backup(target, name, number)  # Again, now that the versions are locked.
        try:
            if not old.is_bundled:
                # It must load all events that were recorded under other versions.
                load_directories(target, old.paths)
        except CasuistError as error:
            summary = Problem(_("{name} was not restored, and nothing has changed", name=name))
            raise CasuistError(*error.problems, summary) from None
        for part in PARTS:
            (copy := stage / part / name).mkdir(parents=True)
            if (source := old.paths.root / part / name).exists():
                shutil.copytree(source, copy, copy_function=_copy_and_sync, dirs_exist_ok=True)
        swap_directories(target.root, name, stage, _get_backup_path(target, name))
        rename_path(old.paths.root, stage)  # This copy is deleted with the staging directory.
    return InstalledVersion(DomainFolders(target.root, name))


def find_backup(workspace: WorkspaceRoot, name: str, number: int | None) -> InstalledVersion:
    """Return the previous version `number` of domain `name`, by default the latest."""
    if name not in (path.name for path in workspace.root.glob(f"{VERSIONS}/*")):
        name = workspace.find_domain(name).name
    if not (versions := list_backups(workspace, name)):
        message = _("no earlier version of {name} is kept", name=name)
        raise create_error(message, Place(workspace.root))
    if (backup := versions.get(max(versions) if number is None else number)) is None:
        hint = _("choose from: {names}", names=listing(map(str, versions)))
        raise create_error(_("{name} has no version numbered {n}", name=name, n=number), hint=hint)
    return backup


def find_overwrite_problems(
    workspace: WorkspaceRoot, manifest: Manifest, extracted: DomainFolders
) -> tuple[Problem, ...]:
    """Return why only `force` may replace the installed version with the `extracted` package."""
    current = InstalledVersion(DomainFolders(workspace.root, manifest.name))
    try:
        _check_overwrite(current, manifest)
        _check_case_history(workspace, current.paths, extracted)
    except CasuistError as error:
        return error.problems
    return ()


@contextmanager
def _create_stage(workspace: WorkspaceRoot) -> Iterator[Path]:
    """Yield an empty directory on the workspace's file system, so that renames do not copy."""
    with lock_versions(workspace.root) as versions:
        stage = versions / ".stage"
        shutil.rmtree(stage, ignore_errors=True)  # Left by a killed process.
        stage.mkdir()
        try:
            yield stage
        finally:
            shutil.rmtree(stage, ignore_errors=True)


def _copy_and_sync(source: str, target: str) -> None:
    sync_file(Path(shutil.copyfile(source, target)))


def _get_backup_path(workspace: WorkspaceRoot, name: str) -> Path:
    return workspace.root / VERSIONS / name / str(max(list_backups(workspace, name), default=0) + 1)


def _check_case_collision(workspace: WorkspaceRoot, name: str) -> None:
    """Reject a name that differs only in case: Windows would share directories but not events."""
    for other in workspace.domains():
        if other != name and other.casefold() == name.casefold():
            raise create_error(
                _("there is already a domain {name}", name=other), Place(workspace.root)
            )


def _check_case_history(
    workspace: WorkspaceRoot, current: DomainFolders, new: DomainFolders
) -> None:
    """Reject a package that lacks a revision or withdrawal which only the installed one has."""
    if (installed := read_case_history(current.cases)) is None:
        return
    packed = read_case_history(new.cases)
    kept_ids = {event.id for event in workspace.logbook.read_events(current.name, [CASE])}
    for event in packed.events if packed else ():
        kept_ids.update([event.id], event.parents)
    lost = {e.subject for e in installed.events if e.id not in kept_ids and e.action != "retained"}
    if lost:
        message = _(
            "the installed {name} has changes to these cases, which this package lacks: {ids}",
            name=current.name,
            ids=listing(sorted(lost)),
        )
        hint = _("to replace it, add --force; casuist domain restore can bring it back")
        raise create_error(message, Place(current.root), hint)


def _check_overwrite(current: InstalledVersion, manifest: Manifest) -> None:
    hint = _("to replace it, add --force; casuist domain restore can bring it back")
    fields, location = {"name": manifest.name}, Place(current.paths.root)
    if current.edited_files:
        files = listing(current.edited_files)
        message = _("{name} has files that were edited here: {files}", files=files, **fields)
        raise create_error(message, location, hint)
    if current.manifest and current.manifest.packed > manifest.packed:
        fields |= {"own": current.manifest.version, "other": manifest.version}
        message = _("{name} {own} is installed, and is newer than {other}", **fields)
        raise create_error(message, location, hint)
    has_logbook = current.manifest and current.manifest.logbook == "included"
    if has_logbook and manifest.logbook == "left out":
        message = _(
            "the installed {name} has the expert's recorded cases, which this lacks", **fields
        )
        raise create_error(message, location, hint)
