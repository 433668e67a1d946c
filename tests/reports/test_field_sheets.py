"""Field sheets ask what could change the advice, and a filled one reaches the next run."""

from pathlib import Path

import openpyxl
import pytest

import casuist
from tests.chinese_text import assert_chinese, extract_html_text

VOCABULARY = """
title: {en: Plots, zh: 地块}
attributes:
  plot: {type: text, label: {zh: 小班}, weight: 0}
  year: {type: number, label: {zh: 年度}, weight: 0}
  area: {type: number, label: {en: area, zh: 面积}, unit: ha, range: [0, 10]}
  damage: {type: number, label: {en: damage, zh: 受害率}, unit: "%", range: [0, 100]}
  soil:
    type: category
    label: {en: soil, zh: 土壤}
    values: {dry: {en: dry, zh: 干}, wet: {en: wet, zh: 湿}}
  owner: {type: text, label: {zh: 权属}}
decisions:
  action: {label: {zh: 措施}, values: {thin: {zh: 疏伐}, fell: {zh: 皆伐}}}
record: {key: plot, date: year}
"""
RULES = """
let year = 2030
rule light when damage < 50 and area > 1 and soil = dry then recommend thin
rule heavy when damage >= 50 then recommend fell
"""
TABLE = "小班,面积(亩),受害率,土壤\n007,,,干\n=1+1,30,10,\n9,30,10,干\n"
LINE, NAME, ITEM, ANSWER, UNIT, CHOICES = 1, 2, 4, 6, 7, 9


@pytest.fixture
def domain(make_domain, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.csv").write_text(TABLE, encoding="utf-8")
    domain = make_domain(VOCABULARY, RULES)
    assert casuist.write_field_sheet(domain.review("in.csv"), "field.xlsx") == 2
    return domain


def fill_sheet(answers, path="field.xlsx", reverse=False):
    book = openpyxl.load_workbook(path)
    rows = [list(row) for row in book.active.iter_rows(min_row=4, values_only=True)]
    for row, answer in zip(rows, answers, strict=True):
        row[ANSWER] = answer
    for cells, row in zip(
        book.active.iter_rows(min_row=4), rows[::-1] if reverse else rows, strict=True
    ):
        for cell, value in zip(cells, row, strict=True):
            cell.value = value
            if isinstance(value, str):
                cell.data_type = "s"
    book.save(path)


def test_only_what_matters_is_asked_in_the_units_of_the_input(domain):
    book = openpyxl.load_workbook("field.xlsx")
    rows = list(book.active.iter_rows(min_row=4))
    assert [tuple(row[c].value or "" for c in (NAME, ITEM, UNIT)) for row in rows] == [
        ("007", "面积(亩)", "亩"),
        ("007", "damage", "%"),
        ("=1+1", "soil", ""),
    ]
    assert (rows[0][UNIT + 1].value, rows[2][NAME].data_type) == ("0 to 150", "s")
    ((sheet, cells),) = book.defined_names[rows[2][CHOICES].value].destinations
    assert [cell.value for (cell,) in book[sheet][cells]] == ["dry", "wet"]
    (validation,) = book.active.data_validations.dataValidation
    assert (str(validation.sqref), validation.formula1) == ("G4:G6", "INDIRECT($J4)")


@pytest.mark.parametrize("answers", [(30, 10, "dry"), ("２公顷", " １０％", "干 ")])
def test_a_sorted_and_freely_typed_sheet_reaches_the_next_run_once(domain, answers):
    fill_sheet(answers, reverse=True)
    assert casuist.read_field_sheet(domain, "field.xlsx").record_count == 2
    advice = domain.decide("in.csv")
    assert advice["decision"].to_list() == ["thin"] * 3
    assert "area = 2 ha, damage = 10 %" in advice["note"][0]
    assert casuist.read_field_sheet(domain, "field.xlsx").record_count == 0
    assert len(domain.logbook.read_events()) == 2


def test_a_blank_keeps_an_answer_and_unknown_removes_it(domain):
    for answers in [(None, 60, "dry"), (None, None, "unknown")]:
        fill_sheet(answers)
        casuist.read_field_sheet(domain, "field.xlsx")
    assert domain.decide("in.csv")["decision"].to_list() == ["fell", None, "thin"]


def test_every_bad_answer_is_located_and_nothing_is_recorded(domain):
    fill_sheet((151, 10, "damp"))
    with pytest.raises(casuist.CasuistError, match=r"(?s)xlsx:4.*007.*150.*xlsx:6.*damp"):
        casuist.read_field_sheet(domain, "field.xlsx")
    assert not domain.logbook.path.exists()


def test_a_row_that_was_sorted_in_part_is_refused(domain):
    fill_sheet((30, None, None))
    book = openpyxl.load_workbook("field.xlsx")
    book.active.cell(4, LINE + 1).value = 3
    book.save("field.xlsx")
    with pytest.raises(casuist.CasuistError, match=r"xlsx:4.*belongs to no question"):
        casuist.read_field_sheet(domain, "field.xlsx")


def test_the_command_line_does_not_overwrite_unread_answers(domain, run):
    decide = ("decide", "test", "in.csv", "-o", "out.csv", "--field-sheet", "field.xlsx")
    fill_sheet((30, 10, None))
    assert "not recorded yet" in run(*decide).err
    assert "not a field sheet" in run("answers", "test", "in.csv").err
    assert "Answers read: 2. Records updated: 1." in run("answers", "test", "field.xlsx").out
    assert "records: 1." in run(*decide).err


def test_a_sheet_of_another_domain_is_refused(domain, make_domain):
    with pytest.raises(casuist.CasuistError, match="of the domain test"):
        casuist.read_field_sheet(make_domain(VOCABULARY, name="other"), "field.xlsx")


def test_both_forms_are_wholly_in_chinese(domain):
    casuist.set_language("zh")
    for name in ("field.html", "field.xlsx"):
        casuist.write_field_sheet(domain.review("in.csv"), name)
    page = extract_html_text(Path("field.html").read_text("utf-8"))
    rows = openpyxl.load_workbook("field.xlsx").active.iter_rows(max_col=CHOICES, values_only=True)
    for text in (page, "\n".join(str(cell or "") for row in rows for cell in row)):
        assert "受害率" in text
        assert_chinese(text, allowed=["in.csv", "=1+1", "面积(亩)"])


@pytest.mark.parametrize(
    ("readings", "answers"),
    [(None, [None, 9, *[None] * 3]), ([{"level": 1}, {"level": None}], [9])],
)
def test_the_cells_of_a_child_table_are_asked(make_domain, tmp_path, readings, answers):
    domain = make_domain(
        "attributes: {tank: {type: text}}"
        "\ntables: {readings: {attributes: {level: {type: number}}}}"
        "\ndecisions: {action: {values: [drain]}}",
        "rule full when max(r.level for r in readings) > 5 then recommend drain",
    )
    table, path = [{"tank": "a", "readings": readings}], tmp_path / "field.xlsx"
    casuist.write_field_sheet(domain.review(table), path)
    fill_sheet(answers, path)
    casuist.read_field_sheet(domain, path)
    assert domain.decide(table)["decision"].to_list() == ["drain"]
