"""Streaming reader for tables of decoded AIS reports."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from casuist import Attribute, Kind, Place, Problem
from casuist.frontend import Vocabulary, _, create_error, fold, listing
from casuist.plugin_api import (
    DateOrder,
    ValueParseError,
    infer_date_order,
    parse_date,
    read_facts,
    stream_table,
)
from casuist.tables.table import Table
from casuist.toolkits.navigation.ais_reports import (
    BATCH_SIZE,
    EXAMPLE_TIME,
    FIELDS,
    Anomaly,
    LogMetadata,
)
from casuist.toolkits.navigation.scenario_files import raise_cell_errors
from casuist.toolkits.navigation.stations import STATION_TYPE_BY_MESSAGE, parse_station_type
from casuist.toolkits.navigation.statuses import parse_status_code
from casuist.vocabulary.columns import Floats

_HEADERS = {
    "mmsi": ("mmsi", "userid"),
    "time": ("basedatetime", "datetime", "# timestamp", "timestamp", "time", "utc", "时间"),
    "latitude": ("latitude", "lat", "纬度"),
    "longitude": ("longitude", "lon", "lng", "long", "经度"),
    "speed": ("sog", "speed", "航速", "对地航速"),
    "course": ("cog", "course", "航向", "对地航向"),
    "heading": ("heading", "trueheading", "hdg", "船首向"),
    "status": ("status", "navigational status", "navstatus", "航行状态"),
    "station_type": ("type of mobile", "station type"),
    "message_type": ("message type", "msgtype", "消息类型"),
    "name": ("vesselname", "name", "shipname", "船名"),
    "length": ("length", "船长"),
}
_NUMERIC_FIELDS = ("mmsi", "latitude", "longitude", "speed", "course", "heading", "length")
_DAY_AND_CLOCK = r"^(?<day>.+?)[T ]\s*(?<clock>\d{1,2}:\d\d.*)$"
_COMPACT_TIME = r"^(20\d\d)(\d\d)(\d\d)[T_ ]?(\d\d)(\d\d)(\d\d)(Z?)$"
_CLOCK_FORMATS = ("%H:%M:%S%.f", "%H:%M:%S%.f%#z", "%H:%M", "%I:%M:%S %p", "%I:%M %p")
_DANISH_HEADER = "# Timestamp"
_UTC_HEADERS = ("#timestamp", "basedatetime", "utc")


class TableReader:
    def __init__(self, metadata: LogMetadata) -> None:
        self._metadata = metadata
        self._headers: dict[str, str] = {}

    def read_batches(self) -> Iterator[Floats]:
        for table in self._iterate_tables():
            self._headers = self._headers or self._match_headers(table)
            self._metadata.table_notices += table.notices
            yield self._read_reports(table)

    def _iterate_tables(self) -> Iterator[Table]:
        expected = [spelling for spellings in _HEADERS.values() for spelling in spellings]
        return stream_table(self._metadata.path, BATCH_SIZE, expected=expected)

    def _match_headers(self, table: Table) -> dict[str, str]:
        present = {_normalize_header(header): header for header in table.frame.columns}
        headers = {
            name: matches[0]
            for name, spellings in _HEADERS.items()
            if (matches := [present[k] for k in map(_normalize_header, spellings) if k in present])
        }
        required = [*FIELDS[:5], "heading" if "heading" in headers else "course"]
        location = Place(self._metadata.path)
        if missing := [name for name in required if name not in headers]:
            message = _("the table lacks the columns {names}", names=", ".join(missing))
            raise create_error(message, location)
        if unused := [header for header in table.frame.columns if header not in headers.values()]:
            message = _("these columns were not used: {names}", names=listing(unused, 30))
            self._metadata.table_notices.append(Problem(message, location, severity="note"))
        return headers

    def _read_reports(self, table: Table) -> Floats:
        columns = self._read_numbers(table) | {"line": table.get_lines().astype(float)}
        columns["time"] = self._read_times(table, columns["line"])
        columns["status"] = self._map_texts(table, "status", parse_status_code)
        is_unknown = np.isnan(columns["status"])
        self._metadata.record_lines(Anomaly.UNKNOWN_STATUS, columns["line"][is_unknown])
        columns["message_type"] = self._map_texts(table, "message_type", _parse_message_type)
        columns["station_type"] = self._map_texts(table, "station_type", parse_station_type)
        for message_type, station_type in STATION_TYPE_BY_MESSAGE.items():
            is_match = columns["message_type"] == message_type
            columns["station_type"] = np.where(is_match, station_type, columns["station_type"])
        mmsis = pl.Series(columns["mmsi"]).cast(pl.Int64, strict=False)
        if "name" in self._headers:
            names = self._get_texts(table, "name").replace("", None)
            _merge_maximum(self._metadata.names, mmsis, names)
        if "length" in columns:
            lengths = pl.Series(columns["length"])
            is_valid = lengths.is_between(1, 500)
            _merge_maximum(self._metadata.lengths, mmsis.filter(is_valid), lengths.filter(is_valid))
        blank = np.full(len(table), np.nan)
        return np.column_stack([columns.get(name, blank) for name in FIELDS])

    def _get_texts(self, table: Table, name: str) -> pl.Series:
        return table.frame[self._headers[name]].cast(pl.String).str.strip_chars().fill_null("")

    def _map_texts(self, table: Table, name: str, parse: Callable[[str], int | None]) -> Floats:
        if name not in self._headers or not len(table):
            return np.full(len(table), parse(""), float)
        texts = self._get_texts(table, name)
        codes = {
            text: None if (code := parse(text)) is None else int(code)
            for text in set(texts.unique())
        }
        return texts.replace_strict(codes, return_dtype=pl.Float64).to_numpy()

    def _read_numbers(self, table: Table) -> dict[str, Floats]:
        numeric = {name: h for name, h in self._headers.items() if name in _NUMERIC_FIELDS}
        attributes = {name: Attribute(name=h, kind=Kind.NUMBER) for name, h in numeric.items()}
        by_header = {attribute.name: attribute for attribute in attributes.values()}
        numeric_table = replace(table, frame=table.frame[list(by_header)], repeated={})
        decoded_table = read_facts(numeric_table, Vocabulary(attributes=by_header))
        raise_cell_errors(table, decoded_table)
        return {name: decoded_table.facts.column(value).data for name, value in attributes.items()}

    def _read_times(self, table: Table, lines: Floats) -> Floats:
        texts = self._get_texts(table, "time")
        if not len(texts):
            return np.empty(0)
        parts = _split_times(texts)
        days = pl.col("day").replace_strict(self._parse_days(table, parts), return_dtype=pl.String)
        normalized = days + " " + pl.col("clock").str.replace(r"\s*(Z|UTC)$", "")
        candidates = (
            normalized.str.to_datetime(f"%F {clock}", time_zone="UTC", strict=False).dt.epoch("ms")
            for clock in _CLOCK_FORMATS
        )
        unix_time = pl.col("text").str.extract(r"^(1\d{9})(?:\d{3}|\.\d+)?$").cast(pl.Float64)
        parts = parts.with_columns(seconds=pl.coalesce(pl.coalesce(candidates) / 1000, unix_time))
        if len(invalid := parts.filter(pl.col("seconds").is_null(), pl.col("text") != "")["text"]):
            message = _("{text} is not a date and time", text=invalid[0])
            location = table.get_place((texts == invalid[0]).arg_true()[0])
            raise create_error(message, location, _("write: {text}", text=EXAMPLE_TIME))
        if _normalize_header(self._headers["time"]) not in _UTC_HEADERS:
            naive = parts.filter(~pl.col("clock").str.contains(r"Z|UTC|[+-]"))["text"]
            is_naive = texts.is_in(naive.implode()).to_numpy()
            self._metadata.record_lines(Anomaly.NO_TIME_ZONE, lines[is_naive])
        return texts.replace_strict(parts["text"], parts["seconds"]).to_numpy()

    def _parse_days(self, table: Table, parts: pl.DataFrame) -> dict[str, str]:
        """Map each spelling of a date to its ISO form. The Danish layout puts the day first."""
        spellings = parts["day"].drop_nulls().unique(maintain_order=True).to_list()
        order = infer_date_order(spellings)
        if self._headers["time"] == _DANISH_HEADER:
            order = order or "dmy"
        elif not all(re.match(r"\d{4}", spelling) for spelling in spellings):
            order = self._file_date_order
        days = {}
        for spelling in spellings:
            try:
                days[spelling] = parse_date(spelling, order).isoformat()
            except ValueParseError as error:
                text = parts.filter(day=spelling)["text"][0]
                location = table.get_place((self._get_texts(table, "time") == text).arg_true()[0])
                hint = _("write: {text}", text=EXAMPLE_TIME)
                raise create_error(error.message, location, hint) from None
        return days

    @cached_property
    def _file_date_order(self) -> DateOrder | None:
        """The order that fits every date of the file, so that all batches are read alike."""
        spellings: set[str] = set()
        for table in self._iterate_tables():
            spellings.update(_split_times(self._get_texts(table, "time"))["day"].drop_nulls())
        return infer_date_order(spellings)


def _split_times(texts: pl.Series) -> pl.DataFrame:
    """Return the columns `text`, `day` and `clock` for each distinct text."""
    distinct = texts.unique(maintain_order=True).alias("text")
    expanded = distinct.str.replace(_COMPACT_TIME, "${1}-${2}-${3} ${4}:${5}:${6}${7}")
    return expanded.str.extract_groups(_DAY_AND_CLOCK).struct.unnest().with_columns(distinct)


def _normalize_header(header: str) -> str:
    return re.sub(r"[\s_]", "", fold(header))


def _parse_message_type(text: str) -> int:
    return int(match[1]) if (match := re.fullmatch(r"(\d\d?)(?:\.0*)?", text)) else 0


def _merge_maximum(target: dict[int, Any], mmsis: pl.Series, values: pl.Series) -> None:
    """Keep each station's largest value, which does not depend on the order of rows."""
    pairs = pl.DataFrame({"mmsi": mmsis, "value": values}).drop_nulls().group_by("mmsi").max()
    for mmsi, value in pairs.iter_rows():
        target[mmsi] = max(value, target.get(mmsi, value))
