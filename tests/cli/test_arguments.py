"""How commands take NAME=VALUE, and what `ask` says of rules."""

import json

import pytest

SIGNS = """
attributes:
  age: {type: number}
  old: {type: yes/no, label: "age>=65"}
  pay: {type: category, values: ["<=50K", ">50K"]}
decisions:
  aid: {label: "aid=due", values: [grant, refuse]}
"""


@pytest.mark.parametrize(
    "words",
    [["age>=65=yes"], ["AGE>＝65＝yes"], ["age>=65", "=", "yes"], ["age>=65", "=yes"], ["old=yes"]],
    ids=" ".join,
)
def test_a_name_and_a_value_may_have_an_equals_sign(run, make_domain, words):
    make_domain(SIGNS, 'rule due when old is yes and pay = "<=50K" then recommend grant')
    result = run("ask", "test", *words, "pay=<=50K", "--why-not", "aid=due=refuse", "--json")
    advice = json.loads(result.out)
    assert (advice["decision"], advice["why_not"]["outcome"]["value"]) == ("grant", "refuse")


def test_a_case_is_revised_by_such_a_name(run, make_domain):
    domain = make_domain(SIGNS, cases="case_id,age,old,aid\nc1,70,no,grant\n")
    assert run("cases", "revise", "test", "c1", "age>=65=yes").status == 0
    domain.cases.refresh()
    assert domain.cases.get("c1").values["old"] is True


def test_a_revision_with_no_values_only_restores_a_withdrawn_case(run, make_domain):
    domain = make_domain(SIGNS, cases="case_id,age,aid\nc1,70,grant\n")
    assert run("cases", "revise", "test", "c1").status == 2
    assert not domain.logbook.path.exists()
    domain.cases.withdraw("c1")
    assert run("cases", "revise", "test", "c1").status == 0
    domain.cases.refresh()
    assert len(domain.cases) == 1


def test_a_rule_without_a_condition_is_cited_with_its_formula_and_facts(run, make_domain):
    domain = make_domain(
        "attributes:\n  heat: {type: number, unit: degC}\n  load: {type: number}\n"
        "decisions:\n  action: {values: [run, stop]}",
        'rule wearing source "Manual, 2" then let wear "Wear" = load * 2\n'
        'rule straining source "Manual, 3" then let strained "Strained" = wear > 5 and heat > 70\n'
        "rule stopping when strained then recommend stop",
    )
    rules = {rule.name: rule for rule in domain.ask({"heat": 80, "load": 3}).explanation.rules}
    assert rules["wearing"].formulas == ("Wear is load × 2",)
    assert [(f.name, f.value) for f in rules["wearing"].facts] == [("wear", 6), ("load", 3)]
    assert rules["stopping"].formulas == ()
    printed = run("ask", "test", "heat=80", "load=3", "--explain").out
    assert "Strained: yes if Wear is above 5 and heat is above 70 degC" in printed
    assert "Wear: 6, above 5; heat: 80 degC, above 70 degC; so Strained is yes" in printed


def test_a_real_outcome_cannot_be_unknown(run, make_domain):
    domain = make_domain(SIGNS, cases="case_id,age,aid\nc1,70,grant\n")
    assert "needs an outcome" in run("cases", "outcome", "test", "c1", "unknown").err
    assert not domain.logbook.path.exists()


@pytest.mark.parametrize("where", [["-w", "."], ["--workspace=."], []], ids=str)
def test_a_value_that_starts_like_the_workspace_option_is_a_value(run, make_domain, where):
    domain = make_domain(SIGNS, cases="case_id,age,aid\nc1,70,grant\n")
    assert run("cases", "withdraw", "test", "c1", "--reason", "-wrong", *where).status == 0
    domain.cases.refresh()
    assert domain.cases.get("c1").reason == "-wrong"
