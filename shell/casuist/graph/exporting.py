"""Exports the graph for Neo4j's bulk importer, and as Turtle."""

import csv
import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from urllib.parse import quote

from casuist.diagnostics import Place, create_error
from casuist.graph.network import Graph
from casuist.graph.ontology import FILE_NAME
from casuist.i18n import _
from casuist.storage.file_sets import replace_file_set
from casuist.storage.files import file_error, read_text, write_atomically
from casuist.vocabulary.attributes import Term

NODES, RELATIONSHIPS = "nodes.csv", "relationships.csv"

_PREFIXES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "dcterms": "http://purl.org/dc/terms/",
    "casuist": "urn:casuist:",
}


def write_neo4j(graph: Graph, directory: Path) -> None:
    """Write the two bulk import files, and the ontology so that they can be imported again."""
    ontology = read_text(graph.ontology.document.path)
    try:
        if (directory / FILE_NAME).exists() and not (directory / NODES).exists():
            hint = _("export to a new folder")
            raise create_error(_("this folder holds a graph of its own"), Place(directory), hint)
        directory.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise file_error(directory, error) from None
    lineages = graph.ontology.lineages
    nodes = (
        (n.name, n.label.en, n.label.zh, ";".join(n.aliases), ";".join(lineages[n.type]))
        for n in graph.nodes.values()
    )
    edges = ((e.head, e.tail, e.relation, e.source, str(e.unverified).lower()) for e in graph.edges)
    # In this order, a killed export never leaves graph.yaml without nodes.csv.
    paths = [directory / name for name in (RELATIONSHIPS, FILE_NAME, NODES)]
    with replace_file_set(paths) as staging_paths:
        edges_path, ontology_path, nodes_path = staging_paths.values()
        _write_csv(nodes_path, "id:ID,name,name_zh,aliases:string[],:LABEL", nodes)
        _write_csv(edges_path, ":START_ID,:END_ID,:TYPE,source,unverified:boolean", edges)
        ontology_path.write_text(ontology, "utf-8", newline="")


def write_turtle(graph: Graph, path: Path, domain: str) -> None:
    """Write each fact as a triple, and as an `rdf:Statement` that carries its source."""
    with write_atomically(path) as temp, temp.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"@prefix {name}: <{iri}> .\n" for name, iri in _PREFIXES.items())
        file.writelines(f"\n{block} .\n" for block in _generate_turtle(graph, domain))


def _write_csv(path: Path, header: str, rows: Iterable[Sequence[str]]) -> None:
    # Not `write_table`: Neo4j would keep its byte-order mark and its guards against formulas.
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(header + "\n")
        csv.writer(file, lineterminator="\n").writerows(rows)


def _generate_turtle(graph: Graph, domain: str) -> Iterator[str]:
    def to_iri(part: str, name: str) -> str:
        return f"<urn:casuist:{quote(domain, safe='')}:{part}:{quote(name, safe='')}>"

    def format_union(types: Sequence[str]) -> str:
        names = " ".join(to_iri("type", name) for name in types)
        return names if len(types) == 1 else f"[ a owl:Class ; owl:unionOf ( {names} ) ]"

    def format_term(part: str, term: Term, *statements: str) -> str:
        labels = (("en", term.label.en), ("zh", term.label.zh))
        names = [f"rdfs:label {_format_literal(text)}@{tag}" for tag, text in labels if text]
        names += (f"skos:altLabel {_format_literal(alias)}" for alias in term.aliases)
        return f"{to_iri(part, term.name)} " + " ;\n  ".join([*statements, *names])

    for kind in graph.ontology.types.values():
        superclass = [f"rdfs:subClassOf {to_iri('type', kind.parent)}"] if kind.parent else []
        yield format_term("type", kind, "a owl:Class", *superclass)
    for relation in graph.ontology.relations.values():
        heads, tails = format_union(relation.heads), format_union(relation.tails)
        ends = f"rdfs:domain {heads}", f"rdfs:range {tails}"
        yield format_term("relation", relation, "a owl:ObjectProperty", *ends)
    for node in graph.nodes.values():
        yield format_term("entity", node, f"a {to_iri('type', node.type)}")
    for edge in graph.edges:
        head, link, tail = map(to_iri, ("entity", "relation", "entity"), edge.triple)
        yield (
            f"{head} {link} {tail} .\n"
            f"[] a rdf:Statement ; rdf:subject {head} ; rdf:predicate {link} ; rdf:object {tail} ;"
            f"\n  dcterms:source {_format_literal(edge.source)} ;"
            f" casuist:unverified {str(edge.unverified).lower()}"
        )


def _format_literal(text: str) -> str:
    """Return a Turtle string literal. Every JSON escape is valid in Turtle."""
    return json.dumps(text, ensure_ascii=False)
