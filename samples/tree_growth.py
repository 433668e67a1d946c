"""Made-up years of a poplar plantation in a cold monsoon climate.

`python -m samples.tree_growth` rewrites the bundled cases; `casuist learn tree-growth` must follow.
No number here was measured, and growth follows the weather far more closely than real trees' does.
"""

from pathlib import Path

import numpy as np
import polars as pl

from casuist.toolkits.tree_rings.climate import WINDOW, get_column_name

CASES_FILE = Path(__file__).parent.parent / "cases" / "tree-growth" / "samples.csv"
FIRST_YEAR, YEARS = 1941, 80


def generate_cases(seed: int = 0) -> pl.DataFrame:
    random, shape = np.random.default_rng(seed), (YEARS + 1, 12)
    summer = np.cos((np.arange(12) - 6) * np.pi / 6)
    temperature = 3 + 20 * summer + random.normal(0, 1.5, shape)
    weather = {
        "temp": temperature,
        "rain": 25 * np.exp(1.8 * summer) * random.gamma(6, 1 / 6, shape),
        "sun": 57 - 4 * summer + random.normal(0, 7, shape),
        "ground": temperature + 1 + 2 * summer + random.normal(0, 1.5, shape),
    }
    januaries = 12 * np.arange(1, YEARS + 1)
    columns = {
        get_column_name(name, month): values.ravel()[januaries + month].round(1)
        for name, values in weather.items()
        for month in WINDOW
    }
    rain, sun, ground = (
        (columns[name] - columns[name].mean()) / columns[name].std()
        for name in ("rain_jul", "sun_may", "ground_mar")
    )
    index = 1 + 0.17 * np.tanh(rain) + 0.08 * sun + 0.07 * ground + random.normal(0, 0.05, YEARS)
    years = range(FIRST_YEAR, FIRST_YEAR + YEARS)
    return pl.DataFrame(
        {"case_id": [f"sample-{y}" for y in years], "year": years, "growth_index": index.round(3)}
        | columns
    ).with_columns(case_mark=pl.lit("sample"))


if __name__ == "__main__":
    generate_cases().write_csv(CASES_FILE)
