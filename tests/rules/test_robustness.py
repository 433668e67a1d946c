"""Damaged and oversized rule files are refused in words, and what loads can be evaluated."""

import random
import re

import numpy as np
import pytest

from casuist.diagnostics import CasuistError
from casuist.rules.formatting import format_expression
from casuist.rules.interpreter.trace import JustificationTrace
from casuist.rules.model import Name
from tests.rules.workbench import get_problems, load_texts, make_context

RULES = """
setting cap "Cap" = 30% source "A" unverified from 2010-01-01 until 2999-01-01
let after "伐后" in % = closure - closure_removed * 2 ^ -1
let band = if age >= middle_aged then "old" else if protected then high else crop2
let due = max(surveyed + 2 weeks, today())
let curve = interpolate(temperature, -5: 1, 10 °C: 2) * round(height / diameter, 2)
rule a "Title" "标题" critical
  source "B, 7.2"
  when crop in (wheat, rice) and 0.2 <= closure < 80% or pests includes one of (moth, rust)
  unless species = conifer and aspect between 350 and 10
  then recommend thinning with intensity = min(cap, 20)
  let risk = high
  warn "It is {closure}"
规则 乙 优先于 a 当 水分 ≥ 15 且 非 受保护 则 禁止 疏伐，生长伐；调整 强度 <= 10
rule d then recommend grade = ceil(count)
  require follow_up = if protected then inspect else none
rule c when remark is known and rain = 10-19 then require one of (inspect, none)
"""
TABLES = """
- table: t
  hit: first
  when: area > 1
  inputs: [moisture, crop, height * 2]
  outputs: [{name: score, default: 0, unit: cm}, recommend treatment, with intensity]
  rows:
    - [">= 15%", "wheat, rice", "-", 100, thinning, 5]
    - {moisture: "[1..5)", crop: not(maize), score: count + 1, note: hello}
- table: u
  hit: output order
  inputs: [age, pests]
  outputs: [{name: level, values: [high, very low]}, warn]
  rows: |
    age | pests | level | warn
    <= mature | moth | very low | Look at {age}
    young | any | high | -
- {table: v, aggregate: sum, inputs: aspect, outputs: total, rows: [["(350..10]", 1], ["-", 2]]}
- {table: w, hit: interpolate, inputs: count, outputs: line, rows: [[1, 2], [3, 4]]}
- {table: x, inputs: protected, outputs: [require, flag], rows: [[yes, pruning, no]]}
"""
ODD = [
    *"\"'“()[]{}|:,-!&*>\t\n\0",
    "1e999",
    "0",
    "²",
    "%",
    "not",
    "..",
    "~",
    "\u2028",
    "9999-99-99",
]
FACTS = [
    {},
    {"closure": 0.5, "crop": "wheat", "age": "young", "area": 2, "moisture": 15, "count": 2},
    {"pests": "moth", "protected": "yes", "surveyed": "2026-01-01", "aspect": 5, "height": 0},
]


def evaluate_rules(rules):
    found, trace, everywhere = (
        make_context(rules, *FACTS),
        JustificationTrace(len(FACTS)),
        np.ones(len(FACTS), bool),
    )
    for rule in rules.rules:
        trace.record_fired_rule(found, rule, everywhere)
        trace.record_unfired_rule(found, rule, everywhere)
        assert format_expression(rule.condition, found.attributes)
    for name in rules.derived:
        trace.trace_expression(found, Name(name), everywhere)
    return found


def mutate_text(text, rng):
    words = re.findall(r"\w+|\s+|.", text)
    for _edit in range(rng.randint(1, 3)):
        at = rng.randrange(len(words))
        new = rng.choice(
            [[], [rng.choice(ODD)], [rng.choice(words)], [" ", rng.choice(words), " "]]
        )
        words[at : at + rng.choice([0, 1, 1, 4])] = new
    return "".join(words)


@pytest.mark.parametrize(
    ("key", "text"), [("rules", RULES), ("tables", TABLES)], ids=["dsl", "yaml"]
)
def test_random_edits_load_or_are_refused_with_a_place(key, text, edits=300):
    evaluate_rules(load_texts(**{key: text}))
    rng, loaded = random.Random(4), 0
    for _trial in range(edits):
        try:
            evaluate_rules(load_texts(**{key: mutate_text(text, rng)}))
            loaded += 1
        except CasuistError as error:
            assert error.problems
            assert all(problem.place for problem in error.problems)
    assert 0 < loaded < edits


def build_chain(length, step="{} + 1"):
    lets = (f"let v{n + 1} = {step.format(f'v{n}')}" for n in range(length))
    return "\n".join(["let v0 = count", *lets])


def build_overrides(length):
    return "let v0 = count\n" + "\n".join(
        f"let v{n + 1} = 1\nrule r{n} overrides v{n + 1} when v{n} > 5" for n in range(length)
    )


SHAPES = {
    "chain": build_chain,
    "copies": lambda size: build_chain(size, "{}"),
    "calls": lambda size: build_chain(size, "max({}, 1)"),
    "exceptions": build_overrides,
    "sum": lambda size: "let v = count" + " + value" * size,
    "hyphens": lambda size: "let v = count" + "-value" * size,
    "brackets": lambda size: "let v = " + "(1 + " * size + "count" + ")" * size,
    "long sums in brackets": lambda size: (
        "let v = " + "(" * (size // 9) + "count" + (" + value" * 90 + ")") * (size // 9)
    ),
    "nested calls": lambda size: "let v = " + "abs(" * size + "count" + ")" * size,
    "negations": lambda size: "let v = " + "not " * size + "protected",
    "branches": lambda size: "let v = " + "if protected then 1 else " * size + "2",
}


@pytest.mark.parametrize("shape", SHAPES)
def test_whatever_depth_loads_can_be_evaluated_and_the_rest_is_refused(shape):
    write, fits, too_much = SHAPES[shape], 15, 2000
    assert re.search("too deeply|too long|may have", get_problems(write(too_much))[0].message)
    while too_much - fits > 1:
        size = min((fits + too_much) // 2, fits * 2)
        try:
            load_texts(write(size))
            fits = size
        except CasuistError:
            too_much = size

    def from_deep_in_a_program(frames):
        return (
            from_deep_in_a_program(frames - 1)
            if frames
            else evaluate_rules(load_texts(write(fits)))
        )

    from_deep_in_a_program(120)


def test_the_order_of_statements_changes_nothing():
    statements = re.split(r"\n(?=\S)", RULES.strip())

    def meaning(rules):
        return [(r.name, r.condition, r.actions) for r in rules.rules], rules.derived

    expected = meaning(load_texts(RULES))
    for seed in range(10):
        shuffled = random.Random(seed).sample(statements, len(statements))
        assert meaning(load_texts("\n".join(shuffled))) == expected
