"""Deciding whether a domain's cases have changed enough since `learn` to learn again."""

from typing import Literal, assert_never

from casuist.i18n import _
from casuist.knowledge_base.knowledge import KnowledgeBase

LearningTrigger = Literal["samples", "unlearned", "attributes", "changed", "grown", "inventory"]

MIN_CHANGE = 0.2
"""The fraction of added or changed cases from which learning is due."""


def find_learning_trigger(
    knowledge: KnowledgeBase, *, file_case_count: int, samples_retired: bool, is_extended: bool
) -> LearningTrigger | None:
    """Return why learning is due, if it is.

    `file_case_count` stands in for the training case count where learned.yaml has none.
    """
    learnable = {name for name, retriever in knowledge.retrievers.items() if retriever.has_cases}
    if not (learnable or knowledge.declared_models):
        return None
    training, cases = knowledge.training, knowledge.cases
    learned_count = training.case_count or file_case_count
    estimator, parameters = knowledge.share_estimator, knowledge.inventory_parameters
    record_count = parameters.record_count if parameters else 0
    conditions: dict[LearningTrigger, bool] = {
        "samples": samples_retired,
        "unlearned": not (
            learnable <= knowledge.tunings.keys() and (learnable or knowledge.trained)
        ),
        "attributes": is_extended,
        "changed": training.get_changed_share(cases, knowledge.vocabulary) >= MIN_CHANGE,
        "grown": len(cases) >= (1 + MIN_CHANGE) * learned_count > 0,
        "inventory": estimator is not None
        and abs(estimator.records.size - record_count) >= MIN_CHANGE * record_count,
    }
    return next((trigger for trigger, holds in conditions.items() if holds), None)


def describe_learning(trigger: LearningTrigger) -> str:
    match trigger:
        case "samples":
            return _("Learned from the imported cases, because the sample cases were retired.")
        case "unlearned":
            return _("Learned from the cases, because nothing had been learned yet.")
        case "attributes":
            return _("Learned again, because attributes were added.")
        case "changed":
            return _("Learned again, because many cases have changed since the last time.")
        case "grown":
            return _("Learned again, because many cases were added since the last time.")
        case "inventory":
            return _("Learned again, because the inventory has changed.")
        case _:
            assert_never(trigger)
