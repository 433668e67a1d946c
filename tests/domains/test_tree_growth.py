import shutil

import numpy as np
import polars as pl
import pytest
from threadpoolctl import threadpool_limits

import casuist
from benchmarks.learner_tasks import load_scbi
from casuist.learners.components import IboaRbf
from casuist.learners.regression import Regression
from samples import tree_growth as samples

NAME = "tree-growth"


@pytest.fixture(scope="module")
def domain(checkout):
    return casuist.load(NAME, checkout)


def list_screened_inputs(domain):
    model = domain.knowledge.models[0]
    return set(model.inputs) - set(model.optional_inputs)


def test_screening_finds_the_months_that_drive_the_samples(domain):
    inputs = list_screened_inputs(domain)
    assert len(inputs) == 6
    assert {"rain_jul", "sun_may", "ground_mar"} < inputs


def test_new_years_are_predicted_and_shown_with_similar_ones(domain):
    years = samples.generate_cases(seed=1)
    weather = years.drop("growth_index", "case_id", "case_mark")
    advice = domain.decide(weather)
    predicted = advice["decision"].cast(pl.Float64)
    assert (predicted - years["growth_index"]).std() < 0.6 * years["growth_index"].std()
    assert set(advice.filter(predicted < 0.85)["action"]) == {"inspect_for_stress"}
    first = domain.ask(weather.row(0, named=True))
    assert first.explanation.matches[0].case.startswith("sample-")
    assert "sample cases" in first.caveats


def test_a_consultation_asks_for_little_but_the_screened_months(domain):
    year, talk, asked = samples.generate_cases().row(40, named=True), domain.consult(), []
    while question := talk.next_question():
        asked.append(question.name)
        talk.answer(question.name, year.get(question.name))
    assert list_screened_inputs(domain) <= set(asked)
    assert len(asked) < 10
    assert talk.advice.status == "firm"


def test_from_a_sites_files_to_advice_without_python(run, checkout, data, tmp_path):
    for part in ("knowledge", "rules", "cases"):
        shutil.copytree(checkout / part / NAME, tmp_path / part / NAME)
    site = data / "tree-growth" / "scbi"
    climate = site / "climate-cru-1901-2016.csv"
    assert run("rings", "cases", site / "quru_drop.rwl", climate, "-o", "oak.xlsx").status == 0
    imported = run("cases", "import", NAME, "oak.xlsx")
    assert "Trained model growth_network (iboa-rbf) on 116 cases" in imported.out
    assert run("rings", "climate", climate, "-o", "years.csv").status == 0
    assert run("decide", NAME, "years.csv", "-o", "advice.csv").status == 0
    advice = pl.read_csv(tmp_path / "advice.csv")
    assert advice["action"].null_count() == 0
    assert not advice["caveats"].str.contains("sample").any()


def test_iboa_rbf_is_no_worse_than_the_mean_on_14_species(data):
    errors = []
    with threadpool_limits(1, "blas"):
        for inputs, index in load_scbi(data):
            blocks = np.array_split(np.arange(len(index)), 5)
            said = np.empty((2, len(index)))
            for test in blocks:
                train = np.delete(np.arange(len(index)), test)
                random = np.random.default_rng(0)
                model = Regression.fit(IboaRbf(), inputs[train], index[train], random)
                said[0, test], said[1, test] = model(inputs[test]), index[train].mean()
            errors.append(np.sqrt(((said - index) ** 2).mean(axis=1)))
    ours, mean = np.mean(errors, axis=0)
    assert (len(errors), round(mean, 3)) == (14, 0.131)
    assert ours <= mean


def test_the_warning_comes_only_once_similar_years_have_decided(domain):
    year = samples.generate_cases().drop("growth_index", "case_id", "case_mark").row(40, named=True)
    unscreened = year | dict.fromkeys(domain.knowledge.models[0].inputs[:4])
    assert "similar years decided" in domain.ask(unscreened).note
    assert "similar years decided" not in domain.ask({"year": 2020}).note


def test_check_says_when_the_cases_changed_under_the_model(run, tmp_path):
    assert run("new", "site", "--like", NAME).status == 0
    samples.generate_cases().head(70).write_csv(tmp_path / "cases/site/samples.csv")
    assert "warning: model growth_network is stale" in run("check", "site").out
