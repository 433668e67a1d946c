"""Compiles a `default` rule to an ordinary rule, whose condition is that no other rule applies."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

from casuist.rules import model
from casuist.rules.interpreter.rule_set_index import RuleSetIndex
from casuist.rules.model import ALWAYS, NEVER, Expression, Rule
from casuist.rules.semantic.conditions import join_and
from casuist.vocabulary.attributes import Vocabulary


def expand_defaults(rules: Mapping[str, Rule], vocabulary: Vocabulary) -> dict[str, Rule]:
    """Return `rules`, with the condition of each default restricted to where no other applies."""
    result = dict(rules)
    defaults = [rule for rule in rules.values() if rule.default]
    if not defaults:
        return result
    index = RuleSetIndex(model.RuleSet(tuple(rules.values())))
    rules_by_target: dict[str, set[str]] = defaultdict(set)
    for rule in rules.values():
        for target in () if rule.default else _iter_settled_targets(rule, index, vocabulary):
            rules_by_target[target].add(rule.name)
    conditions: dict[tuple[str, ...], Expression] = {}
    for rule in defaults:
        targets = map(_get_target, rule.actions)
        names = tuple(sorted({name for target in targets for name in rules_by_target[target]}))
        if names not in conditions:
            others = tuple(_build_applicability(rules[name], index) for name in names)
            conditions[names] = model.NoOtherRule(model.Or(others), names)
        written = [] if rule.condition == ALWAYS else [rule.condition]
        result[rule.name] = replace(rule, condition=join_and([*written, conditions[names]]))
    return result


def _get_target(action: model.Action) -> str:
    """Return the derived value or the decision that `action` gives; otherwise an empty string."""
    if isinstance(action, model.Recommend | model.Require):
        return action.decision
    return action.name if isinstance(action, model.Let) else ""


def _iter_settled_targets(rule: Rule, index: RuleSetIndex, vocabulary: Vocabulary) -> Iterator[str]:
    """Yield what `rule` gives, unless a `require` leaves a choice or reads the candidate."""
    for action in rule.actions:
        if isinstance(action, model.Require):
            candidate_names = {action.decision, *vocabulary.decisions[action.decision].parameters}
            reads = index.get_closure(index.get_condition_names(rule))
            reads_precedent = any(name.startswith(model.PRECEDENT_PREFIX) for name in reads)
            if len(action.outcomes) > 1 or reads_precedent or reads & candidate_names:
                continue
        if target := _get_target(action):
            yield target


def _build_applicability(rule: Rule, index: RuleSetIndex) -> Expression:
    """Return the condition that `rule` holds, and that no exception or overriding rule does."""
    overriders = (_build_own_condition(other) for other in index.overriders.get(rule, ()))
    return join_and([_build_own_condition(rule), *map(model.Not, overriders)])


def _build_own_condition(rule: Rule) -> Expression:
    if rule.unless == NEVER:
        return rule.condition
    return model.And((rule.condition, model.Not(rule.unless)))
