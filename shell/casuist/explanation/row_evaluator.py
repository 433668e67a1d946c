"""Evaluates expressions for one row of a context, and tells where its values came from."""

from casuist.rules import model
from casuist.rules.interpreter.context import EvaluationContext
from casuist.rules.model import Expression


class RowEvaluator:
    def __init__(self, context: EvaluationContext, row: int) -> None:
        self.context, self.row = context, row

    def evaluate(self, expression: Expression) -> object:
        return self.context.evaluate_expression(expression).at(self.row)

    def get_truth(
        self, condition: Expression, context: EvaluationContext | None = None
    ) -> bool | None:
        return (context or self.context).get_row_truth(condition, self.row)

    def is_fixed(self, expression: Expression) -> bool:
        """Return whether `expression` reads only constants and settings."""
        return expression.names <= self.context.rule_index.setting_names

    def is_assumed(self, name: str) -> bool:
        if name not in self.context.assumed_names:
            return False
        mask = self.context.get_derivation(name).is_assumed
        return mask is not None and bool(mask[self.row])

    def rests_on_assumption(self, name: str) -> bool:
        """Return whether `name` is assumed, or is an input that a rule filled from assumptions."""
        context = self.context
        if name not in context.vocabulary.attributes or self.evaluate(model.Name(name)) is None:
            return False
        return self.is_assumed(name) or (
            context.depends_on_assumptions(frozenset([name]))
            and context.without_assumptions().get_column(name).at(self.row) is None
        )

    def is_default(self, name: str) -> bool:
        """Return whether a default rule gave the derived value `name`."""
        context = self.context
        return name in context.rule_set.derived and any(
            rule.default and context.get_applicability(rule).applies[self.row]
            for rule, _value in context.rule_index.lets.get(name, ())
        )

    def get_reads(self, expression: Expression) -> frozenset[str]:
        return expression.names.intersection(self.context.attributes)
