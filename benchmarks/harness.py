"""Shared benchmark utilities: data paths, the peers' environment, timing and printing."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

CHECKOUT = Path(__file__).parent.parent
CASUIST = [sys.executable, "-m", "casuist"]
DATA = Path(os.environ.get("CASUIST_DATA", CHECKOUT.parent / "shared" / "data"))


def measure_best_time(job: Callable[[], object], repeats: int = 3) -> float:
    """The shortest of several runs, in seconds."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


@dataclass(frozen=True, order=True)
class Usage:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.3g} s, {self.megabytes:,.0f} MB"


def measure_process(command: Sequence[object], repeats: int = 3) -> Usage:
    """Return the time and peak memory of the fastest of `repeats` runs of `command`. Linux only."""
    # A process inherits its parent's peak RSS, so a small launcher process starts the command.
    measure = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True);"
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    runs = []
    for _ in range(repeats):
        arguments = [sys.executable, "-S", "-c", measure, *map(str, command)]
        completed = subprocess.run(arguments, capture_output=True, text=True)
        if completed.returncode:
            sys.exit(completed.stderr)
        runs.append(tuple(map(float, completed.stdout.split())))
    seconds, kilobytes = min(runs)
    return Usage(seconds, kilobytes / 1024)


def compare_processes(
    ours: Sequence[object], theirs: Sequence[object], rounds: int
) -> tuple[Usage, Usage]:
    """Return the fastest run of each command, alternating them because machine speed drifts."""
    runs = [(measure_process(ours, 1), measure_process(theirs, 1)) for _ in range(rounds)]
    return min(run[0] for run in runs), min(run[1] for run in runs)


def get_peers_python() -> str:
    return os.environ.get("CASUIST_PEERS") or sys.exit(
        "Set CASUIST_PEERS to the Python of an environment with benchmarks/peers/requirements.txt."
    )


def run_peer(script: str, *arguments: object, **environment: str | None) -> Any:
    """Run a script of `peers/` in the peers' environment, and return the JSON that it prints.

    A variable given as None is removed from the script's environment.
    """
    variables = {**os.environ, "PYTHONPATH": str(CHECKOUT), **environment}
    completed = subprocess.run(
        [get_peers_python(), "-m", f"benchmarks.peers.{script}", *map(str, arguments)],
        env={name: value for name, value in variables.items() if value is not None},
        stdout=subprocess.PIPE,
        check=True,
    )
    return json.loads(completed.stdout)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is measured."""
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
