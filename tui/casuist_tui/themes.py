"""The two themes."""

from typing import ClassVar

from rich.terminal_theme import TerminalTheme
from textual.color import Color
from textual.scrollbar import ScrollBarRender
from textual.theme import Theme

DARK = Theme(
    name="casuist-dark",
    primary="#5cc8c2",
    accent="#5cc8c2",
    warning="#e8bd6d",
    error="#f58a84",
    success="#8fd18a",
    foreground="#dde3ea",
    background="#141a21",
    surface="#1c242e",
    panel="#26313d",
    variables={"muted": "#8b99a8", "edge": "#3a4856", "chosen": "#24504f"},
)
LIGHT = Theme(
    name="casuist-light",
    primary="#0b6e75",
    accent="#0b6e75",
    warning="#8f5a00",
    error="#b3261e",
    success="#23702c",
    foreground="#1f2933",
    background="#fbfaf6",
    surface="#f0eee6",
    panel="#e3e1d7",
    dark=False,
    variables={"muted": "#5f6b76", "edge": "#bfc1bb", "chosen": "#c6e4e1"},
)


def build_ansi_palette(theme: Theme) -> TerminalTheme:
    """Map the ANSI colour names that `views` uses to the colours of `theme`."""
    named = (theme.background, theme.error, theme.success, theme.warning)
    named += (theme.primary, theme.primary, theme.primary, theme.foreground)  # type: ignore[assignment]
    normal = [Color.parse(str(colour)).rgb for colour in named]
    bright = [Color.parse(theme.variables["muted"]).rgb, *normal[1:]]
    return TerminalTheme(normal[0], normal[-1], normal, bright)


class WholeCellScrollBar(ScrollBarRender):
    """The old Windows console has no glyphs for eighths of a block."""

    VERTICAL_BARS: ClassVar[list[str]] = [" "]
    HORIZONTAL_BARS: ClassVar[list[str]] = [" "]
