"""Tucson layouts from other programs, and the diagnostics of the tree-ring readers."""

import pytest

from casuist.diagnostics import CasuistError
from casuist.tables.sources import as_table


def format_row(year, *values, series="OAK01", site_id=""):
    line = f"{series:8}{year:4}" + "".join(f"{value:>6}" for value in values)
    return f"{line:72} {site_id}" if site_id else line


@pytest.fixture
def read_lines(tmp_path):
    def read_table(*lines):
        (tmp_path / "a.rwl").write_text("\n".join(lines), encoding="utf-8")
        return as_table(tmp_path / "a.rwl")

    return read_table


def get_widths(table):
    return dict(table.frame.select("year", "width_mm").iter_rows())


@pytest.mark.parametrize(
    "first_row",
    [format_row(1907, 110, "", 130), format_row(1907, 110, 999, 130), "OAK01\t1907\t110\t\t130"],
)
def test_unmeasured_ring_keeps_later_rings_in_their_years(read_lines, first_row):
    table = read_lines(first_row, format_row(1910, 90, 999))
    assert get_widths(table) == {1907: 1.1, 1908: None, 1909: 1.3, 1910: 0.9}
    assert any("1908" in notice.message and notice.place.line == 1 for notice in table.notices)


@pytest.mark.parametrize(("stop_mark", "expected"), [(999, None), (-9999, 0.999)])
def test_999_at_the_end_of_an_inner_row_depends_on_the_unit(read_lines, stop_mark, expected):
    table = read_lines(format_row(1908, 110, 999), format_row(1910, 90, stop_mark))
    assert get_widths(table)[1909] == expected


def test_blank_fields_at_the_end_of_a_row_are_reported(read_lines):
    table = read_lines(format_row(1907, 110), format_row(1910, 90, 999))
    assert get_widths(table) == {1907: 1.1, 1910: 0.9}
    assert "from 1908 to 1909" in table.notices[0].message


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["OAK01 1907 110 130", "OAK01 1910 90 999"], "a.rwl:1: series OAK01 has no widths"),
        (["OAK01  1907   110         130   999"], "a.rwl:1: series OAK01: this is not"),
        ([format_row(1908, 5, 999), format_row(1920, 5, -9999)], "a width or a stop mark"),
    ],
)
def test_ambiguous_row_is_refused(read_lines, lines, message):
    with pytest.raises(CasuistError, match=message):
        read_lines(*lines)


@pytest.mark.parametrize(("stop_mark", "width"), [(999, 1.2), (-9999, 0.12)])
@pytest.mark.parametrize("padding", [0, -999, "stop mark"])
def test_padding_after_the_stop_mark_is_skipped(read_lines, stop_mark, width, padding):
    padding = stop_mark if padding == "stop mark" else padding
    table = read_lines(format_row(1900, 120, 0, stop_mark, *[padding] * 7))
    assert get_widths(table) == {1900: width, 1901: 0}
    assert "padding" in table.notices[0].message


@pytest.mark.parametrize("site_id", ["SITE1", "AB", "00712"])
def test_site_id_is_not_a_width(read_lines, site_id):
    rows = [(1899, 100), (1900, *[100] * 10), (1910, 999)]
    table = read_lines(*(format_row(*row, site_id=site_id) for row in rows))
    assert get_widths(table) == dict.fromkeys(range(1899, 1910), 1.0)
    assert site_id in table.notices[0].message


@pytest.mark.parametrize("line_count", [4, 5, 6])
def test_long_header_is_skipped_and_reported(read_lines, line_count):
    header = ["OAK    1 Oak Ridge QURU", "OAK    2 Virginia 1560M 3853-07809 1900 1901"]
    header += ["OAK    3 A. Smith", "OAK    4 1900 1901", "Cored in 2004", "Lat 38 Long -78"]
    table = read_lines(*header[:line_count], format_row(1900, 120, 130, 999))
    assert get_widths(table) == {1900: 1.2, 1901: 1.3}
    assert [notice.place.line for notice in table.notices] == [4]


def test_series_id_may_contain_a_space(read_lines):
    table = read_lines(format_row(1900, 120, 999, series="OAK 1"))
    assert table.frame.rows() == [("OAK 1", 1900, 1.2)]


def test_unit_in_a_width_header_is_applied(run, tmp_path):
    (tmp_path / "a.csv").write_text("year,A (cm),B\n2000,0.2,1\n2001,0.3,1\n")
    assert "7.000 mm in all" in run("rings", "series", "a.csv").out


def test_skipped_climate_and_chronology_data_are_reported(run, tmp_path):
    (tmp_path / "index.csv").write_text("year,std\n1999,0.9\n2000,1.1\n2001,\n")
    (tmp_path / "weather.csv").write_text("year,month,pre,wind\n2000,1,-999,3\n2000,2,32700,4\n")
    result = run("rings", "cases", "index.csv", "weather.csv", "--index", "std", "-o", "out.csv")
    assert result.status == 0
    for expected in (
        "weather.csv: note: these columns were not used: wind",
        "weather.csv:2: note: precipitation: blanks and missing-value codes",
        "weather.csv:3: note: precipitation: codes for a trace",
        "index.csv:4: note: 1 years have no index",
        "1 years have no climate data",
    ):
        assert expected in result.err


def test_unmatched_stem_row_is_reported(run, tmp_path):
    (tmp_path / "a.rwl").write_text(format_row(1900, 120, 999))
    (tmp_path / "stems.csv").write_text("series,pith_offset\nOAK01,5\nOAK1,7\n")
    assert "stems.csv:3: warning" in run("rings", "series", "a.rwl", "--stems", "stems.csv").err


def test_absent_climate_month_is_reported(run, tmp_path):
    (tmp_path / "temperature.csv").write_text("Year,Jan,Mar\n2000,1,5\n")
    assert "these months: 2000-02" in run("rings", "climate", "temperature.csv", "-o", "a.csv").err
