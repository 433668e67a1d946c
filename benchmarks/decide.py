"""`casuist decide` beside a Polars and FAISS script: python -m benchmarks.decide [WORD]...

Both are whole processes. The domain is what `casuist new` learns, with its scores and explanations.
Words pick jobs by title.
"""

import compileall
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

import casuist
from benchmarks.harness import (
    CASUIST,
    CHECKOUT,
    get_peers_python,
    measure_process,
    print_table,
)
from benchmarks.records import CASE_COUNT, OUTCOME, QUERY_COUNT, generate_records

MILLION = 1_000_000
JOBS = [(QUERY_COUNT, "csv", 5), (MILLION, "csv", 2), (QUERY_COUNT, "xlsx", 1)]
"""The row count, the format, and the number of rounds."""
BLAS_SETTINGS = ([], ["env", "OPENBLAS_CORETYPE=Haswell"])
"""OpenBLAS does not always pick its fastest kernel, so the peer's better time counts."""


def write_queries(path: Path, row_count: int) -> None:
    if path.suffix == ".xlsx":
        generate_records(row_count, seed=1).drop(OUTCOME).write_excel(path)
        return
    with path.open("wb") as file:
        for seed, start in enumerate(range(0, row_count, MILLION), start=1):
            records = generate_records(min(row_count - start, MILLION), seed)
            records.drop(OUTCOME).write_csv(file, include_header=not start)


def measure_agreement(*paths: Path) -> float:
    read = pl.read_excel if paths[0].suffix == ".xlsx" else pl.read_csv
    ours, theirs = (read(path, columns=["decision"]).to_series() for path in paths)
    return (ours == theirs).fill_null(False).sum() / len(ours)


def measure_jobs(directory: Path, words: Sequence[str]) -> Iterator[list[str]]:
    cases = directory / "past.csv"
    generate_records(CASE_COUNT, seed=0).write_csv(cases)
    casuist.create("job", cases, outcome=OUTCOME, workspace=directory)
    for row_count, extension, rounds in [*JOBS, (10 * MILLION, "csv", 0)]:
        title = f"{row_count:,} rows, {extension} to {extension}"
        if not all(word in title.split() for word in words):
            continue
        table, advice, votes = (directory / f"{n}.{extension}" for n in ("new", "advice", "votes"))
        write_queries(table, row_count)
        decide = [*CASUIST, "decide", "job", table, "-o", advice, "-w", directory]
        if not rounds:
            yield [title, str(measure_process(decide, 1)), "", "", ""]
            continue
        script = CHECKOUT / "benchmarks/peers/faiss_vote.py"
        peer = [get_peers_python(), script, cases, OUTCOME, table, votes]
        our_runs, their_runs = [], []
        for _round in range(rounds):  # Alternated, because the machine's speed drifts.
            for setting in BLAS_SETTINGS:
                our_runs.append(measure_process(decide, 1))
                their_runs.append(measure_process([*setting, *peer], 1))
        ours, theirs = min(our_runs), min(their_runs)
        ratio, agreement = theirs.seconds / ours.seconds, measure_agreement(advice, votes)
        yield [title, str(ours), str(theirs), f"{ratio:.2f}x", f"{agreement:.1%}"]


if __name__ == "__main__":
    compileall.compile_dir(CHECKOUT / "shell", quiet=1)  # As pip does on installing.
    with tempfile.TemporaryDirectory() as name:
        header = ["Job", "Casuist", "Polars and FAISS", "Casuist's speed", "Same decision"]
        print_table(header, measure_jobs(Path(name), sys.argv[1:]))
