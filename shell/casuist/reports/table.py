"""A table of a report, independent of the medium: terminal, TUI, HTML or workbook."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np

from casuist.vocabulary.display import format_number

Cell = str | float | date | None
_MIN_GROUPED_NUMBER = 10_000


@dataclass(frozen=True)
class NumberFormat:
    decimal_places: int | None
    """None shows each number in full, as the input has it."""
    is_grouped: bool = False
    """Whether thousands are separated."""

    @classmethod
    def fit(cls, numbers: Sequence[float]) -> "NumberFormat":
        """Use the fewest decimal places that are exact: up to 2, or more for small `numbers`.

        Thousands are separated only if a number has five digits, which leaves years as they are.

        >>> [NumberFormat.fit(n).decimal_places for n in ([3], [0.5, 2], [1 / 3, 90], [0.0667])]
        [0, 1, 2, 4]
        """
        magnitudes = np.abs(np.asarray(numbers, np.float64))
        magnitudes = magnitudes[np.isfinite(magnitudes) & (magnitudes > 0)]
        if not len(magnitudes):
            return cls(0)
        limit = int(np.clip(2 - np.floor(np.log10(np.median(magnitudes))), 2, 10))
        rounded = magnitudes.round(limit)
        places = next((n for n in range(limit) if np.array_equal(rounded.round(n), rounded)), limit)
        is_grouped = bool(magnitudes.max() >= _MIN_GROUPED_NUMBER)
        # Large amounts are often money, which is not written with one decimal place.
        return cls(2 if is_grouped and places == 1 else places, is_grouped)

    @property
    def spreadsheet_code(self) -> str:
        if self.decimal_places is None:
            return "General"
        decimals = f".{'0' * self.decimal_places}" if self.decimal_places else ""
        return ("#,##0" if self.is_grouped else "0") + decimals

    def format(self, number: float) -> str:
        if self.decimal_places is None:
            return format_number(number, 15)
        return f"{number:z{',' if self.is_grouped else ''}.{self.decimal_places}f}"


@dataclass(frozen=True)
class ReportTable:
    """Cells are texts, dates, or numbers in the unit that their header names."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    total: Sequence[Cell] | None = None
    notes: Sequence[str] = ()
    unrounded_columns: Collection[int] = ()
    """The indices of columns, such as ids, whose numbers are neither rounded nor grouped."""

    @cached_property
    def number_formats(self) -> list[NumberFormat | None]:
        """For each column, the format of its numbers, or None if it has no number."""
        rows = [*self.rows, *([self.total] if self.total else [])]
        columns = (
            [cell for row in rows if isinstance(cell := row[index], int | float)]
            for index in range(len(self.header))
        )
        formats = [NumberFormat.fit(numbers) if numbers else None for numbers in columns]
        for index in self.unrounded_columns:
            formats[index] = formats[index] and NumberFormat(None)
        return formats

    def format_rows(self, limit: int | None = None) -> list[list[str]]:
        """Return the first `limit` rows as text, followed by the total row if there is one."""
        rows = [*self.rows[:limit], *([self.total] if self.total else [])]
        return [list(map(_format_cell, row, self.number_formats)) for row in rows]


def format_amount(amount: float) -> str:
    """Format `amount` for people.

    >>> format_amount(2027), format_amount(900000), format_amount(1000 / 3)
    ('2027', '900,000', '333.33')
    """
    return NumberFormat.fit([amount]).format(amount)


def _format_cell(cell: Cell, number_format: NumberFormat | None) -> str:
    if number_format and isinstance(cell, int | float):
        return number_format.format(cell)
    return "" if cell is None else str(cell)
