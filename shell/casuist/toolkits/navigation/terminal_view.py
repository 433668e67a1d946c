"""Encounters and AIS logs as tables, which the terminal and the report both show."""

import shutil
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from casuist import Advice, Domain, Problem
from casuist.frontend import (
    Alert,
    Figure,
    Section,
    _,
    check_report_path,
    figures,
    format_value,
    join_words,
    print_advice,
    print_alerts,
    print_json,
    print_problems,
    print_section,
    print_text,
    render_page,
    write_atomically,
)
from casuist.toolkits.navigation.ais_log import Moment, Station, format_time
from casuist.toolkits.navigation.plot import plot_passage
from casuist.toolkits.navigation.review import Encounter
from casuist.toolkits.navigation.sailing import Passage
from casuist.toolkits.navigation.situations import Situation, serialize_targets
from casuist.toolkits.navigation.stations import StationType
from casuist.toolkits.navigation.traffic import SHIPS

if TYPE_CHECKING:
    from casuist.toolkits.navigation.ais_files import ReportStore

_TEMPLATE = Path(__file__).with_name("encounter.html")
_PLOT_LINES = 27
_MAX_LISTED = 9


@dataclass(frozen=True)
class TerminalView:
    """Prints results as text or JSON, and writes them to `report` if it is set."""

    domain: Domain
    report: Path | None
    as_json: bool
    explain: bool
    _notices: list[Problem] = field(default_factory=list, init=False)

    def __post_init__(self) -> None:
        if self.report:
            check_report_path(self.report)

    def show_situation(
        self,
        situation: Situation,
        *,
        passage: Passage | None = None,
        stations: Sequence[Station] | None = None,
        **extra_content: Any,
    ) -> None:
        answers = situation.to_validated_query(self.domain.vocabulary)
        advice = self.domain.ask(answers)
        content = {"title": situation.title, "targets": serialize_targets(advice), **extra_content}
        content |= advice.as_json()
        advice_section, passage_sections = self._create_advice_section(advice), []
        ships = self._create_ship_section(advice)
        plots = figures(self.domain, answers, advice)
        station_sections = [_create_station_section(stations)] if stations else []
        if stations is not None:
            content["stations"] = [_serialize_station(station) for station in stations]
        if passage:
            content |= _serialize_passage(passage, situation, content["targets"])
            passage_sections = self._create_passage_sections(passage, situation)
            plots.append(plot_passage(answers, advice, passage))
        reason_sections, alerts = _create_reason_sections(advice), advice.explanation.alerts
        self._save_report(
            situation.title,
            [advice_section, ships, *station_sections, *passage_sections, *reason_sections],
            plots,
            alerts,
        )
        if self.as_json:
            self._print_json(content | {"notice": self.domain.notice})
            return
        print_text(situation.title, "bold")
        for section in (ships, *station_sections):
            print_section(section)
        if plots:
            print_text(f"\n{plots[-1].title}", "bold")
            print_text(plots[-1].text(shutil.get_terminal_size().columns - 1, _PLOT_LINES))
        if self.explain:
            print_text()
            print_advice(advice)
        else:
            print_section(reason_sections[0])
            print_section(advice_section)
            print_alerts(alerts)
        for section in passage_sections:
            print_section(section)
        print_text(f"\n{self.domain.notice}", "dim")

    def add_notices(self, notices: Sequence[Problem]) -> None:
        """Print `notices`, and keep them for the JSON output and the report."""
        print_problems(notices)
        self._notices.extend(notices)

    def show_moment(self, moment: Moment) -> None:
        self.add_notices(moment.situation.notices)
        self.show_situation(moment.situation, stations=moment.stations, left_out=moment.unplotted)

    def show_ships(self, store: "ReportStore") -> None:
        content: dict[str, list[dict[str, Any]]] = {"ships": [], "stations": []}
        rows = []
        for mmsi, (report_count, first, last, station_type) in store.stations.items():
            entry = {"mmsi": mmsi, "name": store.metadata.names.get(mmsi), "reports": report_count}
            entry |= {"first": format_time(first), "last": format_time(last)}
            rows.append([*(str(cell or "") for cell in entry.values()), station_type.label])
            if station_type is StationType.VESSEL:
                content["ships"].append(entry)
            else:
                content["stations"].append(entry | {"type": station_type.name.lower()})
        header = ["MMSI", _("Ship"), _("Reports"), _("First"), _("Last"), _("Station type")]
        self._show_section(store.metadata.path.name, Section(_("Ships"), header, rows), content)

    def show_encounters(self, name: str, encounters: Sequence[Encounter]) -> None:
        header = [_("Ship"), _("Encounter"), _("Own role"), _("Began"), _("Ended")]
        rows = []
        for encounter in encounters:
            kind = self._format_ship_value("encounter", encounter.encounter)
            role = self._format_ship_value("role", encounter.role)
            period = format_time(encounter.start), _format_clock(encounter.end)
            dangers = "\n".join("-".join(map(_format_clock, span)) for span in encounter.dangers)
            closest = f"{encounter.closest:.2f} ({_format_clock(encounter.closest_at)})"
            rows.append([encounter.name, kind, role, *period, dangers, closest])
        title = _("Encounters: {count}", count=len(encounters))
        section = Section(title, [*header, _("Danger"), _("Closest, NM")], rows)
        self._show_section(name, section, {"encounters": [*map(Encounter.as_json, encounters)]})

    def _show_section(self, title: str, section: Section, content: dict[str, Any]) -> None:
        self._save_report(title, [section])
        if self.as_json:
            self._print_json(content)
        else:
            print_text(title, "bold")
            print_section(section)

    def _print_json(self, content: dict[str, Any]) -> None:
        print_json(content | {"diagnostics": [str(notice) for notice in self._notices]})

    def _save_report(
        self,
        title: str,
        sections: Sequence[Section],
        plots: Sequence[Figure] = (),
        alerts: Sequence[Alert] = (),
    ) -> None:
        if self.report:
            if rows := [[notice.severity_label, str(notice)] for notice in self._notices]:
                sections = [sections[0], Section(_("Input diagnostics"), (), rows), *sections[1:]]
            content = {"sections": sections, "figures": plots, "alerts": alerts}
            page = render_page(_TEMPLATE, title=title, notice=self.domain.notice, **content)
            with write_atomically(self.report) as temporary_path:
                temporary_path.write_text(page, encoding="utf-8")

    def _format_ship_value(self, column: str, value: str | None) -> str:
        return format_value(self.domain.vocabulary.tables[SHIPS].attributes[column], value)

    def _create_advice_section(self, advice: Advice) -> Section:
        rows = [
            [decision.outcome.title, f"{_format_outcome(decision)} [{decision.status.word}]"]
            for decision in advice.all_decisions
            if decision.decision != "no_signal"
        ]
        if advice.precedent:
            similarity = f"{advice.similarity:.2f}"
            text = _(
                "{case}, similarity {similarity}", case=advice.precedent, similarity=similarity
            )
            rows.insert(1, [_("Precedent"), text])
        if advice.values["must_act"] is not False:
            rows += [[_("Remark"), note] for note in advice.explanation.notes]
        needs = {need.title: None for a in advice.all_decisions for need in a.explanation.needs}
        rows.append([_("Still needed"), join_words(needs)])
        rows.append([_("Caveats"), join_words(advice.caveats)])
        return Section(_("Advice"), (), [row for row in rows if row[1]])

    def _create_ship_section(self, advice: Advice) -> Section:
        ships = list(enumerate(advice.values[SHIPS], 1))
        shown_ships = [
            e for e in ships if len(ships) <= _MAX_LISTED or e[1]["encounter"] != "no_encounter"
        ]
        header = [_("Ship"), _("Encounter"), _("Own role"), _("Range"), _("On bow"), _("Aspect")]
        formats = {
            "range": ".2f",
            "on_bow": "+.0f",
            "aspect": "+.0f",
            "dcpa": "+.2f",
            "tcpa": ".1f",
        }
        rows = []
        for number, ship in shown_ships:
            labels = [self._format_ship_value(name, ship[name]) for name in ("encounter", "role")]
            figures = [_format_number(ship[name], spec) for name, spec in formats.items()]
            bow_crossing = _format_number(ship["bow_crossing"], "+.2f")
            rows.append([f"{number}. {ship['name']}", *labels, *figures, bow_crossing])
        title = _(
            "Other ships, {shown} of {count} (NM, degrees, minutes)",
            shown=len(rows),
            count=len(ships),
        )
        return Section(title, [*header, "DCPA", "TCPA", "BCR"], rows)

    def _create_passage_sections(self, passage: Passage, situation: Situation) -> list[Section]:
        outcome = self.domain.vocabulary.results["manoeuvre"]
        bases = {"search": _("search"), "last resort": _("last resort"), "rule": _("a rule")}
        orders = []
        for order in passage.orders:
            manoeuvre = format_value(outcome, order.manoeuvre)
            basis = order.precedent or bases[order.basis]
            course, speed = f"{round(order.course) % 360:03}°", f"{order.speed:.1f} kn"
            orders.append([f"{order.minutes:.1f}", manoeuvre, basis, course, speed])
        ending = _("Arrived after") if passage.arrived else _("Goal not reached after")
        results = [
            [ending, f"{passage.minutes[-1]:.0f} min"],
            [_("Extra distance"), f"{passage.extra_distance:.1%}"],
        ]
        for ship, min_range, minute in zip(situation.others, *passage.find_closest(), strict=True):
            approach = f"{min_range:.2f} NM ({minute:.0f} min)"
            results.append([_("Closest to {name}", name=ship.name), approach])
        header = [_("Minute"), outcome.title, _("Settled by"), _("Course"), _("Speed")]
        return [Section(_("Orders"), header, orders), Section(_("Passage"), (), results)]


def _create_station_section(stations: Sequence[Station]) -> Section:
    rows = [
        [name, station_type.label, f"{range_nm:.2f} NM", f"{round(bearing_deg) % 360:03}°"]
        for _mmsi, name, station_type, range_nm, bearing_deg in stations
    ]
    header = ["", _("Station type"), _("Range"), _("True bearing")]
    return Section(_("Stations that are not vessels"), header, rows)


def _serialize_station(station: Station) -> dict[str, Any]:
    return {
        "mmsi": station.mmsi,
        "name": station.name,
        "type": station.station_type.name.lower(),
        "range_nm": round(station.range_nm, 4),
        "bearing_deg": round(station.bearing_deg, 4) % 360,
    }


def _serialize_passage(
    passage: Passage, situation: Situation, target_entries: list[dict[str, Any]]
) -> dict[str, Any]:
    return {
        "targets": [
            target | {"closest_nm": round(min_range, 4)}
            for target, min_range in zip(
                target_entries, passage.find_closest()[0].tolist(), strict=True
            )
        ],
        "arrived": passage.arrived,
        "extra_distance": round(passage.extra_distance, 4),
        "orders": [asdict(order) for order in passage.orders],
        "track": passage.to_track_rows(situation.own.position).tolist(),
    }


def _format_outcome(advice: Advice) -> str:
    turn = next((parameter.value for parameter in advice.parameters if parameter.name == "turn"), 0)
    return f"{advice.outcome_text} {turn:.0f}°" if turn else advice.outcome_text


def _create_reason_sections(advice: Advice) -> list[Section]:
    decisions = (advice, *(other for other in advice.others if other.decision != "no_signal"))
    cited = (rule for decision in decisions for rule in decision.explanation.rules)
    rules = {(r.source + (" *" if r.unverified else ""), r.title or r.name): None for r in cited}
    cases = [
        [m.case, m.outcome.text, m.parameters[0].text, f"{m.similarity:.2f}", m.note]
        for m in advice.explanation.matches
    ]
    settings = [[entry.fact.title, entry.fact.text] for entry in advice.explanation.settings]
    titles = advice.outcome.title, advice.parameters[0].title
    header = [_("Case"), *titles, _("similarity"), _("Lesson")]
    sections = [
        Section(_("Rules (* unverified)"), (), list(rules)),
        Section(_("Nearest cases"), header, cases),
        Section(_("Settings"), (), settings),
    ]
    return [sections[0], *(section for section in sections[1:] if section.rows)]


def _format_number(number: float | None, spec: str) -> str:
    if number is None:
        return ""
    text = format(number, spec)
    return text if float(text) else text.lstrip("+-")


def _format_clock(time: float) -> str:
    return format_time(time)[11:19]
