"""Error against CatBoost, and how often firm advice is right: python -m benchmarks.suite

Each fold's training rows go through `casuist.create` and its other rows through `decide`, with
default settings. The folds and CatBoost's errors are those of the suite's own `baselines.csv`.
Undecided counts as wrong or, for a number, gets the mean. A number is right within its interval.
"""

import sys
import tempfile
from collections.abc import Iterator

import numpy as np
import polars as pl
from sklearn.model_selection import KFold, StratifiedKFold

import casuist
from benchmarks.harness import DATA, print_table

SUITE = DATA / "casebases" / "suite"


def decide_folds(table: pl.DataFrame, is_numeric: bool) -> Iterator[pl.DataFrame]:
    """Yield each fold's `error`, `is_right` and `is_firm`, with a row for each held-out row."""
    outcome = table.columns[-1]
    splitter = (KFold if is_numeric else StratifiedKFold)(3, shuffle=True, random_state=0)
    for train, test in splitter.split(table[outcome], table[outcome].to_numpy()):
        with tempfile.TemporaryDirectory() as directory:
            domain = casuist.create("suite", table[train], outcome, workspace=directory).domain
            (batch,) = domain.batches(table[test].drop(outcome))
        result, expected = batch.cycle_result.primary, table[outcome][test]
        if is_numeric:
            numbers, estimate = expected.cast(float).to_numpy(), result.vote.estimate
            mean = table[outcome][train].cast(float).mean()
            errors = np.abs(np.nan_to_num(result.outcome.data, nan=mean) - numbers)
            is_right = (estimate.low <= numbers) & (numbers <= estimate.high)
        else:
            advice = batch.frame()[:, table.width - 1].cast(pl.String)
            is_right = (advice == expected).fill_null(False).to_numpy()
            errors = 1.0 - is_right
        yield pl.DataFrame({"error": errors, "is_right": is_right, "is_firm": result.status == 0})


def measure_suite(names: list[str]) -> Iterator[list[object]]:
    ratios: dict[str, list[float]] = {"classification": [], "regression": []}
    firm_shares = []
    for baseline in pl.read_csv(SUITE / "baselines.csv").iter_rows(named=True):
        name, task = baseline["file"].removesuffix(".csv"), baseline["task"]
        if names and name not in names:
            continue
        table = pl.read_csv(SUITE / baseline["file"], infer_schema=False)
        rows = pl.concat(decide_folds(table, task == "regression"))
        error, firm = rows["error"].mean(), rows.filter("is_firm")["is_right"]
        ratios[task].append(error / baseline["catboost_error"])
        firm_shares.append(len(firm) / len(rows))
        accuracy = f"{firm.mean():.1%} of {len(firm)}" if len(firm) else ""
        yield [name, f"{error:.4g}", f"{ratios[task][-1]:.2f}", f"{firm_shares[-1]:.0%}", accuracy]
    for task, values in ratios.items():
        if values:
            yield [f"{task}, geometric mean", "", f"{np.exp(np.log(values).mean()):.3f}", "", ""]
    yield ["mean", "", "", f"{np.mean(firm_shares):.1%}", ""]


if __name__ == "__main__":
    header = ["Table", "Error", "Against CatBoost", "Firm", "Firm and right"]
    print_table(header, measure_suite(sys.argv[1:]))
