"""The dialogs that add an attribute or a value to the text of domain.yaml."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import casuist
from casuist import frontend
from casuist_tui.language import _
from casuist_tui.screens.dialogs import MessageDialog, QuestionDialog, TextDialog
from casuist_tui.screens.page import Page


class VocabularyDialogs:
    """`on_text` receives the new text of domain.yaml, unless a dialog is cancelled."""

    def __init__(
        self, page: Page[Any], editor: frontend.VocabularyEditor, on_text: Callable[[str], object]
    ) -> None:
        self._page, self._editor, self._on_text = page, editor, on_text

    def prompt_addition(self) -> None:
        def on_choice(button: str) -> None:
            if button == "attribute":
                question = _("What is the attribute called?")
                dialog = TextDialog(_("New attribute"), question, self._editor.check_name)
                self._page.open_screen(dialog, self._prompt_kind)
            else:
                self._page.run_job(self._editor.get_list_choices, self._prompt_list)

        buttons = {"attribute": _("New attribute"), "value": _("New value")}
        hint = _("An attribute is a fact that rules can test. A value is one more item in a list.")
        self._page.open_screen(MessageDialog(_("Add to domain.yaml"), hint, buttons), on_choice)

    def _prompt_choice(
        self, title: str, choices: casuist.Attribute, on_name: Callable[[str], object]
    ) -> None:
        question = casuist.Question(choices)

        def read_name(reply: Any) -> str | None:
            return None if reply is None else str(question.read(reply).value)

        def on_done(result: tuple[str | None]) -> None:
            if result[0] is not None:
                on_name(result[0])

        self._page.open_screen(QuestionDialog(title, question, read_name), on_done)

    def _prompt_kind(self, name: str) -> None:
        self._prompt_choice(
            name, self._editor.get_kind_choices(), partial(self._prompt_details, name)
        )

    def _prompt_details(self, name: str, kind: str) -> None:
        add_attribute = partial(self._editor.add_attribute, name, kind)
        if kind == casuist.Kind.NUMBER:
            question = _("What is its unit? Leave it empty if it has none.")
        elif kind == casuist.Kind.ORDINAL:
            question = _("Type the values from lowest to highest, with commas between them.")
        elif kind in (casuist.Kind.CATEGORY, casuist.Kind.SET):
            question = _("Type the values, with commas between them.")
        else:
            self._page.run_job(add_attribute, self._on_text)
            return
        self._page.open_screen(TextDialog(name, question, add_attribute), self._on_text)

    def _prompt_list(self, choices: casuist.Attribute) -> None:
        def prompt_values(name: str) -> None:
            question = _("Type the values, with commas between them.")
            hint = _("They are added at the end, which in a ranked list is the highest rank.")
            add_values = partial(self._editor.add_values, name)
            dialog = TextDialog(choices.by_name[name].title, question, add_values, hint)
            self._page.open_screen(dialog, self._on_text)

        self._prompt_choice(_("New value"), choices, prompt_values)
