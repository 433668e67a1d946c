"""The commands `casuist encounter` and `casuist ais`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import casuist
from casuist.frontend import Answers, AsJson, _, create_error, described, parse_assignments

DomainOption = Annotated[
    str,
    typer.Option("--domain", metavar="NAME", help=_("A copy of colreg with your own settings.")),
]
Report = Annotated[
    Path | None, typer.Option(metavar="FILE.html", help=_("Also write it as a page with plots."))
]
Explain = Annotated[
    bool, typer.Option("--explain", help=_("Show every rule's condition, and the nearest cases."))
]


@described(_("Advise on an encounter between ships, under the collision regulations."))
def encounter(
    context: typer.Context,
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help=_("Maritime-schema JSON, or a table of ships."))
    ],
    answers: Answers = None,
    case: Annotated[
        int | None, typer.Option(metavar="N", help=_("Which case of the table."))
    ] = None,
    sail: Annotated[bool, typer.Option("--sail", help=_("Follow the advice to the goal."))] = False,
    search: Annotated[
        Literal["exact", "art1"] | None, typer.Option(help=_("How similar cases are found."))
    ] = None,
    name: DomainOption = "colreg",
    explain: Explain = False,
    report: Report = None,
    as_json: AsJson = False,
) -> None:
    from casuist.plugin_api import BatchEngine
    from casuist.toolkits.navigation import sailing
    from casuist.toolkits.navigation.scenario_files import read_situation
    from casuist.toolkits.navigation.situations import PUBLISHED_SEARCH
    from casuist.toolkits.navigation.terminal_view import TerminalView

    situation = read_situation(file, case)
    domain, conditions = _load_domain(name, context, answers)
    if search:
        domain.set_strategy(PUBLISHED_SEARCH if search == "art1" else None)
    view = TerminalView(domain, report, as_json=as_json, explain=explain)
    view.add_notices(situation.notices)
    situation, passage = replace(situation, conditions=conditions), None
    if sail:
        engine = BatchEngine.from_domain(domain)
        (passage,) = sailing.simulate_passages(engine, [situation.to_query()])
    view.show_situation(situation, passage=passage)


@described(_("List the ships of an AIS log or one ship's encounters, or advise on a moment."))
def ais(
    context: typer.Context,
    file: Annotated[
        Path, typer.Argument(metavar="LOG", help=_("NMEA sentences, or a table of reports."))
    ],
    answers: Answers = None,
    ship: Annotated[
        str | None, typer.Option(metavar="MMSI", help=_("Own ship, by MMSI or by name."))
    ] = None,
    at: Annotated[
        str | None, typer.Option(metavar="TIME", help=_("The moment to advise on, in UTC."))
    ] = None,
    name: DomainOption = "colreg",
    explain: Explain = False,
    report: Report = None,
    as_json: AsJson = False,
) -> None:
    from casuist.plugin_api import BatchEngine
    from casuist.toolkits.navigation.ais_files import open_log
    from casuist.toolkits.navigation.review import TrackReview
    from casuist.toolkits.navigation.terminal_view import TerminalView

    if at is not None and ship is None:
        raise create_error(_("--at needs --ship"))
    domain, conditions = _load_domain(name, context, answers)
    view = TerminalView(domain, report, as_json=as_json, explain=explain)
    with open_log(file) as store:
        view.add_notices(store.metadata.get_notices())
        if ship is None:
            view.show_ships(store)
            return
        mmsi = store.find_ship(ship)
        log = store.load_log(mmsi)
    review = TrackReview(BatchEngine.from_domain(domain), log, mmsi, conditions)
    if at is None:
        encounters = review.find_encounters()
        view.add_notices(review.get_notices())
        view.show_encounters(log.get_name(mmsi), encounters)
    else:
        view.show_moment(review.replay_until(review.parse_time(at)))


def _load_domain(
    name: str, context: typer.Context, answers: list[str] | None
) -> tuple["casuist.Domain", dict[str, Any]]:
    from casuist.toolkits.navigation.situations import parse_conditions

    domain = casuist.load(name, context.obj)
    assignments = parse_assignments(answers or [], domain.vocabulary)
    return domain, parse_conditions(assignments, domain.vocabulary)
