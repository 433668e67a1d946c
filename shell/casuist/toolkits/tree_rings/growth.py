"""Computes radii, growth rates and a detrended index from ring widths."""

from collections.abc import Mapping
from enum import StrEnum

import numpy as np
import polars as pl

from casuist.frontend import _, create_error
from casuist.toolkits.tree_rings import STIFFNESS
from casuist.toolkits.tree_rings.populations import get_population_columns
from casuist.vocabulary.columns import Floats

MIN_RINGS = 10
"""A trend through fewer rings would follow the weather."""
_MIN_TREND = 0.05
"""A fraction of the mean width. A smaller divisor would give a tiny ring a huge index."""
_BIWEIGHT_CUTOFF = 9


class Divisor(StrEnum):
    """The radius that a ring's width is divided by; `mean` gives Pressler's rate."""

    INNER = "inner"
    OUTER = "outer"
    MEAN = "mean"


def compute_growth(
    rings: pl.DataFrame,
    *,
    offsets: Mapping[str, float] | None = None,
    radii: Mapping[str, float] | None = None,
    divisor: Divisor = Divisor.INNER,
    stiffness: float = STIFFNESS,
) -> pl.DataFrame:
    """Return `rings` with the radius, growth rate, basal area increment and index of each ring.

    A series has radii if `offsets` gives its distance from the pith to the first ring, or `radii`
    its radius under the bark at the last ring, in mm.
    """
    parts, keys = [], [*get_population_columns(rings), "series"]
    for series in rings.sort(*keys, "year").partition_by(keys):
        name = series["series"][0]
        indices = (series["year"] - series["year"][0]).to_numpy()
        widths = np.full(indices[-1] + 1, np.nan)
        widths[indices] = series["width_mm"].to_numpy()
        outer = _compute_radii(name, widths, (offsets or {}).get(name), (radii or {}).get(name))
        inner = (outer - widths).round(9)
        base = {Divisor.INNER: inner, Divisor.OUTER: outer, Divisor.MEAN: (inner + outer) / 2}
        columns = {
            "radius_mm": outer,
            "rate_pct": 100 * widths / np.where(base[divisor] > 0, base[divisor], np.nan),
            "basal_increment_mm2": np.pi * (outer**2 - inner**2),
            "index": widths / fit_trend(widths, stiffness),
        }
        derived = (
            pl.Series(n, array[indices].round(4), nan_to_null=True) for n, array in columns.items()
        )
        parts.append(series.with_columns(derived))
    return pl.concat(parts)


def fit_trend(widths: Floats, stiffness: float) -> Floats:
    """Return a curve with a 50 % response at a wavelength of `stiffness` years, or else NaN.

    It is Whittaker's smoother, the discrete form of the smoothing spline. Gaps carry no weight.
    """
    known = ~np.isnan(widths)
    if known.sum() < MIN_RINGS or not (mean := widths[known].mean()):
        return np.full(len(widths), np.nan)
    penalty = 1 / (2 - 2 * np.cos(2 * np.pi / stiffness)) ** 2
    curve = _smooth_series(np.nan_to_num(widths), known.astype(np.float64), penalty)
    return np.where(curve > _MIN_TREND * mean, curve, np.nan)


def build_chronology(growth_table: pl.DataFrame) -> pl.DataFrame:
    """Return each year's biweight mean of the indices, and its median growth rate.

    Each site and species has its own rows.
    """
    index, keys = pl.col("index"), [*get_population_columns(growth_table), "year"]
    deviation = index - index.median().over(keys)
    cutoff = _BIWEIGHT_CUTOFF * deviation.abs().median().over(keys) + 1e-6
    weight = (1 - (deviation / cutoff).clip(-1, 1) ** 2) ** 2
    return (
        growth_table.filter(index.is_not_null())
        .with_columns(weight=weight)
        .group_by(keys)
        .agg(
            growth_index=((index * pl.col("weight")).sum() / pl.col("weight").sum()).round(4),
            growth_rate=pl.col("rate_pct").median().round(4),
            series_count=pl.len(),
        )
        .sort(keys)
    )


def _compute_radii(name: str, widths: Floats, offset: float | None, radius: float | None) -> Floats:
    """Accumulate `widths` from `offset` or `radius`; NaN beyond an unmeasured ring."""
    if offset is not None or radius is None:
        return np.asarray((np.nan if offset is None else offset) + widths.cumsum())
    inner = (radius - widths[::-1].cumsum()[::-1]).round(9)
    if (inner < 0).any() or radius <= 0:
        message = _("the rings of series {series} add up to more than its radius", series=name)
        raise create_error(message, hint=_("check its diameter, or give its pith offset"))
    return np.append(inner[1:], radius)


def _smooth_series(values: Floats, weights: Floats, penalty: float) -> Floats:
    """Minimize the weighted squared error plus `penalty` times the squared second differences.

    The system is pentadiagonal, so elimination takes linear time.
    """
    rows = np.ones(len(values) - 2)
    diagonal = weights + penalty * np.convolve(rows, [1, 4, 1])
    arrays = diagonal, penalty * np.convolve(rows, [-2, -2]), penalty * rows, weights * values
    main, near, far, result = (np.pad(array, (0, 2)).tolist() for array in arrays)
    for row in range(len(values)):
        first, second = near[row] / main[row], far[row] / main[row]
        main[row + 1] -= first * near[row]
        near[row + 1] -= first * far[row]
        main[row + 2] -= second * far[row]
        result[row + 1] -= first * result[row]
        result[row + 2] -= second * result[row]
    for row in reversed(range(len(values))):
        later = near[row] * result[row + 1] + far[row] * result[row + 2]
        result[row] = (result[row] - later) / main[row]
    return np.array(result[:-2])
