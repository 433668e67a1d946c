import csv
import io
import json
import zipfile
from datetime import date

import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from casuist.diagnostics import CasuistError
from casuist.tables import archives, blocks, sources
from casuist.tables.sources import as_table, stream_table
from casuist.tables.table import Table

CLEAN = "小班,面积,起源\n01,1.5,天然\n02,2,植苗\n"
ROWS = [("01", "1.5", "天然"), ("02", "2", "植苗")]
FILE_VARIANTS = {
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "declared separator": "sep=;\n" + CLEAN.replace(",", ";"),
    "titles": "林场小班表,,\n单位：某林场,,日期：2024\n\n" + CLEAN,
    "blank rows": CLEAN.replace("\n", "\n\n,,\n"),
    "total and note": CLEAN + "合计,3.5,\n注：面积为公顷\n",
    "english total": CLEAN + "Total,3.5,\n",
    "header repeated": CLEAN.replace("02", "小班,面积,起源\n02"),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "trailing separators below": CLEAN.replace("然\n", "然,\n"),
    "dashes for units": CLEAN.replace("源\n", "源\n,-,\n"),
    "merged header": CLEAN.replace("小班,面积,起源", "小班,林分,\n,面积,起源"),
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
@pytest.mark.parametrize("variant", FILE_VARIANTS)
@pytest.mark.parametrize("expected", [(), ("面积", "起源")])
def test_file_variants_give_the_same_table(save_file, variant, encoding, expected):
    table = as_table(save_file(FILE_VARIANTS[variant], "林 [1].csv", encoding), expected=expected)
    assert (table.frame.columns, table.frame.rows()) == (["小班", "面积", "起源"], ROWS)


def test_rows_keep_the_numbers_of_the_file(save_file):
    table = as_table(save_file("Title\n\na,b\n1,2\n\n3,4\n"))
    assert [table.get_line(0), table.get_line(1), table.take(slice(1, 2)).get_line(0)] == [4, 6, 6]


def test_a_value_spelled_total_is_a_record(save_file):
    assert len(as_table(save_file("damage,area\npartial,5\nslight,3\ntotal,4\n"))) == 3


def test_repeated_and_unit_headers(save_file):
    table = as_table(save_file("a,a,h\n,,cm\nx,y,3\n"))
    assert (table.frame.columns, table.repeated) == (["a", "a_2", "h (cm)"], {"a_2": "a"})


def test_one_column_is_not_split_at_its_decimal_commas(save_file):
    assert as_table(save_file("area\n1,5\n2,5\n")).frame["area"].to_list() == ["1,5", "2,5"]


def test_stray_quotation_marks_are_text_but_an_open_one_is_refused(save_file):
    assert as_table(save_file('a,b\n1,5" x\n2,y\n')).frame["b"].to_list() == ['5" x', "y"]
    with pytest.raises(CasuistError, match=r"csv:3: a quotation mark"):
        as_table(save_file('a,b\n1,x\n2,"y\n3,z\n'))


@settings(max_examples=60)
@given(st.lists(st.text('ab,;"\n 林', max_size=6), max_size=20), st.integers(30, 90))
def test_batches_equal_what_the_csv_module_wrote(tmp_path_factory, cells, block):
    rows = [(str(number), cell) for number, cell in enumerate(["林地", "x", *cells])]
    text = io.StringIO()
    csv.writer(text).writerows([("id", "text"), *rows])
    path = tmp_path_factory.mktemp("batches") / "t.csv"
    path.write_bytes(text.getvalue().encode("utf-8-sig"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(blocks, "BLOCK_BYTES", block)
        batches = list(stream_table(path, 3, expected=["id", "text"]))
    assert [(a, b or "") for batch in batches for a, b in batch.frame.rows()] == rows
    assert [b.get_line(i) for b in batches for i in range(len(b))] == list(range(2, len(rows) + 2))


def test_later_batches_keep_the_notation_and_may_reveal_the_encoding(save_file, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 200)
    path = save_file("a;b\n1,5;x\n" + "2,500;x\n" * 100 + "3;天然林，人工林\n", encoding="gbk")
    *_, last = stream_table(path, 10)
    assert (last.notation.decimal, last.frame["b"][-1]) == (",", "天然林，人工林")


def test_json_lines_have_one_shape_in_all_batches(save_file, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 40)
    records = [{"a": 1}] * 20 + [{"a": "x", "b": [1]}]
    path = save_file("\n".join(map(json.dumps, records)), "t.jsonl")
    frame = pl.concat(batch.frame for batch in stream_table(path, 4))
    assert frame.rows() == as_table(path).frame.rows() == [("1", None)] * 20 + [("x", "[1]")]


def test_frames_and_records():
    frame = pd.DataFrame({"a": [1.5, None], "b": pd.Categorical(["x", None]), "c": [1, "y"]})
    records = [{"a": 1.5, "b": "x", "c": 1}, {"c": "y"}]
    expected = [(1.5, "x", "1"), (None, None, "y")]
    assert as_table(frame).frame.rows() == as_table(records).frame.rows() == expected
    assert len(as_table([{}])) == 1


def test_workbook_cells_lose_nothing(save_workbook):
    def edit_sheet(sheet):
        sheet["F3"].number_format = "0%"
        sheet.merge_cells("G3:G4")

    rows = [
        [None, "Survey"],
        [None, "code", "fine", "day", "mixed", "share", "block"],
        [None, "0111", 1.23456789012345, date(2020, 1, 2), 7, 0.57, "north"],
        [None, "12", 1e-12, None, "#DIV/0!", 3, None],
    ]
    table = as_table(save_workbook(edit_sheet, data=rows))
    assert table.frame.rows() == [
        ("0111", 1.23456789012345, date(2020, 1, 2), "7", "57%", "north"),
        ("12", 1e-12, None, "#DIV/0!", "3", "north"),
    ]
    assert table.get_line(0) == 3


def test_the_sheet_is_chosen_by_its_columns_and_a_tie_is_refused(save_workbook):
    data = [["area", "x"], [1, 2]]
    path = save_workbook(cover=[["About", "this"], ["a", "b"]], empty=[], data=data)
    assert as_table(path, expected=["area"]).frame.rows() == [(1, 2)]
    path = save_workbook(east=data, west=data)
    with pytest.raises(CasuistError, match="several sheets"):
        as_table(path, expected=["area"])
    assert len(as_table(path, sheet="West")) == 1


def test_a_real_foxpro_file_in_gbk(data):
    frame = as_table(data / "forest" / "linkou-design-audit.dbf").frame
    assert (frame.columns, frame.height) == (["设计编号", "审核信息", "是否打印"], 28)
    assert frame[0, 0].endswith("牡丹江林口朝阳")


@pytest.mark.parametrize(
    "extension", ["csv", "xlsx", "xls", "parquet", "jsonl", "json", "dbf", "shp", "gpkg", "doc"]
)
@pytest.mark.parametrize("content", [bytes(range(256)) * 3, b"PK\x03\x04broken"])
def test_broken_files_are_refused(save_file, extension, content):
    with pytest.raises(CasuistError, match=f"t.{extension}"):
        as_table(save_file(content, f"t.{extension}"))


def test_limits(save_file, save_workbook, monkeypatch):
    with pytest.raises(CasuistError, match="JSON"):
        as_table(save_file("[" * 100_000, "deep.jsonl"))
    with pytest.raises(CasuistError, match="5000 columns"):
        as_table(save_file("a," * 6000))
    with pytest.raises(CasuistError, match="spans more"):
        as_table(save_workbook(lambda sheet: sheet.cell(1_000_000, 16_000, 1), data=[["a"], [1]]))
    path = save_workbook(data=[["a"], [1]])
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings2.xml", " " * 2_000_000)
    monkeypatch.setattr(archives, "MAX_EXPANDED_BYTES", 1_000_000)
    with pytest.raises(CasuistError, match="unpacks"):
        as_table(path)


def test_a_plug_in_reads_a_further_format(save_file, monkeypatch):
    def reader(path, request):
        yield Table(pl.DataFrame({"word": path.read_text().split()}), path)

    monkeypatch.setattr(sources, "list_plugins", lambda group: {"words": None})
    monkeypatch.setattr(sources, "load_plugin", lambda group, name: reader)
    assert [len(batch) for batch in stream_table(save_file("a b c", "t.words"), 2)] == [2, 1]


@pytest.mark.parametrize(
    ("text", "header", "height"),
    [
        ("a,b\n1,2,3,4,5\n4,5\n6,7\n", ["a", "b"], 3),
        ("tags\na;b\nc\nd\n", ["tags"], 3),
        ("*,b\n1,2\n\x1a", ["*_2", "b"], 1),
        (",a\n0,1\n", ["column_1", "a"], 1),
    ],
)
def test_unusual_first_rows(save_file, text, header, height):
    table = as_table(save_file(text))
    assert (table.frame.columns, len(table)) == (header, height)
