"""Merges the explanations of a set decision's members into one."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from casuist.decision_cycle.result import DecisionResult
from casuist.explanation.advice import Explanation, Fact, Match
from casuist.explanation.brief import create_brief
from casuist.vocabulary.attributes import Attribute


def merge_explanations(
    whole: Explanation,
    parts: Sequence[Explanation],
    result: DecisionResult,
    row: int,
    create_fact: Callable[[Attribute, Any], Fact],
) -> Explanation:
    """Return `whole` with the matches, candidates and citations of the members' `parts`."""
    decision, cases = result.rules.decision, result.vote.retriever.cases
    outcomes = set(decision.outcome.levels)
    precedent = cases.ids[index] if (index := int(result.precedent[row])) >= 0 else None

    def add_whole_set(match: Match) -> Match:
        case = cases.find_index(match.case) or 0
        outcome, *parameters = (
            create_fact(attribute, cases.facts.column(attribute).at(case))
            for attribute in (decision.outcome, *decision.parameters.values())
        )
        return replace(match, outcome=outcome, parameters=tuple(parameters))

    def get_rank(match: Match) -> tuple[float, str]:
        return -match.similarity, match.case

    # Each member has its own similarity. A case is shown with the highest one.
    ranked = sorted((match for part in parts for match in part.matches), key=get_rank)
    by_case = {match.case: match for match in reversed(ranked)}
    kept = sorted(by_case.values(), key=lambda match: (match.case != precedent, get_rank(match)))
    kept = kept[: max(len(part.matches) for part in parts)]
    candidates = [
        replace(candidate, chosen=candidate.chosen and bool(result.decided[row]))
        for part in parts
        for candidate in part.candidates
        if candidate.outcome.value in outcomes
    ]
    citations = {rule.name: rule for part in reversed(parts) for rule in part.rules}
    merged = replace(
        whole,
        matches=tuple(map(add_whole_set, sorted(kept, key=get_rank))),
        voters=max(part.voters for part in parts),
        compared=min(part.compared for part in parts),
        candidates=tuple(sorted(candidates, key=lambda c: (not c.chosen, -c.share))),
        vetoed=tuple(c for part in parts for c in part.vetoed if c.outcome.value in outcomes),
        rules=tuple(citations.get(rule.name, rule) for rule in whole.rules),
        scores=tuple(s for part in parts for s in part.scores if s.outcome.value in outcomes),
    )
    return replace(merged, brief=create_brief(result, row, merged))
