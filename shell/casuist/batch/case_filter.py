"""Selects the cases that satisfy conditions in the rule language."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from casuist.diagnostics import Place, Problem, create_error, emit_warnings
from casuist.i18n import _
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.rules.interpreter.context import EvaluationContext
from casuist.rules.loading import compile_formula
from casuist.rules.model import Expression
from casuist.vocabulary.attributes import NO, YES
from casuist.vocabulary.columns import Mask

_SOURCE = Path("--where")


def compile_condition(
    knowledge: KnowledgeBase, context: EvaluationContext, text: str, location: Place
) -> Expression:
    """Compile `text`, and raise unless it evaluates to yes or no in `context`."""
    expression = compile_formula(text, location, knowledge.vocabulary, knowledge.rule_set)
    if tuple(context.evaluate_expression(expression).levels or ())[:2] != (NO.name, YES.name):
        hint = _("compare it with something: {text}", text=f"{text} = …")
        raise create_error(_("{text} is not a condition", text=text), location, hint)
    return expression


def filter_cases(knowledge: KnowledgeBase, conditions: str | Sequence[str]) -> Mask:
    """Return the mask of the cases that satisfy all `conditions`, and warn of unknown results.

    An error's line number is the position of its condition in `conditions`.
    """
    context = knowledge.model_pipeline.create_context(knowledge.models)
    is_true, is_not_false = np.ones((2, len(knowledge.cases)), np.bool_)
    for line, text in enumerate([conditions] if isinstance(conditions, str) else conditions, 1):
        expression = compile_condition(knowledge, context, text, Place(_SOURCE, line, 1))
        result = context.evaluate_expression(expression)
        is_true &= result.data == 1
        is_not_false &= result.data != 0
    if unknown_count := np.count_nonzero(is_not_false & ~is_true):
        message = _(
            "cases excluded because the condition reads an unknown value: {count}",
            count=unknown_count,
        )
        hint = _("to include them, add: or NAME is unknown")
        emit_warnings([Problem(message, Place(_SOURCE), hint, "note")])
    eligible: Mask = is_true
    return eligible
