"""`check` on generated domains. `CASUIST_GENERATED_DOMAINS` sets their number."""

import json
import os

import pytest

import casuist
from tests.authoring.domain_generator import DomainGenerator

DOMAIN_COUNT = int(os.environ.get("CASUIST_GENERATED_DOMAINS", "20"))


@pytest.mark.parametrize("seed", range(DOMAIN_COUNT))
def test_check_reports_valid_examples_for_a_generated_domain(run, tmp_path, seed):
    DomainGenerator(seed).write_files(tmp_path, "generated")
    domain = casuist.load("generated", tmp_path)
    result = run("check", "generated", "--json")
    findings = json.loads(result.out)["findings"]
    assert [finding for finding in findings if finding["kind"] == "loading"] == []
    assert result.status == any(finding["severity"] == "error" for finding in findings)
    for finding in findings:
        if finding["example"] is not None:
            assert domain.ask(finding["example"]).status != "invalid"


def test_a_conflict_between_rules_that_read_two_earlier_decisions_is_found(make_domain, tmp_path):
    vocabulary = """
    attributes: {a: {type: number}, b: {type: number}, c: {type: yes/no}}
    decisions: {first: {values: [x, y]}, second: {values: [u, v]}, third: {values: [p, q]}}
    """
    rules = """
    rule r1 when c then recommend x
    rule r2 when a + b >= 2 then recommend u
    rule r3 when first = x then recommend p
    rule r4 when second = u then recommend q
    """
    make_domain(vocabulary, rules)
    [overlap] = [f for f in casuist.check("test", tmp_path).findings if f.kind == "overlap"]
    assert set(overlap.rules) == {"r3", "r4"}
    assert overlap.example["c"] == "yes"
    assert float(overlap.example["a"]) + float(overlap.example["b"]) >= 2
