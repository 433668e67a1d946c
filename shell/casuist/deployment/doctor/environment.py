"""Health checks of the terminal and the cache directories."""

import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from casuist.deployment.doctor.probes import run_probe
from casuist.deployment.doctor.results import HealthCheckResult
from casuist.disk_cache import get_cache_directory
from casuist.i18n import _
from casuist.storage.directories import check_writable

_MIN_TERMINAL_SIZE = (80, 24)
_MIN_CACHE_FREE_BYTES = 5_000_000
"""Enough for the parse tables and every compiled kernel."""


def check_terminal() -> Iterator[HealthCheckResult]:
    from rich.console import Console

    console, encoding = Console(file=sys.stdout), sys.stdout.encoding or "ascii"
    if "汉字".encode(encoding, "replace") == b"??":
        text = _("Output is in {encoding}, which has no Chinese characters.", encoding=encoding)
        hint = _("use a UTF-8 locale; on Windows, run the command without > or |")
        yield HealthCheckResult("encoding", "warning", text, hint)
    else:
        yield HealthCheckResult("encoding", "ok", _("Output is in {encoding}.", encoding=encoding))
    if not sys.stdout.isatty():
        message = _("Output does not go to a terminal, so none was examined.")
        yield HealthCheckResult("terminal", "note", message)
        return
    size = f"{console.width}x{console.height}"
    text = _("Terminal: {size}; colours: {colours}", size=size, colours=console.color_system or "-")
    if console.legacy_windows or console.is_dumb_terminal:
        hint = _("it cannot show full screens: use casuist serve, or casuist consult --plain")
        yield HealthCheckResult("terminal", "warning", text, hint)
    elif console.width < _MIN_TERMINAL_SIZE[0] or console.height < _MIN_TERMINAL_SIZE[1]:
        hint = _("enlarge the window to {size}", size="x".join(map(str, _MIN_TERMINAL_SIZE)))
        yield HealthCheckResult("terminal", "warning", text, hint)
    else:
        yield HealthCheckResult("terminal", "ok", text)


def check_caches() -> Iterator[HealthCheckResult]:
    directory = get_cache_directory()
    yield _check_cache_directory("cache", directory, _("Cache: {folder}", folder=directory))
    kernels = run_probe("kernels")
    if kernel_directory := kernels.data.get("folder"):
        text = _("Compiled code is kept in {folder}", folder=kernel_directory)
        yield _check_cache_directory("kernel-cache", Path(kernel_directory), text)
    elif not kernels.failure:  # The library checks have reported the failure.
        text = _("Compiled code cannot be kept, so large searches compile it each time.")
        hint = _("set NUMBA_CACHE_DIR to a folder that you can write to")
        yield HealthCheckResult("kernel-cache", "warning", text, hint)


def _check_cache_directory(subject: str, directory: Path, ok_text: str) -> HealthCheckResult:
    free_bytes = shutil.disk_usage(_find_existing_ancestor(directory)).free
    if free_bytes < _MIN_CACHE_FREE_BYTES:
        hint = _("its disk has only {size} MB free; delete some files", size=free_bytes // 10**6)
    elif not is_writable(directory):
        hint = _("give your account the right to write there")
    else:
        return HealthCheckResult(subject, "ok", ok_text)
    text = _("The cache {folder} cannot be written, so each start is slower.", folder=directory)
    return HealthCheckResult(subject, "warning", text, hint)


def _find_existing_ancestor(directory: Path) -> Path:
    return next(filter(os.path.exists, (directory, *directory.absolute().parents)), directory)


def is_writable(directory: Path) -> bool:
    """Test `directory`, or its nearest ancestor, by creating a file, as Windows requires."""
    try:
        check_writable(_find_existing_ancestor(directory))
    except OSError:
        return False
    return True
