"""A Chinese warning names a model by the label of the value that it estimates."""

import casuist

VOCABULARY = """
attributes:
  heat: {type: number}
  wear: {type: number, ask: no, label: {zh: 磨损量}}
decisions:
  action: {values: [run, stop]}
models:
  wearing: {component: ga-bp, inputs: [heat], target: wear}
"""


def test_an_untrained_model_is_named_by_its_label(make_domain):
    casuist.set_language("zh")
    domain = make_domain(VOCABULARY, "rule worn when wear > 10 then recommend stop")
    note = domain.ask({"heat": 8}).note
    assert "“磨损量”" in note
    assert "wearing" not in note
