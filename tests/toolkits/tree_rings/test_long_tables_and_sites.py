"""Ring tables in long form, files with several sites, and domains that mix them."""

import shutil

import polars as pl
import pytest

import casuist
from samples import tree_growth as samples


@pytest.fixture
def scbi(data):
    return data / "tree-growth" / "scbi"


@pytest.fixture
def make_cases(run, scbi, tmp_path):
    """Return a function that runs `rings cases`, and returns its table and its diagnostics."""

    def make(rings, *options):
        climate = scbi / "climate-cru-1901-2016.csv"
        result = run("rings", "cases", rings, climate, "-o", "cases.csv", *options)
        assert result.status == 0, result.err
        return pl.read_csv(tmp_path / "cases.csv"), result.err

    return make


def read_widths(run, tmp_path, text, *options):
    (tmp_path / "rings.csv").write_text(text, encoding="utf-8")
    result = run("rings", "series", "rings.csv", "-o", "out.csv", *options)
    assert result.status == 0, result.err
    return pl.read_csv(tmp_path / "out.csv").select(pl.nth(range(3))).rows()


def test_two_species_in_a_long_table_give_the_cases_of_their_own_files(
    run, make_cases, scbi, tmp_path
):
    parts, expected = [], {}
    for species in ("cagl", "frni"):
        expected[species] = make_cases(scbi / f"{species}_drop.rwl")[0]["growth_index"].to_list()
        run("rings", "series", scbi / f"{species}_drop.rwl", "-o", "long.csv")
        rings = pl.read_csv(tmp_path / "long.csv", schema_overrides={"series": pl.String})
        # Both species number their cores from 1.
        core = pl.col("series").rank("dense")
        parts.append(rings.select(树种=pl.lit(species), 样芯=core, 年份="year", 轮宽="width_mm"))
    pl.concat(parts).sample(fraction=1, shuffle=True, seed=0).write_csv(tmp_path / "both.csv")
    cases, diagnostics = make_cases("both.csv")
    assert "choose with --species" in diagnostics
    assert cases["case_id"].is_unique().all()
    for species, indices in expected.items():
        assert cases.filter(species=species)["growth_index"].to_list() == indices
    cases, diagnostics = make_cases("both.csv", "--species", "FRNI")
    assert cases["growth_index"].to_list() == expected["frni"]
    assert "warning" not in diagnostics


@pytest.mark.parametrize(
    ("header", "width"),
    [
        ("width", "1.5"),
        ("Ring width (cm)", "0.15"),
        ("年轮宽度(0.01mm)", "150"),
        ("rw (1/100 mm)", "150"),
    ],
)
def test_a_long_table_states_its_unit_and_may_split_the_series_id(run, tmp_path, header, width):
    text = f"id,core,tree,year,{header}\n1,A,07,2000,{width}\n2,B,07,2000,{width}\n"
    assert read_widths(run, tmp_path, text) == [("07-A", 2000, 1.5), ("07-B", 2000, 1.5)]


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("series,year,width\na,2000,1\na,2000,2\n", (), "rings.csv:3"),
        ("series,year,width\na,2000,1\n,2001,2\n", (), "no usable series"),
        ("series,year,width (ticks)\na,2000,1\n", (), "needs a unit"),
        ("site,series,year,width\nEast,a,2000,1\n", ("--site", "West"), "East"),
    ],
)
def test_a_faulty_long_table_is_refused(run, tmp_path, text, options, expected):
    (tmp_path / "rings.csv").write_text(text, encoding="utf-8")
    result = run("rings", "series", "rings.csv", *options)
    assert result.status == 2 and expected in result.err


def test_a_wide_table_may_have_several_sites(run, tmp_path):
    text = "site,year,a\nEast,2000,1\nWest,2000,2\neast,2001,3\n"
    expected = [("East", "a", 2000), ("East", "a", 2001)]
    assert read_widths(run, tmp_path, text, "--site", "east") == expected


def test_concatenated_tucson_files_keep_their_sites_apart(run, tmp_path):
    lines = []
    for site, width in (("EAST", 100), ("WEST", 200)):
        lines += [f"{site:6} {number} Oak wood" for number in (1, 2, 3)]
        lines.append(f"OAK01   1990{width:6}   999")
    (tmp_path / "both.rwl").write_text("\n".join(lines))
    result = run("rings", "series", "both.rwl", "-o", "out.csv")
    assert "2 series" in result.out and not result.err
    widths = pl.read_csv(tmp_path / "out.csv").select("site", "width_mm")
    assert widths.rows() == [("EAST", 1), ("WEST", 2)]


def test_another_species_among_cases_or_queries_gives_a_warning(run, checkout, tmp_path):
    for part in ("knowledge", "rules", "cases"):
        shutil.copytree(checkout / part / "tree-growth", tmp_path / part / "oaks")
    years = samples.generate_cases(seed=1).drop("case_id", "case_mark")
    domain = casuist.load("oaks", tmp_path)
    result = domain.cases.import_table(years.head(40).with_columns(species=pl.lit("oak")))
    assert not [notice for notice in result.notices if "differ" in notice.message]
    query = years.drop("growth_index").row(0, named=True)
    advice = domain.decide([query | {"species": name} for name in ("Oak", None, "pine")])
    is_flagged = advice["note"].str.contains("Species differs from that of the cases: oak")
    assert is_flagged.fill_null(False).to_list() == [False, False, True]
    assert advice["status"][2] == "provisional" and advice["needs"].null_count() == 3
    pines = years.tail(2).with_columns(species=pl.lit("pine"))
    warning = "differ in Species: oak (cases: 40), pine (cases: 2)"
    result = domain.cases.import_table(pines, learn=False)
    assert any(warning in notice.message for notice in result.notices)
    assert warning in domain.ask(query).note
    assert warning in " ".join(run("check", "oaks").out.split())


def test_held_out_rings_affect_no_index_but_still_count_towards_the_diameter(make_cases, tmp_path):
    (tmp_path / "stems.csv").write_text("series,diameter (cm),bark\na,30,5\n")
    options = ("rings.csv", "--least-series", "1", "--stems", "stems.csv")
    results = []
    for later_width in (1, 4):
        widths = [1 + year % 3 if year < 1970 else later_width for year in range(1950, 1980)]
        table = pl.DataFrame({"year": range(1950, 1980), "a": widths})
        table.write_csv(tmp_path / "rings.csv")
        results.append(make_cases(*options, "--last-year", "1969")[0])
    assert results[0]["growth_index"].equals(results[1]["growth_index"])
    assert results[1]["growth_rate"].equals(make_cases(*options)[0]["growth_rate"].head(20))
