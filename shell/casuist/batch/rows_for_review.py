"""The review queue: the rows of a run that are selected, settled or not firm."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from casuist.batch.batches import Batch
from casuist.batch.plan import Plan
from casuist.batch.record_names import name_records
from casuist.batch.row_identity import (
    find_id_header,
    get_cell_texts,
    normalize_cells,
)
from casuist.case_base.confirmed_cases import NO_CASE
from casuist.case_base.ids import select_fields
from casuist.decision_cycle.cycle import CycleResult
from casuist.decision_cycle.messages import AdviceMessage, MessageCode, create_message
from casuist.decision_cycle.status import STATUSES
from casuist.explanation.advice_table import create_advice_frame, qualify_column_name
from casuist.explanation.answers import list_known_facts
from casuist.explanation.brief import describe_reason
from casuist.i18n import _, append_remark, join_phrases
from casuist.identifiers import fold
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.knowledge_base.record_keys import create_key_frame, has_key, list_key_parts
from casuist.knowledge_base.store import KnowledgeStore
from casuist.retention.record_answers import RecordAnswers
from casuist.retention.row_origin import RowOrigin, derive_periods
from casuist.retention.serialization import FactSerializer, Record
from casuist.rules.annotations import RowAnnotations
from casuist.storage.caching import cached_property
from casuist.vocabulary.columns import Facts, Mask, get_false_mask
from casuist.vocabulary.display import format_repr


class ReviewRow(NamedTuple):
    """A row of the queue. Of several decisions, it shows the one with the worst status."""

    name: str
    """The record key, or else the row's id or first cell."""
    line: int
    decision: str | None
    status: str
    needs: str | None
    note: str | None
    settled: bool
    corrected: bool
    """Whether it was settled with another outcome than the advised one."""
    rank: int | None
    selected: bool


@dataclass(frozen=True, eq=False)
class _QueuePart:
    """The rows that were kept of one batch."""

    batch: Batch
    frame: pl.DataFrame
    """The fields of `ReviewRow` up to `corrected`, `is_firm`, and `row` in the whole table."""


class ReviewQueue:
    """The selected rows in rank order, then the other rows that are not firm or are settled."""

    def __init__(self, store: KnowledgeStore, *, has_plan: bool = False) -> None:
        """With `has_plan`, firm rows are kept until `finish` knows which are selected."""
        self.store, self.knowledge, self.has_plan = store, store.knowledge, has_plan
        self.source: Path | None = None
        self.name_title = ""
        """The title of `ReviewRow.name`."""
        self._parts: list[_QueuePart] = []
        self._key_facts: list[Facts] = []
        self._id_cells: list[pl.Series] = []
        self._row_count = 0
        self._frame = pl.DataFrame()
        self._refreshed: dict[int, ReviewRow] = {}
        self._reasons: dict[int, str] = {}

    def __repr__(self) -> str:
        return format_repr(self, row_count=len(self))

    def __len__(self) -> int:
        return self._frame.height

    def __iter__(self) -> Iterator[ReviewRow]:
        return map(self.get_row, range(len(self)))

    def add_batch(self, batch: Batch) -> None:
        """Add the next batch of the table."""
        self.name_title, names = name_records(batch)
        frame = _describe_rows(batch, names).with_row_index("row", self._row_count)
        rows = np.flatnonzero((~frame["is_firm"] | frame["settled"]).to_numpy() | self.has_plan)
        self._parts.append(_QueuePart(batch.take(rows), frame[rows]))
        self._row_count += len(batch.table)
        self.source = batch.table.path
        record, vocabulary = self.knowledge.file.record, self.knowledge.vocabulary
        key_names = [*list_key_parts(record), record.date] if record else []
        self._key_facts.append(select_fields(batch.reading.facts, key_names))
        if header := find_id_header(batch.table, vocabulary):
            self._id_cells.append(get_cell_texts(batch.table.frame[header]))

    def finish(self, plan: Plan | None = None) -> None:
        """Order the rows, after the last batch."""
        frame = pl.concat(
            part.frame.with_columns(part=index, index=pl.int_range(pl.len()))
            for index, part in enumerate(self._parts)
        )
        if plan:
            frame = frame.hstack(plan.rows.select("rank", "selected")[frame["row"]])
        else:
            frame = frame.with_columns(rank=pl.lit(None, pl.Int64), selected=False)
        frame = frame.filter(pl.col("selected") | pl.col("settled") | ~pl.col("is_firm"))
        self._frame = frame.sort(~pl.col("selected"), "rank", "row", nulls_last=True)

    def get_row(self, position: int) -> ReviewRow:
        if position in self._refreshed:
            return self._refreshed[position]
        if not 0 <= position < len(self):
            raise IndexError(position)
        fields = self._frame.row(position, named=True)
        return ReviewRow._make(fields[name] for name in ReviewRow._fields)

    def iter_batches(self, *, selected_only: bool) -> Iterator[tuple[list[int], Batch]]:
        """Yield the rows as batches, each with the positions of its rows in the queue."""
        frame = self._frame.with_row_index("position").filter(
            pl.col("selected") | (not selected_only)
        )
        for (part,), rows in frame.group_by("part", maintain_order=True):
            batch = self._parts[part].batch.take(rows["index"].to_numpy())
            yield rows["position"].to_list(), batch

    def get_batch(
        self, position: int, knowledge: KnowledgeBase, answers: RecordAnswers | None
    ) -> Batch:
        """Return the row at `position` as a batch with the current `knowledge` and `answers`."""
        part, index = self._frame.select("part", "index").row(position)
        batch = self._parts[int(part)].batch.take(np.array([index]))
        return replace(batch, knowledge=knowledge, answers=answers)

    def get_values(self, position: int) -> dict[str, Any]:
        """Return the readable cells and constants of a row, as `Domain.ask` takes them."""
        facts = self.get_batch(position, self.knowledge, None).reading.facts
        return {f.name: f.value for f in list_known_facts(facts, self.knowledge.vocabulary)}

    def update_row(self, position: int, batch: Batch) -> None:
        """Show the advice of `batch`, from `get_batch`, at `position`."""
        fields = _describe_rows(batch, name_records(batch)[1]).drop("is_firm").row(0, named=True)
        self._refreshed[position] = self.get_row(position)._replace(**fields)
        self._add_reasons([position], batch)

    def explain_selected(self, limit: int) -> None:
        """Compute `get_reason` for the first `limit` selected rows, which decides them again."""
        for positions, batch in self.iter_batches(selected_only=True):
            if len(rows := np.flatnonzero(np.array(positions) < limit)):
                self._add_reasons([positions[row] for row in rows], batch.take(rows))

    def get_reason(self, position: int) -> str:
        """Return why a row got its outcome; empty unless it was explained or updated."""
        return self._reasons.get(position, "")

    def _add_reasons(self, positions: Sequence[int], batch: Batch) -> None:
        results = list(batch.cycle_result.decisions.values())
        for row, position in enumerate(positions):
            lead_result = results[batch.cycle_result.lead_indices[row]]
            self._reasons[position] = describe_reason(lead_result, row)

    def create_origins(
        self, positions: Sequence[int], batch: Batch, serializer: FactSerializer
    ) -> list[tuple[RowOrigin, Record]]:
        """Return the origin and the current values of each row of `batch`."""
        reading, answered = batch.reading, batch.answered_rows
        parts = list_key_parts(self.knowledge.file.record)
        seen, copied, values, keys = map(
            serializer.to_records,
            (
                reading.cell_facts,
                reading.facts,
                answered.facts,
                select_fields(reading.facts, parts),
            ),
        )
        for name, rows in answered.answered.items():
            for row in rows.tolist():
                copied[row].pop(name, None)
        invalid: list[dict[str, str]] = [{} for _position in positions]
        for fault in reading.faults:
            for row in fault.rows.tolist():
                invalid[row][fault.attribute.name] = fault.text
        periods = derive_periods(batch.knowledge, reading.facts).tolist()
        cells = {fold(c.name): normalize_cells(c).to_list() for c in batch.table.frame}
        id_header = fold(find_id_header(batch.table, self.knowledge.vocabulary) or "")
        origins = []
        for row, table_row in enumerate(self._frame["row"].gather(list(positions))):
            origin = RowOrigin(
                None if np.isnan(periods[row]) else periods[row],
                seen=seen[row],
                copied=copied[row],
                invalid=invalid[row],
                case=_get_settling_case(batch, row),
            )
            if self._has_unique_key[table_row]:
                origin = replace(origin, key=keys[row])
            else:
                headers = [id_header] if self._has_unique_id[table_row] else cells
                origin = replace(origin, cells={header: cells[header][row] for header in headers})
            origins.append((origin, values[row]))
        return origins

    @cached_property
    def _has_unique_key(self) -> Mask:
        """For each row of the table, whether no other row has its record key and date."""
        record, vocabulary = self.knowledge.file.record, self.knowledge.vocabulary
        facts = Facts.concatenate(self._key_facts)
        mask = has_key(record, vocabulary, facts)
        if record is None or not mask.any():
            return mask
        periods = facts.column(vocabulary.attributes[record.date]).data
        keys = create_key_frame(record, vocabulary, facts).with_columns(period=periods)
        return np.asarray(mask & keys.is_unique().to_numpy(), np.bool_)

    @cached_property
    def _has_unique_id(self) -> Mask:
        if not self._id_cells:
            return np.zeros(self._row_count, np.bool_)
        ids = normalize_cells(pl.concat(self._id_cells))
        return (ids.is_not_null() & ids.is_unique()).to_numpy()


def _get_settling_case(batch: Batch, row: int) -> str | None:
    settlements = batch.answered_rows.settlements
    index = int(settlements.cases[row]) if settlements else NO_CASE
    return None if index == NO_CASE else batch.knowledge.cases.ids[index]


def _find_corrected_rows(batch: Batch) -> Mask:
    if batch.answers is None or (settlements := batch.answered_rows.settlements) is None:
        return get_false_mask(len(batch.table))
    return batch.settled & np.isin(settlements.cases, batch.answers.corrected_cases)


def _shorten_settlement_notes(batch: Batch, is_corrected: Mask) -> CycleResult:
    """Return the batch's result with notes that give only the author, date and reason."""
    if not batch.settled.any():
        return batch.cycle_result
    corrected_ids = {
        _get_settling_case(batch, row) for row in np.flatnonzero(is_corrected).tolist()
    }

    def shorten_message(message: AdviceMessage) -> AdviceMessage:
        if message.code is not MessageCode.SETTLED_RECORD:
            return message
        case, time, author, reason = message.fields["confirmation"]
        text = append_remark(
            _("corrected by a person") if case in corrected_ids else _("confirmed by a person"),
            join_phrases(filter(None, [author, f"{time.astimezone():%Y-%m-%d}"])),
        )
        text = _("{subject}: {value}", subject=text, value=reason) if reason else text
        return create_message(MessageCode.PLUGIN_TEXT, text=text)

    decisions = {}
    for name, result in batch.cycle_result.decisions.items():
        notes: RowAnnotations[AdviceMessage] = RowAnnotations(len(batch.table))
        notes.extend(result.justification.notes, shorten_message)
        decisions[name] = replace(result, justification=replace(result.justification, notes=notes))
    return replace(batch.cycle_result, decisions=decisions)


def _describe_rows(batch: Batch, names: pl.Series) -> pl.DataFrame:
    results = batch.cycle_result.decisions
    statuses = batch.cycle_result.assessed_statuses
    worst_index = pl.Series(statuses.argmax(axis=0))
    texts = {
        key: pl.coalesce(
            pl.when(worst_index == index).then(
                pl.col(qualify_column_name(name, key) if index else key).cast(pl.String)
            )
            for index, name in enumerate(results)
        )
        for key in ("decision", "needs", "note")
    }
    if (primary := batch.cycle_result.primary).missing_prerequisites:
        # The note of the first decision has the row's warnings and input errors.
        alerts = pl.when(pl.Series(primary.skipped)).then("note")
        notes = pl.concat_str(alerts, texts["note"], separator=_("; "), ignore_nulls=True)
        texts["note"] = notes.replace("", None)
    table, is_corrected = batch.table, _find_corrected_rows(batch)
    return create_advice_frame(_shorten_settlement_notes(batch, is_corrected), labels=True).select(
        **texts,
        name=names.fill_null(""),
        line=pl.Series(map(table.get_line, range(len(table))), dtype=pl.Int64),
        status=pl.Series([status.value for status in STATUSES]).gather(statuses.max(axis=0)),
        settled=pl.Series(batch.settled),
        corrected=pl.Series(is_corrected),
        is_firm=pl.Series(statuses.max(axis=0) == 0),
    )
