"""Rules over child tables and several facts."""

import os
import random
import re
import subprocess
import sys
from dataclasses import replace
from itertools import product

import pytest

import casuist
from casuist.rules.interpreter.context import EvaluationContext
from casuist.rules.loading import load_rules
from casuist.vocabulary.attributes import Attribute, ChildTable, Kind, Vocabulary
from casuist.vocabulary.columns import Column, Facts

VOCABULARY = """
attributes:
  limit: {type: number, unit: bar}
  inlet: {type: category, values: [a, b, c, d]}
tables:
  pipes:
    label: {zh: 管道}
    attributes:
      start: {type: category, values: [a, b, c, d]}
      end: {type: category, values: [a, b, c, d]}
      pressure: {type: number, unit: bar, label: {zh: 压力}}
      open: {type: yes/no}
  reached:
    attributes:
      node: {type: category, values: [a, b, c, d]}
  links:
    attributes:
      start: {type: category, values: [a, b, c, d]}
      end: {type: category, values: [a, b, c, d]}
decisions:
  action:
    values: [run, stop]
    parameters:
      boost: {type: number, unit: bar}
"""
CHAIN = """
rule from_inlet source "Manual 1"
  for p in pipes when p.start = inlet and p.open
  then add reached with node = p.end
rule onwards
  for r in reached, p in pipes when p.start = r.node and p.open
  then add reached with node = p.end
"""
FORMULAS = """
let any_high = exists(p in pipes where p.pressure > limit)
let no_shut = none(p in pipes where not p.open)
let fed = exists(x in pipes, y in pipes
  where x.end = y.start and x != y and x.pressure < y.pressure)
let dead_end = exists(x in pipes where none(y in pipes where y.start = x.end))
let open_count = count(p in pipes where p.open)
let top = max(p.pressure for p in pipes where p.open)
let reaches_d = exists(r in reached where r.node = d)
"""


def make_pipe(start, end, pressure=1, open="yes"):
    return {"start": start, "end": end, "pressure": pressure, "open": open}


def kleene_and(*truths):
    return False if False in truths else None if None in truths else True


def kleene_or(truths):
    truths = list(truths)
    return True if True in truths else None if None in truths else False


def kleene_not(truth):
    return None if truth is None else not truth


def compare_values(a, b, test):
    return None if a is None or b is None else test(a, b)


def are_equal(a, b):
    return compare_values(a, b, lambda a, b: a == b)


def evaluate_naively(query):
    pipes = query["pipes"]
    if pipes is None:
        return dict.fromkeys(re.findall(r"let (\w+)", FORMULAS))
    is_open = [are_equal(p["open"], "yes") for p in pipes]
    reached = {}
    for _ in range(8):
        for p, opened in zip(pipes, is_open, strict=True):
            sources = [are_equal(p["start"], query["inlet"])]
            sources += [
                kleene_and(certain, are_equal(p["start"], node))
                for node, certain in reached.items()
            ]
            is_reached = kleene_or(
                [reached.get(p["end"], False), kleene_and(opened, kleene_or(sources))]
            )
            if is_reached is not False:
                reached[p["end"]] = is_reached
    certain = [p["pressure"] for p, opened in zip(pipes, is_open, strict=True) if opened]
    maybe = [p["pressure"] for p, opened in zip(pipes, is_open, strict=True) if opened is None]
    top = max(certain) if certain and None not in certain + maybe else None
    return {
        "any_high": kleene_or(
            compare_values(p["pressure"], query["limit"], int.__gt__) for p in pipes
        ),
        "no_shut": kleene_and(*is_open),
        "fed": kleene_or(
            kleene_and(
                are_equal(x["end"], y["start"]),
                x is not y,
                compare_values(x["pressure"], y["pressure"], int.__lt__),
            )
            for x, y in product(pipes, pipes)
        ),
        "dead_end": kleene_or(
            kleene_not(kleene_or(are_equal(y["start"], x["end"]) for y in pipes)) for x in pipes
        ),
        "open_count": None if None in is_open else sum(is_open),
        "top": None if top is not None and any(pressure > top for pressure in maybe) else top,
        "reaches_d": kleene_or(
            kleene_and(certain, are_equal(node, "d")) for node, certain in reached.items()
        ),
    }


def generate_queries(count):
    rng = random.Random(4)

    def choose_or_none(options, share):
        return None if rng.random() < share else rng.choice(options)

    queries = []
    for _ in range(count):
        share = rng.choice([0, 0.1, 0.3])
        cells = ("abcd", "abcd", range(4), ["yes", "yes", "no"])
        pipes = [
            make_pipe(*(choose_or_none(c, share) for c in cells)) for _ in range(rng.randrange(6))
        ]
        pipes = [row for row in pipes if any(value is not None for value in row.values())]
        given = None if rng.random() < 0.05 else pipes
        queries.append(
            {
                "limit": choose_or_none(range(4), share),
                "inlet": choose_or_none("abcd", share),
                "pipes": given,
            }
        )
    return queries


def test_joins_agree_with_a_naive_interpreter(make_domain):
    domain, problems = make_domain(VOCABULARY, CHAIN + FORMULAS), generate_queries(250)
    [batch] = domain.batches(problems)
    scope = batch.cycle_result.context
    for row, problem in enumerate(problems):
        expected = evaluate_naively(problem)
        found = {name: scope.get_column(name).at(row) for name in expected}
        assert {k: {"yes": True, "no": False}.get(v, v) for k, v in found.items()} == expected, (
            problem
        )


@pytest.mark.parametrize("seed", ["1", "2"])
def test_the_hash_seed_changes_nothing(checkout, seed):
    test = f"{__file__}::test_joins_agree_with_a_naive_interpreter"
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", test]
    environment = {**os.environ, "PYTHONHASHSEED": seed}
    finished = subprocess.run(
        command, cwd=checkout, env=environment, capture_output=True, text=True
    )
    assert finished.returncode == 0, finished.stdout


@pytest.mark.parametrize("guard", re.findall(r"let (\w+) = (?:exists|none)", FORMULAS))
def test_advice_is_provisional_just_where_a_guard_over_rows_is_unknown(make_domain, guard):
    rules = f"{CHAIN}{FORMULAS}rule go then recommend run\nrule ban when {guard} then forbid run"
    problems = generate_queries(120)
    statuses = make_domain(VOCABULARY, rules).decide(problems)["status"].to_list()
    by_truth = {True: "undecided", False: "firm", None: "provisional"}
    assert statuses == [by_truth[evaluate_naively(problem)[guard]] for problem in problems]


def test_a_chain_is_explained_by_its_rules_and_rows(make_domain):
    rules = CHAIN + "rule flooded when exists(r in reached where r.node = d) then require stop"
    pipes = [make_pipe("a", "b"), make_pipe("b", "d"), make_pipe("c", "a"), make_pipe("d", "a")]
    advice = make_domain(VOCABULARY, rules).ask({"inlet": "a", "pipes": pipes})
    assert (advice.decision, advice.rules) == ("stop", ("flooded", "onwards", "from_inlet"))
    path = [[fact.value for fact in row.facts[:2]] for row in advice.explanation.rows]
    assert path == [["d"], ["b"], ["b", "d"], ["a", "b"]]
    assert advice.explanation.rules[0].condition == "there is r in reached where (r.node is d)"
    assert sorted(row["node"] for row in advice.values["reached"]) == ["a", "b", "d"]


def test_what_a_chain_lacks_is_named(make_domain):
    rules = CHAIN + "rule go when none(r in reached where r.node = d) then recommend run"
    domain = make_domain(VOCABULARY, rules)
    assert domain.ask({"inlet": "a"}).needs == ("pipes",)
    assert domain.ask({"pipes": [make_pipe("a", "d")]}).needs == ("inlet",)
    advice = domain.ask(
        {"inlet": "a", "pipes": [make_pipe("a", "b"), make_pipe("b", "d", open=None)]}
    )
    assert (advice.needs, "a row of 管道 lacks open" in advice.note) == (("pipes",), True)
    assert domain.ask({"inlet": "a", "pipes": []}).status == "firm"


def test_rules_about_each_row_override_row_by_row(make_domain):
    rules = """
    let p.margin = limit - p.pressure for p in pipes
    rule tight for p in pipes when p.margin < 1 then let p.state "状态" = risky
    rule easy for p in pipes when p.margin >= 1 then let p.state = fine
    规则 已关闭 优先于 tight 对每个 管 属于 管道 当 非 管.open 且 管.压力 > 0 则 令 管.状态 = fine
    rule alarm for p in pipes when p.state = risky then warn "{p.pressure} at {p.start}"
    rule halt when count(p in pipes where p.state = risky) >= 1 then require stop
    """
    domain = make_domain(VOCABULARY, rules)
    advice = domain.ask(
        {
            "limit": 5,
            "pipes": [make_pipe("a", "b", 5), make_pipe("b", "c", 5, "no"), make_pipe("c", "d")],
        }
    )
    assert [row["state"] for row in advice.values["pipes"]] == ["risky", "fine", "fine"]
    assert (advice.decision, advice.status, advice.note) == ("stop", "firm", "5 bar at a")
    assert set(advice.rules) == {"halt", "tight", "alarm"}
    advice = domain.ask({"limit": 5, "pipes": [make_pipe("a", "b", 5, None)]})
    assert (advice.decision, advice.status) == ("stop", "provisional")


def test_rows_in_conflict_leave_no_decision(make_domain):
    rules = """
    rule one for p in pipes when p.open then let p.limit = 1
    rule two for p in pipes when p.pressure > 2 then let p.limit = 2
    rule go when max(p.limit for p in pipes) < 5 then recommend run
    """
    advice = make_domain(VOCABULARY, rules).ask(
        {"pipes": [make_pipe("a", "b"), make_pipe("a", "b", 3)]}
    )
    assert (advice.status, "rules one and two disagree" in advice.note) == ("undecided", True)


def test_a_guard_over_rows_sees_the_candidate(make_domain):
    rules = """
    let p.after = p.pressure + boost for p in pipes
    rule go then recommend run with boost = 2
    rule burst when exists(p in pipes where p.after > limit) then forbid run
    """
    problems = [
        {"limit": 5, "pipes": [make_pipe("a", "b", n), make_pipe("b", "c")]} for n in (4, 3, 5)
    ]
    assert make_domain(VOCABULARY, rules).decide(problems)["decision"].to_list() == [
        None,
        "run",
        None,
    ]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("sum(p.pressure for p in pipes)", 0.6),
        ("mean(p.pressure for p in pipes)", 0.2),
        ("min(p.pressure for p in pipes) < 20 kPa", True),
        ("count(p.start for p in pipes)", 2),
        ("all(p.end for p in pipes)", ["b", "c"]),
        ("all(p.end for p in pipes) includes inlet", False),
        ("only(p.end for p in pipes where p.pressure > 0.15)", "c"),
        ("only(p.end for p in pipes)", None),
        ("max(p.pressure for p in pipes where p.start = d)", None),
        ("个数(甲 属于 管道, 乙 属于 管道 满足 甲.压力 < 乙.压力)", 3),
    ],
)
def test_values_over_rows(make_domain, formula, expected):
    pipes = [make_pipe("a", "b", 0.1), make_pipe("a", "c", 0.2), make_pipe("b", "c", 0.3)]
    advice = make_domain(VOCABULARY, f"let x = {formula}").ask({"inlet": "a", "pipes": pipes})
    assert advice.values["x"] == expected


@pytest.mark.parametrize(
    ("rules", "expected_text"),
    [
        ("let x = exists(p in pipse)", "did you mean pipes?"),
        ("let x = exists(p in pipes where p.presure > 1)", "did you mean pressure?"),
        ("let x = pressure > 1", "exists(row in pipes where row.pressure"),
        ("let x = exists(p in pipes) and p.open", "unknown name p.open"),
        ("let x = exists(limit in pipes)", "limit cannot be a variable"),
        ("let x = max(p in pipes)", "max(p.… for p in pipes)"),
        ("let x = sum(p.start for p in pipes)", "a number is needed"),
        ("let x = exist(p in pipes)", "did you mean exists?"),
        ("rule r for p in pipes when p.open then forbid run", "when exists("),
        ("rule r for p in pipes then let x = 1", "let p.x"),
        ("rule r for p in pipes, q in pipes then let p.x = 1", "one child table"),
        ("rule r then add reached with node = a", "requires a `for`"),
        ("rule r for p in pipes then add reached with nod = a", "did you mean node?"),
        ("rule r then forbid run\nrule s overrides r for p in pipes when p.open", "same rows"),
        ("rule r for p in pipes then add pipes with pressure = p.pressure + 1", "without end"),
        (
            "rule r for p in pipes when none(r in reached) then add reached with node = p.end",
            "reached depends on itself",
        ),
        ("let p.x = count(q in pipes where q.x > 1) for p in pipes", "depends on itself"),
    ],
)
def test_join_errors_are_reported(make_domain, rules, expected_text):
    with pytest.raises(casuist.CasuistError) as caught:
        make_domain(VOCABULARY, rules)
    assert expected_text in str(caught.value)
    assert all(problem.place.line for problem in caught.value.problems)


def test_a_long_chain_through_a_large_shared_table_touches_only_what_it_reaches(tmp_path):
    def node(name):
        return Attribute(name=name, kind=Kind.TEXT)

    vocabulary = Vocabulary(
        attributes={"start": node("start")},
        tables={"above": ChildTable(name="above", attributes={"node": node("node")})},
        references={
            "part_of": ChildTable(
                name="part_of", attributes={"part": node("part"), "whole": node("whole")}
            )
        },
    )
    (tmp_path / "a.rules").write_text(
        "rule first for e in part_of when e.part = start then add above with node = e.whole\n"
        "rule next for a in above, e in part_of when e.part = a.node\n"
        "  then add above with node = e.whole\n"
        "let height = count(a in above)"
    )
    size = 20_000
    edges = {
        "part": Column.of(node("part"), [f"n{n}" for n in range(size)]),
        "whole": Column.of(node("whole"), [f"n{n + 1}" for n in range(size)]),
    }
    rules = replace(load_rules(tmp_path, vocabulary), references={"part_of": Facts(size, edges)})
    starts = Column.of(node("start"), [f"n{size - 60}", "elsewhere", None])
    height = EvaluationContext(vocabulary, rules, Facts(3, {"start": starts})).get_column("height")
    assert [height.at(row) for row in range(3)] == [60, 0, None]


def test_the_examples_of_the_manual(make_domain, checkout):
    page = (checkout / "docs/several-facts.md").read_text("utf-8")
    [vocabulary] = re.findall(r"```yaml\n(.*?)```", page, re.S)
    domain = make_domain(vocabulary, "\n".join(re.findall(r"```rules\n(.*?)```", page, re.S)))
    pipes = [make_pipe("tank", "yard", 2), make_pipe("yard", "cellar", 7)]
    advice = domain.ask({"limit": 6, "pipes": pipes})
    assert (advice.decision, advice.values["highest"]) == ("stop", 7)
    assert advice.explanation.alerts[0].text == "The pipe from yard is at 7 bar"


def test_long_whole_numbers_are_told_apart(make_domain):
    domain = make_domain(VOCABULARY, "let x = count(p.pressure for p in pipes)")
    pipes = [make_pipe("a", "b", 1234567890120 + n) for n in (1, 2, 2)]
    assert domain.ask({"pipes": pipes}).values["x"] == 2


TAXONOMY = """
attributes:
  first: &kind
    type: taxonomy
    values: {pump: {}, piston: {parent: pump}, screw: {parent: pump}, valve: {}}
  second: *kind
tables:
  parts:
    attributes: {site: {type: text}, kind: *kind}
  spares:
    attributes: {site: {type: text}, kind: *kind}
decisions:
  action: {values: [run, stop]}
"""


@pytest.mark.parametrize(
    "same",
    [
        "first = second",
        "not first != second",
        "first in (second)",
        "exists(p in parts where p.kind = second)",
        "exists(p in parts, s in spares where p.kind = s.kind)",
        "exists(p in parts, s in spares where p.site = s.site and p.kind = s.kind)",
        "all(p.kind for p in parts) includes second",
    ],
)
def test_a_broad_value_may_be_any_narrower_one(make_domain, same):
    domain = make_domain(
        TAXONOMY, f"rule go then recommend run\nrule ban when {same} then forbid run"
    )
    pairs = list(product(["pump", "piston", "screw", "valve", None], repeat=2))
    rows = {kind: [{"site": "a", "kind": kind}] for kind, _other in pairs}
    problems = [{"first": a, "second": b, "parts": rows[a], "spares": rows[b]} for a, b in pairs]
    advice = domain.decide(problems)
    for (a, b), status, needs in zip(pairs, advice["status"], advice["needs"], strict=True):
        unknown = None in (a, b) or {a, b} in ({"pump", "piston"}, {"pump", "screw"})
        assert status == ("provisional" if unknown else "undecided" if a == b else "firm"), (a, b)
        assert bool(needs) == unknown, (a, b)


def test_a_broad_setting_covers_the_narrower_values(make_domain):
    rules = "setting barred = pump\nrule halt when first = barred then require stop"
    domain = make_domain(TAXONOMY, rules)
    advice = [domain.ask({"first": kind}) for kind in ("pump", "screw", "valve")]
    assert [each.decision for each in advice] == ["stop", "stop", None]
    assert advice[1].explanation.rules[0].condition == "first is barred"
