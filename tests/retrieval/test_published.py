import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from casuist.diagnostics import CasuistError
from casuist.retrieval.measures import Equality
from casuist.retrieval.origin_window import OriginWindow
from casuist.retrieval.similarity import Criterion, Similarity
from casuist.retrieval.tuning.relevance import allocate_weights, compute_importance
from casuist.vocabulary.attributes import Attribute, Kind, Value
from casuist.vocabulary.columns import Column, Facts

X, Y = (Attribute(name=name, kind=Kind.NUMBER) for name in "xy")
SORT = Attribute(name="sort", kind=Kind.CATEGORY, values=tuple(Value(name=v) for v in "abc"))
OUTCOME = Attribute(name="outcome", kind=Kind.CATEGORY)


def create_facts(rows, attributes=(X, Y)):
    columns = {a.name: Column.of(a, [row[i] for row in rows]) for i, a in enumerate(attributes)}
    return Facts(len(rows), columns)


def create_strategy(rows, outcomes=None, attributes=(X, Y), sub_library=(), **settings):
    """Return the strategy for `rows`. Without `outcomes`, the attributes have equal weights."""
    similarity = Similarity(
        tuple(Criterion(a, Equality()) for a in attributes), "mean", sub_library
    )
    column = Column.of(OUTCOME, outcomes or ["same"] * len(rows))
    return OriginWindow(similarity, create_facts(rows, attributes), column, settings)


def test_the_worked_example_of_water_filling():
    assert allocate_weights(np.array([1, 0.5, 0.25, 0.125])).tolist() == [0.625, 0.375, 0, 0]
    assert allocate_weights(np.zeros(4)).tolist() == [0.25] * 4


@given(st.lists(st.floats(0.001, 1), min_size=1, max_size=12))
def test_water_filling_meets_the_conditions_of_the_optimum(strengths):
    gains = len(strengths) * np.array(strengths)
    weights = allocate_weights(np.array(strengths))
    slopes = gains / (1 + gains * weights)
    assert weights.sum() == pytest.approx(1)
    assert weights.min() >= 0
    assert slopes[weights > 0] == pytest.approx(slopes.max())


def test_importances_are_the_textbook_statistics():
    random = np.random.default_rng(0)
    classes = random.integers(0, 3, 200)
    codes, numbers = classes + random.integers(0, 3, 200), classes + random.normal(size=200)
    other = random.normal(size=200) - numbers
    listed, measured = Column(classes, "abc"), Column(numbers)
    table = stats.contingency.crosstab(codes, classes).count
    ratio = stats.f_oneway(*(numbers[classes == c] for c in range(3))).statistic * 2 / 197
    assert compute_importance(Column(codes, "abcde"), listed) == pytest.approx(
        stats.contingency.association(table)
    )
    assert compute_importance(measured, listed) == pytest.approx(math.sqrt(ratio / (1 + ratio)))
    assert compute_importance(Column(other), measured) == pytest.approx(
        -stats.pearsonr(other, numbers)[0]
    )
    assert compute_importance(Column(np.ones(200)), listed) == 0


def test_the_worked_example_of_the_window():
    # Cases 273, 275, 276 and 280 lie at the published distances, two on each side of the query.
    distances = {273: -0.132, 275: -0.204, 276: 0.424, 280: 0.402}
    rows = [(0.5 + distance,) for distance in distances.values()] + [(0,), (1,)]
    actual = create_strategy(rows, attributes=[X]).nearest(create_facts([(0.5,)], [X]), 5)
    assert [list(distances)[case] for case in actual.cases] == [273]
    assert actual.similarity.tolist() == [0.868]


def test_the_first_window_with_a_match_wins_though_a_nearer_case_lies_beyond():
    rows = [(0, 0), (1, 1), (0.72, 0), (0.7, 0.13), (0.3, 0.63), (0.3, 0.62), (0.55, 0.55)]
    query = create_facts([(0.5, 0.5)])
    assert create_strategy(rows).nearest(query, 1).cases.tolist() == [5]
    assert create_strategy(rows, window=6).nearest(query, 1).cases.tolist() == [6]


def test_the_gate_rejects_a_query_outside_the_range_of_the_cases():
    rows, query = [(0, 1), (1, 0), (0.9, 0.9)], create_facts([(1, 1)])
    assert create_strategy(rows).nearest(query, 1).cases.tolist() == []
    assert create_strategy(rows, gate="no").nearest(query, 1).cases.tolist() == [2]


def test_groups_and_sub_libraries_keep_cases_apart():
    rows, attributes = [(0, "a"), (0.5, "a"), (0.5, "a"), (0.5, "b"), (1, "c")], (X, SORT)
    query = create_facts([(0.5, "a")], attributes)
    search = create_strategy(rows, attributes=attributes, sub_library=(SORT,), distance=1)
    assert search.nearest(query, 1).cases.tolist() == [1, 2]
    others = search.nearest(query, 1, groups=(np.array([7]), np.array([0, 7, 7, 0, 0])))
    assert others.cases.tolist() == [0]


def search_windows(rows, weights, origins, query, origin):
    """Reference implementation: searches one query and one window at a time."""
    if not origins.min() <= origin <= origins.max():
        return []
    order = np.argsort(origins).tolist()
    below = [case for case in order if origins[case] < origin][::-1]
    above = [case for case in order if origins[case] >= origin]

    def distance(case):
        gaps = {
            name: float(a != b) if name == "sort" else (min(max(a, 0), 1) - b) ** 2
            for name, a, b in zip(weights, query, rows[case], strict=True)
            if a is not None and b is not None and weights[name]
        }
        known = sum(weights[name] for name in gaps)
        return math.sqrt(sum(weights[n] * gap for n, gap in gaps.items()) / known) if gaps else 9

    while below or above:
        left = min(len(below), max(2, 4 - len(above)))
        window, below, above = below[:left] + above[: 4 - left], below[left:], above[4 - left :]
        best = round(min(map(distance, window)), 9)
        if best <= 0.1:
            return sorted(case for case in window if round(distance(case), 9) == best)
    return []


@pytest.mark.parametrize("size", [0, 1, 5, 23, 200])
def test_it_finds_what_a_walk_from_window_to_window_finds(size):
    random, attributes = np.random.default_rng(size), (X, Y, SORT)

    def draw_rows(count, low, high):
        cells = [(*random.uniform(low, high, 2), "abc"[random.integers(3)]) for _ in range(count)]
        return [(x, *(None if random.random() < 0.1 else v for v in rest)) for x, *rest in cells]

    rows, queries = [(0, 0, "a"), (1, 1, "c"), *draw_rows(size, 0, 1)], draw_rows(150, -0.1, 1.1)
    outcomes = [str(round(x + (y or 0) + (sort == "c"))) for x, y, sort in rows]
    search = create_strategy(rows, outcomes, attributes, distance=0.1)
    actual = search.nearest(create_facts(queries, attributes), 1)
    origins, query_facts = (
        search.compute_norms(create_facts(r, attributes)) for r in (rows, queries)
    )
    assert origins[:2].tolist() == pytest.approx([0, math.sqrt(3)])
    for number, query in enumerate(queries):
        expected = search_windows(rows, search.weights, origins, query, query_facts[number])
        assert actual.cases[actual.rows == number].tolist() == expected


def test_the_order_of_the_rows_does_not_matter():
    random = np.random.default_rng(0)
    rows, outcomes = random.integers(0, 4, (80, 2)).tolist(), random.choice(["p", "q"], 80).tolist()
    queries, answers = create_facts(random.uniform(0, 3, (50, 2)).tolist()), []
    for step in (1, -1):
        actual = create_strategy(rows[::step], outcomes[::step]).nearest(queries, 1)
        cases = zip(actual.rows, actual.cases, strict=True)
        answers.append(sorted((row, rows[::step][c], outcomes[::step][c]) for row, c in cases))
    assert answers[0] == answers[1] != []


@pytest.mark.parametrize("settings", [{"window": "3"}, {"distance": "far"}, {"windo": "4"}])
def test_a_wrong_setting_is_named(settings):
    with pytest.raises(CasuistError, match=f"setting {next(iter(settings))} "):
        create_strategy([(0, 0)], **settings)
