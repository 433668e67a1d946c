"""Joins: the combinations of table rows for which a condition may be true.

Only the rows that are reachable from the query are passed to the Rete network, which joins
them on their equalities. The whole condition is then evaluated like any other.
"""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from casuist.diagnostics import Problem
from casuist.rules import model
from casuist.rules.interpreter import limits, rete
from casuist.rules.interpreter.operations import one_of
from casuist.rules.interpreter.table_rows import TableRows, to_keys
from casuist.rules.interpreter.truth import TernaryMask
from casuist.rules.model import Binding, Expression, Field
from casuist.rules.taxonomies import get_compatible_values, unwiden_condition
from casuist.storage.caching import cached_property
from casuist.vocabulary.columns import Column, Floats, IndexArray, Mask, create_mask

if TYPE_CHECKING:
    from casuist.rules.interpreter.context import EvaluationContext

_MAX_FALLBACK_ROWS = 100
"""A constant key replaces an unknown lookup key only if it selects at most this many rows."""

Pairs = tuple[IndexArray, IndexArray]
"""Ascending row indices of the outer context, and a table row index for each."""


class _LookupKey(NamedTuple):
    """The conjunct `condition` requires `field` to equal, or be a member of, `value`."""

    field: Field
    value: Expression
    condition: Expression


@dataclass(frozen=True, eq=False)
class Join:
    """The combinations of rows that some variables range over, for each row of `outer`."""

    outer: "EvaluationContext"
    condition: Expression
    tables: Mapping[str, TableRows]
    owners: IndexArray
    """The outer row of each combination."""
    rows: Mapping[str, IndexArray]
    """For each variable, its table row in each combination."""
    context: "EvaluationContext"
    unknown_keys: Sequence[tuple[Expression, Mask]]
    """Lookup keys of shared tables, each with the outer rows in which it is unknown."""
    exceeded_limits: Sequence[tuple[str, Mask]]
    """Diagnostics, each with the outer rows that were excluded because they exceed a limit."""

    @cached_property
    def is_certain(self) -> Mask:
        """The mask of the combinations whose rows all certainly exist."""
        masks = [self.tables[name].is_certain[rows] for name, rows in self.rows.items()]
        return reduce(np.logical_and, masks)

    @cached_property
    def truth(self) -> TernaryMask:
        holds = self.context.evaluate_condition(self.condition)
        return TernaryMask(holds.is_true & self.is_certain, holds.is_not_false)

    @cached_property
    def incomplete(self) -> Mask:
        """The mask of the outer rows that may have further combinations."""
        incomplete = np.zeros(self.outer.size, np.bool_)
        for table in self.tables.values():
            if table.known is not None:
                incomplete |= ~table.known[self.outer.query_indices]
        for _cause, unknown in (*self.unknown_keys, *self.exceeded_limits):
            incomplete |= unknown
        return incomplete

    def to_outer_mask(self, combinations: Mask) -> Mask:
        """Return the mask of the outer rows that have one of `combinations`."""
        return create_mask(self.outer.size, self.owners[combinations])


class JoinBuilder:
    """Computes one `Join`. `tables` replaces tables that are still being derived."""

    def __init__(
        self,
        outer: "EvaluationContext",
        bindings: Sequence[Binding],
        condition: Expression,
        tables: Mapping[str, TableRows] | None = None,
    ) -> None:
        self.outer, self.bindings, self.condition = outer, bindings, condition
        self.tables = {
            binding.variable: (tables or {}).get(binding.table)
            or outer.root_context.get_table(binding.table)
            for binding in bindings
        }
        self._unknown_keys: list[tuple[Expression, Mask]] = []
        self._exceeded_limits: list[tuple[str, Mask]] = []
        self._markers = {
            model.get_variable_key(binding.variable): binding.variable for binding in bindings
        }
        self._conjuncts = list(_iter_conjuncts(condition))
        self._pairs: dict[str, Pairs] = {}

    def build(self, row_filters: Mapping[str, Mask] | None = None) -> Join:
        """Return the join. A variable in `row_filters` ranges only over the rows of its mask."""
        while pending := [name for name in self.tables if name not in self._pairs]:
            variable = min(pending, key=self._estimate_cost)
            self._pairs[variable] = self._select_rows(variable, (row_filters or {}).get(variable))
        owners, rows = self._combine_rows()
        context, gaps = self._bind_rows(owners, rows), (self._unknown_keys, self._exceeded_limits)
        return Join(self.outer, self.condition, self.tables, owners, rows, context, *gaps)

    def _bind_rows(self, owners: IndexArray, rows: Mapping[str, IndexArray]) -> "EvaluationContext":
        return self.outer.bind_rows({v: (self.tables[v], rows[v]) for v in rows}, owners)

    def _get_variables(self, expression: Expression) -> set[str]:
        return {self._markers[name] for name in expression.names & self._markers.keys()}

    def _estimate_cost(self, variable: str) -> int:
        """Rank `variable`: child tables first, then index lookups, then full scans."""
        if self.tables[variable].owners is not None:
            return 0
        return 1 if self._find_lookup_keys(variable) else 2

    def _find_lookup_keys(self, variable: str) -> list[_LookupKey]:
        """Return the keys of `variable` whose values can be evaluated now, constants last."""
        keys = []
        for part in self._conjuncts:
            for key, other in _get_equalities(part):
                sources = self._get_variables(other)
                is_ready = len(sources) <= 1 and sources <= self._pairs.keys()
                if is_ready and isinstance(key, Field) and key.variable == variable and key.column:
                    keys.append(_LookupKey(key, other, part))
        return sorted(keys, key=lambda key: (isinstance(key.value, model.Constant), key.field.name))

    def _select_rows(self, variable: str, row_filter: Mask | None) -> Pairs:
        table = self.tables[variable]
        if table.owners is None and (keys := self._find_lookup_keys(variable)):
            owners, rows = self._look_up_rows(table, keys)
        else:
            outer_rows = np.arange(self.outer.size)
            counts = table.count_rows(self.outer.query_indices)
            admitted = outer_rows[self._admit_rows(outer_rows, counts)]
            positions, rows = table.get_rows(self.outer.query_indices[admitted])
            owners = positions if len(admitted) == self.outer.size else admitted[positions]
        keep = np.ones(len(rows), np.bool_) if row_filter is None else row_filter[rows]
        if len(self.tables) > 1:
            filters = [part for part in self._conjuncts if self._get_variables(part) <= {variable}]
            context = self._bind_rows(owners, {variable: rows})
            keep &= context.evaluate_condition(model.And(tuple(filters))).is_not_false
        return owners[keep], rows[keep]

    def _look_up_rows(self, table: TableRows, keys: Sequence[_LookupKey]) -> Pairs:
        """Return the candidate rows of a shared table, by each outer row's first known key."""
        pending = np.ones(self.outer.size, np.bool_)
        tried: list[Expression] = []
        results: list[Pairs] = []
        for key in keys:
            groups = table.get_index(key.field.column)[1]
            outer_rows, group_ids, unknown = self._find_groups(table, key, pending)
            counts = groups.count_rows(group_ids)
            is_fallback = bool(tried) and isinstance(key.value, model.Constant)
            if is_fallback and counts.sum() > _MAX_FALLBACK_ROWS * pending.sum():
                continue
            admitted = self._admit_rows(outer_rows, counts)
            positions, rows = groups.get_rows(group_ids[admitted])
            results.append((outer_rows[admitted][positions], rows))
            tried.append(key.value)
            if not (pending := unknown).any():
                break
        else:
            # An unknown key could match any row, and a full scan would still give unknown.
            self._unknown_keys += ((value, pending) for value in tried)
        stride = max(table.facts.size, 1)
        codes = np.sort(np.concatenate([owners * stride + rows for owners, rows in results]))
        owners, rows = np.divmod(codes[np.diff(codes, prepend=-1) > 0], stride)
        return owners, rows

    def _find_groups(
        self, table: TableRows, key: _LookupKey, pending: Mask
    ) -> tuple[IndexArray, IndexArray, Mask]:
        """Return `pending` outer rows, the index group of each, and where `key` is unknown."""
        context, owners = self.outer, np.arange(self.outer.size)
        for source in self._get_variables(key.value):
            owners, rows = self._pairs[source]
            context = self._bind_rows(owners, {source: rows})
        column = context.evaluate_expression(key.value)
        numbers = table.get_index(key.field.column)[0]
        owners, column = owners[pending[owners]], column.take(pending[owners])
        values = to_keys(column)
        groups_by_value = {}
        for value in set(values) - {None}:
            compatible = (*get_compatible_values(key.condition, value), None)
            groups_by_value[value] = [numbers[match] for match in compatible if match in numbers]
        pairs = {
            (owner, group)
            for owner, value in zip(owners.tolist(), values, strict=True)
            for group in groups_by_value.get(value, ())
        }
        outer_rows, group_ids = np.array([*pairs], np.intp).reshape(-1, 2).T
        return outer_rows, group_ids, create_mask(self.outer.size, owners[~column.known])

    def _admit_rows(self, outer_rows: IndexArray, counts: IndexArray) -> Mask:
        """Return which of `outer_rows`, with `counts` combinations each, are within the limit."""
        limit = limits.MAX_COMBINATIONS
        if counts.sum() <= limit:
            return np.ones(len(counts), np.bool_)
        queries = self.outer.to_query_rows(outer_rows)
        exceeded: Mask = np.bincount(queries, counts)[queries] > limit
        if counts[~exceeded].sum() > limit:
            raise limits.BatchTooLargeError(self._describe_limit(limit))
        self._exclude_rows(create_mask(self.outer.size, outer_rows[exceeded]), limit)
        return ~exceeded

    def _check_limit(self, sizes: IndexArray | Floats, limit: int) -> Mask:
        """Return the outer rows whose `sizes` are within `limit`, and exclude the others."""
        exceeded: Mask = sizes > limit
        if exceeded.any():
            self._exclude_rows(exceeded, limit)
        return ~exceeded

    def _exclude_rows(self, mask: Mask, limit: int) -> None:
        message = str(self._describe_limit(limit))
        self._exceeded_limits.append((message, mask))
        self.outer.record_limit_fault(message, mask)

    def _describe_limit(self, limit: int) -> Problem:
        rule_set = self.outer.rule_set
        return limits.describe_exceeded_limit(rule_set, self.bindings, self.condition, limit)

    def _combine_rows(self) -> tuple[IndexArray, dict[str, IndexArray]]:
        variables = list(self._pairs)
        if len(variables) == 1:
            owners, rows = self._pairs[variables[0]]
            return owners, {variables[0]: rows}
        links, keys = self._get_keys(variables)
        boundaries = np.arange(self.outer.size + 1)
        starts = np.array([np.searchsorted(self._pairs[name][0], boundaries) for name in variables])
        counts = np.diff(starts)
        joinable = counts.all(axis=0)
        joinable &= self._check_limit(counts.sum(axis=0) * joinable, limits.MAX_JOINED_FACTS)
        if not any(links):
            products = counts.prod(axis=0, dtype=float) * joinable
            joinable &= self._check_limit(products, limits.MAX_CROSS_PRODUCT)
        blocks = [np.zeros((0, len(variables)), np.intp)]
        for owner in np.flatnonzero(joinable).tolist():
            spans = zip(keys, starts[:, owner], starts[:, owner + 1], strict=True)
            owner_keys = [key[start:end] for key, start, end in spans]
            blocks.append(rete.find_matches(links, _number_keys(owner_keys)) + starts[:, owner])
        positions = np.concatenate(blocks).T
        chosen = {name: self._pairs[name][1][positions[n]] for n, name in enumerate(variables)}
        return self._pairs[variables[0]][0][positions[0]], chosen

    def _get_keys(
        self, variables: list[str]
    ) -> tuple[rete.Links, list[list[tuple[Hashable, ...]]]]:
        """Return the equalities between two variables, and each row's key values for them."""
        sides: dict[str, dict[int, Expression]] = {name: {} for name in variables}
        conjuncts = [unwiden_condition(part) for part in self._conjuncts]
        for index, (part, _broad) in enumerate(conjuncts):
            if isinstance(part, model.Compare) and part.operator == "=":
                left, right = self._get_variables(part.left), self._get_variables(part.right)
                if len(left) == len(right) == 1 and left != right:
                    sides[left.pop()][index], sides[right.pop()][index] = part.left, part.right
        keys: list[list[tuple[Hashable, ...]]] = []
        for name, operands in sides.items():
            owners, rows = self._pairs[name]
            context = self._bind_rows(owners, {name: rows})
            columns = [
                to_keys(_drop_broad_values(context.evaluate_expression(side), conjuncts[n][1]))
                for n, side in operands.items()
            ]
            keys.append(list(zip(*columns, strict=True)) if columns else [()] * len(rows))
        return tuple(tuple(operands) for operands in sides.values()), keys


def _drop_broad_values(keys: Column, broad: frozenset[str]) -> Column:
    """Return `keys` with `broad` taxonomy values unknown: they identify no narrow value."""
    return keys.set_unknown(one_of(keys, broad).is_true) if broad else keys


def _number_keys(keys: Sequence[Sequence[tuple[Hashable, ...]]]) -> rete.Keys:
    """Number `keys` by first appearance, so that isomorphic queries share a cached result."""
    numbers: dict[Hashable, int] = {None: rete.UNKNOWN_KEY}
    return tuple(
        tuple(tuple(numbers.setdefault(key, len(numbers)) for key in fact) for fact in facts)
        for facts in keys
    )


def _iter_conjuncts(condition: Expression) -> Iterator[Expression]:
    if isinstance(condition, model.And):
        for part in condition.conditions:
            yield from _iter_conjuncts(part)
    else:
        yield condition


def _get_equalities(part: Expression) -> list[tuple[Expression, Expression]]:
    """Return each reading of `part` as a pair (a, b) that means `a = b` or `a in b`."""
    match unwiden_condition(part)[0]:
        case model.Compare("=", left, right):
            return [(left, right), (right, left)]
        case model.Member(value, among):
            return [(value, among)]
        case model.OneOf(Field() as subject, values, maybe) if not subject.is_set:
            return [(subject, model.Constant(values | maybe))]
    return []
