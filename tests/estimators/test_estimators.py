"""The estimators follow scikit-learn's conventions, and decide as a created domain does."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import estimator_checks_generator

import casuist
from casuist.estimators import CasuistClassifier, CasuistRegressor

pytestmark = pytest.mark.filterwarnings("ignore:.*gives the outcome away")

QUICK_CHECKS = {
    "check_estimator_cloneable",
    "check_estimators_unfitted",
    "check_estimators_empty_data_messages",
    "check_n_features_in_after_fitting",
    "check_complex_data",
    "check_estimator_sparse_matrix",
    "check_fit2d_1sample",
    "check_fit2d_predict1d",
    "check_methods_subset_invariance",
    "check_supervised_y_2d",
    "check_supervised_y_no_nan",
    "check_classifiers_regression_target",
    "check_set_params",
}
STEP_FEATURES = np.arange(20.0).reshape(-1, 1)
STEP_CLASSES = np.repeat([0, 1], 10)


def create_orders(row_count, seed):
    random = np.random.default_rng(seed)
    size, colour = random.uniform(0, 10, row_count), random.choice(["red", "blue"], row_count)
    price = 3 * size + 8 * (colour == "red") + random.normal(0, 1, row_count)
    return pl.DataFrame(
        {
            "size": pl.Series(np.where(random.random(row_count) < 0.1, np.nan, size.round(2))),
            "colour": colour,
            "price": price.round(1),
            "band": np.where(price > 19, "high", "low"),
        }
    ).fill_nan(None)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("estimator_type", [CasuistClassifier, CasuistRegressor])
def test_quick_checks_of_scikit_learn_pass(estimator_type):
    passed = set()
    for estimator, check in estimator_checks_generator(estimator_type(scores=False)):
        if check.func.__name__ in QUICK_CHECKS:
            check(estimator)
            passed.add(check.func.__name__)
    assert QUICK_CHECKS - passed <= {"check_classifiers_regression_target"}


@pytest.mark.parametrize(
    ("estimator_type", "outcome"), [(CasuistClassifier, "band"), (CasuistRegressor, "price")]
)
def test_predictions_equal_those_of_a_created_domain(
    tmp_path, monkeypatch, estimator_type, outcome
):
    monkeypatch.chdir(tmp_path)
    training, queries = create_orders(80, 0), create_orders(30, 1).select("size", "colour")
    estimator = estimator_type().fit(training.select(queries.columns), training[outcome])
    predicted = estimator.predict(queries)
    assert list(tmp_path.iterdir()) == []

    domain = casuist.create("orders", training.select(*queries.columns, outcome), outcome).domain
    expected = domain.decide(queries)
    is_decided = expected["decision"].is_not_null().to_numpy()
    assert is_decided.sum() >= 25
    assert predicted[is_decided].tolist() == expected["decision"].drop_nulls().to_list()
    assert estimator.knowledge_.tunings == domain.knowledge.tunings
    row = queries.drop_nulls().row(0, named=True)
    assert estimator.explain(row) == [domain.ask(row)]
    assert pickle.loads(pickle.dumps(estimator)).predict(queries).tolist() == predicted.tolist()


@pytest.mark.parametrize(
    "labels",
    [(False, True), (-1, 7), (0.0, 2.0), ("NA", "na"), ("", " "), ("01", "1"), ("否", "是")],
)
def test_labels_keep_their_types(labels):
    expected = np.array(labels)[STEP_CLASSES]
    predicted = CasuistClassifier().fit(STEP_FEATURES, expected).predict([[1], [18]])
    assert (predicted.tolist(), predicted.dtype) == (list(labels), expected.dtype)


def test_predict_never_abstains():
    queries = [[-1e12], [1e12], [np.nan]]
    classifier = CasuistClassifier().fit(STEP_FEATURES, ["a"] * 8 + ["b"] * 12)
    assert [advice.status for advice in classifier.explain(queries)] == ["undecided"] * 3
    assert classifier.predict(queries).tolist() == ["a", "b", "b"]
    assert classifier.predict_proba(queries)[2] == pytest.approx([0.4, 0.6])
    regressor = CasuistRegressor().fit(STEP_FEATURES, 2 * STEP_FEATURES[:, 0])
    assert regressor.predict(queries) == pytest.approx([0, 38, 19], abs=3)


def test_probability_of_the_predicted_class_is_the_confidence():
    orders = create_orders(80, 2).drop_nulls()
    features = orders.select("size", "colour")
    classifier = CasuistClassifier(scores=False).fit(features, orders["band"])
    probabilities = classifier.predict_proba(features[:10])
    expected = [max(advice.confidence, 0.5) for advice in classifier.explain(features[:10])]
    assert probabilities.max(axis=1) == pytest.approx(expected, abs=1e-3)
    assert probabilities.sum(axis=1) == pytest.approx(np.ones(10))


def test_frames_and_lists_give_the_same_predictions():
    orders = create_orders(40, 3)
    features = orders.select("size", "colour")
    pandas_frame = pd.DataFrame(features.to_dict(as_series=False))
    pandas_frame = pandas_frame.astype({"size": "Float64", "colour": "category"})
    variants = [
        pandas_frame.rename_axis("order"),
        features.cast({"colour": pl.Categorical}),
        features.to_dicts(),
    ]
    expected = CasuistRegressor(scores=False).fit(features, orders["price"]).predict(features)
    for variant in variants:
        regressor = CasuistRegressor(scores=False).fit(variant, orders["price"])
        assert regressor.predict(variant).tolist() == expected.tolist()
    assert regressor.predict(features.select("colour", "size")).tolist() == expected.tolist()
    assert regressor.predict(features.rows()).tolist() == expected.tolist()
    assert regressor.score(features, orders["price"]) == pytest.approx(
        r2_score(orders["price"], expected)
    )
    with pytest.raises(ValueError, match=r"lacks features.*colour"):
        regressor.predict(features.select("size"))


def test_column_types_are_inferred_and_an_id_is_reported():
    frame = pd.DataFrame(
        {
            "id": range(100, 120),
            "step": range(20),
            "zone": pd.Categorical([3, 1, 2, 1] * 5),
            "remark": [f"pump {index} makes a loud noise" for index in range(20)],
        }
    )
    with pytest.warns(casuist.CasuistWarning, match="Left out id"):
        classifier = CasuistClassifier(scores=False).fit(frame, STEP_CLASSES)
    kinds = {name: a.kind for name, a in classifier.knowledge_.vocabulary.attributes.items()}
    assert kinds == {"step": "number", "zone": "category", "remark": "text"}
    assert classifier.case_ids_[0] == "100"


def test_parameters_apply_in_a_pipeline_and_a_grid_search():
    pipeline = make_pipeline(StandardScaler(), CasuistClassifier(scores=False, weights={"x0": 2}))
    grid = {"casuistclassifier__neighbours": [1, 3]}
    search = GridSearchCV(pipeline, grid, cv=2, error_score="raise")
    best = search.fit(STEP_FEATURES, STEP_CLASSES).best_estimator_[-1]
    (retriever,) = best.knowledge_.retrievers.values()
    assert (retriever.voting.neighbours, retriever.similarity.criteria[0].weight) == (1, 2)
    assert repr(clone(best)) == "CasuistClassifier(neighbours=1, weights={'x0': 2}, scores=False)"


@pytest.mark.parametrize(
    "parameters", [{"neighbours": 0}, {"scores": "unknown"}, {"weights": {"x9": 1}}]
)
def test_invalid_parameter_is_named(parameters):
    with pytest.raises(ValueError, match=next(iter(parameters))):
        CasuistClassifier(**parameters).fit(STEP_FEATURES, STEP_CLASSES)


def test_scikit_learn_is_not_imported():
    program = (
        "import sys; from casuist.estimators import CasuistClassifier as C\n"
        "print(C().fit([[1], [2], [8], [9]], list('aabb')).predict([[9]])[0])\n"
        "print(sorted({'sklearn', 'pandas'} & set(sys.modules)))"
    )
    output = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert output.stdout.split() == ["b", "[]"]


def test_durations_and_similar_column_names_are_features():
    steps = STEP_FEATURES[:, 0]
    frame = pd.DataFrame(
        {
            "length (m)": steps,
            "length (cm)": steps % 3,
            "a b": steps % 4,
            "a_b": steps % 5,
            "delay": pd.to_timedelta(steps, "min"),
        }
    )
    classifier = CasuistClassifier(scores=False).fit(frame, STEP_CLASSES)
    names = classifier.knowledge_.vocabulary.names
    assert [names.get(column).seen[1] for column in frame] == [19, 2, 3, 4, 19 * 60]
