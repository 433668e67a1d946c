"""The index of a domain's recorded consultations, from which a list reads only what it shows."""

from collections.abc import Sequence

import polars as pl

from casuist.logbook.events import Event
from casuist.retention.event_tables import EVENT_COLUMNS, EventTable, HeadTableReader
from casuist.retention.record_answers import ABANDONED, CONSULTATION


class RecordIndex(HeadTableReader):
    kinds = (CONSULTATION,)
    schema = pl.Schema(EVENT_COLUMNS | {"is_abandoned": pl.Boolean()})

    def decode_heads(self, events: Sequence[Event]) -> EventTable:
        rows = [(e.id, e.subject, e.time, 0, e.body["state"] == ABANDONED) for e in events]
        return EventTable(pl.DataFrame(rows, self.schema, orient="row"))

    def list_entries(self) -> pl.DataFrame:
        """Return the rows of the records with their `id`, newest first.

        A consultation that was continued on two machines has two, and the later id has a suffix.
        """
        heads = self.read_table().frame.drop_nulls("time").sort("time", "event")
        subject = pl.col("subject")
        suffixed = subject + "-" + pl.col("event").str.head(4)
        record_id = pl.when(subject.is_first_distinct()).then(subject).otherwise(suffixed)
        entries = heads.with_columns(id=record_id).filter(~pl.col("is_abandoned"))
        return entries.sort("time", "id", descending=True)
