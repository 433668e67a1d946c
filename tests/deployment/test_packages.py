import json
import os
import shutil
from itertools import count
from pathlib import Path
from textwrap import dedent

import pytest

import casuist
from casuist.deployment.packages.installing import install_package, restore_version
from casuist.deployment.packages.packing import pack_domain
from tests.decision_cycle.pumps import AGREED, CASES, VOCABULARY
from tests.graph.conftest import FILES as GRAPH_FILES

STRICTER = "rule always\n  when heat > 0\n  then require slow\n"


@pytest.fixture
def packages(expert, tmp_path):
    """Two packages, which differ in each of the three folders."""
    first = pack_domain("pumps", tmp_path, tmp_path, version="1").path
    folders = expert.knowledge.directories
    folders.domain_file.write_text(VOCABULARY + "title: Second\n")
    (folders.rules / "test.rules").write_text(STRICTER)
    (folders.cases / "cases.csv").write_text(CASES + "e1,190,high,stop,\n")
    return first, pack_domain("pumps", tmp_path, tmp_path, version="2", note="Slower").path


def get_advice(workspace):
    return casuist.load("pumps", workspace).ask(AGREED).decision


def test_from_the_expert_to_a_laptop_and_back_again(run, packages, laptop):
    there = ("-w", laptop.root)
    assert "Installed pumps 1" in run("domain", "install", packages[0], *there).out
    assert "no earlier version" in run("domain", "restore", "pumps", *there).err
    assert "Slower" in run("domain", "install", packages[1], *there).out
    assert get_advice(laptop) == "slow"
    assert "already installed" in run("domain", "install", packages[1], *there).out
    assert "Restored pumps: 1." in run("domain", "restore", "pumps", *there).out
    assert get_advice(laptop) == "run"
    listed = {
        item["name"]: item for item in json.loads(run("domain", "list", "--json", *there).out)
    }
    assert [listed["pumps"]["version"], *(e["version"] for e in listed["pumps"]["earlier"])] == [
        "1",
        "2",
    ]
    assert "2: 2" in run("domain", "list", *there).out
    assert run("domain", "restore", "pumps", "--to", 7, *there).status == 2
    run("domain", "restore", "pumps", *there)
    assert get_advice(laptop) == "slow"


def test_current_cases_are_packed_and_vote_once_after_a_merge(expert, laptop, tmp_path):
    kept = expert.cases.retain({"heat": 10, "noise": "low", "action": "run", "case_note": "=1"})
    expert.cases.withdraw("a1")
    expert.cases.revise("a2", {"heat": 41.123456789})
    install_package(pack_domain("pumps", tmp_path, tmp_path).path, laptop)
    assert not laptop.logbook.path.exists()
    for _merged in range(2):
        there = casuist.load("pumps", laptop)
        assert there.cases.frame().equals(expert.cases.frame())
        assert there.cases.disputes() == {}
        laptop.merge(tmp_path)
    assert kept.id in there.cases.frame()["case_id"] and len(there.cases) == 8


def test_retained_cases_are_not_touched(packages, laptop):
    install_package(packages[0], laptop)
    own = casuist.load("pumps", laptop).cases.retain({"heat": 10, "noise": "low", "action": "run"})
    before = laptop.logbook.path.read_bytes()
    for change in (
        lambda: install_package(packages[1], laptop),
        lambda: restore_version("pumps", laptop),
    ):
        change()
        assert casuist.load("pumps", laptop).cases.get(own.id).values == own.values
        assert laptop.logbook.path.read_bytes() == before


def test_a_version_that_cannot_read_the_logbook_is_refused(expert, laptop, tmp_path, contents):
    install_package(pack_domain("pumps", tmp_path, tmp_path, version="1").path, laptop)
    casuist.load("pumps", laptop).cases.retain({"heat": 10, "age": 3, "action": "run"})
    expert.knowledge.directories.domain_file.write_text(VOCABULARY.replace("  age:", "  years:"))
    before = contents(laptop.root)
    with pytest.raises(casuist.CasuistError, match=r"aliases: \[age\]"):
        install_package(pack_domain("pumps", tmp_path, tmp_path, version="2").path, laptop)
    assert contents(laptop.root) == before


def test_edits_and_newer_versions_are_replaced_only_by_force(packages, laptop, contents):
    install_package(packages[1], laptop)
    with pytest.raises(casuist.CasuistError, match="newer than 1"):
        install_package(packages[0], laptop)
    (laptop.root / "cases/pumps/ours.csv").write_text("heat,action\n3,run\n")
    before = contents(laptop.root)
    with pytest.raises(casuist.CasuistError, match=r"cases/pumps/ours\.csv"):
        install_package(packages[1], laptop)
    install_package(packages[0], laptop, force=True)
    assert get_advice(laptop) == "run"
    assert str(restore_version("pumps", laptop)) == "2, edited here"
    assert contents(laptop.root) == before


def test_restore_can_return_to_a_bundled_domain(make_domain, laptop, tmp_path):
    make_domain(VOCABULARY, cases=CASES, name="forest-tending")
    install_package(pack_domain("forest-tending", tmp_path, tmp_path).path, laptop)
    assert not laptop.find_domain("forest-tending").bundled
    restore_version("forest-tending", laptop)
    assert laptop.find_domain("forest-tending").bundled
    restore_version("forest-tending", laptop)
    assert len(casuist.load("forest-tending", laptop).cases) == 8


def test_a_domain_that_fails_its_tests_is_not_packed(run, expert, tmp_path):
    test = "- name: It runs\n  given: {leak: yes}\n  expect: {action: run}\n"
    (expert.knowledge.directories.rules / "a.test.yaml").write_text(test)
    result = run("domain", "pack", "pumps")
    assert result.status == 2 and str(Path("rules/pumps/a.test.yaml")) in result.err
    assert not list(tmp_path.glob("*.casuist"))


def test_a_case_outside_a_narrowed_range_is_named(expert, tmp_path):
    hot = expert.cases.retain({"heat": 199, "noise": "low", "action": "stop"})
    expert.knowledge.directories.domain_file.write_text(VOCABULARY.replace("200]", "180]"))
    with pytest.raises(casuist.CasuistError, match=f"{hot.id}: heat"):
        pack_domain("pumps", tmp_path, tmp_path)


def test_only_data_is_packed_and_never_over_another_kind_of_file(run, expert, tmp_path):
    for name in ("helper.py", "Thumbs.db", "~$cases.xlsx"):
        (expert.knowledge.directories.cases / name).write_text("x")
    assert "not data: cases/pumps/helper.py\n" in run("domain", "pack", "pumps").out
    assert run("domain", "pack", "pumps", "-o", "cases/pumps/cases.csv").status == 2


@pytest.mark.skipif(os.name == "nt", reason="making a link needs a privilege")
def test_a_link_to_an_outside_file_is_not_packed(expert, tmp_path):
    (tmp_path / "private.txt").write_text("x")
    (expert.knowledge.directories.rules / "notes.txt").symlink_to(tmp_path / "private.txt")
    with pytest.raises(casuist.CasuistError, match="link to a file outside"):
        pack_domain("pumps", tmp_path, tmp_path)


def test_installation_is_atomic_at_every_step(packages, laptop, tmp_path, contents, monkeypatch):
    """A kill leaves the disk as it is before some rename or removal: each such state is tried."""
    install_package(packages[0], laptop)
    old, states = contents(laptop.root), []

    def wrap_step(step):
        def snapshot_and_call(*arguments, **options):
            states.append(shutil.copytree(laptop.root, tmp_path / f"state-{len(states)}"))
            return step(*arguments, **options)

        return snapshot_and_call

    with monkeypatch.context() as patch:
        for step in ("replace", "rmdir"):
            patch.setattr(os, step, wrap_step(getattr(os, step)))
        install_package(packages[1], laptop)
        new = contents(laptop.root)
        restore_version("pumps", laptop)
        # The recovery may be killed too.
        laptop = casuist.Workspace(
            next(
                s for s in states if contents(s) not in (old, new) and len(contents(s)) == len(new)
            )
        )
        laptop.domains()
    assert any(contents(state) not in (old, new) for state in states)
    for state in states:
        assert "pumps" in casuist.Workspace(state).domains()
        assert contents(state) in (old, new)
    for state in states[::5]:
        install_package(packages[1], state)
        assert contents(state) == new


def test_a_locked_directory_leaves_the_old_domain(packages, laptop, contents, monkeypatch):
    """Windows does not rename a folder in which Excel has a file open."""
    install_package(packages[0], laptop)
    old, rename = contents(laptop.root), os.replace
    for refused in range(8):

        def rename_or_fail(source, target, calls=count(), refused=refused):  # noqa: B008
            if next(calls) == refused:
                raise PermissionError(13, "in use", str(source), None, str(target))
            rename(source, target)

        monkeypatch.setattr(os, "replace", rename_or_fail)
        with pytest.raises(casuist.CasuistError, match="open in another program"):
            install_package(packages[1], laptop)
        assert contents(laptop.root) == old


def test_facts_accepted_into_the_graph_are_packed(laptop, tmp_path):
    for name, text in GRAPH_FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(dedent(text).lstrip("\n"), "utf-8")
    (notes := tmp_path / "notes.txt").write_text("引风机易发泄漏。", "utf-8")
    book = casuist.load("plant", tmp_path).graph_book
    book.accept(book.read([notes])[0].id)
    install_package(pack_domain("plant", tmp_path, tmp_path).path, laptop)
    for _merged in range(2):
        there = casuist.load("plant", laptop)
        assert there.ask({"unit": "f1"}).decision == "guard"
        assert sorted(there.graph_book.graph.edges) == sorted(book.graph.edges)
        laptop.merge(tmp_path)


def test_repacking_unchanged_keeps_the_version_and_timestamp(packages, laptop, tmp_path):
    original = install_package(packages[0], laptop).manifest
    assert pack_domain("pumps", tmp_path / "again.casuist", laptop).manifest == original
    casuist.load("pumps", laptop).cases.withdraw("a1")
    assert (
        pack_domain("pumps", tmp_path / "again.casuist", laptop).manifest.packed > original.packed
    )
