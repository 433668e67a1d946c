"""Imported DMN keeps FEEL's operator precedence and its exact string equality."""

import csv
from random import Random

import pytest

from casuist.authoring.dmn.importing import import_dmn
from tests.authoring.test_dmn import default, model, table

NUMBERS = {"x": 4, "y": 2}
BOOLEANS = {"p": True, "q": False}
STRINGS = ["01", "1", "1.0", "Low risk", "Low-risk", "low risk", "Low  risk", "Ａ", "A", "NA", "-"]
STRINGS += ["unknown", "null", "true", "yes", "21 planted"]


@pytest.fixture
def import_model(tmp_path):
    def import_parts(inputs, *parts):
        (tmp_path / "m.dmn").write_text(model(inputs, *parts), encoding="utf-8")
        return import_dmn("m", tmp_path / "m.dmn", tmp_path).domain

    return import_parts


def evaluate_formulas(import_model, formulas):
    inputs = dict.fromkeys(NUMBERS, "number") | dict.fromkeys(BOOLEANS, "boolean")
    parts = [table(f"t{n}", ["x"], {"out": ""}, [f"-; {text}"]) for n, text in enumerate(formulas)]
    values = import_model(inputs, *parts).ask(NUMBERS | BOOLEANS).values
    return {text: values[f"t{n}"] for n, text in enumerate(formulas)}


def test_operators_group_as_in_feel(import_model):
    expected = {
        "-x ** 2": 16,
        "-3 ** 2": 9,
        "-(x ** 2)": -16,
        "1 - x ** 2": -15,
        "1 - -x ** 2": -15,
        "-abs(x) ** 2": 16,
        "-(x + 1) ** 2": 25,
        "2 ** 3 ** 2": 64,
        "2 ** -y ** 2": 0.0625,
        "--x": 4,
        "x - y - 1": 1,
        "x / y / 2": 1,
        "if p then -x ** 2 else 0": 16,
        "if x > y = q then 1 else 2": 2,
        "if q = q = p then 1 else 2": 1,
        "if p = not(q) then 1 else 2": 1,
        "if not(p) or p then 1 else 2": 1,
        "if p or p and q then 1 else 2": 1,
        "if p then 1 else 2 + 10": 1,
    }
    assert evaluate_formulas(import_model, expected) == expected


def generate_expression(random, level=0, depth=2):
    """Return text and value by FEEL's grammar: sums, products, powers, negations, operands."""
    if level == 3:
        if random.random() < 0.3:
            text, value = generate_expression(random, 3, depth)
            return f"-{text}", -value
        if depth and random.random() < 0.2:
            text, value = generate_expression(random, 0, depth - 1)
            return random.choice([(f"({text})", value), (f"abs({text})", abs(value))])
        return random.choice([*NUMBERS.items(), ("3", 3)])
    text, value = generate_expression(random, level + 1, depth)
    for _ in range(random.choice([0, 0, 1, 2])):
        if level == 2:
            right, exponent = random.choice([("y", 2), ("1", 1), ("--1", 1)])
            text, value = f"{text} ** {right}", value**exponent
            continue
        right, operand = generate_expression(random, level + 1, 0)
        sums = [("+", value + operand), ("-", value - operand)]
        sign, value = random.choice(
            [("*", value * operand), ("/", value / operand)] if level else sums
        )
        text = f"{text} {sign} {right}"
    return text, value


def test_generated_arithmetic_has_its_feel_value(import_model):
    random = Random(0)
    expected = dict(generate_expression(random) for _ in range(60))
    assert evaluate_formulas(import_model, expected) == pytest.approx(expected)


def test_a_negated_base_in_an_input_cell_is_squared(import_model):
    rows = ["-x ** 2; 1", "< -x ** 2; 2"]
    domain = import_model(
        dict.fromkeys("xy", "number"), table("t", ["y"], {"out": default("3")}, rows)
    )
    assert [domain.ask({"x": 4, "y": y}).decision for y in (16, 0, 17)] == [1, 2, 3]


@pytest.mark.parametrize("listed", [STRINGS, ["01", "Low risk", "A", "yes"]])
def test_input_strings_match_exactly(import_model, run, tmp_path, listed):
    rows = [f'"{text}"; {number}' for number, text in enumerate(listed, 1)]
    import_model({"code": "string"}, table("t", ["code"], {"out": default("0")}, rows))
    with (tmp_path / "in.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "code"), *enumerate([*STRINGS, ""])])
    assert run("decide", "m", "in.csv", "-o", "out.csv").status == 0
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        actual = [row["decision"].removesuffix(".0") for row in csv.DictReader(file)]
    expected = [str(listed.index(text) + 1 if text in listed else 0) for text in STRINGS]
    assert actual == [*expected, ""]


@pytest.mark.parametrize("fallback", ['"other"', "label"])
def test_output_strings_stay_distinct_between_tables(import_model, fallback):
    producer = [f'{number}; "{text}"' for number, text in enumerate(STRINGS)]
    consumer = [f'"{text}"; {number}' for number, text in enumerate(STRINGS)]
    domain = import_model(
        {"x": "number", "label": "string"},
        table("name", ["x"], {"out": ""}, [*producer, f"99; {fallback}"]),
        table("index", ["name"], {"out": ""}, consumer),
    )
    for number, text in enumerate(STRINGS):
        assert domain.ask({"x": number}).values == {"name": text, "index": number}


def test_final_outcomes_stay_distinct(import_model):
    rows = [f'{number}; "{text}"' for number, text in enumerate(STRINGS)]
    domain = import_model({"x": "number"}, table("name", ["x"], {"out": ""}, rows))
    assert [domain.ask({"x": number}).decision for number in range(len(STRINGS))] == STRINGS


def test_two_string_inputs_are_compared_exactly(import_model):
    domain = import_model(
        dict.fromkeys("ab", "string"), table("t", ["a"], {"out": default("0")}, ["b; 1"])
    )
    pairs = [("NA", "NA"), ("1", "01"), ("a", "A")]
    assert [domain.ask({"a": a, "b": b}).decision for a, b in pairs] == [1, 0, 0]
