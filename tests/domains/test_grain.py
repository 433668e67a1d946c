import gc
import json
import math
import shutil

import numpy as np
import polars as pl
import pytest

import casuist
from samples import grain_storage

GRAIN = "grain-storage"
SENTENCE = "小麦水分14.5%，粮温28度，发现玉米象"
VENTILATING = {
    "ventilation": ["may_start", "may_continue"],
    "heating_response": ["ventilate_heat_away"],
    "condensation_response": ["turn_and_air", "ventilate_pile"],
}


@pytest.fixture(scope="module")
def domain(checkout):
    return casuist.load(GRAIN, checkout)


@pytest.mark.parametrize(
    ("sentence", "answers"),
    [
        (
            SENTENCE,
            {
                "grain": "wheat",
                "moisture": 14.5,
                "grain_temperature": 28,
                "pests": ["maize_weevil"],
            },
        ),
        ("玉米象", {"pests": ["maize_weevil"]}),
        ("玉米中发现玉米象和米象", {"grain": "maize", "pests": ["maize_weevil", "rice_weevil"]}),
        ("发现大谷蠹", {"pests": ["larger_grain_borer"]}),
        ("未发现玉米象", {}),
        ("没有发现玉米象、米象", {}),
        ("未发现玉米象，米象，谷蠹", {}),
        ("玉米象，米象均未发现", {}),
        ("玉米象未发现", {}),
        ("无玉米象", {}),
        ("结露：无", {"condensation": "none"}),
        ("玉米象：无", {}),
        ("玉米象0头", {}),
        ("未在小麦中发现玉米象", {}),
        ("疑似玉米象", {}),
        ("发现玉米象，疑似谷斑皮蠹", {}),
        ("有玉米象吗？", {}),
        ("去年发现玉米象", {}),
        ("未发现检疫性害虫", {}),
        ("未检查害虫", {}),
        ("小麦未发现玉米象", {"grain": "wheat"}),
        ("未发现玉米象，但发现米象", {"pests": ["rice_weevil"]}),
        ("未发现害虫，无结露，不发热", {"pests": [], "condensation": "none", "warming": False}),
        ("粮温：２８℃ 气温零下5度", {"grain_temperature": 28, "air_temperature": -5}),
        ("安全水分12.5，水分为13%左右", {"safe_moisture": 12.5, "moisture": 13}),
        ("虫口密度每公斤5.5头", {"density": 5.5}),
        ("虫口密度3头/斤", {"density": 6}),
        ("虫口密度5头/袋", {}),
        ("水分超过14%，粮温升高3度，气温20度以上，仓温20-25度", {}),
        ("粮温28度5", {}),
        ("水分145%", {}),
        ("水分13%，水分15%", {}),
        ("温度28度", {}),
        ("小麦和玉米", {}),
        (
            "Wheat, moisture 14.5% and grain temperature is 82.4 °F; maize weevils found",
            {
                "grain": "wheat",
                "moisture": 14.5,
                "grain_temperature": 28,
                "pests": ["maize_weevil"],
            },
        ),
        ("no maize weevil, rice weevil or cadelle", {}),
        ("14.5% moisture, not bagged, no pests", {"moisture": 14.5, "bagged": False, "pests": []}),
    ],
)
def test_sentences(domain, sentence, answers):
    understood = domain.understand(sentence)
    assert understood.answers == answers
    assert answers or understood.unread or understood.absent


def test_asking_with_a_sentence(run, checkout):
    result = run(
        "ask", GRAIN, SENTENCE + "，未发现米象，天气很好", "虫口密度=12", "--json", "-w", checkout
    )
    advice = json.loads(result.out)
    assert advice["decision"] == "severe"
    assert [entry["value"] for entry in advice["understood"]["absent"]] == ["rice_weevil"]
    assert advice["understood"]["unread"] == ["天气很好"]


def test_a_keeper_is_asked_only_for_the_rest(domain):
    known = {"density": 12, "bagged": "no", "purpose": "none", "warming": "no"}
    known |= {"safe_moisture": 12.5, "dangerous_moisture": 15, "condensation": "none"}
    known |= {"hottest_spot": 30}
    consultation, asked = domain.consult(domain.understand(SENTENCE).answers), set()
    while question := consultation.next_question():
        asked.add(question.name)
        consultation.answer(question.name, known.get(question.name))
    assert asked == known.keys()
    assert {entry.status for entry in (consultation.advice, *consultation.advice.others)} == {
        "firm"
    }


def test_the_bin_comes_first_and_no_plan_means_no_ventilation_questions(domain):
    known = {"store": "3", "grain": "wheat", "pests": "none", "purpose": "none", "warming": "no"}
    known |= {"moisture": 12, "safe_moisture": 12.5, "grain_temperature": 12}
    known |= {
        "condensation": "none",
        "hottest_spot": 14,
        "signs": "none",
        "after_eradication": "no",
    }
    consultation, asked = domain.consult(), []
    while question := consultation.next_question():
        asked.append(question.name)
        consultation.answer(question.name, known[question.name])
    assert asked[0] == "store"
    assert {advice.status for advice in consultation.advice.all_decisions} == {"firm"}


def test_a_decision_that_is_not_assessed_has_no_leading_outcome(domain):
    assert not domain.consult({"grain": "wheat"}).leading("ventilation")


def test_retained_cases_never_outvote_the_standard(checkout, tmp_path):
    for part in ("knowledge", "rules", "cases"):
        shutil.copytree(checkout / part / GRAIN, tmp_path / part / GRAIN)
    domain = casuist.load(GRAIN, tmp_path)
    store = {"grain": "wheat", "pests": "米象", "bagged": "no", "grain_temperature": 25}
    for _ in range(3):
        domain.consult(store | {"density": 2}).confirm()
    advice = domain.ask(store | {"density": 3, "grain_temperature": 26})
    assert (advice.decision, advice.basis, advice.others[-1].decision) == ("ordinary", "rule", 7)


def generate_stores(count):
    random = np.random.default_rng(0)
    choices = {
        "grain": ["wheat", "wheat", "maize", "paddy", "soybean", "rapeseed", "barley"],
        "purpose": ["cooling", "cooling", "drying", "conditioning", "natural", "none"],
        "heating_cause": ["wet_grain", "after_ripening", "infestation"],
        "condensation": ["none", "slight", "drops", "within"],
        "paddy_season": ["early", "late"],
        "store_type": ["warehouse", "squat_silo"],
    }
    for name in ("running", "subtropical", "cold_store", "muggy", "warming", "fumigated"):
        choices[name] = ["yes", "no"]
    choices |= {"front_out": ["yes", "no"], "stays_cool": ["yes", "yes", "no"]}
    ranges = {
        "moisture": (9, 18),
        "safe_moisture": (12, 15),
        "target_moisture": (11, 14),
        "grain_temperature": (10, 37),
        "air_temperature": (-3, 28),
        "store_temperature": (10, 30),
        "air_humidity": (30, 98),
        "pile_depth": (1, 3.5),
        "wind_force": (2, 8),
        "temperature_gradient": (0, 1.5),
        "temperature_spread": (0, 6),
        "moisture_gradient": (0, 0.7),
        "moisture_spread": (0, 2),
    }
    return pl.DataFrame(
        {name: random.choice(options, count) for name, options in choices.items()}
        | {name: np.round(random.uniform(*ends, count), 1) for name, ends in ranges.items()}
    )


def test_hiding_facts_never_turns_a_ban_into_advice_to_ventilate(domain):
    whole, random = generate_stores(20_000), np.random.default_rng(1)
    share = random.uniform(0, 0.25, len(whole))
    partial = whole.select(
        column.scatter(np.flatnonzero(random.random(len(whole)) < share), None)
        for column in whole.clone()
    )
    with_all, with_some = domain.decide(whole), domain.decide(partial)
    for decision, outcomes in VENTILATING.items():
        allowed, advised = (
            t[decision].is_in(outcomes).fill_null(False) for t in (with_all, with_some)
        )
        assert 50 < advised.sum() < allowed.sum()
        assert not (advised & ~allowed).any(), partial.filter(advised & ~allowed).row(0, named=True)


def test_cooling_wheat_agrees_with_a_plain_reading_of_the_standard(domain):
    def pressure(t):
        return 611.2 * math.exp(17.62 * t / (243.12 + t))

    table = generate_stores(5000).with_columns(
        grain=pl.lit("wheat"), purpose=pl.lit("cooling"), cold_store=False, warming=False
    )
    curve = [8.48, 9.82, 11.21, 12.57, 13.93, 15.44, 17.38, 20.54]
    agreed = 0
    for row in domain.decide(table.filter(pl.col("grain_temperature") <= 35)).to_dicts():
        t1, t2, warm = row["air_temperature"], row["grain_temperature"], row["subtropical"] == "yes"
        gap = round(t2 - t1, 6)
        enough = gap > (3 if warm else 4) if row["running"] == "yes" else gap >= (6 if warm else 8)
        level = round(row["moisture"] + 0.087 * (t2 - 20), 9)
        humidity = np.interp(level, curve, range(20, 91, 10), left=0, right=0)
        margin = humidity * pressure(t2) / (row["air_humidity"] * pressure(t1))
        is_safe = row["moisture"] <= row["safe_moisture"]
        if is_safe or not 1 <= margin < 1.12:  # In between, the test by densities is stricter.
            advised = row["ventilation"] in VENTILATING["ventilation"]
            assert advised == (enough and (is_safe or margin >= 1)), row
            agreed += 1
    assert agreed > 4000


def test_the_samples_are_those_of_their_script(domain):
    assert pl.read_csv(grain_storage.CASES_FILE).equals(grain_storage.generate_cases())
    assert domain.knowledge.cases.is_sample.all()


def test_a_consultation_leaves_nothing_for_a_collection_to_pause_over(domain):
    def consult():
        consultation = domain.consult({"grain": "wheat", "pests": "maize_weevil"})
        for _step in range(3):
            consultation.answer(consultation.next_question().name, None)

    consult()
    gc.collect()
    gc.disable()
    try:
        consult()
        assert gc.collect() == 0
    finally:
        gc.enable()
