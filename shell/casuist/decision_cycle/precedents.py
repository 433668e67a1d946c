"""The values of `precedent.NAME`: those of the cases that support candidates."""

from collections.abc import Mapping

import numpy as np

from casuist.case_base.retriever import CaseRetriever
from casuist.decision_cycle.candidates import create_candidate_outcomes, to_level
from casuist.knowledge_base.decision_rules import DecisionRules
from casuist.rules.model import PRECEDENT_PREFIX
from casuist.vocabulary.columns import Column, IndexArray, has_any


def get_precedent_values(
    rules: DecisionRules, retriever: CaseRetriever, cases: IndexArray
) -> Mapping[str, Column]:
    """Return, for each `precedent.NAME` that a rule reads, its values in `cases`.

    They are unknown for the case index -1.
    """
    columns = {}
    for name, attribute in rules.rule_set.precedent_values.items():
        source = name.removeprefix(PRECEDENT_PREFIX)
        column = Column.blank(attribute, len(cases))
        if has_any(has_case := cases >= 0):
            stored = retriever.conditions.get_column(source)
            column = stored.take(retriever.case_indices[cases]).set_unknown(~has_case)
        if (
            source == rules.decision.name
            and column.levels is not None
            and not rules.decision.members
        ):
            # Like a candidate's outcome, a combination matches each of its parts.
            outcomes = create_candidate_outcomes(rules.decision, column.levels)
            column = Column(column.data.astype(np.int32), tuple(map(to_level, outcomes)))
        columns[name] = column
    return columns
