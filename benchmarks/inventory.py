"""How well an inventory ranks the stands that are due: python -m benchmarks.inventory

Half of the due Finnish stands are imported as designs, with all stands as the inventory. The AUC
is that of the treated share, for the hidden due stands against the stands with no proposal. The
baseline is the similarity of the nearest design.
"""

import tempfile

import numpy as np
import polars as pl
from sklearn.metrics import roc_auc_score

import casuist
from benchmarks.harness import DATA, print_table

SEEDS = range(10)


def measure_split(stands: pl.DataFrame, seed: int) -> tuple[float, float, float, float]:
    """Return both AUCs, and the fractions of hidden due and of other stands that get an action."""
    designs = stands.filter(pl.col("treatment") != "none").sample(fraction=0.5, seed=seed)
    unlabelled = stands.join(designs, on="stand_id", how="anti")
    is_due, queries = (unlabelled["treatment"] != "none").to_numpy(), unlabelled.drop("treatment")
    with tempfile.TemporaryDirectory() as directory:
        domain = casuist.create("stands", designs, "treatment", workspace=directory).domain
        domain.cases.import_table(designs, inventory=stands.drop("treatment"))
        (batch,) = domain.batches(queries)
        nearest = domain.retrieve(queries, 1).unique("row")
    similarity = np.zeros(len(queries))
    similarity[nearest["row"].to_numpy()] = nearest["similarity"].to_numpy()
    shares = np.nan_to_num(batch.cycle_result.primary.treated_share)
    has_action = (batch.frame()["decision"] != "no_action").fill_null(False).to_numpy()
    aucs = roc_auc_score(is_due, shares), roc_auc_score(is_due, similarity)
    return *aucs, has_action[is_due].mean(), has_action[~is_due].mean()


if __name__ == "__main__":
    table = pl.read_csv(DATA / "forest" / "finland-stands.csv", infer_schema=False)
    table = table.drop("proposals", "first_year", "first_code", "block")
    results = np.array([measure_split(table, seed) for seed in SEEDS])
    names = ["AUC, treated share", "AUC, nearest design", "action, due", "action, not due"]
    print_table(
        ["", "mean", "min", "max"],
        (
            [name, *(f"{value:.3f}" for value in (column.mean(), column.min(), column.max()))]
            for name, column in zip(names, results.T, strict=True)
        ),
    )
