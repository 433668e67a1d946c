"""Link prediction: suggests plausible facts that the graph lacks."""

from collections.abc import Container, Iterator, Sequence
from heapq import nlargest
from itertools import islice

import numpy as np

from casuist.graph.network import Graph, Triple
from casuist.graph.transe import Embedding, Vectors
from casuist.vocabulary.columns import IndexArray

_PAIRS_PER_CHUNK = 250_000


def suggest_facts(
    graph: Graph,
    limit: int,
    *,
    about: str | None = None,
    relation: str | None = None,
    excluded: Container[Triple] = (),
) -> list[tuple[float, Triple]]:
    """Return allowed facts, best first, scored by their relation's median distance over theirs."""
    subject = None if about is None else graph.node(about).name
    requested = None if relation is None else graph.get_relation(relation).name
    if not graph.edges:
        return []
    # An entity without facts has no trained embedding, so it is excluded.
    nodes = sorted({end for edge in graph.edges for end in (edge.head, edge.tail)})
    relations = sorted({edge.relation for edge in graph.edges})
    node_id, type_id = ({name: n for n, name in enumerate(names)} for names in (nodes, relations))
    triples = np.array(
        [(node_id[e.head], type_id[e.relation], node_id[e.tail]) for e in graph.edges]
    )
    model = graph.ontology.transe.fit(triples, len(nodes), len(relations))
    suggestions: list[tuple[float, Triple]] = []
    for name in relations:
        if requested not in (None, name):
            continue
        heads, tails = (
            np.flatnonzero([graph.nodes[node].type in types for node in nodes])
            for types in graph.ontology.allowed_types[name]
        )
        blocks = [(heads, tails)]
        if subject is not None:
            index = node_id.get(subject, -1)
            blocks = [(heads[heads == index], tails), (heads, tails[tails == index])]
        known = triples[triples[:, 1] == type_id[name]]
        median = float(np.median(model.measure_triples(known)))
        for pairs in _rank_chunks(model, type_id[name], blocks, known):
            scored = ((median / max(d, 1e-6), (nodes[h], name, nodes[t])) for d, h, t in pairs)
            allowed = (item for item in scored if item[1] not in excluded)
            suggestions += islice(allowed, limit)
    return nlargest(limit, suggestions)


def _rank_chunks(
    model: Embedding,
    relation: int,
    blocks: Sequence[tuple[IndexArray, IndexArray]],
    known: IndexArray,
) -> Iterator[Iterator[tuple[float, int, int]]]:
    """Yield, for each chunk of head-tail pairs, those that are not facts, nearest first."""
    for heads, tails in blocks:
        step = max(_PAIRS_PER_CHUNK // max(len(tails), 1), 1)
        for start in range(0, len(heads) if len(tails) else 0, step):
            chunk = heads[start : start + step]
            distances = model.measure_pairs(chunk, relation, tails)
            facts = known[np.isin(known[:, 0], chunk) & np.isin(known[:, 2], tails)]
            rows, columns = np.searchsorted(chunk, facts[:, 0]), np.searchsorted(tails, facts[:, 2])
            distances[rows, columns] = np.inf
            distances[chunk[:, None] == tails] = np.inf
            yield _sort_pairs(distances, chunk, tails)


def _sort_pairs(
    distances: Vectors, heads: IndexArray, tails: IndexArray
) -> Iterator[tuple[float, int, int]]:
    while np.isfinite(distances[index := np.unravel_index(distances.argmin(), distances.shape)]):
        yield float(distances[index]), int(heads[index[0]]), int(tails[index[1]])
        distances[index] = np.inf
