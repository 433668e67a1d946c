"""Builds a graph from tables, and validates it against its ontology."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TypeVar

from casuist.diagnostics import CasuistError, Problem, create_error
from casuist.graph.network import Edge, Graph, Node, merge_edges
from casuist.graph.ontology import FILE_NAME, UNVERIFIED, read_ontology
from casuist.graph.sheets import (
    SEPARATOR,
    Sheet,
    find_table_files,
    read_entities,
    read_facts,
    report_unread_files,
)
from casuist.i18n import Label, _
from casuist.identifiers import fold, suggest_name
from casuist.storage.documents import read_yaml
from casuist.vocabulary.attributes import Attribute, Kind
from casuist.vocabulary.reading import ValueParseError, read_value

T = TypeVar("T")

_MAX_PROBLEMS = 20
_UNVERIFIED_FLAG = Attribute(name=UNVERIFIED, kind=Kind.YES_NO)


def read_graph(directory: Path) -> Graph:
    """Read graph.yaml and the tables entities* and facts* in `directory`."""
    empty = Graph(read_ontology(read_yaml(directory / FILE_NAME)), {})
    entities = [read_entities(path) for path in find_table_files(directory, "entities")]
    facts = [read_facts(path) for path in find_table_files(directory, "facts")]
    # A misspelt `unverified` header would otherwise mark every fact as verified.
    if unknown_columns := [
        problem for sheet in (*entities, *facts) for problem in sheet.unknown_columns
    ]:
        raise CasuistError(*(replace(item, severity="error") for item in unknown_columns))
    notices = [notice for sheet in (*entities, *facts) for notice in sheet.notices]
    notices += report_unread_files(directory)
    return replace(extend_graph(empty, entities, facts), notices=tuple(notices))


def extend_graph(
    graph: Graph, entities: Sequence[Sheet], facts: Sequence[Sheet], source: str = ""
) -> Graph:
    """Return `graph` with the rows of the tables. `source` is the default source of a fact."""
    nodes = dict(graph.nodes)

    def add_node(row: tuple[str, ...]) -> None:
        node = _parse_node(graph, *row)
        if (first := nodes.setdefault(node.name, node)).type != node.type:
            message = _("{name} already has the type {type}", name=node.name, type=first.type)
            raise create_error(message)
        if first is not node:
            nodes[node.name] = first.merge_names(node)

    _map_rows(entities, add_node)
    known = Graph(graph.ontology, nodes)
    get_node, get_relation = cache(known.node), cache(known.get_relation)
    parse_flag = cache(_parse_flag)

    def parse_edge(row: tuple[str, ...]) -> Edge:
        if not (row[0] and row[1] and row[2]):
            raise create_error(_("a fact needs a head, a relation and a tail"))
        head, link, tail = get_node(row[0]), get_relation(row[1]), get_node(row[2])
        if type_error := known.describe_type_error(head, link, tail):
            raise create_error(type_error)
        if not (row[3] or source):
            hint = _("say where it comes from; if from memory, also mark it unverified")
            raise create_error(_("this fact has no source"), hint=hint)
        return Edge(head.name, link.name, tail.name, row[3] or source, parse_flag(row[4]))

    return Graph(graph.ontology, nodes, merge_edges([*graph.edges, *_map_rows(facts, parse_edge)]))


def _parse_node(graph: Graph, name: str, types: str, en: str, zh: str, aliases: str) -> Node:
    ontology, kinds = graph.ontology, []
    if not SEPARATOR.sub("", types) or not (name or en or zh):
        raise create_error(_("an entity needs a name and a type"))
    for spelling in filter(None, SEPARATOR.split(types)):
        if (kind := ontology.type_names.get(spelling)) is None:
            hint = suggest_name(spelling, ontology.type_names.spellings, ontology.types)
            raise create_error(_("there is no type {name}", name=spelling), hint=hint)
        kinds.append(kind.name)
    lineage = max((ontology.lineages[item] for item in kinds), key=len)
    if not set(kinds) <= set(lineage):
        raise create_error(_("an entity has one type, not {types}", types=types))
    if not name:
        name = en or zh
        with suppress(ValueError):
            (name,) = {n.name for label in (en, zh) if label for n in graph.find_nodes(label)}
    if name in ontology.types:
        raise create_error(
            _("{name} is the name of a type", name=name), hint=_("give it another id")
        )
    others = tuple(filter(None, SEPARATOR.split(aliases)))
    return Node(name=name, type=lineage[0], label=Label(en, zh), aliases=others)


def _parse_flag(text: str) -> bool:
    if fold(text) in (UNVERIFIED, "未核实"):
        return True
    try:
        value = read_value(_UNVERIFIED_FLAG, text)
    except ValueParseError as error:
        raise create_error(error.message, hint=error.hint) from None
    # A cell such as "?" or "unknown" does not say that the fact was verified.
    return value == "yes" or (value is None and bool(fold(text).strip("-—–/")))


def _map_rows(sheets: Iterable[Sheet], read: Callable[[tuple[str, ...]], T]) -> list[T]:
    results, problems = [], list[Problem]()
    for sheet in sheets:
        for index, row in enumerate(sheet.rows):
            try:
                results.append(read(row))
            except CasuistError as error:
                problems += (
                    replace(item, place=sheet.locate_row(index)) for item in error.problems
                )
                if len(problems) >= _MAX_PROBLEMS:
                    raise CasuistError(*problems) from None
    if problems:
        raise CasuistError(*problems)
    return results
