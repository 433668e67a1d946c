"""Lets an interface tell the user that a kernel is being compiled."""

from collections.abc import Callable

from casuist.i18n import _

_listeners: list[Callable[[str], object]] = []


def set_compilation_listener(listener: Callable[[str], object] | None) -> None:
    """Call `listener` once, with a message and in any thread, before the next compilation."""
    _listeners[:] = [listener] if listener else []


def report_compilation() -> None:
    try:
        listener = _listeners.pop()
    except IndexError:
        return
    listener(_("Compiling fast code for this computer. This is done once, and may take a minute."))
