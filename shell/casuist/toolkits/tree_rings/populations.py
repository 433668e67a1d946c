"""The sites and species in one file: their columns, and the selection of one of them."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import polars as pl

from casuist import Place, Problem
from casuist.frontend import _, create_error, fold, listing
from casuist.plugin_api import NameIndex, suggest_name
from casuist.tables.table import Table
from casuist.toolkits.tree_rings import POPULATION_COLUMNS
from casuist.toolkits.tree_rings.columns import find_headers, read_names

SPELLINGS = {
    "site": ("site", "site id", "site code", "site name", "样点", "采样点", "地点"),
    "species": ("species", "species code", "树种"),
}


def read_population_columns(table: Table) -> tuple[list[str], list[pl.Series]]:
    """Return the headers of the site and species columns of `table`, and their values."""
    headers = {
        name: found[0]
        for name, spellings in SPELLINGS.items()
        if (found := find_headers(table, spellings))
    }
    columns = [_merge_spellings(read_names(table, h)).alias(name) for name, h in headers.items()]
    return [*headers.values()], columns


def get_population_columns(frame: pl.DataFrame) -> list[str]:
    return [name for name in POPULATION_COLUMNS if name in frame.columns]


def select_population(
    frame: pl.DataFrame, requested: Mapping[str, str | None], path: Path
) -> pl.DataFrame:
    """Return the rows of the `requested` site and species. An absent column is added instead."""
    for name, value in requested.items():
        if not value:
            continue
        if name not in frame.columns:
            frame = frame.with_columns(pl.lit(value).alias(name))
            continue
        present = frame[name].unique().sort().to_list()
        if (match := NameIndex((text, [text]) for text in present).get(value)) is None:
            message = _("no row has --{option} {value}", option=name, value=value)
            raise create_error(message, Place(path), suggest_name(value, present, present))
        frame = frame.filter(pl.col(name) == match)
    return frame


def report_mixed_populations(frame: pl.DataFrame, path: Path) -> list[Problem]:
    """Return a warning for each of site and species of which `frame` has several."""
    return [
        Problem(
            _(
                "each of these has its own chronology, but all share one climate: {names}",
                names=listing(values),
            ),
            Place(path),
            _("one domain holds one site and species: choose with --{option}", option=name),
            "warning",
        )
        for name in get_population_columns(frame)
        if len(values := frame[name].unique().sort().to_list()) > 1
    ]


def _merge_spellings(names: pl.Series) -> pl.Series:
    """Replace names that differ only in case, width or spacing with the first in sorted order."""
    distinct: Iterable[str] = names.unique().sort()
    spellings: dict[str, str] = {}
    return names.replace({name: spellings.setdefault(fold(name), name) for name in distinct})
