"""Learning a domain's models and similarity from its cases, and saving them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import yaml

from casuist.case_base.training_snapshot import TrainingSnapshot
from casuist.i18n import _
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.knowledge_base.learned_file import LEARNED_FORMAT
from casuist.models.declaration import ModelSpec
from casuist.models.model import Model
from casuist.models.storage import save_models
from casuist.models.training_set import TrainingSet
from casuist.retrieval.tuning.parameters import LearnedParameters
from casuist.storage.files import write_atomically
from casuist.vocabulary.columns import Facts, IndexArray

Progress = Callable[[float], None]
"""A callback that receives the completed fraction of the work."""


def learn_knowledge(
    knowledge: KnowledgeBase, *, groups: IndexArray | None = None, progress: Progress | None = None
) -> KnowledgeBase:
    """Return `knowledge` with learned parameters, holding out each of `groups` as a whole."""
    from threadpoolctl import threadpool_limits

    model_count = len(knowledge.declared_models)
    steps = model_count + 1 + bool(knowledge.inventory_decision)
    # Threads slow down small matrices, and make sums depend on the thread count.
    with threadpool_limits(1, "blas"):
        # Models come first, since cases may be compared by their scores.
        if knowledge.declared_models:
            knowledge = _train_models(
                knowledge, groups, scale_progress(progress, 0, steps / (model_count + 1))
            )
        knowledge = _tune_similarity(
            knowledge, groups, scale_progress(progress, model_count, steps)
        )
        estimator, report = knowledge.share_estimator, scale_progress(progress, steps - 1, steps)
        return replace(
            knowledge,
            inventory_parameters=estimator.learn_parameters(report) if estimator else None,
        )


def _train_models(
    knowledge: KnowledgeBase, groups: IndexArray | None, progress: Progress | None
) -> KnowledgeBase:
    from casuist.models.training import train_model

    declarations = knowledge.declared_models

    def build(declaration: ModelSpec, training_set: TrainingSet) -> Model:
        report = scale_progress(progress, declarations.index(declaration), len(declarations) + 1)
        return Model(declaration, train_model(declaration, training_set, groups, report))

    models = knowledge.model_pipeline.build_models(build)
    return replace(knowledge, trained={m.declaration.name: m.trained for m in models if m.trained})


def _tune_similarity(
    knowledge: KnowledgeBase, groups: IndexArray | None, progress: Progress | None
) -> KnowledgeBase:
    from casuist.models.score_training import train_scores
    from casuist.retrieval.tuning.method_selection import tune_parameters

    tunings: dict[str, LearnedParameters] = {}
    retrievers = [candidate for candidate in knowledge.retrievers.values() if candidate.has_cases]
    for index, retriever in enumerate(retrievers):
        outcome, facts = retriever.decision.outcome, retriever.facts
        # Sample cases have no experience that a score could add to the rules that made them.
        components = () if retriever.cases.is_sample.any() else knowledge.file.retrieval.scores
        tunings[outcome.name] = tune_parameters(
            Facts(facts.size, {**facts.columns, outcome.name: retriever.outcomes}),
            retriever.attributes,
            outcome,
            knowledge.fixed_parameters,
            groups=None if groups is None else groups[retriever.case_indices],
            progress=scale_progress(progress, index, len(retrievers)),
            train_scores=partial(train_scores, components) if components else None,
        )
    training = TrainingSnapshot.create(knowledge.cases, knowledge.vocabulary)
    return replace(knowledge, tunings=tunings, training=training)


def scale_progress(progress: Progress | None, index: int, count: float) -> Progress | None:
    """Return the progress callback for step `index` of `count` equal steps."""
    return progress and (lambda fraction: progress((index + fraction) / count))


def save_learned(knowledge: KnowledgeBase) -> None:
    content: dict[str, Any] = {
        "format": LEARNED_FORMAT,
        "decisions": {
            name: t.model_dump(mode="json", exclude_none=True)
            for name, t in knowledge.tunings.items()
        },
        "training": knowledge.training.model_dump(mode="json"),
    }
    if knowledge.inventory_parameters:
        content["inventory"] = knowledge.inventory_parameters.model_dump(
            mode="json", exclude_none=True
        )
    heading = _("Written by `casuist learn`, which replaces it. What domain.yaml sets comes first.")
    dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
    body = yaml.dump(
        content,
        Dumper=dumper,
        allow_unicode=True,
        sort_keys=False,
        default_flow_style=None,
        width=100,
    )
    save_models(knowledge.directories.knowledge, knowledge.trained)
    with write_atomically(knowledge.directories.learned_file) as temporary_path:
        temporary_path.write_text(f"# {heading}\n{body}", encoding="utf-8")
