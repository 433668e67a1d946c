"""An independent implementation of COLREG, as an oracle for advice and tracks.

It imports nothing from Casuist and repeats the bundled settings as constants. Motion is sampled
finely, whereas the product computes it leg by leg.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

_RANKS = {"sailing": 1, "fishing": 2, "restricted_manoeuvre": 3, "not_under_command": 3}
_STEP_SECONDS = 5
_TOLERANCE = 0.02
"""Nautical miles, for the difference between two ways of simulating."""


def _wrap_angle(angle: float) -> float:
    return (angle + 180) % 360 - 180


def _to_east_north(direction: Any, length: Any) -> np.ndarray:
    radians = np.radians(direction)
    return np.stack([length * np.sin(radians), length * np.cos(radians)], axis=-1)


def measure_passing(
    minutes: np.ndarray, track: np.ndarray, ship: dict[str, Any]
) -> tuple[float, float]:
    """The least range from a ship along a track, and the least at which her bow is crossed."""
    start = _to_east_north(ship["bearing"], ship["range"])
    own = track - start - np.outer(minutes / 60, _to_east_north(ship["course"], ship["speed"]))
    ahead, abeam = (
        own @ _to_east_north(ship["course"], 1),
        own @ _to_east_north(ship["course"] + 90, 1),
    )
    sides = np.flatnonzero(np.abs(abeam) > 1e-7)
    crossings = ahead[sides[1:][np.diff(np.sign(abeam[sides])) != 0]]
    return float(np.hypot(*own.T).min()), float(crossings[crossings > 0].min(initial=math.inf))


@dataclass(frozen=True)
class TrackResult:
    """Safety and efficiency measures of one passage."""

    closest: float
    bow_crossing: float
    first_turn: float
    fastest_turn: float
    missed_by: float
    extra: float

    @property
    def passes(self) -> bool:
        is_safe = self.closest >= 0.5 and self.bow_crossing >= 1
        is_seamanlike = self.first_turn >= 0 and self.fastest_turn <= 30.1
        return is_safe and is_seamanlike and self.missed_by <= 0.2


def evaluate_track(query: dict[str, Any], rows: np.ndarray) -> TrackResult:
    """`rows` are minutes, east, north and course, with own ship starting at the origin."""
    minutes = np.arange(0, rows[-1, 0], 1 / 60)
    track = np.stack([np.interp(minutes, rows[:, 0], rows[:, axis]) for axis in (1, 2)], axis=1)
    ranges, crossings = zip(
        *(measure_passing(minutes, track, s) for s in query["ships"]), strict=True
    )
    altered = _wrap_angle(rows[:, 3] - rows[0, 3])
    goal = _to_east_north(query["goal_bearing"], query["goal_range"])
    missed_by = math.dist(goal, rows[-1, 1:3])
    sailed = np.hypot(*np.diff(rows[:, 1:3], axis=0).T).sum() + missed_by
    return TrackResult(
        closest=min(ranges),
        bow_crossing=min(crossings),
        first_turn=next(iter(altered[np.abs(altered) > 1]), 0.0),
        fastest_turn=float(np.abs(_wrap_angle(np.diff(rows[:, 3])) / np.diff(rows[:, 0])).max()),
        missed_by=missed_by,
        extra=sailed / query["goal_range"] - 1,
    )


class _Target:
    def __init__(self, own: dict[str, Any], ship: dict[str, Any], safe: float) -> None:
        self.ship, self.own = ship, own
        self.on_bow = _wrap_angle(ship["bearing"] - own["own_course"])
        self.aspect = _wrap_angle(ship["bearing"] + 180 - ship["course"])
        self.minutes_left, self.passes_close = self._compute_approach(safe)
        self.risk = self.minutes_left <= 45
        self.overtaking, self.overtaken = abs(self.aspect) > 112.5, abs(self.on_bow) > 112.5
        self.ranks = _RANKS.get(own["own_type"], 0), _RANKS.get(ship["type"], 0)
        by_power = self.ranks == (0, 0) and not (self.overtaking or self.overtaken)
        self.head_on = by_power and max(abs(self.on_bow), abs(self.aspect)) <= 13
        self.crossing = by_power and not self.head_on

    def _compute_approach(self, safe: float) -> tuple[float, bool]:
        """Return the minutes to close quarters, and whether the range falls below `safe`."""
        ship, own = self.ship, self.own
        x, y = _to_east_north(ship["bearing"], ship["range"])
        u, v = _to_east_north(ship["course"], ship["speed"]) - _to_east_north(
            own["own_course"], own["own_speed"]
        )
        a, b, c = u * u + v * v, x * u + y * v, x * x + y * y - safe * safe
        if b < 0 and b * b > a * c:
            return max(60 * (-b - math.sqrt(b * b - a * c)) / a, 0), True
        east, north = _to_east_north(ship["course"], 1)
        hours = -(x * north - y * east) / (u * north - v * east)
        ahead = -((x + u * hours) * east + (y + v * hours) * north)
        crosses_bow = b < 0 < hours and 0 < ahead < 2 * safe
        return 60 * hours if crosses_bow else math.inf, False

    @property
    def gives_way(self) -> bool:
        own, ship = self.own, self.ship
        if self.overtaking or self.overtaken:
            return self.overtaking
        if abs(self.aspect) >= 107.5 or self.head_on:
            return True
        if self.ranks == (1, 1):
            same_tack = own["own_wind_side"] == ship["wind_side"]
            return not ship["to_windward"] if same_tack else own["own_wind_side"] == "port"
        if not self.crossing:
            return self.ranks[0] <= self.ranks[1]
        # Port to port, own ship gives way to a course that is reciprocal or runs from starboard.
        course_offset = _wrap_angle(ship["course"] - own["own_course"] - 180)
        return self.on_bow >= 0 or (self.aspect < 0 and course_offset >= -6)

    @property
    def protected(self) -> bool:
        own, ship = self.own, self.ship
        small = own["own_length"] < 20 or own["own_type"] == "sailing"
        fishing = own["own_type"] == "fishing"
        if ship["type"] == "constrained_by_draught" and self.ranks[0] < 3:
            return True
        if own["waters"] == "narrow_channel":
            return fishing or (small and ship["confined"])
        in_lane = own["waters"] == "separation_scheme" and ship["following_lane"]
        return in_lane and (fishing or (small and ship["type"] != "sailing"))


class Referee:
    """Checks the first advice for a query in which own ship is underway and on her route."""

    def __init__(self, query: dict[str, Any]) -> None:
        self.own, self.fog = query, query["visibility"] == "restricted"
        self.safe = 0.1 if query["waters"] == "narrow_channel" else 1.0 if self.fog else 0.5
        self.targets = [_Target(query, ship, self.safe) for ship in query["ships"]]
        self.risks = [target for target in self.targets if target.risk]
        self.late = [
            t
            for t in self.risks
            if not (self.fog or t.gives_way) and t.passes_close and t.minutes_left <= 10
        ]
        self.must_act = bool(self.late) or any(
            self.fog or target.gives_way or target.protected for target in self.risks
        )

    def find_violations(self, advice: dict[str, Any]) -> list[str]:
        """`advice` has `turn` (positive to starboard), `speed`, two signals and two admissions."""
        turn, speed, present = advice["turn"], advice["speed"], self.own["own_speed"]
        if turn is None:
            return ["no advice"]
        violations = self._check_signals(advice)
        holds_on = turn == 0 and math.isclose(speed, present)
        if not self.must_act:
            return violations + ([] if holds_on else ["17(a)(i): did not keep course and speed"])
        if 0 < abs(turn) < 30 or (not turn and max(present / 2, 3) + 1e-6 < speed < present - 1e-6):
            violations.append("8(b): not readily apparent")
        closest, keeps_clear = self._simulate_alteration(turn, speed, self.safe - _TOLERANCE, 45)
        if not keeps_clear and not advice["last_resort"]:
            violations.append("8(d), 15, 16: does not keep clear")
        if advice["departure"]:
            return violations + self._check_departure(closest)
        if advice["last_resort"] and self._can_keep_clear():
            violations.append("2(a): a last resort, though a permitted turn keeps clear")
        violations += self._check_turn_side(turn)
        if self._ahead_in_fog and closest < 0.85 * self.safe and speed > 3 + 1e-6:
            violations.append("19(e): close quarters ahead at speed")
        return violations

    @property
    def _ahead_in_fog(self) -> bool:
        return self.fog and any(abs(target.on_bow) < 90 for target in self.risks)

    def _check_turn_side(self, turn: float) -> list[str]:
        violations = []
        for target in self.risks:
            if not self.fog:
                if target.head_on and turn <= 0:
                    violations.append("14(a): no turn to starboard")
                if target.crossing and turn < 0:
                    violations.append("15, 17(c): turn to port")
            elif abs(target.on_bow) < 90:
                if turn < 0 and not target.overtaking:
                    violations.append("19(d)(i): turn to port")
            elif turn * target.on_bow > 0:
                violations.append("19(d)(ii): turn towards her")
        return violations

    def _check_signals(self, advice: dict[str, Any]) -> list[str]:
        turn, kind = advice["turn"], self.own["own_type"]
        blasts = "SSS" if advice["speed"] == 0 else "S" if turn > 0 else "SS" if turn else ""
        due = "SSSSS" if self.late else "" if self.fog or kind == "sailing" else blasts
        due_in_fog = "" if not self.fog else "P" if kind == "power" else "PSS"
        checks = (("34", advice["signal"], due), ("35", advice["fog_signal"], due_in_fog))
        return [f"{rule}: wrong signal" for rule, actual, expected in checks if actual != expected]

    def _list_permitted_turns(self, step: int = 15) -> list[int]:
        return [
            s * t for s in (1, -1) for t in range(30, 181, step) if not self._check_turn_side(s * t)
        ]

    def find_smaller_turns(self, turn: float) -> list[int]:
        """Return the permitted turns below `turn` that keep the distances at the present speed."""
        speed, safe = self.own["own_speed"], self.safe
        return [
            smaller
            for smaller in self._list_permitted_turns(step=5)
            if abs(smaller) < abs(turn) and self._simulate_alteration(smaller, speed, safe, 90)[1]
        ]

    def _can_keep_clear(self) -> bool:
        speed, planned = self.own["own_speed"], 1.1 * self.safe + _TOLERANCE
        return any(
            self._simulate_alteration(turn, speed, planned, 100)[1]
            for turn in self._list_permitted_turns()
        )

    def _check_departure(self, closest: float) -> list[str]:
        speed = 3 if self._ahead_in_fog else self.own["own_speed"]
        best = max(
            (self._simulate_alteration(t, speed, 0, 100)[0] for t in self._list_permitted_turns()),
            default=0,
        )
        is_needed = best < min(self.safe / 3 + _TOLERANCE, closest)
        return [] if is_needed else ["2(b): departure without immediate danger"]

    def _simulate_alteration(
        self, turn: float, speed: float, safe: float, length: float
    ) -> tuple[float, bool]:
        """The least range if the alteration is held, and whether it keeps clear of every ship."""
        minutes = np.arange(0, length, _STEP_SECONDS / 60)
        middle, present = minutes + _STEP_SECONDS / 120, self.own["own_speed"]
        courses = self.own["own_course"] + np.clip(turn, -30 * middle, 30 * middle)
        speeds = present + np.clip(speed - present, -2 * middle, 2 * middle)
        runs = _to_east_north(courses, speeds * _STEP_SECONDS / 3600)
        track = np.cumsum(runs, axis=0) - runs
        closest, keeps_clear = math.inf, True
        for target in self.targets:
            min_range, ahead = measure_passing(minutes, track, target.ship)
            astern_only = (
                not self.fog and target.risk and target.gives_way and target.ranks == (0, 0)
            )
            astern_only &= not target.overtaking and target.aspect < 0 and target.crossing
            closest = min(closest, min_range)
            keeps_clear &= min_range >= min(
                safe, target.ship["range"] - (safe < self.safe) * _TOLERANCE
            )
            keeps_clear &= ahead >= (11.9 if astern_only else 2 * safe)
        return closest, keeps_clear
