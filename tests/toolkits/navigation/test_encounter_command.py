"""casuist encounter, its files, its plot and its report."""

import json
from xml.etree import ElementTree

import numpy as np
import pytest
from rich.cells import cell_len

import casuist
from benchmarks.navigation_referee import evaluate_track
from casuist.domain.figures import figures
from casuist.toolkits.navigation.scenario_files import read_situation
from casuist.toolkits.navigation.situations import Situation, Vessel

HEADER = "case,ship,east_nm,north_nm,course_deg,speed_kn\n"
CROSSING = HEADER + "7,0,1,2,90,24\n7,1,7,-4,0,24\n7,2,1,9,0,10\n"


@pytest.fixture
def encounter(run, checkout, tmp_path):
    def run_command(content, *arguments, name="ships.csv"):
        (tmp_path / name).write_text(content, encoding="utf-8")
        return run("encounter", name, *arguments, "-w", checkout)

    return run_command


def create_traffic(**target):
    def ship(lat, heading):
        route = [{"position": {"lat": lat, "lon": 179.99}, "leg": {"sog": 10}}]
        return {"initial": {"heading": heading}, "waypoints": route}

    return json.dumps({"ownShip": ship(10, 0), "targetShips": [ship(10.1, 180) | target]})


def test_sailing_gives_the_targets_and_a_track_in_the_frame_of_the_file(encounter, tmp_path):
    result = json.loads(encounter(CROSSING, "--sail", "--json", "--report", "page.html").out)
    first, second = result["targets"]
    assert (first["encounter"], first["role"], second["encounter"]) == ("CR-GW", "give_way", None)
    geometry = [first[key] for key in ("rel_bearing_deg", "aspect_deg", "dcpa_nm", "tcpa_min")]
    assert geometry == [45, 315, 0, 15]
    track = np.array(result["track"])
    assert track[0].tolist() == [0, 1, 2, 90]
    assert np.diff(track[:, 0]).max() <= 10 / 60 + 1e-9
    verdict = evaluate_track(
        read_situation(tmp_path / "ships.csv").to_query(), track - [0, 1, 2, 0]
    )
    assert verdict.passes
    assert first["closest_nm"] == pytest.approx(verdict.closest, abs=0.005)
    assert result["extra_distance"] == pytest.approx(verdict.extra, abs=0.001)
    assert (tmp_path / "page.html").read_text("utf-8").count('role="img"') == 2


def test_the_terminal_cites_paragraphs_draws_the_plot_and_gives_the_notice(encounter):
    out = encounter(CROSSING).out
    for words in ("turn to starboard", "COLREG Rule 15", "one short", "@", "not navigation equip"):
        assert words in out
    assert "向右转向" in encounter(CROSSING, "--lang", "zh").out


def test_answers_change_the_conditions(encounter):
    result = json.loads(encounter(CROSSING, "能见度=fog", "own_speed=24 kn", "--json").out)
    assert (result["targets"][0]["role"], result["fog_signal"]) == ("no_stand_on_vessel", "P")


def test_the_two_stage_search_finds_cases_too(encounter):
    result = json.loads(encounter(CROSSING, "--search", "art1", "--json").out)
    assert result["explanation"]["matches"][0]["mark"] == "simulated"


def test_json_takes_the_kind_of_vessel_from_her_status(encounter):
    fishing = create_traffic(initial={"cog": 180, "sog": 5, "navStatus": "Engaged in fishing"})
    result = json.loads(encounter(fishing, "--json", name="a.json").out)
    assert (result["targets"][0]["speed_kn"], result["targets"][0]["encounter"]) == (5, "HO")
    assert "power_gives_way" in result["rules"]


def test_a_name_stays_text_in_the_report(encounter, tmp_path):
    named = create_traffic(static={"name": "<b>\x1b[2J"})
    result = encounter(named, "--report", "page.html", name="a.json")
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "<b>" not in page
    assert "&lt;b&gt;" in page
    assert "\x1b" not in result.out


def test_an_empty_sea_is_sailed_straight(encounter):
    result = json.loads(encounter(HEADER + "1,0,0,0,0,60\n", "--sail", "--json").out)
    assert (result["decision"], result["orders"], result["arrived"]) == (
        *("keep_course_and_speed", [], True),
    )


@pytest.mark.parametrize(
    ("content", "arguments", "words"),
    [
        (CROSSING + "8,0,0,0,0,12\n", [], "it has the cases 7, 8"),
        (CROSSING + "8,1,0,0,0,12\n", [], "case 8 lacks own ship"),
        (CROSSING + "7,1,0,0,0,12\n", [], "ships.csv:5: error: case 7 has ship 1 twice"),
        (CROSSING + "7,3,0,0,0,fast\n", [], "ships.csv:5: error: column speed_kn"),
        (CROSSING + "7,3,0,,0,12\n", [], "ships.csv:5: error: north_nm is missing"),
        ("case,ship\n1,0\n", [], "lacks the columns east_nm"),
        (CROSSING, ["visibility=purple"], "purple"),
        (CROSSING, ["goal_range=9000", "--sail"], "hours away"),
        (CROSSING, ["--report", "ships.csv"], "written as .html"),
        ('{"ownShip": ', [], "not valid JSON"),
        ("[1]", [], "not a traffic situation"),
        (
            create_traffic(initial={"heading": 400}),
            [],
            "targetShips.0.initial.heading cannot be 400",
        ),
        (create_traffic(waypoints=[]), [], "targetShips.0.initial.position is missing"),
    ],
)
def test_unusable_input_is_refused_with_its_place(encounter, content, arguments, words):
    result = encounter(content, *arguments, name="a.json" if content[0] in "{[" else "ships.csv")
    assert result.status == 2
    assert words in result.err


def test_the_plot_fits_its_box_and_shows_the_trial(checkout):
    domain = casuist.load("colreg", checkout)
    answers = Situation("", Vessel("", 0j, 0, 12), [Vessel("A&B", 3 + 3j, 270, 12)]).to_query()
    advice = domain.ask(answers)
    (plot,) = figures(domain, answers, advice)
    for width, height in [(80, 24), (30, 10), (3, 3), (0, 0)]:
        lines = plot.text(width, height).splitlines()
        assert len(lines) <= height
        assert all(cell_len(line) <= width for line in lines)
    picture = plot.text(80, 24).split("North")[0]
    assert set("@1*.Xx") <= set(picture)
    words = "".join(ElementTree.fromstring(plot.svg()).itertext())
    assert f"A&B, {advice.values['closest']:.2f} NM" in words
    assert figures(domain, {}, domain.ask({})) == []


def test_a_condition_given_as_unknown_is_not_taken_for_granted(encounter):
    usual, uncertain = (
        json.loads(encounter(CROSSING, "--json", *more, name="ships.csv").out)
        for more in ([], ["visibility=unknown"])
    )
    assert "visibility" not in usual["needs"]
    assert "visibility" in uncertain["needs"]
