"""Searches for manoeuvres. The rules decide which of them are permitted."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from casuist.frontend import Vocabulary
from casuist.toolkits.navigation.kernel import LARGE_TURN, MAX_SAFETY, MIN_STEERAGE_SPEED
from casuist.toolkits.navigation.traffic import (
    INPUTS,
    Traffic,
    create_trial_turns,
    has_value,
    require_names,
    to_boolean_column,
)
from casuist.vocabulary.columns import Column, Facts, Floats, Mask
from casuist.vocabulary.protocols import Computed, Proposals

_SIDES = {1: "starboard_barred", 0: "straight_on_barred", -1: "port_barred"}
_INPUTS = (*INPUTS, *_SIDES.values(), "least_turn", "steerage_speed", "speed_limit", "must_act")
_REQUIRED_OUTPUTS = (
    "best_safety",
    "best_dead_slow",
    "utmost_safety",
    "least_detour",
    "starboard_will_do",
    "turn_will_do",
)
_OPTIONAL_OUTPUTS = ("sufficient_alteration", "sufficient_speed")

_KINDS = (
    ("turn_to_starboard", 1, "present"),
    ("turn_to_starboard", 1, "full"),
    ("turn_to_starboard", 1, "half"),
    ("turn_to_starboard", 1, "steerage"),
    ("slow_down", 0, "half"),
    ("reduce_to_steerage_way", 0, "steerage"),
    ("stop", 0, "stopped"),
    ("turn_to_port", -1, "present"),
    ("turn_to_port", -1, "full"),
    ("increase_speed", 0, "full"),
    ("turn_to_port", -1, "half"),
    ("turn_to_port", -1, "steerage"),
    ("keep_course_and_speed", 0, "present"),
)
"""Outcome, side and speed, in the order of preference: a turn is seen sooner than slowing."""
_TO_STARBOARD = np.array([side > 0 for _outcome, side, _speed in _KINDS])
_STOPS = np.array([speed == "stopped" for _outcome, _side, speed in _KINDS])


@dataclass(frozen=True, eq=False)
class _SearchResults:
    """The best manoeuvre of each kind: a row for each query, and a column for each kind."""

    turn: Floats
    speed: Floats
    safety: Floats
    """-1 where the kind was not tried."""
    detour: Floats
    returns: Mask
    allowed: Mask
    known: Mask

    @classmethod
    def from_facts(cls, facts: Facts) -> "_SearchResults":
        traffic, shape = Traffic.from_facts(facts), (facts.size, len(_KINDS))
        known = traffic.known & np.all([facts.columns[n].known for n in _SIDES.values()], axis=0)
        turn, speed, detour = np.zeros((3, *shape))
        returns, allowed = np.zeros((2, *shape), np.bool_)
        search = cls(turn, speed, np.full(shape, -1.0), detour, returns, allowed, known)
        unsolved = known & has_value(facts.columns["must_act"])
        for kind, (turns, speeds, possible, is_allowed) in enumerate(_iter_kinds(facts)):
            if not unsolved.any():
                break
            tried = unsolved & possible
            turn[:, kind], results = traffic.find_best_turn(turns, speeds, tried)
            speed[:, kind], detour[:, kind] = speeds, results["detour"]
            search.safety[tried, kind] = results["safety"][tried]
            returns[:, kind], allowed[:, kind] = results["returns"] == 1, tried & is_allowed
            is_solution = allowed[:, kind] & returns[:, kind] & (results["safety"] == MAX_SAFETY)
            unsolved &= ~is_solution | _is_drastic(turn[:, kind], kind)
        return search

    def rank_kinds(self) -> np.ndarray:
        """Sort each query's kinds by safety, a clear return, not being drastic, and `_KINDS`."""
        # Where nothing keeps the distance, an alteration must gain something over holding on.
        alters = (np.arange(len(_KINDS)) < len(_KINDS) - 1) & (self.safety < MAX_SAFETY)
        drastic = _is_drastic(self.turn, slice(None))
        return np.lexsort((drastic, ~self.returns, alters, -self.safety), axis=1)

    def get_max_safety(self, among: Mask | bool) -> Column:
        best = np.where(among, self.safety, -1).max(axis=1)
        return Column(np.where(self.known & (best >= 0), best, np.nan))


def _is_drastic(turns: Floats, kinds: int | slice) -> Mask:
    """Return the mask of the manoeuvres of `kinds` that stop, or turn by `LARGE_TURN` or more."""
    return np.asarray((np.abs(turns) >= LARGE_TURN) | _STOPS[kinds])


def _iter_kinds(facts: Facts) -> Iterator[tuple[Floats, Floats, Mask, Mask]]:
    """Yield each kind's turns, its speed, and the masks of where it is feasible and allowed."""
    columns = facts.columns
    present, full, steerage, min_turn, limit = (
        columns[name].data
        for name in ("own_speed", "full_speed", "steerage_speed", "least_turn", "speed_limit")
    )
    turns = create_trial_turns(min_turn)
    speeds = {
        "present": (present, present >= 0),
        "full": (full, full > present + MIN_STEERAGE_SPEED),
        "half": (present / 2, present / 2 > steerage),
        "steerage": (steerage, present > steerage + 1e-6),
        "stopped": (np.zeros(facts.size), present > 1e-6),
    }
    for _outcome, side, name in _KINDS:
        speed, possible = speeds[name]
        allowed = ~has_value(columns[_SIDES[side]]) & (speed <= limit + 1e-9)
        if side:
            yield side * turns, speed, possible & (speed >= MIN_STEERAGE_SPEED), allowed
        else:
            yield np.zeros((facts.size, 1)), speed, possible, allowed


class SeaRoom:
    """Computes the best achievable results, as a baseline for precedents and last resorts."""

    inputs = _INPUTS

    def __init__(self, vocabulary: Vocabulary, _settings: Mapping[str, object]) -> None:
        require_names(vocabulary, _REQUIRED_OUTPUTS)
        declared = (name for name in _OPTIONAL_OUTPUTS if name in vocabulary.attributes)
        self.outputs = (*_REQUIRED_OUTPUTS, *declared)

    def __call__(self, facts: Facts) -> Computed:
        search, rows = _SearchResults.from_facts(facts), np.arange(facts.size)
        ranking = search.rank_kinds()
        best = ranking[rows, np.take_along_axis(search.allowed, ranking, axis=1).argmax(axis=1)]
        dead_slow = search.speed <= facts.columns["steerage_speed"].data[:, None] + 1e-6
        safety = search.get_max_safety(search.allowed)
        columns = (
            safety,
            search.get_max_safety(search.allowed & dead_slow),
            search.get_max_safety(among=True),
            Column(search.detour[rows, best].round(2)).set_unknown(~safety.known),
            to_boolean_column(_TO_STARBOARD[best] & (safety.data == MAX_SAFETY), search.known),
            to_boolean_column((best == 0) & (safety.data == MAX_SAFETY), search.known),
            Column(search.turn[rows, best]).set_unknown(~safety.known),
            Column(search.speed[rows, best]).set_unknown(~safety.known),
        )
        by_name = dict(zip((*_REQUIRED_OUTPUTS, *_OPTIONAL_OUTPUTS), columns, strict=True))
        return Computed({name: by_name[name] for name in self.outputs})


class ManoeuvreSearch:
    """Proposes the best manoeuvre of each kind, the safest first."""

    inputs = _INPUTS

    def __init__(self, vocabulary: Vocabulary, _settings: Mapping[str, object]) -> None:
        require_names(vocabulary, ["manoeuvre", "turn", "speed_order"])
        self._outcomes = Column.of(vocabulary.results["manoeuvre"], (kind[0] for kind in _KINDS))

    def __call__(self, facts: Facts) -> Proposals:
        search = _SearchResults.from_facts(facts)
        ranking = search.rank_kinds()
        rows, ranks = np.nonzero(np.take_along_axis(search.safety, ranking, axis=1) >= 0)
        indices = rows, ranking[rows, ranks]
        parameters = {
            "turn": Column(np.abs(search.turn[indices])),
            "speed_order": Column(
                100 * search.speed[indices] / facts.columns["full_speed"].data[rows]
            ),
        }
        unsafe = (search.safety[indices] < MAX_SAFETY) | ~search.allowed[indices]
        return Proposals(rows, self._outcomes.take(indices[1]), parameters, last_resort=unsafe)
