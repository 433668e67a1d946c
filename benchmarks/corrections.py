"""Whether corrections decide identical queries: python -m benchmarks.corrections

Two thirds of a table become a domain. Each of the first held-out rows is then corrected to an
outcome that differs from its advice, and is decided again: at once, after `learn`, and in a second
workspace that has merged the logbook. A correction holds if the advice is its outcome and is firm.
"""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import polars as pl

import casuist
from benchmarks.harness import DATA, print_table

TABLES = {"soybean.csv": False, "suite/cmc.csv": False, "suite/servo.csv": True}
"""For each table, whether its last column is a number."""
CORRECTION_COUNT = 40
NAME = "corrected"


def run_command(workspace: Path, *arguments: str) -> None:
    command = [sys.executable, "-m", "casuist", *arguments, "-w", str(workspace)]
    subprocess.run(command, check=True, capture_output=True)


def count_held(workspace: Path, queries: pl.DataFrame, expected: list[object]) -> int:
    domain = casuist.load(NAME, workspace)
    advice = map(domain.ask, queries.iter_rows(named=True))
    pairs = zip(advice, expected, strict=True)
    return sum((given.decision, given.status) == (outcome, "firm") for given, outcome in pairs)


def measure_table(path: Path, is_numeric: bool, directory: Path) -> list[int]:
    table = pl.read_csv(path, infer_schema=False).sample(fraction=1, shuffle=True, seed=0)
    outcome, split = table.columns[-1], 2 * len(table) // 3
    queries = table[split:].drop(outcome).unique(maintain_order=True).head(CORRECTION_COUNT)
    office, laptop = directory / "office", directory / "laptop"
    domain = casuist.create(NAME, table[:split], outcome, workspace=office).domain
    shutil.copytree(office, laptop)
    levels, expected = domain.vocabulary.decisions[outcome].outcome.levels, []
    for query in queries.iter_rows(named=True):
        consultation = domain.consult(query)
        advised = consultation.advice.decision
        other = round(advised + 7.5, 2) if is_numeric else next(v for v in levels if v != advised)
        consultation.correct(other, anyway=True)
        expected.append(other)
    counts = [len(expected), count_held(office, queries, expected)]
    run_command(office, "learn", NAME)
    run_command(laptop, "merge", str(office))
    counts += [count_held(office, queries, expected), count_held(laptop, queries, expected)]
    run_command(laptop, "learn", NAME)
    return [*counts, count_held(laptop, queries, expected)]


def measure_tables() -> Iterator[list[object]]:
    for name, is_numeric in TABLES.items():
        with tempfile.TemporaryDirectory() as directory:
            yield [name, *measure_table(DATA / "casebases" / name, is_numeric, Path(directory))]


if __name__ == "__main__":
    header = ["Table", "Corrections", "Hold", "After learn", "After merge", "After both"]
    print_table(header, measure_tables())
