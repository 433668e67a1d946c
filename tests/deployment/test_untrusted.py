"""Packages that `pack_domain` would never write."""

import hashlib
import json
import random
import stat
import zipfile

import pytest

import casuist
from casuist.deployment.packages import archive
from casuist.deployment.packages.installing import install_package
from casuist.deployment.packages.packing import pack_domain
from tests.decision_cycle.pumps import VOCABULARY


@pytest.fixture
def create_package(tmp_path):
    def write_package(files, domain="pumps", mode=stat.S_IFREG, **overrides):
        files = {f"knowledge/{domain}/domain.yaml": VOCABULARY, **files}
        sums = {name: hashlib.sha256(text.encode()).hexdigest() for name, text in files.items()}
        manifest = {"format": 1, "name": domain, "version": "1", "casuist": "0", "cases": 0}
        manifest |= {"packed": "2026-01-01T00:00:00Z", "files": sums, **overrides}
        with zipfile.ZipFile(path := tmp_path / "forged.casuist", "w") as package:
            for name, text in {"package.json": json.dumps(manifest), **files}.items():
                entry = zipfile.ZipInfo(name)
                entry.external_attr = mode << 16
                package.writestr(entry, text)
        return path

    return write_package


@pytest.fixture
def assert_rejected(laptop, tmp_path):
    def check_rejection(package, reason):
        before = set(filter(lambda path: path.is_file(), tmp_path.rglob("*")))
        with pytest.raises(casuist.CasuistError, match=reason):
            install_package(package, laptop)
        made = {path.name for path in tmp_path.rglob("*") if path.is_file() and path not in before}
        assert made <= {".lock"}

    return check_rejection


def test_the_fixture_can_create_a_valid_package(create_package, laptop):
    assert install_package(create_package({"rules/pumps/说明 1.txt": "x"}), laptop).changed


@pytest.mark.parametrize(
    "name",
    [
        *("../../../out.csv", "rules/pumps/../../../../../out.csv", "rules/other/a.rules"),
        *(
            "logbook.sqlite",
            "rules/pumps//a.csv",
            "rules/pumps/C:a.csv",
            "rules/pumps/a\\..\\b.csv",
        ),
        *("rules/pumps/NUL.txt", "rules/pumps/com1 .txt", "rules/pumps/a./b.txt"),
        *("rules/pumps/a.py", "rules/pumps/a.bat", "rules/pumps/a.lnk", "cases/pumps/a.xlsm"),
        *("knowledge/pumps/DOMAIN.yaml", "knowledge/pumps/.package.json"),
        f"rules/pumps/{'a' * 200}.txt",
    ],
)
def test_only_data_files_in_the_domain_directories_are_accepted(
    create_package, assert_rejected, name
):
    assert_rejected(create_package({name: "x"}), "cannot hold the file")


def test_no_absolute_path(create_package, assert_rejected, tmp_path):
    assert_rejected(
        create_package({(tmp_path / "out.csv").as_posix(): "x"}), "cannot hold the file"
    )


@pytest.mark.parametrize("domain", ["..", "a/b", "CON", "swap/.."])
def test_the_name_is_a_plain_one(create_package, assert_rejected, domain):
    assert_rejected(create_package({}, domain), "cannot")


def test_no_links(create_package, assert_rejected):
    assert_rejected(create_package({}, mode=stat.S_IFLNK), "damaged")


def test_checksums_and_format(create_package, assert_rejected):
    assert_rejected(create_package({}, files_=1), "damaged")
    assert_rejected(create_package({}, format=2, more=1), "needs a newer Casuist")
    package = create_package({})
    with zipfile.ZipFile(package) as old:
        entries = {name: old.read(name).replace(b"200]", b"900]") for name in old.namelist()}
    with zipfile.ZipFile(package, "w") as new:
        for name, content in entries.items():
            new.writestr(name, content)
    assert_rejected(package, "domain.yaml was changed")


def test_limits(create_package, assert_rejected, monkeypatch):
    monkeypatch.setattr(archive, "MAX_BYTES", 10_000)
    assert_rejected(create_package({"rules/pumps/a.txt": "x" * 10_000}), "may hold")


def test_it_is_checked_and_tested_here(create_package, assert_rejected):
    assert_rejected(
        create_package({"rules/pumps/a.rules": "rule a when heet > 1 then recommend run"}), "heet"
    )
    test = "- name: It runs\n  given: {leak: yes}\n  expect: {action: run}\n"
    assert_rejected(create_package({"rules/pumps/a.test.yaml": test}), "It runs")


@pytest.mark.parametrize("path", ["{root}/private.csv", "../../../../../private.csv"])
def test_a_decision_table_reads_nothing_outside(create_package, assert_rejected, tmp_path, path):
    (tmp_path / "private.csv").write_text("heat,band\n> 1,2\n")
    file = path.format(root=tmp_path.as_posix())
    table = f"table: bands\ninputs: [heat]\noutputs: [band]\nfile: {file}\n"
    assert_rejected(create_package({"rules/pumps/a.yaml": table}), "outside this file's folder")


def test_damage_anywhere_is_refused_or_harmless(expert, tmp_path):
    package = pack_domain("pumps", tmp_path, tmp_path).path
    whole, chance = package.read_bytes(), random.Random(0)
    (good := tmp_path / "good").mkdir()
    manifest, refusals = archive.extract_package(package, good), 0
    for trial in range(300):
        at = chance.randrange(len(whole))
        package.write_bytes(
            whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1 :] * bool(trial % 9)
        )
        (folder := tmp_path / str(trial)).mkdir()
        try:
            assert archive.extract_package(package, folder) == manifest
        except casuist.CasuistError:
            refusals += 1
    assert refusals > 200
