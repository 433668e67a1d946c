"""Opens a version of a domain: another domain, a directory, or a git revision."""

import subprocess
import tempfile
from contextlib import ExitStack
from io import BytesIO
from pathlib import Path, PurePosixPath

from casuist.diagnostics import CasuistError, Place, Problem, create_error
from casuist.domain.facade import Domain, load
from casuist.i18n import _
from casuist.knowledge_base.knowledge import load_knowledge
from casuist.workspace.directories import PARTS, DomainFolders, WorkspaceRoot

LAST_COMMIT = "HEAD"


def open_version(version: str, name: str, workspace: WorkspaceRoot, cleanup: ExitStack) -> Domain:
    """Load `version` of domain `name`. Temporary files are deleted when `cleanup` closes."""
    if version in workspace.domains():
        return load(version, workspace)
    if version and (directory := Path(version).expanduser()).is_dir():
        return _load_from_directory(directory.resolve(), name)
    directories = workspace.find_domain(name)
    commit = _resolve_commit(directories.root, version)
    copy = DomainFolders(
        Path(cleanup.enter_context(tempfile.TemporaryDirectory())), directories.name
    )
    _extract_revision(directories, commit, copy.root)
    if not copy.domain_file.is_file():
        raise create_error(_("{version} has no domain {name}", version=version, name=name))
    try:
        domain = Domain(workspace, load_knowledge(copy, logbook=workspace.logbook))
    except CasuistError as error:
        raise CasuistError(*(_relocate(p, version, copy.root) for p in error.problems)) from None
    domain.cases.refresh()  # The logbook's events apply to both versions.
    return domain


def _load_from_directory(directory: Path, name: str) -> Domain:
    """Load from `directory`: a workspace, or one of the three directories of a domain."""
    if directory.parent.name in PARTS and not (directory / "knowledge").is_dir():
        directory, name = directory.parent.parent, directory.name
    if not DomainFolders(directory, name).domain_file.is_file():
        hint = _("give a folder that has knowledge/{name}/domain.yaml", name=name)
        message = _("{version} has no domain {name}", version=directory, name=name)
        raise create_error(message, hint=hint)
    return load(name, directory)


def _run_git(directory: Path, *arguments: str, stdin: bytes | None = None) -> bytes | None:
    try:
        result = subprocess.run(
            ["git", *arguments], cwd=directory, input=stdin, capture_output=True
        )
    except (OSError, ValueError):
        return None
    return None if result.returncode else result.stdout


def _resolve_commit(directory: Path, version: str) -> str:
    # `version` is passed on standard input, where git cannot parse it as an option.
    request = f"{' '.join(version.splitlines())}^{{commit}}\n".encode(errors="replace")
    response = (_run_git(directory, "cat-file", "--batch-check", stdin=request) or b"").split()
    if len(response) == 3 and response[1] == b"commit" and response[2].isdigit():
        return response[0].decode()
    if version == LAST_COMMIT:
        hint = _("name the older version: another domain, or a copy of the workspace's folder")
        raise create_error(_("there is no commit in git to compare with"), Place(directory), hint)
    raise create_error(_("{version} is not a domain, a folder or a git revision", version=version))


def _extract_revision(directories: DomainFolders, commit: str, target: Path) -> None:
    paths = [f"{part}/{directories.name}/" for part in PARTS]
    tree = _run_git(directories.root, "--literal-pathspecs", "ls-tree", "-rz", commit, "--", *paths)
    files = []
    for entry in filter(None, (tree or b"").split(b"\0")):
        details, _tab, raw_path = entry.partition(b"\t")
        mode, _kind, object_id = details.split()
        path = PurePosixPath(raw_path.decode(errors="replace").replace("\\", "/"))
        if mode.startswith(b"100") and ".." not in path.parts:
            files.append((object_id, target / path))
    request = b"".join(object_id + b"\n" for object_id, _path in files)
    contents = BytesIO(_run_git(directories.root, "cat-file", "--batch", stdin=request) or b"")
    for _object_id, file in files:
        if len(header := contents.readline().split()) != 3:
            raise create_error(_("git cannot read this revision"), Place(directories.root))
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(contents.read(int(header[2]) + 1)[:-1])


def _relocate(problem: Problem, version: str, root: Path) -> Problem:
    location = str(problem.place or "").removeprefix(str(root)).lstrip("/\\")
    return Problem(f"{version}:{location}: {problem.message}", hint=problem.hint)
