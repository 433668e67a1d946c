"""Bundles, built by the real pip from a local directory of minimal wheels."""

import json
import re
import subprocess
import sys
import zipfile
from importlib.metadata import Distribution
from pathlib import Path

import pytest

import casuist
from casuist.deployment.bundles import bundling
from casuist.deployment.bundles.casuist_wheel import write_casuist_wheel
from casuist.deployment.bundles.post_install import install_bundle_data
from casuist.deployment.bundles.targets import Target
from casuist.deployment.bundles.wheels import collect_wheels
from casuist.deployment.packages.installing import install_package
from casuist.deployment.packages.packing import pack_domain
from tests.deployment.wheel_files import write_wheel


@pytest.fixture
def index(tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", (tmp_path / "index").as_uri())
    return tmp_path / "index"


@pytest.fixture
def make_bundle(expert, run, tmp_path, monkeypatch):
    """Return a function that creates a bundle whose only wheel is a stub for Casuist's."""
    monkeypatch.setattr(bundling, collect_wheels.__name__, lambda *_: None)
    monkeypatch.setattr(
        bundling,
        write_casuist_wheel.__name__,
        lambda _distribution, directory: write_wheel(directory, "a", "1"),
    )
    expert.cases.retain({"heat": 10, "noise": "low", "action": "run"}, author="Private Person")

    platform = ("--platform", "linux") if sys.platform == "win32" else ()

    def run_bundle(name, *options):
        result = run("bundle", "-o", name, *platform, *options)
        assert result.status == 0, result.err
        return tmp_path / name

    return run_bundle


def test_requirements_are_followed_as_the_target_sees_them(index, tmp_path):
    needs = ["tint; os_name == 'nt'", "posix; os_name == 'posix'", "old; python_version < '3.13'"]
    write_wheel(out := tmp_path / "out", "app", "1", *needs, "fast", "maps[all]; extra == 'gis'")
    write_wheel(index, "tint", "1")
    write_wheel(index, "maps", "1", "fast<2; extra == 'all'")
    for version, *needed in (("1",), ("2", "tint", "stray")):
        for tag in ("cp313-cp313-win_amd64", "cp311-cp311-win_amd64"):
            write_wheel(index, "fast", version, *needed, tag=tag)
    write_wheel(index, "stray", "1")
    collect_wheels(["app[gis]"], out, Target.from_names("windows", "3.13"), print)
    assert sorted(path.name for path in out.iterdir()) == [
        "app-1-py3-none-any.whl",
        "fast-1-cp313-cp313-win_amd64.whl",
        "maps-1-py3-none-any.whl",
        "tint-1-py3-none-any.whl",
    ]


def test_an_unavailable_package_is_named(index, tmp_path):
    index.mkdir()
    with pytest.raises(casuist.CasuistError, match="could not get absent"):
        collect_wheels(["absent"], index, Target.from_names("windows"), print)


def test_an_installed_copy_gives_its_wheel_again(tmp_path):
    original = write_wheel(tmp_path / "index", "app", "1")
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-index", "--ignore-installed"]
    subprocess.run([*pip, "--prefix", tmp_path / "env", original], check=True)
    write_casuist_wheel(Distribution.at(next(tmp_path.rglob("app-1.dist-info"))), tmp_path)
    with zipfile.ZipFile(original) as one, zipfile.ZipFile(tmp_path / original.name) as other:
        assert sorted(one.namelist()) == sorted(other.namelist())
        assert all(one.read(n) == other.read(n) for n in one.namelist() if "RECORD" not in n)


def test_the_logbook_and_its_cases_are_omitted_unless_requested(make_bundle, laptop):
    assert install_bundle_data(make_bundle("plain"), laptop)
    assert len(casuist.load("pumps", laptop).cases) == 8 and not laptop.logbook.path.exists()
    assert install_bundle_data(make_bundle("full", "--with-logbook"), laptop)
    assert len(casuist.load("pumps", laptop).cases) == 9


def test_a_laptop_keeps_its_logbook_and_its_edits(make_bundle, laptop, contents, capsys):
    install_bundle_data(make_bundle("first"), laptop)
    casuist.load("pumps", laptop).cases.withdraw("a1")
    (laptop.root / "rules/pumps/test.rules").write_text("# Ours\n")
    before = contents(laptop.root), laptop.logbook.path.read_bytes()
    assert not install_bundle_data(make_bundle("second", "--with-logbook"), laptop)
    assert (contents(laptop.root), laptop.logbook.path.read_bytes()) == before
    assert "casuist merge" in capsys.readouterr().out


def test_a_bundle_translates_every_message_of_the_installer(make_bundle):
    directory = make_bundle("bundle")
    messages = re.findall(r'\b_\(\s*"(.+?)"', (directory / "install.py").read_text("utf-8"))
    translations = json.loads((directory / "bundle.json").read_bytes())["zh"]
    assert messages and set(messages) <= translations.keys()


@pytest.mark.skipif(sys.platform == "win32", reason="the Windows bundle has no install script")
def test_the_script_refuses_another_python_and_damaged_files(make_bundle, tmp_path):
    def run_installer(directory, *options):
        command = [sys.executable, "-X", "utf8", directory / "install.py", "--to", "home", *options]
        process = subprocess.run(command, capture_output=True, encoding="utf-8")
        assert process.returncode == 1 and not (tmp_path / "home").exists()
        return process.stdout + process.stderr

    assert "CPython 3.99" in run_installer(make_bundle("other", "--python", "3.99"))
    next((make_bundle("own") / "wheels").iterdir()).write_bytes(b"half")
    assert "缺失或已损坏" in run_installer(tmp_path / "own", "--lang", "zh")


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        (["-o", "rules"], "not an empty folder"),
        (["-o", "b", "--extra", "gys"], "no extra gys"),
        (["-o", "b", "--platform", "windos"], "did you mean windows"),
        (["-o", "b", "--python", "3.8"], "3.11"),
    ],
)
def test_invalid_options_are_rejected_before_downloading(run, expert, index, options, reason):
    result = run("bundle", *options)
    assert result.status == 2 and reason in result.err


def test_updating_casuist_does_not_take_packed_cases_away(make_bundle, laptop, tmp_path):
    install_package(pack_domain("pumps", tmp_path, tmp_path).path, laptop)
    assert not install_bundle_data(make_bundle("plain"), laptop)
    assert len(casuist.load("pumps", laptop).cases) == 9


def test_the_current_directory_may_be_the_output(make_bundle, tmp_path, monkeypatch):
    (tmp_path / "stick").mkdir()
    monkeypatch.chdir(tmp_path / "stick")
    make_bundle(".", "-w", tmp_path)
    assert Path("bundle.json").exists()
