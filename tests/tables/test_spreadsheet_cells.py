"""Every workbook format gives the values that a spreadsheet program displays."""

import re
from datetime import date, datetime, time, timedelta

import openpyxl
import pytest
import xlsxwriter
import xlwt

import casuist
from casuist.diagnostics import CasuistError
from casuist.tables import xlsx
from casuist.tables.sources import as_table, filter_table_files
from casuist.tables.writing import write_table
from tests.tables.spreadsheet_writers import (
    Formatted,
    rewrite_parts,
    write_with_odfpy,
    write_with_openpyxl,
    write_with_xlsxwriter,
    write_with_xlwt,
)

WRITERS = {
    "xlsxwriter.xlsx": write_with_xlsxwriter,
    "openpyxl.xlsx": write_with_openpyxl,
    "excel.xls": write_with_xlwt,
    "wps.et": write_with_xlwt,
}
DISPLAYED = [
    (0.4, "0%", "40%"),
    (0.185, "0.00%", "18.5%"),
    (-0.07, "0.0%;[Red]-0.0%", "-7%"),
    (0.57, "0.00_%", "0.57"),
    (0.57, "0.00*%", "0.57"),
    (0.57, '0.00"%"', "0.57%"),
    (40, "0\\%", "40%"),
    (0.5, '0.0;0.0%;"a;b"', "0.5"),
    (-0.5, '0.0;-0.0%;"a;b"', "-50%"),
    (0.5, "[<1]0%;0", "50%"),
    (5, "[<1]0%;0", "5"),
    (45, '0.0"亩"', "45亩"),
    (1234.5678, '_ * #,##0.00_ ;_ * \\-#,##0.00_ ;_ * "-"??_ ;_ @_ ', "1234.5678"),
    (4.5, "0.0 ha", "4.5 ha"),
    (45000, "#,##0 pcs/day", "45000"),
    (1234.5, "0.00E+00", "1234.5"),
    (123, "000000", "000123"),
    (1234567, "000000", "1234567"),
    (12345, "000\\-0000", "001-2345"),
    (8.5 / 24, "h:mm", "08:30"),
    (8.5 / 24, "[$-F400]h:mm:ss\\ AM/PM", "08:30:00"),
    (0, "hh:mm", "00:00"),
    (1.5, "[h]:mm", "36:00"),
    (400, "[h]:mm:ss", "9600:00:00"),
    (90.5 / 86400, "mm:ss.0", "00:01:30.500"),
    (45000, 'yyyy"年"m"月"d"日"', "2023-03-15"),
    (45000.5, "yyyy-mm-dd hh:mm", "2023-03-15 12:00:00"),
    (13800138000, "yyyy-mm-dd", "13800138000"),
]
MAIN_NAMESPACE = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"


def add_prefixes(xml):
    if f'xmlns="{MAIN_NAMESPACE}"' not in xml:
        return xml
    return re.sub(r"<(/?)(?=\w)", r"<\1x:", xml).replace("xmlns=", "xmlns:x=")


def convert_to_strict(xml):
    xml = xml.replace(MAIN_NAMESPACE, "http://purl.oclc.org/ooxml/spreadsheetml/main")
    return xml.replace(
        "http://schemas.openxmlformats.org/officeDocument/2006/relationships",
        "http://purl.oclc.org/ooxml/officeDocument/relationships",
    )


DIALECTS = {
    "prefixes": add_prefixes,
    "strict": convert_to_strict,
    "style first": lambda xml: re.sub(r'<c (r="\w+") (s="\d+")', r"<c \2 \1", xml),
    "no references": lambda xml: re.sub(r'<(c|row) r="\w+"', r"<\1", xml),
    "single quotes": lambda xml: re.sub(r' ([rst])="(\w+)"', r" \1='\2'", xml),
    "indented": lambda xml: re.sub(r"(<(c |v>|row|/c>))", r"\n  \1", xml),
}


def get_messages(table):
    return "\n".join(notice.message for notice in table.notices)


@pytest.mark.parametrize("name", WRITERS)
def test_number_formats(tmp_path, name):
    rows = [["format", "value"], *([code, Formatted(v, code)] for v, code, _text in DISPLAYED)]
    table = as_table(WRITERS[name](tmp_path / name, rows))
    assert table.frame.rows() == [(code, text) for _value, code, text in DISPLAYED]


@pytest.mark.parametrize("has_inline_strings", [False, True])
@pytest.mark.parametrize("share", [(Formatted(0.4, "0%"), "40%"), (0.4, 0.4)])
@pytest.mark.parametrize("dialect", DIALECTS)
def test_xml_dialects(tmp_path, dialect, share, has_inline_strings):
    rows = [["树种", "share", "day"], ["杉木", share[0], date(2024, 2, 13)]]
    path = write_with_xlsxwriter(tmp_path / "a.xlsx", rows, constant_memory=has_inline_strings)
    table = as_table(rewrite_parts(path, DIALECTS[dialect]))
    assert table.frame.rows() == [("杉木", share[1], date(2024, 2, 13))]


@pytest.mark.parametrize(
    ("write", "options"),
    [(write_with_xlsxwriter, {"date_1904": True}), (write_with_openpyxl, {"iso_dates": True})],
)
def test_date_systems(tmp_path, write, options):
    cells = [
        date(2024, 2, 13),
        Formatted(datetime(2024, 2, 13, 6), "yyyy-mm-dd hh:mm"),
        Formatted(time(8, 30), "hh:mm"),
        Formatted(timedelta(hours=36), "[h]:mm"),
    ]
    table = as_table(write(tmp_path / "a.xlsx", [list("abcd"), cells], **options))
    assert table.frame.rows() == [(date(2024, 2, 13), "2024-02-13 06:00:00", "08:30", "36:00")]


@pytest.mark.parametrize(
    "cell",
    [1e-12, "0111", "1.50", True, "110101199003078035", date(1900, 1, 5), date(2024, 2, 13)]
    + [Formatted(value, "yyyy-mm-dd") for value in (0.25, 45000.5, 20240213, 13800138000)],
)
def test_skipping_the_cell_pass_changes_nothing(tmp_path, monkeypatch, cell):
    path = write_with_xlsxwriter(tmp_path / "a.xlsx", [[None, "a", "b"], [None, 1 / 3, cell]])
    actual = as_table(path).frame
    monkeypatch.setattr(xlsx, "scan_plain_values", lambda file: None)
    assert actual.equals(as_table(path).frame)


def test_a_plain_sheet_needs_no_cell_pass(tmp_path, monkeypatch):
    monkeypatch.delattr(xlsx, "_scan_sheet")
    path = write_with_xlsxwriter(tmp_path / "a.xlsx", [["a", "b"], [1.5, date(2024, 2, 13)]])
    assert as_table(path).frame.rows() == [(1.5, date(2024, 2, 13))]


def test_row_and_column_styles_apply_only_through_the_cell_style(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        sheet, percent = book.add_worksheet(), book.add_format({"num_format": "0%"})
        sheet.set_column(1, 1, None, percent)
        sheet.set_row(2, None, percent)
        for index, row in enumerate([["a", "b"], [0.1, 0.2], [0.3, 0.4]]):
            sheet.write_row(index, 0, row)
    assert as_table(path).frame.rows() == [("0.1", "20%"), ("30%", "40%")]
    rewrite_parts(path, lambda xml: xml.replace('<c r="B2" s="1"', '<c r="B2"'))
    assert as_table(path).frame.row(0) == ("0.1", "0.2")


@pytest.mark.parametrize("dialect", DIALECTS)
def test_merged_cells_and_hidden_rows_in_xlsx(tmp_path, dialect):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["a", 1, 2])
        sheet.write(0, 1, "b")
        sheet.merge_range("B2:B3", "north", book.add_format())
        sheet.set_row(2, options={"hidden": True})
    table = as_table(rewrite_parts(path, DIALECTS[dialect]))
    assert table.frame.rows() == [(1, "north"), (2, "north")]
    assert [(n.place.line, "hidden rows" in n.message) for n in table.notices] == [(3, True)]


def test_merged_cells_hidden_rows_errors_and_formulas_in_xls(tmp_path):
    def edit(sheet):
        sheet.write_merge(1, 2, 1, 1, "north")
        sheet.row(2).hidden = True
        sheet.row(1).set_cell_error(2, "#DIV/0!")
        sheet.write(2, 2, xlwt.Formula("A3*2"))

    table = as_table(write_with_xlwt(tmp_path / "a.xls", [["a", "b", "c"], [1], [2]], edit))
    assert table.frame.rows() == [(1, "north", "#DIV/0!"), (2, "north", None)]
    assert re.search(r"(?s)uncalculated.* C3.*C2 \(#DIV/0!\).*hidden.*: 3", get_messages(table))


@pytest.mark.parametrize("write", [write_with_xlsxwriter, write_with_openpyxl])
@pytest.mark.parametrize("formula", ["=A2*2", '=IF(A2>1,"yes","no")'])
def test_an_uncalculated_formula_is_unknown_and_reported(tmp_path, write, formula):
    table = as_table(write(tmp_path / "a.xlsx", [["a", "b"], [3, formula], [4, 0]]))
    assert table.frame.rows() == [(3, None), (4, 0)]
    (notice,) = table.notices
    assert (notice.place.line, notice.place.column) == (2, 2)
    assert re.search("uncalculated formulas.* B2$", notice.message)


def test_stored_formula_results_are_read(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, list("abcd"))
        for column, result in enumerate([6, "yes", 0, "#N/A"]):
            sheet.write_formula(1, column, "=Z1", None, result)
    assert as_table(path).frame.rows() == [(6, "yes", None, "#N/A")]
    table = as_table(rewrite_parts(path, lambda xml: xml.replace(' fullCalcOnLoad="1"', "")))
    assert table.frame.rows() == [(6, "yes", 0, "#N/A")]
    assert get_messages(table) == "sheet Sheet1 has error values in cells D2 (#N/A)"
    with pytest.raises(CasuistError, match=r"D2 \(#SPILL!\)"):
        as_table(rewrite_parts(path, lambda xml: xml.replace("#N/A", "#SPILL!")))


def test_every_cell_of_an_uncalculated_array_formula_is_unknown(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["a", 1, 2])
        sheet.write(0, 1, "b")
        sheet.write_array_formula("B2:B3", "{=A2:A3*2}")
    assert as_table(path).frame.rows() == [(1, None), (2, None)]


@pytest.mark.parametrize("write", [write_with_xlsxwriter, write_with_xlwt, write_with_odfpy])
def test_an_18_digit_number_is_read_as_displayed_and_reported(tmp_path, write):
    rows = [["number", "text"], [110101199003078000.0, "110101199003078035"]]
    table = as_table(write(tmp_path / "a.xls", rows))
    assert table.frame.rows() == [("110101199003078000", "110101199003078035")]
    assert re.search("more than 15 digits.* A2$", get_messages(table))


ODS_STYLES = """<office:automatic-styles xmlns:number="urn:oasis:names:tc:opendocument:xmlns:datastyle:1.0" xmlns:style="urn:oasis:names:tc:opendocument:xmlns:style:1.0">
<number:number-style style:name="N1"><number:number number:min-integer-digits="6"/></number:number-style>
<style:style style:name="code" style:family="table-cell" style:data-style-name="N1"/>
<style:style style:name="ce1" style:family="table-cell" style:parent-style-name="code"/>
</office:automatic-styles>"""  # noqa: E501, RUF100


def write_ods_rows(path, rows_xml):
    """Write the header `a b c`, and then `rows_xml`, in which `<c` stands for a table cell."""
    rows_xml = re.sub(r"<(/?)c\b", r"<\1table:table-cell", rows_xml)
    rows_xml = re.sub(r"<(/?)row\b", r"<\1table:table-row", rows_xml)
    column = '<table:table-column table:default-cell-style-name="ce1"/>'

    def transform(xml):
        xml = xml.replace("<office:automatic-styles/>", ODS_STYLES)
        xml = xml.replace("<table:table-row>", f"{column}<table:table-row>")
        return xml.replace("</table:table>", f"{rows_xml}</table:table>")

    return rewrite_parts(write_with_odfpy(path, [["a", "b", "c"]]), transform, "content.xml")


def test_ods_as_libreoffice_saves_it(tmp_path):
    path = write_ods_rows(
        tmp_path / "a.ods",
        '<row><c office:value-type="float" office:value="123"/>'
        '<c office:value-type="string" table:number-rows-spanned="2"><text:p>北坡</text:p></c>'
        '<c office:value-type="time" office:time-value="PT36H30M00S"/></row>'
        '<row table:visibility="filter"><c table:formula="of:=1+1"/><table:covered-table-cell/>'
        '<c table:formula="of:=1/0" office:value-type="float" office:value="0">'
        "<text:p>#DIV/0!</text:p></c></row>"
        '<row table:number-rows-repeated="2"><c/><c table:number-columns-repeated="2" '
        'office:value-type="percentage" office:value="0.4"/></row>'
        '<row table:number-rows-repeated="1048571"><c table:number-columns-repeated="1024"/></row>',
    )
    table = as_table(path)
    assert table.frame.rows() == [
        ("000123", "北坡", "36:30"),
        (None, "北坡", "#DIV/0!"),
        *[(None, "40%", "40%")] * 2,
    ]
    assert re.search(r"(?s)uncalculated.* A3.*C3 \(#DIV/0!\).*hidden.*: 3", get_messages(table))
    assert filter_table_files([path]) == [path]


def test_ods_repetition_is_limited(tmp_path):
    cell = '<c table:number-columns-repeated="1000" office:value-type="float" office:value="1"/>'
    path = write_ods_rows(
        tmp_path / "a.ods", f'<row table:number-rows-repeated="99999">{cell}</row>'
    )
    with pytest.raises(CasuistError, match="spans more than"):
        as_table(path)


@pytest.mark.parametrize("dialect", ["prefixes", "style first", "single quotes"])
def test_the_size_limit_holds_in_any_dialect(tmp_path, dialect):
    path = write_with_xlsxwriter(tmp_path / "a.xlsx", [["a", "b"], [1, date(2024, 2, 13)]])
    rewrite_parts(path, lambda xml: DIALECTS[dialect](xml.replace('r="B2"', 'r="XFD999"')))
    with pytest.raises(CasuistError, match="spans more than"):
        as_table(path)


@pytest.mark.parametrize("write", [write_with_xlsxwriter, write_with_xlwt, write_with_odfpy])
def test_a_truncated_workbook_is_refused(tmp_path, write):
    path = write(tmp_path / "a.xls", [["a"], [1]])
    path.write_bytes(path.read_bytes()[:900])
    with pytest.raises(CasuistError, match="not a readable workbook"):
        as_table(path)


def test_times_survive_new_and_decide(tmp_path):
    rows = [["start", "duration", "action"]] + [
        [Formatted(time(hour, 30), "hh:mm"), Formatted(1.5 + hour, "[h]:mm"), action]
        for hour, action in [(8, "early"), (20, "late")] * 6
    ]
    path = write_with_xlsxwriter(tmp_path / "shifts.xlsx", rows)
    domain = casuist.create("shifts", path, "action", workspace=tmp_path).domain
    stored = as_table(tmp_path / "cases/shifts/cases.csv").frame
    assert set(stored["start (h)", "duration (h)"].cast(float).rows()) == {(8.5, 228), (20.5, 516)}
    write_table(domain.decide(path), tmp_path / "advice.xlsx")
    output = list(openpyxl.load_workbook(tmp_path / "advice.xlsx").active.values)
    assert [row[:2] for row in output[1:3]] == [("08:30", "228:00"), ("20:30", "516:00")]


def test_ods_text_without_a_value_type(tmp_path):
    cells = "<c><text:p>pine</text:p></c><c/><c><text:p>12</text:p></c>"
    table = as_table(write_ods_rows(tmp_path / "a.ods", f"<row>{cells}</row>"))
    assert table.frame.rows() == [("pine", None, 12)]


def test_an_ods_file_among_the_cases_is_loaded(tmp_path):
    rows = [["share", "action"], *([f"{n}%", "keep" if n < 50 else "dry"] for n in range(5, 99, 9))]
    source = write_with_odfpy(tmp_path / "a.ods", rows)
    casuist.create("grain", source, "action", workspace=tmp_path)
    extra_rows = [["case_id", "share", "action"], ["extra", Formatted(0.62, "0%"), "dry"]]
    write_with_odfpy(tmp_path / "cases/grain/extra.ods", extra_rows)
    nearest = casuist.load("grain", tmp_path).retrieve([{"share": 62}], k=1)
    assert nearest.select("case", "similarity").rows() == [("extra", 1)]
