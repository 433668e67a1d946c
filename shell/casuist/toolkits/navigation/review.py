"""Finds one ship's encounters in an AIS log. Each role is held until its encounter ends."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any

import numpy as np

from casuist import Place, Problem
from casuist.frontend import _, create_error
from casuist.plugin_api import YES, BatchEngine, BatchValues
from casuist.toolkits.navigation.ais_log import MAX_REPORT_AGE, AisLog, Moment, format_time
from casuist.toolkits.navigation.ais_notices import PlotIssues, create_notices
from casuist.toolkits.navigation.situations import (
    decode_queries,
    get_encounter_code,
    get_held_columns,
)
from casuist.toolkits.navigation.traffic import SHIPS, has_value

_MIN_INTERVAL_SECONDS = 30
"""The minimum time between two evaluated moments."""
_DAY = 86_400


@dataclass
class Encounter:
    mmsi: int
    name: str
    encounter: str
    code: str | None
    role: str | None
    start: float
    end: float
    closest: float
    """The minimum range among the evaluated moments."""
    closest_at: float
    dangers: list[tuple[float, float]] = field(default_factory=list)
    """The start and end of each interval with risk of collision."""

    def as_json(self) -> dict[str, Any]:
        return {
            "mmsi": self.mmsi,
            "name": self.name,
            "encounter": self.code,
            "role": self.role,
            **{name: format_time(getattr(self, name)) for name in ("start", "end", "closest_at")},
            "closest_nm": round(self.closest, 3),
            "danger": [[format_time(start), format_time(end)] for start, end in self.dangers],
        }

    def add_observation(self, ship: Mapping[str, Any], time: float) -> None:
        if ship["range"] < self.closest:
            self.closest, self.closest_at = ship["range"], time
        if ship["risk"] == YES.name:
            is_continued = self.dangers and self.dangers[-1][1] == self.end
            self.dangers.append((self.dangers.pop()[0] if is_continued else time, time))
        self.end = time


class TrackReview:
    """Replays the track of `mmsi`. `conditions` are answers that AIS lacks, such as visibility."""

    def __init__(
        self, engine: BatchEngine, log: AisLog, mmsi: int, conditions: Mapping[str, Any]
    ) -> None:
        self._engine, self._log, self._mmsi, self._conditions = engine, log, mmsi, conditions
        self._held: dict[int, tuple[float, dict[str, Any]]] = {}
        self._issues: PlotIssues = {}
        self._unplotted_times: list[float] = []

    def get_notices(self) -> list[Problem]:
        """Return what the last call of `find_encounters` omitted or assumed."""
        notices = create_notices(self._issues, self._log.path, self._log.get_name)
        if times := self._unplotted_times:
            message = _(
                "own ship has no course or speed in {count} reports, from {time} on; "
                "those moments were skipped",
                count=len(times),
                time=format_time(times[0]),
            )
            notices.append(Problem(message, Place(self._log.path), severity="warning"))
        return notices

    def find_encounters(self) -> list[Encounter]:
        """Return the encounters in order of their start. Stationary ships cause none."""
        encounters: list[Encounter] = []
        current: dict[int, Encounter] = {}
        for time, moment, values in self._iter_moments(np.inf):
            kinds = get_held_columns(values)["held_encounter"]
            for row in np.flatnonzero(~has_value(kinds, "no_encounter", "stationary")).tolist():
                names = ("name", "encounter", "role", "range", "risk", "both_power", "still_held")
                ship = {name: values.get_child_column(SHIPS, name).at(row) for name in names}
                mmsi = moment.mmsis[row]
                if ship["still_held"] != YES.name or mmsi not in current:
                    current[mmsi] = _start_encounter(mmsi, ship, time)
                    encounters.append(current[mmsi])
                current[mmsi].add_observation(ship, time)
        return encounters

    def replay_until(self, time: float) -> Moment:
        """Return the situation at `time`, with the roles that arose before it."""
        for _earlier in self._iter_moments(time):
            pass
        if (moment := self._create_moment(time)) is None:
            first, last = (format_time(end) for end in self._log.get_times(self._mmsi)[[0, -1]])
            message = _(
                "own ship's position, course or speed at {time} is not known",
                time=format_time(time),
            )
            hint = _("own ship's reports run from {first} to {last}", first=first, last=last)
            raise create_error(message, Place(self._log.path), hint)
        notices = create_notices(moment.issues, self._log.path, self._log.get_name)
        return replace(moment, situation=replace(moment.situation, notices=notices))

    def parse_time(self, text: str) -> float:
        """Parse a date and time (UTC by default), or a time of day within the track."""
        first, last = self._log.get_times(self._mmsi)[[0, -1]].tolist()
        clock = re.fullmatch(r"([01]?\d|2[0-3])[:：]([0-5]\d)(?:[:：]([0-5]\d))?", text.strip())
        if clock:
            hours, minutes, seconds = (int(part or 0) for part in clock.groups())
            time = first // _DAY * _DAY + 3600 * hours + 60 * minutes + seconds
            time += _DAY if time < first and time + _DAY <= last + MAX_REPORT_AGE else 0
            if time + _DAY <= last:
                raise create_error(
                    _("own ship's track has {time} on several days: add the date", time=text)
                )
            return float(time)
        try:
            parsed = datetime.fromisoformat(text.strip())
            return parsed.replace(tzinfo=parsed.tzinfo or UTC).astimezone(UTC).timestamp()
        except (ValueError, OverflowError):
            hint = _("write: {text}", text="2021-12-13T02:23:00")
            raise create_error(_("{text} is not a date and time", text=text), hint=hint) from None

    def _create_moment(self, time: float) -> Moment | None:
        if (moment := self._log.create_moment(self._mmsi, time)) is None:
            return None
        recent = {k: row for k, (seen, row) in self._held.items() if time - seen <= MAX_REPORT_AGE}
        rows = moment.situation.to_query()[SHIPS]
        ships = [ship | recent.get(k, {}) for k, ship in zip(moment.mmsis, rows, strict=True)]
        situation = replace(moment.situation, conditions={**self._conditions, SHIPS: ships})
        return replace(moment, situation=situation)

    def _iter_moments(self, until: float) -> Iterator[tuple[float, Moment, BatchValues]]:
        engine, previous = self._engine, -np.inf
        self._held, self._issues, self._unplotted_times = {}, {}, []
        for time in self._log.get_times(self._mmsi).tolist():
            if time >= until or time < previous + _MIN_INTERVAL_SECONDS:
                continue
            if (moment := self._create_moment(time)) is None:
                self._unplotted_times.append(time)
                continue
            for issue, lines in moment.issues.items():
                self._issues[issue] = lines | self._issues.get(issue, {})
            if not moment.mmsis:
                continue
            previous, facts = time, decode_queries([moment.situation.to_query()], engine.vocabulary)
            values = engine.derive_values(facts)
            columns = get_held_columns(values)
            for row, mmsi in enumerate(moment.mmsis):
                self._held[mmsi] = time, {name: c.at(row) for name, c in columns.items()}
            yield time, moment, values


def _start_encounter(mmsi: int, ship: Mapping[str, Any], time: float) -> Encounter:
    code = get_encounter_code({**ship, "both_power": ship["both_power"] == YES.name})
    kind = ship["encounter"], code, ship["role"]
    return Encounter(mmsi, ship["name"], *kind, time, time, ship["range"], time)
