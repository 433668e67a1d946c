"""A broad taxonomy value in a join is unknown where a narrower one matches, in any order."""

from itertools import permutations, product

import pytest

GRAPH = """
types:
  machine: {}
  pump: {parent: machine}
  fan: {parent: machine}
  site: {}
  underground: {parent: site}
relations:
  barred: {from: pump, to: site, ends: [machine, site]}
  wet: {from: machine, to: site}
"""
ENTITIES = {
    "screw": "pump",
    "gear": "pump",
    "axial": "fan",
    "mine": "underground",
    "tunnel": "underground",
    "yard": "site",
}
BARRED = [("screw", "mine"), ("gear", "yard")]
VOCABULARY = """
attributes:
  unit: {type: taxonomy, values_from: machine}
  location: {type: taxonomy, values_from: site}
decisions:
  action: {values: [run, stop]}
"""
UNITS = ["screw", "gear", "axial", "pump", "fan", None]
LOCATIONS = ["mine", "tunnel", "yard", "underground", None]


@pytest.fixture
def load_domain(tmp_path, make_domain):
    directory = tmp_path / "knowledge" / "test"
    directory.mkdir(parents=True)
    (directory / "graph.yaml").write_text(GRAPH)
    entities = "".join(f"{name},{kind}\n" for name, kind in ENTITIES.items())
    (directory / "entities.csv").write_text(f"id,type\n{entities}")
    facts = "".join(f"{a},{name},{b},manual\n" for a, b in BARRED for name in ("barred", "wet"))
    (directory / "facts.csv").write_text(f"head,relation,tail,source\n{facts}")
    rules = "rule usual then recommend run\nrule bar when {} then forbid run"
    return lambda condition: make_domain(VOCABULARY, rules.format(condition))


def get_expected_status(unit, location):
    if (unit, location) in BARRED:
        return "undecided"
    is_possible = any(
        unit in (None, machine, ENTITIES[machine]) and location in (None, site, ENTITIES[site])
        for machine, site in BARRED
    )
    return "provisional" if is_possible else "firm"


@pytest.mark.parametrize(
    ("bindings", "conjuncts"),
    [
        ("b in barred", ["b.machine = unit", "location = b.site"]),
        ("w in wet", ["w.machine = unit", "location = w.site"]),
        (
            "b in barred, w in wet",
            ["b.machine = unit", "w.machine = b.machine", "w.site = location"],
        ),
    ],
)
def test_status_is_independent_of_conjunct_order(load_domain, bindings, conjuncts):
    pairs = list(product(UNITS, LOCATIONS))
    if len(conjuncts) > 2:  # The first variable has no other key to fall back to.
        pairs = [pair for pair in pairs if pair[0]]
    records = [{"unit": unit, "location": location} for unit, location in pairs]
    expected = {pair: get_expected_status(*pair) for pair in pairs}
    for ordered in permutations(conjuncts):
        domain = load_domain(f"exists({bindings} where {' and '.join(ordered)})")
        assert dict(zip(pairs, domain.decide(records)["status"], strict=True)) == expected


@pytest.mark.parametrize(
    "condition",
    [
        "b.machine = unit",
        "b.machine = unit and b.site = mine",
        "b.site = mine and unit = b.machine",
    ],
)
def test_a_broad_value_is_reported_as_the_missing_input(load_domain, condition):
    advice = load_domain(f"exists(b in barred where {condition})").ask({"unit": "pump"})
    assert (advice.decision, advice.status) == ("run", "provisional")
    assert list(advice.needs) == ["unit"]
    assert "lacks" not in str(advice.as_json())
