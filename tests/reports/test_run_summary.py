"""The summary, report and warnings of a run state what happened to every row and decision."""

import pandas as pd
import polars as pl
import pytest

import casuist
from casuist import frontend

PUMPS = """
    attributes:
      heat: {type: number}
      hours: {type: number, unit: h}
      price: {type: number, unit: 元}
    decisions:
      action: {values: [run, stop], no_action: [run]}
      grade: {label: Grade, values: [good, poor]}
    plan: {priority: heat}
"""
RULES = """
    rule hot
      unverified
      when heat > 50
      then recommend stop
    rule cheap
      unverified
      when price < 100
      then recommend good
"""
OPEN_LIST = """
    attributes:
      species: {type: category, values: [pine], open: true}
      height: {type: number, seen: [1, 5]}
    decisions:
      action: {values: [keep, thin]}
"""


def test_summary_and_report_count_every_decision(make_domain, run, tmp_path):
    make_domain(PUMPS, RULES)
    (tmp_path / "in.csv").write_text("heat,price\n60,50\n70,500\n80,600\n", "utf-8")
    result = run("decide", "test", "in.csv", "-o", "out.csv", "--report", "r.html")
    assert "3 rows written to out.csv: 2 undecided, 0 invalid." in result.err
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "unverified rule (records affected: 3)" in page
    assert page.count(">Grade: no decision<") == 2
    assert "<b>2</b>Undecided" in page


def test_all_budgets_hold_at_once(make_domain, run, tmp_path):
    domain = make_domain(PUMPS, RULES)
    rows = "heat,hours,price\n99,1,\n90,2,40\n80,2,40\n70,2,40\n60,2,40\n"
    (tmp_path / "in.csv").write_text(rows, "utf-8")
    for budgets, selected_count in [(["hours=7", "price=80"], 2), (["price=200", "hours=6"], 3)]:
        expected = [0 < index <= selected_count for index in range(5)]
        assert domain.plan(tmp_path / "in.csv", budgets).frame["selected"].to_list() == expected
    options = ["--budget", "hours=7", "--budget", "price=80"]
    result = run("decide", "test", "in.csv", "-o", "out.csv", *options)
    assert "using 4 of 7 h (hours); 80 of 80 元 (price)." in result.err
    written = pl.read_csv(tmp_path / "out.csv")
    assert written["running_total_price"].to_list() == [None, 40, 80, 120, 160]
    with pytest.raises(casuist.CasuistError, match="hours is given twice"):
        domain.plan(tmp_path / "in.csv", ["hours=1", "hours=2"])


def test_table_notices_reach_every_interface(make_domain, run, tmp_path, monkeypatch):
    monkeypatch.setattr("casuist.batch.batches.BATCH_ROWS", 2)
    domain = make_domain(PUMPS, RULES)
    table = tmp_path / "in.csv"
    table.write_text("pump,heat\n" + "a,60\n" * 5 + "Total,300\n", "utf-8")
    with pytest.warns(casuist.CasuistWarning) as warned:
        assert len(domain.decide(table)) == 5
    (problem,) = (each.message.problem for each in warned)
    assert (problem.place.file, problem.place.line) == (table, 7)
    result = run("decide", "test", "in.csv", "-o", "out.csv", "--report", "r.html")
    assert result.err.count("in.csv:7") == 1
    assert "in.csv, row 7" in (tmp_path / "r.html").read_text("utf-8")
    batch_run = frontend.BatchRun(table, tmp_path / "out.csv")
    batch_run.run(domain)
    assert str(problem) in batch_run.notes


def test_ask_takes_one_row_of_a_frame(make_domain):
    domain = make_domain(PUMPS, RULES)
    frame = pd.DataFrame({"heat": [60, 20], "price": [None, 5.0]})
    expected = domain.ask({"heat": 60})
    assert expected.decision == "stop"
    for row in (frame.iloc[0], frame.iloc[:1], pl.DataFrame({"heat": [60]})):
        assert domain.ask(row) == expected
    with pytest.raises(casuist.CasuistError, match="one row"):
        domain.ask(frame)
    with pytest.raises(casuist.CasuistError, match="no attribute 0"):
        domain.ask({0: 60})


def test_a_value_is_called_new_only_if_no_case_has_it(make_domain):
    cases = "species,height,action\npine,2,keep\nbirch,9,thin\n"
    domain = make_domain(OPEN_LIST, cases=cases)
    assert "no past case" not in (domain.ask({"species": "birch", "height": 8}).note or "")
    note = domain.ask({"species": "oak", "height": 10}).note
    assert "no past case has such a species" in note
    assert "no past case has such a height" in note
    assert "no past case" not in make_domain(OPEN_LIST).ask({"species": "oak", "height": 10}).note


@pytest.mark.parametrize(
    ("mark", "expected"),
    [("real", ()), ("sample", ("sample cases",)), ("simulated", ("simulated cases",))],
)
def test_advice_from_cases_that_are_not_real_has_a_caveat(make_domain, mark, expected):
    domain = make_domain(OPEN_LIST, cases=f"species,height,action,case_mark\npine,2,keep,{mark}\n")
    advice = domain.ask({"species": "pine", "height": 2})
    assert (advice.decision, advice.caveats) == ("keep", expected)


def test_decide_names_the_units_that_it_assumed(make_domain, run, tmp_path):
    make_domain(PUMPS, RULES)
    (tmp_path / "in.csv").write_text("heat,hours,price (万元)\n60,2,1\n", "utf-8")
    result = run("decide", "test", "in.csv", "-o", "out.csv")
    assert "Numbers with no unit were read as: hours (h)\n" in result.err


def test_a_budget_on_a_money_formula_is_in_money(make_domain, run, tmp_path):
    make_domain(PUMPS, RULES + "    let cost = 300 元/h * hours\n")
    (tmp_path / "in.csv").write_text("heat,hours (min)\n90,120\n80,60\n70,60\n", "utf-8")
    result = run("decide", "test", "in.csv", "-o", "out.csv", "--budget", "cost=0.1万元")
    assert "Selected 2 of the 3 rows that require work, using 900 of 1000 元." in result.err
