"""An id whose number format a spreadsheet changed still identifies its case."""

import pytest

import casuist

DOMAIN = """\
id_column: plot
attributes:
  height: {type: number}
decisions:
  action: {values: [keep, cut]}
"""


def create_cases(root, *ids):
    rows = "".join(f"{case_id},{index},keep\n" for index, case_id in enumerate(ids))
    files = {"knowledge/d/domain.yaml": DOMAIN, "cases/d/a.csv": f"plot,height,action\n{rows}"}
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True)
        (root / name).write_text(text, encoding="utf-8")
    return casuist.load("d", root).cases


@pytest.mark.parametrize(("stored", "given"), [("0001", "1"), ("398", "398.0"), ("7", "007")])
def test_a_reformatted_id_is_the_stored_case(tmp_path, stored, given):
    cases = create_cases(tmp_path, stored)
    result = cases.import_table([{"plot": given, "height": 0, "action": "keep"}])
    assert (result.added, result.known) == (0, 1)
    assert f"{given} to {stored}" in result.notices[-1].message
    assert cases.import_table([{"plot": given, "action": "cut"}], revise=True).revised == 1
    assert cases.frame().rows() == [(stored, 0, "cut")]


def test_an_id_that_matches_two_cases_is_an_error(tmp_path):
    cases = create_cases(tmp_path, "07", "007")
    with pytest.raises(casuist.CasuistError, match="7 could be any of: 007, 07"):
        cases.import_table([{"plot": "7", "action": "cut"}], revise=True)


def test_two_formats_in_one_table_are_two_cases(tmp_path):
    cases = create_cases(tmp_path, "07")
    cases.import_table(
        [{"plot": case_id, "height": 0, "action": "keep"} for case_id in ("07", "7")]
    )
    assert cases.frame()["case_id"].to_list() == ["07", "7"]


def test_revising_adds_no_case_without_facts(tmp_path):
    cases = create_cases(tmp_path, "07")
    with pytest.raises(casuist.CasuistError, match="no facts for a new one"):
        cases.import_table([{"plot": case_id, "action": "cut"} for case_id in "78"], revise=True)
    assert cases.frame().rows() == [("07", 0, "keep")]
    assert cases.import_table([{"plot": "8", "height": 0, "action": "cut"}], revise=True).added == 1
