"""Memory and disk caches, keyed by a digest of all inputs so that entries cannot go stale."""

import functools
import hashlib
import os
import sys
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeAlias, TypeVar
from zipfile import ZipFile

from casuist.disk_cache import get_cache_directory

if TYPE_CHECKING:  # Importing `cached_property` must not load NumPy.
    from numpy.typing import NDArray

T = TypeVar("T")
Arrays: TypeAlias = Mapping[str, "NDArray[Any]"]

MAX_KEPT_BYTES = 1_000_000_000
"""The size limit of the disk cache. The least recently used entries are evicted."""

if TYPE_CHECKING or sys.version_info >= (3, 12):
    from functools import cached_property as cached_property
else:

    class cached_property(functools.cached_property):  # noqa: N801
        """Lock-free as in Python 3.12. In 3.11, threads contend for one lock for all instances."""

        def __get__(self, instance: Any, owner: Any = None) -> Any:
            if instance is None:
                return self
            value = instance.__dict__[self.attrname] = self.func(instance)
            return value


def hash_content(files: Iterable[Path], *others: object) -> str:
    """Return a digest of the contents of `files`, in order, and of the repr of `others`."""
    return hashlib.sha256(ascii([*map(try_hash_file, files), others]).encode()).hexdigest()


def try_hash_file(path: Path) -> str | None:
    """Return the SHA-256 digest of `path`, or None if it cannot be read."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:  # The reader of the file reports the error.
        return None


class LruCache(Generic[T]):
    """A thread-safe in-memory cache that evicts the least recently used entry."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._entries: dict[str, T] = {}
        self._lock = threading.Lock()

    def get(self, compute_key: Callable[[], str], build: Callable[[], T]) -> T:
        key = compute_key()
        if (value := self._entries.get(key)) is None:
            value = build()
            if compute_key() != key:  # An input changed during the build.
                return value
        with self._lock:
            self._entries.pop(key, None)
            self._entries[key] = value
            if len(self._entries) > self._capacity:
                del self._entries[next(iter(self._entries))]
        return value


def has_arrays(key: str) -> bool:
    """Return whether there is an entry for `key`, without verifying it."""
    return os.path.isfile(_get_cache_directory() / f"{key}.npz")  # noqa: PTH113  Never raises.


def load_arrays(key: str) -> Arrays | None:
    """Return the arrays saved under `key`, or None if they are missing or corrupt."""
    path = _get_cache_directory() / f"{key}.npz"
    try:
        with ZipFile(path) as archive:
            arrays = {
                name.removesuffix(".npy"): _read_array(archive, name) for name in archive.namelist()
            }
    except Exception:  # Corruption can raise almost any exception type.
        return None
    with suppress(OSError):  # A read-only cache is still valid.
        os.utime(path)
    # A corrupt zip directory can hide members without raising.
    count = arrays.pop("count", None)
    return arrays if count is not None and count.tolist() == len(arrays) else None


def _read_array(archive: ZipFile, name: str) -> "NDArray[Any]":
    import numpy as np

    with archive.open(name) as member:
        array: NDArray[Any] = np.lib.format.read_array(member, allow_pickle=False)
        if member.read(1):  # The checksum is compared only at the end.
            raise ValueError(f"{name} is longer than its header says")
    return array


def save_arrays(key: str, arrays: Arrays) -> None:
    """Save `arrays` in the user's cache directory. A failure only slows the next start."""
    import numpy as np

    size = sum(array.nbytes for array in arrays.values())
    if size > MAX_KEPT_BYTES:
        return
    directory = _get_cache_directory()
    temporary_path = directory / f"{os.urandom(8).hex()}.part"
    with suppress(OSError):
        directory.mkdir(0o700, parents=True, exist_ok=True)  # It holds copies of users' cases.
        _evict_files(directory, MAX_KEPT_BYTES - size)
        try:
            with temporary_path.open("wb") as file:
                np.savez(file, allow_pickle=False, count=len(arrays), **arrays)
            temporary_path.replace(directory / f"{key}.npz")
        finally:
            temporary_path.unlink(missing_ok=True)


def _evict_files(directory: Path, remaining_bytes: int) -> None:
    for path in sorted(directory.iterdir(), key=lambda file: -file.stat().st_mtime_ns):
        remaining_bytes -= path.stat().st_size
        if remaining_bytes < 0:
            path.unlink()


def _get_cache_directory() -> Path:
    return get_cache_directory() / "arrays"
