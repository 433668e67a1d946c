"""A network with one sigmoid layer and a linear output, trained by Levenberg-Marquardt.

Its weights are one vector: input to hidden (unit by unit), hidden to output, the hidden biases
and the output bias.
"""

from dataclasses import dataclass

import numpy as np

from casuist.vocabulary.columns import Floats

_INITIAL_DAMPING, _MAX_DAMPING, _MIN_DAMPING = 1e-3, 1e10, 1e-12
_MIN_GRADIENT = 1e-7
_ROUNDS, _EPOCHS_PER_ROUND = 8, 4
_DECAY_LIMITS = (1e-4, 1e4)


@dataclass(frozen=True)
class Perceptron:
    inputs: int
    hidden: int

    @property
    def size(self) -> int:
        """The number of weights.

        >>> Perceptron(9, 20).size
        221
        """
        return (self.inputs + 2) * self.hidden + 1

    def compute_outputs(self, weights: Floats, rows: Floats) -> Floats:
        _first, second, _biases, bias = self._split_weights(weights)
        result: Floats = (second[:, None, :] @ self._compute_hidden(weights, rows))[:, 0] + bias
        return result

    def compute_jacobian(self, weights: Floats, rows: Floats) -> Floats:
        active = self._compute_hidden(weights[None], rows)[0].T
        slopes = self._split_weights(weights[None])[1] * active * (1 - active)
        first = (slopes[:, :, None] * rows[:, None, :]).reshape(len(rows), -1)
        return np.hstack([first, active, slopes, np.ones((len(rows), 1))])

    def minimize_loss(
        self,
        weights: Floats,
        rows: Floats,
        targets: Floats,
        decay: Floats,
        epochs: int,
        goal: float = 0.0,
    ) -> tuple[Floats, int]:
        """Minimize squared error plus `decay` times squared weights; return weights and epochs."""

        def compute_loss(trial: Floats) -> tuple[float, Floats]:
            errors = self.compute_outputs(trial[None], rows)[0] - targets
            return float(errors @ errors + decay @ trial**2), errors

        damping, (best_loss, errors) = _INITIAL_DAMPING, compute_loss(weights)
        for epoch in range(epochs):
            jacobian = self.compute_jacobian(weights, rows)
            gradient = jacobian.T @ errors + decay * weights
            if np.mean(errors**2) <= goal or np.linalg.norm(gradient) < _MIN_GRADIENT:
                return weights, epoch
            curvature = jacobian.T @ jacobian
            while True:
                trial = weights - np.linalg.solve(curvature + np.diag(decay + damping), gradient)
                if (result := compute_loss(trial))[0] < best_loss:
                    break
                if (damping := damping * 10) > _MAX_DAMPING:
                    return weights, epoch
            weights, (best_loss, errors) = trial, result
            damping = max(damping / 10, _MIN_DAMPING)
        return weights, epochs

    def train_regularized(self, weights: Floats, rows: Floats, targets: Floats) -> Floats:
        """Train with each input's weight decay set by Bayesian evidence (MacKay 1992).

        The weights of irrelevant inputs thus shrink to zero.
        """
        layers = np.repeat(self.inputs + np.arange(3), [self.hidden, self.hidden, 1])
        groups = np.concatenate([np.tile(np.arange(self.inputs), self.hidden), layers])
        decay = np.where(groups < self.inputs, 0.3, 0.1)
        for _round in range(_ROUNDS):
            weights = self.minimize_loss(weights, rows, targets, decay, _EPOCHS_PER_ROUND)[0]
            jacobian = self.compute_jacobian(weights, rows)
            variances = np.linalg.inv(jacobian.T @ jacobian + np.diag(decay)).diagonal()
            determined = np.bincount(groups, 1 - decay * variances)
            errors = self.compute_outputs(weights[None], rows)[0] - targets
            noise = errors @ errors / max(len(rows) - determined.sum(), 1)
            # A weak prior lets a group whose weights have shrunk recover.
            new_decay = noise * (determined + 0.1) / (np.bincount(groups, weights**2) + 0.01)
            decay = np.where(groups <= self.inputs, new_decay.clip(*_DECAY_LIMITS)[groups], decay)
        return self.minimize_loss(weights, rows, targets, decay, 2 * _EPOCHS_PER_ROUND)[0]

    def _split_weights(self, weights: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        end, hidden = self.inputs * self.hidden, self.hidden
        first = weights[:, :end].reshape(len(weights), hidden, self.inputs)
        return first, weights[:, end : end + hidden], weights[:, end + hidden : -1], weights[:, -1:]

    def _compute_hidden(self, weights: Floats, rows: Floats) -> Floats:
        first, _second, biases, _bias = self._split_weights(weights)
        sums = first.reshape(-1, self.inputs) @ rows.T
        sums += biases.reshape(-1, 1)
        # In place, since for a whole population this is most of the work.
        np.negative(sums, out=sums)
        with np.errstate(over="ignore"):
            np.exp(sums, out=sums)
        sums += 1
        return np.reciprocal(sums, out=sums).reshape(len(weights), self.hidden, len(rows))
