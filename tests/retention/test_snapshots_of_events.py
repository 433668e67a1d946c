"""A snapshot of decoded events never changes a result, and saves the work of decoding."""

import os
import random
import shutil

import pytest

import casuist
from casuist.logbook.events import Event, PendingEvent, find_heads, group_by_subject
from casuist.retention import event_tables
from casuist.storage import caching

VOCABULARY = """
attributes:
  pump: {type: text, ask: no}
  year: {type: number, ask: no}
  length: {type: number, unit: UNIT}
decisions: {action: {values: [run, stop]}}
record: {key: pump, date: year}
"""
ROWS = [{"pump": f"p{index}", "year": 2020} for index in range(4)]


@pytest.fixture(autouse=True)
def small_snapshots(tmp_path, monkeypatch):
    monkeypatch.setattr(caching, "_get_cache_directory", lambda: tmp_path / "cache")
    monkeypatch.setattr(event_tables, "SNAPSHOT_INTERVAL", 3)
    monkeypatch.setattr(event_tables, "BATCH_SIZE", 4)


def write_domain(root, unit="m"):
    (root / "knowledge" / "d").mkdir(parents=True, exist_ok=True)
    (root / "knowledge" / "d" / "domain.yaml").write_text(VOCABULARY.replace("UNIT", unit))
    return casuist.load("d", root)


def get_results(domain):
    disputes = domain.cases.disputes()
    return (
        domain.cases.frame().to_dicts(),
        disputes,
        domain.cases.withdrawn(),
        list(domain.consultations()),
        domain.decide(ROWS).to_dicts(),
        domain.knowledge.version,
    )


def record_random_event(domain, rng):
    domain.cases.refresh()
    case_ids, outcome = domain.cases.frame()["case_id"].to_list(), rng.choice(["run", "stop"])
    answers = rng.choice(ROWS) | {"length": rng.randrange(9)}
    operation = rng.choice(["revise", "withdraw", "answer", "correct"] if case_ids else ["correct"])
    if operation == "revise":
        domain.cases.revise(rng.choice(case_ids), answers | {"action": outcome}, anyway=True)
    elif operation == "withdraw":
        domain.cases.withdraw(rng.choice(case_ids))
    else:
        unfinished = [record for record in domain.consultations() if not record.finished]
        consultation = domain.resume(unfinished[0]) if unfinished else domain.consult(keep=True)
        for name, value in answers.items():
            consultation.answer(name, value)
        if operation == "correct":
            consultation.correct(outcome, anyway=True)


@pytest.mark.parametrize("seed", range(int(os.environ.get("CASUIST_SNAPSHOT_SEEDS", "1"))))
def test_results_equal_those_without_a_snapshot(tmp_path, monkeypatch, seed):
    rng, roots = random.Random(seed), [tmp_path / "office", tmp_path / "laptop"]
    domains = [write_domain(root) for root in roots]
    for domain in domains:
        record_random_event(domain, rng)
    own, other, backup = (path / "logbook.sqlite" for path in (*roots, tmp_path))
    shutil.copy(own, backup)
    operations = ["merge", "merge", "restore", "copy", "unit", "write"]
    for operation in rng.sample(operations, len(operations)):
        if operation == "merge":
            casuist.Workspace(roots[0]).merge(other, both=True)
        elif operation == "unit":
            domains[0] = write_domain(roots[0], "cm")
        elif operation != "write":
            shutil.copy(backup if operation == "restore" else other, own)
        record_random_event(casuist.load("d", roots[0]), rng)
        record_random_event(domains[1], rng)
        with monkeypatch.context() as patch:
            patch.setattr(event_tables, "SNAPSHOT_INTERVAL", 10**9)
            patch.setattr(event_tables, "BATCH_SIZE", 10**9)
            expected = get_results(casuist.load("d", roots[0]))
        assert get_results(casuist.load("d", roots[0])) == expected
        assert get_results(domains[0]) == expected
        histories = group_by_subject(domains[0].logbook.read_events("d", ["consultation"]))
        heads = {event.id for events in histories.values() for event in find_heads(events)}
        assert {record.event.id for record in expected[3]} == heads
    assert list((tmp_path / "cache").iterdir())


def test_only_events_after_the_snapshot_are_parsed(tmp_path, monkeypatch):
    domain = write_domain(tmp_path)
    attachments = {"form": domain.cases.serializer.form}
    body = {"action": "retained", "values": {"length": 1, "action": "run"}, "replaces": []}
    pending = [PendingEvent("d", "case", f"c{n}", body, attachments=attachments) for n in range(31)]
    domain.logbook.record(pending[:30])
    casuist.load("d", tmp_path)
    domain.logbook.record(pending[30:])
    parsed, parse = [], Event.parse
    monkeypatch.setattr(Event, "parse", lambda content: parsed.append(content) or parse(content))
    assert len(casuist.load("d", tmp_path).cases) == 31
    assert parsed == [pending[30].content]
