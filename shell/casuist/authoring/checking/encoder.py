"""Encodes three-valued conditions as two-valued terms over axes.

An opaque expression gets an unconstrained axis of its own. An unsatisfiable term is therefore a
proof, but a solution must be confirmed by the interpreter.
"""

from collections import defaultdict
from contextlib import suppress
from copy import copy
from typing import Any

import numpy as np

from casuist.authoring.checking.axes import (
    FALSE,
    OTHER,
    TRUE,
    Axis,
    Term,
    join_and,
    join_or,
    negate,
)
from casuist.authoring.checking.axis_registry import AxisRegistry
from casuist.authoring.checking.bound_encoder import BoundEncoder, UnencodableError
from casuist.authoring.checking.branches import (
    MAX_BRANCHES,
    AxisValue,
    TermPair,
    combine_branches,
    combine_or,
    compare_axis,
    encode_known,
    from_booleans,
)
from casuist.authoring.checking.value_encoder import ValueEncoder
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.rules import model
from casuist.rules.interpreter import operations
from casuist.rules.interpreter.bounds import is_bounded
from casuist.rules.interpreter.context import EvaluationContext
from casuist.rules.model import MIRRORED, OPPOSITE, Expression, Rule
from casuist.vocabulary.attributes import NO, YES
from casuist.vocabulary.columns import Facts

_YES = frozenset([YES.name])


class TermEncoder:
    """Encodes the rules of a domain as terms, and collects the axes that they test."""

    def __init__(self, knowledge: KnowledgeBase) -> None:
        self._knowledge = knowledge
        context = EvaluationContext(knowledge.vocabulary, knowledge.rule_set, Facts(1, {}))
        self._context = context
        self.rule_index = context.rule_index
        self.attributes, self.terms = context.attributes, context.terms
        self.registry = AxisRegistry()
        self.opaque: set[Expression] = set()
        """The conditions that could not be encoded."""
        self._substring_terms: dict[Axis, dict[str, Term]] = defaultdict(dict)
        self._set_assumed_names(knowledge.vocabulary.assumed_names)
        self._assumption_free = copy(self)
        """Encodes critical guards. It shares the axes, and no cache."""
        self._assumption_free._set_assumed_names(frozenset())

    def _set_assumed_names(self, names: frozenset[str]) -> None:
        """Set the attributes whose assumed values apply, and start with empty caches."""
        self._assumed_names = names
        self.values = ValueEncoder(self, self._knowledge, self._context, names)
        self._truth_cache: dict[Expression | int, tuple[TermPair, Expression]] = {}
        self._exceptions: dict[Rule, TermPair] = {}

    def encode_rule(self, rule: Rule) -> Term:
        return join_and([self.encode_when(rule).true, negate(self.encode_unless(rule).true)])

    def encode_firm(self, rule: Rule) -> Term:
        """Return the term under which `rule` applies and all its exceptions are false."""
        return join_and([self.encode_when(rule).true, self.encode_unless(rule).false])

    def encode_inactive(self, rule: Rule) -> Term:
        return join_or([self.encode_when(rule).false, self.encode_unless(rule).true])

    def encode_when(self, rule: Rule) -> TermPair:
        return self._get_encoder(rule).encode(rule.condition)

    def _get_encoder(self, rule: Rule) -> "TermEncoder":
        if self._assumed_names and rule.ignores_assumptions:
            return self._assumption_free
        return self

    def encode_unless(self, rule: Rule) -> TermPair:
        if not self.rule_index.has_exceptions(rule):
            return TermPair(FALSE, TRUE)
        if (encoder := self._get_encoder(rule)) is not self:
            return encoder.encode_unless(rule)
        if rule not in self._exceptions:
            exceptions = [self.encode(rule.unless)]
            for other in self.rule_index.overriders.get(rule, ()):
                when, exempt = self.encode_when(other), self.encode(other.unless).true
                defeats = join_and([when.true, negate(exempt)])
                exceptions.append(TermPair(defeats, join_or([when.false, exempt])))
            self._exceptions[rule] = combine_or(exceptions)
        return self._exceptions[rule]

    def encode_blank(self, name: str) -> Term:
        """Return the term under which `name` has no input value, so that rules derive it."""
        attribute = self._knowledge.vocabulary.attributes.get(name)
        return negate(self.registry.get_input_axis(attribute).known) if attribute else TRUE

    def encode(self, condition: Expression) -> TermPair:
        key = id(condition) if isinstance(condition, model.And | model.Or) else condition
        if (entry := self._truth_cache.get(key)) is None:
            entry = self._truth_cache[key] = (self._encode_new(condition), condition)
        return entry[0]

    def _encode_new(self, condition: Expression) -> TermPair:
        match condition:
            case model.And(parts):
                both = [self.encode(part) for part in parts]
                return TermPair(join_and(s.true for s in both), join_or(s.false for s in both))
            case model.Or(parts):
                return combine_or([self.encode(part) for part in parts])
            case model.Not(inner):
                return TermPair(*reversed(self.encode(inner)))
            case model.Compare():
                return self._encode_compare(condition)
            case model.OneOf(subject, values, maybe):
                return self._encode_one_of(subject, values, maybe)
            case model.Known(model.Name(name)) if name in self._assumed_names:
                known = encode_known(self.values.expand_name(self.attributes[name]) or [])
                return TermPair(known, negate(known))
            case model.Known(subject):
                known = self.encode_has_value(subject)
                return TermPair(known, negate(known))
            case model.Contains():
                return self._encode_contains(condition)
            case model.Name() | model.Constant() | model.IfElse():
                return self._encode_one_of(condition, _YES, frozenset())
        return self._encode_opaque(condition)

    def encode_has_value(self, value: Expression) -> Term:
        return encode_known(self.values.get_branches(value))

    def _encode_contains(self, test: model.Contains) -> TermPair:
        results = []
        for text_term, text in self.values.get_branches(test.subject):
            for part_term, part in self.values.get_branches(test.part):
                if not isinstance(part, str):
                    return self._encode_opaque(test)
                if isinstance(text, str):
                    holds = operations.fold_text(part) in operations.fold_text(text)
                    truth = from_booleans(holds, not holds)
                elif text.axis.attribute and OTHER in text.axis.values:
                    term = self._encode_substring(text.axis, operations.fold_text(part))
                    truth = TermPair(term, join_and([text.axis.known, negate(term)]))
                else:
                    return self._encode_opaque(test)
                results.append((join_and([text_term, part_term]), truth))
        return combine_branches(results)

    def _encode_substring(self, axis: Axis, part: str) -> Term:
        """Return the term under which the text on `axis` contains the folded text `part`."""
        terms = self._substring_terms[axis]
        if part not in terms:
            member = self.registry.get_axis(
                (axis, part), attribute=axis.attribute, member=part, values={True: None}
            )
            # A text that contains one part also contains each substring of that part.
            longer = [term for other, term in terms.items() if part in other]
            shorter = [term for other, term in terms.items() if other in part]
            terms[part] = join_and([join_or([member.known, *longer]), *shorter])
        unlisted = join_and([axis.test_values([OTHER]), terms[part]])
        return join_or([axis.test_substring(part), unlisted])

    def _encode_opaque(self, condition: Expression) -> TermPair:
        self.opaque.add(condition)
        axis = self.registry.get_opaque_axis(condition)
        axis.values.update({YES.name: None, NO.name: None})
        return TermPair(axis.test_values([YES.name]), axis.test_values([NO.name]))

    def _encode_one_of(
        self, subject: Expression, values: frozenset[str], maybe: frozenset[str]
    ) -> TermPair:
        results = []
        for term, value in self.values.get_branches(subject):
            if not isinstance(value, AxisValue):
                truth = operations.one_of(operations.create_constant(value, 1), values, maybe)
                sides = from_booleans(bool(truth.is_true[0]), not truth.is_not_false[0])
            elif value.axis.is_numeric:  # An opaque value has no known list of values.
                sides = self._encode_opaque(model.OneOf(subject, values, maybe))
            else:
                sides = self._encode_in(value.axis, values, maybe)
            results.append((term, sides))
        return combine_branches(results)

    def _encode_in(self, axis: Axis, values: frozenset[str], maybe: frozenset[str]) -> TermPair:
        if frozenset() in axis.values:
            has = {
                name: self.registry.get_axis(
                    (axis, name), attribute=axis.attribute, member=name, values={True: None}
                ).known
                for name in sorted(values | maybe)
            }
            true = join_or(has[name] for name in sorted(values))
            false = negate(join_or(has.values()))
        else:
            if OTHER in axis.values:
                axis.values.update(dict.fromkeys(sorted(values | maybe)))
            true, false = axis.test_values(values), negate(axis.test_values(values | maybe))
        return TermPair(join_and([axis.known, true]), join_and([axis.known, false]))

    def _encode_compare(self, test: model.Compare) -> TermPair:
        if is_bounded(self._context, test.left) or is_bounded(self._context, test.right):
            with suppress(UnencodableError):
                return self._encode_bounded(test)
        lefts, rights = (
            # The branches of a bounded number would omit the results that its bounds decide.
            self.values.get_opaque_branches(side)
            if is_bounded(self._context, side)
            else self.values.get_branches(side)
            for side in (test.left, test.right)
        )
        if len(lefts) * len(rights) > MAX_BRANCHES:
            return self._encode_opaque(test)
        results = []
        for left_term, left in lefts:
            for right_term, right in rights:
                if (truth := self._compare_values(test, left, right)) is None:
                    return self._as_difference(test)
                results.append((join_and([left_term, right_term]), truth))
        if any(self.values.is_opaque(value) for _where, value in (*lefts, *rights)):
            self.opaque.add(test)
        return combine_branches(results)

    def _encode_bounded(self, test: model.Compare) -> TermPair:
        bounds = BoundEncoder(self, self._context)
        operators = (test.operator, OPPOSITE[test.operator])
        truth = TermPair(*(bounds.encode_throughout(o, test.left, test.right) for o in operators))
        if bounds.has_opaque_parts:
            self.opaque.add(test)
        return truth

    def _compare_values(self, test: model.Compare, left: Any, right: Any) -> TermPair | None:
        operator: str = test.operator
        if isinstance(right, AxisValue):
            operator, left, right = MIRRORED[operator], right, left
        if isinstance(right, AxisValue):
            return None
        if not isinstance(right, float) and operator not in ("=", "!="):
            return None
        if not isinstance(left, AxisValue):
            columns = operations.create_constant(left, 1), operations.create_constant(right, 1)
            holds = bool(operations.compare(operator, *columns).is_true[0])
            return from_booleans(holds, not holds)
        if left.axis.is_numeric != isinstance(right, float):
            return None
        if not left.axis.is_numeric:
            equal = self._encode_in(left.axis, frozenset([right]), frozenset())
            return equal if operator == "=" else TermPair(equal.false, equal.true)
        cut = float(f"{(right - left.shift) / left.scale:.15g}")
        if not np.isfinite(cut):
            return None
        return compare_axis(left.axis, operator if left.scale > 0 else MIRRORED[operator], cut)

    def _as_difference(self, test: model.Compare) -> TermPair:
        """Model two non-constant operands by their difference, so `a < b` excludes `b <= a`."""
        operator: str = test.operator
        self.opaque.add(test)
        pair = model.Compare("=", test.left, test.right)
        if self.registry.has_opaque_number(mirrored := model.Compare("=", test.right, test.left)):
            operator, pair = MIRRORED[operator], mirrored
        return compare_axis(self.registry.get_opaque_axis(pair, is_numeric=True), operator, 0.0)
