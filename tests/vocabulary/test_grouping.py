"""Row groups and annotations, compared with plain dictionaries and lists."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from casuist.rules.annotations import RowAnnotations
from casuist.vocabulary.grouping import group_rows


@given(st.integers(0, 2**32), st.integers(0, 600), st.sampled_from([1, 3, 40, 10**6]))
def test_groups_are_numbered_in_the_order_of_their_first_rows(seed, size, kinds):
    columns = list(np.random.default_rng(seed).integers(kinds, size=(2, size)))
    numbers = {}
    expected = [numbers.setdefault(pair, len(numbers)) for pair in zip(*columns, strict=True)]
    firsts, groups = group_rows(columns, size)
    assert groups.tolist() == expected
    assert firsts.tolist() == [expected.index(number) for number in range(len(numbers))]


@given(st.integers(0, 2**32), st.integers(1, 60), st.integers(0, 30))
def test_each_row_has_its_marks_in_the_order_of_adding(seed, size, count):
    random, marks = np.random.default_rng(seed), RowAnnotations(size)
    expected = [{} for _ in range(size)]
    for _ in range(count):
        if random.random() < 0.7:
            mask, key = random.random(size) < random.random() ** 3, int(random.integers(8))
            marks.add(key, mask)
            pairs = [(row, key) for row in np.flatnonzero(mask)]
        else:
            rows, keys = (
                np.sort(random.choice(size, min(size, 3), False)),
                random.integers(8, size=3),
            )
            marks.add_each(rows, [keys[: len(rows)]], keys.tolist().__getitem__)
            pairs = zip(rows, keys.tolist(), strict=False)
        for row, key in pairs:
            expected[row].setdefault(key)
    patterns = marks.group_rows()
    for row, keys in enumerate(expected):
        own = patterns.key_ids[patterns.group_ids == patterns.row_groups[row]]
        assert (
            list(dict.fromkeys(patterns.keys[n] for n in own))
            == marks.get_row_keys(row)
            == list(keys)
        )
    assert marks.get_mask(lambda key: key < 3).tolist() == [min(k, default=3) < 3 for k in expected]
