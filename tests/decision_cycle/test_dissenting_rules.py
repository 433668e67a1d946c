"""A `recommend` rule that disagrees with agreeing cases."""

import polars as pl
import pytest

from tests.decision_cycle.pumps import AGREED, VOCABULARY

CASES = """
case_id,heat,noise,leak,spare,action
a1,40,low,no,no,run
a2,41,low,no,,run
a3,42,low,no,no,run
b1,120,high,no,no,slow
b2,121,high,yes,no,slow
b3,122,high,no,no,slow
"""
HALT = "rule halt when leak then recommend stop"
LOUD = {"heat": 121, "noise": "high"}


@pytest.mark.parametrize(
    ("rules", "query", "expected"),
    [
        (HALT, {**AGREED, "leak": "yes"}, ("stop", "firm", "rule")),
        (HALT, {**AGREED, "leak": "no"}, ("run", "firm", "case")),
        (HALT, AGREED, ("run", "provisional", "case")),
        (HALT, {**LOUD, "leak": "yes"}, ("slow", "contested", "case")),
        (HALT, LOUD, ("slow", "firm", "case")),
        (
            "rule halt when spare then recommend stop",
            {**AGREED, "spare": "yes"},
            ("run", "contested", "case"),
        ),
        (
            "rule halt unverified when leak then recommend stop",
            {**LOUD, "leak": "yes"},
            ("slow", "firm", "case"),
        ),
        (
            "rule halt unverified when leak then recommend stop",
            {**AGREED, "leak": "yes"},
            ("stop", "firm", "rule"),
        ),
        (
            "rule halt when heat > 30 unless not leak then recommend stop",
            {**AGREED, "leak": "yes"},
            ("stop", "firm", "rule"),
        ),
        (
            f"{HALT}\nrule keep when heat < 50 then forbid stop",
            {**AGREED, "leak": "yes"},
            ("run", "firm", "case"),
        ),
        (
            "rule a when leak then recommend clean\nrule b when heat < 50 then recommend grease",
            {**AGREED, "leak": "yes"},
            ("service", "firm", "rule"),
        ),
    ],
)
def test_the_condition_on_the_matches_selects_rule_or_cases(make_domain, rules, query, expected):
    advice = make_domain(VOCABULARY, rules, CASES).ask(query)
    assert (advice.decision, advice.status, advice.basis) == expected


def test_the_note_says_why_the_rule_or_the_cases_decided(make_domain):
    domain = make_domain(VOCABULARY, HALT, CASES)
    assert "no precedent: halt applies here" in domain.ask({**AGREED, "leak": "yes"}).note
    assert "but halt recommends stop" in domain.ask({**LOUD, "leak": "yes"}).note
    assert list(domain.ask(AGREED).needs) == ["leak"]


def test_repeated_queries_in_a_batch_keep_their_own_conditions(make_domain):
    queries = [{**facts, "leak": leak} for facts in (LOUD, AGREED) for leak in ("yes", "no")]
    result = make_domain(VOCABULARY, HALT, CASES).decide(pl.DataFrame(queries * 20))
    assert result["decision"].to_list() == ["slow", "slow", "stop", "run"] * 20
    assert result["status"].to_list() == ["contested", "firm", "firm", "firm"] * 20


@pytest.mark.parametrize(
    ("price", "expected"),
    [(500, (500, "firm", "rule")), (104, (105, "firm", "case"))],
)
def test_a_number_disagrees_only_outside_the_interval(make_domain, price, expected):
    vocabulary = """
    attributes: {size: {type: number}, rushed: {type: yes/no, weight: 0}}
    decisions: {price: {type: number}}
    retrieval: {neighbours: 2}
    """
    cases = "size,rushed,price\n10,no,100\n12,no,110\n50,no,200\n52,no,900"
    domain = make_domain(vocabulary, f"rule rush when rushed then recommend price = {price}", cases)
    advice = domain.ask({"size": 11, "rushed": "yes"})
    assert (advice.decision, advice.status, advice.basis) == expected
