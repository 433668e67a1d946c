"""Converts ships on a plane to queries of the `colreg` domain, and reads results by ship."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from casuist import Advice, CasuistError, Problem
from casuist.frontend import Vocabulary
from casuist.plugin_api import (
    BatchValues,
    PluginEntry,
    as_table,
    list_known_facts,
    read_answers,
    read_facts,
)
from casuist.toolkits.navigation.geometry import get_direction
from casuist.toolkits.navigation.traffic import SHIPS, has_value, require_names
from casuist.vocabulary.columns import Column, Facts

MAX_SHIPS = 500

PUBLISHED_SEARCH = PluginEntry(
    plugin="art1",
    settings={"features": ["key_bearing", "key_range", "key_dcpa", "key_tcpa", "key_speed_ratio"]},
)
"""Within the sub-library, only the cases of the encounter's ART1 cluster are compared."""

_CODES = {
    "head_on": "HO",
    "crossing_from_starboard": "CR-GW",
    "crossing_from_port": "CR-SO",
    "overtaking": "OT-GW",
    "overtaken": "OT-SO",
}
_GEOMETRY = {
    "range_nm": "range",
    "bearing_deg": "bearing",
    "rel_bearing_deg": "on_bow",
    "aspect_deg": "aspect",
    "course_deg": "course",
    "speed_kn": "speed",
    "dcpa_nm": "dcpa",
    "tcpa_min": "tcpa",
    "bow_crossing_nm": "bow_crossing",
    "speed_ratio": "speed_ratio",
}


@dataclass(frozen=True)
class Vessel:
    name: str
    position: complex
    """North + i·east, in nautical miles."""
    course: float | None
    speed: float | None
    heading: float | None = None
    type: str = "power"
    state: str = "underway"
    length: float | None = None


@dataclass(frozen=True)
class Situation:
    title: str
    own: Vessel
    others: Sequence[Vessel]
    goal: complex | None = None
    conditions: Mapping[str, Any] = field(default_factory=dict)
    """Further answers, which replace the defaults."""
    notices: Sequence[Problem] = ()
    """What the reader of the file skipped or assumed."""

    def to_query(self) -> dict[str, Any]:
        """Return the query, in open water and clear weather unless `conditions` override them."""
        own_ship = self.own
        answers: dict[str, Any] = {"waters": "open_sea", "visibility": "clear", "own_towing": False}
        answers |= {
            f"own_{name}": getattr(own_ship, name)
            for name in ("type", "state", "course", "speed", "heading", "length")
        }
        if self.goal is not None:
            answers["goal_bearing"] = float(get_direction(self.goal - own_ship.position))
            answers["goal_range"] = abs(self.goal - own_ship.position)
        answers[SHIPS] = [_create_ship_row(own_ship, other) for other in self.others]
        return answers | dict(self.conditions)

    def to_validated_query(self, vocabulary: Vocabulary) -> dict[str, Any]:
        """Return the query. A value that is invalid in `vocabulary` is an error."""
        decode_queries([answers := self.to_query()], vocabulary)
        return answers


def _create_ship_row(own_ship: Vessel, other: Vessel) -> dict[str, Any]:
    displacement = other.position - own_ship.position
    field_names = ("name", "course", "speed", "heading", "type", "state")
    polar = {"bearing": float(get_direction(displacement)), "range": abs(displacement)}
    return {name: getattr(other, name) for name in field_names} | polar


def parse_conditions(assignments: Mapping[str, str], vocabulary: Vocabulary) -> dict[str, Any]:
    """Parse the `NAME=VALUE` arguments into plain values under the vocabulary's names."""
    require_names(vocabulary, ["manoeuvre"])
    names, facts = read_answers(assignments, vocabulary)
    return dict.fromkeys(names) | {
        fact.name: fact.value for fact in list_known_facts(facts, vocabulary)
    }


def decode_queries(queries: Sequence[Mapping[str, Any]], vocabulary: Vocabulary) -> Facts:
    """Decode `queries`. A value that is invalid in `vocabulary` is an error."""
    decoded_table = read_facts(as_table(queries), vocabulary, strict_columns=False)
    if decoded_table.faults:
        raise CasuistError(*(Problem(str(fault)) for fault in decoded_table.faults))
    return decoded_table.facts


def get_held_columns(values: BatchValues) -> dict[str, Column]:
    """Return the columns that carry each ship's encounter and role to the next query."""
    encounter, role = (values.get_child_column(SHIPS, name) for name in ("encounter", "role"))
    attribute = values.vocabulary.tables[SHIPS].attributes["encounter"]
    no_encounter = Column.of(attribute, ["no_encounter"]).repeat(len(role.data))
    return {
        "held_encounter": encounter.where(~has_value(role, "no_role"), no_encounter),
        "held_role": role,
    }


def get_encounter_code(ship: Mapping[str, Any]) -> str | None:
    """Return HO, CR-GW, CR-SO, OT-GW or OT-SO. For unlike vessels, the role decides a crossing."""
    code = _CODES.get(ship["encounter"])
    if code in ("CR-GW", "CR-SO") and ship["both_power"] is False:
        return {"give_way": "CR-GW", "stand_on": "CR-SO"}.get(ship["role"], code)
    return code


def serialize_targets(advice: Advice) -> list[dict[str, Any]]:
    """Return each other ship's encounter, role and geometry, in input order."""
    return [
        {"name": ship["name"], "encounter": get_encounter_code(ship)}
        | {name: ship[name] for name in ("role", "risk", "not_impede")}
        | {key: _round_value(key, ship[name]) for key, name in _GEOMETRY.items()}
        for ship in advice.values.get(SHIPS) or ()
    ]


def _round_value(key: str, number: float | None) -> float | None:
    if number is None:
        return None
    return round(round(number, 4) % 360 if key.endswith("_deg") else number, 4) + 0.0
