"""Measure how long category lists, wide tables, joins and extending imports grow with size.

python -m benchmarks.scaling [SCALE [JOB...]]
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

import casuist
from benchmarks.harness import print_table
from benchmarks.records import OUTCOME, generate_records
from casuist.rules.interpreter.rete import find_matches


def prepare_long_list(root: Path, size: int) -> Callable[[], object]:
    values = ", ".join(f"part_{index}" for index in range(size))
    (directory := root / "knowledge" / "d").mkdir(parents=True)
    text = f"attributes: {{part: {{type: category, values: [{values}]}}}}\n"
    (directory / "domain.yaml").write_text(text + "decisions: {action: {values: [run]}}\n")
    return lambda: casuist.load("d", root).ask({"part": "part_1"})


def prepare_many_values(root: Path, size: int) -> Callable[[], object]:
    parts = np.arange(3 * size) % size
    table = pl.DataFrame({"part": [f"part_{n}" for n in parts], "action": parts % 2 == 0})
    return partial(casuist.create, "d", table, "action", workspace=root)


def prepare_wide_table(root: Path, size: int) -> Callable[[], object]:
    numbers = np.random.default_rng(0).normal(size=(300, size)).round(3)
    table = pl.DataFrame(numbers).with_columns(action=numbers[:, :3].sum(axis=1) > 0)
    return partial(casuist.create, "d", table, "action", workspace=root)


def prepare_join(_root: Path, size: int) -> Callable[[], object]:
    facts = tuple((index,) for index in range(size // 2))
    find_matches(((0,), (0,)), (facts[:1], facts[:1]))  # It imports experta.
    return partial(find_matches, ((0,), (0,)), (facts, facts[::-1]))


def prepare_extension(root: Path, size: int) -> Callable[[], object]:
    first = generate_records(50, 1).drop("number_0")
    cases = casuist.create("d", first, OUTCOME, workspace=root).domain.cases
    table = generate_records(size, 0)
    cases.import_table(table.drop("number_0"), extend=True, learn=False)
    return partial(cases.import_table, table, extend=True, learn=False)


JOBS = {
    "list": ("`ask`, values of a category", 50_000, prepare_long_list),
    "values": ("`new`, values of a category", 50_000, prepare_many_values),
    "wide": ("`new`, columns of 300 rows", 2_000, prepare_wide_table),
    "join": ("A join, facts", 2_000, prepare_join),
    "extend": ("`cases import --extend`, stored cases", 4_000, prepare_extension),
}


def measure_cpu_time(prepare: Callable[[Path, int], Callable[[], object]], size: int) -> str:
    with TemporaryDirectory() as directory:
        job, start = prepare(Path(directory), size), time.process_time()
        job()
        return f"{time.process_time() - start:.2f} s"


def main() -> None:
    scale = float(sys.argv[1]) if sys.argv[1:] else 1
    rows = (
        [title, size, measure_cpu_time(prepare, size), measure_cpu_time(prepare, size // 2)]
        for title, full_size, prepare in map(JOBS.get, sys.argv[2:] or JOBS)
        for size in [int(full_size * scale)]
    )
    print_table(["Job", "Size", "CPU time", "At half the size"], rows)


if __name__ == "__main__":
    main()
