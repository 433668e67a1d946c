"""The `casuist rings` commands."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from casuist import Place, Problem
from casuist.frontend import OUTPUT, Encoding, _, create_error, described, parse_assignments
from casuist.toolkits.tree_rings import STIFFNESS

if TYPE_CHECKING:
    import polars as pl

Rings = Annotated[
    Path,
    typer.Argument(
        metavar="RINGS", help=_("A Tucson .rwl file, or a wide or long table of ring widths.")
    ),
]
Climate = Annotated[
    list[str],
    typer.Argument(
        metavar="[VARIABLE=]CLIMATE...", help=_("Monthly climate tables, long or wide.")
    ),
]
Columns = Annotated[
    list[str] | None,
    typer.Option(metavar="VARIABLE=HEADER", help=_("A long table's column. May be repeated.")),
]
Units = Annotated[
    list[str] | None,
    typer.Option(
        metavar="VARIABLE=UNIT", help=_("Such as temp=degF or rain=0.1mm. May be repeated.")
    ),
]
Site = Annotated[
    str | None,
    typer.Option(metavar="NAME", help=_("The site to read, or its name if the file has none.")),
]
Species = Annotated[
    str | None,
    typer.Option(metavar="NAME", help=_("The species to read, or its name if the file has none.")),
]
Stems = Annotated[
    Path | None,
    typer.Option(metavar="TABLE", help=_("Each series' pith_offset, or its diameter and bark.")),
]
Offset = Annotated[
    float | None,
    typer.Option(metavar="MM", min=0, help=_("For other series: from the pith to the first ring.")),
]
Divisor = Annotated[
    Literal["inner", "outer", "mean"],
    typer.Option(help=_("The radius that a width is divided by, for the growth rate.")),
]
Stiffness = Annotated[
    int,
    typer.Option(metavar="YEARS", min=5, max=1000, help=_("Slower changes count as the trend.")),
]


@described(_("Read ring widths, and derive radii, growth rates and detrended indices."))
def series(
    rings: Rings,
    output: Annotated[Path | None, OUTPUT] = None,
    site: Site = None,
    species: Species = None,
    stems: Stems = None,
    pith_offset: Offset = None,
    divisor: Divisor = "inner",
    stiffness: Stiffness = STIFFNESS,
    encoding: Encoding = None,
) -> None:
    population = {"site": site, "species": species}
    growth_table = _read_growth(rings, population, stems, pith_offset, divisor, stiffness, encoding)
    if output is not None:
        _save_table(growth_table, output, [rings, stems])


@described(_("Turn monthly climate tables into a row for each year, to be decided."))
def climate(
    tables: Climate,
    output: Annotated[Path, OUTPUT],
    first_year: Annotated[
        int | None, typer.Option(metavar="YEAR", help=_("Leave out earlier years."))
    ] = None,
    column: Columns = None,
    unit: Units = None,
    encoding: Encoding = None,
) -> None:
    years = _read_climate(tables, column, unit, encoding)
    if first_year is not None:
        years = _require_years(years.filter(years["year"] >= first_year))
    _save_table(years, output, [_parse_source(text)[1] for text in tables])


@described(_("Turn ring widths and climate tables into a case for each year."))
def cases(
    rings: Rings,
    tables: Climate,
    output: Annotated[Path, OUTPUT],
    index: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help=_("RINGS is a chronology, with its index here.")),
    ] = None,
    least_series: Annotated[
        int, typer.Option(metavar="N", min=1, help=_("Leave out years with fewer series."))
    ] = 5,
    last_year: Annotated[
        int | None,
        typer.Option(metavar="YEAR", help=_("Hold out later rings, also from detrending.")),
    ] = None,
    site: Site = None,
    species: Species = None,
    column: Columns = None,
    unit: Units = None,
    stems: Stems = None,
    pith_offset: Offset = None,
    divisor: Divisor = "inner",
    stiffness: Stiffness = STIFFNESS,
    encoding: Encoding = None,
) -> None:
    from casuist.frontend import print_problems
    from casuist.toolkits.tree_rings.growth import build_chronology
    from casuist.toolkits.tree_rings.populations import report_mixed_populations, select_population
    from casuist.toolkits.tree_rings.records import as_cases, read_chronology

    population = {"site": site, "species": species}
    if index is not None:
        years, notices = read_chronology(rings, index, encoding)
        years = _drop_later_years(select_population(years, population, rings), last_year)
    else:
        years = build_chronology(
            _read_growth(
                rings, population, stems, pith_offset, divisor, stiffness, encoding, last_year
            )
        )
        year_count, notices = len(years), []
        if (years := years.filter(years["series_count"] >= least_series)).is_empty():
            message = _("no year has {count} series with an index", count=least_series)
            raise create_error(message, Place(rings), _("lower --least-series"))
        if count := year_count - len(years):
            message = _(
                "{count} years have fewer than {minimum} series, and were left out",
                count=count,
                minimum=least_series,
            )
            notices.append(Problem(message, Place(rings), severity="note"))
    table = as_cases(years, _read_climate(tables, column, unit, encoding), rings.stem)
    if count := len(years) - len(table):
        message = _("{count} years have no climate data, and were left out", count=count)
        notices.append(Problem(message, Place(rings), severity="note"))
    print_problems([*notices, *report_mixed_populations(table, rings)])
    _save_table(table, output, [rings, stems, *(_parse_source(text)[1] for text in tables)])


def _read_growth(
    path: Path,
    population: dict[str, str | None],
    stems: Path | None,
    offset: float | None,
    divisor: str,
    stiffness: int,
    encoding: str | None,
    last_year: int | None = None,
) -> "pl.DataFrame":
    from casuist.frontend import print_problems, print_text
    from casuist.toolkits.tree_rings import growth, populations, records

    rings, notices = records.read_rings(path, encoding)
    print_problems(notices)
    rings = populations.select_population(rings, population, path)
    offsets, radii, notices = records.read_stems(stems, rings, encoding) if stems else ({}, {}, [])
    print_problems(notices)
    if offset is not None:
        offsets = {name: offset for name in rings["series"].unique() if name not in radii} | offsets
    if last_year is not None:
        # A diameter was measured after the last ring, so the dropped widths are subtracted.
        later = rings.filter(rings["year"] > last_year)
        for name, width in later.select("series", "width_mm").iter_rows():
            if name in radii:
                radii[name] -= math.nan if width is None else width
    rings = _drop_later_years(rings, last_year)
    growth_table = growth.compute_growth(
        rings, offsets=offsets, radii=radii, divisor=growth.Divisor(divisor), stiffness=stiffness
    )
    measured = growth_table.drop_nulls("width_mm")
    names = rings.unique([*populations.get_population_columns(rings), "series"])["series"]
    summary = _(
        "{series} series, {first} to {last}: {rings} rings, {width} mm in all.",
        series=len(names),
        first=measured["year"].min(),
        last=measured["year"].max(),
        rings=len(measured),
        width=f"{measured['width_mm'].sum():.3f}",
    )
    print_text(summary)
    if unrated := sum(name not in offsets and name not in radii for name in names):
        message = _(
            "{count} series have no growth rate: give --pith-offset or --stems.", count=unrated
        )
        print_text(message)
    if no_index_count := measured["index"].null_count():
        message = _(
            "{count} rings have no index: their series is short, or its trend is near 0.",
            count=no_index_count,
        )
        print_text(message)
    return growth_table


def _drop_later_years(table: "pl.DataFrame", last_year: int | None) -> "pl.DataFrame":
    return table if last_year is None else _require_years(table.filter(table["year"] <= last_year))


def _require_years(table: "pl.DataFrame") -> "pl.DataFrame":
    if table.is_empty():
        raise create_error(_("no year is in the requested range"))
    return table


def _parse_source(text: str) -> tuple[str | None, Path]:
    name, separator, path = text.partition("=")
    return (name, Path(path)) if separator and not Path(text).exists() else (None, Path(text))


def _read_climate(
    tables: list[str], columns: list[str] | None, units: list[str] | None, encoding: str | None
) -> "pl.DataFrame":
    from casuist.frontend import print_problems, print_text
    from casuist.toolkits.tree_rings.climate import WINDOW, read_climate_years

    notices: list[Problem] = []
    years = read_climate_years(
        [*map(_parse_source, tables)],
        columns=parse_assignments(columns or []),
        units=parse_assignments(units or []),
        encoding=encoding,
        notices=notices,
    )
    print_problems(notices)
    names = (name.rsplit("_", 1)[0] for name in years.columns[len(WINDOW) :: len(WINDOW)])
    first, last = years["year"].min(), years["year"].max()
    name_list = ", ".join(names)
    summary = _("Climate from {first} to {last}: {names}.", first=first, last=last, names=name_list)
    print_text(summary)
    return years


def _save_table(table: "pl.DataFrame", output: Path, inputs: list[Path | None]) -> None:
    from casuist.frontend import print_text
    from casuist.plugin_api import check_not_input, write_table

    check_not_input(output, *inputs)
    write_table(table, output)
    print_text(_("Wrote {count} rows to {file}", count=len(table), file=output))
