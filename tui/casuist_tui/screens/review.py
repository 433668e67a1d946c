"""The review queue of facts that were extracted from documents or suggested."""

from __future__ import annotations

from collections.abc import Callable, Sized
from pathlib import Path
from typing import ClassVar

from rich.console import RenderableType
from textual.app import ComposeResult
from textual.binding import BindingType

import casuist
from casuist import frontend
from casuist_tui.domain_handle import DomainHandle
from casuist_tui.executor import BackgroundExecutor
from casuist_tui.language import _
from casuist_tui.screens.dialogs import Signature, TextDialog
from casuist_tui.screens.page import Page, bind_key
from casuist_tui.screens.paths import PathDialog
from casuist_tui.views.text import MUTED, make_list, make_stack, to_text
from casuist_tui.widgets.basics import Sheet, set_title
from casuist_tui.widgets.listing import Listing, Row


class ReviewPage(Page[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        bind_key("f2", "accept"),
        bind_key("f3", "reject"),
        bind_key("f4", "alias"),
        bind_key("f5", "read"),
        bind_key("f6", "suggest"),
    ]
    handle: DomainHandle

    def __init__(self, handle: DomainHandle) -> None:
        super().__init__(handle)
        self._queue, self._evidence = Listing(previews=True), Sheet(id="evidence")
        # Extraction and suggestion are slow, so they use their own thread and graph instance.
        self._executor = BackgroundExecutor()
        self._is_searching = False
        self._graph: casuist.Graph | None = None
        self._proposals: list[frontend.Proposal] = []

    def compose_body(self) -> ComposeResult:
        yield self._queue.add_class("panel")
        yield self._evidence.add_class("panel")

    def get_heading(self) -> str:
        return _("Review queue")

    def get_help(self) -> str:
        return _(
            "Nothing here is a fact until you accept it. Those that wait come first; below them "
            "are earlier rulings, which you can reverse."
        )

    def list_actions(self) -> dict[str, str]:
        actions = {}
        if proposal := self._proposal:
            actions = {
                "accept": _("Accept") if proposal.state != "accepted" else "",
                "reject": _("Reject") if proposal.state != "rejected" else "",
                "alias": _("Known name") if proposal.is_open and self._find_new(proposal) else "",
            }
        if not self._is_searching:
            actions |= {"read": _("Read a document"), "suggest": _("Suggest links")}
        return actions | super().list_actions()

    @property
    def _proposal(self) -> frontend.Proposal | None:
        return None if self._queue.cursor is None else self._proposals[self._queue.cursor]

    def load_data(self) -> None:
        def fetch_proposals() -> tuple[casuist.Graph, list[frontend.Proposal]]:
            book = self.handle.get_graph_book()
            return book.graph, [*book.queue(), *(p for p in book.proposals() if not p.is_open)]

        def on_done(result: tuple[casuist.Graph, list[frontend.Proposal]]) -> None:
            self._graph, self._proposals = result
            waiting = sum(item.is_open for item in self._proposals)
            set_title(self._queue, _("Waiting: {count}", count=waiting))
            empty = _("Nothing waits. Read a document, or ask for suggestions.")
            cursor = self._queue.cursor or 0
            self._queue.set_lazy_rows(
                len(self._proposals), self._format_row, cursor=cursor, empty=empty
            )
            self.on_listing_highlighted()

        self.run_job(fetch_proposals, on_done, self._evidence.show_error, latest="queue")

    def on_listing_highlighted(self) -> None:
        set_title(self._evidence, _("Evidence"))
        self._evidence.set_content(
            self._render_evidence(self._proposal) if self._proposal else None
        )
        self.update_bars()

    def action_accept(self, same_as: dict[str, str] | None = None) -> None:
        if (proposal := self._proposal) is None:
            return

        def accept_proposal(author: str, comment: str, _anyway: bool) -> object:
            # A quotation is its own source. A suggestion has none until the expert names one.
            fields = {"reason": comment} if proposal.quotations else {"source": comment}
            book = self.handle.get_graph_book()
            book.accept(proposal.id, same_as=same_as, author=author, **fields)
            self.handle.reload_domain()  # A new entity is a new choice in the questions.
            return proposal

        label = "" if proposal.quotations else _("Source (without one, it is marked unverified)")
        self._confirm_review(_("Accept"), proposal, accept_proposal, label)

    def action_reject(self) -> None:
        if proposal := self._proposal:

            def reject_proposal(author: str, reason: str, _anyway: bool) -> object:
                return self.handle.get_graph_book().reject(
                    proposal.id, reason=reason, author=author
                )

            self._confirm_review(_("Reject"), proposal, reject_proposal)

    def action_alias(self, aliases: dict[str, str] | None = None, index: int = 0) -> None:
        """Ask whether each new name is an alias of an existing entity, then accept."""
        if (proposal := self._proposal) is None or (graph := self._graph) is None:
            return
        if not (names := self._find_new(proposal)[index:]):
            self.action_accept(aliases)
            return

        def resolve_alias(other: str) -> dict[str, str]:
            return (aliases or {}) | ({names[0]: graph.node(other).name} if other else {})

        question = _("Which entity is {name} another name for?", name=names[0])
        prompt = TextDialog(
            _("Known name"), question, resolve_alias, _("Enter alone: it is a new entity.")
        )
        self.open_screen(prompt, lambda more: self.action_alias(more, index + 1))

    def action_read(self) -> None:
        def on_path(path: Path) -> None:
            self._find_proposals(lambda book: book.read([path]))

        self.open_screen(
            PathDialog(_("Read a document"), _("A text file to find facts in.")), on_path
        )

    def action_suggest(self) -> None:
        self._find_proposals(lambda book: book.suggest())

    def _find_proposals(self, job: Callable[[frontend.GraphBook], Sized]) -> None:
        def on_done(count: int) -> None:
            self._is_searching = False
            self.set_status(_("New in the queue: {count}", count=count))
            self.load_data()

        def on_error(error: casuist.CasuistError) -> None:
            self._is_searching = False
            self.set_status()
            self.show_error(error)

        handle, self._is_searching = self.handle, True
        self.set_status(_("Looking for facts..."))
        self._executor.submit_job(
            self,
            lambda: len(job(casuist.open_graph(handle.name, handle.workspace))),
            on_done,
            on_error,
        )

    def _confirm_review(
        self,
        title: str,
        proposal: frontend.Proposal,
        change: Callable[[str, str, bool], object],
        label: str = "",
    ) -> None:
        description = to_text(self._format_triple(proposal), "bold")
        self.open_screen(Signature(title, description, change, needs_reason=False, label=label))

    def _find_new(self, proposal: frontend.Proposal) -> list[str]:
        return [name for name in proposal.new if self._graph and not self._graph.find_nodes(name)]

    def _format_triple(self, proposal: frontend.Proposal) -> str:
        return self._graph.sentence(proposal.triple) if self._graph else ""

    def _format_row(self, index: int) -> Row:
        proposal = self._proposals[index]
        origin = _("read") if proposal.quotations else _("suggested")
        state = to_text(proposal.state_word, "yellow" if proposal.is_open else MUTED)
        return [state, to_text(origin, MUTED), self._format_triple(proposal)]

    def _render_evidence(self, proposal: frontend.Proposal) -> RenderableType:
        quotations = make_list(
            make_stack(item.text, to_text(f"{item.document}:{item.line}", MUTED))
            for item in proposal.quotations
        )
        notes = [_("{name} is new to the graph.", name=name) for name in self._find_new(proposal)]
        if proposal.score is not None:
            message = _(
                "Suggested from the shape of the graph, with a fit of {score}. That is no proof.",
                score=f"{proposal.score:.2f}",
            )
            notes.append(message)
        sentence = to_text(self._format_triple(proposal), "bold")
        return make_stack(sentence, *(to_text(item, "yellow") for item in notes), quotations)
