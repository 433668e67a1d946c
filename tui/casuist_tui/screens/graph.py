"""The graph browser: entities on the left, and the selected entity's edges on the right."""

from __future__ import annotations

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, Vertical

import casuist
from casuist import frontend
from casuist_tui.domain_handle import DomainHandle
from casuist_tui.language import _
from casuist_tui.screens.dialogs import TextDialog
from casuist_tui.screens.page import Page, bind_key
from casuist_tui.screens.review import ReviewPage
from casuist_tui.views.advice import render_source
from casuist_tui.views.text import MUTED, join_text, make_list, make_stack, to_text
from casuist_tui.widgets.basics import Finder, Note, set_title
from casuist_tui.widgets.listing import Listing, Row

_MAX_MATCHES = 500


class GraphPage(Page[None]):
    """A graph is immutable, so the visible rows are read from it on the UI thread."""

    AUTO_FOCUS = "Field"
    BINDINGS: ClassVar[list[BindingType]] = [
        bind_key("f2", "paths"),
        bind_key("f3", "review"),
        bind_key("f4", "retrace"),
    ]
    handle: DomainHandle

    def __init__(self, handle: DomainHandle) -> None:
        super().__init__(handle)
        self._summary, self._facts, self._source = Note(), Listing(), Note(id="source")
        self._picker = Finder(
            "entities",
            on_input=self._handle_input,
            on_choice=lambda _row: self._facts.focus(),
            previews=True,
        )
        self._graph: casuist.Graph | None = None
        self._entities: list[casuist.Node] = []
        self._edges: list[casuist.Edge] = []
        self._history: list[str] = []
        """The entities visited, ending with the one shown."""

    def compose_body(self) -> ComposeResult:
        entity = Vertical(self._summary, self._facts, self._source, id="entity", classes="panel")
        yield Horizontal(self._picker.add_class("panel"), entity)

    def get_heading(self) -> str:
        return _("Graph")

    def get_footer(self) -> str:
        nodes = self._graph.nodes if self._graph else {}
        return " > ".join(nodes[name].title for name in self._history[-5:] if name in nodes)

    def get_help(self) -> str:
        return _(
            "Find an entity by any of its names, and press Enter to go to its facts. Enter on a "
            "fact leads on to the entity at its other end."
        )

    def list_actions(self) -> dict[str, str]:
        actions = {"paths": _("Paths to...")} if self._history else {}
        actions["review"] = _("Review queue")
        retrace_action = {"retrace": _("Step back")} if self._history[1:] else {}
        return actions | (retrace_action) | super().list_actions()

    def load_data(self) -> None:
        self._picker.field.placeholder = _("Type to search")
        query = self._picker.field.value.strip()

        def search_nodes() -> tuple[casuist.Graph, list[casuist.Node]]:
            graph = self.handle.get_graph_book().graph
            return graph, list(graph.search(query, _MAX_MATCHES) if query else graph.nodes.values())

        self.run_job(search_nodes, self._show_entities, self._summary.show_error, latest="search")

    def on_listing_highlighted(self, event: Listing.Highlighted) -> None:
        if event.listing is self._facts:
            self._show_source()
        else:
            self._visit_entity([self._entities[event.index].name])

    def on_listing_chosen(self, event: Listing.Chosen) -> None:
        self._visit_entity(
            [*self._history, self._edges[event.index].get_other_end(self._history[-1])]
        )

    def action_retrace(self) -> None:
        self._visit_entity(self._history[:-1])

    def action_review(self) -> None:
        self.open_screen(ReviewPage(self.handle))

    def action_paths(self) -> None:
        if (graph := self._graph) is None:
            return
        start = self._history[-1]

        def on_done(paths: list[list[casuist.Edge]]) -> None:
            items = (make_stack(*(graph.sentence(edge.triple) for edge in path)) for path in paths)
            self.show_dialog(_("Paths to..."), make_list(items) or _("No short path joins them."))

        prompt = _("From {entity} to which entity?", entity=graph.nodes[start].title)
        self.open_screen(
            TextDialog(_("Paths to..."), prompt, lambda end: graph.paths(start, end)), on_done
        )

    def _handle_input(self, _query: str) -> None:
        self._history = []
        self.load_data()

    def _show_entities(self, result: tuple[casuist.Graph, list[casuist.Node]]) -> None:
        graph, nodes = self._graph, self._entities = result
        set_title(self._picker, _("{shown} of {count}", shown=len(nodes), count=len(graph.nodes)))
        types, columns = graph.ontology.types, 2 if self.has_class("wide") else 1
        self._picker.listing.set_lazy_rows(
            len(nodes),
            lambda n: [nodes[n].title, to_text(types[nodes[n].type].title, MUTED)][:columns],
            cursor=self._picker.listing.cursor if self._history else 0,
            empty=_("Nothing matches."),
        )
        history = [name for name in self._history if name in graph.nodes]
        self._visit_entity(history or [node.name for node in nodes[:1]])

    def _visit_entity(self, history: list[str]) -> None:
        def on_done(edges: list[casuist.Edge]) -> None:
            self._history, self._edges = history, edges
            self._show_entity()

        def list_edges() -> list[casuist.Edge]:
            return list(graph.neighbours(history[-1])) if graph and history else []

        graph = self._graph
        self.run_job(list_edges, on_done, self._summary.show_error, latest="entity")

    def _show_entity(self) -> None:
        graph, edges = self._graph, self._edges
        node = graph.nodes[self._history[-1]] if graph and self._history else None
        self._summary.set_content(None)
        if graph and node:
            names = dict.fromkeys(
                name for name in node.spellings[1:] if name not in node.label.spellings
            )
            kind = to_text(graph.ontology.types[node.type].title, "cyan")
            title = join_text(to_text(node.title, "bold"), kind, by="  ")
            self._summary.set_content(make_stack(title, to_text(frontend.listing(names, 6), MUTED)))
        self._facts.set_lazy_rows(len(edges), lambda index: self._format_edge(edges[index]))
        self._show_source()
        self.update_bars()

    def _format_edge(self, edge: casuist.Edge) -> Row:
        if (graph := self._graph) is None:
            return ()
        relation = to_text(graph.ontology.relations[edge.relation].title, "cyan")
        other = graph.nodes[edge.get_other_end(self._history[-1])].title
        return [
            join_text("->" if edge.head == self._history[-1] else "<-", relation, by=" "),
            other,
        ]

    def _show_source(self) -> None:
        if self._graph is None or self._facts.cursor is None:
            self._source.set_content(None)
            return
        edge = self._edges[self._facts.cursor]
        sentence = self._graph.sentence(edge.triple)
        self._source.set_content(make_stack(sentence, render_source(edge.source, edge.unverified)))
