"""`domain.retrieve` beside FAISS, scikit-learn and CBRkit: python -m benchmarks.retrieval [WORD]...

Casuist takes a Polars frame of text and numbers, and returns a frame. FAISS and scikit-learn take
vectors, made beforehand, that have the same distances. Every index is built before the clock
starts, and every peer must find the distances that Casuist finds. Words pick jobs by title.
"""

import json
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import yaml

import casuist
from benchmarks.harness import DATA, measure_best_time, print_table, run_peer
from casuist.retrieval.blocks import get_thread_count
from casuist.vocabulary.columns import Floats

K = 5
REPEATS = 5
PROTOTYPES = 60
CATEGORY_SIZES = (2, 3, 3, 4, 4, 4, 4, 5, 5, 5, 5, 5, 5)
NUMBERS = 5
NUMBER_SPREAD = 0.1
BLAS_KERNELS = (None, "Haswell", "SkylakeX")
"""OpenBLAS does not always pick its fastest kernel, so FAISS runs with each that the CPU has."""
KD_TREE_ROWS, CBRKIT_ROWS = 300, 4
"""These two are too slow for all the queries; their times are scaled up from the first few."""


@dataclass(frozen=True)
class Job:
    """Numbers lie in [0, 1]. Each value of a category is a point, at most 1 from the others."""

    cases: pl.DataFrame
    queries: pl.DataFrame
    weights: dict[str, float]
    points: dict[str, dict[str, Floats]]
    tables: bool = False

    def to_vectors(self, frame: pl.DataFrame) -> Any:
        parts = []
        for name, weight in self.weights.items():
            part = frame[name].to_numpy()[:, None]
            if points := self.points.get(name):
                codes = frame[name].cast(pl.Enum(list(points))).to_physical().to_numpy()
                part = np.array(list(points.values()))[codes]
            parts.append((part * weight**0.5).astype(np.float32))
        return np.hstack(parts)

    def describe_attribute(self, name: str) -> dict[str, Any]:
        if name not in self.points:
            return {"type": "number", "measure": {"kind": "linear", "reach": 1}}
        points = self.points[name]
        table = {
            one: {other: max(1 - float(np.linalg.norm(p - q)), 0) for other, q in points.items()}
            for one, p in points.items()
        }
        measure = {"kind": "table", "similarities": table} if self.tables else "equality"
        return {"type": "category", "values": list(points), "measure": measure}

    def write_domain(self, workspace: Path) -> None:
        domain = {
            "attributes": {
                n: {**self.describe_attribute(n), "weight": w} for n, w in self.weights.items()
            },
            "decisions": {"outcome": {"values": ["any"]}},
            "retrieval": {"aggregation": "euclidean", "threshold": 0},
        }
        for part in ("knowledge", "rules", "cases"):
            (workspace / part / "job").mkdir(parents=True)
        (workspace / "knowledge/job/domain.yaml").write_text(yaml.safe_dump(domain))
        ids = pl.int_range(pl.len()).cast(pl.String).str.pad_start(7, "0")
        cases = self.cases.with_columns(case_id="c" + ids, outcome=pl.lit("any"))
        cases.write_parquet(workspace / "cases/job/cases.parquet")


def encode_one_hot(values: list[str]) -> dict[str, Floats]:
    return dict(zip(values, np.eye(len(values)) * 0.5**0.5, strict=True))


def generate_points(values: list[str], random: np.random.Generator) -> dict[str, Floats]:
    points = random.random((len(values), len(values)))
    widest = np.linalg.norm(points[:, None] - points, axis=2).max()
    return dict(zip(values, points / widest, strict=True))


def generate_job(cases: int, queries: int, noise: float, tables: bool = False) -> Job:
    """Generate records around prototypes; a category is resampled with probability `noise`."""
    random, size = np.random.default_rng(0), cases + queries
    kinds = random.integers(PROTOTYPES, size=size)
    columns, points = {}, {}
    for index, count in enumerate(CATEGORY_SIZES):
        name, values = f"category_{index}", [f"value_{code}" for code in range(count)]
        usual = random.integers(count, size=PROTOTYPES)[kinds]
        codes = np.where(random.random(size) < noise, random.integers(count, size=size), usual)
        columns[name] = pl.Series(values).gather(codes)
        points[name] = (
            generate_points(values, np.random.default_rng(index))
            if tables
            else encode_one_hot(values)
        )
    for index in range(NUMBERS):
        numbers = random.normal(random.random(PROTOTYPES)[kinds], NUMBER_SPREAD)
        columns[f"number_{index}"] = pl.Series(numbers.clip(0, 1))
    weights = dict(zip(columns, random.uniform(0.2, 1, len(columns)).tolist(), strict=True))
    weights = {name: weight / sum(weights.values()) for name, weight in weights.items()}
    frame = pl.DataFrame(columns)
    return Job(frame[:cases], frame[cases:], weights, points, tables)


def load_adult() -> Job:
    """Half of the complete rows against the other half; the peers cannot take unknowns."""
    frame = pl.read_csv(DATA / "casebases/adult.csv", null_values=["", "?"]).drop("income")
    numbers = pl.selectors.numeric()
    frame = frame.drop_nulls().with_columns(
        (numbers - numbers.min()) / (numbers.max() - numbers.min())
    )
    categories = frame.select(pl.selectors.string())
    points = {
        column.name: encode_one_hot(column.unique().sort().to_list()) for column in categories
    }
    weights = dict.fromkeys(frame.columns, 1 / frame.width)
    return Job(frame[: len(frame) // 2], frame[len(frame) // 2 :], weights, points)


JOBS: dict[str, Callable[[], Job]] = {
    "4,045 x 74,595, noise 0.1": partial(generate_job, 4045, 74_595, 0.1),
    "4,045 x 74,595, noise 0.1, lookup tables": partial(
        generate_job, 4045, 74_595, 0.1, tables=True
    ),
    "4,045 x 74,595, noise 0.4": partial(generate_job, 4045, 74_595, 0.4),
    "4,045 x 74,595, noise 1.0": partial(generate_job, 4045, 74_595, 1.0),
    "400,000 x 2,000, noise 0.1": partial(generate_job, 400_000, 2000, 0.1),
    "400,000 x 2,000, noise 0.4": partial(generate_job, 400_000, 2000, 0.4),
    "adult.csv, 15,081 x 15,081": load_adult,
}


class Comparison:
    """One job: Casuist's time and distances, against which each peer is then run."""

    def __init__(self, job: Job, directory: Path) -> None:
        self._job, self._folder = job, directory
        job.write_domain(directory)
        np.save(directory / "cases.npy", job.to_vectors(job.cases))
        np.save(directory / "queries.npy", job.to_vectors(job.queries))
        start = time.perf_counter()
        domain = casuist.load("job", directory)
        matches = domain.retrieve(job.queries, k=K)
        self.first_seconds = time.perf_counter() - start
        self._distances = (1 - matches["similarity"].to_numpy().reshape(len(job.queries), K)) ** 2
        self.seconds = measure_best_time(lambda: domain.retrieve(job.queries, k=K), REPEATS)

    def time_vector_peer(
        self, peer: str, rows: int | None = None, kernel: str | None = None
    ) -> float:
        threads = str(get_thread_count())
        limits = dict.fromkeys(
            ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "LOKY_MAX_CPU_COUNT"), threads
        )
        arguments = (self._folder, peer, K, rows or len(self._distances), 2 if rows else REPEATS)
        seconds = run_peer("nearest_vectors", *arguments, OPENBLAS_CORETYPE=kernel, **limits)
        return self._verify_and_scale(peer, seconds)

    def time_cbrkit(self) -> float:
        records = {
            "weights": self._job.weights,
            "cases": self._job.cases.to_dicts(),
            "queries": self._job.queries[:CBRKIT_ROWS].to_dicts(),
        }
        (self._folder / "records.json").write_text(json.dumps(records), encoding="utf-8")
        # It runs on one thread, so it is credited with a perfect use of the others.
        return (
            self._verify_and_scale("CBRkit", run_peer("nearest_cbrkit", self._folder, K))
            / get_thread_count()
        )

    def _verify_and_scale(self, peer: str, seconds: float) -> float:
        """The time for all the queries, provided that the peer found the same distances."""
        matches = np.load(self._folder / "found.npy")
        # Single precision is all that FAISS has.
        if not np.allclose(matches, self._distances[: len(matches)], rtol=0, atol=2e-6):
            sys.exit(f"{peer} and Casuist found different distances.")
        return seconds * len(self._distances) / len(matches)


def list_blas_kernels() -> list[str | None]:
    features = np._core._multiarray_umath.__cpu_features__  # type: ignore[attr-defined]
    needs = {"Haswell": "AVX2", "SkylakeX": "AVX512_SKX"}
    return [kernel for kernel in BLAS_KERNELS if kernel is None or features.get(needs[kernel])]


def run_jobs(words: list[str]) -> Iterator[list[str]]:
    for index, (title, job) in enumerate(JOBS.items()):
        if not all(word in title for word in words):
            continue
        with tempfile.TemporaryDirectory() as directory:
            comparison = Comparison(job(), Path(directory))
            peers = [
                min(
                    comparison.time_vector_peer("faiss", kernel=kernel)
                    for kernel in list_blas_kernels()
                ),
                comparison.time_vector_peer("brute"),
                comparison.time_vector_peer("kd_tree", KD_TREE_ROWS),
            ]
            cbrkit = f"{comparison.time_cbrkit() / comparison.seconds:,.0f}x" if index == 0 else ""
        times = [
            f"{seconds:.3g} s" for seconds in (comparison.first_seconds, comparison.seconds, *peers)
        ]
        yield [title, *times, f"{min(peers) / comparison.seconds:.1f}x", cbrkit]


if __name__ == "__main__":
    print(f"The {K} nearest cases, on {get_thread_count()} threads; best of {REPEATS}.")
    ours = ["Casuist, loading included", "Casuist"]
    theirs = ["FAISS flat", "scikit-learn brute", "its k-d tree"]
    header = ["Cases x queries", *ours, *theirs, "Against the fastest", "Against CBRkit"]
    print_table(header, run_jobs(sys.argv[1:]))
