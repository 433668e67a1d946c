"""The user's language and theme, stored in the user configuration directory."""

import json
from contextlib import suppress

from platformdirs import user_config_path

_FORMAT = 1


class Preferences:
    """Read and write errors are ignored, because preferences are optional."""

    def __init__(self) -> None:
        self._path = user_config_path("casuist", appauthor=False) / "screen.json"

    def get(self, name: str) -> object:
        return self._read_file().get(name)

    def set(self, name: str, value: str) -> None:
        with suppress(OSError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.write_text(json.dumps({**self._read_file(), "format": _FORMAT, name: value}))

    def _read_file(self) -> dict[str, object]:
        with suppress(OSError, ValueError):
            stored = json.loads(self._path.read_bytes())
            if isinstance(stored, dict) and stored.get("format") == _FORMAT:
                return stored
        return {}
