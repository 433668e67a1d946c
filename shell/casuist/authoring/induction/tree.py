"""A CART decision tree on binned features, pruned to a size that cross-validation selects."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from casuist.authoring.induction.features import Feature
from casuist.vocabulary.columns import Floats, IndexArray, Mask

FOLD_COUNT = 5
_MIN_LEAF_SIZE = 2
_GROWTH_FACTOR = 3
"""The tree is grown to this multiple of the maximum leaf count before it is pruned."""
_ROUNDING_TOLERANCE = 2.0
"""The loss of gain, in residual variances of one case, that a rounder threshold may cost."""
_MAX_ORDERINGS = 4
"""The number of classes by whose share the values of a category are ordered to find a split."""


@dataclass(frozen=True, eq=False)
class Targets:
    """Class codes or, if `class_count` is 0, numbers."""

    values: IndexArray | Floats
    class_count: int

    def compute_histogram(self, bins: IndexArray, rows: IndexArray, size: int) -> Floats:
        """Return a row for each bin: the case count, then the class counts or the sum."""
        if not (width := self.class_count):
            sums = np.bincount(bins, self.values[rows], size)[:, np.newaxis]
            return np.column_stack([np.bincount(bins, minlength=size), sums])
        keys = bins * width + self.values[rows].astype(np.intp, copy=False)
        counts = np.bincount(keys, minlength=size * width).reshape(size, width)
        return np.column_stack([counts.sum(axis=1), counts]).astype(np.float64)

    def predict_value(self, rows: IndexArray) -> float:
        values = self.values[rows]
        if self.class_count:
            return float(np.bincount(values.astype(np.intp, copy=False)).argmax())
        return float(values.mean())

    def compute_losses(self, rows: IndexArray, prediction: float) -> Floats:
        errors = (self.values[rows] - prediction).astype(np.float64)
        return (errors != 0).astype(np.float64) if self.class_count else errors**2


@dataclass(frozen=True, eq=False)
class Split:
    feature: Feature
    sides: tuple[Mask, Mask]
    """The bins of each child. Neither has the unknown bin if no case of the node is unknown."""
    gain: float


@dataclass(eq=False)
class Node:
    rows: IndexArray
    prediction: float
    path: dict[Feature, Mask]
    """The bins that reach this node, for each feature that its ancestors test."""
    children: list["Node"] = field(default_factory=list)

    def select_rows(self, rows: IndexArray) -> IndexArray:
        for feature, selected in self.path.items():
            rows = rows[selected[feature.bins[rows]]]
        return rows


def induce_leaves(
    features: Sequence[Feature], targets: Targets, folds: IndexArray, max_leaves: int
) -> list[Node]:
    """Return the leaves of the smallest tree within one standard error of the best one."""
    rows = np.arange(len(folds))
    losses = np.zeros((max_leaves, len(rows)))
    for fold in np.unique(folds):
        training, validation = rows[folds != fold], rows[folds == fold]
        root = _grow_tree(features, targets, training, max_leaves)
        losses[:, validation] = targets.compute_losses(validation, root.prediction)
        subtrees = _prune_tree(root, targets, max_leaves)
        for index in range(max_leaves):
            for leaf in subtrees[min(index, len(subtrees) - 1)][1]:
                reached = leaf.select_rows(validation)
                losses[index, reached] = targets.compute_losses(reached, leaf.prediction)
    means = losses.mean(axis=1)
    # The errors of two sizes are paired, so the standard error is that of their difference.
    standard_errors = (losses - losses[means.argmin()]).std(axis=1) / np.sqrt(len(rows))
    index = int(np.argmax(means <= means.min() + standard_errors))
    subtrees = _prune_tree(_grow_tree(features, targets, rows, max_leaves), targets, index + 1)
    return subtrees[-1][1]


def _grow_tree(
    features: Sequence[Feature], targets: Targets, rows: IndexArray, max_leaves: int
) -> Node:
    """Split the node with the largest gain first."""
    queue: list[tuple[float, int, Node, Split]] = []
    sequence = count()

    def add_node(node_rows: IndexArray, path: dict[Feature, Mask]) -> Node:
        node = Node(node_rows, targets.predict_value(node_rows), path)
        if targets.compute_losses(node_rows, node.prediction).any():
            splits = (_find_split(feature, targets, node_rows) for feature in features)
            if split := max(filter(None, splits), key=lambda s: s.gain, default=None):
                heapq.heappush(queue, (-split.gain, next(sequence), node, split))
        return node

    root = add_node(rows, {})
    for _split_index in range(max_leaves * _GROWTH_FACTOR):
        if not queue:
            break
        *_key, node, split = heapq.heappop(queue)
        feature = split.feature
        for side in split.sides:
            path = node.path | {feature: side & node.path.get(feature, True)}
            node.children.append(add_node(node.rows[side[feature.bins[node.rows]]], path))
    return root


def _prune_tree(node: Node, targets: Targets, max_leaves: int) -> list[tuple[float, list[Node]]]:
    """Return the training loss and leaves of the best subtree with at most 1, 2, ... leaves."""
    best = [(float(targets.compute_losses(node.rows, node.prediction).sum()), [node])]
    if not node.children:
        return best
    left, right = (_prune_tree(child, targets, max_leaves) for child in node.children)
    for size in range(2, min(len(left) + len(right), max_leaves) + 1):
        pairs = (
            (left[index], right[size - 2 - index])
            for index in range(max(size - 1 - len(right), 0), min(size - 1, len(left)))
        )
        options = [best[-1], *((a[0] + b[0], a[1] + b[1]) for a, b in pairs)]
        best.append(min(options, key=lambda option: (option[0], len(option[1]))))
    return best


def _find_split(feature: Feature, targets: Targets, rows: IndexArray) -> Split | None:
    histogram = targets.compute_histogram(feature.bins[rows], rows, feature.bin_count + 1)
    total, unknown = histogram.sum(axis=0), histogram[-1]
    squares = float((targets.values[rows] ** 2).sum()) if not targets.class_count else len(rows)
    best: Split | None = None
    for order in _iter_orders(feature, histogram[:-1]):
        # The last cut, after all bins, separates the known values from the unknown ones.
        prefixes = histogram[order].cumsum(axis=0)
        left = np.stack([prefixes, prefixes + unknown] if unknown[0] else [prefixes])
        scores = _compute_scores(left) + _compute_scores(total - left)
        if not scores.size or not np.isfinite(top_score := scores.max()):
            continue
        gain = float(top_score - _compute_scores(total))
        if gain <= (best.gain if best else squares * 1e-12):
            continue
        if feature.roundness is not None:
            tolerance = _ROUNDING_TOLERANCE * max(squares - top_score, 0) / len(rows)
            is_close = scores >= top_score - min(tolerance, gain / 10)
            roundness = np.where(is_close, np.append(feature.roundness, np.inf), -1)
            scores = np.where(roundness == roundness.max(), scores, -np.inf)
        # Equal scores come from cuts in one gap between the cases, of which the middle is safest.
        ties = np.argwhere(scores == scores.max())
        has_unknown, cut = ties[(len(ties) - 1) // 2]
        first = np.zeros(feature.bin_count + 1, np.bool_)
        first[order[: cut + 1]] = True
        second = ~first
        first[-1], second[-1] = has_unknown, bool(unknown[0]) and not has_unknown
        best = Split(feature, (first, second), gain)
    return best


def _compute_scores(sums: Floats) -> Floats:
    """Return the part of the squared error, or Gini impurity, that a leaf's mean explains."""
    sizes = sums[..., 0]
    scores = (sums[..., 1:] ** 2).sum(axis=-1) / np.maximum(sizes, 1)
    return np.where(sizes >= _MIN_LEAF_SIZE, scores, -np.inf)


def _iter_orders(feature: Feature, histogram: Floats) -> Iterator[IndexArray]:
    """Yield the orders of bins whose prefixes are the candidate splits."""
    if feature.roundness is not None:
        yield np.arange(feature.bin_count)
        return
    sizes, sums = histogram[:, 0], histogram[:, 1:]
    present = np.flatnonzero(sizes)
    for column in np.argsort(-sums.sum(axis=0), kind="stable")[:_MAX_ORDERINGS]:
        means = sums[present, column] / sizes[present]
        yield np.append(present[np.argsort(-means, kind="stable")], np.flatnonzero(sizes == 0))
