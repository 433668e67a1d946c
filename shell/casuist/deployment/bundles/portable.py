"""Operations on the portable Windows bundle that this process runs from."""

import json
import os
import sys
from contextlib import redirect_stdout, suppress
from pathlib import Path

from casuist.diagnostics import CasuistError
from casuist.i18n import _
from casuist.storage.caching import try_hash_file
from casuist.workspace.directories import get_default_root

MANIFEST_NAME = "bundle.json"
_MARKER_DIRECTORY = ".bundles"
"""Has an empty file for each bundle whose data this workspace has received."""


def find_program_directory() -> Path | None:
    """Return the directory of the bundle's Python, or None if this is another installation."""
    return Path(sys.prefix) if Path(sys.prefix, MANIFEST_NAME).is_file() else None


def find_damaged_files(program: Path) -> list[str]:
    """Return the files under `program` that are missing or differ from their checksums."""
    try:
        digests = json.loads((program / MANIFEST_NAME).read_bytes())["files"]
    except ValueError:
        return [MANIFEST_NAME]
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor() as pool:  # Opening a file takes longer than hashing it.
        actual = dict(
            zip(digests, pool.map(try_hash_file, map(program.joinpath, digests)), strict=True)
        )
    return [name for name, digest in digests.items() if actual[name] != digest]


def install_data_once(program: Path, *, wait: bool) -> None:
    """Install the bundle's domains and logbook in the user's workspace, at its first launch.

    With `wait`, a message about an incomplete step stays on the screen until Enter is pressed.
    """
    marker = get_default_root() / _MARKER_DIRECTORY / program.name
    if os.path.exists(marker):  # noqa: PTH110  Never raises.
        return
    from casuist.deployment.bundles.post_install import install_bundle_data
    from casuist.domain.workspace import Workspace

    # Standard output belongs to the command, and may be JSON.
    with redirect_stdout(sys.stderr):
        print(_("Installing this bundle's domains in your workspace. This is done once."))
        try:
            marker.parent.mkdir(parents=True, exist_ok=True)
            is_complete = install_bundle_data(program, Workspace(get_default_root()))
            marker.touch()
        except (CasuistError, OSError, ImportError) as error:
            is_complete = False  # The command, which may be `doctor`, must still run.
            print(error)
        if wait and not is_complete:
            with suppress(EOFError):
                input(_("Press Enter to continue."))
