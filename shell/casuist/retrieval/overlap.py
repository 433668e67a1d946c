"""Similarity as shared features: members of sets, fragments of texts, ancestors in a taxonomy."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from casuist.identifiers import fold
from casuist.vocabulary.columns import Floats

_IDEOGRAPHS = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
TOKEN_PATTERN = re.compile(rf"([{_IDEOGRAPHS}]+)|([^\W{_IDEOGRAPHS}]+)")
"""Matches a run of Chinese characters as group 1, or another word as group 2."""


def extract_ngrams(text: str) -> set[str]:
    """Return the character bigrams of `text`, plus unigrams for Chinese characters.

    >>> sorted(extract_ngrams("Oak, 松树"))
    [' o', 'ak', 'k ', 'oa', '松', '松树', '树']
    """
    folded = fold(text)
    ngrams: set[str] = set()
    for chinese, word in TOKEN_PATTERN.findall(folded):
        ngrams.update(chinese, map("".join, pairwise(chinese or f" {word} ")))
    return ngrams or {folded}


class OverlapIndex:
    def __init__(self, features: Callable[[Any], Collection[str]], values: Sequence[Any]) -> None:
        self._features = features
        self._sizes = np.zeros(len(values))
        postings = defaultdict(list)
        for index, value in enumerate(values):
            feature_set = features(value)
            self._sizes[index] = len(feature_set)
            for feature in feature_set:
                postings[feature].append(index)
        self._postings = {feature: np.array(indices) for feature, indices in postings.items()}

    def compute_dice(self, query: Any) -> Floats:
        feature_set = self._features(query)
        if not feature_set:
            return np.where(self._sizes == 0, 1.0, 0.0)
        shared = np.zeros(len(self._sizes))
        for feature in feature_set:
            if feature in self._postings:
                shared[self._postings[feature]] += 2
        return shared / (self._sizes + len(feature_set))

    def compute_jaccard(self, query: Any) -> Floats:
        dice = self.compute_dice(query)
        return dice / (2 - dice)
