"""Exposes the graph to rules and similarity: value lists, and a table for each relation."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import cache, partial

from casuist.graph.network import Edge, Graph
from casuist.graph.ontology import ENTITIES, SOURCE, UNVERIFIED
from casuist.i18n import Label
from casuist.vocabulary.attributes import Attribute, ChildTable, Kind, Value
from casuist.vocabulary.columns import Column, Facts

_SOURCE = Attribute(name=SOURCE, label=Label(SOURCE, "依据"), kind=Kind.TEXT)
_UNVERIFIED = Attribute(name=UNVERIFIED, label=Label(UNVERIFIED, "未核实"), kind=Kind.YES_NO)


def get_entity_values(graph: Graph, types: tuple[str, ...], *, taxonomy: bool) -> tuple[Value, ...]:
    """Return the entities of `types` as values. With `taxonomy`, subtypes are their parents."""
    ontology = graph.ontology
    subtypes = (
        ontology.get_subtypes(types) - set(types if len(types) == 1 else ()) if taxonomy else set()
    )
    terms = [(term, term.parent) for name, term in ontology.types.items() if name in subtypes]
    values = [
        Value(name=t.name, label=t.label, aliases=t.aliases, parent=p if p in subtypes else None)
        for t, p in (*terms, *((node, node.type) for node in graph.of_type(*types)))
    ]
    counts = Counter(spelling for value in values for spelling in set(value.spellings))
    shared = {spelling for spelling, count in counts.items() if count > 1}
    return tuple(v if shared.isdisjoint(v.spellings) else _qualify_value(v, shared) for v in values)


def build_graph_tables(graph: Graph) -> dict[str, ChildTable]:
    """Return one table for each relation, and one of all entities."""
    values = cache(partial(get_entity_values, graph, taxonomy=True))
    types = graph.ontology.types

    def create_column(name: str, kinds: tuple[str, ...], chinese: str) -> Attribute:
        return Attribute(
            name=name, label=Label(name, chinese), kind=Kind.TAXONOMY, values=values(kinds)
        )

    tables = {}
    for name, relation in graph.ontology.relations.items():
        kinds = (relation.heads, relation.tails)
        labels = ["或".join(filter(None, (types[kind].label.zh for kind in k))) for k in kinds]
        labels = labels if labels[0] != labels[1] else ["", ""]
        columns = (*map(create_column, relation.ends, kinds, labels), _SOURCE, _UNVERIFIED)
        attributes = {column.name: column for column in columns}
        tables[name] = ChildTable(
            name=name, label=relation.label, aliases=relation.aliases, attributes=attributes
        )
    entity = create_column("entity", tuple(types), "实体")
    entity_table = ChildTable(
        name=ENTITIES, label=Label(ENTITIES, "实体表"), attributes={"entity": entity}
    )
    return tables | {ENTITIES: entity_table}


def build_graph_rows(graph: Graph, tables: Mapping[str, ChildTable]) -> dict[str, Facts]:
    edges: dict[str, list[Edge]] = defaultdict(list)
    for edge in graph.edges:
        edges[edge.relation].append(edge)
    rows: dict[str, list[tuple[str, ...]]] = {
        name: [(e.head, e.tail, e.source, "yes" if e.unverified else "no") for e in edges[name]]
        for name in graph.ontology.relations
    }
    rows[ENTITIES] = [(node,) for node in sorted(graph.nodes)]
    facts = {}
    for name, table_rows in rows.items():
        columns = {
            column: Column.of(attribute, [row[index] for row in table_rows])
            for index, (column, attribute) in enumerate(tables[name].attributes.items())
        }
        facts[name] = Facts(len(table_rows), columns)
    return facts


def _qualify_value(value: Value, shared: set[str]) -> Value:
    """Remove or qualify the `shared` spellings, so that none selects a single entity."""
    en, zh = (f"{w} ({value.name})" if w in shared else w for w in (value.label.en, value.label.zh))
    aliases = tuple(spelling for spelling in value.aliases if spelling not in shared)
    return replace(value, label=Label(en, zh), aliases=aliases)
