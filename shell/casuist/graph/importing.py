"""Imports external tables into the files of a graph."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import yaml

from casuist.diagnostics import Place, Problem
from casuist.graph.exporting import NODES, RELATIONSHIPS
from casuist.graph.labels import TypeDefinitions, infer_types, map_spellings
from casuist.graph.network import Graph
from casuist.graph.ontology import FILE_NAME, FORMAT, read_ontology
from casuist.graph.reading import extend_graph, read_graph
from casuist.graph.sheets import SEPARATOR, Sheet, diff_graphs, read_entities, read_facts
from casuist.i18n import _
from casuist.identifiers import fold
from casuist.storage.documents import read_yaml
from casuist.storage.files import file_error, read_text, write_atomically
from casuist.tables.writing import write_table

_UNTYPED = "untyped_entity"


@dataclass(frozen=True)
class GraphImport:
    """The counts of new entities and facts, and the files that were written."""

    entities: int
    facts: int
    files: tuple[Path, ...]
    notices: tuple[Problem, ...]


def import_graph(
    directory: Path,
    facts: Path,
    entities: Path | None = None,
    *,
    source: str = "",
    encoding: str | None = None,
) -> GraphImport:
    """Atomically add a table of facts or a Neo4j export, inferring an ontology if there is none."""
    imported_ontology, entity_paths = None, [entities] if entities else []
    if facts.is_dir():
        imported_ontology = read_text(facts / FILE_NAME) if (facts / FILE_NAME).exists() else None
        entity_paths.insert(0, facts / NODES)
        source, facts = source or facts.name, facts / RELATIONSHIPS
    edges = read_facts(facts, encoding)
    nodes = [read_entities(path, encoding) for path in entity_paths]
    ontology, notices = None, []
    if (directory / FILE_NAME).exists():
        before = read_graph(directory)
        if imported_ontology and imported_ontology != read_text(directory / FILE_NAME):
            message = _("this ontology was not imported, since the domain has its own")
            notices.append(Problem(message, Place(facts.parent / FILE_NAME), severity="warning"))
    else:
        nodes, ontology = nodes or [_list_untyped_entities(edges)], imported_ontology
        if not ontology:
            types, nodes = infer_types(nodes)
            ontology = _infer_ontology(types, nodes, edges)
        base = facts.parent if imported_ontology else directory
        before = Graph(read_ontology(read_yaml(base / FILE_NAME, ontology)), {})
    after = extend_graph(before, nodes, [edges], source or facts.name)
    files = _save_diff(directory, before, after, ontology)
    for sheet in (*nodes, edges):
        notices += (*sheet.notices, *sheet.unknown_columns)
    added = len(after.nodes) - len(before.nodes), len(after.edges) - len(before.edges)
    return GraphImport(*added, files, tuple(notices))


def _save_diff(
    directory: Path, before: Graph, after: Graph, ontology: str | None
) -> tuple[Path, ...]:
    """Write the additions to new files. Existing files are never rewritten."""
    number = next(n for n in count(1) if not any(directory.glob(f"*-imported-{n}.*")))
    written = []
    try:
        directory.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise file_error(directory, error) from None
    try:
        for stem, frame in diff_graphs(before, after).items():
            write_table(frame, path := directory / f"{stem}-imported-{number}.csv")
            written.append(path)
        if ontology is not None:
            with write_atomically(directory / FILE_NAME) as temporary_path:
                temporary_path.write_text(ontology, "utf-8", newline="")
            written.append(directory / FILE_NAME)
    except BaseException:
        for path in written:
            with suppress(OSError):
                path.unlink()
        raise
    return tuple(written)


def _list_untyped_entities(facts: Sheet) -> Sheet:
    first = {
        end: line for row, line in zip(facts.rows, facts.lines, strict=True) for end in row[0:3:2]
    }
    first.pop("", None)
    rows: list[tuple[str, ...]] = [(end, _UNTYPED, "", "", "") for end in first]
    message = _("no entities were given, so all have the type {type}", type=_UNTYPED)
    notice = Problem(message, Place(facts.path), severity="note")
    return Sheet(facts.path, rows, [*first.values()], [], [notice])


def _infer_ontology(types: TypeDefinitions, entities: list[Sheet], facts: Sheet) -> str:
    """Return a graph.yaml that allows each relation between the types it occurs with."""
    type_of: dict[str, str] = {}
    for name, kind, en, zh, aliases in (row for sheet in entities for row in sheet.rows if row[1]):
        for spelling in (en, zh, *SEPARATOR.split(aliases)):
            type_of.setdefault(fold(spelling), kind)
        type_of[name] = type_of[fold(name)] = kind
    spellings = map_spellings(row[1] for row in facts.rows)
    seen: dict[str, dict[str, set[str]]] = defaultdict(lambda: {"from": set(), "to": set()})
    for head, relation, tail, *_rest in filter(lambda row: row[1], facts.rows):
        for side, end in (("from", head), ("to", tail)):
            end_type = type_of.get(end) or type_of.get(fold(end), "")
            seen[spellings[relation]][side] |= {end_type} - {""}
    relations = {
        name: {side: sorted(kinds or types) for side, kinds in sides.items()}
        for name, sides in sorted(seen.items())
    }
    content = {"format": FORMAT, "types": types, "relations": relations}
    return yaml.safe_dump(content, allow_unicode=True, sort_keys=False, default_flow_style=None)
