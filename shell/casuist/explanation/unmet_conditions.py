"""Describes the parts of a condition that decided its truth value for one query."""

from collections.abc import Iterator

from casuist.explanation.explaining import create_context_fact
from casuist.i18n import _
from casuist.rules import model
from casuist.rules.formatting import format_expression
from casuist.rules.interpreter.context import EvaluationContext
from casuist.rules.model import Expression
from casuist.vocabulary.attributes import Kind

_MAX_DEPTH = 4
"""How many levels of named conditions are expanded."""
_MAX_LINES = 8


def describe_unmet_conditions(
    context: EvaluationContext, condition: Expression, row: int
) -> tuple[str, ...]:
    """Return the parts of `condition` that are false or unknown, with the facts that they read."""
    return tuple(
        _("it needs: {condition}; here {facts}", **_format_fields(context, _negate_test(test), row))
        for test in _list_decisive_tests(context, model.Not(condition), row, _MAX_DEPTH)
    )


def _list_decisive_tests(
    context: EvaluationContext, condition: Expression, row: int, depth: int
) -> list[Expression]:
    return list(dict.fromkeys(_iter_decisive_tests(context, condition, row, True, depth)))[
        :_MAX_LINES
    ]


def _iter_decisive_tests(
    context: EvaluationContext, condition: Expression, row: int, holds: bool, depth: int
) -> Iterator[Expression]:
    """Yield the atomic tests that give `condition`, or may give it, the value `holds`."""
    match condition:
        case model.Not(inner):
            yield from _iter_decisive_tests(context, inner, row, not holds, depth)
        case model.And(parts) | model.Or(parts):
            truth = _get_truth(context, condition, row)
            for part in parts:
                if _get_truth(context, part, row) == truth:
                    yield from _iter_decisive_tests(context, part, row, holds, depth)
        case _ if depth and (formula := _find_formula(context, condition, row)):
            yield from _iter_decisive_tests(context, formula, row, holds, depth - 1)
        case _:
            yield condition if holds else model.Not(condition)


def _get_truth(context: EvaluationContext, condition: Expression, row: int) -> tuple[bool, bool]:
    truth = context.evaluate_condition(condition)
    return bool(truth.is_true[row]), bool(truth.is_not_false[row])


def _find_formula(context: EvaluationContext, test: Expression, row: int) -> Expression | None:
    """Return the formula of the derived yes/no value that `test` reads, if there is one."""
    subject, is_yes = test, True
    if isinstance(test, model.OneOf) and len(test.values) == 1:
        subject, is_yes = test.subject, "yes" in test.values
    if not isinstance(subject, model.Name):
        return None
    attribute = context.rule_set.derived.get(subject.name)
    lets = context.rule_index.lets.get(subject.name, ())
    used = [value for rule, value in lets if context.get_applicability(rule).applies[row]]
    if attribute is None or attribute.kind is not Kind.YES_NO or len(used) != 1:
        return None
    formula = used[0]
    while (
        isinstance(formula, model.IfElse)
        and not context.evaluate_condition(formula.condition).unknown[row]
    ):
        formula = (
            formula.then
            if context.evaluate_condition(formula.condition).is_true[row]
            else formula.otherwise
        )
    if not isinstance(formula, model.CONDITIONS):
        return None
    return formula if is_yes else model.Not(formula)


def _negate_test(test: Expression) -> Expression:
    return test.condition if isinstance(test, model.Not) else model.Not(test)


def _format_fields(context: EvaluationContext, test: Expression, row: int) -> dict[str, str]:
    attributes = context.attributes
    facts = [
        f"{attributes[name].title} = {create_context_fact(context, name, row).text}"
        for name in sorted(test.names & attributes.keys())
    ]
    facts += [
        _("the rows of {table} count", table=context.vocabulary.tables[name].title)
        for name in sorted(test.names & context.vocabulary.tables.keys())
    ]
    return {"condition": format_expression(test, context.terms), "facts": ", ".join(facts)}
