"""An inverted index for the TF-IDF cosine similarity of free text."""

from collections.abc import Sequence

import numpy as np

from casuist.identifiers import fold
from casuist.retrieval.overlap import TOKEN_PATTERN
from casuist.retrieval.terms import TermLists, compute_idf, extract_terms, extract_words
from casuist.storage.caching import cached_property
from casuist.vocabulary.columns import Floats

_STEM_LENGTH, _MAX_WORD_LENGTH = 5, 30
_PROBE_COUNT = 200
_UNRELATED_QUANTILE = 0.05
_RELATED_SIMILARITY_RANGE = (0.2, 0.5)
_CERTAINLY_RELATED = 0.6
_MAX_UNSEEN_SHARE = 0.5
"""A text is unrelated if unseen words have more than this share of its words' squared weight."""


class TextIndex:
    """Compares a query text with distinct `texts`, which also determine each term's rarity."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = texts
        entries, self._codes = TermLists.build_postings(texts)
        # The last code is for unseen terms, which have no postings and the highest weight.
        document_counts = np.bincount(entries.codes, minlength=len(self._codes) + 1)
        self._idf = compute_idf(document_counts, len(texts))
        self._starts: list[int] = [0, *document_counts.cumsum().tolist()]
        self._posting_rows = entries.rows
        self._posting_weights = entries.compute_weights(self._idf) * self._idf[entries.codes]

    def __call__(self, query: str) -> Floats:
        """Return the cosine similarity of `query` to each text."""
        if not (codes := self._encode_terms(extract_terms(query))):
            return np.zeros(len(self._texts))
        postings = [slice(self._starts[code], self._starts[code + 1]) for code in codes]
        products = np.bincount(
            np.concatenate([self._posting_rows[posting] for posting in postings]),
            np.concatenate([self._posting_weights[posting] for posting in postings]),
            len(self._texts),
        )
        # Rounding gives equal texts a similarity of exactly 1.
        cosines: Floats = (products / np.sqrt(np.square(self._idf[codes]).sum())).round(12)
        return cosines

    def is_unrelated(self, query: str) -> bool:
        """Return whether `query` is mostly unseen words, or unusually far from every text."""
        similarity = self(query).max(initial=0)
        if similarity >= _CERTAINLY_RELATED:
            return False
        words = [word for word in extract_words(query) if not any(map(str.isdigit, word))]
        weights = np.square(self._idf[self._encode_terms(words)])
        is_unseen = np.array([*map(self._is_unseen, words)], np.bool_)
        if weights[is_unseen].sum() > _MAX_UNSEEN_SHARE * weights.sum():
            return True
        return bool(similarity < self._min_related_similarity)

    def find_shared_words(self, query: str, text: str) -> list[str]:
        """Return the words and Chinese phrases of `query` that `text` also has, rarest first."""
        shared = set(extract_terms(text))
        words: list[str] = []
        for chinese, word in TOKEN_PATTERN.findall(fold(query)):
            words += _find_shared_phrases(chinese, shared) if chinese else {word} & shared

        def compute_weight(word: str) -> float:
            return float(np.square(self._idf[self._encode_terms(extract_words(word))]).sum())

        return sorted(dict.fromkeys(words), key=compute_weight, reverse=True)

    def _is_unseen(self, word: str) -> bool:
        return word not in self._codes and self._word_variants.isdisjoint(_list_variants(word))

    @cached_property
    def _word_variants(self) -> set[str]:
        return {variant for term in self._codes for variant in _list_variants(term)}

    def _encode_terms(self, terms: Sequence[str]) -> list[int]:
        unseen_code = len(self._codes)
        return [self._codes.get(term, unseen_code) for term in terms]

    @cached_property
    def _min_related_similarity(self) -> float:
        """The similarity that nearly every text has to its nearest other text."""
        if len(self._texts) < 2:
            return _RELATED_SIMILARITY_RANGE[0]
        probes = self._texts[:: max(len(self._texts) // _PROBE_COUNT, 1)]
        nearest = [np.partition(self(text), -2)[-2] for text in probes]
        return float(np.clip(np.quantile(nearest, _UNRELATED_QUANTILE), *_RELATED_SIMILARITY_RANGE))


def _list_variants(word: str) -> list[str]:
    """Return keys, of which a word shares one with its inflections and its one-edit typos."""
    if not _STEM_LENGTH <= len(word) <= _MAX_WORD_LENGTH:
        return []
    deletions = (word[:index] + word[index + 1 :] for index in range(len(word)))
    return [word, f"{word[:_STEM_LENGTH]}*", *deletions]


def _find_shared_phrases(characters: str, shared: set[str]) -> list[str]:
    """Return the maximal substrings whose bigrams are all in `shared`, else shared characters."""
    phrases = [characters[0]]
    for character in characters[1:]:
        if phrases[-1][-1] + character in shared:
            phrases[-1] += character
        else:
            phrases.append(character)
    return [p for p in phrases if len(p) > 1] or [p for p in phrases if p in shared]
