"""The error for a compiler that cannot be loaded."""

from collections.abc import Iterator
from contextlib import contextmanager


class CompilerUnavailableError(ImportError):
    """Numba or llvmlite is missing, or one of its shared libraries does not load."""


@contextmanager
def convert_load_errors() -> Iterator[None]:
    """Wrap the imports of Numba and llvmlite. The latter raises OSError for a missing DLL."""
    try:
        yield
    except (ImportError, OSError) as error:
        raise CompilerUnavailableError(" ".join(str(error).split())) from error
