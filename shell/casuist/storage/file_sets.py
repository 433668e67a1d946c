"""Replacing files that are only valid together, such as the parts of a Shapefile."""

import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from casuist.diagnostics import Place
from casuist.storage.directories import create_temporary_directory, rename_path
from casuist.storage.files import check_windows_name, file_error, sync_file


@contextmanager
def replace_file_set(paths: Sequence[Path]) -> Iterator[dict[Path, Path]]:
    """Yield a staging path for each of `paths`. One that is not written deletes the old file.

    Old files are moved out in the order of `paths`, and new files are moved in in reverse order.
    A killed process therefore never leaves old and new files mixed, and `paths[0]` exists only
    while its set is complete. An exception restores the old files.
    """
    if os.name == "nt":
        check_windows_name(paths[0].name, Place(paths[0]))
    try:
        for path in filter(Path.exists, paths):
            path.open("r+b").close()  # Fail before any work if it is read-only or locked.
    except OSError as error:
        raise file_error(path, error) from None
    try:
        with create_temporary_directory(paths[0].resolve().parent) as directory:
            staging_paths = {path: Path(directory, f"new-{path.name}") for path in paths}
            yield staging_paths
            _commit_files(staging_paths)
    except OSError as error:
        raise file_error(paths[0], error) from None


def _commit_files(staging_paths: Mapping[Path, Path]) -> None:
    backups, installs = [], []
    for path, staging_path in staging_paths.items():
        target = path.resolve()  # A symbolic link stays a link.
        if target.exists():
            backups.append((target, staging_path.with_name(f"old-{path.name}")))
        if staging_path.exists():
            sync_file(staging_path)
            with suppress(OSError):  # There is no old file, or the file system has no modes.
                shutil.copymode(target, staging_path)
            installs.append((staging_path, target))
    renames = [*backups, *reversed(installs)]
    try:
        for source, destination in renames:
            rename_path(source, destination)
    except BaseException:
        for source, destination in reversed(renames):
            if not source.exists():
                rename_path(destination, source)
        raise
