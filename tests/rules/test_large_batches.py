"""A large batch uses packed bits and a threshold index, and must agree with plain comparisons."""

import operator

import numpy as np
import pytest

from casuist.rules.interpreter.context import EvaluationContext
from casuist.vocabulary.columns import Column, Facts
from casuist.vocabulary.grouping import group_rows
from tests.rules.workbench import VOCABULARY, load_texts

ROW_COUNT = 9001
OPERATORS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def create_context(rule_set, **values):
    columns = {name: Column(data) for name, data in values.items()}
    return EvaluationContext(VOCABULARY, rule_set, Facts(len(values["count"]), columns))


@pytest.mark.parametrize("blank_share", [0, 0.2])
def test_many_thresholds_give_the_three_valued_results_of_plain_comparisons(blank_share):
    random = np.random.default_rng(0)
    counts, values = random.integers(-120, 120, (2, ROW_COUNT)) / 4
    counts[random.random(ROW_COUNT) < blank_share] = np.nan
    values[random.random(ROW_COUNT) < blank_share] = np.nan
    tests = [
        (*random.choice(list(OPERATORS), 2), *random.integers(-100, 100, 2) / 4) for _ in range(150)
    ]
    rule_set = load_texts(
        "\n".join(
            f"rule r{index:03} when count {first} {a} and value {second} {b} then forbid thinning"
            for index, (first, second, a, b) in enumerate(tests)
        )
    )
    context = create_context(rule_set, count=counts, value=values)
    assert context.rule_index.indexed_tests
    for _repeat in range(2):
        for rule, (first, second, a, b) in zip(rule_set.rules, tests, strict=True):
            left, right = OPERATORS[first](counts, a), OPERATORS[second](values, b)
            is_possible = (left | np.isnan(counts)) & (right | np.isnan(values))
            actual = context.get_applicability(rule)
            assert np.array_equal(actual.applies, left & right)
            assert np.array_equal(actual.condition_unknown, is_possible & ~(left & right))


def test_rounding_tolerance_and_bounds_do_not_depend_on_the_batch_size():
    random = np.random.default_rng(1)
    errors = random.choice([0, 1e-16, -1e-16, 1e-13, -1e-13, 2e-13, -2e-13, 1e290], ROW_COUNT)
    counts, values = random.integers(-30, 30, (2, ROW_COUNT)) / 10 * (1 + errors)
    values[::3] = np.nan
    lines = [
        f"rule r{index}_{step + 30} when count {symbol} {step / 10} and peak {symbol} {-step / 10}"
        " then forbid thinning"
        for index, symbol in enumerate(OPERATORS)
        for step in range(-30, 30)
    ]
    rule_set = load_texts("\n".join(["let peak = max(value, 1)", *lines]))
    large, small = (
        create_context(rule_set, count=counts[:size], value=values[:size])
        for size in (ROW_COUNT, 2000)
    )
    for rule in rule_set.rules:
        actual, expected = large.get_applicability(rule), small.get_applicability(rule)
        assert np.array_equal(actual.applies[:2000], expected.applies)
        assert np.array_equal(actual.condition_unknown[:2000], expected.condition_unknown)


@pytest.mark.parametrize("head_value_count", [1, 5, 60, 400])
def test_grouping_finds_the_values_that_occur_only_in_late_rows(head_value_count):
    random = np.random.default_rng(head_value_count)
    values = np.append(random.integers(head_value_count, size=6000), random.integers(900, size=500))
    firsts, groups = group_rows([values], len(values))
    assert firsts.tolist() == sorted(np.unique(values, return_index=True)[1])
    assert np.array_equal(values[firsts][groups], values)
