"""The editor of rules and domain.yaml, which checks the whole domain as you type."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal
from textual.timer import Timer

import casuist
from casuist import frontend
from casuist_tui.domain_handle import DomainHandle
from casuist_tui.executor import BackgroundExecutor
from casuist_tui.language import _
from casuist_tui.screens.dialogs import MessageDialog, TextDialog
from casuist_tui.screens.page import Page, bind_key
from casuist_tui.screens.rule_dialogs import prompt_copy, prompt_suggestions, run_rule_tests
from casuist_tui.screens.vocabulary_dialogs import VocabularyDialogs
from casuist_tui.views.text import (
    join_text,
    make_stack,
    render_problems,
    to_text,
)
from casuist_tui.widgets.basics import set_title
from casuist_tui.widgets.listing import Listing
from casuist_tui.widgets.problem_list import ProblemList, group_problems
from casuist_tui.widgets.rule_assistant import RuleAssistant
from casuist_tui.widgets.rule_text import RuleText

_DEBOUNCE_SECONDS = 0.3
"""The idle time after which the draft is stored and checked."""


class RulesPage(Page[None]):
    AUTO_FOCUS = "#files"
    BINDINGS: ClassVar[list[BindingType]] = [
        bind_key("ctrl+s,f2", "save"),
        bind_key("f3", "revert"),
        bind_key("f4", "copy"),
        bind_key("f5", "test"),
        bind_key("f6", "add"),
        bind_key("f7", "extend"),
        bind_key("f8", "next_problem"),
        bind_key("f9", "suggest"),
        bind_key("f10", "workbook"),
    ]
    handle: DomainHandle

    def __init__(self, handle: DomainHandle) -> None:
        super().__init__(handle)
        self._file_list, self._editor = Listing("files"), RuleText(self._complete_line)
        self._problem_list = ProblemList()
        # A check is slow and loads its own domain instance, so it has its own thread.
        self._checker = BackgroundExecutor()
        self._assistant = RuleAssistant(handle)
        self._load_count = 0
        self._trial_timer: Timer | None = None
        self._files: frontend.RuleFiles | None = None
        self._edits: dict[Path, frontend.Edit] = {}
        self._path: Path | None = None
        self._problem_index = -1
        self._debounce_timer: Timer | None = None

    def compose_body(self) -> ComposeResult:
        yield Horizontal(self._file_list.add_class("panel"), self._editor)
        yield self._assistant
        yield self._problem_list.add_class("panel")
        yield self._problem_list.details

    def get_heading(self) -> str:
        return _("Rules")

    def get_help(self) -> str:
        return _(
            "Choose a file, and press Enter to edit it. As you type, Tab completes names and "
            "values, the rule at the cursor is tried on the cases, and problems appear below. Text "
            "that you have not saved is marked *: it is kept as a draft, also if you quit, but has "
            "no effect on advice. Ctrl+Z undoes."
        )

    def get_footer(self) -> str:
        if self._is_bundled:
            return _("This domain is bundled and read-only. F4 makes a copy that you can edit.")
        return _("Saves to {file}", file=self._path) if self._path else _("Loading...")

    def list_actions(self) -> dict[str, str]:
        edit = self._edit
        return {
            "copy": _("Make a copy") if self._is_bundled else "",
            "save": _("Save") if edit and not self._is_bundled else "",
            "revert": _("Discard changes") if edit and edit.is_unsaved else "",
            "test": _("Run the tests"),
            "add": _("New file") if self._files and not self._is_bundled else "",
            "extend": _("Add an attribute") if self._files and not self._is_bundled else "",
            "next_problem": _("Next problem") if self._problem_list.problems else "",
            "suggest": _("Suggest rules") if self._files else "",
            "workbook": _("Excel tables") if self._files else "",
            "leave": _("Back"),
        }

    @property
    def _is_bundled(self) -> bool:
        return self._files is not None and self._files.directories.bundled

    @property
    def _edit(self) -> frontend.Edit | None:
        return self._edits.get(self._path) if self._path else None

    def load_data(self) -> None:
        def read_files() -> tuple[frontend.RuleFiles, dict[Path, frontend.Edit]]:
            files = frontend.RuleFiles(self.handle.workspace, self.handle.name)
            return files, files.read()

        def on_done(result: tuple[frontend.RuleFiles, dict[Path, frontend.Edit]]) -> None:
            self._files, fresh = result
            self._load_count += 1
            self._editor.keywords = self._files.keywords
            self._sync_edit()
            unsaved = {path: edit for path, edit in self._edits.items() if edit.is_unsaved}
            self._edits = fresh | {
                path: edit.with_disk_text(fresh[path].on_disk if path in fresh else "")
                for path, edit in unsaved.items()
            }
            self._open_file(self._path if self._path in self._edits else next(iter(self._edits)))
            self._check_drafts()

        def on_error(error: casuist.CasuistError) -> None:
            self._show_problems(error.problems)

        self.run_job(read_files, on_done, on_error, latest="files")

    def on_unmount(self) -> None:
        self.main_app.executor.submit_detached(self._create_draft_job())

    def on_text_area_changed(self) -> None:
        if self._sync_edit():
            self.set_status()
            self._draw_files()
            if self._debounce_timer:
                self._debounce_timer.stop()
            self._debounce_timer = self.set_timer(_DEBOUNCE_SECONDS, self._handle_idle)

    def on_text_area_selection_changed(self) -> None:
        if self._trial_timer:
            self._trial_timer.stop()
        self._trial_timer = self.set_timer(_DEBOUNCE_SECONDS, self._start_trial)

    def on_rule_text_options_changed(self, event: RuleText.OptionsChanged) -> None:
        self._assistant.show_options(event.options, event.index)

    def on_listing_highlighted(self, event: Listing.Highlighted) -> None:
        if event.listing is self._file_list:
            self._sync_edit()
            self._open_file(list(self._edits)[event.index])
        else:
            self._problem_list.update_details()

    def on_listing_chosen(self, event: Listing.Chosen) -> None:
        if event.listing is self._problem_list:
            self._select_problem(event.index)
        self.set_focus(self._editor)

    def action_next_problem(self) -> None:
        self._select_problem((self._problem_index + 1) % len(self._problem_list.problems))

    def action_save(self) -> None:
        self._sync_edit()
        if (edit := self._edit) and (files := self._files):
            on_done = partial(self._handle_saved, edit)
            self.run_job(lambda: files.save(edit), on_done, self._explain_failed_save)

    def action_revert(self) -> None:
        if (edit := self._edit) and (files := self._files):
            hint = _("Your changes to {file} will be lost.", file=edit.path.name)
            self.open_screen(
                MessageDialog(_("Discard changes"), hint, {"discard": _("Discard")}),
                lambda _button: self.run_job(lambda: files.revert(edit), self._replace_edit),
            )

    def action_add(self) -> None:
        if (files := self._files) is None:
            return

        def on_done(edit: frontend.Edit) -> None:
            self._open_draft(edit)
            self._editor.move_cursor(self._editor.document.end)

        hint = _("End it in .rules for rules, .yaml for a decision table, .test.yaml for tests.")
        question = _("What shall the file be called?")
        self.open_screen(TextDialog(_("New file"), question, files.add, hint), on_done)

    def action_extend(self) -> None:
        if (files := self._files) is None:
            return
        self._sync_edit()
        edit = self._edits[files.directories.domain_file]

        def on_text(text: str) -> None:
            self._open_draft(replace(edit, text=text))
            pairs = enumerate(zip(text.splitlines(), [*edit.text.splitlines(), None], strict=False))
            row = next((index for index, (new, old) in pairs if new != old), 0)
            self._editor.move_cursor((row, 0), center=True)
            self.set_status(_("Added to the draft. Ctrl+S saves it."))

        self.run_job(
            lambda: frontend.VocabularyEditor(edit.path, edit.text),
            lambda editor: VocabularyDialogs(self, editor, on_text).prompt_addition(),
        )

    def action_suggest(self) -> None:
        if files := self._files:
            self._sync_edit()
            drafts = self._get_drafts()
            prompt_suggestions(self, self._checker, self.handle, files, drafts, self._open_draft)

    def action_copy(self) -> None:
        def on_copy(new_name: str) -> None:
            self.main_app.start_watcher()
            self.main_app.reload_domain(new_name)
            self.app.switch_screen(RulesPage(self.main_app.get_handle(new_name)))

        prompt_copy(self, self.handle, on_copy)

    def action_test(self) -> None:
        run_rule_tests(self, self._checker, self.handle)

    def action_workbook(self) -> None:
        name, workspace = self.handle.name, self.handle.workspace

        def on_done(workbook: frontend.PreparedWorkbook) -> None:
            if workbook.is_domain_copied:
                self._edits, self._path = {}, None
                self.main_app.start_watcher()
                self.main_app.reload_domain(name)
                self.load_data()
            self.show_dialog(_("Excel tables"), to_text(str(workbook)))

        self.run_job(lambda: casuist.prepare_workbook(name, workspace), on_done, self.show_error)

    def action_leave(self) -> None:
        self._sync_edit()
        if not (unsaved := [e.path.name for e in self._edits.values() if e.is_unsaved]):
            self.dismiss()
            return
        hint = _(
            "Not saved: {files}. The draft is kept for next time, but has no effect on advice.",
            files=", ".join(unsaved),
        )
        self.open_screen(
            MessageDialog(_("Rules"), hint, {"leave": _("Leave")}), lambda _name: self.dismiss()
        )

    def _sync_edit(self) -> bool:
        edit, content = self._edit, self._editor.text
        if edit is None or edit.has_text(content):
            return False
        self._edits[edit.path] = replace(edit, text=content)
        return True

    def _handle_idle(self) -> None:
        self.run_job(self._create_draft_job(), lambda _none: None)
        self._check_drafts()

    def _create_draft_job(self) -> Callable[[], None]:
        """Return a job that stores the current texts as drafts."""
        files, edits = self._files, list(self._edits.values())
        return lambda: files.keep_drafts(edits) if files else None

    def _get_drafts(self) -> dict[Path, str]:
        return {path: edit.text for path, edit in self._edits.items() if edit.is_unsaved}

    def _complete_line(self, head: str) -> frontend.Completion:
        return self._assistant.completer.complete_line(self._path or Path(), head)

    def _start_trial(self) -> None:
        if self._path:
            line = self._editor.cursor_location[0] + 1
            self._assistant.start_trial(self._get_drafts(), self._load_count, self._path, line)

    def _open_draft(self, edit: frontend.Edit) -> None:
        self._sync_edit()
        self._edits[edit.path] = edit
        self._open_file(edit.path)
        self.set_focus(self._editor)
        self._handle_idle()

    def _explain_failed_save(self, error: casuist.CasuistError) -> None:
        kept = to_text(_("The file was not changed. Your text is kept as a draft."), "bold")
        problems = render_problems(group_problems(error.problems))
        self.show_dialog(_("Not saved"), make_stack(kept, problems, gap=True))

    def _check_drafts(self) -> None:
        self._start_trial()
        drafts, handle = self._get_drafts(), self.handle
        set_title(self._problem_list, _("Problems"), _("Checking..."))
        self._checker.submit_job(
            self,
            lambda: casuist.check(handle.name, handle.workspace, drafts=drafts).problems,
            self._show_problems,
            lambda error: self._show_problems(error.problems),
            latest="check",
        )

    def _handle_saved(self, sent: frontend.Edit, result: frontend.Edit) -> None:
        self._sync_edit()
        self._replace_edit(replace(result, text=self._edits[sent.path].text))
        if not result.clashes:
            self.set_status(_("Saved {file}", file=result.path))
            self.main_app.reload_domain(self.handle.name)
        elif files := self._files:
            self._prompt_conflict(files, result)

    def _prompt_conflict(self, files: frontend.RuleFiles, edit: frontend.Edit) -> None:
        def on_done(result: tuple[frontend.Edit, Path]) -> None:
            self._replace_edit(result[0])
            self.set_status(_("The other text is in {file}", file=result[1]))
            self.main_app.reload_domain(self.handle.name)

        hint = _(
            "{file} was changed in another program while you edited it. Whichever text you keep, "
            "the other is put in a file beside it.",
            file=edit.path.name,
        )
        choices = {"mine": _("Keep mine"), "theirs": _("Keep the other")}
        self.open_screen(
            MessageDialog(_("Not saved"), hint, choices),
            lambda name: self.run_job(lambda: files.resolve(edit, mine=name == "mine"), on_done),
        )

    def _replace_edit(self, edit: frontend.Edit) -> None:
        self._edits[edit.path] = edit
        self._open_file(self._path or edit.path)
        self._check_drafts()

    def _open_file(self, path: Path) -> None:
        editor, edit = self._editor, self._edits[path]
        if path != self._path or not edit.has_text(editor.text):
            cursor = editor.cursor_location if path == self._path else (0, 0)
            editor.load_text(edit.text)
            editor.move_cursor(cursor)
        self._path, editor.read_only = path, self._is_bundled
        self._draw_files()

    def _draw_files(self) -> None:
        if (edit := self._edit) is None or self._files is None:
            return
        rows = []
        for item in self._edits.values():
            marker = to_text("*" * item.is_unsaved, "bold yellow")
            rows.append([join_text(marker, self._files.get_name(item.path))])
        set_title(self._file_list, _("Files"))
        self._file_list.set_rows(rows, cursor=list(self._edits).index(edit.path))
        state = _("read-only") if self._is_bundled else _("not saved") if edit.is_unsaved else ""
        name = self._files.get_name(edit.path)
        set_title(self._editor, name, _("! changed outside too") if edit.clashes else state)
        self._editor.mark_errors(
            location
            for location in self._problem_list.error_locations
            if location.file == edit.path
        )
        self.update_bars()

    def _show_problems(self, problems: Sequence[casuist.Problem]) -> None:
        self._problem_list.show_problems(problems)
        self._problem_index = -1
        self._draw_files()

    def _select_problem(self, index: int) -> None:
        self._problem_index = index
        self._problem_list.action_jump(index)
        if (location := self._problem_list.problems[index].place) and location.file in self._edits:
            self._sync_edit()
            self._open_file(location.file)
            self._editor.move_cursor(
                (max(location.line - 1, 0), max(location.column - 1, 0)), center=True
            )
            self.set_focus(self._editor)
