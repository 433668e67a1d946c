"""The array layout of AIS position reports, and the metadata that readers collect beside them."""

from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path

import numpy as np

from casuist import Place, Problem
from casuist.frontend import _
from casuist.vocabulary.columns import Floats

FIELDS = (
    *("mmsi", "time", "latitude", "longitude", "speed", "course", "heading", "status"),
    *("station_type", "message_type", "line"),
)
"""The columns of a report array. Time is Unix time in seconds; NaN is "not available"."""
MMSI, TIME, LATITUDE, LONGITUDE, SPEED, COURSE, HEADING, STATUS = range(8)
STATION_TYPE, MESSAGE_TYPE, LINE = range(8, len(FIELDS))

LONG_RANGE_MESSAGE = 27
BATCH_SIZE = 100_000
EXAMPLE_TIME = "2021-12-13 02:23:00"

_NOT_AVAILABLE = {SPEED: (102.3, 102.3), COURSE: (360, 360), HEADING: (360, 511)}
"""By column, the exclusive upper bound of valid values and the code for "not available"."""


class Anomaly(Enum):
    """A reason why a reader skipped or reinterpreted part of a log."""

    DAMAGED = auto()
    NO_TIME = auto()
    NO_POSITION = auto()
    OUT_OF_RANGE = auto()
    UNKNOWN_STATUS = auto()
    NEGATIVE_COURSE = auto()
    SHARED_TIME = auto()
    NO_TIME_ZONE = auto()
    UNUSED_MESSAGE = auto()
    UNUSED_LINE = auto()


_SKIPPED = (Anomaly.DAMAGED, Anomaly.NO_TIME, Anomaly.NO_POSITION)
_WARNINGS = (*_SKIPPED, Anomaly.OUT_OF_RANGE, Anomaly.UNKNOWN_STATUS)


@dataclass
class LogMetadata:
    """Static ship data and diagnostics. Its size does not grow with the number of reports."""

    path: Path
    names: dict[int, str] = field(default_factory=dict)
    lengths: dict[int, float] = field(default_factory=dict)
    table_notices: list[Problem] = field(default_factory=list)
    anomalies: dict[Anomaly, tuple[int, int]] = field(default_factory=dict)
    """The count and the first line of each anomaly."""

    @property
    def skipped_count(self) -> int:
        return sum(self.anomalies[key][0] for key in _SKIPPED if key in self.anomalies)

    def record_anomaly(self, anomaly: Anomaly, line: int, count: int = 1) -> None:
        total, first_line = self.anomalies.get(anomaly, (0, line))
        self.anomalies[anomaly] = total + count, min(first_line, line)

    def record_lines(self, anomaly: Anomaly, lines: Floats) -> None:
        if len(lines):
            self.record_anomaly(anomaly, int(lines.min()), len(lines))

    def get_notices(self) -> list[Problem]:
        """Return one diagnostic for each kind of anomaly, located at its first line."""
        return self.table_notices + [
            Problem(
                _("{message} (count: {count})", message=_describe_anomaly(anomaly), count=count),
                Place(self.path, line),
                severity="warning" if anomaly in _WARNINGS else "note",
            )
            for anomaly, (count, line) in sorted(self.anomalies.items(), key=lambda x: x[0].value)
        ]


def clean_reports(reports: Floats, metadata: LogMetadata) -> Floats:
    """Drop reports with no MMSI, time or position, and replace "not available" codes by NaN."""
    has_position = (np.abs(reports[:, LATITUDE]) <= 90) & (np.abs(reports[:, LONGITUDE]) <= 180)
    has_position &= (reports[:, MMSI] >= 0) & (reports[:, MMSI] == np.floor(reports[:, MMSI]))
    has_position &= reports[:, MMSI] < 2**30
    has_time = ~np.isnan(reports[:, TIME])
    metadata.record_lines(Anomaly.NO_POSITION, reports[~has_position, LINE])
    metadata.record_lines(Anomaly.NO_TIME, reports[has_position & ~has_time, LINE])
    reports = reports[has_position & has_time]
    # MarineCadastre's older files hold the 12 bits of a course as a signed number.
    is_negative = reports[:, COURSE] <= -49.6
    reports[is_negative, COURSE] = (reports[is_negative, COURSE] + 409.6).round(1)
    metadata.record_lines(Anomaly.NEGATIVE_COURSE, reports[is_negative, LINE])
    for column, (limit, code) in _NOT_AVAILABLE.items():
        is_invalid = (reports[:, column] < 0) | (reports[:, column] >= limit)
        is_unexpected = is_invalid & (reports[:, column] != code)
        metadata.record_lines(Anomaly.OUT_OF_RANGE, reports[is_unexpected, LINE])
        reports[is_invalid, column] = np.nan
    return reports


def _describe_anomaly(anomaly: Anomaly) -> str:
    return {
        Anomaly.DAMAGED: _("damaged or incomplete AIS sentences were skipped"),
        Anomaly.NO_TIME: _("reports with no recognized time of their own were skipped"),
        Anomaly.NO_POSITION: _("reports with no valid MMSI or position were skipped"),
        Anomaly.OUT_OF_RANGE: _("speeds, courses or headings out of range were read as unknown"),
        Anomaly.UNKNOWN_STATUS: _("unrecognized navigational statuses were read as undefined"),
        Anomaly.NEGATIVE_COURSE: _("negative courses were corrected by adding 409.6"),
        Anomaly.SHARED_TIME: _("reports with no time took that of the preceding timestamp line"),
        Anomaly.NO_TIME_ZONE: _("times with no time zone were read as UTC"),
        Anomaly.UNUSED_MESSAGE: _("messages with neither a position nor a name were skipped"),
        Anomaly.UNUSED_LINE: _("lines with neither an AIS sentence nor a time were skipped"),
    }[anomaly]
