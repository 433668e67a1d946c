"""Training one declared model."""

from collections.abc import Callable
from dataclasses import asdict

import numpy as np

from casuist.diagnostics import create_error
from casuist.i18n import _
from casuist.learners.preparation import encode_inputs
from casuist.learners.protocol import Arrays, Examples
from casuist.learners.regression import run_cross_validation
from casuist.models.declaration import ModelSpec
from casuist.models.storage import TrainedModel
from casuist.models.training_set import TrainingSet
from casuist.models.validation import ValidationMetrics
from casuist.vocabulary.columns import Floats, IndexArray

MIN_CASES = 10
MIN_UNITS = 3


def train_model(
    declaration: ModelSpec,
    training_set: TrainingSet,
    case_groups: IndexArray | None = None,
    progress: Callable[[float], None] | None = None,
) -> TrainedModel | None:
    """Return the trained model, or None for too few cases. `case_groups` share a fold."""
    units = training_set.assign_units(case_groups)
    if len(units) < MIN_CASES or units.max() + 1 < MIN_UNITS:
        return None
    if declaration.component.predicts:
        metrics, arrays, learned = _train_regression(declaration, training_set, units, progress)
    else:
        metrics, arrays, learned = None, *_train_unsupervised(declaration, training_set)
    learned = {name: np.asarray(array) for name, array in learned.items()}
    arrays = {**arrays, **_compute_ranges(declaration, training_set.values)}
    if not all(
        a.dtype.kind in "fiub" and np.isfinite(a).all() for a in (learned | arrays).values()
    ):
        message = _(
            "training {name} produced values that are not finite numbers", name=declaration.name
        )
        raise create_error(message, declaration.place, _("check its cases for extreme values"))
    digests = declaration.digest, training_set.digest
    from_samples, case_ids = training_set.from_samples, training_set.ids
    return TrainedModel(*digests, from_samples, case_ids, metrics, arrays, learned)


def _train_regression(
    declaration: ModelSpec,
    training_set: TrainingSet,
    units: IndexArray,
    progress: Callable[[float], None] | None,
) -> tuple[ValidationMetrics, Arrays, Arrays]:
    table, input_ids = encode_inputs(training_set.values, declaration.inputs)
    seed, targets = declaration.entry.seed, training_set.targets
    folds = training_set.assign_folds(units, seed)
    result = run_cross_validation(
        declaration.component, table, input_ids, targets, folds, seed, progress
    )
    regression = result.regression
    used = np.unique(input_ids[regression.preprocessor.columns])
    errors = np.column_stack([result.estimates - targets, result.shifts[:, used]])
    arrays = {
        **asdict(regression.preprocessor),
        "used": used,
        "target": np.array([regression.mean, regression.spread]),
        "held out": result.estimates,
        "error products": errors.T @ errors / len(errors),
    }
    metrics = ValidationMetrics.from_estimates(targets, result.estimates, result.means, units)
    return metrics, arrays, regression.learned


def _train_unsupervised(declaration: ModelSpec, training_set: TrainingSet) -> tuple[Arrays, Arrays]:
    kinds = tuple(attribute.kind for attribute in declaration.inputs)
    random = np.random.default_rng(declaration.entry.seed)
    learned = declaration.component.fit(
        Examples(training_set.values, training_set.targets, kinds), random
    )
    return {"used": np.flatnonzero(~np.isnan(training_set.values).all(axis=0))}, learned


def _compute_ranges(declaration: ModelSpec, values: Floats) -> Arrays:
    """Return each known input's minimum and maximum, or the category codes that occur."""
    ranges = {}
    for index, attribute in enumerate(declaration.inputs):
        if len(seen := np.unique(values[~np.isnan(values[:, index]), index])):
            ranges[f"seen {index}"] = seen[[0, -1]] if attribute.kind.is_numeric else seen
    return ranges
