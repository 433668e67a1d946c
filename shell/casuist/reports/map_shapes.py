"""Converts well-known binary (WKB) geometries to point sequences and compact SVG paths."""

import struct
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from casuist.vocabulary.columns import Floats, IndexArray, Mask

_POINT, _LINE, _POLYGON, _LAST_COLLECTION = 1, 2, 3, 7
_HAS_Z, _HAS_M = 0x80000000, 0x40000000


@dataclass(frozen=True, eq=False)
class Outlines:
    """Concatenated parts of geometries: rings, lines and single points."""

    points: Floats
    lengths: IndexArray
    row_indices: IndexArray
    """The table row of each part."""
    closed: Mask

    @classmethod
    def from_wkb(cls, shapes: Iterable[bytes | None]) -> "Outlines":
        """Parse `shapes`, skipping missing, empty and curved geometries."""
        parts = [
            (points, row, closed)
            for row, shape in enumerate(shapes)
            if shape
            for points, closed in _WkbReader(shape).iter_parts()
            if len(points)
        ]
        points = np.concatenate([np.empty((0, 2)), *(part[0] for part in parts)])
        lengths = np.array([len(part[0]) for part in parts], np.intp)
        row_indices = np.array([part[1] for part in parts], np.intp)
        closed = np.array([part[2] for part in parts], np.bool_)
        # An empty point is written as NaN.
        invalid_parts = np.repeat(np.arange(len(parts)), lengths)[~np.isfinite(points).all(axis=1)]
        kept = np.bincount(invalid_parts, minlength=len(parts)) == 0
        return cls(points[np.repeat(kept, lengths)], lengths[kept], row_indices[kept], closed[kept])

    def to_svg_paths(self, grid: IndexArray) -> pl.DataFrame:
        """Return `row`, `area` (a flag) and `path` for each part, with coordinates from `grid`.

        Steps are relative integers and zero steps are dropped, so the map's resolution bounds the
        length of a path, however detailed the geometry is.
        """
        run = np.repeat(np.arange(len(self.lengths)), self.lengths)
        starts = np.cumsum(self.lengths) - self.lengths
        steps = np.diff(grid, axis=0, prepend=grid[:1])
        steps[starts] = 0
        steps[(starts + self.lengths - 1)[self.closed]] = 0  # "z" takes a ring's last step.
        is_nonzero = steps.any(axis=1)
        segments = pl.DataFrame(
            {"run": run[is_nonzero], "x": steps[is_nonzero, 0], "y": steps[is_nonzero, 1]}
        )
        by_run = segments.select("run", step=pl.format("{} {}", "x", "y")).group_by("run")
        segments = by_run.agg(pl.col("step").str.join(" "), count=pl.len())
        x, y = grid[starts, 0], grid[starts, 1]
        runs = pl.DataFrame({"row": self.row_indices, "closed": self.closed, "x": x, "y": y})
        runs = runs.with_columns(run=np.arange(len(starts)))
        runs = runs.join(segments, "run", "left", maintain_order="left")
        # Draw a polygon smaller than a grid cell as a dot, so that it stays visible.
        is_area = pl.col("closed") & (pl.col("count").fill_null(0) >= 2)
        steps_text = pl.col("step").fill_null("0 0").str.replace_all(" -", "-", literal=True)
        suffix = pl.when(is_area).then(pl.lit("z")).otherwise(pl.lit(""))
        return runs.select(
            "row", area=is_area, path=pl.format("M{} {}l{}{}", "x", "y", steps_text, suffix)
        )


class _WkbReader:
    def __init__(self, shape: bytes) -> None:
        self._shape, self._position, self._order = shape, 0, "<"

    def iter_parts(self) -> Iterator[tuple[Floats, bool]]:
        # A collection's members simply follow it, so no nesting has to be tracked.
        while self._position < len(self._shape):
            self._order = "<" if self._shape[self._position] else ">"
            self._position += 1
            code = self._read_uint32()
            extras, kind = divmod(code & 0xFFFF, 1000)
            dimensions = 2 + (extras + 1) // 2 + bool(code & _HAS_Z) + bool(code & _HAS_M)
            if kind > _LAST_COLLECTION:
                return
            count = 1 if kind == _POINT else self._read_uint32()
            if kind in (_POINT, _LINE):
                yield self._read_points(count, dimensions), False
            elif kind == _POLYGON:
                for _ring in range(count):
                    yield self._read_points(self._read_uint32(), dimensions), True

    def _read_uint32(self) -> int:
        self._position += 4
        return int(struct.unpack_from(f"{self._order}I", self._shape, self._position - 4)[0])

    def _read_points(self, count: int, dimensions: int) -> Floats:
        numbers = np.frombuffer(self._shape, f"{self._order}f8", count * dimensions, self._position)
        self._position += numbers.nbytes
        return numbers.reshape(count, dimensions)[:, :2]
