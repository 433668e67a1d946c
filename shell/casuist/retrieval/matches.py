"""The retrieved cases of a batch of queries."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from casuist.storage.caching import cached_property
from casuist.vocabulary.columns import Floats, IndexArray


@dataclass(frozen=True, eq=False)
class Matches:
    """CSR layout: the matches of query `i` are the entries `starts[i]:starts[i + 1]`.

    They are sorted by descending similarity, with ties in case order.
    """

    starts: IndexArray
    cases: IndexArray
    """Row indices into the case facts."""
    similarity: Floats

    @classmethod
    def create_empty(cls, size: int) -> "Matches":
        return cls(np.zeros(size + 1, np.intp), np.zeros(0, np.intp), np.zeros(0))

    @classmethod
    def concatenate(cls, parts: Sequence["Matches"]) -> "Matches":
        if len(parts) == 1:
            return parts[0]
        return cls(
            np.concatenate([[0], *(part.counts for part in parts)]).cumsum(dtype=np.intp),
            np.concatenate([part.cases for part in parts]),
            np.concatenate([part.similarity for part in parts]),
        )

    @property
    def size(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def counts(self) -> IndexArray:
        return np.diff(self.starts)

    @cached_property
    def rows(self) -> IndexArray:
        """The query index of each entry."""
        return np.repeat(np.arange(self.size), self.counts)
