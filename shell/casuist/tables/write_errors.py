"""Recovering the operating system's error after a native library fails to write."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_PROBE_BYTES = 16_384


def check_disk_space(path: Path) -> None:
    """Raise OSError if the file at `path` cannot grow, as after a write that filled the disk."""
    with path.open("ab") as file:
        size = file.tell()
        file.write(bytes(_PROBE_BYTES))
        file.truncate(size)


@contextmanager
def recover_os_error(path: Path) -> Iterator[None]:
    """Replace an exception with an OSError if its cause is that `path` cannot grow.

    Polars reports a full disk as one of several exceptions, none of which has an errno.
    """
    try:
        yield
    except Exception:
        check_disk_space(path)
        raise
