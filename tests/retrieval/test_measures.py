from random import Random

import numpy as np
import pytest
import yaml

from casuist.diagnostics import CasuistError
from casuist.i18n import Label
from casuist.retrieval import measures as m
from casuist.retrieval.index import Index
from casuist.retrieval.similarity import Criterion, Similarity
from casuist.storage.documents import Schema, read_yaml
from casuist.vocabulary.attributes import Attribute, Kind, Value
from casuist.vocabulary.columns import Column, Facts
from tests.retrieval.samples import MAKERS, create_attribute

SOIL = Attribute(
    name="soil",
    kind=Kind.CATEGORY,
    values=(Value(name="clay", label=Label(zh="黏土")), Value(name="loam"), Value(name="sand")),
)


class Entry(Schema):
    measure: m.MeasureSpec


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "entry.yaml").write_text(text, encoding="utf-8")
        return read_yaml(tmp_path / "entry.yaml").validate(Entry).measure

    return read


def compute_scores(attribute, measure, query_value, *stored):
    cases = Facts(len(stored), {attribute.name: Column.of(attribute, stored)})
    query = Facts(1, {attribute.name: Column.of(attribute, [query_value])})
    index = Index(Similarity((Criterion(attribute, measure),)), cases)
    actual = index.scores(query, np.zeros(len(stored), int), np.arange(len(stored)))
    return actual[attribute.name].tolist()


@pytest.mark.parametrize("kind", MAKERS)
def test_a_measure_survives_being_written_and_read(kind, read):
    measure = MAKERS[kind]("x", Random(0))[1]
    assert read(yaml.safe_dump(Entry(measure=measure).model_dump())) == measure


def test_a_measure_is_a_word_or_a_mapping(read):
    assert read("measure: equality") == m.Equality()
    assert read("measure: {kind: linear, reach: 0.3}") == m.Linear(reach=0.3)


@pytest.mark.parametrize(
    ("typed", "line", "words"),
    [
        ("lineal", 2, "there is no measure lineal; did you mean linear?"),
        ("kind: linear\n  raech: 3", 3, "linear has no setting raech; did you mean reach?"),
        ("kind: equality\n  reach: 3", 3, "equality has no setting reach; it takes none"),
        ("kind: linear\n  reach: far", 3, "reach must be a number"),
        ("kind: linear\n  reach: 0", 3, "reach must be > 0"),
        ("kind: linear\n  reach: nan", 3, "reach must be a number"),
        ("kind: threshold", 1, "within is missing"),
        ("reach: 3", 1, "name the kind of measure: linear, threshold"),
        ("[linear]", 1, "name the kind of measure"),
        ("kind: scale\n  knots: [[2, 0], [1, 1]]", 3, "in rising order"),
        ("kind: circular\n  reach: 200", 1, "more than half the period"),
        ("kind: table\n  similarities:\n    a: {b: 80}", 4, "b must be ≤ 1"),
    ],
)
def test_an_invalid_measure_is_reported_with_its_location(typed, line, words, read):
    with pytest.raises(CasuistError) as error:
        read(f"measure:\n  {typed}")
    [problem] = error.value.problems
    assert words in problem.message
    assert problem.place.line == line


@pytest.mark.parametrize("kind", Kind)
def test_every_kind_of_attribute_has_a_measure_that_suits_it(kind):
    created = create_attribute("x", kind)
    assert m.check_measure(created, m.get_default_measure(created, Column.blank(created, 2))) == []


def test_a_number_s_default_reach_is_the_range_of_the_cases_or_else_its_own():
    created = Attribute(name="x", kind=Kind.NUMBER, minimum=0, maximum=100)
    assert m.get_default_measure(created, Column.of(created, [0.8, None, 0.6])) == m.Linear(
        reach=0.2
    )
    assert m.get_default_measure(created, Column.of(created, [7, 7])) == m.Linear(reach=100)
    assert compute_scores(created, m.Linear(), 12, 10, 20) == [0.8, 0.2]


def test_a_measure_that_does_not_suit_is_reported():
    assert m.check_measure(SOIL, m.Linear()) == [
        "the measure linear does not suit soil; choose from: equality, table, text, tfidf"
    ]
    assert m.check_measure(SOIL, m.Table(similarities={"黏土": {"laom": 0.5}})) == [
        "the table names laom, which is not a value of soil; did you mean loam?"
    ]


def test_a_table_takes_any_spelling_and_an_unlisted_value_is_just_different():
    table = m.Table(similarities={"黏土": {"Loam": 0.6}}, otherwise=0.1)
    assert compute_scores(SOIL, table, "loam", "clay", "loam", "sand", "peat") == [0.6, 1, 0.1, 0]
    assert compute_scores(SOIL, table, "peat", "clay", "peat", "silt") == [0, 1, 0]


def test_text_ignores_case_width_and_punctuation_and_reads_chinese():
    note = create_attribute("note", Kind.TEXT)
    assert compute_scores(note, m.Text(), "Leaf spot", "ＬＥＡＦ, spot!", "xyz") == [1, 0]
    assert compute_scores(note, m.Text(), "???", "???", "!") == [1, 0]
    near, far, none = compute_scores(
        note, m.Text(), "叶片发黄", "叶片边缘发黄", "叶柄折断", "根部腐烂"
    )
    assert 1 > near > 0.5 > far > none == 0
