"""Contexts that re-evaluate part of a parent: with overridden names, or for table rows."""

import weakref
from collections.abc import Collection, Mapping

import numpy as np

from casuist.rules import model
from casuist.rules.interpreter.context import EvaluationContext
from casuist.rules.interpreter.derivation import Derivation
from casuist.rules.interpreter.table_rows import TableRows
from casuist.rules.interpreter.truth import RuleApplicability, TernaryMask, take_mask
from casuist.rules.model import Expression, Rule
from casuist.storage.caching import cached_property
from casuist.vocabulary.columns import (
    Column,
    Facts,
    IndexArray,
    Mask,
    create_mask,
    get_false_mask,
    has_any,
)


class OverrideContext(EvaluationContext):
    """Re-evaluates what depends on the overridden names, and delegates the rest to its parent."""

    def __init__(
        self,
        parent: EvaluationContext,
        overrides: Mapping[str, Derivation],
        rows: IndexArray | None,
    ) -> None:
        size = parent.size if rows is None else len(rows)
        super().__init__(parent.vocabulary, parent.rule_set, Facts(size, {}))
        self.attributes, self.assumed_names = parent.attributes, parent.assumed_names
        parent._children.append(weakref.ref(self))
        uncertain = {name for name, derivation in overrides.items() if derivation.doubts}
        self.non_input_names, self.uncertain_names = (
            parent.non_input_names | uncertain,
            parent.uncertain_names | uncertain,
        )
        self._derivations.update(overrides)
        self._parent, self._rows, self._overridden = parent, rows, frozenset(overrides)

    def to_query_rows(self, rows: IndexArray) -> IndexArray:
        return self._parent.to_query_rows(rows if self._rows is None else self._rows[rows])

    def to_query_mask(self, mask: Mask) -> Mask:
        return self._parent.to_query_mask(self._to_parent_mask(mask))

    def record_limit_fault(self, message: str, mask: Mask) -> None:
        self._parent.record_limit_fault(message, self._to_parent_mask(mask))

    def find_evaluator(self, names: frozenset[str], mask: Mask) -> tuple[EvaluationContext, Mask]:
        if self._is_local(names):
            return self, mask
        return self._parent.find_evaluator(names, self._to_parent_mask(mask))

    def find_uncertain(self, name: str) -> Mask:
        if self._is_local(frozenset([name])):
            return super().find_uncertain(name)
        return take_mask(self._parent.find_uncertain(name), self._rows)

    def _create_assumption_free(self) -> EvaluationContext:
        """Apply the overrides to the parent's context, so that all siblings share its results."""
        overrides = {name: self._derivations[name] for name in self._overridden}
        return OverrideContext(self._parent.without_assumptions(), overrides, self._rows)

    def _build_tables(self, name: str) -> dict[str, TableRows]:
        if self._is_local(frozenset([name])):
            return super()._build_tables(name)
        return {name: self._parent.get_table(name).take(self._rows)}

    def _compute_value(self, expression: Expression) -> Column:
        if isinstance(expression, model.Aggregate) and not self._is_local(expression.names):
            column = self._parent.evaluate_expression(expression)
            return column if self._rows is None else column.take(self._rows)
        return super()._compute_value(expression)

    def _to_parent_mask(self, mask: Mask) -> Mask:
        if self._rows is None:
            return mask
        if not has_any(mask):
            return get_false_mask(self._parent.size)
        return create_mask(self._parent.size, self._rows.compress(mask))

    def _is_local(self, names: frozenset[str]) -> bool:
        return not self._overridden.isdisjoint(self.rule_index.get_closure(names))

    def _get_input_facts(self, names: Collection[str]) -> Facts:
        facts = self._parent._get_input_facts(names)
        if self._rows is None:
            return facts
        columns = {name: facts.columns[name] for name in names if name in facts.columns}
        children = {name: facts.children[name] for name in names if name in facts.children}
        return Facts(facts.size, columns, children).take(self._rows)

    def _derive_value(self, name: str) -> Derivation:
        if self._is_local(frozenset([name])):
            return super()._derive_value(name)
        return self._parent.get_derivation(name).take(self._rows)

    def _compute_truth(self, condition: Expression) -> TernaryMask:
        if self._is_local(condition.names):
            return super()._compute_truth(condition)
        return self._parent.evaluate_condition(condition).take(self._rows)

    def _compute_applicability(self, rule: Rule) -> RuleApplicability:
        if self._is_local(self.rule_index.get_condition_names(rule)):
            return super()._compute_applicability(rule)
        return self._parent.get_applicability(rule).take(self._rows)


class AssumptionFreeContext(OverrideContext):
    """Re-evaluates, without the assumed values, whatever depends on them."""

    def __init__(self, parent: EvaluationContext) -> None:
        super().__init__(parent, {}, None)
        self._overridden, self.assumed_names = parent.assumed_names, frozenset()


class _SubrowContext(OverrideContext):
    def __init__(self, parent: EvaluationContext, rows: IndexArray) -> None:
        super().__init__(parent, {}, rows)
        self.query_indices = parent.query_indices[rows]

    @property
    def root_context(self) -> EvaluationContext:
        return self._parent.root_context

    def _create_assumption_free(self) -> EvaluationContext:
        return AssumptionFreeContext(self)


class TableRowContext(_SubrowContext):
    def __init__(self, parent: EvaluationContext, table: TableRows) -> None:
        assert table.owners is not None
        super().__init__(parent, table.owners)
        name = table.table.name
        columns = {key: term for key, term in parent.terms.items() if key.startswith(f"{name}.")}
        self.attributes = {**parent.attributes, **columns}
        self._table_name = name
        self._local_names = frozenset([*columns, f"{name}."])
        self._facts = Facts(self.size, {f"{name}.{n}": c for n, c in table.facts.columns.items()})
        self._derivations[f"{name}."] = Derivation(Column(np.arange(self.size, dtype=np.float64)))

    def _is_local(self, names: frozenset[str]) -> bool:
        return not self._local_names.isdisjoint(names)

    def _derive_value(self, name: str) -> Derivation:
        """Take a derived column from the outer context, unless it depends on an override."""
        if name in self._local_names and name in self.rule_index.derivable:
            parent, reads = self._parent, frozenset([name, self._table_name])
            if (
                isinstance(parent, OverrideContext)
                and parent is parent.root_context
                and not parent._is_local(reads)
            ):
                outer = parent._parent.get_row_context(self._table_name)
                return outer.get_derivation(name).take(self._outer_rows)
        return super()._derive_value(name)

    @cached_property
    def _outer_rows(self) -> IndexArray | None:
        """The index of each row in the table of the parent's parent; None if it is the same."""
        assert isinstance(self._parent, OverrideContext)
        outer, queries = self._parent._parent, self._parent._rows
        return None if queries is None else outer.get_table(self._table_name).get_rows(queries)[1]

    def _get_input_facts(self, names: Collection[str]) -> Facts:
        return self._facts


class JoinContext(_SubrowContext):
    def __init__(
        self,
        parent: EvaluationContext,
        variables: Mapping[str, tuple[TableRows, IndexArray]],
        rows: IndexArray,
    ) -> None:
        super().__init__(parent, rows)
        self._variables, self._parent_rows = variables, rows

    def get_binding(self, variable: str) -> tuple[TableRows, IndexArray]:
        if variable in self._variables:
            return self._variables[variable]
        table, rows = self._parent.get_binding(variable)
        return table, rows[self._parent_rows]

    def _is_local(self, names: frozenset[str]) -> bool:
        return any(model.get_variable_key(variable) in names for variable in self._variables)
