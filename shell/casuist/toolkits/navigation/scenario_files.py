"""Situations from files: maritime-schema JSON, and tables in the layout of the Imazu problems."""

import json
from pathlib import Path
from typing import Annotated

import numpy as np
import pydantic
from pydantic.alias_generators import to_camel

from casuist import Attribute, CasuistError, Kind, Place, Problem
from casuist.frontend import Vocabulary, _, create_error, listing
from casuist.plugin_api import DecodedTable, as_table, get_expected_spellings, read_facts, read_text
from casuist.tables.table import Table
from casuist.toolkits.navigation.ais_notices import PlotIssue, describe_issue
from casuist.toolkits.navigation.geometry import from_polar, get_direction, get_offset
from casuist.toolkits.navigation.headings import is_heading_implausible
from casuist.toolkits.navigation.situations import MAX_SHIPS, Situation, Vessel
from casuist.toolkits.navigation.statuses import (
    DISTRESS_BEACON_STATUS,
    MIN_UNDERWAY_SPEED,
    parse_status_code,
    parse_vessel_status,
)

GOAL_RANGE = 12.0
"""Nautical miles, where a file gives own ship no goal."""

_COLUMNS = (
    Attribute(name="case", kind=Kind.NUMBER),
    Attribute(name="ship", kind=Kind.NUMBER, minimum=0),
    Attribute(name="east_nm", kind=Kind.NUMBER, unit="NM", aliases=("east",)),
    Attribute(name="north_nm", kind=Kind.NUMBER, unit="NM", aliases=("north",)),
    Attribute(name="course_deg", kind=Kind.ANGLE, aliases=("course",)),
    Attribute(name="speed_kn", kind=Kind.NUMBER, unit="kn", aliases=("speed",), minimum=0),
)


def read_situation(path: Path, case: int | None = None) -> Situation:
    """Return the situation of a JSON file, or one `case` of a table."""
    if path.suffix.lower() == ".json":
        if case not in (None, 1):
            raise create_error(
                _("a JSON file holds one situation, so leave out --case"), Place(path)
            )
        situation = _read_json(path)
    else:
        situations = read_situations(path)
        selected_case = next(iter(situations)) if case is None and len(situations) == 1 else case
        if selected_case not in situations:
            hint = _("it has the cases {cases}", cases=listing(map(str, situations), 30))
            raise create_error(_("choose one of its cases with --case"), Place(path), hint)
        situation = situations[selected_case]
    if len(situation.others) > MAX_SHIPS:
        raise create_error(
            _("there are more than {count} other ships", count=MAX_SHIPS), Place(path)
        )
    return situation


def read_situations(path: Path) -> dict[int, Situation]:
    """Read a table with a row for each ship of each case. Ship 0 is own ship."""
    vocabulary = Vocabulary(attributes={attribute.name: attribute for attribute in _COLUMNS})
    table = as_table(path, expected=get_expected_spellings(vocabulary))
    if not len(table):
        raise create_error(_("the table is empty"), Place(path))
    decoded = _read_complete_table(table, vocabulary)
    facts, notices = decoded.facts, list(table.notices)
    if decoded.unmatched:
        message = _("these columns were not used: {names}", names=listing(decoded.unmatched, 30))
        notices.append(Problem(message, table.get_place(), severity="note"))
    own_ships: dict[int, Vessel] = {}
    others: dict[int, dict[float, Vessel]] = {}
    columns = (facts.columns[attribute.name].data.tolist() for attribute in _COLUMNS)
    for row, (case, ship, east, north, course, speed) in enumerate(zip(*columns, strict=True)):
        if case != int(case):
            raise create_error(_("a case is numbered with a whole number"), table.get_place(row))
        ships = others.setdefault(int(case), {})
        if ship in ships:
            message = _("case {case} has ship {ship} twice", case=int(case), ship=f"{ship:g}")
            raise create_error(message, table.get_place(row))
        name = _("ship {number}", number=f"{ship:g}")
        ships[ship] = Vessel(name, complex(north, east), course, speed, heading=course)
    for case, ships in others.items():
        if 0 not in ships:
            raise create_error(_("case {case} lacks own ship, number 0", case=case), Place(path))
        own_ships[case] = ships.pop(0)
    situations = {}
    for number, targets in others.items():
        title = _("{file}, case {case}", file=path.name, case=number)
        own_ship, goal = own_ships[number], _get_default_goal(own_ships[number])
        situations[number] = Situation(title, own_ship, [*targets.values()], goal, notices=notices)
    return situations


def _read_complete_table(table: Table, vocabulary: Vocabulary) -> DecodedTable:
    decoded_table = read_facts(table, vocabulary)
    if decoded_table.absent:
        names = ", ".join(attribute.name for attribute in decoded_table.absent)
        raise create_error(_("the table lacks the columns {names}", names=names), table.get_place())
    raise_cell_errors(table, decoded_table)
    if blanks := [
        Problem(_("{key} is missing", key=name), table.get_place(row))
        for name, column in decoded_table.facts.columns.items()
        for row in np.flatnonzero(~column.known).tolist()
    ]:
        raise CasuistError(*blanks)
    return decoded_table


def raise_cell_errors(table: Table, decoded_table: DecodedTable) -> None:
    """Raise for unreadable cells, so that a typo cannot drop a ship from a situation."""
    if problems := decoded_table.list_problems(table):
        raise CasuistError(*problems)


def _get_default_goal(own_ship: Vessel) -> complex:
    return own_ship.position + complex(from_polar(own_ship.course or 0, GOAL_RANGE))


class _SchemaModel(pydantic.BaseModel):
    """Ignores the schema's many keys that do not affect the encounter."""

    model_config = pydantic.ConfigDict(
        alias_generator=to_camel, validate_by_name=True, allow_inf_nan=False, defer_build=True
    )


_Direction = Annotated[float | None, pydantic.Field(ge=0, le=360)]
_Speed = Annotated[float | None, pydantic.Field(ge=0, le=100)]


class _Position(_SchemaModel):
    lat: float = pydantic.Field(
        ge=-90, le=90, validation_alias=pydantic.AliasChoices("lat", "latitude")
    )
    lon: float = pydantic.Field(
        ge=-180, le=180, validation_alias=pydantic.AliasChoices("lon", "longitude")
    )

    def get_offset_from(self, origin: "_Position") -> complex:
        return complex(get_offset(self.lat, self.lon, origin.lat, origin.lon))


class _Leg(_SchemaModel):
    sog: _Speed = None


class _Waypoint(_SchemaModel):
    position: _Position
    leg: _Leg | None = None


class _Initial(_SchemaModel):
    position: _Position | None = None
    sog: _Speed = None
    cog: _Direction = None
    heading: _Direction = None
    nav_status: str | int | None = None


class _Dimensions(_SchemaModel):
    length: float | None = None


class _Static(_SchemaModel):
    name: str | None = None
    dimensions: _Dimensions | None = None


class _Ship(_SchemaModel):
    initial: _Initial = pydantic.Field(default_factory=_Initial)
    waypoints: list[_Waypoint] | None = None
    static: _Static = pydantic.Field(default_factory=_Static)

    @property
    def start(self) -> _Position | None:
        return self.initial.position or (self.waypoints[0].position if self.waypoints else None)

    def find_next_waypoint(self, origin: _Position) -> complex | None:
        """Return the second waypoint (the first is the route's start), or else the only one."""
        route = self.waypoints or []
        return route[:2][-1].position.get_offset_from(origin) if route else None


class _Traffic(_SchemaModel):
    title: str | None = None
    own_ship: _Ship
    target_ships: list[_Ship] | None = None


def _read_json(path: Path) -> Situation:
    try:
        traffic = _Traffic.model_validate(json.loads(read_text(path)))
    except json.JSONDecodeError as error:
        message = _("this is not valid JSON: {reason}", reason=error.msg)
        raise create_error(message, Place(path, error.lineno, error.colno)) from None
    except RecursionError:
        raise create_error(_("this is not a traffic situation"), Place(path)) from None
    except pydantic.ValidationError as error:
        details = ((".".join(map(str, detail["loc"])), detail) for detail in error.errors())
        raise CasuistError(
            *(
                _create_problem(path, key, detail["type"], detail["input"])
                for key, detail in details
            )
        ) from None
    if (origin := traffic.own_ship.start) is None:
        raise CasuistError(_create_problem(path, "ownShip.initial.position"))
    own_ship = _create_vessel(path, "ownShip", traffic.own_ship, origin, _("own ship"))
    notices = _describe_assumptions(path, "ownShip", traffic.own_ship, own_ship)
    others = []
    for index, ship in enumerate(traffic.target_ships or ()):
        key = f"targetShips.{index}"
        vessel = _create_vessel(path, key, ship, origin, _("ship {number}", number=index + 1))
        has_beacon_status = parse_status_code(ship.initial.nav_status) == DISTRESS_BEACON_STATUS
        is_beacon = has_beacon_status and (vessel.speed or 0) < MIN_UNDERWAY_SPEED
        if has_beacon_status:
            issue = PlotIssue.DISTRESS_BEACON if is_beacon else PlotIssue.MOVING_BEACON
            message = describe_issue(issue, f"{vessel.name} ({key})")
            notices.append(Problem(message, Place(path), severity="warning"))
        if not is_beacon:
            others.append(vessel)
            notices += _describe_assumptions(path, key, ship, vessel)
    if not (goal := traffic.own_ship.find_next_waypoint(origin)):
        goal = _get_default_goal(own_ship)
        message = _(
            "own ship has no waypoint, so its goal is {range} NM ahead", range=int(GOAL_RANGE)
        )
        notices.append(Problem(message, Place(path), severity="note"))
    title = f"{path.name}: {traffic.title}" if traffic.title else path.name
    return Situation(title, own_ship, others, goal, notices=notices)


def _describe_assumptions(path: Path, key: str, ship: _Ship, vessel: Vessel) -> list[Problem]:
    notices, name = [], f"{vessel.name} ({key})"
    if ship.initial.heading is not None and vessel.heading is None:
        message = describe_issue(PlotIssue.INVALID_HEADING, name)
        notices.append(Problem(message, Place(path), severity="warning"))
    if ship.initial.cog is None:
        message = _("cog is missing, so the heading or else the route was used: {name}", name=name)
        notices.append(Problem(message, Place(path), severity="note"))
    if len(ship.waypoints or ()) > 2:
        message = _("waypoints after the second were not used: {name}", name=name)
        notices.append(Problem(message, Place(path), severity="note"))
    return notices


def _create_vessel(path: Path, key: str, ship: _Ship, origin: _Position, name: str) -> Vessel:
    initial, start = ship.initial, ship.start
    if start is None:
        raise CasuistError(_create_problem(path, f"{key}.initial.position"))
    position, next_waypoint = start.get_offset_from(origin), ship.find_next_waypoint(origin)
    leg = 0 if next_waypoint is None else next_waypoint - position
    along_route = float(get_direction(leg)) if leg else None
    speeds = (initial.sog, *(waypoint.leg.sog for waypoint in ship.waypoints or () if waypoint.leg))
    course, speed = (
        _get_first_known(initial.cog, initial.heading, along_route),
        _get_first_known(*speeds),
    )
    if course is None or speed is None:
        missing_key = "heading" if course is None else "sog"
        raise CasuistError(_create_problem(path, f"{key}.initial.{missing_key}"))
    if (status := parse_vessel_status(initial.nav_status)) is None:
        raise CasuistError(
            _create_problem(path, f"{key}.initial.navStatus", "", initial.nav_status)
        )
    length = ship.static.dimensions and ship.static.dimensions.length
    name = ship.static.name or name
    heading = initial.heading
    if heading is not None and is_heading_implausible(*np.array([[heading], [course], [speed]]))[0]:
        heading = None
    return Vessel(name, position, course, speed, heading, *status, length or None)


def _get_first_known(*numbers: float | None) -> float | None:
    return next((number for number in numbers if number is not None), None)


def _create_problem(path: Path, key: str, kind: str = "missing", given: object = None) -> Problem:
    if not key:
        return Problem(_("this is not a traffic situation"), Place(path))
    if kind == "missing":
        return Problem(_("{key} is missing", key=key), Place(path))
    return Problem(_("{key} cannot be {value}", key=key, value=repr(given)[:60]), Place(path))
