"""`domain.retrieve` with a learned similarity, beside FAISS: python -m benchmarks.learned_retrieval

FAISS cannot express that similarity. It searches one-hot vectors of the same records, and the time
of its flat index does not depend on their values. Both indexes are built before the clock starts.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

import casuist
from benchmarks.harness import measure_best_time, print_table, run_peer
from benchmarks.records import CASE_COUNT, OUTCOME, QUERY_COUNT, generate_records
from benchmarks.retrieval import REPEATS, K, list_blas_kernels

SIZES = [(CASE_COUNT, QUERY_COUNT), (400_000, 2_000)]


def measure_size(case_count: int, query_count: int, directory: Path) -> list[str]:
    cases = generate_records(case_count, seed=0)
    queries = generate_records(query_count, seed=1).drop(OUTCOME)
    cases.write_parquet(table := directory / "past.parquet")
    casuist.create("job", table, outcome=OUTCOME, workspace=directory)
    domain = casuist.load("job", directory)
    ours = measure_best_time(lambda: domain.retrieve(queries, k=K), REPEATS + 1)
    records = pl.concat([cases.drop(OUTCOME), queries]).with_columns(pl.selectors.float() / 100)
    vectors = records.to_dummies(pl.selectors.string()).to_numpy(order="c").astype(np.float32)
    np.save(directory / "cases.npy", vectors[:case_count])
    np.save(directory / "queries.npy", vectors[case_count:])
    arguments = (directory, "faiss", K, query_count, REPEATS)
    theirs = min(
        run_peer("nearest_vectors", *arguments, OPENBLAS_CORETYPE=kernel)
        for kernel in list_blas_kernels()
    )
    size = f"{case_count:,} x {query_count:,}"
    return [size, f"{ours:.3g} s", f"{theirs:.3g} s", f"{theirs / ours:.1f}x"]


def measure_sizes() -> Iterator[list[str]]:
    for case_count, query_count in SIZES:
        with tempfile.TemporaryDirectory() as name:
            yield measure_size(case_count, query_count, Path(name))


if __name__ == "__main__":
    print_table(["Cases x queries", "Casuist", "FAISS flat", "Casuist's speed"], measure_sizes())
