"""Encodes free text as the sparse input columns of learned scores."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from casuist.learners.protocol import SparseRows
from casuist.retrieval.score_schema import ScoreInput, StoredArray
from casuist.retrieval.terms import TermLists, compute_idf, extract_terms, extract_words
from casuist.vocabulary.columns import Column, Floats

_SEPARATOR = "|"


def describe_text_input(
    name: str, column: Column, importance: float, limit: int
) -> ScoreInput | None:
    """Return the input for the `limit` most frequent terms that two or more texts have, if any."""
    codes = np.unique(column.data[column.known]).tolist()
    counts = Counter(t for code in codes for t in _list_terms((column.levels or ())[code]))
    recurring = (term for term, count in counts.items() if count > 1)
    terms = sorted(recurring, key=lambda term: (-counts[term], term))[:limit]
    if not terms:
        return None
    idf = compute_idf(np.array([counts[term] for term in terms], np.intp), len(codes))
    return ScoreInput(
        name=name,
        importance=importance,
        terms=_SEPARATOR.join(terms),
        idf=StoredArray.from_array(idf.astype("f4")),
    )


class TermEncoder:
    """Maps the text inputs among `inputs` to TF-IDF weights, one range of columns for each."""

    def __init__(self, inputs: Sequence[ScoreInput]) -> None:
        self._vocabularies: dict[int, tuple[dict[str, int], Floats]] = {
            index: (
                {term: code for code, term in enumerate(score_input.terms.split(_SEPARATOR))},
                score_input.idf.to_array(),
            )
            for index, score_input in enumerate(inputs)
            if score_input.terms and score_input.idf
        }

    def encode_columns(self, columns: Sequence[Column]) -> SparseRows:
        """Return the terms of each row. `columns` has a column for every input."""
        row_count, width, parts = len(columns[0]), 0, []
        for index, (codes, idf) in self._vocabularies.items():
            texts = map(columns[index].at, range(row_count))
            term_lists = [[t for t in _list_terms(text or "") if t in codes] for text in texts]
            entries = TermLists.encode(term_lists, codes)
            parts.append((entries.rows, width + entries.codes, entries.compute_weights(idf)))
            width += len(idf)
        rows, term_columns, weights = map(np.concatenate, zip(*parts, strict=True))
        order = np.argsort(rows, kind="stable")
        starts = np.searchsorted(rows[order], np.arange(row_count + 1))
        return SparseRows(starts, term_columns[order], weights[order], width)


def _list_terms(text: str) -> list[str]:
    """Return the terms that the similarity uses, and the word bigrams of non-Chinese text."""
    terms = dict.fromkeys(extract_terms(text))
    pairs = (pair for pair in pairwise(extract_words(text)) if "".join(pair) not in terms)
    return [*terms, *dict.fromkeys(map(" ".join, pairs))]
