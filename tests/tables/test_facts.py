import json

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from casuist.diagnostics import CasuistError
from casuist.tables.evidence import NotationEvidence
from casuist.tables.facts import read_facts, to_frame
from casuist.tables.map_drafts import draft_map
from casuist.tables.map_files import read_map
from casuist.tables.sources import as_table, stream_table
from casuist.tables.table import Table
from casuist.tables.writing import write_table
from casuist.vocabulary.reading import ParseOptions, ValueParseError, read_value

CELLS = [None, "", "0.5", "1,234", "1.234", "0,5", "85", "-1", "400", "1e2", " 1", "inf", "nan"]
CELLS += ["50%", "15亩", "natural", "天然", "21", "none", "peat", "yes", "fire;wind", "2024-02-13"]
RECORDS = [
    {
        "area": 1.5,
        "origin": "植苗",
        "harm": ["wind", "fire"],
        "pits": [{"depth": 3}, {"depth": "1 m"}],
    },
    {"surveyed": "2024-02-13", "fenced": True, "harm": [], "pits": [], "soil": "peat"},
    {"aspect": 370, "remark": "=odd"},
]


def get_values(decoded, name):
    return [decoded.facts.columns[name].at(row) for row in range(decoded.facts.size)]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(CELLS), max_size=30), st.sampled_from([".", ",", None]))
def test_column_decoding_equals_cell_decoding(vocabulary, cells, mark):
    frame = pl.DataFrame(
        {name: pl.Series(cells, dtype=pl.String) for name in vocabulary.attributes}
    )
    table = Table(frame, notation=ParseOptions(mark), evidence=NotationEvidence(read_frames=list))
    decoded = read_facts(table, vocabulary, strict_columns=False)
    error_cells = {(f.column, row) for f in decoded.faults for row in f.rows.tolist()}
    refused = set()
    for name, attribute in vocabulary.attributes.items():
        expected = [None] * len(cells)
        for row, cell in enumerate(cells):
            try:
                expected[row] = read_value(attribute, cell, ParseOptions(mark))
            except ValueParseError:
                refused.add((name, row))
        assert get_values(decoded, name) == expected
    assert error_cells == refused


@pytest.mark.parametrize("copies", [1, 20])
def test_headers_and_native_types(vocabulary, copies):
    frame = pl.DataFrame(
        {
            "面积（亩）": ["45", "2 ha"] * copies,
            " Canopy  Closure": pl.Series([0.1, None] * copies, dtype=pl.Float32),
            "origin": [21, 10] * copies,
            "soil": pl.Series(["loam", "peat"] * copies, dtype=pl.Categorical),
            "aspect (after)": 1,
            "action": "thin",
        }
    )
    decoded = read_facts(as_table(frame), vocabulary)
    assert to_frame(decoded.facts, vocabulary).rows()[:2] == [
        (3, 0.1, "planted", "loam"),
        (2, None, "natural", "peat"),
    ]
    assert decoded.unmatched == ["aspect (after)", "action"]
    assert "aspect" in [attribute.name for attribute in decoded.absent]
    assert get_values(read_facts(as_table(frame), vocabulary, results=True), "action")[0] == "thin"


def test_truncated_dbf_names_match(vocabulary, tmp_path):
    write_table(
        pl.DataFrame({"林分起源类别": ["天然"], "canopy closure": [0.5]}), tmp_path / "t.dbf"
    )
    matched = read_facts(as_table(tmp_path / "t.dbf"), vocabulary).matched
    assert matched == {"origin": "林分起源类", "closure": "canopy clo"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y\n1,2\n", "expected area"),
        ("area,area\n1,2\n", "both match"),
        ("area (kg),x\n1,2\n", "cannot be converted"),
        ("closure,x\n" + "85,1\n" * 9, "looks like per cent"),
        ("origin,x\n" + "7,1\n" * 9, "codes of another list"),
    ],
)
def test_a_fault_of_the_whole_table_is_one_error(vocabulary, save_file, text, message):
    with pytest.raises(CasuistError, match=message) as error:
        read_facts(as_table(save_file(text)), vocabulary)
    assert len(error.value.problems) == 1


def test_the_more_exact_column_wins(vocabulary):
    assert get_values(read_facts(as_table([{"AREA": 1, "area": 2}]), vocabulary), "area") == [2]


def test_overlong_row_is_an_error_and_keeps_its_text(vocabulary, save_file):
    table = as_table(save_file("area,remark\n1,a\n2,5,b\n3,c\n"))
    decoded = read_facts(table, vocabulary)
    assert (get_values(decoded, "area"), table.frame.row(1)) == ([1, None, 3], ("2", "5,b"))
    assert [fault.rows.tolist() for fault in decoded.faults] == [[1]]


@pytest.mark.parametrize("extension", ["csv", "xlsx", "parquet", "jsonl"])
@pytest.mark.parametrize("copies", [1, 10])
def test_facts_read_back_from_their_frame(vocabulary, tmp_path, extension, copies):
    frame = to_frame(read_facts(as_table(RECORDS * copies), vocabulary).facts, vocabulary)
    assert frame["pits"].to_list()[:3] == [[{"depth": 3}, {"depth": 100}], [], None]
    write_table(frame, tmp_path / f"t.{extension}")
    again = read_facts(as_table(tmp_path / f"t.{extension}"), vocabulary)
    assert to_frame(again.facts, vocabulary).equals(frame)


def test_invalid_child_cell_invalidates_its_parent(vocabulary):
    cells = [[{"depth": 1}], json.dumps([{"depth": 2}, {"depth": -1}]), "[1"]
    faults = read_facts(as_table([{"样点": cell} for cell in cells]), vocabulary).faults
    assert {(f.column, *f.rows.tolist()) for f in faults} == {("样点.depth", 1), ("样点", 2)}


def test_children_on_a_sheet(vocabulary, save_workbook):
    main = [["id", "area"], ["a", 1], ["b", 2], ["c", 3]]
    pits = [["ID", "depth (m)"], ["c", 1], ["a", 2], ["c", 3]]
    batches = stream_table(save_workbook(样点=pits, main=main), 2, expected=["area"])
    children = [read_facts(batch, vocabulary).facts.children["pits"] for batch in batches]
    assert [np.diff(c.starts).tolist() for c in children] == [[1, 0], [2]]
    assert children[1].facts.columns["depth"].data.tolist() == [100, 300]
    with pytest.raises(CasuistError, match="xlsx:5: the key"):
        read_facts(as_table(save_workbook(main=main, pits=[*pits, ["z", 1]])), vocabulary)


MAP = """version: 1
no_value: [-9]
date_order: mdy
columns:
  MJ: {attribute: area, unit: 亩, scale: 0.1, no_value: 0}
  QY: {attribute: origin, codes: {1: 天然, 10: planted}}
  day: surveyed
  closure:
"""


@pytest.mark.parametrize("copies", [1, 10])
def test_a_map_translates_columns_codes_and_units(vocabulary, save_file, copies):
    rows = "450,01,01/02/2024,85\n0.0,10,-9,85\n-9,-9,,85\n" * copies
    table = as_table(save_file("mj,QY,day,closure\n" + rows))
    decoded = read_facts(
        table, vocabulary, column_map=read_map(save_file(MAP, "m.yaml"), vocabulary)
    )
    assert get_values(decoded, "area")[:3] == [3, None, None]
    assert get_values(decoded, "origin")[:3] == ["natural", "planted", None]
    assert get_values(decoded, "surveyed")[:2] == [19724, None]
    assert (decoded.unmatched, decoded.faults) == (["closure"], [])


def test_all_map_errors_are_located(vocabulary, save_file):
    text = MAP.replace("亩", "kg").replace("planted", "plantd").replace("surveyed", "survey")
    with pytest.raises(CasuistError) as error:
        read_map(save_file(text, "m.yaml"), vocabulary)
    assert [problem.place.line for problem in error.value.problems] == [5, 6, 7]
    with pytest.raises(CasuistError, match="newer Casuist"):
        read_map(save_file("version: 2\nnovelty: x", "m.yaml"), vocabulary)


def test_a_draft_loads_and_lists_what_did_not_read(vocabulary, save_file):
    table = as_table(save_file("closur,origin,a: b\n" + "85,7,x\n60,天然,y\n" * 5))
    draft = draft_map(table, vocabulary)
    completed = read_map(save_file(draft.replace("  7:", "  7: planted"), "m.yaml"), vocabulary)
    decoded = read_facts(table, vocabulary, column_map=completed)
    assert to_frame(decoded.facts, vocabulary).row(0) == (0.85, "planted")
    assert '# "a: b":' in draft


def test_ambiguous_point_among_decimal_commas_is_an_error(vocabulary, save_workbook):
    rows = [["area", "closure"], ["1.234,5", "0,85"], ["12.000", "0,5"], [18, "0,7"]]
    decoded = read_facts(as_table(save_workbook(stands=rows)), vocabulary)
    assert [decoded.facts.columns["area"].at(row) for row in (0, 2)] == [1234.5, 18]
    (fault,) = decoded.faults
    assert fault.rows.tolist() == [1] and "decimals or thousands" in fault.message
