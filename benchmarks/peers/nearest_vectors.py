"""The nearest vectors by FAISS or scikit-learn. Prints the time, and saves the distances found."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.harness import measure_best_time


def build_search(name: str, cases: Any, k: int) -> Callable[[Any], Any]:
    """A function from queries to their squared distances. Building it is not timed."""
    if name == "faiss":
        import faiss

        index = faiss.IndexFlatL2(cases.shape[1])
        index.add(cases)
        return lambda queries: index.search(queries, k)[0]
    from sklearn.neighbors import NearestNeighbors

    model = NearestNeighbors(n_neighbors=k, algorithm=name, n_jobs=None if name == "brute" else -1)
    model.fit(cases)
    return lambda queries: model.kneighbors(queries)[0] ** 2


def main(directory: Path, name: str, k: int, rows: int, repeats: int) -> None:
    queries = np.load(directory / "queries.npy")[:rows]
    search = build_search(name, np.load(directory / "cases.npy"), k)
    np.save(directory / "found.npy", search(queries))
    print(json.dumps(measure_best_time(lambda: search(queries), repeats)))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], *map(int, sys.argv[3:]))
