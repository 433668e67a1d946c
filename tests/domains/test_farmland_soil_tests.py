"""Classes from a soil test, against the tables as plain Python."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter

import numpy as np
import polars as pl
import pytest

import casuist

NAME = "farmland-grading"
NUTRIENTS = {
    "organic_matter": ("om_class", "low_organic_matter", [6, 10, 20, 30, 40]),
    "available_p": ("p_class", "low_phosphorus", [3, 5, 10, 20, 40]),
    "available_k": ("k_class", "low_potassium", [30, 50, 100, 150, 200]),
    "total_n": ("n_class", "low_nitrogen", [0.5, 0.75, 1, 1.5, 2]),
    "hydrolysable_n": ("alkali_n_class", "low_nitrogen", [30, 60, 90, 120, 150]),
}
PH_EDGES = [5.5, 6.5, 7.5, 8.5]
# By metal: the land use with its own screening values, those values, the others, and the controls.
METALS = {
    "cadmium": ("paddy", [0.3, 0.4, 0.6, 0.8], [0.3, 0.3, 0.3, 0.6], [1.5, 2, 3, 4]),
    "mercury": ("paddy", [0.5, 0.5, 0.6, 1], [1.3, 1.8, 2.4, 3.4], [2, 2.5, 4, 6]),
    "arsenic": ("paddy", [30, 30, 25, 20], [40, 40, 30, 25], [200, 150, 120, 100]),
    "lead": ("paddy", [80, 100, 140, 240], [70, 90, 120, 170], [400, 500, 700, 1000]),
    "chromium": ("paddy", [250, 250, 300, 350], [150, 150, 200, 250], [800, 850, 1000, 1300]),
    "copper": ("orchard", [150, 150, 200, 200], [50, 50, 100, 100], []),
    "nickel": ("", [], [60, 70, 100, 190], []),
    "zinc": ("", [], [200, 200, 250, 300], []),
}
LAND_USES = ["paddy", "dry", "orchard"]


@pytest.fixture(scope="module")
def domain(checkout):
    return casuist.load(NAME, checkout)


def list_edge_values(edges):
    return [round(edge + step, 2) for edge in edges for step in (-0.01, 0, 0.01)]


def classify_soil(row):
    classes = {
        column: 6 - bisect_left(edges, row[name])
        for name, (column, _factor, edges) in NUTRIENTS.items()
    }
    limits = [
        (row["slope"] > 15, "steep_slope"),
        (row["effective_depth"] < 60, "shallow_soil"),
        (row["ph"] < 5.5, "acid_soil"),
        (row["ph"] >= 8.5, "alkaline_soil"),
        *((classes[c] == max(4, *classes.values()), f) for c, f, _edges in NUTRIENTS.values()),
    ]
    return classes | {
        "survey_ph": ["3a", "2a", "10", "2b", "3b"][bisect_right(PH_EDGES, row["ph"])],
        "survey_om": 3 - bisect_right([10, 20], row["organic_matter"]),
        "survey_depth": 3 - bisect_right([60, 100], row["effective_depth"]),
        "survey_slope": 1 + bisect_left([2, 6, 15, 25], row["slope"]),
        "limiting_factor": next((factor for holds, factor in limits if holds), "none_found"),
    }


def classify_pollution(row):
    band, rank = bisect_left(PH_EDGES[:3], row["ph"]), 0
    for name, (land_use, special, usual, controls) in METALS.items():
        screening = special if row["land_use"] == land_use else usual
        rank = max(rank, row[name] > screening[band])
        rank = max(rank, 2 * bool(controls and row[name] > controls[band]))
    return ["priority_protection", "safe_use", "strict_control"][rank]


def generate_soils(count):
    random = np.random.default_rng(0)
    edges = {name: cuts for name, (_column, _factor, cuts) in NUTRIENTS.items()}
    edges |= {"ph": PH_EDGES, "slope": [2, 6, 15, 25], "effective_depth": [60, 100]}
    return pl.DataFrame({n: random.choice(list_edge_values(e), count) for n, e in edges.items()})


def test_classes_and_the_main_limit_agree_with_the_tables(domain):
    for row in domain.decide(generate_soils(3000)).iter_rows(named=True):
        expected = classify_soil(row) | {"limiting_factor_status": "firm"}
        assert {name: row[name] for name in expected} == expected


@pytest.mark.parametrize("name", ["ph", "organic_matter", "available_p", "available_k"])
def test_a_row_is_provisional_only_if_the_missing_value_could_change_it(domain, name):
    soils = generate_soils(600)
    values = list_edge_values(NUTRIENTS[name][2] if name in NUTRIENTS else PH_EDGES)
    for row in domain.decide(soils.drop(name)).iter_rows(named=True):
        factors = {classify_soil(row | {name: value})["limiting_factor"] for value in values}
        expected = ("provisional", name) if len(factors) > 1 else ("firm", None)
        assert (row["limiting_factor_status"], row["limiting_factor_needs"]) == expected
        assert row["limiting_factor"] in factors


def test_pollution_classes_agree_with_the_tables_at_every_limit(domain):
    rows = [
        dict.fromkeys(METALS, 0.1) | {name: value, "ph": ph, "land_use": land_use}
        for name, (_land_use, *limits) in METALS.items()
        for value in list_edge_values({limit for part in limits for limit in part})
        for ph in list_edge_values(PH_EDGES[:3])
        for land_use in LAND_USES
    ]
    table = pl.DataFrame(rows)
    advice = domain.decide(table)
    assert advice["pollution_class"].to_list() == list(map(classify_pollution, rows))
    assert set(advice["pollution_class_status"]) == {"firm"}

    for row in domain.decide(table.drop("land_use").unique()).iter_rows(named=True):
        classes = {classify_pollution(row | {"land_use": land_use}) for land_use in LAND_USES}
        assert row["pollution_class_status"] == ("provisional" if len(classes) > 1 else "firm")
        assert row["pollution_class"] == max(classes)


@pytest.mark.parametrize(
    ("zone", "weights"),
    [
        ("南岭丘陵山地林农区", [1270, 1369, 1046, 1070, 905, 731, 704, 681, 594, 579, 557, 494]),
        ("江南丘陵山地农林区", [1334, 1164, 1105, 784, 963, 676, 1073, 605, 638, 558, 577, 523]),
        ("鄂豫皖平原山地农林区", [1494, 1380, 1050, 1001, 794, 697, 509, 588, 664, 602, 588, 633]),
    ],
)
def test_each_zone_has_its_own_weights(domain, zone, weights):
    memberships = {
        "landform": ("middle_hill", 0.7),
        "water_supply": ("met", 0.8),
        "organic_matter": (25, 0.8787),
        "drainage": ("not_met", 0.3),
        "plough_texture": ("clay_loam", 0.9),
        "profile": ("thin", 0.55),
        "ph": (6, 0.8730),
        "available_k": (120, 0.7648),
        "plough_layer": (18, 0.8145),
        "effective_depth": (100, 1),
        "available_p": (15, 0.5947),
        "bulk_density": (1.3, 0.9828),
    }
    advice = domain.ask({name: value for name, (value, _m) in memberships.items()} | {"zone": zone})
    index = np.dot(weights, [membership for _value, membership in memberships.values()]) / 10_000
    cuts = [0.6960, 0.7224, 0.7488, 0.7751, 0.8015, 0.8279, 0.8543, 0.8806, 0.9070]
    assert advice.values["quality_index"] == pytest.approx(index, abs=2e-5)
    assert advice.others[2].decision == str(10 - bisect_right(cuts, index))


def test_the_worked_example_of_the_manual(run, checkout, data, tmp_path):
    page = (checkout / "docs" / "farmland-grading.md").read_text("utf-8")
    for name in ("washington_soil_samples.csv", "quebec_potato_trials.csv"):
        result = run("decide", NAME, data / "farmland" / name, "-o", "out.csv", "-w", checkout)
        advice = pl.read_csv(tmp_path / "out.csv")
        counts = Counter(advice["limiting_factor_status"])
        cells = (
            f"{counts[status]} ({counts[status] / len(advice):.0%})"
            for status in ("firm", "contested", "provisional", "undecided", "invalid")
        )
        assert f"| `{name}` | {len(advice)} | {' | '.join(cells)} |" in page
        assert result.err.count("Crop potential)") == 1
        if name.startswith("washington"):
            [printed] = re.findall(r"\nAdvice by outcome and status\n.*?\n```", page, re.DOTALL)
            assert " ".join(printed.strip("`").split()) in " ".join(result.err.split())


def test_non_detects_are_under_the_limits(domain):
    cells = ["未检出", "ND", "＜0.002", "0.01L", "< 0.3 mg/kg", "<0.31", ">5"]
    table = pl.DataFrame([dict.fromkeys(METALS, 0.1) | {"cadmium": cell} for cell in cells])
    advice = domain.decide(table)
    assert advice["pollution_class"].to_list() == ["priority_protection"] * 5 + [None] * 2
    assert "the detection limit may be at most 0.3 mg/kg" in advice["note"][5]
