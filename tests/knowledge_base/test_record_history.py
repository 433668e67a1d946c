"""What earlier cases of a record tell the rules."""

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import casuist
from casuist.decision_cycle.cycle import run_decision_cycle

VOCABULARY = """
attributes:
  site: {type: text, weight: 0}
  pump: {type: text, weight: 0}
  year: {type: number, weight: 0}
  before: {type: category, values: [run, grease, replace], weight: 0}
  then_year: {type: number, weight: 0}
  heat: {type: number}
decisions:
  action: {values: [run, grease, replace], no_action: run}
record: {key: pump, within: site, date: year, last_outcome: before, last_date: then_year}
"""
RULES = "rule rest when before is known then require run"
HEADER = "case_id,site,pump,year,heat,action,case_mark\n"


def get_history(domain, rows):
    (batch,) = domain.batches(rows)
    context = batch.cycle_result.context
    return [
        (context.get_column("before").at(n), context.get_column("then_year").at(n))
        for n in range(len(rows))
    ]


KEYS = st.tuples(st.sampled_from(["", "a", "b"]), st.sampled_from(["", "1", "01", "2"]))


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.dictionaries(
        st.integers(2001, 2012),
        st.tuples(
            KEYS, st.sampled_from(["run", "grease", "replace"]), st.sampled_from(["", "sample"])
        ),
        min_size=1,
    ),
    st.lists(st.tuples(KEYS, st.none() | st.integers(2000, 2013)), min_size=1, max_size=20),
)
def test_the_latest_action_is_that_of_a_plain_search(make_domain, cases, problems):
    lines = (f"c{y},{s},{p},{y},1,{action},{mark}" for y, ((s, p), action, mark) in cases.items())
    domain = make_domain(VOCABULARY, cases=HEADER + "\n".join(lines))

    def latest(site, pump, until):
        found = [
            (year, action)
            for year, ((s, p), action, mark) in cases.items()
            if pump and p and int(p) == int(pump) and (s == site or not s or not site)
            if action != "run" and not mark and year < (until or 9999)
        ]
        return max(found, default=(None, None))[::-1]

    rows = [{"site": s, "pump": p, "year": year, "heat": 1} for (s, p), year in problems]
    assert get_history(domain, rows) == [latest(s, p, year) for (s, p), year in problems]


def test_a_match_on_part_of_the_key_is_provisional(make_domain):
    domain = make_domain(VOCABULARY, RULES, HEADER + "c1,a,1,2020,5,grease,")
    advice = domain.decide([{"site": site, "pump": 1, "heat": 5} for site in ("a", None, "b")])
    assert advice.select("decision", "status").rows() == [
        ("run", "firm"),
        ("run", "provisional"),
        ("grease", "firm"),
    ]
    assert "key is incomplete" in advice["note"][1]


def test_a_case_with_no_date_may_be_the_latest_and_what_is_typed_comes_first(make_domain):
    domain = make_domain(VOCABULARY, cases=HEADER + "c1,a,1,2020,5,grease,\nc2,a,1,,5,replace,")
    row = {"site": "a", "pump": 1, "year": 2021}
    assert get_history(domain, [row, {**row, "then_year": 1999}]) == [
        ("replace", None),
        ("replace", 1999),
    ]


def test_a_case_is_not_its_own_past(make_domain):
    cases = "c1,a,1,2020,5,grease,\nc2,a,1,2022,5,replace,\nc3,a,2,,5,grease,"
    knowledge = make_domain(VOCABULARY, cases=HEADER + cases).knowledge
    context = run_decision_cycle(knowledge, knowledge.cases.facts.take(np.arange(3))).context
    assert [context.get_column("before").at(row) for row in range(3)] == [None, "grease", None]


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("key: pump", "key: pmup", "did you mean pump"),
        ("key: pump", "key: heat", "must have the type text"),
        ("date: year", "date: site", "must have the type date or number"),
        ("[run, grease, replace], weight", "[run], weight", "lacks the outcomes grease, replace"),
        ("no_action: run", "no_action: rnu", "rnu cannot be used here"),
    ],
)
def test_a_faulty_record_is_refused_with_its_place(make_domain, right, wrong, message):
    with pytest.raises(casuist.CasuistError, match=rf"domain\.yaml:\d+.*{message}"):
        make_domain(VOCABULARY.replace(right, wrong))
