import shutil
from collections import Counter

import numpy as np
import polars as pl
import pytest

import casuist
from benchmarks.learner_tasks import load_quebec, write_domain
from casuist.rules.interpreter.context import EvaluationContext
from casuist.tables.facts import read_facts
from casuist.tables.sources import as_table
from samples import farmland_grading as samples

NAME = "farmland-grading"
PLOT = {
    "black_soil": 45,
    "texture": "loam",
    "barrier_depth": 50,
    "ph": 8.1,
    "organic_matter": 35,
    "total_n": 1.8,
    "available_p": 15,
    "available_k": 180,
}
CROP = {"potential": 1600, "yield_ratio": 1, "use_coefficient": 0.6, "economic_coefficient": 0.75}


@pytest.fixture(scope="module")
def domain(checkout):
    return casuist.load(NAME, checkout)


def derive_column(domain, table, name):
    facts = read_facts(as_table(table), domain.vocabulary).facts
    return (
        EvaluationContext(domain.vocabulary, domain.knowledge.rule_set, facts).get_column(name).data
    )


def test_the_worked_example_of_gbt_28407(domain):
    advice = domain.ask(PLOT | CROP)
    assert [advice.values[f"{name}_score"] for name in PLOT] == [80, 100, 80, 90, 90, 90, 80, 90]
    chain = ("natural_score", "natural_index", "use_index", "economic_index")
    assert [advice.values[name] for name in chain] == [0.875, 1400, 840, 630]
    assert [result.decision for result in (advice, *advice.others[:2])] == [12, 11, 12]
    assert (advice.status, advice.caveats) == ("firm", ("unverified rule",))
    assert "demonstration tables, which are official nowhere" in advice.note
    assert advice.note.count("Limiting factor") == 3


def test_the_worked_example_of_gbt_33469(domain):
    measured = {
        "organic_matter": (25, 0.8787),
        "bulk_density": (1.3, 0.9828),
        "ph": (6.0, 0.8730),
        "available_p": (15, 0.5947),
        "plough_layer": (18, 0.8145),
        "available_k": (120, 0.7648),
        "effective_depth": (100, 1),
    }
    listed = {
        "排水能力": "满足",
        "水资源条件": "满足",
        "地形部位": "平原低阶",
        "耕层质地": "黏壤土",
    }
    given = {name: value for name, (value, _membership) in measured.items()}
    advice = domain.ask(given | listed | {"质地构型": "上松下紧型", "zone": "middle_yangtze_plain"})
    for name, (_value, membership) in measured.items():
        assert round(advice.values[f"{name}_membership"], 4) == membership
    assert round(advice.values["quality_index"], 4) == 0.8664
    assert (advice.others[2].decision, advice.others[2].status) == ("3", "firm")


def test_nutrient_classes_of_real_samples(domain, data):
    soils = pl.read_csv(data / "farmland" / "washington_soil_samples.csv").select(
        organic_matter="om_g_kg",
        total_n="total_n_g_kg",
        available_p="olsen_p_mg_kg",
        available_k="k_mg_kg",
    )
    counts = [Counter(derive_column(domain, soils, f"{name}_class")) for name in soils.columns]
    assert [[result[n] for n in range(1, 7)] for result in counts] == [
        [48, 21, 20, 10, 1, 0],
        [32, 22, 31, 9, 6, 0],
        [27, 27, 35, 10, 0, 1],
        [64, 7, 14, 13, 2, 0],
    ]


@pytest.mark.parametrize("missing", [["total_n"], ["total_n", "organic_matter", "texture", "ph"]])
def test_with_gaps_the_score_is_an_honest_estimate(domain, missing):
    plots = samples.generate_plots(500, seed=1)
    truth = derive_column(domain, plots, "natural_score")
    estimate, low, high = (
        derive_column(domain, plots.drop(missing), name)
        for name in ("natural_score", "score_low", "score_high")
    )
    assert np.std(estimate - truth) < 0.6 * truth.std()
    assert np.mean((low <= truth) & (truth <= high)) > 0.85
    advice = domain.ask(
        {name: value for name, value in (PLOT | CROP).items() if name not in missing}
    )
    assert (advice.status, set(advice.needs)) == ("provisional", set(missing))
    assert advice.caveats[0].startswith("estimated Natural quality score")
    assert "sample cases" in advice.caveats
    assert advice.explanation.matches


def test_an_expert_swaps_the_regions_weights(run, checkout, tmp_path):
    for part in ("knowledge", "rules", "cases"):
        shutil.copytree(checkout / part / NAME, tmp_path / part / NAME)
    file = tmp_path / "rules" / NAME / "regions" / "demonstration" / "weights.rules"
    gapped = PLOT | CROP | {"total_n": None}

    file.write_text(file.read_text("utf-8").replace("= 0.125", "= 0.2", 1), "utf-8")
    advice = casuist.load(NAME, tmp_path).ask(PLOT | CROP)
    assert (advice.decision, "add up to 1.075" in advice.note) == (None, True)

    file.write_text(file.read_text("utf-8").replace("= 0.125", "= 0.05", 1), "utf-8")
    domain = casuist.load(NAME, tmp_path)
    assert domain.ask(PLOT | CROP).values["natural_score"] == 0.86
    assert domain.ask(PLOT | CROP).status == "firm"
    assert "is stale" in domain.ask(gapped).note
    assert run("learn", NAME).status == 0
    assert "is stale" not in casuist.load(NAME, tmp_path).ask(gapped).note


def test_soil_tests_do_not_predict_yield_and_it_says_so(data, run, tmp_path):
    inputs, _score, harvest = load_quebec(data)
    write_domain(tmp_path, "ga-bp", inputs, harvest)
    assert "Model network is no better than the mean." in run("learn", "task").out
    assert casuist.load("task", tmp_path).evaluate(folds=3).models[0].model.r2 > -0.1
