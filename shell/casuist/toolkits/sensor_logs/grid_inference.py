"""Infers the rows and columns of cables that a log only numbers."""

from collections.abc import Iterator

import numpy as np

from casuist.toolkits.sensor_logs.baseline import MIN_GRID_SIDE, Layout, estimate_baseline
from casuist.vocabulary.columns import Floats, IndexArray

_MAX_SAMPLED_SCANS = 8
_LAYER_COUNTS = range(3, 9)
_MAX_RESIDUAL = 0.8
"""The RMS residual in °C up to which a grid is accepted."""
_RESIDUAL_CAP = 3.0
"""Limits the influence of hot spots and stuck sensors on the fit, in °C."""


def infer_grid(readings: Floats, layout: Layout) -> Layout:
    """Return the grid, numbered row by row, that fits `readings` best; `layout` if none fits."""
    if layout.rows.any() or layout.columns.any():
        return layout
    sample = readings[:: -(-len(readings) // _MAX_SAMPLED_SCANS)]
    best, best_residual = layout, _MAX_RESIDUAL
    for candidate in _list_grids(layout):
        residuals = np.abs(sample - estimate_baseline(sample, candidate))
        residuals = np.minimum(residuals[~np.isnan(residuals)], _RESIDUAL_CAP)
        if len(residuals) and (residual := np.sqrt(np.mean(residuals**2))) < best_residual:
            best, best_residual = candidate, residual
    return best


def _list_grids(layout: Layout) -> Iterator[Layout]:
    for cables, layers in _list_layerings(layout):
        cable_count = cables.max() + 1
        for width in range(MIN_GRID_SIDE, cable_count // MIN_GRID_SIDE + 1):
            if cable_count % width == 0:
                yield Layout(*np.divmod(cables, width), cables, layers)


def _list_layerings(layout: Layout) -> Iterator[tuple[IndexArray, IndexArray]]:
    """Yield cables and layers. Plain sensor numbers may run down each cable or along each layer."""
    yield layout.cables, layout.layers
    numbers = layout.cables
    for layer_count in () if layout.layers.any() else _LAYER_COUNTS:
        cable_count, remainder = divmod(len(numbers), layer_count)
        if not remainder:
            yield numbers // layer_count, numbers % layer_count
            yield numbers % cable_count, numbers // cable_count
