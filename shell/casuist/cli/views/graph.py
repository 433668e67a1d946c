"""The graph and its review queue, for the terminal."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from casuist.cli.printing import make_table, print_json, print_text, to_text
from casuist.graph.network import Edge, Graph, Node
from casuist.graph_review.book import GraphBook
from casuist.i18n import _
from casuist.knowledge_base.graph_entries import Proposal
from casuist.vocabulary.display import format_source

_MAX_QUOTATIONS = 3


def print_ontology(graph: Graph, as_json: bool) -> None:
    ontology = graph.ontology
    lineages = ontology.lineages
    nodes = Counter(kind for node in graph.nodes.values() for kind in lineages[node.type])
    edges = Counter(edge.relation for edge in graph.edges)
    if as_json:
        types = {n: {"parent": t.parent, "entities": nodes[n]} for n, t in ontology.types.items()}
        relations = {
            name: {"from": relation.heads, "to": relation.tails, "facts": edges[name]}
            for name, relation in ontology.relations.items()
        }
        print_json({"types": types, "relations": relations})
        return
    tree = [
        ("  " * (len(lineages[name]) - 1) + ontology.types[name].title, name, nodes[name])
        for name in sorted(lineages, key=lambda name: lineages[name][::-1])
    ]
    print_text(make_table([_("Type"), "", _("Entities")], tree, left=2))
    unverified = Counter(edge.relation for edge in graph.edges if edge.unverified)
    rows = [
        (r.title, n, f"{', '.join(r.heads)} → {', '.join(r.tails)}", edges[n], unverified[n])
        for n, r in ontology.relations.items()
    ]
    print_text()
    print_text(make_table([_("Relation"), "", "", _("Facts"), _("unverified")], rows, left=3))


def print_nodes(graph: Graph, nodes: Sequence[Node], as_json: bool) -> None:
    """Print `nodes`; if there is only one, also print its edges."""
    if as_json:
        print_json([_serialize_node(graph, node) for node in nodes])
        return
    for node in nodes:
        lineage = (graph.ontology.types[name].title for name in graph.ontology.lineages[node.type])
        aliases = ", ".join(word for word in dict.fromkeys(node.spellings) if word != node.title)
        print_text(
            to_text(node.title, "bold") + to_text(f"  [{' < '.join(lineage)}]  {aliases}".rstrip())
        )
    if len(nodes) == 1:
        print_text()
        print_edges(graph, graph.neighbours(nodes[0].name), as_json=False)


def print_edges(graph: Graph, edges: Sequence[Edge], as_json: bool) -> None:
    if as_json:
        print_json([edge._asdict() for edge in edges])
        return
    for edge in edges:
        source = format_source(edge.source, edge.unverified)
        print_text(
            to_text(f"  {graph.sentence(edge.triple)}") + to_text(source and f"  ({source})", "dim")
        )
    if not edges:
        print_text(_("No facts."))


def print_paths(graph: Graph, paths: Sequence[Sequence[Edge]], as_json: bool) -> None:
    if as_json:
        print_json([[edge._asdict() for edge in path] for path in paths])
        return
    for number, path in enumerate(paths, 1):
        print_text(_("Path {number}", number=number), "bold")
        print_edges(graph, path, as_json=False)
    if not paths:
        print_text(_("No path that short joins them."))


def print_proposals(graph: Graph, proposals: Sequence[Proposal], as_json: bool) -> None:
    if as_json:
        print_json([_serialize_proposal(proposal) for proposal in proposals])
        return
    for proposal in proposals:
        state = "" if proposal.state == "waiting" else f"  [{proposal.state_word}]"
        sentence = to_text(graph.sentence(proposal.triple), "bold")
        print_text(to_text(f"{proposal.id}  ") + sentence + to_text(state))
        lines = [f"{q.document}:{q.line}: {q.text}" for q in proposal.quotations[:_MAX_QUOTATIONS]]
        if proposal.score is not None:
            lines.append(
                _("a guess by TransE, with a fit of {score}", score=f"{proposal.score:.2f}")
            )
        lines += (
            _("new entity: {name} ({type})", name=name, type=kind)
            for name, kind in proposal.new.items()
            if not graph.find_nodes(name)
        )
        for line in lines:
            print_text(f"    {line}", "dim")
    if not proposals:
        print_text(_("No proposals."))


def print_recorded(book: GraphBook, proposals: Sequence[Proposal], as_json: bool) -> None:
    print_proposals(book.graph, proposals, as_json)
    if not as_json:
        print_text(_("Rulings are kept in {file}.", file=book.logbook.path))


def print_queued(book: GraphBook, proposals: Sequence[Proposal], as_json: bool) -> None:
    print_proposals(book.graph, proposals, as_json)
    if proposals and not as_json:
        message = _(
            "They wait in {file}. None is a fact until it is accepted: casuist graph review {name}",
            file=book.logbook.path,
            name=book.name,
        )
        print_text(f"\n{message}")


def _serialize_node(graph: Graph, node: Node) -> dict[str, Any]:
    names = {"en": node.label.en, "zh": node.label.zh, "aliases": node.aliases}
    facts = [edge._asdict() for edge in graph.neighbours(node.name)]
    return {"id": node.name, "type": node.type, **names, "facts": facts}


def _serialize_proposal(proposal: Proposal) -> dict[str, Any]:
    return {
        "id": proposal.id,
        **dict(zip(("head", "relation", "tail"), proposal.triple, strict=True)),
        "state": proposal.state,
        "score": proposal.score,
        "new": dict(proposal.new),
        "quotations": [quotation._asdict() for quotation in proposal.quotations],
    }
