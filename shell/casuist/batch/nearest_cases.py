"""The nearest cases of every row, as a table."""

from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from casuist.batch.batches import Batch
from casuist.case_base.search import CaseSearch
from casuist.diagnostics import create_error
from casuist.i18n import _
from casuist.retrieval.matches import Matches
from casuist.rules.interpreter.context import EvaluationContext
from casuist.vocabulary.columns import Floats, Mask


def rank_nearest_cases(
    retriever: CaseSearch, batches: Iterable[Batch], k: int, eligible: Mask | None = None
) -> pl.DataFrame:
    """Rank the `k` nearest cases of each row. `eligible` masks the whole case base."""
    if k < 1:
        raise create_error(_("k must be 1 or more"))
    return pl.concat(_iter_rankings(retriever, batches, k, eligible), rechunk=False)


def _iter_rankings(
    retriever: CaseSearch, batches: Iterable[Batch], k: int, eligible: Mask | None
) -> Iterator[pl.DataFrame]:
    offset = 0
    for batch in batches:
        knowledge, facts = batch.knowledge, batch.reading.facts
        valid = np.ones(facts.size, np.bool_)
        for error in batch.reading.faults:
            valid[error.rows] = False
        queries = retriever.get_queries(
            EvaluationContext(knowledge.vocabulary, knowledge.rule_set, facts)
        )
        threshold, groups = retriever.voting.threshold, None
        if eligible is not None:
            # The threshold rejects a query unlike every case, so it applies before the filter.
            for rows, matches in retriever.search(queries, 1, threshold) if threshold else ():
                valid[rows] &= matches.counts > 0
            # The search skips the cases in the queries' own group, which is 0.
            threshold, groups = 0.0, (np.zeros(facts.size, np.intp), eligible.astype(np.intp))
        for rows, matches in retriever.search(queries, k, 0.0, groups):
            mask = valid[rows] & (_get_best_similarity(matches) >= threshold)
            yield _rank_matches(retriever, matches, mask, offset + rows.start, k)
        offset += facts.size


def _get_best_similarity(matches: Matches) -> Floats:
    """Return the similarity of each query's first match; arbitrary for a query with none."""
    padded = np.append(matches.similarity, 0.0) if 0 in matches.counts else matches.similarity
    return padded[matches.starts[:-1]]


def _rank_matches(
    retriever: CaseSearch, matches: Matches, mask: Mask, offset: int, k: int
) -> pl.DataFrame:
    firsts = matches.starts[:-1]
    counts = np.minimum(matches.counts, min(k, len(retriever.cases))) * mask
    starts = np.cumsum(counts) - counts
    ranks = np.arange(counts.sum()) - np.repeat(starts, counts)
    kept = np.repeat(firsts, counts) + ranks
    return pl.DataFrame(
        {
            "row": np.repeat(np.arange(offset, offset + matches.size), counts),
            "rank": ranks + 1,
            "case": retriever.cases.ids.gather(matches.cases[kept]),
            "similarity": matches.similarity[kept],
        }
    )
