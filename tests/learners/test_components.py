import numpy as np
import pytest
from scipy.stats import pearsonr
from sklearn.decomposition import PCA
from sklearn.linear_model import RidgeCV
from threadpoolctl import threadpool_limits

from benchmarks.learner_tasks import (
    compute_r_squared,
    generate_friedman,
    generate_splits,
    load_quebec,
)
from casuist.learners.components import BoaRbf, Bp, GaBp, IboaRbf, Rbf, Ridge
from casuist.learners.feature_selection import compute_correlations, select_by_pca
from casuist.learners.perceptron import Perceptron
from casuist.learners.protocol import Examples
from casuist.learners.radial import NetworkEncoding
from casuist.learners.regression import Regression, run_cross_validation


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    with threadpool_limits(1, "blas"):
        yield


def fit_regression(component, inputs, targets):
    return Regression.fit(component, inputs, targets, np.random.default_rng(0))


def test_the_jacobian_equals_finite_differences():
    random, network = np.random.default_rng(0), Perceptron(9, 20)
    weights, rows = random.uniform(-1, 1, 221), random.uniform(-1, 1, (30, 9))
    perturbations = 1e-6 * np.eye(221)
    rise = network.compute_outputs(weights + perturbations, rows) - network.compute_outputs(
        weights - perturbations, rows
    )
    np.testing.assert_allclose(network.compute_jacobian(weights, rows), rise.T / 2e-6, atol=1e-8)


def test_the_network_is_a_logistic_layer_and_a_linear_output():
    output = Perceptron(2, 2).compute_outputs(
        np.array([[1, 2, 3, 4, 5, 6, 0.5, -20, 7]]), np.array([[1, 2]])
    )
    assert output[0, 0] == pytest.approx(5 / (1 + np.exp(-5.5)) + 6 / (1 + np.exp(9)) + 7)


def test_the_papers_recipe_fits_noise_exactly():
    random = np.random.default_rng(0)
    inputs, noise = random.random((140, 9)), random.random(140)
    model = fit_regression(GaBp(**GaBp.presets["paper"]), inputs[:100], noise[:100])
    assert model.learned["weights"].shape == (1, 221)
    assert np.mean((model(inputs[:100]) - noise[:100]) ** 2) <= 1e-5
    assert compute_r_squared(noise[100:], model(inputs[100:])) < -0.5


def test_ridge_is_that_of_scikit_learn():
    inputs, targets = generate_friedman(60, seed=0)
    learned = Ridge().fit(Examples(inputs, targets), np.random.default_rng(0))
    oracle = RidgeCV(np.logspace(-3, 4, 29)).fit(inputs, targets)
    np.testing.assert_allclose(Ridge().predict(learned, inputs), oracle.predict(inputs))


def test_a_whole_network_is_read_from_82_genes():
    coding = NetworkEncoding(np.zeros((1, 6)), np.zeros(1), 10)
    assert coding.size == 82
    assert [len(coding.decode_network(np.full(82, u))["weights"]) for u in (0, 0.5, 1)] == [
        2,
        6,
        10,
    ]
    # Ten nodes of weight 1 and width 2, at a distance of root 6, and a bias of 1.
    assert coding.compute_errors(np.ones((1, 82)))[0] == pytest.approx(
        (10 * np.exp(-6 / 8) + 1) ** 2
    )


@pytest.mark.parametrize("kind", [Bp, GaBp, Rbf, BoaRbf, IboaRbf])
def test_each_paper_preset_learns_a_plain_trend_in_any_unit(kind):
    inputs = np.random.default_rng(0).random((80, 2))
    targets = 500 + 100 * inputs[:, 0]
    model = fit_regression(kind(**kind.presets["paper"]), 1000 * inputs[:60], targets[:60])
    assert compute_r_squared(targets[60:], model(1000 * inputs[60:])) > (
        0 if kind is BoaRbf else 0.6
    )


def test_iboa_rbf_beats_ridge_and_plain_rbf_on_a_smooth_function():
    for seed in range(3):
        inputs, targets = generate_friedman(400, seed)
        ours, plain, ridge = (
            compute_r_squared(
                targets[100:], fit_regression(item, inputs[:100], targets[:100])(inputs[100:])
            )
            for item in (IboaRbf(), Rbf(), Ridge())
        )
        assert ours > max(plain, ridge) + 0.03


def test_ga_bp_learns_the_quebec_rule_score(data):
    inputs, score, _yield = load_quebec(data)
    assert (score[:3].tolist(), round(score.mean(), 4)) == ([0.84, 0.88, 0.92], 0.8773)
    scores = [
        compute_r_squared(
            score[test], fit_regression(GaBp(), inputs[train], score[train])(inputs[test])
        )
        for train, test in generate_splits(len(score))
    ]
    assert np.median(scores) >= 0.80


def test_screens_agree_with_scipy_and_scikit_learn():
    random = np.random.default_rng(0)
    table = random.normal(size=(80, 3)).repeat([4, 3, 2], axis=1) + random.normal(0, 0.1, (80, 9))
    table = (table - table.mean(axis=0)) / table.std(axis=0)
    targets = table[:, 0] + random.normal(size=80)
    expected = [pearsonr(column, targets).statistic for column in table.T]
    np.testing.assert_allclose(compute_correlations(table, targets), expected)
    chosen = select_by_pca(table, 0.9)
    assert len(chosen) == PCA(0.9).fit(table).n_components_
    assert np.searchsorted([4, 7], chosen, side="right").tolist() == [0, 1, 2]


def test_screening_inside_the_fold_finds_nothing_in_noise():
    inside, outside = [], []
    for seed in range(30):
        random = np.random.default_rng(seed)
        inputs, noise, folds = (
            random.normal(size=(49, 60)),
            random.normal(size=49),
            np.arange(49) % 5,
        )
        best = np.argsort(-np.abs(compute_correlations(inputs, noise)))[:6]
        for actual, table in ((inside, inputs), (outside, inputs[:, best])):
            column_inputs = np.arange(table.shape[1])
            result = run_cross_validation(
                Ridge(keep=6, shrink=False), table, column_inputs, noise, folds, 0
            )
            actual.append(np.corrcoef(result.estimates, noise)[0, 1])
    assert np.mean(inside) < 0.05 < 0.35 < np.mean(outside)


def test_a_held_out_estimate_is_independent_of_its_own_fold():
    inputs, targets = generate_friedman(60, seed=0)
    folds, column_inputs = np.arange(60) % 5, np.arange(inputs.shape[1])
    corrupted = np.where(folds == 0, 1000 * inputs[:, 7], targets)
    one, other = (
        run_cross_validation(
            Ridge(keep=3, shrink=False), inputs, column_inputs, item, folds, 0
        ).estimates
        for item in (targets, corrupted)
    )
    np.testing.assert_array_equal(one[folds == 0], other[folds == 0])
    assert not np.allclose(one[folds == 1], other[folds == 1])
