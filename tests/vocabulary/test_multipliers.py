"""Amounts written with the Chinese multipliers 万 (10^4) and 亿 (10^8)."""

import pytest

from casuist.vocabulary.attributes import Attribute, Kind
from casuist.vocabulary.reading import ValueParseError, read_value


@pytest.mark.parametrize(
    ("text", "unit", "expected"),
    [
        ("0.4万", "万元", 0.4),
        ("0.4万元", "万元", 0.4),
        ("4000元", "万元", 0.4),
        ("2亿", "万元", 20_000),
        ("4000万", "亿元", 0.4),
        ("0.4万", "元", 4000),
        ("0.4 万", "万元/ha", 0.4),
        ("1.2万", "m3", 12_000),
    ],
)
def test_a_multiplier_applies_to_the_base_unit(text, unit, expected):
    assert read_value(Attribute(name="cost", kind=Kind.NUMBER, unit=unit), text) == expected


@pytest.mark.parametrize("unit", ["千元", "百万元", ""])
def test_a_multiplier_is_rejected_if_the_base_unit_is_unknown(unit):
    with pytest.raises(ValueParseError):
        read_value(Attribute(name="cost", kind=Kind.NUMBER, unit=unit), "0.4万")
