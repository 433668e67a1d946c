import json
import random
import re

import pytest

from casuist.authoring.rule_tests.running import run_tests

VOCABULARY = """
attributes:
  heat: {type: number, unit: degC, range: [0, 200]}
  shake: {type: number}
tables:
  readings: {attributes: {level: {type: number}}}
decisions:
  action:
    values: [run, stop]
    parameters: {speed: {type: number}}
"""
RULES = """
setting limit = 95 from 2010-01-01
setting limit = 90 from 2020-01-01
let third = heat / 3
rule hot when heat > limit then require stop; warn "Bearing at {heat}"
rule calm when shake < 5 then recommend run with speed = 1500
rule shaky when shake >= 5 then recommend stop
"""
PASSING_TESTS = """
- name: Hot
  given: {heat: 212 °F, shake: 1, readings: [{level: 1}, {level: 2}]}
  expect: {action: stop, status: firm, basis: rule, third: 33.3, speed: unknown}
  because: hot
  warns: [hot, bearing at 100]
  ruled_out: run
  asks_next: none
- name: The older limit
  as_of: 2015-06-01
  given: {heat: 92, shake: 1}
  expect: {action: run, speed: 1500, third: 31}
  not_because: [hot]
  warns: []
  needs: []
- name: Not enough
  given: {heat: 20}
  undecided: [action]
  needs: shake
  asks_next: shake
- name: Impossible
  given: {heat: 900}
  expect: {status: invalid}
"""


@pytest.fixture
def results(make_domain, tmp_path):
    make_domain(VOCABULARY, RULES)

    def of(text):
        (tmp_path / "rules/test/a.test.yaml").write_text(text, encoding="utf-8")
        return run_tests("test", tmp_path)

    return of


def test_passing_tests_and_coverage(results, run):
    assert results(PASSING_TESTS).failures == []
    result = run("test", "test", "--json")
    assert result.status == 0
    assert json.loads(result.out)["coverage"] == {"rules": 3, "used": 2, "unused": ["shaky"]}


@pytest.mark.parametrize(
    ("right", "wrong", "line", "expected_text"),
    [
        ("action: stop", "action: run", 4, "expected run, got stop.*hot requires stop"),
        ("status: firm", "status: provisional", 4, "expected provisional, got firm"),
        ("33.3", "33.30", 4, "expected 33.3 degC, got 33.33"),
        ("third: 31", "third: 30", 12, "expected 30 degC, got 30.66"),
        ("because: hot", "because: shaky", 5, "shake is at least 5; here shake = 1"),
        ("bearing at 100", "bearing at 90", 6, "Bearing at 100"),
        ("ruled_out: run", "ruled_out: stop", 7, "no veto"),
        ("asks_next: shake", "asks_next: heat", 20, "expected heat, got shake"),
        ("needs: shake", "needs: []", 19, "expected none, got shake"),
        ("[hot]", "[calm]", 13, "anything but calm"),
        ("2015-06-01", "2001-06-01", 9, "no value in force"),
        ("heat: 212", "haet: 212", 3, "did you mean heat"),
        ("212 °F", "warm", 3, "not a number"),
        ("{level: 2}", "{levle: 2}", 3, "did you mean level"),
        ("action: stop", "action: stopp", 4, "did you mean stop"),
        ("status: firm", "stauts: firm", 4, "did you mean status"),
        ("because: hot", "because: hott", 5, "did you mean hot"),
        ("because: hot", "becuase: hot", 5, "did you mean because"),
        ("2015-06-01", "June", 10, "June"),
        ("  expect: {status: invalid}", "", 21, "expects nothing"),
    ],
)
def test_a_failure_or_typo_reports_its_line_and_cause(
    results, run, right, wrong, line, expected_text
):
    [failure] = results(PASSING_TESTS.replace(right, wrong, 1)).failures
    assert failure.place.line == line
    assert re.search(expected_text, str(failure))
    assert run("test", "test").status == 1


def test_random_edits_give_results(results):
    rng, pieces = random.Random(1), re.findall(r"\w+|\s+|.", PASSING_TESTS)
    failed = 0
    for _ in range(150):
        edited = list(pieces)
        other = ["", "[]", "{}", "{a: b}", "[[1]]", "~", "1e999", rng.choice(pieces)]
        edited[rng.randrange(len(pieces))] = rng.choice(other)
        outcome = results("".join(edited))
        assert all(failure.place for failure in outcome.failures)
        failed += not outcome.passed
    assert failed > 75
