"""Reading Shapefiles and GeoPackages, through the `gis` extra."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from casuist.diagnostics import Place, Problem, create_error
from casuist.i18n import _
from casuist.identifiers import fold, listing, suggest_name
from casuist.tables.dbase import read_dbase
from casuist.tables.sidecars import find_sidecar
from casuist.tables.table import Geometry, Request, Table

MAX_LINEAR_TYPE = 7
"""WKB type codes above this one are curves and surfaces."""


@contextmanager
def load_pyogrio(path: Path) -> Iterator[Any]:
    """Yield pyogrio, converting its import error and data errors to `CasuistError`."""
    try:
        import pyogrio.raw
    except ImportError:
        message = _("{format} files need the gis extra", format=path.suffix)
        raise create_error(message, Place(path), 'pip install "casuist[gis]"') from None
    try:
        yield pyogrio
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError) as error:
        raise create_error(_("the map layer cannot be used"), Place(path), str(error)) from None


def read_shapefile(path: Path, request: Request) -> Iterator[Table]:
    """Read shapes with GDAL, and attributes with `read_dbase`, which detects encodings better."""
    _check_signature(path, b"\0\0\x27\x0a")
    with load_pyogrio(path) as pyogrio, _collect_warnings(path) as notices:
        # By default GDAL drops all M values if the first shape has none.
        options = {"encoding": "latin-1", "ADJUST_GEOM_TYPE": "ALL_SHAPES"}
        feature_ids, geometry = _read_geometry(pyogrio, path, notices, **options)
    (table,) = read_dbase(find_sidecar(path, ".dbf"), request)
    if table.lines is None or not np.array_equal(table.lines, feature_ids + 1):
        raise create_error(_("the shapes and the DBF table differ in number"), Place(path))
    yield replace(table, path=path, geometry=geometry, notices=(*table.notices, *notices))


def read_geopackage(path: Path, request: Request) -> Iterator[Table]:
    """Read the layer `request.sheet`, or else the one with the most known columns."""
    from casuist.tables.geopackage_attributes import read_attributes

    _check_signature(path, b"SQLite format 3\0")
    with load_pyogrio(path) as pyogrio, _collect_warnings(path) as notices:
        names = [str(name) for name, _kind in pyogrio.list_layers(path)]
        layer = _select_layer(pyogrio, path, names, request)
        if request.sheet is None and len(names) > 1:
            message = _(
                "only the layer {layer} of {names} was read", layer=layer, names=listing(names)
            )
            notices.append(Problem(message, Place(path), _("choose one with --sheet"), "note"))
        metadata = pyogrio.read_info(path, layer)
        table = read_attributes(path, metadata, request)
        geometry = None
        if metadata["geometry_type"] is not None:
            feature_ids, geometry = _read_geometry(pyogrio, path, notices, layer=layer)
            # The attributes are sorted by feature id, which the rows of a view need not be.
            shapes = geometry.shapes[np.argsort(feature_ids, kind="stable")]
            geometry = replace(geometry, shapes=shapes)
    yield replace(table, geometry=geometry, notices=(*table.notices, *notices))


def get_wkb_types(shapes: NDArray[Any]) -> set[tuple[int, bool, bool]]:
    """Return each distinct (2D type code, has Z, has M) among the WKB `shapes`."""
    wkb_types = set()
    for header in {shape[:5] for shape in shapes if shape is not None}:
        code = int.from_bytes(header[1:], "little" if header[0] else "big")
        dimensions, base_type = divmod(code & 0xFFFF, 1000)
        wkb_types.add((base_type, dimensions in (1, 3) or code >= 1 << 31, dimensions >= 2))
    return wkb_types


def _read_geometry(
    pyogrio: Any, path: Path, notices: list[Problem], **options: str
) -> tuple[NDArray[np.intp], Geometry]:
    # Of pyogrio's two interfaces, only the Arrow stream keeps M values.
    with pyogrio.raw.open_arrow(path, columns=[], return_fids=True, **options) as (
        metadata,
        stream,
    ):
        feature_ids, wkb = pl.DataFrame(stream).get_columns()
    shapes = np.array(wkb.to_list(), object)
    if any(base_type > MAX_LINEAR_TYPE for base_type, _z, _m in get_wkb_types(shapes)):
        shapes = pyogrio.raw.read(path, columns=[], **options)[2]
        message = _("curved shapes are approximated by straight segments, without M values")
        notices.append(Problem(message, Place(path), severity="warning"))
    geometry = Geometry(shapes, metadata["geometry_type"], metadata["crs"])
    return feature_ids.to_numpy().astype(np.intp), geometry


@contextmanager
def _collect_warnings(path: Path) -> Iterator[list[Problem]]:
    """Yield a list to which GDAL's warnings are appended on exit."""
    notices: list[Problem] = []
    with warnings.catch_warnings(record=True) as records:
        warnings.simplefilter("always", RuntimeWarning)
        warnings.filterwarnings("ignore", r"Measured \(M\)")  # It concerns only the type's name.
        yield notices
    details = (str(record.message) for record in records if record.category is RuntimeWarning)
    message = _("the map layer has a defect")
    notices += (Problem(message, Place(path), text, "warning") for text in dict.fromkeys(details))


def _check_signature(path: Path, signature: bytes) -> None:
    """Reject other formats: GDAL detects by content, and some drivers open other files or URLs."""
    with path.open("rb") as file:
        if file.read(len(signature)) != signature:
            hint = _("this is not a {format} file", format=path.suffix)
            raise create_error(_("the map layer cannot be used"), Place(path), hint)


def _select_layer(pyogrio: Any, path: Path, names: list[str], request: Request) -> str:
    if request.sheet is not None:
        if request.sheet in names:
            return request.sheet
        message = _("there is no layer {layer}", layer=request.sheet)
        raise create_error(message, Place(path), suggest_name(request.sheet, names, names))
    scores = {
        name: sum(fold(f) in request.expected for f in pyogrio.read_info(path, name)["fields"])
        for name in names
    }
    best = [name for name in names if scores[name] == max(scores.values())]
    if len(best) != 1:
        message = _("several layers hold such a table: {names}", names=listing(best))
        raise create_error(message, Place(path), _("choose one with --sheet"))
    return best[0]
