"""What a search does when its kernel must be compiled, and when the compiler does not load."""

import sys

import numpy as np
import pytest

from casuist.diagnostics import CasuistWarning
from casuist.jit import native, object_code
from casuist.jit.progress import set_compilation_listener
from casuist.retrieval.index import Index
from casuist.retrieval.tree import SEARCH_KERNEL
from tests.retrieval.samples import to_pairs
from tests.retrieval.test_search import create_columns, create_similarity


@pytest.fixture
def search(monkeypatch):
    """Return a function that searches by a method, on a machine with no compiled kernel."""
    monkeypatch.setattr(SEARCH_KERNEL, "_entry", None)
    monkeypatch.setattr(native, "load_arrays", lambda _key: None)
    x, y = np.random.default_rng(0).random((2, 50)).tolist()
    cases = create_columns(x=x, y=y)
    return lambda method: to_pairs(
        Index(create_similarity(), cases, method=method).nearest(cases, 3)
    )


@pytest.mark.parametrize("module", ["llvmlite.binding", "casuist.jit.object_code"])
def test_the_search_scans_if_the_compiler_does_not_load(search, module, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.warns(CasuistWarning, match="compiler does not load"):
        assert search("tree") == search("scan")


def test_the_listener_is_called_before_the_compiler(search, monkeypatch):
    messages = []

    def stop_compilation(*_arguments):
        raise InterruptedError(len(messages))

    monkeypatch.setattr(object_code, "compile_object_code", stop_compilation)
    set_compilation_listener(messages.append)
    with pytest.raises(InterruptedError, match="1"):
        search("tree")
    assert "Compiling" in messages[0]
