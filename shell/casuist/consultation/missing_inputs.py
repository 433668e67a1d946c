"""The inputs that rules still need for one query, and the rules that need each."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager

import numpy as np

from casuist.consultation.cells import Cell
from casuist.decision_cycle.cycle import CycleResult
from casuist.decision_cycle.result import DecisionResult
from casuist.decision_cycle.tracing.guards import trace_guards
from casuist.decision_cycle.tracing.recommendations import trace_recommendations
from casuist.rules import model
from casuist.rules.annotations import RowAnnotations
from casuist.rules.interpreter.context import EvaluationContext
from casuist.rules.interpreter.trace import JustificationTrace
from casuist.rules.model import Expression, Name, Rule, RuleSet
from casuist.vocabulary.columns import IndexArray, Mask, has_any

_MIN_PROBABILITY = 0.1
"""The outcome probability from which its critical guards are checked in advance."""
_SINGLE_ROW_MASK = np.ones(1, np.bool_)

ProbabilityGetter = Callable[[str], Mapping[object, float]]
"""Returns a decision's outcome probabilities. It is lazy because it runs a cycle."""


class _InputRecorder(RowAnnotations[str]):
    """Records each answerable missing input under the rule being traced."""

    def __init__(self, answerable: Collection[str]) -> None:
        super().__init__(1)
        self.answerable = answerable
        self.rule: Rule | None = None
        self.rules_by_input: dict[str, list[Rule]] = {}

    def add(self, key: str, rows: Mask | IndexArray) -> None:
        if rows.any() if rows.dtype == np.bool_ else len(rows):
            self.record_input(key)

    def record_input(self, name: str) -> None:
        if name in self.answerable:
            rules = self.rules_by_input.setdefault(name, [])
            if self.rule and self.rule not in rules:
                rules.append(self.rule)


class MissingInputTrace(JustificationTrace):
    """A justification trace that keeps only the missing inputs that can still be answered."""

    def __init__(self, answerable: Collection[str]) -> None:
        super().__init__(1)
        self.missing_inputs = self._recorder = _InputRecorder(answerable)
        self._answerable = answerable
        self._depth = 0
        self.rules_by_input = self._recorder.rules_by_input
        """By attribute or child table, the rules that need it."""
        self.rules_by_assumption: dict[str, list[Rule]] = {}
        """By attribute, the rules that its assumed value affects."""

    def trace_cycle(self, cycle_result: CycleResult, get_probabilities: ProbabilityGetter) -> None:
        for result in iter_assessed_results(cycle_result):
            trace_guards(result.selection, cycle_result.valid, self)
            trace_recommendations(result.selection, cycle_result.valid, self)
            for rule in _iter_pending_guards(result, get_probabilities):
                self.record_unfired_rule(result.context, rule, _SINGLE_ROW_MASK)
            if not result.decided[0]:
                self._recorder.rule = None
                for proposer in result.rules.proposers:
                    for source in proposer.inputs:
                        self.trace_name(result.context, source)
        for rule, _warning in cycle_result.knowledge.warnings:
            if rule.urgent:
                self._trace_warning(cycle_result.context, rule)

    def trace_name(self, context: EvaluationContext, name: str) -> list[str]:
        """Return the questions that determine `name`."""
        if name in context.attributes:
            self.trace_expression(context, Name(name), _SINGLE_ROW_MASK)
        else:
            self._recorder.record_input(name.partition(".")[0])
        return list(self.rules_by_input)

    def record_fired_rule(self, context: EvaluationContext, rule: Rule, mask: Mask) -> None:
        with self._enter_rule(rule):
            super().record_fired_rule(context, rule, mask)

    def record_unfired_rule(self, context: EvaluationContext, rule: Rule, mask: Mask) -> None:
        with self._enter_rule(rule):
            super().record_unfired_rule(context, rule, mask)

    def trace_expression(
        self, context: EvaluationContext, expression: Expression, mask: Mask
    ) -> None:
        if not has_any(mask) or self._is_unknowable(context, expression):
            return
        if isinstance(expression, Name) and expression.name in self.rules_by_input:
            self._recorder.record_input(expression.name)
        super().trace_expression(context, expression, mask)

    def _record_missing(self, context: EvaluationContext, name: str, mask: Mask) -> None:
        """Also trace the derivation of an attribute that was answered "don't know"."""
        super()._record_missing(context, name, mask)
        if name in context.vocabulary.table_columns:
            self._record_cells(context, name, np.flatnonzero(mask))
        attribute = context.attributes.get(name)
        is_skipped = attribute and attribute.asked and name not in self._answerable
        if is_skipped and name in context.rule_index.derivable and has_any(mask):
            self._trace_derivation(context, name, context.get_derivation(name), mask)

    def _trace_field(self, context: EvaluationContext, field: model.Field, mask: Mask) -> None:
        super()._trace_field(context, field, mask)
        if field.name not in context.rule_index.derivable:
            _table, rows = context.get_binding(field.variable)
            is_blank = mask & ~context.evaluate_expression(field).known
            self._record_cells(context, field.name, rows[is_blank])

    def _record_cells(self, context: EvaluationContext, name: str, rows: IndexArray) -> None:
        """Record the cells of the column `name`, as `table.attribute`, in `rows`."""
        table_name, _dot, column_name = name.partition(".")
        table = context.vocabulary.all_tables[table_name]
        for row_index in np.unique(rows).tolist():
            self._recorder.record_input(Cell(table, row_index, table.attributes[column_name]).name)

    def _record_assumption(self, context: EvaluationContext, name: str, mask: Mask) -> None:
        """Record an answerable assumption. For an urgent warning it counts as a missing input."""
        if name not in self._answerable or not has_any(mask):
            return
        rule, rules = self._recorder.rule, self.rules_by_assumption.setdefault(name, [])
        if rule and rule not in rules:
            rules.append(rule)
        if rule and rule.urgent:
            self._recorder.record_input(name)

    def _trace_warning(self, context: EvaluationContext, rule: Rule) -> None:
        with self._enter_rule(rule):
            if rule.each:
                self._recorder.record_input(rule.each[0].table)
                context = context.get_row_context(rule.each[0].table)
            self.record_unfired_rule(context, rule, np.ones(context.size, np.bool_))

    def _is_unknowable(self, context: EvaluationContext, expression: Expression) -> bool:
        """Return whether `expression` stays unknown for all answers, as `a + b` if `a` does."""
        if isinstance(expression, model.Compare | model.Arithmetic):
            return any(self._is_unknowable(context, operand) for operand in expression.operands)
        if not isinstance(expression, Name) or (name := expression.name) in self._answerable:
            return False
        if name not in context.attributes or name in context.rule_index.computations:
            return False
        if context.get_column(name).known.any():
            return False
        return name not in context.vocabulary.all_results and all(
            self._is_unknowable(context, value)
            for _rule, value in context.rule_index.lets.get(name, ())
        )

    @contextmanager
    def _enter_rule(self, rule: Rule) -> Iterator[None]:
        """Attribute missing inputs to the outermost `rule`, not to the formulas that it reads."""
        if not self._depth:
            self._recorder.rule = rule
            if rule.critical or rule.urgent:
                self._traced.clear()  # Trace again the inputs that another rule reached first.
        self._depth += 1
        yield
        self._depth -= 1


def iter_assessed_results(cycle_result: CycleResult) -> Iterator[DecisionResult]:
    """Yield the scalar results of the decisions that are not skipped for the single query."""
    for result in cycle_result.decisions.values():
        if not result.skipped[0]:
            yield from result.scalar_results


def list_prerequisite_questions(
    cycle_result: CycleResult, answerable: Collection[str]
) -> list[str]:
    """Return the questions that could still supply the prerequisites of a skipped decision."""
    questions: list[str] = []
    for result in cycle_result.decisions.values():
        sources = [
            MissingInputTrace(answerable).trace_name(result.context, name)
            for name, is_missing in result.missing_prerequisites.items()
            if is_missing[0]
        ]
        if sources and all(sources):
            questions += sources[0]
    return questions


def find_optional_inputs(rule_set: RuleSet) -> dict[str, list[Rule]]:
    """Return the optional inputs (those tested with `known`), each with its rules."""
    rules_by_input: dict[str, list[Rule]] = {}
    for rule in rule_set.rules:
        formulas = (action.value for action in rule.actions if isinstance(action, model.Let))
        nodes = (n for e in (rule.condition, rule.unless, *formulas) for n in e.walk())
        for name in {n for node in nodes if isinstance(node, model.Known) for n in node.names}:
            rules_by_input.setdefault(name, []).append(rule)
    return rules_by_input


def _iter_pending_guards(
    result: DecisionResult, get_probabilities: ProbabilityGetter
) -> Iterator[Rule]:
    """Yield the guards that tracing skips while no outcome, or another one, is selected."""
    rules = result.rules
    for rule, forbid in rules.forbids:
        if rule.critical and rule not in rules.candidate_guards:
            context = result.context.get_rule_context(rule)
            if not context.get_applicability(rule).condition_unknown[0]:
                continue  # It needs no input, and its probability would cost a simulation.
            probabilities = (
                get_probabilities(rules.decision.name).get(o, 0) for o in forbid.outcomes
            )
            if max(probabilities, default=1) >= _MIN_PROBABILITY:
                yield rule
    for rule, _require in rules.requires:
        if not result.decided[0] and rule not in rules.candidate_guards:
            yield rule
