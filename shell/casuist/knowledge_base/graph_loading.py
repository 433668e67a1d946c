"""Integrating a domain's optional graph into its vocabulary and rules."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING, TypeVar

from casuist.diagnostics import CasuistError, Place, Problem, create_error
from casuist.domain_schema.domain_file import DomainFile, FieldEntry, ValueEntry
from casuist.graph.network import Graph
from casuist.graph.ontology import FILE_NAME, Ontology
from casuist.graph.relational import build_graph_rows, build_graph_tables, get_entity_values
from casuist.i18n import _
from casuist.identifiers import suggest_name
from casuist.knowledge_base.graph_entries import add_accepted_facts, load_proposals
from casuist.logbook.store import Logbook
from casuist.rules.model import RuleSet
from casuist.storage.documents import Document, Key
from casuist.vocabulary.attributes import Kind, Vocabulary
from casuist.workspace.directories import DomainFolders

if TYPE_CHECKING:
    from casuist.extraction.relations import Pattern

EntryT = TypeVar("EntryT", bound=FieldEntry)


def load_graph(directories: DomainFolders, logbook: Logbook | None = None) -> Graph | None:
    """Load the graph files and the facts accepted in `logbook`; None if there is no graph."""
    if not (directories.knowledge / FILE_NAME).exists():
        return None
    from casuist.graph.reading import read_graph

    graph = read_graph(directories.knowledge)
    compile_patterns(graph.ontology)  # Report pattern errors at load time.
    if logbook is None:
        return graph
    return add_accepted_facts(
        graph, load_proposals(logbook, directories.name).values(), Place(logbook.path)
    )


def compile_patterns(ontology: Ontology) -> list[tuple[str, "Pattern"]]:
    """Return each compiled extraction pattern with the name of its relation."""
    from casuist.extraction.relations import Pattern, PatternError

    patterns, problems = [], []
    for name, relation in ontology.relations.items():
        for index, text in enumerate(relation.patterns):
            try:
                patterns.append((name, Pattern(text, relation.ends, ontology.allowed_types[name])))
            except PatternError as error:
                location = ontology.document.locate("relations", name, "patterns", index)
                problems.append(Problem(str(error), location))
    if problems:
        raise CasuistError(*problems)
    return patterns


def expand_graph_values(document: Document, file: DomainFile, graph: Graph | None) -> DomainFile:
    """Return `file` with every `values_from` expanded to the graph's entities."""
    problems: list[Problem] = []
    entities = cache(partial(_get_entity_values, graph))

    def expand(entries: Mapping[str, EntryT], *keys: Key) -> dict[str, EntryT]:
        result = dict(entries)
        for name, entry in entries.items():
            if not entry.values_from:
                continue
            try:
                values = entities(entry.values_from, entry.type is Kind.TAXONOMY)
                result[name] = entry.model_copy(update={"values": values | entry.values})
            except CasuistError as error:
                location = document.locate(*keys, name, "values_from")
                problems.extend(replace(problem, place=location) for problem in error.problems)
        return result

    tables = {}
    for table_name, table in file.tables.items():
        columns = expand(table.attributes, "tables", table_name, "attributes")
        tables[table_name] = table.model_copy(update={"attributes": columns})
    decisions = {
        n: d.model_copy(update={"parameters": expand(d.parameters, "decisions", n, "parameters")})
        for n, d in expand(file.decisions, "decisions").items()
    }
    attributes = expand(file.attributes, "attributes")
    if problems:
        raise CasuistError(*problems)
    return file.model_copy(
        update={"attributes": attributes, "tables": tables, "decisions": decisions}
    )


def add_relation_tables(vocabulary: Vocabulary, graph: Graph | None) -> Vocabulary:
    """Return `vocabulary` with the graph's relations as reference tables."""
    if graph is None:
        return vocabulary
    tables = build_graph_tables(graph)
    used_names = {*vocabulary.attributes, *vocabulary.results, *vocabulary.tables}
    if clashes := [name for name in tables if name in used_names]:
        message = _("{name} is a name in both the graph and domain.yaml", name=clashes[0])
        raise create_error(message, graph.ontology.document.locate("relations", clashes[0]))
    return replace(vocabulary, references=tables)


def add_graph_facts(rules: RuleSet, vocabulary: Vocabulary, graph: Graph | None) -> RuleSet:
    """Return `rules` with the graph's facts as reference rows."""
    if graph is None:
        return rules
    return replace(rules, references=build_graph_rows(graph, vocabulary.references))


def _get_entity_values(
    graph: Graph | None, names: tuple[str, ...], taxonomy: bool
) -> dict[str, ValueEntry]:
    """Return the entities of the types in `names` as value entries."""
    if graph is None:
        raise create_error(_("values_from needs a graph.yaml beside this file"))
    types = graph.ontology.types
    for name in names:
        if name not in types:
            hint = suggest_name(name, types, types)
            raise create_error(_("there is no type {name}", name=name), hint=hint)
    return {
        v.name: ValueEntry(en=v.label.en, zh=v.label.zh, aliases=v.aliases, parent=v.parent)
        for v in get_entity_values(graph, names, taxonomy=taxonomy)
    }
