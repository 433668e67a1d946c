"""Computes equi-joins of facts with experta's Rete network.

Only positive joins over facts with ids are used: experta's EXISTS ignores the join variable, its
NOT misses matches, its retraction is faulty, and it collapses equal facts.
"""

import collections
import collections.abc
import logging
import threading
from collections.abc import Hashable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import product
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from casuist.vocabulary.columns import IndexArray

UNKNOWN_KEY = -1

Links = tuple[tuple[int, ...], ...]
"""For each variable, the ids of the join keys that it shares with other variables."""
Keys = tuple[tuple[tuple[int, ...], ...], ...]
"""For each variable and each of its facts, the values of those join keys."""

_lock = threading.Lock()


class _KeyedFact(NamedTuple):
    variable: int
    position: int
    keys: dict[int, int]
    """The value of each of the variable's join keys, by key id."""


@lru_cache(maxsize=512)
def find_matches(links: Links, keys: Keys) -> IndexArray:
    """Return a sorted array with one row per match: the index of each variable's fact.

    An unknown key may be any value, so it joins with all.

    >>> find_matches(((0,), (0,)), (((5,), (6,)), ((6,), (-1,)))).tolist()
    [[0, 1], [1, 0], [1, 1]]
    """
    matches: set[tuple[int, ...]] = set()
    with _lock:
        engine = _get_engine(links)
        engine.matches = matches
        for group in _partition_facts(links, list(_iter_facts(links, keys))):
            engine.reset()
            engine.declare(*(_create_fact(links, fact) for fact in group))
            engine.run()
    return np.array(sorted(matches), np.intp).reshape(-1, len(links))


def _partition_facts(links: Links, facts: list[_KeyedFact]) -> Iterator[list[_KeyedFact]]:
    """Yield groups of `facts` such that each match lies within one group.

    experta compares every pair of facts in its memories, so small groups keep its work linear.
    """
    if len(_find_components(links)) > 1:  # A cross product matches facts that share no key.
        yield facts
        return
    # For each variable and each other variable, the ids of the keys that the two share.
    shared = [
        {tuple(sorted({*own} & {*other})) for index, other in enumerate(links) if index != variable}
        - {()}
        for variable, own in enumerate(links)
    ]
    labels = [
        [(key_ids, *map(fact.keys.get, key_ids)) for key_ids in shared[fact.variable]]
        for fact in facts
    ]
    for indices in _find_components(labels):
        if len({facts[index].variable for index in indices}) == len(links):
            yield [facts[index] for index in indices]


def _find_components(labels: Sequence[Sequence[Hashable]]) -> list[list[int]]:
    """Return the connected components of the indices, of which two with a common label are linked.

    >>> _find_components([["a"], ["b"], ["a", "c"], ["c"]])
    [[0, 2, 3], [1]]
    """
    members = collections.defaultdict(list)
    for index, own_labels in enumerate(labels):
        for label in own_labels:
            members[label].append(index)
    components, visited = [], set()
    for start in range(len(labels)):
        if start in visited:
            continue
        visited.add(start)
        components.append(component := [start])
        for index in component:  # It grows during this breadth-first search.
            for label in labels[index]:
                reached = [other for other in members.pop(label, ()) if other not in visited]
                visited.update(reached)
                component.extend(reached)
    return components


def _create_fact(links: Links, fact: _KeyedFact) -> Any:
    fields = _to_key_fields(links[fact.variable], fact.keys.values())
    return _import_experta().Fact(variable=fact.variable, position=fact.position, **fields)


def _iter_facts(links: Links, keys: Keys) -> Iterator[_KeyedFact]:
    """Yield the facts. One with an unknown key is repeated for every value of that key."""
    values: dict[int, set[int]] = collections.defaultdict(set)
    for key_ids, facts in zip(links, keys, strict=True):
        for index, link in enumerate(key_ids):
            values[link].update(fact[index] for fact in facts)
    for variable, (key_ids, facts) in enumerate(zip(links, keys, strict=True)):
        for position, fact_keys in enumerate(facts):
            pairs = zip(key_ids, fact_keys, strict=True)
            options = (values[link] if key == UNKNOWN_KEY else [key] for link, key in pairs)
            for choice in product(*options):
                yield _KeyedFact(variable, position, dict(zip(key_ids, choice, strict=True)))


def _to_key_fields(links: tuple[int, ...], values: Any) -> dict[str, Any]:
    return {f"key{link}": value for link, value in zip(links, values, strict=True)}


@cache
def _get_engine(links: Links) -> Any:
    experta = _import_experta()
    patterns = []
    for variable, key_ids in enumerate(links):
        position = getattr(experta.MATCH, f"position{variable}")
        fields = _to_key_fields(key_ids, [getattr(experta.MATCH, f"key{link}") for link in key_ids])
        patterns.append(experta.Fact(variable=variable, position=position, **fields))

    def collect_match(engine: Any, **matched: int) -> None:
        engine.matches.add(tuple(matched[f"position{variable}"] for variable in range(len(links))))

    members = {"collect": experta.Rule(*patterns)(collect_match)}
    return type("Join", (experta.KnowledgeEngine,), members)()


@cache
def _import_experta() -> ModuleType:
    """Import experta, whose frozendict needs `collections.Mapping`, and undo its logging setup."""
    handlers = list(logging.root.handlers)
    collections.Mapping = collections.abc.Mapping  # type: ignore[attr-defined]
    try:
        import experta
    finally:
        del collections.Mapping  # type: ignore[attr-defined]
        logging.root.handlers[:] = handlers
    module: ModuleType = experta
    return module
