"""A record that exceeds a join limit is invalid, and affects no other record."""

from textwrap import dedent

import pytest

from casuist.batch import batches
from casuist.rules.interpreter import limits

VOCABULARY = """
attributes:
  manual: {type: yes/no}
  looped: {type: yes/no}
tables:
  pipes:
    attributes:
      start: {type: number}
      end: {type: number}
  reached:
    attributes:
      node: {type: number}
decisions:
  action: {values: [run, stop]}
"""
LINKED = "exists(a in pipes, b in pipes where a.end = b.start)"
UNLINKED = "exists(a in pipes, b in pipes where a.end < b.end)"
NESTED = "exists(a in pipes where exists(b in pipes where a.end = b.start))"


@pytest.fixture
def load_domain(make_domain):
    return lambda rules: make_domain(VOCABULARY, f"{dedent(rules)}\nrule usual then recommend run")


def create_record(pipe_count, **values):
    return {"pipes": [{"start": n, "end": n + 1} for n in range(pipe_count)], **values}


def decide_records(domain, records):
    return domain.decide(records).select("decision", "status").rows()


@pytest.mark.parametrize("batch_rows", [1, 2, 100])
@pytest.mark.parametrize(
    ("condition", "pipe_count", "limit"),
    [(LINKED, 1501, 3000), (UNLINKED, 317, 100_000), (NESTED, 4473, 20_000_000)],
)
def test_only_the_oversized_record_is_invalid(
    load_domain, monkeypatch, batch_rows, condition, pipe_count, limit
):
    monkeypatch.setattr(batches, "BATCH_ROWS", batch_rows)
    domain = load_domain(f"# Loops\nrule loop when {condition} then require stop")
    advice = domain.decide([create_record(count) for count in (2, pipe_count, 1)])
    expected = [("stop", "firm"), (None, "invalid"), ("run", "firm")]
    assert advice.select("decision", "status").rows() == expected
    assert "test.rules:2" in advice["note"][1]
    assert f"the limit is {limit} " in advice["note"][1]


def test_an_oversized_chain_invalidates_its_record(load_domain):
    rules = """
    rule link for a in pipes, b in pipes when a.end = b.start then add reached with node = b.end
    rule loop when exists(r in reached) then require stop
    """
    domain = load_domain(rules)
    records = [create_record(1501), create_record(2)]
    assert decide_records(domain, records) == [(None, "invalid"), ("stop", "firm")]
    assert domain.ask(records[0]).status == "invalid"


@pytest.mark.parametrize("batch_rows", [1, 100])
def test_a_join_that_only_another_record_needs_invalidates_nothing(
    load_domain, monkeypatch, batch_rows
):
    monkeypatch.setattr(batches, "BATCH_ROWS", batch_rows)
    rules = f"let looped = {LINKED}\nrule loop when looped then require stop"
    records = [create_record(1501, looped="yes"), create_record(1, looped=None)]
    expected = [("stop", "firm"), ("run", "firm")]
    assert decide_records(load_domain(rules), records) == expected


def test_a_batch_over_the_combination_limit_is_split(load_domain, monkeypatch):
    monkeypatch.setattr(limits, "MAX_COMBINATIONS", 20)
    domain = load_domain(f"rule loop when {NESTED} then require stop")
    records = [create_record(count, manual="no") for count in (4, 1, 5, 4, 4, 3, 1)]
    records[5]["manual"] = "sideways"
    stop, run, invalid = ("stop", "firm"), ("run", "firm"), (None, "invalid")
    assert decide_records(domain, records) == [stop, run, invalid, stop, stop, invalid, run]
