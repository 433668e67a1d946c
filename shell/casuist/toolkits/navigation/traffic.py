"""Converts the facts of the `colreg` domain to the simulation's records."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from casuist.frontend import Vocabulary, _, create_error
from casuist.plugin_api import YES
from casuist.toolkits.navigation import kernel
from casuist.toolkits.navigation.geometry import from_polar
from casuist.toolkits.navigation.simulating import Records, find_best_turns
from casuist.vocabulary.columns import Column, Facts, Floats, IndexArray, Mask

SHIPS = "ships"
_OWN = {
    "course": "own_course",
    "speed": "own_speed",
    "full_speed": "full_speed",
    "look_ahead": "look_ahead",
    "turn_rate": "turn_rate",
    "acceleration": "acceleration",
    "detour_tolerance": "detour_tolerance",
}
OWN_INPUTS = (*_OWN.values(), "route_bearing", "route_length")
INPUTS = (*OWN_INPUTS, SHIPS, f"{SHIPS}.berth", f"{SHIPS}.bow_berth")

_TURN_STEP, _MAX_TURN = 5.0, 180.0


def require_names(vocabulary: Vocabulary, names: Collection[str]) -> None:
    """Raise if `vocabulary` lacks the ships table or any of `names`."""
    declared = {*vocabulary.attributes, *vocabulary.results, *vocabulary.tables}
    if missing := [name for name in (SHIPS, *names) if name not in declared]:
        message = _("the navigation plug-ins need {names} in domain.yaml", names=", ".join(missing))
        raise create_error(message, hint="casuist new NAME --like colreg")


def has_value(column: Column, *values: str) -> Mask:
    """Return the mask of the rows that have one of `values`, by default "yes"."""
    requested = values or (YES.name,)
    is_requested = np.array([*(level in requested for level in column.levels or ()), False])
    return np.asarray(is_requested[column.data])


def to_boolean_column(mask: Mask, known: Mask) -> Column:
    return Column(np.where(known, mask, -1).astype(np.int32), ("no", YES.name))


def create_trial_turns(min_turns: Floats) -> Floats:
    """Return, for each query, the turns that a search tries, starting at `min_turns`."""
    return np.minimum(min_turns[:, None] + np.arange(0, _MAX_TURN, _TURN_STEP), _MAX_TURN)


def create_own_records(facts: Facts) -> Records:
    columns, own_records = facts.columns, np.empty(facts.size, kernel.OWN)
    for field, name in _OWN.items():
        own_records[field] = columns[name].data
    own_records["goal"] = from_polar(columns["route_bearing"].data, columns["route_length"].data)
    return own_records


@dataclass(frozen=True, eq=False)
class Traffic:
    """Own ship and the other ships, for a batch of queries."""

    own_records: Records
    ships: Records
    starts: IndexArray
    known: Mask
    """The queries that have every input of the simulation."""

    @classmethod
    def from_facts(cls, facts: Facts) -> "Traffic":
        children, own_records = facts.get_children(SHIPS), create_own_records(facts)
        column = {name: child_column.data for name, child_column in children.facts.columns.items()}
        # A ship with no berth, such as one that is only heard, cannot be steered clear of.
        plotted = column["berth"] != 0
        ships = np.empty(len(plotted), kernel.SHIP)
        ships["position"] = from_polar(column["bearing"], column["range"])
        course = np.where(column["speed"] == 0, 0, column["course"])
        ships["velocity"] = from_polar(course, column["speed"])
        ships["berth"], ships["bow_berth"] = column["berth"], column["bow_berth"]
        ships, owners = ships[plotted], children.owners[plotted]
        known = children.known & _is_complete(own_records)
        for rate in ("turn_rate", "acceleration", "full_speed", "look_ahead"):
            known &= own_records[rate] > 0
        known[owners[~_is_complete(ships)]] = False
        return cls(own_records, ships, np.searchsorted(owners, np.arange(facts.size + 1)), known)

    def try_turn(self, turns: Floats, speeds: Floats) -> Records:
        """Return the result of one alteration for each query; NaN where there is none."""
        return self.find_best_turn(turns[:, None], speeds, ~np.isnan(turns + speeds))[1]

    def find_best_turn(self, turns: Floats, speeds: Floats, mask: Mask) -> tuple[Floats, Records]:
        """Return the best of each query's row of `turns`, and its result."""
        rows = np.flatnonzero(mask & self.known)
        return find_best_turns(self.own_records, self.ships, self.starts, rows, turns, speeds)


def _is_complete(records: Records) -> Mask:
    numbers = records.view(np.float64).reshape(len(records), records.itemsize // 8)
    return np.asarray(np.isfinite(numbers).all(axis=1))
