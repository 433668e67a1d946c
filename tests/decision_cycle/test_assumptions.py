"""`assume:` fills a blank for rules, is reported, and never counts as a known fact."""

import polars as pl
import pytest

from casuist import CasuistError
from casuist.domain.facade import ask_why_not
from casuist.i18n import set_language

VOCABULARY = """
attributes:
  heat: {type: number, unit: degC}
  leak: {type: yes/no, assume: no, label: {en: leak, zh: 泄漏}}
  permit: {type: yes/no, assume: yes}
  load: {type: number, unit: kg, assume: 2 t}
decisions:
  action: {type: category, values: [run, stop]}
"""
RUN = "rule go when heat < 50 then recommend run\n"
SEAL = "rule seal when leak then forbid run\n"
LEAK = ("assumed leak = no",)


@pytest.mark.parametrize(
    ("rules", "answers", "status", "caveats"),
    [
        (SEAL, {}, "firm", LEAK),
        (SEAL, {"leak": "no"}, "firm", ()),
        (SEAL, {"leak": "yes"}, "undecided", ()),
        ("", {}, "firm", ()),
        ("rule seal when leak then forbid stop", {}, "firm", ()),
        ("rule seal when leak and heat > 90 then forbid run", {}, "firm", ()),
        ("rule seal when leak or heat > 90 then forbid run", {}, "firm", LEAK),
        ("rule seal when leak and heat > 90 or not permit then forbid run", {}, "firm",
         ("assumed permit = yes",)),
        ("rule halt when leak then recommend stop", {}, "firm", LEAK),
        ("rule halt overrides go when leak then forbid stop", {}, "firm", LEAK),
        ("rule ban when heat > 0 unless permit then forbid run", {}, "firm",
         ("assumed permit = yes",)),
        ("let twice = load * 2\nrule heavy when twice > 4000 kg then forbid run", {}, "firm",
         ("assumed load = 2000 kg",)),
        ("rule ban when leak is known then forbid run", {}, "firm", ()),
        ("rule ban when leak is known then forbid run", {"leak": "no"}, "undecided", ()),
        (SEAL + "rule wet when heat < 10 then let leak = yes", {"heat": 5}, "undecided", ()),
        (SEAL + "rule wet when heat < 10 then let leak = yes", {}, "firm", LEAK),
    ],
)  # fmt: skip
def test_caveats_list_the_assumptions_that_affect_the_advice(
    make_domain, rules, answers, status, caveats
):
    advice = make_domain(VOCABULARY, RUN + rules).ask({"heat": 20, **answers})
    assert (advice.status, advice.caveats, advice.needs) == (status, caveats, ())


@pytest.mark.parametrize(
    "rules",
    [
        "rule seal critical when leak then forbid run",
        "let danger = leak or heat > 90\nrule seal critical when danger then forbid run",
        "rule seal critical when leak and action = run then forbid run",
        "rule seal critical when leak then require stop",
    ],
)
def test_an_assumption_never_satisfies_a_critical_guard(make_domain, rules):
    domain = make_domain(VOCABULARY, RUN + rules)
    advice = domain.ask({"heat": 20})
    assert (advice.status, advice.needs) == ("undecided", ("leak",))
    assert domain.ask({"heat": 20, "leak": "no"}).decision == "run"
    assert domain.consult({"heat": 20}).next_question().purpose == "critical"


def test_each_row_of_a_table_has_its_own_caveats_in_the_current_language(make_domain):
    table = pl.DataFrame({"heat": [20, 20], "leak": [None, "no"]})
    domain = make_domain(VOCABULARY, RUN + SEAL)
    set_language("zh")
    assert domain.decide(table)["caveats"].to_list() == ["假定泄漏：否", None]


def test_a_consultation_asks_an_assumed_fact_last_and_does_not_store_it(make_domain):
    domain = make_domain(VOCABULARY, RUN + SEAL)
    consultation = domain.consult()
    assert consultation.next_question().name == "heat"
    consultation.answer("heat", 20)
    assert consultation.advice.status == "firm"
    assert consultation.next_question().name == "leak"
    consultation.answer("leak", None)
    assert consultation.next_question() is None
    assert consultation.advice.caveats == LEAK
    consultation.confirm()
    stored = domain.knowledge.cases.facts
    assert stored.size == 1
    assert stored.column(domain.vocabulary.attributes["leak"]).at(0) is None


def test_retrieval_treats_an_assumed_fact_as_unknown(make_domain):
    cases = "heat,leak,action\n20,yes,stop\n22,no,run\n60,,stop\n"

    def get_matches(vocabulary):
        advice = make_domain(vocabulary, "", cases).ask({"heat": 20})
        return advice.explanation.matches, advice.status, advice.needs, advice.caveats

    assert get_matches(VOCABULARY) == get_matches(VOCABULARY.replace(" assume: no,", ""))


def test_why_not_marks_the_assumed_value(make_domain):
    domain = make_domain(VOCABULARY, RUN + "rule halt when leak then recommend stop")
    reason = ask_why_not(domain, {"heat": 20}, "stop").reasons[0]
    assert reason.kind == "unmet"
    assert reason.details[0].endswith("leak: no (assumed)")


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ("{type: yes/no, assume: maybe}", "maybe"),
        ("{type: number, range: [0, 1], assume: 5}", "5"),
        ("{type: number, unit: kg, assume: 3 m}", "kg"),
        ("{type: number, assume: }", "needs a value"),
        ("{type: category, values: [a, b], assume: [a, b]}", "only for the type set"),
    ],
)
def test_an_invalid_assumption_is_a_located_error(make_domain, entry, expected):
    vocabulary = VOCABULARY.replace("{type: number, unit: degC}", entry)
    with pytest.raises(CasuistError, match=rf"(?s)domain\.yaml:2:.*{expected}"):
        make_domain(vocabulary)


def test_check_finds_the_rule_that_an_assumption_makes_impossible(make_domain, run):
    rules = """
        rule go when leak is unknown and not leak then recommend run
        rule never when leak is unknown and leak then recommend stop
    """
    make_domain(VOCABULARY, rules)
    findings = [line for line in run("check", "test").out.splitlines() if "can never" in line]
    assert len(findings) == 1
    assert "rule never " in findings[0] or ": never " in findings[0]


def test_rule_tests_read_assumed_values(make_domain, run, tmp_path):
    make_domain(VOCABULARY, RUN + SEAL)
    tests = "- {name: cool, given: {heat: 20}, expect: {action: run, status: firm, load: 2000}}"
    (tmp_path / "rules" / "test" / "pump.test.yaml").write_text(tests, "utf-8")
    result = run("test", "test")
    assert result.status == 0, result.out + result.err
