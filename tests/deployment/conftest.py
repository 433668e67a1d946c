import pytest

import casuist
from tests.decision_cycle.pumps import CASES, VOCABULARY

RULES = "rule leaks\n  when leak\n  then require stop\n"


@pytest.fixture
def expert(make_domain):
    """The domain `pumps`, in the workspace `tmp_path`."""
    return make_domain(VOCABULARY, RULES, CASES, name="pumps")


@pytest.fixture
def laptop(tmp_path):
    return casuist.Workspace(tmp_path / "林场 laptop")


@pytest.fixture
def contents():
    """Every file of a workspace's domains, with its bytes."""

    def read(root):
        files = (
            path for part in ("knowledge", "rules", "cases") for path in (root / part).rglob("*")
        )
        return {path.relative_to(root): path.read_bytes() for path in files if path.is_file()}

    return read
