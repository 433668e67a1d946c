"""Scoring of a domain's models against mean and ridge baselines, on the same held-out cases."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from casuist.evaluation.folds import EvaluationFold
from casuist.evaluation.results import Coverage, Estimates, ModelResult, RegressionMetrics
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.models.declaration import HIGH, LOW, VALUE, ModelSpec
from casuist.models.model import Model
from casuist.models.training_set import TrainingSet
from casuist.models.validation import COVERAGE, ValidationMetrics
from casuist.rules.interpreter.context import EvaluationContext
from casuist.vocabulary.columns import Floats, IndexArray


class EstimateCollector:
    def __init__(self, knowledge: KnowledgeBase, units: IndexArray) -> None:
        self._units, self._base_context = units, knowledge.model_pipeline.create_context(())
        self._declarations = [item for item in knowledge.declared_models if item.target]
        self._parts: dict[str, list[Floats]] = defaultdict(list)

    def add_fold(self, fold: EvaluationFold) -> None:
        knowledge, trained = fold.knowledge, fold.training_knowledge
        context = EvaluationContext(knowledge.vocabulary, knowledge.rule_set, fold.queries)
        for index, model in enumerate(trained.models):
            declaration = model.declaration
            if declaration.target is None or model.trained is None:
                continue
            training_set = trained.model_pipeline.create_training_set(
                declaration, trained.models[:index]
            )
            values = declaration.extract_inputs(
                context.get_facts([item.name for item in declaration.inputs])
            )
            scores = model.compute_scores(values)
            mean = np.full(len(values), training_set.targets.mean())
            ridge = _train_ridge(declaration, training_set).compute_scores(values)[VALUE]
            columns = [
                self._base_context.get_column(declaration.target.name).data[fold.rows],
                *(scores[score] for score in (VALUE, LOW, HIGH)),
                np.where(np.isnan(ridge), mean, ridge),
                mean,
                self._units[fold.rows],
            ]
            self._parts[declaration.name].append(np.column_stack(columns))

    def compute_results(self) -> dict[str, tuple[ModelResult, Estimates] | None]:
        """Return the results by model name; None for a model with too few cases."""
        return {item.name: self._score_model(item) for item in self._declarations}

    def _score_model(self, declaration: ModelSpec) -> tuple[ModelResult, Estimates] | None:
        table = np.vstack([np.empty((0, 7)), *self._parts[declaration.name]])
        if declaration.target is None or not len(table := table[~np.isnan(table[:, :2]).any(1)]):
            return None
        truth, estimates, low, high, ridge, means, units = table.T
        metrics = ValidationMetrics.from_estimates(truth, estimates, means, units.astype(np.intp))
        covered = (low <= truth) & (truth <= high)
        result = ModelResult(
            name=declaration.name,
            component=declaration.entry.component,
            target=declaration.target.name,
            model=_compute_metrics(truth, estimates),
            ridge=_compute_metrics(truth, ridge),
            mean=_compute_metrics(truth, means),
            beats_mean=metrics.beats_mean,
            p_value=metrics.p_value,
            coverage=Coverage(
                len(truth), COVERAGE, float(covered.mean()), float((high - low).mean())
            ),
        )
        return result, Estimates(declaration.target, truth, estimates)


def _train_ridge(declaration: ModelSpec, training_set: TrainingSet) -> Model:
    from casuist.learners.components import Ridge
    from casuist.models.training import train_model

    baseline = replace(declaration, component=Ridge())
    return Model(baseline, train_model(baseline, training_set))


def _compute_metrics(truth: Floats, estimates: Floats) -> RegressionMetrics:
    errors = estimates - truth
    squared = float((errors**2).mean())
    r2 = 1 - squared / float(truth.var()) if np.ptp(truth) else None
    return RegressionMetrics(squared**0.5, float(np.abs(errors).mean()), r2)
