"""ART1 with fast learning, on inputs that have one bit set for each feature.

An input is held as the number of each feature's interval, and -1 where it is unknown. A template
is the AND of such inputs, so it takes the same form, with -1 where its members differ.
"""

import math
import sys
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np

from casuist.vocabulary.attributes import Kind
from casuist.vocabulary.columns import Floats, IndexArray

NONE = -1
_CHOICE_BIAS = 0.5
_MIN_WARM_SIZE, _MIN_COLD_SIZE = 10_000, 500_000
"""Input sizes from which the Numba kernel is faster: if Numba is loaded, and if not."""


def compute_bin_edges(values: Floats, kind: Kind, intervals: int) -> Floats:
    """Return bin edges: equal sectors for angles, the first centered on 0; else quantiles."""
    if kind is Kind.ANGLE:
        return (np.arange(intervals) + 0.5) * (360 / intervals)
    known = values[~np.isnan(values)]
    if not kind.is_numeric or not len(known):
        return np.arange(known.max(initial=0) + 1) + 0.5
    return np.unique(np.quantile(known, np.arange(1, intervals) / intervals, method="higher"))


def bin_values(values: Floats, cuts: Floats, *, wraps: bool = False) -> IndexArray:
    """Return each value's interval index.

    A value on an edge is in the interval above.

    >>> angles = np.array([350, 5, 45, np.nan])
    >>> bin_values(angles, np.array([45, 180, 315]), wraps=True).tolist()
    [0, 0, 1, -1]
    """
    codes = cuts.searchsorted(values % 360 if wraps else values, side="right")
    return np.where(np.isnan(values), NONE, codes % len(cuts) if wraps else codes)


class Network:
    """An ART1 network. Sets of clusters are integer bit masks, so one operation tests all."""

    def __init__(self, vigilance: float, templates: Sequence[Sequence[int]] = ()) -> None:
        self.vigilance = vigilance
        self.templates: list[list[int]] = []
        self._clusters_by_bit: dict[int, dict[int, int]] = defaultdict(dict)
        """By feature and interval, the clusters whose template has that bit."""
        self._clusters_by_size: dict[int, int] = defaultdict(int)
        for template in templates:
            self._add_cluster(template)

    def learn_rows(self, codes: IndexArray) -> IndexArray:
        labels = []
        for row in codes.tolist():
            if (known := len(row) - row.count(NONE)) == 0:
                cluster = NONE
            elif (
                cluster := self._find_winner(row, known, _get_min_overlap(self.vigilance, known))[0]
            ) == NONE:
                cluster = self._add_cluster(row)
            else:
                self._update_template(cluster, row)
            labels.append(cluster)
        return np.array(labels, np.intp)

    def classify_rows(self, codes: IndexArray) -> tuple[IndexArray, Floats]:
        """Return each row's cluster or -1, and its largest overlap fraction with a template."""
        rows, inverse = np.unique(codes, axis=0, return_inverse=True)
        clusters, familiarity = np.full(len(rows), NONE), np.full(len(rows), np.nan)
        for index, row in enumerate(rows.tolist()):
            if known := len(row) - row.count(NONE):
                clusters[index], overlap = self._find_winner(row, known, 0)
                familiarity[index] = overlap / known
        return clusters[inverse], familiarity[inverse]

    def _find_winner(self, row: list[int], known: int, min_overlap: int) -> tuple[int, int]:
        """Return the cluster that accepts `row`, and the best overlap if >= `min_overlap`."""
        # candidates[m] holds the clusters that miss at most m of the row's bits seen so far.
        candidates = [(1 << len(self.templates)) - 1] * (known - min_overlap + 1)
        steps, by_bit = range(len(candidates) - 1, 0, -1), self._clusters_by_bit
        for feature, code in enumerate(row):
            if code != NONE:
                matching = by_bit[feature].get(code, 0)
                for misses in steps:
                    candidates[misses] = candidates[misses] & matching | candidates[misses - 1]
                candidates[0] &= matching
        if not candidates[-1]:
            return NONE, 0
        best = known - candidates.count(0)
        for tied in _rank_by_choice(len(row), _get_min_overlap(self.vigilance, known), best):
            winners = 0
            for overlap, size in tied:
                winners |= candidates[known - overlap] & self._clusters_by_size[size]
            if winners:
                return (winners & -winners).bit_length() - 1, best  # The lowest bit is the oldest.
        return NONE, best

    def _add_cluster(self, row: Sequence[int]) -> int:
        bit = 1 << len(self.templates)
        self.templates.append(list(row))
        for feature, code in enumerate(row):
            self._clusters_by_bit[feature][code] = self._clusters_by_bit[feature].get(code, 0) | bit
        self._clusters_by_size[len(row) - row.count(NONE)] |= bit
        return len(self.templates) - 1

    def _update_template(self, cluster: int, row: list[int]) -> None:
        template, bit = self.templates[cluster], 1 << cluster
        for feature, code in enumerate(template):
            if code != NONE and code != row[feature]:
                size = len(template) - template.count(NONE)
                self._clusters_by_size[size] ^= bit
                self._clusters_by_size[size - 1] |= bit
                self._clusters_by_bit[feature][code] ^= bit
                template[feature] = NONE


@cache
def _rank_by_choice(
    features: int, min_overlap: int, max_overlap: int
) -> list[list[tuple[int, int]]]:
    """Return (overlap, template size) pairs, grouped by descending choice function value."""
    pairs = defaultdict(list)
    for overlap in range(min_overlap, max_overlap + 1):
        for size in range(overlap, features + 1):
            pairs[overlap / (_CHOICE_BIAS + size)].append((overlap, size))
    return [pairs[choice] for choice in sorted(pairs, reverse=True)]


def learn_templates(
    codes: IndexArray, vigilance: float, *, compiled: bool | None = None
) -> tuple[IndexArray, IndexArray]:
    """Return cluster labels and templates after one pass; `compiled` affects only speed."""
    if compiled is None:
        compiled = codes.size >= (_MIN_WARM_SIZE if "numba" in sys.modules else _MIN_COLD_SIZE)
    if compiled and codes.max(initial=0) <= np.iinfo(np.int16).max:
        from casuist.learners.art_kernel import train_templates

        min_overlaps = np.array(
            [_get_min_overlap(vigilance, known) for known in range(codes.shape[1] + 1)]
        )
        labels, templates = train_templates(
            np.ascontiguousarray(codes, np.int16), min_overlaps, _CHOICE_BIAS
        )
        return labels, templates.astype(np.intp)
    network = Network(vigilance)
    labels = network.learn_rows(codes)
    shape = len(network.templates), codes.shape[1]
    return labels, np.array(network.templates, np.intp).reshape(shape)


def train_network(
    codes: IndexArray, cluster_size: float, vigilance: float | None = None
) -> Network:
    """Return a trained network. If `vigilance` is None, it is tuned to the mean `cluster_size`.

    Only the number of features that must match matters, and cluster size decreases with it, so that
    number is found by binary search.
    """
    if vigilance is not None:
        return Network(vigilance, learn_templates(codes, vigilance)[1].tolist())
    features, attempts = max(codes.shape[1], 1), []
    low, high = 1, features
    while low <= high:
        middle = (low + high) // 2
        templates = learn_templates(codes, middle / features)[1]
        excess = math.log(max(len(codes), 1) / max(len(templates), 1) / cluster_size)
        attempts.append((abs(excess), middle / features, templates))
        low, high = (middle + 1, high) if excess > 0 else (low, middle - 1)
    _miss, vigilance, templates = min(attempts)
    return Network(vigilance, templates.tolist())


def _get_min_overlap(vigilance: float, known: int) -> int:
    return max(math.ceil(vigilance * known - 1e-9), 1)
