"""The portable Windows bundle, built from a local conda channel with a minimal Python package."""

import hashlib
import importlib.util
import io
import json
import os
import sys
import tarfile
import zipfile

import platformdirs
import pytest

import casuist
from casuist.cli import portable
from casuist.deployment.bundles import bundling, conda_packages
from casuist.deployment.doctor import software
from casuist.deployment.doctor.probes import ProbeResult, run_probe
from tests.deployment.wheel_files import write_wheel

VERSION = f"3.{sys.version_info.minor}"
PACKAGES = {
    "python": ("python.exe", "python.pdb", "Lib/os.py", "Lib/test/a.py", "info/licenses/LICENSE"),
    "vc14_runtime": ("Library/bin/msvcp140.dll", "info/licenses/LICENSE.TXT"),
}


@pytest.fixture
def channel(tmp_path, monkeypatch):
    for subdir in ("win-64", "noarch"):
        (directory := tmp_path / "channel" / subdir).mkdir(parents=True)
        records = {}
        for name, files in PACKAGES.items() if subdir == "win-64" else ():
            path = directory / f"{name}-{VERSION}.0-0.tar.bz2"
            with tarfile.open(path, "w:bz2") as archive:
                for file in files:
                    archive.addfile(tarfile.TarInfo(file), io.BytesIO())
            records[path.name] = {
                "name": name,
                "version": f"{VERSION}.0",
                "build": "0",
                "build_number": 0,
                "subdir": subdir,
                "license": f"{name}-license",
                "depends": ["vc14_runtime"] if name == "python" else [],
                "sha256": hashlib.sha256(path.read_bytes()).hexdigest(),
            }
        (directory / "repodata.json").write_text(json.dumps({"packages": records}))
    monkeypatch.setattr(conda_packages, "CHANNEL", directory.parent.as_uri())
    monkeypatch.setattr(bundling, "collect_wheels", lambda *_: None)
    monkeypatch.setattr(
        bundling, "write_casuist_wheel", lambda _, directory: write_wheel(directory, "casuist", "1")
    )
    return directory.parent


@pytest.fixture
def program(channel, expert, run, tmp_path):
    """Return the program directory of an extracted bundle."""
    expert.cases.withdraw("a1")
    result = run("bundle", "-o", "b.zip", "--platform", "win_amd64", "--with-logbook")
    assert result.status == 0 and "Windows 10" in result.out, result.err
    with zipfile.ZipFile(tmp_path / "b.zip") as archive:
        archive.extractall(tmp_path / "U 盘")
    (directory,) = tmp_path.glob("U 盘/program-*")
    return directory


@pytest.fixture
def launch(program, laptop, tmp_path, monkeypatch, capsys):
    """Return a function that runs the launcher's entry point, with `laptop` as the workspace."""
    monkeypatch.setattr(platformdirs, "user_data_path", lambda *_, **__: laptop.root)
    monkeypatch.setattr(platformdirs, "user_documents_path", lambda **_: tmp_path / "channel")
    monkeypatch.setattr(os, "environ", {**os.environ, "PYTHONPATH": "other"})
    monkeypatch.setattr(portable, "main", lambda: print(*sys.argv[1:]))

    def run_launcher(*arguments):
        monkeypatch.setattr(sys, "argv", ["casuist", *arguments])
        portable.launch(program)
        return capsys.readouterr()

    return run_launcher


def test_the_bundle_has_its_runtime_bytecode_licenses_and_launchers(program):
    assert (program / "msvcp140.dll").exists() and (program / "python.exe").exists()
    assert not (program / "python.pdb").exists() and not (program / "Lib/test").exists()
    assert "Lib\\site-packages" in next(program.glob("python3*._pth")).read_text()
    for source in program.rglob("*.py"):
        with open(importlib.util.cache_from_source(source), "rb") as bytecode:  # noqa: PTH123
            assert bytecode.read(8)[4] == 1  # PEP 552: hash-based, and not checked.
    licenses = program.parent / "licenses"
    assert (licenses / "vc14_runtime/LICENSE.TXT").exists()
    assert (licenses / "casuist/LICENSE").read_text() == "License text"
    assert "python-license" in (licenses / "index.txt").read_text()
    launchers = {p.name: p.read_bytes().decode("ascii") for p in program.parent.glob("*.bat")}
    assert launchers.keys() == {"casuist.bat", "casuist-browser.bat", "casuist-prompt.bat"}
    assert f'"%~dp0{program.name}\\python.exe" -I' in launchers["casuist.bat"]
    assert all("\n" not in text.replace("\r\n", "") for text in launchers.values())


def test_data_arrives_once_and_leaves_standard_output_alone(launch, laptop, program, contents):
    bundle_files = sorted(program.parent.rglob("*"))
    output = launch("doctor", "--json")
    assert output.out == "doctor --json\n" and "pumps" in output.err
    assert len(casuist.load("pumps", laptop).cases) == 7 and laptop.logbook.path.exists()
    assert "PYTHONPATH" not in os.environ
    (laptop.root / "rules/pumps/test.rules").write_text("# Ours\n")
    edited = contents(laptop.root)
    assert launch("doctor").err == "" and contents(laptop.root) == edited
    assert sorted(program.parent.rglob("*")) == bundle_files


def test_a_double_click_does_not_work_in_the_bundle(launch, laptop, program, tmp_path, monkeypatch):
    monkeypatch.chdir(program.parent)
    assert launch("serve").out == f"serve -w {laptop.root}\n"
    assert (tmp_path / "channel").samefile(".")


def test_doctor_names_damaged_files_and_the_cure(program, monkeypatch):
    monkeypatch.setattr(sys, "prefix", str(program))
    assert [result.state for result in software.check_bundle()] == ["ok"]
    (program / "msvcp140.dll").unlink()
    (program / "Lib/os.py").write_text("#")
    (result,) = software.check_bundle()
    assert "msvcp140.dll" in result.text and "os.py" in result.text
    assert "extract" in result.cure
    assert software._suggest_fix("numba", "1", ProbeResult(lacks_dll=True)) == result.cure


@pytest.mark.parametrize(
    "code",
    [
        "raise ImportError('advice ' * 100 + 'DLL load failed while importing _typeconv')",
        "raise OSError('no library') from OSError('Could not find module llvmlite.dll')",
    ],
)
def test_a_missing_dll_is_recognized_wherever_the_message_names_it(code, tmp_path, monkeypatch):
    (tmp_path / "broken.py").write_text(code)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(tmp_path), *sys.path]))
    assert "Visual C++" in software._suggest_fix("broken", "1", run_probe("library", "broken"))


def test_an_unavailable_or_corrupt_python_is_reported(channel, expert, run, tmp_path):
    result = run("bundle", "-o", "b.zip", "--platform", "windows", "--python", "3.99")
    assert result.status == 2 and "no Python 3.99" in result.err
    python, runtime = sorted(channel.glob("win-64/*.bz2"))
    python.write_bytes(runtime.read_bytes())
    result = run("bundle", "-o", "b.zip", "--platform", "windows")
    assert result.status == 2 and "cannot download Python" in result.err
    assert not list(tmp_path.glob("*.zip")) and not list(tmp_path.glob(".casuist-*"))
