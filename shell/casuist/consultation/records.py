"""Consultation records in the logbook: the answers and, once finished, the advice."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any, overload

from casuist.consultation.record_index import RecordIndex
from casuist.decision_cycle.status import Status
from casuist.diagnostics import create_error
from casuist.explanation.advice import Advice, Citation, Fact
from casuist.i18n import _, append_remark, join_clauses, join_phrases
from casuist.knowledge_base.store import KnowledgeStore
from casuist.logbook.events import Event, PendingEvent
from casuist.retention.casebook import Casebook
from casuist.retention.record_answers import ABANDONED
from casuist.retention.record_answers import CONSULTATION as CONSULTATION
from casuist.retention.row_origin import RowOrigin
from casuist.tables.records import build_frame
from casuist.vocabulary.display import format_repr, format_source

OPEN, FINISHED = "open", "finished"
_PAGE_SIZE = 100


@dataclass(frozen=True)
class Ruling:
    """The advice on one decision, as worded when recorded. Its fields are a stored format."""

    name: str
    title: str
    decision: Any
    text: str
    status: str
    basis: str | None
    confidence: float | None
    parameters: dict[str, Any]
    details: list[list[str]]
    """The title and text of each parameter."""
    alerts: list[str]
    caveats: list[str]
    notes: list[str]
    needs: list[str]
    rules: list[dict[str, Any]]
    """Each has `name`, `title`, `source`, `unverified` and `condition`."""
    ruled_out: list[list[str]]
    """Pairs of a vetoed outcome and the titles of the rules that vetoed it."""
    cases: list[dict[str, Any]]
    """Each has `case`, `similarity`, `outcome`, `mark` and, except in old records, `title`."""

    @classmethod
    def from_advice(cls, advice: Advice) -> "Ruling":
        explanation = advice.explanation
        parameters = [each for each in advice.parameters if each.value is not None]
        return cls(
            name=advice.outcome.name,
            title=advice.outcome.title,
            decision=advice.decision,
            text=_("no decision") if advice.decision is None else advice.outcome.text,
            status=advice.status.value,
            basis=advice.basis,
            confidence=advice.confidence,
            parameters={each.name: each.value for each in parameters},
            details=[[each.title, each.text] for each in parameters],
            alerts=[alert.text for alert in explanation.alerts],
            caveats=list(advice.caveats),
            notes=list(explanation.notes),
            needs=[need.title for need in explanation.needs],
            rules=[_serialize_citation(rule) for rule in explanation.rules],
            ruled_out=[
                [each.outcome.text, join_clauses(map(_format_guard, each.vetoed_by))]
                for each in explanation.vetoed
            ],
            cases=[
                {"case": m.case, "similarity": m.similarity}
                | {"outcome": m.outcome.text, "mark": m.mark, "title": m.title}
                for m in explanation.matches
            ],
        )

    @property
    def status_word(self) -> str:
        return Status(self.status).word

    @property
    def summary(self) -> str:
        details = (_("{subject} = {value}", subject=s, value=v) for s, v in self.details)
        return f"{join_phrases([self.text, *details])} [{self.status_word}]"


@dataclass(frozen=True)
class Review:
    """The recorded and the current advice on one decision."""

    then: Ruling | None
    now: Ruling | None
    """Either is None where the domain lacks that decision."""
    changed: bool


@dataclass(frozen=True)
class ConsultationRecord:
    id: str
    event: Event

    def __repr__(self) -> str:
        return format_repr(self, id=self.id, author=self.author, finished=self.finished)

    @property
    def time(self) -> datetime:
        return self.event.time

    @property
    def author(self) -> str:
        return self.event.author

    @property
    def note(self) -> str:
        return self.event.reason

    @property
    def finished(self) -> bool:
        return bool(self.event.body["state"] == FINISHED)

    @property
    def version(self) -> str:
        """The version of the knowledge base that gave the advice; empty until finished."""
        return str(self.event.body.get("version", ""))

    @property
    def notice(self) -> str:
        return str(self.event.body.get("notice", ""))

    @property
    def answers(self) -> tuple[Fact, ...]:
        """The answers in the order given, as worded when recorded."""
        return tuple(Fact(**each) for each in self.event.body["answers"])

    @property
    def rulings(self) -> tuple[Ruling, ...]:
        return tuple(Ruling(**each) for each in self.event.body.get("rulings", ()))

    @property
    def retained(self) -> str:
        """The outcomes that were retained as a case, as text; empty if none."""
        return str(self.event.body.get("retained", ""))

    @property
    def case(self) -> str | None:
        """The id of the retained case."""
        return self.event.body.get("case")

    def format_name(self, key_names: Sequence[str]) -> str:
        """Return the answers to `key_names`, or else the id of the row consulted; may be empty."""
        texts = {fact.name: fact.text for fact in self.answers if fact.value is not None}
        cells = RowOrigin.from_body(self.event.body).cells
        # `cells` holds the id alone, or every cell of a row that has no unique id.
        first_cell = next(iter(cells.values()), None)
        return "-".join(texts[name] for name in key_names if name in texts) or first_cell or ""


def create_rulings(advice: Advice) -> list[Ruling]:
    return [Ruling.from_advice(each) for each in advice.assessed_decisions]


def create_finished_body(advice: Advice, store: KnowledgeStore) -> dict[str, Any]:
    stored = [asdict(ruling) for ruling in create_rulings(advice)]
    notice = str(store.knowledge.file.notice.label)
    # Earlier releases reject an unknown field of a ruling, and ignore an unknown key of the body.
    briefs = {
        each.outcome.name: asdict(each.explanation.brief) for each in advice.assessed_decisions
    }
    return {
        "version": store.knowledge.version,
        "notice": notice,
        "rulings": stored,
        "briefs": briefs,
    }


class RecordList(Sequence[ConsultationRecord]):
    """The records of `index`, newest first. They are read from the logbook a page at a time."""

    def __init__(self, index: RecordIndex) -> None:
        self._logbook, self._entries = index.logbook, index.list_entries()
        self._page = 0, self._read_records(slice(_PAGE_SIZE))

    def __len__(self) -> int:
        return len(self._entries)

    @overload
    def __getitem__(self, index: int) -> ConsultationRecord: ...
    @overload
    def __getitem__(self, index: slice) -> list[ConsultationRecord]: ...
    def __getitem__(self, index: int | slice) -> ConsultationRecord | list[ConsultationRecord]:
        if isinstance(index, slice):
            return [self[position] for position in range(len(self))[index]]
        page_number, offset = divmod(range(len(self))[index], _PAGE_SIZE)
        if (page := self._page)[0] != page_number:
            start = page_number * _PAGE_SIZE
            self._page = page = page_number, self._read_records(slice(start, start + _PAGE_SIZE))
        return page[1][offset]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and len(self) == len(other) and [*self] == [*other]

    __hash__ = None  # type: ignore[assignment]

    def __repr__(self) -> str:
        return repr(self[:]) if len(self) <= _PAGE_SIZE else f"<{len(self)} consultations>"

    def find_record(self, record_id: str) -> ConsultationRecord | None:
        index = self._entries["id"].index_of(record_id)
        return None if index is None else self[index]

    def _read_records(self, rows: slice) -> list[ConsultationRecord]:
        if (entries := self._entries[rows]).is_empty():
            return []
        events = self._logbook.read_by_id(entries["event"])
        return list(map(ConsultationRecord, entries["id"], events))


def list_records(store: KnowledgeStore) -> RecordList:
    return RecordList(RecordIndex(store.logbook, store.name))


def find_record(store: KnowledgeStore, record_id: str) -> ConsultationRecord:
    if record := list_records(store).find_record(record_id.strip().lower()):
        return record
    hint = _("casuist log list {name} shows the ids", name=store.name)
    raise create_error(_("there is no consultation {id}", id=record_id), hint=hint)


def abandon_record(store: KnowledgeStore, latest: Event, author: str | None) -> Event:
    """Record an abandonment without parsing the answers, which may no longer be valid."""
    body = {**latest.body, "state": ABANDONED}
    form = {"form": store.logbook.read_attachment(latest.attachments["form"])}
    event = PendingEvent(
        store.name, CONSULTATION, latest.subject, body, [latest.id], author, "", form
    )
    return store.logbook.record([event])[0]


def migrate_values(cases: Casebook, event: Event, values: Mapping[str, Any]) -> dict[str, Any]:
    """Convert the `values` of a recorded consultation to current names and units."""
    storage, form = cases.serializer, cases.store.logbook.read_attachment(event.attachments["form"])
    known = {name: value for name, value in values.items() if value is not None}
    current = storage.to_records(storage.deserialize(build_frame([known]), form))[0]
    return {name: current.get(name) for name in map(storage.resolve_name, values) if name}


def compare_rulings(cases: Casebook, record: ConsultationRecord, advice: Advice) -> list[Review]:
    """Compare `record` with `advice`, the current advice for the same answers."""
    # Earlier releases also recorded the decisions that are now skipped.
    skipped = {a.outcome.name: Ruling.from_advice(a) for a in advice.all_decisions if a.skipped}
    current, comparisons = skipped | {ruling.name: ruling for ruling in create_rulings(advice)}, []
    for then in record.rulings:
        now = current.pop(cases.serializer.resolve_name(then.name) or "", None)
        is_same = now is not None and now.status == then.status
        if now and is_same:
            given = migrate_values(
                cases, record.event, {then.name: then.decision} | then.parameters
            )
            is_same = given == cases.normalize_values({now.name: now.decision} | now.parameters)
        comparisons.append(Review(then, now, not is_same))
    return comparisons + [
        Review(None, now, True) for name, now in current.items() if name not in skipped
    ]


def _serialize_citation(rule: Citation) -> dict[str, Any]:
    fields = {key: getattr(rule, key) for key in ("name", "title", "source", "unverified")}
    return fields | {"condition": join_clauses(rule.decisive_facts)}


def _format_guard(rule: Citation) -> str:
    return append_remark(rule.title or rule.name, format_source(rule.source, rule.unverified))
