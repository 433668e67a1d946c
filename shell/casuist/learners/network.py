"""The default components of learned scores: a small network and a linear model."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from casuist.learners.protocol import Arrays, Component, Examples
from casuist.optimization import minimize_lbfgs
from casuist.vocabulary.columns import Floats

_HUBER_SCALE = 0.2
"""In standard deviations of the target. Larger errors count linearly, so outliers matter less."""
_BIAS_DECAY = 1e-3
_TOLERANCE = 1e-3


class Mlp(Component):
    """A back-propagation network with one tanh layer and direct links, trained by L-BFGS."""

    classifies: ClassVar[bool] = True

    hidden: int = Field(default=32, ge=0, le=500)
    decay: float = Field(default=0.3, gt=0)
    iterations: int = Field(default=150, ge=1, le=100_000)

    def fit(self, examples: Examples, random: np.random.Generator) -> Arrays:
        inputs = np.column_stack([examples.inputs, np.ones(len(examples.inputs))]).astype("f4")
        targets = examples.targets.reshape(len(inputs), -1).astype("f4")
        hidden, (width, output_count) = self.hidden, (inputs.shape[1], targets.shape[1])
        first_size = width * (hidden + output_count)

        def split_weights(weights: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
            second = weights[first_size:].reshape(hidden, output_count)
            return weights[:first_size].reshape(width, -1), second

        decay = np.full(first_size + hidden * output_count, self.decay, "f4")
        split_weights(decay)[0][-1, hidden:] = _BIAS_DECAY

        def compute_loss(weights: NDArray[Any]) -> tuple[float, NDArray[Any]]:
            first, second = split_weights(weights)
            sums = inputs @ first
            activations = np.tanh(sums[:, :hidden])
            loss, errors = compute_errors(activations @ second + sums[:, hidden:], targets)
            sums[:, :hidden] = (errors @ second.T) * (1 - activations * activations)
            sums[:, hidden:] = errors
            gradient = np.append(inputs.T @ sums, activations.T @ errors)
            penalty = decay * weights
            return loss + 0.5 * float(penalty @ weights), gradient + penalty

        start = np.zeros_like(decay)
        first, second = split_weights(start)
        input_norm = np.sqrt(np.square(inputs).sum(axis=1).mean())
        first[:, :hidden] = random.normal(0, 1 / input_norm, (width, hidden))
        second[:] = random.normal(0, 0.3 / np.sqrt(max(hidden, 1)), second.shape)
        first, second = split_weights(
            minimize_lbfgs(compute_loss, start, self.iterations, tolerance=_TOLERANCE)
        )
        return {"first": first, "second": second}

    def predict(self, learned: Arrays, inputs: Floats) -> Floats:
        sums = inputs @ learned["first"][:-1] + learned["first"][-1]
        # NumPy vectorizes tanh only in single precision, in which the network was trained.
        activations = np.tanh(sums[:, : self.hidden].astype(np.float32)).astype(np.float64)
        outputs: Floats = activations @ learned["second"]
        outputs += sums[:, self.hidden :]
        return outputs[:, 0] if outputs.shape[1] == 1 else compute_softmax(outputs)


class Linear(Mlp):
    """Logistic regression for a category, and robust linear regression for a number."""

    hidden: int = Field(default=0, ge=0, le=0)
    iterations: int = Field(default=60, ge=1, le=100_000)


def compute_errors(outputs: NDArray[Any], targets: NDArray[Any]) -> tuple[float, NDArray[Any]]:
    """Return the pseudo-Huber or cross-entropy loss, and its derivative by each output."""
    if targets.shape[1] == 1:
        residuals = outputs - targets
        losses = np.sqrt(residuals * residuals + _HUBER_SCALE**2)
        return float(losses.sum(dtype=np.float64)), residuals / losses
    probabilities = compute_softmax(outputs)
    likelihoods = np.einsum("ij,ij->i", probabilities, targets)
    return -float(np.log(likelihoods + 1e-12).sum(dtype=np.float64)), probabilities - targets


def compute_softmax(outputs: NDArray[Any]) -> NDArray[Any]:
    # NumPy reduces a short last axis slowly, so the classes become the first axis.
    exponentials = np.array(outputs.T, order="C")
    exponentials -= exponentials.max(axis=0)
    np.exp(exponentials, out=exponentials)
    exponentials /= exponentials.sum(axis=0)
    return exponentials.T
