"""The held-out scores of models, with plots."""

from collections.abc import Iterator

import numpy as np

from casuist.evaluation import model_wording as wording
from casuist.evaluation.results import Estimates, Evaluation, ModelResult
from casuist.evaluation.wording import format_error
from casuist.explanation.layout import Span
from casuist.i18n import _
from casuist.summaries.blocks import (
    BarChart,
    Block,
    ChartBar,
    DataTable,
    TextPlot,
)
from casuist.vocabulary.display import format_number

_WIDTH, _HEIGHT = 48, 14


def describe_models(evaluation: Evaluation) -> Iterator[Block]:
    for result in evaluation.models:
        points = evaluation.estimates[result.name]
        heading = wording.format_heading(result, points.target)
        yield DataTable(heading, *wording.build_fit_table(result, points.target))
        yield BarChart(_("Root mean square error"), _build_error_bars(result, points))
        lines = [[Span(line)] for line in _draw_scatter_plot(points)]
        yield TextPlot(_("Estimate (up) against truth (across)"), lines)
        yield Span(_("o one case, O several, . where they are equal"), "muted")
        yield Span(wording.format_coverage(result, points.target))
        is_good = wording.is_success(evaluation, result)
        yield Span(wording.format_conclusion(result), "success" if is_good else "warning")
    for name in evaluation.untested_models:
        yield Span(wording.format_untested(name), "warning")


def _build_error_bars(result: ModelResult, points: Estimates) -> list[ChartBar]:
    fits = wording.list_fits(result)
    max_rmse = max(fit.rmse for _title, fit in fits) or 1.0
    return [
        ChartBar(title, fit.rmse / max_rmse, format_error(points.target, fit.rmse))
        for title, fit in fits
    ]


def _draw_scatter_plot(points: Estimates) -> list[str]:
    low, high = points.axis_limits
    counts = np.histogram2d(points.estimates, points.truth, (_HEIGHT, _WIDTH), [(low, high)] * 2)[0]
    cells = np.array([" ", "o", "O"])[counts.clip(0, 2).astype(np.intp)]
    for row in range(_HEIGHT):
        if not counts[cell := (row, int((row + 0.5) * _WIDTH / _HEIGHT))]:
            cells[cell] = "."
    min_label, max_label = format_number(low, 3), format_number(high, 3)
    labels, margin = {0: min_label, _HEIGHT - 1: max_label}, max(len(min_label), len(max_label))
    lines = [f"{labels.get(row, ''):>{margin}} |{''.join(cells[row])}" for row in range(_HEIGHT)]
    return [
        *(line.rstrip() for line in reversed(lines)),
        f"{'':{margin}} +{'-' * _WIDTH}",
        f"{'':{margin}}  {min_label}{max_label:>{_WIDTH - len(min_label)}}",
    ]
