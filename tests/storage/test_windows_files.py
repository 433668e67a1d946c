"""Wildcards, device names and blocked renames, which are simulated where Windows is needed."""

import os
import time
from pathlib import Path

import pytest

from casuist.cli.wildcards import expand_wildcards
from casuist.storage.files import write_atomically


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("read notes*.txt", "read notes1.txt notes2.txt"),
        ("read --json notes?.txt", "read --json notes1.txt notes2.txt"),
        ("read [甲]*", "read [甲]记录.txt"),
        ("read absent*.txt leak=?", "read absent*.txt leak=?"),
        ("decide --priority n*t", "decide --priority n*t"),
    ],
)
def test_wildcards_expand_only_to_existing_files(arguments, expected, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("notes2.txt", "notes1.txt", "[甲]记录.txt"):
        Path(name).touch()
    assert expand_wildcards(arguments.split()) == expected.split()


@pytest.mark.parametrize("name", ["con", "NUL", "aux.v2", "com1"])
def test_a_new_domain_cannot_have_a_device_name(name, run, tmp_path):
    result = run("new", name, "--like", "forest-tending", "-w", tmp_path)
    assert result.status == 2 and f"Windows does not allow the name {name}" in result.err
    assert not any(tmp_path.iterdir())


def test_a_rename_is_retried_while_a_scanner_holds_the_file(tmp_path, monkeypatch):
    error, replace = PermissionError(13, "in use"), os.replace
    error.winerror = 32
    errors = [error, error]

    def replace_or_fail(source, target):
        if errors:
            raise errors.pop()
        replace(source, target)

    monkeypatch.setattr(os, "replace", replace_or_fail)
    monkeypatch.setattr(time, "sleep", lambda _seconds: None)
    with write_atomically(tmp_path / "out.csv") as path:
        path.write_text("new")
    assert not errors and (tmp_path / "out.csv").read_text() == "new"
