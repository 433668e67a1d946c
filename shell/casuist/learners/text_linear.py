"""The component of learned scores that reads free text."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from casuist.learners.network import compute_errors, compute_softmax
from casuist.learners.protocol import Arrays, Component, Examples, SparseRows
from casuist.vocabulary.columns import Floats, IndexArray, expand_ranges

_MIN_BATCH_ROWS, _MAX_BATCH_ROWS = 8, 128
_MIN_BATCH_COUNT = 64
_CLASS_LEARNING_RATE, _NUMBER_LEARNING_RATE = 0.5, 0.1
_INITIAL_ACCUMULATOR = 0.01
_DENSE_SCALE = 0.15
"""Brings z-scores and indicators to the size of a typical term weight."""
_QUANTIZATION_LEVELS = 31
"""Weights are rounded to this many levels on each side of 0, so that they compress well."""


class TextLinear(Component):
    """A linear model over TF-IDF terms and the other inputs, trained by mini-batch AdaGrad."""

    classifies: ClassVar[bool] = True
    reads_terms: ClassVar[bool] = True

    epochs: int = Field(default=8, ge=1, le=1000)

    def fit(self, examples: Examples, random: np.random.Generator) -> Arrays:
        row_count = len(examples.inputs)
        targets = examples.targets.reshape(row_count, -1).astype("f4")
        terms = examples.terms or SparseRows.create_empty(row_count)
        rate = _CLASS_LEARNING_RATE if targets.shape[1] > 1 else _NUMBER_LEARNING_RATE
        weights = np.zeros((examples.inputs.shape[1] + 1 + terms.width, targets.shape[1]), "f4")
        accumulators = np.full_like(weights, _INITIAL_ACCUMULATOR)
        size = min(max(row_count // _MIN_BATCH_COUNT, _MIN_BATCH_ROWS), _MAX_BATCH_ROWS)
        for _epoch in range(self.epochs):
            for rows in np.array_split(random.permutation(row_count), -(-row_count // size)):
                columns, batch = _densify_batch(examples.inputs, terms, rows)
                current = weights[columns]
                gradient = batch.T @ compute_errors(batch @ current, targets[rows])[1]
                accumulators[columns] = squares = accumulators[columns] + gradient * gradient
                weights[columns] = current - rate * gradient / np.sqrt(squares)
        step = float(np.abs(weights).max()) / _QUANTIZATION_LEVELS or 1.0
        return {"weights": np.rint(weights / step).astype("i1"), "step": np.array([step])}

    def predict(self, learned: Arrays, inputs: Floats) -> Floats:
        return self.predict_with_terms(learned, inputs, SparseRows.create_empty(len(inputs)))

    def predict_with_terms(self, learned: Arrays, inputs: Floats, terms: SparseRows) -> Floats:
        outputs = np.zeros((len(inputs), learned["weights"].shape[1]))
        for start in range(0, len(inputs), _MAX_BATCH_ROWS):
            rows = np.arange(start, min(start + _MAX_BATCH_ROWS, len(inputs)))
            columns, batch = _densify_batch(inputs, terms, rows)
            outputs[rows] = batch @ (learned["weights"][columns] * learned["step"])
        return outputs[:, 0] if outputs.shape[1] == 1 else compute_softmax(outputs)


def _densify_batch(
    inputs: Floats, terms: SparseRows, rows: IndexArray
) -> tuple[IndexArray, NDArray[Any]]:
    """Return the columns in use in `rows`, and their values: inputs, a constant, and terms."""
    batch_rows, entries = expand_ranges(terms.starts, rows)
    used_terms, positions = np.unique(terms.columns[entries], return_inverse=True)
    offset = inputs.shape[1] + 1
    batch = np.zeros((len(rows), offset + len(used_terms)), "f4")
    batch[:, : offset - 1] = _DENSE_SCALE * inputs[rows]
    batch[:, offset - 1] = _DENSE_SCALE
    batch[batch_rows, offset + positions] = terms.values[entries]
    return np.append(np.arange(offset), offset + used_terms), batch
