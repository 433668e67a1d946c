"""Viterbi decoding and the gradient, compared with an enumeration of all paths."""

import re
from itertools import pairwise, product

import numpy as np
import pytest

from casuist.extraction.chain import Tags
from casuist.extraction.entities import Entity, Sentence
from casuist.extraction.gradients import get_crf_gradient

TAGS = Tags(["x", "y"])
TAG_NAMES = ["Bx", "By", "O", "Sx", "Sy", "Ex", "Ey", "Ix", "Iy"]


def enumerate_paths(length):
    well_formed = re.compile(r"(O|S.|B(.)(I\2)*E\2)*")
    paths = product(range(9), repeat=length)
    return [path for path in paths if well_formed.fullmatch("".join(TAG_NAMES[t] for t in path))]


def list_transitions(path):
    return list(pairwise([TAGS.outside, *path, TAGS.outside]))


def score_path(path, emissions, transitions):
    return emissions[range(len(path)), path].sum() + sum(
        transitions[s] for s in list_transitions(path)
    )


@pytest.mark.parametrize("seed", range(10))
def test_viterbi_finds_the_best_well_formed_path(seed):
    random = np.random.default_rng(seed)
    emissions, transitions = (random.normal(size=s).astype("f4") for s in [(4, 4, 9), (9, 9)])
    lengths = np.array([4, 1, 3, 2])
    paths = TAGS.run_viterbi(emissions, lengths, transitions)
    for path, scores, length in zip(paths, emissions, lengths, strict=True):
        best = max(enumerate_paths(length), key=lambda path: score_path(path, scores, transitions))
        assert path.tolist() == [*best, *[TAGS.outside] * (4 - length)]


@pytest.mark.parametrize("spread", [0.1, 1, 4])
def test_the_gradient_is_expected_less_observed_counts(spread):
    random = np.random.default_rng(0)
    emissions = random.normal(0, spread, (4, 9)).astype("f4")
    transitions = random.normal(size=(9, 9)).astype("f4")
    paths, right = enumerate_paths(4), (0, 7, 5, 2)
    chances = np.exp([score_path(path, emissions, transitions) for path in paths])
    by_tag, by_step = np.zeros((4, 9)), np.zeros((9, 9))
    for path, weight in [*zip(paths, chances / chances.sum(), strict=True), (right, -1)]:
        by_tag[range(4), path] += weight
        for step in list_transitions(path):
            by_step[step] += weight
    actual = np.zeros((9, 9), "f4")
    get_crf_gradient(
        emissions, np.array(right), TAGS.compute_factors(transitions), TAGS.outside, 0.0, actual
    )
    np.testing.assert_allclose(emissions, by_tag, atol=1e-3)
    np.testing.assert_allclose(actual, by_step, atol=1e-3)


def test_entities_round_trip_through_tags():
    entities = [Entity(0, 1, "y"), Entity(1, 4, "x"), Entity(4, 6, "x"), Entity(7, 8, "x")]
    rows = TAGS.encode_sentences([Sentence("abcdefgh", tuple(entities)), Sentence("a")])
    assert [TAG_NAMES[tag] for tag in rows[0]] == ["Sy", "Bx", "Ix", "Ex", "Bx", "Ex", "O", "Sx"]
    assert TAGS.decode_entities(rows) == [entities, []]
