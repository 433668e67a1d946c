"""Selects and weighs the facts that gave a condition or a formula its value for one query."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from casuist.explanation.fact_wording import (
    describe_name,
    describe_relation,
    describe_value,
    format_bounds,
    format_rounded,
    get_expression_attribute,
    get_expression_title,
    list_broadest_titles,
    strip_conversions,
)
from casuist.explanation.messages import get_rule_title
from casuist.explanation.row_evaluator import RowEvaluator
from casuist.i18n import _, append_remark, join_words, normalize_spaces
from casuist.rules import model
from casuist.rules.interpreter.context import EvaluationContext
from casuist.rules.model import Expression, Rule
from casuist.rules.taxonomies import unwiden_condition
from casuist.vocabulary.attributes import NO, Attribute, Kind
from casuist.vocabulary.display import format_value

_MAX_FACTS = 200
_MAX_DEPTH = 8
"""How many levels of derived values are expanded."""
_MAX_EXPECTED_VALUES = 4

# Factors on a fact's weight: a measurement against a limit says most, and an absence least.
_LIMIT_FACTOR, _CATEGORY_FACTOR, _NO_FACTOR = 3.0, 1.5, 0.4
_DERIVED_FACTOR, _ASSUMED_FACTOR, _KNOWN_FACTOR = 0.3, 0.1, 0.02
_COUNT_FACTOR = 1.2
"""The conditions of a count outrank the facts beside it, so that they are listed together."""
_DEFAULT_FACTOR = 6.0
"""A value that a default rule gave says more than the reasons why other rules do not apply."""
_CLASS_KINDS = (Kind.YES_NO, Kind.CATEGORY, Kind.ORDINAL)
"""A derived class says less than the facts behind it, and any other derived value says more."""


@dataclass(frozen=True)
class DecisiveFact:
    """One statement about the query, such as "Heat is 75 °C, above 70 °C"."""

    subject: str
    """The name of the value that the statement is about, or else its text."""
    text: str
    weight: float
    """Its share of the traced expression, scaled by how much this kind of fact says."""
    rules: tuple[Rule, ...]
    """The rules that derived the values between the traced expression and this fact."""


class _Path(NamedTuple):
    weight: float = 1.0
    rules: tuple[Rule, ...] = ()
    is_decided: bool = False
    """Whether a comparison on the path is decided, which makes unknown facts irrelevant."""
    title: str = ""
    """The title of the rule or formula that is being traced; empty for the outermost one."""

    def scale(self, factor: float) -> "_Path":
        return _Path(self.weight * factor, self.rules, self.is_decided, self.title)


def find_decisive_facts(
    context: EvaluationContext,
    row: int,
    conditions: Iterable[Expression],
    values: Iterable[Expression] = (),
    *,
    expand_rules: bool = True,
    every_branch: bool = False,
) -> list[DecisiveFact]:
    """Return the facts behind `conditions` and the formulas `values`, in the order written.

    Without `expand_rules`, a value that a named rule derives is stated and not traced further.
    Where one of several branches suffices, only one is given, unless `every_branch`.
    """
    collector = _Collector(context, row, expand_rules, every_branch)
    streams = [collector.visit_condition(condition, _Path()) for condition in conditions]
    streams += [collector.visit_value(value, _Path()) for value in values]
    facts = (fact for stream in streams for fact in islice(stream, _MAX_FACTS))
    return [replace(fact, text=normalize_spaces(fact.text)) for fact in facts]


def select_key_facts(facts: Iterable[DecisiveFact], limit: int) -> list[DecisiveFact]:
    """Return the `limit` facts of most weight, with at most one about each subject."""
    by_subject: dict[str, DecisiveFact] = {}
    for fact in sorted(facts, key=lambda fact: -fact.weight):
        by_subject.setdefault(fact.subject, fact)
    return list(by_subject.values())[:limit]


def describe_condition(
    context: EvaluationContext, condition: Expression, row: int, limit: int = 5
) -> tuple[str, ...]:
    """Return the main reasons why `condition` is true, false or unknown in `row`."""
    facts = find_decisive_facts(context, row, [condition], every_branch=True)
    return tuple(fact.text for fact in select_key_facts(facts, limit))


class _Collector:
    def __init__(
        self, context: EvaluationContext, row: int, expand_rules: bool, every_branch: bool
    ) -> None:
        self._context, self._row = context, row
        self._evaluator = RowEvaluator(context, row)
        self._expand_rules, self._every_branch = expand_rules, every_branch
        self._expanded_weights: dict[str, float] = {}

    def visit_condition(self, condition: Expression, path: _Path) -> Iterator[DecisiveFact]:
        """Yield the facts that gave `condition` its truth value, whichever that is."""
        match condition := unwiden_condition(condition)[0]:
            case model.NoOtherRule():
                yield from self._visit_default(condition, path)
            case model.Not(inner):
                yield from self.visit_condition(inner, path)
            case model.And() | model.Or():
                parts = self._select_branches(condition)
                for part in parts:
                    yield from self.visit_condition(part, path.scale(1 / len(parts)))
            case model.Compare(_operator, model.Count() as count):
                yield from self._visit_count(condition, count, path)
            case model.Compare() if self._evaluator.get_truth(condition) is not None:
                yield from self._visit_comparison(condition, path._replace(is_decided=True))
            case model.Contains(subject) if get_expression_title(
                self._context, subject
            ) and self._evaluator.evaluate(subject):
                yield from self._visit_contains(condition, path)
            case model.OneOf(model.Name(name), values) if name in self._context.attributes:
                expected = values if self._evaluator.get_truth(condition) is False else frozenset()
                yield from self._visit_name(name, path, expected)
            case model.Member(value, among):
                yield from self.visit_value(among, path)
                yield from self.visit_value(value, path)
            case model.Known(subject):
                yield from self.visit_value(subject, path.scale(_KNOWN_FACTOR))
            case _:
                yield from self._visit_operands(condition, path)

    def visit_value(self, expression: Expression, path: _Path) -> Iterator[DecisiveFact]:
        """Yield the facts from which `expression` was computed."""
        match expression:
            case model.Name(name) if name in self._context.attributes:
                yield from self._visit_name(name, path)
            case model.IfElse(condition, then, otherwise):
                truth = self._evaluator.get_truth(condition)
                yield from self.visit_condition(condition, path.scale(0.5))
                if truth is not None:
                    yield from self.visit_value(then if truth else otherwise, path)
            case model.Total(terms):
                for term in terms:  # An item that scored nothing says little.
                    factor = _NO_FACTOR**2 if self._evaluator.evaluate(term) == 0 else 1
                    yield from self.visit_value(term, path.scale(factor))
            case model.Aggregate():
                yield from self._visit_aggregate(expression, path)
            case _ if isinstance(expression, model.CONDITIONS):
                yield from self.visit_condition(expression, path)
            case _:
                yield from self._visit_operands(expression, path)

    def _visit_default(self, test: model.NoOtherRule, path: _Path) -> Iterator[DecisiveFact]:
        """Yield the facts of the rules that a default yields to, each under its own title."""
        if (
            self._evaluator.get_truth(test) and not path.rules
        ):  # For a derived value, that value is stated.
            text = _("no other rule applies")
            yield from self._create_fact(text, text, path.scale(_LIMIT_FACTOR))
        others = test.condition
        assert isinstance(others, model.Or)
        rules = {rule.name: rule for rule in self._context.rule_set.rules}
        names = dict(zip(map(id, others.conditions), test.rules, strict=True))
        parts = self._select_branches(others)
        for part in parts:
            inner = path.scale(1 / len(parts))._replace(
                title=get_rule_title(rules[names[id(part)]])
            )
            yield from self.visit_condition(part, inner)

    def _visit_operands(self, expression: Expression, path: _Path) -> Iterator[DecisiveFact]:
        if not isinstance(expression, (*model.CONDITIONS, model.Arithmetic, model.Call)):
            operands: list[Expression] = [
                *map(model.Name, sorted(self._evaluator.get_reads(expression)))
            ]
        else:
            operands = [
                operand for operand in expression.operands if not self._evaluator.is_fixed(operand)
            ]
        for operand in operands:
            yield from self.visit_value(operand, path.scale(1 / len(operands)))

    def _select_branches(self, junction: model.And | model.Or) -> list[Expression]:
        """Return the operands that have the truth value of `junction`, or one that suffices."""
        truth = self._evaluator.get_truth(junction)
        parts = [part for part in junction.conditions if self._evaluator.get_truth(part) is truth]
        if truth is not isinstance(junction, model.Or) or len(parts) < 2:
            return parts
        if self._context.depends_on_assumptions(junction.names):
            baseline = self._context.without_assumptions()
            parts = [
                part for part in parts if self._evaluator.get_truth(part, baseline) is truth
            ] or parts
        return parts if self._every_branch else parts[:1]

    def _visit_name(
        self, name: str, path: _Path, expected: frozenset[str] = frozenset()
    ) -> Iterator[DecisiveFact]:
        attribute, value = (
            self._context.attributes[name],
            self._evaluator.evaluate(model.Name(name)),
        )
        if self._evaluator.is_fixed(model.Name(name)):
            return
        sources = list(self._visit_derivation(name, path, expected))
        if value is None and path.is_decided:
            yield from sources
            return
        # A derived yes/no only names a condition, whose own facts say more.
        if not sources or not (attribute.kind is Kind.YES_NO or value is None):
            text = describe_name(self._evaluator, name)
            titles = list_broadest_titles(attribute, expected) if value is not None else []
            if self._every_branch and 0 < len(titles) <= _MAX_EXPECTED_VALUES:
                alternatives = _(" or ").join(titles)
                text = _("{fact}, not {values}", fact=text, values=alternatives)
            factor = _NO_FACTOR if value in (None, NO.name, frozenset()) else _CATEGORY_FACTOR
            if self._evaluator.is_default(name) and (self._every_branch or not expected):
                factor = _DEFAULT_FACTOR
            elif sources and attribute.kind in _CLASS_KINDS:
                factor *= _DERIVED_FACTOR
            yield from self._create_fact(name, text, path.scale(factor))
        yield from sources

    def _visit_derivation(
        self, name: str, path: _Path, expected: frozenset[str] = frozenset()
    ) -> Iterator[DecisiveFact]:
        """Yield the facts behind the first rule that gave `name` its value, or might give one.

        Where that is a default, they are the facts that fail the rules for an `expected` value.
        """
        context, row = self._context, self._row
        derivation = context.get_derivation(name)
        if (
            derivation.blank is None
            or not derivation.blank[row]
            or self._evaluator.is_assumed(name)
        ):
            return
        is_known = derivation.column.at(row) is not None
        if len(path.rules) >= _MAX_DEPTH or (not is_known and context.attributes[name].asked):
            return
        lets = context.rule_index.lets.get(name, ())
        if expected and self._expand_rules and self._evaluator.is_default(name):
            rules = [r for r, x in lets if isinstance(x, model.Constant) and x.value in expected]
            if rules and all(self._evaluator.get_truth(rule.condition) is False for rule in rules):
                for rule in rules:
                    inner = self._enter_rule(path.scale(1 / len(rules)), rule, name)
                    yield from self.visit_condition(rule.condition, inner)
                return
        for rule, formula in lets:
            state = context.get_applicability(rule)
            if not (state.applies[row] or (not is_known and state.condition_unknown[row])):
                continue
            # A value that is read again is traced again only along a path of more weight.
            if (self._expand_rules or rule.shorthand) and path.weight > self._expanded_weights.get(
                name, 0
            ):
                self._expanded_weights[name] = path.weight
                factor = 1 if context.attributes[name].kind in _CLASS_KINDS else _DERIVED_FACTOR
                inner = self._enter_rule(path.scale(factor), rule, name)
                yield from self.visit_condition(rule.condition, inner)
                if state.applies[row]:
                    yield from self.visit_value(formula, inner)
            return

    def _enter_rule(self, path: _Path, rule: Rule, name: str) -> _Path:
        """Return `path` extended by `rule`, which derives `name`."""
        title = self._context.attributes[name].title if rule.shorthand else get_rule_title(rule)
        return _Path(path.weight, (*path.rules, rule), path.is_decided, title)

    def _visit_comparison(self, test: model.Compare, path: _Path) -> Iterator[DecisiveFact]:
        operator = (
            test.operator if self._evaluator.get_truth(test) else model.OPPOSITE[test.operator]
        )
        subject, limit = map(strip_conversions, (test.left, test.right))
        left, right = test.left, test.right
        if self._evaluator.is_fixed(subject) or (
            get_expression_title(self._context, limit)
            and not get_expression_title(self._context, subject)
        ):
            operator, subject, limit = model.MIRRORED[operator], limit, subject
            left, right = right, left
        attribute, title = (
            get_expression_attribute(self._context, left),
            get_expression_title(self._context, subject),
        )
        if attribute is None or not title or self._evaluator.is_fixed(subject):
            yield from self._visit_operands(test, path)
            return
        value, bound = self._evaluator.evaluate(left), self._evaluator.evaluate(right)
        value_text, limit_text = (format_rounded(attribute, each) for each in (value, bound))
        if value is None or bound is None:
            value_text, limit_text = (
                format_bounds(self._evaluator, attribute, x) for x in (left, right)
            )
        elif value != bound and value_text == limit_text:
            value_text, limit_text = (format_value(attribute, each, 12) for each in (value, bound))
        if not self._evaluator.is_fixed(limit) and (
            limit_title := get_expression_title(self._context, limit)
        ):
            limit_text = append_remark(limit_title, limit_text)
        name = subject.name if isinstance(subject, model.Name) else title
        if self._evaluator.rests_on_assumption(name):
            value_text = _("{value} (assumed)", value=value_text)
        text = describe_value(attribute, title, value_text)
        if operator != "=" or not self._evaluator.is_fixed(limit):
            text = describe_relation(text, operator, limit_text, attribute.kind is Kind.DATE)
        # A test that a number is positive mostly checks the input, and is seldom the reason.
        factor = _NO_FACTOR if bound == 0 and operator in (">", ">=") else _LIMIT_FACTOR
        yield from self._create_fact(name, text, path.scale(factor))
        if not get_expression_title(self._context, limit):
            yield from self.visit_value(limit, path.scale(_DERIVED_FACTOR))
        if isinstance(subject, model.Name) and self._expand_rules:
            yield from self._visit_derivation(name, path)

    def _visit_count(
        self, test: model.Compare, count: model.Count, path: _Path
    ) -> Iterator[DecisiveFact]:
        """Yield how many conditions hold, and the facts of those that decide `test`."""
        truths, result = (
            [*map(self._evaluator.get_truth, count.conditions)],
            self._evaluator.get_truth(test),
        )
        operator = test.operator if result else model.OPPOSITE[test.operator]
        decisive = {"<": [False], ">": [True]}.get(operator[0], [True, False])
        fields = {"count": truths.count(True), "total": len(truths)}
        text = _("{count} of {total} conditions are met", **fields)
        if None in truths:
            text = _("{count} of {total} conditions are known to be met", **fields)
        if not result and (limit := self._evaluator.evaluate(test.right)) is not None:
            needed = format_rounded(Attribute(name="", kind=Kind.NUMBER), limit)
            if test.operator == ">=":
                text = _("{fact}, of {count} needed", fact=text, count=needed)
        if path.title:
            text = _("{subject}: {value}", subject=path.title, value=text)
        path = path.scale(_COUNT_FACTOR)
        yield from self._create_fact(text, text, path.scale(_CATEGORY_FACTOR))
        for part, truth in zip(count.conditions, truths, strict=True):
            if truth in ([None] if result is None else decisive):
                yield from self.visit_condition(part, path)

    def _visit_contains(self, test: model.Contains, path: _Path) -> Iterator[DecisiveFact]:
        if (truth := self._evaluator.get_truth(test)) is None:
            yield from self._visit_operands(test, path)
            return
        title, part = (
            get_expression_title(self._context, test.subject),
            _("“{text}”", text=self._evaluator.evaluate(test.part)),
        )
        text = _("{a} contains {b}", a=title, b=part)
        if not truth:
            text = _("{a} does not contain {b}", a=title, b=part)
        yield from self._create_fact(text, text, path.scale(_LIMIT_FACTOR if truth else _NO_FACTOR))

    def _visit_aggregate(self, aggregate: model.Aggregate, path: _Path) -> Iterator[DecisiveFact]:
        tables = self._context.vocabulary.all_tables
        title = join_words(dict.fromkeys(tables[each.table].title for each in aggregate.bindings))
        value, facts = (
            self._evaluator.evaluate(aggregate),
            list(self._visit_operands(aggregate, path)),
        )
        if value is None and not path.is_decided:
            text = _("the entries of “{table}” are incomplete", table=title)
            yield from self._create_fact(title, text, path.scale(_KNOWN_FACTOR))
        elif aggregate.function == "exists" and not facts:
            text = _("an entry of “{table}” meets the condition", table=title)
            if value == NO.name:
                text = _("no entry of “{table}” meets the condition", table=title)
            yield from self._create_fact(title, text, path.scale(_NO_FACTOR))
        yield from facts

    def _create_fact(self, subject: str, text: str, path: _Path) -> Iterator[DecisiveFact]:
        """Yield the fact, with less weight if assumed or about an unlabelled derived value."""
        context, weight = self._context, path.weight
        if subject in context.rule_set.derived and not context.attributes[subject].label:
            if subject.endswith(".row"):  # The index of a decision table's matching row.
                return
            weight *= _NO_FACTOR
        weight *= _ASSUMED_FACTOR if self._evaluator.rests_on_assumption(subject) else 1
        yield DecisiveFact(subject, text, weight, path.rules)
