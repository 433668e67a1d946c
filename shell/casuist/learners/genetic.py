"""A real-coded genetic algorithm: roulette wheel, arithmetic crossover, non-uniform mutation."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from casuist.vocabulary.columns import Floats, Mask

Objective: TypeAlias = Callable[[Floats], Floats]
"""Maps each row of a population to a non-negative error."""

_MUTATION_DECAY = 3
"""The exponent with which the mutation size decays over the generations."""


@dataclass(frozen=True, eq=False)
class OptimizationResult:
    """The best point, and the minimum error before each iteration and after the last."""

    point: Floats
    errors: Floats


@dataclass(frozen=True)
class GeneticSearch:
    population: int = 100
    generations: int = 200
    crossover: float = 0.3
    mutation: float = 0.1

    def __call__(
        self,
        objective: Objective,
        size: int,
        bounds: tuple[float, float],
        random: np.random.Generator,
    ) -> OptimizationResult:
        genes = random.uniform(*bounds, (self.population, size))
        errors = objective(genes)
        history = [errors.min()]
        for generation in range(self.generations):
            elite = genes[errors.argmin()]
            wheel = np.cumsum(1 / (errors + 1e-12))
            parents = wheel.searchsorted(random.random(self.population) * wheel[-1])
            genes, errors = genes[parents], errors[parents]
            changed = self._apply_crossover(genes, random)
            changed |= self._apply_mutation(genes, bounds, generation / self.generations, random)
            if changed.any():  # An unchanged copy keeps its parent's error.
                errors[changed] = objective(genes[changed])
            worst = errors.argmax()
            genes[worst], errors[worst] = elite, history[-1]
            history.append(errors.min())
        return OptimizationResult(genes[errors.argmin()], np.array(history))

    def _apply_crossover(self, genes: Floats, random: np.random.Generator) -> Mask:
        first = 2 * np.flatnonzero(random.random(len(genes) // 2) < self.crossover)
        shift = random.random((len(first), 1)) * (genes[first + 1] - genes[first])
        genes[first] += shift
        genes[first + 1] -= shift
        changed = np.zeros(len(genes), np.bool_)
        changed[first] = changed[first + 1] = True
        return changed

    def _apply_mutation(
        self,
        genes: Floats,
        bounds: tuple[float, float],
        progress: float,
        random: np.random.Generator,
    ) -> Mask:
        changed = random.random(len(genes)) < self.mutation
        rows = np.flatnonzero(changed)
        position, direction, draw = random.random((3, len(rows)))
        indices = rows, (position * genes.shape[1]).astype(np.intp)
        step = 1 - draw ** ((1 - progress) ** _MUTATION_DECAY)
        genes[indices] += (np.where(direction < 0.5, *bounds) - genes[indices]) * step
        return changed
