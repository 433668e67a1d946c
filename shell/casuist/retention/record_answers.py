"""The answers and settled outcomes that people gave for records, as columns."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from casuist.case_base.confirmed_cases import NO_CASE
from casuist.case_base.ids import hash_rows, select_fields
from casuist.diagnostics import CasuistError, Place, Problem
from casuist.i18n import _
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.knowledge_base.record_keys import list_key_parts
from casuist.logbook.events import Event
from casuist.retention.casebook import Casebook
from casuist.retention.event_tables import EVENT_COLUMNS, EventTable, HeadTableReader
from casuist.retention.row_origin import ORIGIN_KEY, RowOrigin
from casuist.tables.records import build_frame
from casuist.vocabulary.columns import Facts, Floats, IndexArray

CONSULTATION, ANSWERS = "consultation", "answers"
"""The kinds of event that hold answers. Those of a field sheet are of the second."""
ABANDONED = "abandoned"

_ROWS_PER_EVENT = 4
"""An event is decoded into a row each for its values, key, seen values and copied values."""
_VALUES, _KEY, _SEEN, _COPIED = range(_ROWS_PER_EVENT)
_ORIGIN_COLUMNS = {
    "is_row": pl.Boolean(),
    "headers": pl.String(),
    "cells": pl.List(pl.String),
    "invalid": pl.String(),
    "is_corrected": pl.Boolean(),
}


@dataclass(frozen=True, eq=False)
class RecordAnswers:
    """One entry for each consultation, field sheet record or retained case, oldest first."""

    origins: pl.DataFrame
    """From each `RowOrigin`: `is_row`, the sorted `headers` of its `cells` as JSON, their values,
    and `invalid` as JSON. What is empty is null. `is_corrected`: the advice was overruled."""
    values: Facts
    keys: Facts
    """The record key of each entry that `cells` do not identify."""
    seen: Facts
    copied: Facts
    periods: Floats
    cases: IndexArray
    """Each entry's index in the case base, or `NO_CASE` if it settles nothing."""
    notices: tuple[Problem, ...] = ()

    @property
    def has_cases(self) -> bool:
        return bool((self.cases != NO_CASE).any())

    @property
    def corrected_cases(self) -> IndexArray:
        """The indices of the cases that were retained with another outcome than the advised one."""
        return self.cases.compress(self.origins["is_corrected"].fill_null(False).to_numpy())

    def drop_cases(self) -> "RecordAnswers":
        """Return the entries that settle nothing."""
        kept = np.flatnonzero(self.cases == NO_CASE)
        values, keys, seen, copied = (
            facts.take(kept) for facts in (self.values, self.keys, self.seen, self.copied)
        )
        origins, periods = self.origins[kept], self.periods[kept]
        return RecordAnswers(origins, values, keys, seen, copied, periods, self.cases[kept])


class _AnswerReader(HeadTableReader):
    """An event that is abandoned, unreadable or tied to no record has no rows of facts."""

    kinds = CONSULTATION, ANSWERS
    schema = pl.Schema(
        EVENT_COLUMNS
        | {"is_unreadable": pl.Boolean(), "case": pl.String(), "period": pl.Float64()}
        | _ORIGIN_COLUMNS
    )

    def __init__(self, cases: Casebook) -> None:
        self.serializer = cases.serializer
        self._has_record = cases.store.knowledge.file.record is not None
        store, vocabulary = cases.store, self.serializer.vocabulary
        super().__init__(store.logbook, store.name, vocabulary, self._has_record)

    def decode_heads(self, events: Sequence[Event]) -> EventTable:
        by_form: dict[str, list[Event]] = defaultdict(list)
        ignored: list[Event] = []
        for event in events:
            has_origin = self._has_record or ORIGIN_KEY in event.body
            is_used = has_origin and event.body.get("state") != ABANDONED
            (by_form[event.attachments["form"]] if is_used else ignored).append(event)
        parts = [self._create_blank_table(ignored, is_unreadable=False)]
        for digest, group in by_form.items():
            parts += self._decode_group(group, self.logbook.read_attachment(digest))
        return EventTable.concatenate(parts)

    def describe_unreadable(self, event_ids: Sequence[str]) -> Iterator[Problem]:
        """Yield a warning for each of the events, in the current language."""
        for event in self.logbook.read_by_id(event_ids) if event_ids else ():
            try:
                self._create_table([event], self.logbook.read_attachment(event.attachments["form"]))
            except CasuistError as error:
                cause = error.problems[0]
                message = _(
                    "the answers of {id} were not used: {cause}",
                    id=event.subject,
                    cause=cause.message,
                )
                yield Problem(message, Place(self.logbook.path), cause.hint, "warning")

    def _decode_group(self, events: Sequence[Event], form: bytes) -> list[EventTable]:
        """Return the tables of `events`, isolating the unreadable ones by bisection."""
        try:
            return [self._create_table(events, form)]
        except CasuistError:
            if len(events) == 1:
                return [self._create_blank_table(events, is_unreadable=True)]
        half = len(events) // 2
        return [*self._decode_group(events[:half], form), *self._decode_group(events[half:], form)]

    def _create_table(self, events: Sequence[Event], form: bytes) -> EventTable:
        entries, rows = [], []
        for event in events:
            origin = RowOrigin.from_body(event.body)
            rows += [
                {name: value for name, value in row.items() if value is not None}
                for row in (event.body["values"], origin.key, origin.seen, origin.copied)
            ]
            headers = sorted(origin.cells)
            entries.append(
                (
                    *(event.id, event.subject, event.time, _ROWS_PER_EVENT, False),
                    *(event.body.get("case") or None, origin.period, origin.is_row),
                    json.dumps(headers) if headers else None,
                    [origin.cells[header] for header in headers] or None,
                    json.dumps(origin.invalid) if origin.invalid else None,
                    bool(event.body.get("corrected")),
                )
            )
        facts = self.serializer.deserialize(build_frame(rows), form)
        return EventTable(pl.DataFrame(entries, self.schema, orient="row"), facts)

    def _create_blank_table(self, events: Sequence[Event], *, is_unreadable: bool) -> EventTable:
        entries = [(e.id, e.subject, e.time, 0, is_unreadable) for e in events]
        frame = pl.DataFrame(entries, list(self.schema.items())[:5], orient="row")
        return EventTable(pl.concat([self.empty_table.frame, frame], how="diagonal"))


class RecordAnswerProjection:
    """Builds `RecordAnswers` from the logbook, decoding each event once."""

    def __init__(self, cases: Casebook) -> None:
        self._cases = cases
        self._reader: _AnswerReader | None = None
        self._result: tuple[KnowledgeBase, EventTable, RecordAnswers | None] | None = None

    def get_answers(self) -> RecordAnswers | None:
        """Return the entries for the current knowledge base, or None if there is none."""
        knowledge = self._cases.store.knowledge
        has_events = self._reader or self._cases.store.logbook.path.exists()
        if not has_events and knowledge.cases.confirmations is None:
            return None
        if self._reader is None or self._reader.serializer is not self._cases.serializer:
            self._reader = _AnswerReader(self._cases)
        table = self._reader.read_table()
        if self._result is None or self._result[:2] != (knowledge, table):
            self._result = knowledge, table, _build_answers(knowledge, table, self._reader)
        return self._result[2]


def _build_answers(
    knowledge: KnowledgeBase, table: EventTable, reader: _AnswerReader
) -> RecordAnswers | None:
    unreadable_ids = table.frame.filter("is_unreadable")["event"].sort().to_list()
    has_keyed_cases = knowledge.file.record and knowledge.cases.is_retained.any()
    if not (table.facts.size or unreadable_ids or has_keyed_cases):
        return None
    notices = tuple(reader.describe_unreadable(unreadable_ids))
    return replace(_create_entries(knowledge, table), notices=notices)


def _create_entries(knowledge: KnowledgeBase, table: EventTable) -> RecordAnswers:
    """Return the entries of the events in `table`, and of the retained cases."""
    cases, record, vocabulary = knowledge.cases, knowledge.file.record, knowledge.vocabulary
    retained, names = cases.retained_indices, {*vocabulary.attributes, *vocabulary.tables}
    case_facts = select_fields(cases.facts, names).take(retained)
    all_rows = Facts.concatenate([select_fields(table.facts, names), case_facts, Facts(1, {})])
    blank_row = all_rows.size - 1
    key_hashes = pl.lit(pl.Series(hash_rows(select_fields(all_rows, list_key_parts(record)))))
    dates = np.full(all_rows.size, np.nan)
    if record:
        dates = all_rows.column(vocabulary.attributes[record.date]).data
    date_column = pl.lit(pl.Series(dates).fill_nan(None))
    start, row = pl.col("start"), pl.col("row")

    events = table.frame.with_columns(start=table.starts[:-1]).filter(pl.col("row_count") > 0)
    events = events.with_columns(pl.col("period").fill_null(date_column.gather(start + _VALUES)))
    has_case, columns = pl.col("case").is_not_null(), ("start", "period", *_ORIGIN_COLUMNS)
    answered = events.filter(~has_case).select(
        "time", "event", *columns, row=start + _VALUES, case_index=pl.lit(NO_CASE, pl.Int64)
    )
    # The case stands for its consultation, so that a revision or withdrawal takes effect.
    by_case = events.filter(has_case).sort("time", "event").unique("case", keep="last")
    settled = cases.retentions.cast({"time": EVENT_COLUMNS["time"]}).with_columns(
        row=table.facts.size + np.arange(len(retained)), case_index=retained
    )
    settled = settled.join(by_case.select("case", *columns), "case", "left")
    # A case that was revised to another record keeps only the period of its consultation.
    is_same_record = key_hashes.gather(start.fill_null(blank_row)) == key_hashes.gather(row)
    settled = settled.with_columns(
        *(pl.when(is_same_record).then(name).alias(name) for name in ("start", *_ORIGIN_COLUMNS)),
        period=date_column.gather(row).fill_null(pl.col("period")),
    )

    entries = pl.concat([answered, settled.select(answered.columns)], how="vertical_relaxed")
    entries = entries.sort("time", "event").with_columns(pl.col("is_row").fill_null(False))
    row_indices = entries.select(
        row,
        key=pl.when("is_row").then(start + _KEY).otherwise(row),
        seen=(start + _SEEN).fill_null(blank_row),
        copied=(start + _COPIED).fill_null(blank_row),
    )
    values, keys, seen, copied = (all_rows.take(indices.to_numpy()) for indices in row_indices)
    periods, case_indices = entries["period"].to_numpy(), entries["case_index"].to_numpy()
    origins = entries.select(*_ORIGIN_COLUMNS)
    return RecordAnswers(origins, values, keys, seen, copied, periods, case_indices)
