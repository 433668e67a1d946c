import re
import subprocess
import sys

import pytest

import casuist


@pytest.mark.parametrize("language", ["en", "zh"])
async def test_every_screen(pumps, start, language):
    casuist.set_language(language)
    steps = {
        "home": [],
        "choice": ["enter"],
        "number": ["n", "enter"],
        "form": ["f5"],
        "advice": ["enter", *"85", "enter", *"high", "enter", "f9"],
        "nearest": ["right"],
        "clauses": ["right"],
        "confirm": ["f2"],
        "cases": ["escape", "escape", "f2"],
        "editor": ["escape", "f4"],
    }
    async with start() as user:
        for name, keys in steps.items():
            await user.press_keys(*keys)
            user.assert_snapshot(name)


START = """
import sys
from casuist.cli.main import main
from casuist_tui.app import CasuistApp
from textual.constants import DISABLE_KITTY_KEY

def report(application):
    application.workspace.domains()
    heavy = sys.modules.keys() & {"numpy", "polars", "pydantic", "numba", "lark"}
    print(sorted(heavy), DISABLE_KITTY_KEY)

CasuistApp.run = report
sys.stdin.isatty = sys.stdout.isatty = lambda: True
main([])
"""


def test_the_start_imports_nothing_heavy_and_turns_the_kitty_protocol_off(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("TEXTUAL_DISABLE_KITTY_KEY", raising=False)
    printed = subprocess.run([sys.executable, "-c", START], capture_output=True, text=True)
    assert printed.stdout.strip() == "[] True", printed.stderr


def test_only_the_public_api_is_imported(checkout):
    imported = {
        name
        for path in (checkout / "tui").rglob("*.py")
        for name in re.findall(r"^\s*(?:from|import) (casuist\.\S+)", path.read_text("utf-8"), re.M)
    }
    assert imported == {"casuist.frontend"}
