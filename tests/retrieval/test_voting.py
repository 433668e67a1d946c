import math
from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from casuist.retrieval.matches import Matches
from casuist.retrieval.voting import (
    Calibration,
    Interval,
    Voting,
    compute_confidence,
    estimate_values,
    tally_votes,
)


def create_matches(*rows):
    """Each row is a list of (case, similarity)."""
    entries = [entry for row in rows for entry in sorted(row, key=lambda e: (-e[1], e[0]))]
    return Matches(
        np.cumsum([0, *map(len, rows)]),
        np.array([case for case, _ in entries], np.intp),
        np.array([similarity for _, similarity in entries], float),
    )


match_lists = st.lists(
    st.dictionaries(st.integers(0, 11), st.sampled_from([0.1, 0.3, 0.7, 0.71, 1.0])), max_size=6
)


@given(
    match_lists,
    st.lists(st.integers(0, 3), min_size=12, max_size=12),
    st.sampled_from([1, 100_000]),
    st.sampled_from([0, 5, 2000]),
)
def test_shares_are_those_of_a_plain_count(rows, outcomes, spacing, sharpness):
    outcomes = np.array(outcomes, np.int32) * spacing
    matches = create_matches(*(row.items() for row in rows))
    votes = tally_votes(matches, outcomes, Voting(sharpness=sharpness))
    expected = []
    for number, row in enumerate(rows):
        voters = defaultdict(list)
        for case, similarity in row.items():
            voters[outcomes[case]].append(similarity)
        top = max(row.values(), default=0)
        sums = {o: sum(math.exp(sharpness * (s - top)) for s in b) for o, b in voters.items()}
        expected += [
            (number, o, sums[o] / sum(sums.values()), max(voters[o])) for o in sorted(sums)
        ]
    assert list(zip(votes.rows, votes.outcomes, strict=True)) == [e[:2] for e in expected]
    assert votes.share == pytest.approx([e[2] for e in expected], abs=1e-7)
    assert matches.similarity[votes.best].tolist() == [e[3] for e in expected]
    assert outcomes[matches.cases[votes.best]].tolist() == votes.outcomes.tolist()


@given(st.lists(st.floats(0.01, 1), min_size=1, max_size=20), st.randoms(use_true_random=False))
def test_a_tie_is_exact_in_any_order_of_the_cases(similarities, random):
    cases = random.sample(range(2 * len(similarities)), 2 * len(similarities))
    outcomes = np.zeros(len(cases), int)
    outcomes[cases[len(similarities) :]] = 1
    matches = create_matches(list(zip(cases, similarities * 2, strict=True)))
    assert tally_votes(matches, outcomes, Voting()).share.tolist() == [0.5, 0.5]


def test_an_estimate_is_the_weighted_average_with_its_interval():
    voting = Voting(sharpness=math.log(3) / 0.2, interval=Interval(stretch=2, slack=1))
    actual = estimate_values(
        create_matches([(0, 0.9), (1, 0.7)], []), np.array([10.0, 14.0]), voting
    )
    reach = 2 * (math.sqrt(3) + 1)
    assert [actual.low[0], actual.value[0], actual.high[0]] == pytest.approx(
        [11 - reach, 11, 11 + reach]
    )
    assert np.isnan([actual.low[1], actual.value[1], actual.high[1]]).all()
    assert not actual.wide[1]


def test_matches_that_agree_give_their_number_exactly_and_others_a_wide_interval():
    numbers = np.array([0.1, 0.1, 0.1, 5.0, 9.0])
    matches = create_matches([(0, 0.9), (1, 0.83), (2, 0.61)], [(0, 0.9), (4, 0.9)])
    actual = estimate_values(matches, numbers, Voting())
    assert actual.value[0] == 0.1
    assert actual.wide.tolist() == [False, True]


def test_nothing_matched_at_all():
    assert len(tally_votes(Matches.create_empty(3), np.zeros(0, int), Voting()).rows) == 0
    assert np.isnan(estimate_values(Matches.create_empty(3), np.zeros(0), Voting()).value).all()


def test_confidence_is_empty_until_it_is_measured():
    assert np.isnan(compute_confidence(Voting(), np.ones(2), np.ones(2), np.ones(2))).all()


def test_confidence_runs_between_the_bands_of_what_is_known():
    flat = {"odds": 0, "share": 0, "similarity": 0}
    bands = Calibration(known=1, base=math.log(9), **flat), Calibration(known=0, base=0, **flat)
    actual = compute_confidence(
        Voting(calibration=bands), np.ones(3), np.ones(3), np.array([0, 0.5, 1])
    )
    assert actual == pytest.approx([0.5, 0.75, 0.9])
