"""Measure commands on a large logbook, and count what is lost when a writer is killed.

python -m benchmarks.logbook size [COUNT]
python -m benchmarks.logbook [KILLS]
"""

import itertools
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import casuist
from benchmarks.harness import CASUIST, CHECKOUT, measure_process, print_table
from benchmarks.logbook_history import DOMAIN, generate_logbook

VOCABULARY = """
attributes: {job: {type: number}, part: {type: number}}
decisions: {action: {values: [run]}}
"""
ROWS = {"retain": 1, "import": 3000, "merge": 3002}
"""The cases that one job of each kind adds."""
_JOBS_PER_WORKER = 1000
_WORKERS_PER_LOGBOOK = 10


def run_kill_trials(directory: Path, kills: int) -> Counter[str]:
    """Kill each worker process at a random moment; the next one reopens its logbook."""
    rng, counts = random.Random(0), Counter[str]()
    for worker_index in range(kills):
        if not worker_index % _WORKERS_PER_LOGBOOK:
            root, acknowledged, kinds = _create_workspace(directory / str(worker_index)), set(), {}
        kinds[worker_index] = kind = list(ROWS)[worker_index % len(ROWS)]
        command = [
            sys.executable,
            "-m",
            "benchmarks.logbook",
            "work",
            str(root),
            kind,
            str(worker_index),
        ]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=CHECKOUT) as worker:
            first_line = worker.stdout.readline()
            time.sleep(rng.uniform(0, 0.15))
            assert worker.poll() is None, "the worker stopped by itself"
            worker.kill()
            jobs = {int(job) for job in (first_line + worker.stdout.read()).split()}
        acknowledged |= jobs
        counts.update(kills=1, acknowledged=len(jobs))
        counts["inside a transaction"] += (root / "logbook.sqlite-journal").exists()
        domain = casuist.load("d", root)
        domain.logbook.verify()
        stored = Counter(map(int, domain.cases.frame()["job"]))
        counts["lost"] += len(acknowledged - stored.keys())
        sizes = ((count, ROWS[kinds[job // _JOBS_PER_WORKER]]) for job, count in stored.items())
        counts["half-written"] += sum(count != expected for count, expected in sizes)
    return counts


def _create_workspace(root: Path) -> Path:
    (root / "knowledge" / "d").mkdir(parents=True)
    (root / "knowledge" / "d" / "domain.yaml").write_text(VOCABULARY, encoding="utf-8")
    return root


def _run_worker(root: Path, kind: str, worker_index: int) -> None:
    cases = casuist.load("d", root).cases
    for job in itertools.count(worker_index * _JOBS_PER_WORKER):
        rows = [{"job": job, "part": part, "action": "run"} for part in range(ROWS[kind])]
        if kind == "retain":
            cases.retain(rows[0])
        elif kind == "import":
            cases.import_table(rows, learn=False)
        else:
            other = casuist.load("d", _create_workspace(root / str(job)))
            other.cases.import_table(rows[2:], learn=False)
            for row in rows[:2]:
                other.cases.retain(row, anyway=True)
            casuist.Workspace(root).merge(other.logbook.path)
        print(job, flush=True)


def measure_commands(directory: Path, count: int) -> Iterator[list[object]]:
    """Yield each job's usage without a logbook, on its first run with one, and on later runs."""
    os.environ["XDG_CACHE_HOME"] = str(directory / "cache")
    empty, full, table = directory / "empty", directory / "full", directory / "stands.csv"
    empty.mkdir()
    generate_logbook(full, count)
    stands = (f"{index // 100},{index % 100},young" for index in range(1000))
    table.write_text("\n".join(["compartment,sub_compartment,age_group", *stands]))
    answers, output = {"age_group": "young", "canopy_closure": 0.9}, directory / "out.csv"
    load = f"import casuist, sys; d = casuist.load({DOMAIN!r}, sys.argv[-1]); "
    ask = [*CASUIST, "ask", DOMAIN, *(f"{name}={value}" for name, value in answers.items())]
    scripts = {
        "The data of the TUI's home screen": "d.cases.disputes(); d.consultations()[:30]",
        "A consultation's first question": "d.consult().next_question()",
        "Retaining a case": f"d.consult({answers}).correct('thinning', anyway=True)",
    }
    jobs = {
        "`ask`": ask,
        "`log list`": [*CASUIST, "log", "list", DOMAIN],
        "`cases list`": [*CASUIST, "cases", "list", DOMAIN],
        "`decide`, 1,000 settled records": [*CASUIST, "decide", DOMAIN, table, "-o", output],
        "`log stats`": [*CASUIST, "log", "stats", DOMAIN],
        **{title: [sys.executable, "-c", load + script] for title, script in scripts.items()},
        "`ask` after that": ask,
    }
    for title, command in jobs.items():
        baseline = measure_process([*command, "-w", empty])
        (empty / "logbook.sqlite").unlink(missing_ok=True)
        first, later = (measure_process([*command, "-w", full], repeats) for repeats in (1, 3))
        yield [title, baseline, first, later, f"{later.seconds / baseline.seconds:.2f}"]
    yield ["`merge` of all", "", measure_process([*CASUIST, "merge", full, "-w", empty], 1), "", ""]


def main() -> None:
    if sys.argv[1:2] == ["size"]:
        with tempfile.TemporaryDirectory() as directory:
            rows = measure_commands(Path(directory), int(sys.argv[2]) if sys.argv[2:] else 100_000)
            print_table(["Job", "No logbook", "First run", "Later runs", "Ratio"], rows)
        return
    if sys.argv[1:2] == ["work"]:
        _run_worker(Path(sys.argv[2]), sys.argv[3], int(sys.argv[4]))
    with tempfile.TemporaryDirectory() as directory:
        counts = run_kill_trials(Path(directory), int(sys.argv[1]) if sys.argv[1:] else 200)
    print_table(list(counts), [list(counts.values())])


if __name__ == "__main__":
    main()
