"""The colreg domain against published situations, and against a second reading of the Rules."""

import csv
from dataclasses import replace
from statistics import mean

import polars as pl
import pytest

import casuist
from benchmarks.navigation import (
    SEED,
    generate_advice,
    load_imazu,
    perturb_situations,
    sail_situations,
)
from benchmarks.navigation_referee import Referee
from casuist.toolkits.navigation.scenario_files import read_situation
from casuist.toolkits.navigation.situations import Situation, Vessel, serialize_targets
from samples import colreg as samples


@pytest.fixture(scope="module")
def domain(checkout):
    return casuist.load("colreg", checkout)


@pytest.fixture(scope="module")
def queries():
    return [situation.to_query() for situation in samples.generate_encounters(300, SEED, fog=0.5)]


def test_the_imazu_problems_are_solved_as_set_rotated_and_disturbed(domain, data):
    plain = load_imazu(data)
    sets = [plain, perturb_situations(plain, SEED, 0), perturb_situations(plain, SEED, 1)]
    results = sail_situations(
        domain.knowledge, [case for situations in sets for case in situations]
    )
    assert [verdict for _passage, verdict in results if not verdict.passes] == []
    for start in (0, 22, 44):
        assert mean(verdict.extra for _passage, verdict in results[start : start + 22]) <= 0.08
    firsts = [passage.orders[0] for passage, _result in results]
    assert [order.turn for order in firsts[:22]] == [order.turn for order in firsts[22:44]]
    assert all(order.turn >= 30 for order in firsts)
    assert all(order.turn < 90 for order in firsts[:22])
    assert [order.basis for order in firsts[:22]].count("case") >= 20
    # In the fourth, own ship is only a stand-on vessel.
    assert [number for number, order in enumerate(firsts[:22], 1) if order.minutes > 0] == [4]


def test_the_dnv_targets_are_classified_as_labelled(domain, data):
    directory = data / "colreg" / "dnv_baseline"
    with (directory / "labels.csv").open(encoding="utf-8") as file:
        labels = list(csv.DictReader(file))
    actual = [
        target
        for path in sorted((directory / "situations").glob("*.json"))
        for target in serialize_targets(domain.ask(read_situation(path).to_query()))
    ]
    assert len(actual) == 71
    assert [item["encounter"] for item in actual] == [item["encounter"] for item in labels]
    for key, tolerance in (("range_nm", 0.01), ("tcpa_min", 0.1)):
        expected = [float(item[key]) for item in labels]
        assert [item[key] for item in actual] == pytest.approx(expected, abs=tolerance)


def find_violations(knowledge, queries):
    pairs = zip(queries, generate_advice(knowledge, queries), strict=True)
    return [breach for query, advice in pairs for breach in Referee(query).find_violations(advice)]


def test_no_advice_on_random_encounters_breaks_a_rule(domain, queries):
    assert find_violations(domain.knowledge, queries) == []


@pytest.mark.parametrize(
    ("rule", "paragraph"),
    [
        ("not_towards_her_in_fog", "19(d)(ii)"),
        ("not_to_port_in_fog", "19(d)(i)"),
        ("pass_at_a_safe_distance", "8(d), 15, 16"),
        ("doubt_blasts", "34"),
    ],
)
def test_the_referee_notices_a_rule_that_does_nothing(domain, queries, rule, paragraph):
    rules = domain.knowledge.rules
    disabled = tuple(
        replace(item, unless=item.condition) if item.name == rule else item for item in rules.rules
    )
    knowledge = replace(domain.knowledge, rules=replace(rules, rules=disabled))
    assert paragraph in {item.split(":")[0] for item in find_violations(knowledge, queries[:200])}


def test_advice_does_not_depend_on_the_order_of_the_ships(domain, queries):
    backwards = [query | {"ships": query["ships"][::-1]} for query in queries]
    assert list(generate_advice(domain.knowledge, backwards)) == list(
        generate_advice(domain.knowledge, queries)
    )


def test_the_bundled_cases_are_what_the_simulation_gives(domain):
    def good(table):
        return table.filter(pl.col("case_ending").is_null()).drop("case_ending")

    fresh = good(samples.generate_cases(domain.knowledge, 200))
    assert len(fresh) > 100
    assert (
        fresh.rows()
        == good(pl.read_csv(samples.CASES_FILE, infer_schema_length=None)).rows()[: len(fresh)]
    )


def test_a_case_that_ended_badly_warns_and_is_not_reused(domain):
    bad = pl.read_csv(samples.CASES_FILE).filter(case_ending="bad")["case_id"].to_list()
    advices = [
        domain.ask(item.to_query()) for item in samples.generate_encounters(12, samples.SEED)
    ]
    assert any("ended badly: she held on" in (item.note or "") for item in advices)
    assert not {match.case for item in advices for match in item.explanation.matches} & set(bad)


def test_where_nothing_keeps_the_distance_the_best_is_a_last_resort(domain):
    ahead = Vessel("A", 0.9 + 0j, 180, 12)
    advice = domain.ask(Situation("", Vessel("", 0j, 0, 12), [ahead]).to_query())
    assert (advice.decision, advice.status) == ("turn_to_starboard", "contested")
    assert "last resort" in advice.caveats
    assert advice.explanation.alerts[0].urgent
    assert 0.15 < advice.values["closest"] < 0.5


def test_a_ship_that_cannot_be_plotted_leaves_no_firm_advice(domain):
    others = [Vessel("A", 5 + 0j, 180, 12), Vessel("B", 2 + 2j, None, 12)]
    advice = domain.ask(Situation("", Vessel("", 0j, 0, 12), others).to_query())
    assert advice.status == "undecided"
    assert "Risk of collision with A" in advice.note
