"""The summary of an evaluation."""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len, set_cell_size

from casuist.decision_cycle.status import Status
from casuist.domain.facade import Domain
from casuist.evaluation.results import EXACT, DecisionMetrics, Evaluation, Score
from casuist.evaluation.wording import (
    describe_conclusion,
    describe_leakage,
    describe_method,
    format_error,
    format_percent,
    format_untested,
    list_source_scores,
    list_warnings,
)
from casuist.explanation.held_back import HeldBack, describe_held_back, get_held_back_heading
from casuist.explanation.layout import Emphasis, Span
from casuist.i18n import _
from casuist.identifiers import printable
from casuist.summaries.blocks import (
    BLANK_LINE,
    BarChart,
    Block,
    ChartBar,
    DataTable,
    TextPlot,
)
from casuist.summaries.models import describe_models
from casuist.vocabulary.attributes import Attribute
from casuist.vocabulary.display import format_value

_MAX_MISTAKES = 10


def describe_evaluation(evaluation: Evaluation, domain: Domain, width: int) -> Iterator[Block]:
    """Yield the method and the metrics. The confusion matrix fits in `width` terminal cells."""
    results = domain.vocabulary.all_results
    yield from map(Span, describe_method(evaluation))
    yield from (Span(warning, "warning") for warning in list_warnings(evaluation))
    for result in evaluation.decisions:
        if not result.is_unmeasurable:
            yield from _DecisionView(result, results[result.name], width).describe_metrics()
    for name in evaluation.untested:
        yield from (BLANK_LINE, Span(format_untested(results[name])))
    yield from describe_held_back_rules(evaluation.held_back, domain)
    yield from describe_models(evaluation)


def describe_conclusions(evaluation: Evaluation, domain: Domain) -> Iterator[Block]:
    """Yield, for each decision, whether the advice beats the constant guess."""
    for result in evaluation.decisions:
        outcome = domain.vocabulary.all_results[result.name]
        is_good = result.against_guess.finding == "better" and not result.leakage
        yield BLANK_LINE
        if lines := describe_conclusion(evaluation, result, outcome):
            heading = _("{subject}: {value}", subject=outcome.title, value=lines[0])
            yield Span(heading, "success" if is_good else "warning")
        yield from map(Span, lines[1:])
        yield from (Span(line, "warning") for line in describe_leakage(result, outcome))
    yield from (Span(warning, "warning") for warning in list_warnings(evaluation))


def describe_held_back_rules(results: Sequence[HeldBack], domain: Domain) -> Iterator[Block]:
    if results:
        yield from (BLANK_LINE, Span(get_held_back_heading(), "strong"))
        yield Span(_("These cases are all kept; the rules only limit the advice on them."), "muted")
    vocabulary = domain.vocabulary
    inputs = {**domain.knowledge.rule_set.derived, **vocabulary.results, **vocabulary.attributes}
    for line in describe_held_back(results, inputs):
        yield Span(f"  {line}")


class _DecisionView:
    def __init__(self, result: DecisionMetrics, outcome: Attribute, width: int) -> None:
        self._result, self._outcome, self._width = result, outcome, width

    def describe_metrics(self) -> Iterator[Block]:
        yield self._build_source_chart()
        yield from self._describe_sources()
        yield from self._describe_statuses()
        if self._result.outcomes:
            yield from self._describe_outcomes()
            yield from self._describe_confusion()
        yield from self._describe_calibration()
        if self._result.searches:
            yield from self._describe_searches()

    def _build_source_chart(self) -> BarChart:
        scores, name = list_source_scores(self._result), self._outcome.title
        if self._result.numeric:
            max_error = max(score.mae or 0 for _title, score in scores) or 1.0
            title = _("Mean error of {name} (shorter is better)", name=name)
            fractions = [(score.mae or 0) / max_error for _title, score in scores]
        else:
            title = _("How often {name} is right", name=name)
            fractions = [score.accuracy or 0 for _title, score in scores]
        bars = [
            ChartBar(label, fraction, self._format_score(score)[0])
            for (label, score), fraction in zip(scores, fractions, strict=True)
        ]
        return BarChart(title, bars)

    def _describe_sources(self) -> Iterator[Block]:
        result = self._result
        rows = [
            [title, format_percent(s.decided), *self._format_score(s)]
            for title, s in list_source_scores(result)
        ]
        yield DataTable(self._outcome.title, ["", _("decided"), *self._name_metrics()], rows)
        if result.numeric:
            yield Span(_("An undecided case counts as far off as the constant guess."), "muted")
        else:
            yield Span(_("An undecided case counts as wrong."), "muted")
        if not result.has_rules:
            yield Span(_("No rule bears on this decision."), "muted")

    def _describe_statuses(self) -> Iterator[Block]:
        bases = {"case": _("decided by cases"), "rule": _("decided by rules")}
        parts = [(Status(part.name).word, part) for part in self._result.by_status]
        parts += [(bases[part.name], part) for part in self._result.by_basis]
        rows = [
            [t, p.score.cases, format_percent(p.share), self._format_score(p.score)[0]]
            for t, p in parts
        ]
        yield DataTable(
            _("By status and basis"), ["", _("cases"), _("share"), self._name_metrics()[0]], rows
        )

    def _describe_outcomes(self) -> Iterator[Block]:
        header = ["", _("outcome"), _("cases"), _("advised"), _("precision"), _("recall")]
        rows = []
        for number, result in enumerate(self._result.outcomes, 1):
            rates = map(format_percent, (result.precision, result.recall))
            title = self._get_title(result.outcome)
            rows.append([number, title, result.cases, result.advised, *rates])
        yield DataTable(_("By outcome"), header, rows, label_column_count=2)
        yield Span(
            _("Precision: how often that advice was right. Recall: how many it found."), "muted"
        )
        if singletons := sum(metrics.cases == 1 for metrics in self._result.outcomes):
            note = _(
                "Outcomes with only one case, which cannot be tested: {count}", count=singletons
            )
            yield Span(note, "muted")

    def _describe_confusion(self) -> Iterator[Block]:
        """Yield the matrix with titles if they fit, else with numbers and the commonest errors."""
        width = self._width
        numbers = [str(number) for number in range(1, len(self._result.outcomes) + 1)]
        titles = [printable(self._get_title(metrics.outcome)) for metrics in self._result.outcomes]
        named = [f"{number} {title}" for number, title in zip(numbers, titles, strict=True)]
        for labels in (named, numbers) if len(numbers) < width // 2 else ():
            lines = self._format_matrix(labels, numbers)
            if sum(cell_len(span.text) for span in lines[0]) <= width:
                title = _(
                    "Confusion: what was done (rows) and advised (columns; ? means undecided)"
                )
                yield TextPlot(title, lines)
                if labels is named:
                    return
                break
        mistakes = [cell for cell in self._result.confusion if cell.actual != cell.advised]
        rows = [[self._get_title(m.actual), self._get_title(m.advised), m.cases] for m in mistakes]
        if rows:
            header = [_("done"), _("advised"), _("cases")]
            yield DataTable(
                _("Commonest mistakes"), header, rows[:_MAX_MISTAKES], label_column_count=2
            )

    def _format_matrix(self, labels: Sequence[str], numbers: Sequence[str]) -> list[list[Span]]:
        counts = {(cell.actual, cell.advised): str(cell.cases) for cell in self._result.confusion}
        names = [metrics.outcome for metrics in self._result.outcomes]
        label_width = max(map(cell_len, labels))
        lines = [[Span(set_cell_size(label, label_width), "strong")] for label in ("", *labels)]
        for advised, head in (*zip(names, numbers, strict=True), (None, "?")):
            cells = [counts.get((actual, advised), ".") for actual in names]
            width = 1 + max(2, len(head), *map(len, cells))
            lines[0].append(Span(head.rjust(width), "strong"))
            for line, actual, cell in zip(lines[1:], names, cells, strict=True):
                emphasis: Emphasis = "success" if actual == advised else "error"
                line.append(Span(cell.rjust(width), "muted" if cell == "." else emphasis))
        return lines

    def _describe_calibration(self) -> Iterator[Block]:
        if calibration := self._result.calibration:
            rows = []
            for band in calibration.bands:
                rates = map(format_percent, (band.confidence, band.accuracy))
                rows.append([f"{band.low:.1f}-{band.high:.1f}", band.cases, *rates])
            yield DataTable(
                _("Calibration"), [_("confidence"), _("cases"), _("promised"), _("right")], rows
            )
            yield Span(_("Expected calibration error: {error}", error=f"{calibration.ece:.3f}"))
        if coverage := self._result.coverage:
            yield from (BLANK_LINE, Span(_("Intervals"), "strong"))
            sentence = _(
                "They held {covered} of the true values (meant: {intended}); mean width {width}.",
                covered=format_percent(coverage.covered),
                intended=format_percent(coverage.intended),
                width=format_error(self._outcome, coverage.mean_width),
            )
            yield Span(sentence)

    def _describe_searches(self) -> Iterator[Block]:
        rows = []
        for search in self._result.searches:
            name = _("exact (default)") if search.name == EXACT else search.name
            decided, recall = format_percent(search.score.decided), format_percent(search.recall)
            speed = f"{search.problems_per_second:,.0f}"
            rows.append([name, decided, self._format_score(search.score)[0], recall, speed])
        header = ["", _("decided"), self._name_metrics()[0], _("found nearest"), _("problems/s")]
        yield DataTable(_("Searches"), header, rows)

    def _name_metrics(self) -> list[str]:
        if self._result.numeric:
            return [_("mean error"), _("root mean square")]
        return [_("right"), _("balanced")]

    def _format_score(self, score: Score) -> list[str]:
        if self._result.numeric:
            return [format_error(self._outcome, error) for error in (score.mae, score.rmse)]
        return [format_percent(score.accuracy), format_percent(score.balanced_accuracy)]

    def _get_title(self, name: str | None) -> str:
        return Status.UNDECIDED.word if name is None else format_value(self._outcome, name)
