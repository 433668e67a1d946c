"""Reads a site's files into the tables of the tree-growth domain."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from casuist import Attribute, CasuistError, Kind, Problem
from casuist.frontend import Vocabulary, _, create_error, fold, listing
from casuist.plugin_api import (
    NameIndex,
    as_table,
    as_texts,
    comparable,
    get_expected_spellings,
    read_facts,
    split_unit,
    suggest_name,
)
from casuist.tables.table import Table
from casuist.toolkits.tree_rings.columns import (
    find_headers,
    get_table_notices,
    read_integers,
    read_names,
    read_numbers,
)
from casuist.toolkits.tree_rings.populations import get_population_columns, read_population_columns
from casuist.toolkits.tree_rings.variables import YEAR

_MAX_WIDTH_MM = 100
_WIDTH = Attribute(name="width_mm", kind=Kind.NUMBER, unit="mm", minimum=0, maximum=_MAX_WIDTH_MM)
_WIDTH_NAMES = NameIndex(
    (name, [name])
    for name in ("width_mm", "width", "ring width", "rw", "trw", "年轮宽度", "轮宽", "宽度")
)
_ID_SPELLINGS = (
    *("plot", "plot id", "样地", "样地号", "tree", "tree id", "树号", "样木号"),
    *("series", "series id", "core", "core id", "样芯", "样芯号", "序列", "id", "编号"),
)
"""In a long table, the columns that together identify a series."""
_SCALED_UNIT = re.compile(r"(?:(0\.0*1)|1/(10+)) ?mm")
_INDEX = Attribute(name="growth_index", kind=Kind.NUMBER, minimum=-1, maximum=10)
_SERIES = Attribute(name="series", kind=Kind.TEXT, aliases=("core", "id", "样芯", "序列"))
_OFFSET, _DIAMETER, _BARK = (
    Attribute(name=name, kind=Kind.NUMBER, unit="mm", minimum=0, aliases=aliases)
    for name, aliases in (
        ("pith_offset", ("offset", "髓心距")),
        ("diameter", ("dbh", "胸径", "直径")),
        ("bark", ("bark thickness", "树皮厚度")),
    )
)


def read_rings(path: Path, encoding: str | None = None) -> tuple[pl.DataFrame, Sequence[Problem]]:
    """Return `series`, `year` and `width_mm` of a Tucson file, or of a wide or long table.

    The result also has `site` and `species` if the file has them.
    """
    table = as_table(path, encoding=encoding, expected=YEAR.spellings)
    if path.suffix.lower() == ".rwl":
        notices = list(table.notices)
        if len(rows := table.frame["width_mm"].is_null().arg_true()):
            message = _("{count} rings are marked as not measured", count=len(rows))
            notices.append(Problem(message, table.get_place(rows[0]), severity="note"))
        return table.frame, notices
    id_headers = find_headers(table, _ID_SPELLINGS)
    width_headers = [h for h in table.frame.columns if _WIDTH_NAMES.get(split_unit(h)[0])]
    if id_headers and width_headers:
        rings, notices = _read_long_table(table, id_headers, width_headers)
    else:
        rings, notices = _read_wide_table(table)
    if rings.is_empty():
        raise create_error(_("there are no ring widths here"), table.get_place())
    return rings, notices


def _read_long_table(
    table: Table, id_headers: Sequence[str], width_headers: Sequence[str]
) -> tuple[pl.DataFrame, list[Problem]]:
    """Read a table with a row for each ring."""
    header = width_headers[0]
    if len(width_headers) > 1 or header in table.repeated.values():
        raise create_error(_("{key} is given twice", key=header), table.get_place())
    # A row number under a generic header must not make each ring a series of its own.
    id_headers = [h for h in id_headers if fold(h) not in ("id", "编号")] or id_headers
    key_headers, keys = _read_keys(table, id_headers)
    unit, per_mm = split_unit(header)[1], 1
    if scaled := _SCALED_UNIT.fullmatch(unit):
        unit, per_mm = "", round(1 / float(scaled[1])) if scaled[1] else int(scaled[2])
    elif unit and not comparable(unit, "mm"):
        message = _("column {name} needs a unit such as mm or 0.01mm", name=header)
        raise create_error(message, table.get_place())
    attribute = replace(_WIDTH, maximum=_MAX_WIDTH_MM * per_mm)
    widths = pl.Series(read_numbers(table, header, attribute, unit) / per_mm, nan_to_null=True)
    notices = get_table_notices(table, [*key_headers, header])
    if len(rows := widths.is_null().arg_true()):
        message = _("{count} rings are marked as not measured", count=len(rows))
        notices.append(Problem(message, table.get_place(rows[0]), severity="note"))
    return keys.with_columns(width_mm=widths).drop_nulls(), notices


def _read_wide_table(table: Table) -> tuple[pl.DataFrame, list[Problem]]:
    """Read a table with a column for each series."""
    key_headers, keys = _read_keys(table)
    parts, notices = [], list(table.notices)
    for cells in table.frame.drop(key_headers):
        if not as_texts(cells).str.contains(r"^\W*\d").any():
            message = _("column {name} has no widths, and was left out", name=cells.name)
            notices.append(Problem(message, table.get_place(), severity="note"))
            continue
        name = cells.name.strip()
        if cells.name in table.repeated:
            raise create_error(
                _("{key} is given twice", key=table.repeated[cells.name]), table.get_place()
            )
        widths = pl.Series(
            read_numbers(table, cells.name, _WIDTH, _get_width_unit(name)), nan_to_null=True
        )
        columns = pl.exclude("year"), pl.lit(name).alias("series"), "year"
        parts.append(keys.select(*columns, width_mm=widths))
    return pl.concat(parts).drop_nulls() if parts else pl.DataFrame(), notices


def _get_width_unit(header: str) -> str:
    """Return the unit in `header`, if it is a length. Other text in brackets is part of the id."""
    unit = split_unit(header)[1]
    return unit if unit and comparable(unit, "mm") else ""


def read_chronology(
    path: Path, column: str, encoding: str | None = None
) -> tuple[pl.DataFrame, list[Problem]]:
    """Return `year`, `growth_index` and any `site` and `species` of a chronology table."""
    table = as_table(path, encoding=encoding, expected=(*YEAR.spellings, column))
    headers = table.frame.columns
    if (header := NameIndex((name, [name]) for name in headers).get(column)) is None:
        message = _("the chronology has no column {name}", name=column)
        raise create_error(message, table.get_place(), suggest_name(column, headers, headers))
    index = pl.Series(read_numbers(table, header, _INDEX), nan_to_null=True)
    key_headers, keys = _read_keys(table)
    notices = get_table_notices(table, (*key_headers, header))
    if len(rows := index.is_null().arg_true()):
        message = _("{count} years have no index, and were left out", count=len(rows))
        notices.append(Problem(message, table.get_place(rows[0]), severity="note"))
    return keys.with_columns(index.alias(_INDEX.name)).drop_nulls().sort("year"), notices


def read_stems(
    path: Path, rings: pl.DataFrame, encoding: str | None = None
) -> tuple[dict[str, float], dict[str, float], list[Problem]]:
    """Return the pith offsets and the radii under the bark, by series in mm, and the notices."""
    vocabulary = Vocabulary(attributes={a.name: a for a in (_SERIES, _OFFSET, _DIAMETER, _BARK)})
    table = as_table(path, encoding=encoding, expected=get_expected_spellings(vocabulary))
    decoded = read_facts(table, vocabulary)
    problems = decoded.list_problems(table)
    columns = decoded.matched.keys()
    if _SERIES.name not in columns or not (
        {"diameter", "bark"} <= columns or _OFFSET.name in columns
    ):
        message = _("this table needs series, and pith_offset or else diameter and bark")
        raise create_error(message, table.get_place())
    # Diameters are recorded in cm as often as in mm.
    if (header := decoded.matched.get("diameter")) and not (
        split_unit(header)[1] or fold(header).endswith((" mm", " cm"))
    ):
        problems.append(
            Problem(_("write the unit in the header, as in diameter (cm)"), table.get_place())
        )
    all_series = rings.select(*get_population_columns(rings), "series").unique()["series"]
    if len(shared := all_series.filter(all_series.is_duplicated()).sort()):
        message = _("several sites or species have a series {name}", name=shared[0])
        problems.append(Problem(message, table.get_place(), _("choose with --site or --species")))
    known = NameIndex((name, [name]) for name in rings["series"].unique(maintain_order=True))
    series_ids = [decoded.facts.column(_SERIES).at(row) or "" for row in range(len(table))]
    names = [known.get(text) for text in series_ids]
    if not any(names):
        message = _("none of these series has rings: {names}", names=listing(series_ids))
        problems.append(Problem(message, table.get_place()))
    if repeats := [row for row, name in enumerate(names) if name and name in names[:row]]:
        message = _("{key} is given twice", key=series_ids[repeats[0]])
        problems.append(Problem(message, table.get_place(repeats[0])))
    if problems:
        raise CasuistError(*problems)
    offsets, diameters, bark = (decoded.facts.column(a).data for a in (_OFFSET, _DIAMETER, _BARK))
    by_offset, by_radius = (
        {n: float(mm) for n, mm in zip(names, sizes, strict=True) if n and not np.isnan(mm)}
        for sizes in (offsets, diameters / 2 - bark)
    )
    notices = get_table_notices(table, decoded.matched.values())
    used_names = by_offset.keys() | by_radius.keys()
    if rows := [row for row, name in enumerate(names) if name not in used_names]:
        message = _(
            "these rows match no series or lack a measurement, and were not used: {names}",
            names=listing(series_ids[row] for row in rows),
        )
        notices.append(Problem(message, table.get_place(rows[0]), severity="warning"))
    return by_offset, by_radius, notices


def as_cases(chronology: pl.DataFrame, climate: pl.DataFrame, default_site: str) -> pl.DataFrame:
    """Return a case for each site, species and year that has both an index and climate data."""
    if "site" not in chronology.columns:
        chronology = chronology.with_columns(site=pl.lit(default_site))
    keys = [*get_population_columns(chronology), "year"]
    cases = chronology.join(climate, on="year").sort(keys)
    if cases.is_empty():
        raise create_error(_("the rings and the climate have no year in common"))
    return cases.select(
        pl.concat_str(keys, separator="-").alias("case_id"), *keys, pl.exclude(keys)
    )


def _read_keys(table: Table, id_headers: Sequence[str] = ()) -> tuple[list[str], pl.DataFrame]:
    """Return the headers that identify a row, and its unique site, species, series and year."""
    if not (year_headers := find_headers(table, YEAR.spellings)):
        hint = _("found: {names}", names=listing(table.frame.columns))
        raise create_error(_("this table needs a column year"), table.get_place(), hint)
    headers, columns = read_population_columns(table)
    if id_headers:
        ids = pl.DataFrame([read_names(table, header) for header in id_headers])
        columns.append(ids.select(series=pl.concat_str(pl.all(), separator="-")).to_series())
    years = pl.Series("year", read_integers(table, year_headers[0], YEAR), pl.Int64)
    keys = pl.DataFrame([*columns, years])
    if len(repeats := (~keys.to_struct().is_first_distinct()).arg_true()):
        message = _("{key} is given twice", key=" ".join(map(str, keys.row(repeats[0]))))
        raise create_error(message, table.get_place(repeats[0]))
    return [*headers, *id_headers, year_headers[0]], keys
