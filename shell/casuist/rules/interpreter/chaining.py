"""Semi-naive forward chaining: applies the rules that add table rows, up to a fixpoint."""

from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from casuist.rules.interpreter.joins import Join, JoinBuilder
from casuist.rules.interpreter.table_rows import RowOrigin, TableRows, to_keys
from casuist.rules.model import Add, Rule
from casuist.vocabulary.columns import Column, Facts, Mask

if TYPE_CHECKING:
    from casuist.rules.interpreter.context import EvaluationContext


def compute_fixpoint(
    context: "EvaluationContext", given: Mapping[str, TableRows], rules: Sequence[tuple[Rule, Add]]
) -> dict[str, TableRows]:
    """Return the mutually recursive `given` tables with all rows that `rules` derive."""
    builders = {name: _TableBuilder(rows, context.size) for name, rows in given.items()}
    delta: dict[str, Mask] | None = None
    while delta is None or any(mask.any() for mask in delta.values()):
        tables = {name: table.build_rows() for name, table in builders.items()}
        for rule, add in rules:
            # After the first round, only a combination with a new row can derive anything new.
            filters: list[dict[str, Mask]] = [{}]
            if delta is not None:
                bindings = (binding for binding in rule.each if binding.table in delta)
                filters = [{e.variable: delta[e.table]} for e in bindings if delta[e.table].any()]
            for row_filter in filters:
                join = JoinBuilder(context, rule.each, rule.condition, tables).build(row_filter)
                builders[add.table].apply_rule(rule, add, join)
        delta = {name: table.take_delta() for name, table in builders.items()}
    if len(builders) > 1:  # If one table is incomplete, the others may be too.
        known = np.logical_and.reduce([table.known for table in builders.values()])
        gaps = [gap for table in builders.values() for gap in table.gaps]
        for table in builders.values():
            table.known, table.gaps = known, gaps
    return {name: table.build_rows() for name, table in builders.items()}


class _TableBuilder:
    def __init__(self, given: TableRows, size: int) -> None:
        assert given.owners is not None
        self.known = np.ones(size, np.bool_)
        self.gaps: list[Join] = []
        self._table = given.table
        columns = [*map(given.get_column, self._table.attributes)]
        self._records = _to_records(given.owners.tolist(), columns)
        self._ids = {record: row_id for row_id, record in enumerate(self._records)}
        self._is_certain = [True] * len(self._records)
        self._delta: set[int] = set()
        self._origins: list[RowOrigin] = []

    def apply_rule(self, rule: Rule, add: Add, join: Join) -> None:
        if join.incomplete.any():
            self.known = self.known & ~join.incomplete
            self.gaps.append(join)
        state = join.context.get_applicability(rule)
        combinations = np.flatnonzero(state.applies | state.condition_unknown)
        evaluate = join.context.evaluate_expression
        values = {name: evaluate(value).take(combinations) for name, value in add.values}
        facts = Facts(len(combinations), values)
        columns = [facts.column(attribute) for attribute in self._table.attributes.values()]
        records = _to_records(join.owners[combinations].tolist(), columns)
        certain = (state.applies & join.is_certain)[combinations].tolist()
        used, ids = [], []
        for index, record, is_certain in zip(combinations.tolist(), records, certain, strict=True):
            row_id = self._ids.setdefault(record, len(self._records))
            if row_id == len(self._records):
                self._records.append(record)
                self._is_certain.append(is_certain)
            elif is_certain and not self._is_certain[row_id]:
                self._is_certain[row_id] = True
            else:
                continue
            self._delta.add(row_id)
            used.append(index)
            ids.append(row_id)
        self._origins.append(RowOrigin(rule, join, np.array(used, np.intp), np.array(ids, np.intp)))

    def take_delta(self) -> Mask:
        """Return the mask of the rows added or made certain since the previous call."""
        delta = np.zeros(len(self._records), np.bool_)
        delta[list(self._delta)] = True
        self._delta.clear()
        return delta

    def build_rows(self) -> TableRows:
        size = len(self._records)
        columns = {
            name: Column.of(attribute, [record[index] for record in self._records])
            for index, (name, attribute) in enumerate(self._table.attributes.items(), start=1)
        }
        owners = np.array([record[0] for record in self._records], np.intp)
        certain = np.array(self._is_certain, np.bool_)
        facts, ids = Facts(size, columns), np.arange(size)
        origins, gaps = tuple(self._origins), tuple(self.gaps)
        return TableRows(self._table, facts, certain, ids, owners, self.known, origins, gaps)


def _to_records(owners: list[int], columns: Sequence[Column]) -> list[tuple[Hashable, ...]]:
    return list(zip(owners, *map(to_keys, columns), strict=True))
