"""Temporary directories, write tests and renames that behave alike on Windows and POSIX."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_LOCK_ERRORS = (5, 32)
"""Windows' ERROR_ACCESS_DENIED and ERROR_SHARING_VIOLATION."""
_RETRY_DELAYS_SECONDS = (0.05, 0.1, 0.2, 0.4, 0.8)


@contextmanager
def create_temporary_directory(parent: Path, prefix: str = ".casuist-") -> Iterator[Path]:
    """Yield a new directory in `parent`, whose content may be renamed to become permanent.

    On Windows, `tempfile` sets an owner-only ACL, which a file keeps when it is renamed, and it
    retries for hours if an ACL denies writing to `parent`.
    """
    directory = parent.absolute() / f"{prefix}{os.urandom(4).hex()}"
    directory.mkdir(0o777 if os.name == "nt" else 0o700)
    try:
        yield directory
    finally:
        shutil.rmtree(directory, ignore_errors=True)


def check_writable(directory: Path) -> None:
    """Raise OSError unless a file can be created in `directory`. `os.access` ignores ACLs."""
    (test_file := directory / f".casuist-{os.urandom(4).hex()}").touch()
    test_file.unlink()


def rename_path(source: Path, target: Path) -> None:
    """Rename `source`, replacing a file at `target`.

    Windows refuses while a file in either is open, as it briefly is in a virus scanner or the
    search indexer after each write. Such an error is raised only if it persists.
    """
    for delay in _RETRY_DELAYS_SECONDS:
        try:
            source.replace(target)
        except PermissionError as error:
            if getattr(error, "winerror", None) not in _LOCK_ERRORS:
                raise
            time.sleep(delay)
        else:
            return
    source.replace(target)
