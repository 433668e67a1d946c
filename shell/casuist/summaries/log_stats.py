"""The summary of how often advice was confirmed or overruled."""

from collections.abc import Iterator

from casuist.consultation.log_stats import MIN_TREND_COUNT, LogStats, Trend
from casuist.consultation.reviews import ReviewResult
from casuist.evaluation.wording import format_percent
from casuist.explanation.layout import Span
from casuist.i18n import _
from casuist.summaries.blocks import BarChart, Block, ChartBar, DataTable

_MAX_CHART_MONTHS = 24


def describe_log_stats(stats: LogStats) -> Iterator[Block]:
    total = stats.confirmed + stats.corrected
    if total:
        message = _(
            "Advice confirmed: {confirmed}; overruled: {corrected} ({share}).",
            confirmed=stats.confirmed,
            corrected=stats.corrected,
            share=format_percent(stats.corrected / total),
        )
        yield from (Span(message, "strong"), _describe_trend(stats.trend))
    else:
        yield Span(_("No advice has been confirmed or overruled yet."), "strong")
    for result, count in stats.counts.items():
        if count and result not in (ReviewResult.CONFIRMED, ReviewResult.CORRECTED):
            yield Span(
                _("Not counted, {reason}: {count}", reason=result.word, count=count), "muted"
            )
    if bars := [
        ChartBar(month.title, month.corrected_share, format_percent(month.corrected_share))
        for month in stats.by_month[-_MAX_CHART_MONTHS:]
    ]:
        yield BarChart(_("Share of advice that was overruled"), bars)
    header = ["", _("confirmed"), _("overruled"), _("share overruled")]
    for title, groups in (
        (_("By month"), stats.by_month),
        (_("By advised outcome"), stats.by_outcome),
        (_("By cited rule"), stats.by_rule),
        (_("By author"), stats.by_author),
    ):
        rows = [
            [g.title, g.confirmed, g.corrected, format_percent(g.corrected_share)] for g in groups
        ]
        if rows:
            yield DataTable(title, header, rows)


def _describe_trend(trend: Trend | None) -> Span:
    if trend is None:
        message = _("A trend needs {count} confirmed or overruled cases.", count=MIN_TREND_COUNT)
        return Span(message, "muted")
    shares = {
        "earlier": format_percent(trend.earlier_share),
        "later": format_percent(trend.later_share),
    }
    if trend.direction == "rising":
        message = _(
            "Overruled more often: {earlier} in the earlier half, {later} in the later.", **shares
        )
        return Span(message, "warning")
    if trend.direction == "falling":
        message = _(
            "Overruled less often: {earlier} in the earlier half, {later} in the later.", **shares
        )
        return Span(message, "success")
    return Span(_("No clear trend: {earlier} in the earlier half, {later} in the later.", **shares))
