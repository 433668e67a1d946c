"""Estimates what each sensor should read, from its peers in the same layer and scan.

Every array of readings has a row for each scan and a column for each sensor, with NaN for faults.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from casuist.toolkits.sensor_logs.positions import Position, get_sort_key
from casuist.vocabulary.columns import Floats, IndexArray

_PEER_COUNT = 5
_MAX_SMALL_GROUP = 7
_MAX_COMPARED_SCANS = 48
MIN_GRID_SIDE = 4
_MIN_RING_SIZE = 4
_SIDE_QUANTILE = 0.3
"""Below the median, so that a hot spot on half of a short wall is not taken for a warm wall."""


@dataclass(frozen=True, eq=False)
class Layout:
    """The zero-based indices of each sensor. `rows` and `columns` are 0 where there is no grid."""

    rows: IndexArray
    columns: IndexArray
    cables: IndexArray
    layers: IndexArray

    @classmethod
    def from_positions(cls, positions: Sequence[Position]) -> Self:
        rows, columns, cables, layers = (
            _rank_coordinates([position[axis] for position in positions]) for axis in range(4)
        )
        cables = np.unique(np.stack([rows, columns, cables]), axis=1, return_inverse=True)[1]
        return cls(rows, columns, cables.ravel(), layers)

    @property
    def is_grid(self) -> bool:
        """Whether the cables fill a rectangle that is large enough to have walls and a core."""
        height, width = self.rows.max() + 1, self.columns.max() + 1
        is_filled = self.cables.max() + 1 >= 0.9 * height * width
        return bool(min(height, width) >= MIN_GRID_SIDE and is_filled)

    def list_vertical_pairs(self) -> tuple[IndexArray, IndexArray]:
        """Return the sensors that are next to each other on one cable."""
        order = np.lexsort((self.layers, self.cables))
        is_pair = (np.diff(self.cables[order]) == 0) & (np.diff(self.layers[order]) == 1)
        return order[:-1][is_pair], order[1:][is_pair]


def compute_quantile(values: Floats, quantile: float = 0.5) -> Floats:
    """Return `np.nanquantile` over the last axis, without its loop over slices."""
    ordered = np.sort(values, axis=-1)
    index = np.maximum((~np.isnan(values)).sum(axis=-1, keepdims=True) - 1, 0) * quantile
    low, high = (
        np.take_along_axis(ordered, rounded.astype(np.intp), axis=-1)
        for rounded in (np.floor(index), np.ceil(index))
    )
    result: Floats = (low + (high - low) * (index % 1))[..., 0]
    return result


def estimate_baseline(readings: Floats, layout: Layout) -> Floats:
    """Return the expected value of every reading, or NaN where no peer has a reading."""
    baseline = np.full_like(readings, np.nan)
    for layer in np.unique(layout.layers):
        sensors = np.flatnonzero(layout.layers == layer)
        if layout.is_grid:
            baseline[:, sensors] = _estimate_from_grid(readings[:, sensors], layout, sensors)
        if len(sensors) > 1 and (is_missing := np.isnan(baseline[:, sensors])).any():
            estimate = _estimate_from_history(readings[:, sensors])
            baseline[:, sensors] = np.where(is_missing, estimate, baseline[:, sensors])
    return baseline


def _estimate_from_grid(readings: Floats, layout: Layout, sensors: IndexArray) -> Floats:
    """Return the median at the same distance from the walls, plus the offset of each wall."""
    rows, columns = layout.rows[sensors], layout.columns[sensors]
    distances = np.stack([rows, layout.rows.max() - rows, columns, layout.columns.max() - columns])
    rings, is_corner = distances.min(axis=0), (distances == 0).sum(axis=0) > 1
    while rings.max() > 1 and (rings == rings.max()).sum() < _MIN_RING_SIZE:
        rings = np.minimum(rings, rings.max() - 1)
    offsets = np.zeros_like(readings)
    for is_on_wall in distances == 0:
        if (is_side := is_on_wall & ~is_corner).any():
            side = compute_quantile(readings[:, is_side], _SIDE_QUANTILE)
            offset = side - compute_quantile(readings[:, (rings == 0) & ~is_corner], _SIDE_QUANTILE)
            offsets[:, is_on_wall] += np.nan_to_num(offset)[:, None]
    groups, levelled = np.where(is_corner, -1, rings), readings - offsets
    baseline = np.empty_like(readings)
    for group in np.unique(groups):
        members = np.flatnonzero(groups == group)
        if (
            1 < len(members) <= _MAX_SMALL_GROUP
        ):  # In a small group, a sensor would bias its own median.
            peers = np.array([np.delete(members, index) for index in range(len(members))])
            baseline[:, members] = compute_quantile(levelled[:, peers])
        else:
            baseline[:, members] = compute_quantile(levelled[:, members])[:, None]
    return baseline + offsets


def _estimate_from_history(readings: Floats) -> Floats:
    """Return the median of the sensors whose readings are nearest over the whole log (k-NN)."""
    sample = readings[:: -(-len(readings) // _MAX_COMPARED_SCANS)].T
    distances = np.stack([compute_quantile(np.abs(sample - series), 0.6) for series in sample])
    distances = np.nan_to_num(distances, nan=np.finfo(float).max)
    np.fill_diagonal(distances, np.inf)
    peer_count = min(_PEER_COUNT, max(len(sample) // 4, 3), len(sample) - 1)
    peers = distances.argsort(axis=1, kind="stable")[:, :peer_count]
    return compute_quantile(readings[:, peers])


def _rank_coordinates(coordinates: Sequence[str]) -> IndexArray:
    ranks = {text: rank for rank, text in enumerate(sorted(set(coordinates), key=get_sort_key))}
    return np.array([ranks[text] for text in coordinates], np.intp)
