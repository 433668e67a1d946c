"""Prints the facts parsed from a sentence."""

from typing import TYPE_CHECKING

from casuist.cli.printing import print_text
from casuist.i18n import _

if TYPE_CHECKING:
    from casuist.consultation.sentences import Understanding


def print_understanding(sentence: "Understanding") -> None:
    print_text(_("Understood"), "bold")
    for fact in sentence.facts:
        print_text("  " + _("{subject} = {value}", subject=fact.title, value=fact.text))
    for fact in sentence.absent:
        print_text(f"  {fact.title}: " + _("not {value}", value=fact.text))
    for clause in sentence.unread:
        print_text("  " + _("not fully understood: {words}", words=clause), "yellow")
    print_text()
