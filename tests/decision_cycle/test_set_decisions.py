"""Decisions of type set, which give several outcomes at once."""

import csv
import json
from itertools import product
from random import Random

import pytest

from casuist.authoring.checking.check import check
from casuist.diagnostics import CasuistError

DOMAIN = """
attributes:
  p: {type: yes/no}
  q: {type: yes/no}
  r: {type: yes/no}
decisions:
  care:
    type: set
    values: {a: {zh: 甲}, b: {zh: 乙}, c: {zh: 丙}}
    parameters:
      dose: {type: number, outcome: b}
  visit: {values: [soon, later]}
"""
RULES = """
rule give_a when p then recommend a
rule give_b when q then recommend b with dose = 20
rule cap when p then adjust dose <= 10
rule apart when care includes a and r then forbid b
rule otherwise default then recommend c
rule soon when care includes b then recommend soon
rule later when not care includes b then recommend later
"""
CASES = "p,q,r,care,dose\n" + "".join(
    f"{p},{q},{r},{'+'.join('a' * p + 'b' * q) or 'none'},{5 if q else ''}\n"
    for p, q, r in [*product((0, 1), repeat=3)] * 6
)


def ask_flags(domain, flags):
    return domain.ask({n: f for n, f in zip("pqr", flags, strict=True) if f != "?"})


def test_rules_give_several_outcomes_with_their_parameters(make_domain, tmp_path):
    domain = make_domain(DOMAIN, RULES)
    keys = ("decision", "status", "dose", "visit", "needs")
    actual = {
        flags: tuple(ask_flags(domain, flags).as_json()[key] for key in keys)
        for flags in ("110", "010", "111", "000", "1?0", "???")
    }
    assert actual == {
        "110": (["a", "b"], "firm", 10, "soon", []),
        "010": (["b"], "firm", 20, "soon", []),
        "111": (["a"], "firm", None, "later", []),
        "000": (["c"], "firm", None, "later", []),
        "1?0": (["a"], "provisional", None, "later", ["q"]),
        "???": (None, "undecided", None, None, ["p", "q"]),
    }
    assert not check("test", tmp_path).findings


def evaluate_literals(literals, facts):
    """Return the three-valued conjunction of (name, expected value) pairs."""
    values = [None if facts[name] is None else facts[name] == value for name, value in literals]
    return False if False in values else None if None in values else True


def decide_naively(rules, facts):
    """Return the advised outcomes, or None if a `require` meets a `forbid`."""
    advised = []
    for outcome in "abc":
        verbs = {
            verb
            for verb, target, literals, earlier in rules
            if target == outcome
            and evaluate_literals(literals, facts)
            and earlier in (None, *advised)
        }
        if {"require", "forbid"} <= verbs:
            return None
        if verbs and "forbid" not in verbs:
            advised.append(outcome)
    return advised


@pytest.mark.parametrize("seed", range(8))
def test_generated_rules_agree_with_a_naive_interpreter(make_domain, seed):
    random, rules, texts = Random(seed), [], []
    for index in range(random.randint(3, 7)):
        verb, target = (
            random.choice(["recommend"] * 3 + ["forbid", "require"]),
            random.choice("abc"),
        )
        literals = [
            (name, random.random() < 0.6) for name in random.sample("pqr", random.randint(1, 2))
        ]
        earlier = random.choice([None, None, *"abc"[: "abc".index(target)]])
        rules.append((verb, target, literals, earlier))
        tests = [name if value else f"not {name}" for name, value in literals]
        tests += [f"care includes {earlier}"] * bool(earlier)
        texts.append(f"rule r{index} when {' and '.join(tests)} then {verb} {target}")
    rows = [dict(zip("pqr", v, strict=True)) for v in product((True, False, None), repeat=3)]
    results = make_domain(DOMAIN, "\n".join(texts)).decide(rows).to_dicts()
    for facts, result in zip(rows, results, strict=True):
        expected = decide_naively(rules, facts)
        options = [(True, False) if value is None else (value,) for value in facts.values()]
        completions = [
            decide_naively(rules, dict(zip("pqr", v, strict=True))) for v in product(*options)
        ]
        if result["decision"] is None:
            assert expected is None or (expected == [] and result["needs"])
        else:
            assert result["decision"] == (", ".join(expected) or "none")
        if result["status"] == "firm":
            assert all(completion == expected for completion in completions)
        elif None not in facts.values():
            assert expected is None


def test_cases_vote_on_each_outcome(make_domain):
    cases = "p,q,r,care\n" + "".join(f"1,1,1,{care}\n" for care in ("a+b", "b+c", "a+c"))
    advice = ask_flags(make_domain(DOMAIN, "", cases), "111")
    assert (advice.decision, advice.basis) == (["a", "b", "c"], "case")
    assert [round(c.share, 2) for c in advice.explanation.candidates] == [0.67] * 3
    case_sets = sorted(match.outcome.value for match in advice.explanation.matches)
    assert case_sets == [["a", "b"], ["a", "c"], ["b", "c"]]
    tied = ask_flags(make_domain(DOMAIN, "", "p,q,r,care\n1,1,1,a\n1,1,1,a+b\n"), "111")
    assert (tied.decision, tied.status) == (["a"], "contested")


def test_guards_apply_to_the_outcomes_of_cases(make_domain):
    rules = (
        "rule no_b critical when r then forbid b\nrule big when dose > 4 and not p then forbid care"
    )
    domain = make_domain(DOMAIN, rules, CASES)
    assert [ask_flags(domain, f).decision for f in ("110", "111", "11?", "010", "10?")] == [
        ["a", "b"],
        ["a"],
        None,
        [],
        ["a"],
    ]
    assert ask_flags(domain, "111").status == "firm"


def test_a_consultation_asks_for_each_outcome_and_its_correction_decides(make_domain):
    domain = make_domain(DOMAIN, RULES, CASES)
    session = domain.consult()
    while question := session.next_question():
        session.answer(question.name, question.name != "r")
    assert session.advice.decision == ["a", "b"]
    assert {prospect.outcome.value for prospect in session.leading()} == {"a", "b"}
    session.correct({"care": ["c", "a"]}, "b is out of stock", anyway=True)
    advice = domain.ask(session.answers)
    assert (advice.decision, advice.status) == (["a", "c"], "firm")
    assert advice.note.count("out of stock") == 1


@pytest.mark.parametrize(("care", "expected"), [(["b"], 10), (["a"], None)])
def test_a_correction_keeps_the_parameters_of_the_outcomes_that_stay(make_domain, care, expected):
    session = make_domain(DOMAIN, RULES).consult({"p": True, "q": True, "r": False})
    assert session.correct({"care": care}, "test", anyway=True).values.get("dose") == expected


def test_the_commands_work_on_a_set(make_domain, run, tmp_path):
    make_domain(DOMAIN, "rule no_b when r then forbid b", CASES)
    (tmp_path / "in.csv").write_text("p,q,r\n1,1,0\n0,0,0\n1,1,1\n")
    (tmp_path / "rules/test/t.test.yaml").write_text(
        "- {name: t, given: {p: 1, q: 1, r: 0}, expect: {care: [b, a], dose: 5}}\n"
        "- {name: u, given: {p: 0, q: 1, r: 1}, expect: {care: []}, ruled_out: [b]}\n"
    )
    for command in ("test", "learn", "cases audit", "check"):
        assert run(*command.split(), "test").status == 0
    evaluation = json.loads(run("evaluate", "test", "--json").out)
    accuracies = {d["name"]: d["cases_only"]["accuracy"] for d in evaluation["decisions"]}
    assert list(accuracies) == ["care.a", "care.b", "care.c", "care"]
    assert accuracies["care"] <= min(accuracies.values()) and accuracies["care.c"] == 1
    assert run("decide", "test", "in.csv", "-o", "out.csv", "--budget", "rows=5").status == 0
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        rows = [(row["decision"], bool(row["rank"])) for row in csv.DictReader(file)]
    assert rows == [("a, b", True), ("none", False), ("a", True)]
    assert "no_b forbids" in run("ask", "test", "p=1", "q=1", "r=1", "--why-not", "b").out
    make_domain(DOMAIN, "", CASES, name="old")
    changes = json.loads(run("diff", "test", "old", "--table", "in.csv", "--json").out)["changes"]
    assert [(c["old"], c["new"]) for c in changes if c["old"] != c["new"]] == [(["a", "b"], ["a"])]


@pytest.mark.parametrize(
    ("old", "new", "rules", "expected"),
    [
        (", outcome: b", "", "", "must name the outcome"),
        ("outcome: b", "outcome: z", "", "unknown outcome z"),
        ("type: set", "type: category", "", "only a parameter of a decision of type set"),
        ("type: set", "type: set\n    last_resort: a", "", "cannot have last_resort"),
        ("", "", "rule x then require one of (a, b)", "`require one of` cannot"),
        ("", "", "rule x then recommend a with dose = 1", "dose is a parameter of b only"),
        ("", "", "rule x when care includes b then forbid a", "care.a depends on care.b"),
        ("", "", "rule x when care includes b then forbid care", "cannot read the set"),
    ],
)
def test_what_cannot_apply_to_a_set_is_refused_by_name(make_domain, old, new, rules, expected):
    with pytest.raises(CasuistError) as error:
        make_domain(DOMAIN.replace(old, new), rules)
    [problem] = error.value.problems
    assert expected in problem.message and problem.place.line


def test_check_finds_a_requirement_that_is_forbidden(make_domain, tmp_path):
    make_domain(DOMAIN, "rule x when p then require a\nrule y when q then forbid a, b")
    assert {"x", "y"} in [set(finding.rules) for finding in check("test", tmp_path).findings]
