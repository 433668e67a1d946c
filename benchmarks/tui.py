"""The time to the first screen, beside an empty Textual application, and from answer to question.

    python -m benchmarks.tui

Both programs start in a pseudo-terminal of 80x24, so it does not run on Windows.
"""

import os
import pty
import statistics
import subprocess
import sys
import tempfile
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import CHECKOUT, print_table

REPEATS = 7
CASES, ATTRIBUTES, ANSWERS = 100_000, 18, 6
EMPTY = """
from textual.app import App
from textual.widgets import Static

class Empty(App):
    def compose(self):
        yield Static("Domains")

Empty().run()
"""


class Terminal:
    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor

    def time_until_text(self, words: str, keys: str = "") -> float:
        """Seconds from pressing `keys` until `words` are drawn."""
        start, output = time.perf_counter(), b""
        os.write(self._descriptor, keys.encode())
        while words.encode() not in output:
            output += os.read(self._descriptor, 65536)
        return time.perf_counter() - start


@contextmanager
def start_terminal(*arguments: object) -> Iterator[Terminal]:
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    process = subprocess.Popen(
        [sys.executable, *map(str, arguments)],
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        env={**os.environ, "TERM": "xterm-256color", "CASUIST_LANG": "en"},
    )
    os.close(theirs)
    try:
        yield Terminal(ours)
    finally:
        process.kill()
        process.wait()
        os.close(ours)


def measure_startup() -> Iterator[list[str]]:
    home = ("-m", "casuist", "-w", CHECKOUT)
    programs = {"Empty Textual application": ("-c", EMPTY), "casuist": home}
    programs["casuist, in Chinese"] = (*home, "--lang", "zh")
    times: dict[str, list[float]] = {name: [] for name in programs}
    for _ in range(REPEATS):
        for name, arguments in programs.items():
            with start_terminal(*arguments) as terminal:
                times[name].append(
                    terminal.time_until_text("领域" if "zh" in arguments else "Domains")
                )
    empty = min(times["Empty Textual application"])
    for name, durations in times.items():
        yield [name, f"{min(durations):.3f} s", f"{min(durations) / empty:.2f}"]


def time_answers(workspace: Path) -> list[float]:
    """On random cases, which keep the questions coming. Each answer is saved, as always."""
    random = np.random.default_rng(0)
    columns = {f"a{n}": random.integers(0, 100, CASES) for n in range(ATTRIBUTES)}
    rules = "".join(
        f"rule r{n} critical when a{n} > 200 then forbid q\n" for n in range(ANSWERS + 2)
    )
    attributes = "".join(f"  {name}: {{type: number, weight: 1}}\n" for name in columns)
    for part in ("knowledge", "rules", "cases"):
        (workspace / part / "big").mkdir(parents=True)
    (workspace / "rules/big/a.rules").write_text(rules)
    (workspace / "knowledge/big/domain.yaml").write_text(
        f"attributes:\n{attributes}decisions:\n  outcome: {{values: [p, q]}}\n"
    )
    outcomes = np.where(columns["a0"] + columns["a9"] > 100, "p", "q")
    pl.DataFrame(columns | {"outcome": outcomes}).write_parquet(workspace / "cases/big/c.parquet")
    with start_terminal("-m", "casuist", "-w", workspace, "consult", "big") as terminal:
        terminal.time_until_text("Question 1")
        terminal.time_until_text(
            "Question 2", "50\r"
        )  # The first search loads the compiled kernel.
        times = []
        for number in range(ANSWERS):
            terminal.time_until_text("50", "50")
            time.sleep(0.3)
            times.append(terminal.time_until_text(f"Question {number + 3}", "\r"))
        return times


def main() -> None:
    print_table([f"First screen, best of {REPEATS}", "Time", "Ratio"], measure_startup())
    with tempfile.TemporaryDirectory() as directory:
        times = time_answers(Path(directory))
    figures = [f"{1000 * seconds:.0f} ms" for seconds in (statistics.median(times), max(times))]
    print_table(
        ["From Enter to the next question", "Median", "Worst"], [[f"{CASES:,} cases", *figures]]
    )


if __name__ == "__main__":
    main()
