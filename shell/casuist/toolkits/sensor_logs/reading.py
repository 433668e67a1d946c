"""Converts a log in long, wide or packed form to one frame with a row for each reading."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from casuist import CasuistError, Place, Problem
from casuist.frontend import Vocabulary, _, listing
from casuist.plugin_api import (
    DecodedTable,
    ValueParseError,
    as_texts,
    comparable,
    convert,
    infer_date_order,
    parse_date,
    split_unit,
)
from casuist.tables.table import Table
from casuist.toolkits.sensor_logs.positions import Position, create_position, parse_sensor_name
from casuist.toolkits.sensor_logs.settings import Settings

AMBIENT_ATTRIBUTES = ("air_temperature", "store_temperature")
_POSITION_ATTRIBUTES = {
    "row": "sensor_row",
    "column": "sensor_column",
    "cable": "cable",
    "layer": "layer",
    "name": "sensor",
}
INPUT_ATTRIBUTES = (
    *("store", "checked_on", "time", "reading", "readings"),
    *_POSITION_ATTRIBUTES.values(),
    *AMBIENT_ATTRIBUTES,
)
_MIN_SENSOR_COLUMNS = 3
_CLOCK = r"(?:T|\s|^)?(\d{1,2})[:：时](\d\d)(?:[:：分](\d\d))?"
_SEPARATOR = "\x1f"


def find_sensor_columns(decoded: DecodedTable, settings: Settings) -> dict[str, Position]:
    """Return the position of each header that names a sensor; empty unless the log is wide."""
    positions = {
        header: position
        for header in decoded.unmatched
        if not header.startswith("column_")
        and (
            position := parse_sensor_name(header, settings.axis_order)
            or parse_sensor_name(split_unit(header)[0], settings.axis_order)
        )
    }
    return positions if len(positions) >= _MIN_SENSOR_COLUMNS else {}


@dataclass
class LogReader:
    """Collects the batches of a log. A reading's `sensor` is an index into `sensors`."""

    vocabulary: Vocabulary
    settings: Settings
    sensors: dict[Position, int] = field(default_factory=dict)
    notices: list[Problem] = field(default_factory=list)
    place: Place | None = None
    _sensor_by_key: dict[str, int] = field(default_factory=dict)

    def read_log(self, batches: Iterable[tuple[Table, DecodedTable]]) -> pl.DataFrame:
        """Return `store`, `seconds`, `line`, `sensor`, `value` and the ambient temperatures."""
        frames, used_headers = [], set[str]()
        for table, decoded in batches:
            self.notices += [*table.notices, *decoded.notices]
            self.place = table.get_place()
            if not len(table):
                continue
            frame = self._read_shared_columns(table, decoded)
            if columns := find_sensor_columns(decoded, self.settings):
                used_headers.update(columns)
                frames.append(self._read_wide(frame, table, columns))
            elif "readings" in decoded.matched:
                frames.append(self._read_packed(frame, table, decoded))
            else:
                frames.append(self._read_long(frame, table, decoded))
        if not frames:
            raise CasuistError(Problem(_("the log has no readings"), self.place))
        # Decoding takes the non-ASCII name of a sensor for a garbled header.
        names = [header for header in used_headers if not header.isascii()]
        self.notices = [n for n in self.notices if not any(name in n.message for name in names)]
        if unused := [header for header in decoded.unmatched if header not in used_headers]:
            message = _("columns of the log that were not used: {names}", names=listing(unused))
            self.notices.append(Problem(message, table.get_place(), severity="note"))
        log = pl.concat(frames, how="diagonal")
        has_time = "time" in decoded.matched or "checked_on" in decoded.matched
        log = log.with_columns(
            seconds=_parse_times(log, table) if has_time else pl.lit(0, pl.Int64)
        )
        return self._drop_unidentified(log, table)

    def _read_shared_columns(self, table: Table, decoded: DecodedTable) -> pl.DataFrame:
        frame = pl.DataFrame({"line": table.get_lines().astype(np.uint32)})
        columns = decoded.facts.columns
        default_store = table.path.stem if table.path else "1"
        store = _get_texts(table, decoded, "store") if "store" in columns else pl.lit(default_store)
        texts = [_get_texts(table, decoded, n) for n in ("checked_on", "time") if n in columns]
        time = pl.concat_str(texts, separator=" ", ignore_nulls=True) if texts else pl.lit("")
        day = columns["checked_on"].data if "checked_on" in columns else np.full(len(table), np.nan)
        return frame.with_columns(
            *(
                pl.Series(name, columns[name].data, pl.Float32, nan_to_null=True)
                for name in AMBIENT_ATTRIBUTES
                if name in columns
            ),
            store=store.cast(pl.Categorical),
            time=time.cast(pl.Categorical),
            day=pl.Series(day, dtype=pl.Float32, nan_to_null=True),
        )

    def _read_wide(
        self, frame: pl.DataFrame, table: Table, columns: dict[str, Position]
    ) -> pl.DataFrame:
        cells = pl.concat([as_texts(table.frame[header]).alias("") for header in columns])
        values = _parse_numbers(cells).to_numpy(writable=True).reshape(len(columns), -1)
        for index, header in enumerate(columns):
            if (unit := split_unit(header)[1]) and comparable(unit, "°C"):
                values[index] = convert(values[index], unit, "°C")
        if table.overlong is not None:
            values[:, table.overlong] = np.nan
        sensors = np.repeat([self._add_sensor(p) for p in columns.values()], len(table))
        readings = frame[np.tile(np.arange(len(table)), len(columns))].with_columns(
            sensor=pl.Series(sensors, dtype=pl.Int32),
            value=pl.Series(values.ravel()).fill_nan(None),
        )
        # A blank cell may be a sensor that this store does not have.
        return readings.filter(cells.str.strip_chars().fill_null("") != "")

    def _read_packed(
        self, frame: pl.DataFrame, table: Table, decoded: DecodedTable
    ) -> pl.DataFrame:
        cells = _get_texts(table, decoded, "readings").fill_null("").str.strip_chars("[]{}|;, ")
        cells = cells.str.replace_all(r"\s*[|;，；、]\s*|\s*,\s*|\s+", _SEPARATOR).str.split(
            _SEPARATOR
        )
        indices = pl.int_ranges(pl.col("value").list.len(), dtype=pl.Int32)
        readings = frame.with_columns(value=cells).with_columns(sensor=indices)
        readings = readings.explode("value", "sensor")
        for number in range(1, int(cells.list.len().to_numpy().max(initial=0)) + 1):
            self._add_sensor(Position(cable=str(number), name=_("sensor {index}", index=number)))
        return readings.with_columns(value=_parse_numbers(readings["value"]))

    def _read_long(self, frame: pl.DataFrame, table: Table, decoded: DecodedTable) -> pl.DataFrame:
        axes = {a: name for a, name in _POSITION_ATTRIBUTES.items() if name in decoded.matched}
        if not axes.keys() - {"layer"}:
            names = listing(
                self.vocabulary.attributes[n].title for n in _POSITION_ATTRIBUTES.values()
            )
            hint = _("expected {names}; rename the columns, or use --map", names=names)
            message = _("no column says which sensor a reading is from")
            raise CasuistError(Problem(message, table.get_place(), hint))
        texts = (_get_texts(table, decoded, name).fill_null("") for name in axes.values())
        keys = pl.select(pl.concat_str(texts, separator=_SEPARATOR)).to_series()
        for key in keys.unique():
            if key not in self._sensor_by_key:
                self._sensor_by_key[key] = self._find_sensor(list(axes), key.split(_SEPARATOR))
        values = pl.Series(decoded.facts.columns["reading"].data, nan_to_null=True)
        sensors = keys.replace_strict(self._sensor_by_key, return_dtype=pl.Int32)
        frame = frame.with_columns(sensor=sensors, value=values)
        return frame.with_columns(
            pl.when(pl.col("sensor") == -2 - index)
            .then(pl.col("value").cast(pl.Float32))
            .otherwise(pl.col(name) if name in frame.columns else None)
            .alias(name)
            for index, name in enumerate(AMBIENT_ATTRIBUTES)
        )

    def _find_sensor(self, axes: Sequence[str], cells: Sequence[str]) -> int:
        """Return a sensor's index; -2 or -3 for an ambient temperature; -1 for blank `cells`."""
        for cell in filter(None, cells):
            if (term := self.vocabulary.names.get(cell)) and term.name in AMBIENT_ATTRIBUTES:
                return -2 - AMBIENT_ATTRIBUTES.index(term.name)
        if not any(cells):
            return -1
        by_axis = dict(zip(axes, cells, strict=False))
        return self._add_sensor(create_position(by_axis, self.settings.axis_order))

    def _add_sensor(self, position: Position) -> int:
        return self.sensors.setdefault(position, len(self.sensors))

    def _drop_unidentified(self, log: pl.DataFrame, table: Table) -> pl.DataFrame:
        is_identified = (
            pl.col("seconds").is_not_null()
            & pl.col("store").is_not_null()
            & (pl.col("sensor") != -1)
        )
        lines = log.select(pl.col("line").filter(~is_identified).unique().sort()).to_series()
        if len(lines):
            message = _(
                "{count} rows were left out, since their store, time or sensor cannot be read: "
                "rows {rows}",
                count=len(lines),
                rows=listing(map(str, lines.head(100))),
            )
            self.notices.append(Problem(message, table.get_place(), severity="warning"))
            log = log.filter(is_identified)
        return log.drop("time", "day")


def _get_texts(table: Table, decoded: DecodedTable, name: str) -> pl.Series:
    return as_texts(table.frame[decoded.matched[name]]).str.strip_chars().replace("", None)


def _parse_numbers(cells: pl.Series) -> pl.Series:
    """Return `cells` as numbers, with null for a text such as "ERR"."""
    numbers = cells.cast(pl.Float64, strict=False)
    if len(indices := (numbers.is_null() & cells.is_not_null()).arg_true()):
        texts = cells.gather(indices).str.normalize("NFKC").str.strip_chars(" °C度")
        texts = texts.str.replace(",", ".").str.replace("−", "-")
        numbers.scatter(indices, texts.cast(pl.Float64, strict=False))
    return numbers


def _parse_times(log: pl.DataFrame, table: Table) -> pl.Series:
    """Return the seconds since 1970 of each row of `log`, with null for an unreadable time."""
    times = log.select("time", "day").unique()
    texts = times["time"].cast(pl.String)
    texts = texts.str.replace(r"^(\d{8})[ T]?(\d\d)(\d\d)(\d\d)?$", "$1 $2:$3")
    dates = texts.str.replace(f"(上午|下午)? ?{_CLOCK}.*", "").str.strip_chars()
    distinct = dates.filter(times["day"].is_null()).drop_nulls().unique().sort().to_list()
    order, days, errors = infer_date_order(distinct), {}, []
    for text in distinct:
        try:
            days[text] = float(np.datetime64(parse_date(text, order), "D").astype(int))
        except ValueParseError as error:
            errors.append(error)
    if errors and not days and times["day"].is_null().all():
        raise CasuistError(Problem(errors[0].message, table.get_place(), errors[0].hint))
    hour, minute, second = (
        texts.str.extract(_CLOCK, group).cast(pl.Float64, strict=False).fill_null(0)
        for group in (1, 2, 3)
    )
    hour = hour.zip_with(~texts.str.contains("(?i)[ap]m|[上下]午"), hour % 12)
    hour += texts.str.contains("(?i)pm|下午").cast(pl.Float64) * 12
    day = dates.replace_strict(days, default=None, return_dtype=pl.Float64)
    seconds = times["day"].cast(pl.Float64).fill_null(day) * 86400
    seconds += hour * 3600 + minute * 60 + second
    joined = log.select("time", "day").join(
        times.with_columns(seconds=seconds.cast(pl.Int64)),
        ["time", "day"],
        "left",
        nulls_equal=True,
        maintain_order="left",
    )
    return joined["seconds"]
