"""The search tree's interface to `Index`."""

import numpy as np

from casuist.retrieval.matches import Matches
from casuist.retrieval.space import SearchRequest, SearchSpace
from casuist.retrieval.tree import SEARCH_KERNEL
from casuist.retrieval.tree.layout import TreeLayout
from casuist.retrieval.tree.scratch import Output, Scratch


class SearchTree:
    """Returns the same matches as `SearchSpace.scan_cases`, but visits few of the cases."""

    def __init__(self, space: SearchSpace) -> None:
        self._size = space.size
        self._layout = TreeLayout(space)

    def search_cases(self, request: SearchRequest, max_matches: int) -> Matches:
        blocks, queries = self._layout.blocks, request.queries.size
        scratch = Scratch.allocate_buffers(blocks, self._layout.height, request.k)
        capacity = min(max_matches, (queries - 1) * self._size) + self._size
        out = Output(
            np.zeros(queries + 1, np.intp), np.empty(capacity, np.int64), np.empty(capacity)
        )
        answered = SEARCH_KERNEL(
            blocks, self._layout.encode_batch(request), scratch, out, max_matches
        )
        count = out.starts[answered]
        return Matches(out.starts[: answered + 1], out.cases[:count], out.similarity[:count])
