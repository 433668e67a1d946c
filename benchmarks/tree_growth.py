"""Whether tree-growth distinguishes held-out years: python -m benchmarks.tree_growth

Each Virginia species is learned from its rings up to `LAST_TRAINING_YEAR`. The advice for later
years is compared with the index of the whole series.
"""

import shutil
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import casuist
from benchmarks.harness import CHECKOUT, DATA, print_table
from casuist.toolkits.tree_rings.climate import read_climate_years
from casuist.toolkits.tree_rings.growth import build_chronology, compute_growth
from casuist.toolkits.tree_rings.records import as_cases, read_rings

LAST_TRAINING_YEAR = 1989
SITE = DATA / "tree-growth" / "scbi"
ACTIONS = ("cannot_tell", "inspect_for_stress", "routine", "remeasure_early")


def create_cases(rings: pl.DataFrame, climate: pl.DataFrame) -> pl.DataFrame:
    chronology = build_chronology(compute_growth(rings)).filter(pl.col("series_count") >= 5)
    return as_cases(chronology, climate, "scbi")


def measure_species(path: Path, climate: pl.DataFrame) -> list[str]:
    """Return the held-out years, both RMSEs, and the number of years with each of `ACTIONS`."""
    rings, is_training = read_rings(path)[0], pl.col("year") <= LAST_TRAINING_YEAR
    training = create_cases(rings.filter(is_training), climate)
    held_out = create_cases(rings, climate).filter(~is_training)
    with tempfile.TemporaryDirectory() as directory:
        for part in ("knowledge", "rules", "cases"):
            shutil.copytree(CHECKOUT / part / "tree-growth", Path(directory, part, "site"))
        domain = casuist.load("site", directory)
        domain.cases.import_table(training)
        advice = domain.decide(held_out.select(climate.columns))
    observed = held_out["growth_index"].to_numpy()
    mean = training["growth_index"].to_numpy().mean()
    predictions = advice["decision"].cast(pl.Float64).to_numpy(), mean
    return [
        path.name[:4],
        str(len(observed)),
        *(f"{np.sqrt(np.mean((observed - values) ** 2)):.3f}" for values in predictions),
        *(str((advice["action"] == action).sum()) for action in ACTIONS),
    ]


if __name__ == "__main__":
    years = read_climate_years([(None, SITE / "climate-cru-1901-2016.csv")])
    rows = [measure_species(path, years) for path in sorted(SITE.glob("*_drop.rwl"))]
    print_table(["species", "years", "RMSE", "RMSE of the mean", *ACTIONS], rows)
