"""How often recorded advice was confirmed or overruled."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any, Literal

from casuist.consultation.reviews import (
    ReviewedRecord,
    ReviewResult,
    get_rule_titles,
    list_cited_rules,
    review_records,
)
from casuist.i18n import _
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.models.significance import ALPHA
from casuist.retention.casebook import Casebook

MIN_TREND_COUNT = 20
"""The number of confirmed or corrected consultations from which a trend is tested."""

_Entry = tuple[str, str, bool]
"""A group's key and title, and whether the advice was corrected."""


@dataclass(frozen=True)
class ReviewCount:
    """The counts of one month, outcome, rule or author."""

    key: str
    title: str
    confirmed: int
    corrected: int

    @property
    def corrected_share(self) -> float:
        return self.corrected / (self.confirmed + self.corrected)


@dataclass(frozen=True)
class Trend:
    """The share of corrected advice in the earlier and the later half of the consultations."""

    earlier_share: float
    later_share: float
    p_value: float
    direction: Literal["rising", "falling", "steady"]


@dataclass(frozen=True)
class LogStats:
    domain: str
    counts: Mapping[ReviewResult, int]
    by_month: Sequence[ReviewCount]
    by_outcome: Sequence[ReviewCount]
    by_rule: Sequence[ReviewCount]
    by_author: Sequence[ReviewCount]
    trend: Trend | None

    @property
    def confirmed(self) -> int:
        return self.counts[ReviewResult.CONFIRMED]

    @property
    def corrected(self) -> int:
        return self.counts[ReviewResult.CORRECTED]

    def as_json(self) -> dict[str, Any]:
        groups = ("by_month", "by_outcome", "by_rule", "by_author")
        return {
            "domain": self.domain,
            **{result.value: count for result, count in self.counts.items()},
            **{name: [dict(vars(count)) for count in getattr(self, name)] for name in groups},
            "trend": self.trend and dict(vars(self.trend)),
        }


def compute_log_stats(cases: Casebook) -> LogStats:
    records = review_records(cases, keep_texts=False)
    counts, knowledge = Counter(item.result for item in records), cases.store.knowledge
    reviewed = [item for item in records if item.decisions]
    corrections = [item.result is ReviewResult.CORRECTED for item in reviewed]
    months = [f"{item.record.time.astimezone():%Y-%m}" for item in reviewed]
    authors = [item.record.author for item in reviewed]
    return LogStats(
        cases.store.name,
        {result: counts[result] for result in ReviewResult},
        sorted(_count_groups(zip(months, months, corrections, strict=True)), key=lambda c: c.key),
        _count_groups(_iter_outcomes(reviewed, knowledge)),
        _count_groups(_iter_rules(reviewed, knowledge)),
        _count_groups(zip(authors, authors, corrections, strict=True)),
        _compute_trend(corrections),
    )


def _count_groups(entries: Iterable[_Entry]) -> list[ReviewCount]:
    """Return the counts by key, with the most corrections first."""
    titles, counts = {}, Counter[tuple[str, bool]]()
    for key, title, is_corrected in entries:
        titles[key] = title
        counts[key, is_corrected] += 1
    groups = (
        ReviewCount(k, title, counts[k, False], counts[k, True]) for k, title in titles.items()
    )
    return sorted(groups, key=lambda group: (-group.corrected, -group.confirmed, group.key))


def _iter_outcomes(
    reviewed: Iterable[ReviewedRecord], knowledge: KnowledgeBase
) -> Iterator[_Entry]:
    """Yield each advised outcome. A number, date or text is grouped under its decision."""
    decisions = knowledge.vocabulary.decisions
    for review in (review for item in reviewed for review in item.decisions):
        outcome = knowledge.vocabulary.results[review.name]
        if not outcome.values:
            yield outcome.name, outcome.title, review.is_corrected
            continue
        for name in review.advised if isinstance(review.advised, list) else [review.advised]:
            value = outcome.value_names.get(str(name))
            key, title = str(name), value.title if value else str(name)
            if len(decisions) > 1:
                key = f"{outcome.name}={key}"
                title = _("{subject}: {value}", subject=outcome.title, value=title)
            yield key, title, review.is_corrected


def _iter_rules(reviewed: Iterable[ReviewedRecord], knowledge: KnowledgeBase) -> Iterator[_Entry]:
    """Yield each cited rule once per consultation, as corrected if any decision citing it was."""
    titles = get_rule_titles(knowledge)
    for item in reviewed:
        entries = {}
        for review in sorted(item.decisions, key=lambda review: review.is_corrected):
            for name, title in list_cited_rules(review.ruling, titles).items():
                entries[name] = name, title, review.is_corrected
        yield from entries.values()


def _compute_trend(corrections: Sequence[bool]) -> Trend | None:
    """Compare the two halves of `corrections` by a two-sided z-test for proportions."""
    if len(corrections) < MIN_TREND_COUNT:
        return None
    halves = corrections[: len(corrections) // 2], corrections[len(corrections) // 2 :]
    earlier, later = (sum(half) / len(half) for half in halves)
    pooled, inverse_size = sum(corrections) / len(corrections), sum(1 / len(h) for h in halves)
    # The continuity correction keeps small samples from showing a false trend.
    difference = max(abs(later - earlier) - inverse_size / 2, 0)
    z_score = difference and difference / math.sqrt(pooled * (1 - pooled) * inverse_size)
    if (p_value := 2 * NormalDist().cdf(-z_score)) >= ALPHA:
        return Trend(earlier, later, p_value, "steady")
    return Trend(earlier, later, p_value, "rising" if later > earlier else "falling")
