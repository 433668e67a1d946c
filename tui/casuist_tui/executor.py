"""Runs calls to `casuist` outside the UI thread."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from textual.dom import DOMNode

import casuist
from casuist import frontend
from casuist_tui.language import _

T = TypeVar("T")
ErrorCallback = Callable[[casuist.CasuistError], object]


class BackgroundExecutor:
    """Runs jobs in submission order on one thread, because a domain is not thread-safe."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "casuist")
        self.get_display_unit: Callable[[casuist.Attribute], str] | None = None
        """While it is set, jobs format numbers in these units, and questions ask in them."""

    def submit_job(
        self,
        owner: DOMNode,
        job: Callable[[], T],
        on_done: Callable[[T], object],
        on_error: ErrorCallback,
        *,
        latest: str = "",
    ) -> None:
        """Run `job`, then `on_done` or `on_error` on the UI thread if `owner` still exists.

        Of the jobs with the same `latest` key, only the newest reports, and older ones may never
        run. A job without a key always runs, even if the application closes.
        """
        loop = asyncio.get_running_loop()
        if self.get_display_unit:
            job = frontend.use_display_units(self.get_display_unit)(job)
        start = partial(loop.run_in_executor, self._thread, _capture_errors, job)
        future = None if latest else start()

        async def deliver_result() -> None:
            result = await (asyncio.shield(future) if future else start())
            if isinstance(result, casuist.CasuistError):
                on_error(result)
            else:
                on_done(result)

        # Pass the function, so that a worker cancelled early leaves no unawaited coroutine.
        work: Callable[[], Any] = deliver_result
        owner.run_worker(work, group=latest or "jobs", exclusive=bool(latest))

    def submit_detached(self, job: Callable[[], object]) -> None:
        """Run `job` without callbacks, for a closing screen. The process waits for it at exit."""
        self._thread.submit(job)


def _capture_errors(job: Callable[[], T]) -> T | casuist.CasuistError:
    try:
        return job()
    except casuist.CasuistError as error:
        return error
    except OSError as error:
        return frontend.file_error(Path(error.filename or "."), error)
    except Exception as error:  # A bug, here or in a plug-in, must not lose the user's work.
        message = _("unexpected failure: {error}", error=f"{type(error).__name__}: {error}")
        return casuist.CasuistError(casuist.Problem(message))
