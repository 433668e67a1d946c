import numpy as np
import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from casuist.diagnostics import CasuistError
from casuist.tables.sources import as_table
from casuist.toolkits.tree_rings.climate import read_climate_years
from casuist.toolkits.tree_rings.growth import Divisor, build_chronology, compute_growth, fit_trend


@pytest.fixture
def file(tmp_path):
    def write_file(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write_file


def create_rings(widths, name="a"):
    years = range(2000, 2000 + len(widths))
    return pl.DataFrame({"series": name, "year": years, "width_mm": pl.Series(widths, dtype=float)})


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("scbi/litu_drop", (109, 1870, 2017, 7974, 13769.275)),
        ("scbi/cagl_drop", (39, 1868, 2016, 3654, 3815.417)),
        ("scbi/qual_drop", (66, 1792, 2017, 7633, 11507.618)),
        ("itrdb-quirks/wa082", (23, 1698, 1983, 4536, 4284.42)),
        ("itrdb-quirks/co021", (35, 1176, 1963, 19772, 7374.75)),
        ("itrdb-quirks/nm580", (119, -136, 2004, 35005, 19107.552)),
        ("itrdb-quirks/th001", (77, 1558, 2005, 12368, 20383.238)),
        ("itrdb-quirks/cana209", (22, 1713, 2001, 4225, 2241.468)),
    ],
)
def test_real_files_have_their_known_counts_and_sums(data, name, expected):
    table = as_table(data / "tree-growth" / f"{name}.rwl")
    series, years, widths = table.frame.drop_nulls()
    actual = series.n_unique(), years.min(), years.max(), len(widths), round(widths.sum(), 3)
    assert actual == expected
    assert [problem.place.line for problem in table.notices] == ([438] if "cana" in name else [])


@pytest.mark.parametrize(
    ("name", "faults"),
    [("viet001", [("BDF02A", 160)]), ("cana326_error", [("NRX14A", 733), ("FAD23B", 3118)])],
)
def test_faulty_files_are_refused_with_series_and_line(data, name, faults):
    with pytest.raises(CasuistError) as error:
        as_table(data / "tree-growth" / "itrdb-quirks" / f"{name}.rwl")
    assert [
        (problem.message.split()[1], problem.place.line) for problem in error.value.problems
    ] == faults


@settings(max_examples=80, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from(["A1", "007", "SEVEN-7", "172218Ar"]),
    st.integers(-2020, 2020),
    st.lists(st.sampled_from([0, 5, 999, 12345, -7]), min_size=1, max_size=25),
    st.sampled_from(["\n", "\r\n", "\r\r\n", "\r", " \n\n"]),
)
def test_what_is_written_in_the_format_is_read_back(file, name, first, values, ending):
    name, rows = name[: 7 if first < -999 else 8], {}
    for year, value in enumerate([*values, -9999], first):
        rows.setdefault(max(year // 10 * 10, first), []).append(f"{value:6}")
    lines = [f"{name}{y:>{12 - len(name)}}{''.join(cells)}{ending}" for y, cells in rows.items()]
    expected = [(name, y, None if v < 0 else v / 1000) for y, v in enumerate(values, first)]
    assert as_table(file("a.rwl", "".join(lines))).frame.rows() == expected


def test_each_series_has_its_own_unit_and_a_stop_mark_may_be_an_eleventh_value(file):
    text = f"# note\nA       1990{'   100' * 10}   999\nB       1999   100\nB       2000 -9999\n"
    widths = as_table(file("a.rwl", text)).frame["width_mm"].to_list()
    assert widths == [1.0] * 10 + [0.1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("A       1998   100   120\n", "a.rwl:1: series A has no stop mark"),
        ("A       1998   1O0   120\nA       2000   100   999\n", "a.rwl:1: series A: this is not"),
        ("A       1998   100   120\nA       2000   1.5   999\n", "a.rwl:2: series A: this is not"),
        ("", "no ring widths"),
    ],
)
def test_damage_is_never_read_past(file, text, message):
    with pytest.raises(CasuistError, match=message):
        as_table(file("a.rwl", text))


def test_constant_widths_give_a_falling_rate_but_a_level_index():
    grown = compute_growth(create_rings([2] * 30), offsets={"a": 0})
    assert grown["rate_pct"].to_list() == [None, *(round(100 / n, 4) for n in range(1, 30))]
    assert grown["basal_increment_mm2"][2] == pytest.approx(np.pi * (6**2 - 4**2), abs=1e-4)
    assert grown["index"].to_list() == [1] * 30


@pytest.mark.parametrize(("divisor", "rate"), [("inner", 25), ("outer", 20), ("mean", 22.2222)])
def test_the_divisor_is_an_option(divisor, rate):
    assert (
        compute_growth(create_rings([2]), offsets={"a": 8}, divisor=Divisor(divisor))["rate_pct"][0]
        == rate
    )


def test_radii_stop_at_a_gap_and_are_never_guessed():
    series = create_rings([1, 1, None, 2, 2])
    assert compute_growth(series, offsets={"a": 5})["radius_mm"].to_list() == [
        6,
        7,
        None,
        None,
        None,
    ]
    assert compute_growth(series, radii={"a": 20})["radius_mm"].to_list() == [
        None,
        None,
        16,
        18,
        20,
    ]
    assert compute_growth(series)["rate_pct"].null_count() == 5
    with pytest.raises(CasuistError, match="series a add up to more than its radius"):
        compute_growth(series, radii={"a": 3})


def test_the_trend_solves_its_equations_and_follows_half_of_its_wave():
    widths = np.random.default_rng(0).uniform(1, 3, 40)
    widths[7] = np.nan
    bends, penalty = np.diff(np.eye(40), 2, axis=0), (2 - 2 * np.cos(2 * np.pi / 32)) ** -2
    equations = np.diag(~np.isnan(widths)) + penalty * bends.T @ bends
    np.testing.assert_allclose(
        fit_trend(widths, 32), np.linalg.solve(equations, np.nan_to_num(widths))
    )
    wave = 2 + np.sin(np.arange(640) * 2 * np.pi / 32)
    assert fit_trend(wave, 32)[200:400].max() == pytest.approx(2.5, abs=1e-3)


def test_a_chronology_agrees_with_the_one_that_arstan_made(data):
    site = data / "tree-growth" / "scbi"
    ours = build_chronology(compute_growth(as_table(site / "quru_drop.rwl").frame))
    both = pl.read_csv(site / "chronologies.csv").filter(species="quru").join(ours, on="year")
    both = both.filter(pl.col("n_series") >= 5)
    assert np.corrcoef(both["std"], both["growth_index"])[0, 1] > 0.85


def test_long_wide_and_chinese_tables_give_the_same_years(file):
    months = [(y, m, 10.0 * m + y - 2000) for y in (2000, 2001) for m in range(1, 13)]
    long = "year,month,pre\n" + "\n".join(f"{y},{m},{v}" for y, m, v in months)
    station = "区站号,年,月,降水量(0.1mm)\n" + "\n".join(
        f"5,{y},{m},{10 * v}" for y, m, v in months
    )
    rows = "\n".join(
        f"{y}," + ",".join(str(v) for z, _m, v in months if z == y) for y in (2000, 2001)
    )
    wide = "Year,Jan,Feb,Mar,Apr,May,Jun,Jul,Aug,Sep,Oct,Nov,Dec\n" + rows
    chinese = "年份," + ",".join(f"{m}月" for m in range(1, 13)) + "\n" + rows
    expected = read_climate_years([(None, file("long.csv", long))])
    assert expected.select("year", "rain_prev_jun", "rain_sep").rows() == [
        (2000, None, 90),
        (2001, 60, 91),
    ]
    for source in (
        (None, file("station.csv", station, "gbk")),
        (None, file("precipitation.csv", wide)),
        (None, file("帽儿山降水量.csv", chinese, "gbk")),
        ("rain", file("other.csv", wide)),
    ):
        assert read_climate_years([source]).equals(expected)


def test_marks_for_no_value_are_not_weather(file):
    text = "Year,Mon,TEM_Avg,pre\n2000,1,-9.99,-9.99\n2000,2,32766,32700\n"
    row = read_climate_years([(None, file("a.csv", text))]).row(0, named=True)
    assert [row[n] for n in ("temp_jan", "rain_jan", "temp_feb", "rain_feb")] == [
        -9.99,
        None,
        None,
        0,
    ]


def test_fahrenheit_and_inches_are_refused_until_they_are_stated(data):
    site = data / "tree-growth" / "scbi"
    noaa = [(None, site / "climate-noaa-1895-2017.csv")]
    for units in ({}, {"temp": "degF"}, {"rain": "inch"}):
        with pytest.raises(CasuistError, match="--unit"):
            read_climate_years(noaa, units=units)
    converted = read_climate_years(noaa, units={"temp": "degF", "rain": "inch"})
    cru = read_climate_years([(None, site / "climate-cru-1901-2016.csv")])
    for name in ("temp_jul", "rain_jul"):
        assert converted[name].mean() == pytest.approx(cru[name].mean(), rel=0.1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("year,month,tmp\n2000,1,3\n2000,1,4\n", "a.csv:3: temperature has two values for 2000-01"),
        ("year,month,tmp\n2000,13,3\n", "a.csv:2: column month"),
        ("year,month,tmp\n2000,1,3\n,2,4\n", "a.csv:3: this row has no usable year"),
        ("year,month,tmp\n2000,1,warm\n", "a.csv:2: column tmp"),
        ("year,month,wind\n2000,1,3\n", "no column here is a known climate variable"),
        ("Year,Jan,Feb\n2000,1,3\n", "does not identify the climate variable"),
        ("year,month,tmp\n", "have no values"),
        ("day,tmp\n1,3\n", "needs the columns year and month"),
    ],
)
def test_bad_climate_tables_are_refused_with_the_place(file, text, message):
    with pytest.raises(CasuistError, match=message):
        read_climate_years([(None, file("a.csv", text))])


def test_a_ready_chronology_and_wide_tables_become_cases(run, data, tmp_path):
    site = data / "tree-growth" / "rothenburg"
    files = (site / f"{name}.csv" for name in ("spruce-chronology", "temperature", "precipitation"))
    assert run("rings", "cases", *files, "--index", "rtstd", "-o", "out.csv").status == 0
    cases = pl.read_csv(tmp_path / "out.csv")
    assert cases.filter(year=1949).select("rain_prev_jul", "temp_jul").row(0) == (129, 18.6)
    assert cases["year"].to_list() == list(range(1948, 2008))


def test_a_table_of_widths_and_a_table_of_stems_give_rates(run, file, tmp_path):
    file("widths.csv", "year, A, B, Remarks\n2000,2,,dry\n2001,2,4,\n")
    file("stems.csv", "series,diameter (cm),bark,pith_offset\nA,3,5,\nB,,,16\n")
    assert run("rings", "series", "widths.csv", "--stems", "stems.csv", "-o", "out.csv").status == 0
    assert pl.read_csv(tmp_path / "out.csv")["rate_pct"].to_list() == [33.3333, 25, 25]
    assert run("rings", "series", "widths.csv", "-o", "widths.csv").status == 2
    file("stems.csv", "series,diameter,bark\nA,30,5\n")
    assert "write the unit" in run("rings", "series", "widths.csv", "--stems", "stems.csv").err
