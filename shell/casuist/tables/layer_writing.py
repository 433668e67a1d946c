"""Writing Shapefiles and GeoPackages, through the `gis` extra."""

import io
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from casuist.tables.cells import flatten_frame
from casuist.tables.headers import create_header
from casuist.tables.layers import get_wkb_types, load_pyogrio
from casuist.tables.table import Geometry
from casuist.tables.write_errors import check_disk_space

_TYPE_NAMES = {
    1: "Point",
    2: "LineString",
    3: "Polygon",
    4: "MultiPoint",
    5: "MultiLineString",
    6: "MultiPolygon",
    7: "GeometryCollection",
}
_TIMESTAMP = r"^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{1,3})?)(Z|[+-]\d\d:(?:00|15|30|45))?$"
_GDAL_UTC = 100
"""GDAL's code for a time zone is this plus the offset in quarter hours, or 0 if there is none."""


def write_geopackage(
    frame: pl.DataFrame, geometry: Geometry | None, temp_path: Path, path: Path
) -> None:
    """Write the layer to `temp_path`. `path` gives its name and the location of errors."""
    # SQLite does not tell names apart by case.
    lower = create_header([name.lower() for name in frame.columns]).names
    names = [name + unique[len(name) :] for name, unique in zip(frame.columns, lower, strict=True)]
    ids = create_header([*lower, "fid", "geom"]).names[-2:]
    columns, zone_codes = [], {}
    for name, column in zip(names, frame, strict=True):
        if timestamps := _split_timestamps(column):
            columns.append(timestamps[0])
            zone_codes[name] = timestamps[1]
        else:
            columns.append(flatten_frame(column.to_frame()).to_series())
    # In memory, because GDAL ignores a failed write when it closes a file.
    buffer = io.BytesIO()
    _write_layer(
        buffer,
        geometry,
        path,
        field_data=[_convert_to_array(column) for column in columns],
        fields=names,
        field_mask=[column.is_null().to_numpy() for column in columns],
        gdal_tz_offsets=zone_codes,
        layer=path.stem,
        driver="GPKG",
        layer_options={"FID": ids[0], "GEOMETRY_NAME": ids[1], "DATETIME_PRECISION": "MILLISECOND"},
    )
    temp_path.write_bytes(buffer.getbuffer())


def write_shapes(geometry: Geometry, directory: Path, path: Path) -> list[Path]:
    """Write into the empty `directory` the parts of the Shapefile `path`, and return them."""
    shp_path = directory / "layer.shp"
    try:
        _write_layer(shp_path, geometry, path, field_data=[], fields=[])
    finally:
        check_disk_space(shp_path)  # GDAL ignores some failed writes, and has no errno for others.
    return list(directory.iterdir())


def _write_layer(
    target: Path | io.BytesIO, geometry: Geometry | None, path: Path, **options: Any
) -> None:
    geometry_type = geometry and _infer_geometry_type(geometry)
    with load_pyogrio(path) as pyogrio, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "'crs' was not provided")  # The input had none.
        pyogrio.raw.write(
            target,
            geometry and geometry.shapes,
            geometry_type=geometry_type,
            crs=geometry and geometry.crs,
            promote_to_multi="Multi" in (geometry_type or ""),
            **options,
        )


def _infer_geometry_type(geometry: Geometry) -> str:
    """Return pyogrio's name of the layer type to which all shapes conform.

    The input's type may be too narrow: a Shapefile of polygons also holds multipolygons.
    """
    if not (wkb_types := get_wkb_types(geometry.shapes)):
        return geometry.kind
    codes, z_flags, m_flags = zip(*wkb_types, strict=True)
    names = {_TYPE_NAMES.get(code, "Unknown") for code in codes}
    name = max(names, key=len)
    if name == "Unknown" or not names <= {name, name.removeprefix("Multi")}:
        return "Unknown"
    if not any(m_flags):
        return f"{name} Z" if any(z_flags) else name
    if any(z_flags):
        return f"Measured 3D {name}"
    return "PointM" if name == "Point" else f"Measured {name}"


def _split_timestamps(column: pl.Series) -> tuple[pl.Series, NDArray[np.intp]] | None:
    """Return the local times and GDAL's zone codes, or None if `column` holds no timestamps."""
    if isinstance(column.dtype, pl.Datetime):
        if column.dtype.time_zone is None:
            return column.dt.cast_time_unit("ms"), np.zeros(len(column), np.intp)
        column = column.dt.strftime("%Y-%m-%dT%H:%M:%S%.3f%:z")
    if column.dtype != pl.String or not column.str.contains(_TIMESTAMP).all():
        return None
    texts, zones = column.str.extract_groups(_TIMESTAMP).struct.unnest().get_columns()
    local_times = texts.str.to_datetime("%Y-%m-%dT%H:%M:%S%.f", time_unit="ms", strict=False)
    if zones.is_null().all() or local_times.null_count() != column.null_count():
        return None
    return local_times, np.array([_get_zone_code(zone) for zone in zones], np.intp)


def _get_zone_code(zone: str | None) -> int:
    if zone is None or zone == "Z":
        return _GDAL_UTC if zone else 0
    return _GDAL_UTC + int(zone[:3]) * 4 + int(zone[0] + zone[4:]) // 15


def _convert_to_array(column: pl.Series) -> NDArray[Any]:
    if column.dtype.is_integer():
        return column.fill_null(0).cast(pl.Int64).to_numpy()
    if column.dtype.is_decimal():
        return column.cast(pl.Float64).to_numpy()
    return (column.fill_null(False) if column.dtype == pl.Boolean else column).to_numpy()
