"""Exact k-nearest-neighbor search for batches of queries."""

import math
import threading
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, ClassVar, Literal, cast

import numpy as np

from casuist.diagnostics import Problem, emit_warnings
from casuist.i18n import _
from casuist.jit.errors import CompilerUnavailableError
from casuist.retrieval.axes import DENSE_LIMIT, ValueAxis
from casuist.retrieval.blocks import count_search_threads, merge_blocks, search_in_order
from casuist.retrieval.extent import compute_extents
from casuist.retrieval.matches import Matches
from casuist.retrieval.measures import TfIdf
from casuist.retrieval.similarity import Similarity
from casuist.retrieval.space import GRID, SearchRequest, SearchSpace
from casuist.retrieval.tree import SEARCH_KERNEL
from casuist.vocabulary.columns import Facts, Floats, IndexArray, Mask

if TYPE_CHECKING:
    from casuist.retrieval.text_index import TextIndex

Method = Literal["auto", "scan", "tree"]

BLOCK_MATCHES = 1_000_000
_CACHED_MATCHES = 100_000
"""Blocks are merged only up to this many matches, so that they fit in the CPU cache."""
_MIN_ROWS, _MAX_ROWS = 256, 8192

_SCANS_PER_TREE = 24
"""Building the tree takes about as long as scanning for this many queries."""
_TERMS_PER_LOADING = 15_000_000
"""Loading the cached kernel takes about as long as scanning this many pairs of values."""
_TERMS_PER_COMPILING = 100_000_000
"""Compiling takes longer than scanning this many pairs, but it is done only once."""


class Index:
    """A search index over `cases` for one similarity. It is picklable and thread-safe.

    `method` affects only speed: "scan" starts faster, and "tree" answers faster.
    """

    _terms_scanned: ClassVar[int] = 0

    def __init__(self, similarity: Similarity, cases: Facts, *, method: Method = "auto") -> None:
        self.similarity = similarity
        self.cases = cases
        self._method = method
        self._space = SearchSpace(similarity, cases)
        self._extents = compute_extents(similarity, cases)
        self._queries_scanned = 0
        self._tree: Callable[[SearchRequest, int], Matches] | None = None
        self._building = threading.Lock()

    def __getstate__(self) -> tuple[Similarity, Facts, Method]:
        return self.similarity, self.cases, self._method

    def __setstate__(self, state: tuple[Similarity, Facts, Method]) -> None:
        Index.__init__(self, state[0], state[1], method=state[2])

    def nearest(
        self,
        queries: Facts,
        k: int,
        *,
        threshold: float = 0.0,
        groups: tuple[IndexArray, IndexArray] | None = None,
    ) -> Matches:
        """Return the `k` most similar cases of each query, plus all ties with the k-th.

        A match has a similarity of at least `threshold`, and above 0. `groups` holds the group
        numbers of the queries and of the cases; no case matches a query of its own group.
        """
        request = self._create_request(queries, k, threshold, groups)
        return Matches.concatenate(list(self._search_blocks(request, BLOCK_MATCHES)))

    def nearest_in_blocks(
        self,
        queries: Facts,
        k: int,
        *,
        threshold: float = 0.0,
        groups: tuple[IndexArray, IndexArray] | None = None,
        max_matches: int = BLOCK_MATCHES,
    ) -> Iterator[tuple[slice, Matches]]:
        """Yield the result of `nearest` for consecutive row slices, in bounded memory.

        A block has at most about `max_matches` matches, unless one query alone has more. Its `rows`
        are relative to its slice. There is always at least one block.
        """
        parts = self._search_blocks(
            self._create_request(queries, k, threshold, groups), max_matches
        )
        return merge_blocks(parts, min(max_matches, _CACHED_MATCHES))

    def scores(self, queries: Facts, rows: IndexArray, cases: IndexArray) -> dict[str, Floats]:
        """Return, by attribute, the similarity of each (row, case) pair; NaN if unknown."""
        scores = {}
        for axis, _weight in self._space.criteria:
            column = queries.column(axis.attribute).take(rows)
            local = np.empty(len(rows))
            step = axis.get_max_rows(column) if isinstance(axis, ValueAxis) else max(len(rows), 1)
            for start in range(0, len(rows), step):
                pairs = slice(start, start + step)
                encoded: Any = axis.encode_queries(column.take(pairs))
                local[pairs] = axis.compute_distances(
                    encoded, np.arange(len(local[pairs])), cases[pairs]
                )
            scores[axis.attribute.name] = np.where(column.known, (1 - local).round(9), np.nan)
        return scores

    def get_text_index(self, name: str) -> "TextIndex | None":
        """Return the inverted index of attribute `name`, if its measure is `tfidf`."""
        for criterion, (axis, _weight) in zip(
            self.similarity.criteria, self._space.criteria, strict=True
        ):
            if criterion.attribute.name == name and isinstance(criterion.measure, TfIdf):
                return cast("TextIndex", cast(ValueAxis, axis).comparer)
        return None

    def known_share(self, queries: Facts) -> Floats:
        """Return each query's fraction of the total weight that is on known attributes."""
        known, total = np.zeros(queries.size), 0.0
        columns = [(queries.column(axis.attribute), w) for axis, w in self._space.criteria]
        if all(column.is_complete for column, _weight in columns):
            return known + any(weight for _column, weight in columns)
        for column, weight in columns:
            known += weight if column.is_complete else weight * column.known
            total += weight
        return known / (total or 1.0)

    def far_out(self, queries: Facts) -> dict[str, Mask]:
        """Return, by high-weight numeric attribute, a mask of queries too far out to match."""
        masks = {}
        for attribute, low, high in self._extents:
            numbers = queries.column(attribute).data
            masks[attribute.name] = (numbers < low) | (numbers > high)
        return masks

    def _create_request(
        self, queries: Facts, k: int, threshold: float, groups: tuple[IndexArray, IndexArray] | None
    ) -> SearchRequest:
        if k < 1:
            raise ValueError(f"k must be 1 or more, not {k}")
        if groups is not None:
            groups = np.array(groups[0], np.intp), np.array(groups[1], np.intp)
            if (groups[0].shape, groups[1].shape) != ((queries.size,), (self.cases.size,)):
                raise ValueError("groups must number every query and every case")
        known = self.known_share(queries)
        for mask in self.far_out(queries).values():
            known[mask] = 0
        min_similarity = max(math.ceil(round(min(max(threshold, 0), 2) * GRID, 4)), 1)
        return SearchRequest(queries, min(k, self.cases.size), GRID - min_similarity, known, groups)

    def _search_blocks(self, request: SearchRequest, max_matches: int) -> Iterator[Matches]:
        size = request.queries.size
        if not (self.cases.size and request.known.any() and request.max_distance >= 0):
            return iter([Matches.create_empty(size)])
        search = self._select_search(size)
        threads = count_search_threads()
        step = min(
            max(-(-size // (2 * threads)), _MIN_ROWS), _MAX_ROWS, max_matches // request.k or 1
        )
        for axis, _weight in self._space.values:
            step = min(step, axis.get_max_rows(request.queries.column(axis.attribute)))
        return search_in_order(
            lambda rows: search(request.take_rows(rows), max_matches), size, step, threads
        )

    def _select_search(self, query_count: int) -> Callable[[SearchRequest, int], Matches]:
        with self._building:
            if self._tree is None and not self._should_scan(query_count):
                from casuist.retrieval.tree.search import SearchTree

                self._tree = SearchTree(self._space).search_cases
            return self._search_tree if self._tree else self._space.scan_cases

    def _search_tree(self, request: SearchRequest, max_matches: int) -> Matches:
        """Search the tree. If its kernel cannot be loaded, scan, which gives the same matches."""
        try:
            return (self._tree or self._space.scan_cases)(request, max_matches)
        except CompilerUnavailableError:
            self._tree = self._space.scan_cases
            message = _("the compiler does not load, so the search for similar cases is slower")
            emit_warnings([Problem(message, hint="casuist doctor", severity="warning")])
            return self._tree(request, max_matches)

    def _should_scan(self, query_count: int) -> bool:
        """Return whether to scan: true until scans have cost as much as building the tree."""
        if self._method != "auto":
            return self._method == "scan"
        value_count = sum(len(axis.values) for axis, _weight in self._space.values)
        if value_count > max(self.cases.size * len(self._space.axes) / 4, DENSE_LIMIT):
            return True  # The distance tables cost about as much as the scan, as for free text.
        self._queries_scanned += query_count
        Index._terms_scanned += query_count * self.cases.size * (len(self._space.axes) + 1)
        if self._queries_scanned <= _SCANS_PER_TREE:
            return True
        if SEARCH_KERNEL.is_loaded:
            return False
        limit = _TERMS_PER_LOADING if SEARCH_KERNEL.is_cached else _TERMS_PER_COMPILING
        return Index._terms_scanned <= limit
