"""Counts, scores, `min`, `max`, defaults and `contains` against a naive three-valued interpreter.

Each generator returns rule text and a function from facts to an exact interval or a truth value.
"""

import operator
import os
from fractions import Fraction
from itertools import product
from math import inf
from random import Random

import numpy as np
import pytest

from casuist.authoring.checking.check import analyse_rules
from casuist.rules.interpreter.trace import JustificationTrace
from casuist.rules.model import Name

SEED_COUNT = int(os.environ.get("CASUIST_GENERATED_DOMAINS", "20")) // 10
VOCABULARY = """
attributes:
  x: {type: number}
  y: {type: number}
  a: {type: yes/no}
  b: {type: yes/no}
  remark: {type: text}
decisions:
  action: {values: [run, stop, wait]}
"""
DOMAINS = {
    "x": [-1, 0.3, 2],
    "y": [0.1, 3],
    "a": [True, False],
    "b": [True, False],
    "remark": ["ＯＩＬ Leak", "oil (.*)"],
}
RECORDS = [
    dict(zip(DOMAINS, values, strict=True))
    for values in product(*([None, *values] for values in DOMAINS.values()))
]
COMPARATORS = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}
SUBSTRINGS = {"oil": (True, True), "l LEAK": (True, False), ".*": (False, True)}
NUMBERS = ["-1", "0", "0.1", "0.2", "0.3", "1", "2", "3"]


def decide(possibilities):
    outcomes = set(possibilities)
    return outcomes.pop() if len(outcomes) == 1 else None


def list_truths(truth):
    return [True, False] if truth is None else [truth]


def get_hull(intervals):
    lows, highs = zip(*intervals, strict=True)
    return min(lows), max(highs)


def compare_intervals(sign, left, right):
    """Compare each pair of sample points: the ends of both intervals, and points between."""
    ends = sorted({end for end in (*left, *right) if abs(end) != inf} or {0})
    points = [end + Fraction(step, 1000) for end in ends for step in (-1, 0, 1)]
    lefts, rights = ([p for p in points if low <= p <= high] for low, high in (left, right))
    return decide(COMPARATORS[sign](p, q) for p, q in product(lefts, rights))


class RuleGenerator:
    def __init__(self, seed):
        self.random = Random(seed)
        self.statements = []

    def generate_constant(self):
        text = self.random.choice(NUMBERS)
        return f"({text})", lambda facts: (Fraction(text), Fraction(text))

    def generate_number(self, depth):
        forms = ["name", "constant", "if", "points", "extremum", "sum", "scale", "let", "bands"]
        form = self.random.choice(forms if depth else forms[:2])
        if form == "constant":
            return self.generate_constant()
        if form == "name":
            name = self.random.choice("xy")
            return name, lambda f: (-inf, inf) if f[name] is None else (Fraction(str(f[name])),) * 2
        if form == "points":
            items = [(self.generate_condition(0), self.generate_constant()) for _ in range(3)]
            text = ", ".join(f"{test[0]}: {amount[0]}" for test, amount in items)

            def add_points(facts):
                options = [
                    [n(facts)[0] * t for t in list_truths(c(facts))] for (_, c), (_, n) in items
                ]
                return get_hull((total, total) for total in map(sum, product(*options)))

            return f"points({text})", add_points
        (left, get_left), (right, get_right) = (self.generate_number(depth - 1) for _ in "lr")
        if form == "extremum":
            pick = self.random.choice([min, max])
            text = f"{pick.__name__}({left}, {right})"
            return text, lambda f: tuple(map(pick, get_left(f), get_right(f)))
        if form == "sum":
            if self.random.random() < 0.5:
                return f"({left} + {right})", lambda f: tuple(
                    map(operator.add, get_left(f), get_right(f))
                )
            return f"({left} - {right})", lambda f: tuple(
                map(operator.sub, get_left(f), get_right(f)[::-1])
            )
        if form == "scale":
            text, factor = self.random.choice([("* 2", 2), ("/ -4", Fraction(-1, 4))])
            return f"({left} {text})", lambda f: tuple(sorted(end * factor for end in get_left(f)))
        name = f"n{len(self.statements)}"
        if form == "let":
            self.statements.append(f"let {name}(p) = p\nlet {name} = {name}({left})")
            return name, get_left
        test, get_truth = self.generate_condition(0)

        def select_branch(f):
            return get_hull((get_left if t else get_right)(f) for t in list_truths(get_truth(f)))

        if form == "if":
            return f"(if {test} then {left} else {right})", select_branch
        self.statements.append(
            f"rule {name}_a when {test} then let {name} = {left}\n"
            f"rule {name}_b default then let {name} = {right}"
        )
        return name, select_branch

    def generate_condition(self, depth):
        form = self.random.choice(
            ["compare", "compare", "count"] if depth else ["flag", "compare", "text"]
        )
        if form == "flag":
            name = self.random.choice("ab")
            return name, operator.itemgetter(name)
        if form == "text":
            part = self.random.choice(list(SUBSTRINGS))
            expected = dict(zip(DOMAINS["remark"], SUBSTRINGS[part], strict=True))
            return f'remark contains "{part}"', lambda f: expected.get(f["remark"])
        if form == "count":
            parts = dict(self.generate_condition(depth - 1) for _ in range(4))
            count = self.random.randint(0, len(parts))
            word, sign = self.random.choice(
                [("at least", ">="), ("at most", "<="), ("exactly", "=")]
            )

            def count_conditions(facts):
                worlds = product(*(list_truths(part(facts)) for part in parts.values()))
                return decide(COMPARATORS[sign](sum(world), count) for world in worlds)

            return f"{word} {count} of ({', '.join(parts)})", count_conditions
        sign = self.random.choice(list(COMPARATORS))
        left, get_left = self.generate_number(depth)
        right, get_right = self.generate_number(depth // 2) if depth else self.generate_constant()
        return f"{left} {sign} {right}", lambda f: compare_intervals(
            sign, get_left(f), get_right(f)
        )


def get_context(domain, records):
    [batch] = domain.batches(records)
    return batch.cycle_result.context


@pytest.mark.parametrize("seed", range(SEED_COUNT))
def test_conditions_agree_with_the_naive_interpreter_and_with_all_completions(make_domain, seed):
    generator = RuleGenerator(seed)
    conditions = [generator.generate_condition(depth) for depth in [1, 2] * 10]
    lets = [f"let c{index} = {text}" for index, (text, _) in enumerate(conditions)]
    context = get_context(make_domain(VOCABULARY, "\n".join(generator.statements + lets)), RECORDS)
    for index, (text, evaluate_naively) in enumerate(conditions):
        column = context.get_column(f"c{index}")
        actual = [{"yes": True, "no": False}.get(column.at(row)) for row in range(len(RECORDS))]
        for row in generator.random.sample(range(len(RECORDS)), 40):
            assert actual[row] == evaluate_naively(RECORDS[row]), (text, RECORDS[row])
        truths = dict(zip((tuple(record.values()) for record in RECORDS), actual, strict=True))
        trace = JustificationTrace(len(RECORDS))
        trace.trace_expression(context, Name(f"c{index}"), np.ones(len(RECORDS), bool))
        for row, record in enumerate(RECORDS):
            needs = trace.missing_inputs.get_row_keys(row)
            assert bool(needs) == (actual[row] is None), (text, record)
            assert all(record[name] is None for name in needs)
            options = (DOMAINS[name] if v is None else [v] for name, v in record.items())
            if actual[row] is not None:
                assert {truths[values] for values in product(*options)} == {actual[row]}, text


def format_record(record):
    texts = {True: "yes", False: "no"}
    return " and ".join(
        f"{name} is unknown"
        if value is None
        else f'{name} = "{value}"'
        if isinstance(value, str)
        else f"{name} = {texts[value] if isinstance(value, bool) else value}"
        for name, value in record.items()
    )


@pytest.mark.parametrize("seed", range(SEED_COUNT))
def test_check_finds_a_rule_dead_exactly_where_the_naive_interpreter_does(make_domain, seed):
    generator = RuleGenerator(seed)
    rules, expected = [], {}
    for index in range(30):
        text, evaluate_naively = generator.generate_condition(1 + index % 2)
        record, truth = generator.random.choice(RECORDS), index % 3 > 0
        condition = f"{'' if truth else 'not '}({text}) and {format_record(record)}"
        rules.append(f'rule r{index} when {condition} then warn "w"')
        expected[f"r{index}"] = evaluate_naively(record) is not truth
    domain = make_domain(VOCABULARY, "\n".join(generator.statements + rules))
    findings = analyse_rules(domain.knowledge).findings
    dead = {finding.rules[0] for finding in findings if finding.kind == "dead"}
    skipped = {name for f in findings if f.kind == "too complex" for name in f.rules}
    assert not dead & {name for name, is_dead in expected.items() if not is_dead}
    assert {name for name, is_dead in expected.items() if is_dead} <= dead | skipped
    assert len(dead) > sum(expected.values()) / 2


DEFAULTS = """
rule first when x > 0 unless a then recommend run
rule second when y > 1 then recommend run
rule exception overrides second when b
rule otherwise default then recommend wait
"""


def test_a_default_applies_only_where_the_others_are_known_not_to(make_domain):
    domain = make_domain(VOCABULARY, DEFAULTS)
    context = get_context(domain, RECORDS)
    [rule] = [rule for rule in context.rule_set.rules if rule.default]
    state = context.get_applicability(rule)
    for row, record in enumerate(RECORDS):
        options = (DOMAINS[n] if record[n] is None else [record[n]] for n in "xyab")
        expected = decide(
            not (x > 0 and not a) and not (y > 1 and not b) for x, y, a, b in product(*options)
        )
        assert (None if state.condition_unknown[row] else state.applies[row]) == expected
    assert analyse_rules(domain.knowledge).findings == ()
