"""Advice as the columns that `decide` adds to a table."""

from collections.abc import Collection

import polars as pl

from casuist.decision_cycle.cycle import CycleResult
from casuist.explanation.columns import OUTPUT_COLUMNS, AttributeColumn

PREFIX = "casuist_"


def create_advice_frame(cycle_result: CycleResult, *, labels: bool = False) -> pl.DataFrame:
    """Return the first decision's columns, then each other decision's under its name.

    With `labels`, outcomes are written as labels in the current language and not as names.
    """
    columns: dict[str, pl.Series] = {}
    for name, result in cycle_result.decisions.items():
        for key, create_column in OUTPUT_COLUMNS.items():
            column = key if result is cycle_result.primary else qualify_column_name(name, key)
            columns[find_unused_name(column, columns)] = create_column(result).to_series(labels)
        for parameter in result.rules.decision.parameters.values():
            series = AttributeColumn(parameter, result.parameters[parameter.name]).to_series(labels)
            columns[find_unused_name(parameter.name, columns)] = series
    return pl.DataFrame(columns)


def append_columns(table: pl.DataFrame, added: pl.DataFrame) -> pl.DataFrame:
    """Return `table` with the `added` columns, which get `PREFIX` where a name is taken."""
    if not table.width:
        return added
    taken, names = list(table.columns), {}
    for name in added.columns:
        # Another added column may be called what the prefix would make of this one.
        names[name] = find_unused_name(name, [*taken, *(n for n in added.columns if n != name)])
        taken.append(names[name])
    return table.hstack(added.rename(names))


def qualify_column_name(decision: str, key: str) -> str:
    """Return the name of the output column `key` for a decision other than the first."""
    return decision if key == "decision" else f"{decision}_{key}"


def find_unused_name(name: str, taken: Collection[str]) -> str:
    # To a spreadsheet or a database, Status and status are one name.
    folded = {other.casefold() for other in taken}
    while name.casefold() in folded:
        name = PREFIX + name
    return name
