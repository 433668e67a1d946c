"""Retargets the actions on a decision of `type: set` to its members."""

from collections.abc import Iterator, Mapping
from dataclasses import fields, replace
from typing import Any

from casuist.diagnostics import CasuistError, Problem, create_error
from casuist.i18n import _
from casuist.rules.model import (
    Action,
    Adjust,
    Expression,
    Forbid,
    Name,
    OneOf,
    Or,
    Recommend,
    Require,
    Rule,
)
from casuist.vocabulary.attributes import Decision, Vocabulary


def split_set_actions(
    rules: Mapping[str, Rule], vocabulary: Vocabulary, problems: list[Problem]
) -> dict[str, Rule]:
    """Return `rules` acting on members and not on sets. Errors are appended to `problems`."""
    result = dict(rules)
    for decision in (d for d in vocabulary.decisions.values() if d.members):
        for name, rule in result.items():
            if any(getattr(action, "decision", None) == decision.name for action in rule.actions):
                try:
                    result[name] = _split_rule(rule, decision)
                except CasuistError as error:
                    problems += error.problems
                    result[name] = replace(rule, actions=())
    return result


def get_ordered_vocabulary(vocabulary: Vocabulary) -> Vocabulary:
    """Return `vocabulary` with the decisions in evaluation order: each set after its members."""
    decisions: dict[str, Decision] = {}
    for name, decision in vocabulary.decisions.items():
        decisions |= {member.name: member for member in decision.members}
        decisions[name] = replace(decision, parameters={}) if decision.members else decision
    return replace(vocabulary, decisions=decisions)


def _split_rule(rule: Rule, decision: Decision) -> Rule:
    actions = tuple(
        part for action in rule.actions for part in _split_action(rule, action, decision)
    )
    given, kept = (
        {name for action in group for name, _value in getattr(action, "parameters", ())}
        for group in (rule.actions, actions)
    )
    for member in decision.members:
        for name in (given - kept) & member.parameters.keys():
            outcome = member.outcome.levels[0]
            message = _("{name} is a parameter of {outcome} only", name=name, outcome=outcome)
            raise create_error(message, rule.place)
    return replace(
        rule,
        actions=actions,
        condition=_read_members(rule.condition, decision),
        unless=_read_members(rule.unless, decision),
    )


def _split_action(rule: Rule, action: Action, decision: Decision) -> Iterator[Action]:
    if getattr(action, "decision", None) != decision.name:
        yield action
        return
    if isinstance(action, Require) and len(action.outcomes) > 1:
        message = _("`require one of` cannot be used on {name}, a set", name=decision.name)
        raise create_error(message, rule.place, _("require each outcome under its own condition"))
    if isinstance(action, Forbid) and not action.outcomes:
        action = replace(action, outcomes=_find_judged_outcomes(rule, decision))
    for outcome, member in zip(decision.outcome.levels, decision.members, strict=True):
        pairs = getattr(action, "parameters", ())
        parameters = tuple(pair for pair in pairs if pair[0] in member.parameters)
        match action:
            case Recommend() if action.outcome == outcome:
                yield replace(action, decision=member.name, parameters=parameters)
            case Require() if outcome in action.outcomes:
                yield replace(action, decision=member.name, parameters=parameters)
            case Forbid() if outcome in action.outcomes:
                yield Forbid(member.name, (outcome,))
            case Adjust() if action.parameter in member.parameters:
                value = _read_members(action.value, decision)
                yield replace(action, decision=member.name, value=value)


def _find_judged_outcomes(rule: Rule, decision: Decision) -> tuple[str, ...]:
    """Return the outcomes of `forbid DECISION`: those whose parameters `rule` reads, or all."""
    names = rule.condition.names | rule.unless.names
    if decision.name in names:
        message = _("`forbid {name}` cannot read the set that it forbids", name=decision.name)
        raise create_error(message, rule.place, _("name the outcomes to forbid"))
    owners = [m for m in decision.members if not names.isdisjoint(m.parameters)]
    return tuple(member.outcome.levels[0] for member in owners[-1:] or decision.members)


def _read_members(expression: Expression, decision: Decision) -> Expression:
    """Return `expression` with each `DECISION includes X` reading the member X alone."""
    if decision.name not in expression.names:
        return expression
    if isinstance(expression, OneOf) and expression.subject == Name(decision.name):
        tests = tuple(
            OneOf(Name(member.name), frozenset([outcome]))
            for outcome, member in zip(decision.outcome.levels, decision.members, strict=True)
            if outcome in expression.values
        )
        return tests[0] if len(tests) == 1 else Or(tests)

    def rewrite_field(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(rewrite_field, value))
        return _read_members(value, decision) if isinstance(value, Expression) else value

    changes = {f.name: rewrite_field(getattr(expression, f.name)) for f in fields(expression)}
    return replace(expression, **changes)
