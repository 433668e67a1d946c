"""Separates a sheet's records from its blank rows, totals, footnotes and repeated headers.

The result for a row depends neither on its position nor on the batch that holds it.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl

from casuist.diagnostics import Place, Problem
from casuist.i18n import _
from casuist.identifiers import fold
from casuist.tables.evidence import FrameReader
from casuist.tables.headers import Header, is_numeric
from casuist.tables.table import Table
from casuist.vocabulary.attributes import Vocabulary
from casuist.vocabulary.columns import Floats
from casuist.vocabulary.notation import is_null_token

_LABEL_END = r"\s*(?:[(（][^()（）]*[)）]\s*)?[:：]?\s*$"
_TOTAL = (
    r"(?i)^\s*(?:共\s*计|grand total|(?:[^\s,，。;；]{1,12}\s*)?[合总小]\s*计|\S+ 汇总"
    rf"|(?:\S+ ){{0,3}}sub-?total){_LABEL_END}"
)
# These can be values too ("total" damage), so they count only if the other rows confirm it.
_POSSIBLE_TOTAL = rf"(?i)^\s*(?:totals?|sum|average|mean|平均值?|汇总|总和){_LABEL_END}"
_MEAN = re.compile(r"(?i)average|mean|平均")
_FOOTNOTE = (
    r"(?i)^\s*(?:[#*]\s*(?:[^\d\s]|\d+\s)|[#*]\s*$|```"
    r"|(?:notes?|sources?|注|备注|说明|(?:数据|资料)来源|[制填]表人?|审核人?|负责人)\s*\d?[:：])"
)
_LABEL_COLUMN_COUNT = 3
"""A total's label is in one of this many first columns, or is the row's first cell."""


def get_expected_spellings(vocabulary: Vocabulary) -> list[str]:
    """Return `expected` for a reader: column names, and `column=value` for total-like values."""
    attributes = [*vocabulary.attributes.values(), *vocabulary.results.values()]
    total_label = re.compile(f"(?i){_TOTAL[4:]}|{_POSSIBLE_TOTAL[4:]}")
    return vocabulary.names.spellings + [
        f"{column}={spelling}"
        for attribute in attributes
        for value in attribute.values
        for spelling in filter(total_label.match, value.spellings)
        for column in attribute.spellings
    ]


def extract_records(table: Table, header: Header) -> Table:
    """Return the records of `table`, which holds all text rows of a sheet."""
    return RecordFilter(header, lambda: [table.frame]).filter_rows(table, is_first=True)


def drop_empty_columns(table: Table, header: Header) -> Table:
    """Return `table` without the columns that have neither a name nor a value."""
    empty = find_empty_columns(header, lambda: [table.frame])
    return replace(table, frame=table.frame.drop(empty)) if empty else table


def find_empty_columns(header: Header, read_frames: FrameReader) -> list[str]:
    """Return the columns that have neither a name nor a value in any frame."""
    empty = header.unnamed
    for frame in read_frames() if empty else ():
        empty = [name for name in empty if frame[name].null_count() == frame.height]
        if not empty:
            break
    return empty


@dataclass
class _Statistics:
    """Aggregates over the rows of a sheet, with an array element for each column."""

    null_counts: Floats
    number_counts: Floats
    sums: Floats
    """One row for each decimal separator."""
    row_count: int = 0
    labels: Counter[tuple[int, str]] = field(default_factory=Counter)
    """How often each possible label of a total occurs in each column."""
    examples: dict[tuple[int, str], pl.DataFrame] = field(default_factory=dict)


@dataclass(eq=False)
class RecordFilter:
    """Filters each block of one sheet. `read_frames` is called only for a possible total."""

    header: Header
    read_frames: FrameReader

    def filter_rows(self, table: Table, *, is_first: bool) -> Table:
        """Return the records of one block, with a notice for each non-blank row that is dropped."""
        blank, dropped, candidates = self._classify_rows(table.frame)
        for key, rows in candidates.items():
            dropped += rows if key in self._confirmed_labels else []
        notices = []
        for index in sorted(set(dropped)):
            line = table.get_line(index)
            message = _("totals, notes or repeated headers were left out: row {rows}", rows=line)
            notices.append(Problem(message, table.get_place(index), severity="note"))
        if is_first and self.header.title_lines and table.path:
            count, location = len(self.header.title_lines), self.header.title_lines[0]
            message = _("rows skipped above the header: {count}", count=count)
            notices.insert(0, Problem(message, Place(table.path, location), severity="note"))
        if is_first and self.header.has_dash_row and table.path:
            message = _("the row of dashes below the header was skipped")
            notices.append(Problem(message, Place(table.path, self.header.end), severity="note"))
        if blank or dropped:
            mask = np.ones(len(table), bool)
            mask[blank + dropped] = False
            table = replace(table.take(mask), source_table=None)
        units = self.header.caption_units
        return replace(table, notices=(*table.notices, *notices), caption_units=units)

    def _classify_rows(
        self, frame: pl.DataFrame
    ) -> tuple[list[int], list[int], dict[tuple[int, str], list[int]]]:
        """Return blank rows, non-records, and possible totals by label column and label."""
        # The first columns exclude nearly every row, so a clean table needs no further scan.
        label = f"(?:{_TOTAL})|(?:{_POSSIBLE_TOTAL})"
        first = pl.nth(0)
        label_indices = range(1, frame.width)[: _LABEL_COLUMN_COUNT - 1]
        is_suspect = pl.any_horizontal(
            first.is_null() | (first == self.header.names[0]),
            first.str.contains(rf"^\s*$|{label}|(?:{_FOOTNOTE})"),
            *(pl.nth(i).str.contains(label) for i in label_indices),
        )
        rows = frame.select(is_suspect.fill_null(False)).to_series().arg_true()
        if rows.is_empty():
            return [], [], {}
        cells = frame[rows].select(pl.all().str.strip_chars().replace("", None))
        columns = [pl.nth(i) for i in range(frame.width)]
        repeats = [c.eq_missing(n.strip()) for c, n in zip(columns, self.header.names, strict=True)]
        is_header = pl.sum_horizontal(repeats) >= max(2, frame.width - len(self.header.unnamed))
        is_footnote = pl.all_horizontal(c.str.contains(_FOOTNOTE).fill_null(True) for c in columns)
        flags = cells.select(
            blank=pl.coalesce(columns).is_null(),
            dropped=is_header | (is_footnote & (frame.width > 1)),
        )
        dropped = rows.filter(flags["dropped"] & ~flags["blank"]).to_list()
        candidates: dict[tuple[int, str], list[int]] = {}
        for index, text, mask in self._find_labels(cells, label):
            if re.match(_TOTAL, text):
                dropped += rows.filter(mask).to_list()
            else:
                candidates.setdefault((index, fold(text)), []).extend(rows.filter(mask))
        return rows.filter(flags["blank"]).to_list(), dropped, candidates

    def _find_labels(
        self, cells: pl.DataFrame, pattern: str
    ) -> Iterator[tuple[int, str, pl.Series]]:
        """Yield the column index, text and row mask of each label that is no declared value."""
        is_leading = pl.repeat(True, cells.height, eager=True)
        for index, column in enumerate(cells):
            is_eligible = is_leading | (index < _LABEL_COLUMN_COUNT)
            if not is_eligible.any():
                break
            for text in column.filter(is_eligible & column.str.contains(pattern)).unique():
                if fold(f"{column.name.strip()}={text}") not in self.header.expected:
                    yield index, text, is_eligible & column.eq_missing(text)
            is_leading &= column.is_null()

    @cached_property
    def _confirmed_labels(self) -> set[tuple[int, str]]:
        statistics = self._compute_statistics()
        unique = {k: row for k, row in statistics.examples.items() if statistics.labels[k] == 1}
        for row in unique.values():
            _add_rows(statistics, row, -1)
        confirmed = {key for key, row in unique.items() if self._is_total(statistics, key, row)}
        # A label among numeric ids in the first column is no id, however often it occurs.
        first_labels = {key for key in statistics.labels if key[0] == 0}
        label_count = sum(statistics.labels[key] for key in first_labels - unique.keys())
        filled_count = statistics.row_count - statistics.null_counts[0] - label_count
        return confirmed | (
            first_labels if statistics.number_counts[0] == filled_count > 0 else set()
        )

    def _compute_statistics(self) -> _Statistics:
        width = len(self.header.names)
        statistics = _Statistics(np.zeros(width), np.zeros(width), np.zeros((2, width)))
        for frame in self.read_frames():
            blank, dropped, candidates = self._classify_rows(frame)
            mask = np.ones(frame.height, bool)
            mask[blank + dropped] = False
            _add_rows(statistics, frame.filter(mask), 1)
            for key, rows in candidates.items():
                statistics.labels[key] += len(rows)
                statistics.examples[key] = frame[rows[:1]]
        return statistics

    def _is_total(self, statistics: _Statistics, key: tuple[int, str], row: pl.DataFrame) -> bool:
        """Return whether `row` aggregates the other rows, as the label in `key` states."""
        index, label = key
        cells = {i: c.strip() for i, c in enumerate(row.row(0)) if c and not is_null_token(c)}
        amounts = [i for i in cells if i > index]
        if not amounts or not all(is_numeric(cells[i]) for i in amounts):
            return False
        is_mean = bool(_MEAN.match(label))
        is_complete = statistics.null_counts == 0
        lacks_cell = any(is_complete[i] for i in range(row.width) if i not in cells)
        is_known_column = fold(self.header.names[index]) in self.header.expected
        if lacks_cell and min(cells) == index and not (is_mean or is_known_column):
            return statistics.row_count > 0
        stated = _sum_numbers(row)[:, amounts]
        counts = statistics.number_counts[amounts]
        expected = statistics.sums[:, amounts] / (np.maximum(counts, 1) if is_mean else 1)
        decimal_places = np.array([len(re.sub(r"^[^.,]*[.,]?|%", "", cells[i])) for i in amounts])
        tolerance = 0.5 * 10.0**-decimal_places + 1e-9 * np.abs(expected)
        matches = (np.abs(stated - expected) <= tolerance) & (counts > 1)
        # Zeros add up to zero in any row, and a constant column equals its mean in any row.
        is_confirmed = (matches & (stated != 0)).any(axis=1)
        return bool((is_confirmed & (matches.mean(axis=1) >= (1 if is_mean else 0.5))).any())


def _parse_numbers(decimal: str) -> pl.Expr:
    grouping = "," if decimal == "." else "."
    digits = pl.all().str.replace_many([grouping, " ", "\xa0", "%", decimal], [*[""] * 4, "."])
    return digits.cast(pl.Float64, strict=False).fill_nan(None)


def _sum_numbers(frame: pl.DataFrame) -> Floats:
    return np.array([frame.select(_parse_numbers(mark).sum()).row(0) for mark in ".,"], float)


def _add_rows(statistics: _Statistics, frame: pl.DataFrame, sign: int) -> None:
    statistics.row_count += sign * frame.height
    statistics.null_counts += sign * np.array(frame.null_count().row(0))
    statistics.number_counts += sign * np.array(frame.select(_parse_numbers(".").count()).row(0))
    statistics.sums += sign * _sum_numbers(frame)
