"""Stored case histories and inventories still open. Never regenerate the samples."""

import shutil
from pathlib import Path

import casuist

STORED = Path(__file__).with_name("copied-domain-1")


def assert_complete(domain):
    assert [case.values["action"] for case in domain.cases.history("c20")] == ["thin", "prune"]
    assert [case.id for case in domain.cases.withdrawn()] == ["c21"]
    assert (len(domain.cases), len(domain.knowledge.inventory)) == (12, 34)
    assert [domain.ask({"density": n}).decision for n in (3, 27)] == ["wait", "thin"]


def test_case_history_inventory_file_and_learned_inventory_parameters(tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    domain = casuist.load("stands", tmp_path)
    assert_complete(domain)
    assert domain.knowledge.inventory_parameters.record_count == 34


def test_a_logbook_with_an_inventory(tmp_path):
    ignore = shutil.ignore_patterns("*.json", "*.parquet")
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True, ignore=ignore)
    shutil.copyfile(STORED.with_name("logbook-inventory-1.sqlite"), tmp_path / "logbook.sqlite")
    assert_complete(casuist.load("stands", tmp_path))
