"""Moving a new domain's three directories into a workspace, so that a kill cannot split them."""

import shutil
from contextlib import suppress
from pathlib import Path

from casuist.storage.directories import rename_path
from casuist.storage.files import file_error

_COMMITTED_PREFIX = ".committed"


def commit_domain(root: Path, staging_directory: Path) -> None:
    """Move each `staging_directory`/PART/NAME into `root`, where it must be absent or empty.

    The first rename is the commit. If the process dies after it, the next command finishes.
    """
    rename_path(staging_directory, root / f"{_COMMITTED_PREFIX}{staging_directory.name}")
    finish_committed_domains(root)


def finish_committed_domains(root: Path) -> None:
    """Complete every commit. Each step may be interrupted, repeated or run concurrently."""
    for committed in root.glob(f"{_COMMITTED_PREFIX}.*"):
        # The knowledge directory is moved last, since it makes a domain visible.
        sources = sorted(committed.glob("*/*"), key=lambda path: path.parent.name == "knowledge")
        for source in sources:
            target = root / source.relative_to(committed)
            try:
                target.parent.mkdir(exist_ok=True)
                with suppress(OSError):  # Windows cannot rename onto an empty directory.
                    target.rmdir()
                rename_path(source, target)
            except OSError as error:
                if source.exists():
                    raise file_error(target, error) from None
        shutil.rmtree(committed, ignore_errors=True)
