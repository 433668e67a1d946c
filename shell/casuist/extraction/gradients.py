"""Compiled training kernels: the gradient of the CRF loss, and AdaGrad over sparse features."""

import numpy as np
from numpy.typing import NDArray

from casuist.extraction.ngrams import Floats, Integers
from casuist.jit.dispatcher import jit_compile

_NEGLIGIBLE = np.float32(1e-3)
_FLOOR = np.float32(1e-12)
"""Keeps every path probability positive, and prevents underflow in products."""

_compiled = jit_compile(fastmath=True, error_model="numpy")


@_compiled
def get_crf_gradient(
    scores: Floats,
    target: Integers,
    steps: Floats,
    outside: int,
    margin: float,
    step_gradient: Floats,
) -> None:
    """Replace a sentence's `scores` with their gradient, and accumulate `step_gradient`.

    `steps` is exp(transitions), with 0 where forbidden. The `target` tags are penalized by `margin`
    (softmax-margin training); O by only half, since a missed entity is the more frequent error.
    """
    length, count = scores.shape
    # Forward pass: each tag's probability given the prefix, `before` and `after` its emission.
    before = np.zeros((length + 1, count), np.float32)
    after = np.zeros((length + 1, count), np.float32)
    after[0, outside] = 1
    for position in range(length + 1):
        for tag in range(count):
            probability = after[position, tag]
            for following in range(count):
                before[position, following] += probability * steps[tag, following]
        if position < length:
            gold = target[position]
            scores[position, gold] -= margin / 2 if gold == outside else margin
            _apply_emissions(before[position], scores[position], after[position + 1])
    # Backward pass: distribute each tag's marginal probability over its predecessors.
    marginals = np.zeros((length + 2, count), np.float32)
    marginals[length + 1, outside] = 1
    for position in range(length, -1, -1):
        for following in range(count):
            if marginals[position + 1, following] > _NEGLIGIBLE / 10:
                scale = marginals[position + 1, following] / before[position, following]
                for tag in range(count):
                    pair = scale * steps[tag, following] * after[position, tag]
                    marginals[position, tag] += pair
                    step_gradient[tag, following] += pair
    previous = outside
    for position in range(length):
        for tag in range(count):
            scores[position, tag] = marginals[position + 1, tag]
        scores[position, target[position]] -= 1
        step_gradient[previous, target[position]] -= 1
        previous = target[position]
    step_gradient[previous, outside] -= 1


@_compiled
def _apply_emissions(prior: Floats, scores: Floats, posterior: Floats) -> None:
    highest, total = scores[0], np.float32(0)
    for score in scores:
        highest = max(highest, score)
    for tag in range(len(scores)):
        posterior[tag] = prior[tag] * np.exp(max(scores[tag] - highest, np.float32(-25)))
        total += posterior[tag]
    for tag in range(len(scores)):
        posterior[tag] = posterior[tag] / total + _FLOOR


@_compiled
def add_scores(rows: NDArray[np.int32], scales: Floats, weights: Floats, scores: Floats) -> None:
    """Add each position's feature `weights`, multiplied by `scales`, to its `scores`."""
    for position in range(len(rows)):
        for feature in range(rows.shape[1]):
            scale, row = scales[position, feature], rows[position, feature]
            if scale:
                for tag in range(scores.shape[1]):
                    scores[position, tag] += scale * weights[row, tag]


@_compiled
def apply_adagrad(
    rows: NDArray[np.int32],
    scales: Floats,
    gradient: Floats,
    weights: Floats,
    squares: Floats,
    rate: float,
) -> None:
    """Apply one AdaGrad step to the features with a nonzero scale, skipping tiny gradients."""
    for position in range(len(rows)):
        for tag in range(gradient.shape[1]):
            derivative = gradient[position, tag]
            if abs(derivative) > 10 * _NEGLIGIBLE:
                for feature in range(rows.shape[1]):
                    if scales[position, feature]:
                        row = rows[position, feature]
                        squares[row, tag] += derivative * derivative
                        weights[row, tag] -= rate * derivative / np.sqrt(squares[row, tag])
