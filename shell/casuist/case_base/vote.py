"""The weighted vote of the nearest cases, for a batch of queries."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from casuist.case_base.retriever import CaseRetriever, Groups
from casuist.case_base.scores import blend_shares
from casuist.retrieval import voting
from casuist.retrieval.matches import Matches
from casuist.rules.model import Rule
from casuist.storage.caching import cached_property
from casuist.vocabulary.columns import (
    Column,
    Facts,
    Floats,
    IndexArray,
    Mask,
    create_mask,
    expand_ranges,
)
from casuist.vocabulary.grouping import group_rows

_SAMPLE_SIZE = 1024
_ENTRY_FIELDS = ("outcomes", "share", "cases", "similarity", "unscored_share", "score")
_QUERY_FIELDS = ("from_samples", "from_simulations", "reliance")


@dataclass(frozen=True, eq=False)
class CaseVote:
    """The weighted vote of the matches: an entry for each query and outcome, sorted by query.

    A numeric decision has one entry for each query with matches: their weighted average.
    """

    retriever: CaseRetriever
    queries: Facts
    rows: IndexArray
    outcomes: IndexArray
    """Indices into `levels`."""
    share: Floats
    cases: IndexArray
    """Each entry's most similar case, which gives it its parameters."""
    similarity: Floats
    from_samples: Mask
    """For each query, whether a sample case voted."""
    from_simulations: Mask
    estimate: voting.Estimate | None
    reliance: Floats
    """For each query, how far learned scores count, from 0 to 1."""
    unscored_share: Floats
    """Each entry's share before the scores reweighted it."""
    score: Floats
    """The probability that the scores give each entry's outcome, or NaN."""
    matches: Matches | None = None
    """The cases that voted, or None if neither rules nor confirmed cases need them."""
    match_rows: IndexArray | None = None
    """Each query's row in `matches`, if equal queries share one."""
    is_outdated: bool = False
    """Whether the similarity was learned from cases that have since been replaced."""

    @property
    def levels(self) -> Sequence[str]:
        return self.retriever.outcomes.levels or ()

    @cached_property
    def matched(self) -> Mask:
        return create_mask(self.queries.size, self.rows)

    @cached_property
    def is_wide(self) -> Mask:
        """A mask of the queries whose numeric interval is too wide to count as agreement."""
        return (
            np.zeros(self.queries.size, np.bool_) if self.estimate is None else self.estimate.wide
        )

    @cached_property
    def known_share(self) -> Floats:
        """For each query, the fraction of the total weight on its known attributes."""
        if not self.retriever.has_cases:
            return np.ones(self.queries.size)
        return self.retriever.index.known_share(self.queries)

    @cached_property
    def parameters(self) -> Mapping[str, Column]:
        decision, facts = self.retriever.decision, self.retriever.cases.facts
        columns_by_name = {
            n: facts.column(a).take(self.cases) for n, a in decision.parameters.items()
        }
        if self.estimate is not None:
            averages = self.estimate.value[self.rows]
            columns_by_name[decision.name] = Column(averages.round(self.retriever.decimals))
        return columns_by_name

    def get_matches(self, rows: IndexArray) -> tuple[IndexArray, IndexArray, Floats]:
        """Return each match of the queries `rows`: its index into `rows`, case and similarity."""
        assert self.matches is not None
        match_rows = rows if self.match_rows is None else self.match_rows[rows]
        owners, entries = expand_ranges(self.matches.starts, match_rows)
        return owners, self.matches.cases[entries], self.matches.similarity[entries]

    def find_shared_condition(self, rule: Rule, mask: Mask, ignored: Mask | None = None) -> Mask:
        """Return the queries in `mask` with a match to which `rule` applies or may apply.

        `ignored` has an entry for every case of the domain, and masks those that do not count.
        """
        assert self.matches is not None
        rows = np.flatnonzero(mask)
        match_rows = rows if self.match_rows is None else self.match_rows[rows]
        distinct_rows, inverse_indices = np.unique(match_rows, return_inverse=True)
        owners, entries = expand_ranges(self.matches.starts, distinct_rows)
        cases = self.retriever.case_indices[self.matches.cases[entries]]
        is_possible = self.retriever.conditions.get_possible_mask(rule)[cases]
        if ignored is not None:
            is_possible &= ~ignored[cases]
        is_shared = create_mask(len(distinct_rows), owners[is_possible])
        return create_mask(len(mask), rows[is_shared[inverse_indices]])

    def get_confidence(self, entries: IndexArray) -> Floats:
        """Return the calibrated probability that each of `entries` is correct."""
        if self.estimate is not None:
            return np.full(len(entries), np.nan)
        rows, scorer = self.rows[entries], self.retriever.scorer
        terms = self.similarity[entries], self.known_share[rows]
        confidence = voting.compute_confidence(self.retriever.voting, self.share[entries], *terms)
        if scorer:
            scored = voting.compute_confidence(scorer.stored.voting, self.share[entries], *terms)
            confidence += self.reliance[rows] * (scored - confidence)
        return np.where(self.from_samples[rows], np.nan, confidence)


def retrieve_and_vote(
    retriever: CaseRetriever, queries: Facts, groups: Groups | None, *, keep_matches: bool = False
) -> CaseVote:
    """The retrieve step: find the nearest cases of each query, and count their votes.

    Without `keep_matches`, the matches of each block of queries are freed once they have voted.
    """
    is_mergeable = retriever.has_cases and not groups
    distinct_queries, inverse_indices = (
        _deduplicate_queries(queries) if is_mergeable else (queries, None)
    )
    settings = retriever.voting
    blocks = retriever.search(distinct_queries, settings.neighbours, settings.threshold, groups)
    parts = [
        count_votes(
            retriever,
            queries,
            matches,
            rows.start,
            distinct_queries.take(rows),
            keep_matches=keep_matches,
        )
        for rows, matches in blocks
    ]
    if len(parts) == 1 and inverse_indices is None:
        return parts[0]
    rows = np.concatenate([part.rows for part in parts])
    entries: IndexArray | slice = slice(None)
    query_indices = entries if inverse_indices is None else inverse_indices
    if inverse_indices is not None:
        starts = np.searchsorted(rows, np.arange(distinct_queries.size + 1))
        rows, entries = expand_ranges(starts, inverse_indices)
    arrays: dict[str, Any] = {
        name: np.concatenate([getattr(part, name) for part in parts])[indices]
        for names, indices in ((_ENTRY_FIELDS, entries), (_QUERY_FIELDS, query_indices))
        for name in names
    }
    estimate = None
    if estimates := [part.estimate for part in parts if part.estimate]:
        columns = zip(*((e.value, e.low, e.high, e.wide) for e in estimates), strict=True)
        estimate = voting.Estimate(*(np.concatenate(column)[query_indices] for column in columns))
    if kept_matches := [part.matches for part in parts if part.matches]:
        arrays |= {"matches": Matches.concatenate(kept_matches), "match_rows": inverse_indices}
    return CaseVote(retriever, queries, rows, estimate=estimate, **arrays)


def count_votes(
    retriever: CaseRetriever,
    queries: Facts,
    matches: Matches,
    first_row: int = 0,
    scored: Facts | None = None,
    *,
    keep_matches: bool = True,
) -> CaseVote:
    """Return the vote of the `matches` of the queries from `first_row` on.

    Learned scores apply only if `scored` holds the queries of `matches`.
    """
    scorer = retriever.scorer
    reliance = scorer.compute_reliance(scored) if scorer and scored else np.zeros(matches.size)
    estimate, adjusted, cases, outcomes = None, None, retriever.cases, retriever.outcomes
    if retriever.outcomes.levels is None:
        if scorer and scored and reliance.any():
            numbers = scorer.adjust_numbers(scored, matches, retriever.facts, outcomes.data)
            adjusted = numbers, scorer.stored.voting.interval, reliance
        estimate = voting.estimate_values(matches, outcomes.data, retriever.voting, adjusted)
        rows = np.flatnonzero(matches.counts)
        tally = voting.Tally(rows, np.zeros_like(rows), np.ones(len(rows)), matches.starts[rows])
    else:
        tally = voting.tally_votes(matches, retriever.outcomes.data, retriever.voting)
    share, score = tally.share, np.full(len(tally.rows), np.nan)
    if scorer and scored and estimate is None and reliance.any():
        voted = Column(tally.outcomes, outcomes.levels)
        score = scorer.score_entries(scored, tally.rows, voted, reliance)
        score_weights = (1 - scorer.stored.vote_weight) * reliance[tally.rows]
        share = blend_shares(tally.rows, share, score, score_weights)
    return CaseVote(
        retriever,
        queries,
        rows=first_row + tally.rows,
        outcomes=tally.outcomes,
        share=share,
        unscored_share=tally.share,
        score=score,
        reliance=reliance,
        cases=matches.cases[tally.best],
        similarity=matches.similarity[tally.best],
        from_samples=_has_match_among(matches, cases.is_sample),
        from_simulations=_has_match_among(matches, cases.is_simulated),
        estimate=estimate,
        matches=matches if keep_matches else None,
    )


def _has_match_among(matches: Matches, case_mask: Mask) -> Mask:
    """Return, for each query, whether one of its matches is in `case_mask`."""
    result = np.full(matches.size, case_mask.all())
    if case_mask.any() and not case_mask.all():
        result[matches.rows[case_mask[matches.cases]]] = True
    return result


def _deduplicate_queries(queries: Facts) -> tuple[Facts, IndexArray | None]:
    """Return the distinct queries and inverse indices, or `queries` and None if few repeat.

    Queries with few known values often repeat, and each ties with thousands of cases.
    """

    def find_distinct(facts: Facts) -> tuple[IndexArray, IndexArray]:
        return group_rows([column.data for column in facts.columns.values()], facts.size)

    sample = queries.take(slice(_SAMPLE_SIZE))
    if sample.size < 2 or len(find_distinct(sample)[0]) > 0.9 * sample.size:
        return queries, None
    first_indices, inverse_indices = find_distinct(queries)
    return queries.take(first_indices), inverse_indices
