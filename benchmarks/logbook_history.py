"""Generates the logbook of some years of work on forest-tending, from a few real consultations."""

import random
from pathlib import Path
from tempfile import TemporaryDirectory

import casuist
from casuist.case_base.ids import generate_id
from casuist.logbook.events import Event, PendingEvent, hash_bytes

DOMAIN = "forest-tending"
OPEN_EVENT_COUNT = 4
"""The unfinished versions of each consultation. The TUI saves one after every answer."""
_TEMPLATE_COUNT, _BATCH_SIZE = 20, 2000
_VARIED_NUMBERS = ("stems", "volume", "height", "diameter")


def generate_logbook(root: Path, count: int) -> None:
    """Add `count` consultations to the workspace `root`, each retained as a case of a new stand."""
    templates, form = _record_templates()
    logbook, rng = casuist.Workspace(root).logbook, random.Random(0)
    for start in range(0, count, _BATCH_SIZE):
        pending = []
        for index in range(start, min(start + _BATCH_SIZE, count)):
            case, consultation = rng.choice(templates)
            numbers = {name: consultation.body["values"][name] for name in _VARIED_NUMBERS}
            changes = {name: round(n * rng.uniform(0.8, 1.2), 1) for name, n in numbers.items()}
            changes |= {"compartment": str(index // 100), "sub_compartment": str(index % 100)}
            pending += _copy_events(case, consultation, changes, form)
        logbook.record(pending)


def _record_templates() -> tuple[list[tuple[Event, Event]], bytes]:
    """Return pairs of a `case` event and its finished consultation, and their form."""
    with TemporaryDirectory() as directory:
        domain = casuist.load(DOMAIN, directory)
        samples = domain.cases.frame().drop_nulls(_VARIED_NUMBERS).head(_TEMPLATE_COUNT)
        for index, row in enumerate(samples.iter_rows(named=True)):
            answers = {name: row.get(name) for name in domain.vocabulary.attributes}
            answers = {name: value for name, value in answers.items() if value is not None}
            answers |= {"compartment": "0", "sub_compartment": str(index)}
            domain.consult(answers).correct(row["treatment"], anyway=True)
        cases = {event.subject: event for event in domain.logbook.read_events(DOMAIN, ["case"])}
        templates = [(cases[record.case], record.event) for record in domain.consultations()]
        return templates, domain.cases.serializer.form


def _copy_events(case: Event, consultation: Event, changes: dict, form: bytes) -> list:
    def create_event(kind, subject, body, parents=()):
        return PendingEvent(DOMAIN, kind, subject, body, parents, "sample", "", {"form": form})

    body, case_id, subject = consultation.body, generate_id(), generate_id()
    values, origin = body["values"] | changes, body["origin"]
    versions = [
        {"state": "open", "values": dict([*values.items()][:n]), "answers": body["answers"][:n]}
        for n in range(1, 1 + OPEN_EVENT_COUNT)
    ]
    versions.append(body | {"values": values, "origin": origin | {"seen": {}}, "case": case_id})
    events, parents = [], []
    for version in versions:
        events.append(create_event("consultation", subject, version, parents))
        parents = [hash_bytes(events[-1].content)]
    case_body = case.body | {"values": case.body["values"] | changes}
    return [*events, create_event("case", case_id, case_body)]
