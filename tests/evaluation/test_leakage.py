"""`evaluate` names the leaking columns, and tests models and decisions for significance alike."""

import json

import numpy as np
import polars as pl
import pytest

import casuist


@pytest.fixture
def cases():
    random = np.random.default_rng(0)
    mass = random.normal(size=80).round(3)
    action = np.where(mass + random.normal(size=80) > 0, "repair", "keep")
    invoice = np.where(action == "repair", "sent", "waived")
    return pl.DataFrame({"mass": mass, "invoice": invoice, "action": action})


def test_figure_without_leaks_is_in_every_output(cases, run, tmp_path):
    casuist.create("leaky", cases, "action", workspace=tmp_path)
    clean = casuist.create("clean", cases, "action", ["invoice"], tmp_path).domain
    arguments = ("evaluate", "leaky", "--folds", 2, "-w", tmp_path)
    (result,) = json.loads(run(*arguments, "--json").out)["decisions"]
    (expected,) = clean.evaluate(folds=2).decisions
    accuracy = result["leakage"]["score"]["accuracy"]
    assert expected.leakage is None and result["leakage"]["attributes"] == ["invoice"]
    assert result["both"]["accuracy"] == 1
    assert accuracy == pytest.approx(expected.both.accuracy, abs=0.1)
    output = run(*arguments, "--report", tmp_path / "report.html").out
    for text in (output, (tmp_path / "report.html").read_text("utf-8")):
        assert "give the outcome away: invoice." in text
        assert f"Without them: {accuracy:.1%} right" in text


def test_only_attribute_leaks(cases, run, tmp_path):
    casuist.create("leaky", cases.drop("mass"), "action", workspace=tmp_path)
    assert "Without them: no case can be decided." in run("evaluate", "leaky", "-w", tmp_path).out


def test_category_leaks_a_numeric_outcome(cases, tmp_path):
    cases = cases.with_columns(fee=(pl.col("action") == "repair") * 500 + pl.col("mass").reverse())
    domain = casuist.create("fees", cases.drop("action"), "fee", workspace=tmp_path).domain
    (result,) = domain.evaluate(folds=2, leave_one_out=True).decisions
    assert result.leakage.attributes == ("invoice",)
    assert result.both.rmse < 20 and result.leakage.score.rmse > 150


@pytest.mark.parametrize(("slope", "expected"), [(0.0, False), (0.3, False), (1.0, True)])
def test_model_and_decision_get_the_same_finding(make_domain, slope, expected):
    vocabulary = """
attributes:
  x: {type: number}
  estimate: {type: number}
decisions:
  growth: {type: number}
models:
  line: {component: ridge, inputs: [x], target: growth, outputs: {value: estimate}}
"""
    rules = "rule predict\n  when estimate is known\n  then require growth = estimate\n"
    x, noise = np.random.default_rng(1).normal(size=(2, 600))
    cases = pl.DataFrame({"x": x, "growth": slope * x + noise}).write_csv()
    evaluation = make_domain(vocabulary, rules, cases).evaluate(folds=2)
    (decision,), (model,) = evaluation.decisions, evaluation.models
    assert (decision.against_guess.finding == "better") == model.beats_mean == expected
    assert decision.against_guess.p_value == pytest.approx(model.p_value)
