"""Text and table rows for a model's evaluation, shared by all front ends."""

from casuist.evaluation.results import Evaluation, ModelResult, RegressionMetrics
from casuist.evaluation.wording import format_error, format_percent
from casuist.i18n import _
from casuist.vocabulary.attributes import Attribute


def format_heading(result: ModelResult, target: Attribute) -> str:
    return _(
        "Model {name} ({component}) for {target}, on {cases} held-out cases",
        name=result.name,
        component=result.component,
        target=target.title,
        cases=result.coverage.cases,
    )


def list_fits(result: ModelResult) -> list[tuple[str, RegressionMetrics]]:
    return [
        (result.component, result.model),
        (_("ridge regression"), result.ridge),
        (_("the mean"), result.mean),
    ]


def build_fit_table(result: ModelResult, target: Attribute) -> tuple[list[str], list[list[str]]]:
    rows = [
        [
            title,
            format_error(target, fit.rmse),
            format_error(target, fit.mae),
            "-" if fit.r2 is None else f"{fit.r2:.3f}",
        ]
        for title, fit in list_fits(result)
    ]
    return ["", _("root mean square"), _("mean error"), "R^2"], rows


def format_conclusion(result: ModelResult) -> str:
    name = result.name
    if not result.beats_mean:
        return _("Model {name} is no better than the mean.", name=name)
    if result.model.rmse < result.ridge.rmse:
        return _("Model {name} beats the mean, and has a smaller error than ridge.", name=name)
    return _("Model {name} beats the mean, but ridge does at least as well.", name=name)


def format_coverage(result: ModelResult, target: Attribute) -> str:
    return _(
        "Its intervals held {covered} of the true values (meant: {intended}); mean width {width}.",
        covered=format_percent(result.coverage.covered),
        intended=format_percent(result.coverage.intended),
        width=format_error(target, result.coverage.mean_width),
    )


def format_untested(name: str) -> str:
    return _("Model {name} has too few cases to be tested.", name=name)


def is_success(evaluation: Evaluation, result: ModelResult) -> bool:
    """Return whether the model beats the mean, with no sample cases in the evaluation."""
    return result.beats_mean and not evaluation.samples
