"""TransE (Bordes et al., 2013): a relation is a translation from a head towards its tails.

The model is the paper's, with its L1 distance. It is trained with a softmax over many negative
samples instead of a margin over one, which needs far fewer steps.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from casuist.storage.documents import Schema
from casuist.vocabulary.columns import IndexArray

Vectors = NDArray[np.float32]

_BATCH_SIZE = 128
_NEGATIVE_SAMPLES = 128
_MAX_STEPS = 8000


@dataclass(frozen=True, eq=False)
class Embedding:
    entities: Vectors
    relations: Vectors

    def measure_pairs(self, heads: IndexArray, relation: int, tails: IndexArray) -> Vectors:
        """Return the distance matrix of `heads` by `tails`. Smaller is more plausible."""
        points, others = self.entities[heads] + self.relations[relation], self.entities[tails]
        distances = np.zeros((len(heads), len(tails)), np.float32)
        for point, other in zip(points.T, others.T.copy(), strict=True):
            distances += np.abs(point[:, None] - other)
        return distances

    def measure_triples(self, triples: IndexArray) -> Vectors:
        heads, relations, tails = triples.T
        residuals = self.entities[heads] + self.relations[relations] - self.entities[tails]
        return np.asarray(np.abs(residuals).sum(axis=1), np.float32)


class TransE(Schema):
    """The TransE hyperparameters that a domain may set."""

    dimensions: int = Field(default=32, ge=2, le=1024)
    epochs: int = Field(default=40, ge=1)
    rate: float = Field(default=0.03, gt=0, le=1)
    sharpness: float = Field(default=16, gt=0, le=100)
    """The inverse temperature of the softmax over candidates."""
    seed: int = Field(default=0, ge=0)

    def fit(self, triples: IndexArray, entities: int, relations: int) -> Embedding:
        """Train on (head, relation, tail) rows of zero-based indices."""
        random = np.random.default_rng(self.seed)
        nodes, shifts = (_Adam(count, self.dimensions, random) for count in (entities, relations))
        steps = min(self.epochs * max(2 * len(triples) // _BATCH_SIZE, 4), _MAX_STEPS)
        for step in range(1, steps + 1):
            heads, kinds, tails = triples[random.integers(len(triples), size=_BATCH_SIZE)].T
            forwards = random.random(_BATCH_SIZE) < 0.5
            starts, ends = np.where(forwards, heads, tails), np.where(forwards, tails, heads)
            signs = np.where(forwards, 1, -1).astype(np.float32)[:, None]
            candidates = np.union1d(ends, random.integers(entities, size=_NEGATIVE_SAMPLES))
            points = nodes.values[starts] + signs * shifts.values[kinds]
            point_gradients, candidate_gradients = self._compute_gradients(
                points, nodes.values[candidates], np.searchsorted(candidates, ends)
            )
            rate = self.rate * (1 - (step - 1) / steps)
            updated = np.concatenate([starts, candidates])
            nodes.step(updated, np.concatenate([point_gradients, candidate_gradients]), rate)
            nodes.values[updated] = _normalize_rows(nodes.values[updated])
            shifts.step(kinds, signs * point_gradients, rate)
        return Embedding(nodes.values, shifts.values)

    def _compute_gradients(
        self, points: Vectors, candidates: Vectors, targets: IndexArray
    ) -> tuple[Vectors, Vectors]:
        """Return the cross-entropy gradients with respect to `points` and `candidates`."""
        residuals = points[:, None] - candidates
        signs = np.sign(residuals)
        distances = np.einsum("prd,prd->pr", residuals, signs) / self.dimensions**0.5
        weights = np.exp(self.sharpness * (distances.min(axis=1, keepdims=True) - distances))
        errors = -weights / weights.sum(axis=1, keepdims=True)
        errors[np.arange(len(targets)), targets] += 1
        return (errors[:, None] @ signs)[:, 0], -np.einsum("pr,prd->rd", errors, signs)


class _Adam:
    """Embedding vectors with a sparse Adam optimizer, which updates only the given rows."""

    def __init__(self, count: int, dimensions: int, random: np.random.Generator) -> None:
        self.values = _normalize_rows(random.standard_normal((count, dimensions), np.float32))
        self._mean, self._square = np.zeros_like(self.values), np.zeros_like(self.values)
        self._steps = np.zeros((count, 1), np.float32)

    def step(self, rows: IndexArray, gradients: Vectors, rate: float) -> None:
        order = np.argsort(rows, kind="stable")
        rows, firsts = np.unique(rows[order], return_index=True)
        gradients = np.add.reduceat(gradients[order], firsts)
        steps = self._steps[rows] = self._steps[rows] + 1
        mean = self._mean[rows] = 0.9 * self._mean[rows] + 0.1 * gradients
        square = self._square[rows] = 0.99 * self._square[rows] + 0.01 * gradients**2
        scale = np.sqrt(square / (1 - 0.99**steps)) + 1e-8
        self.values[rows] -= rate * mean / (1 - 0.9**steps) / scale


def _normalize_rows(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), np.float32)
