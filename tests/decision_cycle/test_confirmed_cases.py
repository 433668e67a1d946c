"""A case that a person confirmed or corrected decides a query with the same facts."""

from datetime import datetime
from shutil import copytree

import numpy as np
import polars as pl
import pytest

import casuist
from casuist.decision_cycle.cycle import run_decision_cycle
from casuist.evaluation.folds import to_queries
from casuist.i18n import set_language
from tests.decision_cycle.pumps import AGREED, CASES, UNMATCHED, VOCABULARY

QUERY = {**AGREED, "leak": "no"}
AUDIT = {"author": "Li Wei", "reason": "worn bearing", "anyway": True}


def summarize_advice(advice):
    return advice.decision, advice.status, advice.basis


@pytest.fixture
def create_corrected(make_domain):
    def create_domain(rules="", query=QUERY, **results):
        domain = make_domain(VOCABULARY, rules, CASES)
        domain.cases.retain({**query, "action": "slow", **results}, case="fix", **AUDIT)
        return domain

    return create_domain


def test_a_correction_beats_the_vote_and_a_recommendation(create_corrected):
    rules = (
        "rule halt when heat > 30 then recommend stop\nrule oil when spare then recommend grease"
    )
    domain = create_corrected(rules, speed=33)
    advice = domain.ask(QUERY)
    assert summarize_advice(advice) == ("slow", "firm", "case")
    assert (advice.precedent, advice.similarity, advice.parameters[0].value) == ("fix", 1, 33)
    assert (advice.needs, advice.confidence) == ((), None)
    assert [c.outcome.value for c in advice.explanation.candidates].count("slow") == 1
    today = f"{datetime.now():%Y-%m-%d}"
    assert f"case fix (Li Wei, {today}: worn bearing)" in advice.explanation.notes[0]
    assert "halt recommends stop, but a person's decision prevails" in advice.note
    assert domain.decide([QUERY])["note"][0] == advice.note
    set_language("zh")
    assert f"案例 fix（Li Wei，{today}：worn bearing）" in domain.ask(QUERY).note


@pytest.mark.parametrize(
    ("changes", "is_same"),
    [
        ({"heat": "40.0"}, True),
        ({"heat": "104 degF"}, True),
        ({"spare": None}, True),
        ({"heat": 40.01}, False),
        ({"leak": "yes"}, False),
        ({"leak": None}, False),
        ({"age": 3}, False),
    ],
)
def test_the_same_facts_are_equal_values_and_equal_blanks(create_corrected, changes, is_same):
    assert (create_corrected().ask(QUERY | changes).decision == "slow") == is_same


def test_few_known_facts_are_firm_but_an_unknown_guard_is_not(create_corrected):
    assert create_corrected(query={"noise": "low"}).ask({"noise": "low"}).status == "firm"
    advice = create_corrected("rule g when spare then forbid slow").ask(QUERY)
    assert (advice.decision, advice.status, advice.needs) == ("slow", "provisional", ("spare",))


def test_the_latest_correction_in_force_decides(create_corrected):
    domain = create_corrected()
    domain.cases.retain({**QUERY, "action": "stop"}, case="a0", **AUDIT)
    assert domain.ask(QUERY).decision == "stop"
    domain.cases.revise("fix", {"action": "clean"}, **AUDIT)
    assert domain.ask(QUERY).decision == "clean"
    domain.cases.withdraw("fix")
    assert domain.ask(QUERY).decision == "stop"
    domain.cases.record_outcome("a0", ending="bad")
    assert domain.ask(QUERY).decision == "run"


def test_an_imported_case_only_votes(make_domain):
    domain = make_domain(VOCABULARY, "", CASES)
    domain.cases.import_table([{**QUERY, "action": "slow"}])
    assert domain.ask(QUERY).decision == "run"


@pytest.mark.parametrize(("query", "expected"), [(QUERY, "run"), (UNMATCHED, None)])
def test_a_guard_overrules_a_correction(create_corrected, query, expected):
    advice = create_corrected("rule cold when heat < 50 then forbid slow", query).ask(query)
    assert advice.decision == expected
    assert "a guard overruled the correction to slow in case fix (Li Wei" in advice.note
    assert [[rule.name for rule in c.vetoed_by] for c in advice.explanation.vetoed] == [["cold"]]


@pytest.mark.parametrize(
    ("rules", "speed", "expected"),
    [
        ("rule r then adjust speed = speed / 2", 60, 60),
        ("rule r when spare then adjust speed = 1", 60, 60),
        ("rule r then recommend slow with speed = 10", 60, 60),
        ("rule r then recommend slow with speed = 10", None, 10),
        ("rule r then adjust speed = 10", None, 10),
        ("rule r then adjust speed <= 50", 60, 50),
    ],
)
def test_a_confirmed_parameter_is_only_bounded(create_corrected, rules, speed, expected):
    advice = create_corrected(rules, speed=speed).ask(QUERY)
    assert (advice.status, advice.parameters[0].value) == ("firm", expected)


def test_a_confirmed_combination_keeps_the_parts_that_rules_gave_it(make_domain):
    rules = "rule a then recommend clean\nrule b then recommend grease\nrule c then forbid slow"
    domain = make_domain(VOCABULARY, rules, CASES)
    case = domain.consult(UNMATCHED).confirm()
    advice = domain.ask(UNMATCHED)
    assert (*summarize_advice(advice), advice.precedent) == ("service", "firm", "case", case.id)


def test_a_nearer_correction_that_is_outvoted_contests(make_domain):
    cases = "heat,noise,action\n" + "".join(f"{heat},low,run\n" for heat in range(41, 47))
    domain = make_domain(VOCABULARY.replace("neighbours: 3", "neighbours: 7"), "", cases)
    domain.cases.retain({**AGREED, "action": "slow"}, case="fix", **AUDIT)
    advice = domain.ask({**AGREED, "heat": 40.4})
    assert summarize_advice(advice) == ("run", "contested", "case")
    assert "the correction to slow in case fix (Li Wei" in advice.note
    assert summarize_advice(domain.ask({**AGREED, "heat": 40.6})) == ("run", "firm", "case")


PRICES = """
attributes: {size: {type: number}, area: {type: number}}
decisions:
  price: {type: number}
  grade: {values: [cheap, dear], compare: [price]}
retrieval: {neighbours: 2}
"""
SALES = "size,price,grade\n10,100,cheap\n12,110,cheap\n50,200,dear"


def test_a_number_is_taken_as_it_is_with_or_without_its_derived_inputs(make_domain):
    domain = make_domain(PRICES, "let area = size * size", SALES)
    domain.cases.retain({"size": 11, "price": 123.456, "grade": "dear"}, **AUDIT)
    for query in ({"size": 11}, {"size": 11, "area": 121}):
        advice = domain.ask(query)
        assert summarize_advice(advice) == (123.456, "firm", "case")
        assert (advice.explanation.interval, advice.others[0].decision) == (None, "dear")


@pytest.mark.parametrize(
    ("required", "basis", "grade"), [(150, "case", "dear"), (100, "rule", "cheap")]
)
def test_a_later_decision_is_confirmed_only_after_the_same_earlier_one(
    make_domain, required, basis, grade
):
    domain = make_domain(PRICES, f"rule r then require price = {required}", SALES)
    domain.cases.retain({"size": 11, "price": 150, "grade": "dear"}, **AUDIT)
    advice = domain.ask({"size": 11})
    assert (advice.decision, advice.basis, advice.others[0].decision) == (required, basis, grade)


def test_record_keys_only_choose_among_corrections_and_child_rows_have_no_order(make_domain):
    vocabulary = """
    attributes:
      plot: {type: text, weight: 0}
      year: {type: number, weight: 0}
      last: {type: category, values: [run, slow, stop], weight: 0}
      heat: {type: number}
    tables: {readings: {attributes: {level: {type: number}}}}
    decisions: {action: {values: [run, slow, stop]}}
    record: {key: plot, date: year, last_outcome: last}
    """
    domain = make_domain(vocabulary, "", "heat,action\n5,run\n5,run\n5,run\n5,run\n5,run\n")
    facts = {"heat": 5, "year": 2020, "readings": [{"level": 1}, {"level": 2}]}
    domain.cases.retain({**facts, "plot": "A", "action": "slow"}, **AUDIT)
    domain.cases.retain({**facts, "plot": "B", "action": "stop"}, **AUDIT)
    facts["readings"].reverse()
    decisions = [domain.ask({**facts, "plot": plot}).decision for plot in ("A", "B", "C", None)]
    assert decisions == ["slow", "stop", "stop", "stop"]
    assert domain.ask({**facts, "readings": [{"level": 1}]}).decision == "run"


def test_a_held_out_query_does_not_see_its_own_case(create_corrected):
    knowledge = create_corrected().knowledge
    rows, groups = np.array([knowledge.cases.find_index("fix")]), np.arange(len(knowledge.cases))
    queries = to_queries(knowledge, rows)
    assert run_decision_cycle(knowledge, queries).primary.outcome.at(0) == "slow"
    held_out = run_decision_cycle(knowledge, queries, groups=(groups[rows], groups))
    assert held_out.primary.outcome.at(0) == "run"


def generate_table(seed, row_count):
    """Return rows whose label depends on `a` and `b` only."""
    random = np.random.default_rng(seed)
    table = pl.DataFrame({name: random.choice(list("pqrs"), row_count) for name in "abcdef"})
    is_high = pl.col("a").is_in(["p", "q"]) & (pl.col("b") != "s")
    return table.with_columns(label=pl.when(is_high).then(pl.lit("high")).otherwise(pl.lit("low")))


def run_consultation(domain, row):
    consultation = domain.consult()
    while question := consultation.next_question():
        consultation.answer(question.name, row[question.name])
    return consultation


def test_every_correction_holds_after_learn_merge_and_copying(tmp_path, run):
    generate_table(1, 200).write_csv(tmp_path / "table.csv")
    assert run("new", "d", "--from", "table.csv", "--outcome", "label").status == 0
    assert run("new", "untouched", "--like", "d").status == 0
    domain = casuist.load("d", tmp_path)
    table = generate_table(2, 12).unique(list("abcdef"), maintain_order=True)
    expected = table["label"].replace({"high": "low", "low": "high"}).to_list()
    queries = table.drop("label")
    rows = queries.to_dicts()
    for row, label in zip(rows, expected, strict=True):
        domain.consult(row).correct(label, anyway=True)

    def assert_corrections_hold(domain):
        advice = domain.decide(queries)
        assert (advice["decision"].to_list(), set(advice["status"])) == (expected, {"firm"})

    assert_corrections_hold(domain)
    assert run("learn", "d").status == 0
    assert_corrections_hold(domain := casuist.load("d", tmp_path))
    assert [run_consultation(domain, row).advice.decision for row in rows] == expected
    assert run("new", "copy", "--like", "d").status == 0
    assert_corrections_hold(casuist.load("copy", tmp_path))

    assert run("domain", "pack", "d", "-o", "d.casuist").status == 0
    assert run("domain", "install", "d.casuist", "-w", "installed").status == 0
    assert_corrections_hold(casuist.load("d", tmp_path / "installed"))
    for part in ("knowledge", "cases"):
        copytree(tmp_path / part / "untouched", tmp_path / "laptop" / part / "d")
    assert run("merge", "logbook.sqlite", "-w", "laptop").status == 0
    assert_corrections_hold(casuist.load("d", tmp_path / "laptop"))


def test_a_repeated_consultation_stops_at_its_correction(make_domain):
    table = generate_table(3, 200)
    attributes = "".join(
        f"  {name}: {{type: category, values: [p, q, r, s]}}\n" for name in "abcdef"
    )
    vocabulary = f"attributes:\n{attributes}decisions: {{label: {{values: [high, low]}}}}\n"
    domain = make_domain(vocabulary, "", table.write_csv())
    row = dict.fromkeys("abcdef", "p")
    first = run_consultation(domain, row)
    assert first.advice.decision == "high"
    assert len(first.answers) < len(row)
    first.correct("low", anyway=True)
    second = run_consultation(domain, row)
    assert (second.answers, second.advice.decision) == (first.answers, "low")
    assert second.leading()[0].outcome.value == "low"


def test_a_confirmed_case_is_history_only_for_a_later_period(make_domain):
    vocabulary = """
    attributes:
      plot: {type: text, weight: 0}
      year: {type: number, weight: 0}
      last: {type: category, values: [run, grease], weight: 0}
      heat: {type: number}
    decisions: {action: {values: [run, grease], no_action: run}}
    record: {key: plot, date: year, last_outcome: last}
    """
    rules = "let year = 2020\nrule rest when last is known then require run"
    domain = make_domain(vocabulary, rules, "heat,action\n5,run\n5,run\n5,run\n")
    query = {"plot": "A", "heat": 5}
    assert domain.consult(query).correct("grease", anyway=True).values["year"] == 2020
    assert summarize_advice(domain.ask(query)) == ("grease", "firm", "case")
    assert summarize_advice(domain.ask({**query, "year": 2021})) == ("run", "firm", "rule")


def test_a_consultation_asks_for_the_remaining_facts_of_a_compatible_correction(make_domain):
    domain = make_domain(VOCABULARY, "", CASES)
    row = {**QUERY, "spare": "yes", "age": 3}
    assert run_consultation(domain, row).answers.keys() <= AGREED.keys()
    domain.cases.retain({**row, "action": "slow"}, **AUDIT)
    assert run_consultation(domain, row).advice.decision == "slow"


def test_an_assumed_value_is_the_same_fact_and_is_reported(make_domain):
    vocabulary = VOCABULARY.replace("leak: {", "leak: {assume: no, ")
    domain = make_domain(vocabulary, "", CASES)
    domain.cases.retain({**QUERY, "action": "slow"}, **AUDIT)
    advice = domain.ask(AGREED)
    assert (advice.decision, advice.caveats) == ("slow", ("assumed leak = no",))
