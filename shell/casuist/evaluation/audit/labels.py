"""Detection of mislabeled cases, whose outcome differs from that of their neighbors."""

from dataclasses import dataclass, fields

import numpy as np

from casuist.case_base.retriever import CaseRetriever
from casuist.evaluation.audit.findings import SuspectedMislabel, UncheckedOutcome
from casuist.evaluation.duplicates import group_equal_rows
from casuist.knowledge_base.learning import Progress
from casuist.retrieval import voting
from casuist.retrieval.matches import Matches
from casuist.vocabulary.attributes import Kind
from casuist.vocabulary.columns import Floats, IndexArray, Mask
from casuist.vocabulary.display import to_json_value

_K = 5
_MIN_AGREEING = 4
"""The minimum unweighted count among the nearest, so that one close case cannot flag another."""
_MIN_VOTE_SHARE = 0.8
_RELATIVE_CONFIDENCE, _MIN_CONFIDENCE = 0.9, 0.75
"""The threshold is relative, because label noise lowers every confidence."""
_MIN_RECALL = 0.5
"""An outcome is checked only if the neighbors predict it for this fraction of its cases."""
_CONFIRMING_COPIES = 3
_MAX_DEVIATION = 3.0
_MAX_LISTED = 3


@dataclass(frozen=True, eq=False)
class _Votes:
    value: Floats
    """The leading outcome's code, or the average; NaN where no case is similar."""
    strength: Floats
    """Its vote share, or its interval half-width; NaN unless the neighbors agree strongly."""
    confidence: Floats
    neighbors: IndexArray
    """The indices of a few supporting cases for each query, padded with -1."""


def check_labels(
    retriever: CaseRetriever, progress: Progress | None = None
) -> tuple[list[SuspectedMislabel], list[UncheckedOutcome]]:
    """Return the suspected cases, most likely first, and the outcomes that cannot be checked."""
    if not retriever.has_cases:
        return [], []
    duplicates = group_equal_rows(retriever.facts, retriever.facts.columns)
    votes = _collect_votes(retriever, duplicates, progress)
    outcome, labels = retriever.decision.outcome, retriever.outcomes
    value, strength = votes.value[duplicates], votes.strength[duplicates]
    unchecked = []
    if labels.levels is None:
        # Floor the interval: if neighbors agree exactly, any deviation would score as huge.
        errors = np.abs(labels.data - value)
        mean_error = np.nan_to_num(errors).mean()
        severity = errors / (np.maximum(strength, mean_error) + np.finfo(float).tiny)
        suspect = severity > _MAX_DEVIATION
    else:
        counts = np.bincount(labels.data)
        checked = np.bincount(labels.data, value == labels.data) >= _MIN_RECALL * counts
        suspect, severity = (strength > 0) & (value != labels.data) & checked[labels.data], strength
        suspect &= ~_mask_low_confidence(votes.confidence)[duplicates]
        unchecked = [
            UncheckedOutcome(outcome.name, to_json_value(outcome, labels.levels[code]))
            for code in np.flatnonzero(~checked).tolist()
        ]
    copies = np.unique(np.stack([duplicates, labels.data]), axis=1, return_inverse=True)[1].ravel()
    rows = np.flatnonzero(suspect & (np.bincount(copies)[copies] < _CONFIRMING_COPIES))
    ids = retriever.cases.ids.to_list()

    def to_finding(row: int) -> SuspectedMislabel:
        likely = float(value[row]) if labels.levels is None else labels.levels[int(value[row])]
        if labels.levels is None and outcome.kind is Kind.DATE:
            likely = float(round(likely))
        return SuspectedMislabel(
            decision=outcome.name,
            case=ids[row],
            recorded=to_json_value(outcome, labels.at(row)),
            likely=to_json_value(outcome, likely),
            agreement=None if labels.levels is None else float(strength[row]),
            neighbours=tuple(ids[n] for n in votes.neighbors[duplicates[row]].tolist() if n >= 0),
        )

    return [*map(to_finding, rows[np.argsort(-severity[rows], kind="stable")].tolist())], unchecked


def _mask_low_confidence(confidence: Floats) -> Mask:
    """Return a mask of measured confidences that are well below their 90th percentile."""
    measured = confidence[~np.isnan(confidence)]
    percentile = float(np.quantile(measured, 0.9)) if len(measured) else 1.0
    return confidence < max(_RELATIVE_CONFIDENCE * percentile, _MIN_CONFIDENCE)


def _collect_votes(
    retriever: CaseRetriever, duplicates: IndexArray, progress: Progress | None
) -> _Votes:
    """Return a prediction for each group of `duplicates`, excluding the group from its vote."""
    numbers, firsts = np.unique(duplicates, return_index=True)
    queries, settings = retriever.facts.take(firsts), retriever.voting
    known = retriever.index.known_share(queries)
    parts = []
    for rows, matches in retriever.index.nearest_in_blocks(
        queries,
        max(settings.neighbours, _K),
        threshold=settings.threshold,
        groups=(numbers, duplicates),
    ):
        is_number = retriever.outcomes.levels is None
        parts.append(
            _vote_on_numbers(retriever, matches)
            if is_number
            else _vote_on_labels(retriever, matches, known[rows])
        )
        if progress:
            progress(rows.stop / len(numbers))
    columns = ([getattr(part, field.name) for part in parts] for field in fields(_Votes))
    return _Votes(*map(np.concatenate, columns))


def _vote_on_labels(retriever: CaseRetriever, matches: Matches, known: Floats) -> _Votes:
    codes, size = retriever.outcomes.data, matches.size
    tally = voting.tally_votes(matches, codes, retriever.voting)
    order = np.lexsort((-tally.share, tally.rows))
    rows, firsts = np.unique(tally.rows[order], return_index=True)
    leaders = order[firsts]
    share, similarity = tally.share[leaders], matches.similarity[tally.best[leaders]]
    value, strength, confidence = np.full((3, size), np.nan)
    value[rows] = tally.outcomes[leaders]

    agrees = codes[matches.cases] == value[matches.rows]
    last = matches.starts[:-1] + np.minimum(matches.counts, _K) - 1
    near = matches.similarity >= matches.similarity[last[matches.rows]]
    total, agreed = (np.bincount(matches.rows, mask, size)[rows] for mask in (near, near & agrees))
    confidence[rows] = voting.compute_confidence(retriever.voting, share, similarity, known[rows])
    strong = (agreed * _K >= _MIN_AGREEING * np.maximum(total, _K)) & (share >= _MIN_VOTE_SHARE)
    strength[rows] = np.where(strong, share, np.nan)
    return _Votes(value, strength, confidence, _take_top_cases(matches, np.flatnonzero(agrees)))


def _vote_on_numbers(retriever: CaseRetriever, matches: Matches) -> _Votes:
    estimate = voting.estimate_values(matches, retriever.outcomes.data, retriever.voting)
    strong = ~estimate.wide & (matches.counts >= _MIN_AGREEING)
    half_width = np.where(strong, estimate.high - estimate.value, np.nan)
    neighbors = _take_top_cases(matches, np.arange(len(matches.cases)))
    return _Votes(estimate.value, half_width, np.full(matches.size, np.nan), neighbors)


def _take_top_cases(matches: Matches, entries: IndexArray) -> IndexArray:
    rows = matches.rows[entries]
    ranks = np.arange(len(rows)) - rows.searchsorted(rows)
    cases, kept = np.full((matches.size, _MAX_LISTED), -1), ranks < _MAX_LISTED
    cases[rows[kept], ranks[kept]] = matches.cases[entries[kept]]
    return cases
