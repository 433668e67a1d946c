"""The facts and the preview of an exception, and the prompts for one, in a plain terminal."""

import re
from collections.abc import Callable, Iterable

from casuist.authoring.induction.distinguishing_facts import DistinguishingFact
from casuist.authoring.induction.exception_preview import ExceptionPreview
from casuist.authoring.induction.exceptions import ExceptionDraft
from casuist.cli.printing import make_table, print_problems, print_text
from casuist.diagnostics import CasuistError, create_error
from casuist.i18n import _
from casuist.identifiers import fold
from casuist.vocabulary.attributes import YES

_NUMBER_LIST = re.compile(r"[\d\s,，、]+")


def print_facts(draft: ExceptionDraft) -> None:
    print_text(draft.summary, "bold")
    header = ["", _("Fact"), _("This case"), _("Precedents"), _("Rules out")]
    total = len(draft.precedents)
    rows = (
        [
            number,
            fact.text,
            fact.case_value,
            fact.precedent_values,
            f"{fact.excluded_count}/{total}",
        ]
        for number, fact in enumerate(draft.facts, 1)
    )
    print_text(make_table(header, rows, left=4))


def select_facts(draft: ExceptionDraft, numbers: Iterable[int]) -> list[DistinguishingFact]:
    """Return the facts that `print_facts` gives these `numbers`."""
    facts = []
    for number in numbers:
        if not 1 <= number <= len(draft.facts):
            message = _(
                "there is no fact {number}; the list has {count}",
                number=number,
                count=len(draft.facts),
            )
            raise create_error(message)
        facts.append(draft.facts[number - 1])
    return facts


def print_preview(preview: ExceptionPreview) -> None:
    print_text(f"\n{preview.rule_text}\n{preview.test_text}")
    print_text(preview.summary, "bold")
    if preview.changes:
        header = [
            _("Case"),
            _("Decision"),
            _("Recorded"),
            _("Current advice"),
            _("With the exception"),
        ]
        rows = ([c.case, c.decision, c.recorded, c.old, c.new] for c in preview.changes)
        print_text(make_table(header, rows, left=5))
    print_problems(preview.notices)


def save_preview(preview: ExceptionPreview) -> None:
    print_text(_("Saved {rule} and its test: {file}", rule=preview.rule_name, file=preview.save()))


def prompt_exception(draft: ExceptionDraft, read_line: Callable[[str], str]) -> None:
    """Ask for facts and show their effect, until the exception is saved or the reply is empty."""
    print_facts(draft)
    question = _("Type the numbers of the facts that matter, or a condition. Enter alone cancels: ")
    while reply := read_line(question).strip():
        try:
            if _NUMBER_LIST.fullmatch(reply):
                preview = draft.preview(
                    select_facts(draft, map(int, re.findall(r"\d{1,9}", reply)))
                )
            else:
                preview = draft.preview([reply])
            print_preview(preview)
            if fold(read_line(_("Save the exception?") + " [y/N] ")) in YES.spellings:
                save_preview(preview)
                return
        except CasuistError as error:
            print_problems(error.problems)
    print_text(_("No exception was saved."))
