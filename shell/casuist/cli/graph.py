"""casuist graph"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import casuist
from casuist.cli.assignments import parse_assignments
from casuist.cli.options import AsJson, DomainName, Encoding, described
from casuist.diagnostics import create_error
from casuist.i18n import _

if TYPE_CHECKING:
    from casuist.graph_review.book import GraphBook

_YES = ("y", "yes", "是")
_ENTITY = _("An entity, by any of its names.")
Entity = Annotated[str, typer.Argument(metavar="ENTITY", help=_ENTITY)]
Relation = Annotated[str | None, typer.Option(metavar="NAME", help=_("Only this relation."))]
MaxCount = Annotated[int, typer.Option(metavar="N", min=1, max=1000, help=_("How many at most."))]
Source = Annotated[str, typer.Option(metavar="TEXT", help=_("Where the facts come from."))]


@described(_("Look up an entity, or show the graph's types and relations."))
def show(
    context: typer.Context,
    name: DomainName,
    entity: Annotated[str | None, typer.Argument(metavar="[ENTITY]", help=_ENTITY)] = None,
    as_json: AsJson = False,
) -> None:
    from casuist.cli.views.graph import print_nodes, print_ontology

    graph = _open_graph(context, name).graph
    if entity is None:
        print_ontology(graph, as_json)
    else:
        nodes = graph.find_nodes(entity) or graph.search(entity) or [graph.node(entity)]
        print_nodes(graph, nodes, as_json)


@described(_("List the facts about an entity."))
def neighbours(
    context: typer.Context,
    name: DomainName,
    entity: Entity,
    relation: Relation = None,
    as_json: AsJson = False,
) -> None:
    from casuist.cli.views.graph import print_edges

    graph = _open_graph(context, name).graph
    print_edges(graph, graph.neighbours(entity, relation), as_json)


@described(_("Show how two entities are connected."))
def paths(
    context: typer.Context,
    name: DomainName,
    start: Entity,
    end: Entity,
    longest: Annotated[
        int, typer.Option(metavar="N", min=1, max=100, help=_("The most facts in a path."))
    ] = 4,
    most: MaxCount = 5,
    as_json: AsJson = False,
) -> None:
    from casuist.cli.views.graph import print_paths

    graph = _open_graph(context, name).graph
    print_paths(graph, graph.paths(start, end, longest, most), as_json)


@described(_("Add a table of facts, or an exported folder, to a graph."))
def import_facts(
    context: typer.Context,
    name: DomainName,
    facts: Annotated[
        Path,
        typer.Argument(metavar="FACTS", help=_("A table of head, relation and tail, or a folder.")),
    ],
    entities: Annotated[
        Path | None, typer.Option(metavar="TABLE", help=_("A table of entities and their types."))
    ] = None,
    source: Source = "",
    encoding: Encoding = None,
) -> None:
    from casuist.cli.printing import print_problems, print_text

    added = casuist.import_facts(
        name, facts, entities, workspace=context.obj, source=source, encoding=encoding
    )
    print_problems(added.notices)
    message = _(
        "New entities: {entities}; new facts: {facts}.", entities=added.entities, facts=added.facts
    )
    print_text(message)
    for path in added.files:
        print_text(f"  {path}")


@described(_("Write the graph for Neo4j's bulk import, as Turtle, or as a table of facts."))
def export_facts(
    context: typer.Context,
    name: DomainName,
    output: Annotated[
        Path,
        typer.Option(
            "-o", "--output", metavar="OUT", help=_("A folder for Neo4j, a .ttl file or a table.")
        ),
    ],
) -> None:
    from casuist.cli.printing import print_text

    book = _open_graph(context, name)
    book.export(output)
    print_text(_("Facts written to {file}: {count}", file=output, count=len(book.graph.edges)))


@described(_("Queue likely facts that the graph lacks, found by TransE."))
def suggest(
    context: typer.Context,
    name: DomainName,
    about: Annotated[str | None, typer.Option(metavar="ENTITY", help=_ENTITY)] = None,
    relation: Relation = None,
    most: MaxCount = 10,
    as_json: AsJson = False,
) -> None:
    from casuist.cli.printing import show_progress
    from casuist.cli.views.graph import print_queued

    book = _open_graph(context, name)
    with show_progress(_("Learning the graph")):
        proposals = book.suggest(most, about=about, relation=relation)
    print_queued(book, proposals, as_json)


@described(_("Queue the facts that the graph's patterns find in documents."))
def read(
    context: typer.Context,
    name: DomainName,
    documents: Annotated[list[Path], typer.Argument(metavar="TEXT_FILE...", help=_("Plain text."))],
    model: Annotated[
        Path | None, typer.Option(metavar="DIR", help=_("A trained tagger, to find new names."))
    ] = None,
    encoding: Encoding = None,
    as_json: AsJson = False,
) -> None:
    from casuist.cli.views.graph import print_queued

    book = _open_graph(context, name)
    print_queued(book, book.read(documents, model=model, encoding=encoding), as_json)


@described(_("Accept or reject proposed facts. In a terminal, it asks about each in turn."))
def review(
    context: typer.Context,
    name: DomainName,
    accept: Annotated[
        list[str] | None, typer.Option(metavar="ID", help=_("Make this proposal a fact."))
    ] = None,
    reject: Annotated[
        list[str] | None, typer.Option(metavar="ID", help=_("Turn it down, or withdraw it."))
    ] = None,
    source: Source = "",
    same_as: Annotated[
        list[str] | None,
        typer.Option(metavar="NEW=ENTITY", help=_("A new name is an alias of this entity.")),
    ] = None,
    reason: Annotated[str, typer.Option(metavar="TEXT", help=_("Kept with the ruling."))] = "",
    everything: Annotated[
        bool, typer.Option("--all", help=_("List the settled proposals as well."))
    ] = False,
    as_json: AsJson = False,
) -> None:
    from casuist.cli.printing import is_interactive
    from casuist.cli.views.graph import print_proposals, print_recorded

    book = _open_graph(context, name)
    if duplicate_ids := set(accept or ()) & set(reject or ()):
        raise create_error(_("{key} is given twice", key=min(duplicate_ids)))
    if accept or reject:
        book.find(*accept or (), *reject or ())  # Validate all ids before any change.
        aliases = parse_assignments(same_as or [])
        accepted = book.accept(*accept or (), source=source, same_as=aliases, reason=reason)
        print_recorded(book, accepted + book.reject(*reject or (), reason=reason), as_json)
    elif is_interactive() and not (as_json or everything) and book.queue():
        _review_interactively(book)
    else:
        print_proposals(book.graph, book.proposals() if everything else book.queue(), as_json)


def _open_graph(context: typer.Context, name: str) -> "GraphBook":
    from casuist.cli.printing import print_problems

    book = casuist.open_graph(name, context.obj)
    print_problems(book.graph.notices)
    return book


def _review_interactively(book: "GraphBook") -> None:
    from casuist.cli.printing import print_problems, print_text, prompt_choice
    from casuist.cli.views.graph import print_proposals

    print_text(_("Rulings are kept in {file}.", file=book.logbook.path), "dim")
    question = _("Is it true? y accepts, n rejects, Enter leaves it, q stops")
    for proposal in book.queue():
        print_proposals(book.graph, [proposal], as_json=False)
        answer = prompt_choice(question, (*_YES, "n", "no", "否", "q"))
        if answer == "q":
            return
        try:
            if answer:
                (book.accept if answer in _YES else book.reject)(proposal.id)
        except casuist.CasuistError as error:
            print_problems(error.problems)
