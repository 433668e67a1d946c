"""A trace that follows only unknown values, for results that nobody reads."""

from casuist.rules.interpreter.context import EvaluationContext
from casuist.rules.interpreter.trace import JustificationTrace, get_unknown_mask
from casuist.rules.model import Expression, Rule
from casuist.vocabulary.columns import Mask, has_any


class UnknownsTrace(JustificationTrace):
    """Finds missing inputs and conflicts, and skips the provenance of known values."""

    def trace_expression(
        self, context: EvaluationContext, expression: Expression, mask: Mask
    ) -> None:
        if not has_any(mask):
            return
        if has_any(unknown := get_unknown_mask(context, expression)):
            super().trace_expression(context, expression, mask & unknown)

    def trace_uncertain_inputs(
        self, context: EvaluationContext, expression: Expression, mask: Mask
    ) -> None:
        """Skip values that are not firm, which are known."""

    def trace_assumptions(self, context: EvaluationContext, rule: Rule, mask: Mask) -> None:
        """Skip assumed values, which are known."""
