"""The content of a run's report, which the HTML page and the workbook both render."""

from collections.abc import Sequence
from dataclasses import dataclass

from casuist.i18n import _
from casuist.reports.table import ReportTable


@dataclass(frozen=True)
class ReportSection:
    """A table of the summary, with a bar chart of one of its columns."""

    table: ReportTable
    chart_column: int | None = None
    """The index of the charted column. The first column holds the categories."""
    is_histogram: bool = False

    @property
    def bars(self) -> list[tuple[str, str, float]]:
        """For each row, its label, its value as text, and its share of the largest value."""
        index, table = self.chart_column or 0, self.table
        values = [cell if isinstance(cell := row[index], int | float) else 0 for row in table.rows]
        largest = max(values, default=0) or 1
        pairs = zip(table.format_rows(), values, strict=False)
        return [(texts[0], texts[index], value / largest) for texts, value in pairs]


@dataclass(frozen=True)
class RunContent:
    """All texts are in the current language, and all numbers in the input's units."""

    title: str
    details: Sequence[tuple[str, str]]
    """Labelled facts about the run: the input, the date, the constants and the unit costs."""
    headline: str
    key_figures: Sequence[tuple[str, float]]
    sections: Sequence[ReportSection]
    notes: Sequence[str]
    """What the advice rests on, the diagnostics of the input, and the domain's disclaimer."""
    records: ReportTable
    printed_column_count: int
    """The number of leading columns of `records` that are printed."""
    subtotals: ReportTable | None
    appendices: Sequence[ReportTable]
    """The rows that need a person, the field checklist, the assumptions and the clauses cited."""

    @property
    def signature_labels(self) -> list[str]:
        return [_("Prepared by"), _("Reviewed by"), _("Approved by")]
