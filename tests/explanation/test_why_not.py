import json

import pytest

from casuist import ask_why_not
from casuist.diagnostics import CasuistError
from tests.decision_cycle.pumps import AGREED, CASES, SPLIT, UNMATCHED, VOCABULARY

RULES = """
let worn = age > 10 and not spare
rule old when worn and heat < 100 then recommend grease
rule leaky when leak then recommend clean
rule too_new overrides leaky when age < 1
rule no_stop source "Manual, 4" when spare is known and not spare then forbid stop
"""


@pytest.fixture
def domain(make_domain):
    return make_domain(VOCABULARY, RULES, CASES)


def said(answer, kind):
    return " | ".join(t for r in answer.reasons if r.kind == kind for t in (r.text, *r.details))


def test_only_the_conditions_that_failed_are_given_with_their_facts(domain):
    text = said(ask_why_not(domain, UNMATCHED | {"age": 4, "spare": False}, "grease"), "unmet")
    assert text == "old does not apply. | age: 4, not above 10"


def test_an_unknown_condition_an_overriding_rule_and_agreeing_cases(domain):
    assert "leak is unknown" in said(ask_why_not(domain, AGREED, "clean"), "unknown")
    new = AGREED | {"leak": True, "age": 0.5}
    assert "overridden by too_new" in said(ask_why_not(domain, new, "clean"), "overridden")
    assert "cases agree" in said(ask_why_not(domain, new | {"age": 3}, "clean"), "lost")


@pytest.mark.parametrize("problem", [SPLIT, AGREED])
def test_a_veto_is_found_whether_or_not_it_was_a_candidate(domain, problem):
    answer = ask_why_not(domain, problem | {"spare": "no"}, "action=stop")
    assert said(answer, "veto").startswith("no_stop (Manual, 4) forbids stop.")


def test_the_vote_and_the_nearest_case_that_had_it(domain, run):
    result = run("ask", "test", "heat=70", "noise=high", "--why-not", "stop", "--json")
    answer = json.loads(result.out)["why_not"]
    assert answer["nearest"]["case"] == "c2"
    assert "heat: 70 degC here, 122 degC there" in answer["reasons"][-1]["details"]
    assert "stop got 0%" in run("ask", "test", "heat=40", "noise=low", "--why-not", "stop").out


def test_the_advice_itself_and_a_slip(domain):
    assert ask_why_not(domain, AGREED, "RUN").is_advised
    with pytest.raises(CasuistError, match="did you mean grease"):
        ask_why_not(domain, AGREED, "greese")


def test_a_number_of_a_later_decision(make_domain):
    vocabulary = VOCABULARY.replace("retrieval:", "  days: {type: number}\nretrieval:")
    rules = "rule usual then recommend days = 30\nrule soon when action = run then adjust days <= 7"
    answer = ask_why_not(make_domain(vocabulary, rules, CASES), AGREED, "days=30")
    assert "soon would change 30 to 7" in said(answer, "veto")
