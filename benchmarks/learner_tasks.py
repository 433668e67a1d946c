"""The data and splits on which learned components are measured, here and in the tests."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from casuist.toolkits.tree_rings.climate import read_climate_years
from casuist.vocabulary.columns import Floats, IndexArray

_SOIL = "ph_water om_g_kg p_mg_kg k_mg_kg ca_mg_kg mg_mg_kg clay_pct sand_pct n_dose"
_CLASSES = (50, 60, 70, 80, 90, 100)
_SCORES = {
    "ph_water": ((5, 5.5, 6), (60, 80, 90, 100)),
    "sand_pct": ((70,), (100, 70)),
    "om_g_kg": ((6, 10, 20, 30, 40), _CLASSES),
    "p_mg_kg": ((3, 5, 10, 20, 40), _CLASSES),
    "k_mg_kg": ((30, 50, 100, 150, 200), _CLASSES),
}


def load_quebec(data: Path) -> tuple[Floats, Floats, Floats]:
    """Nine soil tests of potato trials; a stepped score computed from five; the measured yield."""
    trials = pl.read_csv(data / "farmland" / "quebec_potato_trials.csv")
    points = [
        np.take(scores, np.searchsorted(cuts, trials[name].to_numpy(), side="right"))
        for name, (cuts, scores) in _SCORES.items()
    ]
    inputs = trials.select(_SOIL.split()).to_numpy()
    return inputs, np.sum(points, axis=0) / 500, trials["yield_t_ha"].to_numpy()


def generate_splits(size: int) -> Iterator[tuple[IndexArray, IndexArray]]:
    """Yield 20 random splits into 100 training rows and 40 test rows."""
    for seed in range(20):
        order = np.random.default_rng(seed).permutation(size)
        yield order[:100], order[100:140]


def load_scbi(data: Path) -> Iterator[tuple[Floats, Floats]]:
    """For each species, year by year: 48 monthly values, and the residual chronology."""
    directory = data / "tree-growth" / "scbi"
    climate = read_climate_years([(None, directory / "climate-cru-1901-2016.csv")])
    years = pl.read_csv(directory / "chronologies.csv").filter(
        pl.col("year").is_between(1920, 2009), pl.col("n_series") >= 5
    )
    for _name, species in years.group_by("species", maintain_order=True):
        table = species.join(climate, on="year").sort("year")
        yield table.select(climate.columns[1:]).to_numpy(), table["res"].to_numpy()


def generate_friedman(size: int, seed: int) -> tuple[Floats, Floats]:
    """Friedman's first function with noise of 1: five inputs that matter, and three that do not."""
    random = np.random.default_rng(seed)
    inputs = random.random((size, 8))
    a, b, c, d, e = inputs.T[:5]
    signal = 10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e
    return inputs, signal + random.normal(size=size)


def compute_r_squared(truth: Floats, estimates: Floats) -> float:
    return float(1 - np.mean((estimates - truth) ** 2) / truth.var())


def write_domain(
    workspace: Path, component: str, inputs: Floats, targets: Floats, extra_keys: str = ""
) -> None:
    """Write a domain `task` whose model `network` predicts `targets`; `extra_keys` extend the
    model.
    """
    names = [f"x{number:02}" for number in range(inputs.shape[1])]
    for part in ("knowledge", "cases"):
        (workspace / part / "task").mkdir(parents=True, exist_ok=True)
    attributes = ", ".join(f"{name}: {{type: number}}" for name in (*names, "row", "estimate"))
    (workspace / "knowledge" / "task" / "domain.yaml").write_text(
        f"attributes: {{{attributes}}}\n"
        "decisions: {y: {type: number, compare: []}}\n"
        f"models: {{network: {{component: {component}, inputs: [x*], target: y,"
        f" outputs: {{value: estimate}}, {extra_keys}}}}}\n"
    )
    cases = pl.DataFrame(inputs, names, orient="row").with_columns(y=targets).with_row_index("row")
    cases.write_csv(workspace / "cases" / "task" / "cases.csv")
