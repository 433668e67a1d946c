"""The advice for a row is independent of the other rows of its table."""

VOCABULARY = """
attributes:
  heat: {type: number}
  serviced: {type: yes/no}
decisions:
  action: {values: [run, stop]}
"""
RULES = """
rule worn source "Manual" unverified when heat > 50 unless serviced then let wear = heat / 2
rule halt when wear > 45 then forbid run
rule usual then recommend run
"""


def test_an_unknown_in_one_row_cites_no_rule_in_another(make_domain):
    domain = make_domain(VOCABULARY, RULES)
    rows = [{"heat": 60, "serviced": "no"}, {"heat": 60, "serviced": None}]
    assert domain.decide(rows).rows() == [domain.decide([row]).row(0) for row in rows]
