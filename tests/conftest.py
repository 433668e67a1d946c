import gc
import os
from pathlib import Path
from textwrap import dedent
from types import SimpleNamespace

import pytest
from hypothesis import settings

import casuist
from casuist.cli.main import main
from casuist.i18n import set_language

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

CHECKOUT = Path(__file__).parent.parent

# The tests run in parallel, so BLAS's own threads would only spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def pytest_collection_finish():
    """Collect garbage as rarely as the command line does, and never scan the imported modules."""
    gc.freeze()
    gc.set_threshold(50_000, 5, 2)


@pytest.fixture(scope="session")
def checkout():
    """The repository, which is the workspace of the bundled domains."""
    return CHECKOUT


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets, which is kept outside the repository."""
    folder = Path(os.environ.get("CASUIST_DATA", CHECKOUT.parent / "shared" / "data"))
    if not folder.is_dir():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"no data sets in {folder}: set CASUIST_DATA")
    return folder


@pytest.fixture(autouse=True)
def english(monkeypatch):
    monkeypatch.setenv("CASUIST_LANG", "en")
    yield
    set_language("en")


@pytest.fixture
def make_domain(tmp_path):
    """Writes a domain into the workspace `tmp_path`, and loads it."""

    def make(vocabulary, rules="", cases="", name="test"):
        files = {"knowledge": "domain.yaml", "rules": "test.rules", "cases": "cases.csv"}
        for (part, file), text in zip(files.items(), (vocabulary, rules, cases), strict=True):
            path = tmp_path / part / name / file
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink(missing_ok=True)
            if text:
                path.write_text(dedent(text).lstrip("\n"), encoding="utf-8")
        return casuist.load(name, tmp_path)

    return make


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs the command line in the folder `tmp_path`; gives its `status`, `out` and `err`."""
    monkeypatch.chdir(tmp_path)

    def command(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=stop.value.code or 0, out=out, err=err)

    return command
