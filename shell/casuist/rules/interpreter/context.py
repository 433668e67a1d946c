"""Lazy, memoized evaluation of names, expressions and conditions over a batch."""

import weakref
from collections.abc import Collection, Hashable, Mapping
from dataclasses import replace
from functools import partial, reduce

import numpy as np

from casuist.rules import model
from casuist.rules.annotations import RowAnnotations
from casuist.rules.interpreter import bounds, operations
from casuist.rules.interpreter.aggregates import evaluate_aggregate
from casuist.rules.interpreter.assignment import Assignment, merge_assignments
from casuist.rules.interpreter.assumptions import apply_assumption
from casuist.rules.interpreter.chaining import compute_fixpoint
from casuist.rules.interpreter.derivation import Derivation
from casuist.rules.interpreter.joins import Join, JoinBuilder
from casuist.rules.interpreter.packed_truth import PackedTruth
from casuist.rules.interpreter.rule_set_index import RuleSetIndex
from casuist.rules.interpreter.table_rows import TableRows, get_shared_rows
from casuist.rules.interpreter.thresholds import CutResults
from casuist.rules.interpreter.truth import RuleApplicability, TernaryMask
from casuist.rules.model import Expression, Rule, RuleSet
from casuist.storage.caching import cached_property
from casuist.vocabulary.attributes import YES, Attribute, Vocabulary
from casuist.vocabulary.columns import (
    Children,
    Column,
    Facts,
    IndexArray,
    Mask,
    create_mask,
    get_false_mask,
    has_any,
)
from casuist.vocabulary.protocols import Computation, Computed

_MIN_LARGE_BATCH_ROWS = 8192
"""From this size, the memory for a cached mask costs more than an operation on it."""
_YES_VALUES = frozenset([YES.name])


class EvaluationContext:
    """Evaluates a rule set for a batch of queries.

    With `use_assumptions`, a blank takes its attribute's assumed value. Stored cases never do.
    """

    def __init__(
        self,
        vocabulary: Vocabulary,
        rule_set: RuleSet,
        facts: Facts,
        *,
        use_assumptions: bool = False,
    ) -> None:
        self.vocabulary = vocabulary
        self.rule_set = rule_set
        self.rule_index = RuleSetIndex.from_rule_set(rule_set)
        self.size = facts.size
        self.assumed_names = frozenset(
            name
            for name in (vocabulary.assumed_names if use_assumptions else ())
            if name not in facts.columns or not facts.columns[name].is_complete
        )
        """The attributes with an assumed value that are blank in some row."""
        self.non_input_names = self.rule_index.derivable.union(
            vocabulary.all_tables, self.assumed_names
        )
        """The names whose values may depend on rules, tables or assumptions."""
        self.uncertain_names = self.rule_index.uncertain_names
        self._facts = facts
        self._derivations: dict[str, Derivation] = {}
        self._values: dict[Hashable, Column] = {}
        self._bounds: dict[Hashable, bounds.Bounds] = {}
        self._truths: dict[Hashable, TernaryMask] = {}
        self._packed_truths: dict[Hashable, PackedTruth] = {}
        self._applicability: dict[Rule, RuleApplicability] = {}
        self._cut_results: dict[Hashable, CutResults] = {}
        self._computed: dict[int, Computed] = {}
        self._joins: dict[Hashable, Join] = {}
        self._tables: dict[str, TableRows] = {}
        self._row_contexts: dict[str, EvaluationContext] = {}
        self._children: list[weakref.ref[EvaluationContext]] = []
        self._assumption_free: EvaluationContext | None = None

    @property
    def root_context(self) -> "EvaluationContext":
        """The nearest enclosing context whose rows are whole queries, which own the tables."""
        return self

    @cached_property
    def query_indices(self) -> IndexArray:
        return np.arange(self.size)

    @cached_property
    def terms(self) -> Mapping[str, Attribute]:
        return {**self.vocabulary.table_columns, **self.rule_set.derived_columns, **self.attributes}

    @cached_property
    def attributes(self) -> Mapping[str, Attribute]:
        derived = {**self.rule_set.derived, **self.rule_set.precedent_values}
        return {**derived, **self.vocabulary.attributes, **self.vocabulary.all_results}

    @cached_property
    def limit_faults(self) -> RowAnnotations[str]:
        """Diagnostics for the queries that exceeded a limit in a join evaluated so far.

        Such a join is unknown for those queries. Only the outermost context collects them.
        """
        return RowAnnotations(self.size)

    def record_limit_fault(self, message: str, mask: Mask) -> None:
        self.limit_faults.add(message, mask)

    def clear_caches(self) -> None:
        """Drop intermediate results, here and in child contexts; they are recomputed on demand.

        They are most of a batch's memory, and joins form reference cycles.
        """
        children = [child for reference in self._children if (child := reference()) is not None]
        self._values, self._bounds, self._truths, self._applicability = {}, {}, {}, {}
        self._packed_truths, self._cut_results = {}, {}
        self._joins, self._row_contexts, self._assumption_free = {}, {}, None
        for child in children:
            child.clear_caches()

    def clear_caches_with(self, owner: object) -> None:
        """Clear the caches when `owner` is freed: GC pauses would be noticed in a consultation."""
        weakref.finalize(owner, self.clear_caches).atexit = False

    def with_overrides(
        self, overrides: Mapping[str, Derivation], rows: IndexArray | None = None
    ) -> "EvaluationContext":
        """Return a child context for `rows` (default: all) with some names overridden."""
        return child_contexts.OverrideContext(self, overrides, rows)

    def create_probe(self, name: str, column: Column) -> "EvaluationContext":
        """Return an independent context in which `name` has the values `column`, with no facts."""
        empty = EvaluationContext(self.vocabulary, self.rule_set, Facts(len(column), {}))
        return empty.with_overrides({name: Derivation(column)})

    def without_assumptions(self) -> "EvaluationContext":
        """Return a context for the same queries, in which every assumed fact is unknown."""
        if not self.assumed_names:
            return self
        if self._assumption_free is None:
            self._assumption_free = self._create_assumption_free()
        return self._assumption_free

    def depends_on_assumptions(self, names: frozenset[str]) -> bool:
        """Return whether one of `names` may be assumed, or derived from an assumed value."""
        assumed = self.assumed_names
        return bool(assumed) and not assumed.isdisjoint(self.rule_index.get_closure(names))

    def get_rule_context(self, rule: Rule) -> "EvaluationContext":
        """Return the context that evaluates the condition of `rule`, which may ignore `assume`."""
        if rule.ignores_assumptions and self.depends_on_assumptions(
            self.rule_index.get_condition_names(rule)
        ):
            return self.without_assumptions()
        return self

    def bind_rows(
        self, variables: Mapping[str, tuple[TableRows, IndexArray]], rows: IndexArray
    ) -> "EvaluationContext":
        """Return a child context for `rows`, each with a table row bound to every variable."""
        return child_contexts.JoinContext(self, variables, rows)

    def get_binding(self, variable: str) -> tuple[TableRows, IndexArray]:
        raise KeyError(variable)

    def get_row_context(self, table: str) -> "EvaluationContext":
        """Return a context with one row per row of `table`, whose columns are ordinary names."""
        if table not in self._row_contexts:
            self._row_contexts[table] = child_contexts.TableRowContext(self, self.get_table(table))
        return self._row_contexts[table]

    def get_table(self, name: str) -> TableRows:
        if name in self.vocabulary.references:
            return get_shared_rows(self.rule_set, self.vocabulary.references[name])
        if name not in self._tables:
            self._tables.update(self._build_tables(name))
        return self._tables[name]

    def get_join(self, aggregate: model.Aggregate) -> Join:
        if (join := self._joins.get(aggregate.cache_key)) is None:
            builder = JoinBuilder(self, aggregate.bindings, aggregate.condition)
            join = self._joins[aggregate.cache_key] = builder.build()
        return join

    def to_query_rows(self, rows: IndexArray) -> IndexArray:
        """Map `rows` of this context to indices of the original queries."""
        return rows

    def to_query_mask(self, mask: Mask) -> Mask:
        return mask

    def find_evaluator(self, names: frozenset[str], mask: Mask) -> tuple["EvaluationContext", Mask]:
        """Return the context that evaluates expressions over `names`, and `mask` mapped to it."""
        return self, mask

    def get_column(self, name: str) -> Column:
        return self.get_derivation(name).column

    def get_facts(self, names: Collection[str]) -> Facts:
        """Return the named values and child tables, with nothing assumed.

        A derived column is named `table.column`.
        """
        return self.without_assumptions().get_plugin_inputs(names)

    def get_plugin_inputs(self, names: Collection[str]) -> Facts:
        """Return the same as `get_facts`, but with the assumed values, as rules read them."""
        columns = {name: self.get_column(name) for name in names if name in self.attributes}
        tables = {name.partition(".")[0] for name in names if name not in columns}
        return Facts(self.size, columns, {name: self._get_children(name, names) for name in tables})

    def get_derivation(self, name: str) -> Derivation:
        if (derivation := self._derivations.get(name)) is None:
            derivation = self._derivations[name] = self._derive_value(name)
        return derivation

    def evaluate_expression(self, expression: Expression) -> Column:
        if (column := self._values.get(expression.cache_key)) is None:
            column = self._values[expression.cache_key] = self._compute_value(expression)
        return column

    def get_bounds(self, expression: Expression) -> bounds.Bounds:
        """Return the interval in which the number `expression` lies, given the known facts."""
        if (result := self._bounds.get(expression.cache_key)) is None:
            result = self._bounds[expression.cache_key] = bounds.compute_bounds(self, expression)
        return result

    def evaluate_condition(self, condition: Expression) -> TernaryMask:
        key = condition.cache_key
        if (truth := self._truths.get(key)) is not None:
            return truth
        if self.size < _MIN_LARGE_BATCH_ROWS:
            truth = self._truths[key] = self._compute_truth(condition)
            return truth
        if type(condition) is model.Compare and condition.limit is not None:
            return self._compute_truth(condition)
        if packed := self._packed_truths.get(key):
            return packed.unpack(self.size)
        truth = self._compute_truth(condition)
        if key not in self._packed_truths:
            self._truths[key] = truth
        return truth

    def get_row_truth(self, condition: Expression, row: int) -> bool | None:
        """Return `condition` in `row`, or None if it is unknown. Its masks stay for other rows."""
        truth = self._truths[condition.cache_key] = self.evaluate_condition(condition)
        if truth.is_true[row]:
            return True
        return None if truth.is_not_false[row] else False

    def get_applicability(self, rule: Rule) -> RuleApplicability:
        if (result := self._applicability.get(rule)) is None:
            result = self.get_rule_context(rule)._compute_applicability(rule)
            # Without exceptions, the result only repeats the masks of the packed condition.
            is_packed = rule.condition.cache_key in self._packed_truths
            if not is_packed or self.rule_index.has_exceptions(rule):
                self._applicability[rule] = result
        return result

    def find_uncertain(self, name: str) -> Mask:
        """Return the mask of the rows in which `name` has a value that is not firm."""
        masks = [rows for rows, _text in self.get_derivation(name).doubts]
        lets = self.rule_index.lets.get(name, ())
        masks += [self.get_applicability(rule).exception_unknown for rule, _value in lets]
        return reduce(np.logical_or, filter(has_any, masks), get_false_mask(self.size))

    def evaluate_override(self, overrider: Rule) -> TernaryMask:
        """Return where `overrider` defeats the rules that it overrides."""
        condition = self.evaluate_condition(overrider.condition)
        if overrider.unless == model.NEVER:
            return condition
        not_exempt = ~self.evaluate_condition(overrider.unless).is_true
        return TernaryMask(condition.is_true & not_exempt, condition.is_not_false & not_exempt)

    def _create_assumption_free(self) -> "EvaluationContext":
        return child_contexts.AssumptionFreeContext(self)

    def _get_children(self, name: str, requested: Collection[str]) -> Children:
        table, row_context = self.get_table(name), self.get_row_context(name)
        assert table.known is not None
        owners, rows = table.get_rows(self.query_indices)
        uncertain = create_mask(self.size, owners[~table.is_certain[rows]])
        owners, rows = owners[table.is_certain[rows]], rows[table.is_certain[rows]]
        derived = (key.partition(".")[2] for key in requested if key.startswith(f"{name}."))
        keys = (*table.table.attributes, *derived)
        columns = {key: row_context.get_column(f"{name}.{key}").take(rows) for key in keys}
        starts = np.searchsorted(owners, np.arange(self.size + 1))
        return Children(Facts(len(rows), columns), starts, table.known & ~uncertain)

    def _build_tables(self, name: str) -> dict[str, TableRows]:
        names = self.rule_index.get_cycle(name)
        facts = self._get_input_facts(names)
        given = {
            n: TableRows.from_input(self.vocabulary.tables[n], facts.get_children(n)) for n in names
        }
        rules = [pair for table in names for pair in self.rule_index.adds.get(table, ())]
        return compute_fixpoint(self, given, rules) if rules else given

    def _get_input_facts(self, names: Collection[str]) -> Facts:
        """Return the input facts, including at least those of `names` that were given."""
        return self._facts

    def _compute_applicability(self, rule: Rule) -> RuleApplicability:
        exception = None
        if self.rule_index.has_exceptions(rule):
            claims = map(self.evaluate_override, self.rule_index.overriders.get(rule, ()))
            operands = [self.evaluate_condition(rule.unless), *claims]
            exception = TernaryMask.combine(np.logical_or, operands, self.size)
        return RuleApplicability.from_truth(self.evaluate_condition(rule.condition), exception)

    def _derive_value(self, name: str) -> Derivation:
        derivation = self._derive_from_facts(name)
        if name in self.assumed_names:
            return apply_assumption(self.attributes[name], derivation)
        return derivation

    def _derive_from_facts(self, name: str) -> Derivation:
        attribute = self.attributes[name]
        given = self._get_input_facts([name]).column(attribute)
        if name not in self.rule_index.derivable or given.is_complete:
            return Derivation(given)
        blank = ~given.known
        assignments = [
            Assignment(rule, mask, self.evaluate_expression(value))
            for rule, value in self.rule_index.lets.get(name, ())
            if has_any(mask := self.get_applicability(rule).applies & blank)
        ]
        merged, conflicts = merge_assignments(name, Column.blank(attribute, self.size), assignments)
        column = given.where(given.known, merged) if assignments else given
        result = Derivation(column, blank, conflicts=conflicts)
        if name in self.rule_index.computations and not result.column.is_complete:
            return self._run_plugin(name, self.rule_index.computations[name], result)
        return result

    def _run_plugin(
        self, name: str, computation: Computation, from_rules: Derivation
    ) -> Derivation:
        if id(computation) not in self._computed:
            inputs = self.get_plugin_inputs(computation.inputs)
            self._computed[id(computation)] = computation(inputs)
        result, unfilled = self._computed[id(computation)], ~from_rules.column.known
        return replace(
            from_rules,
            column=from_rules.column.where(~unfilled, result.columns[name]),
            computed=unfilled,
            doubts=[(mask & unfilled, text) for mask, text in result.doubts],
            caveats=[(mask & unfilled, text) for mask, text in result.caveats],
        )

    def _compute_value(self, expression: Expression) -> Column:
        evaluate = self.evaluate_expression
        match expression:
            case model.Name():
                return self.get_derivation(expression.name).column
            case model.Constant():
                return operations.create_constant(expression.value, self.size)
            case model.Arithmetic(operator, left, right):
                return operations.calculate(operator, evaluate(left), evaluate(right))
            case model.Call(name, arguments, function):
                columns = [evaluate(argument) for argument in arguments]
                if all(column.is_uniform for column in columns):
                    columns = [column.take(slice(1)) for column in columns]
                result = function(*columns)
                result = result if len(result) == self.size else result.repeat(self.size)
                if name in ("min", "max"):
                    return bounds.evaluate_extremum(self, expression, result)
                return result
            case model.Total(terms):
                return reduce(partial(operations.calculate, "+"), map(evaluate, terms))
            case model.IfElse(condition, then, otherwise):
                truth = self.evaluate_condition(condition)
                return operations.select_branch(truth, evaluate(then), evaluate(otherwise))
            case model.Aggregate():
                return evaluate_aggregate(expression, self.get_join(expression))
            case model.Field():
                return self._evaluate_field(expression)
        if not isinstance(expression, model.CONDITIONS):
            raise TypeError(f"{type(expression).__name__} cannot be evaluated")
        return self.evaluate_condition(expression).as_column()

    def _evaluate_field(self, field: model.Field) -> Column:
        table, rows = self.get_binding(field.variable)
        if not field.column:
            return Column(rows.astype(np.float64))
        if field.name in self.rule_index.derivable:
            return self.root_context.get_row_context(field.table).get_column(field.name).take(rows)
        return operations.prune_levels(table.get_column(field.column).take(rows))

    def _combine_operands(self, operator: np.ufunc, parts: tuple[Expression, ...]) -> TernaryMask:
        """Stop at an operand that decides every row, unless a later one may exceed a join limit."""
        decisive = operator is np.logical_or
        operands: list[TernaryMask] = []
        for part in parts:
            truth = self.evaluate_condition(part)
            if truth.constant is decisive:
                tables = self.vocabulary.all_tables.keys()
                for other in parts[len(operands) + 1 :] if tables else ():
                    if not tables.isdisjoint(self.rule_index.get_closure(other.names)):
                        self.evaluate_condition(other)
                return truth
            operands.append(truth)
        return TernaryMask.combine(operator, operands, self.size)

    def _conjoin_packed(self, conjunction: model.And) -> TernaryMask:
        cache = self._packed_truths
        operands = [
            cache.get(part.cache_key) or self._pack_condition(part)
            for part in conjunction.conditions
        ]
        packed = cache[conjunction.cache_key] = PackedTruth.conjoin(operands)
        return packed.unpack(self.size)

    def _pack_condition(self, condition: Expression) -> PackedTruth:
        if indexed := self.rule_index.indexed_tests.get(condition.cache_key):
            left, index, cut = indexed
            if results := self._cut_results.get(left.cache_key):
                return results.get_truth(cut)
            number = self.evaluate_expression(left)
            if not number.is_scalar and (number.is_complete or not bounds.is_bounded(self, left)):
                results = self._cut_results[left.cache_key] = index.evaluate_cuts(number)
                return results.get_truth(cut)
        packed = PackedTruth.from_truth(self.evaluate_condition(condition))
        return self._packed_truths.setdefault(condition.cache_key, packed)

    def _compute_truth(self, condition: Expression) -> TernaryMask:
        evaluate = self.evaluate_expression
        # The most frequent cases come first, and bind no fields, which is slow in a pattern.
        match condition:
            case model.And():
                if self.size >= _MIN_LARGE_BATCH_ROWS and len(condition.conditions) > 1:
                    return self._conjoin_packed(condition)
                return self._combine_operands(np.logical_and, condition.conditions)
            case model.Compare() if (limit := condition.limit) is not None:
                number = evaluate(condition.left)
                truth = operations.compare_with_limit(condition.operator, number, limit)
                return bounds.refine_comparison(self, condition, truth)
            case model.OneOf():
                subject = evaluate(condition.subject)
                return operations.one_of(subject, condition.values, condition.maybe)
            case model.Name():
                return operations.one_of(evaluate(condition), _YES_VALUES)
            case model.Compare(operator, left, right):
                truth = operations.compare(operator, evaluate(left), evaluate(right))
                return bounds.refine_comparison(self, condition, truth)
            case model.Or():
                return self._combine_operands(np.logical_or, condition.conditions)
            case model.Not(inner):
                return ~self.evaluate_condition(inner)
            case model.Member(value, among):
                return operations.is_member(evaluate(value), evaluate(among))
            case model.Contains(subject, part):
                return operations.contains_text(evaluate(subject), evaluate(part))
            case model.Known(subject):
                known = evaluate(subject).known
                if isinstance(subject, model.Name) and subject.name in self.assumed_names:
                    is_assumed = self.get_derivation(subject.name).is_assumed
                    known = known if is_assumed is None else known & ~is_assumed
                return TernaryMask.from_mask(known)
        return operations.one_of(evaluate(condition), _YES_VALUES)


# The subclasses need the base class, and its factory methods need the subclasses.
from casuist.rules.interpreter import child_contexts  # noqa: E402
