"""Currencies, subtotals, unit captions and percentages, as statistical reports write them."""

import openpyxl
import polars as pl
import pytest

from casuist.tables.body import get_expected_spellings
from casuist.tables.facts import read_facts
from casuist.tables.inference import infer_vocabulary
from casuist.tables.mapping import ColumnMap, MappedColumn
from casuist.tables.sources import as_table, stream_table
from casuist.tables.writing import write_table
from casuist.vocabulary.attributes import Attribute, Kind, Value, Vocabulary


@pytest.mark.parametrize("unit", ["元/亩", "万元", "元", "USD", "€/ha", "$", "kEUR"])
def test_currency_in_a_header_is_the_unit(unit):
    table = as_table({f"cost({unit})": [5, 80, 80], "age(after)": [3, 9, 9], "y": list("aba")})
    attributes = infer_vocabulary(table, "y").vocabulary.attributes
    assert {name: a.unit for name, a in attributes.items()} == {"cost": unit, "age_after": ""}


@pytest.mark.parametrize(
    "label", ["东山小计", "总计（6块）", "东山 汇总", "East Hill subtotal", "Total (2 plots)"]
)
def test_qualified_total_is_dropped_and_reported(save_file, label):
    table = as_table(save_file(f"town,area,price\n综合计划区,2,100\n东山,3,100\n{label},5,\n"))
    assert table.frame["area"].to_list() == ["2", "3"]
    assert [notice.place.line for notice in table.notices] == [4]


def test_declared_value_is_no_subtotal(save_file):
    item = Attribute(name="item", kind=Kind.CATEGORY, values=(Value(name="资产总计"),))
    expected = get_expected_spellings(Vocabulary(attributes={"item": item}))
    table = as_table(save_file("item,area\n资产总计,2\n东山小计,2\n"), expected=expected)
    assert table.frame["item"].to_list() == ["资产总计"]


@pytest.mark.parametrize(
    ("caption", "header", "expected", "severities"),
    [
        ("单位：亩", "area", 2, ["note"]),
        ("调查表（单位：万元、亩）", "面积", 2, ["note"]),
        ("填报单位：农技站,,单位：亩", "area", 2, ["note"]),
        ("Unit: km2", "area", 3000, ["note"]),
        ("单位：亩", "area (ha)", 30, []),
        ("单位：农技站", "area", 30, []),
        ("Units: mu per day", "area", 30, []),
        ("单位：亩、公顷", "area", 30, ["warning"]),
    ],
)
def test_caption_gives_the_unit(save_file, vocabulary, caption, header, expected, severities):
    path = save_file(f"{caption}\n{header},closure,aspect\n30,0.5,90\n30,0.5,90\n")
    for table in stream_table(path, 1, expected=get_expected_spellings(vocabulary)):
        decoded = read_facts(table, vocabulary)
        assert [c.data[0] for c in decoded.facts.columns.values()] == [expected, 0.5, 90]
        assert [notice.severity for notice in decoded.notices] == severities


def test_cell_and_map_override_the_caption(save_workbook, vocabulary):
    table = as_table(save_workbook(plots=[["单位：亩"], ["area", "aspect"], [30, 5], ["30 ha", 5]]))
    assert read_facts(table, vocabulary).facts.columns["area"].data.tolist() == [2, 30]
    column_map = ColumnMap(columns={"area": MappedColumn(attribute="area", unit="km2")})
    facts = read_facts(table, vocabulary, column_map=column_map).facts
    assert facts.columns["area"].data.tolist() == [3000, 30]


def test_first_row_of_dashes_is_reported(save_file):
    table = as_table(save_file("area,price\n-,-\n3,100\n"))
    assert table.lines.tolist() == [3]
    assert [notice.place.line for notice in table.notices] == [2]


def test_percentages_are_written_as_formatted_numbers(tmp_path):
    texts, path = ["10%", "7.25%", "007%", "10% or so"], tmp_path / "out.xlsx"
    write_table(pl.DataFrame({"share": texts}), path)
    cells = openpyxl.load_workbook(path).active["A"][1:]
    assert [cell.value for cell in cells] == [0.1, 0.0725, *texts[2:]]
    assert [cell.number_format for cell in cells[:2]] == ["0.00%", "0.00%"]
    assert as_table(path).frame["share"].to_list() == texts
