"""`decide --report FILE.xlsx`, read back with another library."""

import re
import zipfile

import numpy as np
import openpyxl
import polars as pl
import pytest

import casuist
from casuist.batch.input_units import InputUnits
from casuist.reports import run_workbook
from casuist.reports.distribution import create_histogram
from casuist.reports.page import render_page
from casuist.vocabulary.attributes import Attribute, Kind
from samples.forest_tending import generate_stands
from tests.chinese_text import assert_chinese, extract_html_text

PUMPS = """
    attributes:
      heat: {type: number}
    decisions:
      action: {values: {run: {}, stop: "=1+1"}, no_action: [run]}
    plan: {priority: heat}
"""
RULES = """
    rule hot_rule_id "Too hot"
      source "Manual, 4.2"
      when heat > 50
      then recommend stop
"""


def read_sheets(path):
    book = openpyxl.load_workbook(path)
    return {sheet.title: list(map(list, sheet.values)) for sheet in book}


def get_columns(sheet):
    """Return a list sheet's columns by heading, without the total row."""
    _title, header, *rows = sheet
    rows = [row for row in rows if row[0] not in (None, "合计", "Total")]
    return dict(zip(header, map(list, zip(*rows, strict=True)), strict=True))


def extract_text(sheets):
    cells = (cell for name, rows in sheets.items() for row in [[name], *rows] for cell in row)
    return "\n".join(cell for cell in cells if isinstance(cell, str))


def test_the_workbook_lists_the_selected_records_in_the_unit_of_the_input(
    run, checkout, tmp_path, monkeypatch
):
    monkeypatch.setattr("casuist.batch.batches.BATCH_ROWS", 70)
    stands = generate_stands(150).with_columns(
        (pl.col("area") * 15).round(1), pl.col("stems", "planted_saplings", "volume") / 15
    )
    units = {"area": "亩", "stems": "株/亩", "planted_saplings": "株/亩", "volume": "m3/亩"}
    stands = stands.rename({name: f"{name} ({unit})" for name, unit in units.items()})
    stands.write_csv(tmp_path / "小班.csv")
    options = "--budget 2000亩 --budget 90万元 --unit-cost 疏伐=300元/亩 --unit-cost 其他=120"
    options += " --group-by 林班 --set 设计年度=2027 --lang zh --report 计划.xlsx -o out.csv"
    result = run("decide", "forest-tending", "小班.csv", "-w", checkout, *options.split())
    assert result.status == 0, result.err
    expected = pl.read_csv(tmp_path / "out.csv").filter("selected").sort("rank")
    sheets = read_sheets(tmp_path / "计划.xlsx")
    records = get_columns(sheets["入选明细"])
    keys = expected.select("farm", "compartment", "sub_compartment").rows()
    assert len(keys) > 10
    assert next(iter(records.values())) == expected["rank"].to_list()
    assert [row[1] for row in sheets["入选明细"][2:-2]] == ["-".join(map(str, key)) for key in keys]
    assert records["抚育方式"] == expected["decision"].to_list()
    assert records["面积（亩）"] == pytest.approx(expected["area (亩)"].to_list())
    assert records["费用（元）"] == expected["cost"].to_list()
    assert all(records["理由"])
    subtotals = get_columns(sheets["分组汇总"])
    by_group = dict(zip(subtotals["林班"], subtotals["计划费用（元）"], strict=True))
    for (group,), rows in expected.group_by("compartment"):
        assert by_group[str(group)] == pytest.approx(rows["cost"].sum())
    text = extract_text(sheets)
    assert_chinese(text, allowed=["小班.csv", "_" * 24])
    assert "公顷" not in text
    assert all(label in text for label in ("编制人", "审核人", "审批人", "设计年度：2027"))
    with zipfile.ZipFile(tmp_path / "计划.xlsx") as archive:
        assert b"<c:barChart>" in archive.read("xl/charts/chart1.xml")
        assert b'state="frozen"' in archive.read("xl/worksheets/sheet2.xml")
        assert b"_xlnm.Print_Titles" in archive.read("xl/workbook.xml")


@pytest.mark.parametrize(
    "name", ["colreg", "farmland-grading", "forest-tending", "grain-storage", "tree-growth"]
)
def test_chinese_reports_have_no_identifier(run, checkout, tmp_path, monkeypatch, name):
    def render_both(content, render_workbook=run_workbook.render_workbook):
        """Also render the page, so that the table is decided only once."""
        (tmp_path / "r.html").write_text(
            render_page("run.html", content=content, map=None), "utf-8"
        )
        return render_workbook(content)

    vocabulary = casuist.load(name, checkout).vocabulary
    cases = pl.read_csv(next((checkout / "cases" / name).glob("*.csv")), infer_schema=False)
    inputs = [c for c in cases.columns if c in vocabulary.attributes or c in vocabulary.tables]
    cases.select(inputs).gather_every(len(cases) // 4).write_csv(tmp_path / "表.csv")
    monkeypatch.setattr(run_workbook, "render_workbook", render_both)
    options = ("-o", "out.csv", "--report", "r.xlsx", "--lang", "zh", "-w", checkout)
    assert run("decide", name, "表.csv", *options).status == 0
    assert_chinese(extract_text(read_sheets(tmp_path / "r.xlsx")), allowed=["表.csv", "_" * 24])
    assert_chinese(extract_html_text((tmp_path / "r.html").read_text("utf-8")), allowed=["表.csv"])


def test_text_is_never_a_formula_and_rules_are_cited_by_title(make_domain, run, tmp_path):
    make_domain(PUMPS, RULES)
    names = ["=SUM(A1:A2)", "<r>&</r>", "http://example.org", "{=A1}", "007"]
    pl.DataFrame({"=pump": names, "heat": 60}).write_csv(tmp_path / "in.csv")
    result = run(
        "decide", "test", "in.csv", "-o", "o.csv", "--report", "r.xlsx", "--group-by", "=pump"
    )
    assert result.status == 0, result.err
    sheets = read_sheets(tmp_path / "r.xlsx")
    assert get_columns(sheets["Record list"])["Record"] == names
    assert sheets["Clauses cited"][2] == ["Manual, 4.2", "Too hot", 5]
    assert "hot_rule_id" not in extract_text(sheets)
    with zipfile.ZipFile(tmp_path / "r.xlsx") as archive:
        parts = [archive.read(name) for name in archive.namelist() if "worksheets/sheet" in name]
    assert not any(re.search(rb"<f[ >]|<hyperlink", part) for part in parts)


@pytest.mark.parametrize(
    ("options", "expected"), [((), [51, 52]), (("--budget", "rows=9"), [70, 69])]
)
def test_a_long_list_is_cut_and_says_so(make_domain, run, tmp_path, monkeypatch, options, expected):
    monkeypatch.setattr("casuist.reports.run.MAX_WORKBOOK_RECORDS", 2)
    monkeypatch.setattr("casuist.batch.batches.BATCH_ROWS", 11)
    make_domain(PUMPS, RULES)
    pl.DataFrame({"heat": range(41, 71)}).write_csv(tmp_path / "in.csv")
    run("decide", "test", "in.csv", "-o", "o.csv", "--report", "r.xlsx", *options)
    _title, header, *rows, note = list(read_sheets(tmp_path / "r.xlsx").values())[1]
    assert [float(row[header.index("heat")]) for row in rows] == expected
    assert note[0].startswith(f"The first 2 of {9 if options else 20}.")


@pytest.mark.parametrize("report", ["in.xlsx", "out.xlsx", "r.csv"])
def test_a_report_never_replaces_a_table(make_domain, run, tmp_path, report):
    make_domain(PUMPS, RULES)
    pl.DataFrame({"heat": [60]}).write_excel(tmp_path / "in.xlsx")
    content = (tmp_path / "in.xlsx").read_bytes()
    assert run("decide", "test", "in.xlsx", "-o", "out.xlsx", "--report", report).status != 0
    assert (tmp_path / "in.xlsx").read_bytes() == content
    assert not (tmp_path / "out.xlsx").exists()


@pytest.mark.parametrize("seed", range(20))
def test_each_bin_counts_the_numbers_between_its_edges(seed):
    rng = np.random.default_rng(seed)
    numbers = (rng.normal(rng.uniform(-5, 5), 1, 200) * 10.0 ** (seed % 5 - 1)).round(2)
    table = create_histogram(Attribute(name="x", kind=Kind.NUMBER), numbers, InputUnits()).table
    for label, count, _share in table.rows:
        low, high = map(float, label.split(" to under "))
        assert count == ((low <= numbers) & (numbers < high)).sum()
    assert table.total[1] == len(numbers)
    assert 5 <= len(table.rows) <= 16


@pytest.mark.parametrize("rows", ["", "a,10\n", "a,\nb,10\n"])
@pytest.mark.parametrize("budget", [(), ("--budget", "rows=1")])
def test_a_table_without_work_gets_a_summary(make_domain, run, tmp_path, rows, budget):
    make_domain(PUMPS, RULES)
    (tmp_path / "in.csv").write_text(f"site,heat\n{rows}", "utf-8")
    options = ("--report", "r.xlsx", "--group-by", "site", "--unit-cost", "stop=5元", *budget)
    result = run("decide", "test", "in.csv", "-o", "o.csv", *options)
    assert result.status == 0, result.err
    summary = read_sheets(tmp_path / "r.xlsx")["Summary"]
    assert ["All records", rows.count("\n")] in [row[:2] for row in summary]


def test_a_set_of_outcomes_costs_the_sum_of_its_members(make_domain, run, tmp_path):
    schema = """
        attributes: {heat: {type: number}}
        decisions: {jobs: {type: set, values: [cool, grease]}}
    """
    rules = """
        rule warm
          when heat > 50
          then recommend grease
        rule hot
          when heat > 80
          then recommend cool
    """
    make_domain(schema, rules)
    (tmp_path / "in.csv").write_text("heat\n60\n90\n", "utf-8")
    options = ("--report", "r.xlsx", "--unit-cost", "cool=100元", "--unit-cost", "grease=7")
    result = run("decide", "test", "in.csv", "-o", "o.csv", "--budget", "200元", *options)
    assert result.status == 0, result.err
    records = get_columns(read_sheets(tmp_path / "r.xlsx")["Selected records"])
    assert dict(zip(records["jobs"], records["Cost (元)"], strict=True)) == {
        "grease": 7,
        "cool, grease": 107,
    }
