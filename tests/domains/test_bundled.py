"""What holds for every bundled domain."""

from importlib import import_module
from pathlib import Path

import polars as pl
import pytest

import casuist

DOMAINS = sorted(path.name for path in (Path(__file__).parents[2] / "knowledge").iterdir())


@pytest.mark.parametrize("command", ["check", "test"])
@pytest.mark.parametrize("name", DOMAINS)
def test_the_workbench_finds_nothing_wrong(run, checkout, name, command):
    result = run(command, name, "-w", checkout)
    assert result.status == 0, result.out
    assert "warning:" not in result.out + result.err
    assert list((checkout / "rules" / name).glob("*.test.yaml"))


@pytest.mark.parametrize("name", DOMAINS)
def test_its_models_are_fresh_and_nothing_is_warned_of_before_any_answer(checkout, name):
    domain = casuist.load(name, checkout)
    assert [text for model in domain.knowledge.models for text in model.list_warnings()] == []
    assert not domain.consult().advice.explanation.alerts


@pytest.mark.parametrize("name", ["farmland-grading", "tree-growth"])
def test_the_samples_are_their_generators(checkout, name):
    samples = import_module(f"samples.{name.replace('-', '_')}")
    assert samples.generate_cases().equals(pl.read_csv(samples.CASES_FILE))
    assert casuist.load(name, checkout).knowledge.cases.is_sample.all()
