import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

import casuist
from benchmarks.logbook import run_kill_trials
from casuist.logbook.events import PendingEvent
from casuist.logbook.store import Logbook
from tests.decision_cycle import pumps

CASE = {"heat": 7, "action": "stop"}
WRITER = """
import sys, pathlib
from casuist.logbook.events import PendingEvent
from casuist.logbook.store import Logbook
book = Logbook(pathlib.Path(sys.argv[1]))
sys.stdin.read()
for n in range(25):
    book.record([PendingEvent("d", "note", f"{sys.argv[2]}{n}", {})])
"""


@pytest.fixture
def domain(make_domain):
    domain = make_domain(pumps.VOCABULARY, "", pumps.CASES)
    domain.cases.retain(CASE, reason="needle")
    return domain


def test_reading_changes_nothing_and_leaves_no_side_file(domain, tmp_path):
    path = domain.logbook.path
    path.chmod(0o444)
    before = path.read_bytes(), path.stat().st_mtime_ns
    assert casuist.load("test", tmp_path).decide([{"heat": 7}])["decision"][0] == "stop"
    assert (path.read_bytes(), path.stat().st_mtime_ns) == before
    assert list(tmp_path.glob("logbook*")) == [path]


def test_a_directory_may_have_any_name(tmp_path):
    book = Logbook(tmp_path / "林场 #1 100%" / "logbook.sqlite")
    assert book.record([PendingEvent("d", "fact", "s", {"a": 1})]) == book.read_events(
        "d", ["fact"]
    )
    assert book.path.exists()


def with_pragma(pragma):
    def change(path):
        with closing(sqlite3.connect(path)) as database:
            database.execute(pragma)

    return change


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (with_pragma("PRAGMA user_version = 2"), "needs a newer Casuist"),
        (with_pragma("PRAGMA application_id = 7"), "not a Casuist logbook"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes().replace(b"needle", b"noodle")), "damaged"),
        (lambda path: path.write_text("heat,action\n" * 50), "damaged"),
    ],
)
def test_an_unusable_file_is_named_and_left_untouched(domain, run, tmp_path, spoil, message):
    path = domain.logbook.path
    spoil(path)
    before = path.read_bytes()
    for command in (
        ["ask", "test"],
        ["cases", "withdraw", "test", "a1"],
        ["merge", path, "-w", tmp_path / "other"],
    ):
        result = run(*command)
        assert result.status == 2 and message in result.err and "logbook.sqlite" in result.err
    assert path.read_bytes() == before and not (tmp_path / "other").exists()


@pytest.mark.skipif(os.name != "posix", reason="it limits the size of files")
def test_a_full_disk_leaves_the_file_unchanged(domain):
    import resource

    before = domain.logbook.path.read_bytes()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) + 20_000, limits[1]))
    try:
        with pytest.raises(casuist.CasuistError, match="disk is full"):
            domain.cases.retain(CASE, reason="long" * 50_000)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert domain.logbook.path.read_bytes() == before and len(domain.cases) == 9
    assert domain.cases.retain(CASE) and len(domain.cases) == 10


def test_two_processes_create_and_write_the_file_concurrently(tmp_path):
    path = tmp_path / "logbook.sqlite"
    writers = [
        subprocess.Popen([sys.executable, "-c", WRITER, path, name], stdin=subprocess.PIPE)
        for name in "ab"
    ]
    for writer in writers:
        writer.stdin.close()
    assert [writer.wait() for writer in writers] == [0, 0]
    assert len({event.subject for event in Logbook(path).read_events()}) == 50


def test_a_killed_writer_loses_nothing_that_it_acknowledged(tmp_path):
    tally = run_kill_trials(tmp_path, 3)
    assert (tally["kills"], tally["lost"], tally["half-written"]) == (3, 0, 0)
    assert tally["acknowledged"] >= 3
