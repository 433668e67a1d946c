"""Changing domain.yaml together with another write, in an editable copy if it is bundled."""

import codecs
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from casuist.storage.files import file_error, write_atomically
from casuist.workspace.directories import PARTS, DomainFolders, WorkspaceRoot
from casuist.workspace.staging import copy_domain_files, stage_domain


def ensure_editable(directories: DomainFolders, workspace: WorkspaceRoot) -> DomainFolders:
    """Return `directories` or, for a bundled domain, a new copy in `workspace` that shadows it."""
    if not directories.bundled:
        return directories
    with stage_domain(workspace, directories.name) as staging:
        copy_domain_files(directories, staging)
    return DomainFolders(workspace.root, directories.name)


@contextmanager
def replace_domain_file(
    directories: DomainFolders, workspace: WorkspaceRoot, text: str
) -> Iterator[DomainFolders]:
    """Write `text` as domain.yaml and yield its directories. An exception undoes the change.

    The file keeps its line endings and its UTF-8 byte-order mark.
    """
    editable = ensure_editable(directories, workspace)
    try:
        original = editable.domain_file.read_bytes()
    except OSError as error:
        raise file_error(editable.domain_file, error) from None
    content = text.replace("\n", "\r\n" if b"\r\n" in original else "\n").encode()
    prefix = codecs.BOM_UTF8 if original.startswith(codecs.BOM_UTF8) else b""
    _write_domain_file(editable, prefix + content)
    try:
        yield editable
    except BaseException:
        _write_domain_file(editable, original)
        for part in PARTS if directories.bundled else ():
            shutil.rmtree(getattr(editable, part), ignore_errors=True)
        raise


def _write_domain_file(directories: DomainFolders, content: bytes) -> None:
    with write_atomically(directories.domain_file) as temporary_path:
        temporary_path.write_bytes(content)
