import numpy as np
import pytest

from casuist.learners.butterfly_optimizer import (
    ButterflySearch,
    compute_levy_sigma,
    generate_good_points,
)
from casuist.learners.genetic import GeneticSearch

BOUNDS = (-10, 10)
FUNCTIONS = {
    "sphere": lambda x: (x**2).sum(axis=1),
    "rastrigin": lambda x: (x**2 + 10 - 10 * np.cos(2 * np.pi * x)).sum(axis=1),
}


def run_search(search, function, shift):
    runs = [
        search(lambda x: function(x - shift), 10, BOUNDS, np.random.default_rng(seed))
        for seed in range(5)
    ]
    return np.median([run.errors[-1] for run in runs])


def run_random_search(function, shift, tries):
    draws = np.random.default_rng(0).uniform(*BOUNDS, (5, tries, 10))
    return np.median([function(draw - shift).min() for draw in draws])


@pytest.mark.parametrize("name", FUNCTIONS)
@pytest.mark.parametrize("shift", [0, 5, np.linspace(-7, 7, 10)], ids=["0", "5", "scattered"])
@pytest.mark.parametrize("search", [ButterflySearch(30, 200), GeneticSearch(30, 200)], ids=repr)
def test_searches_beat_as_many_random_tries_wherever_the_optimum_is(search, shift, name):
    assert run_search(search, FUNCTIONS[name], shift) < run_random_search(
        FUNCTIONS[name], shift, 30 * 201
    )


def test_the_published_butterflies_only_find_an_optimum_at_the_origin():
    search, sphere = ButterflySearch(30, 200, False, published_moves=True), FUNCTIONS["sphere"]
    assert run_search(search, sphere, 0) < 1e-5
    assert run_search(search, sphere, 5) > run_random_search(sphere, 5, 30 * 201)
    assert run_search(ButterflySearch(30, 200), sphere, 5) < 1e-5


def test_the_default_moves_do_not_depend_on_the_unit_of_the_objective():
    one, other = (
        ButterflySearch(10, 30)(
            lambda x, unit=unit: unit * FUNCTIONS["sphere"](x - 3),
            4,
            BOUNDS,
            np.random.default_rng(0),
        )
        for unit in (1, 1024)
    )
    np.testing.assert_array_equal(one.point, other.point)


@pytest.mark.parametrize("search", [ButterflySearch(11, 40), GeneticSearch(11, 40, 0.9, 0.9)])
def test_the_best_is_never_lost_and_nothing_leaves_the_bounds(search):
    evaluated = []

    def record_objective(points):
        evaluated.append(points.copy())
        return FUNCTIONS["sphere"](points - 20)

    result = search(record_objective, 3, BOUNDS, np.random.default_rng(0))
    assert (np.diff(result.errors) <= 0).all()
    assert np.abs(np.vstack(evaluated)).max() <= 10
    assert result.errors[-1] == FUNCTIONS["sphere"](result.point[None] - 20)[0] < result.errors[0]


def test_the_worked_examples():
    expected = [[0.2470, 0.5550], [0.4940, 0.1099], [0.7409, 0.6649]]
    assert generate_good_points(3, 2).round(4).tolist() == expected
    assert round(compute_levy_sigma(1.5), 6) == 0.696575
