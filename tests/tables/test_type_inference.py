"""A special type is inferred only on evidence, and every guess is reported."""

from datetime import time, timedelta
from itertools import combinations, product
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from casuist.case_base.cases import CASE_ENDING, CASE_ID, CASE_MARK, CASE_NOTE
from casuist.tables.facts import read_facts
from casuist.tables.inference import infer_vocabulary
from casuist.tables.sources import as_table
from casuist.tables.table import Table
from casuist.vocabulary.attributes import Kind

ROW_COUNT = 120
OPTIONS = ["ache", "cough", "fever", "rash", "vomit", "chills", "nausea", "thirst"]


def repeat_cells(cells):
    return [cells[index % len(cells)] for index in range(ROW_COUNT)]


def infer_column(header, cells, **other_columns):
    """Return the attribute of column `header`, its decoded values, and all messages."""
    columns = {name: repeat_cells(c) for name, c in {header: cells, **other_columns}.items()}
    outcomes = np.random.default_rng(0).choice(["p", "q"], ROW_COUNT)
    table = Table(pl.DataFrame({**columns, "y": outcomes}), Path("cases.csv"))
    inference = infer_vocabulary(table, "y")
    attribute = next(iter(inference.vocabulary.attributes.values()))
    column = read_facts(table, inference.vocabulary, strict_columns=False).facts.column(attribute)
    assert all(finding.place for finding in inference.findings)
    messages = "\n".join(finding.message for finding in inference.findings)
    return attribute, [column.at(row) for row in range(min(len(cells), ROW_COUNT))], messages


@pytest.mark.parametrize(
    "header",
    [
        *("bearing_temp", "BearingLoad", "bearing_temp_deg", "bearing temp (°)", "temp_bearing"),
        *("bearing", "days_to_heading", "aspect_ratio", "direction_changes", "风向频率"),
        *("方向盘温度", "heading (d)"),
    ],
)
def test_direction_word_alone_makes_no_angle(header):
    assert infer_column(header, list(range(40, 297, 8)))[0].kind is Kind.NUMBER


@pytest.mark.parametrize(
    "header",
    ["aspect", "wind_dir", "WindDirection", "sun azimuth", "坡向", "bearing", "ship_heading_deg"],
)
def test_compass_direction_is_an_angle_and_reported(header):
    attribute, _values, messages = infer_column(header, list(range(3, 360, 8)))
    assert attribute.kind is Kind.ANGLE and "as an angle" in messages


@pytest.mark.parametrize(
    ("header", "cells", "expected"),
    [
        ("firmware", ["1.2.10", "1.10.12", "2.1.11"], Kind.CATEGORY),
        ("npk", ["10-10-10", "20-10-10", "12-12-17"], Kind.CATEGORY),
        ("budget", [20100101, 20100102], Kind.NUMBER),
        ("sowing date", ["13.02.24", "25.12.23"], Kind.DATE),
        ("x", [20240105, 20240217, 20240330], Kind.DATE),
    ],
)
def test_date_needs_evidence(header, cells, expected):
    assert infer_column(header, cells)[0].kind is expected


@pytest.mark.parametrize(
    "cells",
    [
        ["missing", "ok", "damaged"],
        ["缺失", "完好", "破损"],
        ["NA", "APAC", "EMEA"],
        ["Na", "K", "Ca"],
    ],
)
def test_category_spelled_like_a_null_token_is_kept_and_reported(cells):
    _attribute, values, messages = infer_column("x", cells)
    assert values == cells and f"{cells[0]} is kept as a value" in messages


@pytest.mark.parametrize(
    ("cells", "other_columns"),
    [
        (["NA", "male", "female"], {}),
        (["NA", "YES", "NO"], {}),
        (["unknown", "red", "blue"], {}),
        (["?", "1.5", "2.5"], {}),
        (["none", *map(str, np.arange(19) / 2)], {}),
        (["missing", "red", "blue"], {"mass": ["1.5", "missing", "2", "7"]}),
    ],
)
def test_null_token_is_reported(cells, other_columns):
    _attribute, values, messages = infer_column("x", cells, **other_columns)
    assert values[0] is None and None not in values[1:]
    assert f"{cells[0]} is read as unknown. Cells by column: x (" in messages
    assert f"({ROW_COUNT // len(cells)})" in messages


@pytest.mark.parametrize("separator", [" ", ",", ", ", "，", "/", "+", ";"])
@pytest.mark.parametrize("sizes", [(1, 2, 3), (2, 3, 4), (2,)])
@pytest.mark.parametrize("seed", range(2))
def test_multi_select_is_a_set(separator, sizes, seed):
    random, weights = np.random.default_rng(seed), 1 / np.arange(2, 2 + len(OPTIONS))
    answers = [
        sorted(random.choice(OPTIONS, random.choice(sizes), False, weights / weights.sum()))
        for _row in range(ROW_COUNT)
    ]
    _attribute, values, messages = infer_column("x", list(map(separator.join, answers)))
    assert values == list(map(frozenset, answers)) and "as a set" in messages


@pytest.mark.parametrize(
    ("options", "separator"),
    [(["chest pain", "back pain", "dry cough", "fever"], ", "), ("1234", " "), ("12345", ",")],
)
def test_options_may_be_phrases_or_numbers(options, separator):
    answers = [answer for size in (1, 2, 3) for answer in combinations(options, size)]
    values = infer_column("x", list(map(separator.join, answers)))[1]
    assert values == list(map(frozenset, answers))


@pytest.mark.parametrize("cells", [["p, q", "p", "q"], ["p q", "q p", "p", "q"]])
def test_two_options_are_a_set(cells):
    assert infer_column("x", cells)[1][0] == frozenset("pq")


def test_rare_write_in_does_not_prevent_a_set():
    answers = [" ".join(each) for size in (1, 2, 3) for each in combinations(OPTIONS[:5], size)]
    cells = [*repeat_cells(answers)[1:], "pain in the left knee"]
    assert infer_column("x", cells)[1][4] == frozenset(OPTIONS[:2])


def combine_words(*positions):
    return [" ".join(filter(None, words)) for words in product(*positions)]


@pytest.mark.parametrize(
    "cells",
    [
        combine_words(["light", "dark", ""], ["red", "green", "blue"]),
        combine_words(["big", "small", ""], ["red", "blue", ""], ["box", "bag", "can"]),
        combine_words(["pump", "valve", "belt"], ["is", "was"], ["worn", "stuck", "loose"]),
        combine_words(["Salem,", "Portland,", "Albany,"], ["OR", "NY", "ME"]),
        ["north", "south", "east", "west", *combine_words(["north", "south"], ["east", "west"])],
        [
            *("sand", "loamy sand", "sandy loam", "loam", "silt loam", "silt", "clay loam"),
            *("sandy clay loam", "silty clay loam", "sandy clay", "silty clay", "clay"),
        ],
        ["very low", "low", "medium", "high", "very high"],
        ["Paris, France", "Paris", "Rome, Italy", "Rome"],
        ["yes, often", "yes, rarely", "no"],
        ["New York", "New Jersey", "York", "Jersey", "Boston"],
    ],
)
def test_multi_word_category_is_no_set(cells):
    attribute, values, _messages = infer_column("x", cells)
    assert attribute.kind is Kind.CATEGORY and values == cells


def test_free_text_is_no_set():
    random = np.random.default_rng(0)
    words = [*OPTIONS, "patient", "reports", "mild", "since", "monday", "after", "eating", "fish"]
    cells = [" ".join(random.choice(words, random.integers(5, 12))) for _row in range(ROW_COUNT)]
    assert infer_column("x", cells)[0].kind is Kind.TEXT


@pytest.mark.parametrize(
    ("header", "cells", "expected"),
    [
        ("x", ["3 cm", "5 cm"], "gets the unit cm"),
        ("soil_code", [1, 2, 3], "as codes"),
        ("x", ["2024-02-13 08:30", "2024-02-14 09:00"], "without the time of day"),
        ("x", ["a;b", "A;c", "b;c", "a", "c"], "a, A are taken as one value"),
        ("x", ["a;b", "a;unknown", "b", "a"], "unknown is dropped"),
    ],
)
def test_guess_is_reported(header, cells, expected):
    assert expected in infer_column(header, cells)[2]


def test_metadata_columns_are_no_attributes():
    columns = {"case_id": ["k1", "k2", "k3"], "x": [1.5, 2, 3], "y": ["p", "q", "p"]}
    columns |= {"case_mark": ["real", "sample", None], "案例结局": ["良好", "不良", None]}
    table = as_table(pl.DataFrame(columns, strict=False))
    inference = infer_vocabulary(table, "y", metadata=(CASE_ID, CASE_MARK, CASE_ENDING, CASE_NOTE))
    assert (list(inference.vocabulary.attributes), inference.id_column) == (["x"], "case_id")
    assert sum("case metadata" in finding.message for finding in inference.findings) == 3


@pytest.mark.parametrize(
    ("header", "cells", "unit", "expected"),
    [
        ("x", [time(8, 30), time(17, 15)], "h", [8.5, 17.25]),
        ("x", [timedelta(hours=26, minutes=30), timedelta(minutes=45)], "h", [26.5, 0.75]),
        ("x", ["08:30", "5:15 PM", "n/a"], "h", [8.5, 17.25, None]),
        ("开工时间", ["8:30", "9:15"], "h", [8.5, 9.25]),
        ("lap (min)", ["1:30", "2:15"], "min", [1.5, 2.25]),
    ],
)
def test_times_and_durations_are_numbers(header, cells, unit, expected):
    attribute, values, messages = infer_column(header, cells)
    assert (attribute.unit, values) == (unit, expected) and "times or durations" in messages


def test_distinct_times_are_no_ids_and_ratios_are_no_times():
    times = [f"{minutes // 60}:{minutes % 60:02}" for minutes in range(0, 7 * ROW_COUNT, 7)]
    assert infer_column("x", times)[0].unit == "h"
    assert infer_column("x", [*map(str, np.arange(50) / 2), "08:30"])[0].unit == ""
    assert infer_column("dilution", ["1:10", "1:20", "1:50"])[0].kind is Kind.CATEGORY
