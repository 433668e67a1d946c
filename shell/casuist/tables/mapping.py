"""The contents of a map file, which maps a table's columns, codes and units to a domain's."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from casuist.identifiers import NameIndex
from casuist.vocabulary.notation import DateOrder, DecimalMark, ParseOptions

MAP_VERSION = 1


@dataclass(frozen=True, kw_only=True)
class MappedColumn:
    """How to read one column."""

    attribute: str | None
    """The name of an attribute or child table, or None to leave the column unread."""
    codes: Mapping[str, str] = field(default_factory=dict)
    unit: str = ""
    scale: float = 1.0
    """Multiplies each bare number before its unit is converted."""
    no_value: frozenset[str] = frozenset()

    @cached_property
    def meanings(self) -> NameIndex[str]:
        return NameIndex((meaning, [code]) for code, meaning in self.codes.items())


@dataclass(frozen=True, kw_only=True)
class ColumnMap:
    """A parsed map file. Columns and settings that it omits keep their defaults."""

    columns: Mapping[str, MappedColumn] = field(default_factory=dict)
    no_value: frozenset[str] = frozenset()
    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None
    first_year: int | None = None

    @cached_property
    def headers(self) -> NameIndex[MappedColumn]:
        return NameIndex((column, [header]) for header, column in self.columns.items())

    def override_options(self, notation: ParseOptions) -> ParseOptions:
        """Return `notation` with the settings of this map overriding it."""
        return replace(
            notation,
            decimal=self.decimal or notation.decimal,
            date_order=self.date_order or notation.date_order,
            first_year=self.first_year,
            null_tokens=self.no_value | notation.null_tokens,
        )
