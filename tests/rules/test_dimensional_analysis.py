"""Units in formulas, against values computed by hand and against an oracle in SI units."""

import math
import random

import pytest

import casuist
from casuist.diagnostics import CasuistError
from casuist.rules.formatting import format_expression
from casuist.rules.interpreter.context import EvaluationContext
from casuist.rules.loading import load_rules
from casuist.vocabulary.attributes import Attribute, Kind, Vocabulary
from casuist.vocabulary.columns import Column, Facts
from tests.rules import workbench

OPERANDS = {
    "weight": (10, "kg"),
    "harvest": (400, "斤"),
    "area": (30, "亩"),
    "rate": (150, "kg/ha"),
    "dose": (20, "千克/亩"),
    "stock": (120, "m3/ha"),
    "price": (500, "元/亩"),
    "unit_price": (3, "元/kg"),
    "density": (900, "stems/ha"),
    "herd": (8, "头"),
    "throughput": (6, "t/h"),
    "residue": (5, "mg/kg"),
    "speed": (12, "kn"),
    "time": (30, "min"),
    "distance": (12, "km"),
    "height": (20, "m"),
    "diameter": (50, "cm"),
    "rain": (10, "mm"),
    "power": (4, "kW"),
    "moisture": (15, "%"),
    "growth": (6, "%/a"),
    "period": (24, "months"),
    "air": (30, "°C"),
    "grain": (68, "°F"),
    "slope": (90, "deg"),
    "factor": (2, ""),
}


def load_formula(rules, operands=OPERANDS, tables="") -> EvaluationContext:
    attributes = {
        name: Attribute(name=name, kind=Kind.NUMBER, unit=unit)
        for name, (_value, unit) in operands.items()
    }
    vocabulary = Vocabulary(attributes=attributes, decisions={})
    drafts = {workbench.DIRECTORY / "a.rules": rules, workbench.DIRECTORY / "b.yaml": tables}
    rule_set = load_rules(workbench.DIRECTORY, vocabulary, drafts=drafts)
    columns = {name: Column.of(attributes[name], [float(x)]) for name, (x, _u) in operands.items()}
    return EvaluationContext(vocabulary, rule_set, Facts(1, columns))


def evaluate_formula(text, operands=OPERANDS, tables=""):
    """Return the value and the unit of `x`, where `text` follows `let x`."""
    context = load_formula(f"let x {text}", operands, tables)
    return context.get_column("x").at(0), context.attributes["x"].unit


@pytest.mark.parametrize(
    ("text", "expected", "expected_unit"),
    [
        ("in L = 100 ml/kg * weight", 1, "L"),
        ("in kg = rate * area", 300, "kg"),
        ("in t = rate * area", 0.3, "t"),
        ("in 斤 = dose * area", 1200, "斤"),
        ("in m3 = stock * area", 240, "m3"),
        ("in NM = speed * time", 6, "NM"),
        ("in m2 = height * diameter", 10, "m2"),
        ("in m3 = rain * area", 200, "m3"),
        ("in m3/亩 = rain", 20 / 3, "m3/亩"),
        ("in 万元 = price * area", 1.5, "万元"),
        ("in 元/ha = price", 7500, "元/ha"),
        ("in min = 3000 kg / throughput", 30, "min"),
        ("in g = residue * 2 t", 10, "g"),
        ("in kWh = power * time", 2, "kWh"),
        ("in 1/h = 3 / time", 6, "1/h"),
        ("in m/s^2 = 36 km/h / 5 s", 2, "m/s^2"),
        ("in kg·m = weight * diameter", 5, "kg·m"),
        ("in kg = weight * herd", 80, "kg"),
        ("in m = height * slope", 10 * math.pi, "m"),
        ("in m = sqrt(area * 2)", 200, "m"),
        ("in m = sqrt(height) * sqrt(diameter)", math.sqrt(10), "m"),
        ("in m = (stock * area * 0.9) ^ (1 / 3)", 6, "m"),
        ("in m2 = pi() * (diameter / 2) ^ 2", math.pi / 16, "m2"),
        ("in m2 = 0.7854 * diameter ^ 2", 0.19635, "m2"),
        ("in m2 = 5 m^2", 5, "m2"),
        ("in % = speed * time / distance", 92.6, "%"),
        ("in % = 100 * speed * time / distance", 92.6, "%"),
        ("in m2 = height * diameter * moisture / 100", 1.5, "m2"),
        ("in kg = weight * (growth * period) / 100", 1.2, "kg"),
        ("in kg = weight * growth * period", 1.2, "kg"),
        ("in t = ceil(rate * area)", 1, "t"),
        ("in L = max(100 ml/kg * weight, 0.5 L)", 1, "L"),
        ("in kg = rate * area + harvest", 500, "kg"),
        ("in kg = if factor > 1 then rate * area else 1 t", 300, "kg"),
        ("in bags = rate * area / 50 kg", 6, "bags"),
        ("in °F = air", 86, "°F"),
        ("in K = air - grain", 10, "K"),
        ("in °F·h = (air - grain) * time", 9, "°F·h"),
        ("in kg = 2 kg/°F * (air - grain)", 36, "kg"),
        ("in °F = 0.5 °C/h * time", 0.45, "°F"),
        ("in °C = 0.5 °C/h * time + air", 30.25, "°C"),
        ("= grain - 0.5 °C/h * time", 67.55, "°F"),
        ("= air + 9 °F/h * time", 32.5, "°C"),
        ("in °C = (air - grain) + grain", 30, "°C"),
        ("= grain / 1 °C", 20, ""),
        ("= 100 ml/kg * weight", 1000, "ml"),
        ("= 5 mg/kg * weight", 50, "mg"),
        ("= rate * area", 300, "kg"),
        ("= price * area", 15000, "元"),
        ("= unit_price * harvest", 600, "元"),
        ("= density * area", 1800, "stems"),
        ("= speed * time", 6, "NM"),
        ("= height * diameter", 10, "m2"),
        ("= weight / area", 1 / 3, "kg/亩"),
        ("= rate * factor", 300, "kg/ha"),
        ("= sqrt(diameter ^ 2)", 50, "cm"),
        ("= exp(time / 1 h * 2)", math.e, ""),
        ("in kg = 0.05 * (diameter / 1 m) ^ 2 * (height / 1 cm)", 25, "kg"),
        ("in kg = 0.05 * diameter ^ 2 * height", 2500, "kg"),
        ("in m3 = 0.00006 * diameter ^ 1.9 * height ^ 0.9", 6e-5 * 50**1.9 * 20**0.9, "m3"),
        ("in kg = 0.1 * diameter ^ 2.4 * density * area", 0.1 * 50**2.4 * 1800, "kg"),
        ("in m = 1.3 + 0.8 * diameter - 0.01 * diameter ^ 2", 16.3, "m"),
        ("= 1 / (1 + 0.002 * (diameter - 40) ^ 2)", 1 / 1.2, ""),
        ("in kg = 3 * ln(diameter)", 3 * math.log(50), "kg"),
        ("in kg = rate * area / 15", 300, "kg"),
        ("in t = rate * area / 15 / 1000 * 0.5", 0.15, "t"),
        ("in NM = round(speed * time / 60, 1)", 6, "NM"),
        ("in m2 = pi() * (diameter / 200) ^ 2", math.pi / 16, "m2"),
        ("in m3 = 0.00007854 * diameter ^ 2 * height", 3.927, "m3"),
        ("in m = height * slope * pi() / 180", 10 * math.pi, "m"),
    ],
)
def test_formula_has_value_and_unit(text, expected, expected_unit):
    assert evaluate_formula(text) == (pytest.approx(expected, rel=1e-12), expected_unit)


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("speed * time > distance", "no"),
        ("distance > speed * time", "yes"),
        ("speed * time / 60 > distance", "no"),
        ("speed * time between 11 km and 11.2 km", "yes"),
        ("rate * area = 300", "yes"),
        ("0.3 t = rate * area", "yes"),
        ("rate * area = dose * area / 2", "yes"),
    ],
)
def test_comparison_converts_products(condition, expected):
    assert evaluate_formula(f"= {condition}")[0] == expected


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("in kg = height * diameter", "is in m2, which does not convert to kg"),
        ("in L = 100 * weight", "is in kg, which does not convert to L"),
        ("in kg = 0.5 * weight * speed ^ 2", "does not convert to kg"),
        ("in kg = speed * time / distance", "does not convert to kg"),
        ("in 元 = unit_price * area", "does not convert to 元"),
        ("in % = density * area", "is in stems, which does not convert to %"),
        ("in m2 = sqrt(area)", "is in m, which does not convert to m2"),
        ("= speed * time > weight", "is in kg, which does not convert to NM"),
        ("= height * diameter + height", "is in m, which does not convert to m2"),
        ("= max(rate * area, height)", "does not convert"),
        ("= sqrt(height) > distance", "does not convert"),
        ("= stock > height", "does not convert"),
        ("= 5 kg/area", "area is a name, not a unit"),
        ("in °C·h = grain * time", "temperature scales"),
        ("= (air + grain) / 2", "temperature scales"),
        ("= grain - 10 °C", "temperature scales"),
        ("in 元 = unit_price * harvest / 2", "may already convert"),
        ("in m3 = 0.00004 * diameter ^ 2 * height", "may already convert"),
        ("= speed * time > 60 * 6 NM", "may already convert"),
        ("in kg = rate * area / plots\nsetting plots = 15", "may already convert"),
        ("in kg = rate * area / plots\nlet plots = 15", "may already convert"),
        ("in NM = y / 60\nlet y = speed * time", "converted twice"),
    ],
)
def test_mismatch_is_a_located_error(text, expected_message):
    with pytest.raises(CasuistError) as caught:
        evaluate_formula(text)
    (problem,) = caught.value.problems
    assert expected_message in problem.message
    assert (problem.place.line, bool(problem.hint)) == (1, True)


def test_settings_and_decision_tables_carry_units():
    table = """
table: lookup
inputs: [speed * time]
outputs: [{name: y, unit: L}]
rows:
  - ["< 11 km", 0]
  - [">= 11 km", per_kg * weight]
"""
    assert evaluate_formula("= y\nsetting per_kg = 50 ml/kg", tables=table) == (0.5, "L")


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        (
            "years_between(planted, 2026-06-01) > 5",
            "years_between(planted, 2026-06-01) is above 5 year",
        ),
        ("surveyed + 2 weeks < 2026-06-01", "surveyed + 14 d is before 2026-06-01"),
        ("height > diameter", "树高 is above diameter"),
        ("volume * area > 5000 L", "volume × area is above 5000 L"),
        ("2 kg/m * height > 5", "2 kg/m × 树高 is above 5 kg"),
        ("height + diameter > 2", "树高 + diameter is above 2 m"),
    ],
)
def test_explanation_shows_dates_and_units(condition, expected):
    rule = workbench.load_texts(f"rule r when {condition} then forbid felling").rules[0]
    assert format_expression(rule.condition, workbench.VOCABULARY.attributes) == expected


DOMAIN = """
attributes:
  weight: {type: number, unit: kg}
  speed: {type: number, unit: kn}
  time: {type: number, unit: min}
tables:
  plots:
    attributes:
      rate: {type: number, unit: kg/ha}
      area: {type: number, unit: 亩}
decisions:
  action:
    values: [treat, wait]
    parameters:
      fluid: {type: number, unit: L}
"""
RULES = """
let urea in t = sum(plot.rate * plot.area for plot in plots)
let largest = max(plot.rate * plot.area for plot in plots)
rule default then recommend treat with fluid = 200 ml/kg * weight
rule limit then adjust fluid <= 100 ml/kg * weight
rule too_far when speed * time > 20 km then recommend wait
"""


def test_aggregates_and_actions_convert_products(tmp_path, monkeypatch):
    for name, text in (("knowledge/u/domain.yaml", DOMAIN), ("rules/u/u.rules", RULES)):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(text, "utf-8")
    monkeypatch.chdir(tmp_path)
    plots = [{"rate": 150, "area": 30}, {"rate": 100, "area": 15}]
    advice = casuist.load("u").ask({"weight": 10, "speed": 12, "time": 30, "plots": plots})
    assert (advice.decision, advice.parameters[0].value) == ("treat", 1)
    assert (advice.values["urea"], advice.values["largest"]) == (0.4, 300)


# The size of each unit in SI units, by the exponents of length, mass and time.
SI_SIZES = {
    (1, 0, 0): {"m": 1, "cm": 0.01, "km": 1000, "NM": 1852, "ft": 0.3048, "毫米": 0.001},
    (2, 0, 0): {"m2": 1, "ha": 1e4, "亩": 1e4 / 15, "cm²": 1e-4, "平方公里": 1e6},
    (3, 0, 0): {"m3": 1, "L": 1e-3, "ml": 1e-6, "立方米": 1},
    (0, 1, 0): {"kg": 1, "g": 1e-3, "t": 1000, "斤": 0.5, "lb": 0.45359237},
    (0, 0, 1): {"s": 1, "min": 60, "h": 3600, "天": 86400},
    (1, 0, -1): {"m/s": 1, "kn": 1852 / 3600, "km/h": 1 / 3.6},
    (-2, 1, 0): {"kg/ha": 1e-4, "kg/亩": 15e-4, "g/m2": 1e-3, "吨/公顷": 0.1},
    (3, -1, 0): {"ml/kg": 1e-6, "L/t": 1e-6, "m3/kg": 1},
    (0, 1, -1): {"t/h": 1 / 3.6, "kg/s": 1, "g/min": 1 / 60000},
}


def generate_formula(rng, quantities, depth):
    """Return the text, the SI value and the dimensions of a formula; add to `quantities`."""

    def create_operand(dimensions):
        name = f"q{len(quantities)}"
        quantities[name] = (rng.uniform(0.5, 20), dimensions)
        return name, *quantities[name]

    if not depth:
        return create_operand(rng.choice(list(SI_SIZES)))
    text, number, dimensions = generate_formula(rng, quantities, depth - 1)
    operator = rng.choice(["*", "*", "/", "/", "+", "max", "^", "sqrt", "scale"])
    if operator in ("+", "max") and dimensions in SI_SIZES:
        name, other, _dimensions = create_operand(dimensions)
        if operator == "+":
            return f"({text} + {name})", number + other, dimensions
        return f"max({text}, {name})", max(number, other), dimensions
    if operator == "^":
        return f"({text} ^ 2)", number**2, tuple(2 * x for x in dimensions)
    if operator == "sqrt" and not any(x % 2 for x in dimensions):
        return f"sqrt({text})", math.sqrt(number), tuple(x // 2 for x in dimensions)
    if operator == "scale":
        return f"(7 * {text})", 7 * number, dimensions
    other_text, other, other_dimensions = generate_formula(rng, quantities, rng.randrange(depth))
    sign, symbol = (-1, "/") if operator == "/" else (1, "*")
    dimensions = tuple(a + sign * b for a, b in zip(dimensions, other_dimensions, strict=True))
    return f"({text} {symbol} {other_text})", number * other**sign, dimensions


@pytest.mark.parametrize("seed", range(4))
def test_formula_gives_the_same_quantity_in_any_operand_units(seed):
    rng, rejected = random.Random(seed), []
    for _ in range(60):
        quantities = {}
        text, expected, dimensions = generate_formula(rng, quantities, rng.randint(1, 3))
        symbols = zip(("m", "kg", "s"), dimensions, strict=True)
        si_unit = "·".join(f"{symbol}^{power}" for symbol, power in symbols if power) or "fraction"
        for _ in range(3):
            operands = {}
            for name, (number, operand_dimensions) in quantities.items():
                unit, size = rng.choice(list(SI_SIZES[operand_dimensions].items()))
                operands[name] = (number / size, unit)
            rules = f"let x in {si_unit} = {text}\nlet y = {text}\nlet z in {si_unit} = y"
            try:
                context = load_formula(rules, operands)
            except CasuistError as error:
                rejected.append((text, str(error)))
                continue
            actual = [context.get_column(name).at(0) for name in "xz"]
            assert actual == pytest.approx([expected] * 2, rel=1e-7), (text, operands)
    # Only a constant that resembles a conversion factor may prevent loading.
    assert len(rejected) <= 6
    for text, message in rejected:
        assert "7 *" in text
        assert "may already convert" in message or "converted twice" in message
