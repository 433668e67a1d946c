"""AIS logs of any size: one streaming pass spools the decoded reports to a temporary file."""

import gzip
import io
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import SpooledTemporaryFile, gettempdir
from typing import IO, NamedTuple

import numpy as np
import polars as pl

from casuist import CasuistError, Place, Problem
from casuist.frontend import _, create_error, file_error, fold
from casuist.plugin_api import suggest_name
from casuist.toolkits.navigation.ais_log import AisLog, is_near_track
from casuist.toolkits.navigation.ais_nmea import SENTENCE, NmeaReader
from casuist.toolkits.navigation.ais_reports import (
    EXAMPLE_TIME,
    MMSI,
    STATION_TYPE,
    TIME,
    Anomaly,
    LogMetadata,
    clean_reports,
)
from casuist.toolkits.navigation.ais_tables import TableReader
from casuist.toolkits.navigation.stations import StationType, classify_stations
from casuist.vocabulary.columns import Floats

MAX_LOADED_REPORTS = 20_000_000
_MAX_SPOOL_MEMORY_BYTES = 32_000_000
_MAX_LINE_LENGTH = 4096
_SAMPLE_LENGTH = 100_000


class StationSummary(NamedTuple):
    report_count: int
    first_time: float
    last_time: float
    station_type: StationType


class ReportStore:
    """A summary of each station of a log in memory, and its reports in `spool`."""

    def __init__(self, path: Path, spool: IO[bytes]) -> None:
        self.metadata = LogMetadata(path)
        self._spool, self._batch_count = spool, 0
        summary = _summarize_reports(np.empty((0, STATION_TYPE + 1)))
        for batch in _read_batches(self.metadata):
            reports = clean_reports(batch, self.metadata)
            reports[:, STATION_TYPE] = classify_stations(reports)
            summary = _aggregate_summary(pl.concat([summary, _summarize_reports(reports)]))
            try:
                np.save(spool, reports)
            except OSError as error:
                raise file_error(Path(gettempdir()), error) from None
            self._batch_count += 1
        if summary.is_empty():
            lacks_times = Anomaly.NO_TIME in self.metadata.anomalies
            hint = _("write each time like {text}", text=EXAMPLE_TIME) if lacks_times else ""
            problem = Problem(_("the log has no position report with a time"), Place(path), hint)
            raise CasuistError(problem, *self.metadata.get_notices())
        self.stations = {
            int(mmsi): StationSummary(count, first, last, StationType(int(station_type)))
            for mmsi, count, first, last, station_type in summary.sort("mmsi").iter_rows()
        }

    def find_ship(self, query: str) -> int:
        """Return the MMSI of the vessel whose MMSI or name is `query`."""
        names = {mmsi: self.metadata.names.get(mmsi) or f"{mmsi:09}" for mmsi in self.stations}
        matches = [mmsi for mmsi, name in names.items() if fold(name) == fold(query)]
        if query.strip().isdecimal() and int(query) in names:
            matches = [int(query)]
        location = Place(self.metadata.path)
        if not matches:
            message = _("the log has no position of {name}", name=query)
            known = list(names.values())
            raise create_error(message, location, suggest_name(query, known, known))
        if len(matches) > 1:
            hint = ", ".join(map(str, matches))
            raise create_error(
                _("several ships are named {name}: give an MMSI", name=query), hint=hint
            )
        if station_type := self.stations[matches[0]].station_type:
            message = _("{name} is not a vessel: {type}", name=query, type=station_type.label)
            raise create_error(message, location)
        return matches[0]

    def load_log(self, mmsi: int | None = None) -> AisLog:
        """Load the reports that can affect the ship `mmsi`, or all reports if it is None."""
        batches = self._iterate_batches()
        if mmsi is not None:
            track = self._concatenate_batches(batch[batch[:, MMSI] == mmsi] for batch in batches)
            track = track[track[:, TIME].argsort()]
            batches = (batch[is_near_track(batch, track)] for batch in self._iterate_batches())
        return AisLog(self.metadata, self._concatenate_batches(batches))

    def _iterate_batches(self) -> Iterator[Floats]:
        self._spool.seek(0)
        for _index in range(self._batch_count):
            yield np.load(self._spool)

    def _concatenate_batches(self, batches: Iterable[Floats]) -> Floats:
        parts, row_count = [], 0
        for batch in batches:
            parts.append(batch)
            if (row_count := row_count + len(batch)) > MAX_LOADED_REPORTS:
                limit = f"{MAX_LOADED_REPORTS:,}"
                message = _("cannot load more than {count} reports at once", count=limit)
                raise create_error(message, Place(self.metadata.path), _("split the log by time"))
        return np.concatenate(parts)


@contextmanager
def open_log(path: Path) -> Iterator[ReportStore]:
    """Read NMEA, plain or gzipped, if the file has such sentences; otherwise read a table."""
    with SpooledTemporaryFile(_MAX_SPOOL_MEMORY_BYTES) as spool:
        yield ReportStore(path, spool)


def read_log(path: Path) -> AisLog:
    """Load every report of a log into memory."""
    with open_log(path) as store:
        return store.load_log()


def _read_batches(metadata: LogMetadata) -> Iterator[Floats]:
    path = metadata.path
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
            text = io.TextIOWrapper(file, "latin-1")
            if SENTENCE.search(text.read(_SAMPLE_LENGTH)):
                text.seek(0)
                lines = iter(lambda: text.readline(_MAX_LINE_LENGTH), "")
                yield from NmeaReader(metadata).read_batches(lines)
                return
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise create_error(_("this is not a whole gzip file"), Place(path)) from None
    except OSError as error:
        raise file_error(path, error) from None
    yield from TableReader(metadata).read_batches()


def _summarize_reports(reports: Floats) -> pl.DataFrame:
    times = reports[:, TIME]
    columns = {"mmsi": reports[:, MMSI], "count": np.ones(len(reports), np.int64)}
    return pl.DataFrame(columns | {"first": times, "last": times, "type": reports[:, STATION_TYPE]})


def _aggregate_summary(summary: pl.DataFrame) -> pl.DataFrame:
    """A station that reports as a vessel even once is a vessel."""
    aggregates = pl.sum("count"), pl.min("first"), pl.max("last"), pl.min("type")
    return summary.group_by("mmsi").agg(aggregates)
