"""Uses any component as a predictor of a decision: a number, or a probability for each class."""

import numpy as np

from casuist.learners.protocol import Arrays, Component, Examples, SparseRows
from casuist.vocabulary.attributes import Kind
from casuist.vocabulary.columns import Floats

_MAX_GROUPS = 100


def fit_predictor(
    component: Component,
    inputs: Floats,
    targets: Floats,
    random: np.random.Generator,
    terms: SparseRows | None = None,
) -> list[Arrays]:
    """Return what `component` learned. `targets` has one column, or an indicator for each class.

    A component that cannot classify is fitted to each class in turn. One that predicts nothing
    groups the examples by its first score, and each group predicts its mean target.
    """
    if component.reads_terms:
        return [component.fit(Examples(inputs, targets, terms=terms), random)]
    if not component.predicts:
        kinds = (Kind.NUMBER,) * inputs.shape[1]
        learned = component.fit(Examples(inputs, np.zeros(len(inputs)), kinds), random)
        scores = _predict_first_score(component, learned, inputs)
        edges = np.unique(np.quantile(scores, np.linspace(0, 1, _MAX_GROUPS), method="nearest"))
        members = np.searchsorted(edges, scores) == np.arange(len(edges) + 1)[:, None]
        means = (members @ targets + targets.mean(axis=0)) / (members.sum(axis=1)[:, None] + 1)
        return [learned, {"edges": edges, "means": means}]
    if component.classifies and targets.shape[1] > 1:
        return [component.fit(Examples(inputs, targets), random)]
    means, deviations = targets.mean(axis=0), np.maximum(targets.std(axis=0), 1e-9)
    columns = ((targets - means) / deviations).T
    fits = [component.fit(Examples(inputs, column), random) for column in columns]
    return [*fits, {"means": means, "deviations": deviations}]


def predict_targets(
    component: Component, learned: list[Arrays], inputs: Floats, terms: SparseRows | None = None
) -> Floats:
    """Return a row of predicted targets for each row of `inputs`."""
    *fits, last = learned
    if component.reads_terms and terms:
        return component.predict_with_terms(last, inputs, terms).reshape(len(inputs), -1)
    if not fits:
        return component.predict(last, inputs)
    if not component.predicts:
        groups = np.searchsorted(last["edges"], _predict_first_score(component, fits[0], inputs))
        return np.asarray(last["means"][groups], np.float64)
    outputs = np.column_stack([component.predict(fit, inputs) for fit in fits])
    outputs = last["means"] + last["deviations"] * outputs
    if len(fits) > 1:
        outputs = outputs.clip(1e-6)
        outputs /= outputs.sum(axis=1, keepdims=True)
    return np.asarray(outputs, np.float64)


def _predict_first_score(component: Component, learned: Arrays, inputs: Floats) -> Floats:
    return np.nan_to_num(component.predict(learned, inputs).reshape(len(inputs), -1)[:, 0])
