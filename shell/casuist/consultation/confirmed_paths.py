"""Steers a consultation towards the confirmed cases that agree with all answers so far."""

from collections.abc import Collection

import numpy as np

from casuist.decision_cycle.cycle import CycleResult


def list_confirmed_questions(
    cycle_result: CycleResult,
    answered: Collection[str],
    unanswered: Collection[str],
    next_name: str | None,
) -> list[str]:
    """Return the questions to choose from instead of `next_name`, or none to keep it.

    A confirmed case decides only for exactly its facts. They are asked first if the answer to
    `next_name` would exclude every compatible case or, if that is None, the advice would change.
    """
    names: list[str] = []
    for result in cycle_result.scalar_results.values():
        if (confirmation := result.selection.confirmation) is None:
            continue
        index = confirmation.index
        rows = index.find_compatible(cycle_result.facts, answered)
        if next_name is None:
            outcomes = index.facts.column(result.rules.decision.outcome).take(rows)
            advised = result.outcome.recode(outcomes.levels or ()).data[0]
            rows = rows[np.not_equal(outcomes.data, advised)]
        elif index.list_known_names(rows, [next_name]):
            return []
        names += index.list_known_names(rows, unanswered)
    return names
