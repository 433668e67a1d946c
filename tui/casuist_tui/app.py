"""The application, with the state that all screens share."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from pathlib import Path
from typing import ClassVar

from textual.app import App
from textual.binding import Binding, BindingType
from textual.scrollbar import ScrollBar

import casuist
from casuist import frontend
from casuist_tui.command_hints import build_message_overrides
from casuist_tui.domain_handle import DomainHandle
from casuist_tui.executor import BackgroundExecutor
from casuist_tui.language import _
from casuist_tui.preferences import Preferences
from casuist_tui.screens.home import HomePage
from casuist_tui.screens.page import Page
from casuist_tui.themes import DARK, LIGHT, WholeCellScrollBar, build_ansi_palette


class CasuistApp(App[None]):
    """With `domain`, starts in a consultation, on top of the home screen.

    The theme is restored, and changes are saved, only if `preferences` is given.
    """

    TITLE = "Casuist"
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+l", "language", id="language"),
        Binding("ctrl+t", "theme", id="theme"),
    ]

    def __init__(
        self,
        workspace: casuist.Workspace,
        domain: str | None = None,
        preferences: Preferences | None = None,
    ) -> None:
        super().__init__()
        self.workspace, self._home = workspace, HomePage(domain)
        self._preferences = preferences
        self.executor = BackgroundExecutor()
        self.author = frontend.default_author()
        self.last_directory = Path.cwd()
        """Where the next file dialog starts."""
        self._handles: dict[str, DomainHandle] = {}
        self._watcher: asyncio.Task[None] | None = None
        ScrollBar.renderer = WholeCellScrollBar
        self.animation_level = "none"
        self.ansi_theme_dark, self.ansi_theme_light = map(build_ansi_palette, (DARK, LIGHT))
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        is_light = preferences and preferences.get("theme") == LIGHT.name
        self.theme = LIGHT.name if is_light else DARK.name

    def get_default_screen(self) -> HomePage:
        return self._home

    def get_handle(self, name: str) -> DomainHandle:
        return self._handles.setdefault(name, DomainHandle(self.workspace, name))

    def on_load(self) -> None:
        frontend._.overrides = build_message_overrides()

    def on_ready(self) -> None:
        self._home.call_after_refresh(self._home.handle_first_paint)
        self.start_watcher()
        frontend.set_compilation_listener(lambda message: self.notify(message, timeout=15))

    def on_unmount(self) -> None:
        frontend.set_compilation_listener(None)
        frontend._.overrides = {}
        self._stop_watcher()

    def _stop_watcher(self) -> None:
        if self._watcher:
            self._watcher.cancel()

    def action_language(self) -> None:
        casuist.set_language("en" if frontend.current_language() == "zh" else "zh")
        frontend._.overrides = build_message_overrides()
        self._save_preference("language", frontend.current_language())
        self._refresh_page()

    def action_theme(self) -> None:
        self.theme = LIGHT.name if self.theme == DARK.name else DARK.name
        self._save_preference("theme", self.theme)
        self.call_after_refresh(self._refresh_page)

    def action_help_quit(self) -> None:
        """Handle Ctrl+C when no text is selected."""
        if isinstance(self.screen, Page):
            self.screen.set_status(_("Ctrl+Q quits."))

    def start_watcher(self) -> None:
        """Watch the workspace's directories. Call it again after creating one."""
        self._stop_watcher()
        if directories := self.workspace.get_watched_paths():
            self._watcher = asyncio.create_task(self._reload_on_change(directories))

    def reload_domain(self, name: str) -> None:
        def on_done(_result: object) -> None:
            self._refresh_page()

        self.executor.submit_job(self, self.get_handle(name).reload_domain, on_done, on_done)

    async def _reload_on_change(self, directories: list[Path]) -> None:
        from watchfiles import awatch

        with suppress(OSError):  # A directory was removed, or the OS watch limit is reached.
            async for changes in awatch(*directories, ignore_permission_denied=True):
                names = {self.workspace.find_owning_domain(path) for _change, path in changes}
                for name in filter(None, names):
                    self.reload_domain(name)

    def _save_preference(self, name: str, value: str) -> None:
        if self._preferences:
            self._preferences.set(name, value)

    def _refresh_page(self) -> None:
        """Refresh the active page; the others refresh when they are resumed."""
        if self.screen_stack and isinstance(self.screen, Page):
            self.screen.reload_page()
