"""The simulation: own ship turns and changes speed at limited rates, the others do neither.

A manoeuvre is an alteration that is held until the route to the goal is clear, and the return.
Positions and velocities are north + i·east, from where own ship is now.

It runs both as plain Python and compiled by Numba, so it uses only their common subset: records
are read by attribute, and squares are products, since Python's power may round differently.
"""

import cmath
import math
from typing import Any

import numpy as np

STEP = 1 / 6
"""Minutes for which course and speed are taken as constant while they change."""
STEPS_PER_QUERY = 3
"""The interval at which the situation is re-evaluated, unless an order is being executed."""
MIN_STEERAGE_SPEED = 1.0
"""Knots below which the rudder has no effect."""
LARGE_TURN = 90.0
"""Degrees from which a turn makes no headway along the present course."""
MAX_SAFETY = 100
"""The safety of a manoeuvre that keeps every distance."""

OWN = np.dtype(
    [
        *((name, np.float64) for name in ("course", "speed", "full_speed", "look_ahead")),
        *((name, np.float64) for name in ("turn_rate", "acceleration", "detour_tolerance")),
        ("goal", np.complex128),
    ]
)
SHIP = np.dtype(
    [
        *((name, np.complex128) for name in ("position", "velocity")),
        *((name, np.float64) for name in ("berth", "bow_berth")),
    ]
)
RESULT = np.dtype(
    [
        (name, np.float64)
        for name in ("safety", "detour", "clearance", "bow_clearance", "closest", "hold", "returns")
    ]
)

State = tuple[float, complex, float, float]
"""Minutes from now, position, course and speed."""
Minima = tuple[float, float, float]
"""The minimum fractions of the berths and of the bow berths kept, and the minimum range."""
Result = tuple[float, float, float, float, float, float, float]
"""The fields of `RESULT`."""

_PRUNED = (-1.0, math.inf, 0.0, 0.0, 0.0, 0.0, 0.0)
_INITIAL_MINIMA = (math.inf, math.inf, math.inf)
_EPSILON = 1e-6
_MAX_BOW_PENALTY = 15
"""The points of safety that crossing close ahead of a ship can cost."""


def _run_step(own: Any, state: State, to_turn: float, ordered_speed: float) -> tuple[State, float]:
    """Return the state one step later, and the remaining turn."""
    time, position, course, speed = state
    max_turn = own.turn_rate * STEP if speed >= MIN_STEERAGE_SPEED else 0.0
    max_change = own.acceleration * STEP
    turn = min(max(to_turn, -max_turn), max_turn)
    change = min(max(ordered_speed - speed, -max_change), max_change)
    run = cmath.rect((speed + change / 2) * STEP / 60, math.radians(course + turn / 2))
    return (time + STEP, position + run, course + turn, speed + change), to_turn - turn


def _get_turn_to_goal(own: Any, state: State) -> float:
    return (math.degrees(cmath.phase(own.goal - state[1])) - state[2] + 180) % 360 - 180


def _is_steady(state: State, to_turn: float, ordered_speed: float) -> bool:
    can_turn = ordered_speed >= MIN_STEERAGE_SPEED
    return abs(state[3] - ordered_speed) < _EPSILON and (abs(to_turn) < _EPSILON or not can_turn)


def _measure_run(
    ships: Any, berths: Any, start: State, velocity: complex, minutes: float, minima: Minima
) -> Minima:
    """Return `minima`, updated with a straight run of `minutes` from `start`."""
    clearance, bow_clearance, closest = minima
    hours = minutes / 60
    for index in range(len(ships)):
        ship = ships[index]
        position = ship.position + ship.velocity * (start[0] / 60) - start[1]
        motion = ship.velocity - velocity
        squared = motion.real * motion.real + motion.imag * motion.imag
        cpa_hours = -(position * motion.conjugate()).real / squared if squared > 0 else 0.0
        nearest = position + motion * min(max(cpa_hours, 0.0), hours)
        distance = math.sqrt(nearest.real * nearest.real + nearest.imag * nearest.imag)
        closest = min(closest, distance)
        clearance = min(clearance, distance / berths[index])
        if distance >= ship.bow_berth:
            continue
        before = position * ship.velocity.conjugate()
        after = (position + motion * hours) * ship.velocity.conjugate()
        if abs(before.imag) > _EPSILON and before.imag * after.imag <= 0:
            fraction = before.imag / (before.imag - after.imag)
            ahead = -(before.real + fraction * (after.real - before.real)) / abs(ship.velocity)
            if ahead > 0:
                bow_clearance = min(bow_clearance, ahead / ship.bow_berth)
    return clearance, bow_clearance, closest


def _measure_step(ships: Any, berths: Any, before: State, after: State, minima: Minima) -> Minima:
    return _measure_run(ships, berths, before, (after[1] - before[1]) * (60 / STEP), STEP, minima)


def _fit_berths(ships: Any, state: State, berths: Any) -> None:
    """Fill `berths`. For a ship inside its berth but not closing, it is the current range."""
    velocity = cmath.rect(state[3], math.radians(state[2]))
    for index in range(len(ships)):
        ship = ships[index]
        position = ship.position + ship.velocity * (state[0] / 60) - state[1]
        berths[index] = ship.berth
        if (position * (ship.velocity - velocity).conjugate()).real > -_EPSILON:
            berths[index] = min(ship.berth, max(abs(position) - _EPSILON, _EPSILON))


def _simulate_return(own: Any, ships: Any, state: State, berths: Any) -> tuple[bool, float, float]:
    """Return whether the route from `state` to the goal is clear, its least range and arrival."""
    _fit_berths(ships, state, berths)
    minima, max_turn = _INITIAL_MINIMA, own.turn_rate * STEP
    # A goal inside the turning circle would be rounded for ever.
    for _ in range(int((360 / own.turn_rate + own.full_speed / own.acceleration) / STEP) + 1):
        to_turn = _get_turn_to_goal(own, state)
        if abs(to_turn) < max_turn / 50 and abs(state[3] - own.full_speed) < _EPSILON:
            to_goal = own.goal - state[1]
            minutes = max(60 * abs(to_goal) / own.full_speed, _EPSILON)
            horizon = min(minutes, 2 * own.look_ahead)
            minima = _measure_run(ships, berths, state, to_goal * (60 / minutes), horizon, minima)
            return min(minima[0], minima[1]) >= 1, minima[2], state[0] + minutes
        after = _run_step(own, state, to_turn, own.full_speed)[0]
        minima, state = _measure_step(ships, berths, state, after, minima), after
        if min(minima[0], minima[1]) < 1:
            break
        if abs(own.goal - state[1]) <= own.full_speed * STEP / 60:
            return True, minima[2], state[0]
    return False, math.inf, math.inf


def _try_turn(
    own: Any, ships: Any, turn: float, speed: float, bound: tuple[float, float]
) -> Result:
    """Return the result of one manoeuvre, or `_PRUNED` once it cannot beat `bound`."""
    state, minima, steps = (0.0, 0j, own.course, own.speed), _INITIAL_MINIMA, 0
    berths, scratch = np.empty(len(ships)), np.empty(len(ships))
    _fit_berths(ships, state, berths)
    while not _is_steady(state, turn, speed) or steps % STEPS_PER_QUERY:
        after, turn = _run_step(own, state, turn, speed)
        minima, state, steps = _measure_step(ships, berths, state, after, minima), after, steps + 1
    # The new course must stay clear for as long as it may be held, and a look ahead from there.
    velocity = cmath.rect(speed, math.radians(state[2]))
    held = _measure_run(ships, berths, state, velocity, 2 * own.look_ahead, minima)
    clearance, bow_clearance = 100 * min(held[0], 1.0), 100 * min(held[1], 1.0)
    # In whole points, so that a gain of a few metres does not call for one more alteration.
    safety = float(math.floor(min(clearance, 100 - _MAX_BOW_PENALTY * (1 - min(held[1], 1.0)))))
    if safety < bound[0]:
        return _PRUNED
    for query_index in range(int(own.look_ahead / (STEP * STEPS_PER_QUERY)) + 1):
        hold = query_index * STEP * STEPS_PER_QUERY
        later = (state[0] + hold, state[1] + velocity * (hold / 60), state[2], speed)
        min_detour = own.full_speed * later[0] / 60 + abs(own.goal - later[1]) - abs(own.goal)
        if safety == bound[0] and min_detour >= bound[1]:
            return _PRUNED
        is_clear, closest, arrival = _simulate_return(own, ships, later, scratch)
        if is_clear:
            closest = min(closest, _measure_run(ships, berths, state, velocity, hold, minima)[2])
            detour = max(own.full_speed * arrival / 60 - abs(own.goal), 0.0)
            return safety, detour, clearance, bow_clearance, closest, later[0], 1.0
    # If no return is clear, one more look-ahead is counted as detour.
    detour = min_detour + own.full_speed * own.look_ahead / 60
    return safety, detour, clearance, bow_clearance, held[2], later[0], 0.0


def find_best_turn(own: Any, ships: Any, turns: Any, speed: float) -> tuple[float, Result]:
    """Return the smallest of the safest `turns`, which ascend in size, and its result.

    A larger turn of equal safety is preferred only if it shortens the detour by more than
    `own.detour_tolerance`. One of `LARGE_TURN` or more never replaces one below that size that is
    as safe and has a clear return.
    """
    improvements = [(0.0, _PRUNED)]
    for turn in turns:
        best_turn, best = improvements[-1]
        must_be_safer = abs(best_turn) < LARGE_TURN <= abs(turn) and best[6] == 1
        if must_be_safer and best[0] == MAX_SAFETY:
            break
        bound = (best[0], -math.inf if must_be_safer else best[1])
        trial = _try_turn(own, ships, turn, speed, bound)
        if (trial[0], -trial[1]) > (bound[0], -bound[1]):
            improvements.append((turn, trial))
    best = improvements[-1][1]
    for turn, trial in improvements:
        is_equivalent = trial[0] == best[0] and trial[6] == best[6]
        if is_equivalent and trial[1] <= best[1] + own.detour_tolerance:
            return turn, trial
    return improvements[-1]


def advance_ship(
    own: Any, state: State, turn: float, speed: float, homing: bool
) -> tuple[State, float]:
    """Return the next state and the remaining turn. If `homing`, steer for the goal."""
    state, turn = _run_step(own, state, _get_turn_to_goal(own, state) if homing else turn, speed)
    return (state[0], state[1], state[2] % 360, state[3]), turn


def try_turns(
    owns: Any, ships: Any, starts: Any, rows: Any, turns: Any, speeds: Any, best: Any, results: Any
) -> None:
    """For each of `rows`, fill in the `best` of its row of `turns`, and its row of `results`."""
    for row in rows:
        others = ships[starts[row] : starts[row + 1]]
        best[row], results[row] = find_best_turn(owns[row], others, turns[row], speeds[row])


def advance_ships(
    owns: Any, positions: Any, turns: Any, speeds: Any, homing: Any, steady: Any
) -> None:
    """Advance each own ship by one step, in place."""
    for row in range(len(owns)):
        own = owns[row]
        state = (0.0, positions[row], own.course, own.speed)
        state, turns[row] = advance_ship(own, state, turns[row], speeds[row], homing[row])
        positions[row], own.course, own.speed = state[1:]
        steady[row] = _is_steady(state, turns[row], speeds[row])
