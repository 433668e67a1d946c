"""Butterfly optimisation (Arora and Singh 2019), and the three changes that make it IBOA."""

import math
from dataclasses import dataclass
from itertools import count

import numpy as np

from casuist.learners.genetic import Objective, OptimizationResult
from casuist.vocabulary.columns import Floats

_FIRST_MODALITY = 0.01
_POWER = 0.1
_GLOBAL_SHARE = 0.8
_GLOBAL_DECLINE = 0.5
_LEVY_INDEX = 1.5


def generate_good_points(population: int, size: int) -> Floats:
    """Return a good point set in the unit cube; uniform only if `population` exceeds `size`.

    >>> generate_good_points(3, 2).round(4).tolist()
    [[0.247, 0.555], [0.494, 0.1099], [0.7409, 0.6649]]
    """
    prime = next(n for n in count(2 * size + 3) if all(n % d for d in range(2, math.isqrt(n) + 1)))
    steps = 2 * np.cos(2 * np.pi * np.arange(1, size + 1) / prime)
    return np.outer(np.arange(1, population + 1), steps) % 1


def compute_levy_sigma(index: float = _LEVY_INDEX) -> float:
    """Return the standard deviation of the numerator in Mantegna's Levy step.

    >>> round(compute_levy_sigma(), 6)
    0.696575
    """
    numerator = math.gamma(1 + index) * math.sin(math.pi * index / 2)
    denominator = math.gamma((1 + index) / 2) * index * math.pow(2, (index - 1) / 2)
    return math.pow(numerator / denominator, 1 / index)


@dataclass(frozen=True)
class ButterflySearch:
    population: int = 30
    iterations: int = 200
    improved: bool = True
    """Use IBOA: a good point set, Levy flights and a decreasing probability of global moves."""
    published_moves: bool = False
    """The published moves drift to the origin, and their length depends on the objective's unit."""

    def __call__(
        self,
        objective: Objective,
        size: int,
        bounds: tuple[float, float],
        random: np.random.Generator,
    ) -> OptimizationResult:
        shape = (self.population, size)
        start = generate_good_points(*shape) if self.improved else random.random(shape)
        points = bounds[0] + (bounds[1] - bounds[0]) * start
        errors = objective(points)
        history, modality = [errors.min()], _FIRST_MODALITY
        for iteration in range(self.iterations):
            steps = self._compute_steps(
                points, errors, modality, iteration / self.iterations, random
            )
            moved = np.clip(points + steps, *bounds)
            new_errors = objective(moved)
            better = new_errors < errors
            points[better], errors[better] = moved[better], new_errors[better]
            history.append(errors.min())
            modality += 0.025 / (modality * self.iterations)
        return OptimizationResult(points[errors.argmin()], np.array(history))

    def _compute_steps(
        self,
        points: Floats,
        errors: Floats,
        modality: float,
        progress: float,
        random: np.random.Generator,
    ) -> Floats:
        best = points[errors.argmin()]
        one, other = points[random.integers(len(points), size=(2, len(points)))]
        switch, first, second = random.random((3, len(points), 1))
        is_global = switch < _GLOBAL_SHARE - _GLOBAL_DECLINE * progress * self.improved
        flight = np.ones_like(points)
        if self.improved:
            numerator, denominator = random.standard_normal((2, *points.shape))
            flight = compute_levy_sigma() * numerator / np.abs(denominator) ** (1 / _LEVY_INDEX)
        if self.published_moves:
            pull, fragrance = first * second, modality * np.abs(errors[:, None]) ** _POWER
            heading = np.where(is_global, pull * best - points, pull * one - other)
            steps: Floats = heading * fragrance * flight
            return steps
        fragrance = ((errors.argsort().argsort()[:, None] + 1) / len(errors)) ** _POWER
        if not self.improved:  # Without noise, the swarm would collapse immediately.
            flight = random.standard_normal(points.shape)
        approach = (best - points) * np.abs(flight).clip(0, 2)
        random_step = first * (one - other) * flight
        return np.asarray(np.where(is_global, approach + random_step / 2, random_step) * fragrance)
