"""An expert enters local tables and settings in a workbook."""

import shutil

import openpyxl
import polars as pl
import pytest

import casuist
from casuist.i18n import set_language

VOCABULARY = """
attributes:
  heat: {type: number, unit: degC}
  noise: {type: category, values: [low, high]}
  noise_points: {type: number, ask: no}
decisions:
  action: {values: [run, stop], compare: []}
"""
RULES = """
setting limit "Points that stop a pump" = 2
rule stop_it
  when heat_points >= limit
  then recommend stop
"""
TABLES = """
- {table: heats, inputs: [heat], outputs: [heat_points], rows: [["< 90", 1], [">= 90", 2]]}
- {table: noises, template: yes, inputs: [noise], outputs: [noise_points]}
"""
BANDS = {"B3": "Works manual", "A7": "<50", "B7": 0, "A8": "50～80", "B8": 3, "A9": "≥80", "B9": 5}


@pytest.fixture
def workbook(make_domain, tmp_path):
    directory = make_domain(VOCABULARY, "").knowledge.directories.rules
    (directory / "tables.yaml").write_text(TABLES, "utf-8")
    (directory / "test.rules").write_text(RULES, "utf-8")
    return casuist.prepare_workbook("test", tmp_path).path


def fill_in(path, sheets):
    book = openpyxl.load_workbook(path)
    for name, cells in sheets.items():
        for address, value in cells.items():
            book[name][address] = value
    book.save(path)


def test_it_loads_as_it_is_filled_in_and_is_never_overwritten(workbook, tmp_path):
    def ask():
        domain = casuist.load("test", tmp_path)
        assert not domain.notices
        return domain.ask({"heat": 50, "noise": "high"})

    assert (ask().values["heat_points"], ask().values.get("noise_points")) == (1, None)
    fill_in(workbook, {"heats": BANDS, "noises": {"B3": "Works manual", "B7": 0, "B8": 4}})
    advice = ask()
    assert (advice.decision, advice.values["heat_points"], advice.values["noise_points"]) == (
        "stop",
        3,
        4,
    )
    assert "Works manual" in [rule.source for rule in advice.explanation.rules]
    fill_in(workbook, {"Settings": {"B2": "Works manual", "B5": 4}})
    assert not casuist.prepare_workbook("test", tmp_path).is_new
    assert ask().decision is None


@pytest.mark.parametrize(
    ("sheet", "cells", "expected"),
    [
        ("heats", BANDS | {"B3": None}, r"\[heats\]:3:2: the source is blank"),
        ("heats", BANDS | {"B8": None}, r"\[heats\]:8:2: this cell is blank"),
        ("heats", BANDS | {"A8": "warm"}, r"\[heats\]:8:1: .*warm"),
        ("heats", BANDS | {"B8": "three"}, r"\[heats\]:\d:2: "),
        ("heats", BANDS | {"A9": "80～99"}, r"\[heats\]:8:1: 80 is an end of both.*in row 4"),
        ("heats", BANDS | {"B2": "heat"}, r"\[heats\]:2:2: the rules have no table heat"),
        ("noises", {"B3": "Manual", "B7": 0}, r"\[noises\]:8:2: this cell is blank"),
        ("Settings", {"B2": "Manual", "B5": "many"}, r"\[Settings\]:5:2: .* takes a number"),
        ("Settings", {"B5": 3}, r"\[Settings\]:2:2: the source is blank"),
    ],
)
def test_an_error_names_its_sheet_and_cell(workbook, tmp_path, sheet, cells, expected):
    fill_in(workbook, {sheet: cells})
    with pytest.raises(casuist.CasuistError, match=expected):
        casuist.load("test", tmp_path)


def test_a_county_enters_its_tables_in_chinese(checkout, tmp_path):
    for part in ("knowledge", "rules", "cases"):
        shutil.copytree(checkout / part / "farmland-grading", tmp_path / part / "farmland-grading")
    set_language("zh")
    try:
        path = casuist.prepare_workbook("farmland-grading", tmp_path).path
    finally:
        set_language("en")
    rows = openpyxl.load_workbook(path)["设定"].iter_rows(min_row=5)
    addresses = {row[4].value: row[1].coordinate for row in rows}
    settings = {name: 0 for name in addresses if name.endswith("_weight")} | {
        "slope_weight": 0.4,
        "texture_weight": 0.6,
        "has_county_tables": "是",
        "bands_include_upper_end": "否",
        "rounds_index": "是",
        "has_local_zone": "是",
        "local_ph_weight": 1,
    }
    source = {"B3": "示例"}
    slopes = {"A7": "≤2", "B7": 100, "A8": "2-6", "B8": 50, "A9": ">6", "B9": 10}
    sheets = {
        "设定": {"B2": "示例"} | {addresses[name]: value for name, value in settings.items()},
        "地形坡度分值表": source | slopes,
        "酸碱度隶属度表": source | {"A7": "任意", "B7": "隶属函数（酸碱度，0.25，7）"},
        "耕地质量等级表": source | {"A7": "≥0.9", "B7": "一等", "A8": "<0.9", "B8": "二等"},
    }
    fill_in(path, sheets)
    indices = [1599.4, 1599.8, 1600, 1799.4, 0.4, 2999.6]
    plots = pl.DataFrame({"potential": [index / 0.8 for index in indices]}).with_columns(
        texture=pl.lit("loam"),
        slope=6,
        yield_ratio=1,
        use_coefficient=1,
        zone=pl.lit("other"),
        ph=6,
    )
    advice = casuist.load("farmland-grading", tmp_path).decide(plots)
    assert advice["use_grade"].to_list() == [8, 7, 7, 7, 15, None]
    assert advice.select("score", "status", "quality_grade").row(0) == (0.8, "firm", "2")
    assert "demonstration" not in advice["note"][0]
