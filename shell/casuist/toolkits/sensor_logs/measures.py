"""Computes the measures of each scan of one store. Rules compare them with the limits."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from casuist.frontend import _, append_remark, join_clauses
from casuist.toolkits.sensor_logs.baseline import Layout, compute_quantile, estimate_baseline
from casuist.toolkits.sensor_logs.grid_inference import infer_grid
from casuist.toolkits.sensor_logs.positions import Position
from casuist.toolkits.sensor_logs.settings import Settings
from casuist.vocabulary.columns import Floats, IndexArray, Mask

_MAX_SPOTS = 12
_MAX_NAMED_FAULTS = 3
_STUCK_PROBABILITY = 1e-7


def measure_scans(
    raw: Floats, days: Floats, positions: Sequence[Position], settings: Settings
) -> Iterator[dict[str, Any]]:
    """Yield the attributes of each row of `raw`, whose scans are at the ascending times `days`."""
    layout, titles = Layout.from_positions(positions), [p.format_title() for p in positions]
    readings = np.where((raw >= settings.min_reading) & (raw <= settings.max_reading), raw, np.nan)
    upper, lower = layout.list_vertical_pairs()
    layout = infer_grid(readings, layout)
    is_stuck = _find_stuck(readings, estimate_baseline(readings, layout), settings)
    readings[is_stuck] = np.nan
    baseline = estimate_baseline(readings, layout)
    excess = np.round(readings - baseline, 1)
    references = _find_reference_scans(days, settings.rise_days)
    rise = np.where((references >= 0)[:, None], readings - readings[references], np.nan)
    relative_rise = np.minimum(rise, excess - excess[references])
    median_rise, is_valid = compute_quantile(rise), ~np.isnan(readings)
    scans = np.arange(len(raw))[:, None]
    last_valid = np.maximum.accumulate(np.where(is_valid, scans, 0), axis=0)
    # A hot sensor that fails stays listed for `rise_days`, or at least for one scan.
    source = np.where(last_valid >= references[:, None], last_valid, scans)
    listed_excess = np.take_along_axis(excess, source, axis=0)
    # The baseline caps each step, so that one deviant sensor is not a gradient.
    steps = np.minimum(*(np.abs(a[:, upper] - a[:, lower]) for a in (readings, baseline)))
    for scan, values in enumerate(readings):
        row: dict[str, Any] = {
            "latest": scan == len(raw) - 1,
            "sensor_count": len(positions),
            "fault_count": int((~is_valid[scan]).sum()),
            "faults": _describe_faults(raw[scan], is_valid[scan], is_stuck[scan], titles),
        }
        if is_stuck[scan].any():
            row["stuck_temperature"] = raw[scan, is_stuck[scan]].max()
        if is_valid[scan].any():
            hottest = np.nanargmax(values)
            row["grain_temperature"] = values[is_valid[scan]].mean()
            row |= {"hottest_spot": values[hottest], "hottest_position": titles[hottest]}
        if references[scan] >= 0:
            row |= {"interval": days[scan] - days[references[scan]], "bulk_rise": median_rise[scan]}
        if not np.isnan(steps[scan]).all():
            pair = np.nanargmax(steps[scan])
            row["layer_step"] = abs(values[upper[pair]] - values[lower[pair]])
            row["step_position"] = titles[upper[pair]]
        sensors = np.flatnonzero(listed_excess[scan] >= settings.min_excess)
        sensors = sensors[np.argsort(-listed_excess[scan, sensors], kind="stable")][:_MAX_SPOTS]
        row["spots"] = [
            {
                "rank": rank + 1,
                "position": titles[sensor],
                "temperature": readings[source[scan, sensor], sensor],
                "excess": listed_excess[scan, sensor],
                "rise": np.round(relative_rise[scan, sensor], 1),
                "failed": not is_valid[scan, sensor],
                "peak": _is_peak(int(sensor), sensors[:rank], layout),
            }
            for rank, sensor in enumerate(sensors)
        ]
        yield row


def _find_reference_scans(days: Floats, window: float) -> IndexArray:
    """Return the earliest scan within `window` days, or else the previous one; -1 for the first."""
    # Half a day of tolerance, since weekly scans are not at the same hour.
    return np.minimum(np.searchsorted(days, days - window - 0.5), np.arange(len(days)) - 1)


def _find_stuck(readings: Floats, baseline: Floats, settings: Settings) -> Mask:
    """Return the runs of equal readings during which the peers drifted, or rarely repeated."""
    series, peer_series = readings.T.ravel(), baseline.T.ravel()
    is_start = np.append(True, series[1:] != series[:-1])
    is_start[:: len(readings)] = True
    starts = np.flatnonzero(is_start)
    lengths = np.diff(starts, append=len(series))
    drift = np.fmax.reduceat(peer_series, starts) - np.fmin.reduceat(peer_series, starts)
    repeat_counts = (~is_start).reshape(-1, len(readings)).sum(axis=1)
    # A high quantile, since sensors in the core repeat their values more often than the others.
    repeat_rate = (np.quantile(repeat_counts, 0.9) + 1) / len(readings)
    is_improbable = repeat_rate ** (lengths - 1.0) < _STUCK_PROBABILITY
    is_stuck = (lengths >= settings.stuck_scans) & ((drift >= settings.stuck_drift) | is_improbable)
    return np.repeat(is_stuck, lengths).reshape(-1, len(readings)).T


def _is_peak(sensor: int, warmer: IndexArray, layout: Layout) -> bool:
    """Return whether none of the sensors `warmer` is adjacent to `sensor`."""
    if not len(warmer):
        return True
    is_near = np.abs(layout.layers[warmer] - layout.layers[sensor]) <= 1
    if layout.rows.any() and layout.columns.any():
        for indices in (layout.rows, layout.columns):
            is_near &= np.abs(indices[warmer] - indices[sensor]) <= 1
    else:
        is_near &= layout.cables[warmer] == layout.cables[sensor]
    return not is_near.any()


def _describe_faults(
    raw: Floats, is_valid: Mask, is_stuck: Mask, titles: Sequence[str]
) -> str | None:
    sensors, texts = np.flatnonzero(~is_valid), []
    for sensor in sensors[np.argsort(~is_stuck[sensors], kind="stable")][:_MAX_NAMED_FAULTS]:
        remark = _("no reading") if np.isnan(raw[sensor]) else f"{raw[sensor]:g}"
        if is_stuck[sensor]:
            remark = _("stuck at {value}", value=remark)
        texts.append(append_remark(titles[sensor], remark))
    if len(sensors) > len(texts):
        texts.append(_("and {count} more sensors", count=len(sensors) - len(texts)))
    return join_clauses(texts) or None
