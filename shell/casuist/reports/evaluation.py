"""The HTML report of an evaluation: metrics of each decision, and models against baselines."""

from typing import Any

import numpy as np

from casuist.decision_cycle.status import Status
from casuist.domain.facade import Domain
from casuist.evaluation import model_wording, wording
from casuist.evaluation.results import DecisionMetrics, Evaluation, ModelResult, Score
from casuist.explanation.held_back import describe_held_back, get_held_back_heading
from casuist.i18n import _
from casuist.reports.page import render_page
from casuist.vocabulary.attributes import Attribute
from casuist.vocabulary.display import format_number

_PLOT_SIZE = 300
_TICK_COUNT = 5


def render_evaluation(domain: Domain, evaluation: Evaluation) -> str:
    outcomes = domain.vocabulary.all_results
    return render_page(
        "evaluation.html",
        title=_("Evaluation of {domain}", domain=domain.title),
        method=wording.describe_method(evaluation),
        cautions=wording.list_warnings(evaluation),
        decisions=[
            _describe_decision(evaluation, result, outcomes[result.name])
            for result in evaluation.decisions
        ],
        models=[_describe_model(evaluation, result) for result in evaluation.models],
        untested=[
            *(wording.format_untested(outcomes[name]) for name in evaluation.untested),
            *map(model_wording.format_untested, evaluation.untested_models),
        ],
        held_back_heading=get_held_back_heading(),
        held_back=describe_held_back(evaluation.held_back, domain.vocabulary.attributes),
        side=_PLOT_SIZE,
    )


def _describe_decision(
    evaluation: Evaluation, result: DecisionMetrics, outcome: Attribute
) -> dict[str, Any]:
    def format_row(title: str, score: Score) -> list[object]:
        cells = [wording.format_percent(score.accuracy)]
        if result.numeric:
            cells = [wording.format_error(outcome, error) for error in (score.mae, score.rmse)]
        return [title, score.cases, wording.format_percent(score.decided), *cells]

    sources = [format_row(title, score) for title, score in wording.list_source_scores(result)]
    statuses = [format_row(Status(part.name).word, part.score) for part in result.by_status]
    metrics = [_("mean error"), _("root mean square")] if result.numeric else [_("right")]
    header = ["", _("cases"), _("decided"), *metrics]
    return {
        "title": outcome.title,
        "conclusion": wording.describe_conclusion(evaluation, result, outcome),
        "leakage": wording.describe_leakage(result, outcome),
        "tables": [(header, sources), (header, statuses)],
    }


def _describe_model(evaluation: Evaluation, result: ModelResult) -> dict[str, Any]:
    points = evaluation.estimates[result.name]
    fits, (low, high) = model_wording.list_fits(result), points.axis_limits
    max_rmse = max(fit.rmse for _title, fit in fits) or 1.0
    positions = (
        (np.column_stack([points.truth, points.estimates]) - low) / (high - low) * _PLOT_SIZE
    )
    return {
        "title": model_wording.format_heading(result, points.target),
        "finding": model_wording.format_conclusion(result),
        "is_good": model_wording.is_success(evaluation, result),
        "table": model_wording.build_fit_table(result, points.target),
        "intervals": model_wording.format_coverage(result, points.target),
        "bars": [(title, round(100 * fit.rmse / max_rmse, 1)) for title, fit in fits],
        # Snap to a grid, so that the page size is bounded for any number of cases.
        "dots": np.unique(2 * np.rint(positions / 2).astype(np.intp), axis=0).tolist(),
        "ticks": [
            (_PLOT_SIZE * share, format_number(low + (high - low) * share, 3))
            for share in np.linspace(0, 1, _TICK_COUNT).tolist()
        ],
    }
