"""What installing a package, or restoring a version, would change."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from casuist.authoring.difference import compare_versions, is_rule_edited
from casuist.deployment.packages.archive import extract_package
from casuist.deployment.packages.installed_versions import InstalledVersion
from casuist.deployment.packages.installing import find_backup, find_overwrite_problems
from casuist.deployment.packages.verification import relocate_problems
from casuist.diagnostics import CasuistError, Problem
from casuist.domain.facade import Domain, PathLike, load_directories
from casuist.workspace.directories import DomainFolders, WorkspaceRoot, list_bundled_domains


@dataclass(frozen=True)
class TitleChanges:
    added: Sequence[str] = ()
    removed: Sequence[str] = ()
    edited: Sequence[str] = ()


@dataclass(frozen=True)
class VersionPreview:
    name: str
    title: str
    old_version: str | None
    """None if the workspace has no such domain."""
    new_version: str
    case_counts: tuple[int | None, int]
    """Before and after. The first is None if there is no present version that loads."""
    note: str = ""
    rules: TitleChanges = field(default_factory=TitleChanges)
    attributes: TitleChanges = field(default_factory=TitleChanges)
    changed_advice: tuple[int, int] | None = None
    """The number of cases whose advice changes, and the number that were compared."""
    overwrite_problems: Sequence[Problem] = ()
    """The reasons why installing needs `force`."""


def preview_install(
    file: PathLike, workspace: PathLike | WorkspaceRoot | None = None
) -> VersionPreview:
    target, path = WorkspaceRoot.find(workspace), Path(file).expanduser()
    with TemporaryDirectory(prefix="casuist-") as temporary:
        manifest = extract_package(path, stage := Path(temporary))
        directories = DomainFolders(stage, manifest.name)
        try:
            preview = _compare_with_installed(target, directories, manifest.version)
        except CasuistError as error:
            raise CasuistError(*relocate_problems(error.problems, stage, path)) from None
        problems = find_overwrite_problems(target, manifest, directories)
    return replace(preview, note=manifest.note, overwrite_problems=problems)


def preview_restore(
    name: str, workspace: PathLike | WorkspaceRoot | None = None, *, number: int | None = None
) -> VersionPreview:
    target = WorkspaceRoot.find(workspace)
    backup = find_backup(target, name, number)
    directories = backup.paths
    if backup.is_bundled:
        directories = list_bundled_domains().get(directories.name, directories)
    return _compare_with_installed(target, directories, str(backup))


def _compare_with_installed(
    workspace: WorkspaceRoot, directories: DomainFolders, version: str
) -> VersionPreview:
    new = load_directories(workspace, directories)
    installed = workspace.domains().get(new.name)
    old_version = str(InstalledVersion(installed)) if installed else None
    preview = VersionPreview(new.name, new.title, old_version, version, (None, len(new.cases)))
    try:
        if installed is None:
            return preview
        old = load_directories(workspace, installed)
    except CasuistError:  # A version that does not load can still be replaced.
        return preview
    changed_advice = None
    if len(new.cases) and new.vocabulary.decisions and old.vocabulary.decisions:
        difference = compare_versions(old, new)
        changed_advice = difference.changed, difference.rows
    old_titles, new_titles = (
        {name: attribute.title for name, attribute in domain.vocabulary.attributes.items()}
        for domain in (old, new)
    )
    return replace(
        preview,
        case_counts=(len(old.cases), len(new.cases)),
        rules=_compare_rules(old, new),
        attributes=_compare_titles(old_titles, new_titles),
        changed_advice=changed_advice,
    )


def _compare_rules(old: Domain, new: Domain) -> TitleChanges:
    before, after = ({r.name: r for r in domain.knowledge.rules.rules} for domain in (old, new))
    old_titles, new_titles = (
        {name: str(rule.title) or name for name, rule in rules.items()} for rules in (before, after)
    )
    edited = [new_titles[n] for n in after if n in before and is_rule_edited(before[n], after[n])]
    return replace(_compare_titles(old_titles, new_titles), edited=edited)


def _compare_titles(old: Mapping[str, str], new: Mapping[str, str]) -> TitleChanges:
    return TitleChanges(
        [title for name, title in new.items() if name not in old],
        [title for name, title in old.items() if name not in new],
    )
