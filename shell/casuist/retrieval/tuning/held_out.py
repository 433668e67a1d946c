"""Retrieval for held-out cases under a candidate similarity.

An `Index` would find the same cases. This float32 scan trades precision for speed on the many small
searches of tuning, and avoids loading the Numba kernel.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from casuist.retrieval.blocks import get_thread_count
from casuist.retrieval.matches import Matches
from casuist.retrieval.tuning.candidates import SimilarityCandidate
from casuist.retrieval.tuning.features import CodedFeature, Distances, Float32Array
from casuist.retrieval.tuning.sample import Sample
from casuist.vocabulary.columns import Floats, IndexArray, Mask

_CHUNK_PAIRS = 200_000
_MAX_THREADS = 4
_DIGITS = 6


@dataclass(frozen=True, eq=False)
class HeldOutResult:
    """A fixed number of nearest cases for each held-out row of the sample, best first."""

    queries: IndexArray
    known: Floats
    cases: IndexArray
    similarity: Floats

    @classmethod
    def concatenate(cls, parts: Sequence["HeldOutResult"]) -> "HeldOutResult":
        return cls(*map(np.concatenate, zip(*(vars(p).values() for p in parts), strict=True)))

    def to_matches(self, k: int, threshold: float) -> Matches:
        """Return the first `k` cases of each query, plus the retrieved ties with the k-th."""
        last = self.similarity[:, min(k, self.cases.shape[1]) - 1, None]
        kept = self.similarity >= np.maximum(last, max(threshold, 10.0**-_DIGITS))
        starts = np.append(0, kept.sum(axis=1).cumsum())
        return Matches(starts, self.cases[kept], self.similarity[kept])


class Scanner:
    def __init__(
        self, sample: Sample, candidate: SimilarityCandidate, size: int, squared: bool
    ) -> None:
        features = candidate.statistics.features
        self._features, self._sample, self._squared = features, sample, squared
        self._cases = np.arange(min(size, self._sample.size))
        self._weights = candidate.weights / (candidate.weights.sum() or 1.0)
        self._tabled: dict[int, tuple[IndexArray, Float32Array]] = {}
        """By feature, every row's code, and for each code the cost of every case."""
        self._others: dict[int, Distances] = {}
        for index in np.flatnonzero(self._weights).tolist():
            feature, shares = features[index], candidate.shares[index]
            table = feature.build_table(candidate.statistics.mixtures[index], shares)
            if table is None:
                self._others[index] = feature.bind_cases(shares, self._cases)
            else:
                assert isinstance(feature, CodedFeature)
                costs = (self._weights[index] * table ** (1 + squared)).astype(np.float32)
                self._tabled[index] = feature.codes, costs.take(feature.codes[self._cases], axis=1)

    def retrieve_nearest(
        self, queries: IndexArray, depth: int, visible: Mask | None = None
    ) -> HeldOutResult:
        """Return the `depth` nearest cases of each query, using only `visible` attributes."""
        known = np.array([feature.column.known[queries] for feature in self._features]).T
        if visible is not None:
            known &= visible
        step = max(_CHUNK_PAIRS // len(self._cases), 1)

        def search_chunk(start: int) -> tuple[IndexArray, Float32Array]:
            sums = self._sum_costs(queries[start : start + step], known[start : start + step])
            return _select_smallest(sums, min(depth, len(self._cases)))

        starts = range(0, len(queries), step)
        with ThreadPoolExecutor(min(get_thread_count(), _MAX_THREADS)) as pool:
            chunks = list((pool.map if len(starts) > 2 else map)(search_chunk, starts))
        cases, sums = map(np.concatenate, zip(*chunks, strict=True))
        total = (known * self._weights).sum(axis=1)
        costs = np.where(total[:, None] > 0, sums / total.clip(1e-12)[:, None], 1).clip(0, 1)
        similarity = (1 - (np.sqrt(costs) if self._squared else costs)).round(_DIGITS)
        return HeldOutResult(queries, total, cases, similarity)

    def _sum_costs(self, queries: IndexArray, known: Mask) -> Float32Array:
        sums = np.zeros((len(queries), len(self._cases)), np.float32)
        for index, (codes, costs) in self._tabled.items():
            sums += costs[np.where(known[:, index], codes[queries], -1)]
        for index, distances in self._others.items():
            local = distances(queries)
            if self._squared:
                local *= local
            local *= (known[:, index, None] * self._weights[index]).astype(np.float32)
            sums += local
        np.putmask(sums, self._sample.get_excluded_pairs(queries, slice(len(self._cases))), 1)
        return sums


def _select_smallest(costs: Float32Array, count: int) -> tuple[IndexArray, Float32Array]:
    """Return each row's `count` smallest costs, sorted; ties go by index on every CPU."""
    # Positive floats sort like their bits, so one integer holds both cost and index.
    keys = costs.view(np.int32).astype(np.int64)
    keys <<= 32
    keys |= np.arange(costs.shape[1])
    keys.partition(count - 1, axis=1)
    keys = np.sort(keys[:, :count], axis=1)
    return (keys & 0xFFFFFFFF).astype(np.intp), (keys >> 32).astype(np.int32).view(np.float32)
