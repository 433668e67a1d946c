"""The kinds of rule conflict: which rules compete, when two conflict, and how to confirm it."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from casuist.authoring.checking.axes import TRUE, Term, join_and, join_or, negate
from casuist.authoring.checking.encoder import TermEncoder
from casuist.authoring.checking.example_batch import ExampleBatch
from casuist.decision_cycle.candidates import create_candidate_outcomes
from casuist.decision_cycle.proposal import find_combination
from casuist.decision_cycle.selection import SelectionReason
from casuist.explanation.why_not import get_proposing_rules
from casuist.i18n import _
from casuist.knowledge_base.decision_rules import DecisionRules, get_action_outcomes
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.rules import model
from casuist.rules.decision_tables.uniqueness import get_marker_name
from casuist.rules.interpreter.context import EvaluationContext
from casuist.rules.interpreter.operations import compare
from casuist.rules.model import DecisionTable, Expression, Rule
from casuist.vocabulary.attributes import Attribute
from casuist.vocabulary.columns import Mask, create_mask
from casuist.vocabulary.display import format_value


@dataclass(frozen=True, eq=False)
class RuleConclusion:
    """What one rule concludes. Conclusions with equal `content` never conflict."""

    rule: Rule
    content: Any


class _Assigned(NamedTuple):
    """The content of a conclusion that assigns or bounds a value."""

    operator: str
    value: Expression
    outcomes: tuple[str, ...] = ()
    """For a proposed parameter, the outcomes that it belongs to."""


class ConflictGroup:
    """Rules that conclude about the same subject, and the conditions for two to conflict."""

    conclusions: Sequence[RuleConclusion]
    table: DecisionTable | None = None
    """The decision table, if the group compares its rows with each other."""

    def __init__(self, encoder: TermEncoder, subject: Attribute | None) -> None:
        self.encoder, self.subject = encoder, subject

    def encode_rule(self, conclusion: RuleConclusion, *, firmly: bool) -> Term:
        encode = self.encoder.encode_firm if firmly else self.encoder.encode_rule
        return encode(conclusion.rule)

    def get_conflict_terms(
        self, first: RuleConclusion, second: RuleConclusion, *, firmly: bool
    ) -> list[Term] | None:
        """Return the further terms required for a conflict, or None if it is impossible."""
        return []

    def get_required(self, first: RuleConclusion, second: RuleConclusion) -> frozenset[str]:
        """Return the names that must have values, besides those in the conditions."""
        return frozenset()

    def confirm(self, batch: ExampleBatch, first: RuleConclusion, second: RuleConclusion) -> Mask:
        raise NotImplementedError

    def format_message(self, first: RuleConclusion, second: RuleConclusion) -> str:
        assert self.subject is not None
        return _(
            "{first} and {second} both apply, and give {name} different values",
            first=first.rule.name,
            second=second.rule.name,
            name=self.subject.title,
        )

    def format_hint(self, first: RuleConclusion, second: RuleConclusion) -> str:
        return _(
            "narrow a condition, or add `overrides {other}` to {rule} if that one should win",
            rule=second.rule.name,
            other=first.rule.name,
        )


def _match_both(context: EvaluationContext, first: RuleConclusion, second: RuleConclusion) -> Mask:
    first_applies = context.get_applicability(first.rule).applies
    return first_applies & context.get_applicability(second.rule).applies


class _UniqueRowGroup(ConflictGroup):
    def __init__(self, encoder: TermEncoder, table: DecisionTable, rules: dict[str, Rule]) -> None:
        super().__init__(encoder, None)
        self.table = table
        names = (row.name for row in table.rows)
        self.conclusions = [RuleConclusion(rules[name], name) for name in names if name in rules]

    def confirm(self, batch: ExampleBatch, first: RuleConclusion, second: RuleConclusion) -> Mask:
        return _match_both(batch.get_context(first.rule, second.rule), first, second)

    def format_message(self, first: RuleConclusion, second: RuleConclusion) -> str:
        return _(
            "rows {first} and {second} overlap, but the table's hit policy is `unique`",
            first=first.rule.name,
            second=second.rule.name,
        )

    def format_hint(self, first: RuleConclusion, second: RuleConclusion) -> str:
        return _("narrow one row, or use `hit: first` so that the earlier row wins")


class _ValueGroup(ConflictGroup):
    """Values and bounds for one name. A conclusion's content is an `_Assigned`."""

    def __init__(
        self,
        encoder: TermEncoder,
        subject: Attribute,
        conclusions: list[RuleConclusion],
        rules: DecisionRules | None = None,
    ) -> None:
        super().__init__(encoder, subject)
        self.conclusions, self._name, self._rules = conclusions, subject.name, rules
        self._blank = encoder.encode_blank(subject.name)

    def _build_test(self, first: RuleConclusion, second: RuleConclusion) -> model.Compare | None:
        operator, value, outcomes = first.content
        other_operator, other, other_outcomes = second.content
        tests: dict[str, Any] = {"==": "!=", "<=>=": "<", ">=<=": ">"}
        if operator + other_operator not in tests or value == other:
            return None
        if outcomes != other_outcomes and set(outcomes).isdisjoint(other_outcomes):
            return None
        return model.Compare(tests[operator + other_operator], value, other)

    def get_conflict_terms(
        self, first: RuleConclusion, second: RuleConclusion, *, firmly: bool
    ) -> list[Term] | None:
        if (test := self._build_test(first, second)) is None:
            return None
        if isinstance(test.left, model.Constant) and isinstance(test.right, model.Constant):
            return [self._blank, self.encoder.encode(test).true]
        return [self._blank]

    def get_required(self, first: RuleConclusion, second: RuleConclusion) -> frozenset[str]:
        names: frozenset[str] = first.content.value.names | second.content.value.names
        return names

    def confirm(self, batch: ExampleBatch, first: RuleConclusion, second: RuleConclusion) -> Mask:
        test = self._build_test(first, second)
        assert test is not None

        def find_conflicts(context: EvaluationContext) -> Mask:
            left, right = map(context.evaluate_expression, (test.left, test.right))
            return _match_both(context, first, second) & compare(test.operator, left, right).is_true

        if self._rules is None:
            context = batch.get_context(first.rule, second.rule, reads=test.names)
            blank = context.get_derivation(self._name).blank
            return find_conflicts(context) & (False if blank is None else blank)
        result = batch.get_result(self._rules.decision.name, by_rules=bool(first.content.outcomes))
        names = test.names.union(
            *(batch.rule_index.get_condition_names(c.rule) for c in (first, second))
        )
        result_names = {self._rules.decision.name, *self._rules.parameters}
        if result_names.isdisjoint(batch.rule_index.get_closure(names)):
            return find_conflicts(result.context)
        mask = np.zeros(result.context.size, np.bool_)
        for guarded in result.selection.rounds:
            mask[guarded.candidates.rows[find_conflicts(guarded.adapted.proposal_context)]] = True
        # A conflict on a candidate that is not selected does not count.
        conflicts = result.justification.conflicts
        return mask & conflicts.get_mask(lambda conflict: conflict.name == self._name)


class _OutcomeGroup(ConflictGroup):
    def __init__(
        self, encoder: TermEncoder, rules: DecisionRules, conclusions: list[RuleConclusion]
    ) -> None:
        super().__init__(encoder, rules.decision.outcome)
        self.conclusions, self._rules = conclusions, rules
        self._outcome = outcome = rules.decision.outcome
        candidates = create_candidate_outcomes(rules.decision, outcome.levels)
        self._candidates = {candidate.name: candidate for candidate in candidates}
        self._combined = [c for c in self._candidates.values() if c.parts or c.optional_parts]
        self._permitted_terms: dict[tuple[str, bool, bool], Term] = {}

    def _can_combine(self, first: str, second: str) -> bool:
        pair = (self._candidates[first], self._candidates[second])
        return first == second or find_combination(self._combined, pair) is not None

    def _is_vetoed(self, outcomes: Sequence[str], outcome: str) -> bool:
        return not outcomes or not self._candidates[outcome].may_contain.isdisjoint(outcomes)

    def _encode_allowed(self, outcome: str, *, firmly: bool, with_requires: bool = True) -> Term:
        """Return the term under which no guard vetoes `outcome`, ignoring candidate guards."""
        if (key := (outcome, firmly, with_requires)) not in self._permitted_terms:
            rules, encoder = self._rules, self.encoder
            guards = [rule for rule, f in rules.forbids if self._is_vetoed(f.outcomes, outcome)]
            guards += [
                rule
                for rule, require in (rules.requires if with_requires else ())
                if not any(self._can_combine(outcome, o) for o in get_action_outcomes(require))
            ]
            self._permitted_terms[key] = join_and(
                encoder.encode_inactive(rule) if firmly else negate(encoder.encode_rule(rule))
                for rule in guards
                if rule not in rules.candidate_guards
            )
        return self._permitted_terms[key]

    def _format_outcomes(self, outcomes: Sequence[str]) -> str:
        if self._outcome.kind.is_numeric or not outcomes:
            return self._outcome.title
        return _(" or ").join(format_value(self._outcome, name) for name in outcomes)


class _RecommendGroup(_OutcomeGroup):
    """A conclusion's content is the recommended outcome."""

    def get_conflict_terms(
        self, first: RuleConclusion, second: RuleConclusion, *, firmly: bool
    ) -> list[Term] | None:
        if self._can_combine(first.content, second.content):
            return None
        return [self._encode_allowed(side.content, firmly=firmly) for side in (first, second)]

    def confirm(self, batch: ExampleBatch, first: RuleConclusion, second: RuleConclusion) -> Mask:
        result = batch.get_result(self._rules.decision.name, by_rules=True)
        rules_disagree = result.selection.has_reason(SelectionReason.RULES_DISAGREE)
        mask = _match_both(result.context, first, second) & rules_disagree
        first_round = result.selection.rounds[0]
        for side in (first, second):
            permitted = first_round.permitted & first_round.candidates.contains_any([side.content])
            mask &= create_mask(len(mask), first_round.candidates.rows[permitted])
        return mask

    def format_message(self, first: RuleConclusion, second: RuleConclusion) -> str:
        return _(
            "{first} recommends {x} where {second} recommends {y}",
            first=first.rule.name,
            second=second.rule.name,
            x=self._format_outcomes([first.content]),
            y=self._format_outcomes([second.content]),
        )


class _GuardGroup(_OutcomeGroup):
    """A conclusion's content is the required outcomes, or None for a `forbid`."""

    def __init__(self, encoder: TermEncoder, rules: DecisionRules) -> None:
        requires, forbids = rules.requires, rules.forbids
        required = [RuleConclusion(rule, get_action_outcomes(action)) for rule, action in requires]
        self._forbidden = {RuleConclusion(rule, None): action.outcomes for rule, action in forbids}
        super().__init__(encoder, rules, [*required, *self._forbidden])
        name, levels = model.Name(self._outcome.name), self._outcome.levels
        read = levels if rules.candidate_guards else ()
        tests = {v: encoder.encode(model.OneOf(name, frozenset([v]))) for v in read}
        self._candidate_terms = {
            choice.name: join_and(t[v not in choice.may_contain] for v, t in tests.items())
            for choice in self._candidates.values()
        }

    def get_conflict_terms(
        self, first: RuleConclusion, second: RuleConclusion, *, firmly: bool
    ) -> list[Term] | None:
        require, other = (first, second) if first.content else (second, first)
        candidate = join_or(self._candidate_terms.get(outcome, TRUE) for outcome in require.content)
        if other.content:
            pairs = product(require.content, other.content)
            return None if any(self._can_combine(a, b) for a, b in pairs) else []
        remaining = [o for o in require.content if not self._is_vetoed(self._forbidden[other], o)]
        if len(remaining) == len(require.content):
            return None
        permitted = (self._encode_allowed(o, firmly=False, with_requires=False) for o in remaining)
        return [candidate, negate(join_or(permitted))]

    def confirm(self, batch: ExampleBatch, first: RuleConclusion, second: RuleConclusion) -> Mask:
        result = batch.get_result(self._rules.decision.name, by_rules=True)
        rules = {first.rule, second.rule}
        return result.justification.conflicts.get_mask(lambda record: set(record.rules) == rules)

    def format_message(self, first: RuleConclusion, second: RuleConclusion) -> str:
        require, other = (first, second) if first.content else (second, first)
        x = self._format_outcomes(require.content)
        fields = {"first": require.rule.name, "second": other.rule.name, "x": x}
        if other.content:
            y = self._format_outcomes(other.content)
            return _("{first} requires {x} where {second} requires {y}", y=y, **fields)
        return _("{first} requires {x} where {second} forbids it", **fields)


def iter_groups(knowledge: KnowledgeBase, encoder: TermEncoder) -> Iterator[ConflictGroup]:
    rules = {rule.name: rule for rule in knowledge.rule_set.rules}
    markers = {get_marker_name(table) for table in knowledge.rules.tables if table.hit == "unique"}
    for table in knowledge.rules.tables:
        if table.hit == "unique":
            yield _UniqueRowGroup(encoder, table, rules)
    for name, lets in encoder.rule_index.lets.items():
        if len(lets) > 1 and name in encoder.attributes and name not in markers:
            values = [RuleConclusion(r, _Assigned("=", _unwrap_value(value))) for r, value in lets]
            yield _ValueGroup(encoder, encoder.attributes[name], values)
    for decision_rules in knowledge.decision_rules.values():
        yield from _group_decision(encoder, decision_rules)


def _group_decision(encoder: TermEncoder, rules: DecisionRules) -> Iterator[ConflictGroup]:
    if not rules.decision.outcome.kind.is_numeric:
        conclusions = [RuleConclusion(rule, action.outcome) for rule, action in rules.recommends]
        yield _RecommendGroup(encoder, rules, conclusions)
    if rules.requires:
        yield _GuardGroup(encoder, rules)
    values: dict[tuple[str, Hashable], list[RuleConclusion]] = defaultdict(list)
    for rule, action in get_proposing_rules(rules):
        for name, value in action.parameters:
            assigned = _Assigned("=", value, get_action_outcomes(action))
            values[name, "proposed"].append(RuleConclusion(rule, assigned))
    for rule, adjust in rules.adjusts:
        assigned = _Assigned(adjust.operator, adjust.value)
        values[adjust.parameter, "adjusted"].append(RuleConclusion(rule, assigned))
    for (name, _step), conclusions in values.items():
        yield _ValueGroup(encoder, rules.parameters[name], conclusions, rules)


def _unwrap_value(value: Expression) -> Expression:
    """Return `value` without the `only_row` check that a unique table wraps around it."""
    is_wrapped = isinstance(value, model.Call) and value.name == "only_row"
    return value.operands[0] if is_wrapped else value
