"""Inferring a type hierarchy from Neo4j's labels, which are an unordered set for each node."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from casuist.diagnostics import Problem
from casuist.graph.sheets import SEPARATOR, Sheet
from casuist.i18n import _
from casuist.identifiers import fold, listing

TypeDefinitions = dict[str, dict[str, Any]]


class _Hierarchy:
    """A label is a subtype of another only if its rows are a proper subset of the other's.

    Labels with the same rows are one type, named by the first in alphabetical order.
    """

    def __init__(self, label_sets: Iterable[frozenset[str]]) -> None:
        extents: dict[str, set[frozenset[str]]] = defaultdict(set)
        for labels in label_sets:
            for label in labels:
                extents[label].add(labels)
        self._extents: dict[str, set[frozenset[str]]] = {}
        self._lineages: dict[str, list[str]] = {}
        self.types: TypeDefinitions = {}
        for label in sorted(extents, key=lambda label: (-len(extents[label]), label)):
            supertypes = [name for name in self.types if extents[label] <= extents[name]]
            if synonyms := [name for name in supertypes if extents[name] == extents[label]]:
                self.types[synonyms[0]].setdefault("aliases", []).append(label)
                continue
            self._extents[label] = extents[label]
            self._add_type(label, self._find_minimal(supertypes))

    def resolve_type(self, labels: frozenset[str]) -> tuple[str, bool]:
        """Return the type for `labels`, and whether its lineage is exactly those labels."""
        minimal = self._find_minimal(sorted(labels & self._extents.keys()))
        name = "_".join(minimal)
        if len(minimal) > 1:
            while name in self.types:
                name += "_"
            self._add_type(name, minimal)
        return name, set(self._lineages[name]) == labels

    def _find_minimal(self, names: list[str]) -> list[str]:
        return [a for a in names if not any(self._extents[b] < self._extents[a] for b in names)]

    def _add_type(self, name: str, supertypes: list[str]) -> None:
        """A type has one parent, which is the lowest common ancestor of `supertypes`."""
        lineages = [self._lineages[supertype] for supertype in supertypes] or [[]]
        ancestors = [a for a in lineages[0] if all(a in lineage for lineage in lineages)]
        self._lineages[name] = [name, *ancestors]
        self.types[name] = {"parent": ancestors[0]} if ancestors else {}


def map_spellings(names: Iterable[str]) -> dict[str, str]:
    """Map each of `names` to the most frequent spelling that differs only in case or width."""
    counts = Counter(names)
    preferred = {fold(name): name for name in sorted(counts, key=lambda name: (counts[name], name))}
    return {name: preferred[fold(name)] for name in counts}


def infer_types(sheets: Sequence[Sheet]) -> tuple[TypeDefinitions, list[Sheet]]:
    """Return the `types` of graph.yaml, and the entity `sheets` with one type in each row."""
    labels_by_cell = {row[1]: SEPARATOR.split(row[1]) for sheet in sheets for row in sheet.rows}
    spellings = map_spellings(label for labels in labels_by_cell.values() for label in labels)
    label_sets = {
        cell: frozenset(spellings[label] for label in labels if label)
        for cell, labels in labels_by_cell.items()
    }
    distinct_sets = sorted(set(filter(None, label_sets.values())), key=sorted)
    hierarchy = _Hierarchy(distinct_sets)
    resolved = {labels: hierarchy.resolve_type(labels) for labels in distinct_sets}
    reported, typed_sheets = set(), []
    for sheet in sheets:
        rows, notices = [], list(sheet.notices)
        for index, row in enumerate(sheet.rows):
            labels = label_sets[row[1]]
            type_name, is_exact = resolved.get(labels, ("", True))
            rows.append((row[0], type_name, *row[2:]))
            if not is_exact and labels not in reported:
                reported.add(labels)
                message = _(
                    "the labels {labels} form no hierarchy, so their entities have the type {type}",
                    labels=listing(sorted(labels)),
                    type=type_name,
                )
                hint = _("to change that, edit graph.yaml and the imported table of entities")
                notices.append(Problem(message, sheet.locate_row(index), hint, "warning"))
        typed_sheets.append(replace(sheet, rows=rows, notices=notices))
    return dict(sorted(hierarchy.types.items())), typed_sheets
