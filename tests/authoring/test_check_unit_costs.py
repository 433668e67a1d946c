"""`check` validates the prices in `plan.unit_costs`."""

import pytest

from casuist.authoring.checking.check import check

VOCABULARY = """
attributes:
  hours: {type: number, unit: h}
decisions:
  action: {values: [run, grease], no_action: [run], last_resort: run}
plan:
  unit_costs: {%s}
"""


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ("grease: 40 EUR/h", None),
        ("greese: 40 EUR/h", "greese is not a value of action"),
        ("run: 40 EUR/h", "run requires no work, so it has no cost"),
        ("grease: 40 EUR/ha", "cannot tell which number is measured in ha"),
    ],
)
def test_a_bad_price_is_a_located_error(make_domain, tmp_path, entry, expected):
    make_domain(VOCABULARY % entry)
    errors = [(p.message, p.place.line) for p in check("test", tmp_path).problems]
    assert errors == ([(expected, 6)] if expected else [])
