"""Roles from both bridges, the size of turns, and the manual's worked example."""

import json
import re
from collections import Counter
from statistics import mean

import numpy as np
import pytest

import casuist
from benchmarks.navigation import find_needless_large_turn, load_dnv, sail_situations
from benchmarks.navigation_referee import Referee
from casuist.plugin_api import BatchEngine
from casuist.toolkits.navigation.geometry import from_polar
from casuist.toolkits.navigation.situations import (
    Situation,
    Vessel,
    decode_queries,
    serialize_targets,
)

PAIR_COUNT = 10_000
VESSEL_TYPES = {"power": 0.7, "sailing": 0.15, "fishing": 0.1, "not_under_command": 0.05}


@pytest.fixture(scope="module")
def domain(checkout):
    return casuist.load("colreg", checkout)


def generate_query_pairs(pair_count):
    """Return the queries of two-ship encounters. Rows 2n and 2n + 1 are the two bridges."""
    random = np.random.default_rng(8)
    shape = pair_count, 2
    courses, speeds = random.uniform(0, 360, shape), random.uniform(0, 22, shape)
    types = random.choice(list(VESSEL_TYPES), shape, p=list(VESSEL_TYPES.values()))
    wind_sides = random.choice(["port", "starboard"], shape)
    motion = np.diff(from_polar(courses, speeds))[:, 0]
    miss = 1j * motion / np.abs(motion) * random.normal(0, 0.6, pair_count)
    position = miss - motion * (random.exponential(20, pair_count) - 2) / 60
    bearings = (np.degrees(np.angle(position))[:, None] + [0, 180]) % 360
    visibilities = random.choice(["clear", "restricted"], pair_count, p=[0.8, 0.2])
    return [
        {
            "waters": "open_sea",
            "visibility": str(visibilities[pair]),
            "own_state": "underway",
            "own_type": str(types[pair, own]),
            "own_course": courses[pair, own],
            "own_speed": speeds[pair, own],
            "own_wind_side": str(wind_sides[pair, own]),
            "ships": [
                {
                    "bearing": bearings[pair, own],
                    "range": abs(position[pair]),
                    "course": courses[pair, other],
                    "speed": speeds[pair, other],
                    "type": str(types[pair, other]),
                    "wind_side": str(wind_sides[pair, other]),
                    "to_windward": bool(own),
                }
            ],
        }
        for pair in range(pair_count)
        for own, other in ((0, 1), (1, 0))
    ]


def test_both_bridges_get_the_same_risk_and_compatible_roles(domain):
    facts = decode_queries(generate_query_pairs(PAIR_COUNT), domain.vocabulary)
    values = BatchEngine.from_domain(domain).derive_values(facts)

    def count_pairs(name):
        column = values.get_child_column("ships", name)
        assert column.known.all()
        return Counter(map(frozenset, np.array(column.levels)[column.data].reshape(-1, 2).tolist()))

    assert set(count_pairs("risk")) == {frozenset({"yes"}), frozenset({"no"})}
    role_counts = count_pairs("role")
    assert role_counts[frozenset({"stand_on", "give_way"})] > PAIR_COUNT / 3
    assert all("give_way" in roles for roles in role_counts if "stand_on" in roles)


@pytest.mark.parametrize(
    ("first", "second", "expected_risk"),
    [
        (Vessel("A", 0j, 90, 10.5), Vessel("B", 0.09 + 0.7j, 335, 11.5), True),
        (Vessel("A", 0j, 78.3, 5.5), Vessel("B", -1.59 + 2.27j, 343.5, 10), False),
    ],
    ids=["port to port", "close ahead of the give-way vessel"],
)
def test_one_ship_gives_way_and_the_other_stands_on(domain, first, second, expected_risk):
    targets = [
        serialize_targets(domain.ask(Situation("", own, [other]).to_query()))[0]
        for own, other in ((first, second), (second, first))
    ]
    assert [(t["encounter"], t["role"], t["risk"]) for t in targets] == [
        ("CR-GW", "give_way", expected_risk),
        ("CR-SO", "stand_on", expected_risk),
    ]


def test_the_dnv_situations_need_no_large_turn(domain, data):
    situations = list(load_dnv(data).values())
    passages, tracks = zip(*sail_situations(domain.knowledge, situations), strict=True)
    assert not any(map(find_needless_large_turn, situations, passages))
    assert sum(track.passes for track in tracks) >= 24
    assert mean(track.extra for track in tracks) < 0.14


def test_the_turn_of_a_precedent_is_reduced_to_the_least_that_clears(domain):
    query = Situation("", Vessel("", 0j, 0, 12), [Vessel("A", 4 + 4j, 270, 12)]).to_query()
    advice = domain.ask(query)
    assert (advice.basis, advice.values["alteration"]) == ("case", 30)
    assert Referee(query | {"own_length": 100}).find_smaller_turns(35) == [30]
    assert "On 030° at 12 kn" in advice.note


def test_unknown_facts_about_a_lane_matter_only_to_a_stand_on_vessel(domain):
    def get_status(bearing, course):
        ship = {"bearing": bearing, "range": 6, "course": course, "speed": 12, "type": "power"}
        own_ship = {"own_type": "power", "own_course": 0, "own_speed": 12}
        conditions = {"waters": "separation_scheme", "visibility": "clear"}
        return domain.ask(own_ship | conditions | {"ships": [ship]}).status

    assert (get_status(45, 270), get_status(315, 90)) == ("firm", "provisional")


def test_the_worked_example_has_the_figures_of_the_manual(run, checkout, data):
    log = data / "colreg" / "ais" / "collision_scot_carrier_karin_hoej.csv"
    page = (checkout / "docs" / "colreg.md").read_text("utf-8")
    rows = re.findall(r"^\| (\d\d:\d\d) \| (.*) \|$", page, re.MULTILINE)
    assert len(rows) == 8
    statuses = Counter()
    for time, expected_cells in rows:
        arguments = "--ship", "232018267", "--at", time, "--json", "-w", checkout
        result = json.loads(run("ais", log, *arguments).out)
        (target,) = result["targets"]
        cells = [
            f"{target['range_nm']:.2f}",
            f"{abs(target['dcpa_nm']):.2f}",
            f"`{result['decision']}`",
            f"{result['turn']:.0f}°",
            f"{result['values']['new_course']:03.0f}°",
            f"`{result['status']}`",
        ]
        assert (target["role"], " | ".join(cells)) == ("give_way", expected_cells)
        statuses[result["status"]] += 1
    for status in ("firm", "contested", "provisional", "undecided"):
        assert f"{100 * statuses[status] / len(rows):g} % `{status}`" in page
