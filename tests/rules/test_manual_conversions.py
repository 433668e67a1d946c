"""A constant that may contain a unit conversion is never silently applied twice."""

import re

import pytest

from casuist.diagnostics import CasuistError
from tests.rules.test_dimensional_analysis import evaluate_formula

OPERANDS = {
    "air": (20, "degC"),
    "grain": (86, "degF"),
    "area": (30, "亩"),
    "diameter": (20, "cm"),
    "height": (10, "m"),
    "density": (100, "株/亩"),
    "rain": (10, "mm"),
    "rate": (150, "kg/ha"),
}


@pytest.mark.parametrize(
    ("unit", "formula", "unconverted", "converted"),
    [
        ("degF", "air * 1.8 + 32", 68, 154.4),
        ("degC", "(grain - 32) * 5 / 9", 30, -10 / 9),
        ("K", "air + 273.15", 293.15, 566.3),
        ("m2", "area * 666.7", 20001, 13334000),
        ("m2", "area * 400 + area * 267", 20010, 13340000),
        ("m2", "max(area * 600, area * 667)", 20010, 13340000),
        ("ha", "area * 0.067", 2.01, 0.134),
        ("m2/ha", "0.00007854 * diameter ^ 2 * density", 3.1416, 0.0047124),
        ("t", "0.00007 * rate * area", 0.315, 0.000021),
        ("m3", "rain * area * 0.67", 201, 134),
        ("m3", "rain * area * 2 / 3 * 0.9", 180, 120),
        ("m3", "0.00004 * diameter * diameter * height", 0.16, 0.000016),
    ],
)
def test_ambiguous_constant_is_an_error_with_both_spellings(unit, formula, unconverted, converted):
    with pytest.raises(CasuistError) as caught:
        evaluate_formula(f"in {unit} = {formula}", OPERANDS)
    (problem,) = caught.value.problems
    assert problem.place.line == 1
    spellings = re.findall(r"write ([^;]+)", problem.hint)
    actual = [evaluate_formula(f"in {unit} = {text}", OPERANDS)[0] for text in spellings]
    assert actual == pytest.approx([unconverted, converted])


@pytest.mark.parametrize(
    "text",
    [
        "= air * 1.8 + 32 > grain",
        "= grain > air * 1.8 + 32",
        "in L = round(rain * area * 0.67)",
        "in degF = y\nlet y = air * 1.8 + 32",
        "in m3 = y * 0.67\nlet y = rain * area",
    ],
)
def test_ambiguous_constant_is_detected_in_comparisons_and_derived_values(text):
    with pytest.raises(CasuistError, match=r"may already convert|converted twice"):
        evaluate_formula(text, OPERANDS)


def test_fitted_power_does_not_cancel_against_an_area():
    with pytest.raises(CasuistError, match="does not convert to kg/ha"):
        evaluate_formula("in kg/ha = 0.05 * diameter ^ 2 * height * density", OPERANDS)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("in kg = 0.5 * rate * area", 150),
        ("in kg = rate * area * 2%", 6),
        ("in kg = 40 * rate * area", 12000),
        ("in m2 = pi() / 4 * diameter ^ 2", 0.031415927),
        ("in m2/ha = pi() / 4 * diameter ^ 2 * density", 47.12389),
        ("in m2 = area * 0.8", 16000),
        ("in m = diameter * 80", 16),
        ("in degF = air + 5 degC", 77),
        ("in degF = air / 1 degC * 1.8 + 32", 68),
        ("= air * 1.8 + 32", 68),
    ],
)
def test_unambiguous_constant_is_a_multiplier(text, expected):
    assert evaluate_formula(text, OPERANDS)[0] == pytest.approx(expected)
