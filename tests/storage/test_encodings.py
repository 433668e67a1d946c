"""Synthetic tables in English, in which only a word or two identify the encoding."""

import random
from pathlib import Path

import pytest

from casuist.storage.files import decode_text

ENGLISH = ["id", "kind", "height", "site", "age", "plot", "depth", "natural", "good", "oak", "pine"]
WESTERN = "°C|temp (°C)|air_°F|25°C|café|Müller|µg/L|m³/ha|São Paulo|Größe|año|forêt|Conceição|£20"
CHINESE = "面积|起源|疏伐|郁闭度|是|否|无|桤木|朱镕|林種|张家界|A区|3号|Ⅱ级|温度℃|面积(㎡)"


def generate_table(generator, words):
    width, height = generator.randint(2, 6), generator.choice([2, 5, 20, 400])
    cells = [generator.choice([*ENGLISH, "3.5", "12"]) for _ in range(width * height)]
    for word in generator.sample(words, generator.randint(1, 2)):
        cells[generator.randrange(generator.choice([width, len(cells)]))] = word
    return "\r\n".join(",".join(cells[n : n + width]) for n in range(0, len(cells), width))


def is_valid(content, encoding):
    return content.decode(encoding, "replace").encode(encoding, "replace") == content


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_unicode_is_always_detected(encoding):
    generator = random.Random(5)
    texts = [generate_table(generator, f"{WESTERN}|{CHINESE}|√|①".split("|")) for _ in range(200)]
    assert [text for text in texts if decode_text(text.encode(encoding), Path()) != text] == []


@pytest.mark.parametrize(
    ("words", "encoding", "preferred_encodings"),
    [(CHINESE, "gbk", ["utf-8"]), (WESTERN, "cp1252", ["utf-8", "gb18030"])],
    ids=["gbk", "western"],
)
def test_legacy_encoding_is_detected_unless_a_preferred_one_is_valid(
    words, encoding, preferred_encodings
):
    generator = random.Random(5)
    for _index in range(200):
        content = generate_table(generator, words.split("|")).encode(encoding)
        expected = next((e for e in preferred_encodings if is_valid(content, e)), encoding)
        assert decode_text(content, Path()) == content.decode(expected)
