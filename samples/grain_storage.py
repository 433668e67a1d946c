"""Made-up pest incidents of a grain depot, each with the control that was chosen.

`python -m samples.grain_storage` rewrites the bundled cases. No incident here took place.
"""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

CASES_FILE = Path(__file__).parent.parent / "cases" / "grain-storage" / "samples.csv"
CASES_PER_POLICY = 8

# Grain, pest, the control up to a grain temperature, that temperature, and the control above it.
_POLICIES = (
    ("wheat", "maize_weevil", "cold", 22, "refer"),
    ("paddy", "maize_weevil", "cold", 22, "refer"),
    ("maize", "maize_weevil", "cold", 22, "refer"),
    ("paddy", "rice_weevil", "cold", 22, "refer"),
    ("paddy", "lesser_grain_borer", "cold", 22, "refer"),
    ("wheat", "grain_moth", "cover", 22, "heat"),
    ("wheat", "cadelle", "sieve", 26, "refer"),
    ("maize", "coffee_bean_weevil", "cold", 22, "refer"),
    ("maize", "indian_meal_moth", "cover", 22, "refer"),
    ("peanut", "indian_meal_moth", "cover", 22, "refer"),
    ("mung_bean", "adzuki_bean_weevil", "cold", 22, "heat"),
    ("pea", "pea_weevil", "refer", 22, "heat"),
    ("wheat", "rusty_grain_beetle", "sieve", 22, "refer"),
    ("milled_rice", "saw_toothed_beetle", "sieve", 26, "refer"),
    ("flour", "red_flour_beetle", "sieve", 26, "refer"),
    ("wheat", "flour_mite", "dry_it", 26, "refer"),
)


def generate_cases() -> pl.DataFrame:
    random = np.random.default_rng(0)
    rows: list[dict[str, Any]] = []
    for grain, pest, mild, limit, warm in _POLICIES:
        for temperature in np.round(
            np.linspace(17, 31, CASES_PER_POLICY) + random.uniform(-1, 1, CASES_PER_POLICY), 1
        ):
            usual = 8 if grain == "peanut" else 15 if pest == "flour_mite" else 13
            rows.append(
                {
                    "case_id": f"sample-{len(rows) + 1:03}",
                    "case_mark": "sample",
                    "grain": grain,
                    "pests": pest,
                    "density": int(random.integers(6, 45)),
                    "grain_temperature": float(temperature),
                    "moisture": round(usual + random.uniform(-1, 1.5), 1),
                    "control": mild if temperature <= limit else warm,
                }
            )
    return pl.DataFrame(rows)


if __name__ == "__main__":
    generate_cases().write_csv(CASES_FILE)
