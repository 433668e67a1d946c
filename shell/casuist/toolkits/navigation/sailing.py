"""Simulates following the advice to the goal, step by step, for a batch of situations."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from casuist.frontend import _, create_error
from casuist.plugin_api import BatchEngine, BatchResult
from casuist.toolkits.navigation import kernel
from casuist.toolkits.navigation.geometry import Vectors, from_polar, get_direction
from casuist.toolkits.navigation.simulating import Records, as_objects
from casuist.toolkits.navigation.situations import decode_queries, get_held_columns
from casuist.toolkits.navigation.traffic import OWN_INPUTS, SHIPS, create_own_records, has_value
from casuist.vocabulary.columns import Column, Facts, Floats, IndexArray, Mask

MAX_PASSAGE_MINUTES = 12 * 60
"""In minutes, at passage speed."""
_SPARE_TIME = 120


@dataclass(frozen=True)
class Order:
    """Advice that changed course or speed."""

    minutes: float
    manoeuvre: str
    turn: float
    """Positive to starboard."""
    course: float
    speed: float
    basis: str
    """`case`, `search`, `last resort` or `rule`."""
    precedent: str | None


@dataclass(frozen=True, eq=False)
class Passage:
    """Own ship's track. Positions are relative to its starting point."""

    minutes: Floats
    positions: Vectors
    courses: Floats
    orders: Sequence[Order]
    goal: complex
    arrived: bool
    others: Vectors
    """A row of positions for each other ship."""

    @property
    def extra_distance(self) -> float:
        """The detour as a fraction of the direct distance. The remainder counts as sailed."""
        sailed = np.abs(np.diff(self.positions)).sum() + abs(self.goal - self.positions[-1])
        return max(float(sailed) / abs(self.goal) - 1, 0.0) if self.goal else 0.0

    def to_track_rows(self, start: complex = 0j) -> Floats:
        """Return rows of minutes, east, north and course, for a ship starting at `start`."""
        positions = self.positions + start
        return np.column_stack([self.minutes, positions.imag, positions.real, self.courses])

    def find_closest(self) -> tuple[Floats, Floats]:
        """Return the minimum range to each other ship, and its time in minutes."""
        relative = self.others - self.positions
        moves = np.diff(relative, append=relative[:, -1:])
        along = -(relative * moves.conj()).real / np.maximum(np.abs(moves) ** 2, 1e-18)
        ranges = np.abs(relative + moves * along.clip(0, 1))
        at = np.arange(len(ranges)), ranges.argmin(axis=1)
        return ranges[at], self.minutes[at[1]] + along.clip(0, 1)[at] * kernel.STEP


@dataclass(eq=False)
class _OwnShips:
    """The state of the own ships, and the orders that they are executing."""

    records: Records
    turns: Floats
    speeds: Floats
    homing: Mask
    positions: Vectors = field(init=False)
    steady: Mask = field(init=False)

    def __post_init__(self) -> None:
        self.positions = np.zeros(len(self.records), np.complex128)
        self.steady = np.ones(len(self.records), np.bool_)

    def advance_step(self) -> None:
        from casuist.toolkits.navigation.compiled_kernel import advance_ships

        advance_ships(
            self.records, self.positions, self.turns, self.speeds, self.homing, self.steady
        )

    @property
    def arrived(self) -> Mask:
        return _is_at_goal(self.records["goal"] - self.positions, self.records["full_speed"])


def _is_at_goal(to_goal: Vectors | complex, full_speed: Floats | float) -> Mask:
    """Return whether the goal is within one step."""
    return np.asarray(np.abs(to_goal) <= full_speed * kernel.STEP / 60)


def _get_step_times(steps: int) -> Floats:
    return np.arange(steps, dtype=np.float64) * kernel.STEP


def plan_passage(
    values: Mapping[str, float],
    turn: float,
    speed: float,
    hold: float,
    others: Sequence[tuple[complex, complex]],
) -> Passage:
    """Simulate one alteration, then from minute `hold` the return to the goal.

    The track ends where the trial's look-ahead does. `others` are positions and velocities.
    """
    facts = Facts(1, {name: Column(np.array([values[name]], float)) for name in OWN_INPUTS})
    (record,) = as_objects(create_own_records(facts))
    states, length = (
        [(0.0, 0j, record.course, record.speed)],
        min(hold, record.look_ahead) + 2 * record.look_ahead,
    )
    while (minute := (len(states) - 1) * kernel.STEP) < length:
        if _is_at_goal(record.goal - states[-1][1], record.full_speed):
            break
        homing = minute >= hold - 1e-6
        state, turn = kernel.advance_ship(
            record, states[-1], turn, record.full_speed if homing else speed, homing
        )
        states.append(state)
    _times, positions, courses, _speeds = map(np.array, zip(*states, strict=True))
    minutes, motion = _get_step_times(len(states)), np.reshape(others, (-1, 2))
    tracks = motion[:, :1] + motion[:, 1:] * minutes / 60
    arrived = bool(_is_at_goal(record.goal - positions[-1], record.full_speed))
    return Passage(minutes, positions, courses, (), record.goal, arrived, tracks)


def simulate_passages(engine: BatchEngine, queries: Sequence[Mapping[str, Any]]) -> list[Passage]:
    """Return each query's passage. Other ships keep course and speed, whatever the Rules say."""
    return _Simulation(engine, decode_queries(queries, engine.vocabulary)).run_passages()


class _Simulation:
    def __init__(self, engine: BatchEngine, facts: Facts) -> None:
        values = engine.derive_values(facts)
        records = create_own_records(values.get_facts(OWN_INPUTS))
        self._ships = facts.get_children(SHIPS)
        bearing, distance, course, speed = (
            values.get_child_column(SHIPS, name).data
            for name in ("bearing", "range", "course", "speed")
        )
        self._starts, self._velocities = from_polar(bearing, distance), from_polar(course, speed)
        self._direct = 60 * np.abs(records["goal"]) / records["full_speed"]
        if np.isnan([*self._direct, *records["course"], *self._starts, *self._velocities]).any():
            raise create_error(_("--sail needs the position, course and speed of every ship"))
        if (self._direct > MAX_PASSAGE_MINUTES).any():
            raise create_error(
                _("the goal is more than {hours} hours away", hours=MAX_PASSAGE_MINUTES // 60)
            )
        # Signals and warnings move no ship, and would take half of the run time.
        self._engine = engine.with_single_decision("manoeuvre")
        self._columns = {**facts.columns, "full_speed": values.get_column("full_speed")}
        self._held = {
            name: values.get_child_column(SHIPS, name) for name in ("held_encounter", "held_role")
        }
        on_route = ~has_value(values.get_column("off_route"))
        self._state = _OwnShips(records, np.zeros(facts.size), records["speed"].copy(), on_route)
        self._orders: list[list[Order]] = [[] for _ in range(facts.size)]

    def run_passages(self) -> list[Passage]:
        positions, courses, sailing = map(np.array, zip(*self._iter_steps(), strict=True))
        passages = []
        for row, orders in enumerate(self._orders):
            end = int(sailing[:, row].sum()) + 1
            minutes = _get_step_times(end)
            ships = slice(*self._ships.starts[row : row + 2])
            others = self._starts[ships, None] + self._velocities[ships, None] * minutes / 60
            record = self._state.records[row]
            arrived = bool(
                _is_at_goal(record["goal"] - positions[end - 1, row], record["full_speed"])
            )
            track = minutes, positions[:end, row], courses[:end, row]
            passages.append(Passage(*track, orders, complex(record["goal"]), arrived, others))
        return passages

    def _iter_steps(self) -> Iterator[tuple[Vectors, Floats, Mask]]:
        state, sailing, steps = self._state, np.ones(len(self._orders), np.bool_), 0
        while True:
            minutes = steps * kernel.STEP
            sailing = sailing & ~state.arrived & (minutes < 2 * self._direct + _SPARE_TIME)
            yield state.positions.copy(), state.records["course"].copy(), sailing
            if not sailing.any():
                return
            query_rows = np.flatnonzero(sailing & state.steady)
            if steps % kernel.STEPS_PER_QUERY == 0 and len(query_rows):
                self._apply_advice(query_rows, minutes)
            state.advance_step()
            steps += 1

    def _create_facts(self, minutes: float) -> Facts:
        state, ships = self._state, self._ships
        others = self._starts + self._velocities * minutes / 60 - state.positions[ships.owners]
        goal = state.records["goal"] - state.positions
        own_columns = {
            "own_course": state.records["course"],
            "own_heading": state.records["course"],
            "own_speed": state.records["speed"].round(9),
            "goal_bearing": get_direction(goal),
            "goal_range": np.abs(goal),
        }
        polar = {"bearing": Column(get_direction(others)), "range": Column(np.abs(others))}
        rows = replace(ships.facts, columns={**ships.facts.columns, **polar, **self._held})
        columns = self._columns | {name: Column(data) for name, data in own_columns.items()}
        return Facts(len(goal), columns, {SHIPS: replace(ships, facts=rows)})

    def _apply_advice(self, rows: IndexArray, minutes: float) -> None:
        state, facts = self._state, self._create_facts(minutes).take(rows)
        result = self._engine.decide_facts(facts)
        ships = np.flatnonzero(np.isin(self._ships.owners, rows))
        for name, column in get_held_columns(result).items():
            codes = self._held[name].data.copy()
            codes[ships] = column.data
            self._held[name] = Column(codes, column.levels)
        acting = result.decided & ~has_value(result.outcome, "keep_course_and_speed")
        for index in np.flatnonzero(acting).tolist():
            order, row = _create_order(result, index, minutes), rows[index]
            self._orders[row].append(order)
            state.turns[row], state.speeds[row] = order.turn, order.speed
            state.homing[row] = order.manoeuvre == "resume_course"


def _create_order(result: BatchResult, row: int, minutes: float) -> Order:
    turn, course, speed = (
        result.get_column(name).at(row) for name in ("alteration", "new_course", "new_speed")
    )
    basis, precedent = result.get_basis(row), result.get_precedent(row)
    return Order(minutes, result.outcome.at(row), turn, course, speed, basis, precedent)
