"""Commands as whole processes, beside their peers: python -m benchmarks.commands [startup]"""

import compileall
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import polars as pl

import casuist
from benchmarks.harness import (
    CASUIST,
    CHECKOUT,
    Usage,
    compare_processes,
    get_peers_python,
    measure_process,
    print_table,
)
from casuist.vocabulary.reading import to_text
from samples.colreg import generate_encounters
from samples.forest_tending import generate_stands

DOMAIN = "forest-tending"
[CASES] = (CHECKOUT / "cases" / DOMAIN).glob("*.csv")
MILLION = 1_000_000
ASK = ["ask", DOMAIN, "age_group=young", "canopy_closure=0.9"]


def format_comparison(job: str, ours: Usage, peer: str, theirs: Usage) -> list[str]:
    return [job, str(ours), peer, str(theirs), f"{theirs.seconds / ours.seconds:.2f}x"]


def measure_startup() -> Iterator[list[str]]:
    code = "import typer"
    ours, theirs = compare_processes([*CASUIST, "--help"], [sys.executable, "-c", code], 7)
    yield format_comparison("--help", ours, code, theirs)
    code = "import numpy, polars"
    for directory in sorted((CHECKOUT / "knowledge").iterdir()):
        ask = [*CASUIST, "ask", directory.name, *get_sample_answers(directory.name), "-w", CHECKOUT]
        ours, theirs = compare_processes(ask, [sys.executable, "-c", code], 5)
        yield format_comparison(f"ask {directory.name}", ours, code, theirs)


def get_sample_answers(name: str) -> list[str]:
    """Return NAME=VALUE arguments from the domain's first case (for colreg, from an encounter)."""
    domain = casuist.load(name, CHECKOUT)
    asked = {*domain.vocabulary.attributes, *domain.vocabulary.tables}
    case = next(domain.cases.frame().iter_rows(named=True), {})
    if name == "colreg":
        case = generate_encounters(1, seed=100)[0].to_query()
    return [f"{key}={to_text(v)}" for key, v in case.items() if key in asked and v is not None]


def write_stands(path: Path, count: int) -> None:
    with path.open("wb") as file:
        for seed, start in enumerate(range(0, count, MILLION), start=100):
            generate_stands(min(count - start, MILLION), seed).write_csv(
                file, include_header=not start
            )


def measure_decide(directory: Path) -> Iterator[list[str]]:
    table, output, votes = (directory / f"{name}.csv" for name in ("stands", "advice", "votes"))
    script = [
        get_peers_python(),
        CHECKOUT / "benchmarks/peers/neighbour_vote.py",
        CASES,
        "treatment",
    ]
    decide = [*CASUIST, "decide", DOMAIN, table, "-o", output, "-w", CHECKOUT]
    for count in (74_595, MILLION):
        write_stands(table, count)
        ours, theirs = compare_processes(decide, [*script, table, votes], 5)
        yield format_comparison(f"decide, {count:,} rows", ours, "pandas and scikit-learn", theirs)
    write_stands(table, 10 * MILLION)
    yield [f"decide, {10 * MILLION:,} rows", str(measure_process(decide, repeats=1)), "", "", ""]


def measure_large_case_base(directory: Path) -> Iterator[list[str]]:
    for part in ("knowledge", "rules", "cases"):
        shutil.copytree(CHECKOUT / part / DOMAIN, directory / part / DOMAIN)
    samples = pl.read_csv(CASES).sample(MILLION, with_replacement=True, seed=0)
    cases = generate_stands(MILLION, 1).drop("farm", "compartment", "sub_compartment")
    cases = cases.with_columns(samples["treatment"]).with_row_index("case_id")
    cases.write_csv(directory / "cases" / DOMAIN / CASES.name)
    ask = [*CASUIST, *ASK, "-w", directory]
    for run in ("first time", "again"):
        yield [f"ask, {MILLION:,} cases, {run}", str(measure_process(ask, repeats=1)), "", "", ""]


if __name__ == "__main__":
    # As pip does on installing, and did for the peers.
    for package in ("shell", "tui"):
        compileall.compile_dir(CHECKOUT / package, quiet=1)
    with tempfile.TemporaryDirectory() as name:
        os.environ["XDG_CACHE_HOME"] = name
        parts = (measure_startup(), measure_decide(Path(name)), measure_large_case_base(Path(name)))
        selected = parts[:1] if sys.argv[1:] == ["startup"] else parts
        rows = (row for part in selected for row in part)
        print_table(["Job", "Casuist", "Peer", "Its time", "Casuist's speed"], rows)
