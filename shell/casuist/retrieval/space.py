"""The cases as points on weighted axes, and the linear scan that is the reference search."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from casuist.retrieval.axes import Axis, NumberAxis, ValueAxis, create_axis, create_sub_library_axis
from casuist.retrieval.matches import Matches
from casuist.retrieval.similarity import Similarity
from casuist.vocabulary.columns import Facts, Floats, IndexArray

GRID = 1_000_000_000
"""Similarity is quantized to 1 / this, so that float error cannot break an exact tie."""
SUB_LIBRARY_WEIGHT = 4.0
"""Exceeds the total criteria weight, so that a case in another sub-library has similarity 0."""

_SCAN_PAIRS = 50_000
# Just under 0.5: distances such as 1/1024 hit 0.5 exactly, so float error would decide rounding.
_ROUNDING_OFFSET = 0.4990173


def quantize_distance(cost: Any, known: Any, squared: bool) -> Any:
    """Return the distance in units of 1 / `GRID`, from the weighted sum and the known weight."""
    mean = cost / known
    return np.floor((np.sqrt(mean) if squared else mean) * GRID + _ROUNDING_OFFSET)


@dataclass(frozen=True)
class SearchRequest:
    queries: Facts
    k: int
    max_distance: int
    """The maximum distance of a match, in units of 1 / `GRID`."""
    known: Floats
    """Each query's known fraction of the weight; 0 for a query that must match nothing."""
    groups: tuple[IndexArray, IndexArray] | None
    """The group numbers of the queries and of the cases."""

    def take_rows(self, rows: slice) -> "SearchRequest":
        groups = self.groups and (self.groups[0][rows], self.groups[1])
        return SearchRequest(
            self.queries.take(rows), self.k, self.max_distance, self.known[rows], groups
        )


class SearchSpace:
    """Sums always run over `values` and then `numbers`, so that results are bit-identical."""

    def __init__(self, similarity: Similarity, cases: Facts) -> None:
        self.size = cases.size
        self.squared = similarity.aggregation == "euclidean"
        total = sum(criterion.weight for criterion in similarity.criteria) or 1.0
        self.criteria: list[tuple[Axis, float]] = [
            (create_axis(criterion, cases.column(criterion.attribute)), criterion.weight / total)
            for criterion in similarity.criteria
        ]
        weighted = [(axis, weight) for axis, weight in self.criteria if weight]
        weighted += [
            (create_sub_library_axis(attribute, cases.column(attribute)), SUB_LIBRARY_WEIGHT)
            for attribute in similarity.sub_library
        ]
        self.values = [(axis, weight) for axis, weight in weighted if isinstance(axis, ValueAxis)]
        self.numbers = [(axis, weight) for axis, weight in weighted if isinstance(axis, NumberAxis)]
        self.axes: list[tuple[Axis, float]] = [*self.values, *self.numbers]

    def compute_cost(self, distances: Any, weight: float) -> Any:
        return weight * (distances * distances if self.squared else distances)

    def scan_cases(self, request: SearchRequest, max_matches: int) -> Matches:
        """Compare the queries with every case, stopping once `max_matches` is reached."""
        columns = [request.queries.column(axis.attribute) for axis, _weight in self.axes]
        encoded: list[Any] = [
            axis.encode_queries(c) for (axis, _), c in zip(self.axes, columns, strict=True)
        ]
        step = max(_SCAN_PAIRS // self.size, 1)
        parts = []
        for start in range(0, request.queries.size, step):
            rows = np.arange(start, min(start + step, request.queries.size))
            costs = np.zeros((len(rows), self.size))
            for (axis, weight), column, query in zip(self.axes, columns, encoded, strict=True):
                known = column.known[rows]
                if known.any():
                    local = axis.compute_distances(query, rows[known, None], slice(None))
                    costs[slice(None) if known.all() else known] += self.compute_cost(local, weight)
            parts.append(self._select_nearest(request, rows, costs))
            max_matches -= len(parts[-1].cases)
            if max_matches <= 0:
                break
        return Matches.concatenate(parts)

    def _select_nearest(self, request: SearchRequest, rows: IndexArray, costs: Floats) -> Matches:
        known = request.known[rows, None]
        distances = quantize_distance(costs, np.where(known > 0, known, 1), self.squared)
        distances[known[:, 0] == 0] = GRID
        if request.groups:
            distances[request.groups[0][rows, None] == request.groups[1]] = GRID
        kth_distance = np.partition(distances, request.k - 1, axis=1)[:, request.k - 1, None]
        query_rows, cases = np.nonzero(distances <= np.minimum(kth_distance, request.max_distance))
        match_distances = distances[query_rows, cases]
        order = np.lexsort((match_distances, query_rows))
        starts = query_rows.searchsorted(np.arange(len(rows) + 1))
        return Matches(starts, cases[order], (GRID - match_distances[order]) / GRID)
