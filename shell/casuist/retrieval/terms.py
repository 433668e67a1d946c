"""Splits free text into terms, and weights them by TF-IDF."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, pairwise, starmap

import numpy as np

from casuist.identifiers import fold
from casuist.retrieval.overlap import TOKEN_PATTERN
from casuist.vocabulary.columns import Floats, IndexArray, expand_ranges

_NGRAM_LENGTH = 3
_NGRAM_PREFIX = "#"
"""Distinguishes a character n-gram from a word with the same letters."""


def extract_terms(text: str) -> list[str]:
    """Return the distinct words of `text`, each followed by its character trigrams.

    Trigrams make inflected and misspelled words match. Chinese has no word boundaries, so its terms
    are single characters and character bigrams.

    >>> extract_terms("Oak, 松树")
    ['oak', '# oa', '#oak', '#ak ', '松', '树', '松树']
    """
    return list(dict.fromkeys(chain.from_iterable(map(_expand_chunk, text.split()))))


@lru_cache(maxsize=20_000)
def _expand_chunk(chunk: str) -> tuple[str, ...]:
    """Return the terms of `chunk`, which is text without white space."""
    return (*chain.from_iterable(starmap(_expand_token, TOKEN_PATTERN.findall(fold(chunk)))),)


def _expand_token(chinese: str, word: str) -> tuple[str, ...]:
    if chinese:
        return (*chinese, *map("".join, pairwise(chinese)))
    padded = f" {word} "
    return (word, *(_NGRAM_PREFIX + padded[i : i + _NGRAM_LENGTH] for i in range(len(word))))


def extract_words(text: str) -> list[str]:
    """Return the words of `text` in order, with each Chinese character as one word."""
    tokens = TOKEN_PATTERN.findall(fold(text))
    return [word for chinese, other in tokens for word in chinese or (other,)]


def compute_idf(document_counts: IndexArray, text_count: int) -> Floats:
    """Return the smoothed inverse document frequency of terms in `document_counts` texts."""
    return np.log((1 + text_count) / (1 + document_counts)) + 1


@dataclass(frozen=True, eq=False)
class TermLists:
    """The term codes of several texts, as parallel arrays."""

    rows: IndexArray
    codes: IndexArray

    @classmethod
    def encode(cls, term_lists: Sequence[Sequence[str]], codes: Mapping[str, int]) -> "TermLists":
        """A term that is not in `codes` gets the code `len(codes)`."""
        unseen_code = len(codes)
        return cls(
            np.repeat(np.arange(len(term_lists)), np.array([*map(len, term_lists)], np.intp)),
            np.array([codes.get(t, unseen_code) for terms in term_lists for t in terms], np.intp),
        )

    @classmethod
    def build_postings(cls, texts: Sequence[str]) -> tuple["TermLists", dict[str, int]]:
        """Return the terms of `texts`, sorted by code, and the code of each term."""
        # Each distinct chunk is split once, and NumPy repeats its terms.
        chunk_lists = [text.split() for text in texts]
        chunk_codes = _assign_codes(chunk_lists)
        term_lists = [*map(_expand_chunk, chunk_codes)]
        codes = _assign_codes(term_lists)
        chunks, terms = cls.encode(chunk_lists, chunk_codes), cls.encode(term_lists, codes)
        starts = np.searchsorted(terms.rows, np.arange(len(chunk_codes) + 1))
        occurrences, entries = expand_ranges(starts, chunks.codes)
        keys = np.sort(terms.codes[entries] * len(texts) + chunks.rows[occurrences])
        term_codes, rows = np.divmod(keys[np.diff(keys, prepend=-1) > 0], max(len(texts), 1))
        return cls(rows, term_codes), codes

    def compute_weights(self, idf: Floats) -> Floats:
        """Return each entry's weight, so that every row has a Euclidean norm of 1."""
        weights = idf[self.codes]
        return weights / np.sqrt(np.bincount(self.rows, weights * weights))[self.rows]


def _assign_codes(string_lists: Sequence[Sequence[str]]) -> dict[str, int]:
    distinct = dict.fromkeys(chain.from_iterable(string_lists))
    return {string: code for code, string in enumerate(distinct)}
