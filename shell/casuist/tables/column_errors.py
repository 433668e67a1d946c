"""Detects a column whose values are mostly invalid, over any number of batches."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from casuist.diagnostics import Place, Problem
from casuist.i18n import _
from casuist.tables.decoding import CellError, is_percent_scale
from casuist.tables.table import Table
from casuist.vocabulary.columns import Facts

_MIN_INVALID_COUNT = 6
"""With fewer invalid cells than this, each is reported in its own row."""


def is_mostly_invalid(invalid_count: int, valid_count: int, row_count: int) -> bool:
    """Return whether a column with these cell counts is rejected as a whole."""
    # In a column that is nearly empty, a few invalid cells are still only a few.
    return invalid_count >= max(_MIN_INVALID_COUNT, row_count / 10) and invalid_count > valid_count


@dataclass
class ColumnErrorCounter:
    """Counts valid and invalid cells for each attribute."""

    row_count: int = 0
    valid_counts: Counter[str] = field(default_factory=Counter)
    invalid_counts: Counter[str] = field(default_factory=Counter)
    per_cent_counts: Counter[str] = field(default_factory=Counter)
    first_faults: dict[str, tuple[CellError, Place | None]] = field(default_factory=dict)

    def add_batch(self, table: Table, facts: Facts, faults: Sequence[CellError]) -> None:
        """Count the cells of `table`, which was read as `facts` and `faults`."""
        self.row_count += len(table)
        for name, column in facts.columns.items():
            self.valid_counts[name] += int(np.count_nonzero(column.known))
        headers = set(table.frame.columns)
        for fault in sorted(faults, key=lambda fault: fault.rows[0]):
            name = fault.attribute.name
            # Faults of overlong rows have no text, and those of child tables no column here.
            if fault.text and fault.column in headers and name in facts.columns:
                self.invalid_counts[name] += len(fault.rows)
                if fault.attribute.maximum == 1 and is_percent_scale(fault.attribute, [fault]):
                    self.per_cent_counts[name] += len(fault.rows)
                if name not in self.first_faults:
                    self.first_faults[name] = fault, table.get_place(fault.rows[0])

    def get_problems(self) -> list[Problem]:
        """Return an error for each column with more invalid than valid cells."""
        return [
            self._create_problem(name)
            for name, count in self.invalid_counts.items()
            if is_mostly_invalid(count, self.valid_counts[name], self.row_count)
        ]

    def _create_problem(self, name: str) -> Problem:
        fault, location = self.first_faults[name]
        invalid_count = self.invalid_counts[name]
        if self.per_cent_counts[name] > invalid_count / 2:
            hint = _(
                "it looks like per cent: add (%) to the header, or give scale: 0.01 with --map"
            )
        elif not fault.attribute.kind.is_numeric:
            hint = _("these may be codes of another list: translate them with --map")
        else:
            hint = fault.hint or _("give its unit, scale or no-value marks with --map")
        message = _(
            "column {column}: {bad} of {count} values cannot be read; for example, {fault}",
            column=fault.column,
            bad=invalid_count,
            count=invalid_count + self.valid_counts[name],
            fault=fault.message,
        )
        return Problem(message, location, hint)
