"""Proposed graph facts in the logbook, and the graph extended with the accepted ones."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from casuist.diagnostics import CasuistError, Place, Problem, create_error
from casuist.graph.network import Edge, Graph, Node, Triple, merge_edges
from casuist.i18n import _
from casuist.logbook.events import (
    Event,
    encode_json,
    find_heads,
    group_by_subject,
    hash_bytes,
    sort_by_time,
)
from casuist.logbook.store import Logbook

FACT = "fact"
"""The event kind of proposals."""

State = Literal["waiting", "accepted", "rejected", "disputed"]


class Quotation(NamedTuple):
    text: str
    document: str
    line: int


@dataclass(frozen=True)
class Proposal:
    """An extracted or suggested fact, which enters the graph only when accepted."""

    triple: Triple
    quotations: tuple[Quotation, ...] = ()
    score: float | None = None
    """For a suggestion, its fit relative to the known facts: 1 if as good, else less."""
    new: Mapping[str, str] = field(default_factory=dict)
    """The type of each head or tail entity that was not in the graph."""
    state: State = "waiting"
    """`disputed` if merged logbooks have conflicting reviews."""
    events: tuple[Event, ...] = ()
    """The head events; a merge can produce several."""
    created_entities: frozenset[str] = frozenset()
    """The entities created by any acceptance. They persist, since cases may refer to them."""

    @property
    def id(self) -> str:
        """A digest of the triple, so that equal proposals in two logbooks merge into one."""
        return hash_bytes(encode_json(self.triple))[:10]

    @property
    def is_open(self) -> bool:
        return self.state in ("waiting", "disputed")

    @property
    def state_word(self) -> str:
        return {
            "waiting": _("waiting"),
            "accepted": _("accepted"),
            "rejected": _("rejected"),
            "disputed": _("disputed"),
        }[self.state]


def load_proposals(logbook: Logbook, domain: str) -> dict[str, Proposal]:
    """Return all proposals of `domain`, by id."""
    histories = group_by_subject(logbook.read_events(domain, (FACT,)))
    return {subject: _build_proposal(events) for subject, events in histories.items()}


def add_accepted_facts(graph: Graph, all_proposals: Iterable[Proposal], location: Place) -> Graph:
    """Return `graph` with the accepted facts. One that violates the ontology becomes a notice."""
    base, all_proposals = (
        graph.base_graph or graph,
        sorted(all_proposals, key=lambda candidate: candidate.id),
    )
    accepted = [candidate for candidate in all_proposals if candidate.state == "accepted"]
    if not accepted and not any(candidate.created_entities for candidate in all_proposals):
        return base
    reviews = [
        (candidate, event) for candidate in accepted for event in _filter_reviews(candidate.events)
    ]
    extended = Graph(base.ontology, _add_new_names(base, all_proposals, reviews))
    edges, notices = [], list(base.notices)
    for proposal, event in reviews:
        try:
            triple = resolve_triple(extended, proposal, event.body["same_as"])
        except CasuistError as error:
            reason = error.problems[0].message
            message = _("the accepted fact {id} is not used: {why}", id=proposal.id, why=reason)
            hint = _("keep a former name as an alias, or reject it with casuist graph review")
            notices.append(Problem(message, location, hint, "warning"))
        else:
            edges.append(Edge(*triple, event.body["source"], event.body["unverified"]))
    additions = tuple(event.id for _proposal, event in reviews)
    all_edges = merge_edges([*base.edges, *edges])
    return Graph(base.ontology, extended.nodes, all_edges, base, additions, tuple(notices))


def resolve_triple(graph: Graph, proposal: Proposal, same_as: Mapping[str, str]) -> Triple:
    """Return the triple of `proposal` in current names. Raise if the ontology forbids it."""
    head, tail = (
        graph.node(same_as[end])
        if end in same_as
        else _create_new_node(graph, proposal, end) or graph.node(end)
        for end in proposal.triple[::2]
    )
    relation = graph.get_relation(proposal.triple[1])
    if violation := graph.describe_type_error(head, relation, tail):
        raise create_error(violation)
    return head.name, relation.name, tail.name


def _create_new_node(graph: Graph, proposal: Proposal, name: str) -> Node | None:
    kind = graph.ontology.type_names.get(proposal.new.get(name, ""))
    if kind is None or graph.find_nodes(name) or name in graph.ontology.types:
        return None
    return Node(name=name, type=kind.name)


def _add_new_names(
    file_graph: Graph, all_proposals: list[Proposal], reviews: list[tuple[Proposal, Event]]
) -> dict[str, Node]:
    """Return the nodes with new names added: as aliases if a review says so, else as entities."""
    nodes = dict(file_graph.nodes)
    aliases = {a: b for _proposal, event in reviews for a, b in event.body["same_as"].items()}
    for proposal in all_proposals:
        for name in sorted(proposal.created_entities - aliases.keys()):
            if node := _create_new_node(file_graph, proposal, name):
                nodes.setdefault(name, node)
    for alias, name in sorted(aliases.items()):
        for node in [nodes[name]] if name in nodes else file_graph.find_nodes(name):
            current = nodes[node.name]
            nodes[node.name] = current.merge_names(replace(current, aliases=(alias,)))
    return nodes


def _filter_reviews(events: Iterable[Event]) -> list[Event]:
    return [event for event in events if event.body["state"] != "waiting"]


def _build_proposal(events: list[Event]) -> Proposal:
    """Fold `events` into a proposal. A review overrides `waiting`; differing reviews dispute."""
    latest, bodies = find_heads(events), [event.body for event in sort_by_time(events)]
    reviews = {
        (e.body["state"], *sorted(e.body["same_as"].items())) for e in _filter_reviews(latest)
    }
    head, relation, tail = bodies[0]["triple"]
    new = {name: kind for body in bodies for name, kind in body.get("new", {}).items()}
    acceptances = (body for body in bodies if body["state"] == "accepted")
    return Proposal(
        (head, relation, tail),
        tuple(sorted({Quotation(*q) for body in bodies for q in body.get("quotations", ())})),
        next((b["score"] for b in reversed(bodies) if b.get("score") is not None), None),
        new,
        "disputed" if len(reviews) > 1 else reviews.pop()[0] if reviews else "waiting",
        tuple(latest),
        frozenset(name for body in acceptances for name in new.keys() - body["same_as"].keys()),
    )
