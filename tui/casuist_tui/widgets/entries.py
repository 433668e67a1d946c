"""Input behaviour for each type of answer: the options listed, and the effect of choosing one."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

import casuist
from casuist import frontend
from casuist_tui.language import _
from casuist_tui.views.questions import Choice, format_input_hint, list_choices, search_choices
from casuist_tui.views.text import MUTED, Cell, join_text, to_one_line, to_text

Record = dict[str, Any]


class EntryHost(Protocol):
    def get_unit(self, question: casuist.Question) -> str: ...

    def submit_answer(self, value: Any) -> None: ...

    def reset_options(self, cursor: int | None = None) -> None: ...

    def edit_row(self, row: Record, on_done: Callable[[Record], None]) -> None: ...


@dataclass(frozen=True)
class Option:
    label: Cell
    choose: Callable[[], object]


class Entry:
    """Text input of a number, an angle, a date or free text."""

    is_searchable = False
    """Whether typing filters the options, so that Enter selects the best match."""

    def __init__(self, host: EntryHost, question: casuist.Question, current: Any) -> None:
        self.host, self.question, self.current = host, question, current

    @property
    def initial_text(self) -> str:
        if isinstance(self.current, list):
            return frontend.join_words(self.current)
        return "" if self.current is None else str(self.current)

    @property
    def placeholder(self) -> str:
        return _("Type the answer, then Enter")

    @property
    def hint(self) -> str:
        return format_input_hint(self.question)

    @property
    def empty_hint(self) -> str:
        """The hint shown when Enter is pressed with no text or selection."""
        return _("Type the answer first, or choose Don't know.")

    def get_pending(self, query: str) -> Any:
        """Return the answer that has been entered but not submitted, or None."""
        return query if query.strip() and query != to_one_line(self.initial_text) else None

    def update_question(self, question: casuist.Question) -> None:
        """Replace the question after a change of language or a reload of the domain."""
        self.question = question

    def get_cursor(self) -> int | None:
        """Return the initial cursor; None, so that an accidental Enter submits nothing."""
        return None

    def list_options(self, query: str) -> list[Option]:
        return [Option(to_text(_("Don't know"), MUTED), partial(self.host.submit_answer, None))]


class ConvertedEntry(Entry):
    """Text input of a number in another unit than that of its attribute."""

    def __init__(self, host: EntryHost, question: casuist.Question, current: Any) -> None:
        super().__init__(host, question, current)
        self._unit, self._own_unit = host.get_unit(question), getattr(question.subject, "unit", "")

    @property
    def initial_text(self) -> str:
        if not isinstance(self.current, int | float):
            return super().initial_text
        return f"{frontend.convert(self.current, self._own_unit, self._unit):.10g}"

    @property
    def hint(self) -> str:
        return format_input_hint(self.question, self._unit)

    def get_pending(self, query: str) -> Any:
        text = super().get_pending(query)
        number = frontend.split_number(text) if text else None
        return f"{text} {self._unit}" if number and not number[1] else text


class ChoiceEntry(Entry):
    is_searchable = True
    initial_text = hint = ""

    def __init__(self, host: EntryHost, question: casuist.Question, current: Any) -> None:
        if isinstance(current, bool):
            current = "yes" if current else "no"
        super().__init__(host, question, current)
        self.choices = list_choices(question)

    @property
    def placeholder(self) -> str:
        return _("Use arrows, or type to search")

    @property
    def empty_hint(self) -> str:
        return _("Choose with the arrow keys first, or type a part of the answer.")

    def get_pending(self, query: str) -> Any:
        return None

    def update_question(self, question: casuist.Question) -> None:
        listed = list_choices(question)
        self.question, self.choices = question, listed + self.choices[len(listed) :]

    def get_cursor(self) -> int | None:
        return next((n for n, c in enumerate(self.choices) if c.name == self.current), None)

    def list_options(self, query: str) -> list[Option]:
        matches = search_choices(self.choices, query)
        options = []
        for choice in matches:
            choice_label = self.format_label(choice, 0 if query else choice.depth)
            options.append(Option(choice_label, partial(self.select_value, choice.name)))
        if not query:
            return options + super().list_options(query)
        is_listed = matches and frontend.fold(query) in matches[0].spellings
        if getattr(self.question.subject, "open", False) and not is_listed:
            label = to_text(_("Another value: {value}", value=query), "italic")
            options.append(Option(label, partial(self.select_value, query)))
        return options

    def format_label(self, choice: Choice, depth: int) -> str:
        return "  " * depth + choice.title

    def select_value(self, name: str) -> None:
        self.host.submit_answer(name)


class SetEntry(ChoiceEntry):
    def __init__(self, host: EntryHost, question: casuist.Question, current: Any) -> None:
        super().__init__(host, question, current)
        self.selected: list[str] = list(current or ())
        for name in self.selected:
            self._ensure_choice(name)

    @property
    def hint(self) -> str:  # type: ignore[override]
        return _("Enter ticks each that applies. Then choose the first line.")

    def get_pending(self, query: str) -> Any:
        return list(self.selected) if self.selected != (self.current or []) else None

    def list_options(self, query: str) -> list[Option]:
        if query:
            return super().list_options(query)
        titles = frontend.join_words(
            choice.title for choice in self.choices if choice.name in self.selected
        )
        label = _("Done: {values}", values=titles) if titles else _("None of these")
        done = Option(to_text(label, "bold"), lambda: self.host.submit_answer(list(self.selected)))
        return [done, *super().list_options(query)]

    def format_label(self, choice: Choice, depth: int) -> str:
        return ("[x] " if choice.name in self.selected else "[ ] ") + super().format_label(
            choice, depth
        )

    def select_value(self, name: str) -> None:
        if name in self.selected:
            self.selected.remove(name)
        else:
            self.selected.append(name)
        self.host.reset_options(self._ensure_choice(name) + 1)

    def _ensure_choice(self, name: str) -> int:
        """Return the index of `name`, appending it to the choices if it is new."""
        names = [choice.name for choice in self.choices]
        if name not in names:
            self.choices.append(Choice(name, name, 0, (frontend.fold(name),)))
        return [*names, name].index(name)


class TableEntry(Entry):
    initial_text = placeholder = hint = ""

    def __init__(self, host: EntryHost, question: casuist.Question, current: Any) -> None:
        super().__init__(host, question, current)
        self.rows: list[Record] = list(current or ())

    @property
    def empty_hint(self) -> str:
        return _("Choose a line with the arrow keys first.")

    def get_pending(self, query: str) -> Any:
        return list(self.rows) if self.rows != (self.current or []) else None

    def list_options(self, query: str) -> list[Option]:
        count = len(self.rows)
        done = _("Done. Rows: {count}", count=count) if count else _("There are none")
        options = [
            Option(to_text(_("Add a row"), "bold"), partial(self._edit_row, count)),
            Option(to_text(done, "bold"), lambda: self.host.submit_answer(list(self.rows))),
        ]
        for index, row in enumerate(self.rows):
            remove = to_text("   " + _("Remove row {number}", number=index + 1), MUTED)
            label = join_text(to_text(f"{index + 1}. ", "cyan"), self._format_row(row))
            options.append(Option(label, partial(self._edit_row, index)))
            options.append(Option(remove, partial(self._replace_row, index, {})))
        return options + super().list_options(query)

    def _format_row(self, row: Record) -> str:
        parts = []
        for column in self.question.columns:
            if (value := row.get(column.name)) is not None:
                name = {"True": "yes", "False": "no"}.get(str(value), str(value))
                parts.append(f"{column.subject.title} {column.choices.get(name, name)}")
        return frontend.join_words(parts)

    def _edit_row(self, index: int) -> None:
        row = self.rows[index] if index < len(self.rows) else {}
        self.host.edit_row(row, partial(self._replace_row, index))

    def _replace_row(self, index: int, row: Record) -> None:
        known = {name: value for name, value in row.items() if value is not None}
        self.rows[index : index + 1] = [known] if known else []
        self.host.reset_options(1)


def create_entry(host: EntryHost, question: casuist.Question, current: Any) -> Entry:
    if not isinstance(attribute := question.subject, casuist.Attribute):
        return TableEntry(host, question, current)
    if attribute.values:
        return (SetEntry if attribute.kind == "set" else ChoiceEntry)(host, question, current)
    is_converted = host.get_unit(question) != attribute.unit
    return (ConvertedEntry if is_converted else Entry)(host, question, current)
