"""Monthly climate tables, long or wide, as one row for each year of growth."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from casuist import Attribute, Kind, Problem
from casuist.frontend import _, create_error, listing
from casuist.plugin_api import NameIndex, as_table, split_unit, suggest_name
from casuist.tables.table import Table
from casuist.toolkits.tree_rings.columns import get_table_notices, read_integers, read_numbers
from casuist.toolkits.tree_rings.variables import (
    MONTH,
    MONTHS,
    VARIABLES,
    YEAR,
    Variable,
    resolve_variable,
)
from casuist.vocabulary.columns import Floats

WINDOW = tuple(range(-7, 9))
"""The months that affect a ring, as offsets from its January: the previous June to September."""

_KEYS = NameIndex((term, term.spellings) for term in (YEAR, MONTH))
_EXPECTED = [s for term in (YEAR, MONTH, *MONTH.values, *VARIABLES) for s in term.spellings]


@dataclass(frozen=True, eq=False)
class _Record:
    """The values of one variable in one table."""

    variable: Variable
    unit: str
    table: Table
    rows: list[int]
    months: list[int]
    """Counted from the January of year 0."""
    values: Floats
    headers: list[str]
    """The columns that it was read from."""


def get_column_name(variable: str, month: int) -> str:
    """Return the attribute name for a `month` of `WINDOW`.

    >>> get_column_name("rain", -7), get_column_name("rain", 0)
    ('rain_prev_jun', 'rain_jan')
    """
    return f"{variable}_{'prev_' * (month < 0)}{MONTHS[month % 12]}"


def read_climate_years(
    sources: Sequence[tuple[str | None, Path]],
    *,
    columns: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
    encoding: str | None = None,
    notices: list[Problem] | None = None,
) -> pl.DataFrame:
    """Return `year`, and a column for each variable and month, in °C, mm and per cent.

    A source is a file and, for a wide one with an ambiguous name, its variable. `columns` and
    `units` give, by variable, the header in a long table and the unit that the files are in.
    Diagnostics for whatever is skipped or reinterpreted are appended to `notices`.
    """
    headers = {header: resolve_variable(name) for name, header in (columns or {}).items()}
    tables = [as_table(path, encoding=encoding, expected=_EXPECTED) for _name, path in sources]
    present = [header for table in tables for header in table.frame.columns]
    for header in headers:
        if header not in present:
            message = _("no climate table has a column {name}", name=header)
            raise create_error(message, hint=suggest_name(header, present, present))
    records = [
        record
        for (name, _path), table in zip(sources, tables, strict=True)
        for record in _iter_records(table, name, headers)
    ]
    notices = [] if notices is None else notices
    for table in tables:
        used_headers = {h for record in records if record.table is table for h in record.headers}
        notices += get_table_notices(table, used_headers)
    notices += (notice for record in records for notice in _describe_special_values(record))
    notices += (notice for record in records for notice in _describe_absent_months(record))
    by_variable: dict[str, dict[int, float]] = {}
    for record in _convert_units(records, units or {}):
        _merge_record(record, by_variable.setdefault(record.variable.name, {}))
    months = {month for series in by_variable.values() for month in series}
    years = sorted({month // 12 for month in months if month % 12 <= WINDOW[-1]})
    if not years:
        raise create_error(_("the climate tables have no values"), tables[0].get_place())
    output_columns = [pl.Series("year", years, pl.Int64)]
    for name, series in by_variable.items():
        for month in WINDOW:
            values = [series.get(12 * year + month) for year in years]
            output_columns.append(pl.Series(get_column_name(name, month), values, pl.Float64))
    return pl.DataFrame(output_columns)


def _iter_records(
    table: Table, name: str | None, named: Mapping[str, Variable]
) -> Iterator[_Record]:
    headers = table.frame.columns
    keys = {key.name: header for header in headers if (key := _KEYS.get(header))}
    wide = {h: MONTH.values.index(month) for h in headers if (month := MONTH.value_names.get(h))}
    if YEAR.name not in keys or not (wide or MONTH.name in keys):
        message = _("a climate table needs the columns year and month, or year and Jan to Dec")
        raise create_error(message, table.get_place(), _("found: {names}", names=listing(headers)))
    januaries = 12 * np.array(read_integers(table, keys[YEAR.name], YEAR), np.intp)
    rows = list(range(len(table)))
    if MONTH.name not in keys:
        variable = resolve_variable(name) if name else _infer_variable(table)
        months = np.concatenate([januaries + month for month in wide.values()]).tolist()
        values = np.concatenate([_read_values(table, header) for header in wide])
        yield _Record(
            variable, "", table, rows * len(wide), months, values, [*keys.values(), *wide]
        )
        return
    months = (januaries + read_integers(table, keys[MONTH.name], MONTH)).tolist()
    for header, variable in _match_long_columns(table, name, named).items():
        unit = split_unit(header)[1]
        values = _read_values(table, header)
        yield _Record(variable, unit, table, rows, months, values, [*keys.values(), header])


def _match_long_columns(
    table: Table, name: str | None, named: Mapping[str, Variable]
) -> dict[str, Variable]:
    """Return the selected and the recognized columns; with `name`, only that variable's."""
    known = NameIndex((term, term.spellings) for term in VARIABLES if term not in named.values())
    matches = {
        header: variable
        for header in table.frame.columns
        if (variable := named.get(header) or known.get(split_unit(header)[0]))
        and (name is None or variable == resolve_variable(name))
    }
    if not matches:
        message = _(
            "no column here is a known climate variable: {names}",
            names=listing(table.frame.columns),
        )
        raise create_error(message, table.get_place(), _("name one, as in --column rain=HEADER"))
    return matches


def _infer_variable(table: Table) -> Variable:
    stem = table.path.stem.casefold() if table.path else ""
    words = re.split(r"[\W\d_]+", stem)
    matches = [
        variable.name
        for variable in VARIABLES
        for spelling in map(str.casefold, variable.spellings)
        if spelling in words
        or (not (spelling.isascii() and spelling.isalpha()) and spelling in stem)
    ]
    # "Ground temperature" contains "temperature"; any other pair of matches is ambiguous.
    names = set(matches)
    if len(names) == 1 or names == {"ground", "temp"}:
        return resolve_variable(min(names))
    message = _("the file name does not identify the climate variable")
    raise create_error(message, table.get_place(), _("put the variable before it, as in rain=FILE"))


def _read_values(table: Table, header: str) -> Floats:
    return read_numbers(table, header, Attribute(name="value", kind=Kind.NUMBER))


def _describe_special_values(record: _Record) -> Iterator[Problem]:
    is_missing, is_trace = record.variable.find_special_values(record.values)
    for mask, text in (
        (
            is_missing | np.isnan(record.values),
            _("blanks and missing-value codes were read as unknown"),
        ),
        (is_trace, _("codes for a trace amount were read as 0")),
    ):
        if len(rows := np.array(record.rows, np.intp)[mask]):
            message = _("{message} (count: {count})", message=text, count=len(rows))
            location = record.table.get_place(int(rows.min()))
            yield Problem(f"{record.variable.title}: {message}", location, severity="note")


def _describe_absent_months(record: _Record) -> Iterator[Problem]:
    months = set(record.months)
    expected = range(min(months) // 12 * 12, max(months) + 1) if months else range(0)
    if absent := [month for month in expected if month not in months]:
        message = _(
            "{name} has no row or column for these months: {months}",
            name=record.variable.title,
            months=listing(f"{month // 12}-{month % 12 + 1:02}" for month in absent),
        )
        yield Problem(message, record.table.get_place(), severity="note")


def _convert_units(records: list[_Record], units: Mapping[str, str]) -> Iterator[_Record]:
    """Convert to standard units. If any record has another unit, all must state theirs."""
    stated = {resolve_variable(name): unit for name, unit in units.items()}
    records = [replace(record, unit=stated.get(record.variable, record.unit)) for record in records]
    is_mixed = any(record.variable.is_other_unit(record.unit) for record in records)
    for record in records:
        variable, location = record.variable, record.table.get_place()
        values = variable.convert_values(record.values, record.unit, location)
        hint = _(
            "state its unit, as in --unit {name}={unit}; others: {others}",
            name=variable.name,
            unit=variable.unit,
            others=variable.other_units,
        )
        if len(invalid_rows := np.flatnonzero((values < variable.low) | (values > variable.high))):
            value_text = f"{values[invalid_rows[0]]:g} {variable.unit}".strip()
            message = _("{value} cannot be a month's {name}", value=value_text, name=variable.title)
            raise create_error(message, record.table.get_place(record.rows[invalid_rows[0]]), hint)
        if not record.unit and variable.may_have_other_unit(values, is_mixed):
            message = _("{name} may not be in {unit}", name=variable.title, unit=variable.unit)
            raise create_error(message, location, hint)
        yield replace(record, values=values)


def _merge_record(record: _Record, series: dict[int, float]) -> None:
    for row, month, value in zip(record.rows, record.months, record.values.tolist(), strict=True):
        if value == value and series.setdefault(month, value) != value:
            month_text = f"{month // 12}-{month % 12 + 1:02}"
            message = _(
                "{name} has two values for {month}", name=record.variable.title, month=month_text
            )
            location = record.table.get_place(row)
            raise create_error(
                message, location, _("keep one station, and one column for each variable")
            )
