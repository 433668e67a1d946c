"""The provenance of values: the rules and table rows used, and the missing inputs."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from casuist.i18n import _
from casuist.rules import model
from casuist.rules.annotations import RowAnnotations
from casuist.rules.interpreter.aggregates import find_uncertain_rows
from casuist.rules.interpreter.assignment import AssignmentConflict
from casuist.rules.interpreter.assumptions import Assumption
from casuist.rules.interpreter.bounds import get_possible_lets, is_bounded, normalize_expression
from casuist.rules.interpreter.context import EvaluationContext
from casuist.rules.interpreter.derivation import Derivation
from casuist.rules.interpreter.joins import Join
from casuist.rules.interpreter.operations import compare, one_of
from casuist.rules.interpreter.ordered_aggregates import find_relevant_rows
from casuist.rules.interpreter.row_trace import RowTrace
from casuist.rules.interpreter.score_items import find_relevant_items
from casuist.rules.interpreter.table_rows import TableRows
from casuist.rules.model import Expression, Rule
from casuist.rules.taxonomies import get_vague_operands
from casuist.vocabulary.attributes import Attribute
from casuist.vocabulary.columns import IndexArray, Mask, create_mask, get_false_mask, has_any


@dataclass(frozen=True)
class ConflictRecord:
    name: str
    rules: tuple[Rule, Rule]


@dataclass(frozen=True, eq=False)
class ConflictFact:
    """A value that the condition of a conflicting rule reads."""

    attribute: Attribute
    value: object
    is_first: bool


class JustificationTrace:
    """Collects, for each query, the justification of the traced rules and expressions."""

    def __init__(self, size: int) -> None:
        self.rules: RowAnnotations[Rule] = RowAnnotations(size)
        self.settings: RowAnnotations[Rule] = RowAnnotations(size)
        self.missing_inputs: RowAnnotations[str] = RowAnnotations(size)
        self.conflicts: RowAnnotations[ConflictRecord] = RowAnnotations(size)
        self.conflict_facts: RowAnnotations[ConflictFact] = RowAnnotations(size)
        self.undefined: RowAnnotations[Expression] = RowAnnotations(size)
        """Expressions that are unknown with no input missing, such as a division by zero."""
        self.doubts: RowAnnotations[Hashable] = RowAnnotations(size)
        self.caveats: RowAnnotations[Hashable] = RowAnnotations(size)
        self.rows = RowTrace()
        self._recorded_facts: dict[str, Mask] = {}
        self._has_facts = np.zeros(size, np.bool_)
        self._traced: dict[tuple[EvaluationContext, str | int], Mask] = {}
        self._traced_joins: dict[Join, Mask] = {}
        self._traced_gaps: dict[Join, Mask] = {}
        self._origin_queue: list[tuple[TableRows, IndexArray]] = []
        self._is_draining = False

    def record_fired_rule(self, context: EvaluationContext, rule: Rule, mask: Mask) -> None:
        """Record `rule`, and trace its condition, in the rows of `mask` where it applies."""
        context = context.get_rule_context(rule)
        state = context.get_applicability(rule)
        if has_any(mask := mask & state.applies):
            if not rule.shorthand:
                annotations = self.settings if rule.setting else self.rules
                annotations.add(rule, context.to_query_mask(mask))
            self.trace_expression(context, rule.condition, mask)
            if has_any(state.exception_unknown):
                self._trace_exceptions(context, rule, mask & state.exception_unknown)
            self.trace_assumptions(context, rule, mask)

    def record_unfired_rule(self, context: EvaluationContext, rule: Rule, mask: Mask) -> None:
        """Trace why `rule` does not apply in the rows of `mask`, where it would be relevant."""
        context = context.get_rule_context(rule)
        state = context.get_applicability(rule)
        if not has_any(mask):
            return
        if context.assumed_names:
            self.trace_assumptions(context, rule, mask & ~state.applies)
        if has_any(state.condition_unknown):
            self.trace_expression(context, rule.condition, mask & state.condition_unknown)
        if not rule.condition.names.isdisjoint(context.non_input_names):
            self.trace_uncertain_inputs(context, rule.condition, mask)
        if has_any(state.defeated):
            exempt = state.defeated & context.evaluate_condition(rule.unless).is_true
            self.trace_expression(context, rule.unless, mask & exempt)
            for overrider in context.rule_index.overriders.get(rule, ()):
                self.record_fired_rule(context, overrider, mask & state.defeated)

    def trace_assumptions(self, context: EvaluationContext, rule: Rule, mask: Mask) -> None:
        """Trace the assumed values that determine whether `rule` applies in the rows of `mask`."""
        if not context.assumed_names or not has_any(mask):
            return
        if not context.depends_on_assumptions(context.rule_index.get_condition_names(rule)):
            return
        if context is context.root_context:
            state = context.get_applicability(rule)
            baseline = context.without_assumptions().get_applicability(rule)
            mask = mask & (
                (state.applies != baseline.applies)
                | (state.condition_unknown != baseline.condition_unknown)
                | (state.exception_unknown != baseline.exception_unknown)
            )
        for source in (rule, *context.rule_index.overriders.get(rule, ())):
            for condition in (source.condition, source.unless):
                is_assumed = _find_assumed_truths(context, condition)
                self.trace_expression(context, condition, mask & is_assumed)

    def trace_uncertain_inputs(
        self, context: EvaluationContext, expression: Expression, mask: Mask
    ) -> None:
        """Trace `expression` only where it reads a value that is not firm, such as an estimate."""
        dependencies = context.rule_index.get_closure(expression.names)
        names = dependencies & context.uncertain_names & context.attributes.keys()
        if masks := [rows for name in names if has_any(rows := context.find_uncertain(name))]:
            mask = mask & np.logical_or.reduce(masks)
            known = ~get_unknown_mask(context, expression)
            self.trace_expression(context, expression, mask & known)

    def record_conflict(
        self, context: EvaluationContext, conflict: AssignmentConflict, mask: Mask
    ) -> None:
        if has_any(mask := mask & conflict.mask):
            rows = np.flatnonzero(mask)
            sides = np.zeros_like(rows), np.ones_like(rows)
            self.record_disagreement(context, conflict.name, conflict.rules, sides, rows)
            for rule in conflict.rules:
                self.record_fired_rule(context, rule, mask)

    def record_disagreement(
        self,
        context: EvaluationContext,
        name: str,
        rules: Sequence[Rule],
        sides: tuple[IndexArray, IndexArray],
        rows: IndexArray,
    ) -> None:
        """Record a conflict over `name` in each of `rows`, between the `rules` at `sides`."""
        first, second = sides
        self.conflicts.add_each(
            context.to_query_rows(rows),
            sides,
            lambda n: ConflictRecord(name, (rules[first[n]], rules[second[n]])),
        )
        for source in sorted({item for rule in rules for item in rule.condition.names}):
            if source in context.attributes:
                reads = np.array([source in rule.condition.names for rule in rules])
                relevant = (reads[first] | reads[second]) & context.get_column(source).known[rows]
                self._record_fact(context, source, rows[relevant])

    def _record_fact(self, context: EvaluationContext, name: str, rows: IndexArray) -> None:
        queries = context.to_query_rows(rows)
        recorded = self._recorded_facts.setdefault(name, np.zeros(self.rules.size, np.bool_))
        rows, queries = rows[~recorded[queries]], queries[~recorded[queries]]
        attribute, column = context.attributes[name], context.get_column(name).take(rows)
        is_first = ~self._has_facts[queries]
        recorded[queries] = self._has_facts[queries] = True

        def create_fact(position: int) -> ConflictFact:
            return ConflictFact(attribute, column.at(position), bool(is_first[position]))

        self.conflict_facts.add_each(queries, [column.data, is_first], create_fact)

    def trace_expression(
        self, context: EvaluationContext, expression: Expression, mask: Mask
    ) -> None:
        """Record what the value of `expression` depends on in the rows of `mask`."""
        if not has_any(mask):
            return
        context, mask = context.find_evaluator(expression.names, mask)
        if type(expression) is model.Or:
            # The rows of a decision table share the disjunctions of earlier rows.
            mask = self._mark_traced(context, id(expression), mask)
        if expression.names.isdisjoint(context.non_input_names):
            # Inputs have no provenance, so only unknown values need tracing.
            unknown = get_unknown_mask(context, expression)
            if not has_any(unknown) or not has_any(mask := mask & unknown):
                return
        match expression:
            case model.Name(name):
                self._trace_name(context, name, mask)
            case model.And(parts) | model.Or(parts):
                self._trace_parts(context, expression, parts, mask)
            case model.Aggregate():
                self._trace_aggregate(context, expression, mask)
            case model.Field():
                self._trace_field(context, expression, mask)
            case model.Known(subject):
                known = context.evaluate_condition(expression).is_true
                self.trace_expression(context, subject, mask & known)
            case model.IfElse(condition, then, otherwise):
                truth = context.evaluate_condition(condition)
                irrelevant = truth.unknown & context.evaluate_expression(expression).known
                self.trace_expression(context, condition, mask & ~irrelevant)
                self.trace_expression(context, then, mask & truth.is_not_false)
                self.trace_expression(context, otherwise, mask & ~truth.is_true)
            case model.Compare():
                self._trace_comparison(context, expression, mask)
            case _:
                self._trace_operands(context, expression, mask)

    def _trace_comparison(
        self, context: EvaluationContext, test: model.Compare, mask: Mask
    ) -> None:
        """Trace `test`, except the unknown items of a score that are too small to change it."""
        if score := find_relevant_items(context, test, mask):
            self._trace_bounds(context, score.total, score.pruned_mask)
            self.trace_expression(context, score.limit, score.pruned_mask)
            for item, is_relevant in score.items:
                self.trace_expression(context, item, is_relevant & score.pruned_mask)
            mask = mask & ~score.pruned_mask
        self._trace_operands(context, test, mask)

    def _trace_parts(
        self,
        context: EvaluationContext,
        junction: Expression,
        parts: Sequence[Expression],
        mask: Mask,
    ) -> None:
        """Trace each operand where it equals `junction`, such as the false one of a false `and`."""
        result = context.evaluate_condition(junction)
        # Where `junction` is unknown, so is each relevant operand, and none rests on an assumption.
        reads_assumptions = context.depends_on_assumptions(junction.names) and has_any(
            mask & ~result.unknown
        )
        if reads_assumptions:
            is_assumed = _find_assumed_truths(context, junction)
        for part in parts:
            truth = context.evaluate_condition(part)
            if truth.is_binary and part.names.isdisjoint(context.non_input_names):
                continue
            if truth.is_constant and result.is_constant:
                if truth.constant is not result.constant:
                    continue
                relevant = mask
            else:
                relevant = truth.is_true == result.is_true
                relevant &= truth.is_not_false == result.is_not_false
                relevant &= mask
            # An assumption is irrelevant where known facts give the result.
            if reads_assumptions and has_any(relevant):
                relevant = relevant & (is_assumed | ~_find_assumed_truths(context, part))
            self.trace_expression(context, part, relevant)

    def _trace_exceptions(self, context: EvaluationContext, rule: Rule, mask: Mask) -> None:
        unknown = context.evaluate_condition(rule.unless).unknown
        self.trace_expression(context, rule.unless, mask & unknown)
        for overrider in context.rule_index.overriders.get(rule, ()):
            unknown = context.evaluate_override(overrider).unknown
            self.trace_expression(context, overrider.condition, mask & unknown)

    def _trace_operands(
        self, context: EvaluationContext, expression: Expression, mask: Mask
    ) -> None:
        unknown = get_unknown_mask(context, expression)
        unexplained = mask & unknown
        for operand in expression.operands:
            if not isinstance(operand, model.Constant):
                missing = get_unknown_mask(context, operand)
                self.trace_expression(context, operand, mask & (unknown | ~missing))
                if has_any(missing) and is_bounded(context, operand):
                    self._trace_bounds(context, operand, mask & missing & ~unknown)
                unexplained &= ~missing
        if not has_any(unexplained):
            return
        if isinstance(expression, model.OneOf):  # A taxonomy value is too broad to test.
            vague = [
                (operand.names, one_of(context.evaluate_expression(operand), broad).is_true)
                for operand, broad in get_vague_operands(expression)
            ]
            for names, is_broad in vague or [(expression.names, unexplained)]:
                for name in sorted(names & context.terms.keys()):
                    self._record_missing(context, name, unexplained & is_broad)
        else:
            self.undefined.add(expression, context.to_query_mask(unexplained))

    def _trace_bounds(self, context: EvaluationContext, number: Expression, mask: Mask) -> None:
        """Trace the known parts of `number`, in rows where its bounds make the rest irrelevant."""
        if not has_any(mask):
            return
        known = context.evaluate_expression(number).known
        self.trace_expression(context, number, mask & known)
        if not is_bounded(context, number) or not has_any(mask := mask & ~known):
            return
        match normalize_expression(number):
            case model.Name(name):
                mask = self._mark_traced(context, f"bounds of {name}", mask)
                for rule, value, is_possible in get_possible_lets(context, name):
                    self.record_fired_rule(context, rule, mask)
                    self.trace_assumptions(context, rule, mask & ~is_possible)
                    self._trace_bounds(context, value, mask & is_possible)
            case model.IfElse(condition, then, otherwise):
                truth = context.evaluate_condition(condition)
                self.trace_expression(context, condition, mask & ~truth.unknown)
                self._trace_bounds(context, then, mask & truth.is_not_false)
                self._trace_bounds(context, otherwise, mask & ~truth.is_true)
            case model.Aggregate() as aggregate:
                join = context.get_join(aggregate)
                counted = mask[join.owners] & join.truth.is_true
                if aggregate.value is not None:
                    counted &= join.context.evaluate_expression(aggregate.value).known
                self._trace_combinations(join, aggregate, counted)
            case formula:
                for operand in formula.operands:
                    self._trace_bounds(context, operand, mask)

    def _record_missing(self, context: EvaluationContext, name: str, mask: Mask) -> None:
        if name in context.vocabulary.table_columns:
            self._record_empty_cell(context, name, context.to_query_mask(mask))
        elif name in context.attributes and name not in context.rule_set.precedent_values:
            self.missing_inputs.add(name, context.to_query_mask(mask))
        else:
            self.undefined.add(model.Name(name), context.to_query_mask(mask))

    def _record_assumption(self, context: EvaluationContext, name: str, mask: Mask) -> None:
        self.caveats.add(Assumption(name, context.attributes[name]), context.to_query_mask(mask))

    def _mark_traced(self, context: EvaluationContext, key: str | int, mask: Mask) -> Mask:
        traced = self._traced.get((context, key))
        self._traced[context, key] = mask if traced is None else traced | mask
        return mask if traced is None else mask & ~traced

    def _trace_name(self, context: EvaluationContext, name: str, mask: Mask) -> None:
        if name not in context.attributes:  # A row index has no provenance.
            return
        if not has_any(mask := self._mark_traced(context, name, mask)):
            return
        derivation = context.get_derivation(name)
        for rows, text in derivation.doubts:
            self.doubts.add(text, context.to_query_mask(mask & rows))
        for rows, text in derivation.caveats:
            self.caveats.add(text, context.to_query_mask(mask & rows))
        if derivation.is_assumed is not None:
            self._record_assumption(context, name, mask & derivation.is_assumed)
            mask = mask & ~derivation.is_assumed
        for conflict in derivation.conflicts:
            self.record_conflict(context, conflict, mask)
            mask = mask & ~conflict.mask
        if context.attributes[name].asked or derivation.blank is None:
            self._record_missing(context, name, mask & ~derivation.column.known)
            mask = mask & derivation.column.known
        if derivation.blank is not None and has_any(mask := mask & derivation.blank):
            self._trace_derivation(context, name, derivation, mask)

    def _trace_derivation(
        self, context: EvaluationContext, name: str, derivation: Derivation, mask: Mask
    ) -> None:
        unexplained = mask & ~derivation.column.known
        if derivation.computed is not None:
            estimated = mask & derivation.computed
            doubt_masks = (rows for rows, _text in derivation.doubts)
            not_firm = np.logical_or.reduce([unexplained, *doubt_masks])
            computation = context.rule_index.computations[name]
            optional_inputs = getattr(computation, "optional_inputs", ())
            for source in computation.inputs:
                if source in optional_inputs:
                    continue
                if source in context.attributes:
                    # A missing input is needed only where the plug-in gave no firm value.
                    relevant = context.get_column(source).known | not_firm
                    self.trace_expression(context, model.Name(source), estimated & relevant)
                elif source in context.vocabulary.tables:
                    given = context.get_table(source).known
                    assert given is not None
                    missing = context.to_query_mask(estimated & not_firm & ~given)
                    self.missing_inputs.add(source, missing)
            # Where the plug-in replaced a formula, the formula's missing inputs are not needed.
            mask = mask & ~(estimated & derivation.column.known)
        for rule, value in context.rule_index.lets.get(name, ()):
            state = context.get_applicability(rule)
            if has_any(used := mask & state.applies):
                self.record_fired_rule(context, rule, used)
                self.trace_expression(context, value, used)
                unexplained &= ~used
            if context.assumed_names:
                self.trace_assumptions(context, rule, mask & ~state.applies)
            if has_any(state.condition_unknown):
                same = compare("=", derivation.column, context.evaluate_expression(value)).is_true
                self.record_unfired_rule(context, rule, mask & state.condition_unknown & ~same)
                unexplained &= ~state.condition_unknown
        self.undefined.add(model.Name(name), context.to_query_mask(unexplained))

    def _trace_aggregate(
        self, context: EvaluationContext, aggregate: model.Aggregate, mask: Mask
    ) -> None:
        join, result = context.get_join(aggregate), context.evaluate_expression(aggregate)
        unknown = mask & ~result.known
        uncertain = unknown[join.owners] & find_uncertain_rows(aggregate, join)
        counted = (mask & result.known)[join.owners] & join.truth.is_true
        if aggregate.value is not None and aggregate.function in ("min", "max"):
            values = join.context.evaluate_expression(aggregate.value)
            counted &= values.data == result.data[join.owners]
        if aggregate.order is not None:
            counted &= find_relevant_rows(aggregate, join)
            counted &= join.context.evaluate_expression(aggregate.order).known
        self._trace_combinations(join, aggregate, counted | uncertain)
        self._trace_gaps(join, unknown & join.incomplete)
        empty = unknown & ~join.incomplete & ~join.to_outer_mask(uncertain)
        self.undefined.add(aggregate, context.to_query_mask(empty))

    def _trace_combinations(self, join: Join, aggregate: model.Aggregate, mask: Mask) -> None:
        for operand in (aggregate.value, aggregate.order, aggregate.condition):
            if operand is not None:
                self.trace_expression(join.context, operand, mask)
        self._trace_rows(join, mask)

    def _trace_field(self, context: EvaluationContext, field: model.Field, mask: Mask) -> None:
        _table, rows = context.get_binding(field.variable)
        if field.name in context.rule_index.derivable:
            row_context = context.root_context.get_row_context(field.table)
            row_mask = create_mask(row_context.size, rows[mask])
            self.trace_expression(row_context, model.Name(field.name), row_mask)
        else:
            missing = mask & ~context.evaluate_expression(field).known
            self._record_empty_cell(context, field.name, context.to_query_mask(missing))

    def _record_empty_cell(self, context: EvaluationContext, name: str, queries: Mask) -> None:
        """Record an empty cell, and its table as a missing input if the user can supply it."""
        table_name, _dot, column = name.partition(".")
        table = context.vocabulary.all_tables[table_name]
        if table.name in context.vocabulary.tables and table.name not in context.rule_index.adds:
            self.missing_inputs.add(table.name, queries)
        title = table.attributes[column].title
        text = _("a row of {table} lacks {name}", table=table.title, name=title)
        self.doubts.add(text, queries)

    def _trace_rows(self, join: Join, mask: Mask) -> None:
        """Record the table rows of the combinations in `mask`, and trace the derived ones."""
        queries = join.context.to_query_rows(np.flatnonzero(mask))
        for variable, table in join.tables.items():
            rows = join.rows[variable][mask]
            self.rows.record_rows(table, rows, queries)
            if table.origins and len(rows):
                self._origin_queue.append((table, rows))
        if self._is_draining:
            return
        self._is_draining = True  # Iterate: a derivation chain may exceed the recursion limit.
        while self._origin_queue:
            self._trace_origins(*self._origin_queue.pop(0))
        self._is_draining = False

    def _trace_origins(self, table: TableRows, rows: IndexArray) -> None:
        pending_ids = table.ids[rows]
        # A row that was first possible and later certain is justified by the later derivation.
        for origin in reversed(table.origins):
            matches = np.isin(origin.ids, pending_ids)
            pending_ids = np.setdiff1d(pending_ids, origin.ids)
            join, rule = origin.join, origin.rule
            traced = self._traced_joins.setdefault(join, np.zeros(join.context.size, np.bool_))
            mask = create_mask(join.context.size, origin.combinations[matches]) & ~traced
            if mask.any():
                traced |= mask
                self.record_fired_rule(join.context, rule, mask)
                self.record_unfired_rule(join.context, rule, mask)
                for action in rule.actions:
                    if isinstance(action, model.Add) and action.table == table.table.name:
                        for _name, value in action.values:
                            known = join.context.evaluate_expression(value).known
                            self.trace_expression(join.context, value, mask & known)
                self._trace_rows(join, mask)

    def _trace_gaps(self, join: Join, mask: Mask) -> None:
        """Trace why `join` may have further combinations in the outer rows of `mask`."""
        if not mask.any():
            return
        outer = join.outer
        for message, excluded in join.exceeded_limits:
            self.doubts.add(message, outer.to_query_mask(mask & excluded))
        for key, unknown in join.unknown_keys:
            if key.names.isdisjoint(map(model.get_variable_key, join.tables)):
                self.trace_expression(outer, key, mask & unknown)
            else:
                for field in (part for part in key.walk() if isinstance(part, model.Field)):
                    self._record_empty_cell(outer, field.name, outer.to_query_mask(mask & unknown))
        for table in join.tables.values():
            if table.known is None:
                continue
            missing = outer.to_query_mask(mask & ~table.known[outer.query_indices])
            if table.table.name not in outer.rule_index.adds:
                self.missing_inputs.add(table.table.name, missing)
            for gap in table.gaps:
                gap_mask = missing[gap.outer.to_query_rows(np.arange(gap.outer.size))]
                traced = self._traced_gaps.setdefault(gap, np.zeros(gap.outer.size, np.bool_))
                untraced = gap_mask & gap.incomplete & ~traced
                traced |= untraced
                self._trace_gaps(gap, untraced)


def _find_assumed_truths(context: EvaluationContext, condition: Expression) -> Mask:
    """Return the mask of the rows in which `condition` is true or false only by assumption.

    For the rows of a table, it is every row in which a condition that reads one is not unknown.
    """
    if not context.depends_on_assumptions(condition.names):
        return get_false_mask(context.size)
    truth = context.evaluate_condition(condition)
    if context is not context.root_context:
        return ~truth.unknown
    baseline = context.without_assumptions().evaluate_condition(condition)
    is_assumed: Mask = ~truth.unknown & (baseline.unknown | (baseline.is_true != truth.is_true))
    return is_assumed


def get_unknown_mask(context: EvaluationContext, expression: Expression) -> Mask:
    if isinstance(expression, model.CONDITIONS):
        return context.evaluate_condition(expression).unknown
    column = context.evaluate_expression(expression)
    return get_false_mask(context.size) if column.is_complete else ~column.known
