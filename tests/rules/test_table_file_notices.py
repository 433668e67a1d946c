"""What is skipped in the file of a decision table is reported."""

from casuist.rules.loading import load_rules
from tests.rules.workbench import VOCABULARY, get_problems


def test_skipped_total_row_is_a_notice(tmp_path):
    (tmp_path / "t.yaml").write_text("{table: t, inputs: [crop], outputs: [y], file: t.csv}")
    (tmp_path / "t.csv").write_text("crop,y\nwheat,1\nrice,2\nmaize,4\ntotal,7\n")
    (notice,) = load_rules(tmp_path, VOCABULARY).notices
    assert (notice.place.file.name, notice.place.line) == ("t.csv", 5)


def test_sheet_without_file_is_an_error():
    table = "{table: t, inputs: [crop], outputs: [y], sheet: a, rows: [[wheat, 1]]}"
    (problem,) = get_problems(tables=table)
    assert problem.message == "`sheet` requires `file`"
