"""`BatchEngine` returns the same results as `Domain.ask`."""

import pytest

import casuist
from casuist.plugin_api import BatchEngine, as_table, read_facts
from samples.colreg import generate_encounters


def test_batch_columns_equal_the_advice_for_each_query(tmp_path):
    domain = casuist.load("colreg", tmp_path)
    queries = [situation.to_query() for situation in generate_encounters(6, seed=3)]
    facts = read_facts(as_table(queries), domain.vocabulary, strict_columns=False).facts
    engine = BatchEngine.from_domain(domain)
    result = engine.with_single_decision("manoeuvre").decide_facts(facts)
    advice_by_row = [domain.ask(query) for query in queries]
    for row, advice in enumerate(advice_by_row):
        assert result.outcome.at(row) == advice.decision
        assert result.get_column("new_speed").at(row) == pytest.approx(advice.values["new_speed"])
        expected = advice.precedent if result.get_basis(row) == "case" else None
        assert result.get_precedent(row) == expected
    roles = engine.derive_values(facts).get_child_column("ships", "role")
    expected = [ship["role"] for advice in advice_by_row for ship in advice.values["ships"]]
    assert [roles.at(row) for row in range(len(roles.data))] == expected
