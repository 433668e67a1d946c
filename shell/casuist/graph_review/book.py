"""Reviewing a domain's graph facts. Every proposal and review is an event in the logbook."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from casuist.diagnostics import CasuistError, Place, create_error
from casuist.graph.exporting import write_neo4j, write_turtle
from casuist.graph.importing import GraphImport, import_graph
from casuist.graph.network import Graph, Triple
from casuist.graph.ontology import FILE_NAME
from casuist.graph.sheets import to_fact_frame
from casuist.graph.suggesting import suggest_facts
from casuist.i18n import _
from casuist.identifiers import listing, suggest_name
from casuist.knowledge_base.graph_entries import (
    FACT,
    Proposal,
    add_accepted_facts,
    load_proposals,
    resolve_triple,
)
from casuist.knowledge_base.graph_loading import load_graph
from casuist.knowledge_base.store import KnowledgeStore
from casuist.logbook.events import PendingEvent
from casuist.logbook.store import Logbook
from casuist.storage.files import check_not_input
from casuist.tables.writing import write_table
from casuist.workspace.directories import DomainFolders, WorkspaceRoot

PathLike = str | os.PathLike[str]

_MAX_QUOTATIONS = 20
_MAX_CITATIONS = 3


class GraphBook:
    """`domain.graph_book`. When `accept` returns, the fact is in `graph` and used in advice."""

    def __init__(
        self,
        name: str,
        graph: Graph,
        logbook: Logbook,
        on_change: Callable[[Graph], None] = lambda _graph: None,
    ) -> None:
        self.name, self.logbook, self._on_change = name, logbook, on_change
        self.graph = graph
        """The facts in the files and the accepted ones, without pending proposals."""

    @classmethod
    def from_store(cls, store: KnowledgeStore) -> "GraphBook | None":
        graph = store.knowledge.graph
        return None if graph is None else cls(store.name, graph, store.logbook, store.update_graph)

    def refresh(self) -> None:
        """Apply the reviews recorded since the last call, by this process or another."""
        graph = add_accepted_facts(self.graph, self.proposals(), Place(self.logbook.path))
        if graph.additions != self.graph.additions:
            self.graph = graph
            self._on_change(graph)

    def proposals(self) -> list[Proposal]:
        """Return all proposals, sorted by quotation count and then by score, highest first."""
        existing = load_proposals(self.logbook, self.name).values()
        return sorted(existing, key=lambda p: (-len(p.quotations), -(p.score or 0), p.triple))

    def queue(self) -> list[Proposal]:
        """Return the proposals that await review."""
        return [proposal for proposal in self.proposals() if proposal.is_open]

    def find(self, *ids: str) -> list[Proposal]:
        """Return the proposals with `ids`. An unknown id is an error."""
        existing = load_proposals(self.logbook, self.name)
        if missing := [key for key in ids if key not in existing]:
            hint = _("list them with: casuist graph review {name}", name=self.name)
            raise create_error(_("there is no proposal {id}", id=listing(missing)), hint=hint)
        return [existing[key] for key in dict.fromkeys(ids)]

    def read(
        self,
        documents: Iterable[PathLike],
        *,
        model: PathLike | None = None,
        encoding: str | None = None,
        author: str | None = None,
    ) -> list[Proposal]:
        """Queue the facts extracted from `documents`, and return those new or newly quoted.

        A trained `model` may add entities that the graph lacks.
        """
        from casuist.extraction.storage import load_tagger
        from casuist.graph_review.documents import extract_proposals

        self.refresh()
        tagger = None if model is None else load_tagger(Path(model))
        return self._queue_proposals(
            extract_proposals(self.graph, map(Path, documents), tagger, encoding), author
        )

    def suggest(
        self,
        most: int = 10,
        *,
        about: str | None = None,
        relation: str | None = None,
        author: str | None = None,
    ) -> list[Proposal]:
        """Queue up to `most` new links with the highest TransE scores."""
        from threadpoolctl import threadpool_limits

        self.refresh()
        existing = set(self._index_by_triple())
        with threadpool_limits(1):  # So that the number of threads cannot change the result.
            best = suggest_facts(
                self.graph, most, about=about, relation=relation, excluded=existing
            )
        return self._queue_proposals(
            [Proposal(t, score=round(min(score, 1), 2)) for score, t in best], author
        )

    def accept(
        self,
        *ids: str,
        source: str = "",
        same_as: Mapping[str, str] | None = None,
        reason: str = "",
        author: str | None = None,
    ) -> list[Proposal]:
        """Accept the proposals `ids`.

        One with neither a quotation nor a `source` is unverified. `same_as` maps new names to the
        existing entities of which they are aliases.
        """
        self.refresh()
        selected = self.find(*ids)
        aliases = {name: self.graph.node(other).name for name, other in (same_as or {}).items()}
        names = (name for proposal in selected for name in proposal.new)
        new = [name for name in names if not self.graph.find_nodes(name)]
        if old := [name for name in aliases if name not in new]:
            message = _("{name} is not a new name in these proposals", name=old[0])
            raise create_error(message, hint=suggest_name(old[0], new, new))
        events = []
        for proposal in selected:
            links = {name: aliases[name] for name in proposal.new if name in aliases}
            resolve_triple(self.graph, proposal, links)
            cited = (f"{q.document}:{q.line}" for q in proposal.quotations)
            citation = source.strip() or listing(dict.fromkeys(cited), _MAX_CITATIONS)
            body = {"source": citation or "TransE", "unverified": not citation, "same_as": links}
            events.append(self._create_event(proposal, "accepted", body, author, reason))
        return self._record_events(events)

    def reject(self, *ids: str, reason: str = "", author: str | None = None) -> list[Proposal]:
        """Reject the proposals `ids` so that they are not proposed again, even accepted ones."""
        selected = self.find(*ids)
        return self._record_events(
            [self._create_event(p, "rejected", {}, author, reason) for p in selected]
        )

    def export(self, path: PathLike) -> None:
        """Write Turtle for `.ttl`, a table for a table extension, else a Neo4j directory."""
        target = Path(path)
        check_not_input(target, *self.graph.ontology.document.path.parent.iterdir())
        if target.suffix.lower() == ".ttl":
            write_turtle(self.graph, target, self.name)
        elif target.suffix and not target.is_dir():
            write_table(to_fact_frame(self.graph.edges), target)
        else:
            write_neo4j(self.graph, target)

    def _index_by_triple(self) -> dict[Triple, Proposal]:
        """Return the proposals by current triple, since a new name may have become an alias."""
        existing, all_proposals = {}, self.proposals()
        for proposal in all_proposals:
            head, tail = (self.graph.find_nodes(end) for end in proposal.triple[::2])
            if len(head) == len(tail) == 1:
                existing[head[0].name, proposal.triple[1], tail[0].name] = proposal
        return existing | {proposal.triple: proposal for proposal in all_proposals}

    def _queue_proposals(
        self, candidates: Iterable[Proposal], author: str | None
    ) -> list[Proposal]:
        existing, events = self._index_by_triple(), []
        for proposal in candidates:
            stored = existing.get(proposal.triple, replace(proposal, quotations=()))
            new_quotes = [q for q in proposal.quotations if q not in stored.quotations]
            new_quotes = new_quotes[: max(_MAX_QUOTATIONS - len(stored.quotations), 0)]
            has_update = bool(new_quotes) or not stored.events
            if (
                has_update
                and stored.state == "waiting"
                and proposal.triple not in self.graph.triples
            ):
                body = {"quotations": new_quotes, "score": proposal.score, "new": proposal.new}
                events.append(self._create_event(stored, "waiting", body, author))
        return self._record_events(events)

    def _create_event(
        self,
        proposal: Proposal,
        state: str,
        body: Mapping[str, Any],
        author: str | None,
        reason: str = "",
    ) -> PendingEvent:
        full_body = {"triple": proposal.triple, "state": state, "same_as": {}, **body}
        parents = [event.id for event in proposal.events]
        return PendingEvent(self.name, FACT, proposal.id, full_body, parents, author, reason)

    def _record_events(self, events: list[PendingEvent]) -> list[Proposal]:
        self.logbook.record(events)
        self.refresh()
        return self.find(*(draft.subject for draft in events))


def open_graph(name: str, workspace: PathLike | WorkspaceRoot | None = None) -> GraphBook:
    """Open a domain's graph without loading its rules, cases or domain.yaml."""
    resolved = WorkspaceRoot.find(workspace)
    directories = _find_directories(resolved, name)
    if (graph := load_graph(directories, resolved.logbook)) is None:
        resolved.find_domain(name)  # Raises if the domain name is unknown.
        hint = _("start one with: casuist graph import {name} TABLE", name=name)
        raise create_error(
            _("{name} has no graph.yaml", name=name), Place(directories.knowledge), hint
        )
    return GraphBook(directories.name, graph, resolved.logbook)


def import_facts(
    name: str,
    facts: PathLike,
    entities: PathLike | None = None,
    *,
    workspace: PathLike | WorkspaceRoot | None = None,
    source: str = "",
    encoding: str | None = None,
) -> GraphImport:
    """Add a table of facts, or an exported directory, to a domain's graph files."""
    directories = _find_directories(WorkspaceRoot.find(workspace), name)
    directories.require_editable()
    nodes = None if entities is None else Path(entities)
    return import_graph(directories.knowledge, Path(facts), nodes, source=source, encoding=encoding)


def _find_directories(workspace: WorkspaceRoot, name: str) -> DomainFolders:
    local = DomainFolders(workspace.root, name)
    try:
        return local if (local.knowledge / FILE_NAME).exists() else workspace.find_domain(name)
    except CasuistError:
        return local
