"""Readings of US Coast Guard examination questions, each set up as a situation at sea."""

import json
from dataclasses import replace

import pytest

import casuist
from casuist.toolkits.navigation.geometry import from_polar, get_direction
from casuist.toolkits.navigation.situations import Situation, Vessel

PLACES = {"overtaking": (10, 1.5), "overtaken": (180, 1.5)}
HOURS = 0.45
MANOEUVRES = {
    "astern_propulsion": "astern",
    "turn_to_starboard": "to_starboard",
    "turn_to_port": "to_port",
    "none": "steady",
}


@pytest.fixture(scope="module")
def domain(checkout):
    return casuist.load("colreg", checkout)


def create_situation(given, side):
    """On a collision course. Where the question names no bearing, she is on the `side` bow."""
    own_speed = 10 * (given.get("own_making_way", True) and not given.get("own_at_anchor"))
    own_ship = Vessel("", 0j, 0, own_speed, type=given.get("own", "power"))
    own_ship = replace(own_ship, length=given.get("own_length_m", 80))
    bearing, distance = PLACES.get(given.get("encounter"), (side * 45, 4))
    bearing = given.get("target_bearing_deg", bearing)
    distance = 1.56 if "earlier_encounter" in given else given.get("range_nm", distance)
    position = complex(from_polar(bearing, distance))
    velocity = own_speed - position / HOURS
    course, speed = float(get_direction(velocity)), abs(velocity)
    other = Vessel("her", position, course, speed, type=given.get("target", "power"))
    return Situation("", own_ship, [other])


def create_query(given, side):
    plain = create_situation(given, side).to_query()
    ship = plain["ships"][0] | {
        "wind_side": given.get("target_wind_side", "").replace("unknown", "uncertain") or None,
        "to_windward": given["windward"] == "target" if "windward" in given else None,
        "confined": given.get("target_confined_to_channel", False),
        "failing_to_act": given.get("target_failing_to_act"),
        "detected_by": given.get("detected_by"),
        "risk_ruled_out": given.get("risk_of_collision") is False,
        "held_encounter": given.get("earlier_encounter"),
        "held_role": "give_way" if "earlier_encounter" in given else None,
    }
    if given.get("detected_by") == "fog_signal":
        ship |= dict.fromkeys(("range", "course", "speed"))
    event = {True: "agreeing", False: "doubting", None: "nothing"}[given.get("agrees")]
    if "pass_on_targets_side" in given:
        event = f"passing_her_{given['pass_on_targets_side']}"
    return plain | {
        "ships": [ship],
        "waters": given.get("waters", "open_sea"),
        "visibility": "restricted" if given.get("restricted_visibility") else "clear",
        "own_state": "at_anchor" if given.get("own_at_anchor") else "underway",
        "own_wind_side": given.get("own_wind_side"),
        "own_passage": "crossing" if given.get("own_crossing_channel") else "following",
        "own_towing": given.get("own_towing", False),
        "last_manned_tow": given.get("manned") and given["last_of_tow"],
        "manoeuvring": MANOEUVRES.get(given.get("manoeuvre")),
        "channel_event": "blind_bend" if given.get("nearing_blind_bend") else event,
    }


def collect_findings(advice, given):
    (ship,) = advice.values["ships"]
    signal = advice.others[bool(given.get("restricted_visibility"))].decision
    turns = advice.decision in ("turn_to_starboard", "turn_to_port")
    avoided = {"turn_to_port"} if advice.values["port_barred"] else set()
    return {
        "role": {ship["role"]},
        "encounter": {ship["encounter"].split("_from")[0]},
        "not_impede": {ship["not_impede"]},
        "signal": {signal and signal.removeprefix("no_signal")},
        "do": {"take_avoiding_action" if turns else advice.decision},
        "avoid": avoided | ({"cross_ahead"} if (ship["bow_berth"] or 0) > 10 else set()),
    }


def test_every_reading_gets_the_answer_of_the_key(domain, data):
    lines = (data / "colreg" / "uscg_exam" / "situations.jsonl").read_text("utf-8").splitlines()
    wrong = []
    for reading in map(json.loads, lines):
        for side in (1, -1) if reading["ask"] == "role" else (1,):
            actual = collect_findings(
                domain.ask(create_query(reading["given"], side)), reading["given"]
            )
            wrong += [
                (reading["id"], key, actual[key])
                for key, expected in reading["expect"].items()
                if expected not in actual[key]
            ]
    assert (len(lines), wrong) == (50, [])
