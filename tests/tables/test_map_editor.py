"""A column map is edited step by step, stored, and read back like any map file."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from casuist.diagnostics import CasuistError
from casuist.identifiers import fold
from casuist.tables.facts import read_facts, to_frame
from casuist.tables.map_editor import MapEditor, TableSource
from casuist.tables.map_files import format_map, read_map
from casuist.tables.map_store import MapStore
from casuist.tables.mapping import ColumnMap, MappedColumn
from casuist.tables.sources import as_table

TABLE = "小班面积,林分郁闭度,QY,fenced\n" + "45,85,7,是\n30,60,天然林,否\n-9,70,7,是\n" * 4


@pytest.fixture
def open_editor(vocabulary, save_file, tmp_path):
    def open_table(content=TABLE, name="table.csv", encoding="gbk", **options):
        source = TableSource(save_file(content, name, encoding))
        return MapEditor(source, MapStore(tmp_path / "maps", vocabulary), **options)

    return open_table


def read_rows(source, vocabulary):
    column_map = source.column_map and read_map(source.column_map, vocabulary)
    facts = read_facts(as_table(source.table), vocabulary, column_map=column_map).facts
    return to_frame(facts, vocabulary).rows(named=True)


def get_statuses(editor):
    return [str(column.status) for column in editor.columns]


def test_guesses_are_not_read_until_accepted(open_editor, vocabulary):
    editor = open_editor()
    assert get_statuses(editor) == ["guessed", "guessed", "unused", "recognized"]
    assert read_rows(editor.save_map(), vocabulary)[0] == {"fenced": "yes"}
    editor.accept_guess("林分郁闭度")
    assert read_rows(editor.save_map(), vocabulary)[0] == {"closure": 0.85, "fenced": "yes"}
    editor.accept_all_guesses()
    assert read_rows(editor.save_map(), vocabulary)[0]["area"] == 45


def test_units_codes_and_blanks_are_applied_and_remembered(open_editor, vocabulary):
    editor = open_editor()
    editor.set_unit("小班面积", "亩")
    editor.set_code("小班面积", "-9", None)
    editor.set_attribute("QY", "origin")
    with pytest.raises(CasuistError, match="12 of 12 values"):
        editor.save_map()
    editor.set_code("QY", "7", "植苗")
    editor.accept_guess("QY", "天然林")
    rows = read_rows(editor.save_map(), vocabulary)[:3]
    expected = [(3, "planted"), (2, "natural"), (None, "planted")]
    assert [(row["area"], row["origin"]) for row in rows] == expected

    reordered = open_editor("qy;FENCED;林分郁闭度;小班面积\n7;是;90;150\n", "next.csv", "utf-8")
    assert reordered.is_remembered
    expected = [{"area": 10, "origin": "planted", "fenced": "yes"}]
    assert read_rows(reordered.save_map(), vocabulary) == expected

    other = open_editor("小班面积,fenced\n150,是\n", "other.csv")
    assert (other.is_remembered, get_statuses(other)) == (False, ["guessed", "recognized"])
    other.accept_all_guesses()
    assert read_rows(other.save_map(), vocabulary)[0]["area"] == 10


def test_a_stored_map_that_no_longer_fits_is_reported_and_not_used(open_editor):
    editor = open_editor()
    editor.accept_all_guesses()
    path = editor.save_map().column_map
    path.write_text(path.read_text("utf-8").replace("area", "acreage"), "utf-8")
    editor = open_editor()
    assert "no attribute acreage" in editor.notices[0].message
    assert get_statuses(editor)[:2] == ["guessed", "guessed"]


def test_an_invalid_edit_changes_nothing(open_editor):
    editor = open_editor()
    for edit in (
        lambda: editor.set_unit("小班面积", "kg"),
        lambda: editor.set_unit("小班面积", "0"),
        lambda: editor.set_code("fenced", "是", "perhaps"),
    ):
        with pytest.raises(CasuistError):
            edit()
    assert editor.save_map().column_map is None


def test_one_of_two_columns_with_the_same_meaning_must_be_chosen(open_editor, vocabulary):
    editor = open_editor("Area,AREA,x\n1,2,3\n")
    assert get_statuses(editor) == ["duplicate", "duplicate", "unused"]
    with pytest.raises(CasuistError, match="one of several"):
        editor.save_map()
    for header, expected in (("AREA", 2), ("x", 3), ("Area", 1)):
        editor.set_attribute(header, "area")
        assert read_rows(editor.save_map(), vocabulary) == [{"area": expected}]


def test_an_outcome_is_matched_only_in_past_decisions(open_editor):
    content = "area,final action\n1,cut\n"
    assert get_statuses(open_editor(content)) == ["recognized", "unused"]
    assert open_editor(content, results=True).columns[1].term.name == "action"


def test_a_column_whose_numbers_do_not_fit_is_not_guessed(open_editor):
    assert get_statuses(open_editor("closure code\n" + "310\n420\n" * 3)) == ["unused"]


def test_one_shared_character_is_no_reason_for_a_guess(open_editor):
    assert get_statuses(open_editor("面层土类,林分起源\n1,天然\n")) == ["unused", "guessed"]


@settings(max_examples=40)
@given(st.text(min_size=1, max_size=8), st.text(min_size=1, max_size=8))
def test_any_header_and_code_survive_the_map_file(vocabulary, tmp_path_factory, header, code):
    entry = MappedColumn(attribute="origin", codes={code: "planted"}, no_value={fold(fold(code))})
    column_map = ColumnMap(columns={header: entry}, decimal=",", first_year=1930)
    path = tmp_path_factory.mktemp("map") / "map.yaml"
    path.write_text(format_map(column_map), "utf-8")
    assert read_map(path, vocabulary) == column_map
