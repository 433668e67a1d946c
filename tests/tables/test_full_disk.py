"""A write that runs out of space gives a clear error, keeps the old file and leaves no copy.

A file size limit stands in for the full disk: it fails the same system calls, with EFBIG.
"""

import errno
import os
import struct
import tempfile
from contextlib import contextmanager

import numpy as np
import polars as pl
import pytest

import casuist
from casuist.diagnostics import CasuistError
from casuist.tables.table import Geometry, Table
from casuist.tables.writing import FORMATS, write_table

resource = pytest.importorskip("resource")
pytestmark = pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
EXPECTED_MESSAGE = os.strerror(errno.EFBIG)


@contextmanager
def limit_file_size(byte_count):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (byte_count, limits[1]))  # Python ignores SIGXFSZ.
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.fixture(autouse=True)
def system_temp_directory(tmp_path, monkeypatch):
    (tmp_path / "temp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temp"))


def snapshot_directory(directory):
    return {path: path.is_file() and path.read_bytes() for path in directory.rglob("*")}


def write_rows(path, row_count):
    numbers = np.random.default_rng(0).random(row_count)
    shapes = np.array([struct.pack("<BIdd", 1, 1, x, 45) for x in numbers], object)
    table = Table(pl.DataFrame({"x": numbers}), geometry=Geometry(shapes, "Point", "EPSG:4490"))
    write_table(table.frame, path, like=table)


@pytest.mark.parametrize("fraction", [0, 0.99])
@pytest.mark.parametrize("suffix", FORMATS)
def test_each_table_format(tmp_path, suffix, fraction):
    path = tmp_path / f"out{suffix}"
    write_rows(path, 2000)
    byte_count = int(path.stat().st_size * fraction)
    write_rows(path, 3)
    expected = snapshot_directory(tmp_path)
    with pytest.raises(CasuistError) as raised, limit_file_size(byte_count):
        write_rows(path, 2000)
    (problem,) = raised.value.problems
    assert (problem.message, problem.place.file) == (EXPECTED_MESSAGE, path)
    assert snapshot_directory(tmp_path) == expected


@pytest.mark.parametrize("name", ["neo4j", "graph.ttl", "facts.csv"])
def test_graph_export(tmp_path, name):
    def export_graph(domain, source):
        casuist.import_facts(domain, tmp_path / "in.csv", workspace=tmp_path, source=source)
        return lambda: casuist.open_graph(domain, tmp_path).export(tmp_path / name)

    (tmp_path / "in.csv").write_text("a,links,b\n", "utf-8")
    export_graph("old", "manual")()
    (tmp_path / "in.csv").write_text("c,links,d\n", "utf-8")
    export_new_graph = export_graph("new", "x" * 5000)
    expected = snapshot_directory(tmp_path)
    with pytest.raises(CasuistError, match=EXPECTED_MESSAGE), limit_file_size(2000):
        export_new_graph()
    assert snapshot_directory(tmp_path) == expected


@pytest.mark.parametrize(
    "command",
    [
        "decide test in.csv -o out.csv --report out.html",
        "evaluate test --report out.html",
        "domain pack test -o out.casuist",
    ],
)
def test_reports_and_packages(tmp_path, make_domain, run, command):
    cases = "x,action\n" + "".join(f"{x},{'keep' if x < 10 else 'fell'}\n" for x in range(20))
    vocabulary = "attributes: {x: {type: number}}\ndecisions: {action: {values: [keep, fell]}}"
    make_domain(vocabulary, cases=cases)
    (tmp_path / "in.csv").write_text("x\n1\n", "utf-8")
    arguments = [*command.split(), "-w", tmp_path]
    assert run(*arguments).status == 0
    output = tmp_path / command.split()[-1]
    byte_count = output.stat().st_size // 2
    output.write_text("old", "utf-8")
    expected = snapshot_directory(tmp_path)
    with limit_file_size(byte_count):
        result = run(*arguments)
    assert (result.status, EXPECTED_MESSAGE in result.err) == (2, True)
    assert snapshot_directory(tmp_path) == expected
