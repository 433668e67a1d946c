"""The stopping criterion for questions that serve case retrieval.

The cost of a question is its share of all attributes. In a wider domain the information is spread
over more attributes and each question costs less, so both thresholds shrink in proportion.
"""

from collections.abc import Sequence

from casuist.consultation.evidence import CasePosterior
from casuist.consultation.outcome_distribution import OutcomeDistribution
from casuist.decision_cycle.result import DecisionResult
from casuist.decision_cycle.selection import SelectionReason
from casuist.decision_cycle.tracing.cases import find_unstable_votes

MAX_ERROR_PROBABILITY = 0.01
"""The probability that the advice is wrong, at or below which questioning stops."""
MIN_GAIN = 0.015
"""The minimum information gain in nats, once a quarter of the attributes have been asked.

It grows with the square of the number asked, to model user fatigue.
"""
_MIN_ATTRIBUTES = 20
"""The attribute count that the thresholds are given for. Smaller domains count as this wide."""
_DISAGREEMENT_FACTOR = 4
"""Divides the minimum gain while the advice is not the most probable outcome."""
_LOW_WEIGHT = 0.1
"""Below this fraction of the largest weight, an attribute barely affects retrieval."""
_MIN_REAL_CASES = 50
"""With fewer real cases, probabilities are unreliable, so all missing inputs are asked."""


def should_ask_for_cases(
    result: DecisionResult,
    posterior: CasePosterior,
    distribution: OutcomeDistribution,
    askable: Sequence[str],
) -> bool:
    """Return whether to keep asking, judged by the cycle's advice, which the user will get."""
    selection, retriever = result.selection, result.vote.retriever
    if (
        selection.has_reason(SelectionReason.REQUIRED)[0]
        and not selection.concatenate_rounds(lambda r: r.listed).any()
    ):
        return False
    if selection.has_reason(
        SelectionReason.NOTHING_PROPOSED, SelectionReason.TIE, SelectionReason.OMITTED
    )[0]:
        return True
    if any(attribute.name in askable for attribute in retriever.similarity.sub_library):
        return True
    if posterior.evidence.real_case_count < _MIN_REAL_CASES:
        unstable = find_unstable_votes(result.vote, result.context)[0]
        return bool(unstable or selection.has_reason(SelectionReason.CASES_LEAD)[0])
    advised = result.outcome.at(0)
    attribute_count = max(len(result.context.vocabulary.attributes), _MIN_ATTRIBUTES)
    question_cost = _MIN_ATTRIBUTES / attribute_count
    error_probability = 1 - _compute_certainty(advised, posterior, distribution)
    if (
        error_probability <= MAX_ERROR_PROBABILITY * question_cost
        and not selection.has_reason(SelectionReason.CASES_LEAD)[0]
    ):
        return False
    asked = len(posterior.evidence.likelihoods) - len(askable)
    min_gain = (
        MIN_GAIN
        * question_cost
        * (4 * asked / attribute_count) ** 2
        / (1 if distribution.is_typical(advised) else _DISAGREEMENT_FACTOR)
    )
    best = max(askable, key=posterior.get_relative_gain)
    return (
        posterior.gains[best] * min(posterior.evidence.weights[best] / _LOW_WEIGHT, 1) >= min_gain
    )


def _compute_certainty(
    advised: object, posterior: CasePosterior, distribution: OutcomeDistribution
) -> float:
    """Return the probability of `advised` or, for a number, the fraction of variance explained."""
    if not isinstance(advised, float):
        return distribution.probabilities.get(advised, 0)
    numbers = posterior.evidence.outcomes.data
    return float(1 - posterior.weights @ (numbers - advised) ** 2 / (numbers.var() or 1))
