"""Shapefiles and GeoPackages keep their values and shapes, and are never left half replaced."""

import os
import shutil
import sqlite3
import struct
from contextlib import closing
from datetime import datetime

import numpy as np
import polars as pl
import pyogrio.raw
import pytest

from casuist.diagnostics import CasuistError
from casuist.tables.sources import as_table
from casuist.tables.writing import write_table

pytestmark = pytest.mark.filterwarnings("error")


def build_point(x):
    return struct.pack("<BIdd", 1, 1, x, 45)


def build_polygon(x):
    return struct.pack("<BIII8d", 1, 3, 1, 4, x, 0, x, 1, x + 1, 1, x, 0)


def write_layer(path, shapes, geometry_type="Point", crs="EPSG:4490", **columns):
    fields = [np.array(values) for values in columns.values()]
    shapes = np.array(shapes, object)
    pyogrio.raw.write(path, shapes, fields, list(columns), geometry_type=geometry_type, crs=crs)
    return path


def execute_sql(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


def create_geopackage(directory, column_type, sql_values):
    path = directory / "in.gpkg"
    pyogrio.raw.write(path, None, [np.array([0])], ["unused"], layer="stands")
    execute_sql(path, "DROP TABLE stands")
    execute_sql(path, f"CREATE TABLE stands (fid INTEGER PRIMARY KEY, value {column_type})")
    for value in sql_values:
        execute_sql(path, f"INSERT INTO stands (value) VALUES ({value})")
    return path


def convert_layer(source, output):
    table = as_table(source)
    write_table(table.frame, output, like=table)
    return output


@pytest.mark.parametrize(
    ("column_type", "sql_values", "expected"),
    [
        ("INTEGER", ["123456789012343041", "NULL"], [123456789012343041, None]),
        ("BOOLEAN", ["1", "0", "NULL"], [True, False, None]),
        ("DATETIME", ["'2024-01-02T08:30:00.250'"], [datetime(2024, 1, 2, 8, 30, 0, 250_000)]),
        (
            "DATETIME",
            ["'2024-01-02T07:00:00.000+08:00'", "'2024-01-02T07:00:00.000Z'", "NULL"],
            ["2024-01-02T07:00:00.000+08:00", "2024-01-02T07:00:00.000Z", None],
        ),
        ("DATETIME", ["'2024-01-02T07:00:00.000Z'"], ["2024-01-02T07:00:00.000Z"]),
        ("DATETIME", ["'2024-01-02T07:00:00.000-03:30'"], ["2024-01-02T07:00:00.000-03:30"]),
    ],
)
def test_geopackage_values_and_types_pass_through(tmp_path, column_type, sql_values, expected):
    source = create_geopackage(tmp_path, column_type, sql_values)
    assert as_table(source).frame["value"].to_list() == expected
    output = convert_layer(source, tmp_path / "out.gpkg")
    assert execute_sql(output, "SELECT * FROM out") == execute_sql(source, "SELECT * FROM stands")
    assert execute_sql(output, "PRAGMA table_info(out)")[1][2] == column_type


@pytest.mark.parametrize(
    ("column_type", "sql_values", "expected"),
    [("INTEGER", ["'abc'", "1.5", "2"], ["abc", "1.5", "2"]), ("DATE", ["'soon'"], ["soon"])],
)
def test_values_of_another_type_are_not_replaced(tmp_path, column_type, sql_values, expected):
    source = create_geopackage(tmp_path, column_type, sql_values)
    assert as_table(source).frame["value"].to_list() == expected


def test_a_named_primary_key_is_a_column(tmp_path):
    source = create_geopackage(tmp_path, "TEXT", ["'pine'"])
    execute_sql(source, "ALTER TABLE stands RENAME COLUMN fid TO stand_id")
    assert as_table(source).frame.to_dicts() == [{"stand_id": 1, "value": "pine"}]


def test_one_multipart_shape_makes_a_multipolygon_layer(tmp_path):
    multipart = struct.pack("<BII", 1, 6, 2) + build_polygon(2) + build_polygon(4)
    shapes = [build_polygon(0), multipart, None]
    source = write_layer(tmp_path / "in.shp", shapes, "Polygon", id=[1, 2, 3])
    output = convert_layer(source, tmp_path / "out.gpkg")
    metadata, _, written, _ = pyogrio.raw.read(output)
    assert metadata["geometry_type"] == "MultiPolygon"
    assert list(written) == [struct.pack("<BII", 1, 6, 1) + shapes[0], multipart, None]


@pytest.mark.parametrize("suffixes", [(".shp", ".gpkg"), (".gpkg", ".shp")])
@pytest.mark.parametrize(
    ("geometry_type", "shape"),
    [
        ("PointM", struct.pack("<BI3d", 1, 2001, 1, 2, 7.25)),
        ("Measured LineString", struct.pack("<BII6d", 1, 2002, 2, 1, 2, 0, 3, 4, 7.25)),
        ("Measured 3D Point", struct.pack("<BI4d", 1, 3001, 1, 2, 3, 7.25)),
        ("Point Z", struct.pack("<BI3d", 1, 1001, 1, 2, 7.25)),
    ],
    ids=["point-m", "line-m", "point-zm", "point-z"],
)
def test_z_and_m_values_pass_through(tmp_path, suffixes, geometry_type, shape):
    source = write_layer(tmp_path / f"in{suffixes[0]}", [shape], geometry_type, id=[1])
    output = convert_layer(source, tmp_path / f"out{suffixes[1]}")
    assert struct.pack("<d", 7.25) in output.read_bytes()
    table = as_table(output)
    assert (table.geometry.shapes.tolist(), table.notices) == ([shape], ())


def test_curves_are_reported(tmp_path):
    arc = struct.pack("<BII6d", 1, 8, 3, 0, 0, 1, 1, 2, 0)
    source = write_layer(tmp_path / "in.gpkg", [arc], "Unknown", id=[1])
    assert "approximated" in as_table(source).notices[0].message


def test_a_layer_without_projection_or_rows_is_converted(tmp_path):
    source = write_layer(tmp_path / "in.shp", [], id=np.array([], int))
    source.with_suffix(".prj").unlink()
    assert as_table(convert_layer(source, tmp_path / "out.gpkg")).frame.shape == (0, 1)


def test_a_deleted_record_takes_its_shape_along(tmp_path):
    source = write_layer(tmp_path / "in.shp", [*map(build_point, (1, 2, 3))], id=[1, 2, 3])
    content = bytearray(source.with_suffix(".dbf").read_bytes())
    header_size, record_size = struct.unpack_from("<HH", content, 8)
    content[header_size + record_size] = ord("*")
    source.with_suffix(".dbf").write_bytes(content)
    table = as_table(source)
    assert table.frame["id"].to_list() == [1, 3]
    assert table.geometry.shapes.tolist() == [build_point(1), build_point(3)]


@pytest.fixture
def replacement(tmp_path):
    """An existing Shapefile, and a table with as many rows that will replace it."""
    (tmp_path / "out").mkdir()
    output = write_layer(tmp_path / "out" / "a.shp", [build_point(1)], id=[1])
    return output, as_table(
        write_layer(tmp_path / "new.shp", [build_point(2)], crs="EPSG:4326", id=[2])
    )


def test_a_kill_between_renames_never_mixes_old_and_new_parts(tmp_path, replacement, monkeypatch):
    output, table = replacement
    snapshots, original_replace = [], os.replace

    def snapshot_and_replace(source, destination):
        snapshots.append(shutil.copytree(output.parent, tmp_path / str(len(snapshots))))
        original_replace(source, destination)

    monkeypatch.setattr(os, "replace", snapshot_and_replace)
    write_table(table.frame, output, like=table)
    monkeypatch.undo()
    states = set()
    for directory in [*snapshots, output.parent]:
        try:
            result = as_table(directory / "a.shp")
            states.add((result.frame.item(), result.geometry.shapes[0], result.geometry.crs))
        except CasuistError:
            write_table(table.frame, directory / "a.shp", like=table)  # A second run repairs it.
    assert states == {(1, build_point(1), "EPSG:4490"), (2, build_point(2), "EPSG:4326")}


@pytest.mark.parametrize("suffix", [".shp", ".dbf", ".prj"])
def test_a_failed_rename_restores_every_old_part(replacement, monkeypatch, suffix):
    output, table = replacement
    expected = {path: path.read_bytes() for path in output.parent.iterdir()}
    original_replace = os.replace

    def fail_once(source, destination):
        if destination == output.with_suffix(suffix):
            monkeypatch.setattr(os, "replace", original_replace)
            raise PermissionError
        original_replace(source, destination)

    monkeypatch.setattr(os, "replace", fail_once)
    with pytest.raises(CasuistError, match="locked"):
        write_table(table.frame, output, like=table)
    assert {path: path.read_bytes() for path in output.parent.iterdir()} == expected


def test_a_dbf_of_another_data_set_is_not_replaced(replacement):
    output, table = replacement
    with pytest.raises(CasuistError, match=r"attribute table of a\.shp"):
        write_table(table.frame, output.with_suffix(".dbf"))
    assert as_table(output).frame.item() == 1
    write_table(pl.DataFrame({"id": [3]}), output.with_name("b.dbf"))
    with pytest.raises(CasuistError, match=r"replace b\.dbf"):
        write_table(table.frame, output.with_name("b.shp"), like=table)


def test_upper_case_names_read_back(tmp_path, replacement):
    assert as_table(convert_layer(replacement[0], tmp_path / "B.SHP")).frame.item() == 1
