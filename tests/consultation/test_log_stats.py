"""Counting confirmed and overruled advice, and exporting the log."""

import csv
import json
import random
import shutil
from collections import Counter
from datetime import UTC, datetime

import openpyxl
import pytest

import casuist
from casuist.logbook import events

VOCABULARY = """
attributes:
  heat: {type: number, weight: 0}
  remark: {type: text, label: Author, weight: 0}
decisions:
  action:
    values: {run: keep running, stop: stop it}
    compare: []
"""
RULES = """
rule hot "A hot pump stops" when heat > 70 then recommend stop
rule cool "A cool pump runs" when heat <= 70 then recommend run
"""


@pytest.fixture
def pumps(make_domain):
    return make_domain(VOCABULARY, RULES, name="pumps")


def review(domain, heat, outcome=None, author="Li", **answers):
    consultation = domain.consult({"heat": heat, **answers}, author=author)
    return consultation.correct(outcome, "seen", anyway=True)


def get_counts(groups):
    return {group.title: (group.confirmed, group.corrected) for group in groups}


def test_random_reviews_match_an_independent_tally(pumps, monkeypatch):
    class Clock(datetime):
        index = 0

        @classmethod
        def now(cls, tz=None):
            return datetime(2026, 1 + cls.index // 12, 10 + cls.index % 12, tzinfo=UTC)

    monkeypatch.setattr(events, "datetime", Clock)
    generator, expected = random.Random(1), Counter()
    for index in range(24):
        Clock.index, heat = index, generator.choice([0, 100]) + index
        advised, other = ("stop", "run") if heat > 70 else ("run", "stop")
        is_corrected, author = index >= 14, generator.choice(["Li", "Wang"])
        review(pumps, heat, other if is_corrected else advised, author)
        rule = "A hot pump stops" if heat > 70 else "A cool pump runs"
        outcome = "stop it" if heat > 70 else "keep running"
        expected.update((title, is_corrected) for title in (author, rule, outcome))
    stats = pumps.compute_log_stats()
    assert (stats.confirmed, stats.corrected) == (14, 10)
    assert get_counts(stats.by_month) == {"2026-01": (12, 0), "2026-02": (2, 10)}
    assert get_counts([*stats.by_author, *stats.by_rule, *stats.by_outcome]) == {
        title: (expected[title, False], expected[title, True]) for title, _flag in expected
    }
    assert (stats.trend.direction, stats.trend.later_share) == ("rising", 10 / 12)


def test_only_the_current_version_of_each_advised_case_counts(pumps, run):
    pumps.cases.import_table([{"heat": 1, "action": "run"}], learn=False)
    pumps.cases.withdraw(review(pumps, 10).id)
    pumps.cases.revise(review(pumps, 11).id, {"action": "stop"}, anyway=True)
    pumps.cases.record_outcome(review(pumps, 12, "stop").id, "run")
    pumps.cases.revise(review(pumps, 13).id, {"remark": "checked"})
    twice = pumps.consult({"heat": 14})
    twice.confirm()
    twice.answer("heat", 90)
    twice.confirm()
    pumps.consult({"heat": 15}).finish()
    pumps.consult(keep=True).answer("heat", 16)
    pumps.consult({"remark": "no thermometer"}).correct("stop", "smoke")
    stats = json.loads(run("log", "stats", "pumps", "--json").out)
    assert {key: value for key, value in stats.items() if isinstance(value, int)} == {
        "confirmed": 3,
        "corrected": 1,
        "withdrawn": 1,
        "superseded": 1,
        "unreviewed": 1,
        "unfinished": 1,
        "without_advice": 1,
    }
    assert "Advice confirmed: 3; overruled: 1 (25.0%)." in run("log", "stats", "pumps").out


def test_merging_counts_each_case_once_on_both_laptops(pumps, tmp_path):
    review(pumps, 10)
    pumps.consult(keep=True).answer("heat", 20)
    for part in ("knowledge", "rules"):
        shutil.copytree(tmp_path / part, tmp_path / "other" / part)
    casuist.Workspace(tmp_path / "other").merge(tmp_path)
    other = casuist.load("pumps", tmp_path / "other")
    for domain in (pumps, other):  # One consultation, finished on both laptops.
        domain.resume(domain.consultations()[0]).confirm()
    review(other, 30, "stop")
    for _attempt in range(2):
        pumps.workspace.merge(tmp_path / "other", both=True)
    stats = pumps.compute_log_stats()
    assert (stats.confirmed, stats.corrected) == (2, 1)
    assert other.compute_log_stats() == stats


def test_counts_survive_a_renamed_outcome(pumps, tmp_path):
    review(pumps, 90)
    path = pumps.knowledge.directories.domain_file
    path.write_text(
        path.read_text().replace("stop: stop it", "halt: {en: halt it, aliases: [stop]}")
    )
    stats = casuist.load("pumps", tmp_path).compute_log_stats()
    assert get_counts(stats.by_outcome) == {"halt it": (1, 0)}


def test_exported_text_stays_text(pumps, run, tmp_path):
    review(pumps, 90, "run", author="=1+1", remark="@SUM(A1)")
    assert "1" in run("log", "export", "pumps", "-o", str(tmp_path / "log.xlsx")).out
    header, row = openpyxl.load_workbook(tmp_path / "log.xlsx").active.iter_rows()
    cells = {title.value: cell.value for title, cell in zip(header, row, strict=True)}
    assert [cell.value for cell in row if cell.data_type == "f"] == []
    assert (cells["Author"], cells["Author (2)"]) == ("=1+1", "@SUM(A1)")
    assert (cells["Result"], cells["action: final"]) == ("overruled", "keep running")
    assert cells["action: rules"] == "A hot pump stops"
    pumps.export_log(tmp_path / "log.csv")
    _header, values = csv.reader((tmp_path / "log.csv").read_text("utf-8-sig").splitlines())
    assert [value for value in values if value.startswith(("=", "@"))] == []
    with pytest.raises(casuist.CasuistError, match=r"\.xlsx or \.csv"):
        pumps.export_log(pumps.logbook.path)
