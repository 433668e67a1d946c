"""Identifies the rows of a table, and matches them with the entries of `RecordAnswers`."""

import json
import re
from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from casuist.case_base.cases import CASE_ID
from casuist.identifiers import fold
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.knowledge_base.record_keys import create_key_frame, has_key
from casuist.retention.record_answers import RecordAnswers
from casuist.retention.row_origin import derive_periods
from casuist.tables.cells import as_texts, flatten_frame
from casuist.tables.table import Table
from casuist.vocabulary.attributes import Vocabulary
from casuist.vocabulary.columns import Facts

_MAX_CELL_LENGTH = 100
_PAIR_SCHEMA = pl.Schema({"row": pl.Int64(), "entry": pl.Int64(), "is_exact": pl.Boolean()})
_ID_HEADER = re.compile(r"(.* )?id|.*(编号|代码|编码)")


def find_id_header(table: Table, vocabulary: Vocabulary) -> str | None:
    """Return the header of the domain's `id_column` or of `case_id`, if `table` has it."""
    headers = {fold(header): header for header in table.frame.columns}
    spellings = (*vocabulary.id_columns, *CASE_ID.spellings)
    return next(filter(None, (headers.get(fold(spelling)) for spelling in spellings)), None)


def find_name_header(table: Table, vocabulary: Vocabulary) -> str | None:
    """Return the header of the column that best names a row that has no record key."""
    headers = table.frame.columns
    id_like = (header for header in headers if _ID_HEADER.fullmatch(fold(header)))
    return find_id_header(table, vocabulary) or next(id_like, headers[0] if headers else None)


def get_cell_texts(column: pl.Series) -> pl.Series:
    return as_texts(flatten_frame(column.to_frame()).to_series())


def normalize_cells(column: pl.Series) -> pl.Series:
    """Return texts that stay equal when a spreadsheet saves the table again; null for a blank.

    >>> normalize_cells(pl.Series(["007", "7.0", "6.30", " A1 ", "100", ""])).to_list()
    ['7', '7', '6.3', 'a1', '100', None]
    """
    texts = get_cell_texts(column).str.strip_chars().str.slice(0, _MAX_CELL_LENGTH)
    number = r"^(-?)0*(\d+)(?:\.0*|(\.\d*[1-9])0*)?$"
    return texts.str.to_lowercase().str.replace(number, "${1}${2}${3}").replace("", None)


def match_entries(
    knowledge: KnowledgeBase, table: Table, facts: Facts, answers: RecordAnswers
) -> pl.DataFrame:
    """Return the `row` and `entry` pairs of the same record and period, sorted.

    `is_exact` is false where only one of the two gives some part of `within`.
    """
    parts = [*_match_keys(knowledge, facts, answers), *_match_cells(table, answers)]
    typed = (part.select(_PAIR_SCHEMA.names()).cast(_PAIR_SCHEMA) for part in parts)
    pairs = pl.concat([_PAIR_SCHEMA.to_frame(), *typed]).sort("row", "entry")
    if pairs.is_empty():
        return pairs
    periods = derive_periods(knowledge, facts.take(pairs["row"].to_numpy()))
    stored = answers.periods[pairs["entry"].to_numpy()]
    return pairs.filter((periods == stored) | (np.isnan(periods) & np.isnan(stored)))


def _match_keys(
    knowledge: KnowledgeBase, facts: Facts, answers: RecordAnswers
) -> Iterator[pl.DataFrame]:
    record, vocabulary = knowledge.file.record, knowledge.vocabulary
    if record is None or not (is_keyed := has_key(record, vocabulary, answers.keys)).any():
        return
    rows = create_key_frame(record, vocabulary, facts)
    all_parts, rows = rows.columns, rows.with_row_index("row")
    entries = create_key_frame(record, vocabulary, answers.keys).with_row_index("entry")
    is_row = answers.origins["is_row"].to_numpy()
    exact = rows.join(entries.filter(is_keyed & is_row), all_parts, nulls_equal=True)
    yield exact.with_columns(is_exact=True)
    # A key that a person typed may lack a part of `within`, or have one that the table lacks.
    key_parts = [f"part {name}" for name in record.key]
    pairs = rows.join(entries.filter(is_keyed & ~is_row), key_parts)
    within = [(pl.col(p), pl.col(f"{p}_right")) for p in all_parts if p not in key_parts]
    agrees = pl.all_horizontal(True, *((own == other).fill_null(True) for own, other in within))
    is_exact = pl.all_horizontal(True, *(own.eq_missing(other) for own, other in within))
    yield pairs.filter(agrees).with_columns(is_exact=is_exact)


def _match_cells(table: Table, answers: RecordAnswers) -> Iterator[pl.DataFrame]:
    entries = answers.origins.select("headers", "cells").with_row_index("entry")
    columns = {fold(column.name): column for column in table.frame.get_columns()}
    for group in entries.drop_nulls("headers").partition_by("headers"):
        headers = json.loads(group["headers"][0])
        if all(header in columns for header in headers):
            stored = [group["cells"].list.get(index) for index in range(len(headers))]
            yield _join_cells([columns[header] for header in headers], stored, group["entry"])


def _join_cells(
    columns: Sequence[pl.Series], stored: Sequence[pl.Series], entry_indices: pl.Series
) -> pl.DataFrame:
    """Join on all `columns`. The most selective go first, so that few cells are normalized."""
    rows = pl.DataFrame({"row": np.arange(len(columns[0]))})
    entries = pl.DataFrame({"entry": entry_indices})
    for index in sorted(range(len(columns)), key=lambda index: -stored[index].n_unique()):
        cells = normalize_cells(columns[index].gather(rows["row"])).alias(str(index))
        is_stored = cells.is_in(stored[index].implode(), nulls_equal=True)
        rows = rows.with_columns(cells).filter(is_stored)
        entries = entries.with_columns(stored[index].alias(str(index)))
    return rows.join(entries, entries.columns[1:], nulls_equal=True).with_columns(is_exact=True)
