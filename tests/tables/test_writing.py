import struct
import sys
from datetime import date

import numpy as np
import openpyxl
import polars as pl
import pyogrio.raw
import pytest

from casuist.diagnostics import CasuistError
from casuist.tables import workbook_writing
from casuist.tables.cells import as_texts
from casuist.tables.sources import as_table, stream_table
from casuist.tables.writing import TableWriter, write_table

TEXTS = ["=1+1", "@x", "+a", "-5", "-", "<=50K", "'=x", "0111", '林,"地"', "<r>a&b</r>", None]
FRAME = pl.DataFrame(
    {
        "id": range(len(TEXTS)),
        "文字": TEXTS,
        "number": [-1.25, None, 3.0] + [0.1] * 8,
        "day": [date(2024, 2, 13), None] + [date(1999, 1, 1)] * 9,
        "flag": [True, None] + [False] * 9,
    }
)


def texts(frame):
    return [as_texts(column).to_list() for column in frame]


@pytest.mark.parametrize(
    "extension", ["csv", "tsv", "xlsx", "parquet", "json", "jsonl", "dbf", "gpkg"]
)
def test_a_file_written_in_batches_reads_back(tmp_path, extension):
    if extension == "gpkg" and sys.getfilesystemencoding() != "utf-8":
        pytest.xfail("GDAL takes every path for UTF-8")
    path = tmp_path / f"结果 [1].{extension}"
    with TableWriter(path) as writer:
        for batch in stream_table(FRAME, 4):
            writer.write(batch.frame, like=batch)
    frame = as_table(path).frame
    assert frame.columns == FRAME.columns
    assert frame["number"].cast(pl.Float64).equals(FRAME["number"])
    assert texts(frame.drop("number")) == texts(FRAME.drop("number"))
    assert not [file for file in tmp_path.iterdir() if file.name.startswith(".")]


@pytest.mark.parametrize("extension", ["csv", "xlsx", "parquet", "dbf", "gpkg"])
def test_no_rows(tmp_path, extension):
    write_table(FRAME.clear(), tmp_path / f"t.{extension}")
    (batch,) = stream_table(tmp_path / f"t.{extension}", 5)
    assert (batch.frame.columns, len(batch)) == (FRAME.columns, 0)


def test_spreadsheets_get_no_formulas(tmp_path):
    write_table(FRAME.select("id", pl.col("文字").alias("=h")), tmp_path / "t.csv")
    lines = (tmp_path / "t.csv").read_text("utf-8").splitlines()
    assert lines[:7] == ["\ufeffid,'=h", "0,'=1+1", "1,'@x", "2,'+a", "3,-5", "4,-", "5,<=50K"]
    write_table(FRAME, tmp_path / "t.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "t.xlsx").active
    assert (sheet["B2"].value, sheet["B2"].data_type, sheet["C2"].value) == ("=1+1", "s", -1.25)
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", "A1:E12")


def test_decimal_commas_are_not_mixed_with_points(save_file, tmp_path):
    table = as_table(save_file("a;b\n1,5;x\n"))
    write_table(table.frame.with_columns(c=0.25), tmp_path / "out.csv", like=table)
    assert (tmp_path / "out.csv").read_text("utf-8-sig") == "a;b;c\n1,5;x;0,25\n"


@pytest.mark.parametrize("extension", ["csv", "xlsx", "parquet"])
def test_a_failed_run_leaves_the_old_file(save_file, tmp_path, extension):
    path = save_file("old", f"t.{extension}")
    with pytest.raises(KeyboardInterrupt), TableWriter(path) as writer:
        writer.write(FRAME)
        raise KeyboardInterrupt
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_invalid_outputs_are_refused(save_file, tmp_path, monkeypatch):
    with pytest.raises(CasuistError, match="can be written"):
        TableWriter(tmp_path / "t.doc")
    with pytest.raises(CasuistError, match="overwrite the input"):
        TableWriter(save_file("a"), source=tmp_path / "." / "table.csv")
    with pytest.raises(CasuistError, match="overwrite the input"):
        TableWriter(save_file("", "map.dbf"), source=save_file("", "map.shp"))
    with pytest.raises(CasuistError, match="no such file"):
        write_table(FRAME, tmp_path / "nowhere" / "t.csv")
    with pytest.raises(CasuistError, match="no shapes"):
        write_table(FRAME, tmp_path / "t.shp")
    monkeypatch.setattr(workbook_writing, "MAX_ROWS", 5)
    with pytest.raises(CasuistError, match="Excel sheet holds"):
        write_table(FRAME, tmp_path / "t.xlsx")
    monkeypatch.setitem(sys.modules, "pyogrio.raw", None)
    with pytest.raises(CasuistError, match="gis extra"):
        TableWriter(tmp_path / "t.gpkg")


def test_long_dbf_text_continues_in_extra_fields(tmp_path):
    write_table(pl.DataFrame({"note": ["a" + "林" * 200]}), tmp_path / "t.dbf")
    assert "".join(as_table(tmp_path / "t.dbf").frame.row(0)) == "a" + "林" * 200


@pytest.mark.parametrize("source", ["shp", "gpkg"])
@pytest.mark.parametrize("target", ["shp", "gpkg"])
def test_shapes_and_projection_pass_through(tmp_path, source, target):
    shapes = np.array([struct.pack("<BIdd", 1, 1, 130 + i, 45) for i in range(3)], object)
    fields = [np.array(["天然", "植苗", None], object), np.array([1.5, 2, 3])]
    path, out = tmp_path / f"in.{source}", tmp_path / f"out.{target}"
    pyogrio.raw.write(
        path, shapes, fields, ["起源", "area"], geometry_type="Point", crs="EPSG:4490"
    )
    with TableWriter(out, source=path) as writer:
        for batch in stream_table(path, 2):
            writer.write(batch.frame.with_columns(decision=pl.lit("疏伐")), like=batch)
    about, _ids, written, columns = pyogrio.raw.read(out)
    assert (about["crs"], list(written)) == ("EPSG:4490", list(shapes))
    assert list(about["fields"]) == ["起源", "area", "decision"]
    assert [list(c) for c in columns] == [["天然", "植苗", None], [1.5, 2, 3], ["疏伐"] * 3]
