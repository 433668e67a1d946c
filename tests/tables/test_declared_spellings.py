"""Headers and null tokens are interpreted by what the domain declares."""

import polars as pl
import pytest

from casuist.explanation.answers import read_answers
from casuist.i18n import Label
from casuist.tables.facts import read_facts
from casuist.tables.sources import as_table
from casuist.vocabulary.attributes import Attribute, Kind, Value, Vocabulary
from casuist.vocabulary.notation import is_date
from casuist.vocabulary.reading import read_value


def create_vocabulary(kind, *names):
    values = tuple(Value(name=name) for name in names)
    return Vocabulary(attributes={"x": Attribute(name="x", kind=kind, values=values)})


@pytest.mark.parametrize("token", ["NA", "missing", "Na", "none", "-", "unknown", "无", "null"])
@pytest.mark.parametrize("kind", [Kind.CATEGORY, Kind.ORDINAL, Kind.TAXONOMY, Kind.SET])
@pytest.mark.parametrize("row_count", [1, 20])
def test_declared_null_token_is_a_value(save_file, token, kind, row_count):
    vocabulary = create_vocabulary(kind, "other", token)
    expected = frozenset({token}) if kind is Kind.SET else token
    table = as_table(save_file("id,x\n0,other\n" + f"1,{token}\n" * row_count + "2,n/a\n"))
    column = read_facts(table, vocabulary).facts.columns["x"]
    assert (column.at(1), column.at(row_count + 1)) == (expected, None)
    assert read_answers({"x": token}, vocabulary)[1].columns["x"].at(0) == expected


def test_null_token_is_not_sodium():
    element = create_vocabulary(Kind.CATEGORY, "Na", "K").attributes["x"]
    assert [read_value(element, text) for text in ("Na", "na", "NA")] == ["Na", "Na", None]


@pytest.mark.parametrize(
    "header", ["MeanAge", "meanAge", "MEANAGE", "mean.age", "MeanAge (years)", "MeanAgeYears"]
)
def test_header_matches_label_without_word_separators(header):
    age = Attribute(name="age", label=Label("Mean age"), kind=Kind.NUMBER, unit="years")
    table = as_table(pl.DataFrame({header: [40]}))
    assert read_facts(table, Vocabulary(attributes={"age": age})).matched == {"age": header}


@pytest.mark.parametrize("text", ["08:30", "8:30:00 AM", "1899-12-31 08:30:00", "36:15:00"])
def test_time_of_day_is_not_a_date(text):
    assert not is_date(text)
