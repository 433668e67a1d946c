"""Streaming reader for logs of NMEA sentences, which pyais decodes."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from casuist import Place
from casuist.frontend import _, create_error
from casuist.plugin_api import ValueParseError
from casuist.toolkits.navigation.ais_reports import (
    BATCH_SIZE,
    EXAMPLE_TIME,
    FIELDS,
    LATITUDE,
    LINE,
    LONG_RANGE_MESSAGE,
    LONGITUDE,
    MMSI,
    TIME,
    Anomaly,
    LogMetadata,
)
from casuist.toolkits.navigation.nmea_times import Timestamp, is_timestamp_like, parse_timestamp
from casuist.toolkits.navigation.stations import STATION_TYPE_BY_MESSAGE
from casuist.vocabulary.columns import Floats

SENTENCE = re.compile(r"![A-Z0-9-]{2}VD[MO],[^*!]*\*[0-9A-Fa-f]{2}")

_POSITION_BITS = {1: 137, 2: 137, 3: 137, 4: 134, 9: 128, 18: 133, 19: 133, 21: 219, 27: 94}
"""By message type, the payload length up to the last field that is read."""
_STATIC_TYPES = (5, 24)
_NO_LONG_RANGE_SPEED, _NO_LONG_RANGE_COURSE = 63, 511
_MAX_CLOCK_INTERVAL_SECONDS = 65
_MAX_PENDING_FRAGMENTS = 1000


class NmeaReader:
    """A report takes the time on its own line, or that of a timestamp line that is not stale."""

    def __init__(self, metadata: LogMetadata) -> None:
        self._metadata = metadata
        self._line_number = 0
        self._line_time: float | None = None
        """NaN if the line's time is unreadable; None if the line has no time."""
        self._clock: Timestamp | None = None
        self._clock_count = 0
        self._max_group_size = 0
        self._group: list[list[float]] = []
        """The reports without a time since the timestamp line `_clock`."""
        self._rows: list[list[float]] = []
        self._fragment_lines: dict[bytes, int] = {}

    def read_batches(self, lines: Iterable[str]) -> Iterator[Floats]:
        try:
            from pyais.exceptions import AISBaseException
            from pyais.stream import IterMessages
        except ImportError:
            hint = 'pip install "casuist[ais]"'
            raise create_error(
                _("reading NMEA needs pyais"), Place(self._metadata.path), hint
            ) from None
        for message in IterMessages(self._iterate_sentences(lines)):
            for fragment in message.raw.split(b"\n"):
                self._fragment_lines.pop(fragment, None)
            try:
                self._read_message(message)
            except (AISBaseException, ValueError):
                self._record_anomaly(Anomaly.DAMAGED)
            if len(self._group) >= BATCH_SIZE:
                self._set_clock(None)
            if len(self._rows) >= BATCH_SIZE:
                yield self._take_rows()
        self._set_clock(None)
        for line_number in self._fragment_lines.values():
            self._metadata.record_anomaly(Anomaly.DAMAGED, line_number)
        yield self._take_rows()

    def _take_rows(self) -> Floats:
        rows, self._rows = self._rows, []
        return np.array(rows, float).reshape(-1, len(FIELDS))

    def _record_anomaly(self, anomaly: Anomaly) -> None:
        self._metadata.record_anomaly(anomaly, self._line_number)

    def _iterate_sentences(self, lines: Iterable[str]) -> Iterator[bytes]:
        for self._line_number, line in enumerate(lines, 1):
            sentences = SENTENCE.findall(line)
            remainder = SENTENCE.sub(" ", line).strip()
            if "VDM," in remainder or "VDO," in remainder:
                self._record_anomaly(Anomaly.DAMAGED)
                if not sentences:
                    continue
            if not sentences:
                self._read_clock_line(remainder)
                continue
            is_continuation = sentences[0].split(",")[2:3] != ["1"]
            if (line_time := self._parse_line_time(remainder)) is not None or not is_continuation:
                self._line_time = line_time
            for sentence in sentences:
                yield self._track_fragment(sentence.encode("latin-1"))

    def _track_fragment(self, sentence: bytes) -> bytes:
        """Remember the line of `sentence`, since pyais discards incomplete messages silently."""
        pending = self._fragment_lines
        if sentence in pending or len(pending) >= _MAX_PENDING_FRAGMENTS:
            key = sentence if sentence in pending else next(iter(pending))
            self._metadata.record_anomaly(Anomaly.DAMAGED, pending.pop(key))
        pending[sentence] = self._line_number
        return sentence

    def _parse_line_time(self, text: str) -> float | None:
        if not text:
            return None
        try:
            timestamp = parse_timestamp(text)
        except ValueParseError as error:
            location = Place(self._metadata.path, self._line_number)
            hint = _("write each time like {text}", text=EXAMPLE_TIME)
            raise create_error(error.message, location, hint) from None
        except ValueError:
            return np.nan
        if timestamp is None:
            return np.nan if is_timestamp_like(text) else None
        if not timestamp.has_zone:
            self._record_anomaly(Anomaly.NO_TIME_ZONE)
        return timestamp.seconds

    def _read_clock_line(self, text: str) -> None:
        try:
            timestamp = parse_timestamp(text)
        except (ValueError, OverflowError):
            timestamp = None
        if timestamp:
            self._set_clock(timestamp)
        elif text and not text.startswith("\\"):
            self._record_anomaly(Anomaly.UNUSED_LINE)
            if text.startswith("$PGHP,1,") or (text[0] != "$" and is_timestamp_like(text)):
                self._set_clock(None)

    def _set_clock(self, next_clock: Timestamp | None) -> None:
        """Assign the time of the current timestamp line to those reports that it can stand for."""
        clock, group = self._clock, self._group
        if clock and group:
            timed_rows = group[: self._count_timed_reports(clock, next_clock)]
            for row in timed_rows:
                row[TIME] = clock.seconds
            if len(timed_rows) > 1:
                line_number = int(timed_rows[1][LINE])
                self._metadata.record_anomaly(Anomaly.SHARED_TIME, line_number, len(timed_rows) - 1)
            if timed_rows and not clock.has_zone:
                line_number = int(timed_rows[0][LINE])
                self._metadata.record_anomaly(Anomaly.NO_TIME_ZONE, line_number, len(timed_rows))
            self._max_group_size = max(self._max_group_size, len(timed_rows))
        self._rows += group
        self._clock, self._group = next_clock, []
        self._clock_count += next_clock is not None

    def _count_timed_reports(self, clock: Timestamp, next_clock: Timestamp | None) -> int:
        group = self._group
        if next_clock and 0 <= next_clock.seconds - clock.seconds <= _MAX_CLOCK_INTERVAL_SECONDS:
            return len(group)
        if self._max_group_size > 1 and not next_clock and len(group) <= 2 * self._max_group_size:
            return len(group)  # The last interval of a log with a regular clock.
        if not clock.is_bare:
            # A dated comment times one report, unless it is the file's only one: its header.
            return int(len(group) == 1 and (next_clock is not None or self._clock_count > 1))
        # One station in two positions shows that time has passed since the timestamp line.
        positions = {(row[MMSI], row[LATITUDE], row[LONGITUDE]) for row in group}
        if len(positions) == len({row[MMSI] for row in group}):
            return len(group)
        return int(self._clock_count > 1)

    def _read_message(self, message: Any) -> None:
        message_type = message.ais_id
        bit_count = 6 * len(message.payload)
        if not message.is_valid or bit_count < _POSITION_BITS.get(message_type, 0):
            self._record_anomaly(Anomaly.DAMAGED)
        elif message_type in _POSITION_BITS or message_type in _STATIC_TYPES:
            report = message.decode()
            self._read_static_data(report)
            if message_type in _POSITION_BITS:
                self._read_position(report, message_type)
        else:
            self._record_anomaly(Anomaly.UNUSED_MESSAGE)

    def _read_static_data(self, report: Any) -> None:
        if name := getattr(report, "shipname", None) or getattr(report, "name", None):
            self._metadata.names[report.mmsi] = name
        if length := (getattr(report, "to_bow", 0) or 0) + (getattr(report, "to_stern", 0) or 0):
            self._metadata.lengths[report.mmsi] = length

    def _read_position(self, report: Any, message_type: int) -> None:
        speed, course, heading, status = (
            getattr(report, name, None) for name in ("speed", "course", "heading", "status")
        )
        if message_type == LONG_RANGE_MESSAGE:
            speed = None if speed == _NO_LONG_RANGE_SPEED else speed
            course = None if course == _NO_LONG_RANGE_COURSE else course
        station_type = STATION_TYPE_BY_MESSAGE.get(message_type, 0)
        values = (
            *(report.mmsi, self._line_time, report.lat, report.lon, speed, course, heading, status),
            *(station_type, message_type, self._line_number),
        )
        row = [np.nan if value is None else float(value) for value in values]
        (self._group if self._line_time is None else self._rows).append(row)
