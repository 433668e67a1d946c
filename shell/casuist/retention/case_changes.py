"""The events that affect cases: as columns, and as objects for a single case."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import polars as pl

from casuist.case_base.case_history import HistoryEvent
from casuist.case_base.cases import CASE_MARK
from casuist.case_base.ids import Fingerprints, hash_rows
from casuist.logbook.events import Event
from casuist.logbook.store import Logbook
from casuist.retention.event_tables import EVENT_COLUMNS, EventTable, EventTableReader
from casuist.retention.inventory import INVENTORY
from casuist.retention.serialization import FactSerializer
from casuist.tables.records import build_frame
from casuist.vocabulary.columns import Facts

CASE, IMPORT, RETIREMENT = "case", "import", "retirement"


@dataclass(frozen=True, eq=False)
class Version:
    """One version of a case, as a row of `source`. `event` is None for the domain's files."""

    source: Facts
    row: int
    fingerprint: int
    event: Event | None

    @property
    def facts(self) -> Facts:
        return self.source.take(np.array([self.row]))

    @property
    def is_withdrawn(self) -> bool:
        return self.event is not None and bool(self.event.body.get("withdrawn"))

    @property
    def is_redacted(self) -> bool:
        """Whether it is a withdrawal that was shipped without the values of its case."""
        return self.event is not None and bool(self.event.body.get("fingerprints"))


class Change(NamedTuple):
    """An event of the kind `case`, decoded. The event's body no longer has the values."""

    event: Event
    version: Version
    replaced: Fingerprints
    """The fingerprints of the table rows that it replaces, which follow `version.row`."""


@dataclass
class CaseEvents:
    """The `case` events of one case."""

    changes: dict[str, Change] = field(default_factory=dict)
    """By event id."""
    known_fingerprints: set[int] = field(default_factory=set)
    """The fingerprints of its versions, and of the table rows that they replace."""

    @property
    def events(self) -> list[Event]:
        return [change.event for change in self.changes.values()]

    def add_change(self, change: Change) -> None:
        self.changes[change.event.id] = change
        self.known_fingerprints.update(
            change.event.body["fingerprints"] or [change.version.fingerprint],
            change.replaced.tolist(),
        )


class CaseChangeReader(EventTableReader):
    """A `case` event has a row of facts for its values, then one for each replaced table row."""

    kinds = CASE, IMPORT, RETIREMENT, INVENTORY
    schema = pl.Schema(
        EVENT_COLUMNS
        | {
            "kind": pl.String(),
            "parents": pl.List(pl.String),
            "author": pl.String(),
            "reason": pl.String(),
            "form": pl.String(),
            "action": pl.String(),
            "withdrawn": pl.Boolean(),
            "id_from_content": pl.Boolean(),
            "redacted_fingerprints": pl.List(pl.UInt64),
            "fingerprints": pl.List(pl.UInt64),
        }
    )

    def __init__(self, logbook: Logbook, domain: str, serializer: FactSerializer) -> None:
        super().__init__(logbook, domain, serializer.vocabulary)
        self._serializer = serializer

    def decode_events(self, events: Sequence[Event]) -> EventTable:
        return self._decode_with_forms(events, self.logbook.read_attachment)

    def decode_carried(self, events: Sequence[HistoryEvent], form: bytes) -> EventTable:
        """Return the table of the `events` in a domain's files, in which the `form` is blank."""
        converted = [_convert_carried(self._domain, event) for event in events]
        return self._decode_with_forms(converted, lambda _digest: form)

    def _decode_with_forms(
        self, events: Sequence[Event], get_form: Callable[[str], bytes]
    ) -> EventTable:
        by_form: dict[str, list[Event]] = defaultdict(list)
        others: list[Event] = []
        for event in events:
            (by_form[event.attachments["form"]] if event.kind == CASE else others).append(event)
        parts = [EventTable(self._create_frame(others, [[] for _event in others]))]
        for digest, group in by_form.items():
            rows = [row for e in group for row in (e.body["values"], *e.body["replaces"])]
            facts = self._serializer.deserialize(build_frame(rows), get_form(digest))
            hashes = iter(hash_rows(facts).tolist())
            grouped = [[next(hashes) for _row in range(1 + len(e.body["replaces"]))] for e in group]
            parts.append(EventTable(self._create_frame(group, grouped), facts))
        return EventTable.concatenate(parts)

    def _create_frame(
        self, events: Sequence[Event], fingerprints: Sequence[list[int]]
    ) -> pl.DataFrame:
        rows = [
            (
                *(event.id, event.subject, event.time, len(hashes), event.kind),
                *(list(event.parents), event.author, event.reason, event.attachments.get("form")),
                event.body.get("action"),
                bool(event.body.get("withdrawn")),
                bool(event.body.get("id_from_content")),
                list(event.body.get("fingerprints", ())),
                hashes,
            )
            for event, hashes in zip(events, fingerprints, strict=True)
        ]
        return pl.DataFrame(rows, self.schema, orient="row")


def iter_changes(domain: str, frame: pl.DataFrame, facts: Facts) -> Iterator[tuple[str, Change]]:
    """Yield the `case` and the change of each row of `frame`, whose `row` indexes `facts`."""
    for row in frame.iter_rows(named=True):
        body = {name: row[name] for name in ("action", "withdrawn", "id_from_content")}
        event = Event(
            *(row["event"], domain, CASE, row["subject"], tuple(row["parents"])),
            *(row["time"], row["author"], row["reason"]),
            body=body | {"fingerprints": tuple(row["redacted_fingerprints"])},
            attachments={"form": row["form"]},
        )
        fingerprint, *replaced = row["fingerprints"]
        version = Version(facts, row["row"], fingerprint, event)
        yield row["case"], Change(event, version, np.array(replaced, np.uint64))


def _convert_carried(domain: str, carried: HistoryEvent) -> Event:
    body = {
        "action": carried.action,
        "withdrawn": carried.withdrawn,
        "values": carried.values or {CASE_MARK.name: "real"},
        "replaces": carried.replaces,
        "fingerprints": carried.fingerprints,
    }
    return Event(
        *(carried.id, domain, CASE, carried.subject, carried.parents, carried.time),
        author="",
        reason="",
        body=body,
        attachments={"form": ""},
    )
