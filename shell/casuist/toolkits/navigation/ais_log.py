"""The position reports of an AIS log, and the ships' positions at a given time."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import NamedTuple

import numpy as np

from casuist.toolkits.navigation.ais_notices import PlotIssue, PlotIssues
from casuist.toolkits.navigation.ais_reports import (
    COURSE,
    HEADING,
    LATITUDE,
    LINE,
    LONG_RANGE_MESSAGE,
    LONGITUDE,
    MESSAGE_TYPE,
    MMSI,
    SPEED,
    STATION_TYPE,
    STATUS,
    TIME,
    LogMetadata,
)
from casuist.toolkits.navigation.geometry import from_polar, get_direction, get_offset
from casuist.toolkits.navigation.headings import find_invalid_directions
from casuist.toolkits.navigation.situations import MAX_SHIPS, Situation, Vessel
from casuist.toolkits.navigation.stations import StationType
from casuist.toolkits.navigation.statuses import (
    DISTRESS_BEACON_STATUS,
    MIN_MOVING_SPEED,
    MIN_UNDERWAY_SPEED,
    STATIONARY_STATUSES,
    parse_vessel_status,
)
from casuist.vocabulary.columns import Floats, IndexArray, Mask

MAX_REPORT_AGE = 370
"""In seconds: twice the longest reporting interval, plus a margin."""
MAX_STALE_SECONDS = 1800
"""A ship whose last report is too old to plot is listed as left out for this long."""
WATCHED_RANGE = 12.0

_OMISSIONS = (PlotIssue.NO_MOTION, PlotIssue.STALE, PlotIssue.TOO_MANY_SHIPS)


def format_time(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H:%M:%SZ}"


def is_near_track(reports: Floats, track: Floats) -> Mask:
    """Return which reports can come within `WATCHED_RANGE` of `track`, which is sorted by time."""
    indices = (
        track[:, TIME].searchsorted(reports[:, TIME] - MAX_REPORT_AGE).clip(max=len(track) - 1)
    )
    origin = track[indices]
    ages = origin[:, TIME] - reports[:, TIME]
    offsets = get_offset(
        reports[:, LATITUDE], reports[:, LONGITUDE], origin[:, LATITUDE], origin[:, LONGITUDE]
    )
    distances = np.abs(offsets)
    speeds = np.nan_to_num(track[:, SPEED]).max() + np.nan_to_num(reports[:, SPEED])
    max_distances = WATCHED_RANGE + 1 + speeds * (MAX_STALE_SECONDS + MAX_REPORT_AGE) / 3600
    is_near = (ages >= -MAX_REPORT_AGE) & (ages <= MAX_STALE_SECONDS) & (distances <= max_distances)
    return np.asarray(is_near | (reports[:, MMSI] == track[0, MMSI]))


class Station(NamedTuple):
    """A transmitter that is not a vessel, as seen from own ship."""

    mmsi: int
    name: str
    station_type: StationType
    range_nm: float
    bearing_deg: float


@dataclass(frozen=True, eq=False)
class Moment:
    situation: Situation
    mmsis: list[int]
    """The MMSIs of the situation's other ships."""
    unplotted: list[str]
    """The names of nearby ships that are not in the situation. `issues` has the reasons."""
    stations: list[Station]
    issues: PlotIssues


class AisLog:
    def __init__(self, metadata: LogMetadata, reports: Floats) -> None:
        self.metadata, self.path, self.names = metadata, metadata.path, metadata.names
        self.skipped = metadata.skipped_count
        self.reports = reports[np.lexsort(reports.T[::-1])]
        """A row of `FIELDS` for each report, sorted by MMSI and then by time."""
        mmsis, starts = np.unique(self.reports[:, MMSI], return_index=True)
        tracks = np.split(self.reports, starts[1:])
        self.tracks: Mapping[int, Floats] = dict(zip(map(int, mmsis), tracks, strict=True))
        invalid_headings, invalid_courses = zip(*map(find_invalid_directions, tracks), strict=True)
        self._is_heading_invalid = np.concatenate(invalid_headings)
        self._is_course_invalid = np.concatenate(invalid_courses)
        headings = self.reports[:, HEADING]
        if self._is_heading_invalid.any() and np.nanmax(headings) == 0:
            # The whole column is a placeholder, also for ships that lie still or head north.
            self._is_heading_invalid |= (headings == 0) & ~np.isnan(self.reports[:, COURSE])
        self.reports[self._is_heading_invalid, HEADING] = np.nan
        self.reports[self._is_course_invalid, COURSE] = np.nan

    def get_times(self, mmsi: int) -> Floats:
        return self.tracks[mmsi][:, TIME]

    def get_name(self, mmsi: int) -> str:
        return self.names.get(mmsi) or f"{mmsi:09}"

    def create_moment(self, mmsi: int, time: float) -> Moment | None:
        """Return the ships near `mmsi`, dead-reckoned to `time`; None if it cannot be plotted."""
        indices = self._find_latest_reports(time)
        latest = self.reports[indices]
        ages, speeds = time - latest[:, TIME], latest[:, SPEED]
        is_recent = ages <= MAX_REPORT_AGE
        if not len(own_rows := np.flatnonzero((latest[:, MMSI] == mmsi) & is_recent)):
            return None
        own_row = int(own_rows[0])
        courses = np.where(np.isnan(latest[:, COURSE]), latest[:, HEADING], latest[:, COURSE])
        courses[np.isnan(courses) & (speeds < MIN_MOVING_SPEED)] = 0
        runs = from_polar(courses, speeds * ages / 3600)
        if not (has_motion := ~np.isnan(runs))[own_row]:
            return None
        fixes = latest[:, [LATITUDE, LONGITUDE]]
        positions = get_offset(*fixes.T, *fixes[own_row]) + np.nan_to_num(runs) - runs[own_row]
        nearest = np.abs(positions).argsort(kind="stable")
        near = nearest[(np.abs(positions[nearest]) <= WATCHED_RANGE) & (nearest != own_row)]
        is_vessel = latest[near, STATION_TYPE] == StationType.VESSEL
        vessels, stations = near[is_vessel], near[~is_vessel]
        plotted = vessels[(has_motion & is_recent)[vessels]]
        rows = np.array([own_row, *plotted[:MAX_SHIPS]])
        is_beacon = latest[stations, STATION_TYPE] == StationType.DISTRESS_BEACON
        affected_rows = {
            PlotIssue.DISTRESS_BEACON: stations[is_beacon],
            PlotIssue.NOT_A_VESSEL: stations[~is_beacon],
            PlotIssue.NO_MOTION: vessels[(is_recent & ~has_motion)[vessels]],
            PlotIssue.STALE: vessels[~is_recent[vessels]],
            PlotIssue.TOO_MANY_SHIPS: plotted[MAX_SHIPS:],
        } | {issue: rows[mask] for issue, mask in self._find_assumptions(indices[rows]).items()}
        issues = {
            issue: dict(latest[affected][:, [MMSI, LINE]].astype(int).tolist())
            for issue, affected in affected_rows.items()
        }
        ships = [
            self._create_vessel(latest[row].tolist(), positions[row], courses[row])
            for row in rows.tolist()
        ]
        return Moment(
            Situation(f"{self.get_name(mmsi)}, {format_time(time)}", ships[0], ships[1:]),
            [int(other_mmsi) for other_mmsi in latest[rows[1:], MMSI]],
            [self.get_name(other) for issue in _OMISSIONS for other in issues[issue]],
            [self._create_station(latest[row], positions[row]) for row in stations],
            issues,
        )

    @cached_property
    def _by_time(self) -> tuple[IndexArray, Floats]:
        order = self.reports[:, TIME].argsort(kind="stable")
        return order, self.reports[order, TIME]

    def _find_latest_reports(self, time: float) -> IndexArray:
        """Return each station's last report up to `time`, preferring recent ones not of type 27."""
        order, times = self._by_time
        window = slice(
            times.searchsorted(time - MAX_STALE_SECONDS), times.searchsorted(time, "right")
        )
        indices = order[window][::-1]
        is_preferred = self.reports[indices, MESSAGE_TYPE] != LONG_RANGE_MESSAGE
        is_preferred &= times[window][::-1] >= time - MAX_REPORT_AGE
        indices = np.concatenate([indices[is_preferred], indices[~is_preferred]])
        return indices[np.unique(self.reports[indices, MMSI], return_index=True)[1]]

    def _find_assumptions(self, indices: IndexArray) -> dict[PlotIssue, Mask]:
        reports = self.reports[indices]
        speeds, statuses = reports[:, SPEED], reports[:, STATUS]
        is_course_invalid = self._is_course_invalid[indices]
        has_no_course = np.isnan(reports[:, COURSE]) & (speeds >= MIN_MOVING_SPEED)
        is_underway = speeds >= MIN_UNDERWAY_SPEED
        return {
            PlotIssue.INVALID_HEADING: self._is_heading_invalid[indices],
            PlotIssue.INVALID_COURSE: is_course_invalid,
            PlotIssue.NO_COURSE: has_no_course & ~is_course_invalid,
            PlotIssue.LONG_RANGE: reports[:, MESSAGE_TYPE] == LONG_RANGE_MESSAGE,
            PlotIssue.INVALID_STATUS: is_underway & np.isin(statuses, STATIONARY_STATUSES),
            PlotIssue.MOVING_BEACON: statuses == DISTRESS_BEACON_STATUS,
        }

    def _create_station(self, report: Floats, position: complex) -> Station:
        mmsi, station_type = int(report[MMSI]), StationType(int(report[STATION_TYPE]))
        polar = float(abs(position)), float(get_direction(position))
        return Station(mmsi, self.get_name(mmsi), station_type, *polar)

    def _create_vessel(self, report: list[float], position: complex, course: float) -> Vessel:
        mmsi, speed, heading, status = (report[n] for n in (MMSI, SPEED, HEADING, STATUS))
        kind, state = parse_vessel_status(status) or ("power", "underway")
        return Vessel(
            self.get_name(int(mmsi)),
            complex(position),
            float(course),
            speed,
            None if np.isnan(heading) else heading,
            kind,
            # The status is set by hand, and often left at "moored" for a whole passage.
            "underway" if speed >= MIN_UNDERWAY_SPEED else state,
            self.metadata.lengths.get(int(mmsi)),
        )
