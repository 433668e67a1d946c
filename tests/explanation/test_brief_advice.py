"""Brief advice gives the branch that mattered, and hides no warning, veto or assumption."""

import polars as pl
import pytest

import casuist
from casuist import frontend
from tests.chinese_text import assert_chinese, find_untranslated

VOCABULARY = """
attributes:
  heat: {type: number, unit: degC, label: {en: Heat, zh: 温度}}
  age: {type: number, unit: year, label: {en: Age, zh: 机龄}}
  noise:
    type: category
    label: {en: Noise, zh: 噪声}
    values: {low: {en: low, zh: 低}, high: {en: high, zh: 高}}
  leak: {type: yes/no, assume: no, label: {en: Leak, zh: 泄漏}}
decisions:
  action:
    label: {en: Action, zh: 处置}
    values: {run: {en: run, zh: 运行}, stop: {en: stop, zh: 停机}}
"""
RULES = """
setting heat_limit = 70
let strained "Strained" "过载" = heat > heat_limit and noise = high or age >= 20
rule stopping "Stop a strained pump" "过载应停机"
  source "Manual, table 2 // 手册，表 2" unverified
  when strained or leak
  then recommend stop
rule running "Otherwise run" "其余照常运行" when not strained and not leak then recommend run
rule too_hot "A hot pump must not run" "高温不得运行" when heat > 90 then forbid run
"""


@pytest.fixture
def pumps(make_domain):
    yield make_domain(VOCABULARY, RULES)
    casuist.set_language("en")


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ({"heat": 80, "noise": "high", "age": 3}, ("Heat: 80 degC, above 70 degC", "Noise: high")),
        ({"heat": 60, "noise": "high", "age": 25}, ("Age: 25 year, not below 20 year",)),
        ({"heat": 60, "age": 3, "leak": "yes"}, ("Leak: yes",)),
        (
            {"heat": 70, "noise": "high", "age": 3},
            (
                "Heat: 70 degC, not above 70 degC",
                "Age: 3 year, below 20 year",
                "Leak: no (assumed)",
            ),
        ),
        (
            {"heat": 70.00001, "noise": "high"},
            ("Heat: 70.00001 degC, above 70 degC", "Noise: high"),
        ),
    ],
)
def test_only_the_branch_that_mattered_is_given(pumps, answers, expected):
    assert pumps.ask(answers).explanation.brief.facts == expected


def test_chinese_has_titles_units_and_its_own_half_of_the_source(pumps, run):
    printed = run("ask", "test", "age=25", "heat=60", "--lang", "zh").out
    assert_chinese(printed)
    assert "机龄为 25 年，不低于 20 年" in printed
    assert "过载应停机（手册，表 2，未核实）" in printed
    assert (
        "Stop a strained pump (Manual, table 2, unverified)"
        in run("ask", "test", "age=25", "--lang", "en").out
    )


def test_a_veto_and_an_assumption_are_in_the_brief(pumps):
    advice = pumps.ask({"heat": 95, "noise": "low", "age": 3})
    sections = {
        section.title: ["".join(span.text for span in item[0]) for item in section.items]
        for section in frontend.build_brief(advice, max_lines=1)
    }
    assert sections["Ruled out"] == ["run: A hot pump must not run"]
    assert sections["Assumed"] == ["Leak: no"]


def test_a_value_that_was_derived_from_an_assumption_is_marked(make_domain):
    rules = "rule dry when not leak then let heat = 20\nrule cool when heat < 50 then recommend run"
    facts = make_domain(VOCABULARY, rules).ask({}).explanation.brief.facts
    assert facts[0] == "Heat: 20 degC (assumed), below 50 degC"


def test_the_text_columns_of_a_chinese_table_are_chinese(pumps, run, tmp_path):
    (tmp_path / "in.csv").write_text("heat,noise,age\n95,low,3\n,,\n80,high,\n80,,\n", "utf-8")
    run("decide", "test", "in.csv", "-o", "out.csv", "--lang", "zh")
    columns = pl.read_csv(tmp_path / "out.csv").select("rules", "needs", "caveats", "note")
    text = "\n".join(cell for row in columns.rows() for cell in row if cell)
    assert_chinese(text)
    assert "高温不得运行" in text


@pytest.mark.parametrize(
    "text",
    ["龄组 age_group", "郁闭度 = 0.8", "疏伐, 补植", "疏伐 (未核实)", "970 stems/ha", "方式:疏伐"],
)
def test_the_checker_finds_what_is_not_chinese(text):
    assert find_untranslated(text)
