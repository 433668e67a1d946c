"""Detection of past cases that violate the current rules."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from casuist.case_base.retriever import CaseRetriever
from casuist.decision_cycle.adaptation import AdaptedCandidates, adapt_candidates
from casuist.decision_cycle.candidates import (
    CandidateOutcome,
    Candidates,
    create_candidate_outcomes,
    to_level,
)
from casuist.decision_cycle.guards import apply_guards
from casuist.knowledge_base.decision_rules import REQUIRED, DecisionRules
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.rules.interpreter.context import EvaluationContext
from casuist.rules.interpreter.derivation import Derivation
from casuist.rules.interpreter.operations import compare
from casuist.rules.interpreter.truth import RuleApplicability
from casuist.rules.model import Adjust, Rule
from casuist.vocabulary.columns import Column, Mask

_NEGATED_OPERATORS = {"<=": ">", ">=": "<"}


def iter_violations(knowledge: KnowledgeBase) -> Iterator[tuple[str, Rule, Mask]]:
    """Yield a decision's name, a rule, and the mask of that decision's cases that violate it.

    Only definite violations count: an unknown fact, exception or outcome part is none.
    """
    context = EvaluationContext(knowledge.vocabulary, knowledge.rule_set, knowledge.cases.facts)
    for name, rules in knowledge.decision_rules.items():
        retriever = knowledge.retrievers[name]
        if not len(retriever.cases):
            continue
        choices = create_candidate_outcomes(rules.decision, retriever.outcomes.levels or ())
        minimal = [replace(item, optional_parts=frozenset()) for item in choices]
        maximal = [CandidateOutcome(c.name, c.parts | c.optional_parts) for c in choices]
        first, second = (
            _mask_violations(rules, context, retriever, item) for item in (minimal, maximal)
        )
        for rule in sorted(first.keys() & second.keys(), key=lambda rule: rule.name):
            if (mask := first[rule] & second[rule]).any():
                yield name, rule, mask
        if retriever.outcomes.levels is not None:
            # Later decisions read this one as they would read advice.
            codes = knowledge.cases.facts.column(rules.decision.outcome).data
            context = context.with_overrides(
                {name: Derivation(Column(codes, [*map(to_level, choices)]))}
            )


def _mask_violations(
    rules: DecisionRules,
    context: EvaluationContext,
    retriever: CaseRetriever,
    choices: Sequence[CandidateOutcome],
) -> dict[Rule, Mask]:
    size, outcomes = len(retriever.cases), retriever.outcomes
    if outcomes.levels is None:
        # Treated as a required number, so that guards test its value and not its source.
        choice = np.full(size, choices.index(CandidateOutcome(REQUIRED)))
    else:
        choice = outcomes.data.astype(np.intp)
    parameters = {name: retriever.cases.facts.column(a) for name, a in rules.parameters.items()}
    recorded = Candidates.create_unsupported(choices, choice, retriever.case_indices, parameters)
    # A parameter that was not recorded may be one that only `adjust` rules work out.
    fitted = adapt_candidates(rules, context, recorded).candidates.parameters
    completed = {
        name: column.where(column.known, fitted[name]) for name, column in parameters.items()
    }
    # Guards see the recorded parameters, not the adjusted ones.
    actual = recorded.with_parameters(completed)
    unadjusted = AdaptedCandidates(actual, actual.create_context(rules.decision, context), actual)
    guarded = apply_guards(rules, context, unadjusted)
    violations: dict[Rule, Mask] = defaultdict(lambda: np.zeros(size, np.bool_))
    for guard in guarded.guards:
        violations[guard.rule] |= guard.targets & _mask_definite(guard.applicability)
    for rule, adjust in rules.adjusts:
        exceeded = _mask_exceeded(guarded.context, adjust, parameters[adjust.parameter])
        violations[rule] |= exceeded & _mask_definite(guarded.context.get_applicability(rule))
    return violations


def _mask_exceeded(context: EvaluationContext, adjust: Adjust, recorded: Column) -> Mask:
    """Return a mask of `recorded` values past a limit, such as `x = min(x, 30)` or `x <= 30`."""
    limit = context.evaluate_expression(adjust.value)
    if adjust.operator in _NEGATED_OPERATORS:
        return compare(_NEGATED_OPERATORS[adjust.operator], recorded, limit).is_true
    if adjust.parameter not in context.rule_index.get_closure(adjust.value.names):
        return np.zeros(len(recorded), np.bool_)
    reapplied = context.with_overrides({adjust.parameter: Derivation(limit)}).evaluate_expression(
        adjust.value
    )
    return compare("!=", recorded, limit).is_true & compare("=", reapplied, limit).is_true


def _mask_definite(applicability: RuleApplicability) -> Mask:
    return applicability.applies & ~applicability.exception_unknown
