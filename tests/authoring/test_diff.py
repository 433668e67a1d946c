import json
import os
import shutil
import subprocess

import polars as pl
import pytest

from tests.decision_cycle.pumps import CASES, VOCABULARY

RULES = """
setting limit = 150
rule hot when heat > limit then require stop
rule cap when action = run then adjust speed <= 100
"""
HAS_GIT = bool(shutil.which("git")) or bool(os.environ.get("CI") and os.name == "posix")
needs_git = pytest.mark.skipif(not HAS_GIT, reason="git is not on PATH")


def run_git(directory, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    subprocess.run(["git", *identity, *arguments], cwd=directory, check=True, capture_output=True)


@pytest.fixture
def edited_domain(make_domain, tmp_path):
    make_domain(VOCABULARY, RULES, CASES, "before")
    make_domain(VOCABULARY, RULES, CASES)
    for part in ("knowledge", "rules", "cases"):
        shutil.copytree(tmp_path / part, tmp_path / "copy" / part)
    for command in (["init"], ["add", "knowledge", "rules", "cases"], ["commit", "-m", "First"]):
        if HAS_GIT:
            run_git(tmp_path, *command)
    make_domain(VOCABULARY, RULES.replace("150", "100").replace("<= 100", "<= 75"), CASES)
    (tmp_path / "rows.csv").write_text("id,heat,noise\nA,40,low\nB,119,high\nC,170,low\n")


@pytest.mark.parametrize(
    "old",
    [
        *(pytest.param(old, marks=needs_git) for old in ([], ["HEAD"])),
        ["before"],
        ["copy"],
        ["copy/rules/test"],
    ],
)
def test_every_kind_of_version_over_a_table(edited_domain, run, tmp_path, old):
    result = run("diff", "test", *old, "--table", "rows.csv", "--json", "-o", "changed.csv")
    answer = json.loads(result.out)
    assert (answer["rows"], answer["changed"]) == (3, 2)
    speed, outcome = answer["changes"]
    assert (speed["new"], speed["parameters"], speed["rules"]) == ("run", ["speed"], ["cap"])
    assert speed["examples"] == [{"row": 2, "values": {"speed": {"old": 100, "new": 75}}}]
    assert (outcome["old"], outcome["new"], outcome["rules"]) == ("slow", "stop", ["limit"])
    assert pl.read_csv(tmp_path / "changed.csv")["id"].to_list() == ["A", "B"]


@needs_git
def test_a_case_does_not_vote_for_itself(edited_domain, run):
    changes = json.loads(run("diff", "test", "--json").out)["changes"]
    before = {example["row"]: each["old"] for each in changes for example in each["examples"]}
    assert before["c2"] == "slow"  # It was decided as stop, and its only neighbour as slow.
    assert "through: limit" in run("diff", "test").out
    assert "0 of 8" in run("diff", "test", "HEAD", "before").out


def test_a_version_is_never_an_option_to_run_git(edited_domain, run, tmp_path):
    result = run("diff", "test", "--", "--output=made.txt")
    assert result.status == 2 and "not a domain, a folder or a git revision" in result.err
    assert not list(tmp_path.glob("made*"))


def test_without_git_it_asks_for_a_version(make_domain, run):
    make_domain(VOCABULARY, RULES, CASES)
    assert "name the older version" in run("diff", "test").err
