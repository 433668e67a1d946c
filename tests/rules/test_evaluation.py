"""The column evaluator against a naive three-valued interpreter that uses exact fractions."""

import operator
from fractions import Fraction

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from casuist.rules import model
from casuist.rules.interpreter.context import EvaluationContext
from casuist.rules.interpreter.trace import JustificationTrace
from casuist.vocabulary.attributes import Attribute, Kind, Value, Vocabulary
from casuist.vocabulary.columns import Column, Facts

COLOURS = tuple("abcdefghij")
VOCABULARY = Vocabulary(
    attributes={
        "x": Attribute(name="x", kind=Kind.NUMBER),
        "y": Attribute(name="y", kind=Kind.NUMBER),
        "colour": Attribute(
            name="colour", kind=Kind.CATEGORY, values=tuple(Value(name=c) for c in COLOURS)
        ),
        "wet": Attribute(name="wet", kind=Kind.YES_NO),
    }
)
OPERATORS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}

tenths = st.integers(-9, 12).map(lambda n: n / 10)
leaves = st.sampled_from([model.Name("x"), model.Name("y")]) | tenths.map(model.Constant)
numbers = st.recursive(
    leaves, lambda inner: st.builds(model.Arithmetic, st.sampled_from("+-*/"), inner, inner),
    max_leaves=3,
)  # fmt: skip
atoms = st.one_of(
    st.builds(model.Compare, st.sampled_from(list(OPERATORS)[4:]), numbers, numbers),
    st.builds(model.OneOf, st.just(model.Name("colour")), st.frozensets(st.sampled_from(COLOURS))),
    st.builds(model.Known, numbers),
    st.just(model.Name("wet")),
)
conditions = st.recursive(
    atoms,
    lambda inner: st.one_of(
        st.builds(model.Not, inner),
        st.builds(model.And, st.lists(inner, max_size=3).map(tuple)),
        st.builds(model.Or, st.lists(inner, max_size=3).map(tuple)),
    ),
    max_leaves=6,
)
row = st.fixed_dictionaries(
    {
        "x": st.none() | tenths,
        "y": st.none() | tenths,
        "colour": st.none() | st.sampled_from(COLOURS),
        "wet": st.sampled_from([None, "yes", "no"]),
    }
)
rows = st.lists(row, min_size=1, max_size=8)


def evaluate_naively(node, facts):
    match node:
        case model.Name("wet"):
            return None if facts["wet"] is None else facts["wet"] == "yes"
        case model.Name(name):
            return Fraction(str(facts[name])) if isinstance(facts[name], float) else facts[name]
        case model.Constant(value):
            return Fraction(str(value))
        case model.Arithmetic(sign, left, right) | model.Compare(sign, left, right):
            left, right = evaluate_naively(left, facts), evaluate_naively(right, facts)
            undefined = left is None or right is None or (sign == "/" and right == 0)
            return None if undefined else OPERATORS[sign](left, right)
        case model.OneOf(subject, values):
            value = evaluate_naively(subject, facts)
            return None if value is None else value in values
        case model.Known(subject):
            return evaluate_naively(subject, facts) is not None
        case model.Not(inner):
            return {True: False, False: True, None: None}[evaluate_naively(inner, facts)]
    results = [evaluate_naively(part, facts) for part in node.conditions]
    decisive = isinstance(node, model.Or)
    return decisive if decisive in results else None if None in results else not decisive


def make_context(records) -> EvaluationContext:
    columns = {
        name: Column.of(attribute, [record[name] for record in records])
        for name, attribute in VOCABULARY.attributes.items()
    }
    return EvaluationContext(VOCABULARY, model.RuleSet(), Facts(len(records), columns))


@settings(max_examples=300)
@given(conditions, rows)
def test_conditions_agree_with_the_naive_interpreter(condition, records):
    truth = make_context(records).evaluate_condition(condition)
    actual = [
        bool(s) if s == p else None for s, p in zip(truth.is_true, truth.is_not_false, strict=True)
    ]
    assert actual == [evaluate_naively(condition, record) for record in records]


@settings(max_examples=200)
@given(conditions, rows)
def test_whatever_is_unknown_names_a_missing_fact_and_nothing_else_does(condition, records):
    trace = JustificationTrace(len(records))
    trace.trace_expression(make_context(records), condition, np.ones(len(records), bool))
    for number, record in enumerate(records):
        needs = trace.missing_inputs.get_row_keys(number)
        assert all(record[name] is None for name in needs)
        assert bool(needs or trace.undefined.get_row_keys(number)) == (
            evaluate_naively(condition, record) is None
        )
