"""Times features in the TUI by pressing keys and waiting until its workers are idle."""

import asyncio
import time
from collections.abc import Sequence

from textual.events import Key

import casuist
from casuist_tui.app import CasuistApp


def time_key_sequence(steps: Sequence[str]) -> float:
    """From the home screen through each step, which is keys set off by spaces.

    The last of `steps` is not keys, but words that the screen must then show.
    """
    return asyncio.run(_time_steps(steps[:-1], steps[-1]))


async def _time_steps(steps: Sequence[str], expected: str) -> float:
    workspace = casuist.Workspace.find(".")
    domain_index = next(n for n, f in enumerate(workspace.domains().values()) if not f.bundled)
    app = CasuistApp(workspace)
    async with app.run_test(size=(100, 30)) as pilot:

        async def wait_until_idle() -> None:
            idle_count = 0
            while idle_count < 2:  # One worker may start another.
                await pilot.pause(0.005)
                idle_count = (
                    idle_count + 1 if all(worker.is_finished for worker in app.workers) else 0
                )

        await wait_until_idle()
        await pilot.press(*["down"] * domain_index)
        await wait_until_idle()
        start = time.perf_counter()
        for step in steps:
            for key in step.split():
                app.post_message(Key(key, key if len(key) == 1 else None))
            await wait_until_idle()
        seconds = time.perf_counter() - start
        screen = "\n".join(strip.text for strip in app.screen._compositor.render_strips())
    if expected not in screen:
        raise SystemExit(f"{expected!r} is not on the screen:\n{screen}")
    return seconds
