"""Searching many queries a block at a time, on several threads, in bounded memory."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

from casuist.diagnostics import create_error
from casuist.i18n import _
from casuist.retrieval.matches import Matches

Search = Callable[[slice], Matches]
"""Returns the matches of the given rows, or of a prefix of them if there are too many."""

_worker_threads: set[int] = set()


def get_thread_count() -> int:
    if setting := os.environ.get("CASUIST_THREADS", "").strip():
        if not setting.isdecimal() or int(setting) < 1:
            raise create_error(_("CASUIST_THREADS must be 1 or more, not {value}", value=setting))
        return int(setting)
    get_affinity = getattr(os, "sched_getaffinity", None)
    return len(get_affinity(0)) if get_affinity else os.cpu_count() or 1


@contextmanager
def register_worker() -> Iterator[None]:
    """Register this thread as a concurrent worker, so that searches divide the CPUs.

    With more threads than CPUs, the thread that holds the GIL would wait to be scheduled.
    """
    _worker_threads.add(threading.get_ident())
    try:
        yield
    finally:
        _worker_threads.remove(threading.get_ident())


def count_search_threads() -> int:
    return max(get_thread_count() // max(len(_worker_threads), 1), 1)


def search_in_order(search: Search, size: int, step: int, threads: int) -> Iterator[Matches]:
    """Yield the matches of `size` rows in order, searching at most `step` rows at a time."""
    if threads == 1 or size <= step:
        yield from _search_serially(search, 0, size, step)
        return
    running: deque[tuple[slice, Future[Matches]]] = deque()
    start = 0
    with ThreadPoolExecutor(threads, thread_name_prefix="casuist-search") as pool:
        while running or start < size:
            while start < size and len(running) < 2 * threads:
                rows = slice(start, min(start + step, size))
                running.append((rows, pool.submit(search, rows)))
                start = rows.stop
            rows, future = running.popleft()
            matches = future.result()
            yield matches
            yield from _search_serially(search, rows.start + matches.size, rows.stop, step)


def _search_serially(search: Search, start: int, stop: int, step: int) -> Iterator[Matches]:
    while start < stop:
        matches = search(slice(start, min(start + step, stop)))
        start += matches.size
        yield matches


def merge_blocks(parts: Iterable[Matches], max_matches: int) -> Iterator[tuple[slice, Matches]]:
    """Merge `parts` into blocks of up to `max_matches` matches, each with its row slice."""
    pending: list[Matches] = []
    start = stop = count = 0
    for part in parts:
        if pending and count + len(part.cases) > max_matches:
            yield slice(start, stop), Matches.concatenate(pending)
            pending, start, count = [], stop, 0
        pending.append(part)
        stop += part.size
        count += len(part.cases)
    yield slice(start, stop), Matches.concatenate(pending)
