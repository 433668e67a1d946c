"""Answers and confirmations reach the later runs on the same record and period."""

import random
import shutil

import polars as pl
import pytest

import casuist
from casuist.batch import batches

VOCABULARY = """
attributes:
  site: {type: text, weight: 0}
  pump: {type: text, weight: 0}
  year: {type: number, weight: 0}
  last: {type: category, values: [run, grease, replace], weight: 0}
  heat: {type: number}
  noise: {type: number}
  leak: {type: yes/no}
decisions:
  action:
    values: [run, grease, replace]
    no_action: run
    parameters: {dose: {type: number}}
plan: {priority: heat}
"""
RECORD = "record: {key: pump, within: site, date: year, last_outcome: last}\n"
RULES = """
rule rest when last is known then require run
rule hot when heat > 50 and noise < 9 then recommend grease
rule loud when heat > 50 and noise >= 9 then recommend replace
rule cool when heat <= 50 then recommend run
rule wet when leak is known and leak then forbid grease
"""
YEAR = "let year = 2030\n"
ROWS = [
    {"site": "a", "pump": "007", "heat": 90, "noise": None},
    {"site": "b", "pump": "007", "heat": 80, "noise": None},
    {"site": "a", "pump": "8", "heat": 70, "noise": 1},
]


@pytest.fixture
def domain(make_domain):
    return make_domain(VOCABULARY + RECORD, YEAR + RULES)


def consult_line(domain, table, line, **reading):
    queue = domain.review(table, "rows=9", **reading)
    return domain.consult_row(queue, [row.line for row in queue].index(line), keep=True)


def settle_first_row(domain, table=ROWS):
    consultation = consult_line(domain, table, 1)
    consultation.answer("noise", 2)
    return consultation.correct({"action": "grease", "dose": 4})


def decide_first_row(domain, **changes):
    return domain.decide([ROWS[0] | changes]).row(0, named=True)


@pytest.mark.parametrize(
    ("declaration", "rules", "extra"),
    [(RECORD, YEAR, {}), (RECORD, "", {}), ("", "", {}), ("id_column: tag\n", "", {"tag": 1})],
    ids=["dated", "undated", "no key", "id column"],
)
def test_a_settled_row_keeps_its_answers_outcome_and_parameters(
    make_domain, tmp_path, declaration, rules, extra
):
    domain = make_domain(VOCABULARY + declaration, rules + RULES)
    table = [row | dict.fromkeys(extra, index) for index, row in enumerate(ROWS)]
    case = settle_first_row(domain, table)
    resaved = pl.DataFrame(table[::-1]).with_columns(pl.col("pump", "heat").cast(pl.Float64))
    row = casuist.load("test", tmp_path).decide(resaved).row(2, named=True)
    assert (row["decision"], row["dose"], row["status"]) == ("grease", 4, "firm")
    assert f"settled this record as grease in case {case.id}" in row["note"]
    assert "answers used: noise = 2" in row["note"]
    assert [row.line for row in domain.review(table) if row.settled] == [1]


def test_unconfirmed_answers_count_until_they_are_abandoned(domain):
    consultation = consult_line(domain, ROWS, 1)
    consultation.answer("noise", 10)
    assert domain.decide(ROWS)["decision"].to_list() == ["replace", None, "grease"]
    consultation.abandon()
    assert domain.decide(ROWS)["decision"].to_list() == [None, None, "grease"]


def test_a_resumed_consultation_stays_with_its_row(make_domain):
    domain = make_domain(VOCABULARY, RULES)
    consult_line(domain, ROWS, 2).answer("leak", "no")
    domain.resume(domain.consultations()[0]).answer("noise", 10)
    assert domain.decide(ROWS)["decision"].to_list() == [None, "replace", "grease"]


def test_a_case_is_history_only_for_a_later_period(domain):
    settle_first_row(domain)
    decisions = [decide_first_row(domain, year=year)["decision"] for year in (2030, 2031)]
    assert decisions == ["grease", "run"]
    assert "answers used" not in (decide_first_row(domain, year=2031)["note"] or "")


def test_a_later_correction_replaces_a_case_as_history(domain):
    settle_first_row(domain)
    domain.consult(ROWS[0]).correct("run", anyway=True)
    assert decide_first_row(domain)["decision"] == "run"
    assert domain.ask(ROWS[0] | {"year": 2031}).values.get("last") is None


def test_an_answer_replaces_the_cell_that_it_corrected_but_not_a_newer_one(domain):
    consult_line(domain, ROWS, 1).fill({"heat": 40, "noise": 1})
    assert decide_first_row(domain)["decision"] == "run"
    newer = decide_first_row(domain, heat=95)
    assert newer["decision"] == "grease"
    assert "the table replaces the answers heat = 40" in newer["note"]


def test_a_changed_fact_contests_a_settled_outcome(domain):
    settle_first_row(domain)
    row = decide_first_row(domain, noise=10)
    assert (row["decision"], row["status"]) == ("grease", "contested")
    assert "changed since the record was settled: noise" in row["note"]


def test_without_a_date_a_changed_fact_ends_the_period(make_domain):
    settle_first_row(domain := make_domain(VOCABULARY + RECORD, RULES))
    row = decide_first_row(domain, noise=10)
    assert "settled this record" not in row["note"]
    assert "were not used, because these have changed: noise" in row["note"]


def test_a_guard_vetoes_a_settled_outcome(domain):
    settle_first_row(domain)
    row = decide_first_row(domain, leak="yes")
    assert row["decision"] is None
    assert "a guard overruled" in row["note"]
    assert not domain.review([ROWS[0] | {"leak": "yes"}]).get_row(0).settled


def test_revising_and_withdrawing_the_case_take_effect(domain):
    before = domain.decide(ROWS)
    case = settle_first_row(domain)
    domain.cases.revise(case.id, {"action": "replace", "noise": 12})
    row = decide_first_row(domain)
    assert (row["decision"], row["status"]) == ("replace", "firm")
    assert "noise = 12" in row["note"]
    domain.cases.revise(case.id, {"site": "b", "heat": 80})
    assert [row.line for row in domain.review(ROWS) if row.settled] == [2]
    domain.cases.withdraw(case.id)
    assert domain.decide(ROWS).equals(before)


def test_confirming_a_row_again_revises_its_case(domain):
    case = settle_first_row(domain)
    consultation = consult_line(domain, ROWS, 1)
    assert consultation.answers["noise"] == 2
    assert consultation.correct("replace").id == case.id
    assert "noise = 2" in decide_first_row(domain)["note"]


def test_a_typed_key_without_its_site_is_contested(domain):
    domain.consult({"pump": 7, "heat": 90, "noise": 2}).confirm()
    first, second, _third = domain.decide(ROWS).to_dicts()
    assert (first["decision"], first["status"]) == ("grease", "contested")
    assert "key is incomplete" in first["note"]
    assert "answers used" not in (second["note"] or "")


def test_rows_that_share_a_key_are_settled_apart(domain):
    table = [ROWS[0], ROWS[0] | {"heat": 60}]
    settle_first_row(domain, table)
    assert [row.line for row in domain.review(table) if row.settled] == [1]


def test_an_answer_replaces_a_constant_and_an_unreadable_cell(domain):
    table = [ROWS[0] | {"heat": "hot"}, *ROWS[1:]]
    consult_line(domain, table, 1, constants={"noise": 1}).answer("heat", 90)
    consult_line(domain, table, 2, constants={"noise": 1}).answer("noise", 2)
    advice = domain.decide(table, constants={"noise": 10})
    assert advice["decision"].to_list() == ["replace", "grease", "grease"]


def test_merged_laptops_combine_their_answers(domain, tmp_path, tmp_path_factory):
    other_root = shutil.copytree(tmp_path, tmp_path_factory.mktemp("laptop") / "workspace")
    consult_line(domain, ROWS, 1).answer("noise", 10)
    consult_line(casuist.load("test", other_root), ROWS, 1).answer("leak", "no")
    domain.workspace.merge(other_root)
    assert "answers used: noise = 10, leak = no" in decide_first_row(domain)["note"]


def test_answers_that_the_domain_cannot_read_are_reported(domain, make_domain):
    consult_line(domain, ROWS, 1).answer("leak", "no")
    consult_line(domain, ROWS, 2).answer("noise", 10)
    vocabulary = VOCABULARY.replace("  leak: {type: yes/no}\n", "") + RECORD
    domain = make_domain(vocabulary, YEAR + RULES.rpartition("rule wet")[0])
    with pytest.warns(casuist.CasuistWarning, match="were not used: .*leak"):
        assert domain.decide(ROWS)["decision"][1] == "replace"


@pytest.mark.parametrize("declaration", [RECORD, ""])
def test_confirmed_rows_keep_their_ranks_in_any_order_and_batch_size(
    make_domain, monkeypatch, declaration
):
    generator = random.Random(3)
    table = [
        {"pump": str(index), "heat": generator.choice([60, 70]), "noise": generator.randrange(12)}
        for index in range(24)
    ]
    domain = make_domain(
        VOCABULARY + declaration, YEAR + RULES.replace("last is known", "heat > 99")
    )
    before = dict(domain.plan(table, "rows=10").frame.select("pump", "rank").rows())
    queue = domain.review(table, "rows=10")
    assert [row.rank for row in queue] == list(range(1, 11))
    for position in (1, 4, 9):
        consultation = domain.consult_row(queue, position)
        consultation.answer("heat", 88)
        consultation.confirm(anyway=True)
        domain.refresh_row(queue, position)
    assert [index for index, row in enumerate(queue) if row.settled] == [1, 4, 9]
    generator.shuffle(table)
    monkeypatch.setattr(batches, "BATCH_ROWS", 7)
    assert dict(domain.plan(table, "rows=10").frame.select("pump", "rank").rows()) == before


def test_the_queue_names_rows_by_key_and_lists_selected_ones_first(domain):
    queue = domain.review(ROWS, "rows=1")
    assert [(row.name, row.rank) for row in queue] == [("a-8", 1), ("a-007", None), ("b-007", None)]


def test_the_worst_status_of_any_decision_queues_a_row(make_domain):
    domain = make_domain(
        "attributes:\n  a: {type: number}\n  b: {type: number}\n"
        "decisions:\n  first: {values: [p, q]}\n  second: {values: [r, s]}",
        "rule one\n when a > 0\n then recommend p\nrule two\n when b > 0\n then recommend r",
    )
    queue = domain.review(pl.DataFrame({"a": [1, 1], "b": [1, None]}))
    assert [(row.line, row.status, row.needs) for row in queue] == [(2, "undecided", "b")]
    assert queue.get_values(0) == {"a": 1}
