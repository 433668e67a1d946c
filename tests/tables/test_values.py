from datetime import date, datetime
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from casuist.storage.files import decode_text
from casuist.vocabulary.display import to_json_value
from casuist.vocabulary.reading import ParseOptions, ValueParseError, read_value
from casuist.vocabulary.units import comparable, convert, same_unit

VALID_TEXTS = [
    (
        "area",
        1234.5,
        ["1,234.5", "1 234,5", "1.234,5", "１２３４．５", " 1234.5 ha", Decimal("1234.5")],
    ),
    ("area", 3, ["45亩", "30000 m²", "3公顷", "3e0", "+3", 3, np.float64(3)]),
    ("area", None, ["", " ", "N/A", "-", "—", "nan", "None", "未知", None, float("nan")]),
    ("closure", 0.57, ["57%", "57 ％", ".57", "0,57"]),
    ("origin", "planted", ["Planted ", "植苗", "021", "21", 21, 21.0, "21 植苗"]),
    ("origin", "none", ["none", "NONE"]),
    ("soil", "peat", [" peat"]),
    ("fenced", True, ["是", "Y", True, 1, "TRUE"]),
    ("aspect", 315, ["-45", "675", "315°", "NW", "西北", "315度0分"]),
    ("harm", ["fire", "wind"], ["wind;fire", "fire、wind", "fire + wind", ["wind", "Fire"]]),
    ("harm", ["root rot"], ["root rot", '["root rot"]']),
    ("harm", [], ["none", "无", []]),
    ("surveyed", "2024-02-13", ["2024/2/13", "13.02.2024", "2/13/2024", "13-Feb-24", 20240213]),
    (
        "surveyed",
        "2024-02-13",
        ["2024-02-13T08:00:00Z", date(2024, 2, 13), datetime(2024, 2, 13, 9)],
    ),
]
INVALID_TEXTS = [
    ("area", ["inf", float("inf"), "1e999", "15-20", "1,2,3", "3 kg", "<5", "1/2", "1 2", True]),
    ("closure", ["85", "-0.1", "3 m"]),
    ("origin", ["plantd", "10 植苗", "99"]),
    ("fenced", ["maybe"]),
    ("harm", ["fire, flood"]),
    ("surveyed", ["01/02/2024", "2024-02-30", "2024", "soon"]),
]


@pytest.mark.parametrize(("name", "meant", "spellings"), VALID_TEXTS)
def test_spellings_of_one_value(vocabulary, name, meant, spellings):
    attribute = vocabulary.attributes[name]
    read = [to_json_value(attribute, read_value(attribute, raw)) for raw in spellings]
    assert read == [meant] * len(spellings)


@pytest.mark.parametrize(("name", "raw"), [(n, raw) for n, raws in INVALID_TEXTS for raw in raws])
def test_bad_values_are_refused(vocabulary, name, raw):
    with pytest.raises(ValueParseError):
        read_value(vocabulary.attributes[name], raw)


def test_parse_options_resolve_ambiguous_values(vocabulary):
    area, surveyed = vocabulary.attributes["area"], vocabulary.attributes["surveyed"]
    assert [read_value(area, "1,234", ParseOptions(mark)) for mark in ".,"] == [1234, 1.234]
    with pytest.raises(ValueParseError, match="decimals or thousands"):
        read_value(area, "1,234", ParseOptions(None))
    day = read_value(surveyed, "01/02/2024", ParseOptions(date_order="mdy"))
    assert to_json_value(surveyed, day) == "2024-01-02"


def test_a_bound_in_a_rule_may_pass_the_limits(vocabulary):
    assert read_value(vocabulary.attributes["closure"], "1.5", check_limits=False) == 1.5


@given(st.text("0123456789.,-/:e%年 a²٣[", max_size=12))
def test_any_text_is_read_or_refused_and_what_is_read_reads_again(vocabulary, text):
    for attribute in vocabulary.attributes.values():
        try:
            value = to_json_value(attribute, read_value(attribute, text))
        except ValueParseError:
            continue
        assert to_json_value(attribute, read_value(attribute, value)) == value


@given(st.decimals(0, 10**6, places=3))
def test_conversions_give_the_decimals_of_exact_arithmetic(amount):
    assert convert(float(amount), "cm", "m") == float(amount / 100)
    assert convert(np.array([float(amount)]), "m3/亩", "m³/ha")[0] == float(amount * 15)


def test_units():
    assert same_unit("m3·hm-2", "立方米每公顷") and same_unit("株/公顷", "stems/ha")
    assert comparable("kn", "m/s") and comparable("bales", "Bales")
    assert not any(comparable(*pair) for pair in [("m3/ha", "m"), ("bales", "kg"), ("", "%")])


@pytest.mark.parametrize(
    "text", ["面积,起源\n3,天然\n", "a,b\n1,是\n", "h (m²),℃\n1,2\n", "Tië Bénô-Façfämö"]
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_short_texts_are_decoded(text, encoding, tmp_path):
    assert decode_text(text.encode(encoding), tmp_path) == text


@pytest.mark.parametrize("word", ["面积", "否", "疏伐", "编号"])
def test_one_word_of_gbk_among_english_is_chinese(word, tmp_path):
    text = f"id,kind,{word}\n" + "1,natural,3.5\n" * 20
    content = text.encode("gbk")
    assert decode_text(content, tmp_path) == decode_text(content, tmp_path, "GBK") == text
