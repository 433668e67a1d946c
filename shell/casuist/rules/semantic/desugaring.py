"""Expands `recommend grade = FORMULA` into one rule for each possible outcome."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from casuist.rules.model import (
    Action,
    And,
    Compare,
    Constant,
    Expression,
    OneOf,
    Recommend,
    Require,
    Rule,
)
from casuist.rules.semantic.context import ResolutionContext
from casuist.rules.semantic.expressions import resolve_value
from casuist.rules.semantic.inference import resolve_as
from casuist.rules.semantic.typed import TypedExpression
from casuist.rules.syntax import SyntaxNode
from casuist.vocabulary.attributes import Attribute, Kind


@dataclass(frozen=True)
class OutcomeTests(Expression):
    """A placeholder parameter with the test for each outcome, until `expand_outcomes` runs."""

    outcomes: tuple[str, ...]
    tests: tuple[Expression, ...]


def build_outcome_tests(
    context: ResolutionContext, node: SyntaxNode, decision: Attribute
) -> OutcomeTests:
    """Return the test that `node` gives each outcome. A number selects the outcome of that name."""
    numbered = tuple(level for level in decision.levels if level.isdecimal())
    if (
        numbered
        and node.kind != "if"
        and (given := resolve_value(context, node)).kind is Kind.NUMBER
    ):
        equal = (Compare("=", given.expression, Constant(float(level))) for level in numbered)
        return OutcomeTests(numbered, tuple(equal))
    formula = resolve_as(
        context, node, TypedExpression.from_attribute(replace(decision, open=False))
    )
    tests = (OneOf(formula, frozenset([level])) for level in decision.levels)
    return OutcomeTests(decision.levels, tuple(tests))


def expand_outcomes(rules: Mapping[str, Rule]) -> dict[str, Rule]:
    """Return `rules` with the generated ones. Overriding a rule overrides its expansion."""
    expansions = {name: list(_expand_rule(rule)) for name, rule in rules.items()}
    result = {}
    for rule in (member for expansion in expansions.values() for member in expansion):
        overrides = tuple(member.name for name in rule.overrides for member in expansions[name])
        result[rule.name] = replace(rule, overrides=overrides) if overrides else rule
    return result


def _get_outcome_tests(action: Action) -> OutcomeTests | None:
    parameters = action.parameters if isinstance(action, Recommend | Require) else ()
    return next((e for _name, e in parameters if isinstance(e, OutcomeTests)), None)


def _expand_rule(rule: Rule) -> Iterator[Rule]:
    plain = tuple(action for action in rule.actions if _get_outcome_tests(action) is None)
    yield rule if len(plain) == len(rule.actions) else replace(rule, actions=plain)
    for index, action in enumerate(rule.actions):
        if (
            not isinstance(action, Recommend | Require)
            or (tests := _get_outcome_tests(action)) is None
        ):
            continue
        stem = rule.name if len(rule.actions) - len(plain) == 1 else f"{rule.name}.{index + 1}"
        for outcome, test in zip(tests.outcomes, tests.tests, strict=True):
            expanded: Action = Require(action.decision, (outcome,), action.parameters[1:])
            if isinstance(action, Recommend):
                expanded = Recommend(action.decision, outcome, action.parameters[1:])
            condition = And((rule.condition, test))
            name = f"{stem}.{outcome}"
            yield replace(rule, name=name, actions=(expanded,), condition=condition, overrides=())
