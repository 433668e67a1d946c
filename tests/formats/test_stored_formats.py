"""Files stored by an earlier release still open. Never regenerate the samples."""

import json
import shutil
from pathlib import Path

import pytest

import casuist

STORED = Path(__file__).with_name("version-1")


def assert_complete(domain):
    cool = domain.ask({"heat": 40, "load": 5, "unit": "new_pump"})
    assert (cool.decision, cool.status, cool.values["band"]) == ("run", "firm", "cool")
    assert cool.confidence is None  # The cases are samples.
    assert cool.values["wear"] == pytest.approx(1.26913, abs=1e-5)
    hot = domain.ask({"heat": 90, "load": 5, "unit": "old_pump"})
    assert (hot.decision, hot.rules) == ("stop", ("fire_risk",))
    assert len(domain.cases) == 40


def test_a_domain_with_its_graph_and_all_that_it_learned(run, tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    assert_complete(casuist.load("pumps", tmp_path))
    assert run("test", "pumps").status == 0


def test_the_stored_calibration_applies_to_real_cases(tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    cases = tmp_path / "cases" / "pumps" / "cases.csv"
    cases.write_text(cases.read_text("utf-8").replace(",sample,", ",real,"), "utf-8")
    cool = casuist.load("pumps", tmp_path).ask({"heat": 40, "load": 5, "unit": "new_pump"})
    assert cool.confidence == pytest.approx(0.9944, abs=1e-4)


def test_a_map():
    rows = [{"T": 194, "M": "1"}, {"T": 104, "M": "1"}]
    advice = casuist.load("pumps", STORED).decide(rows, column_map=STORED / "map.yaml")
    assert advice["decision"].to_list() == ["stop", "run"]


def test_a_packed_domain(run, tmp_path):
    assert run("domain", "install", STORED / "pumps-1.casuist", "-w", tmp_path).status == 0
    assert_complete(casuist.load("pumps", tmp_path))


def test_a_tagger(run, tmp_path):
    (tmp_path / "text.txt").write_text("检查叶轮\n", "utf-8")
    tagged = run("extract", "tag", "text.txt", "--model", STORED / "tagger", "--json")
    assert json.loads(tagged.out) == [[2, 4, "PART"]]


def test_learned_scores_of_format_2():
    """The sample's 40 generated cases have `area = length * width`."""
    advice = casuist.load("areas", STORED.with_name("learned-2")).ask({"length": 10, "width": 12})
    assert advice.explanation.adjustment.precedents.value == 117.9
    assert advice.decision == 119.5 == pytest.approx(10 * 12, rel=0.03)
