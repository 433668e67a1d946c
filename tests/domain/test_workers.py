"""A loaded domain works the same in another process."""

import os
import re

import cloudpickle
import polars as pl
import pytest
from dask.distributed import Client, LocalCluster

import casuist
from samples.forest_tending import generate_stands
from tests.conftest import CHECKOUT


@pytest.mark.parametrize("name", sorted(path.name for path in (CHECKOUT / "knowledge").iterdir()))
def test_every_bundled_domain_survives_the_journey(name):
    domain = casuist.load(name, CHECKOUT)
    problems = domain.cases.frame().head(5).drop(domain.vocabulary.results, strict=False)
    if name == "grain-temperature":  # It has no cases.
        problems = pl.DataFrame(
            {"store": "A", "time": "2026-07-01", "sensor": [*"abcd"], "reading": 12}
        )
    expected = domain.decide(problems)
    assert cloudpickle.loads(cloudpickle.dumps(domain)).decide(problems).equals(expected)


@pytest.mark.skipif(
    "WINEDLLOVERRIDES" in os.environ,
    reason="Dask waits for five equal readings of Windows' coarse clock, and Wine's is finer",
)
def test_the_manuals_recipe_gives_the_rows_of_one_process():
    manual = (CHECKOUT / "docs/python.md").read_text("utf-8")
    [recipe] = [
        code for code in re.findall(r"```python\n(.*?)```", manual, re.S) if "client" in code
    ]
    defined = {}
    exec(recipe, defined)
    domain, table = (
        casuist.load("forest-tending", CHECKOUT),
        generate_stands(1200, seed=5, gaps=0.1),
    )
    local = {"host": "127.0.0.1", "dashboard_address": None}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
        Client(cluster) as client,
    ):
        result = defined["decide_on_cluster"](client, domain, list(table.iter_slices(300)))
    assert result.equals(domain.decide(table))
