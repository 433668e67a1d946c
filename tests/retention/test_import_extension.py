"""An import extends domain.yaml on request, learns when it is due, and reports held-back cases."""

import json

import pytest

import casuist
from casuist.logbook.store import Logbook

VOCABULARY = """\
# The expert's heading
attributes:
  heat: {type: number}   # measured at the bearing
  unit:
    type: category
    values: [old, new]  # by year
  leak: {type: yes/no}
  permit: {type: yes/no}

# What to do
decisions:
  action:
    values: [run, stop]
    compare: [heat, unit]
retrieval: {scores: []}
"""
RULES = """\
rule leaking "A leaking pump does not run"
  when leak
  then forbid run
"""


def create_rows(count, start=0):
    return [
        {"heat": index, "unit": "old", "action": "stop" if index % 10 >= 5 else "run"}
        for index in range(start, start + count)
    ]


def add_mass_column(rows):
    return [{**row, "Mass (kg)": 60 + row["heat"] * 7 % 11} for row in rows]


def test_extend_adds_columns_and_values_and_keeps_comments(make_domain):
    domain = make_domain(VOCABULARY)
    rows = [
        {**row, "serial": f"P{index}", "verdict": row["action"].upper(), "shift": index % 2}
        for index, row in enumerate(add_mass_column(create_rows(40)))
    ]
    rows[0]["unit"] = "rebuilt"
    result = domain.cases.import_table(rows, extend=True, ignore=["shift"], learn=False)
    assert [(a.name, a.unit) for a in result.added_attributes] == [("Mass", "kg")]
    assert result.added_values == {"unit": ["rebuilt"]}
    assert result.excluded_columns.keys() == {"serial", "verdict", "shift"}
    assert "gives the outcome away" in result.excluded_columns["verdict"]
    text = domain.knowledge.directories.domain_file.read_text("utf-8")
    assert "values: [old, new, rebuilt]  # by year" in text
    assert "compare: [heat, unit, Mass]" in text
    assert text.count("#") == VOCABULARY.count("#")
    for loaded in (domain, casuist.load("test", domain.workspace)):
        assert [a.name for a in loaded.knowledge.retrievers["action"].attributes][-1] == "Mass"


@pytest.mark.parametrize("has_ids", [False, True])
def test_importing_again_with_extend_completes_the_cases(make_domain, has_ids):
    domain, rows = make_domain(VOCABULARY), add_mass_column(create_rows(8) * 2)
    if has_ids:
        rows = [{**row, "case_id": f"c{index}"} for index, row in enumerate(rows)]
    assert domain.cases.import_table(rows, learn=False).unmatched == ["Mass (kg)"]
    result = domain.cases.import_table(rows, extend=True, learn=False)
    assert (result.added, result.revised, len(domain.cases)) == (0, 16, 16)
    assert sorted(domain.cases.frame()["Mass"]) == sorted(row["Mass (kg)"] for row in rows)
    assert domain.cases.import_table(rows, extend=True, learn=False).known == 16


def test_a_failed_import_leaves_domain_yaml_unchanged(make_domain, monkeypatch):
    domain, rows = make_domain(VOCABULARY), add_mass_column(create_rows(10))
    path = domain.knowledge.directories.domain_file
    original = path.read_bytes()
    with pytest.raises(casuist.CasuistError, match="warm"):
        domain.cases.import_table([*rows, {**rows[0], "heat": "warm"}], extend=True)

    def fail_recording(*_arguments):
        raise OSError("disk full")

    monkeypatch.setattr(Logbook, "record", fail_recording)
    with pytest.raises(OSError, match="disk full"):
        domain.cases.import_table(rows, extend=True)
    assert (path.read_bytes(), len(domain.cases)) == (original, 0)


def test_messages_name_the_extend_option(make_domain, run, tmp_path):
    make_domain(VOCABULARY)
    (tmp_path / "a.csv").write_text("heat,unit,action\n1,rebuilt,run\n2,old,run\n3,old,run\n")
    (tmp_path / "b.csv").write_text("heat,noise,action\n1,60,run\n")
    assert "--extend" in run("cases", "import", "test", "a.csv").err
    assert "--extend" in run("cases", "import", "test", "b.csv").out


def test_learning_runs_only_when_it_is_due(make_domain):
    domain, fractions = make_domain(VOCABULARY), []
    cases = domain.cases
    assert cases.import_table(create_rows(10), progress=fractions.append).learned == "unlearned"
    assert fractions[-1] == 1
    assert cases.import_table(create_rows(1, 10)).learned is None
    assert cases.import_table(create_rows(1, 11)).learned == "grown"
    changes = cases.frame().head(4).select("case_id", heat=-1)
    assert cases.import_table(changes, revise=True).learned == "changed"
    assert casuist.load("test", domain.workspace).knowledge.training.case_count == 12


def test_a_bundled_domain_is_copied_in_order_to_learn(tmp_path):
    domain = casuist.load("farmland-grading", tmp_path)
    bundled_file = domain.knowledge.directories.learned_file
    original = bundled_file.read_bytes()
    result = domain.cases.import_table(domain.cases.frame().head(5).drop("case_id", "case_mark"))
    assert (result.learned, result.copied_to) == ("samples", tmp_path / "knowledge" / domain.name)
    assert casuist.load(domain.name, tmp_path).knowledge.training.case_count == 5
    assert bundled_file.read_bytes() == original


def test_import_and_evaluate_count_the_cases_that_rules_hold_back(make_domain, run, tmp_path):
    critical = 'rule unpermitted "Needs a permit" critical\n  when not permit\n  then forbid stop\n'
    domain = make_domain(VOCABULARY, RULES + critical)
    rows = [
        {"heat": start + index / 10, "unit": "old", "leak": leak, "action": action}
        for start, count, leak, action in (
            (1, 2, "yes", "run"),
            (2, 9, None, "run"),
            (90, 8, "no", "stop"),
        )
        for index in range(count)
    ]
    result = domain.cases.import_table(rows)
    expected = [
        ("leaking", 2, 9, 0, {"leak": 9}, {}, "A leaking pump does not run"),
        ("unpermitted", 0, 0, 8, {"permit": 8}, {}, "Needs a permit"),
    ]
    assert [tuple(vars(item).values())[1:] for item in result.held_back] == expected
    reported = json.loads(run("evaluate", "test", "--json").out)["held_back"]
    assert [tuple(item.values())[1:] for item in reported] == expected
    line = "leaking - outcome vetoed: 2; provisional: 9; columns lacking: leak (9)"
    assert line in run("evaluate", "test", "--report", "report.html").out
    assert line in (tmp_path / "report.html").read_text("utf-8")
