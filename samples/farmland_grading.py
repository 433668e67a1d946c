"""Made-up plots of a black-soil county, graded by the domain's own demonstration tables.

`python -m samples.farmland_grading` rewrites the bundled cases; `casuist learn farmland-grading`
must follow. No number here was measured.
"""

from pathlib import Path

import numpy as np
import polars as pl

import casuist

CHECKOUT = Path(__file__).parent.parent
CASES_FILE = CHECKOUT / "cases" / "farmland-grading" / "samples.csv"


def generate_plots(count: int, seed: int) -> pl.DataFrame:
    """Return `count` plots. One latent fertility correlates the factors, as in real soils."""
    random = np.random.default_rng(seed)
    fertility = random.normal(size=count)

    def sample_factor(median: float, loading: float, noise: float) -> np.ndarray:
        return median * np.exp(loading * fertility + noise * random.normal(size=count))

    organic = sample_factor(30, 0.35, 0.15)
    return pl.DataFrame(
        {
            "black_soil": sample_factor(42, 0.35, 0.25).round(),
            "texture": random.choice(
                ["loam", "clay", "sand", "gravelly"], count, p=[0.55, 0.25, 0.14, 0.06]
            ),
            "barrier_depth": sample_factor(58, 0.15, 0.4).round().clip(10, 120),
            "ph": random.normal(7.1 - 0.3 * fertility, 0.9).round(1),
            "organic_matter": organic.round(1),
            "total_n": (organic * sample_factor(0.05, 0, 0.12)).round(2),
            "available_p": sample_factor(17, 0.25, 0.55).round(1),
            "available_k": sample_factor(150, 0.2, 0.3).round(),
        }
    ).with_columns(potential=1600, yield_ratio=1)


def generate_cases() -> pl.DataFrame:
    plot_table = generate_plots(300, seed=0)
    advice = casuist.load("farmland-grading", CHECKOUT).decide(plot_table)
    ids = pl.Series("case_id", [f"sample-{number:03}" for number in range(1, len(plot_table) + 1)])
    grades = advice["decision"].cast(pl.Float64).cast(pl.Int64)
    return plot_table.select(ids, pl.all(), natural_grade=grades, case_mark=pl.lit("sample"))


if __name__ == "__main__":
    generate_cases().write_csv(CASES_FILE)
