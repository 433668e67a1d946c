"""A number in a sentence is read exactly, or left unset and reported."""

import pytest

import casuist


@pytest.fixture(scope="module")
def domain(checkout):
    return casuist.load("grain-storage", checkout)


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("小麦水分14。5%", {"grain": "wheat", "moisture": 14.5}),
        ("水分１４．５％", {"moisture": 14.5}),
        ("水分14｡5%", {"moisture": 14.5}),
        ("水分14·5%", {"moisture": 14.5}),
        ("水分14。粮温28度", {"moisture": 14, "grain_temperature": 28}),
        ("moisture 14,5%", {"moisture": 14.5}),
        ("density 1,200", {"density": 1200}),
        ("虫口密度1万", {"density": 10000}),
        ("density 1.200,5", {"density": 1200.5}),
        ("虫口密度1 200头/kg", {"density": 1200}),
        ("粮温−5度", {"grain_temperature": -5}),
        ("粮温－5度", {"grain_temperature": -5}),
        ("grain temperature negative 5°C", {"grain_temperature": -5}),
        ("粮温86华氏度", {"grain_temperature": 30}),
        ("moisture 14%; 3 m pile depth", {"moisture": 14, "pile_depth": 3}),
    ],
)
def test_unambiguous_number_is_read(domain, sentence, expected):
    understanding = domain.understand(sentence)
    assert (understanding.answers, understanding.unread) == (expected, ())


@pytest.mark.parametrize(
    "sentence",
    [
        *("粮温28。5号仓", "水分14。5", "水分14. 5%", "水分14 .5%", "水分14，5%", "水分14.5.3%"),
        *("pile depth .5 m", "pile depth 4. 5 m", "density 1 200", "虫口密度1，200头/kg"),
        *("粮温28，29度", "粮温28,29度", "粮温28、29度", "虫口密度10²", "虫口密度1万5"),
        *("粮温—5度", "粮温- 5度", "粮温25～28度", "粮温25度—28度", "粮温28度降到20度"),
        *("moisture 14% or 15%", "水分14%±0.5%", "水分14%，15%", "水分14%，不对，是15%"),
        *("水分14%不到", "水分不是14%", "水分14%及以上", "moisture 14% max", "最低粮温15度"),
        *("grain temperature 82 degrees fahrenheit", "pile depth 4 m 50 cm", "昨天粮温28度"),
    ],
)
def test_ambiguous_number_is_unset_and_reported(domain, sentence):
    understanding = domain.understand(sentence)
    assert understanding.answers == {}
    assert sentence.startswith(understanding.unread[0])


def test_decimal_comma_makes_a_group_of_three_digits_ambiguous(domain):
    understanding = domain.understand("moisture 14,5%, density 1.200")
    assert (understanding.answers, understanding.unread) == ({"moisture": 14.5}, ("density 1.200",))
