"""Numba compilation. Numba takes most of a second to import, so import kernels lazily."""

import pickle
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

from casuist.disk_cache import add_checksum, verify_checksum
from casuist.jit.errors import convert_load_errors
from casuist.jit.progress import report_compilation
from casuist.storage.caching import hash_content
from casuist.storage.directories import check_writable

with convert_load_errors():
    import numba
    from numba.core import caching
    from numba.core.serialize import dumps

Function = TypeVar("Function", bound=Callable[..., Any])


class _VerifiedCacheFile(caching.IndexDataCacheFile):
    """One checksummed file for each signature, in place of Numba's index and data files.

    Numba verifies nothing: a truncated file raises, and corrupt machine code is executed.
    """

    def __init__(self, directory: str, filename_base: str, source_stamp: Any) -> None:
        super().__init__(directory, filename_base, source_stamp)  # type: ignore[no-untyped-call]
        self._prefix = Path(directory, filename_base)

    def load(self, key: Any) -> Any:
        """Return the entry for `key`, or None if it is missing, stale or corrupt."""
        with suppress(OSError, ValueError):
            payload = verify_checksum(self._get_path(key).read_bytes())
            if payload.startswith(header := self._get_header(key)):
                return pickle.loads(payload.removeprefix(header))
        return None

    def save(self, key: Any, data: Any) -> None:
        content = add_checksum(self._get_header(key) + dumps(data))  # type: ignore[no-untyped-call]
        with self._open_for_write(self._get_path(key)) as file:
            file.write(content)

    def _get_path(self, key: Any) -> Path:
        signature, target, _bytecode_digests = key
        return Path(f"{self._prefix}.{hash_content([], signature, target)[:8]}.nbc")

    def _get_header(self, key: Any) -> bytes:
        return hash_content([], self._version, self._source_stamp, key).encode()


def _ensure_cache_path(locator: Any) -> None:
    """Replace Numba's write test, which retries for hours on Windows if an ACL denies writing."""
    (directory := Path(locator.get_cache_path())).mkdir(parents=True, exist_ok=True)
    check_writable(directory)


class _CacheImplementation(caching.CompileResultCacheImpl):
    _locator_classes: list[Any] = [  # noqa: RUF012
        type(locator.__name__, (locator,), {"ensure_cache_path": _ensure_cache_path})
        for locator in (
            caching.UserProvidedCacheLocator,
            caching.InTreeCacheLocator,
            caching.UserWideCacheLocator,
        )
    ]


class KernelCache(caching.FunctionCache):
    """A disk cache of compiled code. No I/O error or corrupt entry reaches the caller."""

    _impl_class = _CacheImplementation

    def __init__(self, function: Any) -> None:
        super().__init__(function)  # type: ignore[no-untyped-call]
        source_stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _VerifiedCacheFile(
            self.cache_path, self._impl.filename_base, source_stamp
        )

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        result = super().load_overload(signature, target_context)  # type: ignore[no-untyped-call]
        if result is None:
            report_compilation()
        return result

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(OSError):  # On a full or read-only disk, the next process compiles again.
            super().save_overload(signature, result)  # type: ignore[no-untyped-call]


def jit_compile(**options: Any) -> Callable[[Function], Function]:
    """Return a decorator that compiles on first call, and caches on disk where it can write."""

    def decorate(function: Function) -> Function:
        dispatcher = numba.njit(nogil=True, **options)(function)
        with suppress(RuntimeError):  # Numba found no writable cache directory.
            dispatcher._cache = KernelCache(function)
        return cast(Function, dispatcher)

    return decorate
