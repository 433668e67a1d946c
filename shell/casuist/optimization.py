"""A small limited-memory BFGS, since importing SciPy's would take longer than the fit."""

from collections.abc import Callable

import numpy as np

from casuist.vocabulary.columns import Floats

_MAX_STEP = 3.0
_MEMORY = 10
"""The number of recent steps from which the curvature is estimated."""


def minimize_lbfgs(
    objective: Callable[[Floats], tuple[float, Floats]],
    start: Floats,
    evaluations: int,
    tolerance: float = 0.02,
) -> Floats:
    """Return the best point found. `objective` returns a negative log-probability and gradient."""
    point = start
    loss, gradient = objective(point)
    history: list[tuple[Floats, Floats]] = []
    step = None
    for _evaluation in range(evaluations - 1):
        if step is None:
            step = -_apply_inverse_hessian(gradient, history)
            step /= max(np.abs(step).max() / (_MAX_STEP if history else 1.0), 1.0)
        expected_decrease = -float(step @ gradient)
        if expected_decrease < tolerance:
            break
        new_loss, new_gradient = objective(point + step)
        if not new_loss <= loss - 1e-4 * expected_decrease:
            step = step * 0.3
            continue
        if step @ (new_gradient - gradient) > 1e-9:
            history = [*history[1 - _MEMORY :], (step, new_gradient - gradient)]
        point, loss, gradient, step = point + step, new_loss, new_gradient, None
    return point


def _apply_inverse_hessian(gradient: Floats, history: list[tuple[Floats, Floats]]) -> Floats:
    """Return `gradient` times the inverse Hessian estimated from `history` (two-loop recursion)."""
    direction, alphas = gradient.copy(), []
    for step, change in reversed(history):
        alphas.append(step @ direction / (step @ change))
        direction -= alphas[-1] * change
    if history:
        step, change = history[-1]
        direction *= step @ change / (change @ change)
    for (step, change), alpha in zip(history, reversed(alphas), strict=True):
        direction += (alpha - change @ direction / (step @ change)) * step
    return direction
