"""Explanations name the rule of a count, and state a value that a default rule derived."""

import pytest

from casuist.domain.facade import ask_why_not

VOCABULARY = """
attributes:
  ill: {type: yes/no}
  limp: {type: yes/no}
  sunken: {type: yes/no}
  thirsty: {type: yes/no}
decisions:
  plan: {values: [drip, drink, rest]}
"""
RULES = """
rule severe "Severe loss" overrides some
  when at least 2 of (limp, sunken) then let loss = severe
rule some "Some loss" when at least 2 of (thirsty, sunken) then let loss = some
rule neither default then let loss = slight
rule give_drip when ill and loss = severe then recommend drip
rule give_drink when loss = some then recommend drink
rule give_rest when loss = slight then recommend rest
"""
SLIGHT = {"ill": "yes", "limp": "no", "sunken": "yes", "thirsty": "no"}


@pytest.fixture
def domain(make_domain):
    return make_domain(VOCABULARY, RULES)


def test_a_count_is_listed_with_its_conditions(domain):
    assert domain.ask(SLIGHT | {"limp": "yes"}).explanation.brief.facts == (
        "Severe loss: 2 of 2 conditions are met",
        "limp: yes",
        "sunken: yes",
    )


def test_a_default_value_is_stated_with_the_rules_that_fell_short(domain):
    assert domain.ask(SLIGHT).explanation.brief.facts == (
        "loss: slight",
        "Severe loss: 1 of 2 conditions are met, of 2 needed",
        "Some loss: 1 of 2 conditions are met, of 2 needed",
    )


def test_why_not_follows_the_rule_for_the_expected_value(domain):
    [reason] = ask_why_not(domain, SLIGHT, "drink").reasons
    assert reason.details == (
        "loss: slight, not some",
        "Some loss: 1 of 2 conditions are met, of 2 needed",
        "thirsty: no",
    )
