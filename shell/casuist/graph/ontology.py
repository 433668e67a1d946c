"""graph.yaml: the types of entity, and the relations that may hold between them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from casuist.diagnostics import CasuistError, Problem
from casuist.graph.transe import TransE
from casuist.i18n import _
from casuist.identifiers import NameIndex, suggest_name
from casuist.storage.caching import cached_property
from casuist.storage.documents import Document, Key, LabelEntry, Schema, Texts, require_format
from casuist.vocabulary.attributes import Term, index_terms

FILE_NAME = "graph.yaml"
FORMAT = 1
SOURCE, UNVERIFIED = "source", "unverified"
"""The columns that every relation has beside its two ends."""
ENTITIES = "entities"
"""The table by which rules range over the entities."""


class _TermEntry(Schema):
    en: str = ""
    zh: str = ""
    aliases: Texts = ()


class _TypeEntry(_TermEntry):
    parent: str | None = None


class _RelationEntry(_TermEntry):
    heads: Texts = Field(alias="from", min_length=1)
    tails: Texts = Field(alias="to", min_length=1)
    ends: tuple[str, str] | None = None
    patterns: Texts = ()


def _expand_type_list(content: Any) -> Any:
    if isinstance(content, list) and all(isinstance(name, str) for name in content):
        return {name: {} for name in content}
    return {k: v or {} for k, v in content.items()} if isinstance(content, dict) else content


class _GraphFile(Schema):
    format: Annotated[int, require_format(FORMAT)] = FORMAT
    types: Annotated[dict[str, _TypeEntry], BeforeValidator(_expand_type_list)]
    relations: dict[str, _RelationEntry] = Field(default_factory=dict)
    transe: TransE = Field(default_factory=TransE)


@dataclass(frozen=True, kw_only=True)
class NodeType(Term):
    parent: str | None = None


@dataclass(frozen=True, kw_only=True)
class Relation(Term):
    heads: tuple[str, ...]
    """The domain: the allowed types of the head, including their subtypes."""
    tails: tuple[str, ...]
    """The range: the allowed types of the tail."""
    ends: tuple[str, str]
    """The names of the head and the tail in rules and patterns."""
    patterns: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Ontology:
    types: Mapping[str, NodeType]
    relations: Mapping[str, Relation]
    transe: TransE
    document: Document

    @cached_property
    def type_names(self) -> NameIndex[NodeType]:
        return index_terms(self.types)

    @cached_property
    def relation_names(self) -> NameIndex[Relation]:
        return index_terms(self.relations)

    @cached_property
    def lineages(self) -> dict[str, list[str]]:
        """Each type followed by its ancestors, nearest first."""
        lineages = {name: [name] for name in self.types}
        for path in lineages.values():
            while (parent := self.types[path[-1]].parent) in self.types and parent not in path:
                path.append(str(parent))
        return lineages

    def get_subtypes(self, supertypes: Iterable[str]) -> frozenset[str]:
        roots = set(supertypes)
        return frozenset(name for name, path in self.lineages.items() if roots.intersection(path))

    @cached_property
    def allowed_types(self) -> dict[str, tuple[frozenset[str], frozenset[str]]]:
        """For each relation, the allowed types of its head and of its tail."""
        return {
            n: (self.get_subtypes(r.heads), self.get_subtypes(r.tails))
            for n, r in self.relations.items()
        }


def read_ontology(document: Document) -> Ontology:
    file = document.validate(_GraphFile)
    types = {
        n: NodeType(**_get_fields(n, entry), parent=entry.parent) for n, entry in file.types.items()
    }
    relations = {}
    for name, entry in file.relations.items():
        fields, ends = _get_fields(name, entry), entry.ends or _get_default_ends(entry)
        relations[name] = Relation(
            **fields, heads=entry.heads, tails=entry.tails, ends=ends, patterns=entry.patterns
        )
    ontology = Ontology(types, relations, file.transe, document)
    if errors := [
        Problem(m, document.locate(*keys), hint) for keys, m, hint in _find_errors(ontology)
    ]:
        raise CasuistError(*errors)
    return ontology


def _get_fields(name: str, entry: _TermEntry) -> dict[str, Any]:
    return {
        "name": name,
        "label": LabelEntry(en=entry.en, zh=entry.zh).label,
        "aliases": entry.aliases,
    }


def _get_default_ends(entry: _RelationEntry) -> tuple[str, str]:
    names = (*entry.heads, *entry.tails)
    are_usable = len(names) == len(set(names) - {SOURCE, UNVERIFIED}) == 2
    return (names[0], names[1]) if are_usable else ("head", "tail")


def _find_errors(ontology: Ontology) -> Iterator[tuple[tuple[Key, ...], str, str]]:
    types = ontology.types
    used: list[tuple[tuple[Key, ...], str]] = []
    for name, item in types.items():
        used += [(("types", name, "parent"), item.parent)] if item.parent else []
        if types[ontology.lineages[name][-1]].parent == name:
            yield ("types", name, "parent"), _("{name} is its own ancestor", name=name), ""
    for name, relation in ontology.relations.items():
        for key, names in (("from", relation.heads), ("to", relation.tails)):
            used += [(("relations", name, key, n), item) for n, item in enumerate(names)]
        if len({*relation.ends, SOURCE, UNVERIFIED}) < 4:
            message = _("the two ends need different names, other than source and unverified")
            yield ("relations", name, "ends"), message, ""
        if name == ENTITIES:
            yield ("relations", name), _("{name} cannot be used here", name=name), ""
    for keys, name in used:
        if name not in types:
            yield keys, _("there is no type {name}", name=name), suggest_name(name, types, types)
    for part, terms in (("types", types.values()), ("relations", ontology.relations.values())):
        owners: dict[str, str] = {}
        for term in terms:
            for spelling in term.spellings:
                if (owner := owners.setdefault(spelling, term.name)) != term.name:
                    message = _("{word} already stands for {name}", word=spelling, name=owner)
                    yield (part, term.name), message, ""
