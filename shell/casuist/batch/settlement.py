"""Applies stored answers and settled outcomes to the rows of a batch."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import polars as pl

from casuist.batch.row_identity import match_entries
from casuist.case_base.confirmed_cases import NO_CASE, Settlements
from casuist.case_base.ids import Fingerprints, hash_rows, select_fields
from casuist.decision_cycle.messages import AdviceMessage, MessageCode, create_message
from casuist.i18n import _, join_phrases
from casuist.identifiers import fold
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.knowledge_base.record_keys import list_key_parts
from casuist.retention.record_answers import RecordAnswers
from casuist.rules.annotations import RowAnnotations
from casuist.tables.facts import CellError, DecodedTable
from casuist.tables.table import Table
from casuist.vocabulary.attributes import Kind, Vocabulary
from casuist.vocabulary.columns import Column, Facts, IndexArray, Mask, create_mask, union_masks
from casuist.vocabulary.display import format_value

_NO_ENTRY = -1


@dataclass(frozen=True, eq=False)
class AnsweredRows:
    """The rows of a batch after the stored answers were applied."""

    facts: Facts
    faults: Sequence[CellError]
    settlements: Settlements | None = None
    answered: Mapping[str, IndexArray] = field(default_factory=dict)
    """By attribute or child table, the rows whose value is an answer."""
    notes: Sequence[tuple[int, str]] = ()
    """Rows and their messages."""
    matched_cases: Sequence[int] = ()
    """The retained cases of these records and periods, as indices into the case base."""

    def add_notes(self, messages: RowAnnotations[AdviceMessage]) -> None:
        texts = pl.Series([text for _row, text in self.notes], dtype=pl.String)
        messages.add_each(
            np.array([row for row, _text in self.notes], np.intp),
            [texts.rank("dense").to_numpy()],
            lambda index: create_message(MessageCode.PLUGIN_TEXT, text=texts[index]),
        )


class _FieldComparison(NamedTuple):
    """One attribute or child table, for each pair of a row and an entry."""

    value: Fingerprints
    """The hash of the entry's value, or 0."""
    cell: Fingerprints
    is_answer: Mask
    is_contradicted: Mask
    """Whether the cell holds a value other than the entry's and the one that it replaced."""


def apply_answers(
    knowledge: KnowledgeBase,
    table: Table,
    reading: DecodedTable,
    answers: RecordAnswers | None,
) -> AnsweredRows:
    """Return `reading` with the latest answers of each row's record and period."""
    if (
        answers is None
        or (pairs := match_entries(knowledge, table, reading.facts, answers)).is_empty()
    ):
        return AnsweredRows(reading.facts, reading.faults)
    rows, entries, is_exact = (column.to_numpy() for column in pairs.get_columns())
    return _AnswerMerger(knowledge, table, reading, answers, rows, entries, is_exact).merge()


@dataclass(eq=False)
class _AnswerMerger:
    """`rows`, `entries` and `is_exact` have an item for each pair, sorted by row and then time."""

    knowledge: KnowledgeBase
    table: Table
    reading: DecodedTable
    answers: RecordAnswers
    rows: IndexArray
    entries: IndexArray
    is_exact: Mask
    notes: list[tuple[int, str]] = field(default_factory=list)

    def merge(self) -> AnsweredRows:
        fields = dict(self._compare_fields())
        is_contradicted = union_masks(len(self.rows), (f.is_contradicted for f in fields.values()))
        # Without a date or the whole key, only equal facts show that the entry still applies.
        is_certain = self.is_exact & ~np.isnan(self.answers.periods[self.entries])
        is_used = is_certain | ~is_contradicted
        facts, answered = self.reading.facts, {}
        for name, comparison in fields.items():
            is_usable = is_used & comparison.is_answer & ~comparison.is_contradicted
            latest = self._find_latest(is_usable)
            if len(latest := latest[comparison.value[latest] != comparison.cell[latest]]):
                answered[name] = self.rows[latest]
                facts = self._replace_field(facts, name, latest)
        settling = self._find_latest(is_used & (self.answers.cases[self.entries] != NO_CASE))
        self._add_answer_notes(facts, answered)
        self._add_contradiction_notes(fields, is_used)
        for row in np.unique(self.rows[is_used & ~self.is_exact]).tolist():
            message = _("the earlier answers may be of another record: the key is incomplete")
            self.notes.append((row, message))
        settlements = self._create_settlements(facts, fields, settling) if len(settling) else None
        faults = list(self._iter_remaining_faults(answered, settling))
        cases = self.answers.cases[self.entries[is_used]]
        matched_cases = cases[cases != NO_CASE].tolist()
        return AnsweredRows(facts, faults, settlements, answered, self.notes, matched_cases)

    @property
    def _vocabulary(self) -> Vocabulary:
        return self.knowledge.vocabulary

    def _compare_fields(self) -> Iterator[tuple[str, _FieldComparison]]:
        record, answers = self.knowledge.file.record, self.answers
        skipped = {*list_key_parts(record), record and record.date}
        for name in (*self._vocabulary.attributes, *self._vocabulary.tables):
            if (
                name in skipped
                or not (value := self._hash_field(answers.values, name, self.entries)).any()
            ):
                continue
            cell = self._hash_field(self.reading.cell_facts, name, self.rows)
            seen = self._hash_field(answers.seen, name, self.entries)
            is_answer = (value != 0) & (
                value != self._hash_field(answers.copied, name, self.entries)
            )
            is_contradicted = (value != 0) & (cell != 0) & (cell != value) & (cell != seen)
            yield name, _FieldComparison(value, cell, is_answer, is_contradicted)

    def _find_latest(self, mask: Mask) -> IndexArray:
        """Return the index of each row's latest pair in `mask`."""
        indices = np.flatnonzero(mask)
        return indices.compress(np.diff(self.rows[indices], append=_NO_ENTRY) != 0)

    def _replace_field(self, facts: Facts, name: str, pairs: IndexArray) -> Facts:
        both = Facts.concatenate([select_fields(f, [name]) for f in (facts, self.answers.values)])
        indices = np.arange(facts.size)
        indices[self.rows[pairs]] = facts.size + self.entries[pairs]
        merged = both.take(indices)
        columns = {**facts.columns, **merged.columns}
        return Facts(facts.size, columns, {**facts.children, **merged.children})

    def _create_settlements(
        self, facts: Facts, fields: Mapping[str, _FieldComparison], settling: IndexArray
    ) -> Settlements:
        rows, changed_titles = self.rows[settling], defaultdict(list)
        for name, comparison in fields.items():
            settled, current = comparison.value[settling], self._hash_field(facts, name, rows)
            for row in rows[(settled != 0) & (current != 0) & (settled != current)].tolist():
                changed_titles[row].append(self._get_title(name))
        for row, titles in changed_titles.items():
            message = _("changed since the record was settled: {names}", names=join_phrases(titles))
            self.notes.append((row, message))
        cases = np.full(facts.size, NO_CASE)
        cases[rows] = self.answers.cases[self.entries[settling]]
        contested_rows = np.array([*changed_titles, *rows[~self.is_exact[settling]]], np.intp)
        return Settlements(cases, create_mask(facts.size, contested_rows))

    def _iter_remaining_faults(
        self, answered: Mapping[str, IndexArray], settling: IndexArray
    ) -> Iterator[CellError]:
        """Yield the cell errors that no answer replaces, and that no person settled a row with."""
        accepted_rows = defaultdict(list)
        invalid_cells = self.answers.origins["invalid"].gather(self.entries[settling])
        for row, cells in zip(self.rows[settling].tolist(), invalid_cells, strict=True):
            for name_and_text in json.loads(cells).items() if cells else ():
                accepted_rows[name_and_text].append(row)
        for fault in self.reading.faults:
            name = fault.attribute.name
            rows = np.setdiff1d(fault.rows, answered.get(name, ()))
            accepted = np.intersect1d(rows, accepted_rows.get((name, fault.text), ()))
            message = _("taken as unknown: {fault}", fault=str(fault))
            self.notes += [(int(row), message) for row in accepted]
            if len(rows := np.setdiff1d(rows, accepted)):
                yield replace(fault, rows=rows)

    def _add_answer_notes(self, facts: Facts, answered: Mapping[str, IndexArray]) -> None:
        texts = defaultdict(list)
        for name, rows in answered.items():
            for row in rows.tolist():
                texts[row].append(self._format_field(facts, name, row))
        for row, row_texts in texts.items():
            self.notes.append((row, _("answers used: {answers}", answers=join_phrases(row_texts))))

    def _add_contradiction_notes(
        self, fields: Mapping[str, _FieldComparison], is_used: Mask
    ) -> None:
        replaced = defaultdict(list)
        titles: dict[int, dict[str, None]] = defaultdict(dict)
        has_used_entry = np.isin(self.rows, self.rows[is_used])
        for name, comparison in fields.items():
            latest = self._find_latest(is_used & comparison.is_answer)
            for pair in latest[comparison.is_contradicted[latest]]:
                text = self._format_field(self.answers.values, name, self.entries[pair])
                replaced[int(self.rows[pair])].append(text)
            is_outdated = comparison.is_contradicted & self.is_exact & ~has_used_entry
            for row in self.rows[is_outdated].tolist():
                titles[row][self._get_title(name)] = None
        for row, texts in replaced.items():
            message = _("the table replaces the answers {answers}", answers=join_phrases(texts))
            self.notes.append((row, message))
        for row, row_titles in titles.items():
            message = _(
                "earlier answers and advice were not used, because these have changed: {names}",
                names=join_phrases(row_titles),
            )
            self.notes.append((row, message))

    def _get_title(self, name: str) -> str:
        return (self._vocabulary.attributes.get(name) or self._vocabulary.tables[name]).title

    def _format_field(self, facts: Facts, name: str, row: int) -> str:
        if (attribute := self._vocabulary.attributes.get(name)) is None:
            return self._get_title(name)
        value = format_value(attribute, facts.column(attribute).at(row))
        return _("{name} = {value}", name=attribute.title, value=value)

    def _hash_field(self, facts: Facts, name: str, rows: IndexArray) -> Fingerprints:
        """Return a hash of the attribute or child table `name` in each of `rows`; 0 if unknown."""
        selected, attribute = (
            select_fields(facts, [name]).take(rows),
            self._vocabulary.attributes.get(name),
        )
        if attribute and attribute.kind is Kind.TEXT and (column := selected.columns.get(name)):
            # A spreadsheet turns the text 007 into 7, which is no change of fact.
            texts = (column.at(row) for row in range(len(column)))
            folded = Column.of(attribute, (text and fold(text) for text in texts))
            selected = Facts(selected.size, {name: folded})
        return hash_rows(selected)
