from dataclasses import replace

import numpy as np
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import datasets

from casuist.diagnostics import CasuistError
from casuist.retrieval.index import Index
from casuist.retrieval.measures import Equality, Linear, Scale, Table, Threshold
from casuist.retrieval.tuning.candidates import FeatureStatistics
from casuist.retrieval.tuning.features import create_feature
from casuist.retrieval.tuning.fitting import SimilarityFitter
from casuist.retrieval.tuning.held_out import Scanner
from casuist.retrieval.tuning.method_selection import METHODS, tune_parameters
from casuist.retrieval.tuning.parameters import (
    FixedParameters,
    LearnedParameters,
    resolve_parameters,
)
from casuist.retrieval.tuning.sample import draw_sample
from casuist.retrieval.voting import Voting, compute_confidence, estimate_values, tally_votes
from casuist.vocabulary.attributes import Attribute, Kind, Value
from casuist.vocabulary.columns import Column, Facts


class Cases:
    """Columns by name; `outcome` is the decision, and text columns become categories."""

    def __init__(self, attributes=(), **columns):
        given = {attribute.name: attribute for attribute in attributes}
        columns = {name: np.asarray(cells, object).tolist() for name, cells in columns.items()}
        for name, cells in columns.items():
            listed = any(isinstance(cell, str) for cell in cells)
            kind = Kind.CATEGORY if listed else Kind.NUMBER
            given.setdefault(name, Attribute(name=name, kind=kind, open=listed))
        self.facts = Facts(
            len(columns["outcome"]), {n: Column.of(given[n], c) for n, c in columns.items()}
        )
        self.outcome = given.pop("outcome")
        self.attributes = list(given.values())

    def tune_parameters(self, fixed=None, **options):
        return tune_parameters(
            self.facts, self.attributes, self.outcome, fixed or FixedParameters(), **options
        )


class Advice:
    """Learns from the first `size` cases, and advises on the rest."""

    def __init__(self, cases, size, only=None, **options):
        past, new = cases.facts.take(slice(size)), cases.facts.take(slice(size, None))
        self.truth, outcomes = new.column(cases.outcome).data, past.column(cases.outcome)
        self.tuning = tune_parameters(
            past, cases.attributes, cases.outcome, FixedParameters(), **options
        )
        similarity, voting = resolve_parameters(
            cases.attributes, past, FixedParameters(), self.tuning
        )
        self.index, self.voting = Index(similarity, past, method="scan"), voting
        if only:
            new = Facts(new.size, {name: new.columns[name] for name in only})
        self.matches = self.index.nearest(new, voting.neighbours, threshold=voting.threshold)
        if outcomes.levels is None:
            self.estimate = estimate_values(self.matches, outcomes.data, voting)
            return
        votes = tally_votes(self.matches, outcomes.data, voting)
        order = np.lexsort((-votes.share, votes.rows))
        leaders = order[np.unique(votes.rows[order], return_index=True)[1]]
        rows = votes.rows[leaders]
        self.right = votes.outcomes[leaders] == self.truth[rows]
        self.accuracy = self.right.sum() / new.size
        best, known = self.matches.similarity[votes.best], self.index.known_share(new)[votes.rows]
        self.confidence = compute_confidence(voting, votes.share, best, known)[leaders]


@pytest.fixture
def random():
    return np.random.default_rng(0)


def to_labels(numbers):
    return np.char.add("v", np.asarray(numbers).astype(int).astype(str))


def to_named_columns(matrix):
    return {f"n{column_index}": column for column_index, column in enumerate(matrix.T)}


def generate_mixed_cases(random, size):
    """Every kind of attribute, with unknowns."""
    tree = (Value(name="v0"), Value(name="v1", parent="v0"), Value(name="v2"), Value(name="v3"))
    steps = tuple(Value(name=f"v{number}") for number in range(5))
    kinds = {"day": Kind.DATE, "angle": Kind.ANGLE, "set": Kind.SET, "text": Kind.TEXT}
    attributes = [
        *(Attribute(name=name, kind=kind) for name, kind in kinds.items()),
        Attribute(name="tree", kind=Kind.TAXONOMY, values=tree),
        Attribute(name="step", kind=Kind.ORDINAL, values=steps),
        Attribute(name="flag", kind=Kind.YES_NO),
    ]
    number, sort = random.normal(size=size), random.integers(0, 6, size)
    columns = {
        "number": number,
        "grade": random.integers(0, 14, size),
        "sort": to_labels(sort),
        "many": to_labels(random.integers(0, 5000, size)),
        "day": random.integers(19000, 20000, size),
        "angle": random.uniform(0, 360, size),
        "set": [frozenset(to_labels(random.integers(0, 9, 3)).tolist()) for _ in range(size)],
        "text": [" ".join(to_labels(random.integers(0, 30, 3))) for _ in range(size)],
        "tree": to_labels(random.integers(0, 3, size)),
        "step": to_labels(random.integers(0, 4, size)),
        "flag": random.choice(["yes", "no"], size),
        "constant": np.ones(size),
    }
    columns = {
        name: [None if random.random() < 0.1 else cell for cell in np.asarray(cells, object)]
        for name, cells in columns.items()
    }
    return attributes, {
        **columns,
        "empty": [None] * size,
        "outcome": to_labels((number > 0) + sort % 2),
    }


def test_attributes_that_matter_only_together_are_found_among_noise(random):
    numbers = random.normal(size=(900, 12))
    cases = Cases(**to_named_columns(numbers), outcome=to_labels(numbers[:, 0] * numbers[:, 1] > 0))
    advice = Advice(cases, 500)
    weights = advice.tuning.weights
    assert set(sorted(weights, key=weights.get)[-2:]) == {"n0", "n1"}
    assert advice.accuracy > 0.92 > 0.8 > Advice(cases, 500, method="equal").accuracy
    assert set(advice.tuning.scores) == set(METHODS)
    assert np.mean(list(weights.values())) == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize(("name", "least"), [("wine", 0.93), ("breast_cancer", 0.94)])
def test_public_sets_are_learned(name, least, random):
    inputs, classes = getattr(datasets, f"load_{name}")(return_X_y=True)
    order = random.permutation(len(classes))
    cases = Cases(**to_named_columns(inputs[order]), outcome=to_labels(classes[order]))
    assert Advice(cases, len(order) // 2).accuracy >= least


def test_values_with_like_outcomes_become_alike_and_scales_stretch_where_it_matters(random):
    sort, number = random.integers(0, 4, 600), random.uniform(0, 100, 600)
    cases = Cases(
        sort=to_labels(sort), number=number, outcome=to_labels(sort // 2 + 2 * (number > 70))
    )
    measures = cases.tune_parameters(method="fitted-freely").measures
    alike = measures["sort"].similarities
    assert min(alike["v0"]["v1"], alike["v2"]["v3"]) > 0.5 > alike["v0"].get("v2", 0)
    low, middle, high, beyond = measures["number"].transform_values(np.array([0, 50, 100, 150]))
    assert high - middle > 2 * (middle - low)
    assert beyond > high + 0.4


def test_a_limit_that_decisions_followed_becomes_a_step_in_the_scale(random):
    numbers = random.integers(0, 100, (800, 3))
    scale = Cases(
        **to_named_columns(numbers), outcome=to_labels(numbers[:, 0] >= 83)
    ).tune_parameters(method="fitted")
    steps = np.diff(scale.measures["n0"].transform_values(np.arange(100.0)))
    assert steps.argmax() == 82
    assert steps.max() > 0.2


@pytest.mark.parametrize("values", [40, 400, 100_000])
def test_a_column_of_arbitrary_codes_gains_little_weight(values):
    ratios = []
    for random in map(np.random.default_rng, range(5)):
        number = random.normal(size=400)
        outcome = to_labels(number + random.normal(size=400) > 0)
        cases = Cases(
            number=number, code=to_labels(random.integers(0, values, 400)), outcome=outcome
        )
        weights = cases.tune_parameters().weights
        ratios.append(weights["code"] / weights["number"])
    assert np.median(ratios) < 1 / 3


def test_texts_and_angles_are_weighed_like_anything_else(random):
    topic, angle = random.integers(0, 2, 500), random.uniform(0, 360, 500)
    notes = [f"{('leaking seal', 'worn bearing')[t]} {random.integers(999)}" for t in topic]
    kinds = [Attribute(name="note", kind=Kind.TEXT), Attribute(name="angle", kind=Kind.ANGLE)]
    outcome = to_labels(topic * 2 + (np.cos(np.radians(angle)) > 0))
    cases = Cases(
        kinds, note=notes, angle=angle, **to_named_columns(random.random((500, 8))), outcome=outcome
    )
    assert Advice(cases, 300).accuracy > 0.92


@pytest.mark.parametrize("only", [None, ["n0"], ["n5"], ["n1", "n4"]])
def test_confidence_is_the_chance_of_being_right_however_little_is_known(only, random):
    numbers = random.normal(size=(3000, 6)).round(1)
    outcome = to_labels(numbers[:, :3].sum(axis=1) + random.normal(size=3000) / 2 > 0)
    advice = Advice(
        Cases(**to_named_columns(numbers), outcome=outcome), 1000, only, method="fitted"
    )
    assert advice.confidence.mean() == pytest.approx(advice.accuracy, abs=0.05)


@pytest.mark.parametrize("copies", ["identical", "grouped"])
def test_copies_of_a_case_do_not_vote_for_it(copies, random):
    groups = np.arange(600) % 150
    numbers, outcome = (
        random.normal(size=(150, 4))[groups],
        to_labels(random.integers(0, 2, 150))[groups],
    )
    if copies == "grouped":
        cases = Cases(
            **to_named_columns(numbers + random.normal(size=(600, 4)) / 100), outcome=outcome
        )
        assert max(cases.tune_parameters().scores.values()) > 0.95
        tuning = cases.tune_parameters(groups=groups)
    else:
        tuning = Cases(**to_named_columns(numbers), outcome=outcome).tune_parameters()
    assert max(tuning.scores.values()) < 0.65


def test_rows_that_are_bound_to_recur_do_vote_for_each_other(random):
    first, second = random.integers(0, 2, (2, 300))
    advice = Advice(
        Cases(a=to_labels(first), b=to_labels(second), outcome=to_labels(first ^ second)), 200
    )
    assert advice.accuracy == 1
    assert advice.confidence.min() > 0.95


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("count", [6, 12])
def test_confidence_is_calibrated_for_a_recurring_query_with_mixed_outcomes(count, seed):
    random = np.random.default_rng(seed)
    queries, probabilities = random.normal(size=(count, 6)), random.choice([0, 0.3, 0.7, 1], count)
    rows = np.arange(count * 500) % count
    cases = Cases(
        **to_named_columns(queries[rows]),
        outcome=to_labels(random.random(len(rows)) < probabilities[rows]),
    )
    advice = Advice(cases, count * 150, method="fitted")
    errors = (advice.confidence - advice.right).reshape(-1, count).mean(axis=0)
    assert np.abs(errors).max() < 0.15


def test_the_prediction_interval_has_its_stated_coverage(random):
    numbers = random.uniform(size=(2000, 5))
    noise = random.normal(size=2000) * numbers[:, 1]
    advice = Advice(Cases(**to_named_columns(numbers), outcome=10 * numbers[:, 0] + noise), 600)
    actual = advice.estimate
    assert np.abs(actual.value - advice.truth).mean() < 1.3 * np.abs(noise).mean()
    held = (actual.low <= advice.truth) & (advice.truth <= actual.high)
    assert held.mean() == pytest.approx(advice.voting.interval.coverage, abs=0.04)


def test_real_rows_match_and_absurd_ones_do_not(random):
    attributes, columns = generate_mixed_cases(random, 600)
    cases = Cases(attributes, **columns)
    advice = Advice(cases, 300)
    assert (advice.matches.counts > 0).mean() > 0.99
    absurd = Cases(sort=["zz"], many=["zz"], number=[9.0], grade=[40.0], outcome=["v0"]).facts
    assert advice.index.nearest(absurd, 5, threshold=advice.voting.threshold).counts.tolist() == [0]


@pytest.mark.parametrize("grouped", [False, True])
def test_the_order_of_the_rows_does_not_matter(grouped, random):
    attributes, columns = generate_mixed_cases(random, 150)
    order, groups = random.permutation(150), random.integers(0, 20, 150)
    shuffled = {name: [cells[row] for row in order] for name, cells in columns.items()}
    assert Cases(attributes, **columns).tune_parameters(
        groups=groups if grouped else None
    ) == Cases(attributes, **shuffled).tune_parameters(
        groups=99 - groups[order] if grouped else None
    )


@settings(max_examples=40)
@given(
    st.sampled_from([0, 1, 2, 3, 10, 11, 60]),
    st.sampled_from(["auto", *METHODS]),
    st.sampled_from(["several", "one", "each its own", "number", "one number"]),
    st.sets(st.integers(0, 12), min_size=1),
    st.integers(0, 99),
)
def test_any_cases_give_a_tuning_that_survives_its_file(size, method, outcomes, kept, seed):
    random = np.random.default_rng(seed)
    attributes, columns = generate_mixed_cases(random, size)
    others = {
        "one": ["v0"] * size,
        "each its own": to_labels(range(size)),
        "one number": [2.5] * size,
    }
    others["number"] = random.normal(size=size) * 1e6
    cases = Cases(attributes, **{**columns, "outcome": others.get(outcomes, columns["outcome"])})
    cases.attributes = [cases.attributes[column_index] for column_index in kept]
    shares = []
    with np.errstate(all="raise", under="ignore"):
        tuning = cases.tune_parameters(method=method, progress=shares.append)
    written = yaml.safe_dump(tuning.model_dump(mode="json", exclude_none=True))
    assert LearnedParameters.model_validate(yaml.load(written, yaml.BaseLoader)) == tuning
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_a_large_case_base_is_sampled(random):
    numbers = random.normal(size=(60_300, 3))
    cases = Cases(**to_named_columns(numbers), outcome=to_labels(numbers[:, 0] > numbers[:, 1]))
    assert Advice(cases, 60_000).accuracy > 0.97


def test_fixed_parameters_are_not_learned(random):
    attributes, columns = generate_mixed_cases(random, 200)
    cases = Cases(attributes, **columns)
    fixed = FixedParameters(
        weights={"angle": 3, "number": 0.5, "text": 0},
        measures={"sort": Equality(), "day": Threshold(within=30)},
        aggregation="euclidean",
        sub_library=(attributes[-1],),
        neighbours=3,
        threshold=0.1,
    )
    tuning = cases.tune_parameters(fixed)
    assert not tuning.weights.keys() & fixed.weights
    assert not tuning.measures.keys() & fixed.measures
    assert np.mean(list(tuning.weights.values())) == pytest.approx(1, abs=0.01)
    for learned in (tuning, cases.tune_parameters()):
        similarity, voting = resolve_parameters(cases.attributes, cases.facts, fixed, learned)
        criteria = {criterion.attribute.name: criterion for criterion in similarity.criteria}
        assert {name: criteria[name].weight for name in fixed.weights} == fixed.weights
        assert {name: criteria[name].measure for name in fixed.measures} == fixed.measures
        assert (similarity.aggregation, similarity.sub_library) == ("euclidean", fixed.sub_library)
        assert (voting.neighbours, voting.threshold) == (3, 0.1)


def compute_statistics(cases, fixed):
    sample = draw_sample(cases.facts, cases.attributes, cases.outcome, fixed.sub_library, None, 0)
    features = [create_feature(sample, a, fixed.measures.get(a.name)) for a in cases.attributes]
    return sample, FeatureStatistics(features, fixed.weights, np.arange(sample.size))


@pytest.mark.parametrize("aggregation", ["mean", "euclidean"])
@pytest.mark.parametrize(
    "make",
    [
        FeatureStatistics.weight_equally,
        FeatureStatistics.weight_by_water_filling,
        FeatureStatistics.weight_by_relevance,
    ],
)
def test_trials_see_what_the_search_will_see_with_the_written_parameters(aggregation, make, random):
    attributes, columns = generate_mixed_cases(random, 150)
    cases = Cases(attributes, **columns)
    fixed = FixedParameters(
        weights={"day": 2}, aggregation=aggregation, sub_library=(attributes[-1],)
    )
    sample, statistics = compute_statistics(cases, fixed)
    candidate = make(statistics)
    result = Scanner(sample, candidate, 150, aggregation == "euclidean").retrieve_nearest(
        np.arange(150), 4
    )
    learned = {
        "weights": candidate.get_learned_weights(),
        "measures": candidate.get_learned_measures(),
    }
    similarity = resolve_parameters(
        cases.attributes, sample.facts, fixed, LearnedParameters(method="equal", **learned)
    )[0]
    index = Index(similarity, sample.facts, method="scan")
    actual = index.nearest(sample.facts, 4, groups=(sample.units, sample.units))
    rows = np.flatnonzero(actual.counts >= 4)
    expected = actual.similarity[actual.starts[rows, None] + np.arange(4)]
    assert len(rows) > 140
    # The distance to an unknown number is averaged over rounded numbers.
    assert result.similarity[rows] == pytest.approx(expected, abs=0.002)
    assert result.known == pytest.approx(index.known_share(sample.facts))


@pytest.mark.parametrize("weights", [{}, {"sort": 2, "angle": 0.5}])
@pytest.mark.parametrize("numeric", [False, True])
def test_the_gradient_of_the_fit_matches_its_loss(weights, numeric, random):
    attributes, columns = generate_mixed_cases(random, 80)
    if numeric:
        columns["outcome"] = random.normal(size=80)
    fit = SimilarityFitter(
        compute_statistics(Cases(attributes, **columns), FixedParameters(weights=weights))[1], 1e9
    )
    lengths = fit.compute_lengths(fit.zero_offsets)
    slopes = fit.compute_loss(lengths)[1]
    for direction in random.normal(size=(4, len(lengths))) / 400:
        rise = (
            fit.compute_loss(lengths * np.exp(direction))[0]
            - fit.compute_loss(lengths / np.exp(direction))[0]
        )
        assert rise / 2 == pytest.approx(slopes @ direction, rel=0.02, abs=1e-4)


def test_a_tuning_outlives_changes_to_the_vocabulary():
    table = Table(similarities={"a": {"b": 0.8, "gone": 0.5}, "gone": {"b": 0.1}})
    scale = Scale(knots=[(0, 0), (1, 1)])
    tuning = LearnedParameters(
        method="fitted",
        weights={"old": 2, "removed": 0.5, "retyped": 0.5},
        measures={"old": table, "retyped": scale, "removed": scale},
        voting=Voting(neighbours=8),
    )
    values = (Value(name="first", aliases=("a",)), Value(name="b"), Value(name="added"))
    renamed = Attribute(name="new", aliases=("old",), kind=Kind.CATEGORY, values=values)
    retyped = replace(renamed, name="retyped", aliases=())
    added = Attribute(name="added", kind=Kind.NUMBER)
    cases = Facts(2, {"added": Column.of(added, [0, 4])})
    similarity, voting = resolve_parameters(
        [renamed, retyped, added], cases, FixedParameters(), tuning
    )
    assert [(c.weight, c.measure) for c in similarity.criteria] == [
        (2, Table(similarities={"a": {"b": 0.8}})),
        (0.5, Equality()),
        (1, Linear(reach=4)),
    ]
    assert voting.neighbours == 8


def test_a_misspelt_method_is_refused():
    with pytest.raises(CasuistError, match="water-filling"):
        Cases(a=[1, 2], outcome=["p", "q"]).tune_parameters(method="water-filing")
