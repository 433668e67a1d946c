"""A map of the rows that have shapes, with a layer for each outcome."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
import polars as pl

from casuist.i18n import _
from casuist.reports.map_shapes import Outlines
from casuist.tables.table import Geometry
from casuist.vocabulary.columns import Floats, IndexArray, Mask

GRID = 4000
"""Grid cells along the longer side: one per pixel at the largest zoom."""
MAX_NAMED_SHAPES = 3000
"""Up to this count, each shape is a named SVG element. Above it, shapes are merged into paths."""
_SHAPES_PER_PATH = 500

# Okabe and Ito's colours, which most colour-blind readers can tell apart.
_COLOURS = ("#e69f00", "#0072b2", "#009e73", "#cc79a7", "#56b4e9", "#f0e442", "#d55e00")
_GREYS = ("#e3e6e8", "#c4cacf")
_UNDECIDED = "#4b4f54"
# 8 by 8 tiles. Their count is coprime with the number of colours.
_HATCHES = ("M0 8L8 0", "M0 4H8", "M0 0L8 8", "M4 0V8", "M0 4H8M4 0V8", "M0 0L8 8M0 8L8 0")
_DOTS = "M3 4H5"


@dataclass(frozen=True)
class Path:
    steps: str
    is_area: bool
    name: str = ""


@dataclass(frozen=True)
class Layer:
    title: str
    colour: str
    hatch: str
    paths: Sequence[Path]


@dataclass(frozen=True)
class Map:
    width: int
    height: int
    layers: Sequence[Layer]
    selected: Sequence[Path]
    shapeless: int
    is_crowded: bool


class MapBuilder:
    """Accumulates the geometries and outcomes of successive batches."""

    def __init__(self) -> None:
        self._geometries: list[Geometry] = []
        self._titles: list[pl.Series] = []

    def add_batch(self, geometry: Geometry, titles: Sequence[str], codes: IndexArray) -> None:
        self._geometries.append(geometry)
        self._titles.append(pl.Series(titles).gather(codes))

    def build_map(
        self,
        outcomes: Sequence[str],
        no_action: Collection[str],
        names: pl.Series,
        selected: Mask | None,
    ) -> Map | None:
        """Return the map, or None if no row has a shape. Outcomes in `no_action` are grey."""
        outlines = Outlines.from_wkb(shape for part in self._geometries for shape in part.shapes)
        if not len(outlines.points):
            return None
        grid = _project_to_grid(outlines.points, self._geometries[0].crs)
        runs = outlines.to_svg_paths(grid).group_by("row", "area", maintain_order=True)
        shapes = runs.agg(pl.col("path").str.join(""))
        rows = shapes["row"]
        shapes = shapes.with_columns(title=pl.concat(self._titles)[rows], name=names[rows])
        is_crowded = len(shapes) > MAX_NAMED_SHAPES
        layers, active, inactive = [], count(), count()
        for title in sorted(outcomes, key=lambda title: title not in no_action):
            if not title:
                style = _UNDECIDED, _HATCHES[-1]
            elif title in no_action:
                index = next(inactive) % len(_GREYS)
                style = _GREYS[index], _DOTS * index
            else:
                index = next(active)
                style = _COLOURS[index % len(_COLOURS)], _HATCHES[index % len(_HATCHES)]
            paths = _build_paths(shapes.filter(title=title), merged=is_crowded)
            layers.append(Layer(title or _("no decision"), *style, paths))
        selected_paths = (
            [] if selected is None else _build_paths(shapes.filter(selected[rows]), merged=True)
        )
        width, height = grid.max(axis=0).tolist()
        return Map(width, height, layers, selected_paths, len(names) - rows.n_unique(), is_crowded)


def _project_to_grid(points: Floats, crs: str | None) -> IndexArray:
    """Return grid coordinates with north at the top, scaling longitude by cos(latitude)."""
    low, high = points.min(axis=0), points.max(axis=0)
    offsets = np.column_stack([points[:, 0] - low[0], high[1] - points[:, 1]])
    if crs is not None and (np.maximum(-low, high) <= (180, 90)).all():
        offsets[:, 0] *= np.cos(np.radians((low[1] + high[1]) / 2))
    grid: IndexArray = np.rint(offsets * (GRID / (offsets.max() or 1))).astype(np.intp)
    return grid


def _build_paths(shapes: pl.DataFrame, *, merged: bool) -> list[Path]:
    if not merged:
        return [Path(*row) for row in shapes.select("path", "area", "name").rows()]
    # Browsers slow down with many elements, and also with one enormous path.
    parts = shapes.with_columns(part=pl.int_range(pl.len()) // _SHAPES_PER_PATH)
    joined = parts.group_by("area", "part", maintain_order=True).agg(pl.col("path").str.join(""))
    return [Path(*row) for row in joined.select("path", "area").rows()]
