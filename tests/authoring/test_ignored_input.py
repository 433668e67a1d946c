"""Nothing in a domain's rule directory is ignored without a diagnostic."""

import os

import pytest

import casuist

VOCABULARY = """
attributes: {heat: {type: number}}
tables: {readings: {attributes: {level: {type: number}}}}
decisions: {action: {values: [run, stop]}}
"""
RULE = "rule hot when heat > 90 then require stop"


@pytest.fixture
def rules_directory(make_domain):
    return make_domain(VOCABULARY, "rule usual then recommend run").knowledge.directories.rules


def get_notices(workspace):
    return [f.problem for f in casuist.check("test", workspace).findings if f.kind == "notice"]


@pytest.mark.parametrize(
    ("name", "hint"),
    [
        ("x.rules.txt", "under the name x.rules"),
        ("x.test.yaml.txt", "under the name x.test.yaml"),
        ("t.csv", "file: t.csv"),
        ("old/t.XLSX", "file: t.XLSX"),
        ("x.rule", "end in .rules"),
        ("规则", "end in .rules"),
    ],
)
def test_an_ignored_file_is_reported(rules_directory, run, tmp_path, name, hint):
    path = rules_directory / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(RULE)
    [notice] = get_notices(tmp_path)
    assert (notice.place.file, notice.severity) == (path, "warning")
    assert hint in notice.hint
    for arguments in (["check", "test"], ["ask", "test", "heat=95"]):
        result = run(*arguments)
        assert (result.out + result.err).count("is ignored") == 1


@pytest.mark.skipif(os.name == "nt", reason="making a link needs a privilege")
def test_a_link_to_a_directory_is_reported(rules_directory, tmp_path):
    (tmp_path / "shared").mkdir()
    (tmp_path / "shared" / "hot.rules").write_text(RULE)
    (rules_directory / "linked").symlink_to(tmp_path / "shared", target_is_directory=True)
    assert [notice.place.file.name for notice in get_notices(tmp_path)] == ["linked"]


@pytest.mark.parametrize("hit", ["first", "interpolate"])
def test_sheets_readmes_and_editor_files_are_not_reported(rules_directory, tmp_path, hit):
    files = {
        "t.yaml": f"{{table: t, hit: {hit}, inputs: [heat], outputs: [score], file: t.csv}}",
        "t.csv": "heat,score\n1,2\n3,4\n",
        "README.md": "Notes",
        "~$t.xlsx": "",
        "test.rules.bak": RULE,
    }
    for name, text in files.items():
        (rules_directory / name).write_text(text)
    assert get_notices(tmp_path) == []
    assert casuist.load("test", tmp_path).ask({"heat": 3}).values["score"] == 4


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("ruled_out: []", "ruled_out is empty"),
        ("because:", "because is empty"),
        ("becuase: [usual]", "unknown key becuase"),
        ("expect: {action: stop}", "expect is given twice"),
        ("given: {readings: [{level: 1, Level: 2}]}", "level is given twice"),
        ("warns: !hot bearing", "special meaning in YAML"),
    ],
)
def test_no_part_of_a_rule_test_is_dropped(rules_directory, tmp_path, line, message):
    (rules_directory / "a.test.yaml").write_text(f"name: a\nexpect: {{action: run}}\n{line}\n")
    [problem] = casuist.run_tests("test", tmp_path).problems
    assert message in problem.message
    assert problem.place.line == 3
