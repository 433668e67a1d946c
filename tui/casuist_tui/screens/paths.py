"""The file chooser dialog."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from textual.app import ComposeResult

from casuist_tui.executor import BackgroundExecutor
from casuist_tui.language import _
from casuist_tui.screens.dialogs import Dialog
from casuist_tui.views.text import render_input_error, to_text
from casuist_tui.widgets.basics import Finder, Note


class PathDialog(Dialog[Path]):
    """Reads a typed, pasted or browsed path.

    Overwriting a file needs a second Enter. Enter completes a partial name that matches exactly one
    file.
    """

    AUTO_FOCUS = "Field"

    def __init__(
        self,
        title: str,
        hint: str,
        default_path: Path | None = None,
        *,
        writes: bool = False,
        source: Path | None = None,
    ) -> None:
        """With `writes`, a name without an extension gets that of `default_path`.

        `source` is an input file, which is refused.
        """
        super().__init__(title, {"take": _("Save") if writes else _("Open")})
        self._hint, self._writes = hint, writes
        self._source = source
        self._suffix = default_path.suffix if default_path and writes else ""
        self._default_path = default_path
        self._picker, self._feedback = (
            Finder(on_input=self._handle_input, on_choice=self._handle_choice),
            Note(hint),
        )
        self._entries: list[str] = []
        self._directory = ""
        self._warned: Path | None = None
        self._executor = BackgroundExecutor()

    def compose_body(self) -> ComposeResult:
        yield self._feedback
        yield self._picker

    def on_mount(self) -> None:
        directory = os.path.join(self.main_app.last_directory, "")  # noqa: PTH118
        self._set_path(str(self._default_path or directory))

    def _handle_input(self, path_text: str) -> None:
        self._strip_prefix()
        self._feedback.set_content(self._hint)
        self._picker.listing.cursor = None
        self._run_disk_job(
            lambda: _list_completions(_normalize_path(path_text)), self._show_entries
        )

    def _strip_prefix(self) -> None:
        """If an absolute path was entered after the proposed directory, keep only that path."""
        path_text = self._picker.field.value
        added = path_text.removeprefix(self._directory)
        if added != path_text and Path(_normalize_path(added)).is_absolute():
            self._set_path(added)
            self._directory = ""

    def _handle_choice(self, index: int | None) -> None:
        if index is not None:
            self._set_path(self._entries[index])
        self.handle_button("take")

    def handle_button(self, name: str) -> None:
        self._strip_prefix()
        path = Path(_normalize_path(self._picker.field.value))
        self._run_disk_job(
            lambda: self._inspect_path(path), lambda state: self._submit_path(*state)
        )

    def _inspect_path(self, path: Path) -> tuple[Path, bool, bool, bool]:
        """Return the arguments of `_submit_path`."""
        is_directory = path.is_dir()
        if not is_directory and not path.suffix:
            path = path.with_suffix(self._suffix)
        exists, source = path.exists(), self._source
        is_source = exists and source is not None and source.exists() and path.samefile(source)
        return path, is_directory, exists, is_source

    def _submit_path(self, path: Path, is_directory: bool, exists: bool, is_source: bool) -> None:
        if is_source:
            self._feedback.set_content(
                to_text(_("That is the table being read. Choose another name."), "yellow")
            )
        elif is_directory:
            self._set_path(os.path.join(os.path.abspath(path), ""))  # noqa: PTH100, PTH118
        elif not exists and not self._writes and len(self._entries) == 1:
            self._set_path(self._entries[0])
        elif not exists and not self._writes:
            self._feedback.set_content(to_text(_("There is no such file."), "yellow"))
        elif exists and self._writes and path != self._warned:
            self._warned = path
            self._feedback.set_content(
                to_text(_("That file exists. Press Enter to replace it."), "yellow")
            )
        else:
            self.main_app.last_directory = path.absolute().parent
            self.close_dialog(path)

    def _run_disk_job(self, job: Callable[[], Any], on_done: Callable[[Any], object]) -> None:
        """Run `job` on a separate thread, so a slow drive blocks neither UI nor domain."""
        self._executor.submit_job(
            self, job, on_done, lambda e: self._feedback.set_content(render_input_error(e.problems))
        )

    def _set_path(self, path: str) -> None:
        self._directory = path if path.endswith(os.sep) else ""
        self._picker.field.value = path
        self._picker.field.action_end()

    def _show_entries(self, entries: list[str]) -> None:
        self._entries = entries
        rows = []
        for entry in entries:
            entry_name = Path(entry).name
            rows.append(
                [to_text(entry_name + os.sep, "cyan") if entry.endswith(os.sep) else entry_name]
            )
        self._picker.listing.set_rows(rows, cursor=None)


def _normalize_path(path_text: str) -> str:
    """Expand `~`, and strip the quotes that Explorer's "Copy as path" adds."""
    path = path_text.strip().strip("\"'")
    return os.path.expanduser(path)  # noqa: PTH111


def _list_completions(path_text: str) -> list[str]:
    """Return the completions of `path_text`. Directories end with the separator."""
    name = os.path.basename(path_text)  # noqa: PTH119
    directory = Path(path_text.removesuffix(name)).resolve()
    try:
        paths = (p for p in directory.iterdir() if not p.name.startswith((".", "~")))
        matches = [(not p.is_dir(), str(p)) for p in paths if name.casefold() in p.name.casefold()]
    except OSError:
        return []
    parent = [] if name else [(False, str(directory / ".."))]
    return [path if is_file else path + os.sep for is_file, path in parent + sorted(matches)]
