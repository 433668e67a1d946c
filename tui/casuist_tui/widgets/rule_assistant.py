"""The two lines under the rule editor: completions, or the trial of the rule at the cursor."""

from __future__ import annotations

from pathlib import Path

import casuist
from casuist import frontend
from casuist_tui.domain_handle import DomainHandle
from casuist_tui.executor import BackgroundExecutor
from casuist_tui.views.text import MUTED, join_text, to_text
from casuist_tui.widgets.basics import Note


class RuleAssistant(Note):
    DEFAULT_CSS = """
    RuleAssistant { height: 2; padding: 0 1; }
    """

    def __init__(self, handle: DomainHandle) -> None:
        super().__init__(" ", id="assistant")
        # A trial must not wait for the slower check, so it has its own thread.
        self._handle, self._executor = handle, BackgroundExecutor()
        self.completer = frontend.Completer()
        """Has the names of the last version of the domain that loaded."""
        self._lines: list[str] = []
        self._options: tuple[str, ...] = ()
        self._option_index = -1
        # Only jobs on `_executor` access the loaded domain and its key.
        self._domain: casuist.Domain | None = None
        self._domain_key: object = None

    def show_options(self, options: tuple[str, ...], index: int = -1) -> None:
        """Show the completion `options`, of which the one at `index` is in the text."""
        self._options, self._option_index = options, index
        self._draw_lines()

    def start_trial(self, drafts: dict[Path, str], version: int, path: Path, line: int) -> None:
        """Try the rule at `line`. The domain is reloaded only if `drafts` or `version` changed."""

        def run_trial() -> list[str]:
            if (drafts, version) != self._domain_key:
                is_first = self._domain_key is None
                self._domain, self._domain_key = self._load_domain(drafts), (drafts, version)
                if source := self._domain or (self._load_domain({}) if is_first else None):
                    self.completer = frontend.Completer(source)
            trial = self._domain and frontend.try_rule(self._domain, path, line)
            return trial.lines if trial else []

        def on_done(lines: list[str]) -> None:
            self._lines = lines
            self._draw_lines()

        self._executor.submit_job(
            self, run_trial, on_done, lambda error: on_done([str(error)]), latest="trial"
        )

    def _load_domain(self, drafts: dict[Path, str]) -> casuist.Domain | None:
        try:
            return casuist.load(self._handle.name, self._handle.workspace, drafts=drafts)
        except casuist.CasuistError:
            return None  # The editor's check lists the errors.

    def _draw_lines(self) -> None:
        lines = [to_text(line, MUTED if n else "green") for n, line in enumerate(self._lines)]
        if self._options:
            start = max(self._option_index, 0)
            options = (
                to_text(option, "reverse" if index == self._option_index else "cyan")
                for index, option in enumerate(self._options[start:], start)
            )
            lines = [join_text(to_text("Tab", "bold"), *options, by="  "), *lines[:1]]
        for line in lines:
            line.truncate(max(self.size.width, 1), overflow="crop")
        self.set_content(join_text(*lines, by="\n") or " ")
