"""Reads a table a batch at a time, and runs the decision cycle on each batch."""

import os
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from casuist.batch.added_columns import AddedColumns
from casuist.batch.constants import fill_blanks, parse_constants
from casuist.batch.settlement import AnsweredRows, apply_answers
from casuist.decision_cycle.cycle import CycleResult, run_decision_cycle
from casuist.decision_cycle.result import DecisionResult
from casuist.diagnostics import CasuistError
from casuist.explanation.advice_table import append_columns, create_advice_frame
from casuist.i18n import _
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.retention.record_answers import RecordAnswers
from casuist.retrieval.blocks import get_thread_count, register_worker
from casuist.rules.annotations import RowAnnotations
from casuist.rules.interpreter.limits import BatchTooLargeError
from casuist.storage.caching import cached_property
from casuist.tables.aggregation import DecodedBatch, aggregate_batches
from casuist.tables.body import get_expected_spellings
from casuist.tables.column_errors import ColumnErrorCounter
from casuist.tables.evidence import NotationEvidence
from casuist.tables.facts import DecodedTable, read_facts
from casuist.tables.mapping import ColumnMap
from casuist.tables.sources import as_table, stream_table
from casuist.tables.table import Table
from casuist.vocabulary.attributes import Attribute
from casuist.vocabulary.columns import Floats, IndexArray, Mask, get_false_mask
from casuist.vocabulary.display import format_repr, format_value

BATCH_ROWS = 64_000
_MAX_RULE_ROW_PAIRS = 65_000_000
"""Each rule keeps a few bytes for each row, so many rules call for smaller batches."""
_MAX_PARALLEL_BATCHES = 2
"""Batches that are decided at once. More would cost memory, and wait for Python's lock."""
_LINE_FORMATS = (".csv", ".tsv", ".tab", ".txt", ".jsonl", ".ndjson")
_STREAMED_RECORD_FORMATS = (".parquet", ".jsonl", ".ndjson")
"""Their readers yield independent tables, which share no `Table.evidence`."""
_SAMPLE_BYTES = 4_000_000


@dataclass(eq=False)
class Batch:
    """Some rows of a table, which are decided when their advice is first requested."""

    knowledge: KnowledgeBase
    table: Table
    reading: DecodedTable
    answers: RecordAnswers | None = None
    """What people answered and settled for records, if anything."""

    def __repr__(self) -> str:
        return format_repr(self, domain=self.knowledge.directories.name, row_count=len(self.table))

    @cached_property
    def answered_rows(self) -> AnsweredRows:
        return apply_answers(self.knowledge, self.table, self.reading, self.answers)

    @cached_property
    def cycle_result(self) -> CycleResult:
        rows = self.answered_rows
        faults: RowAnnotations[str] = RowAnnotations(rows.facts.size)
        for fault in rows.faults:
            for row in fault.rows.tolist():
                text = _("row {row}, {fault}", row=self.table.get_line(row), fault=str(fault))
                faults.add(text, np.array([row]))
        result = run_decision_cycle(self.knowledge, rows.facts, faults, None, rows.settlements)
        rows.add_notes(result.primary.justification.notes)
        result.release_caches()
        return result

    @property
    def settled(self) -> Mask:
        """The rows whose outcome a person settled, unless a guard vetoes it."""
        if (settlements := self.answered_rows.settlements) is None:
            return get_false_mask(len(self.table))
        return settlements.is_settled & self.cycle_result.primary.by_confirmation

    def take(self, rows: IndexArray) -> "Batch":
        """Return the distinct `rows` as a batch that is not decided yet."""
        return replace(self, table=self.table.take(rows), reading=self.reading.take(rows))

    def split_in_half(self) -> Iterator["Batch"]:
        """Yield the first and the second half of the rows as batches of their own."""
        half_size = (len(self.table) + 1) // 2
        for start, table in zip((0, half_size), self.table.split_batches(half_size), strict=True):
            reading = self.reading.take(np.arange(start, start + len(table)))
            yield replace(self, table=table, reading=reading)

    def frame(self, *, labels: bool = False, added: AddedColumns | None = None) -> pl.DataFrame:
        """Return the input rows with the advice columns, and then the `added` ones, appended."""
        advice = create_advice_frame(self.cycle_result, labels=labels)
        if added and (added.values or added.unit_costs):
            advice = append_columns(advice, added.create_frame(self.cycle_result, labels=labels))
        return append_columns(self.table.frame, advice)

    def get_amounts(self, attribute: Attribute | None) -> Floats:
        """Return each row's value of `attribute`, with NaN where it is unknown or negative."""
        if attribute is None:
            return np.full(len(self.table), np.nan)
        numbers = self.cycle_result.context.get_column(attribute.name).data
        return np.where(numbers >= 0, numbers, np.nan)

    def get_outcome_titles(self) -> tuple[list[str], IndexArray]:
        """Return the lead decisions' outcome titles, after "" for none, and each row's index."""
        indices = {"": 0}

        def encode_outcomes(result: DecisionResult) -> IndexArray:
            attribute, outcome = result.rules.decision.outcome, result.outcome
            if outcome.levels is None:
                titles, codes = [attribute.title], outcome.known.astype(np.intp)
            else:
                titles = [format_value(attribute, level) for level in outcome.levels]
                codes = outcome.data.astype(np.intp) + 1
            title_indices = [indices.setdefault(title, len(indices)) for title in ("", *titles)]
            return np.array(title_indices, np.intp).take(codes)

        codes = self.cycle_result.gather_lead(encode_outcomes)
        return list(indices), codes


def iter_batches(
    knowledge: KnowledgeBase,
    source: Any,
    *,
    column_map: ColumnMap | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    constants: Mapping[str, Any] | None = None,
    answers: RecordAnswers | None = None,
) -> Iterator[Batch]:
    vocabulary = knowledge.vocabulary
    constant_columns = parse_constants(constants or {}, vocabulary)
    rows = min(BATCH_ROWS, max(_MAX_RULE_ROW_PAIRS // (len(knowledge.rule_set.rules) + 1), 4096))
    expected = [*get_expected_spellings(vocabulary), *(column_map.columns if column_map else ())]
    is_path = isinstance(source, str | os.PathLike)
    # An iterator of records could not be read a second time.
    source = source if is_path else as_table(source)
    read_tables = partial(
        stream_table, source, rows, encoding=encoding, sheet=sheet, expected=expected
    )
    evidence = None
    if is_path and Path(source).suffix.lower() in _STREAMED_RECORD_FORMATS:
        evidence = NotationEvidence(lambda: (table.frame for table in read_tables()))

    def decode_tables() -> Iterator[DecodedBatch]:
        for part in read_tables():
            table = replace(part, evidence=evidence) if evidence else part
            yield table, read_facts(table, vocabulary, column_map=column_map, strict_columns=False)

    def read_batches(counter: ColumnErrorCounter) -> Iterator[DecodedBatch]:
        decoded = decode_tables()
        if knowledge.aggregator:
            decoded = aggregate_batches(knowledge.aggregator, vocabulary, decoded, rows)
        for table, reading in decoded:
            counter.add_batch(table, reading.facts, reading.faults)
            yield table, reading

    counter, is_verified, reported_messages = ColumnErrorCounter(), False, set[str]()
    for table, reading in read_batches(counter):
        if not is_verified and counter.get_problems():
            # The rows so far are mostly invalid, but only the whole column can be refused.
            total_counter = ColumnErrorCounter()
            deque(read_batches(total_counter), maxlen=0)
            if problems := total_counter.get_problems():
                raise CasuistError(*problems)
            is_verified = True
        all_notices = (*reading.notices, *(answers.notices if answers else ()))
        notices = [notice for notice in all_notices if notice.message not in reported_messages]
        reported_messages.update(notice.message for notice in notices)
        reading = fill_blanks(reading, constant_columns)
        table = replace(table, notices=(*table.notices, *notices))
        yield Batch(knowledge, table, reading, answers)


def decide_batches(
    batches: Iterable[Batch], *, labels: bool, added: AddedColumns | None = None
) -> Iterator[tuple[Batch, pl.DataFrame]]:
    """Yield each batch with its `frame` in order, while threads decide the next batches."""

    def decide_batch(batch: Batch) -> list[tuple[Batch, pl.DataFrame]]:
        with suppress(BatchTooLargeError), register_worker():
            return [(batch, batch.frame(labels=labels, added=added))]
        return [result for half in batch.split_in_half() for result in decide_batch(half)]

    threads = min(get_thread_count(), _MAX_PARALLEL_BATCHES)
    running: deque[Future[list[tuple[Batch, pl.DataFrame]]]] = deque()
    with ThreadPoolExecutor(threads, thread_name_prefix="casuist-decide") as pool:
        for batch in batches:
            batch.knowledge.build_indexes()
            running.append(pool.submit(decide_batch, batch))
            if len(running) > threads:
                yield from running.popleft().result()
        while running:
            yield from running.popleft().result()


def estimate_row_count(table: Table) -> int:
    """Return an estimate of the row count of the source of a first batch, for a progress bar."""
    suffix = table.path.suffix.lower() if table.path else ""
    if table.path and suffix == ".parquet":
        return int(pl.scan_parquet(table.path, glob=False).select(pl.len()).collect().item())
    if table.path and suffix in _LINE_FORMATS:
        with table.path.open("rb") as file:
            head = file.read(_SAMPLE_BYTES)
        return head.count(b"\n") * table.path.stat().st_size // max(len(head), 1)
    return len(table if table.source_table is None else table.source_table)
