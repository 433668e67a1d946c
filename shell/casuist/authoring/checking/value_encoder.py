"""Expands names and formulas into branches: each value with the term under which it is given."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial, reduce
from typing import TYPE_CHECKING, Any

from casuist.authoring.checking.axes import (
    TRUE,
    Axis,
    Term,
    join_and,
    join_or,
    negate,
)
from casuist.authoring.checking.axis_registry import is_multivalued
from casuist.authoring.checking.branches import (
    MAX_BRANCHES,
    AxisValue,
    Branches,
    TermPair,
    are_constant,
    encode_known,
    merge_branches,
    to_branches,
)
from casuist.authoring.checking.outcome_sources import is_rule_only
from casuist.explanation.why_not import get_proposing_rules
from casuist.knowledge_base.decision_rules import get_action_outcomes
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.rules import model
from casuist.rules.interpreter import operations
from casuist.rules.interpreter.bounds import is_bounded
from casuist.rules.interpreter.context import EvaluationContext
from casuist.rules.model import Expression
from casuist.vocabulary.attributes import NO, YES, Attribute
from casuist.vocabulary.columns import Column

if TYPE_CHECKING:
    from casuist.authoring.checking.encoder import TermEncoder

_MAX_OPERANDS = 8
_MAX_SUM_TERMS = 30


class ValueEncoder:
    """Encodes the values that `encoder` compares. A blank in `assumed_names` takes its default."""

    def __init__(
        self,
        encoder: "TermEncoder",
        knowledge: KnowledgeBase,
        context: EvaluationContext,
        assumed_names: frozenset[str],
    ) -> None:
        self._encoder, self._knowledge, self._context = encoder, knowledge, context
        self._registry, self._assumed_names = encoder.registry, assumed_names
        self._opaque_axes: set[Axis] = set()
        self._branch_cache: dict[Expression, Branches] = {}

    def is_opaque(self, value: Any) -> bool:
        return isinstance(value, AxisValue) and value.axis in self._opaque_axes

    def get_branches(self, value: Expression) -> Branches:
        if isinstance(value, model.Constant):
            return [(TRUE, value.value)]
        if (branches := self._branch_cache.get(value)) is None:
            branches = self._expand_value(value)
            if branches is None or (len(branches) > MAX_BRANCHES and not are_constant(branches)):
                branches = self.get_opaque_branches(value)
            self._branch_cache[value] = branches
        return branches

    def get_opaque_branches(self, number: Expression) -> Branches:
        self._opaque_axes.add(axis := self._registry.get_opaque_axis(number, is_numeric=True))
        return to_branches(axis)

    def _expand_value(self, value: Expression) -> Branches | None:
        match value:
            case model.Name(name) if name in self._knowledge.rule_set.precedent_values:
                return to_branches(
                    self._registry.get_axis(name, self._context.terms[name], reads=value.names)
                )
            case model.Name(name) if name in self._context.attributes:
                branches = self.expand_name(attribute := self._context.attributes[name])
                if branches is None or name not in self._assumed_names:
                    return branches
                return [*branches, (negate(encode_known(branches)), attribute.assumed_value)]
            case model.Name(name) if name in self._context.terms:  # A column, in a rule about rows.
                return to_branches(
                    self._registry.get_axis(name, self._context.terms[name], reads=value.names)
                )
            case model.Call("only_row", (result, _row)):
                return self.get_branches(result)
            case model.IfElse(condition, then, otherwise):
                return self._expand_if_else(self._encoder.encode(condition), then, otherwise)
            case model.Call("min" | "max", parts) if any(
                is_bounded(self._context, p) for p in parts
            ):
                return None  # It may have a value while an argument has none.
            case model.Total(terms) if len(terms) <= _MAX_SUM_TERMS:
                return self.get_branches(reduce(partial(model.Arithmetic, "+"), terms))
            case model.Arithmetic() | model.Call():
                return self._expand_formula(value)
            case _ if isinstance(value, model.CONDITIONS):
                return list(zip(self._encoder.encode(value), (YES.name, NO.name), strict=True))
        return None

    def _expand_if_else(self, test: TermPair, then: Expression, otherwise: Expression) -> Branches:
        firsts, seconds = self.get_branches(then), self.get_branches(otherwise)
        branches = [(join_and([test.true, term]), value) for term, value in firsts]
        branches += [(join_and([test.false, term]), value) for term, value in seconds]
        # Where both branches have the same value, the condition may be unknown.
        branches += [(join_and([a, b]), x) for a, x in firsts for b, y in seconds if x == y]
        return merge_branches(branches)

    def _expand_formula(self, formula: model.Arithmetic | model.Call) -> Branches | None:
        choices: list[tuple[Term, tuple[Any, ...]]] = [(TRUE, ())]
        if len(formula.operands) > _MAX_OPERANDS:  # The totals and lists of tables.
            return None
        for operand in formula.operands:
            options = self.get_branches(operand)
            if len(choices) * len(options) > MAX_BRANCHES:
                return None
            choices = [(join_and([a, b]), (*xs, x)) for a, xs in choices for b, x in options]
        branches: Branches = []
        for term, values in choices:
            if any(isinstance(value, AxisValue) for value in values):
                if (result := _to_linear(formula, *values)) is None:
                    return None
            elif isinstance(formula, model.Call) and formula.name.endswith("_of_rows"):
                return None
            elif (result := _evaluate_constant(formula, values)) is None:
                continue
            branches.append((term, result))
        return merge_branches(branches)

    def expand_name(self, attribute: Attribute) -> Branches | None:
        name, vocabulary = attribute.name, self._knowledge.vocabulary
        if name in vocabulary.all_results:
            return to_branches(self._get_result_axis(attribute))
        if name not in self._context.rule_index.lets and name in vocabulary.attributes:
            return to_branches(self._registry.get_input_axis(attribute))
        if (
            name in self._context.rule_index.computations
            or name not in self._context.rule_index.lets
        ):
            return None
        blank = self._encoder.encode_blank(name)
        branches = [] if blank is TRUE else to_branches(self._registry.get_input_axis(attribute))
        for rule, value in self._context.rule_index.lets[name]:
            applies = join_and([blank, self._encoder.encode_rule(rule)])
            branches += [(join_and([applies, term]), x) for term, x in self.get_branches(value)]
        branches = merge_branches(branches)
        is_listed = not attribute.kind.is_numeric and not is_multivalued(attribute)
        if not is_listed or len(branches) < 2 or not are_constant(branches):
            return branches
        # A separate axis lets the solver handle a condition before, or without, its inputs.
        premises = {value: term for term, value in branches}
        key = name, self._assumed_names & self._context.rule_index.get_closure(frozenset([name]))
        return to_branches(
            self._registry.get_axis(key, values=dict.fromkeys(premises), reasons=premises)
        )

    def _get_result_axis(self, attribute: Attribute) -> Axis:
        """Return the axis of a decision or parameter. Without cases, a rule must propose it."""
        name = attribute.name
        axis = self._registry.get_axis(name, attribute, reads=frozenset([name]))
        rules = self._knowledge.decision_rules.get(name)
        if not rules or not is_rule_only(self._knowledge, name) or rules.candidate_guards:
            return axis
        if attribute.levels and tuple(axis.values) == attribute.levels:
            pairs = [
                (rule, get_action_outcomes(action)) for rule, action in get_proposing_rules(rules)
            ]
            axis.reasons = {
                level: join_or(
                    self._encoder.encode_rule(r) for r, outcomes in pairs if level in outcomes
                )
                for level in attribute.levels
            }
        return axis


def _evaluate_constant(formula: model.Arithmetic | model.Call, values: Iterable[Any]) -> Any:
    columns: list[Column] = [operations.create_constant(value, 1) for value in values]
    if isinstance(formula, model.Arithmetic):
        return operations.calculate(formula.operator, *columns).at(0)
    return formula.function(*columns).at(0)


def _to_linear(formula: model.Arithmetic | model.Call, *values: Any) -> AxisValue | None:
    """Return an axis value shifted or scaled by a constant; None for any other formula."""
    match getattr(formula, "operator", ""), *values:
        case ("+", AxisValue() as x, float(c)) | ("+", float(c), AxisValue() as x):
            return replace(x, shift=x.shift + c)
        case "-", AxisValue() as x, float(c):
            return replace(x, shift=x.shift - c)
        case "-", float(c), AxisValue() as x:
            return AxisValue(x.axis, -x.scale, c - x.shift)
        case ("*", AxisValue() as x, float(c)) | ("*", float(c), AxisValue() as x) if x.scale * c:
            return AxisValue(x.axis, x.scale * c, x.shift * c)
        case "/", AxisValue() as x, float(c) if c and x.scale / c:
            return AxisValue(x.axis, x.scale / c, x.shift / c)
    return None
