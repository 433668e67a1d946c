"""Size limits of joins, and the diagnostics for a query that exceeds one."""

from collections.abc import Sequence

from casuist.diagnostics import CasuistError, Problem
from casuist.i18n import _
from casuist.rules import model
from casuist.rules.model import Binding, Expression, Rule, RuleSet

MAX_JOINED_FACTS = 3_000
"""Per query. Rete's running time is quadratic in this count."""
MAX_CROSS_PRODUCT = 100_000
"""Per query, where no equality links the variables."""
MAX_COMBINATIONS = 20_000_000
"""Per query. It also bounds the memory of a batch: see `BatchTooLargeError`."""


class BatchTooLargeError(CasuistError):
    """Each query is within `MAX_COMBINATIONS`, but their total is not: split the batch."""


def describe_exceeded_limit(
    rule_set: RuleSet, bindings: Sequence[Binding], condition: Expression, limit: int
) -> Problem:
    """Return the diagnostic for a join that exceeds `limit`, located at its rule."""
    rule = next((r for r in rule_set.rules if _has_join(r, tuple(bindings), condition)), None)
    tables = ", ".join(binding.table for binding in bindings)
    if limit == MAX_JOINED_FACTS:
        message = _(
            "a rule joins too many rows of {tables}: the limit is {limit} over all its variables",
            tables=tables,
            limit=limit,
        )
        hint = _("split the record, or add a condition that selects fewer rows")
    else:
        message = _(
            "a rule joins too many rows of {tables}: the limit is {limit} combinations",
            tables=tables,
            limit=limit,
        )
        hint = _("link each variable to an input, or to another variable, with =")
    return Problem(message, rule.place if rule else None, hint)


def _has_join(rule: Rule, bindings: tuple[Binding, ...], condition: Expression) -> bool:
    if rule.each == bindings and rule.condition == condition:
        return True
    values = (value for action in rule.actions for value in model.get_action_expressions(action))
    nodes = (node for root in (rule.condition, rule.unless, *values) for node in root.walk())
    aggregates = (node for node in nodes if isinstance(node, model.Aggregate))
    return any(node.bindings == bindings and node.condition == condition for node in aggregates)
