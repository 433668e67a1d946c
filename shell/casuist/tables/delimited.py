"""Read CSV and TSV: well-formed blocks with Polars, all others with the csv module."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from casuist.diagnostics import CasuistError, Place, Problem, create_error
from casuist.i18n import _
from casuist.identifiers import fold
from casuist.storage.files import create_decode_error, describe_encoding
from casuist.tables.blocks import MAX_LINE_BYTES, read_blocks, read_text_blocks
from casuist.tables.body import RecordFilter, find_empty_columns
from casuist.tables.evidence import NotationEvidence, get_default_decimal
from casuist.tables.formulas import unescape_formulas
from casuist.tables.headers import HEAD_ROWS, Header, find_header, is_numeric
from casuist.tables.table import Request, Table
from casuist.vocabulary.columns import Mask
from casuist.vocabulary.notation import ParseOptions

if TYPE_CHECKING:
    from _csv import Reader

SEPARATORS = "\t;,|，"
_HEAD_BYTES = 1_000_000
_MAX_LIST_LENGTH = 4
"""If only a few rows split into at most this many cells, they may be lists in one column."""


@dataclass(frozen=True)
class _Dialect:
    separator: str
    padded: bool = False
    """Whether spaces occur between a separator and an opening quotation mark."""

    def create_reader(self, lines: Iterator[str], strict: bool = False) -> "Reader":
        return csv.reader(
            lines, delimiter=self.separator, skipinitialspace=self.padded, strict=strict
        )


def read_delimited(path: Path, request: Request) -> Iterator[Table]:
    """Yield a table for each block of the file."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    tables = _parse_blocks(path, request)
    first, header, is_only_block = next(tables)

    def read_frames() -> Iterator[pl.DataFrame]:
        for table in (
            [first] if is_only_block else (t for t, *_rest in _parse_blocks(path, request))
        ):
            yield table.frame if table.overlong is None else table.frame.filter(~table.overlong)

    def may_contain_commas() -> bool:
        # Between comma separators, a cell can hold a comma only if it is quoted.
        mark = b'"' if first.separator == "," else b","
        blocks = (block for block, _last in read_text_blocks(path, request))
        return first.separator == ";" or any(
            mark in block or (not block.isascii() and "，".encode() in block) for block in blocks
        )

    evidence = NotationEvidence(read_frames, False, may_contain_commas)
    # Output follows the decimal commas of the input, unless commas separate its cells.
    marks = evidence.get_decimal_marks() if is_only_block or first.separator != "," else []
    notation = ParseOptions(marks[0] if len(marks) == 1 else get_default_decimal(first.separator))
    record_filter = RecordFilter(header, read_frames)
    empty_columns = find_empty_columns(header, read_frames)
    for table in chain([first], (table for table, *_rest in tables)):
        records = record_filter.filter_rows(table, is_first=table is first)
        notices = records.notices
        if table is first and not request.expected:
            notices += _report_encoding(table)
        frame = records.frame.drop(empty_columns)
        yield replace(records, frame=frame, notation=notation, evidence=evidence, notices=notices)


def _report_encoding(table: Table) -> tuple[Problem, ...]:
    """Return a notice of the guessed encoding, for a table that no vocabulary will check."""
    if not table.encoding:
        return ()
    cells = (column.filter(column.str.contains(r"[^\x00-\x7f]")).head(1) for column in table.frame)
    text = next((t for t in chain(table.frame.columns, *cells) if not t.isascii()), "")
    if not table.may_be_misdecoded(text):
        return ()
    message = _("the encoding was guessed; check that this text is right: {text}", text=text[:40])
    return (Problem(message, table.get_place(), describe_encoding(table.encoding), "note"),)


def _parse_blocks(path: Path, request: Request) -> Iterator[tuple[Table, Header, bool]]:
    """Yield all rows of each block, with the header and whether the block is the last."""
    blocks = read_blocks(path, request)
    first = next(blocks)
    dialect, header, start = _detect_layout(first[0], path, request)
    template = Table(pl.DataFrame(), path, separator=dialect.separator, repeated=header.repeated)
    line, rest = header.end + 1, b""
    for chunk, last, encoding in chain([first], blocks):
        block = rest + chunk
        frame, overlong, rest = _parse_fast(block, start, dialect, header), None, b""
        if frame is None:
            location = Place(path, line)
            frame, overlong, rest = _parse_lenient(block[start:], dialect, header, location, last)
        start = 0
        if b"'" in block:
            frame = frame.select(unescape_formulas(pl.all()))
        lines = np.arange(line, line + frame.height)
        line += frame.height
        table = replace(template, frame=frame, lines=lines, overlong=overlong, encoding=encoding)
        yield table, header, last


def _detect_layout(block: bytes, path: Path, request: Request) -> tuple[_Dialect, Header, int]:
    """Return the dialect, the header, and the byte offset after the header."""
    text = io.StringIO(block[:_HEAD_BYTES].decode(errors="surrogateescape"), newline="")
    lines = list(islice(text, 4 * HEAD_ROWS))
    if any("\0" in line for line in lines):
        raise create_decode_error(Place(path))
    declared = re.fullmatch(r'"?sep=(.)"?\s*', lines[0]) if lines else None
    separator = declared[1] if declared else _detect_separator(lines, request.expected)
    opening = re.compile(rf'{re.escape(separator)} +"(?!["{re.escape(separator)}\r\n])')
    dialect = _Dialect(separator, any(map(opening.search, lines)))
    head, ends = _parse_head(lines, dialect)
    head = [[_drop_surrogates(cell) for cell in row] for row in head]
    if declared:
        head[0] = []
    header = find_header(head, request.expected, path)
    if any(name.startswith("'") for name in header.names):
        names = pl.DataFrame({"name": header.names}).select(unescape_formulas(pl.all()))["name"]
        header = replace(header, names=names.to_list()) if names.is_unique().all() else header
    before = "".join(lines[: ends[header.end - 1]])
    return dialect, header, len(before.encode(errors="surrogateescape"))


def _drop_surrogates(cell: str) -> str:
    return cell if cell.isascii() else cell.encode(errors="replace").decode()


def _parse_head(lines: list[str], dialect: _Dialect) -> tuple[list[list[str]], list[int]]:
    """Return the first rows, and the line number on which each ends."""
    reader, rows, ends = dialect.create_reader(iter(lines)), [], []
    with suppress(csv.Error):  # Parsing the body reports it, with its location.
        for row in islice(reader, HEAD_ROWS):
            rows.append(row)
            ends.append(reader.line_num)
    return rows, ends


def _detect_separator(lines: list[str], expected: frozenset[str]) -> str:
    """Return the separator that splits the most rows into equal cell counts."""

    def compute_score(separator: str) -> tuple[int, int]:
        rows = [row for row in _parse_head(lines, _Dialect(separator))[0] if row]
        split = [row for row in rows if len(row) > 1]
        if not split or (split[0] is not rows[0] and all(map(is_numeric, split[0]))):
            return 0, 0
        if len(split) <= len(rows) / 2 and split[0] is not rows[0]:
            is_one_column = fold(rows[0][0]) in expected or split[-1] is not rows[-1]
            if is_one_column and max(map(len, split)) <= _MAX_LIST_LENGTH:
                return 0, 0
        width, count = Counter(map(len, split)).most_common(1)[0]
        return len(split) + count, width

    scores = {s: compute_score(s) for s in SEPARATORS if any(s in line for line in lines)}
    best = max(scores, key=scores.__getitem__, default=",")
    if best in scores and scores[best][0]:
        return best
    return next((s for s in ",\t;" if s not in scores), "\x1f")  # The table has one column.


def _parse_fast(block: bytes, start: int, dialect: _Dialect, header: Header) -> pl.DataFrame | None:
    """Parse from byte `start`, without copying `block`. Return None if Polars cannot."""
    if start and block[start - 1] != ord("\n"):
        return None
    if dialect.padded or not dialect.separator.isascii():
        return None
    quoted = b'"' in block
    if quoted and (block.count(b'"', start) % 2):
        return None
    try:
        frame = pl.read_csv(
            block,
            has_header=False,
            skip_lines=block.count(b"\n", 0, start),
            separator=dialect.separator,
            schema=dict.fromkeys(header.names, pl.String),
            missing_columns="insert",
            extra_columns="raise",
            truncate_ragged_lines=False,
        )
    except pl.exceptions.PolarsError:
        return None
    return frame.select(pl.all().replace("", None)) if quoted and b'""' in block else frame


def _parse_lenient(
    block: bytes, dialect: _Dialect, header: Header, start: Place, last: bool
) -> tuple[pl.DataFrame, Mask, bytes]:
    """Return the rows of `block`, a mask of overlong rows, and any incomplete last row."""
    try:
        lines = list(io.StringIO(block.decode(), newline=""))
    except UnicodeDecodeError as error:
        line = start.line + block.count(b"\n", 0, error.start)
        raise create_decode_error(replace(start, line=line), "utf_8") from None
    width, reader, line_count = len(header.names), dialect.create_reader(iter(lines)), 0
    rows: list[list[str]] = []
    overlong: list[bool] = []
    try:
        for row in reader:
            if reader.line_num > line_count + 1 or reader.line_num == len(lines):
                # An unclosed quotation mark must not consume the following rows.
                _check_closed(lines[line_count : reader.line_num], row, dialect)
            line_count = reader.line_num
            overlong.append(len(row) > width and any(cell.strip() for cell in row[width:]))
            if overlong[-1]:
                row[width - 1] = dialect.separator.join(row[width - 1 :])
            rows.append(row[:width] + [""] * (width - len(row)))
    except csv.Error:
        if last or reader.line_num < len(lines):
            raise _create_quote_error(replace(start, line=start.line + len(rows))) from None
    frame = pl.DataFrame(rows, dict.fromkeys(header.names, pl.String), orient="row")
    rest = "".join(lines[line_count:]).encode()
    return frame.select(pl.all().replace("", None)), np.array(overlong, bool), rest


def _check_closed(lines: list[str], row: list[str], dialect: _Dialect) -> None:
    if len(lines) > 1 or (row and row[-1].endswith(("\n", "\r"))):
        list(dialect.create_reader(iter(lines), strict=True))


def _create_quote_error(location: Place) -> CasuistError:
    hint = _("close it, or remove it")
    return create_error(_("a quotation mark in this row is not closed"), location, hint)
