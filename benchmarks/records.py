"""Generates clustered records of 12 categories and 6 numbers, with an outcome."""

import numpy as np
import polars as pl

OUTCOME = "treatment"
CASE_COUNT, QUERY_COUNT = 4_045, 74_595
_CLUSTER_COUNT, _OUTCOME_COUNT, _NUMBER_COUNT = 45, 6, 6
_CATEGORY_SIZES = (2, 3, 3, 4, 4, 4, 5, 5, 5, 6, 6, 8)
_CATEGORY_NOISE, _OUTCOME_NOISE, _NUMBER_SPREAD = 0.15, 0.05, 0.08


def generate_records(count: int, seed: int) -> pl.DataFrame:
    """Return `count` records. Every `seed` draws from the same clusters."""
    centres, random = np.random.default_rng(2027), np.random.default_rng(seed)
    clusters = random.integers(_CLUSTER_COUNT, size=count)

    def draw_category(prefix: str, size: int, noise: float) -> pl.Series:
        usual = centres.integers(size, size=_CLUSTER_COUNT)[clusters]
        codes = np.where(random.random(count) < noise, random.integers(size, size=count), usual)
        return pl.Series([f"{prefix}_{letter}" for letter in "abcdefgh"[:size]]).gather(codes)

    columns = {
        f"category_{index}": draw_category("class", size, _CATEGORY_NOISE)
        for index, size in enumerate(_CATEGORY_SIZES)
    }
    for index in range(_NUMBER_COUNT):
        means = centres.random(_CLUSTER_COUNT)[clusters]
        columns[f"number_{index}"] = pl.Series(
            (100 * random.normal(means, _NUMBER_SPREAD)).round(1)
        )
    columns[OUTCOME] = draw_category("method", _OUTCOME_COUNT, _OUTCOME_NOISE)
    # A boundary that cuts across the clusters gives the learned scores something to add.
    is_deferred = pl.col("number_0") + pl.col("number_1") - pl.col("number_2") < 0
    outcomes = pl.when(is_deferred).then(pl.lit("deferred")).otherwise(pl.col(OUTCOME))
    return pl.DataFrame(columns).with_columns(outcomes.alias(OUTCOME))
