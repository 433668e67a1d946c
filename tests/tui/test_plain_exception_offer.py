"""Plain mode offers to make a rule only from a correction that can become one."""

import pytest

VOCABULARY = """
attributes:
  leak: {type: yes/no}
decisions:
  action: {values: [run, stop], parameters: {hours: {type: number}}}
"""


@pytest.mark.parametrize(("outcome", "is_offered"), [("run", True), ("stop", False)])
def test_a_rule_is_offered_only_for_a_changed_outcome(make_domain, plain, outcome, is_offered):
    make_domain(VOCABULARY, "rule drips when leak then recommend stop with hours = 1")
    result = plain("yes", "correct", outcome, "3", "It is only water", "n", domain="test")
    assert "Kept as case" in result.out
    assert ("Make a rule" in result.out) == is_offered
    assert ("note: case" in result.err) != is_offered
