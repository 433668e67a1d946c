"""`new`, `learn` and `evaluate` print every guess and every notice of a source table."""

import casuist

ROWS = [f"{index * 1.5},{'ab'[index % 3 == 0]}" for index in range(24)]
TABLE_WITH_TOTAL = "\n".join(["mass (kg),action", *ROWS, "合计,", ""])
NOTICE = "row 26"


def test_table_notices_reach_each_command(run, tmp_path):
    source = tmp_path / "source.csv"
    source.write_text(TABLE_WITH_TOTAL, "utf-8")
    output = run("new", "d", "--from", source, "--outcome", "action", "-w", tmp_path).out
    assert "Type number: mass (kg)" in output and "Type category: action" in output
    assert NOTICE in output
    errors = run("evaluate", "d", "--cases", source, "--folds", 2, "-w", tmp_path).err
    assert errors.count(NOTICE) == 1
    source.rename(tmp_path / "cases" / "d" / "source.csv")
    for command in ("learn", "evaluate"):
        assert run(command, "d", "-w", tmp_path).err.count(NOTICE) == 1


def test_no_guess_is_truncated(run, tmp_path):
    headers = [f"depth{index}" for index in range(60)]
    lines = [",".join([*headers, "action"]), "1 cm," * 60 + "a", "2 cm," * 60 + "b"]
    (source := tmp_path / "wide.csv").write_text("\n".join(lines), "utf-8")
    output = run("new", "d", "--from", source, "--outcome", "action", "-w", tmp_path).out
    assert output.count("gets the unit cm") == len(headers)


def test_exported_metadata_stays_metadata(run, make_domain, tmp_path):
    vocabulary = "attributes:\n  mass: {type: number}\ndecisions:\n  action: {values: [a, b]}\n"
    cases = "mass,action,case_mark,case_ending,case_note\n1,a,simulated,good,dry\n2,b,real,bad,\n"
    original = make_domain(vocabulary, cases=cases)
    original.cases.export(export := tmp_path / "export.csv")
    domain = casuist.create("copy", export, "action", workspace=tmp_path).domain
    assert list(domain.vocabulary.attributes) == ["mass"]
    assert domain.cases.frame().rows() == original.cases.frame().rows()
