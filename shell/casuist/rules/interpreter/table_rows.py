"""The table rows that a variable ranges over, and their indexes."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np

from casuist.rules.model import Rule, RuleSet
from casuist.storage.caching import cached_property
from casuist.vocabulary.attributes import ChildTable
from casuist.vocabulary.columns import Children, Column, Facts, IndexArray, Mask, expand_ranges
from casuist.vocabulary.grouping import group_rows

if TYPE_CHECKING:
    from casuist.rules.interpreter.joins import Join


@dataclass(frozen=True, eq=False)
class RowOrigin:
    """`rule` derived each of the rows `ids` from the corresponding one of `combinations`."""

    rule: Rule
    join: "Join"
    combinations: IndexArray
    ids: IndexArray


@dataclass(frozen=True, eq=False)
class TableRows:
    """A child table including its derived rows, or a table that all queries share."""

    table: ChildTable
    facts: Facts
    is_certain: Mask
    """False for a row derived under an unknown condition."""
    ids: IndexArray
    owners: IndexArray | None = None
    """The query of each row. None if the table is shared."""
    known: Mask | None = None
    """For each query, whether its rows are complete."""
    origins: Sequence[RowOrigin] = ()
    gaps: Sequence["Join"] = ()
    """The incomplete joins, which might derive further rows."""
    _indexes: dict[str, "ColumnIndex"] = field(default_factory=dict, init=False)

    @classmethod
    def from_input(cls, table: ChildTable, children: Children) -> "TableRows":
        size = children.facts.size
        certain = np.ones(size, np.bool_)
        return cls(table, children.facts, certain, np.arange(size), children.owners, children.known)

    def get_rows(self, queries: IndexArray) -> tuple[IndexArray, IndexArray]:
        """Return all rows of `queries`, as positions in `queries` and row indices."""
        if self.owners is None:
            all_rows = np.arange(self.facts.size)
            positions = np.arange(len(queries)).repeat(len(all_rows))
            return positions, np.tile(all_rows, len(queries))
        return self._by_owner.get_rows(queries)

    def count_rows(self, queries: IndexArray) -> IndexArray:
        if self.owners is None:
            return np.full(len(queries), self.facts.size, np.intp)
        return self._by_owner.count_rows(queries)

    def take(self, queries: IndexArray | None) -> "TableRows":
        if queries is None or self.known is None:
            return self
        owners, rows = self.get_rows(queries)
        facts, known = self.facts.take(rows), self.known[queries]
        certain, ids = self.is_certain[rows], self.ids[rows]
        return replace(self, facts=facts, is_certain=certain, ids=ids, owners=owners, known=known)

    def get_column(self, name: str) -> Column:
        return self.facts.column(self.table.attributes[name])

    def get_index(self, name: str) -> "ColumnIndex":
        """Return an index on column `name`. Rows without a value have the key None."""
        if name not in self._indexes:
            column = self.get_column(name)
            firsts, inverse = group_rows([column.data], len(column))
            key_ids: dict[Hashable, int] = {}
            ids = [key_ids.setdefault(k, len(key_ids)) for k in to_keys(column.take(firsts))]
            self._indexes[name] = key_ids, RowGroups(np.array(ids, np.intp)[inverse], len(key_ids))
        return self._indexes[name]

    @cached_property
    def _by_owner(self) -> "RowGroups":
        assert self.owners is not None
        assert self.known is not None
        return RowGroups(self.owners, len(self.known))


_shared_rows_cache: WeakKeyDictionary[RuleSet, dict[str, TableRows]] = WeakKeyDictionary()


def get_shared_rows(rule_set: RuleSet, table: ChildTable) -> TableRows:
    """Return the rows of a shared `table`, cached so that its indexes last across batches."""
    cache = _shared_rows_cache.setdefault(rule_set, {})
    if table.name not in cache:
        facts = rule_set.references[table.name]
        is_certain = np.ones(facts.size, np.bool_)
        cache[table.name] = TableRows(table, facts, is_certain, np.arange(facts.size))
    return cache[table.name]


class RowGroups:
    def __init__(self, group_ids: IndexArray, count: int) -> None:
        # NumPy sorts small types by radix, in linear time.
        self._order = np.argsort(group_ids.astype(np.min_scalar_type(count)), kind="stable")
        self._sizes = np.bincount(group_ids, minlength=count)
        self._starts = np.concatenate([[0], np.cumsum(self._sizes)])

    def get_rows(self, groups: IndexArray) -> tuple[IndexArray, IndexArray]:
        """Return all rows of `groups`, as positions in `groups` and row indices."""
        positions, entries = expand_ranges(self._starts, groups)
        return positions, self._order[entries]

    def count_rows(self, groups: IndexArray) -> IndexArray:
        return self._sizes[groups]


ColumnIndex = tuple[dict[Hashable, int], RowGroups]
"""The group id of each key, and the rows of each group."""


def _to_number_key(number: float) -> float | None:
    if number.is_integer():  # It may be a long id, so keep every digit.
        return number
    return float(f"{number:.12g}") if number == number else None


def to_keys(column: Column) -> list[Hashable]:
    """Return hashable keys that are equal for equal values, with None for unknown."""
    if column.levels is None:
        return [_to_number_key(number) for number in column.data.tolist()]
    return [None if code < 0 else column.levels[code] for code in column.data.tolist()]
