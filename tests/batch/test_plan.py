"""Ranking, budgets and the checklist."""

import random
from itertools import accumulate

import polars as pl
import pytest

import casuist
from casuist.batch import batches
from casuist.tables.writing import write_table

VOCABULARY = """
attributes:
  area: {type: number, unit: ha, range: [0, 10]}
  wear: {type: number}
  worn: {type: yes/no}
  wet: {type: yes/no}
decisions:
  action: {values: [leave, mend], no_action: leave}
plan: {size: area, priority: wear * 2}
"""
RULES = """
rule mending when worn then recommend mend
rule leaving when not worn then recommend leave
rule too_wet when wet then forbid mend
"""


@pytest.fixture
def roads(make_domain):
    return make_domain(VOCABULARY, RULES)


def make_road(area, wear, worn="yes", wet="no", **others):
    return {"area": area, "wear": wear, "worn": worn, "wet": wet, **others}


def test_only_rows_with_an_action_are_ranked_and_unknowns_are_not_zero(roads):
    rows = [
        make_road(0.2, 5),
        make_road(1, 9, worn="no"),
        make_road(0.1, None),
        make_road(None, 8),
        make_road(0.1, 7, wet=None),
        make_road(1, 9, worn=None),
        make_road(99, 9),
    ]
    plan = roads.plan(rows, "area=0.3")
    assert plan.frame.select("priority", "rank", "running_total", "selected").rows() == [
        (10, 3, 0.3, True),
        (None, None, None, False),
        (None, 4, 0.4, False),
        (16, 1, None, False),
        (14, 2, 0.1, True),
        (None, None, None, False),
        (None, None, None, False),
    ]
    assert [line[-2] for line in plan.warnings] == ["1", "1", "1"]


def test_the_plan_depends_on_neither_row_order_nor_batches(roads, monkeypatch):
    rng = random.Random(0)
    rows = [make_road(rng.randint(1, 3), rng.randint(1, 3), name=f"r{n}") for n in range(300)]
    first = roads.plan(rows, "area=200").frame
    assert first["name"].to_list() == [row["name"] for row in rows]
    ranked = first.sort("rank")
    assert ranked["wear"].cast(float).is_sorted(descending=True)
    totals = list(accumulate(ranked["area"].cast(float)))
    assert ranked["running_total"].to_list() == totals
    assert ranked["selected"].to_list() == [total <= 200 for total in totals]
    rng.shuffle(rows)
    monkeypatch.setattr(batches, "BATCH_ROWS", 70)
    assert roads.plan(rows, "area=200").frame.sort("rank").equals(ranked)


@pytest.mark.parametrize(
    ("budget", "priority", "selected"),
    [
        ("area=45亩", None, [False, True, False]),
        ("rows=2", None, [True, True, False]),
        ("AREA＝3", "wear / area", [True, False, True]),
        ("area=0", None, [False, False, False]),
    ],
)
def test_budgets_and_priorities(roads, budget, priority, selected):
    plan = roads.plan(
        [make_road(2, 5), make_road(3, 6), make_road(1, 4)], budget, priority=priority
    )
    assert plan.frame["selected"].to_list() == selected


def test_without_a_formula_firm_advice_comes_first(make_domain):
    domain = make_domain(VOCABULARY.replace(", priority: wear * 2", ""), RULES)
    plan = domain.plan([make_road(1, 9, wet=None), make_road(2, 1)], "rows=1")
    assert plan.frame["rank"].to_list() == [2, 1]
    assert plan.warnings == []


def test_missing_inputs_are_ranked_by_affected_area(roads):
    rows = [
        make_road(1, 1, wet=None),
        make_road(2, 1, wet=None),
        make_road(None, 1, wet=None),
        make_road(9, 1, None),
    ]
    checklist = roads.plan(rows, "rows=1").summary.checklist
    actual = [(name, entry.rows, entry.size, entry.unsized) for name, entry in checklist]
    assert actual == [("worn", 1, 9, 0), ("wet", 3, 3, 1)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--budget", "3000"], "area=3000"),
        (["--budget", "aera=3"], "did you mean area"),
        (["--budget", "worn=3"], "not a number that a budget can add up"),
        (["--budget", "area=lots"], "lots is not a number"),
        (["--budget", "area=-1"], "0 or more"),
        (["--budget", "area=3kg"], "cannot be converted"),
        (["--budget", "area=3"], "no row with something to do gives area"),
        (["--budget", "rows=3", "--priority", "waer"], "did you mean wear"),
        (["--budget", "rows=3", "--priority", "worn"], "must be a number"),
        (["--priority", "wear"], "needs --budget"),
        (["--report", "in.csv"], "is written as .html"),
        (["--report", "absent/page.html"], "no such file or folder"),
    ],
)
def test_an_invalid_option_is_reported_and_leaves_the_output_unchanged(
    roads, run, tmp_path, options, message
):
    (tmp_path / "in.csv").write_text("worn,wet\nyes,no\n")
    (tmp_path / "out.csv").write_text("old")
    result = run("decide", "test", "in.csv", "-o", "out.csv", *options)
    assert (result.status, (tmp_path / "out.csv").read_text()) == (2, "old")
    assert message in result.err


@pytest.mark.parametrize("rows", [[make_road(2, 5, wet=None, rank="x")], []], ids=["one", "none"])
def test_the_command_keeps_a_column_that_is_already_called_rank(roads, run, tmp_path, rows):
    pl.DataFrame(rows, [*make_road(0, 0), "rank"]).write_csv(tmp_path / "in.csv")
    result = run(
        "decide", "test", "in.csv", "-o", "out.csv", "--budget", "area=5", "--report", "r.html"
    )
    assert f"Selected {len(rows)} of the {len(rows)} rows" in result.err
    assert ("Facts to find out" in result.err) == bool(rows)
    out = pl.read_csv(tmp_path / "out.csv")
    assert out.select("rank", "casuist_rank", "selected").rows() == [("x", 1, True)] * len(rows)


@pytest.mark.parametrize("name", ["in.csv", "in.parquet", "in.xlsx"])
def test_the_first_batch_tells_how_many_rows_will_come(roads, tmp_path, monkeypatch, name):
    write_table(pl.DataFrame([make_road(1, 1)] * 500), tmp_path / name)
    monkeypatch.setattr(batches, "BATCH_ROWS", 50)
    first = next(casuist.load("test", tmp_path).batches(tmp_path / name))
    assert (len(first.table), batches.estimate_row_count(first.table)) == (
        50,
        pytest.approx(500, abs=1),
    )
