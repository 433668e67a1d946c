"""From a spreadsheet of past decisions to advice, as a user would do it."""

import csv
import json
import random

import openpyxl
import polars as pl
import pytest

COLUMNS = ["decision", "status", "basis", "confidence", "precedent", "similarity"]
COLUMNS += ["rules", "needs", "caveats", "note"]
CASE_BASES = ["soybean", "audiology", "dermatology", "german_credit", "adult", "automobile"]


def write_rows(path, rows, encoding="utf-8"):
    with path.open("w", newline="", encoding=encoding) as file:
        csv.writer(file).writerows(rows)


def read_rows(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def fruit(run, tmp_path):
    """A domain from made-up rows, in which colour and weight together tell the fruit."""
    chance = random.Random(1)
    kinds = [("red", 150, "Apple"), ("red", 10, "Cherry"), ("yellow", 120, "Banana split")]
    rows = [
        [f"F{n:03}", colour, round(weight * chance.uniform(0.9, 1.1), 1), chance.choice("NS"), name]
        for n, (colour, weight, name) in enumerate(kinds * 20)
    ]
    write_rows(tmp_path / "past.csv", [["ID", "Colour", "Weight (g)", "Shelf", "Fruit"], *rows])
    made = run("new", "fruit", "--from", "past.csv", "--outcome", "fruit")
    assert made.status == 0, made.err
    return made


def test_new_says_what_it_left_out_and_keeps_the_ids(run, fruit):
    assert "Left out ID" in fruit.out
    advice = json.loads(run("ask", "fruit", "colour=Yellow", "weight=0.12kg", "--json").out)
    assert list(advice) == [*COLUMNS, "values", "explanation"]
    assert (advice["decision"], advice["basis"]) == ("Banana split", "case")
    assert advice["precedent"].startswith("F0")


def test_new_never_replaces_a_domain_and_a_failed_one_leaves_nothing(run, fruit, tmp_path):
    again = run("new", "fruit", "--from", "past.csv", "--outcome", "Shelf")
    assert (again.status, "already" in again.err) == (2, True)
    failed = run("new", "other", "--from", "past.csv", "--outcome", "Friut")
    assert (failed.status, "Fruit" in failed.err) == (2, True)
    assert sorted(path.name for path in tmp_path.glob("*/*")) == ["fruit"] * 3


def test_a_copy_gives_the_same_advice(run, fruit):
    assert run("new", "副本", "--like", "fruit").status == 0
    question = ["colour=red", "weight=12", "--json"]
    assert run("ask", "副本", *question).out == run("ask", "fruit", *question).out


def test_ask_explains_in_either_language(run, fruit):
    english = run("ask", "fruit", "colour=red", "weight=149", "shelf=N").out
    assert "Apple  [firm]" in english
    assert "Precedents" in english
    assert "Apple  [确定]" in run("ask", "fruit", "colour=red", "weight=149", "--lang", "zh").out


def test_a_misspelled_name_gets_a_suggestion(run, fruit):
    for arguments, hint in ((["friut"], "fruit?"), (["fruit", "color=red"], "olour?")):
        result = run("ask", *arguments)
        assert (result.status, hint in result.err) == (2, True)


@pytest.mark.parametrize(
    "question", [["colour=red", "weight=1e9"], ["colour=blue", "shelf=roof"]], ids=str
)
def test_an_absurd_query_has_no_similar_case(run, fruit, question):
    advice = json.loads(run("ask", "fruit", *question, "--json").out)
    assert (advice["decision"], advice["status"]) == (None, "undecided")
    assert "no similar case" in advice["note"]


def test_one_known_attribute_is_not_firm(run, fruit):
    advice = json.loads(run("ask", "fruit", "colour=yellow", "--json").out)
    assert advice["status"] == "provisional"
    assert advice["needs"]


def test_decide_keeps_the_rows_as_typed_and_one_bad_cell_spoils_one_row(run, fruit, tmp_path):
    rows = [["007", "RED", "150.0", "x"], ["008", "red", "1o", "y"], ["009", "red", "9", "z"]]
    write_rows(tmp_path / "new.csv", [["编号", "colour", "Weight (g)", "status"], *rows], "gbk")
    result = run("decide", "fruit", "new.csv", "-o", "out.csv")
    assert result.status == 0
    for said in ("only copied: 编号, status", "unknown: Shelf", "0 undecided, 1 invalid"):
        assert said in result.err
    written = read_rows(tmp_path / "out.csv")
    assert [list(row.values())[:4] for row in written] == rows
    assert [row["decision"] for row in written] == ["Apple", "", "Cherry"]
    assert written[1]["casuist_status"] == "invalid"
    assert "row 3, column Weight (g)" in written[1]["note"]


def test_decide_from_workbook_to_workbook(run, fruit, tmp_path):
    book = openpyxl.Workbook()
    for row in (["Colour", "Weight"], ["red", 11], ["yellow", 118]):
        book.active.append(row)
    book.save(tmp_path / "new.xlsx")
    assert run("decide", "fruit", "new.xlsx", "-o", "advice.xlsx").status == 0
    header, *rows = openpyxl.load_workbook(tmp_path / "advice.xlsx").active.values
    assert list(header) == ["Colour", "Weight", *COLUMNS]
    assert [row[:3] for row in rows] == [("red", 11, "Cherry"), ("yellow", 118, "Banana split")]


def test_a_foreign_file_is_refused_and_the_old_output_stays(run, fruit, tmp_path):
    write_rows(tmp_path / "other.csv", [["a", "b"], [1, 2]])
    (tmp_path / "out.csv").write_text("old")
    result = run("decide", "fruit", "other.csv", "-o", "out.csv")
    assert (result.status, "colour" in result.err.lower()) == (2, True)
    assert (tmp_path / "out.csv").read_text() == "old"
    assert not list(tmp_path.glob(".*"))


def test_a_drafted_map_is_accepted(run, fruit, tmp_path):
    write_rows(tmp_path / "new.csv", [["Color", "Weight"], ["red", 11]])
    assert run("map", "fruit", "new.csv", "-o", "map.yaml").status == 0
    assert "Color" in (tmp_path / "map.yaml").read_text("utf-8")
    assert run("decide", "fruit", "new.csv", "-o", "out.csv", "--map", "map.yaml").status == 0


def test_a_broken_rule_is_shown_in_its_line(run, fruit, tmp_path):
    (tmp_path / "rules/fruit/a.rules").write_text("rule r when colour = yelow then forbid Apple")
    result = run("ask", "fruit")
    assert result.status == 2
    assert "a.rules:1:22: error:" in result.err
    assert "| " + " " * 21 + "^^^^^\n" in result.err
    assert "yellow?" in result.err


def test_the_example_rule_of_a_new_domain_loads(run, fruit, tmp_path):
    path = tmp_path / "rules/fruit/fruit.rules"
    example = path.read_text("utf-8").split("#\n")[1]
    path.write_text(example.replace("# ", ""), "utf-8")
    assert run("ask", "fruit").status == 0


def test_markup_and_escape_codes_in_a_case_are_shown_as_text(run, tmp_path):
    write_rows(tmp_path / "past.csv", [["a", "b"], *[["x", "[bold]\x1b[2J"], ["y", "plain"]] * 5])
    assert run("new", "odd", "--from", "past.csv", "--outcome", "b").status == 0
    assert "[bold]\\x1b[2J" in run("ask", "odd", "a=x").out


@pytest.mark.parametrize("name", CASE_BASES)
def test_every_reference_table_goes_through_unedited(run, data, tmp_path, name):
    source = data / "casebases" / f"{name}.csv"
    table = pl.read_csv(source, infer_schema=False)
    outcome = table.columns[-1]
    assert run("new", name, "--from", source, "--outcome", outcome).status == 0
    table.head(500).write_csv(tmp_path / "rows.csv")
    assert run("decide", name, "rows.csv", "-o", "out.parquet").status == 0
    result = pl.read_parquet(tmp_path / "out.parquet")
    assert result.select(table.columns).equals(table.head(500))
    assert "invalid" not in result["status"]
    if name != "automobile":
        assert set(result["decision"].drop_nulls()) <= set(table[outcome])
        assert (result["decision"] == result[outcome]).fill_null(False).mean() > 0.75
