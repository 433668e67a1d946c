"""The line-based consultation, for old consoles, screen readers and pipes."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from dataclasses import replace
from itertools import islice, product
from string import ascii_lowercase
from typing import Any

from rich.console import RenderableType
from rich.text import Text

import casuist
from casuist import frontend
from casuist_tui.language import _
from casuist_tui.views import advice as views
from casuist_tui.views.questions import (
    Choice,
    format_input_hint,
    format_progress,
    list_choices,
    render_parsed,
    search_choices,
)
from casuist_tui.views.text import MUTED, make_list, make_stack, render_facts, to_text

_MAX_CHOICES = 30


class UserCommand(Exception):  # noqa: N818
    """The user gave a command in place of an answer."""

    def __init__(self, command: str, rest: str = "") -> None:
        self.command, self.argument = command, rest


class PlainSession:
    """Saves answers as they are given, but only if standard input is a terminal."""

    def __init__(self, domain: casuist.Domain) -> None:
        self._domain, self._is_interactive = domain, sys.stdin.isatty()
        self._session = domain.consult(keep=self._is_interactive)
        self._shown_alerts: set[str] = set()
        self._further = False

    def run(self) -> None:
        _print_view(to_text(self._domain.title, "bold"))
        _print_view(_("Enter alone means: don't know. Type :help for the other commands."))
        if self._domain.graph_book:
            _print_view(_("You can start from a sentence: type :say and what you found."))
        if self._is_interactive:
            _print_view(_("Recorded in {file}", file=self._domain.logbook.path))
        try:
            self._offer_to_resume()
            while self._ask_questions() and self._review_advice():
                pass
        except EOFError:
            self._print_advice()

    def _offer_to_resume(self) -> None:
        records = self._domain.consultations() if self._is_interactive else []
        if records and not records[0].finished:
            _print_view(render_facts(records[0].answers))
            if _ask_yes_no(_("Resume this unfinished consultation?")):
                self._session = self._domain.resume(records[0])

    def _ask_questions(self) -> bool:
        """Return False if the user quits."""
        while question := self._session.next_question(further=self._further):
            try:
                self._ask_question(question, format_progress(self._session.progress))
            except UserCommand as command:
                if command.command in ("done", "quit"):
                    return command.command == "done"
                self._run_command(command)
        return True

    def _ask_question(self, question: casuist.Question, heading: str = "") -> None:
        self._apply_answers({question.name: _prompt_answer(question, heading)})

    def _apply_answers(self, answers: Mapping[str, Any]) -> None:
        self._session.fill(answers)
        alerts = [alert for alert in self._session.alerts if alert.text not in self._shown_alerts]
        self._shown_alerts = {alert.text for alert in self._session.alerts}
        _print_view(views.render_alerts(alerts))

    def _run_command(self, command: UserCommand) -> None:
        try:
            if command.command == "back" and not self._session.undo():
                _print_view(_("There is no answer to take back."))
            elif command.command == "answers":
                _print_view(render_facts(self._session.answered))
            elif command.command == "say":
                self._parse_sentence(command.argument)
            elif command.command == "change":
                self._ask_question(self._session.question(command.argument))
        except casuist.CasuistError as error:
            frontend.print_problems(error.problems)
        except UserCommand:
            _print_view(_("Nothing was changed."))

    def _parse_sentence(self, sentence: str) -> None:
        parsed = self._domain.understand(sentence)
        _print_view(render_parsed(parsed))
        if parsed.facts and _ask_yes_no(_("Use these answers?")):
            self._apply_answers(parsed.answers)

    def _print_advice(self) -> None:
        advice = self._session.advice
        _print_view(" ", views.render_alerts(self._session.alerts))
        for decision in advice.assessed_decisions:
            summary, overview = views.render_summary(decision), views.render_overview(decision)
            _print_view(make_stack(summary, overview, gap=True), " ")
        _print_view(to_text(self._domain.notice, MUTED))

    def _review_advice(self) -> bool:
        """Print the advice and run commands on it. Return True to resume the questions."""
        self._print_advice()
        while True:
            _print_view(
                _("Enter finishes. Or: confirm, correct, why, whynot OUTCOME, more, back, help")
            )
            try:
                command = _parse_command(":" + (_read_line("> ").lstrip(":：") or "done"))
                if command is None:
                    continue
                if command.command in ("back", "change", "more", "say"):
                    self._further |= command.command == "more"
                    self._run_command(command)
                    return True
                if self._run_advice_command(command):
                    return False
            except casuist.CasuistError as error:
                frontend.print_problems(error.problems)
            except UserCommand:
                _print_view(_("Nothing was changed."))
            except EOFError:
                return False

    def _run_advice_command(self, command: UserCommand) -> bool:
        """Return True if the consultation has ended."""
        session = self._session
        if command.command in ("confirm", "correct"):
            return self._retain_case(
                self._prompt_correction() if command.command == "correct" else None
            )
        if command.command == "done" and self._is_interactive and session.answers:
            _print_view(_("Recorded as consultation {id}.", id=session.finish().id))
        elif command.command == "why":
            for decision in session.advice.assessed_decisions:
                _print_view(
                    make_stack(views.render_rules(decision), views.NearestCases(decision), gap=True)
                )
        elif command.command == "whynot":
            why_not = casuist.ask_why_not(self._domain, session.answers, command.argument)
            _print_view(views.render_why_not(why_not))
        else:
            self._run_command(command)
        return command.command in ("done", "quit")

    def _prompt_correction(self) -> dict[str, Any]:
        _print_view(_("Enter alone leaves a value as it was advised."))
        results = self._domain.vocabulary.results
        answers = {
            name: _prompt_answer(casuist.Question(attribute)) for name, attribute in results.items()
        }
        if not (changes := {name: value for name, value in answers.items() if value is not None}):
            raise UserCommand("back")
        return changes

    def _retain_case(self, outcome: dict[str, Any] | None) -> bool:
        author = frontend.default_author()
        self._session.author = _read_line(_("Author") + f" [{author}]: ") or author
        while not (reason := _read_line(_("Reason") + ": ")) and outcome:
            _print_view(_("A correction needs a reason."))
        try:
            case = self._session.correct(outcome, reason)
        except casuist.Objected as error:
            _print_view(
                _("Not recorded yet, because:"), make_list(o.text for o in error.objections)
            )
            if not _ask_yes_no(_("Record anyway")):
                return False
            case = self._session.correct(outcome, reason, anyway=True)
        _print_view(
            _("Kept as case {case}, in {file}", case=case.id, file=self._domain.logbook.path)
        )
        if outcome:
            self._offer_exception(case.id)
        return True

    def _offer_exception(self, case: str) -> None:
        try:
            draft = casuist.ExceptionDraft(self._domain, case)
        except casuist.CasuistError as error:  # Nobody asked for a rule, so it is only a note.
            frontend.print_problems([replace(p, severity="note") for p in error.problems])
            return
        try:
            if _ask_yes_no(_("Make a rule from this correction?")):
                frontend.prompt_exception(draft, _read_line)
        except casuist.CasuistError as error:
            frontend.print_problems(error.problems)
        except EOFError:
            _print_view(" ")


def _prompt_answer(question: casuist.Question, heading: str = "") -> Any:
    """Return a valid answer, or None for "don't know"."""
    prompt, help_text = to_text(question.text, "bold"), to_text(question.help, MUTED)
    _print_view(" ", to_text(heading, MUTED), prompt, help_text, format_input_hint(question))
    if question.kind is None:
        return _prompt_rows(question)
    choices = list_choices(question)
    listed = _print_choices(question, choices if len(choices) <= _MAX_CHOICES else [])
    if choices and not listed:
        _print_view(_("Type a part of the answer to search {count} choices.", count=len(choices)))
    while reply := _read_reply(question):
        tokens = reply.replace("，", ",").replace(",", " ").split()
        if question.kind == "set" and all(frontend.fold(token) in listed for token in tokens):
            return [listed[frontend.fold(token)] for token in tokens]
        try:
            return question.read(listed.get(frontend.fold(reply), reply)).value
        except casuist.CasuistError as error:
            frontend.print_problems(error.problems)
            if matches := search_choices(choices, reply)[:_MAX_CHOICES]:
                listed = _print_choices(question, matches)
    return None


def _print_choices(question: casuist.Question, choices: list[Choice]) -> dict[str, str]:
    """Print `choices`, and return their names by label.

    A number that is a value's name or code selects that value, as it does in a table.
    """
    reserved = {spelling for option in list_choices(question) for spelling in option.spellings}
    numbers = [str(number + 1) for number in range(len(choices))]
    is_numbered = all(
        number not in reserved or number in choice.spellings
        for number, choice in zip(numbers, choices, strict=True)
    )
    keys = numbers if is_numbered else _generate_labels(reserved, len(choices))
    if question.kind == "yes/no":
        keys = [choice.name[0] for choice in choices]
    for label, choice in zip(keys, choices, strict=True):
        _print_view(f"{label:>4}) {'  ' * choice.depth}{choice.title}")
    if choices and question.kind == "set":
        _print_view(_("Give all that apply, with commas between them; or: none"))
    return {label: choice.name for label, choice in zip(keys, choices, strict=True)}


def _generate_labels(taken: set[str], count: int) -> list[str]:
    words = ("".join(w) for size in (1, 2, 3) for w in product(ascii_lowercase, repeat=size))
    return list(islice((word for word in words if word not in taken), count))


def _prompt_rows(question: casuist.Question) -> list[dict[str, Any]] | None:
    _print_view(_("How many rows are there? 0 means that there are none."))
    while (reply := frontend.fold(_read_reply(question))) and not reply.isdecimal():
        _print_view(_("A number."))
    rows = []
    for number in range(int(reply or 0)):
        _print_view(" ", to_text(f"{question.text} {number + 1}/{reply}", "bold cyan"))
        rows.append({column.name: _prompt_answer(column) for column in question.columns})
    return rows if reply else None


def _read_reply(question: casuist.Question) -> str:
    """Return the answer's text. Raise `UserCommand` for a command that leaves the question."""
    while (reply := _read_line("> ")).startswith((":", "：")) or reply in ("?", "？"):
        command = _parse_command(":why" if reply in ("?", "？") else reply)
        if command and command.command == "why":
            _print_view(make_list(question.why))
        elif command and command.command in ("confirm", "correct", "whynot", "more"):
            _print_view(_("That is for when the advice has been given: type :done first."))
        elif command:
            raise command
    return reply


def _parse_command(reply: str) -> UserCommand | None:
    """Parse an English or Chinese command. For other text, print help and return None."""
    commands = {
        "why": ("为什么", _("why this is asked; after the advice, its rules and cases")),
        "say": ("描述", _("with a sentence: give several answers at once")),
        "back": ("返回", _("take back the last answer")),
        "answers": ("已答", _("show your answers")),
        "change": ("修改", _("with an attribute's name: answer it again")),
        "done": ("完成", _("get the advice now")),
        "more": ("继续", _("after the advice: go on with further questions")),
        "whynot": ("为何不", _("after the advice, with an outcome: why it was not advised")),
        "confirm": ("确认", _("after the advice: keep it as a case")),
        "correct": ("纠正", _("after the advice: keep another outcome as a case")),
        "quit": ("退出", _("leave, to resume later")),
    }
    word, rest = [*reply[1:].replace("why not", "whynot").split(maxsplit=1), "", ""][:2]
    for name, (chinese, _help) in commands.items():
        if frontend.fold(word) in (name, chinese):
            return UserCommand(name, rest)
    is_chinese = frontend.current_language() == "zh"
    for name, (chinese, help_text) in commands.items():
        _print_view(f"  :{name:<8} " + (f":{chinese}  " if is_chinese else "") + help_text)
    return None


def _ask_yes_no(question: str) -> bool:
    return frontend.fold(_read_line(f"{question} [y/N] ")) in ("y", "yes", "是")


def _read_line(prompt: str) -> str:
    try:
        reply = input(frontend.printable(prompt)).strip().removeprefix("\ufeff")
        reply.encode()  # In some locales, undecodable bytes arrive as surrogates.
    except UnicodeError:
        message = _("the input is not text in {encoding}", encoding=sys.stdin.encoding)
        frontend.print_problems([casuist.Problem(message)])
        sys.exit(2)
    if not sys.stdin.isatty():
        _print_view(reply or " ")  # A pipe does not echo.
    return reply


def _print_view(*parts: RenderableType | None) -> None:
    output = frontend.console()
    for segments in output.render_lines(make_stack(*parts), pad=False):
        line = Text.assemble(*((segment.text, segment.style or "") for segment in segments))
        line.rstrip()  # Tables pad their cells.
        output.print(line, soft_wrap=True)
