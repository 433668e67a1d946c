"""A domain's models in declaration order; each may read the scores of earlier ones."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from casuist.case_base.cases import CaseBase
from casuist.models.declaration import ModelSpec
from casuist.models.model import Model
from casuist.models.population import PopulationValues
from casuist.models.storage import TrainedModel
from casuist.models.training_set import TrainingSet
from casuist.rules.interpreter.context import EvaluationContext
from casuist.rules.model import RuleSet
from casuist.vocabulary.attributes import Vocabulary


@dataclass(frozen=True, eq=False)
class ModelPipeline:
    declarations: Sequence[ModelSpec]
    vocabulary: Vocabulary
    rule_set: RuleSet
    """The rule set with every computation except the models."""
    cases: CaseBase

    def restore_models(self, trained: Mapping[str, TrainedModel]) -> tuple[Model, ...]:
        """Return models from the stored `trained` data, marking those that are stale."""
        return self.build_models(lambda d, data: _restore_model(d, trained.get(d.name), data))

    def build_models(self, build: Callable[[ModelSpec, TrainingSet], Model]) -> tuple[Model, ...]:
        models: list[Model] = []
        for declaration in self.declarations:
            training_set = self.create_training_set(declaration, models)
            population = tuple(
                PopulationValues.from_cases(attribute, self.cases.facts, training_set.rows)
                for attribute in declaration.population
            )
            models.append(replace(build(declaration, training_set), population=population))
        return tuple(models)

    def create_training_set(self, declaration: ModelSpec, earlier: Iterable[Model]) -> TrainingSet:
        """Return the training set. Inputs may be scores of `earlier` models; targets never are."""
        return TrainingSet.from_cases(
            declaration, self.cases, self.create_context(earlier), self.create_context(())
        )

    def create_context(self, models: Iterable[Model]) -> EvaluationContext:
        """Return a context over the cases, with the out-of-fold scores of `models`."""
        rule_set = self.with_models([model.bind_cases(self.cases) for model in models])
        return EvaluationContext(self.vocabulary, rule_set, self.cases.facts)

    def with_models(self, models: Sequence[Model]) -> RuleSet:
        computations = (*self.rule_set.computations, *models)
        return replace(self.rule_set, computations=computations) if models else self.rule_set


def _restore_model(
    declaration: ModelSpec, trained: TrainedModel | None, training_set: TrainingSet
) -> Model:
    if trained is None:
        return Model(declaration, None)
    if trained.declaration != declaration.digest:
        return Model(declaration, None, stale=True)
    if trained.lessons in (None, training_set.digest):
        return Model(declaration, trained)
    # A model trained on sample cases is discarded once those cases are retired.
    retired = trained.from_samples and not training_set.from_samples
    return Model(declaration, None if retired else trained, stale=True)
