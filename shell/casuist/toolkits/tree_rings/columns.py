"""Single columns of a site's tables, in which every cell must be readable."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from casuist import Attribute, CasuistError, Problem
from casuist.frontend import Vocabulary, _, create_error, listing
from casuist.plugin_api import NameIndex, as_texts, read_facts
from casuist.tables.table import Table
from casuist.vocabulary.columns import Floats

_MAX_PROBLEMS = 20


def get_table_notices(table: Table, used_headers: Collection[str]) -> list[Problem]:
    """Return the notices of `table`, and one that names the columns not in `used_headers`."""
    notices = list(table.notices)
    if unused := [header for header in table.frame.columns if header not in used_headers]:
        message = _("these columns were not used: {names}", names=listing(unused, 30))
        notices.append(Problem(message, table.get_place(), severity="note"))
    return notices


def find_headers(table: Table, spellings: Sequence[str]) -> list[str]:
    """Return the headers of `table` that match `spellings`, in the order of `spellings`."""
    index = NameIndex((header, [header]) for header in table.frame.columns)
    return list(dict.fromkeys(filter(None, map(index.get, spellings))))


def read_names(table: Table, header: str) -> pl.Series:
    """Return a column that needs a text in every row, such as the series id."""
    names = as_texts(table.frame[header]).str.strip_chars().fill_null("")
    if len(blank_rows := (names == "").arg_true()):
        message = _("this row has no usable {name}", name=header)
        raise create_error(message, table.get_place(blank_rows[0]))
    return names


def read_numbers(table: Table, header: str, attribute: Attribute, unit: str = "") -> Floats:
    """Return a column as numbers or value indices, NaN if blank. Other cells are errors."""
    name = f"{attribute.name} ({unit})" if unit else attribute.name
    cells = replace(table, frame=table.frame.select(table.frame[header].alias(name)))
    vocabulary = Vocabulary(attributes={attribute.name: attribute})
    decoded_table = read_facts(cells, vocabulary, strict_columns=False)
    if faults := [replace(fault, column=header) for fault in decoded_table.faults[:_MAX_PROBLEMS]]:
        raise CasuistError(*replace(decoded_table, faults=faults).list_problems(table))
    column = decoded_table.facts.column(attribute)
    return np.where(column.known, column.data, np.nan)


def read_integers(table: Table, header: str, attribute: Attribute) -> list[int]:
    """Return a column that needs an integer in every row, such as the year."""
    numbers = read_numbers(table, header, attribute)
    if len(invalid_rows := np.flatnonzero(numbers != np.rint(numbers))):
        raise create_error(
            _("this row has no usable {name}", name=header), table.get_place(int(invalid_rows[0]))
        )
    return [int(number) for number in numbers]
