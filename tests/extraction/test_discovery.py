import re
from collections import Counter
from math import log2

import pytest
from hypothesis import given
from hypothesis import strategies as st

from casuist.extraction.discovery import MAX_WORD_LENGTH, discover


def compute_entropy(neighbours):
    sizes = [*Counter(filter(None, neighbours)).values(), *[1] * neighbours.count("")]
    return -sum(size / len(neighbours) * log2(size / len(neighbours)) for size in sizes)


@given(st.lists(st.text("甲乙丙，a", max_size=30), max_size=5))
def test_the_measures_match_their_definitions(lines):
    runs = re.findall("[甲乙丙]+", " ".join(lines))
    sides = {}
    for run in runs:
        for start in range(len(run)):
            for end in range(start + 1, min(start + MAX_WORD_LENGTH, len(run)) + 1):
                sides.setdefault(run[start:end], []).append((run[:start][-1:], run[end : end + 1]))
    words = discover(lines, count=2, cohesion=-99, freedom=0)
    assert {word.text for word in words} == {w for w in sides if len(w) > 1 and len(sides[w]) > 1}
    for word in words:
        text, total = word.text, sum(map(len, runs))
        parts = max(len(sides[text[:n]]) * len(sides[text[n:]]) for n in range(1, len(text)))
        assert word.count == len(sides[text])
        assert word.cohesion == pytest.approx(log2(word.count * total / parts))
        assert word.freedom == pytest.approx(
            min(map(compute_entropy, zip(*sides[text], strict=True)))
        )


def test_a_word_is_found_and_its_fragments_are_not():
    filler = [chr(0x4E00 + n) for n in range(400)]
    lines = ["".join(filler[n : n + 20]) + "赤拟谷盗" + filler[n] for n in range(0, 400, 20)]
    assert [(word.text, word.count) for word in discover(lines)] == [("赤拟谷盗", 20)]
