"""The table rows that each query's advice depends on."""

import numpy as np

from casuist.rules.interpreter.table_rows import TableRows
from casuist.vocabulary.columns import IndexArray


class RowTrace:
    def __init__(self) -> None:
        self._used: list[tuple[TableRows, IndexArray, IndexArray]] = []

    @classmethod
    def concatenate(cls, parts: "list[RowTrace]") -> "RowTrace":
        result = cls()
        result._used = [entry for part in parts for entry in part._used]
        return result

    def record_rows(self, table: TableRows, rows: IndexArray, queries: IndexArray) -> None:
        self._used.append((table, rows, queries))

    def get_used_rows(self, query: int) -> list[tuple[TableRows, int]]:
        """Return the table rows used for `query`, each before the rows it was derived from."""
        used = {
            (table.table.name, int(table.ids[row])): (table, row)
            for table, rows, queries in self._used
            for row in rows[queries == query].tolist()
        }
        return list(used.values())

    def find_flagged_queries(self, column: str) -> IndexArray:
        """Return the queries that used a row of a shared table with yes in `column`."""
        matches = [np.zeros(0, np.intp)]
        for table, rows, queries in self._used:
            if table.owners is None and column in table.table.attributes:
                yes = table.table.attributes[column].levels.index("yes")
                matches.append(queries[table.get_column(column).data[rows] == yes])
        return np.unique(np.concatenate(matches))
