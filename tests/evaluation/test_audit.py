import json

import numpy as np
import polars as pl
import pytest

import casuist

VOCABULARY = """
attributes:
  heat: {type: number}
  spare: {type: yes/no, weight: 0}
  fitter: {type: text, weight: 0}
tables:
  readings:
    attributes:
      shake: {type: number}
decisions:
  action:
    values:
      run:
      slow:
      stop:
      grease:
      service: {combines: [grease, slow, stop]}
    parameters:
      speed: {type: number}
"""


def test_duplicates_contradictions_and_rare_outcomes(make_domain):
    cases = """
    case_id,heat,fitter,action,speed,case_ending
    a,0,Li,run,10,
    b,-0,Li,run,10,
    c,0,Wu,stop,,
    d,50,Li,run,10,
    e,50,Li,run,20,
    f,50,Li,stop,,bad
    g,70,Li,run,,
    """
    rules = "rule hot\n  when heat > 99\n  then recommend slow\n"
    findings = make_domain(VOCABULARY, rules, cases).audit()
    assert [item.cases for item in findings.duplicates] == [("a", "b")]
    (contradiction,) = findings.contradictions
    sides = [(side.outcome, side.cases) for side in contradiction.sides]
    assert sides == [("stop", ("c",)), ("run", ("a", "b"))]
    thin = {item.outcome: (item.cases, item.by_rule) for item in findings.thin}
    none = ((), False)
    assert thin == {"slow": ((), True), "stop": (("c",), False), "grease": none, "service": none}


def test_child_rows_count_but_not_their_order(make_domain):
    cases = """
    case_id,heat,action,readings
    a,1,run,"[{""shake"": 1}, {""shake"": 2}]"
    b,1,run,"[{""shake"": 2}, {""shake"": 1}]"
    c,1,stop,"[{""shake"": 1}, {""shake"": 1}]"
    """
    findings = make_domain(VOCABULARY, cases=cases).audit()
    assert [item.cases for item in findings.duplicates] == [("a", "b")]
    assert findings.contradictions == ()


def test_cases_that_definitely_violate_a_rule(make_domain):
    rules = """
    rule hot
      when heat > 100
      unless spare
      then forbid run, slow
    rule burning
      when heat > 150
      then require stop
    rule racing
      when speed > 90
      then forbid run
    rule cap
      when heat > 50
      then adjust speed <= 60
    """
    cases = """
    case_id,heat,spare,action,speed
    too_hot,110,no,run,10
    excused,111,yes,run,10
    perhaps_excused,112,,run,10
    perhaps_slowed,113,no,service,
    perhaps_stopped,160,yes,service,
    not_stopped,161,yes,grease,
    stopped,162,no,stop,
    raced,60,no,run,95
    at_the_cap,61,no,run,60
    heat_unknown,,no,run,70
    """
    findings = make_domain(VOCABULARY, rules, cases).audit()
    assert {item.rule: item.cases for item in findings.breaches} == {
        "hot": ("too_hot",),
        "burning": ("not_stopped",),
        "racing": ("raced",),
        "cap": ("raced",),
    }


@pytest.mark.parametrize(
    ("value", "expected"), [("min(speed, 60)", [("fast",)]), ("speed * 0.8", []), ("45", [])]
)
def test_only_an_assignment_that_limits_can_be_broken(make_domain, value, expected):
    rules = f"rule fit\n  when heat > 0\n  then adjust speed = {value}\n"
    cases = "case_id,heat,action,speed\nfast,1,run,90\nfine,2,run,50\nblank,3,run,"
    findings = make_domain(VOCABULARY, rules, cases).audit()
    assert [item.cases for item in findings.breaches] == expected


def test_a_parameter_that_rules_work_out_need_not_be_recorded(make_domain):
    rules = """
    rule fit
      when heat > 0
      then adjust speed = 100 - heat
    rule crawl
      when speed is unknown or speed < 10
      then forbid run
    """
    findings = make_domain(VOCABULARY, rules, "case_id,heat,action\na,5,run\nb,95,run").audit()
    assert [(item.rule, item.cases) for item in findings.breaches] == [("crawl", ("b",))]


def test_a_numeric_outlier_is_reported(make_domain):
    vocabulary = "attributes:\n  size: {type: number}\ndecisions:\n  cost: {type: number}\n"
    noise = np.random.default_rng(0).normal(0, 5, 200).round()
    rows = [f"c{n},{n},{9000 if n == 77 else 10 * n + noise[n]}" for n in range(200)]
    rules = f"""
    rule ceiling
      when cost > 5000
      then forbid cost
    rule fee
      when size <= 1
      then require cost = {10 + noise[1]}
    """
    findings = make_domain(vocabulary, rules, "\n".join(["case_id,size,cost", *rows])).audit()
    assert [item.case for item in findings.mislabelled] == ["c77"]
    assert findings.mislabelled[0].likely == pytest.approx(770, abs=30)
    assert {item.rule: item.cases for item in findings.breaches} == {
        "ceiling": ("c77",),
        "fee": ("c0",),
    }


@pytest.mark.parametrize("name", ["dermatology", "soybean"])
def test_planted_labels_are_found(data, tmp_path, name):
    frame = pl.read_csv(data / "casebases" / f"{name}.csv", infer_schema=False)
    random, labels = np.random.default_rng(0), frame["diagnosis"].to_list()
    flipped, outcomes = random.permutation(len(labels))[: len(labels) // 20], sorted({*labels})
    for row in flipped:
        labels[row] = str(random.choice([item for item in outcomes if item != labels[row]]))
    ids = pl.Series("case_id", [f"c{row}" for row in range(len(labels))])
    frame = frame.with_columns(ids, diagnosis=pl.Series(labels))
    domain = casuist.create(name, frame, "diagnosis", workspace=tmp_path).domain
    suspects = {item.case for item in domain.audit().mislabelled}
    caught = suspects & {f"c{row}" for row in flipped}
    assert len(caught) / len(suspects) >= 0.8
    assert len(caught) / len(flipped) >= 0.6


def test_a_rare_outcome_that_nothing_predicts_is_not_flagged(make_domain):
    heats = np.random.default_rng(0).random(400).round(5)
    rows = [f"{heat},{'stop' if n % 25 == 0 else 'run'}" for n, heat in enumerate(heats)]
    findings = make_domain(VOCABULARY, cases="\n".join(["heat,action", *rows])).audit()
    assert findings.mislabelled == ()
    assert [item.outcome for item in findings.unchecked] == ["stop"]


def test_audit_command_output(make_domain, run, checkout):
    make_domain(VOCABULARY)
    assert "no cases to audit" in run("cases", "audit", "test").out
    rules = 'rule hot\n  source "Manual, 4.2" unverified\n  when heat > 100\n  then forbid run\n'
    rows = [f"c{n:02},{110 + n // 2},run" for n in range(40)]
    make_domain(VOCABULARY, rules, "\n".join(["case_id,heat,action", *rows, "odd,110,stop"]))
    result = run("cases", "audit", "test")
    assert result.status == 0
    assert "hot (Manual, 4.2, unverified): c00, c01" in result.out
    assert "stop: odd / run: c00, c01" in result.out
    assert "c39" not in result.out and "c38, c39" in run("cases", "audit", "test", "--all").out
    assert "重复" in run("cases", "audit", "test", "--lang", "zh").out
    content = json.loads(run("cases", "audit", "test", "--json").out)
    assert len(content["duplicates"]) == 20
    manual = (checkout / "docs" / "evaluation.md").read_text("utf-8")
    assert [key for key in content if f"`{key}`" not in manual] == []
