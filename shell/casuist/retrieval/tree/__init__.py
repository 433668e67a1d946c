"""Fast exact search: a branch-and-bound tree, traversed by a compiled kernel."""

from pathlib import Path

from casuist.jit.native import NativeKernel

_DIRECTORY = Path(__file__).parent
SEARCH_KERNEL = NativeKernel(
    "casuist.retrieval.tree.kernel:search_batch",
    [
        *(_DIRECTORY / f"{name}.py" for name in ("kernel", "costs", "lanes", "layout", "scratch")),
        *(_DIRECTORY.parent / f"{name}.py" for name in ("curves", "space")),
    ],
)
