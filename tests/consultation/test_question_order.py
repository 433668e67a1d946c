"""The opening questions, basic facts before rare ones, single cells, and progress."""

import random

import pytest

import casuist
from tests.consultation.test_questions import answer_questions

PUMPS = """
attributes:
  plant: {type: text, ask: no}
  site: {type: text, ask: no}
  pump: {type: text, ask: no}
  year: {type: number, ask: no}
  smoke: {type: yes/no, assume: no}
  seal: {type: yes/no}
  heat: {type: number}
tables:
  readings:
    attributes:
      sensor: {type: text}
      working: {type: yes/no}
      vibration: {type: number, unit: mm/s}
      noise: {type: number}
decisions:
  action: {values: [run, stop], compare: [heat]}
record: {key: pump, within: [plant, site], date: year}
"""
SHAKING = """
rule shaking when exists(r in readings where r.working and r.vibration > 5) then recommend stop
rule steady when not exists(r in readings where r.working and r.vibration > 5) then recommend run
"""
CASES = "heat,action\n" + "".join(f"{n},{'stop' if n > 50 else 'run'}\n" for n in range(100))


def test_the_record_is_asked_first(make_domain):
    consultation = make_domain(PUMPS, SHAKING).consult()
    assert consultation.next_question().purpose == "record"
    truth = {"pump": "007", "site": "north", "readings": []}
    assert answer_questions(consultation, truth) == ["pump", "site", "readings"]
    assert consultation.answers["pump"] == "007"


def test_the_units_that_real_cases_give_are_asked(make_domain):
    domain = make_domain(PUMPS, cases="plant,site,pump,heat,action\nA,north,1,60,stop\n")
    assert answer_questions(domain.consult(), {"pump": "2"})[:3] == ["pump", "plant", "site"]


def test_no_unit_is_asked_for_an_unknown_record(make_domain):
    assert answer_questions(make_domain(PUMPS, SHAKING).consult(), {}) == ["pump", "readings"]


def test_a_record_that_was_not_named_is_offered_with_the_further_questions(make_domain):
    consultation = make_domain(PUMPS, SHAKING).consult({"readings": []})
    assert consultation.next_question() is None
    assert consultation.next_question(further=True).name == "pump"


def test_basic_facts_come_first_and_assumed_ones_last(make_domain):
    rules = """
    rule fire urgent when smoke then warn "Fire"
    rule leak when not seal then require stop
    """
    consultation = make_domain(PUMPS, rules, CASES).consult({"pump": None})
    assert answer_questions(consultation, {"heat": 5, "seal": "yes"}) == ["heat", "seal", "smoke"]


def test_a_bundled_consultation_starts_with_the_inventory(checkout):
    consultation = casuist.load("forest-tending", checkout).consult()
    truth = {"canopy_closure": 0.85, "age_group": "young", "origin": "plantation"}
    asked = answer_questions(consultation, truth)
    assert asked[0] == "sub_compartment"
    assert max(map(asked.index, truth)) < asked.index("quarantine_pest")


def test_only_the_blank_cell_that_matters_is_asked(make_domain):
    rows = [{"working": "no"}, {"sensor": "B", "working": "yes"}]
    consultation = make_domain(PUMPS, SHAKING).consult({"readings": rows})
    question = consultation.next_question()
    assert (question.name, question.subject.unit) == ("readings[2].vibration", "mm/s")
    assert question.text == "readings, row 2 (B): vibration"
    consultation.answer(question.name, "1 cm/s")
    assert (consultation.advice.decision, consultation.next_question()) == ("stop", None)
    assert consultation.undo()
    assert consultation.next_question() == question


def test_an_unknown_cell_is_asked_once(make_domain):
    consultation = make_domain(PUMPS, SHAKING).consult({"readings": [{"working": "yes"}]})
    assert answer_questions(consultation, {}) == ["readings[1].vibration"]
    assert consultation.undo()
    assert consultation.next_question().name == "readings[1].vibration"


def test_a_cell_of_a_missing_row_is_an_error(make_domain):
    consultation = make_domain(PUMPS, SHAKING).consult({"readings": [{"working": "yes"}]})
    with pytest.raises(casuist.CasuistError, match="readings has no row 2"):
        consultation.answer("readings[2].vibration", 3)


def test_asking_for_cells_reaches_the_advice_of_the_complete_rows(make_domain):
    domain, generator = make_domain(PUMPS, SHAKING), random.Random(0)
    for _trial in range(15):
        rows = [
            {
                "sensor": "s",
                "working": generator.random() < 0.6,
                "vibration": generator.randint(1, 7),
            }
            for _row in range(3)
        ]
        truth = {f"readings[{n}].{k}": v for n, row in enumerate(rows, 1) for k, v in row.items()}
        given = [
            {k: v for k, v in r.items() if k == "sensor" or generator.random() < 0.4} for r in rows
        ]
        consultation = domain.consult({"readings": given})
        answer_questions(consultation, truth)
        is_shaking = any(row["working"] and row["vibration"] > 5 for row in rows)
        advice = consultation.advice
        assert (advice.decision, advice.status) == ("stop" if is_shaking else "run", "firm")


def test_progress_counts_the_answers_and_ends_at_zero(make_domain):
    consultation, counts = make_domain(PUMPS, SHAKING).consult(), []
    for name, value in {"pump": "1", "site": "north", "readings": []}.items():
        counts.append(consultation.progress)
        consultation.answer(name, value)
    counts.append(consultation.progress)
    assert [(c.answered_count, c.remaining_count, c.has_evidence) for c in counts] == [
        (0, 3, False),
        (1, 2, False),
        (2, 1, False),
        (3, 0, True),
    ]
