"""Read the rows of a child table from a column of record lists, or from a separate sheet."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from casuist.diagnostics import CasuistError, Problem, create_error
from casuist.i18n import _
from casuist.identifiers import fold
from casuist.tables.cells import as_texts
from casuist.tables.records import build_frame
from casuist.tables.table import Request, Table
from casuist.vocabulary.attributes import ChildTable
from casuist.vocabulary.columns import IndexArray, Mask
from casuist.vocabulary.notation import EMPTY_TOKENS, ParseOptions, is_null_token

_MAX_ERRORS = 10


class ChildRows(NamedTuple):
    """The concatenated child rows of all parent rows, in the layout of `Children`."""

    table: Table
    starts: IndexArray
    known: Mask
    malformed: IndexArray
    """The parent rows whose cell is not a list of records."""
    key: str | None = None
    """For a sheet, the key column of the parent table."""


def read_nested_rows(table: Table, header: str) -> ChildRows:
    """Parse each cell of the column `header` as a list of records."""
    lists, malformed = [], []
    for row, cell in enumerate(table.frame[header].to_list()):
        try:
            lists.append(_parse_records(cell))
        except ValueError:
            lists.append(None)
            malformed.append(row)
    frame = build_frame([record for records in lists for record in records or ()])
    return ChildRows(
        Table(frame, table.path, notation=ParseOptions(date_order=table.notation.date_order)),
        np.cumsum([0, *(len(records or ()) for records in lists)], dtype=np.intp),
        np.array([records is not None for records in lists], bool),
        np.array(malformed, np.intp),
    )


def find_child_sheet(table: Table, child: ChildTable) -> str | None:
    """Return the name of the sheet that is named after `child`, if any."""
    return next((s for s in table.sheets if fold(s) in map(fold, child.spellings)), None)


def read_child_sheet(table: Table, child: ChildTable, name: str) -> ChildRows:
    """Join the sheet `name` to `table` on their shared key column."""
    source = table if table.source_table is None else table.source_table
    spellings = frozenset(fold(s) for a in child.attributes.values() for s in a.spellings)
    sheet = table.sheets[name](Request(expected=spellings.union(map(fold, source.frame.columns))))
    rows_by_key: dict[str | None, list[int]] = {}
    key = _find_key(source, sheet, spellings, name) if len(sheet) else None
    if key:
        for row, text in enumerate(_fold_keys(sheet.frame[key[1]])):
            rows_by_key.setdefault(text, []).append(row)
        _check_orphans(rows_by_key, set(_fold_keys(source.frame[key[0]])), sheet, name)
    keys = _fold_keys(table.frame[key[0]]) if key else [""] * len(table)
    row_groups = [rows_by_key.get(text, []) for text in keys]
    rows = sheet.take(np.array([row for rows in row_groups for row in rows], np.intp))
    offsets = np.cumsum([0, *map(len, row_groups)], dtype=np.intp)
    known = np.array([text is not None for text in keys], bool)
    child_rows = replace(rows, source_table=None)
    return ChildRows(child_rows, offsets, known, np.zeros(0, np.intp), key[0] if key else None)


def _parse_records(cell: Any) -> list[Any] | None:
    if isinstance(cell, str):
        from pydantic_core import from_json

        if is_null_token(cell):
            return None
        cell = [] if fold(cell) in EMPTY_TOKENS else from_json(cell)
    if cell is None or cell != cell:
        return None
    records = [cell] if isinstance(cell, Mapping) else cell
    if not isinstance(records, list) or not all(isinstance(r, Mapping) for r in records):
        raise ValueError("not a list of records")
    return records


def _fold_keys(column: pl.Series) -> list[str | None]:
    return [fold(text or "") or None for text in as_texts(column)]


def _find_key(parent: Table, sheet: Table, spellings: frozenset[str], name: str) -> tuple[str, str]:
    """Return a shared header with unique parent values, as each sheet spells it."""
    child_headers = {fold(header): header for header in sheet.frame.columns}
    shared = [header for header in parent.frame.columns if fold(header) in child_headers]
    for header in sorted(shared, key=lambda header: fold(header) in spellings):
        keys = [key for key in _fold_keys(parent.frame[header]) if key is not None]
        if keys and len(set(keys)) == len(keys):
            return header, child_headers[fold(header)]
    hint = _("give both sheets a column such as id, with a different value in each main row")
    raise create_error(_("sheet {sheet} has no key column", sheet=name), sheet.get_place(), hint)


def _check_orphans(
    rows_by_key: dict[str | None, list[int]], keys: set[str | None], sheet: Table, name: str
) -> None:
    # Dropping an orphan row would turn a mistyped key into an empty child table.
    orphans = [rows[0] for key, rows in rows_by_key.items() if key is None or key not in keys]
    if orphans:
        message = _(
            "the key of this row of sheet {sheet} is in no row of the main sheet", sheet=name
        )
        raise CasuistError(*(Problem(message, sheet.get_place(i)) for i in orphans[:_MAX_ERRORS]))
