"""Scores the questions that the treated share of an inventory depends on."""

from casuist.consultation.missing_inputs import MissingInputTrace
from casuist.decision_cycle.result import DecisionResult
from casuist.decision_cycle.tracing.cases import MAX_UNKNOWN_WEIGHT


def score_inventory_questions(result: DecisionResult, costs: dict[str, float]) -> dict[str, float]:
    """Return each question's fraction of the weight, while too much of that weight is unknown."""
    estimator = result.rules.share_estimator
    if estimator is None or result.by_confirmation[0]:
        return {}
    context, criteria = result.context.without_assumptions(), estimator.index.similarity.criteria
    total = sum(criterion.weight for criterion in criteria)
    unknown_weights = {
        criterion.attribute.name: criterion.weight / total
        for criterion in criteria
        if criterion.weight and not context.get_column(criterion.attribute.name).known[0]
    }
    scores: dict[str, float] = {}
    if sum(unknown_weights.values()) >= MAX_UNKNOWN_WEIGHT:
        for name, weight in unknown_weights.items():
            sources = (
                [name] if name in costs else MissingInputTrace(costs).trace_name(context, name)
            )
            for source in sources:
                scores[source] = scores.get(source, 0) + weight / len(sources)
    return scores
