"""Replacing a domain's three directories atomically, even if the process is killed."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from casuist.diagnostics import Place, create_error
from casuist.i18n import _
from casuist.storage.directories import rename_path
from casuist.storage.files import file_error

VERSIONS = ".versions"
"""The workspace directory that holds replaced versions of domains."""
_SWAP = "swap"


@contextmanager
def lock_versions(root: Path) -> Iterator[Path]:
    """Lock the versions directory exclusively, roll back interrupted swaps, and yield its path."""
    versions = root / VERSIONS
    try:
        versions.mkdir(parents=True, exist_ok=True)
        # SQLite's lock works on every system, and ends with the process that holds it.
        with closing(sqlite3.connect(versions / ".lock", timeout=60, isolation_level=None)) as lock:
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
            for swap in versions.glob(f"*/{_SWAP}"):
                _roll_back_swap(root, swap)
            yield versions
    except sqlite3.Error:
        message = _("this folder is read-only, or another program is installing a domain in it")
        raise create_error(message, Place(root)) from None
    except OSError as error:
        raise file_error(Path(error.filename or root), error) from None


def swap_directories(root: Path, name: str, staged: Path, backup: Path) -> None:
    """Atomically move each `staged`/PART/`name` into `root`, and the old ones to `backup`.

    The caller must hold `lock_versions`. The last rename commits; until then, the next process
    restores the old directories.
    """
    swap = root / VERSIONS / name / _SWAP
    parts = [part.name for part in staged.iterdir()]
    for part in parts:
        (root / part).mkdir(exist_ok=True)
        (swap / "old" / part).mkdir(parents=True)
    try:
        rename_path(staged, swap / "new")
        for part in parts:
            if os.path.lexists(current := root / part / name):
                rename_path(current, swap / "old" / part / name)
            rename_path(swap / "new" / part / name, current)
        rename_path(swap / "old", backup)
    finally:
        _roll_back_swap(root, swap)


def undo_interrupted_swaps(root: Path) -> None:
    """Roll back uncommitted swaps. Call this before reading a domain's directories."""
    if any(root.glob(f"{VERSIONS}/*/{_SWAP}/old")):
        with lock_versions(root):
            pass


def _roll_back_swap(root: Path, swap: Path) -> None:
    """Roll back `swap` unless it was committed. Safe to interrupt and repeat."""
    if (swap / "old").exists():
        name = swap.parent.name
        for part in list(swap.glob("new/*")):
            current, old = root / part.name / name, swap / "old" / part.name / name
            if not (part / name).exists() and current.exists():
                rename_path(current, part / name)
            if os.path.lexists(old):
                rename_path(old, current)
        shutil.rmtree(swap / "old")
    shutil.rmtree(swap)
