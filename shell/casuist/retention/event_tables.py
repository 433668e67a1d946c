"""Logbook events decoded into columns, with a snapshot on disk so that each is decoded once.

A snapshot's key covers everything that decoding depends on, and its `LogCursor` has a digest of the
events that it was built from. It is used only if the logbook has exactly those up to that cursor.
"""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

import numpy as np
import polars as pl

from casuist.case_base.cache import (
    deserialize_table,
    hash_with_reading_code,
    serialize_table,
)
from casuist.logbook.events import Event
from casuist.logbook.store import Logbook, LogCursor
from casuist.storage.caching import cached_property, load_arrays, save_arrays
from casuist.vocabulary.columns import Facts, IndexArray, Mask, expand_ranges

SNAPSHOT_INTERVAL = 500
"""The number of decoded events from which a new snapshot is saved."""
BATCH_SIZE = 2000
"""The number of events that are held in memory as Python objects."""
DECODING_CODE = ("logbook/*.py", "retention/*.py", "consultation/record_index.py")
EVENT_COLUMNS = {
    "event": pl.String(),
    "subject": pl.String(),
    "time": pl.Datetime("us", "UTC"),
    "row_count": pl.Int64(),
}


@dataclass(frozen=True, eq=False)
class EventTable:
    """A row of `frame` for each event, which owns the next `row_count` rows of `facts`."""

    frame: pl.DataFrame
    facts: Facts = field(default_factory=lambda: Facts(0, {}))

    @classmethod
    def concatenate(cls, parts: Sequence["EventTable"]) -> "EventTable":
        """Concatenate `parts`, of which there is at least one."""
        filled = [part for part in parts if len(part.frame)] or parts[:1]
        if len(filled) == 1:
            return filled[0]
        frame = pl.concat([part.frame for part in filled])
        return cls(frame, Facts.concatenate([part.facts for part in filled]))

    @cached_property
    def starts(self) -> IndexArray:
        """Event `i` owns the rows of `facts` from `starts[i]` up to `starts[i + 1]`."""
        return np.concatenate([[0], np.cumsum(self.frame["row_count"].to_numpy())]).astype(np.intp)

    def filter_events(self, mask: Mask) -> "EventTable":
        if mask.all():
            return self
        rows = expand_ranges(self.starts, np.flatnonzero(mask))[1]
        return EventTable(self.frame.filter(mask), self.facts.take(rows))


class _State(NamedTuple):
    table: EventTable
    cursor: LogCursor
    unsaved_count: int = 0


class EventTableReader(ABC):
    """Maintains the `EventTable` of one domain's events of the given `kinds`."""

    kinds: ClassVar[tuple[str, ...]]
    schema: ClassVar[pl.Schema]

    def __init__(self, logbook: Logbook, domain: str, *decoding_inputs: object) -> None:
        """`decoding_inputs` are the values that `decode_events` uses besides the events."""
        self.logbook, self._domain, self._decoding_inputs = logbook, domain, decoding_inputs
        self.empty_table = EventTable(self.schema.to_frame())
        self._state = _State(self.empty_table, LogCursor())

    @abstractmethod
    def decode_events(self, events: Sequence[Event]) -> EventTable:
        """Return the table of `events`, in any order."""

    def read_table(self) -> EventTable:
        """Return the current table. It is the same object for as long as its events are."""
        state = self._state
        if not state.cursor.row and self.logbook.count_events() >= SNAPSHOT_INTERVAL:
            state = self._load_snapshot() or state
        update = self.logbook.list_since(state.cursor, self._domain, self.kinds)
        table, unsaved_count = state.table, state.unsaved_count + len(update.event_ids)
        if update.is_reset:
            table = self.empty_table
        if event_ids := update.event_ids:
            parts = [
                self.decode_events(self.logbook.read_by_id(event_ids[start : start + BATCH_SIZE]))
                for start in range(0, len(event_ids), BATCH_SIZE)
            ]
            table = self._merge_tables([table, *parts])
        if unsaved_count >= SNAPSHOT_INTERVAL:
            self._save_snapshot(table, update.cursor)
            unsaved_count = 0
        self._state = _State(table, update.cursor, unsaved_count)
        return table

    def _merge_tables(self, parts: Sequence[EventTable]) -> EventTable:
        return EventTable.concatenate(parts)

    @cached_property
    def _snapshot_key(self) -> str:
        # The path only keeps two logbooks from overwriting each other's snapshot.
        names = str(self.logbook.path.resolve()), self._domain, type(self).__name__
        return hash_with_reading_code((), names, self._decoding_inputs, other_code=DECODING_CODE)

    def _load_snapshot(self) -> _State | None:
        if (arrays := load_arrays(self._snapshot_key)) is None:
            return None
        frame, facts, cursor = deserialize_table(arrays)
        return _State(EventTable(frame, facts), LogCursor(*json.loads(cursor)))

    def _save_snapshot(self, table: EventTable, cursor: LogCursor) -> None:
        arrays = serialize_table(table.frame, table.facts, json.dumps([cursor.row, cursor.digest]))
        save_arrays(self._snapshot_key, arrays)


class HeadTableReader(EventTableReader):
    """Keeps only the events that no other replaces.

    A row without a `time` is a tombstone: it deletes its `event`, whichever of the two comes first.
    """

    @abstractmethod
    def decode_heads(self, events: Sequence[Event]) -> EventTable:
        """Return the table of `events`, in any order."""

    def decode_events(self, events: Sequence[Event]) -> EventTable:
        replaced = {parent for event in events for parent in event.parents}
        heads = self.decode_heads([event for event in events if event.id not in replaced])
        absent = pl.Series("event", sorted(replaced - {event.id for event in events}), pl.String)
        tombstones = absent.to_frame().with_columns(row_count=pl.lit(0, pl.Int64))
        return EventTable(pl.concat([heads.frame, tombstones], how="diagonal"), heads.facts)

    def _merge_tables(self, parts: Sequence[EventTable]) -> EventTable:
        table = EventTable.concatenate(parts)
        event_ids, is_tombstone = table.frame["event"], table.frame["time"].is_null()
        is_replaced = event_ids.is_in(event_ids.filter(is_tombstone).implode()) & ~is_tombstone
        is_matched = event_ids.is_in(event_ids.filter(is_replaced).implode())
        return table.filter_events(~is_matched.to_numpy())
