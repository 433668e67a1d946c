"""The distribution of a decision's outcomes, as a section of a report."""

import math
from itertools import pairwise

import numpy as np
import polars as pl

from casuist.batch.input_units import InputUnits
from casuist.i18n import _
from casuist.reports.run_content import ReportSection
from casuist.reports.run_figures import format_heading
from casuist.reports.table import Cell, NumberFormat, ReportTable, format_amount
from casuist.vocabulary.attributes import Attribute
from casuist.vocabulary.columns import Floats

_MAX_BINS = 15


def create_histogram(attribute: Attribute, numbers: Floats, units: InputUnits) -> ReportSection:
    """Count `numbers` in bins of a round width, or by value if they are a few whole numbers."""
    numbers = np.sort(units.convert_amounts(attribute, numbers[np.isfinite(numbers)]))
    heading = format_heading(attribute, units)
    title = _("Distribution of {name}", name=attribute.title)
    if not len(numbers):
        return ReportSection(ReportTable(title, [heading], []))
    low, high = float(numbers[0]), float(numbers[-1])
    if math.isclose(low, high) or (high - low < _MAX_BINS and (numbers % 1 == 0).all()):
        indices = np.rint(numbers - low)
        labels = [format_amount(low + index) for index in range(int(indices[-1]) + 1)]
    else:
        width = _choose_bin_width(high - low)
        indices = np.floor((numbers / width).round(6))
        places = max(0, -math.floor(math.log10(width)))
        steps = range(int(indices[0]), int(indices[-1]) + 2)
        edges = (NumberFormat(places).format(step * width) for step in steps)
        labels = [_("{low} to under {high}", low=a, high=b) for a, b in pairwise(edges)]
        indices -= indices[0]
    counts = np.bincount(indices.astype(np.intp)).tolist()
    statistics = _(
        "Lowest {low}, median {median}, mean {mean}, highest {high}.",
        low=format_amount(low),
        median=format_amount(float(np.median(numbers))),
        mean=format_amount(float(numbers.mean())),
        high=format_amount(high),
    )
    table = _tabulate_counts(title, heading, list(zip(labels, counts, strict=True)), statistics)
    return ReportSection(table, chart_column=1, is_histogram=True)


def count_outcomes(attribute: Attribute, labels: pl.Series) -> ReportSection:
    """Count the decided rows by their outcome's label, the commonest first."""
    counts = labels.drop_nulls().alias("label").value_counts(name="count")
    rows = counts.sort("count", "label", descending=[True, False]).rows()
    title = _("Distribution of {name}", name=attribute.title)
    return ReportSection(_tabulate_counts(title, attribute.title, rows))


def _tabulate_counts(
    title: str, heading: str, counts: list[tuple[str, int]], *notes: str
) -> ReportTable:
    total = sum(count for _label, count in counts)
    rows: list[list[Cell]] = [[label, n, round(100 * n / total, 1)] for label, n in counts]
    header = [heading, _("Records"), _("Share (%)")]
    return ReportTable(
        title, header, rows, [_("Total"), total, 100] if len(rows) > 1 else None, notes
    )


def _choose_bin_width(span: float) -> float:
    """Return the smallest of 1, 2 and 5 times a power of ten that needs at most `_MAX_BINS`."""
    minimum = span / (_MAX_BINS - 1)
    power = 10.0 ** math.floor(math.log10(minimum))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= minimum)
