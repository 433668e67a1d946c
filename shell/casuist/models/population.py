"""Detects cases and queries from another population than a model's, such as another site."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from casuist.diagnostics import Place, Problem
from casuist.i18n import _
from casuist.identifiers import fold, listing
from casuist.vocabulary.attributes import Attribute
from casuist.vocabulary.columns import Column, Facts, IndexArray, Mask
from casuist.vocabulary.display import format_value


@dataclass(frozen=True, eq=False)
class PopulationValues:
    """The distinct values of one `population` attribute among the training cases."""

    attribute: Attribute
    case_counts: dict[str, int]
    """By displayed value. Spellings that differ only in case, width or spacing are merged."""

    @classmethod
    def from_cases(cls, attribute: Attribute, facts: Facts, rows: IndexArray) -> "PopulationValues":
        column = facts.column(attribute).take(rows)
        titles = _format_levels(attribute, column)
        counts = np.bincount(column.data[column.known], minlength=len(titles)).tolist()
        spellings: dict[str, str] = {}
        case_counts: dict[str, int] = {}
        for title, count in sorted(zip(titles, counts, strict=True)):
            if count:
                spelling = spellings.setdefault(fold(title), title)
                case_counts[spelling] = case_counts.get(spelling, 0) + count
        return cls(attribute, case_counts)

    def iter_query_warnings(self, facts: Facts) -> Iterator[tuple[Mask, str]]:
        """Yield a warning for the queries whose value no training case has."""
        if not self.case_counts:
            return
        column, trained = facts.column(self.attribute), {*map(fold, self.case_counts)}
        titles = _format_levels(self.attribute, column)
        codes = [code for code, title in enumerate(titles) if fold(title) not in trained]
        text = _(
            "{attribute} differs from that of the cases: {values}",
            attribute=self.attribute.title,
            values=listing(self.case_counts),
        )
        yield np.isin(column.data, codes), text


def report_mixed_cases(population: Sequence[PopulationValues], location: Place) -> list[Problem]:
    """Return `describe_mixed_cases` as diagnostics, with a hint."""
    hint = _("keep each in a domain of its own, or correct the cases if they are the same")
    return [Problem(text, location, hint, "warning") for text in describe_mixed_cases(population)]


def describe_mixed_cases(population: Sequence[PopulationValues]) -> list[str]:
    """Return a warning for each attribute of which the cases have several values."""
    return [
        _(
            "the cases of one model differ in {attribute}: {values}",
            attribute=values.attribute.title,
            values=listing(
                _("{value} (cases: {count})", value=value, count=count)
                for value, count in values.case_counts.items()
            ),
        )
        for values in population
        if len(values.case_counts) > 1
    ]


def _format_levels(attribute: Attribute, column: Column) -> list[str]:
    return [format_value(attribute, level) for level in column.levels or ()]
