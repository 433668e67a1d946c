"""Accuracy of suggested rules against a pruned tree: python -m benchmarks.suggested_rules

For each of three folds, rules are suggested from the training rows and saved in a domain without
cases, which then decides the other rows. An undecided row is wrong. The scikit-learn tree gets all
the training rows, with categories one-hot encoded, and as many leaves as there are rules: once by
cost-complexity pruning, and once by best-first growth. The better of the two means is the baseline.
"""

import shutil
import sys
import tempfile
from bisect import bisect_left
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.model_selection import StratifiedKFold
from sklearn.tree import DecisionTreeClassifier

import casuist
from benchmarks.harness import print_table
from benchmarks.suite import SUITE


def encode_inputs(table: pl.DataFrame) -> np.ndarray:
    columns = []
    for column in table:
        numbers = column.cast(pl.Float64, strict=False)
        is_numeric = numbers.null_count() == column.null_count()
        columns.append((numbers.to_frame() if is_numeric else column.to_dummies()).to_numpy())
    return np.hstack(columns).astype(float)


def fit_pruned_tree(inputs: np.ndarray, labels: np.ndarray, leaf_count: int):
    """Return the smallest tree on the cost-complexity path with at least `leaf_count` leaves."""

    def fit_tree(alpha: float):
        return DecisionTreeClassifier(random_state=0, ccp_alpha=max(alpha, 0)).fit(inputs, labels)

    alphas = fit_tree(0).cost_complexity_pruning_path(inputs, labels).ccp_alphas
    index = bisect_left(alphas, True, key=lambda alpha: fit_tree(alpha).get_n_leaves() < leaf_count)
    return fit_tree(alphas[max(index - 1, 0)])


def decide_with_rules(training: pl.DataFrame, queries: pl.DataFrame) -> tuple[pl.Series, int]:
    """Return the decisions of the suggested rules alone, and the number of rules."""
    with tempfile.TemporaryDirectory() as directory:
        outcome = training.columns[-1]
        domain = casuist.create("suite", training, outcome, workspace=directory).domain
        suggestions = casuist.suggest_rules(domain)
        suggestions.save(Path(directory, "rules", "suite", "suggested.rules"))
        shutil.rmtree(Path(directory, "cases"))
        domain = casuist.load("suite", directory)
        assert not len(domain.cases) and casuist.check("suite", directory).passed
        return domain.decide(queries)[:, queries.width].cast(pl.String), len(suggestions.rules)


def measure_table(path: Path) -> np.ndarray:
    """Return the mean rule count, and the accuracy of the rules and of both trees."""
    table = pl.read_csv(path, infer_schema=False)
    inputs, labels = encode_inputs(table[:, :-1]), table[:, -1].to_numpy()
    rows = []
    for train, test in StratifiedKFold(3, shuffle=True, random_state=0).split(inputs, labels):
        decisions, rule_count = decide_with_rules(table[train], table[test, :-1])
        leaf_count = max(rule_count, 2)
        pruned = fit_pruned_tree(inputs[train], labels[train], leaf_count)
        grown = DecisionTreeClassifier(random_state=0, max_leaf_nodes=leaf_count)
        trees = pruned, grown.fit(inputs[train], labels[train])
        accuracy = np.mean(decisions.to_numpy() == labels[test])
        rows.append([rule_count, accuracy, *(t.score(inputs[test], labels[test]) for t in trees)])
    return np.mean(rows, axis=0)


def measure_suite(names: list[str]) -> Iterator[list[object]]:
    baselines = pl.read_csv(SUITE / "baselines.csv").filter(task="classification")
    paths = [SUITE / file for file in baselines["file"] if not names or Path(file).stem in names]
    results = {path.stem: measure_table(path) for path in paths}
    results["mean"] = np.mean(list(results.values()), axis=0)
    for name, (rule_count, *accuracies) in results.items():
        yield [name, f"{rule_count:.1f}", *(f"{accuracy:.1%}" for accuracy in accuracies)]


if __name__ == "__main__":
    header = ["Table", "Rules", "Suggested rules", "Pruned tree", "Best-first tree"]
    print_table(header, measure_suite(sys.argv[1:]))
