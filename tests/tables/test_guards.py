"""Input size limits, path checks and preservation of output files."""

import os
import zipfile
from pathlib import Path

import polars as pl
import pytest

from casuist.diagnostics import CasuistError, Place
from casuist.storage.files import decode_text, resolve_within
from casuist.tables import archives, sources
from casuist.tables.sources import as_table, stream_table
from casuist.tables.writing import write_table

FRAME = pl.DataFrame({"a": [1, 2], "b": [3, 4]})


@pytest.mark.parametrize("cell", [b"XFD999", b"B9999999"])
def test_oversized_cell_range_is_refused(save_workbook, tmp_path, cell):
    path, forged = save_workbook(one=[["a", "b"], [1, 2], [3, 4]]), tmp_path / "forged.xlsx"
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(forged, "w") as new:
        for name in old.namelist():
            content = old.read(name).replace(b'<c r="B3"', b'<c r="%b"' % cell)
            new.writestr(name, content)
    with pytest.raises(CasuistError, match="spans more than"):
        as_table(forged)


def test_oversized_zip_directory_is_refused(save_workbook, monkeypatch):
    monkeypatch.setattr(archives, "MAX_LIST_BYTES", 100)
    with pytest.raises(CasuistError, match="too many files"):
        as_table(save_workbook(one=[["a"], [1]]))


def test_parquet_is_measured_in_cells_unless_read_in_batches(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "MAX_WHOLE_CELLS", 3)
    FRAME.write_parquet(path := tmp_path / "a.parquet")
    assert len(list(stream_table(path, 1))) == 2
    with pytest.raises(CasuistError, match="more than 3 cells"):
        as_table(path)


@pytest.mark.parametrize("name", ["a.gpkg", "a.shp"])
def test_vrt_file_with_a_layer_extension_is_refused(save_file, name):
    layer = (
        f'<OGRVRTLayer name="table"><SrcDataSource>{save_file("a,b")}</SrcDataSource></OGRVRTLayer>'
    )
    with pytest.raises(CasuistError, match=r"this is not a \.\w+ file"):
        as_table(save_file(f"<OGRVRTDataSource>{layer}</OGRVRTDataSource>", name))


@pytest.mark.parametrize(
    "relative_path", ["../a.csv", "b\\..\\..\\a.csv", "/a.csv", "C:a.csv", "a\0.csv"]
)
def test_relative_path_cannot_escape_its_directory(tmp_path, relative_path):
    assert resolve_within(tmp_path, "b\\a.csv", Place(tmp_path)) == tmp_path / "b" / "a.csv"
    with pytest.raises(CasuistError, match="outside"):
        resolve_within(tmp_path, relative_path, Place(tmp_path))


@pytest.mark.skipif(os.name == "nt", reason="it has other permissions")
def test_a_replaced_file_stays_private_and_a_link_stays_a_link(save_file, tmp_path):
    (private := save_file("old")).chmod(0o600)
    (link := tmp_path / "link.csv").symlink_to(private)
    write_table(FRAME, link)
    assert link.is_symlink() and private.stat().st_mode & 0o777 == 0o600
    assert private.read_bytes() == b"\xef\xbb\xbfa,b\n1,3\n2,4\n"


@pytest.mark.parametrize("rows", [1, 20, 3000])
@pytest.mark.parametrize(("word", "encoding"), [("林种", "gbk"), ("densité", "cp1252")])
def test_encoding_is_detected_from_one_late_word(rows, word, encoding):
    text = "id,kind,height\n" + "1,natural,3.5\n" * rows + f"2,{word},4\n" + "3,planted,1\n" * rows
    assert decode_text(text.encode(encoding), Path()) == text
