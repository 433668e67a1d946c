"""Spellings that the author of a guideline tries: each is accepted, or gets the cure as a hint."""

import json

import polars as pl
import pytest

import casuist

VOCABULARY = """
attributes:
  a: {type: yes/no}
  b: {type: yes/no}
  age: {type: number, unit: months}
decisions:
  care: {type: set, values: [zinc, fluids, watch], no_action: [watch]}
  visit: {values: [soon, later]}
"""
RULES = """
rule first when a then recommend zinc
rule second when b then recommend watch
rule third when care includes zinc then recommend soon
"""


def test_a_list_on_several_lines_may_end_with_a_comma(make_domain):
    rules = "rule r\n  when at least 2 of (\n    a,\n    b,\n  )\n  then recommend zinc"
    assert list(make_domain(VOCABULARY, rules).ask({"a": "yes", "b": "yes"}).decision) == ["zinc"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("when any of (a, b) then recommend zinc", "at least 1 of (a, b, c)"),
        ("when none of (a, b) then recommend zinc", "exactly 0 of (a, b, c)"),
        ("when count(a, b) > 1 then recommend zinc", "points(a, b, c)"),
        ("when a then recommend zinc and fluids", "with commas"),
        ("when a then recommend zinc\n  else recommend fluids", "`default`"),
        ("otherwise then recommend zinc", "`default`"),
        ("when max(age, ) > 1 then recommend zinc", "leave it out"),
    ],
)
def test_a_hint_names_the_construct(make_domain, text, expected):
    with pytest.raises(casuist.CasuistError) as caught:
        make_domain(VOCABULARY, f"rule r\n  {text}")
    [problem] = caught.value.problems
    assert expected in problem.hint


def test_bands_written_with_up_to(make_domain, tmp_path):
    (directory := tmp_path / "rules" / "test").mkdir(parents=True)
    (directory / "doses.yaml").write_text(
        "table: doses\ndown: age\nacross: a\nboundary: upper\noutputs: [dose]\nrows: |\n"
        "  age | yes | no\n  2 up to 12 months | 1 | 0\n  12 months up to 3 years | 2 | 0\n"
        "  3 years up to 5 years | 3 | 0\n"
    )
    domain = make_domain(VOCABULARY, RULES)
    doses = [domain.ask({"age": age, "a": "yes"}).values["dose"] for age in (2, 11.9, 12, 35, 36)]
    assert doses == [1, 1, 2, 2, 3]


def test_why_not_may_be_repeated(make_domain, run):
    make_domain(VOCABULARY, RULES)
    arguments = ("ask", "test", "a=no", "b=no", "--why-not", "zinc", "--why-not", "watch")
    assert run(*arguments).out.count("Why not") == 2
    answers = json.loads(run(*arguments, "--json").out)["why_not"]
    assert [answer["outcome"]["value"] for answer in answers] == ["zinc", "watch"]


def test_a_set_of_no_action_outcomes_is_no_work(make_domain):
    rows = pl.DataFrame({"a": ["yes", "no", "no", "yes"], "b": ["no", "yes", "no", "yes"]})
    plan = make_domain(VOCABULARY, RULES).plan(rows, budget="rows=10", priority="1")
    assert plan.rows["selected"].to_list() == [True, False, False, True]


def test_history_skips_sets_without_action(make_domain):
    vocabulary = """
    attributes:
      child: {type: text, weight: 0}
      year: {type: number}
      last_year: {type: number, weight: 0}
    decisions:
      care: {type: set, values: [zinc, watch], no_action: [watch]}
    record: {key: child, date: year, last_date: last_year}
    """
    cases = "child,year,care\nA,2020,zinc+watch\nA,2021,watch\nA,2022,none"
    advice = make_domain(vocabulary, cases=cases).ask({"child": "A", "year": 2023})
    assert advice.values["last_year"] == 2020


def test_an_undecided_decision_is_no_fact_to_find_out(make_domain, run, tmp_path):
    make_domain(VOCABULARY, RULES)
    (tmp_path / "rows.csv").write_text("a,b,age\n,no,3\n")
    result = run("decide", "test", "rows.csv", "-o", "out.csv")
    facts = result.err.partition("Facts to find out")[2]
    assert "\na " in facts
    assert "care" not in facts
