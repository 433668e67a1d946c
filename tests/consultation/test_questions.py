import itertools
import random

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import casuist
from tests.decision_cycle import pumps

RULES_ONLY = """
attributes:
  colour: {type: category, values: [red, blue]}
  running: {type: yes/no}
  heat: {type: number, range: [0, 200], question: How hot is it?}
  load: {type: number}
  rating: {type: number}
  strain: {type: number, ask: no}
  leak: {type: yes/no}
  gas: {type: yes/no, cost: 9}
  smoke: {type: yes/no, cost: 9}
tables:
  readings:
    attributes:
      vibration: {type: number}
decisions:
  action: {values: [run, slow, stop]}
"""
HEAT = """
rule idle when not running then recommend stop
rule hot source "Manual, 4.2" when running and (heat > 90 or strain > 1) then recommend slow
rule fine when running and heat <= 90 and strain <= 1 then recommend run
let strain = load / rating
"""


def answer_questions(consultation, truth, **options):
    asked = []
    while question := consultation.next_question(**options):
        assert question.name not in asked and question.why
        asked.append(question.name)
        consultation.answer(question.name, truth.get(question.name))
    return asked


def test_the_question_that_spares_others_comes_first(make_domain):
    consultation = make_domain(RULES_ONLY, HEAT).consult()
    assert answer_questions(consultation, {"running": "no"}) == ["running"]
    assert (consultation.advice.decision, consultation.advice.status) == ("stop", "firm")
    assert [(each.outcome.value, round(each.chance, 6)) for each in consultation.leading()] == [
        ("stop", 1)
    ]


def test_rules_get_the_advice_that_all_facts_would_and_nothing_idle_is_asked(make_domain):
    domain = make_domain(RULES_ONLY, HEAT)
    for row in itertools.product(["yes", "no"], [50, 120, None], [5, 20, None], [10, None]):
        truth = dict(zip(["running", "heat", "load", "rating"], row, strict=True))
        asked = answer_questions(consultation := domain.consult(), truth)
        full = domain.ask(truth)
        assert (consultation.advice.decision, consultation.advice.status) == (
            full.decision,
            full.status,
        )
        assert set(asked) <= truth.keys()
        # A ratio is beyond reach once one of its terms is not known.
        terms = [name for name in asked if name in ("load", "rating")]
        assert len(terms) < 2 or truth[terms[0]] is not None


def test_a_question_names_the_rule_and_clause_that_need_it(make_domain):
    question = make_domain(RULES_ONLY, HEAT).consult({"running": True}).next_question()
    assert (question.name, question.text, question.purpose) == ("heat", "How hot is it?", "rule")
    assert any("hot (Manual, 4.2)" in line for line in question.why)


def test_critical_guards_then_urgent_warnings_come_first_whatever_they_cost(make_domain):
    rules = """
    rule go then recommend run
    rule wet when leak then forbid run
    rule fumes critical when gas then forbid run
    rule fire urgent when smoke then warn "Leave the room"
    rule paint when colour = red then warn "Repaint it"
    """
    consultation = make_domain(RULES_ONLY, rules).consult()
    for name, purpose, status in [
        ("gas", "critical", "undecided"),
        ("smoke", "urgent", "provisional"),
        ("leak", "rule", "provisional"),
    ]:
        question = consultation.next_question()
        assert (question.name, question.purpose, consultation.advice.status) == (
            name,
            purpose,
            status,
        )
        assert [(a.text, a.urgent) for a in consultation.alerts] == [("Leave the room", True)] * (
            name == "leak"
        )
        consultation.answer(name, name == "smoke")
    assert (consultation.next_question(), consultation.advice.status) == (None, "firm")


def test_of_equal_questions_the_cheaper_is_asked(make_domain):
    consultation = make_domain(
        RULES_ONLY, "rule out when gas or leak then recommend stop"
    ).consult()
    assert answer_questions(consultation, {"leak": "yes"}) == ["leak"]


def test_what_is_not_known_is_derived_and_what_is_derived_is_not_asked(make_domain):
    rules = "let heat = load * 2\nrule hot when heat > 90 then recommend stop"
    domain = make_domain(RULES_ONLY, rules)
    assert answer_questions(consultation := domain.consult(), {"load": 60}) == ["heat", "load"]
    assert consultation.advice.decision == "stop"
    assert "heat" not in answer_questions(domain.consult({"load": 60}), {}, further=True)


def test_a_fact_that_rules_do_without_is_checked_if_it_could_turn_the_advice(make_domain):
    rules = "rule go then recommend run\nrule wet when leak is known and leak then require stop"
    consultation = make_domain(RULES_ONLY, rules).consult()
    assert answer_questions(consultation, {"leak": "yes"}) == ["leak"]
    assert consultation.advice.decision == "stop"


def test_a_child_table_is_one_question(make_domain):
    rules = """
    rule go then recommend run
    rule shaky when exists(r in readings where r.vibration > 7) then require stop
    """
    consultation = make_domain(RULES_ONLY, rules).consult()
    assert [column.name for column in consultation.next_question().columns] == ["vibration"]
    assert answer_questions(consultation, {"readings": [{"vibration": 2}, {"vibration": "9"}]}) == [
        "readings"
    ]
    assert (consultation.advice.decision, consultation.advice.status) == ("stop", "firm")


def test_every_decision_gets_what_it_needs(make_domain):
    vocabulary = RULES_ONLY + "  days: {type: number}\n"
    rules = HEAT + "rule soon when action = stop and leak then recommend days = 2"
    consultation = make_domain(vocabulary, rules).consult()
    assert sorted(answer_questions(consultation, {"running": "no", "leak": "yes"})) == [
        "leak",
        "running",
    ]
    assert (
        consultation.advice.others[0].decision == consultation.leading("days")[0].outcome.value == 2
    )


def test_going_on_reaches_all_that_can_be_asked(make_domain):
    consultation = make_domain(RULES_ONLY, HEAT).consult({"running": "no"})
    everything = {question.name for question in consultation.form()}
    assert "strain" not in everything
    assert set(answer_questions(consultation, {}, further=True)) == everything - {"running"}


@pytest.mark.parametrize(("name", "value"), [("heat", "warm"), ("heat", 999), ("haet", 1)])
def test_a_bad_answer_changes_nothing(make_domain, name, value):
    consultation = make_domain(RULES_ONLY, HEAT).consult({"running": "yes", "heat": 95})
    with pytest.raises(casuist.CasuistError, match="heat"):
        consultation.answer(name, value)
    assert (consultation.answers, consultation.advice.decision) == (
        {"running": "yes", "heat": 95},
        "slow",
    )


def test_undo_forget_and_what_if(make_domain):
    consultation = make_domain(RULES_ONLY, HEAT).consult({"running": "yes"})
    consultation.answer("heat", "95")
    assert consultation.what_if({"running": "no"}).decision == "stop"
    assert consultation.advice.decision == "slow"
    consultation.answer("heat", 20)
    consultation.forget("running")
    assert consultation.answers == {"heat": 20}
    assert consultation.undo() and consultation.undo()
    assert consultation.answers == {"running": "yes", "heat": 95}
    assert [consultation.undo() for _ in range(3)] == [True, True, False]


def test_any_history_of_answers_equals_starting_afresh_and_asking(make_domain):
    domain = make_domain(pumps.VOCABULARY, "rule wet when leak then forbid run", pumps.CASES)
    values = {"heat": [40, "80", 120], "noise": ["low", "HIGH"], "leak": [True, "no"]}
    pairs = [(name, value) for name in values for value in (*values[name], None)]

    @settings(max_examples=25)
    @given(st.lists(st.sampled_from(pairs), max_size=6))
    def check(history):
        consultation = domain.consult()
        for name, value in history:
            consultation.next_question()
            consultation.answer(name, value)
        afresh = domain.consult(dict(reversed(dict(history).items())))
        assert consultation.advice == afresh.advice == domain.ask(dict(history))
        assert (consultation.next_question(), consultation.leading()) == (
            afresh.next_question(),
            afresh.leading(),
        )

    check()
    assert not domain.logbook.path.exists()


def test_with_few_cases_it_asks_until_the_advice_is_firm(make_domain):
    consultation = make_domain(
        pumps.VOCABULARY, "rule wet when leak then forbid run", pumps.CASES
    ).consult()
    assert sorted(answer_questions(consultation, pumps.AGREED | {"leak": "no"})) == [
        "heat",
        "leak",
        "noise",
    ]
    assert (consultation.advice.decision, consultation.advice.status) == ("run", "firm")


def test_no_case_question_follows_a_requirement(make_domain):
    domain = make_domain(pumps.VOCABULARY, "rule wet when leak then require stop", pumps.CASES)
    assert domain.consult({"leak": "yes"}).next_question() is None


@pytest.mark.parametrize("numeric", [False, True])
def test_cases_lead_to_the_attributes_that_matter(tmp_path, numeric):
    draw = random.Random(0)
    rows = [{f"x{n}": draw.choice("ab") for n in range(12)} for _ in range(330)]
    for row in rows:
        level = 2 * (row["x7"] == "a") + (row["x3"] == "a")
        row["y"] = 100 * level + draw.random() if numeric else f"kind {'wxyz'[level]}"
    domain = casuist.create("d", rows[:300], "y", workspace=tmp_path).domain
    first = domain.consult().next_question()
    assert first.purpose == "cases" and (numeric or len(first.separates) > 1)
    lengths = []
    for row in rows[300:]:
        asked = answer_questions(consultation := domain.consult(), row)
        lengths.append(len(asked))
        assert set(asked[:2]) == {"x3", "x7"}
        assert consultation.advice.decision == (
            pytest.approx(row["y"], abs=2) if numeric else row["y"]
        )
    assert sum(lengths) / len(lengths) <= 4


def test_a_third_of_the_questions_is_enough_for_soybeans(tmp_path, data):
    table = pl.read_csv(data / "casebases" / "soybean.csv").with_row_index()
    held_out = pl.col("index") % 14 == 0
    train = table.filter(~held_out).drop("index")
    domain = casuist.create("soy", train, "diagnosis", workspace=tmp_path).domain
    rows = table.filter(held_out).drop("index")
    asked = right = 0
    for row in rows.to_dicts():
        asked += len(answer_questions(consultation := domain.consult(), row))
        right += consultation.advice.decision == row["diagnosis"]
    assert asked / len(rows) <= 35 / 3
    assert right >= (domain.decide(rows)["decision"] == rows["diagnosis"]).sum() - 1
