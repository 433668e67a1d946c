"""A plan on a table as offices keep it: rates named in words, areas in 亩, repeated records."""

from pathlib import Path

import openpyxl
import polars as pl
import pytest

import casuist
from casuist import frontend

VOCABULARY = """
attributes:
  stand: {type: text, weight: 0}
  year: {type: number, weight: 0}
  area: {type: number, unit: ha, label: {zh: 面积}}
  stems: {type: number, unit: stems/ha, aliases: [每亩株数, 每公顷株数, trees per acre]}
record: {key: stand, date: year}
decisions:
  action: {values: [thin, prune]}
plan: {size: area}
"""
RULES = """
rule dense when stems > 2000 then recommend thin
rule open when stems <= 2000 then recommend prune
"""


@pytest.fixture(autouse=True)
def use_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def stands(make_domain):
    return make_domain(VOCABULARY, RULES)


def run_plan(domain, text, budget="rows=9"):
    Path("stands.csv").write_text(text, "utf-8")
    run = frontend.BatchRun(Path("stands.csv"), None, budgets=[budget], report=Path("plan.xlsx"))
    run.run(domain)
    return run


@pytest.mark.parametrize(
    ("header", "limit"), [("每亩株数", 133), ("trees per acre", 809), ("每公顷株数", 2000)]
)
def test_a_denominator_in_the_words_of_a_header_is_converted(stands, header, limit):
    advice = stands.decide(pl.DataFrame({header: [limit, limit + 1]}))
    assert advice["decision"].to_list() == ["prune", "thin"]


def test_the_summary_prints_on_one_page_with_exact_amounts(stands):
    run_plan(stands, "stand,area (亩),stems\nA,142.9,2500\nB,46.3,2500\nC,94.6,100\n")
    sheet = openpyxl.load_workbook("plan.xlsx").worksheets[0]
    assert sheet.sheet_properties.pageSetUpPr.fitToPage
    assert sheet.page_setup.fitToHeight in (None, 1)  # The default is 1; 0 means no limit.
    assert not sheet.row_breaks.brk
    amounts = {cell for row in sheet.values for cell in row if isinstance(cell, float)}
    assert amounts == {189.2, 94.6, 283.8}


def test_a_record_that_is_selected_twice_is_reported(stands):
    run = run_plan(stands, "stand,year,area,stems\nA,2020,1,2500\nA,2025,1,2600\nB,2025,1,9\n")
    expected = "each row uses budget: A"
    assert sum(note.endswith(expected) for note in run.notes) == 1
    cells = (cell for row in openpyxl.load_workbook("plan.xlsx").active.values for cell in row)
    assert any(expected in str(cell) for cell in cells)


def test_a_budget_in_a_wrong_unit_is_refused_in_chinese(stands):
    casuist.set_language("zh")
    with pytest.raises(casuist.CasuistError, match=r"面积：45万元 无法换算为 ?公顷"):
        run_plan(stands, "stand,area\nA,1\n", "area=45万元")
