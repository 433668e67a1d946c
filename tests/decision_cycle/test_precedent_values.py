"""Rules read the case that supports a candidate as `precedent.NAME`."""

import polars as pl
import pytest

from casuist import CasuistError
from casuist.domain.facade import ask_why_not

VOCABULARY = """
attributes:
  miles: {type: number, unit: km, label: {zh: 里程, en: miles}, weight: 1}
  cargo: {type: category, values: [coal, milk, glass], weight: 1}
  toll: {type: number, weight: 0}
decisions:
  vehicle:
    type: category
    values: [van, truck, ship]
    parameters:
      fuel: {type: number, unit: kg}
  price: {type: number, label: {zh: 运价, en: price}}
retrieval: {neighbours: 2, threshold: 0, sub_library: [cargo]}
"""
CASES = """
case_id,miles,cargo,toll,vehicle,fuel,price
a,100,coal,5,truck,30,200
b,200,coal,,truck,50,600
c,10,milk,1,van,2,40
d,20,milk,1,van,3,50
"""
PER_MILE = """
let price_per_mile = precedent.price / precedent.miles
rule scale then adjust price = price_per_mile * miles
"""
COAL = {"miles": 110, "cargo": "coal"}


@pytest.fixture
def load(make_domain):
    return lambda rules, vocabulary=VOCABULARY: make_domain(vocabulary, rules, CASES)


@pytest.mark.parametrize(
    "rules",
    [
        PER_MILE,
        "规则 scale 则 调整 运价 = 先例.运价 / 先例.里程 * 里程",
        "let rate = price / miles\nrule scale then adjust price = precedent.rate*miles",
        "rule scale then adjust price = precedent.price/precedent.miles*miles",
    ],
)
def test_a_number_is_adapted_from_the_most_similar_case_of_each_row(load, rules):
    table = pl.DataFrame({"miles": [110, 190, 12], "cargo": ["coal", "coal", "milk"]})
    domain = load(rules)
    advice = [domain.ask(row).others[0] for row in table.to_dicts()]
    expected = [("a", 220), ("b", 570), ("c", 48)]
    assert [(item.precedent, item.decision) for item in advice] == expected
    assert domain.decide(table)["price"].to_list() == [220, 570, 48]


def test_the_explanation_shows_the_values_of_the_precedent(load):
    advice = load(PER_MILE).ask(COAL)
    facts = advice.others[0].explanation.rules[0].facts
    assert [(fact.name, fact.value) for fact in facts] == [
        ("precedent.miles", 100),
        ("precedent.price", 200),
    ]
    assert advice.values == {"price_per_mile": 2}


def test_parameters_and_warnings_read_the_precedent(load):
    advice = load("""
        rule more then adjust fuel = precedent.fuel * miles / precedent.miles
        rule tell when precedent.vehicle = truck then warn "It ran {precedent.miles}"
    """).ask(COAL)
    assert advice.parameters[0].value == pytest.approx(33)
    assert [alert.text for alert in advice.explanation.alerts] == ["It ran 100 km"]


def test_guards_judge_each_candidate_by_its_own_precedent(load):
    domain = load("rule far when miles > precedent.miles + 5000 m then forbid vehicle")
    assert domain.ask({**COAL, "miles": 104}).decision == "truck"
    assert domain.ask(COAL).decision is None
    required = load("rule swap when precedent.toll > 2 then require van")
    assert required.ask(COAL).decision != "truck"
    assert required.ask({"miles": 12, "cargo": "milk"}).decision == "van"


def test_why_not_judges_an_outcome_by_its_nearest_case(load):
    vocabulary = VOCABULARY.replace(", sub_library: [cargo]", "")
    domain = load("rule far when miles > 2 * precedent.miles then forbid vehicle", vocabulary)
    reason = ask_why_not(domain, COAL, "van").reasons[0]
    assert reason.kind == "veto"
    assert reason.details == ("miles: 110 km, above 40 km", "precedent.miles: 20 km")


@pytest.mark.parametrize(
    ("answers", "decision"),
    [({"miles": 9, "cargo": "glass"}, "ship"), ({"miles": 190, "cargo": "coal"}, "truck")],
)
def test_an_unknown_value_of_the_precedent_is_never_asked_for(load, answers, decision):
    domain = load("""
        rule sail when cargo = glass then recommend ship
        rule dear when precedent.toll > 9 then forbid vehicle
    """)
    advice = domain.ask(answers)
    assert (advice.decision, advice.status, advice.needs) == (decision, "provisional", ())
    assert "precedent.toll has no value" in advice.note
    assert domain.consult(answers).next_question() is None


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ("let x = precedent.mile", "named mile.*did you mean miles"),
        ("rule r when precedent.cargo = wood then forbid van", "wood is not a value"),
        ("rule r when precedent.miles > 3 kg then forbid van", "kg"),
        ("rule r then adjust fuel = precedent.miles", "km"),
        ("rule r when precedent.miles > 3 then recommend van", "proposal cannot depend"),
        ("let p = precedent.price\nrule r then require price = p", "proposal cannot depend"),
        ("let p = precedent.price\nlet q = precedent.p", "a case has none"),
        ("let miles = precedent.miles", "domain.yaml:2.*cases are compared by miles"),
    ],
)
def test_an_impossible_read_is_an_error_on_loading(load, rules, expected):
    with pytest.raises(CasuistError, match=f"(?s){expected}"):
        load(rules)


@pytest.mark.parametrize(
    "rules",
    [
        "let precedent = miles * 2\nlet x = precedent",
        "let precedent.miles = miles * 2\nlet x = precedent.miles",
        "let x = sum(precedent.miles for precedent in legs)",
    ],
)
def test_a_domain_may_use_precedent_as_its_own_name(load, rules):
    vocabulary = VOCABULARY + "tables: {legs: {attributes: {miles: {type: number, unit: km}}}}"
    advice = load(rules, vocabulary).ask({**COAL, "legs": [{"miles": 20}, {"miles": 200}]})
    assert advice.values["x"] == 220


def test_check_accepts_rules_that_read_the_precedent(load, run):
    load(
        PER_MILE
        + "rule far when precedent.cargo = coal and precedent.miles < 150 then forbid truck"
    )
    result = run("check", "test")
    assert result.status == 0, result.out + result.err
    assert "far" not in result.out


def test_a_correction_is_the_precedent_of_its_own_candidate(load):
    domain = load(PER_MILE)
    domain.consult(COAL).correct({"vehicle": "truck", "price": 330}, anyway=True)
    advice = domain.ask(COAL)
    assert (advice.others[0].decision, advice.values["price_per_mile"]) == (330, 3)
