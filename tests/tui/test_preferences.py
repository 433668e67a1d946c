"""The language and the theme, from one run of the command to the next."""

import sys

import pytest

from casuist import frontend
from casuist_tui import commands, preferences
from casuist_tui.app import CasuistApp


@pytest.fixture
def session(run, tmp_path, monkeypatch):
    """Runs `casuist home` and presses keys. Gives the language, and whether it began dark."""
    monkeypatch.setattr(preferences, "user_config_path", lambda *_, **__: tmp_path / "settings")
    monkeypatch.setattr(commands, "_can_use_full_screen", lambda: True)
    monkeypatch.delenv("CASUIST_LANG")
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    real_run = CasuistApp.run

    def run_home(*options, keys=()):
        seen = []

        async def drive_app(pilot):
            seen.extend([frontend.current_language(), pilot.app.current_theme.dark])
            await pilot.press(*keys)
            pilot.app.exit()

        monkeypatch.setattr(
            CasuistApp, "run", lambda a: real_run(a, headless=True, auto_pilot=drive_app)
        )
        monkeypatch.setattr(sys, "argv", ["casuist", "home", "-w", ".", *options])
        assert run(*sys.argv[1:]).status == 0
        return tuple(seen)

    return run_home


def test_both_are_restored_unless_the_language_is_explicit(session):
    assert session(keys=["ctrl+l", "ctrl+t"]) == ("en", True)
    assert session("--lang", "en") == ("en", False)
    assert session() == ("zh", False)


@pytest.mark.parametrize("content", [b"\xff{", b"[]", b'{"format": 2, "language": "zh"}'])
def test_an_invalid_file_is_ignored(session, tmp_path, content):
    (tmp_path / "settings").mkdir()
    (tmp_path / "settings/screen.json").write_bytes(content)
    assert session(keys=["ctrl+t"]) == ("en", True)
    assert session() == ("en", False)
