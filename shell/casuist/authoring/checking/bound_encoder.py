"""Encodes comparisons that bounds can decide, with the results of `rules.interpreter.bounds`."""

import math
from collections.abc import Sequence
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

from casuist.authoring.checking.axes import FALSE, TRUE, All, Not, Term, join_and, join_or, negate
from casuist.rules import model
from casuist.rules.interpreter.bounds import NO_VALUE, get_scaling, is_bounded, normalize_expression
from casuist.rules.interpreter.context import EvaluationContext
from casuist.rules.model import Expression

if TYPE_CHECKING:
    from casuist.authoring.checking.encoder import TermEncoder

_MAX_VALUES = 200
_MAX_DEPTH = 40
_MAX_TERMS = 5_000
_MAX_TREE_SIZE = 40_000
"""The solver visits a shared term once for each path to it."""


class UnencodableError(Exception):
    """The comparison is too large, or adds two numbers that both have a continuous range."""


class _Threshold(NamedTuple):
    """The test that the upper or the lower bound of a number is above `value`, or reaches it."""

    is_upper: bool
    is_strict: bool
    value: float

    def move_to(self, value: float) -> "_Threshold":
        return self._replace(value=_denoise(value))

    def mirror(self) -> "_Threshold":
        """Return the test of `x` that holds exactly where this test of `-x` does not."""
        return _Threshold(not self.is_upper, not self.is_strict, -self.value)


class BoundEncoder:
    """Encodes one comparison. A sum becomes a decision diagram over its partial totals."""

    def __init__(self, encoder: "TermEncoder", context: EvaluationContext) -> None:
        self._encoder, self._context = encoder, context
        self._terms: dict[tuple[Expression, _Threshold], Term] = {}
        self._values: dict[Expression, frozenset[float] | None] = {}
        self._tree_sizes: dict[Term, int] = {}
        self._depth = 0
        self.has_opaque_parts = False

    def encode_throughout(self, operator: str, left: Expression, right: Expression) -> Term:
        """Return the term under which `operator` holds for all values within the bounds."""
        if operator in ("=", "!="):
            signs = ("<=", ">=") if operator == "=" else ("<", ">")
            terms = [self.encode_throughout(sign, left, right) for sign in signs]
            return join_and(terms) if operator == "=" else join_or(terms)
        difference = model.Arithmetic("-", left, right)
        if operator in (">", ">="):
            return self._encode(difference, _Threshold(False, operator == ">", 0.0))
        return negate(self._encode(difference, _Threshold(True, operator == "<=", 0.0)))

    def _encode(self, number: Expression, test: _Threshold) -> Term:
        if math.isinf(test.value) and (test.value > 0) == test.is_strict:
            return FALSE if test.is_strict else TRUE
        if (term := self._terms.get((number, test))) is None:
            if self._depth > _MAX_DEPTH or len(self._terms) > _MAX_TERMS:
                raise UnencodableError
            self._depth += 1
            term = self._terms[number, test] = self._encode_new(normalize_expression(number), test)
            self._depth -= 1
            if self._get_tree_size(term) > _MAX_TREE_SIZE:
                raise UnencodableError
        return term

    def _get_tree_size(self, term: Term) -> int:
        if term not in self._tree_sizes:
            parts = term.parts if isinstance(term, All) else ()
            parts = (term.part,) if isinstance(term, Not) else parts
            self._tree_sizes[term] = 1 + sum(map(self._get_tree_size, parts))
        return self._tree_sizes[term]

    def _encode_new(self, number: Expression, test: _Threshold) -> Term:
        if number is NO_VALUE:
            return TRUE if test.is_upper else FALSE
        if isinstance(number, model.Constant) and isinstance(number.value, float):
            value = _denoise(number.value)
            return (
                TRUE if (value > test.value if test.is_strict else value >= test.value) else FALSE
            )
        match number if is_bounded(self._context, number) else None:
            case model.Name(name):
                return self._encode_alternatives(self._get_alternatives(name), test)
            case model.IfElse(condition, then, otherwise):
                true, false = self._encoder.encode(condition)
                alternatives = [(negate(false), then), (negate(true), otherwise)]
                return self._encode_alternatives(alternatives, test)
            case model.Call(name, arguments):
                terms = [self._encode(argument, test) for argument in arguments]
                return join_or(terms) if name == "max" else join_and(terms)
            case model.Total((first, *rest)):
                if not rest:
                    return self._encode(first, test)
                return self._encode_sum(first, model.Total(tuple(rest)), test)
            case model.Arithmetic("+", left, right):
                return self._encode_sum(left, right, test)
            case model.Arithmetic("-", left, right):
                return self._encode_sum(left, _negate_number(right), test)
            case model.Arithmetic() as formula if scaling := get_scaling(formula):
                operand, factor = scaling
                scaled = test.move_to(test.value / abs(factor))
                if factor > 0:
                    return self._encode(operand, scaled)
                return negate(self._encode(operand, scaled.mirror()))
            case model.Aggregate():
                raise UnencodableError
        return self._encode_plain(number, test)

    def _encode_plain(self, number: Expression, test: _Threshold) -> Term:
        """Encode a number that is either known or unbounded."""
        is_known = self._encoder.encode_has_value(number)
        holds = is_known if test.value < 0 else FALSE
        if math.isfinite(test.value):
            limit = model.Constant(test.value)
            comparison = model.Compare(">" if test.is_strict else ">=", number, limit)
            holds = self._encoder.encode(comparison).true
            self.has_opaque_parts |= comparison in self._encoder.opaque
        return join_or([holds, negate(is_known)]) if test.is_upper else holds

    def _get_alternatives(self, name: str) -> list[tuple[Term, Expression]]:
        lets = self._context.rule_index.lets[name]
        conditions = [self._encoder.encode(rule.condition) for rule, _value in lets]
        is_open = negate(join_or(condition.true for condition in conditions))
        return [
            (join_or([true, join_and([is_open, negate(false)])]), value)
            for (true, false), (_rule, value) in zip(conditions, lets, strict=True)
        ]

    def _encode_alternatives(
        self, alternatives: Sequence[tuple[Term, Expression]], test: _Threshold
    ) -> Term:
        """An upper bound passes if any possible alternative does; a lower bound if all do."""
        pairs = [(possible, self._encode(value, test)) for possible, value in alternatives]
        if all(term is pairs[0][1] for _possible, term in pairs):
            return pairs[0][1]
        if test.is_upper:
            return join_or(map(join_and, pairs))
        return join_and(join_or([negate(possible), term]) for possible, term in pairs)

    def _encode_sum(self, left: Expression, right: Expression, test: _Threshold) -> Term:
        options = [
            (a, b, v) for a, b in ((left, right), (right, left)) if (v := self._get_values(a))
        ]
        if not options:
            raise UnencodableError
        discrete, other, values = min(options, key=lambda option: len(option[2]))
        if test.value == -math.inf:  # Neither operand may be unbounded below.
            return join_and([self._encode(left, test), self._encode(right, test)])
        terms = [
            join_and(
                [
                    self._encode(discrete, test._replace(is_strict=False, value=value)),
                    self._encode(other, test.move_to(test.value - value)),
                ]
            )
            for value in sorted(values)
        ]
        if test.is_upper:  # One operand that is unbounded above is enough.
            terms += (self._encode(x, _Threshold(True, False, math.inf)) for x in (left, right))
        return join_or(terms)

    def _get_values(self, number: Expression) -> frozenset[float] | None:
        """Return the finite values that a bound of `number` can have, or None for too many."""
        if number not in self._values:
            values = self._compute_values(normalize_expression(number))
            is_small = values is not None and len(values) <= _MAX_VALUES
            self._values[number] = frozenset(map(_denoise, values or ())) if is_small else None
        return self._values[number]

    def _compute_values(self, number: Expression) -> set[float] | None:
        if number is NO_VALUE:
            return set()
        match number if is_bounded(self._context, number) else None:
            case model.Name(name):
                return self._unite_values([v for _rule, v in self._context.rule_index.lets[name]])
            case model.IfElse(_condition, then, otherwise):
                return self._unite_values([then, otherwise])
            case model.Call(_name, arguments):
                return self._unite_values(arguments)
            case model.Total(terms):
                return self._add_values(terms)
            case model.Arithmetic("+", left, right):
                return self._add_values([left, right])
            case model.Arithmetic("-", left, right):
                return self._add_values([left, _negate_number(right)])
            case model.Arithmetic() as formula if scaling := get_scaling(formula):
                values = self._get_values(scaling[0])
                return None if values is None else {value * scaling[1] for value in values}
        branches = [value for _term, value in self._encoder.values.get_branches(number)]
        return set(branches) if all(isinstance(value, float) for value in branches) else None

    def _unite_values(self, numbers: Sequence[Expression]) -> set[float] | None:
        sets = [self._get_values(number) for number in numbers]
        return None if None in sets else {value for values in sets for value in values or ()}

    def _add_values(self, numbers: Sequence[Expression]) -> set[float] | None:
        totals = {0.0}
        for number in numbers:
            if (values := self._get_values(number)) is None or len(totals) > _MAX_VALUES:
                return None
            totals = {_denoise(a + b) for a, b in product(totals, values)}
        return totals


def _negate_number(number: Expression) -> Expression:
    if isinstance(number, model.Constant) and isinstance(number.value, float):
        return model.Constant(-number.value)
    return model.Arithmetic("*", model.Constant(-1.0), number)


def _denoise(number: float) -> float:
    return float(f"{number:.14g}")
