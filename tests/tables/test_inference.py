import numpy as np
import pandas as pd
import polars as pl
import pytest

from casuist.diagnostics import CasuistError
from casuist.tables.facts import read_facts
from casuist.tables.inference import infer_vocabulary
from casuist.tables.sources import as_table
from casuist.vocabulary.attributes import Kind

SIZE = 60
SHUFFLED = np.random.default_rng(1).permutation(SIZE)


def cycle_cells(*cells):
    return [cells[i % len(cells)] for i in SHUFFLED]


def infer_columns(outcome=None, **columns):
    outcome = outcome or ["a", "b"] * (SIZE // 2)
    frame = pl.DataFrame({"other": cycle_cells(1, 2, 3), **columns, "y": outcome}, strict=False)
    return infer_vocabulary(as_table(frame), "Y", [])


@pytest.mark.parametrize(
    "name", ["adult", "audiology", "automobile", "dermatology", "german_credit", "soybean"]
)
def test_public_tables_get_the_numbers_that_pandas_finds(data, name):
    path = data / "casebases" / f"{name}.csv"
    table, oracle = as_table(path), pd.read_csv(path, keep_default_na=False, na_values=[""])
    inference = infer_vocabulary(table, oracle.columns[-1], [])
    everything = {**inference.vocabulary.attributes, **inference.vocabulary.results}
    numbers = [name for name, attribute in everything.items() if attribute.kind is Kind.NUMBER]
    assert numbers == list(oracle.select_dtypes("number").columns)
    facts = read_facts(table, inference.vocabulary, results=True).facts
    assert {name: int(c.known.sum()) for name, c in facts.columns.items()} == dict(oracle.count())
    assert (inference.set_aside, inference.findings) == ({}, [])


def test_ids_and_leaking_columns_in_real_data(data):
    inference = infer_vocabulary(
        as_table(data / "forest" / "finland-stands.csv"), "treatment", ["block"]
    )
    assert (inference.id_column, list(inference.set_aside)) == ("stand_id", ["stand_id", "block"])
    assert [p.message.split()[1] for p in inference.findings if p.severity == "warning"] == [
        "proposals",
        "first_year",
        "first_code",
    ]


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (SHUFFLED * 137 + 5000, Kind.NUMBER),
        (cycle_cells("1,5", "2,25", "n/a"), Kind.NUMBER),
        (cycle_cells("01", "02"), Kind.CATEGORY),
        (cycle_cells("2", "3", "4", "5more"), Kind.CATEGORY),
        (cycle_cells("m", "f"), Kind.CATEGORY),
        (cycle_cells("是", "否"), Kind.YES_NO),
        (cycle_cells("2024/1/2", "2023/12/30"), Kind.DATE),
        (cycle_cells("a;b", "b", "a;c", "c"), Kind.SET),
        (cycle_cells(["a", "b"], ["c"], []), Kind.SET),
        ([f"seen by the gate on day {i}" for i in SHUFFLED], Kind.TEXT),
    ],
)
def test_attribute_types(cells, kind):
    assert infer_columns(x=cells).vocabulary.attributes["x"].kind is kind


@pytest.mark.parametrize("cells", [("Yes", "No"), ("0", "1"), ("+", "-"), ("<=50K", "none")])
def test_outcomes_keep_their_spelling(cells):
    outcome = infer_columns(cycle_cells(*cells)).vocabulary.results["y"]
    assert (outcome.kind, set(outcome.levels)) == (Kind.CATEGORY, set(cells))


def test_names_and_units():
    columns = {
        "面积(亩)": cycle_cells(1.5, 4),
        "2nd try": cycle_cells("3 cm", "1 m"),
        "in": cycle_cells(1, 2),
    }
    attributes = infer_columns(**columns).vocabulary.attributes
    assert list(attributes) == ["other", "面积", "x2nd_try", "in_value"]
    assert (attributes["面积"].unit, attributes["面积"].seen) == ("亩", (1.5, 4))
    assert (attributes["x2nd_try"].unit, attributes["x2nd_try"].seen) in [
        ("cm", (3, 100)),
        ("m", (0.03, 1)),
    ]


def test_excluded_columns_and_findings():
    inference = infer_columns(
        [None] + ["a", "b"] * 29 + ["a"],
        n=range(SIZE),
        tag=[f"k{i}" for i in SHUFFLED],
        blank=[None] * SIZE,
        soil=["gravel"] * 57 + ["Gravel", "gravle", "clay"],
        depth=[*map(str, SHUFFLED[:-1] / 7), "deep"],
    )
    assert (list(inference.set_aside), inference.rows[0]) == (["n", "tag", "blank"], 1)
    assert inference.vocabulary.attributes["soil"].levels == ("clay", "gravel", "gravle")
    report = "\n".join(problem.message for problem in inference.findings)
    assert all(part in report for part in ["no outcome", "gravle may be a typo", "deep is not"])


def test_a_misspelt_outcome_gets_a_suggestion():
    with pytest.raises(CasuistError, match="did you mean action"):
        infer_vocabulary(as_table([{"a": 1, "action": "x"}]), "acton", [])
