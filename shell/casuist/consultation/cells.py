"""Addresses one cell of a child table's answer, so that it can be asked and answered alone."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from casuist.diagnostics import create_error
from casuist.i18n import _
from casuist.vocabulary.attributes import Attribute, ChildTable, Kind, Vocabulary

_CELL_NAME = re.compile(r"(?P<table>.+)\[(?P<number>[0-9]{1,9})\]\.(?P<column>.+)")


@dataclass(frozen=True)
class Cell:
    table: ChildTable
    row_index: int
    column: Attribute

    @classmethod
    def parse(cls, name: str, vocabulary: Vocabulary) -> "Cell | None":
        """Return the cell that `name` addresses, as in `readings[2].vibration`, if there is one."""
        if not (match := _CELL_NAME.fullmatch(name)):
            return None
        table = vocabulary.table_names.get(match["table"])
        column = table.names.get(match["column"]) if table else None
        return cls(table, int(match["number"]) - 1, column) if table and column else None

    @property
    def name(self) -> str:
        """Rows are numbered from 1, as they are shown."""
        return f"{self.table.name}[{self.row_index + 1}].{self.column.name}"

    def get_row(self, answers: Mapping[str, Any]) -> dict[str, Any]:
        rows: list[dict[str, Any]] = answers.get(self.table.name) or []
        if not 0 <= self.row_index < len(rows):
            raise create_error(
                _("{table} has no row {number}", table=self.table.title, number=self.row_index + 1)
            )
        return rows[self.row_index]

    def format_row(self, answers: Mapping[str, Any]) -> str:
        """Return the row's table and number, with its first text cell, such as a ship's name."""
        row = self.get_row(answers)
        texts = (row.get(n) for n, a in self.table.attributes.items() if a.kind is Kind.TEXT)
        title = _("{table}, row {number}", table=self.table.title, number=self.row_index + 1)
        row_name = next(filter(None, texts), None)
        return _("{row} ({name})", row=title, name=row_name) if row_name else title

    def set_value(self, answers: Mapping[str, Any], value: Any) -> list[dict[str, Any]]:
        """Return a copy of the table's rows in `answers`, with `value` in this cell."""
        row = self.get_row(answers) | {self.column.name: value}
        rows = list(answers[self.table.name])
        rows[self.row_index] = row
        return rows
