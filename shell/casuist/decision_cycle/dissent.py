"""`recommend` rules that disagree with agreeing cases, and whether the cases are a precedent."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from casuist.case_base.vote import CaseVote
from casuist.decision_cycle.guards import GuardedCandidates
from casuist.knowledge_base.decision_rules import DecisionRules, get_action_outcomes
from casuist.rules.interpreter.context import EvaluationContext
from casuist.rules.interpreter.operations import match_codes
from casuist.rules.model import Rule
from casuist.vocabulary.columns import Mask, create_mask, get_false_mask, has_any


@dataclass(frozen=True, eq=False)
class Dissent:
    """One rule's disagreement with the agreed outcome. Each mask has an entry for every query."""

    rule: Rule
    outcome: str
    distinguishes: Mask
    """The rule decides: it applies to the query, and overrides cases or applies to no match."""
    contests: Mask
    """The rule applies to the query and possibly to a match, so the cases decide."""
    may_distinguish: Mask
    """The rule applies to no match, and its condition is unknown for the query."""


def iter_dissents(
    context: EvaluationContext,
    guarded: GuardedCandidates,
    vote: CaseVote,
    find_other_leaders: Callable[[str, bool], Mask],
) -> Iterator[Dissent]:
    """Yield a `Dissent` for each rule that does or may disagree with some query's agreeing cases.

    `find_other_leaders(outcome, is_exact)` masks the queries whose cases agree on a different
    outcome. Only if `is_exact` does a combination that may contain `outcome` differ from it.
    """
    for rule, action in guarded.rules.recommends:
        if rule.overrides_cases:
            (outcome,) = get_action_outcomes(action)
            differs, applicability = (
                find_other_leaders(outcome, True),
                context.get_applicability(rule),
            )
            rows = guarded.candidates.rows[_find_recommended(guarded, outcome)]
            yield Dissent(
                rule,
                outcome,
                distinguishes=differs & applicability.applies & create_mask(context.size, rows),
                contests=get_false_mask(context.size),
                may_distinguish=differs & applicability.condition_unknown,
            )
    for outcome, recommends in guarded.rules.recommends_by_outcome.items():
        if not has_any(differs := find_other_leaders(outcome, False)):
            continue
        is_rival = differs & _find_permitted_rivals(guarded, vote, outcome)
        ignored = find_ignored_cases(guarded.rules, vote, outcome)
        for rule in (rule for rule, _action in recommends if not rule.overrides_cases):
            applicability = context.get_applicability(rule)
            applies, is_unknown = (
                is_rival & applicability.applies,
                differs & applicability.condition_unknown,
            )
            if has_any(applies) or has_any(is_unknown):
                is_shared = vote.find_shared_condition(rule, applies | is_unknown, ignored)
                yield Dissent(
                    rule,
                    outcome,
                    distinguishes=applies & ~is_shared,
                    contests=applies & is_shared,
                    may_distinguish=is_unknown & ~is_shared,
                )


def find_ignored_cases(rules: DecisionRules, vote: CaseVote, outcome: str) -> Mask | None:
    """Return the cases that are no precedent against a rule that recommends `outcome`.

    With an inventory, only treated cases count against a rule that recommends no action.
    """
    if (estimator := rules.share_estimator) is None or outcome not in estimator.no_action:
        return None
    column = vote.retriever.conditions.get_column(rules.decision.name)
    codes = [code for code, level in enumerate(column.levels or ()) if level in estimator.no_action]
    return match_codes(column, codes)


def _find_recommended(guarded: GuardedCandidates, outcome: str) -> Mask:
    candidates = guarded.candidates
    return guarded.permitted & candidates.recommended & candidates.contains_any([outcome])


def _find_permitted_rivals(guarded: GuardedCandidates, vote: CaseVote, outcome: str) -> Mask:
    """Return the mask of the queries with a permitted recommendation of `outcome`.

    A number disagrees with the cases only if it is outside their prediction interval.
    """
    candidates = guarded.candidates
    is_rival = _find_recommended(guarded, outcome)
    if (estimate := vote.estimate) is not None:
        numbers = candidates.parameters[guarded.rules.decision.name].data
        low, high = estimate.low[candidates.rows], estimate.high[candidates.rows]
        is_rival &= (numbers < low) | (numbers > high)
        is_rival &= ~np.isclose(numbers, estimate.value[candidates.rows], rtol=1e-9, atol=0)
    return create_mask(vote.queries.size, candidates.rows[is_rival])
