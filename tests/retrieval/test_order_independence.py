"""The order of a table's rows and columns affects neither learning nor advice."""

import numpy as np
import polars as pl
import pytest

import casuist


def generate_table(random, row_count):
    level, mass = random.integers(1, 6, row_count), random.normal(50, 9, row_count).round(1)
    zone = random.choice(["north", "south", "coast", "NA"], row_count)
    score = level + (zone == "coast") + mass / 20 + random.normal(0, 1, row_count)
    tags = [sorted(random.choice(list("pqrs"), size, False)) for size in 1 + level % 3]
    columns = {"zone": zone, "level": level, "tags": list(map(";".join, tags))}
    columns["mass"] = pl.Series(np.where(level == 2, np.nan, mass), nan_to_null=True)
    return pl.DataFrame({**columns, "cost": score.round(2)})


@pytest.mark.parametrize("seed", range(4))
def test_permuted_table_gives_the_same_parameters_and_advice(tmp_path, seed):
    random = np.random.default_rng(seed)
    cases, queries = generate_table(random, 70), generate_table(random, 60).drop("cost")
    if seed % 2:
        cases = cases.with_columns((pl.col("cost") > 5.5).cast(pl.String))
    cases = cases.with_row_index("sequence", 101)
    variants = {
        "original": cases,
        "columns": cases.select(random.permutation(cases.columns).tolist()),
        "rows": cases[random.permutation(len(cases))],
    }
    results = []
    for name, table in variants.items():
        domain = casuist.create(name, table, "cost", workspace=tmp_path).domain
        advice = domain.decide(queries).select("decision", "status", "confidence")
        results.append((domain.knowledge.tunings, advice.rows()))
    assert results[0][0]["cost"].method != "equal"
    assert results[0] == results[1] == results[2]
