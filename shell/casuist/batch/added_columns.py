"""The optional columns that follow the advice: requested values, and each row's cost."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from casuist.batch.unit_costs import COST, UnitCosts, parse_unit_costs
from casuist.decision_cycle.cycle import CycleResult
from casuist.diagnostics import create_error
from casuist.explanation.advice_table import find_unused_name
from casuist.explanation.columns import AttributeColumn
from casuist.i18n import _
from casuist.identifiers import NameIndex, fold, suggest_name
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.rules.model import Let
from casuist.vocabulary.attributes import Attribute

_ALL_VALUES = ("all", "全部")


@dataclass(frozen=True, eq=False)
class AddedColumns:
    values: Sequence[Attribute] = ()
    unit_costs: UnitCosts | None = None

    @classmethod
    def parse(
        cls,
        knowledge: KnowledgeBase,
        values: str | Sequence[str],
        unit_costs: Mapping[str, Any] | None,
    ) -> "AddedColumns":
        return cls(_resolve_values(knowledge, values), parse_unit_costs(knowledge, unit_costs))

    def create_frame(self, cycle_result: CycleResult, *, labels: bool) -> pl.DataFrame:
        context = cycle_result.context
        columns = {
            value.name: AttributeColumn(value, context.get_column(value.name)).to_series(labels)
            for value in self.values
        }
        if self.unit_costs:
            costs = pl.Series(self.unit_costs.compute_costs(cycle_result), nan_to_null=True)
            columns[find_unused_name(COST.name, columns)] = costs
        return pl.DataFrame(columns)


def _resolve_values(knowledge: KnowledgeBase, names: str | Sequence[str]) -> list[Attribute]:
    """Return the values that `names` lists. Each item may be a comma-separated list, or `all`."""
    if not names:
        return []
    terms = {**knowledge.rule_set.derived, **knowledge.vocabulary.attributes}
    index = NameIndex((term, term.spellings) for term in terms.values())
    values: dict[str, Attribute] = {}
    for item in [names] if isinstance(names, str) else names:
        for name in [item] if index.get(item) else map(str.strip, re.split("[,，、;；]", item)):
            if term := terms.get(name) or index.get(name):
                values[term.name] = term
            elif fold(name) in _ALL_VALUES:
                values |= {name: terms[name] for name in _list_computed_names(knowledge)}
            elif name:
                hint = suggest_name(name, index.spellings, _list_computed_names(knowledge))
                message = _("there is no derived value or attribute {name}", name=name)
                raise create_error(message, hint=hint)
    return list(values.values())


def _list_computed_names(knowledge: KnowledgeBase) -> list[str]:
    """Return the names that a rule, model or plug-in assigns, except settings."""
    rule_set = knowledge.rule_set
    names = {name for computation in rule_set.computations for name in computation.outputs}
    actions = (action for rule in rule_set.rules if not rule.setting for action in rule.actions)
    names.update(action.name for action in actions if isinstance(action, Let))
    return sorted(names & {*rule_set.derived, *knowledge.vocabulary.attributes})
