"""The graph of entities and facts, with lookup and path search."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from casuist.diagnostics import Problem, create_error
from casuist.graph.ontology import Ontology, Relation
from casuist.i18n import Label, _
from casuist.identifiers import fold, listing, suggest_name
from casuist.storage.caching import cached_property
from casuist.vocabulary.attributes import Term
from casuist.vocabulary.display import format_repr

Triple = tuple[str, str, str]
_SEPARATOR = " | "


@dataclass(frozen=True, kw_only=True)
class Node(Term):
    """An entity. Its `name` is its id; labels and aliases may be shared with others."""

    type: str

    def merge_names(self, other: "Node") -> "Node":
        """Return this entity with the labels and aliases of `other` added."""
        label = Label(self.label.en or other.label.en, self.label.zh or other.label.zh)
        spellings = dict.fromkeys((*self.aliases, *other.spellings))
        aliases = (name for name in spellings if name not in (self.name, *label.spellings))
        return replace(self, label=label, aliases=tuple(aliases))


class Edge(NamedTuple):
    """A fact. Its ends are the names of entities."""

    head: str
    relation: str
    tail: str
    source: str = ""
    unverified: bool = False

    @property
    def triple(self) -> Triple:
        return self[:3]

    def get_other_end(self, node: str) -> str:
        return self.tail if node == self.head else self.head


def merge_edges(edges: Iterable[Edge]) -> tuple[Edge, ...]:
    """Deduplicate and sort `edges`, joining their sources. One verified source verifies a fact."""
    by_triple: dict[Triple, Edge] = {}
    for edge in edges:
        if (first := by_triple.setdefault(edge[:3], edge)) is not edge:
            sources = {part for item in (first, edge) for part in item.source.split(_SEPARATOR)}
            source = _SEPARATOR.join(sorted(sources))
            by_triple[edge[:3]] = Edge(*edge.triple, source, first.unverified and edge.unverified)
    return tuple(sorted(by_triple.values()))


@dataclass(frozen=True, eq=False)
class Graph:
    """An immutable graph. Every name parameter also accepts a label or an alias."""

    ontology: Ontology
    nodes: Mapping[str, Node]
    edges: tuple[Edge, ...] = ()
    base_graph: "Graph | None" = None
    """The graph as stored in its files, if the logbook has added facts to it."""
    additions: tuple[str, ...] = ()
    """The ids of the events that added those facts."""
    notices: tuple[Problem, ...] = ()

    def __repr__(self) -> str:
        return format_repr(self, node_count=len(self.nodes), edge_count=len(self.edges))

    def find_nodes(self, name: str) -> list[Node]:
        """Return the entity with the id `name`, or else all with that label or alias."""
        return [self.nodes[name]] if name in self.nodes else self._spellings.get(fold(name), [])

    def node(self, name: str) -> Node:
        """Return the entity called `name`. Raise unless there is exactly one."""
        matches = self.find_nodes(name)
        if len(matches) > 1:
            hint = _("choose from: {names}", names=listing(match.name for match in matches))
            raise create_error(_("several entities are called {name}", name=name), hint=hint)
        if not matches:
            spellings = (spelling for node in self.nodes.values() for spelling in node.spellings)
            hint = suggest_name(name, spellings, (match.title for match in self.search(name)))
            raise create_error(_("there is no entity {name}", name=name), hint=hint)
        return matches[0]

    def get_relation(self, name: str) -> Relation:
        names = self.ontology.relation_names
        if (relation := names.get(name)) is None:
            hint = suggest_name(name, names.spellings, self.ontology.relations)
            raise create_error(_("there is no relation {name}", name=name), hint=hint)
        return relation

    def search(self, text: str, limit: int = 50) -> list[Node]:
        """Return the entities with `text` in one of their names, closest match first."""
        part = fold(text)
        keys = sorted((w for w in self._spellings if part in w), key=lambda w: (len(w), w))
        matches = {node.name: node for key in keys[: 10 * limit] for node in self._spellings[key]}
        return list(matches.values())[:limit]

    def of_type(self, *types: str) -> list[Node]:
        requested = self.ontology.get_subtypes(types)
        return [node for node in self.nodes.values() if node.type in requested]

    def neighbours(self, name: str, relation: str | None = None) -> list[Edge]:
        """Return the facts that start or end at the entity `name`."""
        edges = self._incident.get(self.node(name).name, [])
        requested = None if relation is None else self.get_relation(relation).name
        return [edge for edge in edges if requested in (None, edge.relation)]

    def paths(self, start: str, end: str, longest: int = 4, limit: int = 10) -> list[list[Edge]]:
        """Return paths from `start` to `end`, shortest first, ignoring edge direction."""
        first, last = self.node(start).name, self.node(end).name
        distances = self._measure_distances(last, longest, first)
        if first not in distances or first == last:
            return []
        lengths = range(distances[first], min(longest, distances[first] + 2) + 1)
        walks = (walk for n in lengths for walk in self._find_paths([first], last, n, distances))
        return list(islice(walks, limit))

    def sentence(self, triple: Triple) -> str:
        """Format `triple` in the current language."""
        head, tail = (self.nodes[end].title if end in self.nodes else end for end in triple[::2])
        relation = self.ontology.relations.get(triple[1])
        return f"{head} → {relation.title if relation else triple[1]} → {tail}"

    def describe_type_error(self, head: Node, relation: Relation, tail: Node) -> str:
        """Return why the ontology does not allow this fact, or an empty string if it does."""
        heads, tails = self.ontology.allowed_types[relation.name]
        if head.type in heads and tail.type in tails:
            return ""
        node, required = (tail, relation.tails) if head.type in heads else (head, relation.heads)
        return _(
            "{name} has the type {type}, but {relation} needs {wanted} there",
            name=node.title,
            type=node.type,
            relation=relation.name,
            wanted=_(" or ").join(required),
        )

    @cached_property
    def triples(self) -> frozenset[Triple]:
        return frozenset(edge[:3] for edge in self.edges)

    @cached_property
    def _spellings(self) -> dict[str, list[Node]]:
        index = defaultdict(list)
        for node in self.nodes.values():
            for spelling in dict.fromkeys(map(fold, node.spellings)):
                index[spelling].append(node)
        return dict(index)

    @cached_property
    def _incident(self) -> dict[str, list[Edge]]:
        index = defaultdict(list)
        for edge in self.edges:
            index[edge.head].append(edge)
            if edge.tail != edge.head:
                index[edge.tail].append(edge)
        return dict(index)

    def _measure_distances(self, origin: str, max_length: int, barrier: str) -> dict[str, int]:
        """Return each entity's distance from `origin`, by paths that avoid `barrier`."""
        distances, frontier = {origin: 0}, {origin}
        while frontier and (count := distances[next(iter(frontier))] + 1) <= max_length:
            adjacent = {
                e.get_other_end(n) for n in frontier - {barrier} for e in self._incident.get(n, ())
            }
            frontier = adjacent - distances.keys()
            distances |= dict.fromkeys(frontier, count)
        return distances

    def _find_paths(
        self, visited: list[str], goal: str, remaining: int, distances: Mapping[str, int]
    ) -> Iterator[list[Edge]]:
        for edge in self._incident[visited[-1]]:
            node = edge.get_other_end(visited[-1])
            if node == goal:
                if remaining == 1:
                    yield [edge]
            elif distances.get(node, remaining) < remaining and node not in visited:
                for rest in self._find_paths([*visited, node], goal, remaining - 1, distances):
                    yield [edge, *rest]
