"""The public names, and the page that documents them, are the same."""

import re
from importlib import import_module

import pytest

import casuist
from casuist import frontend, plugin_api

DOCUMENTED_IMPORTS = {
    "learners.protocol": ["Component", "Examples"],
    "vocabulary.protocols": ["Computation", "Proposer", "Computed", "Proposals"],
    "rules.functions.declaration": ["Function", "Slot"],
    "vocabulary.columns": ["Column", "Facts"],
    "tables.table": ["Table", "Request"],
    "retrieval.index": ["Index"],
    "retrieval.similarity": ["Similarity"],
    "retrieval.matches": ["Matches"],
    "extraction.dictionary": ["Dictionary"],
    "extraction.storage": ["load_tagger", "save_tagger", "Tagger"],
    "extraction.corpus": ["read_corpus"],
    "extraction.training": ["train"],
    "extraction.discovery": ["discover"],
}


@pytest.mark.parametrize(
    ("module", "page", "heading"),
    [
        (casuist, "python.md", "The names"),
        (frontend, "python.md", "For front ends"),
        (plugin_api, "plugins.md", "The plug-in API"),
    ],
)
def test_the_manual_lists_exactly_the_public_names(checkout, module, page, heading):
    manual = (checkout / "docs" / page).read_text("utf-8")
    section = manual.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    first_cells = "".join(re.findall(r"^\| (`.*?) \|", section, re.MULTILINE))
    assert sorted(re.findall(r"`(\w+)[^`]*`", first_cells)) == sorted(module.__all__)
    assert all(getattr(module, name) for name in module.__all__)


@pytest.mark.parametrize(("path", "names"), DOCUMENTED_IMPORTS.items())
def test_documented_import_paths_are_valid(path, names):
    module = import_module(f"casuist.{path}")
    assert [name for name in names if not hasattr(module, name)] == []
