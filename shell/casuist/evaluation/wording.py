"""Text for an evaluation's results, shared by all front ends."""

from casuist.evaluation.results import Comparison, DecisionMetrics, Evaluation, Score
from casuist.i18n import _
from casuist.models.significance import ALPHA
from casuist.vocabulary.attributes import Attribute, Kind
from casuist.vocabulary.display import format_number, format_value

MIN_RELIABLE_UNITS = 30


def format_percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def format_error(outcome: Attribute, error: float | None) -> str:
    """Format `error`, a difference between two values of the numeric `outcome`."""
    if error is None:
        return "-"
    if outcome.kind is Kind.DATE:
        return _("{count} d", count=format_number(error, 3))
    return format_value(outcome, error, 4)


def describe_method(evaluation: Evaluation) -> list[str]:
    tested, cases, folds = evaluation.tested, evaluation.cases, evaluation.folds
    if evaluation.method == "leave-one-out":
        method = _("each decided from all the others")
    elif evaluation.method == "time-ordered":
        method = _("decided from earlier ones by {name}", name=evaluation.by_time)
    else:
        method = _("in {folds} folds, each decided from the others", folds=folds)
    lines = [_("Tested {tested} of {cases} cases, {how}.", tested=tested, cases=cases, how=method)]
    if evaluation.blocks:
        lines.append(_("Each fold is an unbroken run of {name}.", name=evaluation.blocks))
    if evaluation.group:
        lines.append(_("Cases with the same {name} were held out together.", name=evaluation.group))
    elif evaluation.units < tested:
        lines.append(_("Identical cases were held out together."))
    return lines


def list_warnings(evaluation: Evaluation) -> list[str]:
    warnings = []
    if evaluation.samples == evaluation.cases:
        warnings.append(_("These cases are made-up samples, so the figures mean nothing."))
    elif evaluation.samples:
        text = _(
            "{count} of the cases are made-up samples: the figures mean little until they retire.",
            count=evaluation.samples,
        )
        warnings.append(text)
    if evaluation.simulated:
        text = _(
            "{count} of the cases are simulated: agreeing with them is no proof in the field.",
            count=evaluation.simulated,
        )
        warnings.append(text)
    if evaluation.units < MIN_RELIABLE_UNITS:
        text = _(
            "Only {count} independent cases or groups were tested, so the figures are rough.",
            count=evaluation.units,
        )
        warnings.append(text)
    return warnings


def list_source_scores(result: DecisionMetrics) -> list[tuple[str, Score]]:
    scores = [(_("cases only"), result.cases_only)]
    if result.has_rules:
        scores += [(_("rules only"), result.rules_only), (_("cases and rules"), result.both)]
    if result.leakage:
        scores.append((_("without give-away columns"), result.leakage.score))
    return [*scores, (_("constant guess"), result.guess)]


def format_untested(outcome: Attribute) -> str:
    return _("{name} has no cases to test on.", name=outcome.title)


def describe_conclusion(
    evaluation: Evaluation, result: DecisionMetrics, outcome: Attribute
) -> list[str]:
    """Return sentences on whether the advice beats the constant guess, with the evidence."""
    if result.is_unmeasurable:
        return [_("Most cases have an outcome of their own, so accuracy cannot be measured.")]
    both, guess, comparison = result.both, result.guess, result.against_guess
    if comparison.finding == "better" and evaluation.samples == evaluation.cases:
        return []  # Success on sample cases is meaningless.
    if result.numeric:
        error = format_error(outcome, guess.rmse)
        baseline = _("For the mean of the cases it is {error}.", error=error)
    else:
        baseline = _(
            "Always giving the commonest outcome is {accuracy} right.",
            accuracy=format_percent(guess.accuracy),
        )
    lines = [_format_comparison(both, comparison, outcome), baseline]
    if not result.numeric:
        balanced = _(
            "Balanced accuracy, where each outcome counts alike: {ours} against {guess}.",
            ours=format_percent(both.balanced_accuracy),
            guess=format_percent(guess.balanced_accuracy),
        )
        lines.append(balanced)
    has_lead = (both.rmse or 0) < (guess.rmse or 0) if result.numeric else comparison.gain > 0
    if has_lead:
        p_text = "< 0.001" if comparison.p_value < 0.001 else f"= {comparison.p_value:.3f}"
        lines.append(_("The chance of such a lead by luck alone: p {chance}.", chance=p_text))
    if comparison.finding == "no better" and comparison.p_value < ALPHA:
        lines.append(_("It saves under a tenth of the squared error, too little to be of use."))
    return lines


def describe_leakage(result: DecisionMetrics, outcome: Attribute) -> list[str]:
    """Return sentences that name the leaking attributes and give the figure without them."""
    if (leakage := result.leakage) is None:
        return []
    summary = _format_comparison(leakage.score, leakage.against_guess, outcome)
    if not leakage.score.decided:
        summary = _("no case can be decided.")
    return [
        _("These columns give the outcome away: {names}.", names=", ".join(leakage.attributes)),
        _("Without them: {summary}", summary=summary),
        _("If they are not known before the decision, give them weight: 0 in domain.yaml."),
    ]


def _format_comparison(score: Score, comparison: Comparison, outcome: Attribute) -> str:
    if score.accuracy is None:
        figure = _("A root mean square error of {error}", error=format_error(outcome, score.rmse))
    else:
        figure = _("{accuracy} right", accuracy=format_percent(score.accuracy))
    return {
        "better": _("{score} is better than guessing.", score=figure),
        "no better": _("{score} is no better than guessing.", score=figure),
        "worse": _("{score} is no better than guessing: it is worse.", score=figure),
    }[comparison.finding]
