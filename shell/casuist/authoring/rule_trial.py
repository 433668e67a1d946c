"""Tries the rule at a location in a file on the cases."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from casuist.authoring.checking.dead_rules import group_rules
from casuist.authoring.induction.case_data import (
    create_case_context,
    find_outcomes,
    get_named_outcomes,
)
from casuist.domain.facade import Domain
from casuist.i18n import _
from casuist.rules import model
from casuist.rules.interpreter.context import EvaluationContext
from casuist.vocabulary.columns import Mask
from casuist.vocabulary.display import format_value

_MAX_EXAMPLES = 3


@dataclass(frozen=True)
class RuleTrial:
    rule: str
    case_count: int
    applicable_count: int
    unknown_count: int
    agreeing_count: int | None
    """None if the rule names no listed outcome."""
    disagreeing_count: int
    examples: tuple[str, ...]
    """Cases that disagree, or if none does, cases to which the rule applies."""

    @property
    def lines(self) -> list[str]:
        summary = _(
            "{rule} holds for {count} of {total} cases",
            rule=self.rule,
            count=self.applicable_count,
            total=self.case_count,
        )
        if self.agreeing_count is not None and self.applicable_count:
            summary += _(", agrees with {count}", count=self.agreeing_count)
        if self.unknown_count:
            summary += _("; unknown for {count}", count=self.unknown_count)
        examples = _(", ").join(self.examples)
        if self.disagreeing_count:
            return [summary, _("Disagrees: {examples}", examples=examples)]
        return [summary, _("For example: {examples}", examples=examples)] if examples else [summary]


def try_rule(domain: Domain, path: Path, line: int) -> RuleTrial | None:
    """Try the last rule or table row of `path` that starts at or before `line`, counted from 1."""
    knowledge, cases = domain.knowledge, domain.knowledge.cases
    preceding = [
        r.place for r in knowledge.rules.rules if r.place.file == path and r.place.line <= line
    ]
    start = max(preceding, key=lambda location: location.line, default=None)
    groups = group_rules(knowledge.rules).items()
    name, rules = next(((n, g) for n, g in groups if g[0].place == start), ("", []))
    # The condition of a rule that adds rows is a join, which has no value for a case.
    if not rules or not len(cases) or any(isinstance(a, model.Add) for a in rules[0].actions):
        return None
    context = create_case_context(knowledge)
    applies, is_unknown, is_compared, disagrees = np.zeros((4, len(cases)), np.bool_)
    outcome = next((decision.outcome for decision in domain.vocabulary.decisions.values()), None)
    has_outcomes = False
    # A formula's rule keeps its plain actions, and has a further rule for each outcome.
    for rule in rules:
        row_context = context.get_row_context(rule.each[0].table) if rule.each else context
        applicability = row_context.get_applicability(rule)
        applies |= (mask := row_context.to_query_mask(applicability.applies))
        is_unknown |= row_context.to_query_mask(applicability.condition_unknown)
        for action in rule.actions:
            if isinstance(action, model.Recommend | model.Require | model.Forbid):
                outcome = context.attributes[action.decision]
                if (agrees := _find_agreeing_cases(context, action)) is not None:
                    has_outcome, has_outcomes = context.get_column(outcome.name).known, True
                    is_compared |= mask & has_outcome
                    disagrees |= mask & has_outcome & ~agrees
    examples = []
    for index in np.flatnonzero(disagrees if disagrees.any() else applies)[:_MAX_EXAMPLES].tolist():
        value = context.get_column(outcome.name).at(index) if outcome else None
        suffix = f" ({format_value(outcome, value)})" if outcome and value is not None else ""
        examples.append(cases.ids[index] + suffix)
    return RuleTrial(
        name,
        len(cases),
        int(applies.sum()),
        int((is_unknown & ~applies).sum()),
        int((is_compared & ~disagrees).sum()) if has_outcomes else None,
        int(disagrees.sum()),
        tuple(examples),
    )


def _find_agreeing_cases(
    context: EvaluationContext, action: model.Recommend | model.Require | model.Forbid
) -> Mask | None:
    names, is_veto = get_named_outcomes(action), isinstance(action, model.Forbid)
    if not names:
        # `forbid DECISION` vetoes the outcome of every case for which it holds.
        return np.zeros(context.size, np.bool_) if is_veto else None
    return find_outcomes(context, context.attributes[action.decision], names) ^ is_veto
