"""The editor's dialogs that act on the whole domain: suggestions, tests and copying."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

import casuist
from casuist import frontend
from casuist_tui.domain_handle import DomainHandle
from casuist_tui.executor import BackgroundExecutor
from casuist_tui.language import _
from casuist_tui.screens.dialogs import MessageDialog, TextDialog
from casuist_tui.screens.page import Page
from casuist_tui.views.text import (
    MUTED,
    make_stack,
    render_problems,
    to_text,
)


def prompt_suggestions(
    page: Page[None],
    executor: BackgroundExecutor,
    handle: DomainHandle,
    files: frontend.RuleFiles,
    drafts: dict[Path, str],
    on_draft: Callable[[frontend.Edit], object],
) -> None:
    """Induce rules on `executor`, and show them. `on_draft` receives them as a new file."""

    def suggest_rules() -> frontend.Suggestions:
        return casuist.suggest_rules(casuist.load(handle.name, handle.workspace, drafts=drafts))

    def on_done(suggestions: frontend.Suggestions) -> None:
        def create_draft() -> frontend.Edit:
            return files.add(files.find_unused_name(_("suggested")), suggestions.text)

        page.set_status()
        can_edit = suggestions.rules and not files.directories.bundled
        buttons = {"open": _("Open as a draft")} if can_edit else None
        page.open_screen(
            MessageDialog(_("Suggest rules"), to_text(suggestions.text.rstrip()), buttons),
            lambda _button: page.run_job(create_draft, on_draft),
        )

    def on_error(error: casuist.CasuistError) -> None:
        page.set_status()
        page.show_error(error)

    page.set_status(_("Inducing rules from the cases..."))
    executor.submit_job(page, suggest_rules, on_done, on_error, latest="suggest")


def run_rule_tests(page: Page[None], executor: BackgroundExecutor, handle: DomainHandle) -> None:
    """Run the tests of the saved files on `executor`, and show their results."""

    def on_done(results: frontend.Results) -> None:
        failed = sum(bool(test.failures) for test in results.tests)
        counts = _("Tests: {count}; failed: {failed}.", count=len(results.tests), failed=failed)
        saved = to_text(_("Tests run on the saved files."), MUTED)
        page.set_status()
        failures = render_problems(results.failures) if results.failures else None
        page.show_dialog(
            _("Run the tests"),
            make_stack(make_stack(to_text(counts, "bold"), saved), failures, gap=True),
        )

    page.set_status(_("Running the tests..."))
    tests = partial(casuist.run_tests, handle.name, handle.workspace)
    executor.submit_job(page, tests, on_done, page.show_error, latest="tests")


def prompt_copy(page: Page[None], handle: DomainHandle, on_copy: Callable[[str], object]) -> None:
    """Ask for a name, and copy the domain. `on_copy` receives the name of the copy."""
    name, workspace = handle.name, handle.workspace

    def copy_domain(new_name: str) -> str:
        return casuist.copy(new_name, name, workspace).name

    hint = _(
        "It goes to {folder}. Under the same name, it takes the place of the bundled domain "
        "and keeps your recorded cases.",
        folder=workspace.root,
    )
    question = _("What shall the copy be called?")
    page.open_screen(TextDialog(_("Make a copy"), question, copy_domain, hint, name), on_copy)
