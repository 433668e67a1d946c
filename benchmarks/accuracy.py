"""Accuracy and the time to learn, beside scikit-learn: python -m benchmarks.accuracy

Each fold's training rows go through `casuist.create` as a CSV file, and its other rows through
`decide`, with default settings. A row without a decision is wrong; for a number, it counts as 0.
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

import casuist
from benchmarks.harness import DATA, measure_best_time, print_table, run_peer

CASE_BASES = ("soybean", "audiology", "dermatology", "german_credit", "adult")
BUNDLED = ("iris", "wine", "breast_cancer", "digits")
LEAKING_COLUMNS = ("stand_id", "proposals", "first_year", "first_code", "block")
MODELS = ("constant", "5-NN", "forest", "Casuist")


@dataclass(frozen=True)
class Result:
    scores: list[float]
    """For each of `MODELS`, the mean over the folds of the accuracy or the absolute error."""
    undecided: int
    calibration_error: float | None


def decide_held_out(
    table: pl.DataFrame, test_rows: list[int], ignore: tuple[str, ...]
) -> pl.DataFrame:
    """Return the advice for the `test_rows`, from a domain created from the other rows."""
    outcome = table.columns[-1]
    with tempfile.TemporaryDirectory() as directory:
        past, new = Path(directory, "past.csv"), Path(directory, "new.csv")
        table.filter(~pl.int_range(pl.len()).is_in(test_rows)).write_csv(past)
        table[test_rows].drop(outcome, *ignore).write_csv(new)
        domain = casuist.create("trial", past, outcome, ignore, workspace=directory).domain
        return domain.decide(new).select("decision", "confidence", row=pl.Series(test_rows))


def compute_calibration_error(confidence: np.ndarray, correct: np.ndarray) -> float:
    """Return the expected calibration error over ten equal-width confidence bins."""
    bins = np.minimum(confidence * 10, 9).astype(int)
    return np.abs(np.bincount(bins, confidence - correct)).sum() / len(correct)


def evaluate_table(path: Path, kind: str) -> Result:
    peer = run_peer("baselines", path, kind, PYTHONWARNINGS="ignore")
    table = pl.read_csv(path, infer_schema=False)
    ignore = LEAKING_COLUMNS if kind == "stands" else ()
    advice = pl.concat(
        decide_held_out(table, test_rows, ignore) for test_rows in peer["folds"]
    ).sort("row")
    truth = table[:, -1]

    def score_rows(predicted: pl.Series) -> np.ndarray:
        if kind == "number":
            return (predicted.cast(float).fill_null(0) - truth.cast(float)).abs().to_numpy()
        return (predicted.cast(pl.String) == truth).fill_null(False).to_numpy()

    predictions = [*map(pl.Series, peer["predicted"].values()), advice["decision"]]
    scores = [
        np.mean([score_rows(prediction)[test_rows].mean() for test_rows in peer["folds"]])
        for prediction in predictions
    ]
    decided = advice["decision"].is_not_null().to_numpy()
    error = None
    if kind != "number":
        confidence = advice["confidence"].fill_null(0).to_numpy()
        error = compute_calibration_error(
            confidence[decided], score_rows(advice["decision"])[decided]
        )
    return Result(scores, int((~decided).sum()), error)


def format_row(name: str, result: Result) -> list[object]:
    figures = [f"{score:.3f}" if score <= 1 else f"{score:,.1f}" for score in result.scores]
    error = result.calibration_error
    return [name, *figures, result.undecided, "" if error is None else f"{error:.3f}"]


def measure_accuracy() -> Iterator[list[object]]:
    results = []
    for name in CASE_BASES:
        results.append(evaluate_table(DATA / "casebases" / f"{name}.csv", "category"))
        yield format_row(name, results[-1])
    means = np.mean([result.scores for result in results], axis=0).tolist()
    yield format_row(
        "mean of these", Result(means, sum(result.undecided for result in results), None)
    )
    yield format_row(
        "automobile (MAE)", evaluate_table(DATA / "casebases" / "automobile.csv", "number")
    )
    yield format_row(
        "finland-stands", evaluate_table(DATA / "forest" / "finland-stands.csv", "stands")
    )
    with tempfile.TemporaryDirectory() as directory:
        for name in BUNDLED:
            yield format_row(name, evaluate_table(Path(directory, f"{name}.csv"), "category"))
        yield format_row(
            "diabetes (MAE)", evaluate_table(Path(directory, "diabetes.csv"), "number")
        )


def measure_learning_time() -> Iterator[list[object]]:
    adult = DATA / "casebases" / "adult.csv"

    def create_domain() -> None:
        command = [Path(sys.executable).with_name("casuist"), "new", "adult", "--from", adult]
        with tempfile.TemporaryDirectory() as directory:
            options = ["--outcome", "income", "-w", directory]
            subprocess.run([*command, *options], check=True, capture_output=True)

    ours = measure_best_time(create_domain)
    for name, threads in (("as by default, on one core", 1), ("on all cores", -1)):
        theirs = measure_best_time(lambda threads=threads: run_peer("forest", adult, threads))
        yield [name, f"{theirs:.2f} s", f"{ours:.2f} s", f"{theirs / ours:.2f}x"]


def main() -> None:
    print_table(["Table", *MODELS, "Undecided", "Calibration error"], measure_accuracy())
    print_table(
        ["Forest on adult.csv", "Its process", "casuist new", "Ratio"], measure_learning_time()
    )


if __name__ == "__main__":
    main()
