"""Joins give experta small groups of facts, and find the same matches as nested loops."""

import random
from itertools import combinations, product

import pytest

from casuist.rules.interpreter import rete


@pytest.mark.parametrize(
    "links",
    [
        ((0,), (0,)),
        ((0, 1), (1, 0)),
        ((0,), (0, 1), (1,)),
        ((0, 1), (1, 2), (2, 0)),
        ((0, 1), (0, 1), (0,)),
        ((0,), (0,), ()),
    ],
)
def test_matches_equal_those_of_nested_loops(links):
    rng = random.Random(0)
    keys = tuple(
        tuple(tuple(rng.randrange(3) for _link in key_ids) for _fact in range(6))
        for key_ids in links
    )
    expected = []
    for positions in product(range(6), repeat=len(links)):
        facts = [dict(zip(links[v], keys[v][p], strict=True)) for v, p in enumerate(positions)]
        if all(a[k] == b[k] for a, b in combinations(facts, 2) for k in a.keys() & b.keys()):
            expected.append(list(positions))
    assert expected and rete.find_matches(links, keys).tolist() == expected


def test_selective_keys_give_experta_only_matching_facts(monkeypatch):
    links, facts = ((0,), (0,)), tuple((index,) for index in range(50))
    engine, group_sizes = rete._get_engine(links), []
    declare = engine.declare
    monkeypatch.setattr(
        engine, "declare", lambda *group: group_sizes.append(len(group)) or declare(*group)
    )
    assert len(rete.find_matches(links, (facts, facts[::-1]))) == 50
    assert max(group_sizes) == 2
