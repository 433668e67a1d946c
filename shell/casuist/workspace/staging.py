"""Building a new domain in staging directories, so that it appears complete or not at all."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from casuist.diagnostics import Place, create_error
from casuist.i18n import _
from casuist.storage.directories import create_temporary_directory
from casuist.storage.files import check_windows_name, file_error
from casuist.workspace.directories import PARTS, DomainFolders, WorkspaceRoot
from casuist.workspace.new_domains import commit_domain, finish_committed_domains


def copy_domain_files(original: DomainFolders, staging: DomainFolders) -> None:
    for part in PARTS:
        source = getattr(original, part)
        for path in (path for path in source.rglob("*") if path.is_file()):
            target = getattr(staging, part) / path.relative_to(source)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target)  # Not the permissions: an install may be read-only.


@contextmanager
def stage_domain(workspace: WorkspaceRoot, name: str) -> Iterator[DomainFolders]:
    """Yield empty staging directories, which become domain `name` if the block succeeds."""
    target = DomainFolders(workspace.root, name)
    # On every system, since such a domain could be neither packed nor copied to a laptop.
    check_windows_name(name, Place(workspace.root))
    finish_committed_domains(workspace.root)
    _require_unused(target)
    try:
        workspace.root.mkdir(parents=True, exist_ok=True)
        with create_temporary_directory(workspace.root, ".new-") as temporary:
            staging = DomainFolders(temporary, name)
            for part in PARTS:
                getattr(staging, part).mkdir(parents=True)
            yield staging
            _require_unused(target)
            commit_domain(workspace.root, staging.root)
    except OSError as error:
        raise file_error(workspace.root, error) from None


def _require_unused(target: DomainFolders) -> None:
    for part in PARTS:
        if (directory := getattr(target, part)).exists() and any(directory.iterdir()):
            message = _("there is already a domain {name}", name=target.name)
            if not target.domain_file.exists():
                message = _(
                    "this directory holds files of an incomplete domain {name}", name=target.name
                )
            hint = _("choose another name, or remove the old domain's folders")
            raise create_error(message, Place(directory), hint)
