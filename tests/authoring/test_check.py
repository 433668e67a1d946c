import json
import random
import shlex
import subprocess
import sys
from itertools import combinations, product, takewhile

import pytest

from casuist.authoring.checking.check import analyse_rules, check
from casuist.decision_cycle.cycle import run_decision_cycle
from casuist.vocabulary.columns import Column, Facts

VOCABULARY = """
attributes:
  x: {type: number, range: [0, 10]}
  y: {type: number}
  crop: {type: category, values: [wheat, rice, maize]}
  wet: {type: yes/no}
  pests: {type: set, values: [moth, rust]}
  day: {type: date}
decisions:
  action:
    values: {dry: , air: , wait: , heat: , both: {combines: [air, heat]}}
    parameters: {hours: {type: number}}
"""


def get_findings(domain, *kinds):
    return [f for f in analyse_rules(domain.knowledge).findings if f.kind in kinds]


def load_with_table(make_domain, table):
    directory = make_domain(VOCABULARY).knowledge.directories.rules
    (directory / "t.yaml").write_text(table)
    return make_domain(VOCABULARY)


@pytest.mark.parametrize(
    ("rules", "severity"),
    [
        ("rule a when x > 5 and x < 5 then recommend dry", "error"),
        ("rule a when x > 10 then recommend dry", "error"),
        ("rule a when 2 * x - 1 > 19 then recommend dry", "error"),
        ("rule a when crop != wheat and crop not in (rice, maize) then recommend dry", "error"),
        ("rule a when day > 2026-03-01 and day < 2026-03-02 then recommend dry", "error"),
        ("rule a when x < y and y <= x then recommend dry", "error"),
        ("let big = x > 8\nrule a when big and x < 3 then recommend dry", "error"),
        ("rule a when x > 5 unless x > 4 then recommend dry", "error"),
        ("setting top = 9\nrule a when x > top and x < 8 then recommend dry", "warning"),
        ("rule a when x > 5 then recommend dry\nrule b overrides a when x > 4", "warning"),
    ],
)
def test_dead_rules(make_domain, rules, severity):
    [finding] = get_findings(make_domain(VOCABULARY, rules), "dead", "overridden")
    assert (finding.rules[0], finding.problem.severity) == ("a", severity)


@pytest.mark.parametrize(
    ("first", "second", "conflicts"),
    [
        ("recommend dry", "recommend wait", True),
        ("recommend dry", "recommend dry", False),
        ("recommend air", "recommend heat", False),
        ("recommend dry", "forbid dry", False),
        ("recommend dry; forbid wait", "recommend wait", False),
        ("recommend dry with hours = 1", "recommend dry with hours = 2", True),
        ("require dry", "forbid dry", True),
        ("require both", "forbid air", True),
        ("require dry", "require wait", True),
        ("require air", "require heat", False),
        ("require one of (dry, wait)", "forbid dry", False),
        ("require one of (dry, wait)", "forbid dry; forbid wait", True),
        ("recommend dry; adjust hours = 1", "adjust hours = y", True),
        ("recommend dry with hours = 1; adjust hours >= 5", "adjust hours <= 4", True),
        ("recommend dry with hours = 1; adjust hours >= 4", "adjust hours <= 5", False),
        ("let z = 1; recommend dry with hours = z", "let z = 2", True),
    ],
)
def test_overlap_examples_are_undecided(make_domain, run, first, second, conflicts):
    rules = f"rule a when x >= 5 then {first}\nrule b when x <= 5 and wet then {second}"
    findings = get_findings(make_domain(VOCABULARY, rules), "overlap")
    assert bool(findings) == conflicts
    assert run("check", "test").status == int(conflicts)
    for finding in findings:
        line = finding.problem.message.partition(": casuist ")[2]
        advice = json.loads(run(*shlex.split(line), "--json").out)
        assert advice["status"] == "undecided" and "disagree" in advice["note"]


def test_a_table_has_its_gaps_overlaps_and_shadowed_rows(make_domain):
    table = "table: t\ninputs: [x]\noutputs: [z]\nrows: |\n x|z\n <2|1\n (2..5)|2\n >5|3\n >=9|3\n"
    domain = load_with_table(make_domain, table)
    assert [f.example for f in get_findings(domain, "gap") if f.rules == ("t",)] == [
        {"x": "2"},
        {"x": "5"},
    ]
    assert [(f.rules, f.example) for f in get_findings(domain, "overlap")] == [
        (("t.3", "t.4"), {"x": "9"})
    ]
    assert not get_findings(load_with_table(make_domain, f"hit: any\n{table}"), "overlap")
    first = load_with_table(make_domain, f"hit: first\n{table}")
    assert [f.rules for f in get_findings(first, "overlap", "overridden")] == [("t.4",)]


def test_opaque_conditions_are_reported_and_sampled(make_domain):
    rules = "rule a when x * y > 20 then recommend dry\nrule b when wet then recommend wait"
    domain = make_domain(VOCABULARY, rules)
    assert ("a",) in [f.rules for f in get_findings(domain, "too complex")]
    [overlap] = get_findings(domain, "overlap")
    assert float(overlap.example["x"]) * float(overlap.example["y"]) > 20


def test_thousands_of_overlaps_give_a_short_report(make_domain):
    outcomes = ("dry", "wait")
    rules = [f"rule r{n} when y > {n} then recommend {outcomes[n % 2]}" for n in range(300)]
    findings = get_findings(make_domain(VOCABULARY, "\n".join(rules)), "overlap", "more")
    assert len(findings) == 21 and findings[-1].kind == "more"


def generate_condition(rng, extra_conditions, depth=2):
    if depth and rng.random() < 0.6:
        a, b = (generate_condition(rng, extra_conditions, depth - 1) for _ in range(2))
        return rng.choice([f"({a} and {b})", f"({a} and {b})", f"({a} or {b})", f"(not {a})"])
    sign = rng.choice(["<", "<=", "=", "!=", ">=", ">"])
    crop, pest = rng.choice(["wheat", "rice", "maize"]), rng.choice(["moth", "rust"])
    tests = [f"x {sign} {rng.choice([0, 4, 10])}", f"crop = {crop}", "wet", "x is known"]
    return rng.choice([*tests, f"pests includes {pest}", *extra_conditions])


@pytest.mark.parametrize("seed", range(40))
def test_findings_match_exhaustive_search(make_domain, seed):
    rng = random.Random(seed)
    lines = [
        f"let flag = {generate_condition(rng, [])}",
        f"let size = if {generate_condition(rng, ['flag'])} then 1 else 3",
        f"let band = if {generate_condition(rng, ['flag'])} then low else high",
    ]
    extra_conditions = ["flag", "size > 2", "band = low", "band is unknown"]
    outcomes = {f"r{n}": rng.choice(["dry", "wait"]) for n in range(4)}
    for number, (name, outcome) in enumerate(outcomes.items()):
        lines.append(f"rule {name} when {generate_condition(rng, extra_conditions)}")
        if rng.random() < 0.3:
            lines.append(f"  unless {generate_condition(rng, extra_conditions, 0)}")
        if number and rng.random() < 0.3:
            lines.append(f"  overrides r{number - 1}")
        lines.append(f"  then recommend {outcome}")
    domain = make_domain(VOCABULARY, "\n".join(lines))
    options = {
        "x": [0, 2, 4, 7, 10],
        "crop": ["wheat", "rice", "maize"],
        "wet": ["yes", "no"],
        "pests": [frozenset(item) for item in ([], ["moth"], ["rust"], ["moth", "rust"])],
    }
    rows = list(product(*([None, *values] for values in options.values())))
    columns = {
        name: Column.of(domain.vocabulary.attributes[name], values)
        for name, values in zip(options, zip(*rows, strict=True), strict=True)
    }
    context = run_decision_cycle(domain.knowledge, Facts(len(rows), columns)).context
    applicability = {
        r.name: context.get_applicability(r)
        for r in domain.knowledge.rules.rules
        if r.name in outcomes
    }
    conflicting = {
        frozenset((a, b))
        for a, b in combinations(outcomes, 2)
        if outcomes[a] != outcomes[b]
        and (applicability[a].applies & applicability[b].applies).any()
    }
    dead = {name for name, state in applicability.items() if not state.applies.any()}
    has_gap = (
        sum(item.applies | item.condition_unknown for item in applicability.values()) == 0
    ).any()

    assert {f.rules[0] for f in get_findings(domain, "dead", "overridden")} == dead
    assert {frozenset(f.rules) for f in get_findings(domain, "overlap")} == conflicting
    assert bool(get_findings(domain, "gap")) == has_gap
    for finding in get_findings(domain, "overlap", "gap"):
        advice = domain.ask(finding.example)
        assert advice.status == "undecided"
        if finding.kind == "gap":
            assert "no rule recommends" in advice.note and not advice.needs
        else:
            assert set(finding.rules) <= set(advice.rules)


def test_drafts_are_checked_in_place_of_files(make_domain, tmp_path):
    path = (
        make_domain(VOCABULARY, "rule a then recommend dry").knowledge.directories.rules
        / "test.rules"
    )
    assert check("test", tmp_path).findings == ()
    [problem] = check("test", tmp_path, drafts={path: "rule a then recommend dyr"}).problems
    assert (problem.place.line, problem.place.column) == (1, 23)


def test_exit_status_and_json(make_domain, run, tmp_path):
    make_domain(VOCABULARY, "rule a then recommend dry")
    (tmp_path / "rules/test/test.rules").write_text("rule a when crop = whaet then recommend dry")
    result = run("check", "test", "--json")
    [finding] = json.loads(result.out)["findings"]
    assert (result.status, finding["kind"], finding["line"]) == (1, "loading", 1)
    assert run("check", "nothing").status == 2


def test_a_new_domain_is_clean(run, tmp_path):
    rows = [f"{n},{'ab'[n % 2]},{'low' if n < 15 else 'high'}" for n in range(30)]
    (tmp_path / "past.csv").write_text("\n".join(["size,kind,grade", *rows]))
    run("new", "fresh", "--from", "past.csv", "--outcome", "grade")
    assert json.loads(run("check", "fresh", "--json").out)["findings"] == []


def read_watch_report(output):
    return "".join(takewhile(lambda line: not line.startswith("Waiting"), output))


def test_watch_runs_again_after_a_save(make_domain, tmp_path):
    make_domain(VOCABULARY, "rule a then recommend dry")
    command = [sys.executable, "-m", "casuist", "check", "test", "--watch"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as watcher:
        try:
            assert "Nothing is wrong" in read_watch_report(watcher.stdout)
            (tmp_path / "rules/test/test.rules").write_text("rule a then recommend dyr")
            assert "test.rules:1:23: error" in read_watch_report(watcher.stdout)
        finally:
            watcher.kill()
