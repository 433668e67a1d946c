"""Made-up temperature logs of a grain depot, with planted hot spots and faulty sensors.

`python -m samples.grain_logs log.csv` writes one. The model is heat conduction: the yearly wave of
the air enters through the surface and the walls, and is damped and delayed with depth. It shares
no code or limit with the rules that read these logs.
"""

import argparse
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

ROW_COUNT, COLUMN_COUNT, LAYER_COUNT = 6, 10, 5
CHINESE_HEADERS = {
    "bin": "仓号",
    "time": "检测时间",
    "row": "行",
    "column": "列",
    "layer": "层",
    "temperature": "粮温(℃)",
    "air": "气温",
    "headspace": "仓温",
}
_SHAPE = (ROW_COUNT, COLUMN_COUNT, LAYER_COUNT)
_ROWS, _COLUMNS, _LAYERS = np.indices(_SHAPE).reshape(3, -1)
_CABLE_SPACING, _LAYER_SPACING, _WALL_GAP = 4.5, 1.3, 0.5  # Metres.


@dataclass(frozen=True)
class DepotLog:
    readings: pl.DataFrame
    """The log in long form."""
    planted: pl.DataFrame
    """For each bin and time: the planted `heat` in °C, and the position of the spot's centre."""


def generate_log(
    seed: int,
    bin_count: int = 12,
    day_count: int = 120,
    start: date = date(2026, 5, 1),
    step_days: int = 1,
) -> DepotLog:
    """Return a log of 300 sensors in each bin. Every third bin has one hot spot."""
    random = np.random.default_rng(seed)
    offsets = np.arange(0, day_count, step_days)
    times = (np.datetime64(start) + offsets).astype("datetime64[ms]") + np.timedelta64(9, "h")
    season = np.exp(2j * np.pi * (start.timetuple().tm_yday + offsets - 205) / 365)
    mean, amplitude = random.uniform(11, 18), random.uniform(10, 15)
    weather = np.convolve(random.normal(0, 1.2, day_count + 4), np.ones(5), "valid")[offsets]
    air = mean + amplitude * season.real + weather
    readings, planted = [], []
    for index in range(bin_count):
        values = (
            mean + random.uniform(-2, 1) + amplitude * np.outer(season, _draw_response(random)).real
        )
        values += np.outer(weather, 0.2 * (_LAYERS == 0))
        centre, heat = int(random.integers(len(_ROWS))), np.zeros(len(offsets))
        if index % 3 == 0:
            heat = _draw_heat(random, offsets, day_count)
            values += np.outer(heat, _draw_spread(random, centre))
        values += random.normal(0, 0.25, len(_ROWS))  # Calibration errors.
        values = np.round(values + random.normal(0, random.uniform(0.1, 0.3), values.shape), 1)
        _add_faults(random, values, centre)
        scans = pl.DataFrame({"bin": f"{index + 1:02}", "time": times})
        position = {"row": _ROWS + 1, "column": _COLUMNS + 1, "layer": _LAYERS + 1}
        planted.append(
            scans.with_columns(heat=heat, **{n: pl.lit(a[centre]) for n, a in position.items()})
        )
        headspace = air + 2 + 2 * season.real
        frame = scans.with_columns(air=air.round(1), headspace=headspace.round(1))
        frame = frame.join(pl.DataFrame(position), how="cross", maintain_order="left_right")
        readings.append(frame.with_columns(temperature=pl.Series(values.ravel()).fill_nan(None)))
    return DepotLog(pl.concat(readings).select(list(CHINESE_HEADERS)), pl.concat(planted))


def _draw_response(random: np.random.Generator) -> NDArray[np.complex128]:
    """Return each sensor's complex gain for the yearly wave. Row 1 is at the sunny wall."""
    damping_depth, insulation = random.uniform(1.6, 2.4), random.uniform(0.5, 0.75)
    faces = [
        (1.1, 0.4 + _LAYERS * _LAYER_SPACING),
        (0.15, 0.4 + (LAYER_COUNT - 1 - _LAYERS) * _LAYER_SPACING),
        *(
            (insulation * exposure, _WALL_GAP + indices * _CABLE_SPACING)
            for exposure, indices in (
                (1.15, _ROWS),
                (0.85, ROW_COUNT - 1 - _ROWS),
                (1.0, _COLUMNS),
                (1.05, COLUMN_COUNT - 1 - _COLUMNS),
            )
        ),
    ]
    shielding = [1 - gain * np.exp(-(1 + 1j) * depth / damping_depth) for gain, depth in faces]
    response: NDArray[np.complex128] = 1 - np.prod(shielding, axis=0)
    return response


def _draw_heat(
    random: np.random.Generator, offsets: NDArray[np.int64], day_count: int
) -> NDArray[np.float64]:
    """Return a spot's heat over time: it grows to 6 to 20 °C, lasts, and is then turned out."""
    peak, growth_days = random.uniform(6, 20), random.uniform(5, 25)
    peak_day = random.uniform(0.3, 0.95) * day_count
    heat = peak * np.clip(1 + (offsets - peak_day) / growth_days, 0, 1) ** 2
    return np.where(offsets <= peak_day + random.uniform(7, 45), heat, 0)


def _draw_spread(random: np.random.Generator, centre: int) -> NDArray[np.float64]:
    squared_distances = _LAYER_SPACING**2 * (_LAYERS - _LAYERS[centre]) ** 2
    for indices in (_ROWS, _COLUMNS):
        squared_distances += _CABLE_SPACING**2 * (indices - indices[centre]) ** 2
    spread: NDArray[np.float64] = np.exp(-squared_distances / (2 * random.uniform(0.7, 3) ** 2))
    return spread


def _add_faults(random: np.random.Generator, values: NDArray[np.float64], centre: int) -> None:
    """Make up to five sensors other than `centre` dead or stuck, and drop single readings."""
    others = np.delete(np.arange(values.shape[1]), centre)
    for sensor in random.choice(others, random.integers(6), replace=False):
        onset = random.integers(len(values))
        values[onset:, sensor] = random.choice([-85, 999, 85, np.nan, *[values[onset, sensor]] * 3])
    values[:, others] = np.where(
        random.random((len(values), len(others))) < 2e-4, -85, values[:, others]
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--bins", type=int, default=12)
    parser.add_argument("--days", type=int, default=120)
    options = parser.parse_args()
    log = generate_log(options.seed, options.bins, options.days).readings
    log.rename(CHINESE_HEADERS).write_csv(options.output, datetime_format="%Y-%m-%d %H:%M")
