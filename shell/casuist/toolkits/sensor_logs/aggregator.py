"""The `sensor-log` aggregator."""

from collections.abc import Iterable, Mapping

import numpy as np
import polars as pl
from pydantic import ValidationError

from casuist import CasuistError, Problem
from casuist.frontend import Vocabulary, _, current_language, listing
from casuist.plugin_api import DecodedTable
from casuist.tables.table import Table
from casuist.toolkits.sensor_logs.measures import measure_scans
from casuist.toolkits.sensor_logs.positions import Position, get_sort_key
from casuist.toolkits.sensor_logs.reading import (
    AMBIENT_ATTRIBUTES,
    INPUT_ATTRIBUTES,
    LogReader,
    find_sensor_columns,
)
from casuist.toolkits.sensor_logs.settings import Settings
from casuist.vocabulary.columns import IndexArray

_MAX_SENSORS = 5_000
_MAX_STORE_READINGS = 20_000_000
_SCAN_GAPS_SECONDS = (1800, 120, 0)
_SPOT = {
    "rank": pl.Int64,
    "position": pl.String,
    **dict.fromkeys(("temperature", "excess", "rise"), pl.Float64),
    **dict.fromkeys(("failed", "peak"), pl.Boolean),
}
_MEASURES = pl.Schema(
    {
        "latest": pl.Boolean(),
        "grain_temperature": pl.Float64(),
        "hottest_spot": pl.Float64(),
        "hottest_position": pl.String(),
        "bulk_rise": pl.Float64(),
        "interval": pl.Float64(),
        "layer_step": pl.Float64(),
        "step_position": pl.String(),
        "sensor_count": pl.Int64(),
        "fault_count": pl.Int64(),
        "faults": pl.String(),
        "stuck_temperature": pl.Float64(),
        "spots": pl.List(pl.Struct(_SPOT)),
    }
)


class SensorLog:
    """Reduces the readings of each store and scan to one row of measures."""

    def __init__(self, vocabulary: Vocabulary, settings: Mapping[str, object]) -> None:
        self._vocabulary = vocabulary
        self._terms = {**vocabulary.attributes, **vocabulary.tables}
        if names := [name for name in (*INPUT_ATTRIBUTES, *_MEASURES) if name not in self._terms]:
            message = _("the sensor log needs these attributes: {names}", names=listing(names))
            raise CasuistError(Problem(message))
        try:
            self._settings = Settings.model_validate(settings)
        except ValidationError as error:
            names = [str(entry["loc"][0]) for entry in error.errors()]
            message = _("invalid settings of the sensor log: {names}", names=listing(names))
            hint = _("choose from: {names}", names=listing(Settings.model_fields))
            raise CasuistError(Problem(message, hint=hint)) from None

    def accepts_table(self, decoded: DecodedTable) -> bool:
        has_readings = "reading" in decoded.matched or "readings" in decoded.matched
        return has_readings or bool(find_sensor_columns(decoded, self._settings))

    def aggregate_rows(self, batches: Iterable[tuple[Table, DecodedTable]]) -> Table:
        reader = LogReader(self._vocabulary, self._settings)
        log = reader.read_log(batches)
        if not (log["sensor"] >= 0).any():
            raise CasuistError(*reader.notices, Problem(_("the log has no readings"), reader.place))
        # Spellings that differ in case or leading zeros are one store, as for record keys.
        groups: dict[str, list[str]] = {}
        for name in sorted(log["store"].unique().cast(pl.String), key=get_sort_key):
            groups.setdefault(name.casefold().lstrip("0"), []).append(name)
        parts = log.partition_by("store", as_dict=True)
        has_time = log["seconds"].max() != 0
        del log
        stores = (pl.concat(parts.pop((name,)) for name in names) for names in groups.values())
        frame = pl.concat(
            self._aggregate_store(store, names[0], reader)
            for store, names in zip(stores, groups.values(), strict=True)
        )
        if not has_time:
            frame = frame.drop("checked_on", "time")
        lines = frame.drop_in_place("line").to_numpy().astype(np.intp)
        frame = frame.with_columns(pl.col(pl.Float64).fill_nan(None).round(1))
        if current_language() != "en":
            frame = frame.rename(lambda name: self._terms[name].title)
        path = reader.place.file if reader.place else None
        notices = {notice.message: notice for notice in reader.notices}
        return Table(frame, path, lines, tuple(notices.values()))

    def _aggregate_store(self, log: pl.DataFrame, store: str, reader: LogReader) -> pl.DataFrame:
        log = log.with_columns(scan=_number_scans(log))
        ambient = [name for name in AMBIENT_ATTRIBUTES if name in log.columns]
        scans = log.group_by("scan").agg(
            pl.col("seconds", "line").min(),
            *(self._filter_plausible(name).median().cast(pl.Float64) for name in ambient),
            has_readings=(pl.col("sensor") >= 0).any(),
        )
        scans = scans.filter("has_readings").sort("scan")
        log = log.filter(pl.col("sensor") >= 0)
        all_positions = list(reader.sensors)
        sensors = sorted(log["sensor"].unique(), key=lambda i: _get_position_key(all_positions[i]))
        if len(sensors) > _MAX_SENSORS or len(sensors) * len(scans) > _MAX_STORE_READINGS:
            message = _(
                "store {store} has {sensors} sensors and {scans} scans, which is too many",
                store=store,
                sensors=len(sensors),
                scans=len(scans),
            )
            raise CasuistError(Problem(message, reader.place))
        indices = np.zeros(len(all_positions), np.intp)
        indices[sensors] = np.arange(len(sensors))
        cells = np.searchsorted(scans["scan"], log["scan"]) * len(sensors) + indices[log["sensor"]]
        raw, values = np.full(len(scans) * len(sensors), np.nan), log["value"].to_numpy()
        np.fmax.at(raw, cells, values)
        if (is_conflict := raw[cells] > values).any():
            message = _(
                "store {store} has different readings for one sensor and time, as in row {row}; "
                "the highest is used",
                store=store,
                row=log["line"].filter(is_conflict).min(),
            )
            reader.notices.append(Problem(message, reader.place, severity="warning"))
        days, positions = scans["seconds"].to_numpy() / 86400, [all_positions[i] for i in sensors]
        rows = (
            measure_scans(raw.reshape(len(scans), -1), days, positions, self._settings)
            if sensors
            else ()
        )
        time = pl.from_epoch("seconds")
        return scans.select(
            "line",
            pl.repeat(store, pl.len()).alias("store"),
            time.dt.date().alias("checked_on"),
            time.dt.strftime("%H:%M").alias("time"),
            *ambient,
        ).hstack(pl.DataFrame(list(rows), _MEASURES))

    def _filter_plausible(self, name: str) -> pl.Expr:
        limits = self._settings.min_reading, self._settings.max_reading
        return pl.col(name).filter(pl.col(name).is_between(*limits))


def _number_scans(log: pl.DataFrame) -> IndexArray:
    """Return each reading's scan: the widest grouping of times in which no sensor repeats."""
    times, indices = np.unique(log["seconds"].to_numpy(), return_inverse=True)
    for gap in _SCAN_GAPS_SECONDS:
        scans = np.cumsum(np.diff(times, prepend=times[0]) > gap).astype(np.intp)
        if scans[-1] == len(times) - 1:
            break
        keys = log.select("sensor", "seconds", scan=scans[indices]).filter(pl.col("sensor") >= 0)
        if keys.n_unique(["sensor", "scan"]) == keys.n_unique(["sensor", "seconds"]):
            break
    return scans[indices]


def _get_position_key(position: Position) -> list[tuple[int, str]]:
    return [get_sort_key(coordinate) for coordinate in position]
