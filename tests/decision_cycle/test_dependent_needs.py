"""The status and needs of a decision that reads an earlier one, or a value that is too broad."""

import pytest

VOCABULARY = """
attributes:
  size: {type: number, label: Size}
  kind: {type: taxonomy, label: Kind, values: {tree: {}, oak: {parent: tree}, ash: {parent: tree}}}
decisions:
  action: {values: [cut, keep]}
  tool: {values: [saw, nothing]}
"""
TOOL_RULES = """
rule sawn when action = cut then recommend saw
rule idle when action = keep then recommend nothing
"""


def test_the_needs_of_an_undecided_decision_replace_its_name(make_domain):
    domain = make_domain(VOCABULARY, "rule large when size > 2 then recommend cut" + TOOL_RULES)
    tool = domain.ask({}).assessed_decisions[1]
    assert (tool.status, tool.needs) == ("undecided", ("size",))
    assert [need.title for need in tool.explanation.needs] == ["Size"]
    tool = domain.ask({"size": 1}).assessed_decisions[1]
    assert (tool.status, tool.needs) == ("undecided", ())
    assert "has no value" in tool.note


def test_a_decision_that_reads_a_contested_one_is_contested(make_domain):
    domain = make_domain(VOCABULARY, TOOL_RULES)
    for size, outcome in enumerate(["cut", "keep", "cut", "keep", "cut"]):
        domain.cases.retain({"size": size, "kind": "oak", "action": outcome}, anyway=True)
    action, tool = domain.ask({"size": 2.45, "kind": "oak"}).assessed_decisions
    assert (action.status, tool.status, tool.needs) == ("contested", "contested", ())
    assert "which is contested" in tool.note


@pytest.mark.parametrize(
    ("kind", "expected"), [(None, "Kind"), ("tree", "a more exact value of Kind")]
)
def test_a_value_that_is_too_broad_is_not_called_missing(make_domain, kind, expected):
    domain = make_domain(VOCABULARY, "rule oaks when kind = oak then recommend cut" + TOOL_RULES)
    row = {"size": 1, "kind": kind}
    advice = domain.ask(row)
    assert advice.needs == ("kind",)
    assert [need.title for need in advice.explanation.needs] == [expected]
    assert domain.review([row]).get_row(0).needs == expected
