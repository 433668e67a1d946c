"""Entry-point plug-ins: listed without being imported, imported when used."""

from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from casuist.diagnostics import Place, create_error
from casuist.i18n import _
from casuist.identifiers import suggest_name

_scan_entry_points = cache(entry_points)


@cache
def list_plugins(group: str) -> dict[str, EntryPoint]:
    """Return the plug-ins of the entry-point group `casuist.<group>`, by name."""
    return {entry.name: entry for entry in _scan_entry_points().select(group=f"casuist.{group}")}


def load_plugin(group: str, name: str, location: Place | None = None) -> Any:
    """Import one plug-in. `location` is where a user's file refers to it."""
    plugins = list_plugins(group)
    if name not in plugins:
        message = _("no plug-in named {name} is installed", name=name)
        raise create_error(message, location, suggest_name(name, plugins, plugins))
    return plugins[name].load()
